"""Derivatives, by carrying a slope along with each value, on each side of the point in turn."""

from __future__ import annotations

from msgspec import Struct

from verifier.logic.types import REAL
from verifier.small_cases.evaluation.curves import Sloped
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import (
    Expr,
    Truth,
    Varying,
    call,
    compare,
    every,
    is_inner,
    substitute,
    subtract,
    unspecified,
)
from verifier.small_cases.evaluation.values import Rule, Table


class _Approach(Struct):
    world: Surroundings
    side: int  # 1 from the right, -1 from the left
    met_kink: bool = False


class _Jet(Varying):
    """The limits of a quantity and of its slope. The quantity is smooth on this side, up to the point itself."""

    def __init__(self, approach: _Approach, value: Number, slope: Number) -> None:
        if any(type(part) is Expr and part.vague for part in (value, slope)):
            raise Unknown
        self.approach, self.value, self.slope = approach, value, slope

    def lift(self, other: Number) -> _Jet:
        return other if isinstance(other, _Jet) else _Jet(self.approach, other, 0)

    def __add__(self, other: Number) -> _Jet:
        if is_inner(other):
            return NotImplemented
        jet = self.lift(other)
        return _Jet(self.approach, self.value + jet.value, self.slope + jet.slope)

    def __mul__(self, other: Number) -> _Jet:
        if is_inner(other):
            return NotImplemented
        jet = self.lift(other)
        return _Jet(self.approach, self.value * jet.value, self.slope * jet.value + self.value * jet.slope)

    __radd__, __rmul__ = __add__, __mul__

    def sign(self) -> int:
        decide = self.approach.world.decide
        for leading, direction in ((self.value, 1), (self.slope, self.approach.side)):
            if not decide(compare("eq", leading, 0)):
                return direction if decide(compare("lt", 0, leading)) else -direction
            self.approach.met_kink = True
        raise Unknown

    def through(self, function: str) -> Number:
        x, require = self.value, self.approach.world.require
        if function == "floor":
            whole = call("floor", x)
            return whole if (self + whole * -1).sign() > 0 else whole + -1
        if function not in ("exp", "cos", "inv", "log", "sqrt", "arccos", "erf"):
            raise Unknown
        y = call(function, x)
        if function == "exp":
            rate = y
        elif function == "cos":
            rate = call("cos", x + pi() * call("inv", 2))
        elif function == "erf":
            rate = call("exp", x * x * -1) * call("inv", call("sqrt", pi())) * 2
        elif function == "inv":
            require(compare("lt", 0, x * x))
            rate = y * y * -1
        elif function == "arccos":
            require(compare("lt", x * x, 1))
            rate = call("inv", call("sqrt", subtract(1, x * x))) * -1
        else:
            require(compare("lt", 0, x))
            rate = call("inv", x if function == "log" else y * 2)
        return _Jet(self.approach, y, rate * self.slope)


def slope_at(world: Surroundings, function: Value, point: Number) -> tuple[Truth, Number]:
    """Whether the function is differentiable at the point, and its derivative if so. Raises Unknown."""
    if isinstance(function, Sloped):
        return function.is_smooth(world, point), function.slope(world, point)
    x = world.fresh_symbol("Real")
    graph = world.explore(lambda: function.at(world, x), boolean=False)
    if type(graph) is Expr and graph.quantified:
        raise Unknown

    def limits(side: int) -> _Jet:
        moving = _Jet(_Approach(world, side), point, 1)
        return moving.lift(substitute(graph, {x.args[0]: moving}, world.budget))

    right = limits(1)
    if not right.approach.met_kink:
        return True, right.slope
    left, value = limits(-1), function.at(world, point)
    agreements = ((left.value, value), (right.value, value), (left.slope, right.slope))
    return every(compare("eq", a, b) for a, b in agreements), right.slope


def is_differentiable(world: Surroundings, function: Value, point: Value) -> Truth:
    """For a function of a vector: true away from every kink, and false if it has no slope along some line."""
    if isinstance(function, Sloped):
        return function.is_smooth(world, point)
    indices = world.members(world.universe(point.domain))
    start = [point.at(world, index) for index in indices]

    def at(entries: list[Number]) -> Number:
        return function.at(world, Table(point.domain, indices, entries, entries[-1]))

    symbols = [world.fresh_symbol("Real", place) for place in range(len(indices))]
    graph, approach = world.explore(lambda: at(symbols), boolean=False), _Approach(world, 1)
    if type(graph) is not Expr or not graph.quantified:
        moving = {x.args[0]: _Jet(approach, entry, 1) for x, entry in zip(symbols, start, strict=True)}
        value = substitute(graph, moving, world.budget)
        if not approach.met_kink and not (type(value) is Expr and value.vague):
            return True

    def along(axis: int) -> Rule:
        return Rule(REAL, lambda _, t: at([entry + t if place == axis else entry for place, entry in enumerate(start)]))

    partials = every(slope_at(world, along(axis), 0)[0] for axis in range(len(indices)))
    return partials if len(indices) == 1 else every((partials, unspecified(True)))
