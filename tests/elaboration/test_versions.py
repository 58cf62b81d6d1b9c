"""An item that conditions on a value holds for every choice of conditional means, and no other item mentions one."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Given
from verifier.logic.space import VERSIONS
from verifier.printing.printer import show_term
from verifier.proofs.check import check_item

LOADER = Loader()
HEADER = "lemma t random X, Y: Real, A: Bool assume integrable[X^2]"


def last(text):
    module = LOADER.load_text(text)
    return module.items[-1]


def is_certified(text):
    return check_item(last(text), LOADER.foundation(), budget=400).certified


def choices(item):
    return sum(isinstance(each, Given) and each.variable is VERSIONS for each in item.header)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"{HEADER} shows E[X] = E[X | true]", 0),
        (f"{HEADER} let m = E[X | Y] shows E[X] = E[X]", 0),
        (f"{HEADER} shows E[X] = E[X] proof have E[E[X | Y]] = E[X] qed", 0),
        (f"{HEADER} shows E[X | Y] = E[X | Y]", 1),
        ("setting s random X, Y: Real let m = E[X | Y] lemma t within s assume integrable[X] shows E[m] = E[X]", 1),
        (
            "setting a random A: Bool, Y: Real assume Pr[A | Y] = 0 setting b random B: Bool, Z: Real "
            "assume Pr[B | Z] = 0 lemma t within a within b shows Pr[A or B] = 0 "
            "proof have Pr[A] = 0 and Pr[B] = 0 qed",
            1,
        ),
    ],
)
def test_the_choice_is_a_given_once_and_only_if_the_statement_depends_on_it(text, count):
    assert choices(last(text)) == count
    assert is_certified(text)


def test_a_result_about_conditional_means_is_cited_in_a_proof_of_one_that_is_not():
    claim = "shows E[Var[X | Y]] <= Var[X]"
    lemma = f"lemma less random X, Y: Real assume integrable[X^2] {claim} by total_variance"
    assert is_certified(f"{lemma} {HEADER} shows Var[X] >= 0 proof have E[Var[X | Y]] <= Var[X] by less qed")


def test_versions_for_uncountably_many_variables_do_not_hold_together():
    """Each version may be wrong where Y = y, and then all of them are wrong at once."""
    header = "lemma t random Y: Real let version(y: Real) = Pr[Y = y | Y]"
    assert is_certified(f"{header} shows forall y in Real: version(y) = ind(Y = y)")
    assert not is_certified(f"{header} shows version(Y) = 1")
    assert not is_certified(f"{header} shows Pr[forall y in Real: version(y) = ind(Y = y)] = 1")


def test_the_body_must_be_integrable():
    assert not is_certified("lemma t random X, Y: Real shows E[X | Y] = E[X | Y]")
    assert not is_certified("lemma t random X, Y: Real assume integrable[X] shows Var[X | Y] = Var[X | Y]")


@pytest.mark.parametrize("formula", ["E[X | Y]", "Pr[A | (X, Y)]", "Var[X | Y]", "E[E[X | (X, Y)] | Y]"])
def test_it_is_printed_as_it_is_written(formula):
    assert show_term(last(f"{HEADER} shows E[{formula}] = 0").shows.term) == f"E[{formula}] = 0"


def test_determination_is_printed_as_it_is_written():
    assert show_term(last(f"{HEADER} shows determines(Y, X)").shows.term) == "determines(Y, X)"


@pytest.mark.parametrize(("opening", "is_defined"), [("forall", True), ("exists", False)])
def test_integrability_under_forall_gives_a_meaning_at_other_indices(opening, is_defined):
    hypothesis = f"{opening} k in Nat: integrable[M(k)] and E[M(k + 1) | M(k)] = M(k)"
    assert is_certified(f"lemma t random M: Nat -> Real assume {hypothesis} shows true") is is_defined
