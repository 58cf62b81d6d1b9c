"""The report of a scan in the terminal: the suspects, a count for each file, and the totals."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from report.scans.model import VERDICTS, Scan, ScannedLink
from report.scans.wording import findings, headline, workings
from report.text import Indented, Phrases, count, plain, printable

_STYLES = {"suspect": "red", "proved": "green", "open": "yellow", "unread": "dim"}


def render(scan: Scan, *, details: bool = False) -> Iterator[RenderableType]:
    """The blocks of the report. `details` adds each link that is no suspect."""
    yield from map(_explained, scan.suspects)
    others = [link for link in scan.links if link.verdict != "suspect"]
    yield from (_explained(link) for link in others if details or link.fault)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for link in scan.links:
        tallies[link.position.file][link.verdict] += 1
    if len(tallies) > 1:
        rows = [
            Text(_row(*(str(tally[each]) for each in VERDICTS), printable(file))) for file, tally in tallies.items()
        ]
        yield Group(Text(_row(*VERDICTS, "file"), "underline"), *rows)
    if scan.links or not scan.errors:
        hint = "`--details` shows how each link was read, and the conditions of each proof."
        yield Group(*[Text(hint, "dim")] * (bool(others) and not details), totals(scan))


def totals(scan: Scan) -> Text:
    if not scan.links:
        return Text("No displayed formula has a relation to check.")
    counts = [f"{number} {verdict}" for verdict, number in scan.tally.items() if number and verdict != "suspect"]
    suspects = f"{len(scan.suspects)} suspect." if scan.suspects else "none suspect."
    opening = ", ".join([*counts, ""])
    return Text.assemble(f"{count(len(scan.links), 'link')}: {opening}", (suspects, "bold red" * bool(scan.suspects)))


def _row(*cells: str) -> str:
    return "  ".join([*(cell.rjust(7) for cell in cells[:-1]), cells[-1]])


def _explained(link: ScannedLink) -> Group:
    start = Text("  ").join([plain(str(link.position), "bold"), Text(link.verdict, _STYLES[link.verdict])])
    return Group(
        Phrases([start, plain(headline(link))], gap="  ", hang="   "),
        *[Indented(_Written(link), 5)] * bool(link.sign.written),
        *(_hanging(line) for line in findings(link)),
        *(_hanging(line, "dim") for line in workings(link)),
        *(Indented(Text(printable(line))) for line in (link.fault or "").splitlines()),
    )


def _hanging(line: str, style: str = "") -> Indented:
    return Indented(Phrases((plain(word, style) for word in line.split()), hang="  "))


class _Written:
    """The link in the author's notation, with carets under what its repair edits."""

    def __init__(self, link: ScannedLink) -> None:
        self.link = link

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        link, repair = self.link, self.link.repair
        parts = {"left": link.left, "relation": link.sign, "right": link.right}
        left, sign, right = texts = [Text(printable(side.written)) for side in parts.values()]
        if repair:
            texts[list(parts).index(repair.part)].stylize("bold red", *repair.span)
        for text in (Text("  ") + left, Text(" ").join([sign, right])):
            for line in text.wrap(console, options.max_width):
                yield line
                for span in (span for span in line.spans if span.style):
                    before, marked = line.plain[: span.start], line.plain[span.start : span.end]
                    yield Text(" " * cell_len(before) + "^" * cell_len(marked), "red")
