"""Conditioning on a value, under a distribution with finitely many points. Elsewhere these raise Unknown."""

from collections.abc import Sequence

from verifier.logic.space import VERSIONS
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, call, choose, compare, every, negate, some
from verifier.small_cases.evaluation.values import Discrete, Rule


def _unlisted(_world: Surroundings, _variable: Value) -> Value:
    raise Unknown


# The value of an item's hidden choice of conditional means. It stands for averaging over the outcomes that cannot be
# told from the one at hand, with 0 where those have no chance.
BY_AVERAGING = Rule(VERSIONS.type.args[0], _unlisted)


def _atoms(dist: Value) -> Sequence[tuple[Value, Number]]:
    if not isinstance(dist, Discrete):
        raise Unknown
    return dist.atoms


def refines(world: Surroundings, dist: Value, finer: Value, coarser: Value) -> Truth:
    def holds(s: Value, t: Value) -> Truth:
        return some((negate(finer.at(world, s).at(world, t)), coarser.at(world, s).at(world, t)))

    points = [(point, null) for point, weight in _atoms(dist) if (null := compare("eq", weight, 0)) is not True]
    world.budget.spend(4 * len(points) ** 2)
    return every(some((a, b, holds(s, t))) for s, a in points for t, b in points)


def chooses_means(_world: Surroundings, _dist: Value, versions: Value) -> Truth:
    if versions is not BY_AVERAGING:
        raise Unknown
    return True


def conditional_mean(world: Surroundings, dist: Value, versions: Value, body: Value, known: Value, s: Value) -> Value:
    if versions is not BY_AVERAGING:
        return versions.at(world, body).at(world, known).at(world, s)
    alike = known.at(world, s)
    world.budget.spend(4 * len(_atoms(dist)))
    cell = [(t, choose(test, weight, 0)) for t, weight in _atoms(dist) if (test := alike.at(world, t)) is not False]
    mass = sum(weight for _, weight in cell)
    if (null := compare("eq", mass, 0)) is True:
        return 0
    return choose(null, 0, sum(weight * body.at(world, t) for t, weight in cell) * call("inv", mass))
