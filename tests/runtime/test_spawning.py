"""Every command gives the same results with spawned workers, as on macOS and Windows, as with forked ones."""

import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from report.model import Verdict
from verifier import api
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.checking.targets import select, select_text
from verifier.options import Options

AFRESH = Options(cache=False, jobs=1)
TEXT = """
import concentration.markov
setting positive given x: Real assume sign: x > 0
lemma first within positive shows x + 1 > 1
lemma second within positive shows x + 2 > 2 by first, sign
lemma wrong given S: Set(Int), f: Int -> Real assume finite(S) shows sum[k in S](f(k)) >= 0
lemma gauss given n: Nat shows sum[i in 1..n](i) = n * (n + 1) / 2
proof induction n base step have sum[i in 1..n](i) = n * (n + 1) / 2 by ih qed
"""


@pytest.fixture
def both_ways(monkeypatch):
    def run(command):
        forked = command()
        monkeypatch.setenv("VERIFIER_WORKERS", "spawn")
        monkeypatch.delattr("os.fork")
        assert command() == forked
        return forked

    return run


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.proof").write_text(TEXT)
    return tmp_path / "a.proof"


def untimed(report):
    return [replace(item, seconds=0) for item in report.items]


def test_unsaved_text(both_ways):
    items = both_ways(lambda: untimed(api.check_text(TEXT, options=AFRESH)))
    assert [item.verdict for item in items] == [Verdict.PROVED, Verdict.PROVED, Verdict.REFUTED, Verdict.PROVED]


def test_advice(both_ways):
    text = """lemma near given S: Type, f: S -> Real, eps: Real assume eps > 0 and forall x in S: f(x) <= 1
      shows exists x in S: f(x) > sup[y in S](f(y)) - eps"""
    (item,) = both_ways(lambda: untimed(api.check_text(text, options=replace(AFRESH, suggest=True))))
    assert [each.name for each in item.culprit.suggestions] == ["sup_approached"]


def test_audit(both_ways, file):
    def needs():
        (audit,) = api.audit(f"{file}:second", options=AFRESH)[1]
        return [each.need for each in audit.hypotheses], [name for name, _ in audit.spare_reasons]

    assert both_ways(needs) == (["needed"], ["first"])


def test_recheck(both_ways, file):
    tally = both_ways(lambda: api.recheck(f"{file}:second", options=AFRESH)[1])
    assert tally.confirmed == tally.queries > 0


def test_page_workings(both_ways, file):
    assert len(both_ways(lambda: api.document(file, options=AFRESH).workings)) == 4


def test_grading(both_ways, tmp_path):
    claim = "lemma t given x: Real shows x^2 + 1 > 0 proof {} qed"
    (tmp_path / "sheet.proof").write_text(claim.format("todo"))
    (tmp_path / "a.proof").write_text(claim.format("have x^2 >= 0"))
    (tmp_path / "b.proof").write_text(claim.format("have x^2 > 0"))
    grades = both_ways(lambda: api.grade(tmp_path / "sheet.proof", tmp_path, options=AFRESH))
    assert [grade.score for grade in grades] == [1, 0]


def pick(number, items):
    return items[number]


def sent(selection, items):
    return pickle.loads(pickle.dumps(Parcel(pick, selection.foundation, items)))


def test_every_item_of_the_library_arrives_unchanged():
    selection = select([])
    items = [item for item in selection.items if not item.in_foundation]
    arrived = sent(selection, items)
    for number, item in enumerate(items):
        assert arrived(number) is not item and arrived(number).statement is item.statement
        assert Identity(arrived(number), ()).digest == Identity(item, ()).digest


def test_a_long_chain_of_citations_can_be_sent():
    text = "lemma l0 shows 0 < 1\n" + "".join(f"lemma l{k + 1} shows 0 < {k + 2} by l{k}\n" for k in range(600))
    selection = select_text(text, "chain", Path())
    assert sent(selection, selection.items[-1:])(0).name == "l600"
