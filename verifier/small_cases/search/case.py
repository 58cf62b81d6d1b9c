"""One small case: a set for each type variable and a value for each variable. A change makes a new case."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct, field

from verifier.logic.terms import Term
from verifier.logic.types import INT, Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.choices import SORTS, Address, Builder, Choices, Kind
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, symbol
from verifier.small_cases.evaluation.universes import Carriers
from verifier.small_cases.evaluation.values import Described, FiniteSet, Table

Slot = tuple[Term, Address]  # one choice of one variable; also the name of its symbol
CHANGE_COST = 25


class Drawn(Struct, frozen=True):
    """How a value was built."""

    choices: Choices
    kinds: Mapping[Address, Kind]
    sparse: Mapping[Address, Table]


class Case(Struct, frozen=True, eq=False):
    carriers: Carriers
    values: Mapping[Term, Value] = field(default_factory=dict)
    drawn: Mapping[Term, Drawn] = field(default_factory=dict)  # lacks the values that the author gave
    written: Mapping[Term | Type, str] = field(default_factory=dict)  # what the author gave, in the author's words
    vouched: frozenset[Term] = frozenset()  # formulas shown true here by other means than evaluation
    definitions: Mapping[Term, Term] = field(default_factory=dict)  # of the values that were computed from the others
    passed: set[Term] = field(default_factory=set)  # formulas that have evaluated to true here
    _worlds: dict[bool, World] = field(default_factory=dict)

    def world(self, budget: Budget, *, thorough: bool) -> World:
        """It remembers what it has evaluated before."""
        if thorough not in self._worlds:
            self._worlds[thorough] = World(self.carriers, self.values, budget, thorough=thorough)
        self._worlds[thorough].budget = budget
        return self._worlds[thorough]

    def rebuilt(self, choices: Mapping[Term, Choices], budget: Budget, rng: RandomNumbers | None = None) -> Case:
        """With these variables built from these choices, which the new case keeps. Raises Unknown."""
        budget.spend(CHANGE_COST)
        world, values, drawn = self.world(budget, thorough=False), dict(self.values), dict(self.drawn)
        for var, chosen in choices.items():
            if rng:
                rng.new_palette()
            builder = Builder(world, chosen, rng)
            values[var] = builder.build(var.type)
            drawn[var] = Drawn(chosen, builder.kinds, builder.sparse)
        moved = {var.data for var in choices}
        vouched = frozenset(formula for formula in self.vouched if moved.isdisjoint(formula.variables))
        passed = {formula for formula in self.passed if moved.isdisjoint(formula.variables)}
        return Case(self.carriers, values, drawn, self.written, vouched, passed=passed)

    def keeping(self, variables: Collection[Term]) -> Case:
        """Without the values of the other variables."""
        lost = {var.data for var in self.values if var not in variables}
        return Case(
            self.carriers,
            {var: value for var, value in self.values.items() if var in variables},
            {var: how for var, how in self.drawn.items() if var in variables},
            {key: text for key, text in self.written.items() if isinstance(key, Type) or key in variables},
            frozenset(formula for formula in self.vouched if lost.isdisjoint(formula.variables)),
            passed={formula for formula in self.passed if lost.isdisjoint(formula.variables)},
        )

    def afresh(self) -> Case:
        """With nothing remembered of earlier evaluations."""
        return Case(self.carriers, self.values, {}, self.written, self.vouched)

    def redrawn(self, variables: Iterable[Term], budget: Budget, rng: RandomNumbers | None) -> Case:
        return self.rebuilt({var: Choices(self.drawn[var].choices.naturals) for var in variables}, budget, rng)

    def changed(self, numbers: Mapping[Slot, Number], budget: Budget, rng: RandomNumbers | None = None) -> Case:
        choices = {var: self.drawn[var].choices.copy() for var in dict.fromkeys(var for var, _ in numbers)}
        for (var, address), number in numbers.items():
            choices[var].numbers[address] = number
        return self.rebuilt(choices, budget, rng)

    def resized(self, type_: Type, size: int, budget: Budget) -> Case:
        empty = Case({**self.carriers, type_: carrier(size)})
        return empty.rebuilt({var: drawn.choices.copy() for var, drawn in self.drawn.items()}, budget)

    def slots(self, variables: Iterable[Term], kinds: Collection[Kind] | None = None) -> list[Slot]:
        return [
            (var, address)
            for var in variables
            if var in self.drawn
            for address, kind in self.drawn[var].kinds.items()
            if kinds is None or kind in kinds
        ]

    def number(self, slot: Slot) -> Number:
        return self.drawn[slot[0]].choices.numbers[slot[1]]

    def kind(self, slot: Slot) -> Kind:
        return self.drawn[slot[0]].kinds[slot[1]]

    def opened(self, variables: Iterable[Term], kinds: Collection[Kind], budget: Budget) -> tuple[World, list[Truth]]:
        """The world with a symbol for each such choice of these variables, and what the symbols must meet."""
        values, conditions = dict(self.values), []
        world = World(self.carriers, values, budget, thorough=False)
        for var in variables:

            def symbol_for(address: Address, kind: Kind, owner: Term = var) -> Expr | None:
                return symbol((owner, address), SORTS[kind]) if kind in kinds else None

            if var in self.drawn:
                builder = Builder(world, self.drawn[var].choices, None, symbol_for)
                with suppress(Unknown):
                    values[var] = builder.build(var.type)
                    conditions += builder.conditions
        return world, conditions

    def signature(self, variables: Sequence[Term], types: Sequence[Type]) -> Hashable:
        """The same for two cases that agree on these variables and types."""
        numbers = tuple((slot[1], str(self.number(slot))) for slot in self.slots(variables))
        given = (*map(self.written.get, variables), *map(self.written.get, types))
        given += tuple(str(x.bounds) for var in variables if isinstance(x := self.values[var], Ball))
        return tuple(size_of(self.carriers[type_]) for type_ in types), numbers, given

    def size(self, variables: Sequence[Term]) -> int | None:
        """The largest carrier or count."""
        counts = [abs(n) for var in variables if var.type is INT and type(n := self.values[var]) is int]
        return max([*filter(None, map(size_of, self.carriers.values())), *counts], default=None)


def carrier(size: int) -> FiniteSet | Described:
    """1..size, or for 0 all the integers."""
    return FiniteSet(range(1, size + 1)) if size else Described(INT)


def size_of(members: FiniteSet | Described) -> int:
    return len(members.members) if isinstance(members, FiniteSet) else 0
