"""What the page's script searches in, and draws graphs from. Each result is listed once, however many rest on it."""

from collections.abc import Iterator
from typing import Any

from report.layout import Layout, Result
from report.text import printable

Entry = dict[str, Any]


def index(layout: Layout) -> list[Entry]:
    """The results come first, and name those that they use by position."""
    results = [
        *(r for section in layout.sections for r in section.results),
        *layout.cited,
        *layout.laws,
        *layout.axioms,
    ]
    positions = {result: position for position, result in enumerate(results)}
    listed = (_result(result) | {"uses": [positions[used] for used in result.uses]} for result in results)
    return [*listed, *_others(layout)]


def _result(result: Result) -> Entry:
    item = result.item
    stated = [role.claim for role in result.roles if not role.qualifier]
    origin, _, place = (item.source or "").rpartition(": ")
    kind = ("axiom" if item.kind == "axiom" else "law") if item.in_foundation else "claim" if stated else "result"
    entry = _entry(
        result.anchor,
        result.title,
        names=[item.name, *(claim.label for claim in stated), *(claim.title or "" for claim in stated)],
        origin=f"{origin}: {place}" if origin else place or item.kind,
        text=" ".join([item.kind, item.verdict, *(claim.standing for claim in stated), *item.notes, item.statement]),
    )
    return entry | {"kind": kind, "badge": item.verdict, "tone": item.verdict}


def _others(layout: Layout) -> Iterator[Entry]:
    for section in layout.sections:
        yield _entry(section.anchor, section.title, [], "source", "") | {"kind": "source"}
        for anchor, claim in section.claims.items():
            if not claim.statements:
                origin, text = f"{section.title}: {claim.label}", f"not checked unchecked {claim.unchecked}"
                entry = _entry(anchor, claim.title or claim.label, [claim.label], origin, text)
                yield entry | {"kind": "claim", "badge": claim.standing, "tone": "not_checked"}
    for anchor, shown in layout.definitions.items():
        definition = shown.definition
        yield _entry(anchor, definition.head, [definition.name], "definition", definition.note or "") | {
            "kind": "result"
        }


def _entry(anchor: str, title: str, names: list[str], origin: str, text: str) -> Entry:
    texts = {"title": title, "origin": origin, "text": text}
    return {"anchor": anchor, "names": list(map(printable, names))} | {k: printable(v) for k, v in texts.items()}
