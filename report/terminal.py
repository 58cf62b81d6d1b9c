"""The report of a check in the terminal: the items or the claims of each source, what went wrong, and the totals."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import set_cell_size
from rich.console import Console, Group, RenderableType
from rich.text import Text

from report import failures, summary
from report.model import ItemResult, Report, Verdict
from report.sources import by_source, papers
from report.text import Indented, count, instance_line, plain, short_path, verdict_text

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
    """The blocks of the report, to be printed with a blank line between them.

    Where a `paper` was checked its claims take the place of the items, unless `details` asks for both.
    """
    listed = [item for item in report.items if not (report.whole_library and item.in_foundation)]
    in_brief = bool(report.papers) and not details
    sources = papers(report)
    declared = [paper for paper in sources if paper.name]
    if not in_brief:
        yield from (_table(source, items) for source, items in by_source(listed, report.papers).items())
        yield from problems(report)
    if declared or any(item.kind == "erratum" and item.source for item in listed):
        yield from (summary.standing_of(paper, details=details) for paper in sources)
    yield from summary.real_errors(declared)
    if in_brief:
        told = {item.id for paper in declared for claim in paper.claims for item in claim.items}
        yield from problems(report, [i for i in report.items if not (i.ok and (i.id in told or i.is_pitfall))])
    if report.items or declared:
        lines = [*(_left_out(report) if in_brief else _foundation(report)), totals(report)]
        if declared:
            lines.insert(len(lines) if report.ok else -1, summary.conclusion(declared))
        yield Group(*lines)


def problems(report: Report, among: Sequence[ItemResult] | None = None) -> Iterator[RenderableType]:
    """An explanation of each item that is neither proved nor assumed, and then the faults in the checker."""
    results = report.by_id
    errata_first = sorted(report.items if among is None else among, key=lambda item: not item.ok)
    for item in errata_first:
        if not item.fault and not (item.ok and item.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
            yield failures.explanation(item, results)
    yield from map(failures.fault, report.faults)


def _left_out(report: Report) -> Iterator[Text]:
    """What a reader of the short report must still be told."""
    own = (item for item in report.items if not item.in_library and item.verdict is Verdict.PROVED)
    if names := [item.name for item in own if item.instance is None]:
        yield plain(f"No instance of the hypotheses was found for {', '.join(names)}.", "yellow")
    yield Text(
        "`verifier check --details` adds remarks, edge cases, faults of our copy, pitfalls and every item.", "dim"
    )


def _table(source: str, items: Sequence[ItemResult]) -> Group:
    """Rows are laid out as text, because an instance runs across all the columns."""
    parts: list[RenderableType] = [plain(short_path(source), "bold"), Text(_row("result", *_COLUMNS), "underline")]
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
        if item.verdict is Verdict.PROVED and (instance := instance_line(item)):
            parts.append(Indented(instance))
    return Group(*parts)


def _row(name: str, *cells: str) -> str:
    aligned = [
        cell.ljust(width) if title in ("verdict", "checked by") else cell.rjust(width)
        for cell, (title, width) in zip(cells, _COLUMNS.items(), strict=False)
    ]
    return " " + "  ".join([set_cell_size(name, _NAME_WIDTH), *aligned])


def _foundation(report: Report) -> Iterator[Text]:
    whole = [item for item in report.items if item.in_foundation and report.whole_library]
    items = whole or [item for item in report.supports if item.in_foundation]
    if items:
        axioms = [item for item in items if item.kind == "axiom"]
        lemmas = [item for item in items if item.kind != "axiom"]
        yield Text(
            f"{'Foundation' if whole else 'Used from the foundation'}: "
            f"{count(len(axioms), 'axiom')} ({sum(item.ok for item in axioms)} defined), "
            f"{count(len(lemmas), 'lemma')} ({sum(item.ok for item in lemmas)} proved)."
        )


def totals(report: Report) -> Text:
    """The count of each verdict. An erratum is meant to fail, so one that does is counted apart."""
    verdicts = Counter(item.verdict for item in report.items if not (item.ok and item.kind == "erratum"))
    parts = [f"{verdicts[verdict]} {verdict}" for verdict in reversed(Verdict) if verdicts[verdict]]
    errata = len(report.items) - verdicts.total()
    tally = ", ".join([*parts, f"{errata} with the expected counterexample"] if errata else parts) or "nothing to check"
    failed = sum(not item.ok for item in report.items)
    endings = [f"{failed} not ok"] if failed else []
    endings += [count(len(report.errors), "input error")] if report.errors else []
    endings += [count(len(report.faults), "fault") + " in the checker"] if report.faults else []
    ending = (", ".join(endings) + ".", "bold red") if endings else ("All ok.", "bold green")
    return Text.assemble(f"{count(len(report.items), 'item')}: {tally}. ", ending)
