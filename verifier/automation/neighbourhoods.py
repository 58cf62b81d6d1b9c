"""Shows that a strict condition holds near a point, by finding a radius."""

from functools import reduce

from verifier.automation.algebra import coefficient_of, gap, is_comparison, mentions, surface, term_of
from verifier.automation.context import Context, Level
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, absolute, apply, divide, fresh, minimum, universe
from verifier.logic.terms import Term, make, number, substitute
from verifier.logic.types import REAL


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
    return list(dict.fromkeys(margins))[:4]
