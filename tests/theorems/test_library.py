"""The shipped library, checked once as a whole."""

from io import StringIO
from pathlib import Path

import pytest
from rich.console import Console

from report import terminal
from report.model import Report, Verdict
from report.sources import Standing, papers, pitfalls
from report.text import print_blocks
from verifier import api
from verifier.checking.targets import SOURCES
from verifier.elaboration.loader import Loader
from verifier.logic.items import Given, Item
from verifier.runtime.library_files import LIBRARY

NAMED = {
    "futility": [
        *(f"lemma_{number}" for number in range(1, 4)),
        *(f"theorem_{number}" for number in range(1, 8)),
        *(f"corollary_{number}" for number in range(1, 6)),
        "classification_example",
    ],
    "concentration": [
        "markov",
        "chebyshev",
        "hoeffding_lemma",
        "hoeffding_inequality",
        "weak_law",
        "binomial_tail_limit",
    ],
    "probability": ["union_bound", "central_limit_theorem", "borel_cantelli", "mgf_series", "total_expectation"],
    "tails": ["subgaussian_tail", "subgaussian_sum", "maximal_inequality", "bernstein"],
    "martingales": ["conditional_hoeffding_lemma", "azuma", "azuma_hoeffding", "mcdiarmid"],
    "optimisation": [
        *("descent_lemma", "gradient_descent_convex", "gradient_descent_strongly_convex"),
        *("projected_subgradient", "sgd_convex", "hedge"),
    ],
    "information": ["log_sum", "pinsker"],
    "learning": ["erm_finite", "nfl_theorem", "nfl_corollary", "error_decomposition", "bias_variance"],
    "exploration": [
        "complexity_invariance",
        "complexity_conservation",
        "complexity_learning_bound",
        "key_identity",
        "chain_rule_upper",
        "universal_machine_exists",
    ],
}
# Their hypotheses need an infinite domain or a continuous distribution.
NO_FINITE_INSTANCE = {"nfl_corollary", "nfl_agnostic", "shattering_not_learnable", "memoriser_misses", "memoriser_risk"}
# They speak of the normal law, or of infinitely many independent variables.
ON_INFINITE_SPACES = {
    *("replacement", "all_exchanges", "tails_from_steps", "standard_central_limit"),
    *("central_limit_theorem", "binomial_tail_limit", "weak_law"),
}
# No instance can spell out a universal machine. `universal_machine_exists` proves that their hypotheses can be met.
ON_A_UNIVERSAL_MACHINE = {
    "chain_rule_upper",
    "complexity_conservation",
    "complexity_invariance",
    "complexity_learning_bound",
    "complexity_nonnegative",
    "computed_both_ways",
    "computed_from_two",
    "computing_adds_nothing",
    "key_identity",
    "no_machine_does_better",
    "no_shorter_program",
    "program_and_data",
    "same_information",
    "two_programs_bound",
    "universal_is_machine",
}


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


def test_each_claim_is_settled_and_each_erratum_has_its_place(report: Report) -> None:
    claims = [claim for paper in papers(report) for claim in paper.claims]
    assert len(papers(report)) == 5
    assert [claim.label for claim in claims if claim.standing is Standing.UNSETTLED] == []
    placed = {item.name for claim in claims for item in claim.items} | {item.name for item in pitfalls(report)}
    assert {item.name for item in report.items if item.kind == "erratum"} <= placed


def test_a_paper_names_only_items_of_its_own_source(report: Report) -> None:
    for paper in papers(report):
        items = [item for claim in paper.claims for item in claim.items]
        assert [item.name for item in items if not item.source.startswith(f"{paper.source}: ")] == []


def test_only_real_errors_are_charged_to_the_authors(report: Report) -> None:
    assert {claim.errors[0].name for paper in papers(report) for claim in paper.errors} == {
        "hoeffding_lemma_as_printed",
        "seen_points_dropped",
        "learning_bias_as_squared_gap",
        "share_grows_with_bias",
        "target_size_as_printed",
        "weights_as_printed",
        "sampling_bound_as_printed",
    }
    assert len(papers(report)[0].provisos["q_min > 0"]) == 8


def test_the_report_fits_120_lines_of_100_columns(report: Report) -> None:
    output = StringIO()
    print_blocks(Console(file=output, width=100), terminal.render(report))
    lines = output.getvalue().splitlines()
    assert len(lines) <= 120 and lines[0].startswith("Montañez") and lines[-1].endswith("7 real errors.")


def test_the_sources_alone_have_the_same_standings(report: Report) -> None:
    sources = api.check_sources()
    of_sources = [item.id for item in report.items if Path(item.place.file).parent.name in SOURCES]
    assert sorted(item.id for item in sources.items) == sorted(of_sources)
    assert sources.ok and sorted(map(repr, sources.papers)) == sorted(map(repr, report.papers))
    assert 0 < len(sources.supports) < sum(item.in_foundation for item in report.items)


def test_the_details_name_library_files_by_their_short_paths(report: Report) -> None:
    output = StringIO()
    print_blocks(Console(file=output, width=200), terminal.problems(report))
    assert "\ntheorems/futility/improbability.proof:" in output.getvalue() and str(LIBRARY) not in output.getvalue()


def test_each_given_of_a_claim_has_a_note(report: Report) -> None:
    items = [item for paper in papers(report) for claim in paper.claims for item in claim.items]
    assert [(i.name, s.name) for i in items for s in i.outline if s.kind == "given" and not s.note] == []


def test_no_erratum_is_given_its_witness(written: list[Item]) -> None:
    assert [item.name for item in written if item.kind == "erratum" and item.instances] == []


def test_nothing_is_assumed_outside_the_foundation(written: list[Item]) -> None:
    assert [item.name for item in written if item.kind == "axiom"] == []


def test_each_item_has_a_title_and_those_of_the_sources_name_one(written: list[Item]) -> None:
    assert [item.name for item in written if not item.title] == []
    of_sources = [item for item in written if Path(item.span.file).parent.name in SOURCES]
    assert [item.name for item in of_sources if not (item.source or item.is_pitfall)] == []


def test_each_result_with_givens_has_an_instance(written: list[Item]) -> None:
    general = [item for item in written if any(isinstance(entry, Given) for entry in item.header)]
    without = {item.name for item in general if item.kind != "erratum" and not item.instances}
    assert without == NO_FINITE_INSTANCE | ON_INFINITE_SPACES | ON_A_UNIVERSAL_MACHINE
