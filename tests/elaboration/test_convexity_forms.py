"""How convexity, gradients and p-norms are read, and written back."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.printing.latex import latex_of
from verifier.printing.printer import show_term
from verifier.syntax.errors import BadInput

LOADER = Loader()
GIVENS = "given I: Finite, f: Vec(I) -> Real, h: Real -> Real, x: Vec(I), K: Set(Vec(I)), p: Real, a: Nat -> Real"


def read(claim, before=""):
    return LOADER.load_text(f"{before} lemma t {GIVENS} shows {claim}").items[-1].shows


@pytest.mark.parametrize(
    "claim",
    [
        "convex(f)",
        "convex(h)",
        "convex(K)",
        "affine(f, K)",
        "differentiable(f, x)",
        "has_gradient(f, x, x)",
        "grad(f, x) = x",
        "norm(x, p) = 1",
    ],
)
def test_a_form_is_written_back_as_it_was(claim):
    assert show_term(read(claim).term) == claim
    assert latex_of(claim)


@pytest.mark.parametrize(
    ("claim", "same"),
    [
        ("norm(x, 2) = 1", "norm(x) = 1"),
        ("norm(x, 1) = 1", "sum[i in I](abs(x(i))) = 1"),
        ("norm(x, infinity) = 1", "max[i in I](abs(x(i))) = 1"),
        ("concave(f)", "convex(fun y in Vec(I): -f(y), Vec(I))"),
        ("grad(h, p) = 1", "deriv(h, p) = 1"),
        ("has_gradient(h, p, 1)", "differentiable(h, p) and deriv(h, p) = 1"),
    ],
)
def test_a_form_stands_for_another(claim, same):
    assert read(claim).term is read(same).term


@pytest.mark.parametrize(
    ("claim", "needed"),
    [
        ("grad(f, x) = x", "differentiable(f, x)"),
        ("norm(x, p) = 1", "1 ≤ p"),
        ("convex(fun y in Vec(I): 1 / f(y), K)", " ∈ K: f("),
        ("differentiable(fun y in Vec(I): 1 / f(y), x)", "holds_around(x, "),
        ("norm(a, infinity) = 1", "finite("),
    ],
)
def test_what_a_form_needs_to_have_a_meaning(claim, needed):
    assert any(needed in show_term(each.term) for each in read(claim).conditions)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("convex(p)", "expected a function"),
        ("concave(K)", "expected a function"),
        ("convex(x)", "on Real or on vectors"),
        ("convex(a)", "expected a value of type Real -> Real"),
        ("convex(f, [0, 1])", "expected a value of type Set"),
        ("convex(f, K, p)", "takes a function and a set"),
        ("grad(f, p) = x", "expected a value of type"),
        ("norm(x, -infinity) = 1", "is not a number"),
    ],
)
def test_a_misuse_is_refused(claim, message):
    with pytest.raises(BadInput, match=message):
        read(claim)


def test_a_declaration_hides_the_word():
    assert read("convex(p)", before="define convex(t: Real) = t > 0").term is read("p > 0").term
