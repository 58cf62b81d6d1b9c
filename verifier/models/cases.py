"""Small cases for one item: an instance of its hypotheses, and a search for a counterexample to any of its claims."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import ctx

from verifier.logic.forms import FALSE, TRUE
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term
from verifier.logic.types import Type
from verifier.models.budget import Budget
from verifier.models.case import Case
from verifier.models.dice import Dice
from verifier.models.evaluator import World
from verifier.models.instances import BadInstance, read_instance
from verifier.models.moves import Effort
from verifier.models.notation import show
from verifier.models.numbers import PRECISION, Unknown, fraction, is_rational
from verifier.models.problem import Problem, pose, types_of, variables_of
from verifier.models.search import Search
from verifier.models.shrinking import shrink
from verifier.models.witness import Witness, describe

__all__ = ["BadInstance", "SmallCases", "Trial", "Valuation", "Witness", "evaluate"]

FINE_PRECISION = 8192  # bits, for a claim about given numbers that the usual precision leaves open
LONG = 3_000_000  # steps, for the one evaluation of such a claim
_POOL_SCALES = (1, 2, 2, 3, 3, 4)
_POOL_SIZE = 4


@dataclass(frozen=True)
class Trial:
    counterexample: Witness | None
    held: int  # small cases that met the assumptions and in which the claim evaluated to true
    sizes: str  # e.g. "sizes 1 to 3"; "" if none
    follows_earlier: bool = False  # the counterexample also breaks an earlier step, and none was found that does not


@dataclass(frozen=True)
class Valuation:
    """What a term evaluates to."""

    text: str  # in the language's notation; an irrational number starts with ≈
    exact: object  # a bool or a Fraction, where the value is one; else None


def _light() -> Effort:
    return Effort(Budget(12_000), 4_000, thorough=False)


def _thorough(steps: int = 1_000_000) -> Effort:
    return Effort(Budget(steps), 60_000, thorough=True)


class SmallCases:
    def __init__(self, item: Item) -> None:
        self.item = item
        self._givens = [entry.variable for entry in item.header if isinstance(entry, Given)]
        self._header = pose(FALSE, item.hypotheses, self._givens)
        self._scopes: dict[object, list[Case]] = {}

    def confirmed_instance(self) -> Witness | None:
        """The author's instance if every hypothesis is confirmed in it, else one found by search.

        Raises BadInstance.
        """
        with ctx.workprec(PRECISION):
            return self._instance and describe(self._instance, self._givens)

    def evaluate(self, term: Term) -> Valuation | None:
        """The value of a term about the item's `given`s in the confirmed instance. Raises BadInstance."""
        with ctx.workprec(PRECISION):
            case = self._instance
        known = case and set(variables_of(term)) <= case.values.keys() and set(types_of(term)) <= case.carriers.keys()
        return _valuation(case, term) if case and known else None

    def test(self, claim: Term, assumptions: Sequence[Term], earlier: Sequence[Term] = (), *, thorough: bool) -> Trial:
        """Look for values that make every assumption true and the claim false, and the `earlier` claims true too."""
        if claim is TRUE:
            return Trial(None, 0, "")
        with ctx.workprec(PRECISION):
            problem = pose(claim, assumptions)
            search = Search(problem, _light())
            found = next((case for case in self._cases_for(problem) if self._refuted_lightly(search, case)), None)
            sizes = list(search.sizes)
            if found or thorough:
                search.effort = _thorough(150_000) if found else _thorough()
                found = search.run() or found
                sizes += search.sizes
            if found is None:
                return Trial(self._by_long_evaluation(problem) if thorough and not sizes else None, *_tally(sizes))
            first_fault = _with_earlier_true(found, pose(claim, [*assumptions, *earlier])) if earlier else None
            witness = self._witness(*(first_fault or (found, problem)), problem)
            return Trial(witness, *_tally(sizes), follows_earlier=bool(witness and earlier and not first_fault))

    @cached_property
    def _authored(self) -> list[Case]:
        read = [read_instance(self.item, instance) for instance in self.item.instances]
        return [case for case, confirmed in read if case and confirmed]

    @cached_property
    def _drawn(self) -> list[Case]:
        """A handful of models of the hypotheses, which serve every step."""
        pool: list[Case] = []
        for seed, scale in enumerate(_POOL_SCALES if self._givens else (1,)):
            effort, dice = _light(), Dice(seed, scale)
            start = effort.drawn(self._header, dice)
            case = start and effort.met(start, self._header.requirements, dice, 12)
            if case and len(pool := [*pool, case]) == _POOL_SIZE:
                break
        return pool

    @cached_property
    def _instance(self) -> Case | None:
        if self._authored:
            return self._authored[0]
        # A case of size 1 shows little, so the second smallest is preferred.
        return self._drawn[:2][-1] if self._drawn else Search(self._header, _thorough(400_000)).run()

    @cached_property
    def _pool(self) -> list[Case]:
        try:
            return [*self._drawn, *self._authored] or ([self._instance] if self._instance else [])
        except BadInstance:
            return self._drawn

    def _cases_for(self, problem: Problem) -> list[Case]:
        """The item's models, extended to meet what a step has in scope. Steps of one block share them."""
        known = self._header.requirements
        extra = tuple(var for var in problem.variables if var not in self._header.variables)
        key = (problem.requirements, extra, tuple(t for t in problem.types if t not in self._header.types))
        if key not in self._scopes:
            self._scopes[key] = []
            for seed, model in enumerate(self._pool):
                effort, dice = _light(), Dice(seed, 2)
                start = effort.extended(model, problem, dice)
                case = start and effort.met(start, problem.requirements, dice, 8, known)
                self._scopes[key] += [case] if case else []
        return self._scopes[key]

    @staticmethod
    def _refuted_lightly(search: Search, case: Case) -> bool:
        if case.written:
            search.effort = Effort(Budget(40_000), 40_000, thorough=False)
        return search.refutes(case)

    def _by_long_evaluation(self, problem: Problem) -> Witness | None:
        """Nothing was decided: try one case with far more steps and digits."""
        for case in self._cases_for(problem)[-1:]:
            budget = Budget(LONG if not problem.variables else LONG // 10)
            for precision in (PRECISION, FINE_PRECISION):
                with ctx.workprec(precision):
                    truth = World(case.carriers, case.values, budget, thorough=True).truth(problem.claim, LONG)
                    if truth is not None:
                        return None if truth else self._confirmed(case, problem, problem)
        return None

    def _witness(self, case: Case, kept: Problem, shown: Problem) -> Witness | None:
        return self._confirmed(shrink(case, kept.against, _thorough(300_000)), kept, shown)

    def _confirmed(self, case: Case, kept: Problem, shown: Problem) -> Witness | None:
        """Whatever found the case, it is a witness only if it stands up in a new world."""
        world = World(case.carriers, case.values, Budget(2 * LONG), thorough=True)
        if not all(world.truth(formula, LONG) for formula in kept.against):
            return None
        mentioned: list[Term | Type] = [*shown.types, *shown.variables]
        in_order = dict.fromkeys([*(given for given in self._givens if given in mentioned), *mentioned])
        return describe(case, list(in_order), shown.claim)


def _with_earlier_true(found: Case, problem: Problem) -> tuple[Case, Problem] | None:
    effort = _thorough(400_000)
    case = effort.extended(found, problem, None)
    if case is None:
        return None
    # An earlier claim that cannot be evaluated must not stand in the way.
    kept = tuple(term for term in problem.requirements if effort.truth(case, term) is not None)
    problem = Problem(kept, problem.variables, problem.types, problem.claim)
    better = case if effort.holds(case, kept) else Search(problem, effort).run()
    return better and (better, problem)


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
