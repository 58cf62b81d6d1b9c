"""How hypotheses and citations are written makes no difference, and an open step says what is missing."""

from itertools import permutations

import pytest

from report.model import Verdict
from verifier import api
from verifier.options import Options

HYPOTHESES = ("log(x / y) > 1", "x > 0", "y > 0")
ADDITIVE = "given f: Real -> Real, a: Real assume h: forall x, y in Real: f(x * y) >= x"
LEMMA = """
axiom tame given f: Real -> Real, x: Real assume x > 3 assume x < 9 shows f(x) <= exp(x)
lemma t given g: Real -> Real, y: Real assume y > 3 shows {} by {}"""


def item(text):
    return api.check_text(text, options=Options(small_cases=False))["t"]


@pytest.mark.parametrize("joint", [" assume ", " and "])
@pytest.mark.parametrize("hypotheses", list(permutations(HYPOTHESES)), ids=range(6))
def test_order_and_splitting_make_no_difference(hypotheses, joint):
    assert item(f"lemma t given x, y: Real assume {joint.join(hypotheses)} shows x > 2 * y").verdict is Verdict.PROVED


def test_irrelevant_facts_make_no_difference():
    noise = " ".join(f"assume exp(z)^{k} >= log(1 + z^2) * sqrt(abs(z) + {k})" for k in range(1, 25))
    text = f"lemma t given x, y, z: Real {noise} assume {' and '.join(HYPOTHESES)} shows x > 2 * y"
    assert item(text).verdict is Verdict.PROVED


@pytest.mark.parametrize("values", ["x = a, y = 0", "y = 0"])
def test_a_fact_is_cited_at_values(values):
    assert item(f"lemma t {ADDITIVE} shows f(0) >= a by h({values})").verdict is Verdict.PROVED


def test_a_fact_is_not_cited_outside_its_range():
    text = "lemma t given f: Real -> Real assume h: forall x > 0: f(x) > 0 shows f(0) > 0 by h(x = 0)"
    assert item(text).verdict is Verdict.UNPROVED


def test_an_open_step_names_the_missing_hypothesis():
    assert "tame needs y < 9" in item(LEMMA.format("g(y) <= exp(y) + 1", "tame")).steps[-1].problem


def test_a_match_that_would_not_have_helped_is_not_blamed():
    assert "needs" not in item(LEMMA.format("g(y) >= exp(y)", "tame")).steps[-1].problem


def test_the_values_that_the_author_gave_are_always_answered_for():
    assert "tame needs y < 9" in item(LEMMA.format("g(y) >= exp(y)", "tame(f = g, x = y)")).steps[-1].problem
