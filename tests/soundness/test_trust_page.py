"""docs/trust.md lists what there is to trust."""

import inspect
import re
from pathlib import Path

import pytest

from verifier.elaboration.loader import Loader
from verifier.kernel import rules

ROOT = Path(__file__).parents[2]


def rows(heading: str) -> list[list[str]]:
    """The cells of the table under a heading."""
    section = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| `")]


def test_the_axioms_are_those_of_the_foundation_and_at_most_sixty() -> None:
    axioms = [item.name for item in Loader().foundation() if item.kind == "axiom"]
    assert sorted(row[0].strip("`") for row in rows("The axioms")) == sorted(axioms)
    assert len(axioms) <= 60


def test_the_rules_are_those_of_the_kernel() -> None:
    public = [each for name, each in inspect.getmembers(rules, inspect.isfunction) if not name.startswith("_")]
    making = {each.__name__ for each in public if "Theorem" in str(each.__annotations__.get("return"))}
    assert {row[0].strip("`") for row in rows("The rules")} == making


@pytest.mark.parametrize(("files", "stated"), [row[:2] for row in rows("The code")])
def test_the_line_counts_are_about_right(files: str, stated: str) -> None:
    found = [list((ROOT / "verifier").glob(pattern)) for pattern in re.findall("`(.+?)`", files)]
    assert all(found)
    lines = sum(file.read_text(encoding="utf-8").count("\n") for group in found for file in group)
    assert int(stated.replace(",", "")) == pytest.approx(lines, rel=0.2)
