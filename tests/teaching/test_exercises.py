"""Holes, strict steps and exercise sheets."""

import re
from pathlib import Path

import pytest

from report.failures import diagnosis
from report.model import UnusableInput, Verdict
from verifier import api
from verifier.checking.results import check_selection
from verifier.checking.targets import select_text
from verifier.elaboration.loader import Loader
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.runtime.library_files import LIBRARY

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


def marked(sheet: str, answer: str, folder: Path) -> float:
    (folder / "sheet.proof").write_text(sheet, encoding="utf-8")
    (folder / "answer.proof").write_text(answer, encoding="utf-8")
    return api.grade(folder / "sheet.proof", folder / "answer.proof")[0].score


@pytest.mark.parametrize(("task", "seed"), [("proof", 0), ("reasons", 0), ("steps", 0), ("steps", 1), ("error", 0)])
def test_the_original_solves_a_sheet_and_deleting_does_not(source: str, tmp_path: Path, task: str, seed: int) -> None:
    sheet = api.exercise(source, task, seed=seed).text
    assert marked(sheet, SOURCE, tmp_path) == 1
    assert marked(sheet, sheet, tmp_path) == 0
    assert marked(sheet, re.sub(r'(by )?todo\b(  ".*")?', "", sheet), tmp_path) == 0
    assert marked(sheet, sheet[: sheet.index("\nproof")], tmp_path) == 0


def test_citing_every_name_does_not_supply_the_reasons(source: str, tmp_path: Path) -> None:
    sheet = api.exercise(source, "reasons").text
    answer = sheet.replace("by todo", "by squares, small, exp_positive", 1)
    assert marked(sheet, answer.replace("by todo", "by squares, small, cross, exp_positive"), tmp_path) == 0
    assert marked(sheet, SOURCE.replace("by small, cross", "by exp_positive"), tmp_path) == 0.5


def test_a_sheet_from_the_library_allows_the_steps_of_its_proof(tmp_path: Path) -> None:
    sheet = api.exercise("chebyshev")
    assert "steps normal" in sheet.text
    assert "has its answer in the shipped library, as chebyshev" in sheet.remark
    assert marked(sheet.text, (LIBRARY / "concentration/chebyshev.proof").read_text(encoding="utf-8"), tmp_path) == 1
    assert marked(sheet.text, sheet.text.replace('todo  "', 'have 1 + 1 = 2 "'), tmp_path) == 0


def test_no_hint_names_what_the_sheet_forbids(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(SOURCE.replace("theorem main", "theorem main forbid squares"))
    assert "may help" not in api.exercise(f"{tmp_path / 'a.proof'}:main").text
    stuck = "theorem t {} given a, b: Int assume b > 0 "
    stuck += "shows exists p, q in Int: q > 0 and gcd(p, q) = 1 and a * q = p * b"
    for line, named in (("", ["coprime_parts"]), ("forbid coprime_parts", [])):
        report = api.check_text(stuck.format(line), options=Options(suggest=True))
        assert [each.name for step in report["t"].outline for each in step.suggestions] == named


def test_no_exercise_is_made_from_a_false_claim(tmp_path: Path) -> None:
    (tmp_path / "false.proof").write_text("theorem t given x: Real shows x > 0")
    with pytest.raises(UnusableInput, match="t is refuted"):
        api.exercise(tmp_path / "false.proof")
