"""Balls that contain a piece's values, its sum or its integral. Arb does the finite part, and a bound does the tail."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cmp_to_key
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from verifier.small_cases.analysis.nested import HALF, is_nought, order, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Factor, Piece, Summand, alike
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, enclosure, is_rational
from verifier.small_cases.evaluation.symbolic import Varying, subtract

BITS = 64
TOLERANCE = 2.0**-26
MAX_EVALUATIONS = 1500
EVALUATION_COST = 8  # for each term or factor
SUBDIVISIONS = 16
Function = Callable[[acb, bool], acb]  # with the flag, it is finite only where it is analytic
_UNIT, _EITHER_SIGN = arb(0).union(arb(1)), arb(0, 1)
_FUNCTIONS: dict[str, Function] = {
    ITSELF: lambda z, _: z,
    "log": lambda z, analytic: z.log(analytic=analytic),
    "exp": lambda z, _: z.exp(),
    "cos": lambda z, _: z.cos(),
    "erf": lambda z, _: z.erf(),
    "gamma": lambda z, _: z.gamma(),
    "factorial": lambda z, _: (z + 1).gamma(),
    "arccos": lambda z, analytic: z.acos() if not analytic or abs(z.real) < 1 else acb("nan"),
}


def _ball(x: Number) -> arb:
    if isinstance(x, Varying):
        raise Unknown
    return enclosure(x)


def _raising(power: Number) -> Function:
    if is_rational(power) and power.denominator == 1:
        whole = int(power.numerator)
        return lambda z, _: z**whole if z.is_finite() else z
    exponent = acb(_ball(power))
    return lambda z, analytic: (z.log(analytic=analytic) * exponent).exp()


def _compiled(piece: Piece) -> Function:
    def of_term(term: Summand) -> Function:
        c, a, b, power = acb(_ball(term.c)), _ball(term.a), _ball(term.b), _raising(term.k)
        factors = [(_FUNCTIONS[f.function], _compiled(f.inner), _raising(f.power)) for f in term.factors]

        def at(z: acb, analytic: bool) -> acb:
            result = c * power(z, analytic) * ((z * a + b) * z).exp()
            for function, inner, raised in factors:
                argument = inner(z, analytic)
                result *= raised(function(argument, analytic), analytic) if argument.is_finite() else argument
            return result

        return at

    terms = list(map(of_term, piece.terms))
    return lambda z, analytic: sum((term(z, analytic) for term in terms), acb(0))


def _cost(piece: Piece) -> int:
    return sum(EVALUATION_COST + sum(_cost(factor.inner) for factor in term.factors) for term in piece.terms)


def is_bounded_near(piece: Piece, point: Number) -> bool:
    return bool(_compiled(piece)(acb(_ball(point) + arb(0, TOLERANCE)), True).is_finite())


def sign_between(piece: Piece) -> int:
    """If it keeps away from 0 on a bounded cell."""
    low, high = piece.cell.low, piece.cell.high
    if low is None or high is None:
        raise Unknown
    piece.variable.budget.spend(SUBDIVISIONS * _cost(piece))
    function, start, step = _compiled(piece), _ball(low), (_ball(high) - _ball(low)) / SUBDIVISIONS
    values = [function(acb(start + step * (_UNIT + i)), True).real for i in range(SUBDIVISIONS)]
    for side in (1, -1):
        if all(each * side > 0 for each in values):
            return side
    raise Unknown


def sign_of_cosine(angle: Piece) -> int:
    """From the number of half turns, which cuts the cell at each zero."""
    half_turns = value("floor", angle * value("inv", pi()) + HALF)
    if not is_rational(half_turns):
        raise Unknown
    return -1 if half_turns.numerator % 2 else 1


def integral_between(piece: Piece, low: Number, high: Number) -> Ball:
    budget, cost, made = piece.variable.budget, _cost(piece), 0
    budget.spend(100 * cost)
    function, ends = _compiled(piece), (_ball(low), _ball(high))

    def counted(z: acb, analytic: bool) -> acb:
        nonlocal made
        made += 1
        return function(z, analytic)

    allowed = min(MAX_EVALUATIONS, 100 + budget.left // cost)
    with ctx.workprec(BITS):
        found = acb.integral(counted, *ends, rel_tol=TOLERANCE, abs_tol=TOLERANCE, eval_limit=allowed)
    budget.spend(max(made - 100, 0) * cost)
    return Ball(found.real)


def integral_beyond(piece: Piece, low: Number) -> Number:
    end, tail = _tail(piece, low, (8, 64, 2**12, 2**20), gap=0)
    return integral_between(piece, low, end) + tail


def sum_beyond(piece: Piece, low: int) -> Number:
    """Over the integers above `low`."""
    end, tail = _tail(piece, low, (32, 256), gap=1)
    piece.variable.budget.spend((end - low) * _cost(piece))
    function = _compiled(piece)
    return Ball(sum((function(acb(n), False).real for n in range(low + 1, end + 1)), tail.bounds))


def _tail(piece: Piece, low: Number, reaches: tuple[int, ...], gap: int) -> tuple[int, Ball]:
    """Where the tail starts, and its total. The sum of a falling function lies between two integrals a `gap` apart."""
    found = None
    for reach in reaches:
        with suppress(Unknown):
            end = max(int(value("floor", Ball(_ball(low).upper()))), 0) + reach
            ratio, scale = _dominated(piece, end)
            found = end, Ball(ratio * scale.integral_from(end).union(scale.integral_from(end + gap)))
            if abs(found[1].bounds.rad()) < TOLERANCE:
                break
    if found is None:
        raise Unknown
    return found


def sign_beyond(piece: Piece, start: int) -> int:
    return sign_of(Ball(_dominated(piece, start)[0]))


class _Scale(NamedTuple):
    """exp(a * x^2 + b * x) * x^k."""

    a: Number = 0
    b: Number = 0
    k: Number = 0

    def times(self, other: _Scale, power: Number = 1) -> _Scale:
        return _Scale(*(mine + its * power for mine, its in zip(self, other, strict=True)))

    def at(self, x: int) -> arb:
        return ((_ball(self.a) * x + _ball(self.b)) * x + _ball(self.k) * arb(x).log()).exp()

    def _decay(self, start: int) -> arb:
        """Its logarithm falls at least at this rate from there on."""
        rate = -(2 * start * _ball(self.a) + _ball(self.b) + (_ball(self.k) / start if sign_of(self.k) > 0 else 0))
        if sign_of(self.a) > 0 or not rate > 0:
            raise Unknown
        return rate

    @property
    def is_power(self) -> bool:
        return is_nought(self.a) and is_nought(self.b)

    def values_from(self, start: int) -> arb:
        """Raises Unknown unless it is constant, or falls from there on."""
        if self.is_power and is_nought(self.k):
            return arb(1)
        if not (self.is_power and sign_of(self.k) < 0):
            self._decay(start)
        return _UNIT * self.at(start)

    def integral_from(self, start: int) -> arb:
        if self.is_power and order(self.k, -1) < 0:
            return self.at(start) * start / -(_ball(self.k) + 1)
        return _UNIT * self.at(start) / self._decay(start)


def _compared(first: _Scale, second: _Scale) -> int:
    return next(filter(None, map(order, first, second)), 0)


def _dominated(piece: Piece, start: int) -> tuple[arb, _Scale]:
    """A scale, and a ball that holds the piece divided by it at every x >= start."""
    piece.variable.budget.spend(6 * _cost(piece))
    terms = []
    for term in piece.terms:
        ratio, scale = _ball(term.c), _Scale(term.a, term.b, term.k)
        if any(isinstance(rate, Varying) for rate in scale):
            raise Unknown
        for factor in term.factors:
            its_ratio, its_scale = _dominated_factor(factor, start)
            ratio, scale = ratio * its_ratio, scale.times(its_scale)
        terms.append((ratio, scale))
    top = max((scale for _, scale in terms), key=cmp_to_key(_compared), default=_Scale())
    shares = (ratio if scale is top else ratio * scale.times(top, -1).values_from(start) for ratio, scale in terms)
    return Ball(sum(shares, arb(0))).bounds, top


def _dominated_factor(factor: Factor, start: int) -> tuple[arb, _Scale]:
    function, inner, power = factor
    ratio, scale = _dominated(inner, start)
    if function == "factorial" and sign_of(power) < 0 and (line := inner.root_of_line()) and ratio > 0:
        # For any y > 0, exp(y) is at least y^n / n!.
        y, (slope, root) = max(start // 2, 2), line
        rate = slope * value("log", y) * power
        return _UNIT * ((_ball(rate) * _ball(root) + _ball(power) * y) * -1).exp(), _Scale(b=rate)
    if function == "log" and scale.is_power and not is_nought(scale.k):
        least = ratio.log() + _ball(scale.k) * arb(start).log()
        if sign_of(power) < 0 and least * sign_of(scale.k) > 0:
            return _UNIT * _real_power(least, power), _Scale()
        if start < 8:
            raise Unknown
        scale_of_log = _Scale(k=HALF if start < 64 else fmpq(1, 4))  # log(x) over this falls from there on
        ratio = (_UNIT * ratio.log() + _UNIT * _ball(scale.k) * arb(start).log()) / scale_of_log.at(start)
        scale = scale_of_log
    elif function == "exp" and _compared(scale, _Scale()) > 0 and ratio < 0 and sign_of(power) > 0:
        # exp(-y) is at most (n / (e * y))^n.
        ratio, scale = _UNIT * (-8 / (arb(1).exp() * ratio)) ** 8, _Scale().times(scale, -8)
    elif function in ("cos", "erf") and _compared(scale, _Scale()) > 0:
        ratio, scale = _EITHER_SIGN, _Scale()
    elif function == "cos" and (offset := _from_a_zero_of_cosine(inner)) is not None:
        ratio, scale = _dominated(offset, start)
        ratio *= _EITHER_SIGN
    elif function == "log" and alike(_constant_in(inner), 1):
        # log(1 + u) is u / (1 + v) for some v between 0 and u.
        ratio, scale = _dominated(inner.lift(inner + -1), start)
        ratio /= 1 + _UNIT * ratio * scale.values_from(start)
    elif function != ITSELF:
        ratio, scale = _FUNCTIONS[function](acb(ratio * scale.values_from(start)), True).real, _Scale()
    return _real_power(ratio, power), _Scale().times(scale, power)


def _constant_in(piece: Piece) -> Number:
    return sum(term.c for term in piece.terms if term.is_power and is_nought(term.k))


def _from_a_zero_of_cosine(angle: Piece) -> Piece | None:
    constant = _constant_in(angle)
    return angle.lift(subtract(angle, constant)) if is_nought(value("cos", constant)) else None


def _real_power(base: arb, power: Number) -> arb:
    return Ball(_raising(power)(acb(base), True).real).bounds
