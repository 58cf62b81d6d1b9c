"""A document as the scan sees it: prose and displayed formulas in reading order, and the links of each formula."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

# The relations that make a link, as the proof language writes them.
CHECKED_RELATIONS = frozenset({"=", "<", "<=", ">", ">=", "!="})


@dataclass(frozen=True, order=True)
class Place:
    """A position in a file, counted from 1. In a notebook it is in the JSON, and `cell` says where that is."""

    file: str
    line: int
    column: int
    cell: tuple[int, int] | None = None  # the cell's number, and the line in it


@dataclass(frozen=True)
class Tex:
    """A piece of mathematics.

    `text` has the author's macros expanded, and has no comments, labels, tags, alignment marks or closing punctuation.
    `written` is the same piece as it stands in the file. Equality looks only at `text`.
    """

    text: str
    written: str = field(default="", compare=False)
    # For each character of `text`, the part of `written` that it came from: itself, or a whole call of a macro.
    origins: tuple[tuple[int, int], ...] = field(default=(), compare=False, repr=False)

    @staticmethod
    def plain(text: str) -> Tex:
        """Mathematics that is written without macros."""
        return Tex(text, text, tuple((index, index + 1) for index in range(len(text))))

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        """The part of `written` behind `text[start:end]`, which must not be empty."""
        spans = self.origins[start:end]
        return min(first for first, _ in spans), max(last for _, last in spans)

    def edited(self, start: int, end: int, replacement: str) -> str:
        """The piece with `text[start:end]` replaced: in the author's notation, unless the edit cuts into a macro."""
        if start == end:  # an insertion takes a neighbour along, so that it has a place in `written`
            if start < len(self.text):
                return self.edited(start, end + 1, replacement + self.text[start])
            return self.written + replacement
        first, last = self.written_span(start, end)
        others = self.origins[:start] + self.origins[end:]
        if any(first <= low and high <= last for low, high in others):
            return self.text[:start] + replacement + self.text[end:]
        return self.written[:first] + replacement + self.written[last:]


@dataclass(frozen=True)
class Directive:
    """An author's comment `verifier: KIND ...`.

    | kind | written | `subject` | `argument` |
    | --- | --- | --- | --- |
    | `ignore` | `ignore` | | |
    | `assume` | `assume \\sigma > 0` | | the hypothesis |
    | `declare` | `A, B: matrix` | one symbol; the comment gives one directive for each | a word of `ROLES` |
    | `read` | `read a/bc as \\frac{a}{bc}` | what is written | what is meant; the sides already have it put in |
    """

    kind: str
    place: Place
    subject: Tex = Tex("")
    argument: Tex = Tex("")


ROLES = ("number", "integer", "function", "vector", "matrix", "random", "set")


@dataclass(frozen=True)
class Link:
    """One relation of a displayed formula, with the sides around it."""

    left: Tex
    relation: str  # one of CHECKED_RELATIONS, which get a verdict, or the TeX of another, such as `\approx`
    right: Tex
    place: Place  # of the relation's sign
    sign: str = "="  # as it is written, such as `\overset{(a)}{\leq}`
    defines: bool = False  # `:=`, `\triangleq`, `\overset{def}{=}`; for `=:` the sides are swapped
    demanded: bool = False  # `\overset{!}{=}` or `\overset{?}{=}`: an equation to solve, not a claim
    cites: tuple[str, ...] = ()  # the labels that its reason refers to
    reason: str = ""  # the words over the sign, in a `\tag` or after the side
    conditions: tuple[Tex, ...] = ()  # after its chain, such as `x > 0` or `i = 1, \ldots, n`, without "for all"
    label: str = ""  # the `\label` of its row, or else of its display
    directives: tuple[Directive, ...] = ()  # those in force at this link


@dataclass(frozen=True)
class Chain:
    """Links in a row: each one's `left` is the `right` of the one before."""

    links: tuple[Link, ...]
    connective: str = ""  # `implies` or `iff`, if such an arrow joins it to what comes before


@dataclass(frozen=True)
class Display:
    """A displayed formula."""

    place: Place
    tex: Tex  # all of it, with its alignment marks
    chains: tuple[Chain, ...]
    labels: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    rows: tuple[Tex, ...] = ()  # without alignment marks; for reading what is in no link
    problem: str = ""  # why it could not be taken apart, if so

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(link for chain in self.chains for link in chain.links)


@dataclass(frozen=True)
class Prose:
    """The words between two displays or boundaries."""

    place: Place
    text: str  # without markup; an inline formula is `$TEX$`, expanded, and a reference is `\ref{LABEL}`
    formulas: tuple[Tex, ...] = ()  # the inline formulas, in order
    chains: tuple[Chain, ...] = ()  # the relations in them, which get no verdict
    cites: tuple[str, ...] = ()


@dataclass(frozen=True)
class Boundary:
    """The start or end of a section, a proof, or a statement such as a theorem or definition."""

    place: Place
    kind: str  # `section`, `proof`, or the statement's kind in lower case: `theorem`, `lemma`, `definition`...
    opens: bool = True  # a section only opens
    title: str = ""
    label: str = ""


Block = Prose | Display | Boundary


@dataclass(frozen=True)
class Problem:
    """Bad input. Line 0 stands for the file as a whole."""

    place: Place
    message: str


@dataclass(frozen=True)
class Document:
    """One file with all that it includes."""

    file: str
    blocks: tuple[Block, ...]
    problems: tuple[Problem, ...] = ()

    @property
    def displays(self) -> Iterator[Display]:
        return (block for block in self.blocks if isinstance(block, Display))

    @property
    def links(self) -> Iterator[Link]:
        """The links that get a verdict, in reading order."""
        for display in self.displays:
            for link in display.links:
                if link.relation in CHECKED_RELATIONS and all(each.kind != "ignore" for each in link.directives):
                    yield link
