"""The exact evaluator, on closed expressions."""

import time
from fractions import Fraction
from functools import cache

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.signature import SIGNATURE
from verifier.logic.terms import Term
from verifier.small_cases.cases import evaluate
from verifier.small_cases.evaluation import evaluator, operators

loader = cache(Loader)


def formula(text: str, lets: str = "") -> Term:
    return loader().load_text(f"example it {lets} shows {text}").items[0].shows.term


def truth(text: str, lets: str = "") -> object:
    found = evaluate(formula(text, lets))
    return found and found.exact


def value(text: str, lets: str = "") -> object:
    found = evaluate(formula(f"({text}) = 0", lets).args[0])
    return found and (found.text if found.exact is None else found.exact)


TRUE_CLAIMS = [
    "0^0 = 1 and 2^(-2) = 1 / 4 and 8^(2 / 3) = 4 and floor(-1 / 2) = -1 and binomial(3, -1) = 0",
    "sqrt(9 / 4) = 3 / 2 and exp(0) = 1 and log(1) = 0 and arccos(1) = 0",
    "sqrt(2) * sqrt(3) = sqrt(6) and 1 / (sqrt(3) + sqrt(2)) = sqrt(3) - sqrt(2)",
    "log(2) + log(3) = log(6) and exp(1) * exp(2) = exp(3) and exp(log(5)) = 5 and log(exp(1 / 2)) = 1 / 2",
    "cos(pi) = -1 and cos(-7 * pi / 3) = 1 / 2 and 2 * arccos(0) = pi",
    "exp(2^(-40)) > 1 + 2^(-40) and 3.14159 < pi < 3.1416 and 2^(-2^27) > 0",
    "sum[i in 3..1](i) = 0 and prod[i in 1..5](i) = factorial(5) and min[x in {3, -2}](x) = -2",
    "card(subsets(1..5, 2)) = 10 and image[x in -1..1](x^2) = {0, 1} and card(Bool -> Bool) = 4",
    "len(seq[i in 1..-1](i)) = 0 and seq[i in 1..2](i) != seq[i in 1..3](i)",
    "card({n in Nat | 2 * n <= 7}) = 4 and card({z in (Nat, Nat) | fst(z) <= 2 and snd(z) <= 1}) = 6",
    "not finite(Nat) and not finite({x in Real | 0 < x < 1}) and finite(1..10^12) and 1 / 2 not in 0..1",
    "card({s in Seq(Bool) | len(s) <= 2}) = 7",
    "forall s in Seq(Bool): len(s) = 2 implies sum[i in 1..len(s)](ind(s(i))) <= 2",
    "forall n in Nat: n <= 30 implies sum[i in 1..n](i) = n * (n + 1) / 2",
    "forall x in Real, y in Real: 2 * x * y <= x^2 + y^2",
    "forall x in Real: exists y in Real: y > x",
    "exists x in Real: x^2 = 2",
    "forall n in Int: 2 * n != 1",
    "forall D in Dist(Bool): Pr[b ~ D](b) * Pr[b ~ D](not b) <= 1 / 4",
    "(fun n in Nat: n) = (fun n in Nat: abs(n))",
    "law[x ~ uniform(1..4)](ind(x > 1)) = bernoulli(3 / 4)",
    "E[x ~ uniform(1..2), y ~ uniform(1..x)](y) = 5 / 4 and Var[x ~ bernoulli(1 / 3)](x) = 2 / 9",
    "independent[s ~ iid(bernoulli(1 / 3), 3), i in 1..3](s(i))",
    "not independent[s ~ bernoulli(1 / 2), i in 1..2](s)",
    "E[x ~ weighted[x in 0..1](x)](1 / x) = 1",
    "0 * (1 / 0) = 0 and (1 / 0 > 0 or true) and not (1 / 0 > 0 and false)",
    "deriv(fun x in Real: x * exp(2 * x), 0) = 1 and deriv(fun x in Real: deriv(fun y in Real: y^3, x), 2) = 12",
    "deriv(fun x in Real: x * abs(x), 0) = 0 and deriv(fun x in Real: if x = 0 then 0 else x, 0) = 1",
    "not differentiable(fun x in Real: abs(x), 0) and not differentiable(fun x in Real: floor(x), 1)",
    "not differentiable(fun x in Real: ind(x = 0), 0) and deriv(fun x in Real: floor(x), 1 / 2) = 0",
    "E[d ~ simplex(1..3)](d(1)^2) = 1 / 6 and volume[d in simplex(1..4)](true) = 1 / 6",
    "Pr[d ~ simplex(1..3)](d(1) > d(2) and d(2) > d(3)) = 1 / 6 and Pr[d ~ simplex(1..2)](d(1) = 1 / 2) = 0",
]
OPEN_CLAIMS = [
    "1 / 0 = 0",
    "log(0) < 1",
    "sqrt(-1) >= 0",
    "0^(-1) = 0",
    "(-8)^(1 / 3) = -2",
    "arccos(2) >= 0",
    "factorial(-1) = 1",
    "sum[n in Nat](1) = 0",
    "max[n in 1..0](n) = 0",
    "seq[i in 1..2](i)(3) = 3",
    "E[x ~ weighted[x in 1..2](1)](x) = 3",
    "E[x ~ bernoulli(2)](x) = 2",
    "E[x ~ uniform(0..1)](1 / x) > 0",
    "deriv(fun x in Real: abs(x), 0) = 0",
    "deriv(fun x in Real: sqrt(x), 0) = 0",
    "deriv(fun x in Real: x + log(-1), 0) = 1",
    "integrable[d ~ simplex(1..2)](1 / d(1))",
    "forall x in Real: 1 / x != 0",
    "forall x in Real, y in Real: log(-abs(x)) = log(-abs(y))",
    "forall n in Nat: sum[i in 1..n](1 / i) <= 30",
    "forall f in Int -> Int: f(12345) != 54321",
    "cos(1)^2 + cos(1 + pi / 2)^2 = 1",
]


