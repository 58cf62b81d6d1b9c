"""Functions that hypotheses define, and numbers that equations define: only false claims about them are refuted."""

import json
from functools import partial

import pytest

from report.data import to_json
from report.failures import diagnosis
from verifier.api import check_text
from verifier.elaboration.loader import Loader
from verifier.proofs.side_goals import follows
from verifier.small_cases.cases import BRIEF, SmallCases, evaluate

# The hypotheses, a term, and the one value that they allow it.
DETERMINED = [
    ("f: Real -> Real assume forall x in Real: f(2 * x + 1) = x^2", "f(7)", 9),
    ("f: (Real, Real) -> Real assume forall x in Real, y != 0: f(y, x) = x / y", "f(2, 6)", 3),
    ("f: Int -> Real assume forall n in Int: f(3 * n) = n assume f(1) = 5", "f(6) + f(1)", 7),
    ("f: Real -> Real assume (forall x <= 0: f(x) = -x) and (forall x >= 0: f(x) = x^2)", "f(-2) + f(3)", 11),
    ("f, g: Real -> Real assume forall x in Real: g(f(x)) = x and f(x) = x^3 + 1", "g(-7)", -2),
    (
        "f, g: Real -> Real assume forall x in Real: g(f(x)) = x and f(g(x)) = x assume g(1) = 4 and g(4) = 7",
        "f(f(7))",
        1,
    ),
    ("f: Real -> Real assume forall x > 0, y > 0: f(x * y) = f(x) / y assume f(2) = 6", "f(4)", 3),
    ("s: (Nat, Nat) -> Nat assume forall a, b in Nat: s(a, b) = a^b + 1", "s(2, 3)", 9),
    ("S: Set(Int) assume forall n in Int: n in S iff n^2 < 10", "card(S)", 7),
    ("a: Nat -> Real assume forall n in Nat: a(n + 2) = a(n + 1) + a(n) assume a(5) = 5 and a(6) = 8", "a(2)", 1),
    ("a: Nat -> Real assume a(0) = 1 assume forall n in Nat: a(n + 1) = sum[k in 0..n](a(k))", "a(6)", 32),
    (
        "a: Nat -> Int assume a(1) = 1 assume forall n in Nat | n > 0: a(2 * n) = a(n) + 1 and a(2 * n + 1) = 3 * a(n)",
        "a(5)",
        6,
    ),
    ("a: Int -> Real assume a(0) = 1 assume forall n in Int: a(n + 1) = a(n) + 2", "a(-3)", -5),
    (
        "c: (Nat, Nat) -> Nat assume forall n, k in Nat: c(n + 1, k + 1) = c(n, k) + c(n, k + 1) "
        "assume forall n in Nat: c(n, 0) = 1 and c(0, n + 1) = 0",
        "c(5, 2)",
        10,
    ),
    ("x, y: Real assume x > 0 and y > 0 and log(x * y^3) = 5 and log(x^2 * y) = 5", "log(x * y)", 3),
    ("x: Real, n: Int assume x^3 = -45 and n < x < n + 1", "n", -4),
    ("n: Nat assume sum[k in 1..n](floor(log2(k))) = 264", "n", 64),
]
# No values meet these.
IMPOSSIBLE = [
    "f: Real -> Real assume (forall x <= 1: f(x) = x) and (forall x >= 1: f(x) = 2 * x)",
    "f: Nat -> Nat assume forall n in Nat: f(n) = 5 - n",
    "f: Int -> Int assume forall n in Int: f(n) = n / 2",
    "f: Int -> Int assume forall n in Int: f(n) = 2^n",
    "a: Nat -> Nat assume a(0) = 50 assume forall n in Nat: a(n + 1) = a(n) - 1",
    "a: Nat -> Real assume forall n in Nat: a(n) = a(n) + n",
    "f: Real -> Real assume forall x in Real: f(x^2) = x",
    "f: Real -> Real assume forall x, y in Real: f(x + y) = x",
    "f: Real -> Real assume forall x in Real: x^2 <= f(x) <= 1000 * x + 10^6",
    "x: Real assume exp(x) = x + 1 - 1e-80",
    "x: Real assume exp(x) = 3 and x^2 = log(3)^2 + 1e-50",
]


def trial(header, claim, **effort):
    loader = Loader()
    item = loader.load_text(f"lemma t given {header} shows {claim}").items[0]
    cases = SmallCases(item, partial(follows, item, loader.foundation()))
    return cases.test(item.shows.term, item.hypotheses, thorough=True, **effort)


@pytest.mark.parametrize(("header", "term", "value"), DETERMINED)
def test_a_wrong_value_is_refuted_with_the_right_one(header, term, value):
    found = trial(header, f"{term} = {value} + 1").counterexample
    assert float(found.sides[0].strip("≈")) == value
    assert trial(header, f"{term} = {value}", steps=BRIEF).counterexample is None


@pytest.mark.parametrize("header", IMPOSSIBLE)
def test_a_definition_never_makes_impossible_hypotheses_look_met(header):
    assert trial(header, "false", steps=BRIEF).counterexample is None


def test_a_ratio_of_logarithms_is_exact():
    item = Loader().load_text("lemma t shows log(8) / log(2) = 3 and log(6) / log(2) > 2.58").items[0]
    assert evaluate(item.shows.term).exact is True


UNTESTABLE = """
lemma t
  given D: Dist(Real), a, b: Real
  assume no_atoms: forall A in Set(Real): finite(A) implies Pr[x ~ D](x in A) = 0
  assume order: a <= b
  shows a <= b
proof
  have Pr[x ~ D](x < a) = Pr[x ~ D](x <= a)^2  by no_atoms
  have a^2 <= b^2  by order
qed
"""


def test_a_step_that_no_case_reaches_is_untested_and_a_doubt_changes_no_verdict():
    report = check_text(UNTESTABLE)
    item = report["t"]
    doubted, untested = item.failures
    assert (item.verdict, item.witness, item.culprit) == ("unproved", None, doubted)
    assert (doubted.place.line, untested.place.line, untested.failure.doubt) == (9, 8, None)
    assert doubted.failure.untested and doubted.failure.cases_met == 0
    assert doubted.failure.doubt.values == {"a": "-1", "b": "0"}
    said = [detail for detail in diagnosis(item, {})[2] if isinstance(detail, str)]
    assert {"untested", "doubt"} <= {line.partition(":")[0] for line in said}
    data = json.loads(to_json(report))["items"][0]
    first = data["steps"][data["failures"][0]]
    assert (first["witness"], first["doubt"]["sides"]) == (None, ["1", "0"])
    assert first["tested"] == {"untested": True, "met": 0, "held": 0}


def test_an_open_step_says_how_many_cases_held():
    item = check_text("lemma t given n: Nat shows n <= n + 1 proof have n^2 >= 0 by todo qed")["t"]
    assert item.culprit.failure.cases_met >= item.culprit.failure.cases_held > 3
    assert not item.culprit.failure.untested
