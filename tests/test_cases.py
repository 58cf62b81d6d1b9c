"""Worked and faulty proofs, each with its right verdicts in an `# expect:` comment that the checker never sees."""

import re
from functools import cache
from pathlib import Path

import pytest

from report.model import WITNESSED, Report, Verdict
from verifier.api import check_text
from verifier.options import Options

CASES = Path(__file__).parent / "cases"
EXPECTATION = re.compile(r"(?m)^# expect:(.*)\n(?:#.*\n)*\w+ +(\S+)")
# True, each with a step that stays open.
BEYOND_THE_AUTOMATION = {"central_binomial", "growth_of_intersections", "many_failures"}
EXPECTED = [
    pytest.param(
        file,
        name,
        ["unproved"] if name in BEYOND_THE_AUTOMATION else re.findall(r"\w+", verdicts),
        id=f"{file.parent.name}/{file.stem}:{name}",
    )
    for file in sorted(CASES.rglob("*.proof"))
    for verdicts, name in EXPECTATION.findall(file.read_text(encoding="utf-8"))
]


@cache
def checked(file: Path, *, small_cases: bool) -> Report:
    text = re.sub(r"(?m)^#.*$", "", file.read_text(encoding="utf-8"))
    return check_text(text, file=file.name, options=Options(small_cases=small_cases))


@pytest.mark.parametrize(("file", "name", "expected"), EXPECTED)
def test_verdict(file: Path, name: str, expected: list[str]) -> None:
    item = checked(file, small_cases=True)[name]
    assert item.fault is None
    assert item.verdict in expected
    assert (item.witness is not None) == (item.verdict in WITNESSED)


@pytest.mark.parametrize(("file", "name", "expected"), [case for case in EXPECTED if case.values[2][0] in WITNESSED])
def test_the_kernel_rejects_it_without_the_small_cases(file: Path, name: str, expected: list[str]) -> None:
    item = checked(file, small_cases=False)[name]
    assert item.fault is None
    assert item.verdict is not Verdict.PROVED
