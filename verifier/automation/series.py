"""Sums over infinite sets: that their terms are summable, and the values and bounds that the rules give them."""

from functools import partial

from verifier.automation.algebra import conjuncts, is_comparison, is_summability, mentions, replaced, surface, term_of
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.context import Context, Level
from verifier.automation.linearity import VALUE, normal
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import by_rules, computed, stated
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, absolute, apply, equal, operand_of_abs
from verifier.logic.terms import Term, abstract, make


def prove_summable(goal: Term, context: Context) -> Theorem | None:
    """By the rules for its form, by a quantified fact, or by a plainer form of the terms or a bound on them."""
    context = context.without_references()
    stated(goal, context)
    if theorem := context.has_proved(goal) or by_rules(goal, context, Level.GROUND, late=False):
        return theorem
    definition, domain, function = goal.args
    at = draw(domain, [function], context)
    body = apply(function, at.point)
    plain = term_of(normal(body, at.context).polynomial) if body.op in ("sum", "mean") else body
    forms = [] if body in surface(plain) else [(plain, Level.BINDERS)]
    for bound, level in [*forms, *((each, Level.GROUND) for each in _bounds(body, at))]:
        larger = context.prove(make("defined", definition, domain, abstract(at.point, bound), of=goal.data))
        below = larger and at.lifted(at.context.prove(make("le", absolute(body), absolute(bound)), level))
        if larger and below and (theorem := context.consequence(goal, larger, below)):
            return theorem
    return by_rules(goal, context, Level.GROUND, late=True)


def summability(atom: Term, context: Context) -> Theorem | None:
    """That the terms of a sum are summable, if its set is not known to be finite."""
    if atom.op != "sum" or context.prove(make("finite", atom.args[0])):
        return None
    premises = (each for law in context.laws.saying(make("le", atom, atom)) for each in conjuncts(law.claim.args[0]))
    wanted = next(filter(is_summability, premises), None)
    return context.prove(wanted) if wanted else None


def add_series(problem: Problem, atoms: list[Term]) -> None:
    """Adds the value of each infinite sum that has one, and otherwise the sums of the bounds on its terms."""
    context = problem.context.without_references()
    for atom in atoms:
        if summable := summability(atom, context):
            problem.add(summable, 1)
            if value := context.remembered(("value", atom), partial(computed, equal(atom, VALUE), context)):
                problem.add(value, problem.age[atom])
                problem.merged.append(value.claim)
            elif not problem.age[atom]:
                at = draw(atom.args[0], [atom.args[1]], context)
                for bound in _bounds(apply(atom.args[1], at.point), at):
                    problem.notice(make("sum", at.domain, abstract(at.point, bound)), 1)


def _bounds(body: Term, at: Draw) -> list[Term]:
    """The body, with a part of it replaced by something that a fact compares that part or its size with."""
    if not any(fact.op == "forall" for fact in at.outer.facts):
        return []
    body = operand_of_abs(body) or body
    problem = Problem(at.context, [equal(body, body)])
    problem.saturate()
    stated_ = [part for fact in problem.facts if _is_instance(fact, at) for part in surface(fact.args[1].args[1])]
    pairs = [pair for each in stated_ if is_comparison(each) for pair in (each.args, each.args[::-1])]
    parts = [each for each in surface(body) if (each is body or each.op == "app") and mentions(each, at.point)]
    found = [
        replaced(body, {part: other})
        for part in parts
        for side, other in pairs
        if side in (part, absolute(part)) and other is not ZERO and part not in surface(other)
    ]
    return [each for each in dict.fromkeys(found) if mentions(each, at.point)]


def _is_instance(formula: Term, at: Draw) -> bool:
    """Whether it says that a quantified fact holds at the point."""
    return formula.op == "implies" and formula.args[0] in at.outer.facts and formula.args[1].op == "implies"
