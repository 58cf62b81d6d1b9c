"""`--watch` follows whatever a check read."""

import json
import os
import select
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


def lemma(name):
    return f"lemma {name} shows 1 < 2\n"


@contextmanager
def watching(folder, target):
    """Yields a function that waits for a report with these items and this many errors."""
    command = [sys.executable, "-m", "verifier", "check", target, "--watch", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, bufsize=0) as process:

        def reports(*names, errors=0):
            while select.select([process.stdout], [], [], 60)[0] and (line := process.stdout.readline()):
                report = json.loads(line)
                if ([item["name"] for item in report["items"]], len(report["errors"])) == (list(names), errors):
                    return True
            return False

        try:
            yield reports
        finally:
            process.kill()


@pytest.mark.parametrize("from_inside", [False, True])
def test_a_folder_that_is_made_again(tmp_path, from_inside):
    (folder := tmp_path / "work").mkdir()
    (folder / "a.proof").write_text(lemma("one"))
    with watching(*((folder, ".") if from_inside else (tmp_path, "work"))) as reports:
        assert reports("one")
        shutil.rmtree(folder)
        assert from_inside or reports(errors=1)
        folder.mkdir()
        (folder / "a.proof").write_text(lemma("two"))
        assert reports("two")
        (folder / os.fsdecode(b"caf\xe9.proof")).write_text(lemma("three"))
        assert reports("two", "three")


def test_an_import_that_appears_and_is_a_link_to_elsewhere(tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "a.proof").write_text("import shared lemma t shows 1 < 2 by one")
    (tmp_path / "far.proof").write_text(lemma("one"))
    with watching(folder, "a.proof") as reports:
        assert reports(errors=2)
        (folder / "shared.proof").symlink_to(tmp_path / "far.proof")
        assert reports("t")
        (tmp_path / "far.proof").write_text(lemma("renamed"))
        assert reports(errors=1)
