"""The search for a counterexample: the smallest sizes first, and at each size the cheapest means first."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from flint import fmpq

from verifier.logic.types import INT
from verifier.models.case import Case, carrier
from verifier.models.choices import Kind
from verifier.models.dice import Dice
from verifier.models.moves import REALS, Effort
from verifier.models.problem import Problem, types_of, variables_of

_EVERYTHING: tuple[Kind, ...] = (*REALS, "int", "bit")
_COUNTS = (*range(65), 100, 128, 200, 256, 500, 1000, 2000, 5000, 10**4, 10**6, -5, -10, -100)
# For each size: the percentage of the budget for drawn cases, and for z3.
_SHARES = {1: (5, 5), 2: (10, 8), 3: (12, 8), 4: (10, 8), 5: (4, 0), 6: (3, 0), 8: (3, 0)}


class Search:
    def __init__(self, problem: Problem, effort: Effort, seed: int = 0) -> None:
        self.problem, self.effort = problem, effort
        self.sizes: list[int | None] = []  # of each case in which the claim held
        self._seen: set[Hashable] = set()
        self._last_model: Case | None = None
        self._dice = Dice(seed, 1)

    def refutes(self, case: Case) -> bool:
        """Try the claim in a case that meets the requirements."""
        claim = self.problem.claim
        self._last_model = case
        signature = case.signature(variables_of(claim), types_of(claim))
        if signature in self._seen:
            return False
        self._seen.add(signature)
        truth = self.effort.truth(case, claim)
        if truth:
            self.sizes.append(case.size(self.problem.variables))
        return truth is False

    def run(self) -> Case | None:
        budget = self.effort.budget
        percent = budget.left // 100
        self._seen.clear()
        self.sizes.clear()
        self._dice.numerals = self.problem.numerals
        for scale, share, stage in self._stages():
            self._dice.scale, self._dice.wildness, self._dice.striped = scale, 0.0, False
            with budget.at_most(share * percent):
                for case in stage:
                    if case and self.refutes(case):
                        return case
                    budget.spend(20)
        return None

    def _stages(self) -> Iterator[tuple[int, int, Iterator[Case | None]]]:
        """Each stage yields cases that meet the requirements, or None for a try that failed."""
        has_size = self.problem.types or any(var.type.args or var.type is INT for var in self.problem.variables)
        if not self.problem.variables and not self.problem.types:
            yield 1, 100, self._draws(1)
            return
        for scale, (drawing, solving) in _SHARES.items():
            if has_size or scale <= 2:
                yield scale, drawing, self._draws(12 * min(scale, 4))
                yield scale, solving, self._by_solver()
            if scale == 4:
                yield 2, 10, self._larger_counts()
        yield 2, 6, self._descents()
        yield 2, 4, self._larger_carriers()
        if any(map(self.problem.may_be_infinite, self.problem.types)):
            yield 2, 12, self._draws(24, infinite=True)

    def _model(self, start: Case | None, attempts: int) -> Case | None:
        return start and self.effort.met(start, self.problem.requirements, self._dice, attempts)

    def _draws(self, rounds: int, *, infinite: bool = False) -> Iterator[Case | None]:
        """Each round finds one model and then wanders from it, which is cheaper than finding the next."""
        problem, effort, dice = self.problem, self.effort, self._dice
        for turn in range(rounds):
            dice.wildness = 0.3 if turn % 3 == 2 else 0.0
            dice.striped = dice.scale in (2, 4, 8) and turn % 3 == 0
            case = self._model(self._grown(effort.drawn(problem, dice, infinite=infinite)), 12)
            yield case
            if case is None or not problem.variables:
                continue
            if turn % 4 == 1:
                yield effort.met(case, problem.against, dice, 3, problem.requirements)
            for _ in range(8):
                nearby = self._model(effort.mutated(case, variables_of(problem.claim) or problem.variables, dice), 2)
                yield nearby
                case = nearby or case

    def _grown(self, case: Case | None) -> Case | None:
        return case and (self.effort.grown(case, self.problem.against, self._dice) or case)

    def _by_solver(self) -> Iterator[Case | None]:
        problem, effort, dice = self.problem, self.effort, self._dice
        asked: set[Hashable] = set()
        for turn in range(12):
            start = self._grown(effort.drawn(problem, dice))
            if start is None:
                continue
            kinds = (_EVERYTHING, REALS, ("real", "bit"), ("real", "bit"))[turn % 4]
            if turn % 4 == 2:
                start = effort.levelled(start)
            open_slots = start.slots(problem.variables, kinds)
            fixed = tuple(
                (slot, str(start.number(slot))) for slot in start.slots(problem.variables) if slot not in open_slots
            )
            question = (start.signature((), problem.types), fixed)
            if open_slots and question not in asked:
                asked.add(question)
                yield effort.solved(start, problem.variables, kinds, problem.against)
                if not self.sizes and problem.requirements:
                    model = effort.solved(start, problem.variables, kinds, problem.requirements)
                    yield model
                    for _ in range(8 if model else 0):
                        yield self._model(model and effort.mutated(model, problem.variables, dice), 2)

    def _larger_counts(self) -> Iterator[Case | None]:
        """Some claims fail late: raise each integer in turn."""
        problem, effort = self.problem, self.effort
        counters = [var for var in problem.variables if var.type is INT]
        nearby = [int(fmpq(number).floor()) + step for number in problem.numerals[:8] for step in (0, 1, -1)]
        for count in dict.fromkeys([*_COUNTS[:17], *nearby, *_COUNTS]) if counters else ():
            for var in counters:
                start = self._last_model if count % 2 else None
                start = start if start and var in start.drawn else effort.drawn(problem, self._dice)
                with effort.attempt():
                    start = start and start.changed({(var, ()): count}, effort.budget)
                yield start and effort.met(start, problem.requirements, self._dice, 3, pinned=var)

    def _larger_carriers(self) -> Iterator[Case | None]:
        problem, effort = self.problem, self.effort
        hinted = [int(abs(part)) + 1 for number in problem.numerals for part in (number.numerator, number.denominator)]
        for size in sorted({7, 10, 16, *(size for size in hinted if 4 < size <= 200)}):
            for type_ in filter(lambda type_: not problem.must_be_infinite(type_), problem.types):
                carriers = {other: carrier(size if other is type_ else 1) for other in problem.types}
                for dice in (None, self._dice):
                    yield self._model(effort.extended(Case(carriers), problem, dice), 3)

    def _descents(self) -> Iterator[Case | None]:
        for _ in range(6):
            start = self._model(self.effort.drawn(self.problem, self._dice), 12)
            yield start and self.effort.descended(start, self.problem)
