"""Each example of the two tutorials and docs/report.md prints what the page says that it prints."""

import re
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess

import pytest

DOCS = Path(__file__).parent.parent / "docs"
PAGE = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("first-proofs.md", "tutorial.md", "report.md"))
EXAMPLES = re.findall(r"```proof\n(.*?)```\s+```text\n(.*?)```", PAGE, re.S)


def test_every_example_shows_its_output() -> None:
    assert EXAMPLES and PAGE.count("```") == 4 * len(EXAMPLES)


@pytest.mark.parametrize(("proof", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(proof: str, output: str, tmp_path: Path, run_verifier: Callable[..., CompletedProcess[str]]) -> None:
    (tmp_path / "tail.proof").write_text(proof, encoding="utf-8")
    run = run_verifier("check", "tail.proof")
    assert [line for line in output.splitlines() if line not in run.stdout] == [], run.stdout
    assert run.returncode == (0 if "All ok" in output else 1)
