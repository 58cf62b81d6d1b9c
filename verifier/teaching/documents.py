"""Gathers what a page shows beyond the verdicts, in a pass of its own, so that it can neither slow nor sway a check."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from report.document import Document, Reading, StepWorkings, Workings
from report.model import ItemResult, Report, Verdict
from verifier.checking.examine import worded_facts
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.checking.targets import Selection
from verifier.logic.items import Item, Span
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.printing.latex import Notations, greek_in, latex_of
from verifier.printing.printer import in_words_of, show_term
from verifier.printing.typesetting import typeset
from verifier.printing.wording import Wording
from verifier.proofs.check import check_item
from verifier.proofs.outcome import StepOutcome
from verifier.runtime import cache
from verifier.runtime.cached_tasks import run_cached
from verifier.runtime.workers import Lost
from verifier.teaching.counterexamples import case_at
from verifier.teaching.definitions import glossary
from verifier.teaching.readings import instance_of, readings
from verifier.teaching.sweeps import sweep

_LONGEST_TERM = 600  # characters
_LATEST_FACTS = 5  # of what is supposed, and of what is derived; listing all would make a page quadratic in its proof


@dataclass(frozen=True)
class _Counterexample:
    values: dict[str, str]
    step: int | None  # its place in the outline, if a step is false and not the statement


def plain_document(report: Report, notations: Notations = ()) -> Document:
    """For a report whose files are not at hand, so that it has no definitions."""
    letters = greek_in(text for item in report.items for step in item.outline for text in (step.name or "", step.text))
    engines = {engine: version(engine) for engine in cache.ENGINES}
    plain = partial(latex_of, letters=letters, notations=notations)
    breakable = partial(typeset, letters=letters, notations=notations)
    return Document(report, plain, breakable, engines=engines)


def document_with_definitions(selection: Selection, report: Report) -> Document:
    """A definition is shown in its notation, unless its name has another meaning somewhere in the report."""
    known = glossary(selection)
    defined = [each for group in known.definitions.values() for each in group]
    declared = (step.name for item in report.items for step in item.outline if step.kind in ("given", "random", "let"))
    meanings = Counter([*(each.name for each in defined), *declared])
    notations = tuple((each.name, each.notation) for each in defined if each.notation and meanings[each.name] == 1)
    return replace(plain_document(report, notations), glossary=known)


def worked_document(selection: Selection, report: Report, options: Options) -> Document:
    """With definitions and workings. An item whose workings run out of time is shown without them."""
    pairs = zip(selection.items, report.items, strict=True)
    wanted = [(i, _counterexample(r)) for i, r in pairs if r.outline and not (report.whole_library and i.in_foundation)]
    keys = [cache.key_of("workings", selection.foundation.statements, Identity(i, ()).digest, at) for i, at in wanted]
    work = Parcel(_workings_at, selection.foundation, wanted, selection)

    def on_loss(number: int, lost: Lost) -> None:
        if lost.traceback:
            raise RuntimeError(f"the workings of {wanted[number][0].id} raised an exception:\n{lost.traceback}")

    found = run_cached(work, keys, Workings, options, progress=options.progress, on_loss=on_loss)
    workings = {wanted[number][0].id: each for number, each in found.items()}
    return replace(document_with_definitions(selection, report), workings=workings)


def _counterexample(result: ItemResult) -> _Counterexample | None:
    step = result.outline.index(result.culprit) if result.culprit and result.verdict is Verdict.FLAWED else None
    return _Counterexample(result.witness.values, step) if result.witness else None


def _workings_at(number: int, wanted: Sequence[tuple[Item, _Counterexample | None]], selection: Selection) -> Workings:
    return _workings(*wanted[number], selection)


def _workings(item: Item, counterexample: _Counterexample | None, selection: Selection) -> Workings:
    steps = check_item(item, selection.foundation, budget=0).steps  # for what each line has to prove, not the proofs
    values: dict[Span, Reading] = {}
    plot = None
    if counterexample:
        duties = () if counterexample.step is None else steps[counterexample.step].obligations
        scope = [term for duty in duties for term in (*duty.assumptions, duty.claim)]
        line = item.shows.span if counterexample.step is None else steps[counterexample.step].span
        if case := case_at(counterexample.values, item, scope, selection, line):
            values = readings(item, case, is_counterexample=True)
    elif case := instance_of(item):
        values, plot = readings(item, case), sweep(item, case)
    identity, hypotheses = Identity(item, ()), set(item.hypotheses)
    with in_words_of(Wording.of(item)):
        shown = tuple(_step(step, hypotheses, identity, values.get(step.span) if step.text else None) for step in steps)
    return Workings(shown, plot)


def _step(step: StepOutcome, hypotheses: set[Term], identity: Identity, reading: Reading | None) -> StepWorkings:
    supposed = [fact for duty in step.obligations[-1:] for fact in duty.assumptions if fact not in hypotheses]
    derived = step.obligations[-1].earlier if step.obligations else ()
    latest = [*supposed[-_LATEST_FACTS:], *derived[-_LATEST_FACTS:]]
    return StepWorkings(
        facts=tuple(map(_shortened, worded_facts(latest, identity, step.span))),
        older_facts=len(supposed) + len(derived) - len(latest),
        claims=_shown([duty.claim for duty in step.obligations if not duty.condition], step.span),
        conditions=_shown([duty.claim for duty in step.obligations if duty.condition], step.span),
        reading=reading,
    )


def _shown(terms: Sequence[Term], line: Span) -> tuple[str, ...]:
    return tuple(_shortened(show_term(term, line)) for term in dict.fromkeys(terms))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TERM else text[:_LONGEST_TERM] + " …"
