"""Converts between offsets into an editor's text, the editor's positions, and the checker's lines and columns.

The checker ends a line at more characters than an editor does, drops a byte order mark, and joins accents to letters.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from unicodedata import normalize

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from report.model import Place

Lines = list[tuple[int, int]]  # where each starts and ends, without its line break


class Text:
    def __init__(self, source: str, codec: PositionCodec, uri: str = "") -> None:
        self.source, self.codec, self.uri = source, codec, uri

    @cached_property
    def _lines(self) -> Lines:
        return self._split("\r\n?|\n", 0)

    @cached_property
    def _checkers_lines(self) -> Lines:
        return self._split("\r\n?|[\n\x85\u2028\u2029]", int(self.source.startswith("\ufeff")))

    def _split(self, line_break: str, start: int) -> Lines:
        breaks = list(re.finditer(line_break, self.source))
        starts, ends = [start, *(each.end() for each in breaks)], [*(each.start() for each in breaks), len(self.source)]
        return list(zip(starts, ends, strict=True))

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.source else "\n"

    def line_of(self, offset: int) -> int:
        """The editor's number for it, from 0."""
        return bisect_right(self._lines, offset, key=lambda line: line[0]) - 1

    def line_around(self, offset: int) -> tuple[int, int]:
        return self._lines[self.line_of(offset)]

    def end_of_line(self, line: int) -> int:
        return self._lines[line][1]

    def offset(self, position: Position) -> int:
        if position.line >= len(self._lines):
            return len(self.source)
        start, end = self._lines[position.line]
        units = self.codec.client_num_units
        return bisect_left(range(end), position.character, start, key=lambda each: units(self.source[start:each]))

    def position(self, offset: int) -> Position:
        start, _ = self.line_around(offset)
        return Position(self.line_of(offset), self.codec.client_num_units(self.source[start:offset]))

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def offset_of(self, line: int, column: int | None) -> int:
        """For a line and a column as the checker counts them. With no column, the end of the line."""
        start, end = self._checkers_lines[min(line, len(self._checkers_lines)) - 1]
        if column is None:
            return end
        counted = range(end + 1)
        return bisect_left(counted, column, start, key=lambda each: len(normalize("NFC", self.source[start:each]))) - 1

    def extent(self, place: Place) -> tuple[int, int]:
        return self.offset_of(place.line, place.column), self.offset_of(place.line, place.end_column)
