"""What is in scope inside an induction, and what is said of a witness there."""

from report.model import Verdict
from verifier.api import check_text


def test_what_was_obtained_stays_in_scope() -> None:
    proof = "obtain k in Int where k = n + 1 obtain j in Int where j = k induction n base have j = 1 step have k > n"
    assert check_text(f"lemma t given n: Nat shows n >= 0 proof {proof} qed")["t"].verdict is Verdict.PROVED


def test_what_was_obtained_and_is_not_used_leaves_the_hypothesis_whole() -> None:
    proof = "obtain k in Int where k = n induction n step have 2^n >= n + 1 by ih"
    assert check_text(f"lemma t given n: Nat shows 2^n > n proof {proof} qed")["t"].verdict is Verdict.PROVED


def test_a_witness_below_the_hypotheses_is_not_said_to_meet_them() -> None:
    text = "lemma t given n: Nat assume n >= 5 shows 2^n > n^2 proof induction n{} step have 2^n > n^2 by ih qed"
    item = check_text(text.format(""))["t"]
    assert item.witness.values == {"n": "4"}
    assert item.culprit.failure.caveat.endswith("write `induction n from 5`")
    mended = check_text(text.format(" from 5"))["t"]
    assert [step.text for step in mended.outline if step.kind == "induction"] == ["n from 5"]
    assert mended.witness is None
