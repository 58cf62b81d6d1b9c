"""Exact integrals of single terms. Each raises Unknown for a term that is not integrable, or of another shape."""

from __future__ import annotations

from collections.abc import Callable
from math import perm

from flint import fmpq

from verifier.small_cases.analysis.nested import HALF, inverse, is_nought, natural, order, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Summand, alike
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.symbolic import subtract

End = Number | None
MAX_DEGREE = 24


def closed_integral(term: Summand, low: End, high: End) -> Number:
    def across(at: Callable[[Number], Number], at_infinity: Callable[[int], Number]) -> Number:
        return subtract(*(at_infinity(side) if end is None else at(end) for side, end in ((1, high), (-1, low))))

    if len(term.factors) > 1:
        raise Unknown
    function, inner, power = term.factors[0] if term.factors else (None, None, 0)
    degree, argument = natural(term.k), inner and inner.polynomial()
    has_exponential = sign_of(term.a) or sign_of(term.b)
    is_log = function == "log" and argument == [0, 1] and natural(power)
    if not has_exponential and (is_log or not function):
        return term.c * across(*_power_with_logarithms(term.k + 1, natural(power) or 0))
    if (
        degree is None
        and not function
        and not sign_of(term.a)
        and high is None
        and is_nought(low)
        and sign_of(term.b) < 0
    ):
        return term.c * value("gamma", term.k + 1) * value("pow", term.b * -1, (term.k + 1) * -1)
    if degree is None or degree > MAX_DEGREE:
        raise Unknown
    if not function and sign_of(term.a) < 0:
        return term.c * _gaussian(term, degree, across)
    is_wave = function == "cos" and argument and len(argument) == 2 and alike(power, 1)
    if not sign_of(term.a) and (is_wave or not function):
        return term.c * across(*_damped_wave(term, degree, *(argument or (0, 0))))
    if function == ITSELF and argument and len(argument) == 3 and alike(power, -1) and not (degree or has_exponential):
        return term.c * across(*_arctangent(*argument))
    raise Unknown


Antiderivative = tuple[Callable[[Number], Number], Callable[[int], Number]]  # at a point, and at either infinity


def _vanishing(holds: bool) -> Number:
    if not holds:
        raise Unknown
    return 0


def _power_with_logarithms(rise: Number, logs: int) -> Antiderivative:
    """Of x^(rise - 1) * log(x)^logs."""
    side = sign_of(rise)

    def at(x: Number) -> Number:
        if not logs and natural(rise):
            return value("pow", x, rise) * inverse(rise)
        if sign_of(x) == 0:
            return _vanishing(side > 0)
        log = value("log", x * sign_of(x)) if logs or not side else 0
        if not side:
            return value("pow", log, logs + 1) * fmpq(1, logs + 1)
        parts = (
            value("pow", log, logs - j) * value("pow", rise, -j - 1) * ((-1) ** j * perm(logs, j))
            for j in range(logs + 1)
        )
        return value("pow", x, rise) * sum(parts)

    return at, lambda _: _vanishing(side < 0)


def _damped_wave(term: Summand, degree: int, phase: Number, speed: Number) -> Antiderivative:
    """Of x^degree * exp(b * x) * cos(speed * x + phase): by parts, as the real part of an exponential."""
    norm = inverse(term.b * term.b + speed * speed) if not is_nought(speed) else None
    step = (inverse(term.b), 0) if norm is None else (term.b * norm, speed * norm * -1)

    def at(x: Number) -> Number:
        real, imaginary, total = value("cos", x * speed + phase), value("cos", x * speed + phase + pi() * -HALF), 0
        for j in range(degree + 1):
            real, imaginary = subtract(real * step[0], imaginary * step[1]), real * step[1] + imaginary * step[0]
            total = total + value("pow", x, degree - j) * real * ((-1) ** j * perm(degree, j))
        return total * term.exponential_at(x)

    return at, lambda side: _vanishing(sign_of(term.b) * side < 0)


def _gaussian(term: Summand, degree: int, across: Callable[..., Number]) -> Number:
    """By parts, each moment follows from the two before it."""
    step, width = inverse(term.a * 2), value("sqrt", term.a * -1)
    shift = term.b * step
    mass = across(lambda x: value("erf", width * (x + shift)), lambda side: side)
    before, moment = 0, mass * value("exp", term.b * shift * -HALF) * value("sqrt", pi()) * inverse(width * 2)
    for k in range(degree):
        edge = across(lambda x, k=k: value("pow", x, k) * term.exponential_at(x), lambda _: 0)
        before, moment = moment, subtract(edge, before * k + moment * term.b) * step
    return moment


def _arctangent(c: Number, b: Number, a: Number) -> Antiderivative:
    """Of 1 / (a * x^2 + b * x + c), which has no real root."""
    if order(b * b, a * c * 4) >= 0:
        raise Unknown
    step = inverse(value("sqrt", subtract(a * c * 4, b * b)))

    def at(x: Number) -> Number:
        y = (x * a * 2 + b) * step
        return subtract(pi() * HALF, value("arccos", y * inverse(value("sqrt", y * y + 1)))) * step * 2

    return at, lambda side: pi() * step * (side * sign_of(a))
