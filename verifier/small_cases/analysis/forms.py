"""The forms of analysis, from the values of their sets and functions. Each may raise Unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from verifier.logic.types import INT, REAL, Type, is_number
from verifier.small_cases.analysis import extremes, integrals, limits, series
from verifier.small_cases.evaluation.listing import is_finite
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import (
    Binding,
    Expr,
    Truth,
    bind,
    call,
    choose,
    compare,
    negate,
    subtract,
    unspecified,
)
from verifier.small_cases.evaluation.values import Described, FiniteSet, Opaque, Rule

Body = Callable[[Value], Value]
LINE = Described(REAL)


@contextmanager
def _moving(world: Surroundings) -> Iterator[None]:
    world.moving += 1
    try:
        yield
    finally:
        world.moving -= 1


def _graph(world: Surroundings, body: Body, x: Value, *, boolean: bool = False) -> Value:
    with _moving(world):
        return world.explore(lambda: body(x), boolean=boolean)


def _element(world: Surroundings, domain: Value) -> Type:
    if not isinstance(domain, Described):
        raise Unknown
    whole = world.universe(domain.element) if domain.element.kind == "Var" else domain
    if not isinstance(whole, Described):
        raise Unknown
    return whole.element


def _member(world: Surroundings, domain: Value) -> tuple[Expr, Truth]:
    """A symbol for a member of a set of numbers, and the test that it passes."""
    if not is_number(element := _element(world, domain)):
        raise Unknown
    x = world.fresh_symbol(element.kind, "moving")
    return x, _graph(world, partial(domain.passes, world), x, boolean=True)


def _is_listed(domain: Value) -> bool:
    return isinstance(domain, FiniteSet) or domain.among is not None


def _on_the_line(
    operation: Callable[[Binding], Value], world: Surroundings, domain: Value, body: Body, *, boolean: bool
) -> Value:
    x = world.fresh_symbol("Real", "moving")
    is_null = _is_listed(domain) or _element(world, domain) is INT
    inside = not is_null and _graph(world, partial(domain.passes, world), x, boolean=True)
    graph = _graph(world, body, x, boolean=operation is integrals.almost_everywhere)
    return bind(operation, x, (inside, graph), world.budget, boolean=boolean)


integral = partial(_on_the_line, integrals.integral, boolean=False)
is_integrable = partial(_on_the_line, integrals.is_integrable, boolean=True)
almost_everywhere = partial(_on_the_line, integrals.almost_everywhere, boolean=True)


def ends_of(world: Surroundings, interval: Value) -> tuple[Number, Number]:
    """Of a bounded set of reals that is written as an interval."""
    x, inside = _member(world, interval)
    bounds = inside.args if type(inside) is Expr and inside.op == "and" else ()
    if len(bounds) != 2 or any(bound.op not in ("le", "lt") for bound in bounds):
        raise Unknown
    (low, first), (second, high) = (bound.args for bound in bounds)
    if not (first is second is x) or any(type(end) is Expr and end.symbols & x.symbols for end in (low, high)):
        raise Unknown
    return low, high


def total(world: Surroundings, domain: Value, body: Body) -> Number:
    """Over a set that could not be listed. One with an open end is of use only under a limit or another such sum."""
    x, inside = _member(world, domain)
    if type(inside) is Expr and inside.symbols - x.symbols and not world.moving:
        raise Unknown
    return bind(series.total, x, (inside, _graph(world, body, x)), world.budget, boolean=False)


def product(world: Surroundings, domain: Value, body: Body) -> Number:
    """Of positive factors, over a finite set with an open end."""
    return call("exp", total(world, domain, lambda x: call("log", body(x))))


def supremum(world: Surroundings, domain: Value, body: Body) -> Number:
    x, inside = _member(world, domain)
    graph = _graph(world, body, x)
    if not world.moving and any(type(part) is Expr and part.symbols - x.symbols for part in (inside, graph)):
        raise Unknown
    return bind(extremes.supremum, x, (inside, graph), world.budget, boolean=False)


def is_unbounded(world: Surroundings, domain: Value, body: Body) -> bool:
    """Whether it is found to tend to infinity along some path out of the set."""
    for side in (1, -1):
        way = Rule(REAL, partial(lambda side, _, x: x * side, side)), False
        with suppress(Unknown):
            if any(end and end[0] > 0 for end in limit_points(world, domain, way, body)):
                return True
    return False


def everywhere(world: Surroundings, domain: Value, body: Body) -> Truth:
    x, inside = _member(world, domain)
    graph = _graph(world, body, x, boolean=True)
    return bind(series.holds_throughout, x, (inside, graph), world.budget, boolean=True)


def is_summable(world: Surroundings, domain: Value, body: Body) -> Truth:
    if _is_listed(domain) or not world.is_infinite(domain.element):
        return True
    if is_number(element := _element(world, domain)):
        x, inside = _member(world, domain)
        return bind(series.is_summable, x, (inside, _graph(world, body, x)), world.budget, boolean=True)
    n = world.fresh_symbol("Int", "moving")
    for member, counted in _runs(world, element, n):
        inside = counted and _graph(world, partial(domain.passes, world), member, boolean=True)
        graph = choose(compare("le", 0, n), _graph(world, body, member), 0)
        if bind(series.is_summable, n, (inside, graph), world.budget, boolean=True) is False:
            return False
    return is_finite(world, domain) or unspecified(True)


def _runs(world: Surroundings, type_: Type, n: Expr) -> Iterator[tuple[Value, bool]]:
    """Members of the type, each with whether it is a different one for each natural number n."""
    whole = world.universe(type_)
    if isinstance(whole, FiniteSet):
        yield from ((x, False) for x in whole.members[:2])
    elif is_number(whole.element):
        yield from ((n, True), (0, False), (1, False))
    elif type_.kind == "Pair":
        for first, moves in _runs(world, type_.args[0], n):
            yield from (((first, second), moves or too) for second, too in _runs(world, type_.args[1], n))
    elif type_.kind == "Seq":
        anything = Opaque(world.fresh_symbol("Bool", "moving").args[0])
        anything.length = n
        yield anything, True


def _along(
    operation: Callable[[Binding], Value], world: Surroundings, domain: Value, way: Value, *bodies: Body
) -> Value:
    if _is_listed(domain) or not world.is_infinite(domain.element):  # nothing in it is far enough along
        return unspecified() if operation is limits.limit else True
    x, inside = _member(world, domain)
    gauge, kind = _graph(world, partial(way[0].at, world), x), None
    target: Number = 0
    if world.decide(way[1]):
        if (target := _centre(gauge, x)) is not None:
            kind = limits.TO_A_POINT
    elif gauge is x or gauge is x * -1:
        kind = limits.UP if gauge is x else limits.DOWN
    elif x.args[1] == "Int":
        kind, target = limits.BY_A_GAUGE, gauge
    if kind is None:
        raise Unknown
    graphs = [_graph(world, body, x, boolean=operation is limits.eventually) for body in bodies]
    return bind(operation, x, (inside, kind, target, *graphs), world.budget, boolean=operation is not limits.limit)


def _centre(gauge: Number, x: Expr) -> Number | None:
    """The a for which it is abs(x - a)."""
    gap = gauge.args[1] if type(gauge) is Expr and gauge.op == "ite" else None
    if type(gap) is not Expr or gauge is not choose(compare("le", 0, gap), gap, gap * -1):
        return None
    if gap.op == "add" and gap.args[0] is x and not (type(rest := gap.args[1]) is Expr and rest.symbols & x.symbols):
        return gap.args[1] * -1
    return 0 if gap is x else None


eventually = partial(_along, limits.eventually)
converges = partial(_along, limits.converges)
limit = partial(_along, limits.limit)
tends_to_infinity = partial(_along, limits.grows)
is_big_o = partial(_along, limits.is_big_o)


def limit_points(world: Surroundings, domain: Value, way: Value, body: Body) -> list[tuple[int, Number] | None]:
    if not isinstance(found := _along(limits.limit_points, world, domain, way, body), list):
        raise Unknown
    return found


def tends(world: Surroundings, domain: Value, way: Value, body: Body, value: Number) -> Truth:
    return _along(limits.vanishes, world, domain, way, lambda x: subtract(body(x), value))


def is_approachable(world: Surroundings, domain: Value, way: Value) -> Truth:
    return negate(eventually(world, domain, way, lambda _: False))


def is_continuous(world: Surroundings, body: Body, point: Number) -> Truth:
    def distance(_: Surroundings, x: Number) -> Number:
        gap = subtract(x, point)
        return choose(compare("le", 0, gap), gap, gap * -1)

    return tends(world, LINE, (Rule(REAL, distance), True), body, body(point))
