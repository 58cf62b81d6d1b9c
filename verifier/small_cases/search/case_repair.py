"""Ways to get from one case to another that meets more of what is required."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import permutations
from typing import Any

from flint import fmpq
from msgspec import Struct

from verifier.logic.terms import Term
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.choices import Choices, Kind, draw
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import Number, Unknown, enclosure, is_rational
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.solver import solve
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr, every, nodes, subtract
from verifier.small_cases.evaluation.universes import conform
from verifier.small_cases.evaluation.values import Discrete, FiniteSet, Table, equal
from verifier.small_cases.search.case import Case, carrier
from verifier.small_cases.search.local_search import walk
from verifier.small_cases.search.requirements import Requirements, variables_of
from verifier.small_cases.search.stated_laws import StatedLaw, stated_law, with_stated_laws

REALS: tuple[Kind, ...] = ("real", "weight")
NUMBERS: tuple[Kind, ...] = (*REALS, "int")
MAX_KEYS = 80
FEW_UNKNOWNS, MAX_DEGREE = 3, 5
WALK_STEPS = 12_000


class Effort(Struct):
    """What a search may spend. Each method gives None if it fails or runs out."""

    budget: Budget
    each: int  # the steps for one evaluation or one move
    thorough: bool

    @contextmanager
    def attempt(self, shares: int = 1) -> Iterator[None]:
        with self.budget.at_most(self.each * shares), suppress(Unknown):
            yield

    def truth(self, case: Case, formula: Term) -> bool | None:
        if formula in case.passed or formula in case.vouched:
            return True
        truth = case.world(self.budget, thorough=self.thorough).truth(formula, self.each)
        if truth:
            case.passed.add(formula)
        return truth

    def holds(self, case: Case, formulas: Sequence[Term]) -> bool:
        return all(self.truth(case, formula) for formula in formulas)

    def drawn(self, problem: Requirements, rng: RandomNumbers, *, infinite: bool = False) -> Case | None:
        carriers = {}
        for type_ in problem.types:
            endless = problem.must_be_infinite(type_) or (infinite and problem.may_be_infinite(type_))
            size = rng.scale if rng.striped or rng.chance(0.6) else 1 + rng.below(rng.scale)
            carriers[type_] = carrier(0 if endless else size)
        return self.extended(Case(carriers), problem, rng)

    def extended(self, case: Case, problem: Requirements, rng: RandomNumbers | None) -> Case | None:
        """With a value for each variable of the problem that has none."""
        if any(type_ not in case.carriers for type_ in problem.types):
            carriers = {**{type_: carrier(1) for type_ in problem.types}, **case.carriers}
            case = Case(carriers, case.values, case.drawn, case.written, case.vouched, passed=set(case.passed))
        missing = {var: Choices(problem.naturals(var)) for var in problem.variables if var not in case.values}
        if rng and problem.is_of_analysis:
            rng.formulas = 0.7
        with self.attempt():
            return case.rebuilt(missing, self.budget, rng) if missing else case
        return None

    def completed(self, case: Case, problem: Requirements) -> Case | None:
        """With values for the variables that the problem has replaced by their definitions."""
        with self.attempt(4):
            world = case.world(self.budget, thorough=self.thorough)
            defined = {var: world.value(term) for var, term in problem.definitions}
            if not any(type(value) is Expr for value in defined.values()):
                drawn = {var: how for var, how in case.drawn.items() if var not in defined}
                return Case(
                    case.carriers,
                    {**case.values, **defined},
                    drawn,
                    case.written,
                    case.vouched,
                    dict(problem.definitions),
                )
        return None

    def met(
        self,
        case: Case,
        requirements: Sequence[Term],
        rng: RandomNumbers,
        attempts: int,
        pinned: Term | None = None,
    ) -> Case | None:
        """A case near this one in which every requirement is true."""
        for left in range(attempts, -1, -1):
            failing = next((r for r in requirements if not self.truth(case, r)), None)
            if failing is None:
                return case
            if left and (law := stated_law(failing)) and (moved := self._with_laws(case, law, requirements, rng)):
                case = moved
                continue
            movable = [var for var in variables_of(failing) if var in case.drawn and var is not pinned]
            if not movable or not left or self.budget.left <= 0:
                break
            if rng.chance(0.6):
                # The newest variables move first, since less depends on them.
                newest = [var for var in case.values if var in movable]
                movable = newest[-1 - rng.below(2) :]
            nearby = self.grown(case, rng) if rng.growing and rng.chance(0.3) else None
            kinds = rng.pick((REALS, NUMBERS))
            count = len(case.slots(movable, kinds))
            if count and not nearby and rng.chance(0.6 if count <= 16 else 0.2):
                true = [each for each in requirements if each in case.passed]
                nearby = self.adjusted(case, movable, kinds, [*true, failing], rng)
            case = nearby or self.mutated(case, movable, rng) or case
        return None

    def _with_laws(
        self, case: Case, failing: StatedLaw, requirements: Sequence[Term], rng: RandomNumbers
    ) -> Case | None:
        with self.attempt():
            return with_stated_laws(case, failing, requirements, self.budget, rng)
        return None

    def mutated(self, case: Case, variables: Sequence[Term], rng: RandomNumbers) -> Case | None:
        """With one of the variables drawn again, or one choice within it."""
        if not (variables := [var for var in variables if var in case.drawn]):
            return None
        var = rng.pick(variables)
        slots = case.slots([var])
        with self.attempt():
            if len(slots) < 2 or rng.chance(0.5):
                return case.redrawn([var], self.budget, rng)
            slot = rng.pick(slots)
            return case.changed({slot: draw(rng, case.kind(slot))}, self.budget, rng)
        return None

    def with_twins(self, case: Case) -> Iterator[Case]:
        """With one function made a copy of another of its type."""
        functions = [var for var in case.drawn if var.type.kind == "Fun"][:3]
        for first, second in permutations(functions, 2):
            if first.type is second.type:
                yield case.rebuilt({second: case.drawn[first].choices.copy()}, self.budget)

    def levelled(self, case: Case) -> Case:
        """With equal weights in every distribution."""
        choices = {var: drawn.choices.copy() for var, drawn in case.drawn.items()}
        for var, address in case.slots(choices, ("weight",)):
            del choices[var].numbers[address]
        return case.rebuilt(choices, self.budget)

    def adjusted(
        self,
        case: Case,
        variables: Sequence[Term],
        kinds: Collection[Kind],
        formulas: Sequence[Term],
        rng: RandomNumbers,
    ) -> Case | None:
        """With the numbers of these kinds in these variables moved so that no formula is false."""
        names = {var.data for var in variables}
        with self.attempt(), self.budget.at_most(WALK_STEPS):
            world, conditions = case.opened(variables, kinds, self.budget)
            conditions += [world.value(term) for term in formulas if not names.isdisjoint(term.variables)]
            values: Any = walk(conditions, case.number, rng, self.budget)
            moved = {slot: value for slot, value in (values or {}).items() if value != case.number(slot)}
            return case.changed(moved, self.budget) if moved else None
        return None

    def solved(
        self, case: Case, variables: Sequence[Term], kinds: Collection[Kind], formulas: Sequence[Term]
    ) -> Case | None:
        """With the choices of these kinds left to z3. The evaluator confirms what it suggests."""
        with self.attempt(4):
            world, conditions = case.opened(variables, kinds, self.budget)
            names = {var.data for var in variables if case.slots([var], kinds)}
            true = case.passed | case.vouched
            formula = every([*conditions, *(world.value(f) for f in formulas if f not in true or names & f.variables)])
            for avoid_poles in (True, False) if type(formula) is Expr and _suits_z3(formula) else ():
                answer = solve(formula, self.budget, avoid_poles=avoid_poles)
                if answer.values is not None:
                    values: Any = {slot: x for slot, x in answer.values.items() if slot in formula.symbols}
                    found = case.changed(values, self.budget)
                    return found if self.holds(found, formulas) else None
                if not (answer.impossible and answer.has_poles):
                    break
        return None

    def grown(self, case: Case, rng: RandomNumbers) -> Case | None:
        """With entries of their own for the arguments at which a sparse table has been asked."""
        tables = [(var, at, table) for var, drawn in case.drawn.items() for at, table in drawn.sparse.items()]
        world = case.world(self.budget, thorough=False)
        with self.attempt():
            choices: dict[Term, Choices] = {}
            for var, at, table in tables:
                keys = list(table.keys)
                for key in _keys(world, table):
                    if len(keys) < MAX_KEYS and all(equal(world, key, other) is False for other in keys):
                        keys.append(key)
                if len(keys) > len(table.keys):
                    choices.setdefault(var, case.drawn[var].choices.copy()).keys[at] = keys
            return case.rebuilt(choices, self.budget, rng) if choices else None
        return None

    def descended(self, case: Case, problem: Requirements) -> Case | None:
        """A counterexample to an inequality, by moving real numbers so as to narrow the gap between its sides."""
        slots = case.slots(variables_of(problem.claim), REALS)[:8]
        gap = self._gap(case, problem.claim) if problem.claim.op in ("le", "lt") and slots else None
        if gap is None:
            return None
        steps = dict.fromkeys(slots, fmpq(1, 2))
        for slot in slots * 24:
            for step in (steps[slot], -steps[slot]):
                with self.attempt():
                    nearby = case.changed({slot: case.number(slot) + step}, self.budget)
                    narrower = self._gap(nearby, problem.claim)
                    if narrower is not None and narrower < gap and self.holds(nearby, problem.requirements):
                        case, gap, steps[slot] = nearby, narrower, 4 * step
                        break
            steps[slot] /= 2
            if gap <= 0 and self.truth(case, problem.claim) is False:
                return case
        return None

    def _gap(self, case: Case, inequality: Term) -> Number | None:
        with self.attempt():
            low, high = map(case.world(self.budget, thorough=False).value, inequality.args)
            gap = subtract(high, low)
            return None if type(gap) is Expr else enclosure(gap).mid()
        return None


def _suits_z3(formula: Expr) -> bool:
    """On a polynomial of high degree in several unknowns, z3 runs on far past its resource limit."""
    degrees: dict[int, int] = {}
    for node in sorted(nodes(formula), key=lambda node: node.depth):
        parts = [degrees.get(id(arg), 0) for arg in node.args]
        degrees[id(node)] = sum(parts) if node.op == "mul" else max([1, *parts])
    return bool(formula.symbols) and (len(formula.symbols) <= FEW_UNKNOWNS or degrees[id(formula)] <= MAX_DEGREE)


def light_effort() -> Effort:
    return Effort(Budget(12_000), 4_000, thorough=False)


def thorough_effort(steps: int) -> Effort:
    return Effort(Budget(steps), 60_000, thorough=True)


def _keys(world: World, table: Table) -> Iterator[Value]:
    for key in tuple(table.missed or ()):
        with suppress(Unknown):
            if _is_exact(listed := conform(world, key, table.domain)):
                yield listed


def _is_exact(value: Value) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_exact, value))
    if isinstance(value, FiniteSet | Discrete):
        return _is_exact(value.members if isinstance(value, FiniteSet) else tuple(value.atoms))
    if isinstance(value, Table):
        return _is_exact((*value.keys, *value.results, value.otherwise))
    return type(value) is bool or is_rational(value)
