"""Finds the library's results whose conclusions look most like a claim, without reading the others."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from math import log, sqrt
from pathlib import Path

from msgspec import Struct

from verifier.automation.algebra import label
from verifier.elaboration.loader import Loader
from verifier.logic.items import Item
from verifier.logic.terms import Term, subterms
from verifier.runtime import cache as stored
from verifier.runtime import library_files

MOST_TRIED = 6

Shape = tuple[str, ...]
_PLAIN = {"var": "_", "bound": "_", "app": "_", "at": "_", "fst": "_", "snd": "_", "lt": "le"}


class Listed(Struct, frozen=True, array_like=True):
    file: str
    name: str
    kind: str
    in_foundation: bool
    shapes: frozenset[Shape]


@cache
def _shapes(term: Term) -> frozenset[Shape]:
    """Each operator, alone and above each of its arguments. What a given could stand for is a blank."""

    def head(part: Term) -> str:
        return head(part.args[0]) if part.op == "lam" else _PLAIN.get(part.op, label(part))

    bodies = {each for part in subterms(term) if part.op == "defined" for each in subterms(part.args[0])}
    parts = [part for part in subterms(term) if part.op != "lam" and head(part) != "_" and part not in bodies]
    below = {(head(part), head(arg)) for part in parts for arg in part.args if head(arg) != "_" and arg not in bodies}
    return frozenset(below | {(head(part),) for part in parts})


def _listing(loader: Loader) -> tuple[Listed, ...]:
    key = library_files.key_of("shapes")
    if (known := stored.load(key, tuple[Listed, ...])) is None:
        results: Iterable[Item] = (*loader.foundation(), *(it for each in loader.sources() for it in each.items))
        known = tuple(
            Listed(it.span.file, it.name, it.kind, it.in_foundation, _shapes(it.shows.term)) for it in results
        )
        stored.store(key, known)
    return known


class Ranking:
    """A rare shape counts for more."""

    def __init__(self, loader: Loader, wanted: Callable[[Listed], bool]) -> None:
        self._loader, self._results = loader, list(filter(wanted, _listing(loader)))
        counts = Counter(shape for result in self._results for shape in result.shapes)
        self._weights = {shape: log(len(self._results) / count) for shape, count in counts.items()}

    def _weight(self, shapes: frozenset[Shape]) -> float:
        return sum(self._weights.get(shape, 0) for shape in sorted(shapes))

    def best(self, claim: Term) -> list[Item]:
        wanted = _shapes(claim)

        def likeness(result: Listed) -> float:
            return self._weight(result.shapes & wanted) / sqrt(1 + self._weight(result.shapes))

        ranked = sorted(self._results, key=likeness, reverse=True)[:MOST_TRIED]
        return [self._read(result) for result in ranked if likeness(result) > likeness(ranked[0]) / 2]

    def shaped_like(self, claim: Term) -> list[Item]:
        return [self._read(result) for result in self._results if result.shapes == _shapes(claim)]

    def _read(self, result: Listed) -> Item:
        if result.in_foundation:
            return self._loader.foundation().named(result.name)
        return next(item for item in self._loader.load_path(Path(result.file)).items if item.name == result.name)
