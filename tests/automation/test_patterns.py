"""Matching a rule's pattern against a term."""

from pathlib import Path

import pytest

from verifier.automation.algebra import fingerprint
from verifier.automation.rules.patterns import Binding, matches, unknown
from verifier.elaboration.loader import Loader
from verifier.logic.items import Have
from verifier.logic.terms import free_variables, substitute

BLANKS = {"a", "b", "k", "F"}


def matched(pattern, target, reorder=False):
    """The pattern, filled in by each match; and the target."""
    header = "given a, b, x, y: Real, k, n: Int, F, g: Int -> Real"
    text = f"lemma t {header} have ({pattern}) = 0 have ({target}) = 0 shows true"
    (item,) = Loader(Path(__file__).parent / "no library").load_text(text).items
    ours, theirs = (each.formula.term.args[0] for each in item.header if isinstance(each, Have))
    named = [var for var in free_variables([ours]) if var.data.partition("#")[0] in BLANKS]
    blanks = {var: unknown(var.data, var.type) for var in named}
    opened = substitute(ours, blanks)
    return [found.filled(opened) for found in matches(opened, theirs, Binding(), reorder=reorder)], theirs


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("exp(a)", "exp(x + y)"),
        ("a + 1", "x"),
        ("2 * a", "x + y"),
        ("a * log(b)", "log(x) * y"),
        ("sum[i in 1..k](F(i))", "sum[j in 1..n + 1](g(j)^2 + x)"),
        ("sum[i in 1..k](a * F(i))", "sum[j in 1..n](x * g(j))"),
    ],
)
def test_a_match_gives_the_target(pattern, target):
    filled, wanted = matched(pattern, target)
    assert filled and {fingerprint(each) for each in filled} == {fingerprint(wanted)}


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("exp(a)", "log(x)"),
        ("exp(a) * log(a)", "exp(x) * log(y)"),
        ("sum[i in 1..k](a)", "sum[j in 1..n](g(j))"),
        ("g(2 * k)", "g(n)"),
        ("exp(k)", "exp(x)"),
    ],
    ids=["another operator", "one blank, two values", "a bound variable escapes", "a half", "a real for an integer"],
)
def test_there_is_no_match(pattern, target):
    assert matched(pattern, target)[0] == []


def test_a_product_is_regrouped_only_on_request():
    pattern, target = "log(a * b)", "log(x^2)"
    assert not matched(pattern, target)[0]
    assert len(matched("a * b", "x * y * exp(x)", reorder=True)[0]) >= 1
