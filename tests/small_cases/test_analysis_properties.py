"""Seeded random limits, series and integrals, against mpmath's numerical reading of the same text."""

from collections.abc import Callable
from functools import cache
from random import Random

import mpmath
import pytest
from flint import ctx

from verifier.elaboration.loader import Loader
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import PRECISION, enclosure
from verifier.small_cases.evaluation.symbolic import Expr

loader = cache(Loader)
NAMES = {"exp": mpmath.exp, "log": mpmath.log, "sqrt": mpmath.sqrt, "cos": mpmath.cos, "floor": mpmath.floor}
NAMES |= {"ind": int, "factorial": mpmath.factorial, "pi": mpmath.pi, "one": mpmath.mpf(1)}
CUTS = (-2, -1, 0, 0.5, 1, 2, 3)  # the only places at which a generated integrand is not smooth
ROUNDS = 30


def exact(text: str, *, is_claim: bool = False) -> object:
    """The evaluator's answer, or None."""
    term = loader().load_text(f"example it shows {text if is_claim else f'({text}) = 0'}").items[0].shows.term
    world = World({}, {}, Budget(400_000), thorough=True)
    with ctx.workprec(PRECISION), world.budget.at_most(400_000):
        found = world.value(term if is_claim else term.args[0])
        return None if type(found) is Expr else found if is_claim else enclosure(found)
    return None


def numerical(text: str) -> Callable[[object], mpmath.mpf]:
    return eval("lambda x: " + text.replace("^", "**").replace("(1 /", "(one /").replace("-1 /", "-one /"), NAMES)


def agrees(ball, estimate: mpmath.mpf, tolerance: float = 1e-6) -> bool:
    return abs(float(ball.mid()) - float(estimate)) <= float(ball.rad()) + tolerance * (1 + abs(float(estimate)))


def combination(rng: Random, parts: list[str], depth: int) -> str:
    if not depth:
        return "(" + rng.choice(parts).format(c=rng.choice(("(1 / 2)", "1", "2")), k=rng.choice((1, 2, 3))) + ")"
    left, right = (combination(rng, parts, rng.randrange(depth)) for _ in range(2))
    return f"({left} {rng.choice('+-**')} {right})"


ANYWHERE = ["{c}", "x^{k}", "x - {c}", "abs(x - {c})", "ind(x > {c})", "ind(x^2 <= 4)", "max(x, 1)", "1 / (1 + x^2)"]
ANYWHERE += ["cos({k} * x)", "sqrt(abs(x))", "log(2 + abs(x))", "exp(-x^2)", "1 / (abs(x) + {c})^{k}", "min(x^2, 1)"]
RANGES = {
    ("[-1, 2]", -1, 2): ["1", "exp(x)", "floor(x)", "1 / (x + 2)", "sqrt(x + 1)"],
    ("(0, 1)", 0, 1): ["log(x)", "1 / sqrt(x)", "log(1 - x)", "sqrt(1 - x^2)"],
    ("[1, infinity)", 1, mpmath.inf): ["exp(-x)", "exp(-2 * x) * x", "exp(-x^2 / 2)", "exp(-x^3)"],
    ("Real", -mpmath.inf, mpmath.inf): ["exp(-abs(x))", "exp(-(x - 1)^2 / 2)", "exp(x - x^2)"],
}


@pytest.mark.parametrize(("domain", "low", "high"), RANGES)
def test_integrals(domain: str, low: float, high: float) -> None:
    rng, found = Random(domain), 0
    for _ in range(ROUNDS // 2):
        body = f"{combination(rng, ANYWHERE, 2)} * ({rng.choice(RANGES[domain, low, high])})"
        if (ball := exact(f"integral[x in {domain}]({body})")) is not None:
            found += 1
            points = [max(low, -40), *(cut for cut in (-20, -8, *CUTS, 8, 20) if low < cut < high), min(high, 40)]
            assert agrees(ball, mpmath.quad(numerical(body), points)), body
            assert exact(f"integrable[x in {domain}]({body})", is_claim=True) is not False, body
    assert found >= ROUNDS // 3


TERMS = ["{c}", "x^{k}", "x - {k}", "(-1)^x", "ind(x > {k})", "1 / (x + {k})", "abs(x - 2)", "floor(x / {k})"]
TERMS += ["sqrt(x)", "log(x + 1)", "cos(pi * x / {k})", "cos(x)", "min(x, 3)", "1 / (1 + x^2)"]
DECAYS = ["(1 / 2)^x", "(-1 / 3)^x", "2^x / factorial(x)", "1 / factorial(x + 1)", "exp(-x^2)", "exp(-x) / (x + 1)"]


def test_series() -> None:
    rng, found = Random(1), 0
    for _ in range(2 * ROUNDS):
        body, first = f"{combination(rng, TERMS, 2)} * ({rng.choice(DECAYS)})", rng.randrange(3)
        if (ball := exact(f"sum[x in Nat | x >= {first}]({body})")) is not None:
            found += 1
            assert agrees(ball, sum(numerical(body)(mpmath.mpf(n)) for n in range(first, 90))), body
        assert exact(f"summable[x in Nat]({body})", is_claim=True) is not False, body
    assert found >= 1.5 * ROUNDS


def test_slow_series_and_tails() -> None:
    rng, found = Random(2), 0
    parts = ["1 / (x + {k})", "1 / (2 * x + 1)", "{k} / x", "x / (x + {c})", "1 / (1 + x^2)", "1 / (x + {c})^2"]
    for _ in range(ROUNDS):
        body = f"{combination(rng, parts, 2)} * {combination(rng, parts, 1)}"
        term = numerical(body)
        with mpmath.workdps(60):
            converges = abs(term(mpmath.mpf(10) ** 20)) < mpmath.mpf(10) ** -30
        assert exact(f"summable[x in Nat | x >= 1]({body})", is_claim=True) in (converges, None), body
        assert exact(f"integrable[x in [1, infinity)]({body})", is_claim=True) in (converges, None), body
        for form, estimate in (("sum[x in Nat | x >= 1]", mpmath.nsum), ("integral[x in [1, infinity)]", mpmath.quad)):
            if (ball := exact(f"{form}({body})")) is not None:
                found += 1
                assert converges and agrees(ball, estimate(term, [1, mpmath.inf])), body
    assert found >= ROUNDS // 2


FAR = ["{c}", "x^{k}", "1 / x", "sqrt(x^2 + {k} * x)", "log(x + {c}) - log(x)", "exp({c} / x)", "(1 + {c} / x)^x"]
FAR += ["cos({k} / x)", "x / (x + {c})", "sqrt(x + {k}) - sqrt(x)", "abs({k} - x)", "x^(1 / x)", "x * log(1 + 1 / x)"]


@pytest.mark.parametrize("place", ["in Nat to infinity", "in (0, 1) to 0"])
def test_limits(place: str) -> None:
    rng, found = Random(place), 0
    for _ in range(2 * ROUNDS):
        body = combination(rng, FAR, 3)
        written = body if "Nat" in place else body.replace("exp", "e#p").replace("x", "(1 / x)").replace("e#p", "exp")
        with mpmath.workdps(600):
            estimate = numerical(body)(mpmath.mpf(10) ** 40)
        converges = exact(f"converges[x {place}]({written})", is_claim=True)
        if converges is False:
            assert abs(estimate) > 50, body
            side = "-" * (estimate < 0)
            assert exact(f"tends[x {place}]({written}, {side}infinity)", is_claim=True) is not False, body
        elif converges:
            found += 1
            assert agrees(exact(f"lim[x {place}]({written})"), estimate), body
    assert found >= ROUNDS // 2
