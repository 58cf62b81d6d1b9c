"""A task that hangs, dies or raises costs only itself."""

import os
import signal
import time
from collections.abc import Callable
from itertools import pairwise

import pytest

from verifier.runtime.workers import MEMORY_LIMIT, Lost, Workers


def spin() -> None:
    while True:
        pass


def recurse() -> None:
    recurse()


@pytest.mark.parametrize(
    ("accident", "reason", "is_fault"),
    [
        (spin, "time limit", False),
        (lambda: time.sleep(3600), "time limit", False),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "died", False),
        (lambda: bytearray(MEMORY_LIMIT), "memory", False),
        (recurse, "nested", False),
        (lambda: 1 / 0, "exception", True),
    ],
)
def test_an_accident_costs_one_task(accident: Callable[[], object], reason: str, is_fault: bool) -> None:
    with Workers(lambda task: accident() if task == 1 else task * task, jobs=1, time_limit=0.3) as workers:
        for task in range(4):
            workers.submit(task)
        results = dict(workers.next_result() for _ in range(4))
    lost = results.pop(1)
    assert results == {0: 0, 2: 4, 3: 9}
    assert isinstance(lost, Lost)
    assert reason in lost.reason
    assert (lost.traceback is not None) == is_fault


def test_an_interrupt_leaves_no_process_behind() -> None:
    with pytest.raises(KeyboardInterrupt), Workers(lambda task: spin() if task else os.getpid(), 1, 60) as workers:
        workers.submit(0)
        workers.submit(1)
        _, worker = workers.next_result()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            workers.next_result()
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
    assert isinstance(worker, int)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_each_worker_keeps_to_a_run_of_neighbouring_tasks() -> None:
    with Workers(lambda _: time.sleep(0.005) or os.getpid(), 2, 10) as workers:
        answers = sorted(workers.each(64, lambda *_: None))
    assert [task for task, _ in answers] == list(range(64))
    assert 1 <= sum(one[1] != other[1] for one, other in pairwise(answers)) <= 12


def test_a_worker_that_has_grown_large_is_replaced(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("verifier.runtime.workers._MOST_BLOCKS", 50_000)
    kept: list[object] = []

    def work(task: int) -> int:
        kept.extend(object() for _ in range(100_000 if task == 1 else 0))
        return os.getpid()

    with Workers(work, 1, 10) as workers:
        first, second, third, fourth = (pid for _, pid in workers.each(4, lambda *_: None))
    assert first == second != third == fourth
