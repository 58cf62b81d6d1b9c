"""Inequalities from the sign of a derivative, by the mean value theorem."""

from collections.abc import Iterator

from verifier.automation.algebra import has_binder, is_comparison, mentions, replaced, surface
from verifier.automation.context import Context, Level
from verifier.automation.doors import differentiated
from verifier.automation.linearity import VALUE
from verifier.automation.problem import Problem
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import ONE, ZERO, apply, conjunction, equal, fresh, minus, universe
from verifier.logic.terms import Term, abstract, make, subterms
from verifier.logic.types import REAL

SMOOTH = ("exp", "log", "sqrt", "cos", "pow", "defined")
HIGHEST_DERIVATIVE = 3


def by_derivative(goal: Term, context: Context, order: int = 1) -> Iterator[Theorem | None]:
    if goal.op not in ("le", "lt"):
        return
    yield from _between_two_values(goal, context)
    difference = minus(goal.args[1], goal.args[0])
    curved = [part for part in surface(difference) if part.op in SMOOTH and part.args[-1].op != "num"]
    variables = [part for part in subterms(*curved) if part.op == "var" and part.type is REAL]
    calls = list({part for each in curved for part in surface(each) if part.op == "app" and part.type is REAL})
    if len(calls) == 1 and not has_binder(goal):
        yield _for_any_value(goal, calls[0], context, order)
    if has_binder(goal) or not 1 <= len(variables) <= 2:
        return
    for var in variables:
        function = abstract(var, difference)
        for anchor in _anchors(var, context):
            if touches := context.prove(equal(apply(function, anchor), ZERO)):
                sides = [_side(function, anchor, var, rising, goal.op, context, order) for rising in (True, False)]
                yield context.knowing([touches, *filter(None, sides)], in_focus=True).prove(goal)


def _for_any_value(goal: Term, call: Term, context: Context, order: int) -> Theorem | None:
    """Takes a function's value for a variable, with the bounds that the facts give it."""
    var = fresh(REAL, goal, *context.facts, name="v")
    problem = Problem(context, [goal])
    problem.saturate()
    compared = [each for each in problem.young(1, "le", "lt") if call in each.args and each is not goal]
    bounds = list(problem.implied(compared).values())
    supposed = conjunction(replaced(each.claim, {call: var}) for each in bounds)
    found = by_derivative(replaced(goal, {call: var}), context.supposing(supposed), order)
    theorem = next(filter(None, found), None)
    general = theorem and context.everywhere(var, universe(REAL), rules.discharge(supposed, theorem))
    return general and context.follows([general, rules.specialise(general.claim, call), *bounds], goal)


def _anchors(var: Term, context: Context) -> list[Term]:
    """Where the two sides may meet."""
    limits = [side for fact in context.facts if is_comparison(fact) and var in fact.args for side in fact.args]
    return context.foremost(dict.fromkeys([ZERO, ONE, *(each for each in limits if not mentions(each, var))]))


def _side(
    function: Term, anchor: Term, var: Term, rising: bool, relation: str, context: Context, order: int
) -> Theorem | None:
    """That the function is larger at `var` than at the anchor, if `var` lies on the given side of it."""
    low, high = (anchor, var) if rising else (var, anchor)
    beyond = make("lt", low, high)
    if empty := context.prove(make("le", high, low)):
        return empty
    theorem = _moves(function, low, high, rising, relation, context.supposing(beyond), order)
    return theorem and rules.discharge(beyond, theorem)


def _moves(
    function: Term, low: Term, high: Term, rising: bool, relation: str, context: Context, order: int
) -> Theorem | None:
    point, everywhere = context.at_member(universe(REAL), REAL, inside=False)
    within = conjunction([make("lt", low, point), make("lt", point, high)])
    inner = everywhere.supposing(within)
    slope, facts = make("deriv", function, point), []
    if function.op == "lam":
        try:
            formula = inner.detach(differentiated(function, point))
        except Refused:
            return None
        if not formula:
            return None
        slope, facts = formula.claim.args[1].args[1], [formula]

    def signed(term: Term) -> Term:
        return make(relation, ZERO, term) if rising else make(relation, term, ZERO)

    sign = inner.prove(signed(slope), Level.BINDERS)
    if not sign and order < HIGHEST_DERIVATIVE:
        sign = next(filter(None, by_derivative(signed(slope), inner, order + 1)), None)
    sign = sign and inner.follows([sign, *facts], signed(make("deriv", function, point)))
    lifted = sign and context.everywhere(point, universe(REAL), rules.discharge(within, sign))
    return lifted and context.consequence(make(relation, VALUE, VALUE), lifted, level=Level.BINDERS)


def _between_two_values(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """f(a) <= f(b), for an f that is written out or whose derivative some fact speaks of."""
    left, right = goal.args
    functions = [part.args[0] for fact in context.facts for part in subterms(fact) if part.op == "deriv"]
    values = [part for part in (*surface(left), *surface(right), ZERO, ONE) if part.type.kind in ("Int", "Real")]
    for function in dict.fromkeys(each for each in functions if not each.loose):
        starts, ends = ([value for value in values if apply(function, value) is side] for side in (left, right))
        for a, b in zip(starts[:1], ends[:1], strict=False):
            sides = [_side(function, a, b, rising, goal.op, context, HIGHEST_DERIVATIVE) for rising in (True, False)]
            yield context.knowing(filter(None, sides), in_focus=True).prove(goal)
