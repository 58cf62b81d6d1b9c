"""Which relations of a document a link may rest on: never itself, its own chain, or the statement being proved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.documents.model import Boundary, Chain, Display, Document, Link, Prose, Tex

RECENT = 80  # chains before a link that are offered to it uncited
_TAKEN_AS_GIVEN = ("definition", "assumption", "notation", "algorithm", "example", "remark")
_SENTENCE_END = re.compile(r"(?<=[.:;])\s+(?=[A-Z])")
_SUPPOSES = re.compile(r"\W*(\w+,? )?(let|assume|suppose|consider|given|if|define|denote)\b", re.I)
_EXPLAINS = re.compile(r"\W*(where|with|in which|here)\b", re.I)
_CONCLUDES = re.compile(r"\b(then|holds|follows|satisf\w+|implies)\b", re.I)
_SYMBOL = re.compile(r"(\\[a-z]+)?\{?\\?[A-Za-z]+\}?(_(\w|\{\w+\}))?(\^([2+*]|\{[2+*]\}))?")
_WHERE = r"(where|with)\s*\}(\\q?quad|\\[,; ]|[\s&])*"
_ANNOUNCES = re.compile(r"\b(to (be )?(show|prove|verify)n?|will (show|prove)|claim|suffices|want|goal)\b", re.I)


@dataclass(eq=False)
class Statement:
    """A theorem or its like."""

    kind: str
    label: str
    proved_by: int | None = None  # the number of chains before the end of its proof
    derived: set[str] = field(default_factory=set)  # the sides that its proof displays


@dataclass(frozen=True, eq=False)
class Source:
    """A chain in its surroundings."""

    chain: Chain
    number: int  # in reading order
    block: int
    displayed: bool
    labels: frozenset[str]
    cites: frozenset[str]  # what the words before it refer to
    statement: Statement | None  # that it stands in
    proving: Statement | None
    latest: Statement | None  # the last to begin before it
    is_claim: bool  # it is announced, and not supposed or derived
    explains: bool  # it follows "where", so it serves the display before it


@dataclass
class Sources:
    every: list[Source] = field(default_factory=list)
    of_link: dict[int, tuple[Source, int]] = field(default_factory=dict)  # by the link's id, with its index

    def offered_to(self, own: Source, link: Link) -> Iterator[Source]:
        """What is cited, then what explains the display, then the nearest first."""
        before, after = self.every[: own.number], self.every[own.number + 1 : own.number + 12]
        cited = [each for cites in (link.cites, own.cites) for each in before if not each.labels.isdisjoint(cites)]
        later = [each for each in after if each.block <= own.block + 2 and each.explains]
        near = [each for each in reversed(before[-RECENT:]) if each.chain.links[0].place.file == link.place.file]
        stated = [each for each in reversed(before) if each.statement and _is_lasting(each, each.statement)]
        for each in dict.fromkeys([*cited, *later, *near, *stated[:RECENT]]):
            if _may_serve(each, own, link):
                yield each


def _is_lasting(source: Source, statement: Statement) -> bool:
    """Whether it may serve in another file: a definition, or an inequality that a statement displays."""
    return statement.kind == "definition" or (source.displayed and source.chain.links[-1].relation != "=")


def _may_serve(source: Source, own: Source, link: Link) -> bool:
    statement = source.statement
    if statement is None or statement.kind in _TAKEN_AS_GIVEN:
        return not source.is_claim
    if statement.proved_by is not None and statement.proved_by <= own.number:
        return True
    # A theorem may be proved long after it is stated. A lemma is not, once another statement has begun.
    is_past = statement.kind != "theorem" and statement is not own.latest
    if statement not in (own.proving, own.statement) and (is_past or not source.labels.isdisjoint(link.cites)):
        return True
    # Whatever the words suggest, what a statement says of the chain's own subject is its conclusion.
    sides = {_spelling(side) for each in source.chain.links for side in (each.left, each.right)}
    ends = _spelling(own.chain.links[0].left), _spelling(own.chain.links[-1].right)
    if sides.issuperset(ends):
        return False
    # A symbol's value that the proof never takes up is the symbol's definition.
    subject = _spelling(source.chain.links[0].left)
    is_defined = bool(_SYMBOL.fullmatch(subject)) and source.chain.links[0].relation == "="
    return not source.is_claim or (is_defined and own.proving is statement and subject not in statement.derived)


def _spelling(side: Tex) -> str:
    return side.text.replace(" ", "")


def sources_of(document: Document) -> Sources:
    reader = _Reader()
    for number, block in enumerate(document.blocks):
        if isinstance(block, Boundary):
            reader.cross(block)
        elif isinstance(block, Prose):
            reader.read(block, number)
        else:
            reader.add_display(block, number)
    return reader.sources


class _Reader:
    def __init__(self) -> None:
        self.sources = Sources()
        self._statements: list[Statement] = []
        self._inside: Statement | None = None
        self._proofs: list[Statement | None] = []
        self._cites: frozenset[str] = frozenset()
        self._is_claim = self._explains = False

    def cross(self, boundary: Boundary) -> None:
        self._cites, self._explains, self._inside = frozenset(), False, None
        if boundary.kind == "proof" and boundary.opens:
            pending = [each for each in self._statements if not each.proved_by and each.kind not in _TAKEN_AS_GIVEN]
            named = [each for each in pending if each.label and each.label in boundary.title]
            self._proofs.append((named or pending or [None])[-1])  # type: ignore[list-item]
        elif boundary.kind == "proof" and self._proofs and (statement := self._proofs.pop()):
            statement.proved_by = len(self.sources.every)
        elif boundary.kind not in ("proof", "section") and boundary.opens:
            self._inside = Statement(boundary.kind, boundary.label)
            self._statements.append(self._inside)
        self._is_claim = self._in_theorem

    @property
    def _in_theorem(self) -> bool:
        return self._inside is not None and self._inside.kind not in _TAKEN_AS_GIVEN

    def read(self, prose: Prose, block: int) -> None:
        self._cites, waiting = frozenset(prose.cites), list(prose.chains)
        for place, sentence in enumerate(_SENTENCE_END.split(prose.text)):
            pieces = sentence.split("$")
            for index, piece in enumerate(pieces):
                if index % 2 == 0:
                    self._follow(piece, starts=index == 0, continues=place == 0 and not sentence[:1].isupper())
                while index % 2 and waiting and waiting[0].links[0].left.text.strip() in piece:
                    self._add(waiting.pop(0), block, frozenset(), displayed=False)
        for chain in waiting:
            self._add(chain, block, frozenset(), displayed=False)

    def _follow(self, words: str, *, starts: bool, continues: bool) -> None:
        """Tracks whether the next formula is a claim, from the words between two formulas."""
        if starts:
            self._explains = continues and bool(_EXPLAINS.match(words) or (self._explains and len(words) < 60))
            if not (continues and re.match(r"\W*(and|such that|for|under|i\.e)\b", words)):
                self._is_claim = self._in_theorem and not (_SUPPOSES.match(words) or _EXPLAINS.match(words))
        elif re.search(r"\b(where|with)\b", words):
            self._is_claim = False
        if _ANNOUNCES.search(words) or (self._in_theorem and _CONCLUDES.search(words) and not self._explains):
            self._is_claim = True

    def add_display(self, display: Display, block: int) -> None:
        explains = self._explains
        for chain in display.chains:
            own, subject = {link.label for link in chain.links if link.label}, re.escape(chain.links[0].left.text)
            self._explains = explains or bool(re.search(_WHERE + subject, display.tex.text))
            self._add(chain, block, frozenset(own or display.labels), displayed=True)
        self._cites, self._explains = frozenset(), explains

    def _add(self, chain: Chain, block: int, labels: frozenset[str], *, displayed: bool) -> None:
        labels |= {self._inside.label} if self._inside and self._inside.label else set()
        proving = self._proofs[-1] if self._proofs else None
        if proving and displayed:
            proving.derived |= {_spelling(side) for link in chain.links for side in (link.left, link.right)}
        roles = self._inside, proving, next(reversed(self._statements), None), self._is_claim, self._explains
        source = Source(chain, len(self.sources.every), block, displayed, labels, self._cites, *roles)
        self.sources.every.append(source)
        self.sources.of_link |= {id(link): (source, index) for index, link in enumerate(chain.links)}
