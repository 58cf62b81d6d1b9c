"""Limits, series, integrals and distributions with infinite support: their values, and witnesses about them."""

import re
from functools import cache
from pathlib import Path

import pytest

from verifier.elaboration.loader import Loader
from verifier.small_cases.cases import BRIEF, THOROUGH, SmallCases, evaluate

loader = cache(Loader)


def truth(text: str) -> object:
    found = evaluate(loader().load_text(f"example it shows {text}").items[0].shows.term)
    return found and found.exact


N, X = "n in Nat to infinity", "x in Real to"
LIMITS = [
    f"lim[{N}]((2 * n + 1) / (n + 3)) = 2 and lim[{N}]((1 + 3 / n)^n) = exp(3) and lim[{N}](n^(1 / n)) = 1",
    f"lim[{N}](sqrt(n^2 + n) - n) = 1 / 2 and lim[{N}](n / factorial(n)^(1 / n)) = exp(1)",
    f"lim[{N}](binomial(2 * n, n) * sqrt(n) / 4^n) = 1 / sqrt(pi) and lim[{N}](floor(n / 3) / n) = 1 / 3",
    f"lim[{N}](n^20 * (-9 / 10)^n) = 0 and lim[{N}](sin(n) / n) = 0 and lim[{N}](log(log(n)) / log(n)) = 0",
    f"not converges[{N}]((-1)^n) and not converges[{N}](cos(pi * n / 3)) and not converges[{N}](ind(even(n)))",
    f"tends[{N}](log(n), infinity) and not tends[{N}]((-2)^n, infinity) and tends[{N}](n - n^2, -infinity)",
    f"lim[{X} 0]((exp(x) - 1) / x) = 1 and lim[{X} 0]((x - sin(x)) / x^3) = 1 / 6 and lim[{X} 0](tan(x) / x) = 1",
    f"not converges[{X} 0](abs(x) / x) and not converges[{X} 0](sin(1 / x)) and tends[{X} 0](x * sin(1 / x), 0)",
    f"lim[x in (0, 1) to 0](x^x) = 1 and lim[x in (0, 1) to 1](floor(x)) = 0 and lim[{X} -infinity](exp(x)) = 0",
    f"bigO[{N}](3 * n^2 + n * log(n), n^2) and not bigO[{N}](n * log(n), n) and not bigO[{N}](1, 1 + (-1)^n)",
    f"eventually[{N}](n^10 < (11 / 10)^n) and not eventually[{N}](mod(n, 3) != 1)",
    "tends[n in Nat to 3](n, 7) and tends[n in 1..5 to infinity](n, 7) and tends[x in [0, 1] to 2](x, 7)",
    "continuous(fun x in Real: abs(x), 0) and not continuous(fun x in Real: floor(x), 1)",
    f"exists l in Real: tends[{N}]((3 * n + 1) / (2 * n), l)",
    f"forall x in (0, 1]: tends[{N}](n * ind(n * x <= 1), 0)",
    f"lim[{N}](integral[x in (0, 1]](n * ind(n * x <= 1))) = 1 and lim[{N}](integral[x in [0, 1]](n * x^n)) = 1",
    f"lim[{N}](sum[k in 1..n](k^2 / n^3)) = 1 / 3 and lim[{N}](sum[k in 0..n](2^(-k))) = 2",
    f"lim[{N}](sum[k in 1..n](1 / k) / log(n)) = 1 and lim[{N}](sum[k in 1..n](1 / k^2)) = pi^2 / 6",
    f"not converges[{N}](sum[k in 0..n]((-1)^k)) and lim[{N}](sum[k in 1..n](1 / sqrt(k)) / sqrt(n)) = 2",
    f"lim[{N}](lim[m in Nat to infinity](n / (n + m))) = 0 and lim[m in Nat to infinity](lim[{N}](n / (n + m))) = 1",
    f"0.577 < lim[{N}](sum[k in 1..n](1 / k) - log(n)) < 0.578 and lim[{N}](n * sum[k in Nat | k > n](1 / k^2)) = 1",
    f"0.693 < lim[{N}](sum[k in n..2 * n](1 / k)) < 0.694 and not tends[{N}](sum[k in 1..n]((-1)^k / k), log(2))",
    f"0.499 < lim[{N}](prod[k in 2..n](1 - 1 / k^2)) < 0.501 and lim[{N}](prod[k in 1..n](1 / 2)) = 0",
    "sup[n in Nat](n / (n + 1)) = 1 and sup[n in Nat](n^2 / 2^n) = 9 / 8 and sup[n in Nat]((-1)^n / (n + 2)) = 1 / 2",
    "sup[x in [0, infinity)](x * exp(-x)) = exp(-1) and sup[x in (0, 1)](-x * log(x)) = exp(-1)",
    "sup[x in Real](x / (1 + x^2)) = 1 / 2 and not (exists C in Real: forall n in Nat: sum[k in 1..n](1 / k) <= C)",
]
SERIES = [
    "sum[n in Nat](0) = 0 and sum[n in Nat]((-1 / 2)^n) = 2 / 3 and sum[n in Int](2^(-abs(n))) = 3",
    "sum[n in Nat](n^2 / 3^n) = 3 / 2 and sum[n in Nat](0^n) = 1 and sum[n in Nat | odd(n)](2^(-n)) = 2 / 3",
    "sum[n in Nat](2^n / factorial(n)) = exp(2) and sum[n in Nat](n / factorial(n + 1)) = 1",
    "sum[n in Nat | n >= 1](1 / (n * (n + 1))) = 1 and sum[n in Nat](1 / (n + 1)^2) = pi^2 / 6",
    "2.61 < sum[n in Nat | n >= 1](n^(-3 / 2)) < 2.62 and 0.3678 < sum[n in Nat]((-1)^n / factorial(n)) < 0.3679",
    "not summable[n in Nat](1 / (n + 1)) and not summable[n in Nat]((-1)^n / (n + 1)) and not summable[n in Int](2^n)",
    "summable[n in Nat | n >= 2](1 / (n * log(n)^2)) and not summable[n in Nat | n >= 2](1 / (n * log(n)))",
    "summable[n in Nat](factorial(n) / n^n) and summable[n in Nat](cos(n) / 2^n) and summable[n in 1..3](1 / 0)",
    "not summable[x in [0, 1]](x) and not summable[s in Seq(Bool)](1 / (1 + len(s)))",
    "not summable[z in (Nat, Nat)](2^(-fst(z))) and sum[i in Nat](sum[j in 0..i](2^(-i))) = 4",
    "not summable[n in Nat | exists k in Nat: n = 3 * k](1 / (n + 1))",
    "sum[i in 1..10^12](i) = 10^12 * (10^12 + 1) / 2",
]
INTEGRALS = [
    "integral[x in [1, 2]](x^2) = 7 / 3 and integral[x in [2, 1]](x) = 0 and integral[x in [-1, 2]](abs(x)) = 5 / 2",
    "integral[x in [0, infinity)](x^3 * exp(-2 * x)) = 3 / 8 and integral[x in Real](exp(-x^2 / 2)) = sqrt(2 * pi)",
    "integral[x in (0, 1]](log(x)) = -1 and integral[x in (0, 1]](1 / sqrt(x)) = 2",
    "integral[x in [0, 1]](1 / (x + 1)) = log(2) and integral[x in Real](1 / (1 + x^2)) = pi",
    "integral[x in [0, pi]](x * sin(x)) = pi and integral[x in [0, 3]](floor(x)) = 3",
    "integral[x in (0, infinity)](exp(-x) / sqrt(x)) = sqrt(pi)",
    "1.5707 < integral[x in [-1, 1]](sqrt(1 - x^2)) < 1.5709 and 0.946 < integral[x in (0, 1]](sin(x) / x) < 0.9461",
    "1.812 < integral[x in Real](exp(-x^4)) < 1.813",
    "0.596 < integral[x in [0, infinity)](exp(-x) / (1 + x)) < 0.597",
    "not integrable[x in [-1, 1]](1 / x^2) and not integrable[x in [1, infinity)](1 / x)",
    "not integrable[x in Real](x / (1 + x^2)) and not integrable[x in [0, pi]](tan(x))",
    "integral[x in [0, 1]](integral[y in [0, x]](x * y)) = 1 / 8",
    "almost_everywhere[x in Real](x^2 != 2) and not almost_everywhere[x in [0, 1]](exp(x) > 2)",
    "deriv(fun x in Real: integral[t in [0, x]](t^2), 2) = 4",
]
DISTRIBUTIONS = [
    "E[x ~ normal(1, 2)](exp(3 * x)) = exp(12) and Var[x ~ normal(1, 2)](x) = 2 and Pr[x ~ normal(1, 2)](x != 0) = 1",
    "Pr[x ~ normal(0, 1)](x > 0) = 1 / 2 and 0.1586 < Pr[x ~ normal(0, 1)](x >= 1) < 0.1587",
    "Pr[x ~ exponential(2)](x > 3 | x > 1) = exp(-4) and not integrable[x ~ exponential(2)](exp(2 * x))",
    "Var[x ~ laplace(1, 3)](x) = 18 and E[x ~ uniform([1, 3])](x^2) = 13 / 3",
    "Var[k ~ poisson(3 / 2)](k) = 3 / 2 and Pr[k ~ poisson(2)](k >= 1) = 1 - exp(-2)",
    "E[k ~ geometric(1 / 3)](k) = 3 and E[k ~ geometric(1)](k) = 1 and E[k ~ binomial_law(4, 1 / 4)](k) = 1",
    "not integrable[k ~ weighted[k in Nat | k >= 1](1 / (k * (k + 1)))](k)",
    "E[x ~ density[x in [0, 1]](2 * x)](x) = 2 / 3 and not integrable[x ~ density[x in [1, infinity)](1 / x^2)](x)",
    "Pr[x ~ exponential(1), y ~ exponential(2)](x < y) = 1 / 3",
    "E[x ~ uniform([0, 1]), y ~ uniform([0, x])](y) = 1 / 4",
    "not integrable[x ~ uniform([0, 1]), y ~ uniform({-1, 1})](y / x)",
    "law[x ~ normal(0, 1)](2 * x) != normal(0, 2) and normal(0, 1) != normal(0, 2) and poisson(1) = poisson(1)",
    "E[s ~ iid(uniform([0, 1]), 2)](max(s(1), s(2))) = 2 / 3",
    "not independent[x ~ normal(0, 1)](x, x^2)",
]
# Each is unspecified, or true and out of reach.
OPEN_CLAIMS = [
    "sum[n in Nat]((-1)^n) = 1 / 2",
    "sum[n in Nat]((-1)^n / (n + 1)) > 0",
    "sum[n in Nat](1 / n^2) > 0",
    f"lim[{N}]((-1)^n) <= 1",
    "lim[n in Nat to 3](n) = 3",
    f"converges[{N}](2 + cos(n))",
    f"tends[{X} 0](sqrt(x), 0)",
    "sup[x in (0, 1)](1 / x) >= 0",
    "integral[x in [-1, 1]](1 / x^2) = -2",
    "integral[x in Real](x) = 0",
    "integral[x in [-1, 1]](log(x)) < 0",
    "integral[x in (0, infinity)](sin(x) / x) > 0",
    "E[x ~ exponential(1)](exp(2 * x)) = -1",
    "E[x ~ normal(0, 0)](x) = 0",
    "E[x ~ density[x in [0, 1]](x)](1) = 1 / 2",
    "E[k ~ weighted[k in Nat](2^(-k))](1) = 2",
    "E[x ~ uniform([0, 1]), y ~ uniform({-1, 1})](y / x) = 0",
]


