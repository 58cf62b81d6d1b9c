"""Witnesses under hypotheses about all vectors, for matrices and for martingales: found if false, and never if true."""

import re
from functools import cache, partial
from itertools import product
from pathlib import Path

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.terms import subterms, unfolded
from verifier.proofs.check import check_item, contradiction
from verifier.proofs.side_goals import follows
from verifier.small_cases.cases import BRIEF, THOROUGH, SmallCases, evaluate
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.search.candidates import textbook_values
from verifier.small_cases.search.case import carrier
from verifier.small_cases.search.requirements import pose

TWINS = Path(__file__).with_name("twins.txt").read_text(encoding="utf-8")
NAMES = re.findall(r"^lemma (\w+)", TWINS, re.MULTILINE)
OUT_OF_REACH = {"noisy_descent"}  # it holds on every path of three tosses
loader = cache(Loader)


def item(text):
    return loader().load_text(f"lemma t {text}").items[0]


def cases_of(claim):
    return SmallCases(claim, partial(follows, claim, loader().foundation()))


def witness(text, steps=THOROUGH):
    claim = item(text)
    return cases_of(claim).test(claim.shows.term, claim.hypotheses, thorough=True, steps=steps).counterexample


@cache
def twins(side):
    return {each.name: each for each in loader().load_text(re.sub("«(.*?)¦(.*?)»", rf"\{side}", TWINS)).items}


def trial(claim, steps):
    """Of the first line of the proof, or else of the statement."""
    if not claim.proof:
        return cases_of(claim).test(claim.shows.term, claim.hypotheses, thorough=True, steps=steps)
    duty = next(step for step in check_item(claim, loader().foundation(), budget=0).steps if step.hole).obligations[-1]
    return cases_of(claim).test(duty.claim, duty.assumptions, thorough=True, steps=steps)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in OUT_OF_REACH])
def test_a_slip_gets_a_witness(name):
    assert trial(twins(1)[name], THOROUGH).counterexample


@pytest.mark.parametrize("name", NAMES)
def test_its_true_twin_is_tested_and_gets_none(name):
    found = trial(twins(2)[name], BRIEF)
    assert found.counterexample is None and found.held


# Each would pass a probe at a few points.
UNMET = [
    "f: Real -> Real assume forall x in Real: f(x) = x^2 assume forall x in Real: f(x) <= 10^6",
    "f: Real -> Real assume convex(f) and f(0) < f(1) and forall x in Real: f(x) <= 1000 + 10^6 * ind(x < 1000)",
    "I: Finite, f: Vec(I) -> Real assume forall x in Vec(I): norm(x)^2 / 10^6 <= f(x) <= norm(x) * 10",
    """I: Finite, x: Nat -> Vec(I), g: Vec(I) -> Vec(I) assume forall u in Vec(I), i in I: g(u)(i) >= 1
       assume forall t in Nat: x(t + 1) = x(t) + g(x(t)) and norm(x(t)) <= 1000""",
    """random d: Nat -> Real assume forall k in Nat: E[d(k + 1) | seq[j in 1..k](d(j))] = 0
       assume forall k in Nat: k >= 1 implies d(k)^2 = 1 assume forall k in Nat: k >= 3 implies d(k + 1) = d(k)""",
]


@pytest.mark.parametrize("header", UNMET)
def test_hypotheses_that_fail_only_far_away_are_not_met(header):
    assert witness(f"{'' if header.startswith('random') else 'given '}{header} shows false", 2 * BRIEF) is None


def test_a_tail_bound_that_fails_only_for_a_large_sample():
    found = witness("""given Z: Finite, D: Dist(Z), f: Z -> Real, n: Nat, t: Real
        assume n >= 1 and t > 0 and forall z in Z: 0 <= f(z) <= 1
        shows Pr[s ~ iid(D, n)](sum[i in 1..n](f(s(i))) / n - E[z ~ D](f(z)) >= t) <= 50 * exp(-4 * n * t^2)""")
    assert int(found.values["n"]) > 4


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        ("sum[i in 1..3](s(i))^2", "5/3"),
        ("card({i in 1..3 | s(i) = 1}) * max[i in 1..3](s(i))", "1"),
        ("sum[i in 1..3](i * s(i))", "2"),
        ("s(1) * sum[i in 1..3](s(i))", "5/9"),
        ("sum[i in 1..2](s(i))", "2/3"),
        ("sum[i in 1..3](sum[j in 1..3](ind(i < j) * s(i) * (1 - s(j))))", "2/3"),
    ],
)
def test_samples_are_sorted_only_where_their_order_cannot_matter(body, mean):
    assert evaluate(item(f"shows E[s ~ iid(bernoulli(1 / 3), 3)]({body}) = {mean}").shows.term).exact is True


@pytest.mark.parametrize(
    "type_",
    [
        "Real -> Real",
        "Vec(I) -> Real",
        "Vec(I) -> Vec(I)",
        "Nat -> Vec(I) -> Real",
        "(Vec(I), I) -> Vec(I)",
        "Set(Vec(I))",
    ],
)
def test_a_textbook_value_is_what_its_notation_says(type_):
    header = item(f"given I: Finite, f: {type_} shows true")
    (indices, f), problem = (entry.variable for entry in header.header), pose(header.shows.term, header.hypotheses)
    points = [f"(fun i in I: if i = z then {a} else {b})" for a, b in ((0, 1), (-3, 0.5), (1, -1))]
    calls = {
        "Real -> Real": [f"F({x})" for x in (-3, 0, 0.5, 2)],
        "Nat -> Vec(I) -> Real": [f"F({t})({x})" for t, x in enumerate(points)],
        "(Vec(I), I) -> Vec(I)": [f"F({x}, z)" for x in points],
        "Set(Vec(I))": [f"({x} in F)" for x in points],
    }.get(type_, [f"F({x})" for x in points])
    for candidate in textbook_values(f, problem, {indices: carrier(2)}):
        same = " and ".join(f"{call.replace('F', 'f')} = {call.replace('F', 'g')}" for call in calls)
        text = f"given I: Finite, f, g: {type_} instance I = {{1, 2}}, f = {candidate.text}, g = {candidate.text}"
        claim = item(f"{text} shows forall z in I: {same}")
        case = cases_of(claim).instance
        values = {**case.values, claim.header[1].variable: candidate.value}
        assert World(case.carriers, values, Budget(BRIEF), thorough=True).truth(claim.shows.term, BRIEF), candidate.text


