"""Grades as a spreadsheet and in the terminal."""

from collections.abc import Iterator, Sequence
from io import StringIO

from defusedcsv import csv
from rich.console import RenderableType
from rich.table import Column, Table

from report.document import Grade
from report.text import plain, printable

_OWN_COLUMNS = ("file", "score", "first_fault")


def to_csv(grades: Sequence[Grade]) -> str:
    """A cell that a spreadsheet would take for a formula starts with an apostrophe."""
    names = [f"item {name}" if name in _OWN_COLUMNS else name for name in grades[0].marks]
    rows = [["file", "score", *names, "first_fault"]]
    rows += [[g.file, f"{g.score:.4g}", *(mark.verdict for mark in g.marks.values()), g.first_fault] for g in grades]
    output = StringIO()
    csv.writer(output).writerows([printable(cell).strip() for cell in row] for row in rows)
    return output.getvalue()


def render(grades: Sequence[Grade]) -> Iterator[RenderableType]:
    columns = Column("file", overflow="fold"), Column("score", justify="right"), Column("first fault", overflow="fold")
    table = Table(*columns, box=None, header_style="underline")
    for grade in grades:
        style = "green" if grade.score == 1 else "yellow" if grade.score else "red"
        table.add_row(plain(grade.file), plain(f"{grade.score:.2f}", style), plain(grade.first_fault))
    yield table
