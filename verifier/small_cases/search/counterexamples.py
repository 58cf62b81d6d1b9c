"""The search for a counterexample: the smallest sizes first, and at each size the cheapest means first."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from flint import fmpq

from verifier.logic.terms import Term
from verifier.logic.types import BOOL, INT, REAL, is_number
from verifier.small_cases.evaluation.budget import Budget, OutOfSteps
from verifier.small_cases.evaluation.choices import Address, Choices, Kind
from verifier.small_cases.evaluation.curves import SEQUENCES
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.values import Described
from verifier.small_cases.search.case import Case, carrier
from verifier.small_cases.search.case_repair import NUMBERS, REALS, Effort
from verifier.small_cases.search.equations import solutions
from verifier.small_cases.search.fitting import dimensions, fitted
from verifier.small_cases.search.large_samples import large_samples, sample_size
from verifier.small_cases.search.requirements import Requirements, is_endless, types_of, variables_of

_EVERYTHING: tuple[Kind, ...] = (*NUMBERS, "bit")
_COUNTS = (*range(65), 100, 128, 200, 256, 500, 1000, 2000, 5000, 10**4, 10**6, -5, -10, -100)
_WANDER_STEPS = 10_000
_LEAST_STEPS = 16_000  # of a stage at the smallest sizes, where most counterexamples are: enough for one call to z3
# For each size: the share of the budget for drawn cases, and for z3.
_SHARES = {1: (5, 5), 2: (10, 8), 3: (12, 8), 4: (10, 8), 5: (3, 3), 6: (6, 2), 8: (3, 0)}
_FITTING = {1: 200, 2: 120}  # the share for textbook functions, in each dimension


class CounterexampleSearch:
    def __init__(self, problem: Requirements, effort: Effort, starts: Sequence[Case] = ()) -> None:
        """`starts` are cases that meet most of the requirements, where new ones may be hard to find."""
        self.problem, self.effort, self._starts = problem, effort, starts
        self.sizes: list[int | None] = []  # of each case in which the claim held
        self._seen: set[Hashable] = set()
        self._counts_held: set[tuple[int, ...]] = set()
        self._undecided: list[Case] = []
        self._last_model: Case | None = None
        self._dice = RandomNumbers(0, 1)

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
            self._counts_held.add(self._counts(case))
        elif truth is None:
            self._undecided.append(case)
        return truth is False

    @property
    def met(self) -> int:
        """How many distinct cases met the requirements, whether or not the claim was decided in them."""
        return len(self._seen)

    def smallest_undecided(self) -> Case | None:
        """Among the cases whose integers had values at which the claim was never decided."""
        new = [case for case in self._undecided if self._counts(case) not in self._counts_held]
        return min(new, key=lambda case: (sum(map(abs, self._counts(case))), case.size(()) or 0), default=None)

    def _counts(self, case: Case) -> tuple[int, ...]:
        values = (case.values[var] for var in variables_of(self.problem.claim) if var.type is INT)
        return tuple(value for value in values if type(value) is int)

    def run(self, *, only_nearby: bool = False, only_tails: bool = False) -> Case | None:
        """It can be kept to variations of the `starts`, or to distributions with infinite support."""
        effort, rng = self.effort, self._dice
        rng.numerals, rng.landmarks, rng.growing = self.problem.numerals, self.problem.landmarks, True
        stages = [(2, 1, self._around_starts())] if only_nearby else list(self._stages())
        if only_tails:
            stages = [(2, 1, self._long_tails())] * any(map(self._may_have_a_tail, self.problem.variables))
        unit, spare = effort.budget.left // max(sum(share for _, share, _ in stages), 1), 0
        for scale, share, stage in stages:
            rng.scale, rng.wildness, rng.striped = scale, 0.0, False
            effort.budget = Budget(max(share * unit + spare // 2, _LEAST_STEPS if share and scale <= 2 else 0))
            with suppress(OutOfSteps, Unknown):
                for case in stage:
                    if case and self.refutes(case):
                        return case
                    effort.budget.spend(20)
            spare = spare - spare // 2 + max(effort.budget.left, 0)
        return None

    def _stages(self) -> Iterator[tuple[int, int, Iterator[Case | None]]]:
        """A scale, a share of the budget, and cases that meet the requirements, with None for a try that failed."""
        variables, types = self.problem.variables, self.problem.types
        if not variables and not types:
            yield 1, 1, self._draws(1)
            return
        has_size = types or any(var.type.args or var.type is INT for var in variables)
        # Where functions must be convex or smooth, drawn ones seldom are, and these stages get most of the steps.
        for dimension in dimensions(self.problem):
            yield (
                2,
                20 if self.problem.is_of_analysis else _FITTING[dimension],
                fitted(self.problem, self.effort, dimension),
            )
        if self._starts:
            yield 2, 12, self._around_starts()
        for scale, (drawing, solving) in _SHARES.items():
            if has_size or scale <= 2:
                yield scale, drawing, self._draws(12 * min(scale, 4))
                yield scale, solving, self._by_solver()
            if scale == 1 and self.problem.is_of_analysis and any(var.type.kind == "Fun" for var in variables):
                yield 2, 30, self._each_formula()
            if types and scale in (4, 8):
                yield scale, 24 // scale, self._draws(16, striped=True)
            if scale == 4:
                yield 2, 10, self._larger_counts()
        yield 2, 10, self._if_none_met(solutions(self.problem, self.effort, self._dice))
        yield 2, 6, self._if_none_met(self._all_small_integers())
        if size := sample_size(self.problem.claim):
            yield 2, 30, large_samples(self.problem, size, self.effort)
        yield 2, 5, self._draws(100, wildness=0.7)
        yield 2, 6, self._descents()
        yield 2, 4, self._larger_carriers()
        if any(map(self.problem.may_be_infinite, types)):
            yield 2, 10, self._draws(24, infinite=True)
        if any(map(self._may_have_a_tail, variables)):
            yield 2, 30 if self.problem.is_of_analysis else 8, self._long_tails()

    def _each_formula(self, *, long_tails: bool = False) -> Iterator[Case | None]:
        """Each standard sequence or function in turn, as it stands, for each given one."""
        problem, effort, rng = self.problem, self.effort, self._dice
        functions = [var for var in problem.variables if var.type.kind == "Fun"]
        for index, var in product(range(len(SEQUENCES)), functions):
            plain: dict[Address, Number] = {("special",): index, ("coefficient", 0): 1, ("coefficient", 1): 0}
            chosen = {var: Choices(problem.naturals(var), plain)}
            for law in filter(self._may_have_a_tail, problem.variables) if long_tails else ():
                chosen[law] = Choices((), {("special",): 0})
            found = None
            with effort.attempt(3):
                start = effort.drawn(problem, rng, infinite=long_tails)
                start = start and start.rebuilt(chosen, effort.budget, rng)
                found = start and effort.met(start, problem.requirements, rng, 3, pinned=var)
            yield found

    def _may_have_a_tail(self, var: Term) -> bool:
        points = var.type.args[0] if var.type.kind == "Dist" else BOOL
        return is_number(points) or (points.kind == "Var" and self.problem.may_be_infinite(points))

    def _long_tails(self) -> Iterator[Case | None]:
        """Distributions with infinite support, some without a mean, and functions that grow."""
        problem, effort, rng = self.problem, self.effort, self._dice
        rng.tails, rng.formulas = 1.0, 0.8
        yield from self._each_formula(long_tails=True)
        for turn in range(64):
            line = Described(REAL if turn % 4 == 3 else INT)
            carriers = {type_: line if problem.may_be_infinite(type_) else carrier(2) for type_ in problem.types}
            yield (case := self._model(effort.extended(Case(carriers), problem, rng), 4))
            for slot in case.slots(filter(self._may_have_a_tail, problem.variables)) if case else ():
                if case and slot[1] == ("special",) and case.number(slot) != 0:  # the longest tail
                    yield self._model(case.changed({slot: 0}, effort.budget), 0)
            for twins in effort.with_twins(case) if case else ():
                yield self._model(twins, 0)

    def _if_none_met(self, cases: Iterator[Case | None]) -> Iterator[Case | None]:
        if not self.met:
            yield from cases

    def _around_starts(self) -> Iterator[Case | None]:
        """Keeps the values that hypotheses over infinite sets speak of, and draws the others again."""
        problem, effort, rng = self.problem, self.effort, self._dice
        for turn, start in product(range(24), self._starts):
            hard = [each for each in start.passed | start.vouched if is_endless(each) or each in start.vouched]
            kept = start.keeping({var for each in hard if each in problem.requirements for var in variables_of(each)})
            rng.wildness = 0.3 * (turn % 3 == 2)
            case = effort.extended(kept, problem, rng)
            yield self._model(case, 4)
            if case and turn == 4:
                free = [var for var in problem.variables if var not in kept.values]
                yield effort.solved(case, free, REALS, problem.against)

    def _all_small_integers(self) -> Iterator[Case | None]:
        """Every choice of up to three integers, by the size of the largest."""
        counters = [(var, ()) for var in self.problem.variables if var.type is INT]
        start = self.effort.drawn(self.problem, self._dice) if 2 <= len(counters) <= 3 else None
        for top in range(40 if start else 0):
            for values in (each for each in product(range(top + 1), repeat=len(counters)) if top in each):
                case = start and start.changed(dict(zip(counters, values, strict=True)), self.effort.budget)
                yield case if case and self.effort.holds(case, self.problem.requirements) else None

    def _model(self, start: Case | None, attempts: int) -> Case | None:
        return start and self.effort.met(start, self.problem.requirements, self._dice, attempts)

    def _draws(
        self, rounds: int, *, wildness: float = 0.0, infinite: bool = False, striped: bool = False
    ) -> Iterator[Case | None]:
        """Each round finds one model and then wanders from it, which is cheaper than finding the next."""
        problem, effort, rng = self.problem, self.effort, self._dice
        rng.striped = striped
        for turn in range(rounds):
            rng.wildness = wildness or (0.3 if turn % 3 == 2 else 0.0)
            case = self._model(effort.drawn(problem, rng, infinite=infinite), 12)
            yield case
            if case is None or not problem.variables:
                continue
            if turn % 4 == 1:
                yield effort.met(case, problem.against, rng, 3)
            start = effort.budget.left
            for step in range(8):
                moved = effort.grown(case, rng) if step % 4 == 0 else None
                nearby = self._model(
                    moved or effort.mutated(case, variables_of(problem.claim) or problem.variables, rng), 2
                )
                yield nearby
                case = nearby or case
                if start - effort.budget.left > _WANDER_STEPS:
                    break

    def _by_solver(self) -> Iterator[Case | None]:
        problem, effort, rng = self.problem, self.effort, self._dice
        asked: set[Hashable] = set()
        for turn in range(12):
            start = effort.drawn(problem, rng)
            if start is None:
                continue
            if any(drawn.sparse for drawn in start.drawn.values()):
                with effort.budget.at_most(_WANDER_STEPS):
                    for formula in problem.against:
                        effort.truth(start, formula)
                start = effort.grown(start, rng) or start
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
                        yield self._model(model and effort.mutated(model, problem.variables, rng), 2)

    def _larger_counts(self) -> Iterator[Case | None]:
        """Some claims fail late: raise each integer in turn."""
        problem = self.problem
        counters = [var for var in problem.variables if var.type is INT]
        nearby = [int(fmpq(number).floor()) + step for number in problem.numerals[:8] for step in (0, 1, -1)]
        for count in dict.fromkeys([*_COUNTS[:17], *nearby, *_COUNTS]) if counters else ():
            for var in counters:
                case = self._with_count(self._last_model if count % 2 else None, var, count, 3)
                # The count may be tied to the size of a table, or of a set as in card(C) = 2 * m.
                doubled = [2 * count] * 3 if problem.types and count <= 4 else []
                for scale in (count, *doubled) if 2 <= count <= 8 else ():
                    self._dice.scale = scale
                    case = case or self._with_count(None, var, count, 16)
                self._dice.scale = 2
                yield case

    def _with_count(self, start: Case | None, var: Term, count: int, attempts: int) -> Case | None:
        effort = self.effort
        start = start or effort.drawn(self.problem, self._dice)
        with effort.attempt():
            start = start and start.changed({(var, ()): count}, effort.budget)
            requirements = self.problem.requirements
            found = start and effort.met(start, requirements, self._dice, attempts, pinned=var)
            if start and not found and self._dice.scale == count:
                return effort.solved(start, self.problem.variables, REALS, requirements)
            return found
        return None

    def _larger_carriers(self) -> Iterator[Case | None]:
        problem, effort = self.problem, self.effort
        hinted = [int(abs(p)) + step for x in problem.numerals for p in (x.numerator, x.denominator) for step in (0, 1)]
        for size in sorted({7, 10, 16, *(size for size in hinted if 4 < size <= 200)}):
            for type_ in filter(lambda type_: not problem.must_be_infinite(type_), problem.types):
                carriers = {other: carrier(size if other is type_ else 1) for other in problem.types}
                for rng in (None, self._dice):
                    yield self._model(effort.extended(Case(carriers), problem, rng), 3)

    def _descents(self) -> Iterator[Case | None]:
        for turn in range(12):
            self._dice.wildness = turn % 2 * 0.7
            start = self._model(self.effort.drawn(self.problem, self._dice), 12)
            yield start and self.effort.descended(start, self.problem)
