"""Sums over a set of integers, and claims about all of its members. A `Binding` has the set's test and the body."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from verifier.small_cases.analysis import enclosures
from verifier.small_cases.analysis.cells import Cell, divided
from verifier.small_cases.analysis.closed_sums import closed_sum, rational_sum
from verifier.small_cases.analysis.germs import growing
from verifier.small_cases.analysis.integrals import almost_everywhere, restricted
from verifier.small_cases.analysis.nested import Variable, by_residues, known, natural, sign_of
from verifier.small_cases.analysis.partial_totals import up_to
from verifier.small_cases.analysis.pieces import Piece, identity
from verifier.small_cases.evaluation.numbers import Number, Unknown, integer, is_rational
from verifier.small_cases.evaluation.symbolic import Binding, Truth, every, unspecified

MAX_LISTED = 200


def is_summable(binding: Binding) -> Truth:
    """Finitely many terms do not matter, so only the ends are looked at."""
    if not binding.is_whole:
        return almost_everywhere(binding, lambda term: sign_of(term) == 0, elsewhere=0)

    def on_class(side: int, variable: Variable, residue: int) -> Truth:
        t = growing(variable)
        with suppress(Unknown):
            return t.lift(restricted(binding, (t * variable.modulus + residue) * side)).has_finite_tail()
        return unspecified(True)

    return every(truth for side in (1, -1) for truth in by_residues(binding.budget, partial(on_class, side)))


def on_integers(binding: Binding, read: Callable[[Number], Any]) -> Iterator[tuple[Cell | Number, Any]]:
    """What is read on cells and at single integers, which together cover them all. None where that is unknown."""

    def on_class(side: int, variable: Variable, residue: int) -> list[tuple[Cell | Number, Any]]:
        def placed(t: Number) -> Number:
            return (t * variable.modulus + residue) * side

        found = [(placed(0), None)] if residue or side > 0 else []
        for part, result in divided(variable, 0, None, lambda cell: read(placed(identity(cell)))):
            if not isinstance(part, Cell):
                found.append((placed(part), None))
            elif result is None and (members := _listed(part)) is not None:
                found += [(placed(t), None) for t in members]
            else:
                found.append((part, result))
        return found

    for side in (1, -1):
        for part, result in (each for found in by_residues(binding.budget, partial(on_class, side)) for each in found):
            if not isinstance(part, Cell):
                with suppress(Unknown):
                    result = read(part)
            yield part, result


def _listed(cell: Cell) -> range | None:
    if not (is_rational(cell.low) and is_rational(cell.high)) or integer(cell.high) - integer(cell.low) > MAX_LISTED:
        return None
    return range(integer(cell.low) + 1, integer(cell.high))


def holds_throughout(binding: Binding) -> Truth:
    """The variable may also be real."""

    def read(x: Number) -> Truth:
        return restricted(binding, x, True)

    if binding.is_whole:
        truths = (truth for _, truth in on_integers(binding, read))
    else:
        found = divided(Variable(binding.budget), None, None, lambda cell: read(identity(cell)))
        truths = (truth if isinstance(part, Cell) else read(part) for part, truth in found)
    return every(unspecified(True) if truth is None else truth for truth in truths)


def total(binding: Binding) -> Number:
    """Each method fails unless its part is summable, so a value shows that the whole is."""
    if not binding.is_whole:
        raise Unknown
    result = 0
    for part, found in on_integers(binding, partial(restricted, binding)):
        if found is None:
            raise Unknown
        result = result + (_of_piece(identity(part).lift(found), part) if isinstance(part, Cell) else found)
    return result


def _of_piece(piece: Piece, cell: Cell) -> Number:
    if not piece.terms:
        return 0
    if (members := _listed(cell)) is not None:
        return sum(piece.at(n) for n in members)
    result, rest = 0, []
    for term in piece.terms:
        piece.variable.budget.spend(60 + 30 * (natural(term.k) or 0))
        try:
            result = result + known(closed_sum(term, known(cell.low) + 1, cell.high))
        except Unknown:
            if sign_of(term.c):
                rest.append(term)
    if not rest:
        return result
    others = Piece(cell, rest)
    with suppress(Unknown):
        return result + rational_sum(others, known(cell.low) + 1, cell.high)
    to_infinity = partial(enclosures.sum_beyond, others, integer(cell.low))
    return result + (to_infinity() if cell.high is None else up_to(others, cell.high, to_infinity))
