"""A document arranged for reading, the same way for every format: its sections, their results, and the links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from report.anchors import Anchors, slug
from report.definitions import Defined, Definitions
from report.document import Document, Sweep
from report.failures import diagnosis
from report.lines import Line, LineBuilder, Math, is_shared, linked, walk
from report.model import ItemResult, Place, Value, Verdict
from report.sources import Claim, Paper, by_source, papers, repair_of
from report.wording import Role

_FIXED_ANCHORS = ("summary", "definitions", "trust")
_SHORT = 12  # results; a report with no more than this is one page


@dataclass(frozen=True)
class Trouble:
    """Why a result is neither proved nor assumed."""

    place: Place
    anchor: str  # of the line at that place
    headline: str
    meets: str  # said of the counterexample: "meets every hypothesis"
    details: list[str]


@dataclass(eq=False)
class Result:
    item: ItemResult
    anchor: str
    setting: list[Line]  # the header lines that it shares with other items
    statement: list[Line]
    proof: list[Line]
    sweep: Sweep | None
    trouble: Trouble | None
    values: list[tuple[Value, Math]]  # of its counterexample, or else of its instance
    uses: list[Result] = field(default_factory=list)
    users: list[Result] = field(default_factory=list)
    repair: Result | None = None
    errata: list[Result] = field(default_factory=list)  # those that it repairs
    roles: list[Role] = field(default_factory=list)
    same_setting: Result | None = None  # an earlier result, so that paper need not repeat the setting

    @property
    def title(self) -> str:
        return self.item.title or self.item.name

    @property
    def shows_instance(self) -> bool:
        return bool(self.values) and not self.item.witness

    @property
    def has_readings(self) -> bool:
        return any(line.reading for line in walk([*self.setting, *self.statement, *self.proof]))

    @property
    def complaint(self) -> str:
        """In one sentence, why it is not ok."""
        if self.item.fault:
            return "The checker went wrong on it."
        if self.trouble:
            return f"Line {self.trouble.place.line}: {self.trouble.headline}."
        return "An erratum must be shown undefined, refuted or flawed."


@dataclass(frozen=True)
class Section:
    """The results from one source, or from one file that names none."""

    title: str
    anchor: str
    paper: Paper | None
    claims: dict[str, Claim]  # by anchor
    results: list[Result]


class Layout:
    def __init__(self, document: Document) -> None:
        self.document, self.report = document, document.report
        self._items, self._anchors = self.report.by_id, Anchors(*_FIXED_ANCHORS)
        self._namesakes: dict[str, list[ItemResult]] = defaultdict(list)
        for item in self._items.values():
            self._namesakes[item.name].append(item)
        self._definitions = Definitions(document)
        asked = {i.id: i for i in self.report.items if not (self.report.whole_library and i.in_foundation)}
        # Of two namesakes, the plain anchor goes to the one that was asked for.
        self.results = {key: self._result(item) for key, item in {**asked, **self._items}.items()}
        self.sections = self._sections(asked.values())
        self.failures = self.of(
            item for item in self._items.values() if item.fault or (item.id in asked and not item.ok)
        )
        others = [result for key, result in self.results.items() if key not in asked]
        self.cited = [result for result in others if not result.item.in_foundation]
        self.axioms = [r for r in others if r.item.in_foundation and r.item.kind == "axiom"]
        self.laws = [r for r in others if r.item.in_foundation and r.item.kind != "axiom"]
        self.definitions = self._definitions.listed({item.place.file for item in asked.values()})
        self.is_short = len(asked) <= _SHORT
        self._connect()

    @cached_property
    def tally(self) -> dict[str, int]:
        """The verdicts of what was asked for. An erratum that fails as it should is not among them."""
        items = [result.item for section in self.sections for result in section.results]
        verdicts = [item.verdict for item in items if not (item.kind == "erratum" and item.ok)]
        return {verdict: verdicts.count(verdict) for verdict in reversed(Verdict) if verdict in verdicts}

    @property
    def papers(self) -> list[Paper]:
        return [section.paper for section in self.sections if section.paper]

    def of(self, items: Iterable[ItemResult]) -> list[Result]:
        return [self.results[item.id] for item in items]

    def anchor_of(self, cited: str, by: Result) -> str | None:
        """Of the result that a proof cites. None if the report lacks it, or if its name leaves a doubt."""
        named = self._namesakes[cited.rpartition(".")[2]]
        meant = [item for item in named if item.id in by.item.uses] or named
        if len(meant) > 1:
            meant = [item for item in meant if not item.in_foundation and item is not by.item]
        return self.results[meant[0].id].anchor if len(meant) == 1 else None

    def defined_in(self, result: Result) -> list[Defined]:
        """The `define`s that its statement or its setting mentions."""
        parts = (part for line in walk([*result.statement, *result.setting]) for part in line.phrase)
        anchors = dict.fromkeys(anchor for part in parts if isinstance(part, Math) for anchor in part.links.values())
        return [self.definitions[anchor] for anchor in anchors if anchor in self.definitions]

    def _sections(self, asked: Iterable[ItemResult]) -> list[Section]:
        groups, standing = by_source(asked, self.report.papers), {each.source: each for each in papers(self.report)}
        sections = []
        for source in {**standing, **groups}:
            paper, items = standing.get(source), groups.get(source, [])
            name = PurePath(source).stem if items and source == items[0].place.file else source
            anchor, rows = self._anchors.new(f"source-{slug(paper.name if paper and paper.name else name)}"), Anchors()
            claims = {f"{anchor}/{rows.new(slug(claim.label))}": claim for claim in (paper.claims if paper else ())}
            rank = {item.id: n for n, claim in reversed(list(enumerate(claims.values()))) for item in claim.items}
            in_order = sorted(items, key=lambda item: rank.get(item.id, len(claims)))
            sections.append(Section(source, anchor, paper, claims, self.of(in_order)))
        return sections

    def _connect(self) -> None:
        for result in self.results.values():
            result.uses = [self.results[key] for key in result.item.uses if key in self.results]
            for used in result.uses:
                used.users.append(result)
            if repair := repair_of(result.item, self._namesakes[(result.item.repair or "").rpartition(".")[2]]):
                result.repair = self.results[repair.id]
                result.repair.errata.append(result)
        for anchor, claim in (pair for section in self.sections for pair in section.claims.items()):
            for stating in self.of(claim.statements):
                stating.roles.append(Role(claim, anchor))
            for qualifier in claim.qualifiers:
                for evidence in self.of(qualifier.evidence):
                    evidence.roles.append(Role(claim, anchor, qualifier))
        firsts: dict[tuple[Place, ...], Result] = {}
        for result in (*(result for section in self.sections for result in section.results), *self.cited):
            first = firsts.setdefault(tuple(line.step.place for line in result.setting), result)
            if result.setting and first is not result and not any(line.failed for line in walk(result.setting)):
                result.same_setting = first

    def _result(self, item: ItemResult) -> Result:
        anchor = self._anchors.new(item.name, f"{slug(PurePath(item.place.file).stem)}.{item.name}")
        defined = self._definitions.anchor_of
        builder = LineBuilder(self.document, anchor, lambda name, at: defined(name, at.place.file, at.place.line))
        lines = builder.lines(item)
        end = next((n + 1 for n, line in enumerate(lines) if line.step.kind == "shows"), 0)
        header = lines[:end]
        start = next((n for n, line in enumerate(header) if not is_shared(line.step, item)), 0)
        written = any(line.step.kind != "qed" or line.step.reasons for line in lines[end:])
        proof = lines[end:] if written or not item.witness else []  # a false claim that came without a proof has none
        workings = self.document.workings.get(item.id)
        trouble = self._trouble(item, anchor, [*header, *proof])
        sweep = workings.sweep if workings else None
        return Result(item, anchor, header[:start], header[start:], proof, sweep, trouble, self._values(item))

    def _values(self, item: ItemResult) -> list[tuple[Value, Math]]:
        def lookup(name: str) -> str | None:
            return None if name in names else self._definitions.anchor_of(name, item.place.file, item.place.line)

        witness = item.witness or item.instance
        names, shown = (witness.values, witness.shown) if witness else ({}, ())
        return [(value, linked(self.document, lookup, value.name, value.text, joint="=")) for value in shown]

    def _trouble(self, item: ItemResult, anchor: str, lines: list[Line]) -> Trouble | None:
        if item.verdict in (Verdict.PROVED, Verdict.ASSUMED):
            return None
        place, headline, details = diagnosis(item, self._items)
        there = (line for line in walk(lines) if line.failed and line.step.place.file == place.file)
        anchor = next((line.anchor for line in there if place.line in line.numbers), anchor)
        cases = (each.closing.removeprefix("which ") for each in details if not isinstance(each, str))
        return Trouble(place, anchor, headline, next(cases, ""), [each for each in details if isinstance(each, str)])
