"""Chains of equations, made by putting equals for equals. None of this asks z3."""

from collections.abc import Callable, Sequence

from verifier.automation.context import Context
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import equal
from verifier.logic.terms import Term, abstract, make, variable
from verifier.logic.types import join


def right(equation: Theorem) -> Term:
    return equation.claim.args[1]


def changes(equation: Theorem) -> bool:
    return equation.claim.args[0] is not right(equation)


def with_arguments(term: Term, args: Sequence[Term]) -> Term:
    return make(term.op, *args, of=term.data)


def with_argument(term: Term, place: int, arg: Term) -> Term:
    return with_arguments(term, (*term.args[:place], arg, *term.args[place + 1 :]))


def carried(formula: Callable[[Term], Term], equation: Theorem, theorem: Theorem, context: Context) -> Theorem:
    """From a = b and formula(b): formula(a). Raises Refused."""
    a, b = equation.claim.args
    if a is b:
        return theorem
    blank = variable("v#!e", join(a.type, b.type) or a.type)
    law = context.laws.instance("equals_for_equals", abstract(blank, formula(blank)), a, b)
    if not law:
        raise Refused("the types do not fit")
    return rules.modus_ponens(law, rules.conjoin(equation, theorem))


def inside(around: Callable[[Term], Term], equation: Theorem, rest: Theorem | None, context: Context) -> Theorem:
    """From a = b and around(b) = c: around(a) = c. Without the second, c is around(b)."""
    onward = rest or rules.reflexivity(around(right(equation)))
    return carried(lambda blank: equal(around(blank), right(onward)), equation, onward, context)


def chained(first: Theorem, second: Theorem, context: Context) -> Theorem:
    return inside(lambda blank: blank, first, second, context) if changes(second) else first


def flipped(equation: Theorem, context: Context) -> Theorem:
    end = right(equation)
    return carried(lambda blank: equal(end, blank), equation, rules.reflexivity(end), context)
