"""Collects the blocks of a document as a reader meets them, whatever the format."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.documents.model import (
    Block,
    Boundary,
    Chain,
    Directive,
    Display,
    Document,
    Link,
    Place,
    Problem,
    Prose,
    Tex,
)
from verifier.documents.sources import limits
from verifier.documents.sources.atoms import hides_a_relation, rows_of
from verifier.documents.sources.chains import chains_of
from verifier.documents.sources.clauses import tokens_of, words_of
from verifier.documents.sources.directives import directed, directives_in
from verifier.documents.sources.files import Folder, Refusal
from verifier.documents.sources.macros import Expander
from verifier.documents.sources.tokens import Token, as_tex, stripped


class Blocks:
    def __init__(self, folder: Path | None) -> None:
        self.problems: list[Problem] = []
        self.folder, self.expander = Folder(folder, self.problems), Expander(self.problems)
        self._blocks: list[Block] = []
        self._start: Place | None = None  # of the prose that is being collected, with its parts below
        self._words: list[str] = []
        self._formulas: list[Tex] = []
        self._chains: list[Chain] = []
        self._counts = Counter[str]()
        # The directives in force, by what ends them: the document, a section, the next statement or the next display.
        self._directives: dict[str, list[Directive]] = {"document": [], "section": [], "statement": [], "display": []}
        self._scope = "document"
        self._after_statement = "document"
        self._display_end: Place | None = None

    def document(self, file: str) -> Document:
        self._end_prose()
        return Document(file, tuple(self._blocks), tuple(dict.fromkeys(self.problems)))

    def count(self, what: str, at: Token, number: int = 1) -> None:
        self._counts[what] += number
        if self._counts[what] > limits.COUNTS[what]:
            raise Refusal(at.place, f"the document has too many {what} (the limit is {limits.COUNTS[what]:,})")

    def words(self, text: str, at: Token) -> None:
        if self._start is None and text.strip():
            self._start = at.place
        self._words.append(text)

    def inline(self, tokens: Sequence[Token]) -> None:
        tex = as_tex(tokens)
        if tex.text and max(len(tex.text), len(tex.written)) <= limits.FORMULA_SIZE:
            self.words(f"${tex.text}$", tokens[0])
            self._formulas.append(tex)
            self._chains += chains_of(rows_of(tokens)[:1])

    def display(self, opening: Token, tokens: Sequence[Token], *, label: str = "", problem: str = "") -> None:
        tex = as_tex(tokens)
        if not (tex.text or problem):  # it only defines macros
            return
        self.count("displayed formulas", opening)
        self._end_prose()
        if sum(token.text == "\\\\" for token in tokens) > limits.ROWS:
            problem = f"the formula has too many rows (the limit is {limits.ROWS})"
        if max(len(tex.text), len(tex.written)) > limits.FORMULA_SIZE:
            tex, problem = Tex(""), f"the formula is too long (the limit is {limits.FORMULA_SIZE:,} characters)"
        own = [(token, each) for token in tokens if token.text[0] == "%" for each in self._read_directive(token)]
        display = Display(opening.place, tex, (), problem=problem)
        if not problem:
            rows = rows_of(tokens)
            rows[-1].labels += [label] * bool(label)
            display = replace(
                display,
                chains=self._continued(chains_of(rows, is_one_formula="multline" in opening.text)),
                labels=tuple(label for row in rows for label in row.labels),
                tags=tuple(words_of(tag) for row in rows for tag in row.tags),
                rows=tuple(as_tex(tokens_of(row.atoms)) for row in rows if tokens_of(row.atoms)),
            )
            if not display.chains and hides_a_relation(rows):
                display = replace(display, problem="a bracket is never closed")
        self.count("links", opening, len(display.links))
        self._blocks.append(_under(display, [each for group in self._directives.values() for each in group], own))
        self._directives["display"] = []
        last = (stripped(tokens) or [opening])[-1]
        self._display_end = last.source.place(max(last.end - 1, 0))

    def _continued(self, chains: tuple[Chain, ...]) -> tuple[Chain, ...]:
        """A display that starts with a relation goes on from the one before, unless words stand between them."""
        before = self._blocks[-1].links if self._blocks and isinstance(self._blocks[-1], Display) else ()
        if not (before and chains) or chains[0].links[0].left.text:
            return chains
        first, *others = chains[0].links
        return Chain((replace(first, left=before[-1].right), *others)), *chains[1:]

    def boundary(self, boundary: Boundary) -> None:
        self._end_prose()
        self._blocks.append(boundary)
        if boundary.kind == "section":
            self._directives["section"], self._directives["statement"] = [], []
            self._scope = self._after_statement = "section"
        elif boundary.opens:
            self._scope = "statement"
            if boundary.kind != "proof":
                self._directives["statement"] = []
        else:
            self._scope = self._after_statement
            if boundary.kind == "proof":
                self._directives["statement"] = []

    def label(self, label: str) -> None:
        """Gives the label to the statement or section that has just opened, if any."""
        if self._blocks and isinstance(last := self._blocks[-1], Boundary) and last.opens and not last.label:
            self._blocks[-1] = replace(last, label=label)

    def directive(self, comment: Token) -> None:
        """A directive outside any formula."""
        for each in self._read_directive(comment):
            last, end = self._blocks[-1] if self._blocks else None, self._display_end
            if each.kind != "ignore":
                self._directives[self._scope].append(each)
            elif isinstance(last, Display) and end and (end.file, end.line) == (each.place.file, each.place.line):
                self._blocks[-1] = _under(last, [each], [])
            else:
                self._directives["display"].append(each)

    def _read_directive(self, comment: Token) -> list[Directive]:
        self.count("directives", comment)
        try:
            return directives_in(comment, self.expander.expanded)
        except ValueError as error:
            self.problems.append(Problem(comment.place, str(error)))
            return []

    def _end_prose(self) -> None:
        if self._start:
            text = " ".join("".join(self._words).split())
            cites = tuple(dict.fromkeys(re.findall(r"\\ref\{([^{}]*)\}", text)))
            self._blocks.append(Prose(self._start, text, tuple(self._formulas), tuple(self._chains), cites))
        self._start, self._words, self._formulas, self._chains = None, [], [], []


def _under(display: Display, outer: list[Directive], own: list[tuple[Token, Directive]]) -> Display:
    """The display with its directives. An `ignore` inside it bears on the links of one line."""
    lines = sorted({link.place.line for link in display.links})

    def line_of(comment: Token) -> int | None:
        """The next line with a link if the comment stands alone, and otherwise the last up to its own."""
        text, line = comment.source.text, comment.place.line
        stands_alone = not text[text.rfind("\n", 0, comment.start) + 1 : comment.start].strip()
        before = [each for each in lines if each <= line and not stands_alone]
        return before[-1] if before else next((each for each in lines if each >= line), None)

    ignored = {line_of(comment): each for comment, each in own if each.kind == "ignore"}
    common = [*outer, *(each for _, each in own if each.kind != "ignore")]

    def under(link: Link) -> Link:
        return directed(link, [*common, ignored[link.place.line]] if link.place.line in ignored else common)

    return replace(display, chains=tuple(replace(each, links=tuple(map(under, each.links))) for each in display.chains))
