"""How limits, series and integrals are read, and written back."""

import pytest

from verifier import api
from verifier.elaboration.loader import Loader
from verifier.printing.latex import latex_of
from verifier.printing.printer import show_term
from verifier.syntax.errors import BadInput

LOADER = Loader()
GIVENS = "given f: Real -> Real, a, b: Real, A: Set(Real)"


def read(claim, before=""):
    return LOADER.load_text(f"{before} lemma t {GIVENS} shows {claim}").items[-1].shows


@pytest.mark.parametrize(
    "claim",
    [
        "tends[n in Nat to infinity](f(n), a)",
        "tends[x in A to a](f(x), -infinity)",
        "tends[x in Real | x > 0 to 0](f(x), infinity)",
        "converges[x in Real to -infinity](f(x))",
        "lim[x in A to -2](f(x)) = b",
        "bigO[n in Nat to infinity](f(n), n^2)",
        "summable[x in A](f(x))",
        "integrable[x in (-infinity, b]](f(x))",
        "integral[x in [a, b)](f(x)) = E[x ~ uniform([a, b])](x)",
        "Pr[x ~ density[y in (0, infinity)](f(y))](x > a) = 0",
        "continuous(f, a)",
    ],
)
def test_a_form_is_written_back_as_text_with_the_same_meaning(claim):
    term = read(claim).term
    assert read(show_term(term)).term is term
    assert "fun" not in show_term(term) and latex_of(show_term(term))


@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        ("tends[x in A to a](1 / x, 1 / b)", ["eventually[x ∈ A to a](x ≠ 0)", "b ≠ 0"]),
        ("integral[x in A](1 / x) = 0", ["almost_everywhere[x ∈ A](x ≠ 0)", "integrable[x ∈ A](1 / x)"]),
        ("sum[x in A](x) = 0", ["finite(A) ∨ summable[x ∈ A](x)"]),
        ("uniform([a, b]) = normal(0, a)", ["a < b", "0 < a"]),
    ],
)
def test_what_a_form_needs_to_have_a_meaning(claim, conditions):
    assert [show_term(each.term) for each in read(claim).conditions] == conditions


def test_the_ends_of_a_uniform_interval_do_not_matter():
    assert len({*read("uniform((a, b)) = uniform([a, b])").term.args}) == 1


def test_a_double_series_must_be_summable_as_a_whole():
    outer = read("sum[i in Nat, j in 1..2](f(i + j)) = 0").conditions[0]
    assert "abs(f(" in show_term(outer.term)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("a < infinity", "infinity is not a number"),
        ("a in [0, infinity]", "an endless interval is written"),
        ("a in (infinity, 0)", "an endless interval is written"),
        ("lim[n in Nat](f(n)) = 0", "say where the variable goes"),
        ("tends[n in Nat to infinity](f(n))", r"write tends\[n in Nat to infinity\]\(e, l\)"),
        ("tends[a in Real to 0](f(a), a)", "unknown name a"),
        ("sum[n in Nat to infinity](f(n)) = 0", "`to` belongs in"),
        ("integral[n in Nat](f(n)) = 0", "a set of reals"),
        ("integral[x, y in A](f(x)) = 0", "binds one variable"),
    ],
)
def test_a_misuse_is_explained(claim, cause):
    with pytest.raises(BadInput, match=cause):
        read(claim)


def test_the_new_words_stay_free_as_names():
    text = "lemma t given to, lim, infinity, summable: Real assume to < infinity shows to + lim in (-1 + to + lim, "
    assert api.check_text(text + "infinity + lim) and sum[i in {1} inter Nat](summable) = summable").ok


def test_a_definition_on_a_set_and_a_function_can_bind_a_variable():
    total = "define total[T: Type](A: Set(T), f: T -> Real) = sum[x in A](f(x))"
    assert api.check_text(f"{total} lemma t shows total[i in 1..3](1 / i) = 11 / 6").ok


def test_such_a_definition_cannot_see_the_body_outside_the_set():
    peek = "define peek(A: Set(Real), f: Real -> Real) = f(0)"
    assert api.check_text(f"{peek} lemma t shows peek[x in [1, 2]](1 / x) = 0").ok