def test_a_textbook_function_has_the_slope_and_convexity_that_it_claims():
    """Adding 0 hides what the function says of itself."""
    plain = "(fun x in Real: f(x) + 0 * x)"
    close = "abs(deriv(f, y) - (f(y + 1e-9) - f(y)) / 1e-9) < 1e-6"
    smooth = item(f"""given f: Real -> Real shows (convex(f) iff convex({plain})) and forall y in {{-2, 0, 1/3, 1, 3}}:
        if differentiable(f, y) then {close} else not differentiable({plain}, y)""")
    f = smooth.header[0].variable
    for candidate in textbook_values(f, pose(smooth.shows.term, ()), {}):
        if candidate.objective and not candidate.is_gradient:
            world = World({}, {f: candidate.value}, Budget(THOROUGH), thorough=True)
            assert world.truth(smooth.shows.term, THOROUGH), candidate.text


@pytest.mark.parametrize("name", ["psd", "positive_definite"])
def test_minors_agree_with_the_definition(name):
    for a, b, c in product((0, 1), (0, 1, 2), (-1, 0, 2)):
        entries = f"if i != j then {b} else if i = 1 then {a} else {c}"
        claim = item(
            f"given I: Finite, A: Mat(I, I) instance I = {{1, 2}}, A = fun i, j in I: {entries} shows {name}(A)"
        )
        cases = cases_of(claim)
        by_body = cases.evaluate(unfolded(claim.shows.term, f"foundation.{name}"))
        assert cases.evaluate(claim.shows.term).exact is by_body.exact is not None


@pytest.mark.parametrize(
    "defining",
    [
        "invertible(A) implies A * inverse(A) = identity(I) and inverse(A) * A = identity(I)",
        "u != 0 and A * u = 0 implies not invertible(A)",
        "det(identity(I)) = 1",
        "det(with_row(A, k, c * u + v)) = c * det(with_row(A, k, u)) + det(with_row(A, k, v))",
        "k != l implies det(with_row(with_row(A, k, u), l, u)) = 0",
    ],
)
def test_determinants_and_inverses_have_the_properties_that_define_them(defining):
    claim = item(f"""given I: Finite, A: Mat(I, I), u, v: Vec(I), k, l: I, c: Real
        let with_row(B: Mat(I, I), n: I, w: Vec(I)) = fun i, j in I: if i = n then w(j) else B(i, j)
        shows {defining}""")
    found = cases_of(claim).test(claim.shows.term, claim.hypotheses, thorough=True, steps=BRIEF)
    assert found.counterexample is None and found.sizes.startswith("sizes 1 to") and found.sizes != "sizes 1 to 2"


@pytest.mark.parametrize("name", ["det", "inverse", "psd", "gradient", "differentiable_at", "convex_function"])
def test_the_foundation_holds_of_what_is_evaluated_without_its_body(name):
    laws = [
        law
        for law in loader().foundation()
        if any(term.data == f"foundation.{name}" for term in subterms(law.statement))
    ]
    trials = [SmallCases(law).test(law.shows.term, law.hypotheses, thorough=False) for law in laws[-16:]]
    assert not any(each.counterexample for each in trials)
    assert sum(each.held for each in trials) > 3


@pytest.mark.parametrize(
    ("body", "is_smooth"),
    [("norm(x)^2", True), ("norm(x)", False), ("abs(x(a) * x(b))", None), ("exp(x(a)) * abs(x(b) - 1)", True)],
)
def test_partial_derivatives_alone_do_not_make_a_function_differentiable(body, is_smooth):
    claim = item(f"""given I: Finite, a, b: I instance I = {{1, 2}}, a = 1, b = 2
        shows differentiable(fun x in Vec(I): {body}, 0)""")
    found = cases_of(claim).evaluate(claim.shows.term)
    assert (found and found.exact) is is_smooth


def test_a_conditional_mean_on_an_outcome_without_chance_refutes_nothing():
    assert witness("random X, Y: Real assume X = 1 shows E[X | Y] = 1", BRIEF) is None


def test_vectors_and_matrices_are_shown_as_lists():
    found = witness("given I: Finite, A: Mat(I, I), x: Vec(I) assume psd(A) and A * x = 0 shows A = 0 or x = 0")
    listed = {each.name: each.listed for each in found.relevant}
    assert re.fullmatch(r"\[\[\S+, \S+\], \[\S+, \S+\]\]", listed["A"]) and re.fullmatch(r"\[\S+, \S+\]", listed["x"])


@pytest.mark.parametrize("curvature", ["mu >= 0", "mu > 0"])
def test_a_contradiction_far_away_needs_a_positive_curvature(curvature):
    claim = item(f"""given I: Finite, f: Vec(I) -> Real, g: Vec(I) -> Vec(I), mu, G: Real assume {curvature}
        assume forall x, y in Vec(I): f(y) >= f(x) + inner(g(x), y - x) + mu / 2 * norm(y - x)^2 and norm(g(x)) <= G
        shows true""")
    assert (contradiction(claim, loader().foundation()) is not None) == (curvature == "mu > 0")
