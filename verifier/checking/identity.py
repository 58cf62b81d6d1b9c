"""The identity of an item by content: everything that checking it can read, apart from where it stands."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from hashlib import sha256

from msgspec import Struct, structs

from report.model import Place
from verifier.logic.foundation import Joined
from verifier.logic.items import Assume, Given, Have, Item, Reference, Span
from verifier.logic.terms import Term
from verifier.logic.types import Type


class Identity:
    """An item counts in full, and an item that it cites by its statement, since a citation takes that as given.

    Objects and lines are numbered in order of appearance, so an edit elsewhere in the file leaves the digest alone.
    """

    def __init__(self, item: Struct, foundation: Sequence[Item]) -> None:
        self._tokens: list[object] = []
        self._numbers: dict[object, int] = {}
        self._line_numbers: dict[tuple[str, int], int] = {}
        self.cited: list[Item] = []
        pending = list(reversed(self._record(item)))
        while pending:
            pending += reversed(self._visit(pending.pop()))
        self.citable = Joined(self.cited, foundation)
        self.lines = list(self._line_numbers)
        self.digest = sha256(repr(self._tokens).encode()).hexdigest()

    @property
    def references(self) -> list[Reference]:
        return [part for part in self._numbers if isinstance(part, Reference)]

    @cached_property
    def labels(self) -> dict[Term, str]:
        return {part.formula.term: part.name for part in self._numbers if isinstance(part, Assume | Have) and part.name}

    def place(self, span: Span) -> Place:
        """With the line as an index into `lines`."""
        line = self._line_numbers.get((span.file, span.line), 0)
        return Place("", line, span.column, span.end_column if span.end_line == span.line else None)

    def _visit(self, value: object) -> Sequence[object]:
        """Writes one token, and returns the parts to visit next."""
        if value is None or isinstance(value, (str, int)):
            self._tokens.append(value)
        elif type(value) is Fraction:  # Python refuses to write a very long integer in decimal
            self._tokens.append(("number", hex(value.numerator), hex(value.denominator)))
        elif isinstance(value, Span):
            lines = self._line_numbers
            start, end = (lines.setdefault((value.file, line), len(lines)) for line in (value.line, value.end_line))
            self._tokens.append(("span", start, value.column, end, value.end_column))
        elif isinstance(value, (tuple, list, dict)):
            self._tokens.append(("sequence", len(value)))
            return list(value.items()) if isinstance(value, dict) else value
        elif value in self._numbers:
            self._tokens.append(("again", self._numbers[value]))
        elif isinstance(value, Item):
            self._numbers[value] = len(self._numbers)
            self._tokens.append(("cited",))
            self.cited.append(value)
            givens = [(entry.name, entry.variable) for entry in value.header if isinstance(entry, Given)]
            return value.name, value.kind, value.in_foundation, givens, value.statement, value.usages
        else:
            return self._record(value)
        return ()

    def _record(self, value: object) -> Sequence[object]:
        self._numbers[value] = len(self._numbers)
        self._tokens.append((type(value).__name__,))
        if isinstance(value, Term):
            return value.op, _shown(value.data) if value.op == "var" else value.data, value.type, value.args
        if isinstance(value, Type):
            return value.kind, _shown(value.name), value.args
        if isinstance(value, Struct):
            return structs.astuple(value)
        raise TypeError(f"no identity for {type(value).__name__}")


def _shown(name: str) -> str:
    """The serial after `#` depends on the rest of the file. The numbering of objects tells namesakes apart instead."""
    return name.partition("#")[0]
