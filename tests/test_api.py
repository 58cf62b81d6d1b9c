"""The Python API, from text to results."""

import os
import re
import signal
from pathlib import Path
from typing import Any

import pytest
from msgspec import structs

from report.model import Need, Verdict
from verifier import api
from verifier.automation import answers
from verifier.checking import examine
from verifier.kernel.z3_door import Solver
from verifier.options import Options
from verifier.runtime import backstop

TRUE = "theorem square given x: Real shows x^2 >= 0\n"
FALSE = "theorem cube given x: Real shows x^3 >= 0\n"
ON_AN_AXIOM = """
axiom slow_growth given n: Nat shows exists k in Nat: k > n and cos(k) > 0.999
lemma somewhere shows exists k in Nat: k > 100 and cos(k) > 0.999 proof qed by slow_growth(n = 100)
corollary again shows exists k in Nat: k > 100 and cos(k) > 0.999 proof qed by somewhere
"""


def test_a_proved_item_comes_with_an_instance_of_its_hypotheses() -> None:
    item = api.check_text("theorem t given x: Real assume x > 2 instance x = 3 shows x > 1")["t"]
    assert (item.verdict, item.ok) == (Verdict.PROVED, True)
    assert item.instance and item.instance.values == {"x": "3"}


def test_a_refuted_item_comes_with_both_sides() -> None:
    report = api.check_text("theorem t given n: Nat assume n = 3 shows n^2 <= 2^n")
    assert report.exit_code == 1
    witness = report["t"].witness
    assert witness and (witness.values, witness.sides) == ({"n": "3"}, ("9", "8"))


def test_the_first_false_step_is_blamed() -> None:
    text = "theorem t given x: Real shows x^2 >= 0\nproof\n have x^2 > 0\n have 2 * x^2 > 0\nqed"
    item = api.check_text(text)["t"]
    assert item.verdict is Verdict.FLAWED
    assert item.culprit and item.culprit.place.line == 3


def test_an_axiom_taints_everything_that_rests_on_it() -> None:
    report = api.check_text(ON_AN_AXIOM)
    assert [item.verdict for item in report.items] == [Verdict.ASSUMED, Verdict.CONDITIONAL, Verdict.CONDITIONAL]
    assert {"slow_growth", "somewhere"} <= set(report["again"].rests_on)
    assert not report.ok
    assert api.check_text(ON_AN_AXIOM, options=Options(allow_axioms=True)).ok


def test_an_imported_item_is_checked_though_it_was_not_asked_for(tmp_path: Path) -> None:
    (tmp_path / "lemmas.proof").write_text(ON_AN_AXIOM.replace("axiom", "lemma"))
    text = "import lemmas theorem t shows exists k in Nat: k > 100 and cos(k) > 0.999 proof qed by again"
    report = api.check_text(text, folder=tmp_path, options=Options(allow_axioms=True))
    assert [(item.name, item.verdict, item.ok) for item in report.items] == [("t", Verdict.CONDITIONAL, False)]
    assert "slow_growth" in {item.name for item in report.supports}


