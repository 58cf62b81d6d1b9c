"""Chains of equations, made by putting equals for equals. Each step raises IllFormed if the types do not fit."""

from collections.abc import Callable

from verifier.automation.algebra import replaced
from verifier.automation.context import Context
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import equal
from verifier.logic.terms import Term, abstract, variable
from verifier.logic.types import IllFormed, join


def right(equation: Theorem) -> Term:
    return equation.claim.args[1]


def changes(equation: Theorem) -> bool:
    return equation.claim.args[0] is not right(equation)


def _carried(formula: Callable[[Term], Term], equation: Theorem, theorem: Theorem, context: Context) -> Theorem:
    """From a = b and formula(b): formula(a)."""
    a, b = equation.claim.args
    if a is b:
        return theorem
    blank = variable("v#!e", join(a.type, b.type) or a.type)
    law = context.laws.instance("equals_for_equals", abstract(blank, formula(blank)), a, b)
    if not law or law.claim.args[0].args[1] is not theorem.claim:
        raise IllFormed("the types do not fit")
    return rules.modus_ponens(law, rules.conjoin(equation, theorem))


def inside(around: Callable[[Term], Term], equation: Theorem, rest: Theorem | None, context: Context) -> Theorem:
    """From a = b and around(b) = c: around(a) = c. Without the second, c is around(b)."""
    onward = rest or rules.reflexivity(around(right(equation)))
    return _carried(lambda blank: equal(around(blank), right(onward)), equation, onward, context)


def chained(first: Theorem, second: Theorem, context: Context) -> Theorem:
    return inside(lambda blank: blank, first, second, context) if changes(second) else first


def flipped(equation: Theorem, context: Context) -> Theorem:
    end = right(equation)
    return _carried(lambda blank: equal(end, blank), equation, rules.reflexivity(end), context)


def backwards(same: Theorem, theorem: Theorem | None, context: Context) -> Theorem | None:
    """From a = b and b: a."""
    return theorem and _carried(lambda blank: blank, same, theorem, context)


def forwards(fact: Theorem, same: Theorem, context: Context) -> Theorem:
    """From a and a = b: b."""
    return _carried(lambda blank: blank, flipped(same, context), fact, context)


def put_in(term: Term, equation: Theorem, context: Context) -> Theorem | None:
    """From a = b: term = the term with b for a. None if b does not fit there."""
    try:
        return inside(lambda new: replaced(term, {equation.claim.args[0]: new}), equation, None, context)
    except IllFormed:
        return None
