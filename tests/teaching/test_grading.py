"""Grading: what an answer may cite, the terms of a sheet, hand-in folders, and what is written."""

import csv
import json
import os
from pathlib import Path
from typing import Any
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from report.model import UnusableInput
from verifier import api
from verifier.checking import examine
from verifier.logic.items import Item
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.teaching import hand_ins

HEADER = "theorem t given x, y: Real, n: Nat assume h: x > 0 assume y > 1 shows x + y > 0 "

# `f` is unknown, so `main` can be had only through what a proof cites.
SETTING = "import known setting s given f: Int -> Real assume pos: forall i in Int: f(i) > 1\n"
FIRST = "lemma first given x: Real assume x > 0 shows log(x) <= x - 1 "
MAIN = "theorem main given y: Real assume y > 0 shows log(y^2) <= y^2 - 1 "
STATED = "theorem third within s shows f(0) > 0 "
THIRD = STATED + "by pos "
HOLE, BY_FIRST, TANGENT = " proof todo qed\n", "by first(x = y^2)\n", "by exp_tangent(x = log(x))\n"
GOOD = SETTING + FIRST + TANGENT + MAIN + BY_FIRST + THIRD
KNOWN = (
    f"{FIRST.replace('first', 'copy')} {TANGENT} lemma child given z: Real assume z > 0 shows log(z) < z by copy(x = z)"
)
SUBMISSIONS = {
    "good": (GOOD, "1", ""),
    "renamed": (GOOD.replace("y", "w").replace("bw", "by"), "1", ""),
    "blank": (SETTING + FIRST + HOLE + MAIN + HOLE + STATED + HOLE, "0", "has a hole"),
    "leaning": (GOOD.replace(TANGENT, HOLE), "0.5", "has a hole"),
    "missing": (GOOD.replace(THIRD, ""), "0.6667", "third is missing"),
    "weakened": (GOOD.replace("f(0) > 0", "f(0) > -1"), "0.6667", "not stated as in the sheet"),
    "setting": (GOOD.replace("f(i) > 1", "f(i) > 2"), "0.6667", "not stated as in the sheet"),
    "made_axiom": (GOOD.replace(THIRD, STATED.replace("theorem", "axiom")), "0.6667", "made an axiom"),
    "axiom": (GOOD.replace(THIRD, "axiom a shows 1 > 0 " + STATED + "by a"), "0.6667", "added axiom a"),
    "axiom_as_rule": (
        GOOD.replace(THIRD, "axiom a given g: Int -> Real rule shows g(0) > 0 " + STATED),
        "0.6667",
        "third",
    ),
    "own_hole": (
        GOOD.replace(MAIN + BY_FIRST, FIRST.replace("first", "mine") + HOLE + MAIN + "by mine(x = y^2)\n"),
        "0.6667",
        "rests on mine",
    ),
    "itself": (GOOD.replace(TANGENT, "by copy\n"), "0.6667", "the result itself"),
    "descendant": (GOOD.replace(TANGENT, TANGENT + ", child(z = x)\n"), "0.6667", "the result itself"),
    "imported": ("import extra " + GOOD + ", one", "0.6667", "does not import"),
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
    with (classroom / "marks.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = {row["file"]: row for row in csv.DictReader(stream)}
    assert list(rows["good.proof"]) == ["file", "score", "first", "main", "third", "first_fault"]
    assert rows["leaning.proof"]["main"] == "conditional"
    assert rows["pipe.proof"]["score"] == "0"
    for name, (_, score, fault) in SUBMISSIONS.items():
        row = rows[name.replace("=", "'=") + ".proof"]
        assert (row["score"], fault in row["first_fault"]) == (score, True), row


def test_an_endless_submission_costs_only_its_own_row(classroom: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def read(path: Path) -> str:
        while path.name == "a.proof":
            pass
        return path.read_text()

    monkeypatch.setattr(hand_ins, "text_of", read)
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
    (classroom / "in" / "endless.proof").write_text(GOOD.replace(THIRD, STATED) + "proof have f(0) > 1 / 77 qed")
    (grade,) = api.grade(classroom / "sheet.proof", classroom / "in", options=Options(time_limit=2))
    assert {name: mark.credit for name, mark in grade.marks.items()} == {"first": 1, "main": 1, "third": 0}


def test_strict_grading_is_not_dodged_by_dropping_a_name(classroom: Path) -> None:
    (classroom / "sheet.proof").write_text(HEADER + "by todo")
    for name, text in {"cited": HEADER + "by h", "silent": HEADER, "unnamed": HEADER.replace("h: ", "")}.items():
        (classroom / "in" / f"{name}.proof").write_text(text)
    grades = api.grade(classroom / "sheet.proof", classroom / "in", options=Options(strict=True))
    assert [grade.marks["t"].verdict for grade in grades] == ["proved", "unproved", "changed"]


@pytest.fixture
def graded(tmp_path: Path):
    def grade(sheet: str, *answers: str):
        (tmp_path / "sheet.proof").write_text(sheet)
        for number, answer in enumerate(answers):
            (tmp_path / f"{number}.proof").write_text(answer)
        return api.grade(tmp_path / "sheet.proof", tmp_path)

    return grade


SQUARE = "theorem t {} given n: Nat shows n^2 + n >= 0 proof {} qed\n"
DIRECT = "have n^2 >= 0"
INDUCTIVE = "induction n base have 0^2 + 0 = 0 step calc (n + 1)^2 + (n + 1) = n^2 + n + 2 * n + 2 >= 2 * n + 2 by ih"
IDLE_INDUCTION = "induction n base step have (n + 1)^2 >= 0"


@pytest.mark.parametrize("terms", ["require induction", '"Prove by induction on n."'])
def test_a_required_method_must_carry_the_argument(graded, terms: str) -> None:
    grades = graded(
        SQUARE.format(terms, "todo"), *(SQUARE.format("", it) for it in (INDUCTIVE, DIRECT, IDLE_INDUCTION))
    )
    assert [(each.score, each.marks["t"].verdict) for each in grades] == [(1, "proved"), *[(0.5, "wrong method")] * 2]


@pytest.mark.parametrize("terms", ['"Prove by induction or otherwise."', '"Prove by induction." require nothing'])
def test_a_title_that_leaves_a_choice_requires_nothing(graded, terms: str) -> None:
    assert graded(SQUARE.format(terms, "todo"), SQUARE.format("", DIRECT))[0].score == 1


@pytest.mark.parametrize(
    ("size", "full"),
    [("small", [1, 0, 0, 0]), ("normal", [1, 1, 0, 0]), ("large", [1, 1, 1, 0]), ("any", [1, 1, 1, 1])],
)
def test_a_sheet_sets_the_size_of_a_step(graded, size: str, full: list[int]) -> None:
    claim = "theorem t given a, b: Real shows a^4 + b^4 + 1 > a^2 * b^2 proof {} qed"
    steps = ["(a^2 - b^2)^2 >= 0 have (a * b)^2 >= 0", "a^4 + b^4 >= 2 * a^2 * b^2 have (a * b)^2 >= 0"]
    steps += ["a^4 + b^4 + 1 / 2 > a^2 * b^2 + a^2 / (2 * a^2 + 2)", "a^2 >= 0"]
    grades = graded(f"setting sheet steps {size} {claim.format('todo')}", *(claim.format(f"have {it}") for it in steps))
    assert [each.score == 1 for each in grades] == full


@pytest.mark.parametrize(
    ("terms", "verdict"),
    [
        ("", "disallowed"),
        ("allow probability.union_bound", "proved"),
        ("allow probability_monotone", "proved"),
        ("allow probability forbid probability_monotone", "disallowed"),
    ],
)
def test_a_sheet_allows_and_forbids_results(graded, terms: str, verdict: str) -> None:
    claim = "theorem t {} given S: Type, D: Dist(S), A, B: Set(S) assume A subset B "
    claim += "shows Pr[s ~ D](s in A) < Pr[s ~ D](s in B) + 1 by "
    answer = "import probability " + claim.format("allow probability") + "probability_monotone"
    assert graded(claim.format(terms) + "todo", answer)[0].marks["t"].verdict == verdict


@pytest.mark.parametrize(("more", "verdict"), [("", "proved"), (", exp_tangent(x = a)", "unused reason")])
def test_a_known_fact_may_be_cited_where_it_is_needed(graded, more: str, verdict: str) -> None:
    claim = "theorem t given a, b: Int assume g: gcd(a, b) = 1 shows exists x, y in Int: 2 = x * a + y * b proof {} qed"
    steps = f"obtain u, v in Int where u * a + v * b = 1 by bezout, g{more} have 2 = (2 * u) * a + (2 * v) * b"
    assert graded(claim.format("todo"), claim.format(steps))[0].marks["t"].verdict == verdict


@pytest.mark.parametrize(("terms", "verdict"), [("", "proved"), ("forbid bezout", "too big")])
def test_a_forbidden_law_is_no_known_fact(graded, terms: str, verdict: str) -> None:
    claim = "theorem t {} given a, b: Int shows exists x, y in Int: 2 * gcd(a, b) = x * a + y * b proof {} qed"
    steps = "obtain u, v in Int where gcd(a, b) = u * a + v * b have 2 * gcd(a, b) = (2 * u) * a + (2 * v) * b"
    assert graded(claim.format(terms, "todo"), claim.format("", steps))[0].marks["t"].verdict == verdict


@pytest.mark.parametrize(
    ("terms", "message"),
    [("forbid markof", "did you mean markov"), ("steps huge", "one of: small"), ("points many", "one number")],
)
def test_a_slip_in_the_terms_is_refused(graded, terms: str, message: str) -> None:
    with pytest.raises(UnusableInput, match=message):
        graded(SQUARE.format(terms, "todo"), SQUARE.format("", DIRECT))


def test_a_value_must_be_right_worked_out_and_proved(graded) -> None:
    claim = "theorem t let c(m: Nat) = {} given n: Nat shows sum[i in 1..n](2 * i - 1) = c(n) proof {} qed"
    proof = "induction n base step calc sum[i in 1..n + 1](2 * i - 1) = c(n) + 2 * n + 1 by ih"
    answers = [("m^2", proof), ("m^2", "todo"), ("m^3", proof), ("sum[i in 1..m](2 * i - 1)", ""), ("todo", "todo")]
    grades = graded(claim.format("todo", "todo"), *(claim.format(*each) for each in answers))
    assert [each.score for each in grades] == [1, 0.25, 0, 0, 0]
    assert [each.marks["t"].verdict for each in grades[2:]] == ["refuted", "disallowed", "unproved"]


def test_the_lecturer_hears_of_every_doubtful_question(graded) -> None:
    sheet = """lemma given_away given x: Real shows x^2 >= 0 proof have x * x >= 0 qed
    theorem untrue given x: Real shows x^2 > 0 proof todo qed
    theorem trivial given x: Real assume x > 1 shows x > 0 proof todo qed
    theorem shipped given m: Nat shows sum[i in 1..m](i) = m * (m + 1) / 2
    theorem fair given x: Real shows x^2 + x + 1 > 0 proof todo qed"""
    grades = graded(sheet, sheet)
    assert (list(grades[0].marks), grades[0].score) == (["untrue", "trivial", "shipped", "fair"], 0)
    starts = ["given_away is not marked", "untrue cannot be answered", "trivial needs no", "shipped has its answer"]
    assert [remark[: len(start)] for remark, start in zip(grades.remarks, starts, strict=True)] == starts


def test_a_student_sees_the_lecturers_feedback_and_no_answer(run_verifier, tmp_path: Path) -> None:
    law = "theorem u points 3 given m: Nat shows sum[i in 1..m](i) = m * (m + 1) / 2 proof todo qed\n"
    (tmp_path / "sheet.proof").write_text(SQUARE.format("", "todo") + law)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/mine.proof").write_text(SQUARE.format("", DIRECT) + law.replace("todo", ""))
    (tmp_path / "in/notes.pdf").touch()
    written = ["--feedback", "in/out", "--csv", "in/marks.csv", "--gradescope", "results.json"]
    for _ in range(2):  # what the first run writes is no submission
        lecturer = run_verifier("grade", "sheet.proof", "in", *written)
    student = run_verifier("grade", "sheet.proof", "in/mine.proof")
    assert sorted(os.listdir(tmp_path / "in/out")) == ["mine.proof.feedback.txt", "notes.pdf.feedback.txt"]
    assert student.stdout.split() == (tmp_path / "in/out/mine.proof.feedback.txt").read_text(encoding="utf-8").split()
    assert "1 of 4 points" in student.stdout
    assert ("sum_of_integers" in lecturer.stderr, "sum_of_integers" in student.stdout + student.stderr) == (True, False)
    header, mine, _ = csv.reader((tmp_path / "in/marks.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (header[5:], mine[1], mine[5:]) == (["total points", "t points", "u points"], "0.25", ["1", "1", "0"])
    results = json.loads((tmp_path / "results.json").read_text())
    assert [(each["name"], each["score"], each["max_score"]) for each in results["tests"]] == [("t", 1, 1), ("u", 0, 3)]
    assert "notes.pdf" in results["output"]


def test_every_file_of_an_archive_is_accounted_for(run_verifier, tmp_path: Path) -> None:
    good, folder = SQUARE.format("", DIRECT), tmp_path / "in"
    (tmp_path / "sheet.proof").write_text(SQUARE.format("", "todo"))
    folder.mkdir()
    archives = {
        "one.ZIP": {"week/a.proof.txt": good, "__MACOSX/week/._a.proof": "?", "scan.pdf": ""},
        "two.zip": {"../../up.proof": good, "b.proof": "?", "inner.zip": ""},
        "bomb.zip": {"a.proof": " " * 5_000_000},
        "many.zip": dict.fromkeys((f"{n}.proof" for n in range(1001)), ""),
        "none.zip": {},
        "odd.zip": {"a.proof": good},
    }
    for name, members in archives.items():
        with ZipFile(folder / name, "w", ZIP_BZIP2 if name == "odd.zip" else ZIP_DEFLATED) as archive:
            for member, text in members.items():
                archive.writestr(member, text)
    (folder / "cut.zip").write_bytes((folder / "one.ZIP").read_bytes()[:50])
    (folder / ".DS_Store").touch()
    expected = {
        "bomb.zip": "too large",
        "cut.zip": "cannot be read",
        "many.zip": "too many files",
        "none.zip": "empty",
        "odd.zip": "plain zip",
        "one.ZIP": "",
        "one.ZIP/scan.pdf": "ends in .proof",
        "two.zip/../../up.proof": "",
        "two.zip/b.proof": "line 1",
        "two.zip/inner.zip": "inside an archive",
    }
    grades = api.grade(tmp_path / "sheet.proof", folder)
    assert [each.file for each in grades] == list(expected)
    assert all(
        why in it.first_fault and it.score == (not why) for it, why in zip(grades, expected.values(), strict=True)
    )
    run_verifier("grade", "sheet.proof", "in", "--feedback", "out")
    assert (sorted(os.listdir(tmp_path)), len(os.listdir(tmp_path / "out"))) == (["in", "out", "sheet.proof"], 10)


def test_an_unargued_question_gives_no_other_away(graded) -> None:
    first = "theorem a given x: Real shows x^2 + x + 2 > 0 proof {} qed {}\n"
    second = "theorem b given x: Real shows x^2 + x + 1 > 0 proof {} qed {}\n"
    sheet = first.format("todo", "") + second.format("todo", "")
    forward, backward = (
        first.format("", "") + second.format("have x^2 + x + 1 = (x + 1 / 2)^2 + 3 / 4", "by a"),
        second.format("", "") + first.format("", "by b"),
    )
    grades = graded(sheet, forward, backward)
    assert [[mark.credit for mark in each.marks.values()] for each in grades] == [[0, 0.5], [0, 0]]


def test_the_same_answer_on_other_lines_gets_its_own_comments(graded) -> None:
    answer = SQUARE.format("", "")
    grades = graded(SQUARE.format("", "todo"), answer, "\n\n" + answer, "\n" + answer)
    assert [each.marks["t"].comments[0].line for each in grades] == [1, 3, 2]
