"""Puts in the gradients of functions that are written out, and shows convexity from a second derivative."""

from collections.abc import Iterator
from contextlib import suppress

from verifier.automation.algebra import CONVEX, DIFFERENTIABLE, GRADIENT, HAS_GRADIENT, label, operators
from verifier.automation.context import Context, Level
from verifier.automation.doors import differentiated
from verifier.automation.equations import backwards
from verifier.automation.problem import Problem
from verifier.automation.rewriting import MOST_REWRITES, transported
from verifier.automation.rules.backward import by_rules, computed, solution
from verifier.automation.rules.patterns import unknown
from verifier.kernel.rules import Refused, Theorem, conjoin
from verifier.logic.forms import ZERO, equal
from verifier.logic.terms import Term, abstract, make, subterms
from verifier.logic.types import REAL


def by_gradients(goal: Term, context: Context, level: Level) -> Theorem | None:
    with context.limited(), suppress(Refused):
        return next(filter(None, _attempts(goal, context, level)), None)
    return None


def _attempts(goal: Term, context: Context, level: Level) -> Iterator[Theorem | None]:
    if level > Level.GROUND:
        yield _with_values(goal, context, level)
    if label(goal) == DIFFERENTIABLE and goal.args[1].op == "lam":
        yield by_rules(goal, context, Level.GROUND, late=True)
    elif label(goal) == HAS_GRADIENT and level > Level.GROUND:
        yield _as_claimed(goal, context, level)
    elif label(goal) == CONVEX and goal.args[2].op == "lam" and goal.args[2].data is REAL and level == Level.FULL:
        yield _by_second_derivative(goal, context)


def _with_values(goal: Term, context: Context, level: Level) -> Theorem | None:
    """Rewrites the goal and the facts with the gradients that the rules can work out."""
    if any(each.loose for each in _written_out(*context.facts)):  # its value is known only at an instance of the fact
        problem = Problem(context, [goal])
        problem.saturate()
        instances = [fact for claim, fact in problem.facts.items() if any(not it.loose for it in _written_out(claim))]
        context = context.knowing(instances, in_focus=True)
    wanted = [each for each in _written_out(goal, *context.facts) if not each.loose]
    found = (computed(equal(each, unknown("gradient", each.type)), context) for each in wanted)
    values = [each for each in found if each and each.claim.args[0] is not each.claim.args[1]]
    if not values:
        return None
    same, inner = transported(goal, values, context, MOST_REWRITES)
    return backwards(same, inner.prove(same.claim.args[1], level), context)


def _written_out(*formulas: Term) -> list[Term]:
    parts = subterms(*(each for each in formulas if GRADIENT in operators(each)))
    return [each for each in parts if label(each) == GRADIENT and each.args[1].op == "lam"]


def _as_claimed(goal: Term, context: Context, level: Level) -> Theorem | None:
    """Works the gradient out, and compares it with the one in the goal."""
    *others, claimed = goal.args
    found = solution(make(goal.op, *others, unknown("gradient", claimed.type), of=goal.data), context)
    same = found and context.prove(equal(found.claim.args[-1], claimed), level)
    return found and same and context.follows([found, same], goal)


def _by_second_derivative(goal: Term, context: Context) -> Theorem | None:
    """Hands the first and second derivatives on the set to the rule that asks for them. Raises Refused."""
    *_, function, domain = goal.args
    point, inner = context.at_member(domain, REAL, inside=False)
    first = inner.detach(differentiated(function, point))
    slope = first and abstract(point, first.claim.args[1].args[1])
    second = slope and inner.detach(differentiated(slope, point))
    if not first or not second:
        return None
    curvature, value = second.claim.args[1].args
    sign = inner.prove(make("le", ZERO, value), Level.BINDERS)
    sign = sign and inner.follows([sign, second], make("and", second.claim.args[0], make("le", ZERO, curvature)))
    lifted = sign and context.everywhere(point, domain, conjoin(first, sign))
    return lifted and context.consequence(goal, lifted, level=Level.BINDERS)
