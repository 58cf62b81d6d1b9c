"""The foundation's files in the order of their imports. An item is read only when it is asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from pathlib import Path

from verifier.elaboration.contents import Declaration, contents
from verifier.elaboration.declarations import Names, read_declarations
from verifier.elaboration.scope import Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.statements import Result
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.syntax.errors import BadInput, Source
from verifier.syntax.parser import parse


class _Law(Result):
    def __init__(self, files: "FoundationFiles", source: Source, declaration: Declaration) -> None:
        self._files, self.source, self.declaration = files, source, declaration

    @cached_property
    def _result(self) -> Result:
        nodes = parse(self.source, self.declaration.start, self.declaration.end)
        own, _ = read_declarations(self.source, nodes[:1], self._files.visible_to(self), in_foundation=True)
        return own.results[self.declaration.name]

    @property
    def item(self) -> Item:
        return self._result.item

    @property
    def givens(self) -> Mapping[str, Value | Sort]:
        return self._result.givens


class FoundationFiles:
    """A law may use the laws above it, and those of the files that its file imports, directly or not."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        by_module = {f"foundation.{Path(source.file).stem}": source for source in sources}
        tables = {source: contents(source) for source in sources}
        imports = {source: [by_module.get(name) for name in tables[source].imports] for source in sources}
        self._laws: dict[str, _Law] = {}
        self._below: dict[Source, set[Source]] = {}
        for source in _in_order(imports):
            self._below[source] = {each for used in imports[source] if used for each in (used, *self._below[used])}
            for declaration in tables[source].declarations:
                place = source.between(declaration.start, declaration.start)
                if declaration.kind != "item":
                    raise source.error(place, "a foundation file holds only axioms and lemmas")
                if declaration.name in self._laws:
                    raise source.error(place, f"the foundation already gives the name {declaration.name}")
                self._laws[declaration.name] = _Law(self, source, declaration)
        digest = sha256(repr([(source.file, source.text) for source in sources]).encode()).hexdigest()
        self.items = Foundation(
            list(self._laws),
            lambda name: self._laws[name].item,
            lambda name: self.visible_to(self._laws[name]).results.keys(),
            digest,
        )

    def names(self, source: Source | None = None) -> Names:
        """What one file offers, or all of them."""
        return Names({name: law for name, law in self._laws.items() if source in (None, law.source)})

    def visible_to(self, user: _Law) -> Names:
        below, start = self._below[user.source], user.declaration.start
        return Names(
            {
                name: law
                for name, law in self._laws.items()
                if law.source in below or (law.source is user.source and law.declaration.start < start)
            }
        )


def _in_order(imports: Mapping[Source, Sequence[Source | None]]) -> list[Source]:
    for source, imported in imports.items():
        if None in imported:
            raise BadInput("a foundation file imports only others, as in `import foundation.sums`", source.file)
    try:
        return [source for source in TopologicalSorter(imports).static_order() if source]
    except CycleError as cycle:
        raise BadInput("the imports of the foundation go round in a circle", cycle.args[1][0].file) from None
