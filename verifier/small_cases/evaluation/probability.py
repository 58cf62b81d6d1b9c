"""The operators on distributions. Each raises Unknown outside its domain."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import combinations, product
from math import prod

from flint import fmpq
from msgspec.structs import replace

from verifier.logic.types import INT, REAL
from verifier.small_cases.evaluation.numbers import Number, Unknown, integer
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, choose, compare, every, some, subtract, unspecified
from verifier.small_cases.evaluation.values import (
    Continuous,
    Described,
    Discrete,
    Rule,
    at_most,
    coordinates,
    equal,
    is_plain,
)

Body = Callable[[Value], Number]
MAX_STAGES = 3  # draws from a distribution with infinite support


def discrete(atoms: Iterable[tuple[Value, Number]]) -> Discrete:
    return Discrete([(point, weight) for point, weight in atoms if weight != 0])


def uniform(points: Sequence[Value]) -> Discrete:
    if not points:
        raise Unknown
    share = fmpq(1, len(points))
    return Discrete([(point, share) for point in points])


def weighted(world: Surroundings, points: Sequence[Value], weights: Sequence[Number]) -> Discrete:
    world.require(every([*(compare("le", 0, weight) for weight in weights), compare("eq", sum(weights), 1)]))
    return discrete(zip(points, weights, strict=True))


def bernoulli(world: Surroundings, chance: Number) -> Discrete:
    world.require(every((compare("le", 0, chance), compare("le", chance, 1))))
    return discrete([(0, subtract(1, chance)), (1, chance)])


def _image(dist: Continuous, function: Callable[[Surroundings, Value], Value]) -> Continuous:
    def through(form: Callable[..., Value]) -> Callable[[Surroundings, Body], Value]:
        return lambda w, body: form(w, lambda x: body(function(w, x)))

    return Continuous(through(dist.mean), dist.integrable and through(dist.integrable))


def _draws_in(world: Surroundings, dist: Value, variables: Sequence[Value]) -> list[Value] | None:
    """The laws of the variables, if they are different ones of the independent numbers that make up a point."""
    factors = dist.factors or ([dist] if dist.name else [])
    symbols: list[Value] = [world.fresh_symbol("Real", ("draw", place)) for place in range(len(factors))]
    if not symbols:
        return None
    point: Value = reduce(lambda rest, first: (first, rest), reversed(symbols))

    def number(variable: Value) -> Number:
        return found if type(found := variable.at(world, point)) is Expr else unspecified()

    values = [world.explore(partial(number, variable), boolean=False) for variable in variables]
    places = [place for value in values for place, each in enumerate(symbols) if each is value]
    return [factors[place] for place in places] if len(set(places)) == len(variables) else None


def law(world: Surroundings, dist: Value, function: Value) -> Value:
    if isinstance(dist, Continuous) and (drawn := _draws_in(world, dist, [function])):
        return drawn[0]
    if not isinstance(dist, Discrete):
        return _image(dist, function.at)
    return merged([(function.at(world, point), weight) for point, weight in dist.atoms])


def merged(atoms: Sequence[tuple[Value, Number]]) -> Discrete:
    if not is_plain(tuple(point for point, _ in atoms)):
        return Discrete(atoms)
    weights: dict[Value, Number] = {}
    for point, weight in atoms:
        weights[point] = weight + weights.get(point, 0)
    return Discrete(list(weights.items()))


def joint(world: Surroundings, dist: Value, kernel: Value) -> Discrete | Continuous:
    if not isinstance(dist, Discrete):
        return _in_stages(dist, kernel)
    atoms = []
    for x, weight in dist.atoms:
        second = kernel.at(world, x)
        if not isinstance(second, Discrete):
            return _in_stages(dist, kernel)
        world.budget.spend(3 * len(second.atoms))
        atoms += [((x, y), weight * share) for y, share in second.atoms]
    return Discrete(atoms)


def _in_stages(dist: Value, kernel: Value) -> Continuous:
    def iterated(w: Surroundings, body: Body) -> Number:
        return dist.mean(w, lambda x: kernel.at(w, x).mean(w, lambda y: body((x, y))))

    def is_integrable(w: Surroundings, body: Body) -> Truth:
        """By Tonelli's theorem."""

        def given(x: Value) -> Truth:
            return integrable(w, kernel.at(w, x), lambda y: body((x, y)))

        def rough_size(x: Value) -> Number:
            return kernel.at(w, x).mean(w, lambda y: _dominating(body((x, y))))

        def size(x: Value) -> Number:
            return kernel.at(w, x).mean(w, lambda y: _absolute(body((x, y))))

        if isinstance(dist, Discrete):
            return every(some((compare("eq", weight, 0), given(x))) for x, weight in dist.atoms)
        if integrable(w, dist, rough_size) is True:
            return True
        inside = compare("eq", dist.mean(w, lambda x: choose(given(x), 0, 1)), 0)
        if inside is False:
            return False
        return every((inside, integrable(w, dist, size)))

    def mean(w: Surroundings, body: Body) -> Number:
        """A mean in stages may exist where the joint one does not."""
        values: list[Number] = []

        def noted(point: Value) -> Number:
            values.append(body(point))
            return values[-1]

        found = iterated(w, noted)
        if (type(found) is Expr and not found.symbols) or all(map(_is_choice, values)):
            return found
        return choose(is_integrable(w, body), found, unspecified())

    if isinstance(dist, Continuous) and not dist.integrable:
        return Continuous(iterated)
    return Continuous(iterated if isinstance(dist, Discrete) else mean, is_integrable)


