"""The report of a check in the terminal: a table for each source, then what went wrong, then the totals."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.cells import set_cell_size
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from report import failures
from report.model import ItemResult, Report, Verdict
from report.old_standings import Standing, by_source, standings
from report.text import Indented, count, instance_line, plain, verdict_text

_NAME_WIDTH = 26  # what 80 columns leave; a longer name gets a line of its own
_COLUMNS = {"verdict": 11, "steps": 5, "checked by": 15, "cases": 5, "time": 6}


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). It draws on a terminal only, and starts no thread, as workers are forked."""
    if not console.is_terminal:
        yield lambda done, total: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    bar = Progress(
        "checking",
        BarColumn(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=None)
    with bar:
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def render(report: Report, *, details: bool = False) -> Iterator[RenderableType]:
    """The blocks of the report, to be printed with a blank line between them."""
    listed = [item for item in report.items if not (report.whole_library and item.in_foundation)]
    for source, items in by_source(listed, report.not_checked).items():
        yield _table(source, items, brief=report.whole_library and not details)
    yield from problems(report)
    if report.whole_library or any(item.kind == "erratum" and item.source for item in listed):
        yield from _standings(standings(report))
    if report.items:
        yield Group(*_foundation(report), totals(report))


def problems(report: Report) -> Iterator[RenderableType]:
    results = report.by_id
    errata_first = sorted(report.items, key=lambda item: not item.ok)
    for item in errata_first:
        if not item.fault and not (item.ok and item.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
            yield failures.explanation(item, results)
    yield from map(failures.fault, report.faults)


def _table(source: str, items: Sequence[ItemResult], brief: bool) -> Group:
    """Rows are laid out as text, because an instance runs across all the columns."""
    parts: list[RenderableType] = [plain(source, "bold"), Text(_row("result", *_COLUMNS), "underline")]
    for item in items:
        name = plain(item.name)
        if name.cell_len > _NAME_WIDTH:
            parts.append(Indented(name, 1))
            name = Text()
        proved = sum(step.verdict is Verdict.PROVED for step in item.steps)
        steps = str(proved) if proved == len(item.steps) else f"{proved}/{len(item.steps)}"
        engines = " ".join(f"{engine}×{number}" for engine, number in item.engine_counts.most_common())
        time = "cached" if item.cached else f"{item.seconds:.2f}s"
        first, *more = textwrap.wrap(engines, _COLUMNS["checked by"]) or [""]
        verdict = verdict_text(item)
        row = Text(_row(name.plain, verdict.plain, steps, first, str(item.small_cases), time))
        start = len(_row(name.plain, "")) - _COLUMNS["verdict"]
        row.stylize(verdict.style, start, start + _COLUMNS["verdict"])
        parts += [row, *(Text(_row("", "", "", line)) for line in more)]
        if item.verdict is Verdict.PROVED and (instance := instance_line(item, brief)):
            parts.append(Indented(instance))
    return Group(*parts)


def _row(name: str, *cells: str) -> str:
    aligned = [
        cell.ljust(width) if title in ("verdict", "checked by") else cell.rjust(width)
        for cell, (title, width) in zip(cells, _COLUMNS.items(), strict=False)
    ]
    return " " + "  ".join([set_cell_size(name, _NAME_WIDTH), *aligned])


def _standings(sources: Sequence[Standing]) -> Iterator[RenderableType]:
    if not sources:
        return
    titles = ["proved as printed", "proved after a repair", "false as printed", "unsettled", "not checked"]
    table = Table(
        Column("source", overflow="fold"),
        *(Column(title, justify="right", max_width=9) for title in titles),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=(0, 1, 0, 0),
    )
    for row in sources:
        groups = (row.as_printed, row.after_repair, row.false_as_printed, row.unsettled, row.not_checked)
        table.add_row(plain(row.source), *(str(len(group)) for group in groups))
    yield table
    for row in sources:
        if row.changes:
            changes = (Indented(plain(f"{name}: {change}")) for name, change in row.changes.items())
            yield Group(plain(f"Repaired in {row.source}", "bold"), *changes)
        if row.not_checked:
            claims = (Indented(plain(f"{claim.claim}: {claim.reason}")) for claim in row.not_checked)
            yield Group(plain(f"Not checked in {row.source}", "bold"), *claims)


def _foundation(report: Report) -> Iterator[Text]:
    items = [item for item in (report.items if report.whole_library else report.supports) if item.in_foundation]
    if items:
        axioms = [item for item in items if item.kind == "axiom"]
        lemmas = [item for item in items if item.kind != "axiom"]
        yield Text(
            f"{'Foundation' if report.whole_library else 'Used from the foundation'}: "
            f"{count(len(axioms), 'axiom')} ({sum(item.ok for item in axioms)} defined), "
            f"{count(len(lemmas), 'lemma')} ({sum(item.ok for item in lemmas)} proved)."
        )


def totals(report: Report) -> Text:
    verdicts = Counter(item.verdict for item in report.items)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in reversed(Verdict) if verdicts[verdict])
    failed = sum(not item.ok for item in report.items)
    endings = [f"{failed} not ok"] if failed else []
    endings += [count(len(report.errors), "input error")] if report.errors else []
    endings += [count(len(report.faults), "fault") + " in the checker"] if report.faults else []
    ending = (", ".join(endings) + ".", "bold red") if endings else ("All ok.", "bold green")
    return Text.assemble(f"{count(len(report.items), 'item')}: {tally}. ", ending)
