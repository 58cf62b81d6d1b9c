"""Lists of binders, and the names that cannot be declared."""

import pytest

from verifier.api import check_text
from verifier.elaboration.loader import Loader
from verifier.syntax.errors import BadInput

HEADER = "lemma t given m: Int, S: Set(Int), D: Dist(Int) "


def item(text):
    return Loader().load_text(HEADER + text).items[0]


@pytest.mark.parametrize(
    "form",
    ["forall {}: i = 1", "exists {}: i = 1"]
    + [f"{word}[{{}}](i) = 1" for word in ("sum", "prod", "max", "min", "sup", "inf", "norm")]
    + [f"finite({word}[{{}}](i))" for word in ("image", "argmin", "argmax")],
)
@pytest.mark.parametrize(
    ("listed", "barred"),
    [
        ("i in S, i > 0", "i in S | i > 0"),
        ("i, j in S, i < j", "i, j in S | i < j"),
        ("i in S, i != 2, j in 1..i", "i in {i in S | i != 2}, j in 1..i"),
        ("i, j in S, i, j >= 0 | i + j = 3", "i, j in S | (i >= 0 and j >= 0) and i + j = 3"),
        ("i > 0, i < 1", "i > 0 | i < 1"),
        ("(i, j) in (Int, Int), j <= i", "(i, j) in (Int, Int) | j <= i"),
    ],
)
def test_a_comparison_of_a_bound_name_is_a_condition(form, listed, barred):
    assert item("shows " + form.format(listed)).shows.term is item("shows " + form.format(barred)).shows.term


def test_fix_and_obtain_read_conditions():
    text = """shows forall i, j in Int, i < j: i + 1 <= j
    proof fix i, j in Int, i < j  have j + 1 > j and j + 1 < j + 2
    obtain k in j..j + 1, k > j where k = j + 1  have k > i + 1 qed"""
    assert check_text(HEADER + text)["t"].verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "shows forall i in S, i in 1..3: true",
        "shows forall i, i in S: true",
        "shows exists i in S, (i, j) in (Int, Int): true",
        "shows exists (i, i) in (Int, Int): true",
        "shows exists i in S, j, i > 0: true",
        "shows exists i in Set(Int), i subset S: true",
        "shows E[i ~ D, i ~ D](i) = 0",
        "shows independent[i ~ D, i in S](i)",
        "shows (fun i in Int, i in Int: i)(1, 2) = 2",
        "shows true proof fix i in S, i in S qed",
        "shows true proof obtain i in S, i in Real where true qed",
    ],
)
def test_any_other_repeat_is_refused(text):
    with pytest.raises(BadInput, match="i is bound twice"):
        item(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("E[i ~ D, i > 0](i) = 0", "only a set can be filtered"),
        ("(fun i in Int, i > 0: i)(1) = 1", "a function is given on a whole type"),
        ("exists k in Int, m < k: 2 * m = 1", "would bind a new real m"),
    ],
)
def test_a_condition_that_cannot_be_read_as_one_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        item("shows " + text)


@pytest.mark.parametrize("name", [*"ℝℕℤ∅∑∏", "Real", "\uff32eal"])
@pytest.mark.parametrize("text", ["given {}: Finite shows true", "let {} = 1 shows true", "shows forall {} in S: true"])
def test_a_built_in_symbol_cannot_be_declared(name, text):
    with pytest.raises(BadInput, match=r"cannot be declared|expected a variable"):
        item(text.format(name))


def test_each_line_lists_its_ranges_as_read():
    result = check_text(
        HEADER + "shows forall e > 0, n in Nat, n > m: Pr[x ~ D](exists (a, b) in (Int, Int): a = b) = 1"
    )
    ranges = next(step.ranges for step in result["t"].outline if step.kind == "shows")
    assert ranges == ("e ∈ Real | e > 0", "n ∈ Nat | n > m", "x ~ D", "(a, b) ∈ (Int, Int)")


@pytest.mark.parametrize(
    "values",
    [
        "H = image[t in 0..3](fun x in S: x <= t), n = card(H)",
        "H = {fun x in Int: x <= 1, fun x in Int: x <= 2, fun x in Int: false}, n = 2",
        "H = (S -> Bool), n = 2",
        "H = (S -> Bool), n = card(H)",
    ],
)
def test_the_functions_of_an_instance_are_compared_on_their_carrier(values):
    text = "lemma t given S: Finite, H: Set(S -> Bool), n: Nat assume finite(H) and card(H) = n "
    report = check_text(text + f"instance S = {{1}}, {values} shows n = card(H)")
    assert (report.errors, report["t"].verdict) == ((), "proved")
