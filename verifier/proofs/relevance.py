"""Which facts a step is tried from, and in what order. Neither depends on how the hypotheses were written down."""

from collections.abc import Iterable, Sequence

from verifier.automation.algebra import size
from verifier.logic.terms import Term


def canonical(formula: Term) -> tuple[int, int]:
    """A sort key that puts side conditions first and the weightiest hypotheses last, as authors do."""
    return size(formula), formula.rank


def connected(formulas: Iterable[Term], roots: Sequence[Term]) -> set[Term]:
    """The formulas that have no variables, or that shared variables link to one of the roots."""
    formulas = list(formulas)
    holding: dict[str, list[Term]] = {}
    for formula in formulas:
        for name in formula.variables:
            holding.setdefault(name, []).append(formula)
    found = {formula for formula in formulas if not formula.variables}
    names = [name for root in roots for name in root.variables]
    for name in names:
        for formula in holding.pop(name, ()):
            if formula not in found:
                found.add(formula)
                names += formula.variables
    return found
