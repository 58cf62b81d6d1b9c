"""The small-case trials of one item, each made once, whether the prover or the report asks first."""

from verifier.logic.items import Item
from verifier.models.cases import SmallCases, Trial
from verifier.proofs.outcome import Obligation
from verifier.proofs.steps import GIVEN_UP

# Work done by the prover, in small z3 queries.
SHORT = 60  # it always gets this much, so that a false claim that the kernel accepts can still show as a fault
LONG = 200  # past this, a brief search is cheap by comparison
VERY_LONG = 1200  # and past this, a thorough one

UNTRIED = Trial(counterexample=None, held=0, sizes="")


class Trials:
    def __init__(self, item: Item, cases: SmallCases) -> None:
        self._item, self._cases = item, cases
        self._made: dict[tuple[object, ...], dict[str, Trial]] = {}
        self.undefined = False  # the statement is, which settles the verdict

    def hopeless(self, duty: Obligation, spent: int) -> bool:
        """Whether the prover should stop, after that much work."""
        if spent <= SHORT:
            return False
        thorough = spent > VERY_LONG and not self.undefined
        if self._trial(duty, "light" if spent <= LONG else "thorough" if thorough else "brief").counterexample:
            self.undefined |= duty.condition in self._item.shows.conditions
            return True
        return self.undefined and spent > LONG

    def of(self, duty: Obligation) -> Trial:
        return self._trial(duty, "light" if duty.proved else "brief" if self.undefined else "thorough")

    def _trial(self, duty: Obligation, effort: str) -> Trial:
        question = duty.claim, duty.assumptions, duty.earlier
        made = self._made.setdefault(question, {})
        if found := next((trial for trial in made.values() if trial.counterexample), None):
            return found
        if effort not in made:
            made[effort] = self._cases.test(*question, thorough=effort != "light", brief=effort == "brief")
        return made[effort]


class HastyTrials(Trials):
    """For when it matters only whether the whole proof stands."""

    _failed = False

    def hopeless(self, duty: Obligation, spent: int) -> bool:
        self._failed = self._failed or spent == GIVEN_UP or super().hopeless(duty, min(spent, VERY_LONG))
        return self._failed

    def of(self, duty: Obligation) -> Trial:
        return UNTRIED if self._failed else self._trial(duty, "light")
