"""Builds the report: judges each item after those it uses, and puts its findings back at their places in the files."""

from dataclasses import replace
from graphlib import TopologicalSorter

from report.model import InputError, ItemResult, Place, Report, StepResult
from verifier.advice import with_suggestions
from verifier.logic.items import Item
from verifier.options import Options
from verifier.runner import Examined, examine_all
from verifier.targets import Lines, Selection, place_of
from verifier.verdicts import Footing, Judgement, culprit, is_ok, judge


def check_selection(selection: Selection, options: Options) -> Report:
    examined = examine_all(selection.items, selection.foundation, options)
    footings: dict[Item, Footing] = {}
    rests_on: dict[Item, set[str]] = {}
    results: dict[Item, ItemResult] = {}
    # A circle of uses raises CycleError, so nothing is ever proved from itself.
    for item in TopologicalSorter({item: entry.needs for item, entry in examined.items()}).static_order():
        entry = examined[item]
        known = {index: footings[entry.fingerprint.citable[index]] for index in entry.findings.named}
        judgement = judge(entry.findings, known, axiom=item.kind == "axiom", in_foundation=item.in_foundation)
        footings[item] = judgement.footing
        rests_on[item] = {used.name for used in entry.needs}.union(*(rests_on[used] for used in entry.needs))
        results[item] = _result(item, entry, judgement, sorted(rests_on[item]), selection.lines, options)

    errors = list(selection.errors)
    for entry in examined.values():
        if entry.findings.bad_instance:
            place = _located(entry.findings.bad_instance[0], entry, selection.lines)
            errors.append(InputError(place.file, place, entry.findings.bad_instance[1]))
    asked = set(selection.items)
    report = Report(
        items=tuple(results[item] for item in selection.items),
        supports=tuple(results[item] for item in examined if item not in asked),
        errors=tuple(dict.fromkeys(errors)),
    )
    return with_suggestions(report, selection, options) if options.suggest else report


def _result(
    item: Item, entry: Examined, judgement: Judgement, rests_on: list[str], lines: Lines, options: Options
) -> ItemResult:
    findings = entry.findings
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
        statement=item.shows.text,
        statement_place=place_of(item.shows.span, lines),
        verdict=judgement.verdict,
        ok=is_ok(judgement, item.kind, allow_axioms=options.allow_axioms),
        outline=outline,
        culprit=culprit(outline),
        witness=judgement.witness,
        instance=findings.instance,
        uses=tuple(f"{used.span.file}:{used.name}" for used in entry.needs),
        rests_on=tuple(rests_on),
        small_cases=findings.small_cases,
        held_on=findings.held_on,
        problem=findings.problem,
        fault=judgement.fault,
        seconds=findings.seconds,
        cached=entry.cached,
    )


def _located_step(step: StepResult, entry: Examined, lines: Lines) -> StepResult:
    failure = step.failure and replace(step.failure, place=_located(step.failure.place, entry, lines))
    return replace(step, place=_located(step.place, entry, lines), failure=failure)


def _located(place: Place, entry: Examined, lines: Lines) -> Place:
    file, line = entry.fingerprint.lines[place.line]
    return replace(place, file=file, line=line, line_text=lines[file][line - 1])
