"""The goal after each structural step, as `show` and `explain` print it."""

from pathlib import Path

import pytest

from verifier import api

TEXT = """
theorem growth given n: Nat shows 2^n >= 1
proof
  induction n
qed
theorem between given a: Real
  shows forall x in Real: x > a implies exists y in Real: a < y and y < x
proof
  fix x in Real
  suppose x > a
  let m = (a + x) / 2
  use m
qed
theorem hiding given x: Real assume x > 0 shows forall x in Real: x^2 >= 0
proof
  fix x in Real
qed
"""


@pytest.fixture
def file(tmp_path: Path) -> Path:
    (tmp_path / "a.proof").write_text(TEXT)
    return tmp_path / "a.proof"


@pytest.mark.parametrize("command", ["show", "explain"])
@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("growth", ["goal: 1 ≥ 1", "induction hypothesis: 2^n ≥ 1", "goal: 2^(n + 1) ≥ 1"]),
        (
            "between",
            ["goal: x > a ⇒ (∃y ∈ Real: a < y ∧ y < x)", "goal: ∃y ∈ Real: a < y ∧ y < x", "goal: a < m ∧ m < x"],
        ),
    ],
)
def test_the_commands_print_the_goals(run_verifier, file: Path, command: str, item: str, expected: list[str]) -> None:
    lines = map(str.strip, run_verifier(command, f"{file}:{item}").stdout.splitlines())
    assert [line for line in lines if line.startswith(("goal:", "induction hypothesis:"))] == expected


def test_cached_goals_move_with_their_item(file: Path) -> None:
    before = api.goals(file)[1][f"{file}:between"]
    file.write_text("\n\n" + TEXT)
    assert [goal.line - 2 for goal in api.goals(file)[1][f"{file}:between"]] == [goal.line for goal in before]


def test_a_fact_about_a_hidden_variable_is_told_from_the_new_one(file: Path) -> None:
    first, last = api.goals(file)[1][f"{file}:hiding"]
    assert (first.facts[0].text, last.facts[0].text) == ("x > 0", "x' > 0")
