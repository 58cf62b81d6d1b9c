"""A document arranged for reading, the same way for every format: sections, results, and lines nested by block."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from report.document import Document, StepWorkings, Sweep
from report.failures import diagnosis
from report.model import ItemResult, StepResult, Verdict, Witness
from report.old_standings import by_source, standings

_RELATION = re.compile(r" ([=≤<≥>⊆⇔⇒]) ")
_TYPE_WORDS = {"Type": "a non-empty set", "Finite": "a non-empty finite set"}
_LEADS = {
    "shows": "Then",
    "calc": "",
    "qed": "The goal follows",
    "cases": "The cases cover",
    "induction": "Induct on",
    "base": "Base case",
    "step": "Inductive step",
    "todo": "To do",
}


@dataclass(frozen=True)
class Math:
    """Formulas and the symbols between them, to be typeset as one."""

    parts: tuple[str, ...]
    joint: str = ""  # between the two parts: `∈`, `:=` or a relation. The first part may be empty


@dataclass
class Line:
    step: StepResult
    workings: StepWorkings | None
    lead: str
    math: Math | None
    tail: str = ""
    continues: bool = False  # a link of a calc whose left side is the line above
    children: list[Line] = field(default_factory=list)
    others: list[Line] = field(default_factory=list)  # the `given`s that follow a `given`

    @property
    def label(self) -> str | None:
        return None if self.step.kind in ("given", "let") else self.step.name

    @property
    def failed(self) -> bool:
        return self.step.verdict is not Verdict.PROVED


@dataclass(frozen=True)
class Trouble:
    line: int
    headline: str
    details: list[str]


@dataclass(frozen=True)
class Result:
    item: ItemResult
    anchor: str
    setting: list[Line]  # the header lines that it shares with other items
    statement: list[Line]
    proof: list[Line]
    sweep: Sweep | None
    trouble: Trouble | None

    @property
    def instance(self) -> Witness | None:
        return self.item.instance if self.item.instance and self.item.instance.values else None


class Layout:
    def __init__(self, document: Document) -> None:
        self.document, self.report = document, document.report
        self._items = self.report.by_id
        self.results = {item.id: self._result(item, n) for n, item in enumerate(self._items.values(), 1)}
        self.standings = standings(self.report)
        asked = [item for item in self.report.items if not (self.report.whole_library and item.in_foundation)]
        self.sections = {source: self._of(items) for source, items in by_source(asked, self.report.not_checked).items()}
        self.errata = [result for result in self._of(asked) if result.item.kind == "erratum"]
        shown = {item.id for item in asked}
        others = [result for key, result in self.results.items() if key not in shown]
        self.cited = [result for result in others if not result.item.in_foundation]
        self.axioms = [r for r in others if r.item.in_foundation and r.item.kind == "axiom"]
        self.laws = [r for r in others if r.item.in_foundation and r.item.kind != "axiom"]

    @cached_property
    def tally(self) -> dict[str, int]:
        verdicts = [result.item.verdict for section in self.sections.values() for result in section]
        return {verdict: verdicts.count(verdict) for verdict in reversed(Verdict) if verdict in verdicts}

    def uses(self, result: Result) -> list[Result]:
        return [self.results[key] for key in result.item.uses if key in self.results]

    def used(self, name: str, by: Result) -> Result | None:
        return next((each for each in self.uses(by) if each.item.name == name.rpartition(".")[2]), None)

    def repair(self, erratum: Result) -> Result | None:
        named = [result for result in self.results.values() if result.item.name == erratum.item.repair]
        return min(named, key=lambda result: result.item.place.file != erratum.item.place.file, default=None)

    def _of(self, items: Sequence[ItemResult]) -> list[Result]:
        return [self.results[item.id] for item in items]

    def _result(self, item: ItemResult, number: int) -> Result:
        workings = self.document.workings.get(item.id)
        steps = workings.steps if workings and len(workings.steps) == len(item.outline) else [None] * len(item.outline)
        befores = [None, *item.outline]
        lines = _nested([_line(*parts) for parts in zip(item.outline, steps, befores, strict=False)])
        end = next((n + 1 for n, line in enumerate(lines) if line.step.kind == "shows"), 0)
        here = item.place
        shared = [line.step.place.file != here.file or line.step.place.line < here.line for line in lines[:end]]
        start = shared.index(False) if shared else 0
        trouble = None
        if item.verdict not in (Verdict.PROVED, Verdict.ASSUMED):
            place, headline, details = diagnosis(item, self._items)
            trouble = Trouble(place.line, headline, list(map(str, details)))
        sweep = workings.sweep if workings else None
        written = any(line.step.kind != "qed" or line.step.reasons for line in lines[end:])
        proof = lines[end:] if written or not item.witness else []  # a false claim that came without a proof has none
        return Result(item, f"r{number}", _merged(lines[:start]), _merged(lines[start:end]), proof, sweep, trouble)


def _line(step: StepResult, workings: StepWorkings | None, before: StepResult | None) -> Line:
    lead = _LEADS.get(step.kind, step.kind.capitalize())
    if step.kind == "given" and step.text in _TYPE_WORDS:
        return Line(step, workings, lead, Math((step.name or "",)), tail=_TYPE_WORDS[step.text])
    if step.kind == "given":
        return Line(step, workings, lead, Math((step.name or "", step.text), ":" if "→" in step.text else "∈"))
    if step.kind == "let":
        return Line(step, workings, lead, Math(tuple(step.text.split(" = ", 1)), ":="))
    if step.kind == "calc" and before and before.kind == "calc" and before.depth == step.depth and not step.name:
        for match in reversed(list(_RELATION.finditer(step.text))):
            if re.search(f"{_RELATION.pattern}{re.escape(step.text[: match.start()])}$", before.text):
                return Line(step, workings, lead, Math(("", step.text[match.end() :]), match[1]), continues=True)
    return Line(step, workings, lead, Math((step.text,)) if step.text else None)


def _nested(lines: Sequence[Line]) -> list[Line]:
    top: list[Line] = []
    for line in lines:
        siblings = top
        while siblings and siblings[-1].step.depth < line.step.depth:
            siblings = siblings[-1].children
        siblings.append(line)
    return top


def _merged(lines: list[Line]) -> list[Line]:
    """A run of `given`s becomes one line."""
    merged: list[Line] = []
    for line in lines:
        (merged[-1].others if merged and merged[-1].step.kind == line.step.kind == "given" else merged).append(line)
    return merged
