"""What the teaching commands add to a report: the checker's workings, values in an instance, and grades."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from report.model import ItemResult, Report, Verdict

BREAK = r"\allowbreak "  # in a typeset formula: a line may end here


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
    facts: tuple[str, ...]  # in scope, beyond the hypotheses
    claims: tuple[str, ...]  # as the kernel had them, with every `let` written out
    conditions: tuple[str, ...]  # of definedness
    reading: Reading | None


@dataclass(frozen=True)
class Workings:
    steps: tuple[StepWorkings, ...]  # one for each line of the item's outline
    sweep: Sweep | None


@dataclass(frozen=True)
class Document:
    """What the page, the Markdown and the LaTeX are made from."""

    report: Report
    latex_of: Callable[[str], str | None]  # None for text that is no formula
    workings: Mapping[str, Workings] = field(default_factory=dict)  # by the item's id
    engines: Mapping[str, str] = field(default_factory=dict)  # with their versions


@dataclass(frozen=True)
class Explanation:
    item: ItemResult
    instance: dict[str, str]
    readings: tuple[Reading | None, ...]  # one for each line of the item's outline
    values: dict[str, str]  # of the header's constants, and of the expressions asked for


@dataclass(frozen=True)
class Sheet:
    text: str
    remark: str | None  # for the teacher only


@dataclass(frozen=True)
class Mark:
    """How one item of a submission fared."""

    verdict: Verdict | str  # or `missing`, `changed`, `disallowed` or `not checked`
    credit: float
    fault: str | None


@dataclass(frozen=True)
class Grade:
    file: str
    marks: dict[str, Mark]  # by the names in the sheet

    @property
    def score(self) -> float:
        return sum(mark.credit for mark in self.marks.values()) / len(self.marks)

    @property
    def first_fault(self) -> str:
        return next((mark.fault for mark in self.marks.values() if mark.fault), "")
