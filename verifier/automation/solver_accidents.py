"""Remembers, in memory that outlives a worker, which goal z3 was working on when it hung or died.

The item is then checked again without asking z3 about that goal, so the accident costs one step.
"""

import mmap
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from verifier.logic.terms import Term

MOST_ACCIDENTS = 2  # for one item
PATIENCE = 8  # seconds of processor time in one query, which is twice the limit that z3 is asked to keep

_watched: list[memoryview] = []  # in a worker: the current task's row


class SolverAccidents:
    """A row for each task: the goal inside z3 now, then the goals to avoid. Made before the workers are forked."""

    def __init__(self, tasks: int) -> None:
        self._cells = memoryview(mmap.mmap(-1, 8 * (1 + MOST_ACCIDENTS) * max(tasks, 1))).cast("q")

    def _row(self, task: int) -> memoryview:
        return self._cells[task * (1 + MOST_ACCIDENTS) :][: 1 + MOST_ACCIDENTS]

    def watch(self, task: int) -> None:
        """Called in the worker."""
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)  # which ends the process, even inside z3
        _watched[:] = [self._row(task)]

    def avoid_last_goal(self, task: int) -> bool:
        """Whether the task was lost inside z3, and may be tried again."""
        row = self._row(task)
        free = [index for index in range(1, len(row)) if not row[index]]
        if not row[0] or not free:
            return False
        row[free[0]], row[0] = row[0], 0
        return True

    def had_accident(self, task: int) -> bool:
        return bool(self._row(task)[1])


def is_avoided(goal: Term) -> bool:
    return any(goal.rank + 1 in row[1:] for row in _watched)


@contextmanager
def inside_solver(goal: Term) -> Iterator[None]:
    for row in _watched:
        row[0] = goal.rank + 1
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        yield
    finally:
        for row in _watched:
            row[0] = 0
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
