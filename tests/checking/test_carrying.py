"""An edit to the foundation rechecks what can depend on it, and nothing else."""

from collections.abc import Callable
from pathlib import Path

import pytest

from report.model import Report, Verdict
from verifier.automation.laws import LOGIC
from verifier.checking.results import check_selection
from verifier.checking.targets import select_text
from verifier.elaboration.loader import Loader
from verifier.options import Options

# Nothing but these laws speaks of `blue`, and its value is out of the checker's reach.
DEFINITION = "define blue(x: Real) = exists n in Nat: cos(n * x) > 1 / 2\n"
BASIS = "axiom basis given x: Real rule shows blue(x)\n"
MIDDLE = 'lemma middle note "A note." given x: Real shows blue(x + 1) proof have 1 < 2 qed\n'
APART = "lemma apart given x: Real shows x <= x + 1\n"
LAWS = DEFINITION + BASIS + MIDDLE + APART
USERS = """
lemma by_rule given x: Real shows blue(2 * x)
lemma citing given x: Real shows blue(x + 1) and x <= x + 1 by middle, apart
lemma plain given x: Real shows x^2 >= 0
lemma open given x: Real shows x^2 >= 0 proof todo qed
"""


@pytest.fixture
def check(tmp_path: Path, empty_cache: Path) -> Callable[..., Report]:
    (tmp_path / "foundation").mkdir()
    (tmp_path / "foundation" / "logic.proof").write_text("".join(f"axiom {name} shows true\n" for name in LOGIC))

    def run(laws: str, **options: bool) -> Report:
        (tmp_path / "foundation" / "added.proof").write_text(laws)
        selection = select_text(USERS, "users.proof", None, Loader(tmp_path))
        return check_selection(selection, Options(small_cases=False, jobs=1, **options))

    assert [item.verdict for item in run(LAWS).items] == [*[Verdict.PROVED] * 3, Verdict.UNPROVED]
    return run


def rechecked(report: Report) -> set[str]:
    return {item.name for item in report.by_id.values() if not item.cached}


def standing(report: Report) -> dict[str, object]:
    return {item.name: (item.verdict, item.rests_on, item.place, item.notes) for item in report.by_id.values()}


def test_each_edit_rechecks_only_what_can_depend_on_it(check: Callable[..., Report]) -> None:
    laws = LAWS
    for old, new, affected in [
        ("define", "\n# Moved down.\ndefine", set()),
        ("A note.", "Another note.", {"middle"}),
        ("1 < 2", "1 < 3", {"middle"}),
        ("apart given x: Real", "apart given x: Real rule", {"citing", "open"}),
        ("axiom", "lemma new given x: Real shows x = x\naxiom", {"open"}),
        ("x <= x + 1", "x < x + 1", {"citing", "open"}),
        ("1 / 2", "1 / 3", {"basis", "middle", "by_rule", "citing", "open"}),
    ]:
        report = check(laws := laws.replace(old, new))
        assert rechecked(report) == affected, new
        assert rechecked(check(laws)) == set()
        assert standing(report) == standing(check(laws, cache=False))
        assert report["by_rule"].rests_on[0] == "basis"


def test_a_broken_proof_of_a_law_reaches_its_users_unchecked(check: Callable[..., Report]) -> None:
    report = check(LAWS.replace("axiom basis", "lemma basis").replace("blue(x)\n", "blue(x) proof todo qed\n"))
    assert report["by_rule"].verdict is Verdict.CONDITIONAL
    assert check(LAWS)["citing"].verdict is Verdict.PROVED
    citing = check(LAWS.replace("1 < 2", "2 < 1"))["citing"]
    assert (citing.cached, citing.verdict) == (True, Verdict.CONDITIONAL)


@pytest.mark.parametrize("laws", [LAWS.replace("rule shows", "assume x > 0 rule shows"), LAWS.replace(BASIS, "")])
def test_a_proof_does_not_outlive_a_law_that_it_used_uncited(check: Callable[..., Report], laws: str) -> None:
    assert check(laws)["by_rule"].verdict is Verdict.UNPROVED


def test_a_law_does_not_keep_a_proof_from_one_that_has_moved_below_it(check: Callable[..., Report]) -> None:
    report = check(DEFINITION + MIDDLE + BASIS + APART)
    assert {item.name: item.verdict for item in report.supports}["middle"] is Verdict.UNPROVED
