"""The answers to a referee's questions, in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table

from report.counterexamples import inline
from report.detail import heading
from report.model import Audit, HypothesisAudit, Need, Report, Verdict, Witness
from report.terminal import problems
from report.text import Indented, plain

_STYLES = {Need.NEEDED: "green", Need.UNUSED: "yellow", Need.UNDECIDED: "dim"}


def render(report: Report, audits: Sequence[Audit]) -> Iterator[RenderableType]:
    for audit in audits:
        yield Group(heading(audit.item), *_answers(audit))
    yield from problems(report)


def _answers(audit: Audit) -> Iterator[RenderableType]:
    for hypothesis in audit.hypotheses:
        yield _answer(hypothesis.need, f"assume {hypothesis.text}", _STYLES[hypothesis.need])
        yield Indented(plain(_without(hypothesis), "dim"), 12)
    if audit.attained:
        yield _answer("attained", f"the two sides are equal{_at(audit.attained)}", "green")
    elif audit.is_bound:
        yield _answer("bound", "no small case attains it")
    for name, place in audit.spare_reasons:
        yield _answer("spare", f"the step on line {place.line} holds without citing {name}", "yellow")
    yield _answer("rests on", ", ".join(audit.item.rests_on) or "the kernel alone")
    yield _answer("supports", ", ".join(audit.dependents) or "nothing")


def _answer(label: str, text: str, style: str = "bold") -> RenderableType:
    row = Table.grid(Column(width=10, style=style), Column(overflow="fold"), padding=(0, 1))
    row.add_row(label, plain(text))
    return Indented(row, 1)


def _without(hypothesis: HypothesisAudit) -> str:
    result = hypothesis.without
    if hypothesis.need is Need.NEEDED and result.witness:
        if result.verdict is Verdict.UNDEFINED:
            return f"without it the statement has no meaning{_at(result.witness)}"
        sides = f" ({' against '.join(result.witness.sides)})" if result.witness.sides else ""
        return f"without it the statement is false{_at(result.witness)}{sides}"
    if hypothesis.need is Need.UNUSED:
        return "the proof goes through without it"
    failing = f"line {result.culprit.place.line} fails, but " if result.culprit else ""
    return f"without it {failing}no counterexample to the statement was found"


def _at(witness: Witness) -> str:
    return f" at {', '.join(map(inline, witness.shown))}" if witness.values else ""