def _absolute(x: Number) -> Number:
    return choose(compare("le", 0, x), x, x * -1)


def _dominating(x: Number, depth: int = 8) -> Number:
    """At least its absolute value, and with fewer kinks that involve two variables."""
    if type(x) is not Expr or x.op not in ("add", "mul", "ite") or not depth:
        return _absolute(x)
    first, second = (_dominating(part, depth - 1) for part in x.args[-2:])
    return first * second if x.op == "mul" else first + second


def _is_choice(x: Number) -> bool:
    """Whether it is one of a few numbers, as an indicator is."""
    return type(x) is not Expr or (x.op == "ite" and all(map(_is_choice, x.args[1:])))


def product_of(world: Surroundings, factors: Sequence[Value]) -> Value:
    """Independent draws, as a tuple nested to the right."""
    first, *others = factors
    if not others:
        return first
    rest = product_of(world, others)
    both = joint(world, first, Rule(REAL, lambda _w, _x: rest))
    return replace(both, factors=factors) if isinstance(both, Continuous) else both


def iid(world: Surroundings, dist: Value, draws: Number) -> Value:
    if (length := integer(draws)) < 0 or (length > MAX_STAGES and not isinstance(dist, Discrete)):
        raise Unknown
    if length and not isinstance(dist, Discrete):
        return _image(product_of(world, [dist] * length), lambda _, point: tuple(coordinates(point, length)))
    if not length:
        return Discrete([((), 1)])
    world.budget.spend((4 + length) * max(len(dist.atoms) ** min(length, 64), length))
    atoms: list[tuple[Value, Number]] = [((), 1)]
    for _ in range(length):
        atoms = [((*sample, point), weight * share) for sample, weight in atoms for point, share in dist.atoms]
    return Discrete(atoms)


def integrable(world: Surroundings, dist: Value, body: Body) -> Truth:
    if isinstance(dist, Discrete):
        return True
    if dist.integrable:
        return dist.integrable(world, body)
    return type(dist.mean(world, body)) is not Expr or unspecified(True)


def independent_family(world: Surroundings, dist: Value, index: Value, family: Value) -> Truth:
    """An infinite family is independent if a single point has all the mass, and is not if its first members are not."""
    if isinstance(dist, Discrete) and len(dist.atoms) == 1:
        return True
    with suppress(Unknown):
        return independent(world, dist, [family.at(world, i) for i in world.members(index)])
    if not isinstance(index, Described) or index.element is not INT:
        raise Unknown
    first = [family.at(world, i) for i in range(5) if index.passes(world, i) is True]
    return independent(world, dist, first) is not False and unspecified(True)


def _independent_on_infinite_support(world: Surroundings, dist: Continuous, variables: Sequence[Value]) -> Truth:
    if len(variables) < 2 or _draws_in(world, dist, variables):
        return True

    def chance(*events: tuple[Value, int]) -> Number:
        return dist.mean(world, lambda s: prod(at_most(level, x.at(world, s)) for x, level in events))

    for pair, levels in product(combinations(variables[:3], 2), ((1, 1), (0, 0), (0, 1), (1, 0))):
        first, second = zip(pair, levels, strict=True)
        if compare("eq", chance(first, second), chance(first) * chance(second)) is False:
            return False
    return unspecified(True)


def independent(world: Surroundings, dist: Value, variables: Sequence[Value]) -> Truth:
    """Each combination of values has the product of their chances."""
    if not isinstance(dist, Discrete):
        return _independent_on_infinite_support(world, dist, variables)
    weights = [weight for _, weight in dist.atoms]

    def chance(event: Iterable[Truth]) -> Number:
        return sum(choose(occurs, weight, 0) for occurs, weight in zip(event, weights, strict=True))

    partitions = []
    for variable in variables:
        world.budget.spend(4 * len(weights) ** 2)
        outcomes = [variable.at(world, point) for point, _ in dist.atoms]
        levels = dict.fromkeys(outcomes) if is_plain(tuple(outcomes)) else outcomes
        events = [[equal(world, outcome, level) for outcome in outcomes] for level in levels]
        partitions.append([(event, chance(event)) for event in events])

    def factorises(combination: Sequence[tuple[list[Truth], Number]]) -> Truth:
        world.budget.spend(4 * len(weights) * len(combination))
        together = map(every, zip(*(event for event, _ in combination), strict=True))
        return compare("eq", chance(together), prod(share for _, share in combination))

    return len(partitions) < 2 or every(map(factorises, product(*partitions)))
