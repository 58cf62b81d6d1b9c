"""The pieces that every terminal rendering shares. Users' text reaches the terminal only through `plain`."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, SegmentLines, Segments
from rich.text import Text

import theorems
from report.model import ItemResult, Place, Verdict, Witness

_LIBRARY = Path(theorems.__path__[0]).resolve()
_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp"})  # controls, direction marks and the like
_STYLES = {Verdict.PROVED: "green", Verdict.ASSUMED: "cyan", Verdict.CONDITIONAL: "yellow", Verdict.UNPROVED: "yellow"}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_blocks(output: Console, blocks: Iterable[RenderableType]) -> None:
    options = output.options
    for number, block in enumerate(blocks):
        segments = [Segment.line()] if number else []
        for line in _lines(output, block, options):
            while line and not line[-1].text.strip():
                line.pop()
            segments += [*line[:-1], *(Segment(last.text.rstrip(), last.style) for last in line[-1:]), Segment.line()]
        output.print(Segments(segments), crop=False)


def _lines(console: Console, content: RenderableType, options: ConsoleOptions) -> Iterator[list[Segment]]:
    """Most text fits on its line, and is spared rich's search for places to break it."""
    if isinstance(content, Group):
        for part in content.renderables:
            yield from _lines(console, part, options)
    elif isinstance(content, Indented):
        yield from content.lines(console, options)
    elif isinstance(content, Text) and content.plain.isprintable() and content.cell_len <= options.max_width:
        yield (
            list(content.render(console))
            if content.spans
            else [Segment(content.plain, console.get_style(content.style))]
        )
    else:
        yield from Segment.split_lines(console.render(content, options))


def printable(text: str) -> str:
    """The same number of characters, none of which can steer a terminal."""
    if text.isprintable():
        return text
    return "".join(" " if c.isspace() else "?" if unicodedata.category(c) in _HIDDEN else c for c in text)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.split())), style)


class Indented:
    """rich's Padding measures and pads what it holds, which takes most of a long report's time."""

    def __init__(self, content: RenderableType, by: int = 3) -> None:
        self.content, self.by = content, by

    def lines(self, console: Console, options: ConsoleOptions) -> Iterator[list[Segment]]:
        for line in _lines(console, self.content, options.update_width(max(options.max_width - self.by, 1))):
            yield [Segment(" " * self.by), *line]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield SegmentLines(self.lines(console, options), new_lines=True)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def verdict_style(verdict: Verdict) -> str:
    return _STYLES.get(verdict, "red")


def verdict_text(item: ItemResult) -> Text:
    expected = item.ok and item.kind == "erratum"
    return Text(item.verdict.value, "magenta" if expected else verdict_style(item.verdict))


def short_path(file: str) -> str:
    """A file of the library as `theorems/...`, wherever that is installed. Any other stays as it is."""
    path = Path(file)
    return path.relative_to(_LIBRARY.parent).as_posix() if path.is_relative_to(_LIBRARY) else file


def where(place: Place) -> str:
    return f"{short_path(place.file)}:{place.line}:{place.column}"


class Phrases:
    """A sentence whose lines break between its phrases, and inside one only if it is too long for a line."""

    def __init__(self, phrases: Iterable[Text], gap: str = " ", hang: str = "") -> None:
        self.phrases, self.gap, self.hang = list(phrases), gap, hang

    def __str__(self) -> str:
        return self.gap.join(phrase.plain for phrase in self.phrases)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line, *rest = self.phrases
        for phrase in rest:
            longer = Text(self.gap).join([line, phrase])
            if longer.cell_len > options.max_width:
                yield line
                longer = Text(self.hang) + phrase
            line = longer
        yield line


def sentence(opening: str, parts: Sequence[str], style: str = "") -> Phrases:
    """The opening and then the parts, with commas between them. There must be at least one."""
    *others, last = [f"{opening} {parts[0]}", *parts[1:]]
    return Phrases((plain(part, style) for part in [*(f"{part}," for part in others), last]), hang="  ")


def with_values(opening: str, witness: Witness, closing: str = "", style: str = "") -> Phrases:
    """For example: with x = 1, y = 2, which ..."""
    parts = [f"{name} = {value}" for name, value in witness.values.items()] + ([closing] if closing else [])
    return sentence(opening, parts, style)


def values(witness: Witness) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.values.items())


def instance_line(item: ItemResult) -> RenderableType | None:
    if item.instance is None:
        return plain("no instance of the hypotheses was found", "yellow")
    return with_values("for instance", item.instance, style="dim") if item.instance.values else None


def present(parts: Iterable[RenderableType | None]) -> list[RenderableType]:
    return [part for part in parts if part is not None]


class Excerpt:
    """A line of a file with carets under a place. A long line is cut to a window around the place."""

    def __init__(self, place: Place) -> None:
        self.place = place

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line, start = self.place.line_text.rstrip(), self.place.column - 1
        end = self.place.end_column - 1 if self.place.end_column else len(line)
        number = f"{self.place.line:>5}"
        room = max(options.max_width - len(number) - 3, 8)
        cut = max(0, min(start - 8, end + 2 - room)) if len(line) > room else 0
        shown = printable(line[cut : cut + room + 1])
        shown = "…" + shown[1:] if cut else shown
        before, marked = shown[: start - cut], shown[start - cut : end - cut]
        carets = " " * cell_len(before) + "^" * max(cell_len(marked), 1)
        yield Text.assemble((f"{number} | ", "dim"), shown, no_wrap=True, overflow="ellipsis")
        yield Text.assemble((f"{' ' * len(number)} | ", "dim"), (carets, "red"), no_wrap=True, overflow="crop")
