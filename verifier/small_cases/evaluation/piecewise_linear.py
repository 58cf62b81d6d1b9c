"""Formulas that are piecewise linear in one symbol: cut the number line into cells on which the truth is constant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flint import fmpq
from msgspec import Struct

from verifier.logic.types import INT, Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational, sign, tame
from verifier.small_cases.evaluation.symbolic import Expr, Truth, Varying, every, is_inner, substitute, unspecified

MAX_RUN = 5000  # integers to try one by one


class Cell(Struct, frozen=True):
    """An open interval, where None is no end, or the single point `low = high`."""

    low: Number | None
    high: Number | None

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def integers(self) -> range | None:
        """None when there are infinitely many."""
        if self.low is None or self.high is None:
            return None
        if self.is_point:
            return range(int(fmpq(self.low).ceil()), int(fmpq(self.low).floor()) + 1)
        return range(int(fmpq(self.low).floor()) + 1, int(fmpq(self.high).ceil()))

    def simplest(self) -> Number:
        """The member with the least denominator, and then the nearest to 0."""
        low, high = self.low, self.high
        if low is not None and low == high:
            return int(low.numerator) if low.denominator == 1 else low
        if high is not None and high <= 0:
            return -Cell(-high, None if low is None else -low).simplest()
        if low is None or low < 0:
            return 0
        whole = int(fmpq(low).floor())
        if high is None or whole + 1 < high:
            return whole + 1
        return whole + 1 / fmpq(Cell(1 / fmpq(high - whole), None if low == whole else 1 / (low - whole)).simplest())


class _Cut(Exception):
    def __init__(self, cell: Cell, at: Number) -> None:
        self.cell, self.at = cell, at


class _Line(Varying):
    """slope * x + offset, for x in a cell."""

    def __init__(self, cell: Cell, slope: Number, offset: Number) -> None:
        self.cell, self.slope, self.offset = cell, slope, offset

    def __add__(self, other: Number) -> _Line:
        if isinstance(other, _Line):
            return _Line(self.cell, self.slope + other.slope, self.offset + other.offset)
        if is_inner(other):
            return NotImplemented
        if not is_rational(other):
            raise Unknown
        return _Line(self.cell, self.slope, self.offset + other)

    def __mul__(self, other: Number) -> _Line:
        if is_inner(other):
            return NotImplemented
        if not is_rational(other):
            raise Unknown
        return _Line(self.cell, self.slope * other, self.offset * other)

    __radd__, __rmul__ = __add__, __mul__

    def sign(self) -> int:
        if self.slope == 0:
            return sign(self.offset)
        root = -fmpq(self.offset) / self.slope
        if self.cell.low is not None and root <= self.cell.low:
            return sign(self.slope)
        if self.cell.high is not None and root >= self.cell.high:
            return -sign(self.slope)
        raise _Cut(self.cell, root)


_EVERYWHERE = Cell(None, None)


def cells(formula: Truth, variable: Expr, budget: Budget, within: Cell = _EVERYWHERE) -> Iterator[tuple[Cell, Truth]]:
    """Cells that cover the symbol's values, from left to right, each with the truth of the formula on it."""
    name, sort = variable.args
    pending = [within]
    while pending:
        cell = pending.pop()
        if sort == "Int" and cell.integers() == range(0):
            continue
        budget.spend(10)
        try:
            value = cell.simplest() if cell.is_point else _Line(cell, 1, 0)
            truth = substitute(formula, {name: value}, budget, lambda closed: _settle(closed, budget))
        except _Cut as cut:
            if cut.cell is not cell:
                raise
            pending += [Cell(cut.at, cell.high), Cell(cut.at, cut.at), Cell(cell.low, cut.at)]
        else:
            yield cell, truth


def highest_values(inside: Truth, value: Number, variable: Expr, budget: Budget) -> Iterator[Number]:
    """The supremum of the value on each cell where `inside` holds. Raises Unknown if one is infinite or not found."""
    for part, truth in cells(inside, variable, budget):
        if type(truth) is not bool:
            raise Unknown
        for cell, piece in cells(value, variable, budget, part) if truth else ():
            line = piece if isinstance(piece, _Line) else _Line(cell, 0, piece)
            end = 0 if line.slope == 0 else cell.high if line.slope > 0 else cell.low
            if end is None or not is_rational(line.offset):
                raise Unknown
            if variable.args[1] == "Int":  # the last integer before an open end
                end = fmpq(end).ceil() - 1 if line.slope > 0 else fmpq(end).floor() + 1
            yield tame(line.slope * fmpq(end) + line.offset)


def listing_of(parts: Sequence[Cell], type_: Type) -> list[Number] | None:
    """Every number in the cells, if there are few enough."""
    if type_ is not INT:
        return [cell.simplest() for cell in parts] if all(cell.is_point for cell in parts) else None
    runs = [run for cell in parts if (run := cell.integers()) is not None]
    if len(runs) < len(parts) or sum(run.stop - run.start for run in runs) > MAX_RUN:
        return None
    return [n for run in runs for n in run]


def _settle(closed: Expr, budget: Budget) -> Truth:
    truth = every(truth for _, truth in cells(closed.args[1], closed.args[0], budget))
    return truth if type(truth) is bool else unspecified(True)
