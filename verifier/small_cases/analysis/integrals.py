"""Lebesgue's integral over a set of reals. A `Binding` here has two parts: the test for the set, and the body."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from verifier.small_cases.analysis import enclosures
from verifier.small_cases.analysis.antiderivatives import closed_integral
from verifier.small_cases.analysis.cells import Cell, divided
from verifier.small_cases.analysis.germs import growing
from verifier.small_cases.analysis.nested import HALF, Variable, inverse, is_nought, known, natural, sign_of
from verifier.small_cases.analysis.partial_totals import up_to
from verifier.small_cases.analysis.pieces import ITSELF, Piece, Summand, alike, identity
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.symbolic import Binding, Truth, Varying, every, subtract, unspecified

End = Number | None


def _on_cells(budget: Budget, low: End, high: End, body: Callable[[Piece], Any]) -> Iterator[tuple[Cell, Piece | None]]:
    def compute(cell: Cell) -> Any:
        x = identity(cell)
        return x.lift(body(x))

    return ((part, piece) for part, piece in divided(Variable(budget), low, high, compute) if isinstance(part, Cell))


def restricted(binding: Binding, x: Number, elsewhere: Any = 0) -> Any:
    """The body inside the set. Raises Unknown."""
    inside, body = binding.parts
    within = binding.at(x, inside)
    if within is False:
        return elsewhere
    found = known(binding.at(x, body))
    if within is not True and not (found is elsewhere or (is_nought(found) and is_nought(elsewhere))):
        raise Unknown
    return found


def _pieces(binding: Binding) -> Iterator[tuple[Cell, Piece | None]]:
    return _on_cells(binding.budget, None, None, lambda x: restricted(binding, x))


def almost_everywhere(binding: Binding, test: Callable[[Any], bool] = bool, elsewhere: Any = True) -> Truth:
    def holds(cell: Cell) -> bool:
        return test(restricted(binding, identity(cell), elsewhere))

    found = divided(Variable(binding.budget), None, None, holds)
    return every(unspecified(True) if truth is None else truth for part, truth in found if isinstance(part, Cell))


def is_integrable(binding: Binding) -> Truth:
    return every(_is_integrable_at(piece, side) for _, piece in _pieces(binding) for side in (-1, 1))


def _is_integrable_at(piece: Piece | None, side: int) -> Truth:
    """At one end of its cell. Inside, it is continuous."""
    if piece is None:
        return unspecified(True)
    end = piece.cell.high if side > 0 else piece.cell.low
    with suppress(Unknown):
        if all(term.is_entire and (end is not None or _decays(term, side)) for term in piece.terms):
            return True
        t = growing(Variable(piece.variable.budget))
        return t.lift(_stretched(piece, end, side, t)).has_finite_tail()
    return unspecified(True)


def _decays(term: Summand, side: int) -> bool:
    return (sign_of(term.a) or sign_of(term.b) * side) < 0


def _stretched(piece: Piece, end: End, side: int, t: Number) -> Number:
    """The integrand after a substitution that takes this end of the cell to t = infinity."""
    if end is None:
        return piece.at(t * side)
    gap = inverse(t)
    return piece.at(gap * -side + end) * (gap * gap)


def integral(binding: Binding) -> Number:
    """Each method fails unless its part is integrable, so a value shows that the whole is."""
    return _total(_pieces(binding), substituted=False)


def _total(pieces: Iterator[tuple[Cell, Piece | None]], *, substituted: bool) -> Number:
    spans: list[tuple[Piece, End, End]] = []
    for cell, piece in pieces:
        if piece is None:
            raise Unknown
        joins = spans and all(term.is_entire for term in piece.terms) and alike(piece, spans[-1][0])
        spans.append((piece, spans.pop()[1] if joins else cell.low, cell.high))
    return sum(_of_piece(*span, substituted=substituted) for span in spans)


def _of_piece(piece: Piece, low: End, high: End, *, substituted: bool) -> Number:
    total, rest = 0, []
    for term in piece.terms:
        piece.variable.budget.spend(60 + 30 * (natural(term.k) or 0))
        try:
            if not substituted and _has_shifted_factor(term):
                total = total + _by_shifting(Piece(piece.cell, [term]))
            else:
                total = total + known(closed_integral(term, low, high))
        except Unknown:
            rest.append(term)
    if not rest:
        return total
    if substituted or (low, high) != (piece.cell.low, piece.cell.high):
        raise Unknown
    return total + _enclosed(Piece(piece.cell, rest))


def _has_shifted_factor(term: Summand) -> bool:
    first = term.factors[0] if term.factors and natural(term.k) is not None else None
    line = first and first.function in (ITSELF, "log") and first.inner.root_of_line()
    return bool(line and not (alike(line[0], 1) and is_nought(line[1])))


def _by_shifting(piece: Piece) -> Number:
    """With the argument of its first factor, which has degree 1, as the variable."""
    inner = piece.terms[0].factors[0].inner
    slope, root = inner.root_of_line() or (1, 0)
    side, step = sign_of(slope), inverse(slope)
    low, high = [None if end is None else inner.at(end) for end in (piece.cell.low, piece.cell.high)][::side]
    pieces = _on_cells(piece.variable.budget, low, high, lambda u: piece.at(u * step + root))
    return _total(pieces, substituted=True) * step * side


def _enclosed(piece: Piece) -> Number:
    low, high = piece.cell.low, piece.cell.high
    if isinstance(high, Varying) and low is not None and not isinstance(low, Varying):
        if _is_integrable_at(piece, -1) is not True:
            raise Unknown
        return up_to(piece, high, lambda: _enclosed_between(piece, low, None))
    return _enclosed_between(piece, low, high)


def _enclosed_between(piece: Piece, low: End, high: End) -> Number:
    ends = {-1: low, 1: high}
    plain = {side: end is not None and enclosures.is_bounded_near(piece, end) for side, end in ends.items()}
    if all(plain.values()):
        return enclosures.integral_between(piece, low, high)
    if low is None:
        middle = 0 if high is None else high + -1
    elif high is None:
        middle = low + 1
    else:
        middle = (low + high) * HALF
    total = 0
    for side, end in ends.items():
        if plain[side]:
            total = total + enclosures.integral_between(piece, middle, end) * side
        else:
            total = total + _towards(piece, middle, end, side)
    return total


def _towards(piece: Piece, middle: Number, end: End, side: int) -> Number:
    start = middle * side if end is None else inverse(subtract(end, middle) * side)
    total = 0
    for cell, part in _on_cells(piece.variable.budget, start, None, lambda t: _stretched(piece, end, side, t)):
        if part is None:
            raise Unknown
        if cell.high is None:
            total = total + enclosures.integral_beyond(part, cell.low)
        else:
            total = total + enclosures.integral_between(part, cell.low, cell.high)
    return total