@pytest.mark.parametrize("claim", [*LIMITS, *SERIES, *INTEGRALS, *DISTRIBUTIONS])
def test_a_true_claim_is_found_true(claim: str) -> None:
    assert {part: truth(part) for part in claim.split(" and ")} == dict.fromkeys(claim.split(" and "), True)


@pytest.mark.parametrize("claim", OPEN_CLAIMS)
def test_what_has_no_value_or_is_out_of_reach_stays_unknown(claim: str) -> None:
    assert truth(claim) is None


@pytest.mark.parametrize(
    ("step", "limit"),
    [("x(n - 1) / 2 + 3", "6"), ("-x(n - 1) / 3 + 2^(-n)", "0"), ("x(n - 1) + 1 / (n * (n + 1))", "6")],
)
def test_the_limit_of_a_linear_recursion(step: str, limit: str) -> None:
    text = f"define x(n: Nat): Real = if n = 0 then 5 else {step}\nexample it shows lim[{N}](x(n)) = {limit}"
    assert evaluate(loader().load_text(text).items[-1].shows.term).exact is True


def test_no_true_statement_is_refuted() -> None:
    module = loader().read_path(Path(__file__).with_name("true_analysis.proof"))
    assert len(module.items) == 30
    for item in module.items:
        cases = SmallCases(item)
        trials = [
            cases.test(claim.term, item.hypotheses, thorough=True, steps=BRIEF)
            for claim in (*item.shows.conditions, item.shows)
        ]
        assert trials[-1].met and not any(trial.counterexample for trial in trials), item.name


