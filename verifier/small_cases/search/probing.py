"""A quick guess at the truth of a formula. It only chooses which cases are worth evaluating, and settles nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import cycle, islice, product

from flint import fmpq

from verifier.logic.space import CHANCE, OUTCOME, certain_event
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import INT, REAL, Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import Number, enclosure
from verifier.small_cases.evaluation.objectives import is_vector
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, compare
from verifier.small_cases.evaluation.universes import Carriers
from verifier.small_cases.evaluation.values import Described, Discrete, FiniteSet, Table

FAR = 2
_ORDERS = ("le", "lt")
_SMALL = fmpq(1, 100)
_HALF = fmpq(1, 2)
# For the outermost point of a formula, the next, and any further ones. The first entry alone serves on the line.
_POINTS = (
    ((1, 0), (0, 0), (-1, -1), (_HALF, 1), (-_SMALL, _SMALL), (100, -20), (0, 1), (-100, 100)),
    ((1, 0), (0, 1), (-_SMALL, -_SMALL), (-100, -20), (_HALF, 0)),
    ((_HALF, 1), (-100, 0)),
)
_INTEGERS = (1, 2, 0)


class Probe(World):
    """Here `forall` over an infinite set looks at a few points only, and first at the one where it last failed."""

    def __init__(
        self, carriers: Carriers, values: Mapping[Term, Value], budget: Budget, points: dict[object, list[Value]]
    ) -> None:
        super().__init__(carriers, values, budget, thorough=False)
        self._points, self._depth = points, 0

    def forall(self, domain: Value, body: Callable[[Value], Truth]) -> Truth:
        if not isinstance(domain, Described) or domain.among is not None or self.provisos:
            return super().forall(domain, body)
        if (key := (domain.element, self._depth)) not in self._points:
            self._points[key] = self._spread(domain.element)
        if not (points := self._points[key]):
            return super().forall(domain, body) is not False
        self._depth += domain.element is not INT
        try:
            for x in tuple(points):
                if domain.passes(self, x) is True and (truth := body(x)) is not True:
                    points.sort(key=lambda point: point is not x)
                    return truth
        finally:
            self._depth -= domain.element is not INT
        return True

    def _spread(self, type_: Type) -> list[Value]:
        if isinstance(whole := self.universe(type_), FiniteSet):
            return list(whole.members)
        points = _POINTS[min(self._depth, len(_POINTS) - 1)]
        if type_ in (INT, REAL):
            return list(_INTEGERS if type_ is INT else dict.fromkeys(point[0] for point in points))
        if type_.kind == "Pair":
            return list(product(*map(self._spread, type_.args)))
        if not is_vector(type_) or not isinstance(indices := self.universe(type_.args[0]), FiniteSet):
            return []
        rows = dict.fromkeys(tuple(islice(cycle(point), len(indices.members))) for point in points)
        return [Table(type_.args[0], indices.members, row, row[-1]) for row in rows]


def slack(world: World, claim: Term) -> float:
    """How far a claim is from failing: below 0 if it fails, and from 0 to FAR for an inequality that holds strictly.

    Any other claim is FAR. So is a tie, since most ties come from a degenerate case.
    """
    if (event := certain_event(claim)) and event.op in _ORDERS and isinstance(chance := world.value(CHANCE), Discrete):
        sides = world.value(abstract(OUTCOME, make("pair", *event.args)))
        return min(_room(event.op, *sides.at(world, outcome)) for outcome, _ in chance.atoms)
    if claim.op in _ORDERS:
        return _room(claim.op, *map(world.value, claim.args))
    return -1 if world.value(claim) is False else FAR


def has_slack(claim: Term) -> bool:
    return (certain_event(claim) or claim).op in _ORDERS


def _room(relation: str, low: Number, high: Number) -> float:
    holds = compare(relation, low, high)
    if holds is not True or Expr in (type(low), type(high)) or not (a := enclosure(low)) < (b := enclosure(high)):
        return -1 if holds is False else FAR
    size = abs(a) + abs(b)
    return float((1 - a / size if a < 0 < b else (b - a) / size).mid())
