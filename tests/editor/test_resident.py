"""What is kept from one edit to the next, and the bounds on it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from threading import Event

import psutil
import pytest

from report.model import Report, Verdict
from verifier import api
from verifier.editor.checker import Checker
from verifier.editor.messages import Ended, Job, Verdicts
from verifier.options import Options
from verifier.runtime import drafts, workers

DRAFT = Options(draft=True, jobs=1)
TEXT = "lemma first given x: Real shows x^2 >= 0\nlemma second given x: Real shows x^2 + {} > 0"


@pytest.fixture(params=["fork", "spawn"])
def checker(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Checker]:
    monkeypatch.setenv("VERIFIER_WORKERS", request.param)
    checker = Checker()
    yield checker
    checker.close()


@pytest.fixture
def own_workers(monkeypatch: pytest.MonkeyPatch) -> Iterator[list]:
    monkeypatch.setattr(workers, "_kept", kept := [])
    yield kept
    for worker in kept:
        worker.process.end()


def checked(checker: Checker, text: str, **changes: object) -> tuple[Report, Ended]:
    news = []
    ended = checker.check(replace(Job("a.proof", False, text, {}, DRAFT), **changes), Event(), news.append)
    return [each.report for each in news if isinstance(each, Verdicts)][-1], ended


def descendants(checker: Checker) -> set[int]:
    return {process.pid for process in psutil.Process(checker._process.pid).children()}


def test_only_the_edited_item_is_checked_again_and_by_the_same_workers(empty_cache: Path, checker: Checker) -> None:
    for number in (1, 2):
        checked(checker, TEXT.format(number))
    before = descendants(checker)
    report, _ = checked(checker, "\n" + TEXT.format(-3))
    assert [(item.verdict, item.cached) for item in report.items] == [(Verdict.PROVED, True), (Verdict.REFUTED, False)]
    assert descendants(checker) == before != set()


def test_a_process_that_has_grown_is_replaced_and_nothing_is_checked_again(checker: Checker) -> None:
    first = checker._process.pid
    assert checked(checker, TEXT.format(1), most_memory=0)[1] == Ended(is_done=True, is_last=True)
    assert not psutil.pid_exists(first)
    assert [item.cached for item in checked(checker, TEXT.format(1))[0].items] == [True, True]


def test_a_worker_that_has_grown_is_replaced(own_workers: list, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(workers, "KEPT_MEMORY", 1 << 40)
    workers.keep_ready(int)
    first = list(own_workers)
    workers.keep_ready(int)
    assert own_workers == first
    monkeypatch.setattr(workers, "KEPT_MEMORY", 1)
    workers.keep_ready(int)
    assert len(own_workers) == len(first) == workers.KEPT_WORKERS
    assert not any(psutil.pid_exists(worker.pid) for worker in first)


@pytest.mark.usefixtures("own_workers")
def test_the_cache_stops_growing_and_keeps_what_is_in_use(empty_cache: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(drafts, "MOST_ENTRIES", 4)
    counts, cached = [], []
    for number in range(1, 13):
        cached.append(api.check_text(TEXT.format(number), options=DRAFT)["first"].cached)
        drafts.prune()
        counts.append(len(list(empty_cache.rglob("*.jsonl"))))
    assert counts[0] < counts[4] == counts[-1]
    assert cached == [False] + [True] * 11


def test_what_a_limit_has_touched_serves_one_process_only(empty_cache: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    drafts.store("key", 1, is_repeatable=False)
    assert drafts.load("key", int) == 1
    monkeypatch.setattr(drafts, "_THIS_PROCESS", "another")
    assert drafts.load("key", int) is None
