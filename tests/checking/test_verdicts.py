"""The composition of verdicts, from findings that are written out by hand."""

from dataclasses import replace
from itertools import product

import pytest
from msgspec import structs

from report.model import Failure, Place, StepResult, Verdict, Witness
from verifier.checking.findings import Findings
from verifier.checking.verdicts import Footing, Judgement, culprit, is_ok, judge

PLACE = Place("", 0, 1, None)
WITNESS = Witness({"x": "0"})
GOOD = StepResult("have", PLACE, 0, None, "", (), None, False, 1, Verdict.PROVED, ("z3",), None, None)
OPEN = replace(GOOD, verdict=Verdict.UNPROVED, problem="no proof", failure=Failure(PLACE, "x > 0", None, None, ""))
FALSE = replace(OPEN, verdict=Verdict.REFUTED, failure=Failure(PLACE, "x > 0", None, WITNESS, ""))
FALSE_YET_ACCEPTED = replace(FALSE, problem=None)
MEANINGLESS = replace(FALSE, verdict=Verdict.UNDEFINED, in_statement=True)
SOUND = Findings(outline=(GOOD,), certified=True)
FIRM, ON_AXIOMS, BASELESS = range(3)  # as indices of used items


def judged(findings: Findings, *, axiom: bool = False, in_foundation: bool = False) -> Judgement:
    return judge(findings, dict(enumerate(Footing)), axiom=axiom, in_foundation=in_foundation)


def test_proved_needs_every_condition() -> None:
    steps = [GOOD, OPEN, FALSE, FALSE_YET_ACCEPTED, MEANINGLESS, replace(OPEN, problem=None)]
    grounds = [(), (FIRM,), (ON_AXIOMS,), (FIRM, BASELESS)]
    for step, certified, uses, against, axiom in product(steps, [True, False], grounds, [None, WITNESS], [True, False]):
        findings = Findings(outline=(GOOD, step), certified=certified, uses=uses, counterexample=against)
        deserved = step is GOOD and certified and uses in ((), (FIRM,)) and against is None and not axiom
        judgement = judged(findings, axiom=axiom)
        assert (judgement.verdict is Verdict.PROVED) == deserved
        assert (judgement.footing is Footing.FOUNDATION) == deserved


@pytest.mark.parametrize(
    ("findings", "verdict"),
    [
        (Findings((FALSE, MEANINGLESS), counterexample=WITNESS, contradiction=()), Verdict.UNDEFINED),
        (Findings((FALSE,), counterexample=WITNESS, contradiction=()), Verdict.REFUTED),
        (Findings((FALSE,), contradiction=(FIRM,)), Verdict.VACUOUS),
        (structs.replace(SOUND, contradiction=()), Verdict.VACUOUS),
        (Findings((OPEN,), contradiction=(ON_AXIOMS,)), Verdict.UNPROVED),
        (Findings((OPEN, FALSE)), Verdict.FLAWED),
        (Findings((OPEN,), uses=(BASELESS,)), Verdict.UNPROVED),
        (Findings(problem="out of time"), Verdict.UNPROVED),
        (structs.replace(SOUND, uses=(FIRM, BASELESS)), Verdict.CONDITIONAL),
    ],
)
def test_the_first_verdict_that_holds_is_given(findings: Findings, verdict: Verdict) -> None:
    assert judged(findings).verdict is verdict


def test_only_an_axiom_of_the_foundation_supports_proved() -> None:
    assert judged(SOUND, axiom=True, in_foundation=True) == Judgement(Verdict.ASSUMED, Footing.FOUNDATION)
    assert judged(SOUND, axiom=True) == Judgement(Verdict.ASSUMED, Footing.AXIOMS)
    assert judged(Findings((OPEN,)), axiom=True, in_foundation=True) == Judgement(Verdict.UNPROVED, Footing.NONE)
    assert judged(structs.replace(SOUND, uses=(BASELESS,)), axiom=True, in_foundation=True).footing is Footing.NONE


def test_a_small_case_against_the_kernel_or_the_foundation_is_a_fault() -> None:
    refuted = structs.replace(SOUND, counterexample=WITNESS)
    assert judged(refuted).fault
    assert judged(structs.replace(SOUND, outline=(FALSE_YET_ACCEPTED,))).fault
    assert judged(refuted, axiom=True, in_foundation=True).fault
    assert judged(Findings(crash="Traceback")).fault
    assert not is_ok(judged(refuted), "erratum", allow_axioms=False)


def test_a_small_case_against_what_follows_from_a_falsehood_is_no_fault() -> None:
    refuted = structs.replace(SOUND, counterexample=WITNESS)
    assert judged(refuted, axiom=True) == Judgement(Verdict.REFUTED, witness=WITNESS)
    assert not judged(structs.replace(refuted, uses=(ON_AXIOMS,))).fault
    assert not judged(structs.replace(refuted, uses=(BASELESS,))).fault
    assert not judged(Findings((FALSE, FALSE_YET_ACCEPTED))).fault


def test_allow_axioms_accepts_assumed_axioms_and_nothing_weaker() -> None:
    on_axioms, baseless = (judged(structs.replace(SOUND, uses=(index,))) for index in (ON_AXIOMS, BASELESS))
    assert not is_ok(on_axioms, "theorem", allow_axioms=False)
    assert is_ok(on_axioms, "theorem", allow_axioms=True)
    assert not is_ok(baseless, "theorem", allow_axioms=True)
    assert not is_ok(on_axioms, "erratum", allow_axioms=True)


def test_an_erratum_is_ok_only_with_a_witness() -> None:
    accepted = {verdict for verdict in Verdict if is_ok(Judgement(verdict), "erratum", allow_axioms=True)}
    assert accepted == {Verdict.UNDEFINED, Verdict.REFUTED, Verdict.FLAWED}


def test_the_first_false_step_takes_the_blame() -> None:
    assert culprit([GOOD, OPEN, FALSE, FALSE_YET_ACCEPTED]) is FALSE
    assert culprit([FALSE, MEANINGLESS]) is MEANINGLESS
    assert culprit([GOOD, OPEN]) is OPEN
    assert culprit([GOOD]) is None
