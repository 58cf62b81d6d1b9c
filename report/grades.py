"""Grades as a spreadsheet, in the terminal, as feedback for a student, and for Gradescope."""

import json
import re
from collections.abc import Iterator, Sequence
from io import StringIO

from defusedcsv import csv
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from report.document import Grade, Mark
from report.model import StepResult, Verdict
from report.text import plain, printable

_OWN_COLUMNS = ("file", "score", "first_fault")


def to_csv(grades: Sequence[Grade]) -> str:
    """A cell that a spreadsheet would take for a formula starts with an apostrophe."""
    names = [f"item {name}" if name in _OWN_COLUMNS else name for name in grades[0].marks]
    rows = [["file", "score", *names, "first_fault"]]
    rows += [[g.file, f"{g.score:.4g}", *(mark.verdict for mark in g.marks.values()), g.first_fault] for g in grades]
    if any(mark.points != 1 for mark in grades[0].marks.values()):
        rows[0] += ["total points", *(f"{name} points" for name in grades[0].marks)]
        for row, grade in zip(rows[1:], grades, strict=True):
            row += map(_number, (grade.points, *(mark.credit * mark.points for mark in grade.marks.values())))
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


def why_it_fails(step: StepResult) -> str:
    """One sentence on a line that the checker did not prove."""
    failure = step.failure
    if step.hole and step.verdict is Verdict.UNPROVED:
        return "the proof has a hole" + (f": {failure.claim} is still to be shown" if failure else "")
    if failure is None:
        return step.problem or "this step was not proved"
    if failure.witness is None:
        return f"this step {failure.undefined}" if failure.undefined else f"{failure.claim} was not shown to follow"
    values = ", ".join(f"{each.name} = {each.text}" for each in failure.witness.shown)
    if step.kind == "cases":
        return f"the cases leave out {values}"
    return f"this step {failure.undefined or 'is false'}" + (f", as with {values}" if values else "")


def _number(value: float) -> str:
    return f"{round(value, 2):.10g}"


def _said(mark: Mark) -> Iterator[str]:
    for comment in mark.comments:
        yield from (f"line {comment.line}: {comment.message}", f"    {comment.text.strip()[:200]}")
    if mark.fault and not mark.comments:
        yield mark.fault


def feedback(grade: Grade) -> str:
    """Plain text for the student: the points for each question, and each fault with its line."""
    lines = [f"{grade.file}: {_number(grade.points)} of {_number(grade.out_of)} points"]
    for name, mark in grade.marks.items():
        lines += ["", f"{name}: {_number(mark.credit * mark.points)} of {_number(mark.points)}, {mark.verdict}"]
        lines += [f"  {line}" for line in _said(mark)]
    return "".join(f"{printable(line)}\n" for line in lines)


def render_feedback(grade: Grade) -> RenderableType:
    return Group(*map(Text, feedback(grade).splitlines()))


def feedback_names(grades: Sequence[Grade]) -> list[str]:
    """A file name for each, which is safe on any system and different from the others whatever its case."""
    names: dict[str, str] = {}
    for grade in grades:
        stem = re.sub(r"[^\w .+-]", "_", printable(grade.file)).lstrip(". ").encode()[-200:].decode(errors="ignore")
        options = (f"{stem}{f' ({copy})' * (copy > 1)}.feedback.txt" for copy in range(1, len(grades) + 1))
        name = next(each for each in options if each.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())


def to_gradescope(grades: Sequence[Grade]) -> str:
    """`results.json` for one student, who may have handed in several files. Each question gets its best mark."""
    tests = []
    for name in grades[0].marks:
        file, mark = max(
            ((grade.file, grade.marks[name]) for grade in grades),
            key=lambda pair: (pair[1].credit, pair[1].verdict != "not checked", pair[1].verdict != "missing"),
        )
        output = "\n".join(map(printable, [f"{file}: {mark.verdict}", *_said(mark)]))
        points = {"score": round(mark.credit * mark.points, 4), "max_score": mark.points}
        tests.append({"name": name, **points, "status": "passed" if mark.credit == 1 else "failed", "output": output})
    unread = [grade for grade in grades if all(mark.verdict == "not checked" for mark in grade.marks.values())]
    summary = "\n".join(printable(f"{grade.file}: {grade.first_fault}") for grade in unread)
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return json.dumps({"output": summary, **formats, "tests": tests}, indent=2) + "\n"
