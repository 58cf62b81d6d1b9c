"""Superseded by report.sources; it goes when the page has moved over. Results grouped
 by the document that they come from, and how each document stands.

A source reads "Author, Title: place". A place that starts with "towards" marks an item that is no claim of the
document, such as a helper lemma. One that ends with ", repaired" marks a claim that was changed, with no erratum.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from report.model import ItemResult, NotChecked, Report, Verdict


@dataclass(frozen=True)
class Standing:
    """The names of one document's items, by what became of the printed claim."""

    source: str
    as_printed: tuple[str, ...]
    after_repair: tuple[str, ...]
    false_as_printed: tuple[str, ...]
    unsettled: tuple[str, ...]
    not_checked: tuple[NotChecked, ...]
    changes: dict[str, str]  # for each name in `after_repair`, what changed


def document(source: str) -> str:
    """Of "Author, Title: Theorem 1", the author and title."""
    return source.rpartition(": ")[0] or source


def is_helper(item: ItemResult) -> bool:
    return ": towards " in (item.source or "")


def by_source(items: Iterable[ItemResult], listed: Sequence[NotChecked]) -> dict[str, list[ItemResult]]:
    """An item that names no source goes with its file. Sources keep the order of the list of unchecked claims."""
    groups: dict[str, list[ItemResult]] = {}
    for item in items:
        groups.setdefault(document(item.source) if item.source else item.place.file, []).append(item)
    leading = {source: None for claim in listed for source in groups if source.startswith(claim.source)}
    return {source: groups[source] for source in leading | groups}


def standings(report: Report) -> list[Standing]:
    cited = [item for item in report.items if item.source and not item.in_foundation and not is_helper(item)]
    repairs = {item.repair for item in report.items if item.kind == "erratum" and item.ok}
    groups = by_source(cited, report.not_checked)
    left_out: dict[str, list[NotChecked]] = {}
    for claim in report.not_checked:
        source = next((source for source in groups if source.startswith(claim.source)), claim.source)
        left_out.setdefault(source, []).append(claim)
    return [_standing(s, groups.get(s, []), repairs, left_out.get(s, [])) for s in {**groups, **left_out}]


def _standing(source: str, items: list[ItemResult], repairs: set[str | None], left_out: list[NotChecked]) -> Standing:
    proved = {item.name: item for item in items if item.verdict is Verdict.PROVED and item.kind != "erratum"}
    changes = {
        name: " ".join(item.notes)
        for name, item in proved.items()
        if name in repairs or (item.source or "").endswith(", repaired")
    }
    false = [item.name for item in items if item.witness]
    settled = {*proved, *false}
    return Standing(
        source,
        as_printed=tuple(name for name in proved if name not in changes),
        after_repair=tuple(changes),
        false_as_printed=tuple(false),
        unsettled=tuple(item.name for item in items if item.name not in settled),
        not_checked=tuple(left_out),
        changes=changes,
    )
