"""The values of compound types, and equality.

Pairs and sequences are tuples. A value is hashable only if Python's equality is right for it, which gives sets and
tables a fast path. Any other value is compared by `equal`, whose answer may be open.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NoReturn

from flint import fmpq
from msgspec import Struct

from verifier.logic.types import INT, Type, type_variables
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational
from verifier.small_cases.evaluation.piecewise_linear import Cell, cells
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import (
    Truth,
    call,
    choose,
    compare,
    every,
    is_scalar,
    is_truth,
    negate,
    some,
    symbol,
    unspecified,
)

Path = tuple[int, ...]  # a component of nested pairs


class Structure:
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]


class FiniteSet:
    __slots__ = ("index", "members")

    def __init__(self, distinct: Iterable[Value]) -> None:
        self.members = tuple(distinct)
        try:
            self.index: frozenset[Value] | None = frozenset(self.members)
        except TypeError:
            self.index = None

    def __hash__(self) -> int:
        if self.index is None:
            raise TypeError
        return hash(self.index)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FiniteSet) and self.index is not None and self.index == other.index

    def contains(self, world: Surroundings, x: Value) -> Truth:
        if self.index is not None and is_plain(x):
            return x in self.index
        return some(equal(world, x, member) for member in self.members)


class Described(Struct, Structure):
    """The values of a type that pass a test. It may be infinite."""

    element: Type
    test: Callable[[Surroundings, Value], Truth] | None = None
    # At most one of these says more about the test.
    among: Sequence[tuple[Value, Truth]] | None = None  # the only values that may pass, each with whether it does
    excluded: FiniteSet | None = None  # the only values that fail
    start: Number | None = None  # the numbers from here on pass

    def passes(self, world: Surroundings, x: Value) -> Truth:
        return self.test(world, x) if self.test else True

    def contains(self, world: Surroundings, x: Value) -> Truth:
        typed = self.among is not None or _has_type(x, self.element)
        return False if typed is False else every((typed, self.passes(world, x)))


def _has_type(x: Value, type_: Type) -> Truth:
    """A set of integers may be asked about a real number."""
    if type_ is INT:
        return True if type(x) is int else compare("eq", x, call("floor", x))
    if type_.kind == "Pair":
        return every(map(_has_type, x, type_.args))
    if type_.kind == "Seq":
        return every(_has_type(entry, type_.args[0]) for entry in x)
    return unspecified(True) if _narrows(type_) else True


def _narrows(type_: Type) -> bool:
    return type_ is INT or any(map(_narrows, type_.args[type_.kind == "Fun" :]))


class Rule(Struct, Structure):
    """A function given by a computation."""

    domain: Type
    at: Callable[[Surroundings, Value], Value]


class Table(Struct, Structure):
    """A function with listed results at distinct keys, and one result everywhere else."""

    domain: Type
    keys: Sequence[Value]
    results: Sequence[Value]
    otherwise: Value
    naturals: Sequence[Path] = ()  # where an argument is negative in one of these components, the result is `below`
    below: Value = None
    missed: list[Value] | None = None  # if a list, it collects the arguments that were not keys
    _index: dict[Value, Value] | None = None

    def __post_init__(self) -> None:
        if is_plain(tuple(self.keys)):
            self._index = dict(zip(self.keys, self.results, strict=True))

    def at(self, world: Surroundings, x: Value) -> Value:
        if not self.naturals:
            return self._look_up(world, x)
        outside = some(compare("lt", component(x, path), 0) for path in self.naturals)
        return self.below if outside is True else select(world, outside, self.below, self._look_up(world, x))

    def _look_up(self, world: Surroundings, x: Value) -> Value:
        if self._index is not None:
            try:
                return self._index[x]
            except KeyError:
                return self._miss(x)
            except TypeError:
                pass
        possible = []
        for key, result in zip(self.keys, self.results, strict=True):
            same = equal(world, x, key)
            if same is True or (same is not False and not is_scalar(result) and world.decide(same)):
                return result
            if same is not False and is_scalar(result):
                possible.append((same, result))
        answer = self.otherwise if possible else self._miss(x)
        for same, result in reversed(possible):
            answer = choose(same, result, answer)
        return answer

    def _miss(self, x: Value) -> Value:
        if self.missed is not None and len(self.missed) < 32:
            self.missed.append(x)
        return self.otherwise


class Discrete(Struct, Structure):
    """A distribution on finitely many points, which may repeat. No weight is known to be 0."""

    atoms: Sequence[tuple[Value, Number]]

    def mean(self, world: Surroundings, body: Callable[[Value], Number]) -> Number:
        total = 0
        for point, weight in self.atoms:
            total = weight * body(point) + total
        return total

    def chance(self, world: Surroundings, x: Value) -> Number:
        return self.mean(world, lambda point: choose(equal(world, point, x), 1, 0))


class Name(Struct, frozen=True):
    notation: str  # with {} for each parameter
    parameters: tuple[Number, ...]


class Continuous(Struct, Structure):
    """A distribution with infinite support, known by its means. Only an integrable function has one."""

    mean: Callable[[Surroundings, Callable[[Value], Number]], Number]
    integrable: Callable[[Surroundings, Callable[[Value], Number]], Truth] | None = None  # None: only by its mean
    name: Name | None = None
    factors: Sequence[Value] = ()  # if its points are tuples of independent numbers, their distributions


def coordinates(point: Value, count: int) -> list[Value]:
    """The parts of a tuple that is nested to the right."""
    return [point] if count == 1 else [point[0], *coordinates(point[1], count - 1)]


class Opaque(Structure):
    """Stands for every value of a type at once. It can be compared and measured, and any other use of it is unknown."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.length = symbol((name, "length"), "Int")  # if it is a sequence

    def _refuse(self, *_: object) -> NoReturn:
        raise Unknown

    __len__ = __iter__ = __getitem__ = __getattr__ = _refuse