def test_every_operator_has_a_meaning() -> None:
    assert set(SIGNATURE) <= {*operators.OPERATORS, *evaluator.NOT_STRICT}


@pytest.mark.parametrize("claim", TRUE_CLAIMS)
def test_a_true_claim_and_its_negation(claim: str) -> None:
    assert (truth(claim), truth(f"not ({claim})")) == (True, False)


@pytest.mark.parametrize("claim", OPEN_CLAIMS)
def test_what_is_unspecified_or_out_of_reach_is_neither_true_nor_false(claim: str) -> None:
    assert truth(claim) is None


@pytest.mark.parametrize(
    "claim",
    [
        "sum[i in 1..10^12](1 / i) = 1",
        "9^9^9^9 = 1",
        "card(subsets(subsets(1..10))) = 1",
        "Pr[s ~ iid(uniform(1..100), 100)](true) = 1",
        "len(seq[i in 1..10^12](i)) = 1",
        "factorial(factorial(100)) = 1",
    ],
)
def test_a_vast_computation_is_refused_quickly(claim: str) -> None:
    term, started = formula(claim), time.process_time()
    assert evaluate(term) is None
    assert time.process_time() - started < 5


def test_values_are_shown_in_the_notation_of_the_language() -> None:
    assert [value(text) for text in ("1 / sqrt(8)", "log(9 / 2)", "cos(1)")] == [
        "1/4 * sqrt(2)",
        "-log(2) + 2 * log(3)",
        "≈0.540302",
    ]


THREE_POINTS = """
  let P(f: Int, w: Int) = if w = 2 then 1 / 4 else if f = 1 then 3 / 4 * ind(w = 1) else (1 + ind(w = 3)) / 4
  let D = weighted[f in 1..2]((3 - f) / 3)
  let v(t: Set(Int), f: Int) = sum[w in t](P(f, w))
  let Bias(F: Dist(Int), t: Set(Int)) = E[f ~ F](v(t, f)) - card(t) / 3
  let cosine(t: Set(Int)) = E[f ~ D](v(t, f)) / (sqrt(card(t)) * sqrt(sum[w in 1..3](E[f ~ D](P(f, w))^2)))
"""


