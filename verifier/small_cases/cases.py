"""Small cases for one item: an instance of its hypotheses, and a search for a counterexample to any of its claims."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import ctx
from msgspec import Struct, structs

from verifier.logic.forms import FALSE, ONE, TRUE
from verifier.logic.items import Given, Item, Span
from verifier.logic.terms import Term, substitute
from verifier.logic.types import Type
from verifier.printing.wording import Wording
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show
from verifier.small_cases.evaluation.numbers import PRECISION, Unknown, fraction, is_rational
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.case_repair import Effort
from verifier.small_cases.search.counterexamples import CounterexampleSearch
from verifier.small_cases.search.instances import BadInstance, read_instance
from verifier.small_cases.search.requirements import Requirements, pose, types_of, variables_of, without_definitions
from verifier.small_cases.search.shrinking import shrink
from verifier.small_cases.search.witness import Witness, describe

__all__ = ["BadInstance", "SmallCases", "Trial", "Valuation", "Witness", "evaluate"]

FINE_PRECISION = 8192  # bits, for a claim that the usual precision leaves open
_THOROUGH_STEPS = 2_000_000
LONG = 3_000_000  # steps, for an evaluation that is made only once
_POOL_SCALES = (1, 2, 2, 3, 3, 4)
_POOL_SIZE = 4

Searched = tuple[list[int | None], Case | None]  # the sizes that held, and the smallest case left open
_FRUITLESS: dict[tuple[Requirements, int], Searched] = {}


class Finding(Struct, frozen=True):
    case: Case
    shown: Sequence[Term | Type]
    claim: Term
    hypotheses: Sequence[Term]
    precision: int


@dataclass(frozen=True)
class Trial:
    counterexample: Witness | None
    held: int  # small cases that met the assumptions and in which the claim evaluated to true
    sizes: str  # e.g. "sizes 1 to 3"; "" if none
    follows_earlier: bool = False  # the counterexample also breaks an earlier step, and none was found that does not
    finding: Finding | None = field(default=None, compare=False, repr=False)  # the counterexample, as values


class Valuation(Struct, frozen=True):
    """What a term evaluates to."""

    text: str  # in the language's notation; an irrational number starts with ≈
    exact: object  # a bool or a Fraction, where the value is one; else None


def _light() -> Effort:
    return Effort(Budget(12_000), 4_000, thorough=False)


def _thorough(steps: int = _THOROUGH_STEPS) -> Effort:
    return Effort(Budget(steps), 60_000, thorough=True)


def _searched(problem: Requirements, steps: int) -> tuple[Searched, Case | None]:
    """A search that finds nothing is run_cached, as every answer to an exercise has the same statement."""
    if (problem, steps) in _FRUITLESS:
        return _FRUITLESS[problem, steps], None
    search = CounterexampleSearch(problem, _thorough(steps))
    found = search.run()
    searched = search.sizes, search.smallest_undecided()
    if found is None:
        _FRUITLESS[problem, steps] = searched
    return searched, found


class SmallCases:
    def __init__(self, item: Item) -> None:
        self.item, self._wording = item, Wording.of(item)
        self._givens = [entry.variable for entry in item.header if isinstance(entry, Given)]
        self._header = pose(FALSE, item.hypotheses, self._givens)
        self._scopes: dict[object, list[Case]] = {}

    def confirmed_instance(self) -> Witness | None:
        """The author's instance if every hypothesis is confirmed in it, else one found by search.

        Raises BadInstance.
        """
        with ctx.workprec(PRECISION):
            return describe(self.instance, self._givens, self._wording) if self.instance else None

    def evaluate(self, term: Term) -> Valuation | None:
        """The value of a term about the item's `given`s in the confirmed instance. Raises BadInstance."""
        with ctx.workprec(PRECISION):
            case = self.instance
        known = case and set(variables_of(term)) <= case.values.keys() and set(types_of(term)) <= case.carriers.keys()
        return _valuation(case, term) if case and known else None

    def test(
        self,
        claim: Term,
        assumptions: Sequence[Term],
        earlier: Sequence[Term] = (),
        *,
        thorough: bool,
        brief: bool = False,
    ) -> Trial:
        """Look for values that make every assumption true and the claim false, and the `earlier` claims true too."""
        if claim is TRUE:
            return Trial(None, 0, "")
        with ctx.workprec(PRECISION):
            posed = pose(claim, assumptions)
            found, sizes = self._try_lightly(posed)
            if not found and (not thorough or _only_integrability(claim)):
                return Trial(None, *_tally(sizes))
            # A case that was met by chance may be far from the smallest, so the search runs all the same.
            problem = without_definitions(posed)
            (tried, undecided), better = _searched(problem, 150_000 if found or brief else _THOROUGH_STEPS)
            found = better or found
            sizes += tried
            if found is None and brief:
                return Trial(None, *_tally(sizes))
            if found is None:
                found, precision = _by_long_evaluation(undecided, problem)
                return self._told(found, claim, posed, sizes, precision)
            first_fault = _with_earlier_true(found, problem, earlier)
            found, problem = first_fault or (found, problem)
            confirmed = _confirmed(shrink(found, problem.against, _thorough(300_000)), problem)
            return replace(
                self._told(confirmed, claim, posed, sizes), follows_earlier=bool(confirmed and not first_fault)
            )

    def _told(
        self,
        case: Case | None,
        claim: Term,
        posed: Requirements,
        sizes: Sequence[int | None],
        precision: int = PRECISION,
    ) -> Trial:
        mentioned: list[Term | Type] = [*posed.types, *posed.variables]
        in_order = list(dict.fromkeys([*(given for given in self._givens if given in mentioned), *mentioned]))
        finding = Finding(case, in_order, claim, posed.requirements, precision) if case else None
        return self.worded(Trial(None, *_tally(sizes), finding=finding), None)

    def worded(self, trial: Trial, line: Span | None) -> Trial:
        """With its counterexample in the names, and its sides in the order, that the author uses on that line."""
        if not (found := trial.finding):
            return trial
        with ctx.workprec(found.precision):
            witness = describe(found.case, found.shown, self._wording.at(line), found.claim, found.hypotheses)
        return replace(trial, counterexample=witness)

    def fails_somewhere(self, claim: Term, assumptions: Sequence[Term]) -> bool:
        """In one of the item's few models. There is no search, and no witness to show."""
        with ctx.workprec(PRECISION):
            return self._try_lightly(pose(claim, assumptions))[0] is not None

    @cached_property
    def _authored(self) -> list[Case]:
        return [case for instance in self.item.instances if (case := read_instance(self.item, instance))]

    @cached_property
    def _drawn(self) -> list[Case]:
        """A handful of models of the hypotheses, which serve every step."""
        pool: list[Case] = []
        for seed, scale in enumerate(_POOL_SCALES if self._givens else (1,)):
            effort, rng = _light(), RandomNumbers(seed, scale)
            start = effort.drawn(self._header, rng)
            case = start and effort.met(start, self._header.requirements, rng, 12)
            if case and len(pool := [*pool, case]) == _POOL_SIZE:
                break
        return pool

    @cached_property
    def instance(self) -> Case | None:
        if self._authored:
            return self._authored[0]
        # A case of size 1 shows little, so the second smallest is preferred.
        if self._drawn:
            return self._drawn[:2][-1]
        problem = without_definitions(self._header)
        found = CounterexampleSearch(problem, _thorough(600_000)).run()
        return found and _thorough().completed(found, problem)

    @cached_property
    def _pool(self) -> list[Case]:
        try:
            return [*self._drawn, *self._authored] or ([self.instance] if self.instance else [])
        except BadInstance:
            return self._drawn

    def _cases_for(self, problem: Requirements) -> list[Case]:
        """The item's models, extended to meet what a step has in scope. Steps of one block share them."""
        known = self._header.requirements
        extra = tuple(var for var in problem.variables if var not in self._header.variables)
        key = (problem.requirements, extra, tuple(t for t in problem.types if t not in self._header.types))
        if key not in self._scopes:
            self._scopes[key] = []
            for seed, model in enumerate(self._pool):
                effort, rng = _light(), RandomNumbers(seed, 2)
                start = effort.extended(model, problem, rng)
                case = start and effort.met(start, problem.requirements, rng, 8, known)
                self._scopes[key] += [case] if case else []
        return self._scopes[key]

    def _try_lightly(self, problem: Requirements) -> tuple[Case | None, list[int | None]]:
        search = CounterexampleSearch(problem, _light())
        for case in self._cases_for(problem):
            if case.written:
                search.effort = Effort(Budget(40_000), 40_000, thorough=False)
            if search.refutes(case):
                return case, search.sizes
        return None, search.sizes


