"""How the claims of each source stand. A `paper` says which items decide a claim, and their verdicts decide it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from report.model import ClaimEntry, ItemResult, PaperEntry, QualifierEntry, QualifierKind, Report, Verdict

_FALSE = (Verdict.REFUTED, Verdict.UNDEFINED)


class Standing(StrEnum):
    HOLDS = "holds"
    PROVISO = "holds with a proviso"
    WRONG_STEP = "holds, but a step of its proof is wrong"
    FALSE = "false"
    UNSETTLED = "unsettled"  # its items were neither proved nor refuted
    NOT_CHECKED = "not checked"

    @property
    def holds(self) -> bool:
        return self in (Standing.HOLDS, Standing.PROVISO, Standing.WRONG_STEP)


@dataclass(frozen=True)
class Qualifier:
    """A proviso, a wrong step, an edge case in a proof, or a fault of our copy."""

    kind: QualifierKind
    text: str
    evidence: tuple[ItemResult, ...]  # the errata that show it; a proviso may have none

    @property
    def confirmed(self) -> bool:
        return all(item.witness and not item.fault for item in self.evidence)


@dataclass(frozen=True)
class Claim:
    label: str  # where the source has it: "Theorem 1"
    title: str | None
    is_remark: bool  # said in passing, and not one of the source's named results
    statements: tuple[ItemResult, ...]  # the items that state it
    unchecked: str | None  # why there are none
    qualifiers: tuple[Qualifier, ...]
    repairs: tuple[ItemResult, ...]  # the proved items that the errata behind `errors` name with `of`

    @property
    def standing(self) -> Standing:
        if not self.statements:
            return Standing.NOT_CHECKED
        if any(item.verdict in _FALSE and not item.fault for item in self.statements):
            return Standing.FALSE
        if not all(map(_is_proved, self.statements)) or not all(each.confirmed for each in self.qualifiers):
            return Standing.UNSETTLED
        if self.confirmed(QualifierKind.STEP):
            return Standing.WRONG_STEP
        return Standing.PROVISO if self.provisos else Standing.HOLDS

    @property
    def provisos(self) -> list[str]:
        return [each.text for each in self.confirmed(QualifierKind.PROVISO)]

    @property
    def errors(self) -> list[ItemResult]:
        """The items that show a real error in it: a false statement first, and then wrong steps."""
        steps = (item for each in self.confirmed(QualifierKind.STEP) for item in each.evidence)
        return [*(item for item in self.statements if item.witness and not item.fault), *steps]

    @property
    def items(self) -> list[ItemResult]:
        return [*self.statements, *(item for each in self.qualifiers for item in each.evidence)]

    def confirmed(self, kind: QualifierKind) -> list[Qualifier]:
        return [each for each in self.qualifiers if each.kind is kind and each.confirmed]


@dataclass(frozen=True)
class Paper:
    source: str  # "Author, Title"
    claims: tuple[Claim, ...]  # in the source's order
    name: str | None = None  # None if no `paper` declares it, and it is read from the `source` lines of its items

    @property
    def author(self) -> str:
        """What stands before the title."""
        return self.source.partition(", ")[0]

    @property
    def results(self) -> list[Claim]:
        """The named results."""
        return [claim for claim in self.claims if not claim.is_remark]

    @property
    def provisos(self) -> dict[str, list[Claim]]:
        """Each proviso once, with the claims that need it."""
        needing: dict[str, list[Claim]] = {}
        for claim in self.claims:
            for proviso in claim.provisos:
                needing.setdefault(proviso, []).append(claim)
        return needing

    @property
    def errors(self) -> list[Claim]:
        """The real errors. A claim counts once, however many items show its error."""
        return [claim for claim in self.claims if claim.errors]

    @property
    def not_checked(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.standing is Standing.NOT_CHECKED]

    @property
    def tally(self) -> dict[Standing, int]:
        counts = Counter(claim.standing for claim in self.claims)
        return {standing: counts[standing] for standing in Standing if counts[standing]}

    def qualified(self, kind: QualifierKind) -> list[tuple[Claim, Qualifier]]:
        """For example the faults of our copy, each with the claim where it occurs."""
        return [(claim, each) for claim in self.claims for each in claim.confirmed(kind)]


def papers(report: Report) -> list[Paper]:
    """The declared papers, and then one for each other source that the user's own items name."""
    results = report.by_id
    declared = {entry.source for entry in report.papers}
    own = [item for item in report.items if not item.in_library]
    implied = [entry for entry in implied_papers(own) if entry.source not in declared]
    return [resolved(entry, results) for entry in (*report.papers, *implied)]