def test_one_bad_file_does_not_hide_the_others(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text("theorem broken\n  shows 1 +")
    (tmp_path / "b.proof").write_text(TRUE)
    report = api.check(tmp_path, tmp_path / "missing.proof")
    assert report["square"].ok
    assert [Path(error.file).name for error in report.errors] == ["a.proof", "missing.proof"]
    assert report.exit_code == 2


def test_an_instance_that_breaks_a_hypothesis_is_bad_input() -> None:
    report = api.check_text("theorem t given x: Real assume x > 2\ninstance x = 1\nshows x > 1")
    assert report.exit_code == 2
    assert not report["t"].ok


def test_targets_name_files_items_and_modules(tmp_path: Path) -> None:
    file = tmp_path / "a.proof"
    file.write_text(TRUE + FALSE)
    assert [item.name for item in api.check(f"{file}:cube").items] == ["cube"]
    assert [item.name for item in api.check(file, file).items] == ["square", "cube"]
    assert "did you mean square?" in api.check(f"{file}:sqare").errors[0].message
    first = api.library("foundation.")[0][0]
    assert [item.name for item in api.check(first.name).items] == [first.name]
    assert api.check(first.module)[first.name].ok
    assert api.check(Path(first.name)).exit_code == 2


def test_an_empty_folder_is_not_a_success(tmp_path: Path) -> None:
    assert api.check(tmp_path).exit_code == 2


def test_results_do_not_depend_on_the_number_of_workers() -> None:
    file = Path(__file__).parent / "cases" / "faulty" / "flawed_steps.proof"
    one, three = (api.check(file, options=Options(cache=False, jobs=jobs)).items for jobs in (1, 3))
    assert [(item.verdict, item.witness) for item in one] == [(item.verdict, item.witness) for item in three]


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    ("accident", "exit_code"), [(lambda: os.kill(os.getpid(), signal.SIGKILL), 1), (lambda: 1 / 0, 3)]
)
def test_an_accident_costs_one_item_and_is_not_remembered(accident: Any, exit_code: int) -> None:
    text, real = TRUE + "theorem other shows 1 < 2", examine.check_item
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            examine,
            "check_item",
            lambda item, *rest, **named: accident() if item.name == "square" else real(item, *rest, **named),
        )
        report = api.check_text(text)
    assert [item.verdict for item in report.items] == [Verdict.UNPROVED, Verdict.PROVED]
    assert report.exit_code == exit_code
    assert api.check_text(text).ok


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize("accident", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: all(iter(lambda: 1, 0))])
def test_a_solver_that_dies_or_hangs_costs_one_step(accident: Any) -> None:
    text, real = "lemma steps given x: Real shows x < x + 2 proof have x < x + 77 have x < x + 1 qed", Solver.solve
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backstop, "PATIENCE", 0.2)
        patch.setattr(answers, "SECONDS", dict.fromkeys(answers.SECONDS, 0.3))
        patch.setattr(Solver, "solve", lambda *query: accident() if "77" in repr(query[2]) else real(*query))
        (item,) = api.check_text(text).items
    assert item.verdict is Verdict.UNPROVED
    assert [step.verdict for step in item.steps] == [Verdict.UNPROVED, Verdict.PROVED, Verdict.PROVED]
    assert api.check_text(text).ok


@pytest.mark.usefixtures("empty_cache")
def test_small_cases_catch_a_kernel_that_lies(monkeypatch: pytest.MonkeyPatch) -> None:
    real = examine.check_item
    monkeypatch.setattr(
        examine, "check_item", lambda *given, **_: structs.replace(real(*given), steps=(), certified=True, uses=())
    )
    monkeypatch.setattr("verifier.checking.attesting.certify", lambda *_: frozenset())
    report = api.check_text(FALSE)
    assert report["cube"].verdict is Verdict.REFUTED
    assert report.exit_code == 3


def test_audit(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(
        TRUE
        + """
        theorem t given x, y: Real
          assume positive: x > 0
          assume y_positive: y > 0
          assume large: x >= 1
          shows 1 / x <= 1
        proof have h: x >= 1 by large, y_positive
        qed by h, square
        """
    )
    report, (audit,) = api.audit(f"{tmp_path / 'a.proof'}:t")
    assert report.ok
    assert [hypothesis.need for hypothesis in audit.hypotheses] == [Need.UNUSED, Need.UNUSED, Need.NEEDED]
    assert [name for name, _ in audit.spare_reasons] == ["square"]
    assert audit.attained and audit.attained.values["x"] == "1"


def test_audit_says_what_rests_on_an_item(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(ON_AN_AXIOM)
    _, audits = api.audit(tmp_path)
    assert [audit.dependents for audit in audits] == [("somewhere", "again"), ("again",), ()]
    assert not any(audit.spare_reasons for audit in audits)


def test_the_examples_in_the_docs_work() -> None:
    root = Path(__file__).parent.parent
    (proof,) = re.findall(r"```\n(theorem markov.*?)```", (root / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert api.check_text(proof)["markov"].verdict is Verdict.PROVED
    (script,) = re.findall(r"```python\n(.*?)```", (root / "docs/usage.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(script, {})
