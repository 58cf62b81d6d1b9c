"""Bad input, and the places in a file that it points to."""

from bisect import bisect_right
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate, chain
from typing import Protocol

from verifier.logic.items import Span
from verifier.syntax import limits


class BadInput(Exception):
    """Text that cannot be read as items. `span` is None when the fault has no place in the text."""

    item: str | None = None  # the name of the item that it costs

    def __init__(self, message: str, file: str, span: Span | None = None, line_text: str = "") -> None:
        super().__init__(message, file, span, line_text)
        self.message, self.file, self.span, self.line_text = message, file, span, line_text

    def __str__(self) -> str:
        place = f"{self.file}:{self.span.line}:{self.span.column}" if self.span else self.file
        return f"{place}: {self.message}"


class Located(Protocol):
    """A token or an expression: offsets into the text."""

    @property
    def start_pos(self) -> int | None: ...

    @property
    def end_pos(self) -> int | None: ...


class Source:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self._suggestions = 0

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines[:-1]), initial=0))

    def span(self, first: Located, last: Located | None = None) -> Span:
        return self.between(first.start_pos or 0, (last or first).end_pos or 0)

    def between(self, start: int, end: int) -> Span:
        line, end_line = bisect_right(self._starts, start), bisect_right(self._starts, end)
        return Span(self.file, line, start - self._starts[line - 1] + 1, end_line, end - self._starts[end_line - 1] + 1)

    def offset(self, span: Span) -> int:
        return self._starts[span.line - 1] + span.column - 1

    def around(self, offset: int) -> tuple[str, str]:
        """The nearby text of the same line, before and after a place."""
        span = self.between(offset, offset)
        line, column = self._lines[span.line - 1], span.column - 1
        return line[max(column - 200, 0) : column], line[column : column + 200]

    def suggestion(self, name: str, *known: Iterable[str]) -> str:
        """`did_you_mean` among names whose number grows with the file, so only for its first errors."""
        self._suggestions += 1
        return did_you_mean(name, chain(*known)) if self._suggestions <= limits.SUGGESTIONS else ""

    def error(self, place: Located | Span, message: str) -> BadInput:
        span = place if isinstance(place, Span) else self.span(place)
        return BadInput(message, self.file, span, self._lines[span.line - 1])


def did_you_mean(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """The end of a message about an unknown name; empty when nothing is close."""
    by_lower_case = {other.lower(): other for other in sorted(known)}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=likeness if len(name) > 1 else 1)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""
