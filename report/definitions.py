"""The `define`s that a report shows: those of the files it is about, and those that its formulas lead to."""

from dataclasses import dataclass, field

from report.anchors import Anchors
from report.document import Definition, Document
from report.lines import Phrase, abbreviation


@dataclass
class Defined:
    definition: Definition
    anchor: str
    phrase: Phrase = field(default_factory=list)


class Definitions:
    def __init__(self, document: Document) -> None:
        self._document, self._anchors = document, Anchors()
        self._by_file = {
            file: {each.name: each for each in group} for file, group in document.glossary.definitions.items()
        }
        self._met: dict[Definition, Defined] = {}

    def anchor_of(self, name: str, file: str, line: int) -> str | None:
        """Of the definition that a name means at that line. The report then shows it."""
        found = self._meant(name, file, line)
        return self._shown(found).anchor if found else None

    def listed(self, files: set[str]) -> dict[str, Defined]:
        """By anchor, each after those that it uses: all that were asked for, and the others of these files."""
        pending = [*self._met, *(each for file in sorted(files) for each in self._by_file.get(file, {}).values())]
        for definition in pending:
            shown = self._shown(definition)
            if not shown.phrase:
                shown.phrase = self._phrase(definition, pending)
        in_order = (each for group in self._by_file.values() for each in group.values() if each in self._met)
        return {self._met[each].anchor: self._met[each] for each in in_order}

    def _phrase(self, definition: Definition, pending: list[Definition]) -> Phrase:
        def lookup(name: str) -> str | None:
            found = self._meant(name, definition.file, definition.line)
            pending.extend([found] if found else [])
            return self._shown(found).anchor if found else None

        return abbreviation(self._document, lookup, definition.head, definition.body, definition.parameters)

    def _meant(self, name: str, file: str, line: int) -> Definition | None:
        own = self._by_file.get(file, {}).get(name)
        if own and own.line <= line:
            return own
        tables = (self._by_file.get(other, {}) for other in self._document.glossary.visible.get(file, ()))
        bare = name.rpartition(".")[2]
        return next((table[bare] for table in tables if bare in table and table[bare] is not own), None)

    def _shown(self, definition: Definition) -> Defined:
        if definition not in self._met:
            self._met[definition] = Defined(definition, f"definitions/{self._anchors.new(definition.name)}")
        return self._met[definition]
