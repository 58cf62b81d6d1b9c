"""A command destroys nothing, writes where it is told to, and does not blame the checker for the system."""

import os
import stat
import subprocess
import sys

import pytest

PROOF = 'theorem t "Gödel" given ε: Real shows ε^2 + 1 ≥ 0\nproof\n  have ε^2 ≥ 0\nqed\n'
VERIFIER = [sys.executable, "-m", "verifier"]


@pytest.fixture(autouse=True)
def _inputs(tmp_path):
    for name in ("a.proof", "M.PROOF", "m.txt", "lemmas.txt"):
        (tmp_path / name).write_text(PROOF, encoding="utf-8")
    (tmp_path / "link.html").symlink_to("a.proof")
    (tmp_path / "lemmas.proof").symlink_to("lemmas.txt")
    (tmp_path / "user.proof").write_text("import lemmas lemma u shows 1 < 2")


@pytest.mark.parametrize(
    "command",
    [
        "report M.PROOF --html M.PROOF",
        "report a.proof --markdown link.html",
        "report user.proof --markdown lemmas.txt",
        "report a.proof --html out --latex ./out",
        "exercise m.txt -o m.txt",
        "grade m.txt . --csv m.txt",
    ],
)
def test_an_output_that_would_lose_something_is_refused(run_verifier, tmp_path, command):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run_verifier(*command.split())
    assert done.returncode == 2 and "name" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_link_is_written_through_and_the_mode_is_kept(run_verifier, tmp_path):
    (tmp_path / "real.md").touch(0o600)
    (tmp_path / "out.md").symlink_to("real.md")
    assert run_verifier("report", "a.proof", "--markdown", "out.md").returncode == 0
    assert (tmp_path / "out.md").is_symlink() and "Gödel" in (tmp_path / "real.md").read_text(encoding="utf-8")
    assert stat.S_IMODE((tmp_path / "real.md").stat().st_mode) == 0o600


def test_a_pipe_is_written_to(run_verifier, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert run_verifier("exercise", "a.proof", "-o", "pipe").returncode == 0
    assert "ε^2 + 1 ≥ 0" in os.read(reader, 10_000).decode() and (tmp_path / "pipe").is_fifo()
    os.close(reader)


def test_standard_output_by_name_is_appended_to(tmp_path):
    (tmp_path / "log").write_text("before\n")
    (tmp_path / "stdout").symlink_to("/dev/fd/1")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([*VERIFIER, "exercise", "a.proof", "-o", "stdout"], cwd=tmp_path, stdout=log, check=True)
    assert (tmp_path / "log").read_text(encoding="utf-8").startswith("before\n# Exercise")


def test_a_sheet_keeps_its_symbols_under_an_old_code_page(run_verifier, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "ε^2 + 1 ≥ 0" in run_verifier("exercise", "a.proof").stdout


def test_excel_is_told_the_encoding_of_the_grades(run_verifier, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "Zoë.proof").write_text(PROOF, encoding="utf-8")
    run_verifier("grade", "a.proof", "in", "--csv", "grades.csv")
    assert (
        tmp_path / "grades.csv"
    ).read_bytes() == "\ufefffile,score,t,first_fault\r\nZoë.proof,1,proved,\r\n".encode()


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_the_users_own_modules_are_not_run(run_verifier, tmp_path, monkeypatch, start):
    monkeypatch.setenv("VERIFIER_WORKERS", start)
    (tmp_path / "theorems").mkdir()
    for name in ("report.py", "random.py", "z3.py", "theorems/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit(77)")
    assert run_verifier("check", "markov", "--no-cache").returncode == 0


def test_a_script_beside_a_theorems_package_gets_the_shipped_library(tmp_path):
    (tmp_path / "theorems").mkdir()
    (tmp_path / "theorems/__init__.py").touch()
    (tmp_path / "host.py").write_text("from verifier import api; print(api.check('markov')['markov'].verdict)")
    assert subprocess.check_output([sys.executable, "host.py"], cwd=tmp_path, text=True) == "proved\n"


@pytest.mark.parametrize("command", ["check a.proof", "check a.proof --json", "exercise a.proof"])
def test_a_closed_pipe_or_a_full_disk_is_no_fault_and_no_verdict(tmp_path, command):
    def run(stdout):
        done = subprocess.run([*VERIFIER, *command.split()], cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE)
        return done.returncode, done.stderr.decode()

    reader, writer = os.pipe()
    os.close(reader)
    assert run(writer) == (141, "")
    os.close(writer)
    with open("/dev/full", "w") as full:
        assert run(full) == (2, "verifier could not finish: [Errno 28] No space left on device\n")


@pytest.mark.parametrize("command", ["check .", "check . --json", "report . --html o.html", "grade a.proof . --csv o"])
def test_a_file_name_that_is_not_utf8_is_no_obstacle(run_verifier, tmp_path, command):
    (tmp_path / os.fsdecode(b"caf\xe9.proof")).write_text(PROOF, encoding="utf-8")
    done = run_verifier(*command.split())
    assert (done.returncode, done.stderr) == (0, "")
