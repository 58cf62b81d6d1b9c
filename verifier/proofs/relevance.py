"""Which facts a step is tried from, and in what order. Neither depends on how the hypotheses were written down."""

from collections.abc import Iterable, Sequence
from functools import cache

from verifier.automation.algebra import conjuncts, size
from verifier.logic.forms import apply, fresh, member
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


@cache
def holds_outright(condition: Term, guards: frozenset[Term] = frozenset()) -> bool:
    """Whether it only repeats one of its own guards, or calls a range finite. It then needs no fact."""
    op, args = condition.op, condition.args
    if op == "forall":
        point = fresh(args[1].type.args[0], condition, *guards)
        return holds_outright(apply(args[1], point), guards.union(conjuncts(member(point, args[0]))))
    if op == "implies":
        return holds_outright(args[1], guards.union(conjuncts(args[0])))
    if op == "and":
        return all(holds_outright(each, guards) for each in args)
    return condition in guards or (op == "finite" and args[0].op == "range")
