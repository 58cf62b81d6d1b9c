"""A counterexample in the terminal: the values that matter in a sentence, and functions and distributions in tables."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Column, Table

from report.model import Value, Witness
from report.text import Indented, plain, sentence


class Counterexample:
    """Draws as "with t = 1, X as below, <closing>" and the tables. `str` gives it on one line."""

    def __init__(self, witness: Witness, closing: str) -> None:
        self.values, self.closing = witness.shown, closing

    def __str__(self) -> str:
        return f"with {', '.join([*map(inline, self.values), self.closing])}"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts = [inline(value) for value in self.values if not value.table]
        tabled = [value for value in self.values if value.table]
        parts += [f"{' and '.join(value.name for value in tabled)} as below"] if tabled else []
        yield sentence("with", [*parts, self.closing])
        yield from (Indented(table, 2) for table in _tables(tabled))


def inline(value: Value) -> str:
    """For example `t = 1`, or `X = {1 ↦ 0, 2 ↦ 3}`."""
    rows = ", ".join(f"{point} ↦ {entry}" for point, entry in value.table)
    return f"{value.name} = {{{rows}}}" if rows else f"{value.name} = {value.text}"


def _tables(values: list[Value]) -> Iterator[Table]:
    """A row for each value. Those with the same points share a table."""
    sharing: dict[frozenset[str], list[Value]] = {}
    for value in values:
        sharing.setdefault(frozenset(point for point, _ in value.table), []).append(value)
    for group in sharing.values():
        points = [point for point, _ in group[0].table]
        table = Table.grid(*(Column(overflow="fold") for _ in range(len(points) + 1)), padding=(0, 2))
        is_space = any(value.is_chance for value in group)
        table.add_row("outcome" if is_space else "at", *map(plain, points), style="dim")
        for value in sorted(group, key=lambda value: not value.is_chance):
            label = f"chance under {value.name}" if value.is_distribution and not value.is_chance else value.name
            table.add_row(plain(label), *(plain(dict(value.table)[point]) for point in points))
        yield table
