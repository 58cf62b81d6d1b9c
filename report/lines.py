"""The lines of a statement or a proof, nested by block, with each name linked to the line that declares it."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from report.anchors import Anchors
from report.document import Document, Parameters, Reading, StepWorkings
from report.marks import ALMOST_SURELY
from report.model import ItemResult, StepResult, Verdict

_RELATION = re.compile(r" ([=≤<≥>⊆⇔⇒]) ")
_TYPE_WORDS = {"Type": "a non-empty set", "Finite": "a non-empty finite set"}
_LEADS = {"shows": "Then", "calc": "", "cases": "Cases", "induction": "Induct", "qed": "", "base": "", "step": ""}
_WORDS = {"qed": "The goal follows", "base": "Base case", "step": "Inductive step", "todo": "To do"}
_DECLARING = ("given", "random", "let")

Lookup = Callable[[str], str | None]  # from a name to the anchor of its declaration


@dataclass(frozen=True)
class Math:
    """One formula, or two with a symbol between them, to be typeset as one."""

    parts: tuple[str, ...]
    joint: str = ""  # `∈`, `:=` or a relation. The first part may be empty
    links: Mapping[str, str] = field(default_factory=dict)  # the anchor for each free name that has one


Phrase = list[Math | str]  # formulas and the words between them, spaces included


@dataclass
class Line:
    step: StepResult
    workings: StepWorkings | None
    verdict: Verdict
    anchor: str = ""
    phrase: Phrase = field(default_factory=list)
    reasons: dict[str, str | None] = field(default_factory=dict)  # with the anchor of each that is an earlier line
    continues: bool = False  # a link of a calc whose left side is the line above
    children: list[Line] = field(default_factory=list)

    @property
    def lead(self) -> str:
        return "" if self.step.kind == "todo" else _LEADS.get(self.step.kind, self.step.kind.capitalize())

    @property
    def label(self) -> str | None:
        return None if self.step.kind in _DECLARING else self.step.name

    @property
    def failed(self) -> bool:
        return self.verdict is not Verdict.PROVED

    @property
    def numbers(self) -> list[int]:
        """Where it starts in its file, and where it fails if that is further down."""
        place, failure = self.step.place, self.step.failure
        further = failure and failure.place.file == place.file and failure.place.line > place.line
        return [place.line, failure.place.line] if failure and further else [place.line]

    @property
    def reading(self) -> Reading | None:
        """Its value, where that tells a reader something. A line that is false elsewhere shows no true value."""
        reading = self.workings.reading if self.workings else None
        if reading is None or reading.holds is None:
            return reading if reading and reading.undefined else None
        idle = reading.text == "true" or self.step.kind == "assume"
        return None if reading.holds and (idle or self.verdict in (Verdict.REFUTED, Verdict.UNDEFINED)) else reading


def walk(lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        yield from walk(line.children)


def linked(document: Document, lookup: Lookup, *parts: str, joint: str = "") -> Math:
    names = (name for part in parts if (formula := document.typeset(part)) for name in formula.free)
    return Math(parts, joint, {name: anchor for name in names if (anchor := lookup(name))})


def declaration(document: Document, lookup: Lookup, name: str, type_: str) -> Phrase:
    """Such as "x ∈ ℝ", or "S a non-empty set"."""
    if type_ in _TYPE_WORDS:
        return [Math((name,)), f" {_TYPE_WORDS[type_]}"]
    is_function = "→" in re.sub(r"\(.*\)", "", type_)
    return [linked(document, _hiding(lookup, name), name, type_, joint=":" if is_function else "∈")]


def abbreviation(document: Document, lookup: Lookup, head: str, body: str, parameters: Parameters) -> Phrase:
    """Such as "f(x) := x + 1 for x ∈ ℝ"."""
    inside = _hiding(lookup, head.partition("(")[0], *(name for name, _ in parameters))
    phrase: Phrase = [linked(document, inside, head, body, joint=":=")]
    for index, (name, type_) in enumerate(parameters):
        phrase += [", " if index else " for ", *declaration(document, inside, name, type_)]
    return phrase


def _hiding(lookup: Lookup, *names: str) -> Lookup:
    return lambda name: None if name in names else lookup(name)


class LineBuilder:
    """Makes the lines of one item. `defined` finds the anchor of the `define` that a name means at a step."""

    def __init__(self, document: Document, anchor: str, defined: Callable[[str, StepResult], str | None]) -> None:
        self._document, self._anchor, self._defined = document, anchor, defined
        self._anchors = Anchors()

    def lines(self, item: ItemResult) -> list[Line]:
        workings = self._document.workings.get(item.id)
        worked = workings.steps if workings and len(workings.steps) == len(item.outline) else [None] * len(item.outline)
        top: list[Line] = []
        for step, each in zip(item.outline, worked, strict=True):
            siblings = top
            while siblings and siblings[-1].step.depth < step.depth:
                siblings = siblings[-1].children
            is_refuted = step.kind == "shows" and item.verdict is Verdict.REFUTED
            siblings.append(Line(step, each, Verdict.REFUTED if is_refuted else step.verdict))
        return self._block(top, ChainMap(), ChainMap(), item)

    def _block(
        self, lines: list[Line], names: ChainMap[str, str], facts: ChainMap[str, str], item: ItemResult
    ) -> list[Line]:
        """Fills in the lines of a block. A run of `given`s with the same note becomes one line."""
        done: list[Line] = []
        for line in lines:
            step, before = line.step, done[-1] if done else None
            self._word(line, before, names)
            if before and _runs_on(before.step, step, item):
                before.phrase += [", ", *line.phrase]
                line.anchor = before.anchor
            else:
                line.anchor = f"{self._anchor}/{self._anchors.new(step.name or f'line-{step.place.line}')}"
                done.append(line)
            line.reasons = {name: facts.get(name) for name in step.reasons}
            line.children = self._block(line.children, names.new_child(), facts.new_child(), item)
            names |= dict.fromkeys(self._declared(step), line.anchor)
            if label := "ih" if step.kind == "induction" else line.label:
                facts[label] = line.anchor
        return done

    def _declared(self, step: StepResult) -> tuple[str, ...]:
        if step.kind in ("fix", "obtain"):
            formula = self._document.typeset(f"∀{step.text}: true" if step.kind == "fix" else step.text)
            return formula.bound if formula else ()
        return (step.name,) if step.kind in _DECLARING and step.name else ()

    def _word(self, line: Line, before: Line | None, names: Mapping[str, str]) -> None:
        step, document = line.step, self._document
        lookup = _hiding(lambda name: names.get(name) or self._defined(name, step), *self._declared(step))
        if step.kind in ("given", "random"):
            line.phrase = declaration(document, lookup, step.name or "", step.text)
        elif step.kind == "let":
            head, _, body = step.text.partition(" = ")
            parameters = document.glossary.parameters.get((step.place.file, step.place.line, step.place.column), ())
            line.phrase = abbreviation(document, lookup, head, body, parameters)
        elif step.kind == "induction":
            variable, _, start = step.text.partition(" from ")
            line.phrase = ["on ", linked(document, lookup, variable), " from ", linked(document, lookup, start or "0")]
        elif before and (link := _continuation(before.step, step)):
            line.phrase, line.continues = [linked(document, lookup, "", step.text[link.end() :], joint=link[1])], True
        elif step.text:
            line.phrase = [linked(document, lookup, step.text), *([" covers them all"] * (step.kind == "cases"))]
            line.phrase += [" almost surely"] * (step.in_statement and ALMOST_SURELY in step.ranges)
        else:
            line.phrase = [_WORDS.get(step.kind, "")]


def is_shared(step: StepResult, item: ItemResult) -> bool:
    """Whether a line of the item's header comes from a setting."""
    return step.place.file != item.place.file or step.place.line < item.place.line


def _runs_on(before: StepResult, step: StepResult, item: ItemResult) -> bool:
    alike = before.note == step.note and is_shared(before, item) == is_shared(step, item)
    return before.kind == step.kind and step.kind in ("given", "random") and alike


def _continuation(before: StepResult, step: StepResult) -> re.Match[str] | None:
    """The relation in a link of a calc, if its left side is the right side of the link before."""
    if step.kind == before.kind == "calc" and not step.name:
        for match in reversed(list(_RELATION.finditer(step.text))):
            if re.search(f"{_RELATION.pattern}$", before.text.removesuffix(step.text[: match.start()])):
                return match
    return None
