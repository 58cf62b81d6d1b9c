"""The notation of vectors and matrices: what it stands for, when it is defined, and what it refuses."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.printing.printer import show_term
from verifier.syntax.errors import BadInput

LOADER = Loader()
HEADER = "given I, J: Finite, A: Mat(I, J), S: Mat(I, I), u, v: Vec(I), w: Vec(J), x: Nat -> Vec(I), c: Real, k: Int"


def shows(text, header=HEADER):
    module = LOADER.load_text(f"axiom a {header} shows {text}")
    return module.items[0].shows


@pytest.mark.parametrize(
    ("whole", "entries"),
    [
        ("u - c * v", "fun i in I: u(i) - c * v(i)"),
        ("-u * c", "fun i in I: -u(i) * c"),
        ("sum[t in 1..k](x(t)) / c", "fun i in I: sum[t in 1..k](x(t)(i)) / c"),
        ("S^3", "S * S * S"),
        ("S^(-1)", "inverse(S)"),
        ("if c > 0 then u else 0", "if c > 0 then u else (fun i in I: 0)"),
    ],
)
def test_notation_is_the_same_term_as_its_meaning(whole, entries):
    left, right = shows(f"({whole}) = ({entries})").term.args
    assert left is right


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("u / c = u", "c ≠ 0"),
        ("inverse(S) = S", "invertible(S)"),
        ("S^(-2) = S", "invertible(S)"),
        ("S^k = S", "0 ≤ k"),
        ("A * w = u", "finite(J)"),
        ("sum[t in Nat](x(t)) = u", "finite(Nat) ∨ (∀i ∈ I: summable[j ∈ Nat](x(j)(i)))"),
        ("E[t ~ poisson(1)](x(abs(t))) = u", "∀i ∈ I: integrable[j ~ poisson(1)](x(abs(j))(i))"),
    ],
)
def test_each_form_has_its_condition(text, condition):
    assert condition in [show_term(each.term) for each in shows(text).conditions]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u * v = u", r"never entry by entry; write inner\(u, v\) or outer\(u, v\)"),
        ("A * u = u", r"A is a Mat\(I, J\) and u is a Vec\(I\); the columns on the left"),
        ("u * A = w", r"as in transpose\(A\) \* u"),
        ("u + w = u", r"the shapes do not match: u is a Vec\(I\) and w is a Vec\(J\)"),
        ("S + 1 = S", "expected a number, but S has type"),
        ("c / u = u", "expected a number, but u has type"),
        ("u^2 = u", "only a number or a square matrix has powers"),
        ("S^c = S", "expected a value of type Nat"),
        ("u = 1", "do not match"),
        ("u <= v", "does not relate"),
        ("identity(3) = S", "identity takes the type of its indices"),
        ("forall y in Vec(1..k): y = y", r"write Vec\(I\) after given I: Finite"),
        ("forall y in Mat(I): y = y", r"write Mat\(I, J\)"),
    ],
)
def test_a_misuse_is_explained(text, message):
    with pytest.raises(BadInput, match=message):
        shows(text)


def test_a_declaration_hides_the_new_words():
    header = "given Vec, identity, trace: Real -> Real"
    assert show_term(shows("Vec(1) = identity(trace(2))", header).term) == "Vec(1) = identity(trace(2))"


def test_a_singular_matrix_is_named_as_its_author_wrote_it():
    faults = [each.fault for each in shows("inverse(S + S) = S").conditions]
    assert "takes inverse(S + S), whose matrix may not be invertible" in faults
