"""The engines for integers, equations and everyday estimates, each on a claim that needs it and on a false twin."""

from random import Random

import pytest

from verifier.automation.elimination import cofactors
from verifier.elaboration.loader import Loader
from verifier.kernel.polynomial import plus, times
from verifier.logic.terms import variable
from verifier.logic.types import INT
from verifier.proofs.check import check_item

# What stands before the bar makes the claim true, and what stands after it false.
CLAIMS = {
    "combined equations": """given a, b, c: Real assume a + b + c = 0 shows a^3 + b^3 + c^3 = «3|2» * a * b * c""",
    "a quotient as witness": """given a, b, d: Int assume divides(d, a) and divides(d, b)
        shows divides(d, a * b + 5 * b «+ a|+ 1»)""",
    "congruent products": """given a, b, c, d, m: Int assume divides(m, a - b) and divides(m, c - d)
        shows divides(m, a * c «-|+» b * d)""",
    "a combination that is 1": "given n: Int shows gcd(12 * n + 1, 30 * n + «2|9») = 1",
    "simultaneous congruences": """given a: Nat assume mod(a, 7) = 3 and mod(a, 11) = 5 and mod(a, 13) = 9
        shows mod(a, 1001) = «269|346»""",
    "a modular inverse": "given a: Nat assume mod(997 * a, 2003) = 7 shows mod(a, 2003) = «221|222»",
    "divisors": "given x, y: Int assume x > y and y > 0 and x^2 - y^2 = «29|45» shows x = «15|23»",
    "a product completed": """given x, y: Int assume 0 < x < y and x * y - 3 * x - 3 * y = «14|15»
        shows x + y = «30|31»""",
    "a prime that factors": "given n: Nat assume prime(n^2 «- 4|+ 4») shows n = 3",
    "a cycle of powers": "given n: Nat assume mod(n, 4) = «3|1» shows mod(7^n, 10) = 3",
    "no root modulo a number": "given x, y: Int shows x^2 + y^2 != 4 * 250001 + «3|0»",
    "an identity at a few values": """given a, b: Real assume forall x in Real: (x + a) * (x - 2) = x^2 + 3 * x + b
        shows a + b = «-5|5»""",
    "an equation at its answer": "given x: Real assume 2^x + 3^x = «13|14» shows x = 2",
    "narrowed bounds": "given n: Nat assume 300 < n^2 < «350|362» shows n = 18",
    "two steps back": """given a: Nat -> Real, n: Nat
        assume a(0) = 2 and a(1) = «3|4» and forall k in Nat: a(k + 2) = 3 * a(k + 1) - 2 * a(k)
        shows a(n) = 2^n + 1""",
    "a weighted bound": """given w, f: Nat -> Real, n: Nat, B: Real
        assume (forall i in Nat: w(i) «>= 0|>= -1») and h: forall i in Nat: f(i) <= B
        shows sum[i in 1..n](w(i) * f(i)) <= B * sum[i in 1..n](w(i))  by h""",
    "a geometric bound": "given r: Real, n: Nat assume 0 <= r < 1 shows sum[i in «1|0»..n](r^i) <= r / (1 - r)",
    "the union bound": """given S: Type, D: Dist(S), P: Int -> S -> Bool, n: Nat, c: Real
        assume forall i in 1..n: Pr[s ~ D](P(i)(s)) <= c
        shows Pr[s ~ D](exists i in 1..n: P(i)(s)) <= «n *|» c""",
    "sums apart at one point": """given f, g: Int -> Real, n, k: Nat
        assume k in 1..n and forall i in 1..n: i != k implies f(i) = g(i)
        shows sum[i in 1..n](f(i)) - sum[i in 1..n](g(i)) = f(k) «-|+» g(k)""",
    "vectors that multiply out alike": """given I: Finite, x, y: Vec(I), F: Vec(I) -> Real, t: Real
        shows F(x + t * (y - x)) = F((1 «-|+» t) * x + t * y)""",
}


def chosen(text, holds):
    first, *rest = text.split("«")
    pairs = (each.split("»") for each in rest)
    return first + "".join(options.split("|")[not holds] + after for options, after in pairs)


@pytest.mark.parametrize("holds", [True, False])
@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name, holds):
    loader = Loader()
    (item,) = loader.load_text("lemma one " + chosen(CLAIMS[name], holds).replace(" and h:", " assume h:")).items
    assert check_item(item, loader.foundation(), budget=None if holds else 600).certified is holds


X, Y = ({(variable(name, INT),): 1} for name in "xy")
ONE = {(): 1}


def combined(factors, parts):
    total = {}
    for factor, part in zip(factors, parts, strict=True):
        total = plus(total, times(factor, part))
    return total


@pytest.mark.parametrize("seed", range(10))
def test_cofactors_add_up_to_the_target(seed):
    random = Random(seed)

    def line():
        return combined([{(): random.randint(1, 5)} for _ in range(3)], [X, Y, ONE])

    parts = [times(line(), line()), line()]
    target = combined([line(), line()], parts)
    assert combined(cofactors(target, parts, 0, lambda _: None), parts) == target


def test_whole_cofactors_have_no_fractions():
    parts = [{(): 6}, {(): 10}]
    assert cofactors({(): 3}, parts, 2, lambda _: None) is None
    factors = cofactors({(): 2}, parts, 2, lambda _: None)
    assert combined(factors, parts) == {(): 2}
    assert all(value.denominator == 1 for factor in factors for value in factor.values())
