"""The sign of a piece. Where it has a root inside its cell, the cell is cut there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import prod
from typing import Any

from flint import fmpq_poly

from verifier.small_cases.analysis import enclosures
from verifier.small_cases.analysis.cells import Cell
from verifier.small_cases.analysis.nested import HALF, inverse, is_nought, order, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Factor, Piece, Summand
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, is_rational
from verifier.small_cases.evaluation.symbolic import subtract

_FAR = (4, 32)  # from where on a dominant term is looked for


def sign_on_cell(piece: Piece) -> int:
    """0 only if it is 0 throughout."""
    if len(piece.terms) <= 1:
        return _of_term(piece.cell, piece.terms[0]) if piece.terms else 0
    for method in (_as_polynomial, _without_a_denominator, _of_two_terms, _term_by_term, _by_enclosure):
        with suppress(Unknown):
            return method(piece)
    raise Unknown


def _is_whole(x: Number) -> bool:
    return is_rational(x) and bool(x.denominator == 1)


def _raised(side: int, power: Number) -> int:
    return side * side if _is_whole(power) and power.numerator % 2 == 0 else side


def _of_term(cell: Cell, term: Summand) -> int:
    of_power = 1 if is_nought(term.k) else _raised(cell.side(0), term.k)
    return sign_of(term.c) * of_power * prod(_raised(_of_base(factor), factor.power) for factor in term.factors)


def _of_base(factor: Factor) -> int:
    if factor.function == "log":
        return order(factor.inner, 1)
    if factor.function == "cos":
        return enclosures.sign_of_cosine(factor.inner)
    return factor.inner.sign() if factor.function in (ITSELF, "erf") else 1


def _as_polynomial(piece: Piece) -> int:
    """After taking out what all the terms share."""
    if (coefficients := piece.polynomial()) is not None:
        return _of_polynomial(piece.cell, coefficients)
    first = piece.terms[0]
    if not all(_is_whole(subtract(t.k, first.k)) and t._replace(k=first.k).is_like(first) for t in piece.terms):
        raise Unknown
    shared = first._replace(c=1, k=first.k + min(subtract(term.k, first.k) for term in piece.terms))
    rest = Piece(piece.cell, [Summand(term.c, subtract(term.k, shared.k)) for term in piece.terms]).polynomial()
    if rest is None:
        raise Unknown
    return _of_term(piece.cell, shared) * _of_polynomial(piece.cell, rest)


def _of_polynomial(cell: Cell, coefficients: Sequence[Number]) -> int:
    *lower, top = coefficients
    side = sign_of(top)
    if not lower:
        return side
    if not side:
        return _of_polynomial(cell, lower)
    if is_nought(lower[0]):
        return cell.side(0) * _of_polynomial(cell, coefficients[1:])
    if len(lower) == 1:
        return side * cell.side(lower[0] * inverse(top) * -1)
    if len(lower) == 2:
        centre = lower[1] * inverse(top) * -HALF
        square = subtract(centre * centre, lower[0] * inverse(top))
        if sign_of(square) < 0:
            return side
        reach = value("sqrt", square)
        return side * cell.side(subtract(centre, reach)) * cell.side(centre + reach)
    if not all(map(is_rational, coefficients)):
        raise Unknown
    cell.variable.budget.spend(40 * len(coefficients))
    content, factors = fmpq_poly(list(coefficients)).factor()
    return sign_of(content) * prod(_of_irreducible(cell, factor) ** count for factor, count in factors)


def _of_irreducible(cell: Cell, polynomial: fmpq_poly) -> int:
    if polynomial.degree() <= 2:
        return _of_polynomial(cell, polynomial.coeffs())
    found: Any = polynomial.complex_roots()
    roots = [Ball(root.real) for root, _ in found if root.imag.is_zero()]
    return sign_of(polynomial.coeffs()[-1]) * prod(map(cell.side, roots))


def _without_a_denominator(piece: Piece) -> int:
    for factor in (factor for term in piece.terms for factor in term.factors):
        if factor.function == ITSELF and _is_whole(factor.power) and -8 <= factor.power < 0:
            cleared = piece * Piece(piece.cell, [Summand(1, factors=(factor._replace(power=-factor.power),))])
            return _raised(factor.inner.sign(), factor.power) * sign_of(cleared)
    raise Unknown


def _of_two_terms(piece: Piece) -> int:
    """If their ratio is a function that can be inverted."""
    if len(piece.terms) != 2:
        raise Unknown
    first, second = (_of_term(piece.cell, term) for term in piece.terms)
    if first * second >= 0:
        return first or second
    ratio = piece.terms[0].times(piece.terms[1].raised(-1))
    if not ratio.factors and is_nought(ratio.k):
        return first * _of_polynomial(piece.cell, [value("log", ratio.c * -1), ratio.b, ratio.a])
    if ratio.is_power:
        base, power = piece.gathered([Summand(1, 1)]), ratio.k
    elif len(ratio.factors) == 1 and is_nought(ratio.k) and ratio._replace(factors=()).is_power:
        base, power = (
            Piece(piece.cell, [Summand(1, factors=(ratio.factors[0]._replace(power=1),))]),
            ratio.factors[0].power,
        )
    else:
        raise Unknown
    # The first term is the larger where |base|^power exceeds 1 / |c|.
    side: int = base.sign()
    level = value("pow", inverse(ratio.c * sign_of(ratio.c)), inverse(power)) * side
    if ratio.factors:
        function, base, _ = ratio.factors[0]
        if function not in (ITSELF, "log", "exp"):
            raise Unknown
        level = level if function == ITSELF else value("exp" if function == "log" else "log", level)
    return first * sign_of(power) * side * order(base, level)


def _term_by_term(piece: Piece) -> int:
    sides = {_of_term(piece.cell, term) for term in piece.terms} - {0}
    if len(sides) > 1:
        raise Unknown
    return sum(sides)


def _by_enclosure(piece: Piece) -> int:
    for start in _FAR:
        with suppress(Unknown):
            side = enclosures.sign_beyond(piece, start)
            if piece.cell.side(start) > 0:
                return side
            break
    return piece.cell.ask(lambda: enclosures.sign_between(piece))