@pytest.mark.parametrize(
    ("text", "values", "reason"),
    [
        (
            f"given a: Nat -> Real assume tends[{N}](a(n), 0) shows summable[n in Nat](a(n))",
            {"a": "fun n in Nat: 1 / (n + 1)"},
            "the absolute values of the terms add up to infinity",
        ),
        (f"shows tends[{N}](integral[x in (0, 1]](n * ind(n * x <= 1)), 0)", {}, "the limit is 1"),
        (f"shows converges[{N}]((-1)^n)", {}, "there is no limit: along one path it is 1, and along another -1"),
    ],
)
def test_a_witness_says_why(text: str, values: dict[str, str], reason: str) -> None:
    item = loader().load_text(f"lemma it {text}").items[0]
    found = SmallCases(item).test(item.shows.term, item.hypotheses, thorough=True).counterexample
    assert (found.values, found.reason) == (values, reason)


@pytest.mark.parametrize("file", ["slips.proof", "more_slips.proof"])
def test_each_slip_has_a_witness(file: str) -> None:
    path = Path(__file__).with_name(file)
    items = {item.name: item for item in loader().read_path(path).items}
    expected = re.findall(r"# expect: (refuted|undefined)\nlemma (\w+)", path.read_text(encoding="utf-8"))
    assert len(expected) >= 29
    for verdict, name in expected:
        item, cases = items[name], SmallCases(items[name])
        claims = [item.shows] if verdict == "refuted" else item.shows.conditions
        trials = (
            cases.test(claim.term, item.hypotheses, thorough=True, steps=steps)
            for steps in (BRIEF, THOROUGH)
            for claim in claims
        )
        assert any(trial.counterexample for trial in trials), name
