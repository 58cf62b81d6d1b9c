"""Seeded formulas about `random` values, each against a second reading in plain Python on one small space.

The second reading shares nothing with the checker. A value is a function of the outcome and of the bound variables,
which raises where it has no meaning.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod
from random import Random
from typing import Any, NamedTuple

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Formula, Have, Item
from verifier.logic.space import is_random
from verifier.printing.printer import show
from verifier.printing.readback import read_back
from verifier.printing.wording import Wording
from verifier.small_cases.cases import SmallCases

# The outcome 5 has no chance, so nothing that happens there may matter.
CHANCES = {1: Fraction(1, 6), 2: Fraction(1, 6), 3: Fraction(1, 3), 4: Fraction(1, 3)}
HEADER = """
  random X, Y: Real, N: Nat, A: Bool, d: Nat -> Real
  given c: Real, k: Nat
  let Z = X - E[X]
  let moment(t: Real) = E[(X - t)^2]
  instance Outcomes = 1..5, Pr = weighted[s in Outcomes](if s <= 2 then 1 / 6 else if s <= 4 then 1 / 3 else 0),
    X = fun s in Outcomes: ind(s = 1 or s = 3) - 2 * ind(s = 5), Y = fun s in Outcomes: ind(s <= 2) + ind(s <= 4),
    N = fun s in Outcomes: ind(s >= 2) + ind(s >= 4), A = fun s in Outcomes: s != 2,
    d = fun s in Outcomes: fun i in Nat: s - i, c = 1 / 2, k = 1
