"""The command line, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

Run = Callable[..., subprocess.CompletedProcess[str]]

TRUE = 'theorem square "Squares" given x: Real shows x^2 + 1 > 0\nproof\n  have sign: x^2 >= 0 "A note."\nqed by sign\n'
UNDEFINED = "theorem ratio\n  given q: Real\n  shows q / q <= 1\n"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (TRUE, 0),
        (UNDEFINED, 1),
        (TRUE + UNDEFINED.replace("theorem ratio", "erratum ratio of square"), 0),
        (TRUE.replace("theorem", "erratum"), 1),
        ("theorem t shows", 2),
    ],
)
def test_exit_status(run_verifier: Run, tmp_path: Path, text: str, status: int) -> None:
    (tmp_path / "a.proof").write_text(text)
    result = run_verifier("check", "a.proof")
    assert result.returncode == status
    assert "Traceback" not in result.stderr
    assert "\x1b" not in result.stdout + result.stderr


def test_json(run_verifier: Run, tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(TRUE + UNDEFINED)
    (tmp_path / "b.proof").write_text("theorem t\n  shows y = 1")
    result = run_verifier("check", "a.proof", "b.proof", "--json", "--no-cache", "--jobs", "1")
    data = json.loads(result.stdout)
    square, ratio = data["items"]
    assert (result.returncode, data["format"], data["ok"]) == (2, 1, False)
    expected = {"name": "square", "kind": "theorem", "file": "a.proof", "line": 1, "verdict": "proved", "ok": True}
    assert square | expected | {"witness": None} == square
    assert any(step["line"] == 3 and step["verdict"] == "proved" for step in square["steps"])
    assert (ratio["verdict"], ratio["witness"]) == ("undefined", {"q": "0"})
    assert [(error["file"], error["line"], error["column"]) for error in data["errors"]] == [("b.proof", 2, 9)]
    assert "b.proof:2:9" in result.stderr


def test_show(run_verifier: Run, tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(TRUE + UNDEFINED)
    result = run_verifier("show", "a.proof:square")
    assert result.returncode == 0
    assert all(part in result.stdout for part in ("Squares", "have sign:", "A note.", "by sign"))
    assert "ratio" not in result.stdout


def test_audit_is_advice(run_verifier: Run, tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text("theorem t given x: Real assume x > 5 shows x^2 >= 0")
    result = run_verifier("audit", "a.proof")
    assert result.returncode == 0
    assert "unused" in result.stdout


@pytest.mark.parametrize("arguments", [("check", "no_such_name"), ("check", "--jobs", "0"), ("show",), ("chek",)])
def test_a_wrong_command_line_is_bad_input(run_verifier: Run, arguments: tuple[str, ...]) -> None:
    result = run_verifier(*arguments)
    assert result.returncode == 2
    assert result.stderr
    assert "Traceback" not in result.stderr


def test_nothing_is_written_beside_the_checked_file(run_verifier: Run, tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(TRUE)
    run_verifier("check", ".")
    assert [file.name for file in tmp_path.iterdir()] == ["a.proof"]


def test_watch_checks_again_on_save_and_stops_cleanly(tmp_path: Path) -> None:
    file = tmp_path / "a.proof"
    file.write_text(UNDEFINED)
    command = [sys.executable, "-m", "verifier", "check", "a.proof", "--watch", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert process.stdout
            assert not json.loads(process.stdout.readline())["ok"]
            (tmp_path / "draft").write_text(TRUE)
            (tmp_path / "draft").replace(file)
            assert any(json.loads(line)["ok"] for line in process.stdout)
        finally:
            os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
