"""What is left to prove at each point of a proof, and what is known there."""

from dataclasses import dataclass

INDUCTION_HYPOTHESIS = "ih"


@dataclass(frozen=True, slots=True)
class KnownFact:
    name: str | None  # what `by` calls it
    text: str


@dataclass(frozen=True)
class Goal:
    """There is one at the start of each block of a proof, and one after each step."""

    step: int  # the line of the item's outline that it follows
    branch: str | None  # `base` or `step` at the start of one; its place is then that of the `induction`
    line: int  # with the column, where it starts to hold in the item's file
    column: int
    claim: str
    variables: tuple[str, ...]  # and abbreviations: "x: Real", "c = 2 · x"
    facts: tuple[KnownFact, ...]  # the oldest first

    @property
    def induction_hypothesis(self) -> str | None:
        return next((fact.text for fact in reversed(self.facts) if fact.name == INDUCTION_HYPOTHESIS), None)
