"""Guesses at values that nothing in a goal names: a member of a set, a bound, a range, a radius."""

from functools import reduce

from verifier.automation.algebra import (
    coefficient_of,
    gap,
    is_comparison,
    mentions,
    shifted,
    surface,
    term_of,
    total,
)
from verifier.automation.context import Context, Level
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import (
    ONE,
    ZERO,
    absolute,
    apply,
    divide,
    fresh,
    member,
    minimum,
    negation,
    negative,
    universe,
)
from verifier.logic.terms import Term, abstract, make, number, substitute, subterms
from verifier.logic.types import INT, REAL, Type, is_number

MOST_BOUNDS = 6


def members(domain: Term, context: Context) -> list[Term]:
    """Values that may lie in the set, from its form."""
    op, args, element = domain.op, domain.args, domain.type.args[0]
    if op in ("single", "range"):
        return [args[0]]
    if op in ("universe", "subsets"):
        return [_simplest(element)]
    inner = members(args[0], context) if op in ("image", "union", "filter") else []
    if op == "filter" and args[0] is universe(REAL) and (ends := _limits(domain)):
        return [divide(total(ends), number(len(ends))), *(shifted(end, by) for end in ends for by in (-1, 0, 1))]
    return [apply(args[1], each) for each in inner] if op == "image" else inner


def _simplest(type_: Type) -> Term:
    if type_.kind == "Fun":
        return abstract(fresh(type_.args[0]), _simplest(type_.args[1]))
    if type_.kind == "Set":
        return make("empty", of=type_.args[0])
    return ZERO if is_number(type_) else make("default", of=type_)


def _limits(*terms: Term) -> list[Term]:
    """The numbers that something is compared with under a binder."""
    compared = [part for part in subterms(*terms) if part.op in ("le", "lt") and part.loose]
    return list(dict.fromkeys(side for part in compared for side in part.args if not side.loose))


def bounds(universal: Term, context: Context) -> list[Term]:
    """For the denial that a function is bounded: numbers that may bound it. For a claim on an interval: its ends."""
    if universal.args[0].op == "filter" and universal.args[0].args[0] is universe(REAL):
        return _limits(universal.args[0]) if any(part.op == "sup" for part in subterms(universal)) else []
    if universal.args[0] is not universe(REAL) or negation(universal) in context.facts:
        return []
    body = apply(universal.args[1], bound := fresh(REAL, universal))
    if body.op != "not" or body.args[0].op != "forall" or mentions(domain := body.args[0].args[0], bound):
        return []
    test = body.args[0].args[1]
    related = [fact for fact in context.facts if fact.variables & test.variables]
    chosen = [var for of, var in context.search.witnesses.values() if var.type is REAL and negation(of) in related]
    signed = [each for limit in (*_limits(domain, *related), *chosen) for each in (limit, negative(limit))]
    return list(dict.fromkeys([*context.foremost(dict.fromkeys(signed), MOST_BOUNDS), ZERO, ONE]))


def ranges_around(domain: Term, facts: list[Term]) -> list[Term]:
    """Ranges between the terms that a member of the set is compared with."""
    if domain.type.args[0] is not INT:
        return []
    point = fresh(INT, domain, *facts)
    about = [apply(fact.args[1], point) for fact in facts if fact.op == "forall" and fact.args[0] is domain]
    tests = [part.args for each in (member(point, domain), *about) for part in surface(each) if part.op in ("le", "lt")]
    lows = [low for low, high in tests if high is point and not mentions(low, point)]
    highs = [high for low, high in tests if low is point and not mentions(high, point)]
    whole = [[end if end.type is INT else make("floor", end) for end in ends] for ends in (lows, highs)]
    return [make("range", low, high) for low in whole[0] for high in whole[1]]


def by_radius(goal: Term, context: Context, level: Level) -> Theorem | None:
    """For `exists r: 0 < r and forall y: abs(y - x) < r implies P(y)`."""
    universal = goal.args[0]
    if universal.op != "forall" or universal.args[0] is not universe(REAL):
        return None
    radius = fresh(REAL, goal, name="r")
    denial = apply(universal.args[1], radius)
    if denial.op != "not" or denial.args[0].op != "and" or denial.args[0].args[0] is not make("lt", ZERO, radius):
        return None
    near = denial.args[0].args[1]
    if near.op != "forall" or near.args[0] is not universe(REAL):
        return None
    point = fresh(REAL, goal, radius, name="y")
    body = apply(near.args[1], point)
    if body.op != "implies" or body.args[0].op != "lt" or body.args[0].args[0].op != "ite":
        return None
    centre = term_of(gap(body.args[0].args[0].args[1], point))
    if mentions(centre, point):
        return None
    value = reduce(minimum, _margins(body.args[1], point, centre, context), ONE)
    theorem = context.prove(apply(universal.args[1], value).args[0], min(level, Level.BINDERS))
    return theorem and context.follows([theorem, rules.specialise(universal, value)], goal)


def _margins(condition: Term, point: Term, centre: Term, context: Context) -> list[Term]:
    """How far the point may move before a linear comparison in the condition, or a strict fact about it, turns."""
    facts = [substitute(fact, {centre: point}) for fact in context.facts if fact.op == "lt" and centre.op == "var"]
    margins = []
    for comparison in [*filter(is_comparison, surface(condition)), *facts]:
        difference = gap(*comparison.args)
        slope = coefficient_of(point, difference)
        linear = not any(
            mentions(atom, point) and (atom is not point or m.count(point) > 1) for m in difference for atom in m
        )
        if linear and slope is not ZERO:
            steepness = number(abs(slope.data)) if slope.op == "num" else make("add", ONE, absolute(slope))
            margin = divide(absolute(substitute(term_of(difference), {point: centre})), steepness)
            margins += [margin] if context.prove(make("lt", ZERO, margin)) else []
    return list(dict.fromkeys(margins))
