"""`by fact(x = e)`: a quantified fact at the values that its citation gives."""

from collections.abc import Mapping, Sequence

from verifier.automation.context import Context
from verifier.automation.equations import forwards
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import member
from verifier.logic.terms import Term
from verifier.logic.types import Type


def at_values(fact: Theorem, bound: Sequence[Term], values: Mapping[Term, Term | Type], context: Context) -> Theorem:
    """The fact with values for some of its quantified variables, which `bound` lists in order."""
    claim = fact.claim
    if not any(var in values for var in bound):
        return fact
    if claim.op == "defined":
        return at_values(forwards(fact, rules.unfold(claim, claim.data), context), bound, values, context)
    if claim.op == "and":
        first, second = rules.separate(fact)
        return rules.conjoin(
            at_values(first, bound, values, context), at_values(second, bound[_depth(first.claim) :], values, context)
        )
    if claim.op == "implies":
        inner = at_values(rules.modus_ponens(fact, rules.assume(claim.args[0])), bound, values, context)
        return rules.discharge(claim.args[0], inner) if claim.args[0] not in fact.hypotheses else inner
    if claim.op != "forall" or claim.args[1].type.args[0] is not bound[0].type:
        return fact
    value = values.get(bound[0])
    point = value if isinstance(value, Term) else bound[0]
    case = rules.modus_ponens(rules.specialise(claim, point), fact)
    if value is not None:
        return at_values(case, bound[1:], values, context)
    inner = at_values(rules.modus_ponens(case, rules.assume(member(point, claim.args[0]))), bound[1:], values, context)
    return rules.generalise(point, claim.args[0], inner)


def _depth(formula: Term) -> int:
    """How many quantified variables `at_values` meets in it."""
    if formula.op == "and":
        return sum(map(_depth, formula.args))
    return (formula.op == "forall") + _depth(formula.args[-1]) if formula.op in ("forall", "lam", "implies") else 0
