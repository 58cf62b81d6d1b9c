"""What a scan yields. Every rendering starts from these objects."""

from collections import Counter
from dataclasses import dataclass, field

from report.model import InputError

VERDICTS = ("suspect", "proved", "open", "unread")


@dataclass(frozen=True)
class Position:
    """Lines and columns count from 1. In a notebook they are those of its JSON."""

    file: str
    line: int
    column: int
    cell: tuple[int, int] | None = None  # a notebook's cell, and the line in it

    def __str__(self) -> str:
        in_cell = f" (cell {self.cell[0]}, line {self.cell[1]})" if self.cell else ""
        return f"{self.file}:{self.line}:{self.column}{in_cell}"


@dataclass(frozen=True)
class Side:
    written: str  # in the author's notation, on one line
    tex: str  # with the author's macros expanded


@dataclass(frozen=True)
class Equation:
    """A relation of the document that a proof takes as given."""

    position: Position
    label: str
    written: str
    reading: str


@dataclass(frozen=True)
class Repair:
    """One small edit after which a suspect link is proved."""

    description: str
    part: str  # `left`, `right` or `relation`
    result: Side  # that part after the edit
    span: tuple[int, int]  # what is edited, in that part as it is written


@dataclass(frozen=True)
class ScannedLink:
    position: Position  # of the relation's sign
    left: Side
    sign: Side
    right: Side
    verdict: str  # one of VERDICTS
    reading: str = ""  # in the proof language
    conditions: tuple[str, ...] = ()
    uses: tuple[Equation, ...] = ()
    witness: dict[str, str] | None = None  # a value for each symbol, by its TeX
    sides: tuple[str, str] | None = None  # their values there
    repair: Repair | None = None
    reason: str = ""
    fault: str | None = None  # the traceback, if the checker went wrong here


@dataclass(frozen=True)
class Passage:
    """A part of a document, for showing its links in their setting."""

    kind: str  # `file`, `section`, `statement`, `prose` or `display`
    text: str  # with inline formulas between dollar signs; of a display, its TeX
    links: tuple[ScannedLink, ...] = ()


@dataclass(frozen=True)
class Scan:
    links: tuple[ScannedLink, ...]  # in reading order
    errors: tuple[InputError, ...] = ()
    passages: tuple[Passage, ...] = field(default=(), repr=False)

    @property
    def suspects(self) -> list[ScannedLink]:
        return [link for link in self.links if link.verdict == "suspect"]

    @property
    def tally(self) -> dict[str, int]:
        counts = Counter(link.verdict for link in self.links)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    @property
    def ok(self) -> bool:
        return not (self.errors or self.suspects)

    @property
    def exit_code(self) -> int:
        """A link at which the checker went wrong is `open`, and changes nothing."""
        return 2 if self.errors else int(not self.ok)
