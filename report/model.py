"""What a check yields. Every rendering starts from these objects."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property


class Verdict(StrEnum):
    """In order of precedence: an item gets the first that the checker can establish."""

    UNDEFINED = "undefined"
    REFUTED = "refuted"
    VACUOUS = "vacuous"
    FLAWED = "flawed"
    UNPROVED = "unproved"
    ASSUMED = "assumed"
    CONDITIONAL = "conditional"
    PROVED = "proved"


WITNESSED = frozenset({Verdict.UNDEFINED, Verdict.REFUTED, Verdict.FLAWED})


@dataclass(frozen=True, slots=True)
class Place:
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int
    end_column: int | None  # exclusive; None when the place runs on past this line
    line_text: str = ""


@dataclass(frozen=True)
class Value:
    """One name of a witness, as a reader sees it."""

    name: str
    text: str
    table: tuple[tuple[str, str], ...] = ()  # of a small function or distribution: each point, and its value there
    is_distribution: bool = False  # the table's values are probabilities
    decisive: bool = False  # the failure turns on it

    @property
    def is_chance(self) -> bool:
        """Whether it is the distribution of the outcome on which `random` values depend."""
        return self.is_distribution and self.name == "Pr"


@dataclass(frozen=True)
class Witness:
    """Values for the author's names, confirmed by exact evaluation."""

    values: dict[str, str]  # every name, as text that can be pasted into an `instance`
    sides: tuple[str, str] | None = None  # of the relation that fails there
    relevant: tuple[Value, ...] | None = None  # see `shown`
    reason: str | None = None  # why a limit, a series or an integral is not as claimed there

    @property
    def shown(self) -> tuple[Value, ...]:
        """What to show a reader: the values that matter first, and none that is irrelevant."""
        return tuple(Value(*pair) for pair in self.values.items()) if self.relevant is None else self.relevant


@dataclass(frozen=True)
class Failure:
    """The first obligation of a step that is false, or else the first that is open."""

    place: Place
    claim: str
    undefined: str | None  # if it is about definedness: "divides by t, which may be 0"
    witness: Witness | None
    held_on: str  # the sizes at which small cases found nothing against it
    facts: tuple[str, ...] = ()  # at a hole: what is in scope
    caveat: str | None = None  # what the witness meets, if that is not every hypothesis
    cases_met: int | None = None  # small cases that met its hypotheses; None if small cases were not tried
    cases_held: int = 0  # those in which it evaluated to true
    # Where no case met every hypothesis: a case against it that meets only the facts it cites. It refutes nothing.
    doubt: Witness | None = None
    remedy: tuple[str, ...] = ()  # for an open condition: header lines that would give it
    holds_otherwise: bool = False  # the step follows once its conditions are granted

    @property
    def untested(self) -> bool:
        """No small case decided it either way."""
        return not self.witness and not self.cases_held


@dataclass(frozen=True)
class Suggestion:
    """A library result that closed an open step when it was tried as one more citation."""

    name: str  # to write after `by`
    needs_import: str | None


@dataclass(frozen=True)
class StepEdit:
    """A change to a false step, after which the prover proved it."""

    line: int
    column: int
    old: str  # the text that starts there
    new: str
    result: str  # the step's formula with the change


@dataclass(frozen=True, slots=True)
class StepResult:
    """One line of a header or a proof. Its verdict is `proved`, `unproved`, `refuted` or `undefined`."""

    kind: str
    place: Place
    depth: int
    name: str | None
    text: str
    reasons: tuple[str, ...]
    note: str | None
    in_statement: bool
    obligations: int
    verdict: Verdict
    engines: tuple[str, ...]
    problem: str | None  # what was tried; None exactly when the kernel accepted the step
    failure: Failure | None
    hole: bool = False  # the author wrote `todo`
    suggestions: tuple[Suggestion, ...] = ()
    edit: StepEdit | None = None
    uses: tuple[str, ...] = ()  # the names of the results that its proof takes as given
    unproved: tuple[int, ...] = ()  # which of its obligations the kernel did not get
    ranges: tuple[str, ...] = ()  # each variable that it binds, as the checker read it: "n ∈ Int | n > 0"

    @property
    def witness(self) -> Witness | None:
        return self.failure.witness if self.failure else None

    @property
    def suspicion(self) -> int:
        """For a step that failed, lower is likelier to be a mistake: false, doubted, untested, and held in cases."""
        if self.witness:
            return 0 if self.in_statement else 1
        if self.hole or not self.failure:
            return 3
        return 2 if self.failure.doubt else 3 if self.failure.untested else 4


def likeliest_first(outline: Iterable[StepResult]) -> list[StepResult]:
    """The failed steps. Equally likely ones keep their order, as a later one may fail only because of an earlier."""
    return sorted((step for step in outline if step.verdict is not Verdict.PROVED), key=lambda step: step.suspicion)


