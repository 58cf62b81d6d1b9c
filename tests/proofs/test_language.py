"""`suffices`, strong induction, recursion, suprema, optimisers and norms, from the text to the verdict."""

import re
from pathlib import Path

import pytest

from report.model import Report
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.logic.items import Formula
from verifier.logic.terms import make, number, variable
from verifier.logic.types import INT, REAL, IllFormed, function
from verifier.printing.latex import latex_of
from verifier.printing.printer import show_term
from verifier.proofs import steps
from verifier.proofs.check import check_item
from verifier.syntax.errors import BadInput

HERE = Path(__file__).parent
LOADER = Loader()
TRUE, FALSE = (LOADER.load_path(HERE / "language" / f"{name}.proof") for name in ("true", "false"))


@pytest.fixture(scope="module")
def true() -> Report:
    return api.check(TRUE.file)


@pytest.fixture(scope="module")
def false(tmp_path_factory: pytest.TempPathFactory) -> Report:
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(steps, "BUDGET", 100)  # a search for the proof of something false uses all that it is given
        patch.setenv("VERIFIER_CACHE", str(tmp_path_factory.mktemp("small budget")))  # which no other test may meet
        return api.check(FALSE.file)


@pytest.mark.parametrize("name", [item.name for item in TRUE.items])
def test_what_is_true_is_proved(name: str, true: Report) -> None:
    assert (true[name].verdict, true[name].fault) == ("proved", None)


def test_what_is_wrong_gets_its_verdict(false: Report) -> None:
    wanted = {item.name: (item.name.partition("_")[0], None) for item in FALSE.items}
    assert {item.name: (item.verdict, item.fault) for item in false.items} == wanted


def test_strong_induction_and_cauchy_schwarz_are_proved(true: Report) -> None:
    supports = {item.name: item for item in true.supports}
    assert supports["strong_induction"].verdict == supports["cauchy_schwarz"].verdict == "proved"
    assert "integer_induction" in true["strong_from"].rests_on


@pytest.mark.parametrize(
    "page",
    [
        *("language.md", "rules.md", "random-variables.md", "distributions.md", "limits.md", "series.md"),
        *("integrals.md", "gradients.md"),
    ],
)
def test_the_examples_of_the_manual_are_proved(page: str) -> None:
    manual = (HERE.parents[1] / "docs" / page).read_text(encoding="utf-8")
    report = api.check_text("\n".join(re.findall(r"```proof\n(.*?)```", manual, re.S)))
    assert report.items and report.ok


def test_a_strong_hypothesis_stops_short_of_the_goal() -> None:
    (item,) = LOADER.load_text("lemma t given n: Nat shows n <= 3 proof strong induction n qed").items
    outcome = check_item(item, LOADER.foundation())
    assert not outcome.certified and [step.kind for step in outcome.steps if step.problem] == ["step"]


def formula(text: str) -> Formula:
    header = "lemma t given A: Set(Int), f: Int -> Real, u: Bool -> Real, x: Real, i: Int shows "
    return LOADER.load_text(header + text).items[0].shows


@pytest.mark.parametrize(
    "text", ["inf[j ∈ A](f(j)) ≤ sup[j ∈ A](2 · f(j))", "argmin[j ∈ A](f(j)) = argmax[j ∈ A](x − f(j))"]
)
def test_a_term_is_read_back_as_written(text: str) -> None:
    assert formula(text).text == text
    assert re.sub(r"\b[a-z]'*(?= ∈|\))", "j", show_term(formula(text).term)) == text


@pytest.mark.parametrize(
    "text",
    [
        "inner[j in A](f(j), x) <= norm[j in A](f(j)) * norm(u) + inner(u, u)",
        "sup(A) = inf[j in A, k in 1..j](f(k))",
        "(i, i) in argmin[j, k in A](f(j) - f(k))",
        "recursion(fun n in Int: fun g in Int -> Real: if n = 0 then x else g(n - 1) / 2, 0, i) = 1",
    ],
)
def test_print_then_parse(text: str) -> None:
    original = formula(text)
    assert formula(original.text).term is formula(show_term(original.term)).term is original.term


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("sup[x in A](f(x))", r"\sup\limits_"),
        ("argmin[x in A](f(x))", r"\mathrm{arg}\min\limits_"),
        ("norm(u)", r"\Vert u\Vert"),
        ("inner(u, v)", r"\langle u, v\rangle"),
        ("inner[i in A](a, b)", r"\langle a, b\rangle }}_"),
    ],
)
def test_latex(text: str, symbol: str) -> None:
    assert symbol in (latex_of(text) or "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define f(n: Nat) = if n = 0 then 1 else f(n - 1)", "states its type"),
        ("define f(n: Nat): Real", "come = and its value"),
        ("define f(n: Int): Real = f(n - 1)", "lower one parameter of type Nat"),
        ("define f(n: Nat): Real = f(n) + 1", "lower one parameter of type Nat"),
        ("define f(x: Real, n: Nat): Real = f(x + 1, n - 1)", "pass on the others"),
        ("define f(n: Nat): Nat = f(n - 1) / 2", "expected a value of type Nat"),
        ("lemma t shows sup(Bool) = 1", "a set of numbers"),
        ("lemma t shows inner[i in 1..2](i) = 1", "two numbers"),
        (
            "lemma t given u: Bool -> Real, v: Int -> Real shows inner(u, v) = 0",
            "expected a value of type Bool -> Real",
        ),
        ("lemma t shows recursion(exp, 0, 1) = 0", "a rule of type"),
    ],
)
def test_bad_input(text: str, message: str) -> None:
    with pytest.raises(BadInput) as error:
        LOADER.load_text(text)
    assert message in error.value.message


def test_a_rule_may_not_leave_the_type_of_its_earlier_values() -> None:
    widening = variable("F", function(INT, function(function(INT, INT), REAL)))
    with pytest.raises(IllFormed):
        make("recursion", widening, number(0), number(1))
