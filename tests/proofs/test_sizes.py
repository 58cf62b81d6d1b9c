"""Long headers, many cases and large numbers get their verdicts."""

import pytest

from report.model import Verdict
from verifier.api import check_text

HYPOTHESES = "".join(f" assume x({i}) <= x({i + 1})" for i in range(1000))
CASES = "".join(f" case n = {i}" for i in range(1000))


@pytest.mark.parametrize(
    "text",
    [
        f"lemma t given x: Int -> Real {HYPOTHESES} shows x(0) <= x(1000)",
        f"lemma l given x: Int -> Real {HYPOTHESES} shows x(0) <= x(9)"
        f" lemma t given x: Int -> Real {HYPOTHESES} shows x(0) <= x(9) by l",
        f"lemma t given n: Nat assume n < 1000 shows 2 * n < 2000 proof {CASES} qed",
        "lemma t given n: Nat assume 1 <= n <= 2^256 shows log2(n) <= 256",
        "lemma t shows log(6^2000) = 2000 * log(2) + 2000 * log(3)",
    ],
    ids=["hypotheses", "a citation", "cases", "a power of two", "a larger power"],
)
def test_a_large_item_is_proved(text: str) -> None:
    item = check_text(text)["t"]
    assert (item.verdict, item.problem) == (Verdict.PROVED, None)
