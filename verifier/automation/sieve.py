"""Finds which of many claims follow from some facts. Each assignment that z3 finds rules out many at once."""

from collections.abc import Sequence

from verifier.automation.context import Context, suits
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import conjunction
from verifier.logic.terms import Term

MOST_UNDECIDED = 3


def survivors(facts: Sequence[Theorem], claims: Sequence[Term], mode: str, context: Context) -> dict[Term, Theorem]:
    found: dict[Term, Theorem] = {}
    groups, undecided = [[claim for claim in claims if suits(claim, mode)]], 0
    while groups and undecided < MOST_UNDECIDED:
        if not (group := groups.pop()):
            continue
        answer = context.ask(facts, conjunction(group), mode, watched=group if len(group) > 1 else ())
        if isinstance(answer, Theorem):
            found |= _separated(answer, set(group))
        elif answer:
            groups.append([claim for claim in group if claim not in answer])
        else:
            undecided += answer is None
            groups += [group[len(group) // 2 :], group[: len(group) // 2]] if len(group) > 1 else []
    return found


def _separated(theorem: Theorem, claims: set[Term]) -> dict[Term, Theorem]:
    found = {theorem.claim: theorem} if theorem.claim in claims else {}
    for part in rules.separate(theorem) if theorem.claim.op == "and" else ():
        found |= _separated(part, claims)
    return found
