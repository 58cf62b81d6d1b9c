"""A value of any type, built from a flat table of choices.

Each choice is one number at an address. To draw a value is to fill the table, to change or shrink it is to change one
entry, and to hand it to a solver is to put symbols for the entries.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from flint import fmpq
from msgspec import Struct, field
from msgspec.structs import replace

from verifier.logic.types import BOOL, INT, REAL, Type, is_number
from verifier.small_cases.evaluation.curves import (
    CURVES,
    FAMILIES,
    GROWING,
    ON_THE_LINE,
    SEQUENCES,
    Argument,
    curve,
    family,
    on_all_integers,
)
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.probability import discrete, merged
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, compare, negate, subtract
from verifier.small_cases.evaluation.universes import conform
from verifier.small_cases.evaluation.values import (
    Described,
    FiniteSet,
    Path,
    Table,
    finite_set,
    is_plain,
    possible_members,
)

Address = tuple[Hashable, ...]
Kind = str | int  # real, weight, int, bit, length; or a count of options, of which the choice is an index
Naturals = Sequence[tuple[Type, Path]]  # the components of domains that were declared Nat
SORTS: dict[Kind, str] = {"real": "Real", "weight": "Real", "int": "Int", "bit": "Bool"}  # of a symbol for a choice
FULL_TABLE = 64  # a larger domain gets a sparse table


class Choices(Struct):
    naturals: Naturals = ()
    numbers: dict[Address, Number] = field(default_factory=dict)
    keys: dict[Address, Sequence[Value]] = field(default_factory=dict)  # of each sparse table

    def copy(self) -> Choices:
        return Choices(self.naturals, dict(self.numbers), dict(self.keys))


def draw(rng: RandomNumbers, kind: Kind) -> Number:
    if isinstance(kind, int):
        return rng.below(kind)
    if kind in ("bit", "length"):
        return rng.bit() if kind == "bit" else rng.length()
    if kind == "weight":
        return rng.weights(3)[0]
    return rng.integer() if kind == "int" else rng.real()


def endless_laws(numbers: Type) -> Sequence[Callable[[Surroundings], Value]]:
    from verifier.small_cases.analysis import laws  # whose sums list sets, by quantifiers that draw values

    return laws.ON_INTEGERS if numbers is INT else laws.ON_REALS


class Builder:
    """Missing choices are drawn at random, or are the simplest if there is no `rng`. Raises Unknown on bad weights."""

    def __init__(
        self,
        world: Surroundings,
        choices: Choices,
        rng: RandomNumbers | None,
        opened: Callable[[Address, Kind], Expr | None] | None = None,
    ) -> None:
        self.world, self.choices, self.rng, self.opened = world, choices, rng, opened
        self.kinds: dict[Address, Kind] = {}  # the choices that were used
        self.sparse: dict[Address, Table] = {}
        self.conditions: list[Truth] = []  # what the symbols must meet for the value to be one of its type

    def build(self, type_: Type, at: Address = ()) -> Value:
        self.world.budget.spend(5)
        if type_ is REAL or type_ is INT:
            return self._choice(at, "real" if type_ is REAL else "int")
        if type_ is BOOL:
            return self._bit(at)
        if type_.kind == "Var":
            return self._member(self.world.universe(type_), at)
        if type_.kind == "Pair":
            return self.build(type_.args[0], (*at, 0)), self.build(type_.args[1], (*at, 1))
        if type_.kind == "Seq":
            return tuple(self._several(type_.args[0], at, 0))
        if type_.kind == "Fun":
            return self._function(type_.args[0], type_.args[1], at)
        return self._set(type_.args[0], at) if type_.kind == "Set" else self._distribution(type_.args[0], at)

    def _choice(self, at: Address, kind: Kind) -> Number:
        self.kinds[at] = kind
        if at not in self.choices.numbers:
            self.choices.numbers[at] = draw(self.rng, kind) if self.rng else 0
        opened = self.opened(at, kind) if self.opened else None
        return self.choices.numbers[at] if opened is None else opened

    def _bit(self, at: Address) -> Truth:
        bit = self._choice(at, "bit")
        return bit if type(bit) is Expr else bool(bit)

    def _member(self, carrier: Value, at: Address) -> Value:
        if isinstance(carrier, FiniteSet):
            index = self._choice(at, len(carrier.members))  # after a resize it may be left over from another kind
            return carrier.members[index if isinstance(index, int) and 0 <= index < len(carrier.members) else -1]
        return self.build(carrier.element, at)

    def _several(self, type_: Type, at: Address, least: int) -> list[Value]:
        return [self.build(type_, (*at, i)) for i in range(max(self._choice((*at, "length"), "length"), least))]

    def _listed(self, type_: Type) -> Sequence[Value] | None:
        whole = self.world.universe(type_)
        return whole.members if isinstance(whole, FiniteSet) and len(whole.members) <= FULL_TABLE else None

    def _set(self, element: Type, at: Address) -> Value:
        listed = self._listed(element)
        if listed is not None:
            bits = [self._bit(address) for address in self._entries(at, listed, BOOL)]
            return possible_members(element, zip(listed, bits, strict=True))
        shape = self._choice((*at, "shape"), 6)
        if shape == 5 and is_number(element):
            start = self.build(element, (*at, "start"))
            return Described(element, lambda _, x: compare("le", start, x), start=start)
        few = finite_set(self.world, self._several(element, at, 0))
        if shape == 4:
            return Described(element, lambda w, x: negate(few.contains(w, x)), excluded=few)
        return few

    def _distribution(self, element: Type, at: Address) -> Value:
        if is_number(numbers := self._number_type(element) or BOOL):
            options = endless_laws(numbers)
            if (index := self._special(at, len(options), self.rng.tails if self.rng else 0)) is not None:
                return options[index](self.world)
        points = self._listed(element) or self._several(element, (*at, "point"), 1)
        addresses = [(*at, "weight", i) for i in range(len(points) - 1)]
        if any(address not in self.choices.numbers for address in addresses):
            drawn = self.rng.weights(len(points)) if self.rng else [fmpq(1, len(points))] * len(points)
            self.choices.numbers.update(zip(addresses, drawn, strict=False))
        weights = [self._choice(address, "weight") for address in addresses]
        weights.append(subtract(1, sum(weights)))
        for condition in (compare("le", 0, weight) for weight in weights):
            if condition is False:
                raise Unknown
            self.conditions.append(condition)
        return discrete(merged(list(zip(points, weights, strict=True))).atoms)

    def _function(self, domain: Type, result: Type, at: Address) -> Value:
        listed = self._listed(domain)
        if listed is not None:
            if (
                result is REAL
                and domain.kind == "Pair"
                and domain.args[0] is domain.args[1]
                and is_plain(tuple(listed))
            ):
                self._shape_a_matrix(at, self._listed(domain.args[0]) or ())
            results = [self.build(result, address) for address in self._entries(at, listed, result)]
            return Table(domain, listed, results, results[-1])
        naturals = [path for owner, path in self.choices.naturals if owner is domain]
        numeric = self._number_type(domain), self._number_type(result)
        if formula := self._formula(domain, result, at, naturals):
            return formula
        if numeric in ((INT, INT), (INT, REAL), (REAL, REAL)):
            shapes = len(CURVES) if numeric[1] is REAL else 3
            shape = self._choice((*at, "shape"), shapes + (2 if numeric[0] is REAL else 12)) - 1
            if 0 <= shape < shapes:
                coefficients = [self.build(result, (*at, "coefficient", i)) for i in range(CURVES[shape].arity)]
                return curve(CURVES[shape], domain, coefficients, natural=bool(naturals))
        if at not in self.choices.keys:
            is_costly = self.rng and self.rng.tails and result.kind == "Dist"  # each entry would have its own series
            self.choices.keys[at] = self._window(domain) if self.rng and not is_costly else ()
        keys = list(self._fitting(self.choices.keys[at], domain))
        results = [self.build(result, address) for address in self._entries(at, keys, result)]
        below = self.world.default(result) if naturals else None
        self.sparse[at] = Table(domain, keys, results, self.build(result, (*at, "else")), naturals, below, [])
        return self.sparse[at]

    def _special(self, at: Address, options: int, chance: float) -> int | None:
        """Which of some special values this is, if any. That is settled when it is first drawn."""
        if (*at, "special") not in self.choices.numbers:
            is_new = (*at, "shape") not in self.choices.numbers and (*at, "point", "length") not in self.choices.numbers
            if not (chance and is_new and at not in self.choices.keys and self.rng and self.rng.chance(chance)):
                return None
        return int(self._choice((*at, "special"), options)) % options

    def _formula(self, domain: Type, result: Type, at: Address, naturals: Sequence[Path]) -> Value | None:
        chance = self.rng.formulas if self.rng else 0
        types = (*domain.args, result) if domain.kind == "Pair" else (domain, *(result.args or [result]))
        if not (chance or (*at, "special") in self.choices.numbers) or types[-1] is not REAL:
            return None
        first, *rest = map(self._number_type, types[:-1])
        if first and rest and result.kind in ("Real", "Fun"):
            second = rest[0]
            if not (second and is_number(first) and is_number(second) and INT in (first, second)):
                return None
            inner = any(owner is types[1] and path == () for owner, path in self.choices.naturals)
            natural = ((0,) in naturals, (1,) in naturals) if domain.kind == "Pair" else (bool(naturals), inner)
            arguments = [Argument(first, natural[0]), Argument(second, natural[1])]
            place = int(second is INT and (first is REAL or types[0].kind == "Var"))
            index = self._special(at, len(FAMILIES), chance)
            return None if index is None else family(index, domain, arguments, place)
        shapes = SEQUENCES if first is INT else ON_THE_LINE
        if result is not REAL or rest or first is None or not is_number(first):
            return None
        is_new = (*at, "shape") not in self.choices.numbers and at not in self.choices.keys
        if is_new and self.rng and self.rng.tails and self.rng.chance(0.5):
            self.choices.numbers.setdefault((*at, "special"), self.rng.pick(GROWING[first.kind]))
        if (index := self._special(at, len(shapes), chance)) is None:
            return None
        for position, (plainest, share) in enumerate((((1, 1, -1), 0.7), ((0,), 0.7))):
            if self.rng and self.rng.chance(share):
                self.choices.numbers.setdefault((*at, "coefficient", position), self.rng.pick(plainest))
        shape = on_all_integers(shapes[index]) if first is INT and not naturals else shapes[index]
        coefficients = [self.build(REAL, (*at, "coefficient", i)) for i in range(shape.arity)]
        return replace(curve(shape, domain, coefficients, natural=bool(naturals)), of_analysis=True)

    def _entries(self, at: Address, keys: Sequence[Value], result: Type) -> list[Address]:
        """The address of each entry of a table. Stripes are laid along the last argument."""
        addresses = [(*at, ("key", key) if is_plain(key) else ("position", i)) for i, key in enumerate(keys)]
        if self.rng and self.rng.striped and result in (BOOL, INT, REAL):
            masks: dict[Value, int] = {}
            levels = self.rng.pick(((0, 1), (-1, 1))) if result is not BOOL else (0, 1)
            for address, key in zip(addresses, keys, strict=True):
                row, column = (key[:-1], key[-1]) if isinstance(key, tuple) and key else ((), key)
                if type(column) is int and is_plain(row):
                    mask = masks[row] = masks.get(row) or self.rng.stripe()
                    self.choices.numbers.setdefault(address, levels[(mask & (column - 1)).bit_count() % 2])
        return addresses

    def _shape_a_matrix(self, at: Address, indices: Sequence[Value]) -> None:
        """Often a square table is drawn symmetric, definite, orthogonal or the like, which few tables are by chance."""
        addresses = [(*at, ("key", key)) for key in product(indices, repeat=2)]
        if self.rng and len(indices) > 1 and addresses[0] not in self.choices.numbers and self.rng.chance(0.6):
            self.choices.numbers.update(zip(addresses, self.rng.matrix(len(indices)).entries(), strict=True))

    def _number_type(self, type_: Type) -> Type | None:
        whole = self.world.universe(type_)
        return whole.element if isinstance(whole, Described) else None

    def _fitting(self, keys: Sequence[Value], domain: Type) -> Iterator[Value]:
        """A key may name a member that a carrier has since lost."""
        for key in keys:
            with suppress(Unknown):
                yield conform(self.world, key, domain)

    def _window(self, domain: Type) -> Sequence[Value]:
        """The arguments at which a small case is most likely to ask."""
        if domain.kind == "Pair":
            return list(islice(product(*map(self._window, domain.args)), FULL_TABLE))
        if self._number_type(domain) in (INT, REAL):
            return range(min(self.rng.scale if self.rng else 0, 6) + 2)
        return self._listed(domain) or ()
