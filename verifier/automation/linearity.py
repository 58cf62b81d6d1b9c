"""Linearity of sums and means: splitting one into monomials, and the laws that merging and swapping share.

Nothing is rewritten. Each function returns facts for z3 about the terms as they stand.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from verifier.automation.algebra import (
    atoms_of,
    factors,
    is_card,
    mentions,
    monomial_order,
    polynomial,
    product,
    term_of,
)
from verifier.automation.almost_surely import Draw, draw, with_known_length
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.automation.rules.patterns import unknown
from verifier.kernel.polynomial import Monomial, Polynomial, expand, plus, times
from verifier.kernel.rules import Theorem, instantiate
from verifier.logic.forms import ONE, ZERO, apply, equal, indicator, negation
from verifier.logic.terms import Term, abstract, make, variable
from verifier.logic.types import REAL, Type, function

MOST_MONOMIALS = 12
DEEPEST = 6  # points
VALUE = unknown("value", REAL)


class Form(Struct, frozen=True):
    """A polynomial, with the facts from which z3 sees that it equals the term it came from."""

    polynomial: Polynomial
    facts: tuple[Theorem, ...] = ()


def normal(term: Term, context: Context) -> Form:
    """Multiplies out, and takes sums and fixed factors out of every sum and mean."""
    facts: list[Theorem] = []

    def is_fixed(formula: Term) -> bool:
        return context.inside and not mentions(formula, context.points[-1])

    def event(formula: Term) -> Polynomial:
        op, args = formula.op, formula.args
        if op == "not":
            return plus({(): 1}, event(args[0]), -1)
        if op == "and":
            return times(*map(event, args))
        if op in ("or", "implies") and any(map(is_fixed, args)):
            return event(negation(make("and", negation(args[0]) if op == "or" else args[0], negation(args[1]))))
        return {} if op == "false" else {() if op == "true" else (indicator(formula),): 1}

    def part(each: Term) -> Polynomial:
        expanded = expand(each, part)
        if expanded is not None:
            return expanded
        if each.op in ("sum", "mean") and len(context.points) < DEEPEST:
            form = context.remembered(("normal", each), lambda: _split(each, context))
            facts.extend(form.facts)
            return form.polynomial
        if each.op == "ite" and (
            ZERO in each.args or each.args[1].op == each.args[2].op == "num" or is_fixed(each.args[0])
        ):
            otherwise = part(each.args[2])
            return plus(otherwise, times(event(each.args[0]), plus(part(each.args[1]), otherwise, -1)))
        return {(each,): 1}

    return Form(part(term), tuple(dict.fromkeys(facts)))


def _split(atom: Term, context: Context) -> Form:
    if unfolded := plainer(atom, context):
        return continued(atom, [unfolded], unfolded.claim.args[1], context)
    unchanged = Form({(atom,): 1})
    domain, summed = atom.args
    if is_card(atom):
        return unchanged
    at = draw(domain, [summed], context)
    body = apply(summed, at.point)
    if (plain := with_known_length(body, at)) is not body and (
        same := congruent(at, body, plain, list(at.context.facts.values()))
    ):
        return continued(atom, [same], make("mean", domain, abstract(at.point, plain)), context)
    inner = normal(body, at.context)
    if any(each.op == "inv" for each in atoms_of(inner.polynomial)):
        inner = _cancelled(inner, at)
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in inner.polynomial.items():
        moving = tuple(each for each in monomial if mentions(each, at.point))
        groups.setdefault(moving, {})[tuple(each for each in monomial if each not in moving)] = coefficient
    ordered = sorted(groups, key=monomial_order)
    summands = [(term_of(groups[moving]), product(moving)) for moving in ordered]
    if summands == [(ONE, body)] or len(summands) > MOST_MONOMIALS:
        return unchanged
    combined = combination(at, summands)
    same = combined and congruent(at, body, combined[0], inner.facts)
    if not combined or not same:
        return unchanged
    result: Polynomial = {}
    for moving in ordered:
        piece = make(atom.op, domain, abstract(at.point, product(moving)))
        result = plus(result, times(groups[moving], {(piece,) if moving or atom.op == "sum" else (): 1}))
    return _summed_up(atom, result, [same, *combined[1]], context) or unchanged


def _cancelled(form: Form, at: Draw) -> Form:
    """Without the factors that cancel against a denominator, if they are known not to be 0."""
    lowest: Polynomial = {}
    for monomial, coefficient in form.polynomial.items():
        lowest = plus(lowest, _in_lowest_terms(monomial, at.point), coefficient)
    same = lowest != form.polynomial and at.context.prove(equal(term_of(form.polynomial), term_of(lowest)))
    return Form(lowest, (*form.facts, same)) if same else form


def _in_lowest_terms(monomial: Monomial, point: Term) -> Polynomial:
    above = [atom for atom in monomial if atom.op != "inv" or not mentions(atom, point)]
    below = [each for atom in monomial if atom not in above for each in factors(atom.args[0])]
    kept = []
    for factor in below:
        if factor in above:
            above.remove(factor)
        else:
            kept.append(make("inv", factor))
    return polynomial(product([*above, *kept])) if len(kept) < len(below) else {monomial: 1}


def continued(atom: Term, facts: Sequence[Theorem], term: Term, context: Context) -> Form:
    """The normal form of a term, as a form of the atom that the facts say it equals."""
    form = normal(term, context)
    return _summed_up(atom, form.polynomial, [*facts, *form.facts], context) or Form({(atom,): 1}, tuple(facts))


def _summed_up(atom: Term, result: Polynomial, facts: Sequence[Theorem], context: Context) -> Form | None:
    equation = proved_equal(facts, atom, term_of(result), context)
    return Form(result, (equation,)) if equation else None


def proved_equal(facts: Sequence[Theorem], left: Term, right: Term, context: Context) -> Theorem | None:
    return by_arithmetic(facts, equal(left, right), context)


def by_arithmetic(facts: Sequence[Theorem], goal: Term, context: Context) -> Theorem | None:
    for mode in ("linear", "nonlinear", "algebraic"):
        if isinstance(answer := context.ask(facts, goal, mode), Theorem):
            return answer
    return None


def plainer(atom: Term, context: Context) -> Theorem | None:
    """An equation that takes the atom to one over a plainer domain."""
    theorem = context.law(equal(atom, VALUE), level=Level.BINDERS, role="rewrite")
    parts = list(parts_of(theorem)) if theorem else []
    for part in parts:
        context.keep(part)
    return next((part for part in parts if part.claim.op == "eq" and part.claim.args[0] is atom), None)


def kind_of(at: Draw) -> str:
    return "sum" if at.domain.type.kind == "Set" else "mean"


def whole(at: Draw, body: Term) -> Term:
    """The sum or the mean of the body."""
    return make(kind_of(at), at.domain, abstract(at.point, body))


def of_constant(op: str, domain: Term, value: Term, context: Context) -> Theorem | None:
    """What a sum, mean or product of a constant is."""
    blank = variable("c#k", REAL)
    wanted = equal(make(op, domain, abstract(context.new_point(domain.type.args[0]), blank)), VALUE)
    return next((context.detach(_at(each, blank, value)) for each in context.laws.saying(wanted)), None)


@cache
def _at(theorem: Theorem, blank: Term, value: Term) -> Theorem:
    return instantiate(theorem, {blank: value}, {})


def combination(at: Draw, summands: Sequence[tuple[Term, Term]]) -> tuple[Term, list[Theorem]] | None:
    """The body c1 * f1(x) + c2 * f2(x) + ..., with facts that give its sum or mean from those of the f's."""
    context, kind = at.outer, kind_of(at)
    body = ZERO
    facts = [of_constant(kind, at.domain, ZERO, context)]
    for coefficient, summand in summands:
        previous = part_with("integrable", facts[-1])
        if kind == "mean" and not mentions(summand, at.point):
            facts.append(of_constant(kind, at.domain, summand, context))
        apart = make("add", make("mul", coefficient, whole(at, summand)), whole(at, body))
        facts.append(
            context.law(equal(make(kind, at.domain, _any_body(at.point.type)), apart), *filter(None, [previous]))
        )
        if not facts[-1]:
            return None
        body = make("add", make("mul", coefficient, summand), body)
    if integrable := part_with("integrable", facts[-1]):
        context.keep(integrable)
    return body, [fact for fact in facts if fact]


def congruent(at: Draw, left: Term, right: Term, facts: Sequence[Theorem]) -> Theorem | None:
    return related(at, "eq", left, right, proved_equal(facts, left, right, at.context))


def related(at: Draw, relation: str, left: Term, right: Term, pointwise: Theorem | None) -> Theorem | None:
    """From a relation between two bodies at the draw, the same relation between their sums or means."""
    lifted = at.lifted(pointwise)
    return lifted and at.outer.law(make(relation, whole(at, left), whole(at, right)), lifted)


def extended(atom: Term, larger: Term, context: Context) -> Theorem | None:
    """The sum as one over a larger set."""
    return context.law(equal(atom, make(atom.op, larger, _any_body(atom.args[1].type.args[0]))))


def _any_body(domain: Type) -> Term:
    return unknown("body", function(domain, REAL))
