"""Exact sums from `first` up to, but without, `stop`. Each raises Unknown for terms that are not summable."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb, factorial

from flint import arb, fmpq, fmpq_poly

from verifier.small_cases.analysis.germs import Germ
from verifier.small_cases.analysis.nested import inverse, is_nought, natural, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Piece, Summand, alike
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, integer, is_rational
from verifier.small_cases.evaluation.symbolic import subtract

MAX_DEGREE = 16
MAX_HEAD = 200
_X = fmpq_poly([0, 1])


def closed_sum(term: Summand, first: Number, stop: Number | None) -> Number:
    """Of a polynomial times a geometric term, which may be divided by a factorial."""
    degree = natural(term.k)
    if degree is None or degree > MAX_DEGREE or not is_nought(term.a) or len(term.factors) > 1:
        raise Unknown
    if term.factors:
        function, inner, power = term.factors[0]
        line = inner.polynomial() or []
        if function != "factorial" or not alike(power, -1) or line[1:] != [1] or stop is not None:
            raise Unknown
        return term.c * _exponential_series(term.b, degree, integer(line[0]), integer(first))
    if stop is None and sign_of(term.b) >= 0:
        raise Unknown
    if sign_of(term.b):
        coefficients = _geometric_antidifference(value("exp", term.b), degree)
    else:
        coefficients = (fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)).coeffs()

    def at(x: Number) -> Number:
        return _evaluated(coefficients, x) * term.exponential_at(x)

    return term.c * subtract(0 if stop is None else at(stop), at(first))


def _evaluated(coefficients: Sequence[Number], x: Number) -> Number:
    result = 0
    for c in reversed(coefficients):
        result = result * x + c
    return result


def _geometric_antidifference(ratio: Number, degree: int) -> list[Number]:
    """The polynomial P with ratio * P(x + 1) - P(x) = x^degree."""
    step = inverse(ratio + -1)
    found = {degree: step}
    for k in reversed(range(degree)):
        found[k] = sum(c * comb(j, k) for j, c in found.items()) * ratio * step * -1
    return [found[k] for k in range(degree + 1)]


def _exponential_series(rate: Number, degree: int, shift: int, first: int) -> Number:
    """Of n^degree * exp(rate * n) / (n + shift)!, from the moments of a Poisson law."""
    if not 0 <= first + shift <= MAX_HEAD:
        raise Unknown
    ratio, moments = value("exp", rate), [1]
    for k in range(degree):
        moments.append(ratio * sum(moment * comb(k, j) for j, moment in enumerate(moments)))
    whole = sum(moment * (comb(degree, j) * (-shift) ** (degree - j)) for j, moment in enumerate(moments))
    head = sum(value("pow", ratio, m) * fmpq((m - shift) ** degree, factorial(m)) for m in range(first + shift))
    return subtract(whole * value("exp", ratio), head) * value("pow", ratio, -shift)


def _as_fraction(piece: Piece) -> tuple[fmpq_poly, fmpq_poly]:
    top, bottom = fmpq_poly([0]), fmpq_poly([1])
    for term in piece.terms:
        if not (is_rational(term.c) and term._replace(factors=()).is_power):
            raise Unknown
        above, below = fmpq_poly([term.c]), fmpq_poly([1])
        parts = [((_X, fmpq_poly([1])), integer(term.k))]
        for function, inner, power in term.factors:
            if function != ITSELF:
                raise Unknown
            parts.append((_as_fraction(inner), integer(power)))
        for fraction, power in parts:
            if abs(power) > MAX_DEGREE:
                raise Unknown
            up, down = fraction if power > 0 else fraction[::-1]
            above, below = above * up ** abs(power), below * down ** abs(power)
        top, bottom = top * below + above * bottom, bottom * below
    common = top.gcd(bottom)
    return top // common, bottom // common


def rational_sum(piece: Piece, first: Number, stop: Number | None) -> Number:
    """Of rational functions with rational poles, by partial fractions. An end may grow without bound."""
    piece.variable.budget.spend(300 * len(piece.terms))
    poles: dict[tuple[int, fmpq], Number] = {}  # the weight of each 1 / (n - root)^power
    powers: dict[int, Number] = {}
    for term in piece.terms:
        top, bottom = _as_fraction(Piece(piece.cell, [term._replace(c=1)]))
        for k, c in enumerate((top // bottom).coeffs()):
            powers[k] = powers.get(k, 0) + term.c * c
        for pole, count in bottom.factor()[1]:
            if pole.degree() > 1:
                raise Unknown
            root = -pole[0] / pole[1]
            above, below = top(fmpq_poly([root, 1])), bottom(fmpq_poly([root, 1])) // _X**count
            for power in range(count, 0, -1):
                weight = above[0] / below[0]
                above = (above - below * weight) // _X
                poles[power, root] = poles.get((power, root), 0) + term.c * weight
    if stop is None and sign_of(sum(weight for (power, _), weight in poles.items() if power == 1)):
        raise Unknown
    whole = sum(closed_sum(Summand(c, k), first, stop) for k, c in powers.items() if not is_nought(c))
    return whole + subtract(_tail(poles, first), 0 if stop is None else _tail(poles, stop))


def _tail(poles: dict[tuple[int, fmpq], Number], first: Number) -> Number:
    """The sum from there on, where that of 1 / n counts as -digamma(first): what is left out cancels."""
    if isinstance(first, Germ) and first.limit()[0] > 0:
        return sum(_far_hurwitz(power, first + -root) * weight for (power, root), weight in poles.items())
    weights: dict[tuple[int, fmpq], Number] = {}  # of the sum of 1 / (n + start)^power, for a start in (0, 1]
    result: Number = 0
    for (power, root), weight in poles.items():
        skipped = int((integer(first) - root).ceil()) - 1
        if not 0 <= skipped <= MAX_HEAD:
            raise Unknown
        start = first - root - skipped
        weights[power, start] = weights.get((power, start), 0) + weight
        result = subtract(result, weight * sum(1 / (start + n) ** power for n in range(skipped)))
    return sum((_hurwitz(*which) * weight for which, weight in weights.items()), result)


def _far_hurwitz(power: int, start: Germ) -> Number:
    """By the formula of Euler and Maclaurin."""
    first = value("log", start) * -1 if power == 1 else value("pow", start, 1 - power) * fmpq(1, power - 1)
    second, third, rest = (value("pow", start, -power - k) for k in (0, 1, 3))
    return first + second * fmpq(1, 2) + third * fmpq(power, 12) + rest.blurred()


def _hurwitz(power: int, start: fmpq) -> Number:
    if power == 1:
        return Ball(-arb(start).digamma())
    if (power, start) in ((2, 1), (2, fmpq(1, 2))):
        return pi() * pi() * fmpq(1, 6 if start == 1 else 2)
    return Ball(arb(power).zeta(arb(start)))