def _by_long_evaluation(case: Case | None, problem: Requirements) -> tuple[Case | None, int]:
    """Tries a case that was left open again, with far more steps and then more digits. Gives the bits that it took."""
    for precision, steps in ((PRECISION, LONG), (FINE_PRECISION, LONG // 100)):
        with ctx.workprec(precision):
            truth = case and World(case.carriers, case.values, Budget(steps), thorough=True).truth(problem.claim, steps)
            if case and truth is not None:
                return None if truth else _confirmed(case, problem), precision
    return None, PRECISION


def _confirmed(case: Case, problem: Requirements) -> Case | None:
    """Whatever found the case, it is a witness only if it stands up in a new world."""
    fresh = Case(case.carriers, case.values, {}, case.written)
    effort = Effort(Budget(2 * LONG), LONG, thorough=True)
    return effort.completed(fresh, problem) if effort.holds(fresh, problem.against) else None


def _only_integrability(claim: Term) -> bool:
    """No search can refute such a claim, as the evaluator has no distribution under which it finds a mean infinite."""
    if claim.op == "eq" and claim.args[0].op == "mean" and claim.args[1] is ONE:
        body = claim.args[0].args[1]
        event = body.args[0] if body.op == "lam" else body
        return event.op == "ite" and event.args[1] is ONE and _only_integrability(event.args[0])
    if claim.op in ("forall", "lam", "implies"):
        return _only_integrability(claim.args[-1])
    return claim.op == "integrable"


def _with_earlier_true(found: Case, problem: Requirements, earlier: Sequence[Term]) -> tuple[Case, Requirements] | None:
    """A counterexample in which no earlier claim is false, with the problem that keeps it so."""
    effort = _thorough(400_000)
    claims = [substitute(term, dict(problem.definitions)) for term in earlier]
    case = effort.extended(found, pose(FALSE, claims), None)
    # An earlier claim that cannot be evaluated must not stand in the way.
    decided = [term for term in claims if case and effort.truth(case, term) is not None]
    declared: list[Term | Type] = [*problem.types, *problem.variables]
    stricter = pose(problem.claim, [*problem.requirements, *decided], declared)
    better = case if case and effort.holds(case, decided) else CounterexampleSearch(stricter, effort).run()
    return (better, structs.replace(stricter, definitions=problem.definitions)) if better else None


def _tally(sizes: Sequence[int | None]) -> tuple[int, str]:
    """How many cases held, and the unbroken run of sizes from the smallest."""
    tried = {size for size in sizes if size is not None}
    if not tried:
        return len(sizes), ""
    low = high = min(tried)
    while high + 1 in tried:
        high += 1
    return len(sizes), f"size {low}" if low == high else f"sizes {low} to {high}"


def evaluate(term: Term) -> Valuation | None:
    """The value of a closed term; None if it is unspecified or out of reach."""
    return None if term.variables or types_of(term) else _valuation(Case({}), term)


def _valuation(case: Case, term: Term) -> Valuation | None:
    world = World(case.carriers, case.values, Budget(LONG), thorough=True)
    with ctx.workprec(PRECISION), world.budget.at_most(LONG), suppress(Unknown):
        value = world.value(term)
        exact = fraction(value) if is_rational(value) else value if type(value) is bool else None
        return Valuation(show(world, value, term.type), exact)
    return None
