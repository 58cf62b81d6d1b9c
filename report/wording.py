"""A paper's standing in words: the answer that a report opens with, and what each item shows about a claim."""

from dataclasses import dataclass

from report.model import QualifierKind
from report.sources import Claim, Paper, Qualifier
from report.summary import conclusion, tally
from report.text import count

_HEADINGS = {
    QualifierKind.PROVISO: "Proviso",
    QualifierKind.STEP: "Wrong step",
    QualifierKind.EDGE: "Harmless edge case",
    QualifierKind.COPY: "A fault of our copy, not of the authors",
}


@dataclass(frozen=True)
class Role:
    """An item states a claim, or else is the evidence for one of its qualifiers."""

    claim: Claim
    anchor: str  # of the claim's row in the summary
    qualifier: Qualifier | None = None


def answer(paper: Paper) -> str:
    """Whether the paper's results hold, in a few short sentences. Its remarks count apart."""
    groups = {"named result": paper.results, "remark": [claim for claim in paper.claims if claim.is_remark]}
    counts = [f"Of {count(len(claims), noun)}, {tally(claims)}." for noun, claims in groups.items() if claims]
    return " ".join([*counts, f"{count(len(paper.errors), 'real error')}." if paper.errors else "No real error found."])


def overall(papers: list[Paper]) -> str:
    return conclusion(papers).plain


def provisos(paper: Paper) -> str:
    """Each proviso once, with how many claims need it."""
    listed = [f"{text.rstrip('.')} ({count(len(claims), 'claim')})" for text, claims in paper.provisos.items()]
    return f"{count(len(listed), 'proviso')} in all: {'; '.join(listed)}."


def heading(qualifier: Qualifier) -> str:
    return _HEADINGS[qualifier.kind] + ("" if qualifier.confirmed else " (not confirmed)")


def details(claim: Claim) -> str:
    """The items that state a claim and what qualifies it, for a format that has no links."""
    parts = [claim.unchecked or f"Stated as {', '.join(item.name for item in claim.statements)}"]
    for each in claim.qualifiers:
        evidence = f" (see {', '.join(item.name for item in each.evidence)})" if each.evidence else ""
        parts.append(f"{heading(each)}: {each.text.rstrip('.')}{evidence}")
    return " ".join(f"{part.rstrip('.')}." for part in parts)
