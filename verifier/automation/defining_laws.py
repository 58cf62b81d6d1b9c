"""Unfolds recursions, and states what a supremum, a set of optimisers or a norm is, where one occurs."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from verifier.automation.algebra import gap, is_comparison, mentions, operators, shifted, term_of, total
from verifier.kernel import rules
from verifier.kernel.polynomial import literal_power, plus
from verifier.logic.forms import (
    ONE,
    ZERO,
    apply,
    bounded,
    divide,
    fresh,
    negation,
    negative,
    optimised,
    universe,
    upper_bound,
)
from verifier.logic.terms import Term, abstract, number, subterms
from verifier.logic.types import REAL

if TYPE_CHECKING:
    from verifier.automation.triggers import Triggers

LONGEST_UNFOLDED = 60
MOST_BOUNDS = 6


def on_term(triggers: Triggers, term: Term, age: int) -> None:
    op, args = term.op, term.args
    if op == "recursion":
        _unfold(triggers, term, age)
    elif op == "sup":
        triggers.law("sup_above", age, *args)
        for end in _limits(args[0]) if _is_interval(args[0]) else ():
            triggers.problem.add(rules.specialise(upper_bound(args[0], args[1], term), end), age + 1)
    elif op == "eq" and args[1].op == "empty" and _is_interval(args[0]):
        ends = _limits(args[0])[:2]
        for point in [divide(total(ends), number(2)), *(shifted(end, by) for end in ends for by in (-1, 0, 1))]:
            triggers.law("not_empty", age + 1, args[0], point)
    elif op == "filter" and (found := optimised(term)):
        triggers.law("argmin_exists" if found[1] else "argmax_exists", age, args[0], found[0])
    elif op == "sqrt" and args[0].op == "sum" and _is_square(args[0].args[1]):
        point = fresh(args[0].args[1].type.args[0], term)
        entry = abstract(point, apply(args[0].args[1], point).args[0])
        triggers.law("norm_squared", age + 1, args[0].args[0], entry)
    elif op == "forall" and args[0] is universe(REAL):
        _try_bounds(triggers, term, age)
    elif is_comparison(term) and age <= 1:
        _least_bound(triggers, term, age)


def _is_square(function: Term) -> bool:
    return function.op == "lam" and literal_power(function.args[0]) == 2


def _is_interval(domain: Term) -> bool:
    return domain.op == "filter" and domain.args[0] is universe(REAL)


def _limits(*terms: Term) -> list[Term]:
    """The numbers that something is compared with under a binder."""
    compared = [part for part in subterms(*terms) if part.op in ("le", "lt") and part.loose]
    return [side for part in compared for side in part.args if not side.loose]


def _unfold(triggers: Triggers, term: Term, age: int) -> None:
    """At a small numeral all the way down, and otherwise one step."""
    rule, otherwise, n = term.args
    if n.op == "num" and n.data <= LONGEST_UNFOLDED:
        for k in range(int(n.data) + 1):
            triggers.law("recursion_unfolds", age + 1, rule, otherwise, number(k))
    elif age <= triggers.problem.reach:
        triggers.law("recursion_unfolds", age + 1, *term.args)


def _least_bound(triggers: Triggers, comparison: Term, age: int) -> None:
    """Solves the comparison for each supremum in it, and offers the other side as an upper bound."""
    if "sup" not in operators(comparison):
        return
    difference = gap(*comparison.args)
    for monomial, coefficient in difference.items():
        if len(monomial) == 1 and monomial[0].op == "sup":
            other = term_of(plus({monomial: 1}, difference, Fraction(-1) / coefficient))
            triggers.law("sup_least", age, *monomial[0].args, other)


def _try_bounds(triggers: Triggers, unbounded: Term, age: int) -> None:
    """For the denial that a function is bounded: the numbers that may bound it, from the facts and from its set."""
    context, bound = triggers.context, fresh(REAL, unbounded)
    body = apply(unbounded.args[1], bound)
    if body.op != "not" or body.args[0].op != "forall" or negation(unbounded) in context.facts:
        return
    domain, test = body.args[0].args
    point = fresh(test.type.args[0], body)
    below = apply(test, point)
    if below.op != "le" or mentions(below.args[0], bound) or mentions(domain, bound):
        return
    function = abstract(point, below.args[0])
    if negation(unbounded) is not bounded(domain, function):
        return
    triggers.law("finite_bounded", age + 1, domain, function)
    related = [fact for fact in context.facts if fact.variables & function.variables]
    limits = _limits(domain, *related)
    witnesses = [var for of, var in context.search.witnesses.values() if var.type is REAL and negation(of) in related]
    signed = [each for limit in (*limits, *witnesses) for each in (limit, negative(limit))]
    for value in list(dict.fromkeys([*signed[:MOST_BOUNDS], ZERO, ONE])):
        triggers.problem.add(rules.specialise(unbounded, value), age)
