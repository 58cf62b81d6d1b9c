"""Runs numbered tasks in other processes and watches their limits, so that one that hangs or dies costs only itself."""

import time
from bisect import bisect, insort
from collections.abc import Callable, Iterator
from itertools import pairwise
from multiprocessing.connection import wait
from typing import Generic, NamedTuple, Self, TypeVar

from verifier.options import Cancelled, Options
from verifier.runtime import backstop, cache
from verifier.runtime.processes import MOST_WORKERS, Process, can_fork
from verifier.runtime.serving import Done, Inside, Lost, NewWork, Order, Started, WarmUp

__all__ = ["Finished", "Lost", "Workers", "keep_ready"]

Result = TypeVar("Result")

MEMORY_LIMIT = 4 << 30  # bytes, beyond what a forked worker shares with its parent
KEPT_WORKERS = 2  # between the checks of an editor: one to use, and one to replace it at once if it is cancelled
KEPT_MEMORY = 256 << 20  # bytes, for each of them
MOST_AVOIDED = 2  # queries of one task
_TICK = 0.1  # seconds between looks at the workers
_UNWATCHED_TICKS = 5  # of a new worker, so that a small check is over before psutil is loaded
_GRACE = 0.3  # seconds that an editor's cancelled task gets to finish, where a new worker would take longer to spawn
_IDLE_FACTOR = 10  # a task may wait for this many times its limit on processor time


class Finished(NamedTuple, Generic[Result]):
    task: int
    answer: Result | Lost
    is_repeatable: bool  # no clock or accident had a say in the answer, so it may be cached


class _Worker:
    """The parent's record of one process."""

    def __init__(self, work: Callable[[int], object], *, fork: bool) -> None:
        self.process, self._is_forked = Process(work, fork=fork), fork
        self.pid = self.process.pid
        self.order: Order | None = None
        self.latest: int | None = None
        self.query: int | None = None  # that it is inside, where it has said so
        self.time_before = self._time_seen = self._idle = 0.0
        self._ticks = 0
        self._inherited: int | None = None

    def give(self, order: Order) -> None:
        self.order, self.latest, self.query, self._idle = order, order.task, None, 0.0
        self.process.send(order)

    def overrun(self, time_limit: float) -> str | None:
        """`time` or `memory` if it is past that limit. Call it once a tick: a suspended machine counts no ticks."""
        self._ticks += 1
        if self._ticks < _UNWATCHED_TICKS:
            return None
        import psutil

        if self._inherited is None:
            host = psutil.Process().memory_info()
            self._inherited = host.rss - host.shared if self._is_forked else 0  # a fork maps files afresh
        try:
            process = psutil.Process(self.pid)
            used, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            if used == self._time_seen and process.status() != psutil.STATUS_STOPPED:
                self._idle += _TICK
        except psutil.Error:  # it has died, as its pipe will show
            return None
        self._time_seen = used
        if used - self.time_before > time_limit or self._idle > _IDLE_FACTOR * time_limit:
            return "time"
        return "memory" if memory - self._inherited > MEMORY_LIMIT else None


_kept: list[_Worker] = []  # idle, the most used first


def keep_ready(prepare: Callable[[], object]) -> None:
    """Call it between checks with `Options.draft`. It replaces workers that were lost or have grown large.

    Each new one calls `prepare`, which must pickle, while it waits.
    """
    import psutil

    def is_fit(worker: _Worker) -> bool:
        try:
            return 0 < int(psutil.Process(worker.pid).memory_info().rss) < KEPT_MEMORY
        except psutil.Error:
            return False

    fit = [worker for worker in _kept if is_fit(worker)][:KEPT_WORKERS]
    for worker in set(_kept).difference(fit):
        worker.process.end()
    _kept[:] = fit
    while len(_kept) < KEPT_WORKERS:
        _kept.append(worker := _Worker(int, fork=can_fork()))  # it gets its real work when it is taken
        worker.process.send(WarmUp(prepare))


