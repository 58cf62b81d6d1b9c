"""The one place where theorems are matched against what an item states."""

from collections.abc import Mapping, Sequence

from verifier.kernel.rules import Theorem
from verifier.logic.forms import conjunction
from verifier.logic.items import Assume, Condition, Formula, Item, hypothesis_of
from verifier.logic.terms import Term


def certify(item: Item, defined: Mapping[Condition, Theorem], true: Theorem | None) -> frozenset[Item] | None:
    """The items that it rests on, if the statement is defined and (unless it is an axiom) true. Otherwise None."""
    allowed = {term for entry in item.header if not isinstance(entry, Assume) and (term := hypothesis_of(entry))}
    theorems: list[Theorem] = []

    def hold(claims: Sequence[Term], offered: Sequence[Theorem | None]) -> bool:
        pairs = zip(claims, offered, strict=True)
        valid = [t for claim, t in pairs if type(t) is Theorem and t.claim is claim and t.hypotheses <= allowed]
        theorems.extend(valid)
        return len(valid) == len(claims)

    def has_meaning(formula: Formula) -> bool:
        return hold([each.term for each in formula.conditions], list(map(defined.get, formula.conditions)))

    # A hypothesis may lean on any that already has a meaning, whatever their order, and so never on itself.
    pending, progress = [entry for entry in item.header if isinstance(entry, Assume)], True
    while pending and progress:
        known = len(allowed), len(pending)
        for entry in list(pending):
            parts = entry.parts if conjunction(each.term for each in entry.parts) is entry.formula.term else ()
            allowed.update(part.term for part in filter(has_meaning, parts))
            if has_meaning(entry.formula) or (parts and all(map(has_meaning, parts))):
                allowed.update(each.term for each in (entry.formula, *parts))
                pending.remove(entry)
        progress = known != (len(allowed), len(pending))
    if pending or not has_meaning(item.shows) or not (item.kind == "axiom" or hold([item.shows.term], [true])):
        return None
    uses = frozenset[Item]().union(*(theorem.uses for theorem in theorems))
    return None if item in uses or (item.in_foundation and item.id in {each.id for each in uses}) else uses
