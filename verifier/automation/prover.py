"""The order in which the methods are tried on one goal."""

from collections.abc import Iterator

from verifier.automation.algebra import atoms_of, gap, has_binder, is_comparison, with_replaced
from verifier.automation.almost_surely import certain_event, draw
from verifier.automation.citations import instances
from verifier.automation.comparison import add_comparisons
from verifier.automation.context import Context, Exhausted, Level
from verifier.automation.doors import by_intervals
from verifier.automation.last_resorts import QUICK_TRY, last_resorts
from verifier.automation.linearity import normal, plainer
from verifier.automation.logarithms import by_logarithms
from verifier.automation.merging import merges
from verifier.automation.normal_forms import add_forms, add_unions, binder_atoms
from verifier.automation.problem import Problem
from verifier.automation.properties import prove_property
from verifier.automation.remainders import add_remainders
from verifier.automation.rewriting import backwards, by_identity, by_rewrite_rules, by_substitution
from verifier.automation.rules.backward import by_rules
from verifier.automation.rules.book import PROPERTIES
from verifier.automation.swapping import swapped, with_means_outside
from verifier.automation.witnesses import by_radius
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE, apply, minus
from verifier.logic.terms import Term
from verifier.logic.types import IllFormed


def prove(goal: Term, context: Context, level: Level) -> Theorem | None:
    if goal is TRUE:
        return rules.truth()
    if known := context.has_proved(goal):
        return known
    if goal.op in PROPERTIES and level < Level.FULL:
        level = Level.GROUND
    tried_at, tried_with = context.memo.get(("tried", goal), (-1, 0))
    if tried_at >= level and (context.search.budget <= 2 * tried_with or level == Level.GROUND):
        return None
    context.memo["tried", goal] = level, context.search.budget  # also ends a search that comes back to its own goal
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
    return found


def _as_cited(goal: Term, context: Context, level: Level) -> Theorem | None:
    """For a goal that is word for word what a cited result gives, before it is taken apart."""
    if (
        level < Level.FULL
        or not context.references
        or not (goal.op in ("and", "integrable", "forall") or certain_event(goal))
    ):
        return None
    with context.rationed(0.3):
        facts = instances([goal], context)
        return context.follows([*facts, *context.facts.values()], goal) if facts else None
    return None


def _by_form(goal: Term, context: Context, level: Level) -> Theorem | None:
    op, args = goal.op, goal.args
    if op in PROPERTIES:
        return prove_property(goal, context)
    if op == "or" and args[0].op == "finite":  # that a sum has a meaning
        either = context.prove(args[0]) or (context.prove(args[1], level) if args[1].op == "defined" else None)
        return either and context.follows([either], goal)
    if op == "defined":
        return by_rules(goal, context, min(level, Level.BINDERS), late=False)
    if op == "not":
        is_exists = args[0].op == "forall" and has_binder(goal) and level > Level.GROUND
        return by_radius(goal, context, level) or (by_rules(goal, context, late=False) if is_exists else None)
    if event := certain_event(goal):
        at = draw(args[0].args[0], [event], context)
        theorem = at.lifted(at.context.prove(apply(event, at.point), level))
        return theorem if theorem and theorem.claim is goal else None
    return by_intervals(goal, context) if op in ("le", "lt") and not goal.variables else None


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
        if level == Level.BINDERS and not context.inside and any(each.op == "forall" for each in context.facts):
            problem = Problem(context.by_form_alone(), [goal])  # perhaps it only restates a fact
            problem.saturate()
            if theorem := problem.solve(goal, ["linear"]):
                return theorem
        point, inner = context.at_member(args[0], args[1].type.args[0], inside=False)
        theorem = inner.prove(apply(args[1], point), level)
        theorem = theorem and context.everywhere(point, args[0], theorem)
        return theorem if not theorem or theorem.claim is goal else context.follows([theorem], goal)
    if op in PROPERTIES and not context.references and level < Level.FULL:
        return None
    if context.references:
        context = context.knowing(instances([goal], context), in_focus=True)
    theorem = next(filter(None, _attempts(goal, context, level)), None)
    same = rules.unfold(goal, goal.data) if op == "defined" and not theorem else None
    if same and same.claim.args[1].op in ("forall", "and", "implies", "le", "lt", "eq") and level > Level.GROUND:
        return backwards(same, context.prove(same.claim.args[1], level), context)
    return theorem


