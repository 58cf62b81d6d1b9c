"""A proof worked in an instance, in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table

from report.detail import outline, step_text, title
from report.document import Explanation, Reading
from report.model import Report, StepResult
from report.terminal import problems
from report.text import Indented, plain


def render(report: Report, explanation: Explanation) -> Iterator[RenderableType]:
    item = explanation.item
    yield Group(title(item), outline(item, explanation.goals))
    lines = [(step, reading) for step, reading in zip(item.outline, explanation.readings, strict=True) if reading]
    values = {**explanation.instance, **explanation.values}
    yield Group(plain("In the instance", "bold"), *(Indented(plain(f"{n} = {value}")) for n, value in values.items()))
    table = Table.grid(Column(justify="right", style="dim"), Column(overflow="fold"), padding=(0, 2))
    for step, reading in lines:
        style = "red" if _fails(reading) else "dim" if reading.holds is None else "cyan"
        line = Group(step_text(step), Indented(plain(str(reading), style), 2))
        table.add_row(str(step.place.line), Indented(line, 2 * min(step.depth, 8)))
    yield table
    if findings := [plain(finding, "bold") for finding in _findings(lines)]:
        yield Group(*findings)
    yield from problems(report)


def _fails(reading: Reading) -> bool:
    return reading.holds is False or reading.undefined


def _findings(lines: list[tuple[StepResult, Reading]]) -> Iterator[str]:
    failed = [(step, reading) for step, reading in lines if _fails(reading)]
    broken = [step for step, _ in failed if step.kind == "assume"]
    for step in broken:
        yield f"These values break the hypothesis {step.text} (line {step.place.line})."
    for step, reading in [(step, reading) for step, reading in failed if not step.in_statement][:1]:
        yield f"The first step to fail is on line {step.place.line}: {reading}."
    for step, reading in lines:
        if step.kind == "shows" and (_fails(reading) or (broken and reading.holds)):
            yield f"The statement {'fails' if _fails(reading) else 'happens to hold all the same'}: {reading}."
    loose = [
        str(step.place.line) for step, reading in lines if step.kind == "calc" and reading.slack not in (None, "0")
    ]
    if loose and not failed:
        yield f"The calculation gives something away on line{'s' * (len(loose) > 1)} {', '.join(loose)}."
