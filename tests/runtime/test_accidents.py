"""Nothing about the machine or the calling program changes a verdict, and no accident is cached."""

import subprocess
import sys
import threading
import time
from itertools import combinations

import pytest
import z3

from report.model import Verdict
from verifier import api
from verifier.automation import answers
from verifier.kernel.rules import Theorem, assume
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import FALSE, conjunction, disjunction, negation
from verifier.logic.terms import variable
from verifier.logic.types import BOOL
from verifier.options import Options
from verifier.runtime import backstop
from verifier.runtime.workers import Workers
from verifier.small_cases.evaluation import solver as small_solver

CUBES = "theorem cubes given a, b, c: Real assume a >= 0 and b >= 0 and c >= 0 shows a^3 + b^3 + c^3 >= 3 * a * b * c"
SMALL = "theorem t given x, y: Real shows 2 * x * y <= x^2 + y^2"
CHECK = f"api.check_text({SMALL!r}, options=api.Options(cache=False))['t'].verdict"


def pigeons(holes):
    """Facts that contradict each other, as z3 sees only after a time that grows exponentially."""
    sits = [[variable(f"sits {pigeon} {hole}", BOOL) for hole in range(holes)] for pigeon in range(holes + 1)]
    apart = [negation(conjunction(two)) for hole in zip(*sits, strict=True) for two in combinations(hole, 2)]
    return list(map(assume, [*map(disjunction, sits), *apart]))


def in_a_worker(task):
    with Workers(lambda _: task(), Options()) as workers:
        workers.submit(0)
        return workers.next_result()[1:]


@pytest.mark.parametrize("mode", answers.EFFORT)
def test_a_query_that_runs_on_is_interrupted_and_its_task_is_not_repeatable(mode, monkeypatch):
    monkeypatch.setitem(answers.SECONDS, mode, 0.1)
    monkeypatch.setitem(answers.EFFORT, mode, 0)  # which is no limit

    def task():
        asker = answers.Answers()
        first = asker.ask(pigeons(14), FALSE, mode, 1, ())
        return first, asker.ask(pigeons(1), FALSE, mode, 1, ()).claim is FALSE, backstop.current.avoided

    assert in_a_worker(task) == ((None, True, frozenset()), False)


def test_a_query_of_the_small_cases_is_interrupted_too(monkeypatch):
    monkeypatch.setattr(small_solver, "BACKSTOP_SECONDS", 0.1)
    monkeypatch.setattr(small_solver, "RESOURCE_LIMIT", 0)
    query = "".join(f"(declare-const {x} Int)" for x in "xyz") + "(assert (= (+ (* x x x) (* y y y) (* z z z)) 114))"

    def task():
        with pytest.raises(backstop.CutShort):
            small_solver._ask(query, (), True)
        return "cut"

    assert in_a_worker(task) == ("cut", False)


def test_time_in_which_a_query_does_not_run_is_not_counted():
    def task():
        return backstop.current.run(lambda: time.sleep(1) or "answered", lambda: None, 0.2, name=0)

    assert in_a_worker(task) == ("answered", True)


@pytest.mark.usefixtures("empty_cache")
def test_a_worker_that_is_stopped_inside_z3_still_proves(monkeypatch):
    solve, stopped = Solver.solve, []

    def stop():
        stopped.append(subprocess.Popen(["sh", "-c", "kill -STOP $PPID; sleep 5; kill -CONT $PPID"]))

    def stopping(solver, facts, goal, mode, *rest):
        """Stops in the middle of the hard query that closes the proof."""
        if mode == "algebraic" and not stopped and isinstance(solve(Solver(), facts, goal, mode, *rest), Theorem):
            threading.Timer(0.01, stop).start()
        return solve(solver, facts, goal, mode, *rest)

    monkeypatch.setattr(Solver, "solve", stopping)
    first, second = (api.check_text(CUBES)["cubes"] for _ in range(2))
    assert first.seconds >= 5
    assert (first.verdict, second.verdict, second.cached) == (Verdict.PROVED, Verdict.PROVED, True)


@pytest.mark.usefixtures("empty_cache")
def test_a_report_on_the_library_is_not_kept_after_an_accident():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backstop.Backstop, "run", lambda self, *_, **__: cut(self))
        assert api.check("markov")["markov"].verdict is Verdict.UNPROVED
    assert api.check("markov")["markov"].verdict is Verdict.PROVED


def cut(guard):
    guard.has_cut = True
    raise backstop.CutShort


@pytest.mark.parametrize(
    ("name", "value"),
    [("rlimit", 10), ("timeout", 1), ("memory_max_size", 1), ("model", False), ("smt.max_conflicts", 0)],
)
def test_the_hosts_settings_of_z3_change_nothing_and_are_kept(name, value):
    text = f"{SMALL} lemma rare given x, y: Real assume 7 * x + y = 1234 and x - y = 1 / 77 shows x < 0"
    z3.set_param(name, value)
    try:
        report = api.check_text(text, options=Options(cache=False))
        assert z3.get_param(name) == str(value).lower()
    finally:
        z3.reset_params()
    assert [item.verdict for item in report.items] == [Verdict.PROVED, Verdict.REFUTED]


HOSTS = {
    "a script with no main guard": f"print({CHECK})",
    "a pool": f"""
import multiprocessing
def job(_): return {CHECK}
with multiprocessing.get_context("fork").Pool(1) as pool: print(*pool.map(job, [0]))""",
    "4 GiB of address space": f"import mmap; held = mmap.mmap(-1, 4 << 30, mmap.MAP_PRIVATE); print({CHECK})",
    "the refusal of macOS": f"""
import resource
def refuse(*_): raise ValueError("current limit exceeds maximum limit")
resource.setrlimit = refuse
print({CHECK})""",
    "a notebook, with threads and no file": f"""
import __main__, concurrent.futures
del __main__.__file__
print(concurrent.futures.ThreadPoolExecutor().submit(lambda: {CHECK}).result())""",
    "one that reaps its children": f"import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); print({CHECK})",
}


@pytest.mark.parametrize("start", ["", "spawn"])
@pytest.mark.parametrize("host", HOSTS)
def test_any_host_gets_the_proof(host, start, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIFIER_WORKERS", start)
    (tmp_path / "host.py").write_text(f"from verifier import api\nprint('once')\n{HOSTS[host]}")
    done = subprocess.run([sys.executable, "host.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["once", "proved"], "")
