"""The answer in the terminal: how each source's named results stand, and then its real errors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from report import failures
from report.model import QualifierKind, Verdict
from report.sources import Claim, Paper, Standing
from report.text import Indented, Phrases, count, plain

_WORDS = {
    Standing.HOLDS: ("holds", "green"),
    Standing.PROVISO: ("holds with a proviso", "green"),
    Standing.WRONG_STEP: ("holds; a step is wrong", "yellow"),
    Standing.FALSE: ("false", "red"),
    Standing.UNSETTLED: ("unsettled", "yellow"),
    Standing.NOT_CHECKED: ("not checked", "dim"),
}
_ASIDES = {QualifierKind.EDGE: "Edge case in", QualifierKind.COPY: "Fault of our copy in"}


def standing_of(paper: Paper, *, details: bool) -> Group:
    """A row for each named result, and each proviso once. `details` adds the remarks, and the reason for each gap."""
    marks = {proviso: str(number) for number, proviso in enumerate(paper.provisos, 1)}
    table = Table.grid(Column(overflow="fold"), Column(overflow="fold"), Column(no_wrap=True), padding=(0, 2))
    for claim in paper.claims if details else paper.results:
        words, style = _WORDS[claim.standing]
        needs = ",".join(marks[proviso] for proviso in claim.provisos)
        standing = plain(f"{words} ({needs})" if needs else words, style)
        table.add_row(plain(claim.label), plain(claim.title or ""), standing)
    lines = [f"({mark}) Provided: {proviso or 'see the statement'}" for proviso, mark in marks.items()]
    lines += [_why_unsettled(claim) for claim in paper.claims if claim.standing is Standing.UNSETTLED and paper.name]
    lines += _asides(paper) if details else _in_brief(paper)
    return Group(plain(paper.source, "bold"), Indented(Group(table, *map(plain, lines)), 2))


def _why_unsettled(claim: Claim) -> str:
    reasons = [f"{item.name} is {item.verdict}" for item in claim.statements if item.verdict is not Verdict.PROVED]
    evidence = (item for each in claim.qualifiers for item in each.evidence)
    reasons += [f"{item.name} has no counterexample" for item in evidence if not item.witness]
    return f"{claim.label} is unsettled: {', '.join(reasons) or 'the checker went wrong'}."


def _in_brief(paper: Paper) -> Iterator[str]:
    if remarks := [claim for claim in paper.claims if claim.is_remark]:
        yield f"Of {count(len(remarks), 'remark')} besides, {tally(remarks)}."


def _asides(paper: Paper) -> Iterator[str]:
    for kind, opening in _ASIDES.items():
        yield from (f"{opening} {claim.label}: {each.text}" for claim, each in paper.qualified(kind))
    yield from (f"Not checked, {claim.label}: {claim.unchecked}" for claim in paper.not_checked)


def real_errors(papers: Sequence[Paper]) -> Iterator[RenderableType]:
    """One block for each claim that is false or has a wrong step, with the counterexample."""
    errors = [(paper, claim) for paper in papers for claim in paper.errors]
    for number, (paper, claim) in enumerate(errors, 1):
        item = claim.errors[0]
        steps = [each.text for each in claim.confirmed(QualifierKind.STEP) if item in each.evidence]
        heading = [
            plain(f"Error {number}. {paper.author}, {claim.label}.", "bold"),
            plain("False:" if claim.standing is Standing.FALSE else "A wrong step:", "red"),
            plain(steps[0] if steps else claim.title or item.name),
        ]
        stated = Indented(plain(f"{item.name}: {item.statement}", "dim"))
        details = map(failures.drawn, [*failures.evidence(item), *item.notes[:1]])
        yield Group(Phrases(heading, hang="   "), stated, *details)


def conclusion(papers: Sequence[Paper]) -> Text:
    """The report's answer in one sentence."""
    results = [claim for paper in papers for claim in paper.results]
    errors = sum(len(paper.errors) for paper in papers)
    standing = f"Of {count(len(results), 'named result')}, {tally(results)}. " if results else ""
    return Text(f"{standing}{count(errors, 'real error') if errors else 'No real error found'}.", "bold")


def tally(claims: Iterable[Claim]) -> str:
    """For example "3 hold (1 with a proviso), 1 false"."""
    found = Counter(claim.standing for claim in claims)
    holding = sum(number for standing, number in found.items() if standing.holds)
    provisos = f" ({found[Standing.PROVISO]} with a proviso)" if found[Standing.PROVISO] else ""
    parts = [f"{holding} hold{'s' * (holding == 1)}{provisos}"] if holding else []
    for standing in (Standing.FALSE, Standing.UNSETTLED, Standing.NOT_CHECKED):
        parts += [f"{found[standing]} {standing}"] if found[standing] else []
    return ", ".join(parts)
