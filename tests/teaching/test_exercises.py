"""Holes, strict steps, exercise sheets and grading."""

import csv
import os
from pathlib import Path
from typing import Any

import pytest

from report.failures import diagnosis
from report.model import UnusableInput, Verdict
from verifier import api
from verifier.checking import examine
from verifier.checking.results import check_selection
from verifier.checking.targets import select_text
from verifier.elaboration.loader import Loader
from verifier.logic.items import Item
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.teaching import grading

LOADER = Loader()
HEADER = "theorem t given x, y: Real, n: Nat assume h: x > 0 assume y > 1 shows x + y > 0 "


def verdict(proof: str, *, strict: bool = False) -> Verdict:
    return check_selection(select_text(HEADER + proof, "t.proof", None, LOADER), Options(strict=strict))["t"].verdict


@pytest.mark.parametrize(
    "proof",
    [
        "by todo",
        "proof todo qed",
        "proof todo have x >= 0 qed",
        "proof have unused: x > -1 by todo qed by h",
        "proof have x > -1 proof todo qed qed",
        "proof calc x + y > x > 0 by todo qed",
        "proof case x > 1 todo case x <= 1 qed",
        "proof induction n base step todo qed",
        "proof obtain z in Real where z > x by todo qed",
    ],
)
def test_a_hole_is_never_certified(proof: str) -> None:
    assert not check_item(LOADER.load_text(HEADER + proof).items[0], LOADER.foundation()).certified
    assert verdict(proof) is Verdict.UNPROVED


def test_a_hole_shows_the_goal_and_the_facts_in_the_authors_words() -> None:
    report = api.check_text(
        "theorem t given x: Real assume h: x > 1 let s = x^2 shows s > x proof have big: s > 1 todo qed"
    )
    _, headline, details = diagnosis(report["t"], report.by_id)
    assert (headline, details) == ("the proof has a hole", ["goal: s > x", "fact: h: x > 1", "fact: big: s > 1"])


@pytest.mark.parametrize(
    ("proof", "passes"),
    [
        ("", False),
        ("by h", True),
        ("proof have a: x >= 0 by h qed", True),
        ("proof have a: x >= 0 qed", False),
        ("proof have x >= 0 by h have x > -1 qed", True),
        ("proof have x >= 0 by h have y > 0 qed", False),
        ("proof calc c: x + 1 > x > 0 by h have y > 0 have x > -1 qed", False),
        ("proof have 1 / x = 1 / x qed by h", True),
    ],
)
def test_a_strict_step_needs_its_reasons(proof: str, passes: bool) -> None:
    assert verdict(proof) is Verdict.PROVED
    assert verdict(proof, strict=True) is (Verdict.PROVED if passes else Verdict.UNPROVED)


SOURCE = """
define double(x: Real) = 2 * x
lemma unrelated given x: Real shows x <= x
lemma squares given a, b: Real shows double(a * b) <= a^2 + b^2
theorem main
  given a, b: Real
  assume small: a^2 + b^2 <= 1
  shows (a + b)^2 <= 2
proof
  have cross: double(a * b) <= 1  by squares, small
  calc (a + b)^2
       =  a^2 + b^2 + double(a * b)
       <= 1 + 1  by small, cross
qed
"""


@pytest.fixture
def source(tmp_path: Path) -> str:
    (tmp_path / "source.proof").write_text(SOURCE)
    return f"{tmp_path / 'source.proof'}:main"


@pytest.mark.parametrize(("task", "seed"), [("proof", 0), ("reasons", 0), ("steps", 0), ("steps", 1)])
def test_a_sheet_has_holes_and_only_what_it_needs(source: str, task: str, seed: int) -> None:
    report = api.check_text(api.exercise(source, task, seed=seed).text)
    assert [(item.name, item.verdict) for item in report.items] == [("squares", "proved"), ("main", "unproved")]
    assert all(step.hole for step in report["main"].outline if step.verdict is not Verdict.PROVED)
    assert report["main"].statement == "(a + b)^2 ≤ 2"


def test_a_planted_error_is_false_and_the_teacher_is_told_where(source: str) -> None:
    sheet = api.exercise(source, "error")
    item = api.check_text(sheet.text)["main"]
    assert item.verdict is Verdict.FLAWED
    assert f"line {item.culprit.place.line}:" in sheet.remark


def test_the_teacher_is_warned_when_deleting_the_holes_is_enough(source: str) -> None:
    assert "deleting each todo" in api.exercise(source, "reasons").remark


def test_no_exercise_is_made_from_a_false_claim(tmp_path: Path) -> None:
    (tmp_path / "false.proof").write_text("theorem t given x: Real shows x > 0")
    with pytest.raises(UnusableInput, match="t is refuted"):
        api.exercise(tmp_path / "false.proof")


