"""What is printed reads back as the same term."""

from pathlib import Path
from random import Random

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Formula
from verifier.logic.terms import number
from verifier.printing.printer import show_term

HEADER = "theorem t given x, y: Real, i: Int, P: Bool, A: Set(Int), D: Dist(Int), f: (Real, Real) -> Real shows "
FORMS = {
    "N": "x;y;i;2;0.5;N + N;N - N;N * N;N / N;N^N;-N;abs(N);ceil(N);min(N, N);ind(B);f(N, N);card(S);"
    "if B then N else N;sum[i in S](N);min[x in S](N);E[x ~ D](N);Var[i ~ D](N);Pr[y ~ D](B)",
    "B": "P;true;N < N;N >= N;N != N;B and B;B or B;B implies B;B iff B;not B;forall x in S: B;exists i in S: B;S = S",
    "S": "A;A;1..i;{i, 2};S union S;S inter S;S \\ S;{i in S | B}",
}


def expression(kind: str, depth: int, random: Random) -> str:
    choices = FORMS[kind].split(";")
    form = random.choice(choices if depth else choices[:2])
    return "".join(f"({expression(c, depth - 1, random)})" if c in FORMS else c for c in form)


def formula(text: str) -> Formula:
    return Loader(Path(__file__).parent / "no library").load_text(HEADER + text).items[0].shows


@pytest.mark.parametrize("seed", range(3))
def test_print_then_parse(seed: int) -> None:
    random = Random(seed)
    for _ in range(60):
        original = formula(expression("B", 4, random))
        assert formula(original.text).term is original.term, original.text
        assert formula(show_term(original.term)).term is original.term, original.text


@pytest.mark.parametrize(
    "text",
    [
        "x − (y − 1) / 2 ≤ abs(x) · (−y)^2",
        "A ∩ A ∪ {1, 2} ∪ (1..i) \\ A ⊆ A",
        "card(subsets(A, i)) = max(x, ceil(y))",
        "¬P ⇒ i ∉ A ∨ (P ⇔ x ≠ y)",
    ],
)
def test_derived_forms_are_read_back(text: str) -> None:
    assert show_term(formula(text).term) == text == formula(text).text


def test_a_huge_numeral_is_printed() -> None:
    assert show_term(number(10**5000)) == "1" + "0" * 5000
