"""Vectors and matrices are printed whole, though terms hold them entry by entry."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.printing.latex import latex_of
from verifier.printing.printer import show_term
from verifier.syntax.parser import parse

LOADER = Loader()
HEADER = "given I: Finite, A, B: Mat(I, I), x, g: Vec(I), y: Nat -> Vec(I), eta: Real, k: Nat random z: Vec(I)"


def claim(text):
    return LOADER.load_text(f"axiom a {HEADER} shows {text}").items[0].shows.term


@pytest.mark.parametrize(
    "text",
    [
        "norm(x − eta · g) ≤ inner(x, A · g)",
        "norm(x / eta)^2 = inner(−x, x + g)",
        "(A + B) · x = transpose(A) · B · (x − g)",
        "inverse(A − eta · identity(I)) = A^k",
        "x − g = 0",
        "x ≠ 0",
        "∑[i ∈ 1..k](eta · y(i) − x) = E[2 · z + x]",
        "trace(outer(x − g, x)) = det(diagonal(x + g))",
        "(fun i ∈ I: x(i) · g(i)) = x",
    ],
)
def test_a_formula_is_printed_as_it_is_written(text):
    assert show_term(claim(text)) == text


def test_the_page_has_the_usual_signs():
    (source,) = (
        each
        for each in LOADER.foundation_files.sources
        if each.file.endswith("matrices.proof") and "define inverse" in each.text
    )
    written = {node.children[1]: node.children for node in parse(source) if node.data == "definition"}
    notations = tuple((name, written[name][-1]) for name in ("inverse", "transpose"))
    assert latex_of("inverse(transpose(A) · A)", notations=notations) == r"{{({A}^{\top } \cdot A)}}^{-1}"
