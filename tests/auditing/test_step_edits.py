"""A false step gets the smallest edit that makes it provable, and nothing else does."""

import json

import pytest

from report.data import to_json
from report.failures import diagnosis
from report.model import StepEdit
from verifier import api
from verifier.options import Options

SUGGESTING = Options(suggest=True, jobs=1)
SQUARE = """lemma square given a, b: Real shows (a - b)^2 = (b - a)^2
proof
  calc (a - b)^2
       = a^2 + 2 * a * b + b^2  "Multiply out."
qed"""


def edit_of(text: str) -> StepEdit | None:
    outline = api.check_text(text, options=SUGGESTING).items[-1].outline
    return next((step.edit for step in outline if step.edit), None)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (SQUARE, "(a - b)^2 = a^2 - 2 * a * b + b^2"),
        ("lemma strict given x: Real shows x^2 > 0", "x^2 >= 0"),
        ("lemma turned given x: Real shows exp(x) <= 1 + x", "exp(x) >= 1 + x"),
        ("lemma factor given a, b: Real shows (a + b)^2 = a^2 + a * b + b^2", "(a + b)^2 = a^2 + 2 * a * b + b^2"),
        (
            "lemma index given n: Nat, f: Int -> Real shows true proof\n"
            "have last: sum[i in 1..n + 1](f(i)) = sum[i in 1..n](f(i)) + f(n)  # split\nqed",
            "sum[i in 1..n + 1](f(i)) = sum[i in 1..n](f(i)) + f(n + 1)",
        ),
        (
            "lemma later given x: Real shows true proof case x > 0 calc 2 * (x + 1) = 2 * x + 2 = x + x + 3\n"
            "case x <= 0 qed",
            "= x + x + 2",
        ),
    ],
)
def test_the_smallest_edit_is_offered(text: str, result: str) -> None:
    edit = edit_of(text)
    assert edit is not None and edit.result == result


def test_the_edit_is_shown_and_mends_the_proof() -> None:
    report = api.check_text(SQUARE, options=SUGGESTING)
    edit = next(step["edit"] for step in json.loads(to_json(report))["items"][0]["steps"] if step["edit"])
    assert (edit["line"], edit["column"], edit["old"], edit["new"]) == (4, 14, "+", "-")
    assert any("with `-` for `+`" in str(each) for each in diagnosis(report.items[0], report.by_id)[2])
    assert api.check_text(SQUARE.replace("a^2 + 2", "a^2 - 2")).ok


def test_a_step_that_is_far_from_true_gets_none() -> None:
    assert edit_of("lemma far given x, y: Real shows x * y = x + y") is None
