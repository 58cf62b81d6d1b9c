"""Witnesses: that they are found, are true, are small and are the same every time."""

import os
import subprocess
import sys
from functools import cache, partial

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Have, Item
from verifier.proofs.side_goals import follows
from verifier.small_cases.cases import BadInstance, SmallCases, Trial, Witness

loader = cache(Loader)


def item(text: str) -> Item:
    return loader().load_text(f"theorem it {text}").items[0]


def trial(text: str, *, thorough: bool = True) -> Trial:
    claim = item(text)
    return SmallCases(claim).test(claim.shows.term, claim.hypotheses, thorough=thorough)


def witness(text: str) -> Witness:
    found = trial(text).counterexample
    assert found
    return found


SPACE = "given S: Type, D: Dist(S), "
FALSE_CLAIMS = {
    "a mean of zero": SPACE
    + "X: S -> Real assume E[s ~ D](X(s)) = 0 and E[s ~ D](X(s)^2) = 1 shows E[s ~ D](X(s)^4) <= 30",
    "weights that sum to one": """given S: Finite, p, q: S -> Real
        assume forall s in S: p(s) > 0 and q(s) > 0 assume sum[s in S](p(s)) = 1 and sum[s in S](q(s)) = 1
        shows sum[s in S](p(s) * log(p(s) / q(s))) = sum[s in S](q(s) * log(q(s) / p(s)))""",
    "a constant slightly too small": SPACE
    + """Y: S -> Real, a, b, t: Real assume Pr[s ~ D](a <= Y(s) <= b) = 1 and E[s ~ D](Y(s)) = 0
        shows E[s ~ D](exp(t * Y(s))) <= exp(t^2 * (b - a)^2 / 9)""",
    "pairwise independence": SPACE
    + """X: (Int, S) -> Real assume forall i in 1..3, j in i + 1..3: independent[s ~ D, k in {i, j}](X(k, s))
        shows independent[s ~ D, k in 1..3](X(k, s))""",
    "invisible below m = 3": """given X: Type, C: Set(X), m: Nat, h: X -> Bool
        assume m >= 1 and finite(C) and card(C) = 2 * m
        shows Pr[x ~ uniform(C)](h(x)) = sum[x in C](ind(h(x))) / 2^m""",
    "a normal tail for a binomial": """given n: Nat, p, t: Real assume n >= 1 and 0 < p < 1 and t > 0
        shows Pr[T ~ iid(bernoulli(p), n)](abs(sum[i in 1..n](T(i)) / n - p) >= t)
            <= exp(-n * t^2 / (2 * p * (1 - p)))""",
    "a share of the simplex": """given B: Finite, v, w: B -> Real, c: Real assume sum[f in B](v(f)) < sum[f in B](w(f))
        let share(r: B -> Real) = Pr[d ~ simplex(B)](sum[f in B](d(f) * r(f)) >= c) shows share(v) <= share(w)""",
    "equal marginals": """given V: Finite, D: Dist((V, V))
        assume forall v in V: Pr[(a, b) ~ D](a = v) = Pr[(a, b) ~ D](b = v) shows law[(a, b) ~ D]((b, a)) = D""",
    "a class of functions": """given X: Finite, D: Dist((X, Bool)), G, H: Set(X -> Bool) assume 0 < card(G) < card(H)
        let L(h: X -> Bool) = Pr[(x, y) ~ D](h(x) != y) shows min[h in H](L(h)) <= min[h in G](L(h))""",
    "a learner": """given X: Finite, A: Seq(X) -> X, D: Dist(X)
        shows Pr[T ~ iid(D, 2)](A(T) = A(seq[i in 1..2](T(3 - i)))) = 1""",
    "a narrow peak": "given p: Real assume 0 < p <= 1 shows -p * log(p) <= 0.36787",
    "an irrational root": "given x: Real shows x^2 != 2",
    "a half turn": "given x: Real shows cos(x) > -1",
    "an irrational definition": "given x, y: Real assume x > 2 and y = log(x) shows y >= 1",
    "a late failure": "given n: Nat shows sum[i in 1..n](1 / i) <= 8",
    "a large carrier": "given S: Finite, D: Dist(S) shows exists x in S: Pr[s ~ D](s = x) >= 1 / 40",
    "a distant argument": "given f: Int -> Real assume f(100) > f(99) shows f(101) > f(100)",
    "a recurrence": "given a: Nat -> Real, n: Nat assume forall k in Nat: a(k + 1) = 2 * a(k) shows a(n) <= a(0) + n",
    "two natural arguments": "given a: (Nat, Nat) -> Nat shows a(1, 2) = a(2, 1)",
    "a flat point": """given f: Real -> Real assume forall x in Real: differentiable(f, x)
        assume forall x in Real, y in Real: x < y implies f(x) < f(y) shows deriv(f, 0) > 0""",
    "an infinite set": "given A: Set(Real) shows finite(A)",
}


