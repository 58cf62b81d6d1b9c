"""What the teaching commands add to a report: the checker's workings, values in an instance, and grades."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from report.goals import Goal
from report.model import ItemResult, Report, Verdict


@dataclass(frozen=True)
class Typeset:
    """A formula that can be broken across lines."""

    latex: str
    linked: str  # the same, with each free name marked by `linked_name`
    free: tuple[str, ...]
    bound: tuple[str, ...]  # by the quantifier that it starts with


Parameters = tuple[tuple[str, str], ...]  # each name with its type


@dataclass(frozen=True)
class Definition:
    """A `define`, as written."""

    name: str
    file: str
    line: int
    head: str  # "risk(D, h)"
    body: str
    parameters: Parameters  # type variables first
    note: str | None
    notation: tuple[str | int, ...] | None = None  # words, signs, and the positions of arguments


@dataclass(frozen=True)
class Glossary:
    """What the files say about names, beyond the lines of their items."""

    definitions: Mapping[str, Sequence[Definition]] = field(default_factory=dict)  # by file
    visible: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the files whose definitions a file may use
    parameters: Mapping[tuple[str, int, int], Parameters] = field(default_factory=dict)  # of the `let` at each place


@dataclass(frozen=True)
class Reading:
    """What one line comes to in an instance."""

    holds: bool | None  # None if it has no value there
    text: str  # "1/3 ≤ 7/6", "true", or why there is no value
    slack: str | None = None  # how far apart the two sides of a true inequality are
    at: dict[str, str] = field(default_factory=dict)  # the values chosen for the variables of `fix` and `obtain`
    undefined: bool = False

    def __str__(self) -> str:
        remarks = [
            *(["false"] if self.holds is False and self.text != "false" else []),
            *([f"slack {self.slack}" if self.slack != "0" else "tight"] if self.slack else []),
            *([f"at {', '.join(f'{name} = {value}' for name, value in self.at.items())}"] if self.at else []),
        ]
        return self.text + (f"  ({'; '.join(remarks)})" if remarks else "")


@dataclass(frozen=True)
class Sweep:
    """The sides of an inequality as one parameter of its instance varies."""

    parameter: str
    start: float  # the parameter's value in the instance
    whole: bool  # it is an integer
    sides: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]  # the parameter, then each side


@dataclass(frozen=True)
class StepWorkings:
    facts: tuple[str, ...]  # the latest in scope, beyond the hypotheses
    older_facts: int  # how many more there are
    claims: tuple[str, ...]  # as the kernel had them, with every `let` written out
    conditions: tuple[str, ...]  # of definedness
    reading: Reading | None


@dataclass(frozen=True)
class Workings:
    """The readings are taken at the item's counterexample if it has one, and otherwise in its instance."""

    steps: tuple[StepWorkings, ...]  # one for each line of the item's outline
    sweep: Sweep | None


@dataclass(frozen=True)
class Document:
    """What the page, the Markdown and the LaTeX are made from."""

    report: Report
    latex_of: Callable[[str], str | None]  # None for text that is no formula
    typeset: Callable[[str], Typeset | None]
    glossary: Glossary = field(default_factory=Glossary)
    workings: Mapping[str, Workings] = field(default_factory=dict)  # by the item's id
    engines: Mapping[str, str] = field(default_factory=dict)  # with their versions


@dataclass(frozen=True)
class Explanation:
    item: ItemResult
    instance: dict[str, str]
    readings: tuple[Reading | None, ...]  # one for each line of the item's outline
    values: dict[str, str]  # of the header's constants, and of the expressions asked for
    goals: tuple[Goal, ...] = ()


@dataclass(frozen=True)
class Sheet:
    text: str
    remark: str | None  # for the teacher only


@dataclass(frozen=True)
class Comment:
    """What a student is told about one line."""

    line: int
    text: str  # of that line
    message: str


@dataclass(frozen=True)
class Mark:
    """How one item of a submission fared."""

    verdict: Verdict | str  # or a fault of the answer as an answer, such as `missing` or `too big`
    credit: float  # from 0 to 1
    fault: str | None  # the first
    points: float = 1  # what the question is worth
    comments: tuple[Comment, ...] = ()


@dataclass(frozen=True)
class Grade:
    file: str
    marks: dict[str, Mark]  # by the names in the sheet

    @property
    def points(self) -> float:
        return sum(mark.credit * mark.points for mark in self.marks.values())

    @property
    def out_of(self) -> float:
        return sum(mark.points for mark in self.marks.values())

    @property
    def score(self) -> float:
        return self.points / self.out_of

    @property
    def first_fault(self) -> str:
        return next((mark.fault for mark in self.marks.values() if mark.fault), "")


class Grades(list[Grade]):
    """With what the lecturer should know about the sheet."""

    remarks: tuple[str, ...] = ()
