"""A report as JSON, format 1."""

import json
from dataclasses import asdict

from report.model import InputError, ItemResult, Place, QualifierKind, Report, StepResult, Verdict, Witness
from report.sources import Claim, Paper, implied_papers, papers, resolved

FORMAT = 1
Json = dict[str, object]


def to_json(report: Report) -> str:
    return json.dumps(
        {
            "format": FORMAT,
            "ok": report.ok,
            "items": [_item(item) for item in report.items],
            "errors": [error_data(error) for error in report.errors],
            "faults": [{"name": item.name, **_place(item.place), "message": item.fault} for item in report.faults],
            "sources": _sources(report),
        }
    )


def _sources(report: Report) -> list[Json]:
    """Items of the library that were checked without their paper are grouped too, but decide no claim."""
    known = papers(report)
    apart = [entry for entry in implied_papers(list(report.items)) if entry.source not in {p.source for p in known}]
    return [
        *(_groups(paper) | _standings(paper) for paper in known),
        *(_groups(resolved(entry, report.by_id)) | _standings(Paper(entry.source, ())) for entry in apart),
    ]


def _groups(paper: Paper) -> Json:
    """The paper's items, by what became of the printed text."""
    proved = [claim for claim in paper.claims if claim.standing.holds]
    changes = {item.name: "; ".join(claim.provisos) for claim in proved if claim.provisos for item in claim.statements}
    for claim in paper.errors:
        changes |= {item.name: " ".join(item.notes) for item in claim.repairs if item not in claim.statements}
    misread = {item.id for _, each in paper.qualified(QualifierKind.COPY) for item in each.evidence}
    items = {item.id: item for claim in paper.claims for item in claim.items if item.id not in misread}.values()
    return {
        "source": paper.source,
        "as_printed": [i.name for i in items if i.verdict is Verdict.PROVED and i.ok and i.name not in changes],
        "after_repair": list(changes),
        "false_as_printed": [item.name for item in items if item.witness],
        "unsettled": [i.name for i in items if not i.witness and not (i.verdict is Verdict.PROVED and i.ok)],
        "not_checked": [
            {"source": paper.source, "claim": claim.title or claim.label, "reason": claim.unchecked}
            for claim in paper.not_checked
        ],
        "changes": changes,
    }


def _standings(paper: Paper) -> Json:
    return {
        "claims": [_claim(claim) for claim in paper.claims],
        "provisos": {text: [claim.label for claim in claims] for text, claims in paper.provisos.items()},
        "real_errors": [claim.label for claim in paper.errors],
    }


def _claim(claim: Claim) -> Json:
    return {
        "label": claim.label,
        "title": claim.title,
        "remark": claim.is_remark,
        "standing": claim.standing,
        "items": [item.name for item in claim.statements],
        "unchecked": claim.unchecked,
        "qualifiers": [
            {"kind": q.kind, "text": q.text, "items": [item.name for item in q.evidence], "confirmed": q.confirmed}
            for q in claim.qualifiers
        ],
    }


def _item(item: ItemResult) -> Json:
    positions = {id(step): position for position, step in enumerate(item.steps)}
    return {
        "name": item.name,
        "kind": item.kind,
        **_place(item.place),
        "title": item.title,
        "source": item.source,
        "repair": item.repair,
        "pitfall": item.is_pitfall,
        "in_foundation": item.in_foundation,
        "statement": item.statement,
        "verdict": item.verdict,
        "ok": item.ok,
        **_witness(item.witness),
        "instance": item.instance and item.instance.values,
        "rests_on": item.rests_on,
        "small_cases": item.small_cases,
        "problem": item.problem,
        "seconds": round(item.seconds, 3),
        "cached": item.cached,
        "steps": [_step(step) for step in item.steps],
        "failures": [positions[id(step)] for step in item.failures if id(step) in positions],
    }


def _step(step: StepResult) -> Json:
    doubt = step.failure and step.failure.doubt
    return {
        "kind": step.kind,
        **_place(step.place),
        "name": step.name,
        "text": step.text,
        "reasons": step.reasons,
        "verdict": step.verdict,
        "engines": step.engines,
        **_witness(step.witness),
        "needs": step.failure and step.failure.claim,
        "problem": step.problem,
        "tested": _tested(step),
        "doubt": {"values": doubt.values, "sides": doubt.sides} if doubt else None,
        "suggestions": [asdict(each) for each in step.suggestions],
        "edit": step.edit and asdict(step.edit),
    }


def _tested(step: StepResult) -> Json | None:
    """For an open step."""
    if step.witness or not step.failure:
        return None
    return {"untested": step.failure.untested, "met": step.failure.cases_met or 0, "held": step.failure.cases_held}


def error_data(error: InputError) -> Json:
    place = _place(error.place) if error.place else {"line": None, "column": None}
    return {"file": error.file, **place, "message": error.message, "item": error.item}


def _place(place: Place) -> Json:
    return {"file": place.file, "line": place.line, "column": place.column}


def _witness(witness: Witness | None) -> Json:
    return {"witness": witness and witness.values, "sides": witness and witness.sides}
