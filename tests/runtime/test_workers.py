"""A task that hangs, dies or raises costs only itself, in a forked worker and in a spawned one."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from verifier.options import Cancelled, Options
from verifier.runtime import workers as workers_module
from verifier.runtime.workers import Lost, Workers

ONE = Options(jobs=1)


@pytest.fixture(params=["fork", "spawn"])
def either_start(request, monkeypatch):
    monkeypatch.setenv("VERIFIER_WORKERS", request.param)


def spin():
    while True:
        pass


def recurse():
    recurse()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def swell():
    kept = b"x" * (200 << 20)
    time.sleep(60)
    return kept


def squares_but_for(accident, task):
    return accident() if task == 1 else task * task


def pid_then_spin(task):
    return spin() if task else os.getpid()


def dies_once(marker, task):
    if not marker.exists():
        marker.touch()
        die()
    return "done"


@pytest.mark.usefixtures("either_start")
@pytest.mark.parametrize(
    ("accident", "reason", "is_fault"),
    [
        (spin, "time limit", False),
        (die, "died", False),
        (swell, "memory", False),
        (recurse, "nested", False),
        (partial(divmod, 1, 0), "exception", True),
    ],
)
def test_an_accident_costs_one_task(accident, reason, is_fault, monkeypatch):
    monkeypatch.setattr(workers_module, "MEMORY_LIMIT", 150 << 20)
    with Workers(partial(squares_but_for, accident), Options(jobs=1, time_limit=1.5)) as workers:
        results = dict(workers.each(4))
    lost = results.pop(1)
    assert results == {0: 0, 2: 4, 3: 9}
    assert isinstance(lost, Lost)
    assert reason in lost.reason
    assert (lost.traceback is not None) == is_fault


def test_a_task_that_sleeps_for_ever_is_ended():
    with Workers(lambda _: time.sleep(3600), Options(time_limit=0.1)) as workers:
        assert "time limit" in dict(workers.each(1))[0].reason


def test_a_stopped_worker_uses_none_of_its_time():
    def work(task):
        return os.kill(os.getpid(), signal.SIGSTOP) or "done" if task else os.getpid()

    with Workers(work, Options(jobs=1, time_limit=0.1)) as workers:
        results = workers.each(2)
        resume = threading.Timer(2, os.kill, (next(results)[1], signal.SIGCONT))
        resume.start()
        assert next(results) == (1, "done")
    resume.join()


def test_a_worker_that_is_killed_from_outside_costs_nothing(tmp_path):
    with Workers(partial(dies_once, tmp_path / "died"), ONE) as workers:
        workers.submit(0)
        assert workers.next_result() == (0, "done", True)


def test_the_memory_that_the_host_holds_is_not_counted(monkeypatch):
    monkeypatch.setattr(workers_module, "MEMORY_LIMIT", 50 << 20)
    held = b"x" * (100 << 20)
    with Workers(lambda _: time.sleep(0.5) or len(held), ONE) as workers:
        assert dict(workers.each(1)) == {0: 100 << 20}


@pytest.mark.usefixtures("either_start")
def test_cancelling_ends_the_running_task_and_leaves_no_process_behind():
    cancel = threading.Event()
    with pytest.raises(Cancelled), Workers(pid_then_spin, Options(jobs=1, cancel=cancel)) as workers:
        workers.submit(0)
        workers.submit(1)
        worker = workers.next_result().answer
        workers.next_result(cancel.set)
    assert not psutil.pid_exists(worker)


@pytest.mark.usefixtures("either_start")
def test_a_busy_worker_ends_when_its_parent_is_killed():
    script = """
from test_workers import *
with Workers(pid_then_spin, ONE) as workers:
    workers.submit(0), workers.submit(1)
    print(workers.next_result().answer, flush=True)
    workers.next_result(die)
"""
    done = subprocess.run([sys.executable, "-c", with_this_folder(script)], capture_output=True, timeout=60)
    try:
        worker = psutil.Process(int(done.stdout))
        for _ in range(300):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.1)
    except psutil.NoSuchProcess:
        return
    worker.kill()
    pytest.fail("the worker outlived its parent")


def with_this_folder(script):
    return f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{script}"


def test_each_worker_keeps_to_a_run_of_neighbouring_tasks():
    with Workers(lambda _: time.sleep(0.005) or os.getpid(), Options(jobs=2)) as workers:
        answers = sorted(workers.each(64))
    assert [task for task, _ in answers] == list(range(64))
    assert 1 <= sum(one[1] != other[1] for one, other in pairwise(answers)) <= 12


def test_a_worker_that_has_grown_large_is_replaced(monkeypatch):
    monkeypatch.setattr("verifier.runtime.serving._MOST_BLOCKS", 50_000)
    kept = []

    def work(task):
        kept.extend(object() for _ in range(100_000 if task == 1 else 0))
        return os.getpid()

    with Workers(work, ONE) as workers:
        first, second, third, fourth = (pid for _, pid in workers.each(4))
    assert first == second != third == fourth
