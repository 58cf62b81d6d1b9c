"""The shipped library, checked once as a whole."""

from pathlib import Path

import pytest

from report.model import Report, Verdict
from report.old_standings import standings
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.logic.items import Given, Item

NAMED = {
    "futility": [
        *(f"lemma_{number}" for number in range(1, 4)),
        *(f"theorem_{number}" for number in range(1, 8)),
        *(f"corollary_{number}" for number in range(1, 6)),
        "classification_example",
    ],
    "concentration": ["markov", "chebyshev", "hoeffding_lemma", "hoeffding_inequality"],
    "probability": ["union_bound"],
    "learning": ["erm_finite", "nfl_theorem", "nfl_corollary", "error_decomposition", "bias_variance"],
}
# Their hypotheses need an infinite domain or a continuous distribution.
NO_FINITE_INSTANCE = {"nfl_corollary", "nfl_agnostic", "memoriser_misses", "memoriser_risk"}


@pytest.fixture(scope="module")
def report() -> Report:
    return api.check()


@pytest.fixture(scope="module")
def written() -> list[Item]:
    """The items outside the foundation, as their files have them."""
    return [item for module in Loader().library() for item in module.items if not item.in_foundation]


def test_every_item_is_ok(report: Report) -> None:
    assert not report.errors
    assert {item.name: item.verdict for item in report.items if not item.ok} == {}
    assert report.exit_code == 0


@pytest.mark.parametrize(("folder", "name"), [(folder, name) for folder, names in NAMED.items() for name in names])
def test_a_named_result_is_proved(report: Report, folder: str, name: str) -> None:
    found = [item for item in report.items if item.name == name and Path(item.place.file).parent.name == folder]
    assert [item.verdict for item in found] == [Verdict.PROVED]


def test_the_search_finds_a_witness_against_each_erratum(report: Report) -> None:
    errata = [item for item in report.items if item.kind == "erratum"]
    assert [item.name for item in errata if item.witness is None] == []
    assert sum(bool(item.witness and item.witness.values) for item in errata) >= 15


def test_each_source_is_settled_and_each_repair_says_what_changed(report: Report) -> None:
    sources = standings(report)
    assert len(sources) == 5
    assert [name for source in sources for name in source.unsettled] == []
    assert [name for source in sources for name, change in source.changes.items() if not change] == []


def test_no_erratum_is_given_its_witness(written: list[Item]) -> None:
    assert [item.name for item in written if item.kind == "erratum" and item.instances] == []


def test_nothing_is_assumed_outside_the_foundation(written: list[Item]) -> None:
    assert [item.name for item in written if item.kind == "axiom"] == []


def test_each_item_has_a_title_and_a_source(written: list[Item]) -> None:
    assert [item.name for item in written if not (item.title and item.source)] == []


def test_each_result_with_givens_has_an_instance(written: list[Item]) -> None:
    general = [item for item in written if any(isinstance(entry, Given) for entry in item.header)]
    assert {item.name for item in general if item.kind != "erratum" and not item.instances} == NO_FINITE_INSTANCE


def test_helpers_are_not_counted_and_a_repair_needs_no_erratum() -> None:
    text = """
    lemma helper source "Ada, Notes: towards Theorem 1" given x: Real shows x <= x
    theorem printed source "Ada, Notes: Theorem 1" given x: Real shows x^2 >= 0
    theorem changed source "Ada, Notes: Theorem 2, repaired" note "Needs x > 0." given x: Real assume x > 0
      shows x / x = 1
    """
    (standing,) = standings(api.check_text(text))
    assert (standing.as_printed, standing.after_repair, standing.unsettled) == (("printed",), ("changed",), ())
    assert standing.changes == {"changed": "Needs x > 0."}
