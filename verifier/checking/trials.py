"""The small-case trials of one item, each made once, whether the prover or the report asks first."""

from collections.abc import Sequence

from verifier.logic.items import Item, Span
from verifier.logic.terms import Term
from verifier.proofs.outcome import Obligation
from verifier.proofs.steps import GIVEN_UP
from verifier.small_cases.cases import BRIEF, THOROUGH, SmallCases, Trial, Witness

# Work done by the prover, in small z3 queries.
SHORT = 60  # it always gets this much, so that a false claim that the kernel accepts can still show as a fault
LONG = 200  # past this, a brief search is cheap by comparison
VERY_LONG = 1200  # and past this, a thorough one

STEP_SEARCHES = (600_000, 300_000)  # the steps of evaluation for the first open obligations of an item

UNTRIED = Trial(counterexample=None, held=0, sizes="")


class Trials:
    def __init__(self, item: Item, cases: SmallCases) -> None:
        self._item, self._cases = item, cases
        self._made: dict[object, dict[tuple[int, tuple[Term, ...]], Trial]] = {}
        self._granted: dict[Term, int] = {}
        self._unspent = iter(STEP_SEARCHES)
        self._failed = False
        self.undefined = False  # the statement is, which settles the verdict

    def hopeless(self, duty: Obligation, spent: int) -> bool:
        """Whether the prover should stop, after that much work."""
        self._failed |= spent == GIVEN_UP
        if spent <= SHORT:
            return False
        meant_to_fail = self._item.kind == "erratum" and duty.claim is self._item.shows.term
        thorough = (spent > VERY_LONG or meant_to_fail) and not self.undefined
        if self._trial(duty, "light" if spent <= LONG else "thorough" if thorough else "brief").counterexample:
            self.undefined |= duty.condition in self._item.shows.conditions
            return True
        return self.undefined and spent > LONG

    def refutes(self, duty: Obligation, goal: Term, supposed: Sequence[Term]) -> bool:
        """Once a step has failed, what is in scope may be false, and then a false goal can follow from it."""
        if self._failed or (goal is duty.claim and not supposed):
            return False
        return self._cases.fails_somewhere(goal, (*duty.assumptions, *supposed))

    def of(self, duty: Obligation, line: Span | None = None) -> Trial:
        """What the small cases say of the obligation, in the words of that line."""
        trial = self._trial(duty, "light" if duty.proved else "brief" if self.undefined else "thorough")
        return self._cases.worded(trial, line) if line else trial

    def _trial(self, duty: Obligation, effort: str) -> Trial:
        claim = (duty.condition and duty.condition.needed) or duty.claim
        made = self._made.setdefault((claim, duty.assumptions), {})
        for (_, earlier), trial in made.items():
            # The earlier steps bear only on which counterexample is shown.
            if trial.counterexample and (earlier == duty.earlier or not duty.earlier):
                return trial
        steps = self._steps(claim, effort)
        if clean := [trial for (spent, _), trial in made.items() if spent >= steps and not trial.counterexample]:
            return clean[-1]
        trial = self._cases.test(claim, duty.assumptions, duty.earlier, thorough=bool(steps), steps=steps or BRIEF)
        made[steps, duty.earlier] = trial
        return trial

    def _steps(self, claim: Term, effort: str) -> int:
        """The statement gets the longest search. The first open steps get less, and any further ones a brief one."""
        if effort != "thorough":
            return BRIEF if effort == "brief" else 0
        if claim is self._item.shows.term:
            return THOROUGH if self._item.kind == "erratum" or not self._item.proof else STEP_SEARCHES[0]
        if claim not in self._granted:
            self._granted[claim] = next(self._unspent, BRIEF)
        return self._granted[claim]

    def doubt(self, duty: Obligation, line: Span) -> Witness | None:
        """For an open obligation that no case could test."""
        claim = (duty.condition and duty.condition.needed) or duty.claim
        return self._cases.doubt(claim, duty.assumptions, duty.cited, line)


class HastyTrials(Trials):
    """For when it matters only whether the whole proof stands."""

    def hopeless(self, duty: Obligation, spent: int) -> bool:
        self._failed = self._failed or spent == GIVEN_UP or super().hopeless(duty, min(spent, VERY_LONG))
        return self._failed

    def of(self, duty: Obligation, line: Span | None = None) -> Trial:
        return UNTRIED if self._failed else self._trial(duty, "light")

    def doubt(self, duty: Obligation, line: Span) -> Witness | None:
        return None
