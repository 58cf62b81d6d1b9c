"""Puts one item before the kernel and before the small cases, and records what each said."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from report.model import Failure, StepResult, Value, Verdict, Witness
from verifier.automation.algebra import conjuncts
from verifier.checking.findings import Findings
from verifier.checking.identity import Identity
from verifier.checking.trials import UNTRIED, HastyTrials, Trials
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Assume, Item, Let, Span
from verifier.logic.terms import Term
from verifier.printing.printer import in_words_of, show_ranges, show_term
from verifier.printing.wording import Wording
from verifier.proofs.check import check_item, contradiction
from verifier.proofs.outcome import Obligation, StepOutcome
from verifier.proofs.remedies import remedy_for
from verifier.proofs.side_goals import follows
from verifier.runtime.library_files import is_in_library
from verifier.small_cases.cases import BadInstance, SmallCases, Trial
from verifier.small_cases.cases import Witness as Found

Remedy = Callable[[Obligation], tuple[str, ...]]


def examine(
    item: Item,
    foundation: Foundation,
    identity: Identity,
    theorems: list[Theorem] | None = None,
    *,
    small_cases: bool,
    strict: bool,
    hasty: bool = False,
) -> Findings:
    """What the kernel proved of the statement is added to `theorems`. Nothing here is trusted: see `attested`."""
    for entry in item.header:
        if isinstance(entry, Let) and entry.is_blank:
            return Findings(problem=f"the value of {entry.name} is left to fill in")
    started = time.perf_counter()
    search = SmallCases(item, partial(follows, item, foundation)) if small_cases else None
    try:
        instance = search.confirmed_instance() if search else None
    except BadInstance as error:
        bad = (identity.place(error.span), error.message)
        return Findings(bad_instance=bad, problem="its instance is bad input, so it was not checked")

    made = (HastyTrials if hasty else Trials)(item, search) if search else None
    outcome = check_item(item, foundation, strict=strict, referee=made)
    if theorems is not None:
        theorems += outcome.theorems
    outline, held, met = [], 0, instance is not None
    for step in outcome.steps:
        trials = [made.of(duty, step.span) if made else UNTRIED for duty in step.obligations]
        # A header line has only some of the hypotheses in scope.
        met |= any(
            trial.counterexample and _conjuncts(item.hypotheses) <= _conjuncts(duty.assumptions)
            for duty, trial in zip(step.obligations, trials, strict=True)
        )
        held += sum(trial.held for trial in trials)
        with in_words_of(Wording.of(item)):
            outline.append(_step_result(step, trials, identity, made, partial(remedy_for, item, foundation)))

    # The kernel does not vouch for a user's axiom, nor for what follows from one.
    on_trust = any(other.kind == "axiom" and not other.in_foundation for other in (item, *outcome.uses))
    doubted = on_trust or not outcome.certified or any(step.verdict is not Verdict.PROVED for step in outline)
    statement = (
        made.of(Obligation(item.shows.term, tuple(item.hypotheses), (), proved=not doubted)) if made else UNTRIED
    )

    may_be_vacuous = not (met or statement.counterexample) and any(isinstance(h, Assume) for h in item.header)
    brief = item.in_foundation or is_in_library(item.span.file)  # which every run would pay for
    contradicting = contradiction(item, foundation, brief=brief) if may_be_vacuous else None

    def indices(items: Iterable[Item]) -> tuple[int, ...]:
        return tuple(sorted({identity.citable.index(used) for used in items}))

    return Findings(
        outline=tuple(outline),
        certified=outcome.certified,
        uses=indices(outcome.uses),
        counterexample=_witness(statement.counterexample),
        instance=_witness(instance),
        contradiction=None if contradicting is None else indices(contradicting),
        small_cases=held + statement.held,
        held_on=statement.sizes if statement.held else "",
        seconds=time.perf_counter() - started,
    )


def _conjuncts(formulas: Iterable[Term]) -> set[Term]:
    return {part for formula in formulas for part in conjuncts(formula)}


def _step_result(
    step: StepOutcome, trials: Sequence[Trial], identity: Identity, made: Trials | None, remedy: Remedy
) -> StepResult:
    tried = list(zip(step.obligations, trials, strict=True))
    false = [(duty, trial) for duty, trial in tried if trial.counterexample]
    still_open = [(duty, trial) for duty, trial in tried if not duty.proved]
    failed = false or still_open
    if false:
        verdict = Verdict.UNDEFINED if step.in_statement or false[0][0].condition else Verdict.REFUTED
    else:
        verdict = Verdict.UNPROVED if still_open or step.problem is not None else Verdict.PROVED
    return StepResult(
        kind=step.kind,
        place=identity.place(step.span),
        depth=step.depth,
        name=step.name,
        text=step.text,
        reasons=step.reasons,
        note=step.note,
        in_statement=step.in_statement,
        obligations=len(step.obligations),
        verdict=verdict,
        engines=step.engines,
        problem=step.problem,
        failure=_failure(step, *failed[0], identity, made, remedy) if failed else None,
        hole=step.hole,
        ranges=show_ranges(step.span) if step.text and step.kind != "cases" else (),
        unproved=tuple(index for index, duty in enumerate(step.obligations) if not duty.proved),
        uses=tuple(sorted(used.name for used in step.uses)),
    )


def _failure(
    step: StepOutcome, duty: Obligation, trial: Trial, identity: Identity, made: Trials | None, remedy: Remedy
) -> Failure:
    untested = not (trial.met or trial.counterexample or step.hole)
    claims = [each for each in step.obligations if not each.condition]
    return Failure(
        place=identity.place(duty.condition.span if duty.condition else step.span),
        claim=show_term(duty.claim, step.span),
        undefined=duty.condition.fault if duty.condition else None,
        witness=_witness(trial.counterexample),
        held_on=trial.sizes if trial.held else "",
        facts=worded_facts((*duty.assumptions, *duty.earlier), identity, step.span) if step.hole else (),
        caveat=duty.caveat,
        cases_met=None if trial is UNTRIED else trial.met,
        cases_held=trial.held,
        doubt=_witness(made.doubt(duty, step.span)) if made and untested else None,
        remedy=remedy(duty) if duty.condition and not (duty.proved or trial.counterexample) else (),
        holds_otherwise=bool(claims) and all(each.proved for each in claims),
    )


def worded_facts(facts: Iterable[Term], identity: Identity, line: Span) -> tuple[str, ...]:
    labels = identity.labels
    known = dict.fromkeys(fact for fact in facts if fact is not TRUE)
    return tuple((f"{labels[fact]}: " if fact in labels else "") + show_term(fact, line) for fact in known)


def _witness(found: Found | None) -> Witness | None:
    if found is None:
        return None
    relevant = tuple(
        Value(each.name, each.listed or found.values[each.name], each.table, each.is_distribution, each.decisive)
        for each in found.relevant or ()
    )
    return Witness(dict(found.values), found.sides, relevant or None, found.reason)
