"""What the `random` forms stand for, what is refused, and how they are shown."""

import pytest

from report.model import Verdict
from verifier.api import check_text
from verifier.elaboration.loader import Loader
from verifier.logic.items import Given, Have, Item
from verifier.logic.space import CHANCE
from verifier.options import Options
from verifier.printing.latex import latex_of
from verifier.printing.printer import show
from verifier.printing.readback import read_back
from verifier.printing.wording import Wording
from verifier.syntax.errors import BadInput

HEADER = "lemma t random X, Y: Real, N: Nat, A: Bool, d: Nat -> Real given a: Real, n: Nat"
QUICK = Options(isolate=False, cache=False)


def item(text: str) -> Item:
    module = Loader().load_text(text)
    if module.errors:
        raise module.errors[0]
    return module.items[-1]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("X >= 0", "Pr[X >= 0] = 1"),
        ("not X = 0", "Pr[X != 0] = 1"),
        ("X >= 0 and a > 0", "Pr[X >= 0] = 1 and a > 0"),
        ("0 < a <= X <= 1", "0 < a and Pr[a <= X <= 1] = 1"),
        ("X >= 0 or Y >= 0", "Pr[X >= 0 or Y >= 0] = 1"),
        ("X >= 0 implies E[X] >= 0", "Pr[X >= 0 implies E[X] >= 0] = 1"),
        ("forall k in Nat: d(k) <= 1", "forall k in Nat: Pr[d(k) <= 1] = 1"),
        ("exists c in Real: X <= c", "exists c in Real: Pr[X <= c] = 1"),
        ("not forall c in Real: not X <= c", "Pr[exists c in Real: X <= c] = 1"),
        ("a > 0 implies forall c in Real: X != c", "a > 0 implies forall c in Real: Pr[X != c] = 1"),
        ("A implies forall c in Real: X != c", "Pr[A implies forall c in Real: X != c] = 1"),
        ("forall c > 0, k in 1..N: d(k) < c", "forall c > 0: Pr[forall k in 1..N: d(k) < c] = 1"),
        ("X ~ uniform({a})", "law[X] = uniform({a})"),
        ("Cov[X, Y] = 0", "E[(X - E[X]) * (Y - E[Y])] = 0"),
        ("independent(X, A, N)", "independent(X, (A, N)) and independent(A, (X, N)) and independent(N, (X, A))"),
    ],
)
def test_reading(written: str, meant: str) -> None:
    first, second = (each for each in item(f"{HEADER} have {written} have {meant} shows true").header[-2:])
    assert isinstance(first, Have) and isinstance(second, Have)
    assert first.formula.term is second.formula.term


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lemma t given x: Real shows E[x] = x", "declare them first"),
        ("define m(x: Real) = E[x]", "declare them first"),
        ("lemma t given x: Real, D: Dist(Real) shows x ~ D", "~ belongs in"),
        ("lemma t random S: Type shows true", "a type cannot be random"),
        ("lemma t random X: Real given X: Real shows true", "declared twice"),
        ("lemma t random X ~ normal(0, 1) shows true", "assume X ~ D"),
        (f"{HEADER} shows E[X | a] = 0", "a is not random"),
        ("lemma t given D: Dist(Real) shows E[x ~ D](x | x^2) = 0", "names its draw"),
        (f"{HEADER} shows Var[X | A] = 0", "A is a statement"),
        (f"{HEADER} shows integrable[X | Y]", "only E, Pr and Var"),
        (f"{HEADER} shows determines(X)", "takes 2"),
        (f"{HEADER} shows Cov[X] = 0", "of two numbers"),
        (f"{HEADER} shows d[1] = 0", r"write d\(i\)"),
        (f"{HEADER} shows X ~ Y", r"X ~ law\[Y\]"),
        (f"{HEADER} shows X ~ uniform({{Y}})", "is random"),
        (f"{HEADER} shows A ~ bernoulli(a)", "do not match"),
        (f"{HEADER} shows independent(X)", "takes 2 to"),
        (f"{HEADER} shows independent[k in 1..N](d(k))", "not random"),
        (f"{HEADER} let centred(x: Real) = x - E[x | Y] shows true", "is a fixed value"),
        (f"{HEADER} let centred(x: Real) = x - E[x] shows true", "is a fixed value"),
        (f"{HEADER} let W(k: Nat): Real = if k = 0 then X else E[W(k - 1)] shows true", "cannot call itself inside"),
        (f"{HEADER} shows exists c in Real: X = c proof use X qed", "only a fixed value"),
        (f"{HEADER} shows true proof obtain k in 0..N where true qed", "random set"),
        (f"{HEADER} shows X^2 >= 0 proof case X > 0 case X <= 0 qed", "cannot depend on a random value"),
        (f"{HEADER} shows X > 1 implies X > 0 proof suppose X > 1 qed", "not at one outcome"),
        (f"{HEADER} shows a > 0 implies forall c > a: X < c proof suppose a > 0 fix c > a suppose A qed", "outcome"),
        (f"{HEADER} shows E(X) = 0", "square brackets"),
        (f"{HEADER} shows P[A] = 0", r"write Pr\[A\]"),
        (f"{HEADER} shows true proof random Z: Real qed", "goes before `shows`"),
        ("lemma t random X: Real instance X = 1 shows true", "Outcomes = 1..3"),
    ],
)
def test_bad_input(text: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        item(text)


def test_settings_share_one_space() -> None:
    found = item("setting a random X: Real setting b random Y: Real lemma t within a within b shows E[X] = E[Y]")
    assert [each.name for each in found.header if isinstance(each, Given)] == ["Outcomes", "Pr", "X", "Y"]
    assert found.shows.term.args[0].args[0] is found.shows.term.args[1].args[0] is CHANCE


def test_the_word_is_still_a_name() -> None:
    found = item("define random(x: Real) = x lemma t given random: Real assume random > 0 shows random >= 0")
    assert found.shows.text == "random ≥ 0"


@pytest.mark.parametrize(
    "text",
    [
        "E[X · Y] = Cov[X, Y] + Var[X − E[Y]]",
        "Pr[A ∧ d(n) ≥ N] < 1",
        "X + Y ~ law[2 · X]",
        "independent(X, N)",
        "independent[k ∈ Nat](d(k)^2)",
        "integrable[∑[k ∈ 1..n](d(k))]",
    ],
)
def test_a_term_is_shown_as_it_was_written(text: str) -> None:
    found = item(f"{HEADER} shows {text}")
    assert found.shows.text == show(read_back(found.shows.term, Wording.of(found))) == text
    assert latex_of(text)


def test_brackets_are_typeset_without_a_subscript() -> None:
    assert latex_of("E[X]") == r"\mathbb{E}{[X]}"


def test_a_counterexample_names_the_outcome() -> None:
    result = check_text("lemma t random X: Real assume E[X] = 0 and integrable[X] shows X >= 0", options=QUICK)["t"]
    assert result.verdict is Verdict.REFUTED and result.witness and result.witness.sides
    assert set(result.witness.values) == {"Outcomes", "Pr", "X", "outcome"}
    assert result.witness.sides[0].startswith("-") and result.witness.sides[1] == "0"
    assert [(step.kind, step.name) for step in result.outline][:2] == [("random", "X"), ("assume", None)]
    assert "almost every outcome" in next(step for step in result.outline if step.kind == "shows").ranges


RANDOM = "axiom about_random random X: Real assume X >= 0 shows Pr[X >= 7] <= 1 / 9"
NAMED = """axiom about_named given S: Type, D: Dist(S), X: S -> Real assume Pr[s ~ D](X(s) >= 0) = 1
  shows Pr[s ~ D](X(s) >= 7) <= 1 / 9
axiom about_pairs given S: Type, D: Dist(S), X: (Int, S) -> Real shows Pr[s ~ D](X(1, s) > X(2, s)) <= 1 / 9
axiom about_families given S: Type, D: Dist(S), X: Int -> S -> Real shows Pr[s ~ D](X(1)(s) > X(2)(s)) <= 1 / 9
lemma about_numbers given x: Real shows x^2 + 1 >= 2 * x"""
OF_U = "given T: Type, Q: Dist(T), U: T -> Real shows Pr[t ~ Q](U(t)^2 >= 7) <= 1 / 9"


@pytest.mark.parametrize(
    "use",
    [
        f"{OF_U} by about_random",
        f"{OF_U} by about_random(S = T, D = Q, X = fun t in T: U(t)^2)",
        *(
            f"random U: Real given S, D: Real shows Pr[U^2 >= 7] <= 1 / 9 by {name}{arguments}"
            for name in ("about_random", "about_named")
            for arguments in ("", "(X = U^2)")
        ),
        "random d: Nat -> Real shows Pr[d(1) > d(2)] <= 1 / 9 by about_pairs(X = d)",
        "random d: Nat -> Real shows Pr[d(1) > d(2)] <= 1 / 9 by about_families(X = d)",
        "random U: Real shows U^2 + 1 >= 2 * U by about_numbers(x = U)",
    ],
)
def test_citing_across_the_two_notations(use: str) -> None:
    options = Options(isolate=False, cache=False, small_cases=False)
    result = check_text(f"{RANDOM}\n{NAMED}\nlemma t {use}", options=options)["t"]
    assert result.verdict in (Verdict.CONDITIONAL, Verdict.PROVED)
