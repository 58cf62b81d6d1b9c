"""Takes a goal apart by its form, and hands what is left to the methods."""

from verifier.automation.algebra import (
    BY_SHAPE,
    CONDITIONAL,
    CONDITIONING,
    REFINES,
    conjuncts,
    has_binder,
    is_summability,
    label,
    operators,
)
from verifier.automation.almost_surely import certain_event, draw
from verifier.automation.citations import instances
from verifier.automation.conditioning import with_order
from verifier.automation.context import Context, Exhausted, Level
from verifier.automation.determination import by_shape
from verifier.automation.doors import by_intervals
from verifier.automation.equations import backwards
from verifier.automation.gradients import by_gradients
from verifier.automation.known_laws import by_known_laws
from verifier.automation.limits.consequences import by_threshold, from_limits, has_lim
from verifier.automation.limits.goals import by_limits
from verifier.automation.limits.motion import notion
from verifier.automation.methods import Attempt
from verifier.automation.problem import Problem
from verifier.automation.properties import prove_property, prove_side_condition
from verifier.automation.rules.backward import by_rules
from verifier.automation.rules.book import PROPERTIES
from verifier.automation.scheduler import best_first
from verifier.automation.series import prove_summable
from verifier.automation.suprema import at_the_bottom, by_suprema, compares_extrema
from verifier.automation.symmetries import by_redrawing
from verifier.automation.vectors.goals import as_identity, as_integrable
from verifier.automation.witnesses import by_radius
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE, apply
from verifier.logic.terms import Term, unfolded
from verifier.logic.types import IllFormed


def prove(goal: Term, context: Context, level: Level) -> Theorem | None:
    if goal is TRUE:
        return rules.truth()
    if known := context.has_proved(goal):
        return known
    if goal.op in PROPERTIES and level < Level.FULL:
        level = Level.GROUND
    elif notion(goal):  # the last resorts do nothing for limits
        level = min(level, Level.BINDERS)
    search = context.search
    tried_at, stopped_with = context.memo.get(("tried", goal), (-1, None))
    if tried_at >= level and (stopped_with is None or 2 * search.budget < 3 * stopped_with):
        search.stopped += stopped_with is not None
        return None
    context.memo["tried", goal] = level, None  # also ends a search that comes back to its own goal
    budget, stopped = search.budget, search.stopped
    try:
        found = _as_cited(goal, context, level) or _by_form(goal, context, level) or _atomic(goal, context, level)
    except IllFormed:  # a guess put a term where its type does not fit
        return None
    except Exhausted:
        context.memo.pop(("tried", goal), None)
        raise
    if found:
        found = context.tidied(found)
        context.keep(found)
        context.memo.pop(("tried", goal), None)
        search.stopped = stopped
    elif search.stopped > stopped and level > Level.GROUND:
        context.memo["tried", goal] = level, budget
    return found


def _as_cited(goal: Term, context: Context, level: Level) -> Theorem | None:
    """For a goal that is word for word what a cited result gives, before it is taken apart."""
    has_parts = label(goal) in ("and", "integrable", "forall", *BY_SHAPE) or certain_event(goal) or is_summability(goal)
    if level < Level.FULL or not context.references or not has_parts:
        return None
    with context.limited():
        facts = instances([goal], context)
        return context.follows([*facts, *context.facts.values()], goal) if facts else None
    return None


def _by_form(goal: Term, context: Context, level: Level) -> Theorem | None:
    op, args = goal.op, goal.args
    is_promised = op == "integrable" and any(each.op == "implies" and each.args[1] is goal for each in context.facts)
    if is_promised and (theorem := context.follows(list(context.facts.values()), goal)):
        return theorem
    if op in PROPERTIES:
        return as_integrable(goal, context) or prove_property(goal, context)
    if op == "or" and args[0].op == "finite":  # that a sum has a meaning
        either = context.prove(args[0]) or (context.prove(args[1], level) if args[1].op == "defined" else None)
        return either and context.follows([either], goal)
    if is_summability(goal):
        return prove_summable(goal, context)
    if notion(goal):
        return by_limits(goal, context, level)
    if label(goal) == REFINES:
        return by_shape(goal, context)
    if op == "defined":
        return by_rules(goal, context, min(level, Level.BINDERS), late=False)
    if op == "eq" and args[0].op == "law":
        return by_known_laws(goal, context, Level.BINDERS) if level > Level.GROUND else None
    if op == "not":
        if theorem := prove_side_condition(goal, context):
            return theorem
        is_exists = args[0].op == "forall" and has_binder(goal) and level > Level.GROUND
        found = by_radius(goal, context, level) or by_threshold(goal, context, level)
        return found or (by_rules(goal, context, late=False) if is_exists else None)
    if event := certain_event(goal):
        is_conditional = level > Level.GROUND and CONDITIONAL in operators(event)
        attempts = with_order(goal, event, context, level) if is_conditional else [(context, level)]
        return next(filter(None, (_at_a_draw(goal, event, *each) for each in attempts)), None)
    return by_intervals(goal, context) if op in ("le", "lt") and not goal.variables else None


