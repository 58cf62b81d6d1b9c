"""The one place where a verdict is awarded: from an item's own findings and the judgements of what it uses."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from msgspec import Struct

from report.model import WITNESSED, StepResult, Verdict, Witness, likeliest_first
from verifier.checking.findings import Findings


class Footing(IntEnum):
    """What one must accept to believe an item."""

    FOUNDATION = 0
    AXIOMS = 1  # also axioms from outside the foundation
    NONE = 2


class Judgement(Struct, frozen=True):
    verdict: Verdict
    footing: Footing = Footing.NONE
    witness: Witness | None = None
    fault: str | None = None


def judge(findings: Findings, footings: Mapping[int, Footing], *, axiom: bool, in_foundation: bool) -> Judgement:
    """`footings` has an entry for each item that the findings name by index."""
    ground = _weakest(footings[index] for index in findings.uses)
    accepted = findings.certified and all(step.problem is None for step in findings.outline)
    undefined = next((step.witness for step in findings.outline if step.in_statement and step.witness), None)
    flaw = next((step.witness for step in findings.outline if step.witness), None)

    fault = findings.crash
    if findings.counterexample and axiom and in_foundation:
        fault = "small cases refute this axiom of the foundation"
    elif (flaw or (findings.counterexample and not axiom)) and accepted and ground is Footing.FOUNDATION:
        fault = "small cases refute what the kernel proved from the foundation alone"

    if undefined:
        return Judgement(Verdict.UNDEFINED, witness=undefined, fault=fault)
    if findings.counterexample:
        return Judgement(Verdict.REFUTED, witness=findings.counterexample, fault=fault)
    contradiction = findings.contradiction
    if contradiction is not None and _weakest(footings[index] for index in contradiction) is Footing.FOUNDATION:
        return Judgement(Verdict.VACUOUS, fault=fault)
    if flaw:
        return Judgement(Verdict.FLAWED, witness=flaw, fault=fault)
    if not accepted or any(step.verdict is not Verdict.PROVED for step in findings.outline):
        return Judgement(Verdict.UNPROVED, fault=fault)
    if axiom and ground is not Footing.NONE:
        return Judgement(Verdict.ASSUMED, ground if in_foundation else Footing.AXIOMS)
    return Judgement(Verdict.PROVED if ground is Footing.FOUNDATION else Verdict.CONDITIONAL, ground)


def _weakest(footings: Iterable[Footing]) -> Footing:
    return max(footings, default=Footing.FOUNDATION)


def is_ok(judgement: Judgement, kind: str, *, allow_axioms: bool) -> bool:
    if judgement.fault:
        return False
    if kind == "erratum":
        return judgement.verdict in WITNESSED
    if judgement.verdict is Verdict.CONDITIONAL:
        return allow_axioms and judgement.footing is Footing.AXIOMS
    return judgement.verdict in (Verdict.PROVED, Verdict.ASSUMED)


def culprit(outline: Sequence[StepResult]) -> StepResult | None:
    """The step to blame."""
    return next(iter(likeliest_first(outline)), None)
