"""TeX's tokens, each with the stretch of its file that it stands for.

A parser that builds a tree, such as pylatexenc, cannot come first: a macro may hold half of a group or environment.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.documents.model import Place, Tex
from verifier.documents.sources import limits
from verifier.documents.sources.files import Refusal, Source

PARAGRAPH = "\n"
BLANK = (" ", PARAGRAPH)
DIRECTIVE = re.compile(r"\s*verifier\s*:", re.IGNORECASE)
REFERENCES = frozenset({r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref"})

_TOKEN = re.compile(
    r"""(?P<hidden>
        \\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?)\}(?s:.*?)
            (?:\\end\s*\{(?P=name)\}|\Z)
      | \\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s{\[]).{0,500}?(?P=mark)
      | \\(?:url|href|lstinline)\{[^{}\n]*\} )
    | (?P<comment>%.*)(?:\n[ \t]*+(?!\n))?
    | (?P<blank>\s+)
    | \\[a-zA-Z@]+ | \\(?s:.) | [a-zA-Z]+ | \#{1,8}[1-9] | .""",
    re.VERBOSE,
)
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+")


class Token(NamedTuple):
    """A command, a run of letters, a blank, a comment that holds a directive, or one other character."""

    text: str
    source: Source
    start: int
    end: int
    is_written: bool = True  # otherwise it is from a macro's body, and the stretch is that of the call
    is_final: bool = False  # it keeps TeX's own meaning, whatever the author has defined since

    @property
    def place(self) -> Place:
        return self.source.place(self.start)

    def saying(self, text: str) -> Token:
        """Another token that stands for the same stretch."""
        return Token(text, self.source, self.start, self.end, False)

    def split(self) -> tuple[Token, Token]:
        """The first letter of a run, and the others."""
        step = int(self.is_written)
        first = self._replace(text=self.text[0], end=self.start + 1 if step else self.end)
        return first, self._replace(text=self.text[1:], start=self.start + step)


def tokenised(source: Source, start: int = 0, end: int | None = None) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        text, kind = found[0], found.lastgroup
        if kind is None:
            tokens.append(Token(r"\ " if text[1:].isspace() else text, source, *found.span()))
        elif kind == "blank":
            tokens.append(Token(PARAGRAPH if text.count("\n") > 1 else " ", source, *found.span()))
        elif kind == "comment" and DIRECTIVE.match(text.lstrip("%")):
            tokens.append(Token(found["comment"], source, *found.span("comment")))
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def stripped(tokens: Sequence[Token]) -> Sequence[Token]:
    solid = [index for index, token in enumerate(tokens) if token.text not in BLANK]
    return tokens[solid[0] : solid[-1] + 1] if solid else ()


def as_tex(tokens: Sequence[Token]) -> Tex:
    tokens = stripped([token for token in tokens if token.text[0] != "%"])
    if not tokens:
        return Tex("")
    source = tokens[0].source
    own = [token for token in tokens if token.source is source]
    first, last = min(token.start for token in own), max(token.end for token in own)
    pieces, origins = [""], list[tuple[int, int]]()
    for token in tokens:
        text = " " if token.text == PARAGRAPH else token.text
        span = (token.start - first, token.end - first) if token.source is source else (0, last - first)
        if text == " " == pieces[-1]:
            continue
        if text[0].isalpha() and _ENDS_IN_COMMAND.fullmatch(pieces[-1]):
            pieces.append(" ")
            origins.append(origins[-1])
        pieces.append(text)
        if token.is_written and span[1] - span[0] == len(text):
            origins += [(index, index + 1) for index in range(*span)]
        else:
            origins += [span] * len(text)
    return Tex("".join(pieces), source.text[first:last], tuple(origins))


def references(tokens: Sequence[Token]) -> tuple[str, ...]:
    """The labels that the tokens refer to."""
    stream, labels = Stream(tokens), list[str]()
    while token := stream.take():
        if token.text in REFERENCES:
            labels += [label.strip() for label in spelled(stream.argument()).split(",")]
    return tuple(dict.fromkeys(labels))


class Stream:
    """Tokens to take from the front, singly or as the arguments of a command."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.waiting = list(reversed(tokens))
        self.latest: Token | None = None
        self._unclosed = 0

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting += reversed(tokens)

    def take(self) -> Token | None:
        if not self.waiting:
            return None
        self.latest = self.waiting.pop()
        return self.latest

    def peek(self) -> str:
        """The next token that is no space, or nothing at the end."""
        return next((token.text for token in reversed(self.waiting) if token.text != " "), "")

    def skip(self, text: str) -> bool:
        """Takes the next token that is no space, if it is this one."""
        return self.peek() == text and bool(self.single())

    def single(self) -> Token | None:
        """The next token that is no space, as TeX counts them: of a run of letters, the first."""
        while (token := self.take()) and token.text == " ":
            pass
        if token and len(token.text) > 1 and token.text.isalpha():
            token, rest = token.split()
            self.waiting.append(rest)
            self.latest = token
        return token

    def argument(self) -> list[Token]:
        if self.skip("{"):
            return self.until("}", self.latest)
        token = None if self.peek() in ("}", PARAGRAPH) else self.single()
        return [token] if token else []

    def optional(self) -> list[Token] | None:
        return self.until("]", self.latest) if self.skip("[") else None

    def until(self, closing: str, opening: Token | None = None) -> list[Token]:
        """The tokens before the first `closing` outside braces, which is taken too.

        If there is none, nothing is taken and `opening` is put back, so that what follows is not lost.
        """
        tokens, depth, latest = [], 0, self.latest
        while (token := self.take()) and (depth or token.text != closing):
            depth = max(depth + (token.text == "{") - (token.text == "}"), 0)
            tokens.append(token)
        if token or not tokens:
            return tokens
        self._unclosed += 1
        if self._unclosed > limits.UNCLOSED:
            raise Refusal(tokens[0].place, f"too many groups are never closed (the limit is {limits.UNCLOSED})")
        self.push([opening, *tokens] if opening else tokens)
        self.latest = latest
        return []
