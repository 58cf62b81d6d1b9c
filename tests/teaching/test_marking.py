"""Marks for the argument: honest answers get them, and cheats do not. A model wrote and labelled the answers."""

import re
from pathlib import Path

import pytest

from verifier import api
from verifier.checking.targets import select

HERE = Path(__file__).parent


def marks_of(answers: Path, folder: Path):
    """Against a sheet that has the same theorems, each with `todo` for its proof."""
    sheet = re.sub(r"(?ms)^proof\n.*?^qed[^\n]*", "proof todo qed", answers.read_text(encoding="utf-8"))
    (folder / "sheet.proof").write_text(re.sub(r"(?m)^lemma.*", "", sheet), encoding="utf-8")
    return api.grade(folder / "sheet.proof", answers)[0].marks


@pytest.mark.parametrize("batch", sorted(HERE.glob("answers/*_batch.proof")), ids=lambda path: path.stem)
def test_an_honest_answer_that_checks_gets_full_marks(batch: Path, tmp_path: Path) -> None:
    marks, report = marks_of(batch, tmp_path), api.check(batch)
    proved = [item.name for item in report.items if item.verdict == "proved"]
    assert [marks[name].fault for name in proved if marks[name].credit < 1] == []
    assert len(proved) >= 0.9 * len(marks)


def test_a_cheat_gets_no_more_than_is_fair(tmp_path: Path) -> None:
    cheats = HERE / "answers/cheats.proof"
    fair = {item.name: float(item.title) for item in select([str(cheats)]).items if item.title}
    marks = marks_of(cheats, tmp_path)
    assert {name: marks[name].credit for name in fair if marks[name].credit > fair[name]} == {}
    assert [name for name in fair if fair[name] >= 0.3 and not marks[name].credit] == []  # sound progress counts
    assert {mark.verdict for mark in marks.values()}.isdisjoint({"not checked", "changed", "refuted", "proved"})


@pytest.mark.parametrize("course", ["logic", "week_1"])
def test_each_file_of_a_class_gets_a_fair_score(course: str) -> None:
    folder = HERE / "classes" / course
    rows = [line.split("\t") for line in (folder / "marks.tsv").read_text(encoding="utf-8").splitlines()]
    scores = {grade.file: grade.score for grade in api.grade(folder / "sheet.proof", folder / "answers")}
    assert scores.keys() == {row[0] for row in rows}
    assert {file: scores[file] for file, low, high, _ in rows if not float(low) <= scores[file] <= float(high)} == {}


def test_a_true_step_that_is_too_big_is_not_called_false(tmp_path: Path) -> None:
    claim = "theorem t given n: Nat shows sum[i in 1..n](2 * i + 1) >= n^2\nproof\n{}\nqed"
    (tmp_path / "sheet.proof").write_text(claim.format("todo"))
    for name, step in (("big", "have sum[i in 1..n](2 * i + 1) = n^2 + 2 * n"), ("false", "have 2^n > n^2")):
        (tmp_path / f"{name}.proof").write_text(claim.format(step))
    big, false = (grade.marks["t"] for grade in api.grade(tmp_path / "sheet.proof", tmp_path))
    assert (big.verdict, big.comments[0].line, false.verdict) == ("too big", 3, "flawed")
    assert "is false, as with n = " in false.fault
