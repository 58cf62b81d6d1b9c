"""The one place where theorems are matched against what an item states."""

from collections.abc import Mapping

from verifier.kernel.rules import Theorem
from verifier.logic.items import Assume, Condition, Item, hypothesis_of
from verifier.logic.terms import Term


def certify(item: Item, defined: Mapping[Condition, Theorem], true: Theorem | None) -> frozenset[Item] | None:
    """The items that it rests on, if the statement is defined and (unless it is an axiom) true. Otherwise None."""
    needed: list[tuple[Term, Theorem | None, frozenset[Term]]] = []
    allowed: frozenset[Term] = frozenset()
    for entry in item.header:
        if isinstance(entry, Assume):
            needed += [(each.term, defined.get(each), allowed) for each in entry.formula.conditions]
        if hypothesis := hypothesis_of(entry):
            allowed |= {hypothesis}
    needed += [(each.term, defined.get(each), allowed) for each in item.shows.conditions]
    if item.kind != "axiom":
        needed.append((item.shows.term, true, allowed))

    uses: frozenset[Item] = frozenset()
    for claim, theorem, hypotheses in needed:
        if type(theorem) is not Theorem or theorem.claim is not claim or not theorem.hypotheses <= hypotheses:
            return None
        uses |= theorem.uses
    return None if item in uses else uses
