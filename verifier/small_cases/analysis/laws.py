"""Distributions with infinite support: by a density or by weights, and the named ones."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from verifier.logic.types import INT, REAL
from verifier.small_cases.analysis import forms
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import call, choose, compare, every, subtract
from verifier.small_cases.evaluation.values import Continuous, Described, Discrete, Name

Weight = Callable[[Surroundings, Number], Number]


def _weighted_by(domain: Value, weight: Weight, name: Name | None, *, counts: bool = False) -> Continuous:
    def over(form: Callable[..., Value]) -> Callable[[Surroundings, forms.Body], Value]:
        return lambda w, body: form(w, domain, lambda x: body(x) * weight(w, x))

    mean, integrable = (forms.total, forms.is_summable) if counts else (forms.integral, forms.is_integrable)
    return Continuous(over(mean), over(integrable), name)


def _from(start: int, element: Value = REAL) -> Described:
    return Described(element, lambda _, x: compare("le", start, x))


def _positive(world: Surroundings, x: Number) -> None:
    world.require(compare("lt", 0, x))


def density(world: Surroundings, domain: Value, function: Value) -> Continuous:
    world.require(forms.almost_everywhere(world, domain, lambda x: compare("le", 0, function.at(world, x))))
    world.require(compare("eq", forms.integral(world, domain, lambda x: function.at(world, x)), 1))
    return _weighted_by(domain, function.at, None)


def weighted(world: Surroundings, domain: Value, function: Value) -> Continuous:
    world.require(compare("eq", forms.total(world, domain, lambda x: function.at(world, x)), 1))
    world.require(forms.everywhere(world, domain, lambda x: compare("le", 0, function.at(world, x))))
    return _weighted_by(domain, function.at, None, counts=True)


def uniform(world: Surroundings, low: Number, high: Number) -> Continuous:
    world.require(compare("lt", low, high))
    height = call("inv", subtract(high, low))
    interval = Described(REAL, lambda _, x: every((compare("le", low, x), compare("le", x, high))))
    return _weighted_by(interval, lambda _w, _x: height, Name("uniform([{}, {}])", (low, high)))


def normal(world: Surroundings, mean: Number, variance: Number) -> Continuous:
    _positive(world, variance)
    height, rate = call("inv", call("sqrt", pi() * variance * 2)), call("inv", variance * -2)

    def weight(_: Surroundings, x: Number) -> Number:
        return call("exp", call("pow", subtract(x, mean), 2) * rate) * height

    return _weighted_by(forms.LINE, weight, Name("normal({}, {})", (mean, variance)))


def exponential(world: Surroundings, rate: Number) -> Continuous:
    _positive(world, rate)
    return _weighted_by(_from(0), lambda _, x: call("exp", x * (rate * -1)) * rate, Name("exponential({})", (rate,)))


def laplace(world: Surroundings, centre: Number, scale: Number) -> Continuous:
    _positive(world, scale)
    rate = call("inv", scale)

    def weight(_: Surroundings, x: Number) -> Number:
        gap = subtract(x, centre) * rate
        return call("exp", choose(compare("le", 0, gap), gap * -1, gap)) * (rate * fmpq(1, 2))

    return _weighted_by(forms.LINE, weight, Name("laplace({}, {})", (centre, scale)))


def poisson(world: Surroundings, rate: Number) -> Continuous:
    _positive(world, rate)

    def weight(_: Surroundings, k: Number) -> Number:
        return call("pow", rate, k) * call("inv", call("factorial", k)) * call("exp", rate * -1)

    return _weighted_by(_from(0, INT), weight, Name("poisson({})", (rate,)), counts=True)


def geometric(world: Surroundings, chance: Number) -> Continuous | Discrete:
    world.require(every((compare("lt", 0, chance), compare("le", chance, 1))))
    if compare("eq", chance, 1) is True:
        return Discrete([(1, 1)])

    def weight(_: Surroundings, k: Number) -> Number:
        return call("pow", subtract(1, chance), k + -1) * chance

    return _weighted_by(_from(1, INT), weight, Name("geometric({})", (chance,)), counts=True)


def _one_over(
    text: str, domain: Described, divisor: Callable[[Number], Number]
) -> Callable[[Surroundings], Continuous]:
    counts = domain.element is INT
    return lambda _: _weighted_by(domain, lambda _w, x: call("inv", divisor(x)), Name(text, ()), counts=counts)


# What the search tries for a given distribution. The first of each has no mean, and the second no variance.
ON_INTEGERS: tuple[Callable[[Surroundings], Value], ...] = (
    _one_over("weighted[k in Nat | k >= 1](1 / (k * (k + 1)))", _from(1, INT), lambda k: k * (k + 1)),
    _one_over(
        "weighted[k in Nat | k >= 1](4 / (k * (k + 1) * (k + 2)))",
        _from(1, INT),
        lambda k: k * (k + 1) * (k + 2) * fmpq(1, 4),
    ),
    lambda w: geometric(w, fmpq(1, 2)),
)
ON_REALS: tuple[Callable[[Surroundings], Value], ...] = (
    _one_over("density[x in [1, infinity)](1 / x^2)", _from(1), lambda x: x * x),
    _one_over("density[x in [1, infinity)](2 / x^3)", _from(1), lambda x: x * x * x * fmpq(1, 2)),
    lambda w: uniform(w, 0, 1),
    lambda w: exponential(w, 1),
    lambda w: normal(w, 0, 1),
    _one_over("density[x in Real](1 / (pi * (1 + x^2)))", forms.LINE, lambda x: (x * x + 1) * pi()),
)
