"""The supremum over a set of numbers, from the ends of the cells on which the function is monotone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key

from verifier.small_cases.analysis.cells import Cell, divided
from verifier.small_cases.analysis.germs import growing
from verifier.small_cases.analysis.nested import Variable, inverse, known, order, sign_of, value
from verifier.small_cases.analysis.pieces import ITSELF, Factor, Piece, Summand, identity
from verifier.small_cases.analysis.series import on_integers
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.symbolic import Binding, subtract

Height = tuple[int, Number]  # as from `Germ.limit`


def _derivative(piece: Piece) -> Number:
    total = 0
    for term in piece.terms:
        parts = [term._replace(c=term.c * term.k, k=term.k + -1), term._replace(c=term.c * term.b)]
        total = total + piece.gathered([*parts, term._replace(c=term.c * term.a * 2, k=term.k + 1)])
        for factor in term.factors:
            lowered = piece.gathered([term.times(Summand(factor.power, factors=(factor._replace(power=-1),)))])
            total = total + lowered * _slope(factor) * _derivative(factor.inner)
    return total


def _slope(factor: Factor) -> Number:
    if factor.function not in (ITSELF, "log", "exp"):
        raise Unknown
    inner = factor.inner
    return 1 if factor.function == ITSELF else inverse(inner) if factor.function == "log" else value("exp", inner)


def _heights(binding: Binding) -> Iterator[Height]:
    inside, body = binding.parts

    def read(x: Number) -> tuple[Number | None, int]:
        """The value, or None outside the set; and on a cell whether it rises or falls."""
        if not known(binding.at(x, inside)):
            return None, 0
        found = known(binding.at(x, body))
        if not (isinstance(x, Piece) and x.varies(found)):
            return found, 0
        step = subtract(found.at(identity(x.cell) + 1), found) if binding.is_whole else _derivative(found)
        return found, sign_of(step)

    def on_reals() -> Iterator[tuple[Cell | Number, object]]:
        for part, result in divided(Variable(binding.budget), None, None, lambda cell: read(identity(cell))):
            yield part, result if isinstance(part, Cell) else read(part)

    for part, result in on_integers(binding, read) if binding.is_whole else on_reals():
        if not isinstance(result, tuple):
            raise Unknown
        found, trend = result
        if isinstance(part, Cell) and identity(part).varies(found):
            yield _at_end(found, trend or 1)
        elif found is not None:
            yield 0, found


def _at_end(piece: Piece, side: int) -> Height:
    end = piece.cell.high if side > 0 else piece.cell.low
    if end is not None and piece.variable.modulus:
        return 0, piece.at(end + -side)
    t = growing(Variable(piece.variable.budget))
    height: Height = t.lift(piece.at(t * side if end is None else inverse(t) * -side + end)).limit()
    return height


def supremum(binding: Binding) -> Number:
    heights = list(_heights(binding))
    if not heights or any(side for side, _ in heights):
        raise Unknown
    return max((point for _, point in heights), key=cmp_to_key(order))
