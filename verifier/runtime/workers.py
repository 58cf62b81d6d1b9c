"""Forked processes that run numbered tasks, so that one that hangs or dies costs only its own task."""

import multiprocessing
import resource
import signal
import sys
import traceback
from bisect import bisect, insort
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic, Self, TypeVar

from msgspec import Struct

from verifier.runtime.tuning import repeat

Result = TypeVar("Result")

MEMORY_LIMIT = 4 << 30
_MOST_BLOCKS = 6_000_000  # about 800 MiB. A worker forgets no term, so past this a new one takes its place
_WALL_CLOCK_FACTOR = 10  # the limit is on processor time, so that load does not change it; this ends a task that sleeps


class Lost(Struct, frozen=True):
    reason: str
    traceback: str | None = None  # when the task raised an exception


class Workers(Generic[Result]):
    """Workers inherit `work` and all that it refers to, so terms keep their identity and only results are pickled.

    With no jobs, the tasks run in this process, without protection.
    """

    def __init__(self, work: Callable[[int], Result], jobs: int, time_limit: float) -> None:
        self._work, self._jobs, self._time_limit = work, jobs, time_limit
        self._waiting: list[int] = []
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, int] = {}
        self._latest: dict[Connection, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pipe in list(self._processes):
            self._retire(pipe)

    @property
    def unfinished(self) -> int:
        return len(self._waiting) + len(self._busy)

    def submit(self, task: int) -> None:
        insort(self._waiting, task)

    def each(self, count: int, progress: Callable[[int, int], None]) -> Iterator[tuple[int, Result | Lost]]:
        """Runs the tasks numbered below `count`."""
        self._waiting = list(range(count))
        while self.unfinished:
            yield self.next_result(lambda: progress(count - self.unfinished, count))

    def next_result(self, meanwhile: Callable[[], object] = lambda: None) -> tuple[int, Result | Lost]:
        """`meanwhile` is called once the workers have their tasks."""
        if not self._jobs:
            return self._waiting[0], self._work(self._waiting.pop(0))
        while self._waiting and len(self._busy) < self._jobs:
            pipe = next((idle for idle in self._processes if idle not in self._busy), None) or self._start()
            self._busy[pipe] = self._latest[pipe] = self._waiting.pop(self._next_for(pipe))
            with suppress(OSError):  # a dead worker shows when its answer is read
                pipe.send(self._busy[pipe])
        meanwhile()
        ready = wait(list(self._busy))
        pipe = next(busy for busy in self._busy if busy in ready)
        task = self._busy.pop(pipe)
        try:
            answer, is_full = pipe.recv()
        except (EOFError, OSError):
            return task, self._cause_of_death(self._retire(pipe))
        if is_full or isinstance(answer, Lost):  # an exception may have left its tables half written
            self._retire(pipe)
        return task, answer

    def _next_for(self, pipe: Connection) -> int:
        """A place in the queue. Neighbouring tasks share much of their work, so each worker keeps to a run of them."""
        taken = {bisect(self._waiting, task) for task in self._busy.values()}
        if pipe in self._latest:
            place = bisect(self._waiting, self._latest[pipe])
            if place < len(self._waiting) and place not in taken:
                return place
        cuts = sorted({0, len(self._waiting), *taken})
        start, end = max(pairwise(cuts), key=lambda run: run[1] - run[0])
        return (start + end) // 2 if self._busy else start

    def _start(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._serve, args=(theirs,))
        # Ctrl-C is for the parent alone, and must not come before the parent knows of the child.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._processes[ours] = process
            process.start()
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return ours

    def _retire(self, pipe: Connection) -> int | None:
        process = self._processes.pop(pipe)
        if process.pid:
            process.kill()
            process.join()
        pipe.close()
        return process.exitcode

    def _cause_of_death(self, exit_code: int | None) -> Lost:
        if exit_code in (-signal.SIGPROF, -signal.SIGALRM, -signal.SIGVTALRM):
            return Lost(f"the check was stopped at the time limit of {self._time_limit:g} s")
        return Lost(f"the process that checked it died with exit code {exit_code}")

    def _serve(self, pipe: Connection) -> None:
        for parents_end in self._processes:
            parents_end.close()  # or this worker would never see that the parent has gone
        for timer in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(timer, signal.SIG_DFL)  # which ends the process, even inside a solver
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, hard))
        with suppress(EOFError, OSError):
            full = sys.getallocatedblocks() + _MOST_BLOCKS
            repeat(lambda: pipe.send((self._attempt(pipe.recv()), sys.getallocatedblocks() > full)))

    def _attempt(self, task: int) -> Result | Lost:
        _set_timers(self._time_limit)
        try:
            return self._work(task)
        except MemoryError:
            return Lost("the check ran out of memory")
        except RecursionError:
            return Lost("its formulas are nested too deeply to check")
        except Exception:
            return Lost("the checker raised an exception", traceback.format_exc())
        finally:
            _set_timers(0)


def _set_timers(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_CLOCK_FACTOR)
