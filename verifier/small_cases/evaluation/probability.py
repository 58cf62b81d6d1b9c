"""The operators on distributions. Each raises Unknown outside its domain."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import prod

from flint import fmpq

from verifier.small_cases.evaluation.numbers import Number, Unknown, integer
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, choose, compare, every, subtract
from verifier.small_cases.evaluation.values import Continuous, Discrete, equal, is_plain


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


def law(world: Surroundings, dist: Value, function: Value) -> Discrete | Continuous:
    if not isinstance(dist, Discrete):
        return Continuous(lambda w, body: dist.mean(w, lambda x: body(function.at(w, x))))
    return merged([(function.at(world, point), weight) for point, weight in dist.atoms])


def merged(atoms: Sequence[tuple[Value, Number]]) -> Discrete:
    if not is_plain(tuple(point for point, _ in atoms)):
        return Discrete(atoms)
    weights: dict[Value, Number] = {}
    for point, weight in atoms:
        weights[point] = weight + weights.get(point, 0)
    return Discrete(list(weights.items()))


def joint(world: Surroundings, dist: Value, kernel: Value) -> Discrete | Continuous:
    def iterated(w: Surroundings, body: Callable[[Value], Number]) -> Number:
        return dist.mean(w, lambda x: kernel.at(w, x).mean(w, lambda y: body((x, y))))

    if not isinstance(dist, Discrete):
        return Continuous(iterated)
    atoms = []
    for x, weight in dist.atoms:
        second = kernel.at(world, x)
        if not isinstance(second, Discrete):
            return Continuous(iterated)
        world.budget.spend(3 * len(second.atoms))
        atoms += [((x, y), weight * share) for y, share in second.atoms]
    return Discrete(atoms)


def iid(world: Surroundings, dist: Value, draws: Number) -> Discrete:
    if not isinstance(dist, Discrete) or integer(draws) < 0:
        raise Unknown
    length = integer(draws)
    world.budget.spend((4 + length) * max(len(dist.atoms) ** min(length, 64), length))
    atoms: list[tuple[Value, Number]] = [((), 1)]
    for _ in range(length):
        atoms = [((*sample, point), weight * share) for sample, weight in atoms for point, share in dist.atoms]
    return Discrete(atoms)


def integrable(world: Surroundings, dist: Value, function: Value) -> Truth:
    if not isinstance(dist, Discrete) and type(dist.mean(world, lambda x: function.at(world, x))) is Expr:
        raise Unknown
    return True


def independent(world: Surroundings, dist: Value, variables: Sequence[Value]) -> Truth:
    """Each combination of values has the product of their chances."""
    if not isinstance(dist, Discrete):
        raise Unknown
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