class Workers(Generic[Result]):
    """`work` must pickle, as must its results; wrap it in `checking.parcel.Parcel` if it holds items or terms.

    A task whose worker dies is tried again, without the solver's query in which it died. Waiting for a result raises
    Cancelled once `options.cancel` is set. Without `options.isolate` the tasks run in this process, unprotected.
    """

    def __init__(self, work: Callable[[int], Result], options: Options) -> None:
        self._work, self._options = work, options
        self._waiting: list[int] = []
        self._retries: dict[int, Order] = {}
        self._workers: list[_Worker] = []
        self._next_tick = time.monotonic() + _TICK

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._options.draft:
            self._next_tick = time.monotonic() + (0 if can_fork() else _GRACE)
            while self._busy and time.monotonic() < self._next_tick:
                self._read()
            _kept[:0] = [worker for worker in self._workers if worker.order is None]
        for worker in list(self._busy if self._options.draft else self._workers):
            self._retire(worker)

    @property
    def _busy(self) -> dict[_Worker, Order]:
        return {worker: worker.order for worker in self._workers if worker.order}

    @property
    def unfinished(self) -> int:
        return len(self._waiting) + len(self._busy)

    def submit(self, task: int) -> None:
        insort(self._waiting, task)

    def each(self, count: int) -> Iterator[tuple[int, Result | Lost]]:
        """Runs the tasks numbered below `count`, and yields each number with its answer as it comes."""
        self._waiting = list(range(count))
        while self.unfinished:
            task, answer, _ = self.next_result(lambda: self._options.progress(count - self.unfinished, count))
            yield task, answer

    def next_result(
        self, meanwhile: Callable[[], object] = lambda: None, on_tick: Callable[[], object] = lambda: None
    ) -> Finished[Result]:
        """Waits for a task to finish.

        `meanwhile` is called once the workers have their tasks, and `on_tick` about ten times a second.
        """
        finished: Finished[Result] | None = None
        is_first = True
        while finished is None:
            if self._options.cancel and self._options.cancel.is_set():
                raise Cancelled
            if not self._options.isolate:
                task = self._waiting.pop(0)
                finished = Finished(task, self._work(task), not backstop.current.has_cut)
                break
            self._hand_out()
            if is_first:
                is_first = False
                meanwhile()
            finished = self._read() or self._watch(on_tick)
        if not finished.is_repeatable:
            cache.note_accident()
        return finished

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < min(self._options.jobs, MOST_WORKERS):
            worker = next((idle for idle in self._workers if idle.order is None), None)
            if worker is None:
                self._workers.append(worker := self._another())
                self._next_tick = time.monotonic() + _TICK
            task = self._waiting.pop(self._next_for(worker))
            worker.give(self._retries.pop(task, Order(task)))

    def _another(self) -> _Worker:
        if not (self._options.draft and _kept):
            return _Worker(self._work, fork=can_fork())
        from pickle import dumps

        message, worker = NewWork(dumps(self._work)), _kept.pop(0)
        worker.latest = None
        worker.process.send(message)
        return worker

    def _next_for(self, worker: _Worker) -> int:
        """A place in the queue. Neighbouring tasks share much of their work, so each worker keeps to a run of them."""
        taken = {bisect(self._waiting, order.task) for order in self._busy.values()}
        if worker.latest is not None:
            place = bisect(self._waiting, worker.latest)
            if place < len(self._waiting) and place not in taken:
                return place
        cuts = sorted({0, len(self._waiting), *taken})
        start, end = max(pairwise(cuts), key=lambda run: run[1] - run[0])
        return (start + end) // 2 if taken else start

    def _read(self) -> Finished[Result] | None:
        """Takes the messages that come before the next tick, up to the first that finishes a task."""
        busy = self._busy
        ready = wait([worker.process.pipe for worker in busy], max(self._next_tick - time.monotonic(), 0))
        for worker in [worker for worker in busy if worker.process.pipe in ready]:
            try:
                message: Started | Inside | Done = worker.process.pipe.recv()
            except (EOFError, OSError):
                reason = f"the process that checked it died with exit code {self._retire(worker)}"
                return self._after_accident(busy[worker], worker.query, reason)
            if isinstance(message, Started):
                worker.pid = message.pid
            elif isinstance(message, Inside):
                worker.query = message.query
            else:
                worker.order, worker.time_before = None, message.processor_time
                is_repeatable = message.is_repeatable and not isinstance(message.answer, Lost)
                if message.is_full or not is_repeatable:  # what it remembers may be half written, or cut short
                    self._retire(worker)
                return Finished(busy[worker].task, message.answer, is_repeatable)
        return None

    def _watch(self, on_tick: Callable[[], object]) -> Finished[Result] | None:
        """Once a tick, ends a worker that is past a limit."""
        if time.monotonic() < self._next_tick:
            return None
        self._next_tick, limit = time.monotonic() + _TICK, self._options.time_limit
        for worker, order in self._busy.items():
            if overrun := worker.overrun(limit):
                self._retire(worker)
                if overrun == "memory":
                    return self._after_accident(order, worker.query, "the check ran out of memory")
                return Finished(order.task, Lost(f"the check was stopped at the time limit of {limit:g} s"), False)
        on_tick()
        return None

    def _after_accident(self, order: Order, query: int | None, reason: str) -> Finished[Result] | None:
        """Queues the task again if that could end differently, and otherwise gives it up."""
        if query is not None and len(order.avoided) < MOST_AVOIDED:
            self._retries[order.task] = Order(order.task, is_retry=True, avoided=order.avoided | {query})
        elif not order.is_retry:
            self._retries[order.task] = Order(order.task, is_retry=True)
        else:
            return Finished(order.task, Lost(reason), False)
        self.submit(order.task)
        return None

    def _retire(self, worker: _Worker) -> int | None:
        self._workers.remove(worker)
        return worker.process.end()
