"""Ends a solver's query that ignores its limit on work, and records that a clock has had a say in the result.

The clock is processor time. z3's own time-out reads the wall clock, so a suspended or busy machine would trip it.
"""

import os
import threading
import time
from collections.abc import Callable
from typing import TypeVar

Answer = TypeVar("Answer")

PATIENCE = 4.0  # seconds of processor time that an interrupted query gets to stop
_TICK = 0.2


class CutShort(Exception):
    """The query has no answer, and the solver's context must not be used again."""


class _Query:
    def __init__(self, name: int, interrupt: Callable[[], object], seconds: float) -> None:
        self.name, self.interrupt, self.deadline = name, interrupt, time.process_time() + seconds
        self.is_interrupted = False


class Backstop:
    """One for each process: `current`. A worker sets the public fields."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.has_cut = False  # once set, what this process computes or remembers may not repeat
        self.avoided: frozenset[int] = frozenset()  # the names of queries that have cost a worker
        self.announce: Callable[[int | None], object] | None = None  # is told each name, and None after the query
        self.on_hang: Callable[[int], object] | None = None  # is told the name of a query that will not stop
        self._running: set[_Query] = set()
        self._lock = threading.Lock()
        self._watcher: threading.Thread | None = None

    def run(self, ask: Callable[[], Answer], interrupt: Callable[[], object], seconds: float, name: int) -> Answer:
        """What `ask` returns. Raises CutShort if it takes longer than `seconds`, when another thread calls `interrupt`.

        `name` must be the same for this query in every process.
        """
        if name in self.avoided:
            self.has_cut = True
            raise CutShort
        if self._watcher is None:
            self._watcher = threading.Thread(target=self._watch, name="backstop", daemon=True)
            self._watcher.start()
        if self.announce:
            self.announce(name)
        query = _Query(name, interrupt, seconds)
        with self._lock:
            self._running.add(query)
        try:
            return ask()
        finally:
            with self._lock:
                self._running.remove(query)
            if self.announce:
                self.announce(None)
            if query.is_interrupted:
                self.has_cut = True
                raise CutShort

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                for query in self._running:
                    overdue = time.process_time() - query.deadline
                    if overdue > PATIENCE and self.on_hang:
                        self.on_hang(query.name)
                    if overdue > 0:
                        query.is_interrupted = True
                        query.interrupt()


current = Backstop()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=current._reset)
