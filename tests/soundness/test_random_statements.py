"""Seeded random statements: the elaborator, the door to z3 and the prover, against plain Python and the evaluator."""

import re
from collections.abc import Callable
from random import Random

import pytest
from random_statements import HEADER, POINT, formulas, instance_values, samples

from verifier.elaboration.loader import Loader
from verifier.kernel.rules import Theorem, assume
from verifier.kernel.smtlib import MODES
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import FALSE, equal, negation
from verifier.logic.items import Item
from verifier.logic.terms import Term, number, subterms
from verifier.logic.types import BOOL, INT
from verifier.printing.printer import show
from verifier.printing.readback import read_back
from verifier.printing.wording import Wording
from verifier.proofs import steps
from verifier.proofs.check import check_item
from verifier.small_cases.cases import SmallCases


def evaluator(item: Item) -> Callable[[Term], object]:
    cases = SmallCases(item)
    return lambda term: (found := cases.evaluate(term)) and found.exact


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_the_conditions_hold_exactly_where_a_statement_has_a_meaning(depth: int, seed: int = 0) -> None:
    drawn = samples("B", depth, 100, seed)
    item, elaborated = formulas(sample.text for sample in drawn)
    value = evaluator(item)
    assert {sample.value for sample in drawn} == {True, False, None}
    for sample, formula in zip(drawn, elaborated, strict=True):
        defined = all(value(condition.term) for condition in formula.conditions)
        assert (value(formula.term) if defined else None) == sample.value, sample.text


def test_an_instance_has_the_values_that_its_text_means(seed: int = 3) -> None:
    drawn = [each for each in samples("R", 2, 150, seed) if each.value is not None]
    drawn = [each for each in drawn if not re.search("recip|total|ratio", each.text)]  # an instance sees no `let`
    item = instance_values(each.text for each in drawn)
    value = evaluator(item)
    assert [value(given.variable) for given in item.header[-len(drawn) :]] == [each.value for each in drawn]


def test_what_is_printed_in_the_authors_words_reads_back_as_the_same_term(seed: int = 4) -> None:
    """The letters i, k, n and x are bound again and again, and the `let`s mention them."""
    item, elaborated = formulas(sample.text for sample in samples("B", 3, 150, seed))
    texts = [show(read_back(formula.term, Wording.of(item).at(formula.span))) for formula in elaborated]
    value, again = evaluator(item), formulas(texts)
    value_again = evaluator(again[0])
    for before, after, text in zip(elaborated, again[1], texts, strict=True):
        assert value(before.term) == value_again(after.term), (before.text, text)


@pytest.mark.parametrize("mode", MODES)
def test_z3_finds_no_contradiction_among_facts_that_hold_at_one_point(mode: str, seed: int = 1) -> None:
    """Each part of a statement is pinned to its value, so a wrong encoding of any one of them would clash."""
    drawn = [sample for sample in samples("B", 3, 60, seed) if sample.value is not None]
    item, elaborated = formulas(sample.text for sample in drawn)
    value, random, solver = evaluator(item), Random(seed), Solver()
    for formula in elaborated:
        facts = []
        for part in subterms(formula.term):
            if not part.loose and (found := value(part)) is not None:
                facts.append((part if found else negation(part)) if part.type is BOOL else equal(part, number(found)))
                assert part.type is not INT or found.denominator == 1
        assert not isinstance(solver.solve(list(map(assume, facts)), FALSE, mode, 20_000), Theorem), formula.text

        lie = negation(random.choice(facts))
        facts.insert(random.randrange(len(facts)), lie)
        theorem = solver.solve(list(map(assume, facts)), FALSE, mode, 20_000)
        assert theorem is None or lie in theorem.hypotheses, formula.text


def test_the_prover_certifies_nothing_false_or_undefined(
    monkeypatch: pytest.MonkeyPatch, seed: int = 2, count: int = 30
) -> None:
    """The hypotheses fix each variable, so a statement or its negation is true, and the prover is offered both."""
    monkeypatch.setattr(steps, "BUDGET", 60)
    loader, certified = Loader(), 0
    for text, value in samples("B", 2, count, seed):
        used = {"x", "y", "i", "k", *re.findall(r"\w+", text)}
        pinned = " ".join(f"assume {name} = ({POINT[name]})" for name in POINT if name in used)
        claims = {f"({text}) or true": False} if value is None else {text: value, f"not ({text})": not value}
        for claim, true in claims.items():
            item = loader.load_text(f"lemma sample {HEADER} {pinned} shows {claim}").items[0]
            if check_item(item, loader.foundation()).certified:
                assert true, claim
                certified += 1
    assert certified > count / 3
