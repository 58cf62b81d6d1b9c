"""Proves that a set is finite, from how it is built or from a finite set around it."""

from verifier.automation.algebra import mentions, operators, surface
from verifier.automation.context import Context
from verifier.automation.problem import Problem
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, fresh, member, universe
from verifier.logic.terms import Term, make, subterms
from verifier.logic.types import INT, fits

BY_FORM = {
    "single": "finite_single",
    "range": "finite_range",
    "union": "finite_union",
    "filter": "finite_filter",
    "image": "finite_image",
    "subsets": "finite_subsets",
}
BY_TYPE = {"Bool": "finite_bool", "Pair": "finite_pairs", "Set": "finite_sets"}


def prove_finite(goal: Term, context: Context) -> Theorem | None:
    domain = goal.args[0]
    element = domain.type.args[0]
    if domain.op == "empty":
        return context.apply("finite_empty", domain)
    if domain.op == "union" and domain.args[1].op == "single":
        if theorem := context.apply("finite_insert", domain.args[0], *domain.args[1].args):
            return theorem
    elif domain.op in BY_FORM and (theorem := context.apply(BY_FORM[domain.op], *domain.args)):
        return theorem
    whole = universe(element)
    if domain is whole:
        if element.kind in BY_TYPE and (theorem := context.apply(BY_TYPE[element.kind], *element.args)):
            return theorem
    elif element.kind not in ("Int", "Real") and context.prove(make("finite", whole)):
        return context.apply("finite_subset", domain, whole)
    return None if context.shallow else _from_facts(goal, context.by_form_alone())


def _from_facts(goal: Term, context: Context) -> Theorem | None:
    domain = goal.args[0]
    bearing = [formula for formula in context.facts if "finite" in operators(formula)]
    stated = [part for formula in bearing for part in subterms(formula) if part.op == "finite"]
    if domain.op == "universe" and not any(fits(each.args[0].type, domain.type) for each in stated):
        return None
    problem = Problem(context, [goal])
    around = [part.args[0] for part in stated if not part.loose]
    around += [part for formula in context.facts for part in surface(formula) if part.op == "range"]
    around += [side for each in context.facts if each.op == "eq" and domain in each.args for side in each.args]
    problem.saturate()
    around += _ranges_around(domain, [*context.facts, *problem.young(2, "forall")])
    for larger in list(dict.fromkeys(each for each in around if each.type is domain.type and each is not domain))[-4:]:
        problem.add(context.laws.instance("finite_subset", domain, larger), 0)
    problem.add(context.laws.instance("finite_empty", domain), 0)
    problem.saturate()
    return problem.solve(goal, ["linear"])


def _ranges_around(domain: Term, facts: list[Term]) -> list[Term]:
    """Guesses from the terms that a member of the set is compared with."""
    if domain.type.args[0] is not INT:
        return []
    point = fresh(INT, domain, *facts)
    about = [apply(fact.args[1], point) for fact in facts if fact.op == "forall" and fact.args[0] is domain]
    tests = [part.args for each in (member(point, domain), *about) for part in surface(each) if part.op in ("le", "lt")]
    lows = [low for low, high in tests if high is point and not mentions(low, point)]
    highs = [high for low, high in tests if low is point and not mentions(high, point)]
    whole = [[end if end.type is INT else make("floor", end) for end in ends] for ends in (lows, highs)]
    return [make("range", low, high) for low in whole[0][:1] for high in whole[1][:2]]
