"""The few cases that meet an item's hypotheses, found once and then used by every step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from msgspec import Struct, structs

from verifier.logic.forms import FALSE
from verifier.logic.terms import Term, substitute
from verifier.logic.types import Type, is_number
from verifier.small_cases.evaluation.budget import Budget, OutOfSteps
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.case_repair import REALS, Effort, light_effort, thorough_effort
from verifier.small_cases.search.counterexamples import CounterexampleSearch
from verifier.small_cases.search.definitions import Prover, defined, without_definitions
from verifier.small_cases.search.fitting import dimensions, fitted
from verifier.small_cases.search.guesses import guesses
from verifier.small_cases.search.requirements import Requirements, is_endless, pose

_SCALES = (1, 2, 2, 3, 3, 4)
_MOST = 4
_SEARCH_STEPS = 600_000
_STEPS_BEFORE_GUESSING = 150_000
_GUESS_STEPS = 90_000


class _Approach(Struct, frozen=True, eq=False):
    """How functions are narrowed down, beyond what equations say of them."""

    bounds: bool = False
    guess: Mapping[Term, Term] = {}


_PLAIN = _Approach()


class Examples:
    """`narrowed` restates a problem in the variables for which these cases have values."""

    def __init__(self, hypotheses: Requirements, prove: Prover, *, search: bool = True) -> None:
        self._hypotheses, self._prove, self._search = hypotheses, prove, search
        self._restated: dict[tuple[tuple[Term, ...], _Approach], Requirements] = {}

    @property
    def cases(self) -> list[Case]:
        return self._found[1]

    @cached_property
    def problem(self) -> Requirements:
        return self.narrowed(self._hypotheses)

    def narrowed(self, posed: Requirements) -> Requirements:
        """Where only some of the hypotheses are in scope, a guess that was made to meet them all does not apply."""
        return self._narrowed(posed, self._found[0] if self.are_in_scope(posed) else _PLAIN)

    def rare_cases_for(self, posed: Requirements) -> list[Case]:
        """The cases, if draws did not find them, for a search to start from."""
        return self.cases if self.cases and not self._easy and self.are_in_scope(posed) else []

    def are_in_scope(self, posed: Requirements) -> bool:
        return set(self._hypotheses.requirements) <= set(posed.requirements)

    def _narrowed(self, posed: Requirements, approach: _Approach) -> Requirements:
        key = posed.requirements, approach
        if key not in self._restated:
            scope = without_definitions(pose(FALSE, posed.requirements), self._prove, bounds=approach.bounds)
            if guess := {var: term for var, term in approach.guess.items() if var in scope.variables}:
                scope = without_definitions(defined(scope, guess), self._prove, bounds=True)
            self._restated[key] = scope
        scope = self._restated[key]
        if not (values := dict(scope.definitions)):
            return posed
        declared: list[Term | Type] = [*posed.types, *(v for v in posed.variables if v not in values), *scope.variables]
        problem = pose(substitute(posed.claim, values), scope.requirements, declared, opening=False)
        return structs.replace(problem, definitions=scope.definitions)

    @cached_property
    def _easy(self) -> list[Case]:
        return _drawn(self._narrowed(self._hypotheses, _PLAIN))

    @cached_property
    def _found(self) -> tuple[_Approach, list[Case]]:
        plain = self._narrowed(self._hypotheses, _PLAIN)
        if self._search and not (self._easy and plain.is_of_analysis) and (textbook := _fitted(plain)):
            return _PLAIN, [*self._easy[:1], *textbook]
        if self._easy or not self._search:
            return _PLAIN, self._easy
        bounding = _Approach(bounds=True)
        bounded = self._narrowed(self._hypotheses, bounding)
        approaches = [bounding] * (bounded != plain) + [_Approach(guess=guess) for guess in guesses(plain)]
        effort = thorough_effort(_STEPS_BEFORE_GUESSING if approaches else _SEARCH_STEPS)
        if found := CounterexampleSearch(plain, effort).run():
            return _PLAIN, [found]
        for approach in approaches:
            if found := next(filter(None, _tried(self._narrowed(self._hypotheses, approach))), None):
                return approach, [found]
        return _PLAIN, []


def _drawn(problem: Requirements) -> list[Case]:
    found: list[Case] = []
    for seed, scale in enumerate(_SCALES if problem.variables or problem.types else (1,)):
        effort, rng = light_effort(), RandomNumbers(seed, scale)
        start = effort.drawn(problem, rng)
        case = start and effort.met(start, problem.requirements, rng, 12)
        if case and len(found := [*found, case]) == _MOST:
            break
    return found


def _fitted(problem: Requirements) -> list[Case]:
    """One in each dimension."""
    found: list[Case] = []
    for dimension in dimensions(problem):
        effort = thorough_effort(_STEPS_BEFORE_GUESSING)
        with suppress(OutOfSteps, Unknown):
            found += islice(filter(None, fitted(problem, effort, dimension)), 1)
        if not found:
            break
    return found


def _plainest(problem: Requirements, effort: Effort) -> Case | None:
    """Each number is 1, and each vector or table is 0."""
    case = effort.extended(Case({}), problem, None)
    with effort.attempt():
        return case and case.changed({(var, ()): 1 for var in problem.variables if is_number(var.type)}, effort.budget)
    return None


def _tried(problem: Requirements) -> Iterator[Case | None]:
    """Each hypothesis over an infinite set may cost a call to z3, so the others are met first, and few cases tried."""
    effort = Effort(Budget(_GUESS_STEPS + 30_000 * sum(map(is_endless, problem.requirements))), 60_000, thorough=True)
    easy = [each for each in problem.requirements if not is_endless(each)]
    for seed in range(3):
        rng = RandomNumbers(seed, 1)
        start = effort.drawn(problem, rng) if seed else _plainest(problem, effort)
        if start := start and effort.met(start, easy, rng, 8):
            yield effort.met(start, problem.requirements, rng, 0)
            yield effort.solved(start, problem.variables, REALS, problem.requirements)