class Prefix(Opaque):
    """The first values of a function, as a sequence whose length is a symbol."""

    def __init__(self, length: Number, entries: Value) -> None:
        self.length, self.entries = length, entries


def _same_prefix(world: Surroundings, a: Value, b: Value) -> Truth:
    """They are equal if they end before the first place where the functions differ."""
    if not (isinstance(a, Prefix) and isinstance(b, Prefix) and a.length is b.length):
        return unspecified(True)
    place = world.fresh_symbol("Int")
    same = world.explore(lambda: equal(world, a.entries.at(world, place), b.entries.at(world, place)), boolean=True)
    for cell, truth in cells(same, place, world.budget, Cell(0, None)):
        if truth is not True:
            first = cell.low if cell.is_point else fmpq(cell.low or 0).floor() + fmpq(1)
            return some((compare("lt", a.length, first), truth is not False and unspecified(True)))
    return True


def is_plain(value: Value) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def component(value: Value, path: Path) -> Value:
    for side in path:
        value = value[side]
    return value


def select(world: Surroundings, test: Truth, a: Value, b: Value) -> Value:
    """If-then-else at any type."""
    if is_scalar(a):
        return choose(test, a, b)
    return a if a is b or world.decide(test) else b


def finite_set(world: Surroundings, values: Sequence[Value]) -> FiniteSet:
    if is_plain(tuple(values)):
        return FiniteSet(dict.fromkeys(values))
    distinct: list[Value] = []
    for value in values:
        if not any(world.decide(equal(world, value, seen)) for seen in distinct):
            distinct.append(value)
    return FiniteSet(distinct)


def possible_members(element: Type, candidates: Iterable[tuple[Value, Truth]]) -> FiniteSet | Described:
    """The set of those of the distinct values whose condition holds."""
    kept = [(x, inside) for x, inside in candidates if inside is not False]
    if all(inside is True for _, inside in kept):
        return FiniteSet(x for x, _ in kept)
    return Described(element, lambda w, y: some(every((equal(w, y, x), inside)) for x, inside in kept), among=kept)


def equal(world: Surroundings, a: Value, b: Value) -> Truth:
    if a is b:
        return True
    if is_rational(a) and is_rational(b):
        return bool(a == b)
    world.budget.spend(4)
    if isinstance(a, Prefix) or isinstance(b, Prefix):
        return _same_prefix(world, a, b)
    if isinstance(a, Opaque) or isinstance(b, Opaque):
        opaque, other = (a, b) if isinstance(a, Opaque) else (b, a)
        return symbol((opaque.name, other), "Bool") if is_plain(other) else unspecified(True)
    if is_truth(a):
        return choose(a, b, negate(b))
    if is_scalar(a):
        return compare("eq", a, b)
    if isinstance(a, tuple):
        return len(a) == len(b) and every(equal(world, x, y) for x, y in zip(a, b, strict=True))
    if isinstance(a, Rule | Table):
        domain = a.domain if any(type_variables(a.domain)) else b.domain  # an instance's carrier, not its whole type
        return world.forall(world.universe(domain), lambda x: equal(world, a.at(world, x), b.at(world, x)))
    if isinstance(a, FiniteSet | Described):
        if is_plain(a) and is_plain(b):
            return bool(a == b)
        return every(_subset(world, *sides) for sides in ((a, b), (b, a)))
    if isinstance(a, Discrete) and isinstance(b, Discrete):
        return every(compare("eq", a.chance(world, x), b.chance(world, x)) for x, _ in a.atoms)
    if isinstance(a, Discrete | Continuous) and isinstance(b, Discrete | Continuous):
        return _same_law(world, a, b)
    return unspecified(True)


def _same_law(world: Surroundings, a: Value, b: Value) -> Truth:
    """True for the same name. False if a few probabilities or moments tell them apart."""
    first, second = (each.name if isinstance(each, Continuous) else None for each in (a, b))
    if first and second and first.notation == second.notation:
        return every(compare("eq", *pair) for pair in zip(first.parameters, second.parameters, strict=True))
    return False if telling_means(world, a, b) else unspecified(True)


def telling_means(world: Surroundings, a: Value, b: Value) -> tuple[str, Number, Number] | None:
    """A quantity in which two distributions differ, and its two values."""
    for name, test in _TESTS.items():
        if compare("eq", *(means := (a.mean(world, test), b.mean(world, test)))) is False:
            return name, *means
    return None


def number_in(point: Value) -> Number:
    """Some number that the point determines."""
    if isinstance(point, tuple):
        return sum(map(number_in, point))
    if not is_scalar(point):
        raise Unknown
    return choose(point, 1, 0) if is_truth(point) else point


def at_most(level: Number, point: Value) -> Number:
    return choose(compare("le", number_in(point), level), 1, 0)


_TESTS: dict[str, Callable[[Value], Number]] = {
    **{f"the chance of at most {level}": partial(at_most, level) for level in (1, 0)},
    "the mean": number_in,
    "the mean of the square": lambda point: number_in(point) * number_in(point),
    **{f"the chance of at most {level}": partial(at_most, level) for level in (fmpq(1, 2), -1, 3)},
}


def _subset(world: Surroundings, inner: Value, outer: Value) -> Truth:
    return world.forall(inner, lambda x: outer.contains(world, x))
