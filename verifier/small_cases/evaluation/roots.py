"""Solutions of equations that have no short exact form, each enclosed in a ball that is shown to hold one.

Newton's method finds a point, and Krawczyk's test then shows that a tiny box around it holds an exact solution.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress

from flint import arb, arb_mat

from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, enclosure, integer, is_rational
from verifier.small_cases.evaluation.symbolic import Expr, substitute

Point = Mapping[Hashable, arb]
Sloped = tuple[arb, dict[Hashable, arb]]  # a value, and its partial derivatives
_ITERATIONS = 60
_NODE_COST = 12
# The value and the derivative. Arb gives no finite ball for either unless the function is smooth all over the argument.
_SMOOTH: dict[str, Callable[[arb], tuple[arb, arb]]] = {
    "inv": lambda x: (1 / x, -1 / (x * x)),
    "exp": lambda x: (x.exp(), x.exp()),
    "log": lambda x: (x.log(), 1 / x),
    "sqrt": lambda x: (x.sqrt(), 1 / (2 * x.sqrt())),
    "cos": lambda x: (x.cos(), -x.sin()),
    "arccos": lambda x: (x.acos(), -1 / (1 - x * x).sqrt()),
}


def enclosed_root(gaps: Sequence[Expr], start: Mapping[Hashable, Number], budget: Budget) -> dict[Hashable, Ball]:
    """Values for as many of the symbols as there are gaps, at which every gap is exactly 0. Raises Unknown.

    The other symbols keep their values from `start`.
    """
    point = {name: enclosure(value) for name, value in start.items()}
    at = _evaluate(gaps, point, budget)
    moving = _pivots([slopes for _, slopes in at])
    for _ in range(_ITERATIONS):
        if _size(at) < 1e-55:
            break
        step = _inverse(at, moving) * arb_mat([[value] for value, _ in at])
        point, at = _damped(gaps, point, {name: step[row, 0] for row, name in enumerate(moving)}, _size(at), budget)
    radii = [((abs(point[name]) + 1) * arb(2) ** -120).mid() for name in moving]
    box = point | {name: arb(point[name], radius) for name, radius in zip(moving, radii, strict=True)}
    inverse, offsets = _inverse(at, moving), arb_mat([[box[name] - point[name]] for name in moving])
    identity = arb_mat([[int(row == column) for column in moving] for row in moving])
    spread = (identity - inverse * _jacobian(_evaluate(gaps, box, budget), moving)) * offsets
    image = spread - inverse * arb_mat([[value] for value, _ in at])
    if not all(abs(image[row, 0]) < radius / 2 for row, radius in enumerate(radii)):
        raise Unknown
    return {name: Ball(box[name]) for name in moving}


def _size(values: Sequence[Sloped]) -> float:
    return max(abs(float(value.mid())) for value, _ in values)


def _damped(
    gaps: Sequence[Expr], point: Point, step: Point, size: float, budget: Budget
) -> tuple[dict[Hashable, arb], list[Sloped]]:
    """The longest of the step and its halves that stays in every domain and narrows the gaps."""
    for halvings in range(12):
        nearer = {**point, **{name: (point[name] - by / 2**halvings).mid() for name, by in step.items()}}
        with suppress(Unknown):
            if _size(at := _evaluate(gaps, nearer, budget)) < size:
                return nearer, at
    raise Unknown


def _jacobian(at: Sequence[Sloped], moving: Sequence[Hashable]) -> arb_mat:
    return arb_mat([[slopes.get(name, 0) for name in moving] for _, slopes in at])


def _inverse(at: Sequence[Sloped], moving: Sequence[Hashable]) -> arb_mat:
    try:
        return _jacobian(at, moving).mid().inv().mid()
    except ZeroDivisionError:
        raise Unknown from None


def _pivots(rows: Sequence[Mapping[Hashable, arb]]) -> list[Hashable]:
    """One symbol for each equation, chosen by elimination so that the equations determine them."""
    pending, chosen = [{name: float(slope.mid()) for name, slope in row.items()} for row in rows], []
    while pending:
        row = pending.pop()
        name = max(row, key=lambda name: abs(row[name]), default=None)
        if name is None or not abs(row[name]) > 1e-12 or name in chosen:
            raise Unknown
        chosen.append(name)
        for other in pending:
            factor = other.get(name, 0) / row[name]
            other.update({each: other.get(each, 0) - factor * slope for each, slope in row.items()})
            del other[name]
    return chosen


def _evaluate(gaps: Sequence[Expr], point: Point, budget: Budget) -> list[Sloped]:
    done: dict[int, Sloped] = {}

    def settled(node: Number) -> Number:
        """The value of a test, or of a floor, which must be the same all over the point's balls."""
        return substitute(node, {name: Ball(value) for name, value in point.items()}, budget)

    def go(node: Number) -> Sloped:
        if type(node) is not Expr:
            return enclosure(node), {}
        if id(node) not in done:
            budget.spend(_NODE_COST)
            value, slopes = done[id(node)] = compute(node)
            if not all(each.is_finite() for each in (value, *slopes.values())):
                raise Unknown
        return done[id(node)]

    def compute(node: Expr) -> Sloped:
        op, args = node.op, node.args
        if op == "symbol":
            return point[args[0]], {args[0]: arb(1)}
        if op == "ite":
            return go(args[1] if settled(args[0]) else args[2])  # an open test raises Unknown
        if op == "floor":
            return arb(integer(settled(node))), {}
        if op in _SMOOTH:
            value, slope = _SMOOTH[op]((inner := go(args[0]))[0])
            return value, _combined((slope, inner))
        if op not in ("add", "mul", "pow"):
            raise Unknown
        a, b = map(go, args)
        if op == "add":
            return a[0] + b[0], _combined((arb(1), a), (arb(1), b))
        if op == "mul":
            return a[0] * b[0], _combined((b[0], a), (a[0], b))
        if is_rational(args[1]) and args[1].denominator == 1:
            power = integer(args[1])
            return a[0] ** power, _combined((power * a[0] ** (power - 1), a))
        value = (a[0].log() * b[0]).exp()
        return value, _combined((value * b[0] / a[0], a), (value * a[0].log(), b))

    return [go(gap) for gap in gaps]


def _combined(*terms: tuple[arb, Sloped]) -> dict[Hashable, arb]:
    slopes: dict[Hashable, arb] = {}
    for factor, (_, inner) in terms:
        if not factor.is_finite():
            raise Unknown
        for name, slope in inner.items():
            slopes[name] = factor * slope + slopes.get(name, 0)
    return slopes
