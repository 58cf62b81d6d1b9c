"""A report as JSON, format 1."""

import json
from dataclasses import asdict

from report.model import InputError, ItemResult, Place, Report, StepResult, Witness
from report.old_standings import standings

FORMAT = 1
Json = dict[str, object]


def to_json(report: Report) -> str:
    return json.dumps(
        {
            "format": FORMAT,
            "ok": report.ok,
            "items": [_item(item) for item in report.items],
            "errors": [_error(error) for error in report.errors],
            "faults": [{"name": item.name, **_place(item.place), "message": item.fault} for item in report.faults],
            "sources": [asdict(standing) for standing in standings(report)],
        }
    )


def _item(item: ItemResult) -> Json:
    return {
        "name": item.name,
        "kind": item.kind,
        **_place(item.place),
        "title": item.title,
        "source": item.source,
        "repair": item.repair,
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
    }


def _step(step: StepResult) -> Json:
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
        "suggestions": [asdict(each) for each in step.suggestions],
    }


def _error(error: InputError) -> Json:
    place = _place(error.place) if error.place else {"line": None, "column": None}
    return {"file": error.file, **place, "message": error.message}


def _place(place: Place) -> Json:
    return {"file": place.file, "line": place.line, "column": place.column}


def _witness(witness: Witness | None) -> Json:
    return {"witness": witness and witness.values, "sides": witness and witness.sides}
