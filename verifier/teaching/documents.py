"""Gathers what a page shows beyond the verdicts, in a pass of its own, so that it can neither slow nor sway a check."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from report.document import Document, Reading, StepWorkings, Workings
from report.model import Report
from verifier.checking.examine import worded_facts
from verifier.checking.identity import Identity
from verifier.checking.targets import Selection
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.printing.latex import latex_of
from verifier.printing.printer import show_term
from verifier.proofs.check import check_item
from verifier.proofs.outcome import StepOutcome
from verifier.runtime import cache
from verifier.runtime.cached_tasks import run_cached
from verifier.runtime.workers import Lost
from verifier.teaching.readings import instance_of, readings
from verifier.teaching.sweeps import sweep

_LONGEST_TERM = 600  # characters


def plain_document(report: Report) -> Document:
    return Document(report, latex_of, engines={engine: version(engine) for engine in cache.ENGINES})


def worked_document(selection: Selection, report: Report, options: Options) -> Document:
    """An item whose workings run out of time is shown without them."""
    pairs = zip(selection.items, report.items, strict=True)
    wanted = [item for item, r in pairs if r.outline and not (report.whole_library and item.in_foundation)]
    keys = [cache.key_of("workings", selection.foundation.digest, Identity(item, ()).digest) for item in wanted]

    def work(number: int) -> Workings:
        return _workings(wanted[number], selection.foundation)

    def on_loss(number: int, lost: Lost) -> None:
        if lost.traceback:
            raise RuntimeError(f"the workings of {wanted[number].id} raised an exception:\n{lost.traceback}")

    found = run_cached(work, keys, Workings, options, progress=options.progress, on_loss=on_loss)
    return replace(plain_document(report), workings={wanted[number].id: each for number, each in found.items()})


def _workings(item: Item, foundation: Foundation) -> Workings:
    case = instance_of(item)
    values = readings(item, case) if case else {}
    identity = Identity(item, ())
    steps = check_item(item, foundation, budget=0).steps  # for what each line has to prove, and not the proofs
    return Workings(
        tuple(_step(step, item, identity, values.get(step.span) if step.text else None) for step in steps),
        sweep(item, case) if case else None,
    )


def _step(step: StepOutcome, item: Item, identity: Identity, reading: Reading | None) -> StepWorkings:
    in_scope = [fact for duty in step.obligations[-1:] for fact in (*duty.assumptions, *duty.earlier)]
    facts = worded_facts((fact for fact in in_scope if fact not in item.hypotheses), identity)
    return StepWorkings(
        facts=tuple(map(_shortened, facts)),
        claims=_shown([duty.claim for duty in step.obligations if not duty.condition]),
        conditions=_shown([duty.claim for duty in step.obligations if duty.condition]),
        reading=reading,
    )


def _shown(terms: Sequence[Term]) -> tuple[str, ...]:
    return tuple(_shortened(show_term(term)) for term in dict.fromkeys(terms))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TERM else text[:_LONGEST_TERM] + " …"