@pytest.mark.parametrize("kind", FALSE_CLAIMS)
def test_a_witness_is_found_and_can_be_pasted_back_as_an_instance(kind: str) -> None:
    text = FALSE_CLAIMS[kind]
    values = ", ".join(f"{name} = {value}" for name, value in witness(text).values.items())
    header, claim = text.split("shows")
    opposite = item(f"{header} assume not ({claim}) instance {values} shows true")
    assert SmallCases(opposite, partial(follows, opposite, Loader().foundation())).confirmed_instance()


TRUE_CLAIMS = [
    SPACE
    + """X: S -> Real, t: Real assume forall s in S: X(s) >= 0 assume t > 0
        shows t * Pr[s ~ D](X(s) >= t) <= E[s ~ D](X(s))""",
    "given x: Real shows 1 + x <= exp(x)",
    "given x: Real assume x > 0 shows exp(log(x)) = x and sqrt(x)^2 = x",
    "given x: Real shows 1 / x != 0",
    "given a: Nat -> Nat, n: Nat shows a(n) >= 0",
    "given S: Finite, f: S -> S assume forall x in S, y in S: f(x) = f(y) implies x = y shows image[x in S](f(x)) = S",
]


@pytest.mark.parametrize("text", TRUE_CLAIMS)
def test_a_claim_that_is_true_wherever_it_has_a_meaning_has_no_witness(text: str) -> None:
    found = trial(text)
    assert found.counterexample is None
    assert found.held > 10


def test_every_law_of_the_foundation_holds_in_small_cases() -> None:
    for law in loader().foundation():
        found = SmallCases(law).test(law.shows.term, law.hypotheses, thorough=False)
        assert found.counterexample is None, law.name


def test_a_witness_is_the_simplest_and_shows_both_sides_as_written() -> None:
    assert witness("given x, y: Real shows (x + y)^2 = x^2 + y^2") == Witness({"x": "1", "y": "1"}, ("4", "2"), "=")
    assert witness("given x: Real shows x < 1 implies x^2 >= x + 5") == Witness({"x": "0"}, ("0", "5"), ">=")
    assert witness("given n: Nat assume n >= 1 shows binomial(n, 4) + binomial(n, 2) + 1 = 2^(n - 1)").values == {
        "n": "6"
    }


@pytest.mark.parametrize(
    ("claim", "sides"),
    [
        ("ind(0 < 1) >= 2", ("1", "2")),
        ("Pr[b ~ bernoulli(1)](b > 0) < 1 / 2", ("1", "1/2")),
        ("3 >= 4 and (1 < 2 implies card({n in 1..2 | n > 1}) <= 2)", ("3", "4")),
        ("5 > 4 and 3 <= 2 and 1 >= 0", ("3", "2")),
        ("forall x in Real: x = 0 implies 1 > x >= 2", ("0", "2")),
    ],
)
def test_the_left_side_is_the_one_written_on_the_left(claim: str, sides: tuple[str, str]) -> None:
    assert witness(f"shows {claim}").sides == sides


def test_a_close_comparison_gets_more_digits() -> None:
    sides = witness("shows exp(2^(-200)) <= 1 + 2^(-200)").sides
    assert sides and sides[0] != sides[1]


