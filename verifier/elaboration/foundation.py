"""The foundation's files in the order of their imports. An item is read only when it is asked for."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from pathlib import Path
from typing import cast

from verifier.elaboration.contents import Declaration, contents_of_all
from verifier.elaboration.declarations import Names, read_declarations
from verifier.elaboration.scope import Meaning, Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.statements import Result
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.syntax.errors import BadInput, Source
from verifier.syntax.parser import parse


class _Piece:
    """One declaration, which is read at its first use."""

    def __init__(self, files: "FoundationFiles", source: Source, declaration: Declaration) -> None:
        self._files, self.source, self.declaration = files, source, declaration

    @cached_property
    def declared(self) -> Names:
        return self._read(self.declaration.stated)

    def _read(self, end: int) -> Names:
        start, sees = self.declaration.start, partial(self._files.sees, self)
        visible, known = (
            self._files.names(self.source.text[start:end], sees),
            partial(self._files.definition, wanted=sees),
        )
        parts = parse(self.source, start, end)[:1]
        own, _, errors = read_declarations(self.source, parts, visible, known, in_foundation=True)
        if errors:
            raise errors[0]
        return own


class _Law(_Piece, Result):
    @property
    def _result(self) -> Result:
        return cast(Result, self.declared.results[self.declaration.name])

    @property
    def is_rule(self) -> bool:
        return False  # the foundation's rules are in scope everywhere, and are found through an index

    @property
    def item(self) -> Item:
        return self._result.item

    @cached_property
    def with_proof(self) -> Item:
        if self.declaration.stated == self.declaration.end:
            return self.item
        whole = cast(Result, self._read(self.declaration.end).results[self.declaration.name]).item
        if whole.statement is not self.item.statement:
            raise RuntimeError(f"{whole.name} reads differently without its proof")
        return whole

    @property
    def givens(self) -> Mapping[str, Value | Sort]:
        return self._result.givens


class FoundationFiles:
    """A law may use the laws above it, and those of the files that its file imports, directly or not."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        by_module = {f"foundation.{Path(source.file).stem}": source for source in sources}
        digest = _digest(sources)
        tables = dict(zip(sources, contents_of_all(sources, digest), strict=True))
        imports = {source: [by_module.get(name) for name in tables[source].imports] for source in sources}
        self._laws: dict[str, _Law] = {}
        self._definitions: dict[str, _Piece] = {}
        self._below: dict[Source, set[Source]] = {}
        for source in _in_order(imports):
            self._below[source] = {each for used in imports[source] if used for each in (used, *self._below[used])}
            for declaration in tables[source].declarations:
                if declaration.kind not in ("item", "definition"):
                    raise _fault(source, declaration, "a foundation file holds only definitions, axioms and lemmas")
                if declaration.name in (self._laws if declaration.kind == "item" else self._definitions):
                    raise _fault(source, declaration, f"the foundation already gives the name {declaration.name}")
                if declaration.kind == "item":
                    self._laws[declaration.name] = _Law(self, source, declaration)
                else:
                    self._definitions[declaration.name] = _Piece(self, source, declaration)
        self.items = Foundation(
            list(self._laws),
            [name for name, law in self._laws.items() if law.declaration.is_rule],
            lambda name, proved: self._laws[name].with_proof if proved else self._laws[name].item,
            lambda name: [other for other, law in self._laws.items() if self.sees(self._laws[name], law)],
            digest,
            sha256("".join(table.statements for table in tables.values()).encode()).hexdigest(),
        )

    def names(self, text: str, wanted: Callable[[_Piece], bool] | None = None) -> Names:
        """The laws and definitions that the text may mention. Without `wanted`, every law, for suggesting names."""
        words = dict.fromkeys(re.findall(r"[^\W\d][\w']*", text))
        definitions = {name: meaning for name in words if (meaning := self.definition(name, wanted))}
        laws = {name: law for name in words if (law := self._laws.get(name)) and wanted(law)} if wanted else self._laws
        return Names(dict(laws), definitions=definitions)

    def definition(self, name: str, wanted: Callable[[_Piece], bool] | None = None) -> Meaning | None:
        piece = self._definitions.get(name)
        return piece.declared.definitions[name] if piece and (not wanted or wanted(piece)) else None

    def sees(self, user: _Piece, other: _Piece) -> bool:
        is_above = other.source is user.source and other.declaration.start < user.declaration.start
        return is_above or other.source in self._below[user.source]


def _digest(sources: Sequence[Source]) -> str:
    return sha256(repr([(each.file, sha256(each.text.encode()).digest()) for each in sources]).encode()).hexdigest()


def _fault(source: Source, declaration: Declaration, message: str) -> BadInput:
    return source.error(source.between(declaration.start, declaration.start), message)


def _in_order(imports: Mapping[Source, Sequence[Source | None]]) -> list[Source]:
    for source, imported in imports.items():
        if None in imported:
            raise BadInput("a foundation file imports only others, as in `import foundation.sums`", source.file)
    try:
        return [source for source in TopologicalSorter(imports).static_order() if source]
    except CycleError as cycle:
        raise BadInput("the imports of the foundation go round in a circle", cycle.args[1][0].file) from None
