"""Exact sums from `first` up to, but without, `stop`. Each raises Unknown for terms that are not summable."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb, factorial

from flint import arb, fmpq, fmpq_poly

from verifier.small_cases.analysis.nested import inverse, is_nought, natural, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Piece, Term, alike
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, integer, is_rational
from verifier.small_cases.evaluation.symbolic import subtract

MAX_DEGREE = 16
MAX_HEAD = 200


def closed_sum(term: Term, first: Number, stop: Number | None) -> Number:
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
        parts = [((fmpq_poly([0, 1]), fmpq_poly([1])), integer(term.k))]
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


def rational_series(piece: Piece, first: int) -> Number:
    """Of a rational function with rational poles, by partial fractions."""
    piece.variable.budget.spend(300 * len(piece.terms))
    top, bottom = _as_fraction(piece)
    if top.is_zero():
        return 0
    poles = bottom.factor()[1]
    if top.degree() > bottom.degree() - 2 or any(pole.degree() > 1 for pole, _ in poles):
        raise Unknown
    weights: dict[
        tuple[int, fmpq], Number
    ] = {}  # of the sum of 1 / (n + start)^power over n >= 0, with start in (0, 1]
    result: Number = 0
    for pole, count in poles:
        root = -pole[0] / pole[1]
        moved = fmpq_poly([root, 1])
        above, below = top(moved), bottom(moved) // fmpq_poly([0, 1]) ** count
        skipped = int((first - root).ceil()) - 1
        if not 0 <= skipped <= MAX_HEAD:
            raise Unknown
        start = first - root - skipped
        for power in range(count, 0, -1):
            weight = above[0] / below[0]
            above = (above - below * weight) // fmpq_poly([0, 1])
            weights[power, start] = weights.get((power, start), 0) + weight
            result -= weight * sum(1 / (start + n) ** power for n in range(skipped))
    return sum((_hurwitz(*which) * weight for which, weight in weights.items()), result)


def _hurwitz(power: int, start: fmpq) -> Number:
    """For power 1 it leaves out an infinite constant, which cancels since the weights of the simple poles add to 0."""
    if power == 1:
        return Ball(-arb(start).digamma())
    if (power, start) in ((2, 1), (2, fmpq(1, 2))):
        return pi() * pi() * fmpq(1, 6 if start == 1 else 2)
    return Ball(arb(power).zeta(arb(start)))
