"""Proofs worked in an instance."""

from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import theorems
from report.model import UnusableInput
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.logic.items import Item
from verifier.teaching.readings import instance_of, readings

MARKOV = f"{theorems.__path__[0]}/concentration/markov.proof:markov"


def lines(target: str | Path, **values: str) -> dict[str, list[str]]:
    _, explanation = api.explain(target, values)
    found: dict[str, list[str]] = {}
    for step, reading in zip(explanation.item.outline, explanation.readings, strict=True):
        found.setdefault(step.kind, []).extend([str(reading)] if reading else [])
    return found


def test_each_line_has_its_exact_value() -> None:
    found = lines(MARKOV, S="1..4", D="uniform(S)", X="fun s in S: s^2", t="5")
    assert found["shows"] == ["1/2 ≤ 3/2  (slack 1)"]
    assert found["calc"] == ["5/2 = 5/2", "5/2 ≤ 15/2  (slack 5)"]


def test_a_broken_hypothesis_is_named_with_what_goes_wrong(run_verifier) -> None:
    output = " ".join(run_verifier("explain", MARKOV, "--set", "t=-1").stdout.split())
    assert "break the hypothesis t > 0" in output
    assert "The statement fails: 1 ≤ -14/3" in output
    assert lines(MARKOV, t="0")["shows"][0].startswith("has no meaning: it divides by t")


def test_local_variables_meet_what_is_supposed_of_them(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text(
        """theorem t given c: Real assume c > 0 instance c = 2 shows forall k in 1..9: k > 4 implies c * k >= c
        proof fix k in 1..9 suppose k > 4
          case c > 5 have c * k > 5
          case c <= 5 have c * k >= c
        qed"""
    )
    assert lines(tmp_path / "a.proof")["have"] == ["not reached at the values tried", "10 ≥ 2  (slack 8; at k = 5)"]


def test_a_false_claim_is_worked_at_its_counterexample(tmp_path: Path) -> None:
    (tmp_path / "a.proof").write_text("theorem t given x: Real instance x = 1 shows x^2 > 0")
    assert lines(tmp_path / "a.proof")["shows"] == ["0 > 0  (false)"]


def test_any_expression_can_be_shown() -> None:
    _, explanation = api.explain(MARKOV, {"t": "2"}, ["Var[X]", "1 / (t - 2)", "X - t"])
    *fixed, random = explanation.values.values()
    assert fixed == ["98/9", "(no meaning here)"] and all(value in random for value in ("-1", "2", "7"))


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"tt": "1"}, "did you mean t"), ({"t": "1 shows true"}, "not an expression"), ({"t": "{1}"}, "Set")],
)
def test_a_bad_value_is_refused(values: dict[str, str], cause: str) -> None:
    with pytest.raises(UnusableInput, match=cause):
        api.explain(MARKOV, values)


def fitness(peak: int, string: int) -> int:
    return 2 - (peak ^ string).bit_count()


def greedy_queries(peak: int) -> Counter[int]:
    """The expected number of queries at each string, simulated apart from the checker."""
    visits, here = Counter[int](), dict.fromkeys(range(4), Fraction(1, 4))
    for _ in range(3):
        visits.update(here)
        before, here = here, Counter()
        for x, chance in before.items():
            near = [x, x ^ 1, x ^ 2]
            best = [y for y in near if fitness(peak, y) == max(fitness(peak, z) for z in near)]
            here.update(dict.fromkeys(best, chance / len(best)))
    return visits


def genetic_queries(peak: int) -> Counter[int]:
    visits = Counter(dict.fromkeys(range(4), Fraction(2, 4)))
    for a, b in product(range(4), repeat=2):
        total = 2 + fitness(peak, a) + fitness(peak, b)
        for x, y, flips in product((a, b), (a, b), range(4)):
            parents = Fraction((1 + fitness(peak, x)) * (1 + fitness(peak, y)), total**2)
            visits[(x & 2 | y & 1) ^ flips] += parents * Fraction(7 ** (2 - flips.bit_count()), 64) / 16
    return visits


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("uniform", lambda _: dict.fromkeys(range(4), Fraction(3, 4))),
        ("greedy", greedy_queries),
        ("genetic", genetic_queries),
    ],
)
def test_the_searchers_agree_with_a_simulation(searchers: dict[str, Item], name: str, queries) -> None:
    prior = [Fraction(1, 6)] * 3 + [Fraction(1, 2)]
    success = [queries(peak)[3] / 3 for peak in range(4)]
    favourable = sum(chance for chance, q in zip(prior, success, strict=True) if q >= Fraction(3, 10))
    bound = sum(chance * q for chance, q in zip(prior, success, strict=True)) / Fraction(3, 10)
    item = searchers[f"{name}_searcher"]
    assert readings(item, instance_of(item))[item.shows.span].text == f"{favourable} ≤ {bound}"


@pytest.fixture(scope="module")
def searchers() -> dict[str, Item]:
    module = Loader().load_path(Path(theorems.__path__[0], "futility/examples_searchers.proof"))
    return {item.name: item for item in module.items}