def test_a_witness_names_the_bound_variable_at_which_the_claim_fails() -> None:
    found = witness("given n: Nat shows n >= 0 and forall place in 1..n: place > 1 implies 77 * place < 200")
    assert found == Witness({"n": "3", "place": "3"}, ("231", "200"), "<")


def test_a_type_may_be_infinite_unless_it_is_finite() -> None:
    text = """given S: Type, f: S -> S assume forall x in S, y in S: f(x) = f(y) implies x = y
        shows forall y in S: exists x in S: f(x) = y"""
    assert witness(text).values["S"] == "Int"
    endless = SmallCases(item("given S: Type assume not finite(S) shows true")).confirmed_instance()
    assert endless and endless.values == {"S": "Int"}


def test_the_sizes_on_which_a_claim_held_are_reported() -> None:
    assert trial("given S: Finite shows card(S) >= 1", thorough=False).sizes.startswith("sizes 1 to ")


def test_a_hypothesis_may_be_left_out() -> None:
    claim = item("given x: Real assume x >= 1 assume x <= 5 instance x = 2 shows x^2 >= x")
    cases, (lower, upper) = SmallCases(claim), claim.hypotheses
    assert cases.test(claim.shows.term, [lower], thorough=True).counterexample is None
    assert cases.test(claim.shows.term, [upper], thorough=True).counterexample == Witness(
        {"x": "1/2"}, ("1/4", "1/2"), ">="
    )


def test_a_witness_in_which_the_earlier_steps_hold_is_preferred() -> None:
    claim = item("given x: Real shows true proof have x >= 7 have x >= 9 have x >= 8 qed")
    assert claim.proof
    first, second, third = (step.formula.term for step in claim.proof.steps if isinstance(step, Have))
    own = SmallCases(claim).test(second, [], [first], thorough=True)
    assert own.counterexample and own.counterexample.values == {"x": "7"} and not own.follows_earlier
    inherited = SmallCases(claim).test(third, [], [first, second], thorough=True)
    assert inherited.counterexample and inherited.follows_earlier


def test_the_authors_instance_is_confirmed_and_can_be_evaluated_in() -> None:
    claim = item(
        SPACE + "X: Nat -> S instance S = {-1, 1}, D = uniform(S), X = fun n in Nat: 1 shows Pr[s ~ D](s = X(3)) = 1"
    )
    cases = SmallCases(claim)
    instance, chance = cases.confirmed_instance(), cases.evaluate(claim.shows.term.args[0])
    assert instance and list(instance.values) == ["S", "D", "X"] and instance.values["D"] == "uniform(S)"
    assert chance and chance.text == "1/2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("given x: Real assume x > 0 instance x = -1", "breaks the hypothesis x > 0"),
        ("given x: Real instance x = 1 / 0", "divides"),
        ("given n: Nat instance n = 1 - 2", "Nat"),
        ("given S: Type, A: Set(S) instance S = 1..2, A = {3}", r"Set\(S\)"),
    ],
)
def test_a_bad_instance_is_reported(text: str, message: str) -> None:
    with pytest.raises(BadInstance, match=message):
        SmallCases(item(f"{text} shows true")).confirmed_instance()


def test_contradictory_hypotheses_have_no_instance_and_no_witness() -> None:
    text = "given a, b: Real assume a < b and b < a shows a = 7"
    assert SmallCases(item(text)).confirmed_instance() is None
    assert trial(text) == Trial(None, 0, "")


def test_witnesses_do_not_depend_on_the_process_or_on_what_was_checked_before() -> None:
    texts = [FALSE_CLAIMS[kind] for kind in ("a mean of zero", "equal marginals", "a learner", "a narrow peak")]
    script = (
        "import sys; from test_search import trial; print(sorted(repr(trial(text)) for text in sys.argv[1:]), end='')"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": os.path.dirname(__file__), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", script, *reversed(texts)]
    elsewhere = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout
    assert elsewhere == str(sorted(repr(trial(text)) for text in texts))