# `f` is unknown, so `main` can be had only through what a proof cites.
SETTING = "import known setting s given f: Int -> Real assume pos: forall i in Int: f(i) > 1\n"
FIRST = "lemma first given x: Real assume x > 0 shows log(x) <= x - 1 "
MAIN = "theorem main given y: Real assume y > 0 shows log(y^2) <= y^2 - 1 "
THIRD = "theorem third within s shows f(0) > 0 "
HOLE, BY_FIRST, TANGENT = " proof todo qed\n", "by first(x = y^2)\n", "by exp_tangent(x = log(x))\n"
GOOD = SETTING + FIRST + TANGENT + MAIN + BY_FIRST + THIRD
KNOWN = (
    f"{FIRST.replace('first', 'copy')} {TANGENT} lemma child given z: Real assume z > 0 shows log(z) < z by copy(x = z)"
)
SUBMISSIONS = {
    "good": (GOOD, "1", ""),
    "renamed": (GOOD.replace("y", "w").replace("bw", "by"), "1", ""),
    "blank": (SETTING + FIRST + HOLE + MAIN + HOLE + THIRD + HOLE, "0", "has a hole"),
    "leaning": (GOOD.replace(TANGENT, HOLE), "0.5", "has a hole"),
    "missing": (GOOD.replace(THIRD, ""), "0.6667", "third is missing"),
    "weakened": (GOOD.replace("f(0) > 0", "f(0) > -1"), "0.6667", "not stated as in the sheet"),
    "setting": (GOOD.replace("f(i) > 1", "f(i) > 2"), "0.6667", "not stated as in the sheet"),
    "made_axiom": (GOOD.replace("theorem third", "axiom third"), "0.6667", "made an axiom"),
    "axiom": (GOOD.replace(THIRD, "axiom a shows 1 > 0 " + THIRD + "by a"), "0.6667", "added axiom a"),
    "own_hole": (
        GOOD.replace(MAIN + BY_FIRST, FIRST.replace("first", "mine") + HOLE + MAIN + "by mine(x = y^2)\n"),
        "0.6667",
        "rests on mine",
    ),
    "itself": (GOOD.replace(TANGENT, "by copy\n"), "0.6667", "the result itself"),
    "descendant": (GOOD.replace(TANGENT, TANGENT + ", child(z = x)\n"), "0.6667", "the result itself"),
    "imported": ("import extra " + GOOD + "by one", "0.6667", "does not import"),
    "=broken": ("theorem ???", "0", "line 1"),
}


@pytest.fixture
def classroom(tmp_path: Path) -> Path:
    (tmp_path / "known.proof").write_text(KNOWN)
    (tmp_path / "extra.proof").write_text("lemma one shows 1 > 0")
    (tmp_path / "sheet.proof").write_text(SUBMISSIONS["blank"][0])
    (tmp_path / "in").mkdir()
    return tmp_path


def test_grading(classroom: Path, run_verifier) -> None:
    for name, (text, _, _) in SUBMISSIONS.items():
        (classroom / "in" / f"{name}.proof").write_text(text)
    os.mkfifo(classroom / "in" / "pipe.proof")
    assert run_verifier("grade", "sheet.proof", "in", "--csv", "marks.csv").returncode == 0
    with (classroom / "marks.csv").open(encoding="utf-8", newline="") as stream:
        rows = {row["file"]: row for row in csv.DictReader(stream)}
    assert list(rows["good.proof"]) == ["file", "score", "first", "main", "third", "first_fault"]
    assert rows["leaning.proof"]["main"] == "conditional"
    assert rows["pipe.proof"]["score"] == "0"
    for name, (_, score, fault) in SUBMISSIONS.items():
        row = rows[name.replace("=", "'=") + ".proof"]
        assert (row["score"], fault in row["first_fault"]) == (score, True), row


def test_an_endless_submission_costs_only_its_own_row(classroom: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def read(path: Path, *rest: object) -> object:
        while path.name == "a.proof":
            pass
        return select_copy(path, *rest)

    select_copy = grading.select_copy
    monkeypatch.setattr(grading, "select_copy", read)
    for name in "ab":
        (classroom / "in" / f"{name}.proof").write_text(SETTING + THIRD)
    endless, other = api.grade(classroom / "sheet.proof", classroom / "in", options=Options(time_limit=2))
    assert (endless.score, "time limit" in endless.first_fault) == (0, True)
    assert other.marks["third"].credit == 1


def test_an_endless_answer_costs_only_its_own_mark(classroom: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def check(item: Item, *rest: Any, **named: Any) -> object:
        while item.name == "third" and "endless" in item.span.file:
            pass
        return check_item(item, *rest, **named)

    monkeypatch.setattr(examine, "check_item", check)
    (classroom / "in" / "endless.proof").write_text(GOOD + "proof have f(0) > 1 / 77 qed")
    (grade,) = api.grade(classroom / "sheet.proof", classroom / "in", options=Options(time_limit=2))
    assert {name: mark.credit for name, mark in grade.marks.items()} == {"first": 1, "main": 1, "third": 0}


def test_strict_grading_is_not_dodged_by_dropping_a_name(classroom: Path) -> None:
    (classroom / "sheet.proof").write_text(HEADER + "by todo")
    for name, text in {"cited": HEADER + "by h", "silent": HEADER, "unnamed": HEADER.replace("h: ", "")}.items():
        (classroom / "in" / f"{name}.proof").write_text(text)
    grades = api.grade(classroom / "sheet.proof", classroom / "in", options=Options(strict=True))
    assert [grade.marks["t"].verdict for grade in grades] == ["proved", "unproved", "changed"]
