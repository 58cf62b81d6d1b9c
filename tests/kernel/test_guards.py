"""The kernel's guards cannot be switched off, and nothing goes round them."""

import re
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent
SOURCE = TESTS.parents[1] / "verifier"


def files_with(pattern: str, *, outside: str) -> list[str]:
    files = [file for file in SOURCE.rglob("*.py") if file.parent.name != outside]
    return [file.name for file in files if re.search(pattern, file.read_text(encoding="utf-8"))]


def test_the_rules_hold_without_assert() -> None:
    """pytest rewrites the asserts of a test file, so -O takes away only those of the code under test."""
    command = [sys.executable, "-O", "-m", "pytest", "-q", "-p", "no:cacheprovider", str(TESTS / "test_rules.py")]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout


def test_only_the_kernel_names_the_means_to_make_a_theorem() -> None:
    assert files_with(r"\b(_derived|_SEAL|__new__|__setattr__)\b", outside="kernel") == []


def test_only_the_logic_builds_terms_and_types_directly() -> None:
    assert files_with(r"\b(Term|Type)\(|\b(_shared|_TERMS)\b", outside="logic") == []