@dataclass(frozen=True)
class ItemResult:
    name: str
    kind: str
    title: str | None
    place: Place
    source: str | None
    notes: tuple[str, ...]
    repair: str | None  # for an erratum, the name of the item that repairs it
    in_foundation: bool
    statement: str
    statement_place: Place
    verdict: Verdict
    ok: bool
    outline: tuple[StepResult, ...]  # every line, also those with nothing to prove
    culprit: StepResult | None  # the first of `failures`
    witness: Witness | None  # behind `undefined`, `refuted` and `flawed`
    instance: Witness | None  # values that meet every hypothesis
    uses: tuple[str, ...]  # the ids of the items that its proof takes as given
    rests_on: tuple[str, ...]  # the names of those, and of what they use in turn
    small_cases: int  # how many held, over the statement and all steps
    held_on: str  # the sizes at which the statement held
    problem: str | None  # why the check did not finish
    fault: str | None  # a defect of the checker that this item brought out
    seconds: float
    cached: bool = field(compare=False)
    is_pitfall: bool = False  # an erratum that no source claims
    in_library: bool = False

    @property
    def id(self) -> str:
        return f"{self.place.file}:{self.name}"

    @cached_property
    def steps(self) -> tuple[StepResult, ...]:
        """The lines that had something to prove."""
        return tuple(step for step in self.outline if step.obligations or step.problem)

    @property
    def failures(self) -> list[StepResult]:
        """The steps that are not proved, the likeliest to be mistakes first."""
        return likeliest_first(self.outline)

    def _repr_html_(self) -> str:
        return Report((self,))._repr_html_()

    @property
    def engine_counts(self) -> Counter[str]:
        """How many proved steps each engine took part in. `rules` stands for the kernel's own rules alone."""
        proved = (step for step in self.steps if step.verdict is Verdict.PROVED)
        return Counter(engine for step in proved for engine in step.engines or ("rules",))


@dataclass(frozen=True)
class InputError:
    file: str
    place: Place | None
    message: str
    item: str | None = None  # the name of the item of `file` that could not be read because of it


class UnusableInput(Exception):
    """Bad input to a command that has no report to list it in."""

    def __init__(self, *errors: InputError) -> None:
        super().__init__("; ".join(f"{error.file}: {error.message}" for error in errors))
        self.errors = errors


class QualifierKind(StrEnum):
    """What a `paper` may add to a claim. Each value is the word that it is written with."""

    PROVISO = "provided"  # the claim needs a hypothesis that the source leaves out
    STEP = "step"  # a step of its proof is wrong
    EDGE = "edge"  # its proof or wording passes over a harmless edge case
    COPY = "copy"  # our copy of the source is at fault, and not its authors


@dataclass(frozen=True)
class QualifierEntry:
    kind: QualifierKind
    text: str
    evidence: tuple[str, ...]  # ids of items


@dataclass(frozen=True)
class ClaimEntry:
    label: str
    title: str | None
    is_remark: bool
    statements: tuple[str, ...]  # ids of items
    unchecked: str | None
    qualifiers: tuple[QualifierEntry, ...]


@dataclass(frozen=True)
class PaperEntry:
    """A `paper` as written. `report.sources.papers` says how its claims stand."""

    name: str | None
    source: str
    claims: tuple[ClaimEntry, ...]


@dataclass(frozen=True)
class Report:
    items: tuple[ItemResult, ...]  # what was asked for
    supports: tuple[ItemResult, ...] = ()  # the other items that those rest on
    errors: tuple[InputError, ...] = ()
    whole_library: bool = False
    papers: tuple[PaperEntry, ...] = ()

    def _repr_html_(self) -> str:
        """What Jupyter displays."""
        from verifier.api import notebook_html  # typesetting needs the checker's printer

        return notebook_html(self)

    def __getitem__(self, name: str) -> ItemResult:
        """The first item of that name among those asked for."""
        return {item.name: item for item in reversed(self.items)}[name]

    @property
    def by_id(self) -> Mapping[str, ItemResult]:
        return {item.id: item for item in (*self.supports, *self.items)}

    @property
    def faults(self) -> list[ItemResult]:
        return [item for item in (*self.items, *self.supports) if item.fault]

    @property
    def exit_code(self) -> int:
        if self.faults:
            return 3
        if self.errors:
            return 2
        return 0 if all(item.ok for item in self.items) else 1

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


@dataclass(frozen=True)
class Entry:
    """An item of the library as listed, without checking it."""

    name: str
    kind: str
    module: str  # what to `import`
    title: str | None
    source: str | None
    statement: str


class Need(StrEnum):
    NEEDED = "needed"  # the statement is false or undefined without it
    UNUSED = "unused"  # the proof goes through without it
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class HypothesisAudit:
    text: str
    need: Need
    without: ItemResult  # the item checked without this hypothesis


@dataclass(frozen=True)
class Audit:
    """Advice on one item. It never changes a verdict."""

    item: ItemResult
    hypotheses: tuple[HypothesisAudit, ...]
    spare_reasons: tuple[tuple[str, Place], ...]  # cited results that the proof can do without, one at a time
    is_bound: bool  # the statement is a `<=` or a `>=`
    attained: Witness | None  # where its two sides are equal
    dependents: tuple[str, ...]  # the items of its file, or of the library, that rest on it