def pitfalls(report: Report) -> list[ItemResult]:
    """Tempting claims that nobody is said to have made."""
    return [item for item in report.items if item.is_pitfall]


def resolved(entry: PaperEntry, results: Mapping[str, ItemResult]) -> Paper:
    """The paper with the results in the place of their ids."""
    return Paper(entry.source, tuple(_claim(claim, results) for claim in entry.claims), entry.name)


def _claim(entry: ClaimEntry, results: Mapping[str, ItemResult]) -> Claim:
    statements = tuple(results[key] for key in entry.statements)
    qualifiers = tuple(
        Qualifier(each.kind, each.text, tuple(results[key] for key in each.evidence)) for each in entry.qualifiers
    )
    steps = (item for each in qualifiers if each.kind is QualifierKind.STEP for item in each.evidence)
    named = (repair_of(item, results.values()) for item in (*statements, *steps) if item.repair and item.witness)
    repairs = {item.id: item for item in named if item and _is_proved(item)}
    title = entry.title or next((item.title for item in statements), None)
    return Claim(entry.label, title, entry.is_remark, statements, entry.unchecked, qualifiers, tuple(repairs.values()))


def repair_of(erratum: ItemResult, results: Iterable[ItemResult]) -> ItemResult | None:
    """The result that an erratum names with `of`. One in its own file goes before a namesake."""
    named = [item for item in results if item.name == (erratum.repair or "").rpartition(".")[2]]
    return min(named, key=lambda item: item.place.file != erratum.place.file, default=None)


def _is_proved(item: ItemResult) -> bool:
    return item.verdict is Verdict.PROVED and not item.fault


def implied_papers(items: list[ItemResult]) -> Iterator[PaperEntry]:
    """Without a `paper`, each item with a source "Author, Title: place" is one claim.

    A place that starts with "towards" marks a helper. One that ends with ", repaired" marks a changed statement.
    """
    repairs = {item.repair for item in items if item.kind == "erratum" and item.ok and not item.is_pitfall}
    cited = [item for item in items if item.source and not item.in_foundation and ": towards " not in item.source]
    for source, group in by_source(cited).items():
        claims = []
        for item in group:
            label = (item.source or "").removeprefix(f"{source}: ")
            changed = item.kind != "erratum" and (item.name in repairs or label.endswith(", repaired"))
            provisos = (QualifierEntry(QualifierKind.PROVISO, " ".join(item.notes), ()),) if changed else ()
            claims.append(ClaimEntry(label, None, False, (item.id,), None, provisos))
        yield PaperEntry(None, source, tuple(claims))


PITFALLS = "Pitfalls, which no source claims"


def by_source(items: Iterable[ItemResult], first: Iterable[PaperEntry] = ()) -> dict[str, list[ItemResult]]:
    """Items by "Author, Title", or by file if they name no source. The papers given lead, and pitfalls come last."""
    groups: dict[str, list[ItemResult]] = {paper.source: [] for paper in first}
    for item in sorted(items, key=lambda item: item.is_pitfall):
        document = item.source and (item.source.rpartition(": ")[0] or item.source)
        groups.setdefault(PITFALLS if item.is_pitfall else document or item.place.file, []).append(item)
    return {source: group for source, group in groups.items() if group}