def _attempts(goal: Term, context: Context, level: Level) -> Iterator[Theorem | None]:
    """Cheap methods first. The problem only grows, so each attempt keeps what the earlier ones found."""
    problem = Problem(context, [goal])
    problem.saturate()
    yield from problem.attempts(goal)
    if problem.equate_sides():
        yield from problem.attempts(goal)
    yield by_identity(goal, problem) if problem.is_nonlinear() else None
    if problem.young(2, "floor") and problem.is_nonlinear():
        add_remainders(problem)
        problem.saturate()
        yield problem.solve(goal, ["linear"])
    if level == Level.GROUND or context.is_refuted(goal):
        return
    if is_comparison(goal) and binder_atoms(problem):
        yield _merged(goal, [gap(*goal.args)], problem, 0.1, neatly=True, level=Level.GROUND)
    yield by_rules(goal, context, late=None if context.inwards else False) if goal.op != "defined" else None
    yield by_substitution(goal, context)
    yield by_logarithms(goal, context)
    yield by_rewrite_rules(goal, context, level)
    rearranged: list[Polynomial] = []
    if binder_atoms(problem):
        yield from _under_binders(goal, problem, rearranged)
    if level == Level.FULL and context.search.budget > 4 * QUICK_TRY:
        yield problem.solve_near(goal, 1, 3)
        yield problem.solve_near(goal, 0, 6)
        yield last_resorts(goal, context, quickly=True)
    if binder_atoms(problem):
        yield from _deep_under_binders(goal, problem, rearranged)
    in_front = binder_atoms(problem)
    problem.widen(everything=False)
    yield from problem.attempts(goal)
    if level == Level.FULL:
        problem.widen(everything=True)
        yield problem.solve(goal)
        add_unions(problem)
    if binder_atoms(problem) != in_front or (in_front and level == Level.FULL):
        with context.rationed(0.35):
            add_comparisons(problem, add_forms(problem))
        yield from problem.attempts(goal)
    if level == Level.FULL:
        yield problem.solve_near(goal, 1, 3)
        yield problem.solve_near(goal, 0, 6)
        yield last_resorts(goal, context, quickly=False)
        yield problem.solve(goal, ["nonlinear", "algebraic"], 4)


def _under_binders(goal: Term, problem: Problem, differences: list[Polynomial]) -> Iterator[Theorem | None]:
    """Leaves in `differences` the forms of the goal that are worth merging."""
    context = problem.context
    written = [gap(*goal.args)] if is_comparison(goal) else []
    unfolded = [fact for atom in problem.young(0, "mean") if (fact := plainer(atom, context))]
    yield context.follows([*unfolded, *problem.everything()], goal) if unfolded else None
    if written and (gathered := with_means_outside(written[0], context)):
        problem.add_all(gathered.facts, 2)
        problem.merged += [fact.claim for fact in gathered.facts]
        yield _merged(goal, [gathered.polynomial], problem, 0.2, neatly=True)
    with context.rationed(0.4):
        add_forms(problem)
    yield from problem.attempts(goal)
    if not context.inside and problem.young(0, "exp", "log", "pow", "sqrt"):
        wider = Problem(context, [goal])
        wider.widen(everything=False)
        yield from wider.attempts(goal)
    differences += written and [*written, *(each for each in _rearrangements(goal, context) if each not in written)]
    yield _merged(goal, differences, problem, 0.3 if context.inside else 0.04, neatly=True)
    with context.rationed(0.3 if context.inside else 0.05):
        add_comparisons(problem, [each for each in binder_atoms(problem) if each not in problem.pieces], deep=False)
    yield from problem.attempts(goal)


def _deep_under_binders(goal: Term, problem: Problem, differences: list[Polynomial]) -> Iterator[Theorem | None]:
    context = problem.context
    with context.rationed(0.4):
        add_comparisons(problem, add_forms(problem))
    yield from problem.attempts(goal)
    if not context.inside:
        yield _merged(goal, differences, problem, 0.25, neatly=True)
        yield _merged(goal, differences, problem, 0.1, neatly=False)


def _merged(
    goal: Term,
    differences: list[Polynomial],
    problem: Problem,
    share: float,
    neatly: bool,
    level: Level = Level.BINDERS,
) -> Theorem | None:
    for difference in differences:
        for facts in merges(difference, goal.op, problem.context, share, neatly, level):
            if theorem := problem.context.follows(facts, goal):
                return theorem
            problem.add_all(facts, 2)
            problem.merged += [fact.claim for fact in facts]
            problem.saturate()
            if theorem := problem.solve(goal):
                return theorem
    return None


def _rearrangements(goal: Term, context: Context) -> Iterator[Polynomial]:
    """The goal in normal form; then with each swap made that brings a shared domain to the outside, or one of two."""
    difference = normal(minus(goal.args[1], goal.args[0]), context).polynomial
    atoms = [atom for atom in atoms_of(difference) if atom.op in ("sum", "mean")]
    yield difference
    for domain in dict.fromkeys(atom.args[0] for atom in atoms):
        replacements = {
            atom: form.polynomial
            for atom in atoms
            if atom.args[0] is not domain
            for form in swapped(atom, context)
            if any(each.op in ("sum", "mean") and each.args[0] is domain for each in atoms_of(form.polynomial))
        }
        if replacements:
            yield with_replaced(difference, replacements)
    for form in swapped(atoms[0], context) if len(atoms) == 2 and atoms[0].args[0] is atoms[1].args[0] else ():
        yield with_replaced(difference, {atoms[0]: form.polynomial})
