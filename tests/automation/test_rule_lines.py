"""Results with a `rule` line, which act without being cited."""

import re
from pathlib import Path

import pytest

from report.model import Verdict
from verifier import api
from verifier.automation.laws import LOGIC
from verifier.elaboration.loader import Loader
from verifier.options import Options
from verifier.syntax.errors import BadInput

ROOT = Path(__file__).parents[2]
LAW = """
define wave(x: Real) = cos(x)^2 + cos(pi / 2 - x)^2
axiom wave_small {rule} given x: Real shows wave(x) <= 1
"""
USE = "lemma t given y: Real shows wave(y) + wave(2 * y) <= 2"


def checked(text):
    return api.check_text(text, options=Options(small_cases=False))


@pytest.mark.parametrize("rule", ["rule", "rule at wave(x)", "rule wide at wave(x)", "rule late at wave(x)"])
def test_a_rule_is_used_and_recorded(rule):
    item = checked(LAW.format(rule=rule) + USE)["t"]
    assert item.verdict is Verdict.CONDITIONAL and "wave_small" in item.rests_on


@pytest.mark.parametrize("rule", ["", "rule at wave(x) where x = 7"])
def test_a_result_is_not_used_unless_a_rule_line_allows_it(rule):
    assert "wave_small" not in checked(LAW.format(rule=rule) + USE)["t"].rests_on


def test_a_rule_acts_in_the_files_that_import_it(tmp_path):
    (tmp_path / "waves.proof").write_text(LAW.format(rule="rule"))
    (tmp_path / "user.proof").write_text(f"import waves {USE}")
    assert "wave_small" in api.check(tmp_path / "user.proof")["t"].rests_on


def test_a_rule_proves_neither_itself_nor_what_stands_above_it():
    claim = "given x: Real shows odd_one(x) > 0"
    report = checked(f"define odd_one(x: Real) = x lemma above {claim} lemma itself rule {claim} lemma below {claim}")
    assert [report[name].verdict for name in ("above", "itself")] == [Verdict.UNPROVED] * 2
    assert report["below"].verdict is not Verdict.PROVED


def test_a_rule_that_feeds_itself_ends_with_the_budget():
    text = """
        define rising(x: Real) = exp(x)
        lemma onwards rule repeat at rising(x) given x: Real shows rising(x) < rising(x + 1)
        lemma t given y: Real shows rising(y) > 1"""
    item = checked(text)["t"]
    assert item.verdict is Verdict.UNPROVED and item.fault is None and "this was not shown" in item.steps[-1].problem


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("rule quite at wave(x)", "did you mean quiet"),
        ("rule backward at wave(x)", "cannot be backward"),
        ("rule at wave(1)", "they lack x"),
    ],
)
def test_a_malformed_rule_line_is_refused(rule, cause):
    with pytest.raises(BadInput, match=cause):
        Loader().load_text(LAW.format(rule=rule))


def test_python_names_only_the_laws_of_logic():
    laws = Loader().foundation().positions.keys()
    folders = ("automation", "proofs", "kernel")
    files = [file for folder in folders for file in (ROOT / "verifier" / folder).rglob("*.py")]
    quoted = {name for file in files for name in re.findall(r'"(\w+_\w+)"', file.read_text(encoding="utf-8"))}
    assert quoted & laws == LOGIC.keys() and len(LOGIC) <= 25
