"""Finds the clauses of a text and the names that they declare, by its keywords alone.

The parser cannot serve here: a text is seldom well formed at the moment when its author asks for a completion.
Nothing found here bears on a verdict.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from report.goals import INDUCTION_HYPOTHESIS
from verifier.editor.text import Text

RESULTS = ("theorem", "lemma", "corollary", "example", "axiom", "erratum")
TOP_LEVEL = (*RESULTS, "import", "setting", "define", "paper")
_STIPULATIONS = ("points", "require", "allow", "forbid", "steps")  # of a question on a sheet
_STATING = ("within", "given", "random", "assume")
HEADERS = (*_STATING, "source", "note", "instance", "rule", "pitfall", *_STIPULATIONS, "shows")
BRANCHES = ("case", "base", "step")
_EVERYDAY = ("therefore", "so", "hence", "thus", "contradiction")
STEPS = (
    "proof",
    "qed",
    "let",
    "have",
    "calc",
    "fix",
    "suppose",
    "use",
    "obtain",
    "suffices",
    "todo",
    "strong",
    "induction",
    *BRANCHES,
)
_OPENERS = frozenset({*TOP_LEVEL, *HEADERS, *STEPS, *_EVERYDAY})
# These may be names too, and are taken for keywords at the start of a line.
_ALSO_NAMES = {"define", "paper", "random", "rule", "pitfall", "suffices", "strong", *_STIPULATIONS, *_EVERYDAY}

_LETTER = r"[\w'’′\u0300-\u036f]"
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\r\n]*) | (?P<string>"[^"]*"|[“”„][^“”"]*[“”"])
    | (?P<word>[^\W\d]{_LETTER}*(\.[^\W\d]{_LETTER}*)*) | (?P<other>[0-9]+|[^\s\ufeff])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # word, string, comment or other
    text: str  # as the checker spells it
    start: int
    end: int


@dataclass(eq=False)
class Clause:
    """A keyword, and all up to the next one."""

    tokens: list[Token]
    closer: "Clause | None" = None  # the `qed` of the proof that it stands in

    @property
    def keyword(self) -> str:
        return self.tokens[0].text

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def name(self) -> Token | None:
        """The word after the keyword."""
        return next((token for token in self.tokens[1:2] if token.kind == "word"), None)


@dataclass(eq=False)
class Name:
    kind: str  # result, setting, definition, fact or variable
    token: Token  # where it is declared
    written: tuple[int, int]  # the text that says what it is
    block: "Block"
    until: int | None = None  # where the proof or branch that declares it ends

    @property
    def file(self) -> "ScannedFile":
        return self.block.file


@dataclass(eq=False)
class Block:
    """One declaration at the top level."""

    file: "ScannedFile"
    clauses: list[Clause]
    names: list[Name] = field(default_factory=list)  # that are declared inside it

    @property
    def head(self) -> Clause:
        return self.clauses[0]

    @property
    def settings(self) -> list[str]:
        return [clause.name.text for clause in self.clauses if clause.keyword == "within" and clause.name]

    @property
    def proof(self) -> Clause | None:
        return next((clause for clause in self.clauses if clause.keyword == "proof"), None)

    def names_at(self, offset: int) -> list[Name]:
        return [name for name in self.names if name.token.start <= offset <= (name.until or offset)]


class ScannedFile(Text):
    @cached_property
    def tokens(self) -> list[Token]:
        return [Token(str(each.lastgroup), _spelled(each[0]), *each.span()) for each in _TOKEN.finditer(self.source)]

    @cached_property
    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for token in (token for token in self.tokens if token.kind != "comment"):
            is_opener = self._is_opener(token)
            if not blocks or (is_opener and token.text in TOP_LEVEL):
                blocks.append(Block(self, [Clause([token])]))
            elif is_opener:
                blocks[-1].clauses.append(Clause([token]))
            else:
                blocks[-1].clauses[-1].tokens.append(token)
        for block in blocks:
            self._declare_inside(block)
        return blocks

    def _is_opener(self, token: Token) -> bool:
        if token.text in _ALSO_NAMES:
            return not self.source[self.line_around(token.start)[0] : token.start].strip()
        return token.text in _OPENERS

    @cached_property
    def names(self) -> list[Name]:
        """Its results, settings and definitions."""
        kinds = {**dict.fromkeys(RESULTS, "result"), "setting": "setting", "define": "definition"}
        found = []
        for block in self.blocks:
            if (token := block.head.name) and block.head.keyword in kinds:
                last = block.clauses[block.clauses.index(block.proof) - 1 if block.proof else -1]
                found.append(Name(kinds[block.head.keyword], token, (block.head.start, last.end), block))
        return found

    @property
    def imports(self) -> list[Token]:
        return [block.head.name for block in self.blocks if block.head.keyword == "import" and block.head.name]

    def token_at(self, offset: int) -> Token | None:
        """The one that holds the offset, or a word that ends there."""
        index = bisect_right(self.tokens, offset, key=lambda token: token.start)
        near = [token for token in self.tokens[max(index - 2, 0) : index] if offset <= token.end]
        return max(reversed(near), key=lambda token: token.kind == "word", default=None)

    def block_at(self, offset: int) -> Block | None:
        index = bisect_right(self.blocks, offset, key=lambda block: block.head.start)
        return self.blocks[index - 1] if index else None

    def clause_at(self, offset: int) -> Clause | None:
        block = self.block_at(offset)
        clauses = block.clauses if block else []
        return clauses[bisect_right(clauses, offset, key=lambda clause: clause.start) - 1] if clauses else None

    def _declare_inside(self, block: Block) -> None:
        proofs: list[list[Clause]] = [[]]  # the clauses of each that is open
        scopes: list[tuple[str, list[Name]]] = [("", [])]  # each with the keyword that opened it
        induction = block.head

        def close(clause: Clause, keywords: tuple[str, ...]) -> None:
            if scopes[-1][0] in keywords:
                for name in scopes.pop()[1]:
                    name.until = clause.end if clause.keyword == "qed" else clause.start

        for clause in block.clauses:
            if clause.keyword in (*BRANCHES, "qed"):
                close(clause, BRANCHES)
            if clause.keyword in (*BRANCHES, "proof"):
                scopes.append((clause.keyword, []))
            if clause.keyword == "proof":
                proofs.append([])
            proofs[-1].append(clause)
            if clause.keyword == "qed" and len(proofs) > 1:
                close(clause, ("proof",))
                for inside in proofs.pop():
                    inside.closer = clause
            induction = clause if clause.keyword == "induction" else induction
            said = induction if clause.keyword == "step" else clause
            names = [Name(kind, token, (said.start, said.end), block) for kind, token in _declared_by(clause)]
            block.names += names
            scopes[-1][1].extend(names)


def _spelled(text: str) -> str:
    return text if text.isascii() else normalize("NFC", re.sub("[’′]", "'", text))


def _declared_by(clause: Clause) -> Iterator[tuple[str, Token]]:
    keyword, tokens = clause.keyword, clause.tokens
    if keyword in ("given", "random", "fix", "obtain"):
        yield from (("variable", token) for token in _bound(tokens[1:]))
    elif keyword == "let" and clause.name:
        yield "variable", clause.name
    elif keyword == "step":
        yield "fact", tokens[0]._replace(text=INDUCTION_HYPOTHESIS)
    for before, (label, colon) in zip(tokens, pairwise(tokens[1:]), strict=False):
        if before.text in ("assume", "suppose", "have", "calc", "where") and label.kind == "word" and colon.text == ":":
            yield "fact", label


def _bound(tokens: list[Token]) -> Iterator[Token]:
    """The names that a list such as `x, y: Real, S: Type` or `(i, j) in S, k > 0` declares."""
    depth, is_naming = 0, True
    for token in tokens:
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if token.text == "where":
            return
        if token.text == "," and not depth:
            is_naming = True
        elif token.kind == "word" and token.text not in ("in", "subset"):
            yield from [token] if is_naming else []
        elif token.text not in ("(", ",", ")"):
            is_naming = False