@pytest.mark.parametrize(
    ("target", "bias", "set_bias", "chance", "bound", "cosine"),
    [
        ("{1}", "1/4", "1/6", "2/3", "7/6", "7 / sqrt(62)"),
        ("{2}", "-1/12", "-1/12", "0", "1/2", "3 / sqrt(62)"),
        ("{3}", "-1/6", "-1/12", "1/3", "1/3", "2 / sqrt(62)"),
        ("{1, 2}", "1/6", "1/12", "1", "5/3", "5 / sqrt(31)"),
        ("{1, 3}", "1/12", "1/12", "1", "3/2", "9 / (2 * sqrt(31))"),
        ("{2, 3}", "-1/4", "-1/6", "1/3", "5/6", "5 / (2 * sqrt(31))"),
    ],
)
def test_bias_on_three_points(target: str, bias: str, set_bias: str, chance: str, bound: str, cosine: str) -> None:
    expected = {
        f"Bias(D, {target})": bias,
        f"Bias(uniform(1..2), {target})": set_bias,
        f"integral[d in simplex(1..2)](Bias(weighted[f in 1..2](d(f)), {target}))": set_bias,
        f"Pr[f ~ D](v({target}, f) >= 1 / 2)": chance,
        f"(card({target}) / 3 + Bias(D, {target})) / (1 / 2)": bound,
        f"cosine({target}) - {cosine}": "0",
        f"sum[t in subsets(1..3, card({target}))](Bias(D, t))": "0",
    }
    assert {text: value(text, THREE_POINTS) for text in expected} == {k: Fraction(x) for k, x in expected.items()}


@pytest.mark.parametrize(
    ("rates", "shares"),
    [
        ("3/4 1/4", "2/3 1/2 1/6"),
        ("1 0", "7/12 1/2 1/3"),
        ("3/4 1/4 0", "8/27 1/6 1/54"),
        ("1 0 0", "49/144 1/4 1/9"),
        ("1 1 0", "119/144 3/4 5/9"),
        ("1 1/2 0", "47/72 1/2 2/9"),
    ],
)
def test_the_share_of_the_simplex_with_a_given_bias(rates: str, shares: str) -> None:
    mix = " + ".join(f"{rate} * d({f})" for f, rate in enumerate(rates.split(), 1))
    whole = f"d in simplex(1..{len(rates.split())})"
    found = [value(f"volume[{whole}]({mix} - 1/3 >= {q}) / volume[{whole}](true)") for q in ("1/12", "1/6", "1/3")]
    assert found == [Fraction(share) for share in shares.split()]


@pytest.mark.parametrize(("m", "expected"), [(1, "1/4"), (2, "9/32"), (3, "125/432")])
def test_the_mean_risk_of_a_learner_that_fits_its_sample(m: int, expected: str) -> None:
    lets = f"let C = 1..{2 * m} let wrong(T: Seq(Int), B: Set(Int)) = card(B \\ image[i in 1..{m}](T(i))) / card(C)"
    assert value(f"E[B ~ uniform(subsets(C))](E[T ~ iid(uniform(C), {m})](wrong(T, B)))", lets) == Fraction(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pr[s ~ iid(bernoulli(1/2), 4)](abs(sum[i in 1..4](s(i)) / 4 - 1/2) >= 1/2)", "1/8"),
        ("Pr[s ~ iid(bernoulli(1/2), 10)](abs(sum[i in 1..10](s(i)) / 10 - 1/2) >= 3/10)", "7/64"),
        ("E[y ~ uniform({-1, 1}), z ~ uniform({-1, 1})](((if z = 1 then 2 else -1) - y)^2)", "7/2"),
        ("ceil(log(2 / (1/4)) / (1/2))", "5"),
        ("sum[i in 0..9](binomial(100, i))", "2105598691396"),
        ("floor(10^12 * (1 - 42950 / 2^32)^(10^6))", "45394203"),
        ("deriv(fun u in Real: deriv(fun v in Real: -v / 2 + log((1 + exp(v)) / 2), u), 0)", "1/4"),
    ],
)
def test_other_known_values(text: str, expected: str) -> None:
    assert value(text) == Fraction(expected)
