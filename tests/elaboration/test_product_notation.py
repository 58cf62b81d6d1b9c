"""`product[i in 1..n](D(i))`: how it is read, refused and printed."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.printing.printer import show_term
from verifier.proofs.check import check_item
from verifier.syntax.errors import BadInput

LOADER = Loader()


def lemma(dist: str):
    text = f"lemma a given p: Nat -> Real, D: Nat -> Dist(Real), n: Nat shows Pr[s ~ {dist}](len(s) = n) = 1"
    return LOADER.load_text(text).items[0]


@pytest.mark.parametrize(
    ("dist", "advice"),
    [
        ("product[i in 0..n](D(i))", r"product\[i in 1\.\.n\]"),
        ("product[i, j in 1..n](D(i))", r"product\[i in 1\.\.n\]"),
        ("product[i in 1..n](p(i))", r"prod\["),
    ],
)
def test_other_forms_are_refused_with_the_right_one(dist, advice):
    with pytest.raises(BadInput, match=advice):
        lemma(dist)


def test_it_is_printed_as_a_product():
    assert "product[i ∈ 1..n](D(i))" in show_term(lemma("product[i in 1..n](D(i))").shows.term)


def test_each_distribution_must_be_defined():
    assert check_item(lemma("product[i in 1..n](bernoulli(1 / i))"), LOADER.foundation()).certified
    assert not check_item(lemma("product[i in 1..n](bernoulli(p(i)))"), LOADER.foundation()).certified
