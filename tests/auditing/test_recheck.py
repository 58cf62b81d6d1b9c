"""--recheck and --export."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
import z3

from verifier import api
from verifier.auditing import cvc5_door
from verifier.kernel import z3_library
from verifier.options import Options
from verifier.small_cases.cases import Trial

Run = Callable[..., subprocess.CompletedProcess[str]]
TRUE = """
lemma inner given x, y: Real shows 2 * x * y <= x^2 + y^2
lemma whole given m, n: Int shows 2 * m * n <= m^2 + n^2
theorem outer given x: Real shows 2 * x <= x^2 + 1 by inner(y = 1)
theorem open_one given x: Real shows x <= x^2
"""


def test_the_queries_of_a_proof_and_of_what_it_cites_are_written_and_confirmed(
    tmp_path: Path, run_verifier: Run
) -> None:
    (tmp_path / "t.proof").write_text(TRUE)
    done = run_verifier("check", "t.proof", "--recheck", "--export", "out")
    files = list((tmp_path / "out").iterdir())
    count = len({file.read_text() for file in files})
    assert done.returncode == 1
    assert f"proofs: {count}. cvc5 confirms {count}, disputes 0 and leaves 0 undecided." in done.stderr
    owners = {file.name.partition("-")[0] for file in files}
    assert {"inner", "outer"} <= owners and "open_one" not in owners
    for file in files:
        solver = z3.Solver()
        solver.from_file(str(file))
        assert solver.check() == z3.unsat


def test_cvc5_catches_a_z3_that_lies(tmp_path: Path, empty_cache: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    honest = z3_library.evaluate

    def lying(context: object, text: str) -> str:
        return "()" if text == "(get-unsat-core)" else "unsat" if "check-sat" in text else honest(context, text)

    monkeypatch.setattr(z3_library, "evaluate", lying)
    # With small cases silenced, only cvc5 can object.
    (tmp_path / "t.proof").write_text("theorem t given x: Real shows 7 * x != 123456789")
    monkeypatch.setattr("verifier.small_cases.cases.SmallCases.test", lambda *_, **__: Trial(None, 0, ""))
    assert api.check(tmp_path / "t.proof", options=Options(jobs=1)).exit_code == 0
    report, tally = api.recheck(tmp_path / "t.proof", options=Options(jobs=1))
    assert tally.disputed and report.exit_code == 3 and not report["t"].ok
    assert "cvc5 finds a model" in (report["t"].fault or "")


def test_a_query_that_cvc5_cannot_read_is_no_answer() -> None:
    with pytest.raises((RuntimeError, ValueError)):
        cvc5_door.ask("(set-logic QF_UFNRA)(assert false)(assert unknown_name)(check-sat)")


def test_an_export_folder_that_cannot_be_made_is_bad_input(tmp_path: Path, run_verifier: Run) -> None:
    (tmp_path / "t.proof").write_text("theorem t given x: Real shows x <= x + 1")
    done = run_verifier("check", "t.proof", "--export", "t.proof")
    assert done.returncode == 2 and "cannot write the queries" in done.stderr
