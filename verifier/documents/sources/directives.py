"""The author's comments to the scan: what they say, and which links they bear on."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from verifier.documents.model import ROLES, Directive, Link, Tex
from verifier.documents.sources.atoms import rows_of
from verifier.documents.sources.clauses import relations
from verifier.documents.sources.tokens import DIRECTIVE, Token, as_tex, tokenised

_FORMS = "ignore; assume x > 0; read a/bc as a/(bc); A, B: matrix"
_LEXEME = re.compile(r"\\[a-zA-Z]+|\\.|\S")


def directives_in(comment: Token, expanded: Callable[[Sequence[Token]], list[Token]]) -> list[Directive]:
    """`comment` stands for the stretch from `verifier:` to the comment's end. Raises ValueError if it is mistyped."""
    source, place = comment.source, comment.place
    opening = DIRECTIVE.search(source.text, comment.start, comment.end)
    start = opening.end() if opening else comment.start

    def form(pattern: str) -> re.Match[str] | None:
        return re.compile(rf"\s*{pattern}", re.DOTALL).fullmatch(source.text, start, end)

    def mathematics(first: int, last: int) -> list[Token]:
        tokens = [token for token in expanded(tokenised(source, first, last)) if token.text != "$"]
        if sum((token.text == "{") - (token.text == "}") for token in tokens):
            raise ValueError("the braces of this directive do not match")
        return tokens

    end = start + len(source.text[start : comment.end].rstrip())
    if form(r"ignore(\s*[,:(].*|\s+-.*)?"):
        return [Directive("ignore", place)]
    if found := form(r"assume\b(.*)"):
        tokens = mathematics(*found.span(1))
        if not any(relations(row.atoms) for row in rows_of(tokens)):
            raise ValueError("assume needs a relation, as in: assume x > 0")
        return [Directive("assume", place, argument=as_tex(tokens))]
    if form(r"read\b.*"):
        found = form(r"read\s(.*?)\sas\s(.*)")
        sides = [as_tex(mathematics(*found.span(side))) for side in (1, 2)] if found else []
        if not sides or not all(side.text for side in sides):
            raise ValueError("read needs what is written and what is meant, as in: read a/bc as a/(bc)")
        return [Directive("read", place, *sides)]
    if found := form(r"([^:]+):\s*(\w+)"):
        if found[2] not in ROLES:
            raise ValueError(f"{found[2]} is not a kind of symbol; the kinds are {', '.join(ROLES)}")
        names = re.compile(r"(?:\{[^{}]*\}|[^,])+").finditer(source.text, *found.span(1))
        symbols = [as_tex(mathematics(*name.span())) for name in names]
        return [Directive("declare", place, symbol, Tex.plain(found[2])) for symbol in symbols if symbol.text]
    raise ValueError(f"this directive is not understood; the forms are: {_FORMS}")


def directed(link: Link, directives: Sequence[Directive]) -> Link:
    """The link under these directives."""
    left, right = link.left, link.right
    for directive in directives:
        if directive.kind == "read":
            left, right = _reread(left, directive), _reread(right, directive)
    return replace(link, left=left, right=right, directives=tuple(directives)) if directives else link


def _reread(side: Tex, directive: Directive) -> Tex:
    wanted, meant = _LEXEME.findall(directive.subject.text), directive.argument.text
    lexemes = list(_LEXEME.finditer(side.text))
    text, origins, done, index = "", list[tuple[int, int]](), 0, 0
    while index < len(lexemes):
        run = lexemes[index : index + len(wanted)]
        if [each[0] for each in run] == wanted:
            start, end = run[0].start(), run[-1].end()
            text += f"{side.text[done:start]} {meant} "
            origins += [*side.origins[done:start], *[side.written_span(start, end)] * (len(meant) + 2)]
            done, index = end, index + len(wanted)
        else:
            index += 1
    return Tex(text + side.text[done:], side.written, (*origins, *side.origins[done:]))
