"""Chains of equations, made by putting equals for equals."""

from collections.abc import Callable, Sequence

from verifier.automation.algebra import is_certainty, mentions
from verifier.automation.almost_surely import draw
from verifier.automation.context import Context, part_with
from verifier.automation.linearity import related
from verifier.automation.rewriting import put_in
from verifier.automation.vectors.shapes import is_vector_equation
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import apply, equal
from verifier.logic.terms import Term, abstract, make, subterms, variable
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


def by_certain_equation(mean: Term, context: Context) -> Theorem | None:
    """Writes out a random vector that a fact defines almost surely, as y = X * b + e does."""
    dist, function = mean.args
    if not any(is_certainty(fact) and any(map(is_vector_equation, subterms(fact))) for fact in context.facts):
        return None
    at = draw(dist, [function], context)
    body = apply(function, at.point)
    for claim, fact in at.context.facts.items():
        if is_vector_equation(claim) and (old := claim.args[0]).op == "app" and mentions(old, at.point):
            same = (
                put_in(body, fact, at.context) if old in subterms(body) and old not in subterms(right(fact)) else None
            )
            if same:
                return part_with("eq", related(at, "eq", body, right(same), same))
    return None