"""
Meaning = Callable[[int, int], Any]  # of the outcome, and of the value of k


class Reading(NamedTuple):
    text: str
    at: Meaning
    is_random: bool


def x_at(s: int) -> int:
    return int(s in (1, 3))


def mean(value: Callable[[int], Any]) -> Fraction:
    return sum((chance * value(s) for s, chance in CHANCES.items()), Fraction())


def everywhere(test: Callable[[int], Any]) -> bool:
    return False not in [test(s) for s in CHANCES]


def law(value: Callable[[int], Any]) -> dict[Any, Fraction]:
    return {each: mean(lambda s, each=each: value(s) == each) for each in map(value, CHANCES)}


def independent(k: int, *parts: Meaning) -> bool:
    laws = [law(lambda s, part=part: part(s, k)) for part in parts]
    joint = law(lambda s: tuple(part(s, k) for part in parts))
    return all(joint.get(point, 0) == prod(map(dict.get, laws, point)) for point in product(*laws))


def covariance(a: Meaning, b: Meaning, k: int) -> Fraction:
    return mean(lambda s: a(s, k) * b(s, k)) - mean(lambda s: a(s, k)) * mean(lambda s: b(s, k))


def given(a: Meaning, event: Meaning, k: int) -> Fraction:
    return mean(lambda s: a(s, k) if event(s, k) else 0) / mean(lambda s: event(s, k))


LEAVES: dict[str, list[tuple[str, bool, Meaning]]] = {
    "R": [
        ("X", True, lambda s, k: x_at(s)),
        ("Y", True, lambda s, k: 1 + (s <= 2)),
        ("N", True, lambda s, k: (s >= 2) + (s >= 4)),
        ("Z", True, lambda s, k: x_at(s) - Fraction(1, 2)),
        ("d(k)", True, lambda s, k: s - k),
        ("d(N)", True, lambda s, k: s - (s >= 2) - (s >= 4)),
        ("c", False, lambda s, k: Fraction(1, 2)),
        ("k", False, lambda s, k: k),
        ("1", False, lambda s, k: 1),
    ],
    "B": [("A", True, lambda s, k: s != 2), ("k > 0", False, lambda s, k: k > 0)],
}
# The kinds of its parts; whether it is random always, never, or (None) when a part is; its text; and its meaning.
FORMS: dict[str, list[tuple[str, bool | None, str, Callable[..., Any]]]] = {
    "R": [
        ("RR", None, "({} + {})", lambda s, k, a, b: a(s, k) + b(s, k)),
        ("RR", None, "({} * {})", lambda s, k, a, b: a(s, k) * b(s, k)),
        ("RR", None, "({} / {})", lambda s, k, a, b: Fraction(a(s, k)) / b(s, k)),
        ("BRR", None, "(if {} then {} else {})", lambda s, k, p, a, b: a(s, k) if p(s, k) else b(s, k)),
        ("R", None, "sum[k in 0..1]({})", lambda s, k, a: a(s, 0) + a(s, 1)),
        ("R", True, "sum[k in 1..N]({})", lambda s, k, a: sum(a(s, i) for i in range(1, 1 + (s >= 2) + (s >= 4)))),
        ("R", None, "moment({})", lambda s, k, a: mean(lambda r: (x_at(r) - a(s, k)) ** 2)),
        ("R", None, "E[k ~ uniform(0..1)]({})", lambda s, k, a: Fraction(a(s, 0) + a(s, 1)) / 2),
        ("R", False, "E[{}]", lambda s, k, a: mean(lambda r: a(r, k))),
        ("B", False, "Pr[{}]", lambda s, k, p: mean(lambda r: p(r, k))),
        ("R", False, "Var[{}]", lambda s, k, a: covariance(a, a, k)),
        ("RR", False, "Cov[{}, {}]", lambda s, k, a, b: covariance(a, b, k)),
        ("RB", False, "E[{} | {}]", lambda s, k, a, p: given(a, p, k)),
        ("BB", False, "Pr[{} | {}]", lambda s, k, p, q: given(p, q, k)),
    ],
    "B": [
        ("RR", None, "({} <= {})", lambda s, k, a, b: a(s, k) <= b(s, k)),
        ("RR", None, "({} != {})", lambda s, k, a, b: a(s, k) != b(s, k)),
        ("RRR", None, "({} <= {} <= {})", lambda s, k, *parts: (v := [a(s, k) for a in parts]) == sorted(v)),
        ("B", None, "(not {})", lambda s, k, p: not p(s, k)),
        ("BB", None, "({} or {})", lambda s, k, p, q: p(s, k) or q(s, k)),
        ("BB", None, "({} iff {})", lambda s, k, p, q: p(s, k) == q(s, k)),
        ("B", None, "(not forall k in 0..2: not {})", lambda s, k, p: True in [p(s, i) for i in range(3)]),
        ("B", True, "(exists k in 0..N: {})", lambda s, k, p: True in [p(s, i) for i in range(1 + (s > 1) + (s > 3))]),
        ("RR", False, "({} ~ law[{}])", lambda s, k, a, b: law(lambda r: a(r, k)) == law(lambda r: b(r, k))),
        ("RB", False, "independent({}, {})", lambda s, k, *parts: independent(k, *parts)),
        ("RRB", False, "independent({}, {}, {})", lambda s, k, *parts: independent(k, *parts)),
        (
            "R",
            False,
            "independent[k in 0..1]({})",
            lambda s, k, a: independent(k, lambda r, _: a(r, 0), lambda r, _: a(r, 1)),
        ),
    ],
}


def pointwise(kind: str, depth: int, dice: Random) -> Reading:
    """An expression as it is read at one outcome."""
    if depth == 0 or dice.random() < 0.15:
        text, random, meaning = dice.choice(LEAVES[kind])
        return Reading(f"({text})", meaning, random)
    kinds, random, text, form = dice.choice(FORMS[kind])
    parts = [pointwise(each, depth - 1, dice) for each in kinds]
    return Reading(
        text.format(*(part.text for part in parts)),
        lambda s, k: form(s, k, *(part.at for part in parts)),
        any(part.is_random for part in parts) if random is None else random,
    )


def whole(depth: int, dice: Random) -> tuple[str, Callable[[int], bool], Meaning]:
    """A formula, its truth as a whole line, and its truth at one outcome."""
    word = dice.choice(["leaf", "forall", "exists", "and", "implies"]) if depth else "leaf"
    if word == "leaf":
        leaf = pointwise("B", dice.choice([1, 2, 3]), dice)
        return leaf.text, lambda k: everywhere(lambda s: leaf.at(s, k)), leaf.at
    text, line, at = whole(depth - 1, dice)
    if word in ("forall", "exists"):
        join = all if word == "forall" else any
        return (
            f"({word} k in 0..2: {text})",
            lambda _: join([line(k) for k in range(3)]),
            lambda s, _: join([at(s, k) for k in range(3)]),
        )
    if word == "and":
        left, left_line, left_at = whole(depth - 1, dice)
        return f"({left} and {text})", lambda k: left_line(k) and line(k), lambda s, k: left_at(s, k) and at(s, k)
    premise = pointwise("B", 1, dice)

    def implication(s: int, k: int) -> bool:
        return not premise.at(s, k) or at(s, k)

    def as_a_line(k: int) -> bool:
        return everywhere(lambda s: implication(s, k)) if premise.is_random else not premise.at(1, k) or line(k)

    return f"({premise.text} implies {text})", as_a_line, implication


def truth(line: Callable[[int], bool]) -> bool | None:
    try:
        return line(1)
    except ZeroDivisionError:
        return None


def elaborated(texts: list[str]) -> tuple[Item, list[Formula]]:
    module = Loader().load_text(f"lemma sample {HEADER} {' '.join(f'have {each}' for each in texts)} shows true")
    assert not module.errors
    return module.items[0], [entry.formula for entry in module.items[0].header if isinstance(entry, Have)]


def evaluator(item: Item) -> Callable[[Any], object]:
    cases = SmallCases(item)
    return lambda term: (found := cases.evaluate(term)) and found.exact


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_a_formula_has_the_truth_and_the_meaning_of_the_second_reading(depth: int) -> None:
    dice = Random(depth)
    drawn = [whole(depth, dice) for _ in range(120)]
    item, formulas = elaborated([text for text, _, _ in drawn])
    value, expected = evaluator(item), [truth(line) for _, line, _ in drawn]
    assert set(expected) == {True, False, None}
    for (text, _, _), formula, wanted in zip(drawn, formulas, expected, strict=True):
        assert not any(map(is_random, [formula.term, *(each.term for each in formula.conditions)])), text
        defined = all(value(condition.term) for condition in formula.conditions)
        assert (value(formula.term) if defined else None) == wanted, text


def test_what_is_printed_reads_back_with_the_same_truth() -> None:
    dice = Random(7)
    drawn = [each for each in (whole(1, dice) for _ in range(100)) if truth(each[1]) is not None]
    item, formulas = elaborated([text for text, _, _ in drawn])
    texts = [show(read_back(formula.term, Wording.of(item).at(formula.span))) for formula in formulas]
    assert [text for text in texts if "outcome" in text or "∼ Pr" in text or "~ Pr" in text] == []
    again, reread = elaborated(texts)
    value = evaluator(again)
    for (written, line, _), text, formula in zip(drawn, texts, reread, strict=True):
        assert value(formula.term) == truth(line), (written, text)
