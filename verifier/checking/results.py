"""Builds the report: judges each item after those it uses, and puts its findings back at their places in the files."""

from collections.abc import Callable
from dataclasses import replace
from graphlib import TopologicalSorter

from report.model import (
    ClaimEntry,
    InputError,
    ItemResult,
    PaperEntry,
    Place,
    QualifierEntry,
    QualifierKind,
    Report,
    StepResult,
)
from verifier.checking.runner import Examined, examine_all
from verifier.checking.targets import Lines, Selection, place_of
from verifier.checking.verdicts import Footing, Judgement, culprit, is_ok, judge
from verifier.logic.items import Claim, Paper
from verifier.options import Options
from verifier.runtime.library_files import is_in_library


def check_selection(
    selection: Selection, options: Options, interim: Callable[[Report], object] | None = None
) -> Report:
    """While a long check goes on, `interim` gets reports on the items that are settled so far."""
    told = -1

    def so_far(asked: list[int], examined: dict[int, Examined]) -> None:
        nonlocal told
        if interim and len(examined) > told:
            told = len(examined)
            interim(replace(_report(asked, examined, selection, options), papers=()))

    return _report(*examine_all(selection.items, selection.foundation, options, so_far), selection, options)


def _report(asked: list[int], examined: dict[int, Examined], selection: Selection, options: Options) -> Report:
    """Leaves out an item whose findings, or those of something that it rests on, have not come."""
    footings: dict[int, Footing] = {}
    results: dict[int, ItemResult] = {}
    # A circle of uses raises CycleError, so nothing is ever proved from itself.
    for number in TopologicalSorter({n: entry.needs.values() for n, entry in examined.items()}).static_order():
        entry = examined.get(number)
        if entry is None or not all(used in results for used in entry.needs.values()):
            continue
        heading, known = entry.heading, {index: footings[used] for index, used in entry.needs.items()}
        judgement = judge(entry.findings, known, axiom=heading.kind == "axiom", in_foundation=heading.in_foundation)
        footings[number] = judgement.footing
        results[number] = _result(
            entry, judgement, [results[n] for n in entry.needs.values()], selection.lines, options
        )

    errors = list(selection.errors)
    for entry in examined.values():
        if entry.findings.bad_instance:
            place = _located(entry.findings.bad_instance[0], entry, selection.lines)
            errors.append(InputError(place.file, place, entry.findings.bad_instance[1]))
    supports = results.keys() - asked
    return Report(
        items=tuple(results[number] for number in asked if number in results),
        supports=tuple(results[number] for number in examined if number in supports),
        errors=tuple(dict.fromkeys(errors)),
        papers=tuple(_paper(paper) for paper in selection.papers if set(paper.items) <= set(selection.items)),
    )


def _paper(paper: Paper) -> PaperEntry:
    return PaperEntry(paper.name, paper.source, tuple(map(_claim, paper.claims)))


def _claim(claim: Claim) -> ClaimEntry:
    qualifiers = tuple(
        QualifierEntry(QualifierKind(each.kind), each.text, tuple(item.id for item in each.evidence))
        for each in claim.qualifiers
    )
    statements = tuple(item.id for item in claim.statements)
    return ClaimEntry(claim.label, claim.title, claim.is_remark, statements, claim.unchecked, qualifiers)


def _result(
    entry: Examined, judgement: Judgement, uses: list[ItemResult], lines: Lines, options: Options
) -> ItemResult:
    item, findings = entry.heading, entry.findings
    outline = tuple(_located_step(step, entry, lines) for step in findings.outline)
    return ItemResult(
        name=item.name,
        kind=item.kind,
        title=item.title,
        place=place_of(item.span, lines),
        source=item.source,
        notes=item.notes,
        repair=item.repair,
        in_foundation=item.in_foundation,
        statement=item.statement,
        statement_place=place_of(item.statement_span, lines),
        verdict=judgement.verdict,
        ok=is_ok(judgement, item.kind, allow_axioms=options.allow_axioms),
        outline=outline,
        culprit=culprit(outline),
        witness=judgement.witness,
        instance=findings.instance,
        uses=tuple(used.id for used in uses),
        rests_on=tuple(sorted({used.name for used in uses}.union(*(used.rests_on for used in uses)))),
        small_cases=findings.small_cases,
        held_on=findings.held_on,
        problem=findings.problem,
        fault=judgement.fault,
        seconds=findings.seconds,
        cached=entry.cached,
        is_pitfall=item.is_pitfall,
        in_library=item.in_foundation or is_in_library(item.span.file),
    )


def _located_step(step: StepResult, entry: Examined, lines: Lines) -> StepResult:
    failure = step.failure and replace(step.failure, place=_located(step.failure.place, entry, lines))
    return replace(step, place=_located(step.place, entry, lines), failure=failure)


def _located(place: Place, entry: Examined, lines: Lines) -> Place:
    file, line = entry.lines[place.line]
    return replace(place, file=file, line=line, line_text=lines[file][line - 1])