def _at_a_draw(goal: Term, event: Term, context: Context, level: Level) -> Theorem | None:
    at = draw(goal.args[0].args[0], [event], context)
    theorem = at.lifted(at.context.prove(apply(event, at.point), level))
    return theorem if theorem and theorem.claim is goal else None


def _atomic(goal: Term, context: Context, level: Level) -> Theorem | None:
    op, args = goal.op, goal.args
    if op == "and":
        first = context.prove(args[0], level)
        second = first and context.knowing([first]).prove(args[1], level)
        return first and second and rules.conjoin(first, second)
    if op == "implies":
        theorem = context.supposing(args[0]).prove(args[1], level)
        return theorem and rules.discharge(args[0], theorem)
    if op == "forall":
        if clause := _as_clause(goal, context):
            return clause
        if level == Level.BINDERS and not context.inside and any(each.op == "forall" for each in context.facts):
            problem = Problem(context.by_form_alone(), [goal])  # perhaps it only restates a fact
            problem.saturate()
            if theorem := problem.solve(goal, ["linear"]):
                return theorem
        point, inner = context.at_member(args[0], args[1].type.args[0], inside=False)
        theorem = inner.prove(apply(args[1], point), level)
        theorem = theorem and context.everywhere(point, args[0], theorem)
        return theorem if not theorem or theorem.claim is goal else context.follows([theorem], goal)
    if level < Level.FULL and (
        is_summability(goal) or label(goal) in CONDITIONING or (op in PROPERTIES and not context.references)
    ):
        return None
    if level < Level.FULL and label(goal) in BY_SHAPE:  # where its rules fail, only a fact can help
        level = Level.GROUND
    if context.references:
        context = context.knowing(instances([goal], context), in_focus=True)
    theorem = _by_methods(goal, context, level)
    same = rules.unfold(goal, goal.data) if op == "defined" and not theorem else None
    if same and same.claim.args[1].op in ("forall", "and", "implies", "le", "lt", "eq") and level > Level.GROUND:
        return backwards(same, context.prove(same.claim.args[1], level), context)
    return theorem


def _as_clause(goal: Term, context: Context) -> Theorem | None:
    """For a goal that is word for word a part of a definition that holds."""
    for formula, fact in context.facts.items():
        is_candidate = formula.op == "defined" and goal.variables <= formula.variables
        if is_candidate and goal in conjuncts(unfolded(formula, formula.data)):
            return context.follows([fact, rules.unfold(formula, formula.data)], goal)
    return None


def _by_methods(goal: Term, context: Context, level: Level) -> Theorem | None:
    if has_lim(goal) and (valued := from_limits(goal, context, level)):  # before it is unfolded to no purpose
        return valued
    if by_calculus := by_gradients(goal, context, level):
        return by_calculus
    if level > Level.GROUND and (same := as_identity(goal, context)):
        return same
    attempt = Attempt(goal, context, level)
    theorem = next(filter(None, attempt.ground()), None)
    if theorem or level == Level.GROUND or context.is_refuted(goal):
        return theorem
    if compares_extrema(goal):
        if (theorem := by_suprema(goal, attempt.problem)) or context.descending:
            return theorem
    elif context.descending:
        return at_the_bottom(goal, context)
    elif theorem := by_redrawing(goal, context):
        return theorem
    return (None if has_lim(goal) else from_limits(goal, context, level)) or best_first(attempt.methods(), context)
