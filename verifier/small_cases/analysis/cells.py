"""Cutting the line into cells, on each of which every comparison in a formula has one answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from verifier.small_cases.analysis.nested import Variable, order, value
from verifier.small_cases.evaluation.numbers import Number, Unknown

MAX_CELLS = 48
CELL_COST = 40


class _Cut(Exception):
    def __init__(self, cell: Cell, at: Number) -> None:
        self.cell, self.at = cell, at


class Cell:
    """The reals, or integers, strictly between two ends. None is no end.

    After a cut the computation starts again on each part, and is given the answers that it had before. It could not
    work them out: a root that is known only as a ball cannot be compared with the end that was made from it.
    """

    def __init__(self, variable: Variable, low: Number | None, high: Number | None, answers: list[int | None]) -> None:
        self.variable, self.low, self.high = variable, low, high
        self._answers, self._asked = answers, 0

    def ask(self, question: Callable[[], int]) -> int:
        """The only way in which a computation on the cell may use its ends."""
        if self._asked == len(self._answers):
            try:
                self._answers.append(question())
            except Unknown:
                self._answers.append(None)
        self._asked += 1
        if (answer := self._answers[self._asked - 1]) is None:
            raise Unknown
        return answer

    def side(self, root: Number) -> int:
        """The sign of x - root."""

        def question() -> int:
            gap = int(self.variable.modulus > 0)  # from an end to the nearest member
            if self.low is not None and order(root, self.low + gap) < 1 - gap:
                return 1
            if self.high is not None and order(root, self.high + -gap) > gap - 1:
                return -1
            raise _Cut(self, root)

        return self.ask(question)

    def parts(self, at: Number) -> list[Cell | Number]:
        """From left to right. A number is a part that has one member."""
        below = above = at
        if self.variable.modulus:
            below = value("floor", at)
            above = below + int(order(below, at) != 0)
        left = Cell(self.variable, self.low, above, [*self._answers, -1])
        right = Cell(self.variable, below, self.high, [*self._answers, 1])
        point = [below] if order(below, above) == 0 else []
        return [*[left] * left._has_members(), *point, *[right] * right._has_members()]

    def _has_members(self) -> bool:
        return not self.variable.modulus or self.low is None or self.high is None or order(self.low + 1, self.high) < 0


def divided(
    variable: Variable, low: Number | None, high: Number | None, compute: Callable[[Cell], Any]
) -> Iterator[tuple[Cell | Number, Any]]:
    """From left to right: each cell with its result, or with None if that is unknown; and each point between two."""
    pending: list[Cell | Number] = [Cell(variable, low, high, [])]
    for _ in range(3 * MAX_CELLS):
        if not pending:
            return
        part, result = pending.pop(), None
        if isinstance(part, Cell):
            variable.budget.spend(CELL_COST)
            try:
                result = compute(part)
            except Unknown:
                pass
            except _Cut as cut:
                if cut.cell is not part:
                    raise
                pending += reversed(part.parts(cut.at))
                continue
        yield part, result
    raise Unknown
