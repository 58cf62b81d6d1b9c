"""Rewrites a goal and the facts with equations that are known, so that the other methods see what they imply."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache

from verifier.automation.algebra import (
    BINDERS,
    INTEGRAL_PARTS,
    conjuncts,
    gap,
    has_binder,
    is_arithmetic,
    is_comparison,
    is_integration,
    label,
    mentions,
    opens_integrals,
    surface,
    term_of,
    whole_gap,
)
from verifier.automation.almost_surely import draw
from verifier.automation.context import Context, Level
from verifier.automation.equations import backwards, chained, forwards, put_in
from verifier.automation.linearity import plainer
from verifier.automation.problem import Problem
from verifier.automation.rules.patterns import Binding, is_blank, matches, unknown, unknowns_in
from verifier.automation.substitution import route_to_identity
from verifier.kernel import rules
from verifier.kernel.polynomial import plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, equal
from verifier.logic.terms import Term, abstract, make, subterms
from verifier.logic.types import INT, fits

MOST_REWRITES = 40  # of one formula


def rewritten(term: Term, equations: Sequence[Theorem], context: Context, most: int = MOST_REWRITES) -> Theorem | None:
    """term = what is left when no equation applies any more, under sums and means too. None if none applies."""
    done: Theorem | None = None
    for _ in range(most):
        current = done.claim.args[1] if done else term
        step = next(_steps(current, equations, context), None)
        following = step and put_in(current, step, context)
        if not following or following.claim.args[0] is not current:
            break
        done = chained(done, following, context) if done else following
    return done


def _steps(term: Term, equations: Sequence[Theorem], context: Context) -> Iterator[Theorem]:
    context.spend(0)
    parts = [part for part in subterms(term) if not part.loose][::-1]
    for equation in equations:
        left = _left_side(equation.claim)
        for part in [each for each in parts if label(each) == label(left)]:
            if equation.claim.op == "eq":
                yield from [equation] if part is left else ()
            elif found := matches(left, part, Binding()):
                yield from filter(None, [_at(equation, found[0], part, context)])
    heads = {_head(_left_side(each.claim)) for each in equations if each.claim.op != "eq"}
    for atom in [each for each in surface(term) if each.op in BINDERS and heads.intersection(subterms(each.args[1]))]:
        at = draw(atom.args[0], [atom.args[1]], context)
        pointwise = rewritten(apply(atom.args[1], at.point), equations, at.context)
        if pointwise and (lifted := at.lifted(pointwise)):
            other = make(atom.op, atom.args[0], abstract(at.point, pointwise.claim.args[1]))
            conclusion = context.law(equal(atom, other), lifted)
            yield from filter(None, [conclusion and context.follows([conclusion], equal(atom, other))])


@cache
def _left_sides(formula: Term, depth: int = 0) -> tuple[Term, ...]:
    """Of each equation that the formula concludes, with an unknown for each bound variable."""
    if formula.op == "forall":
        return _left_sides(apply(formula.args[1], unknown(str(depth), formula.args[1].type.args[0])), depth + 1)
    if formula.op in ("and", "implies"):
        return tuple(left for part in formula.args[formula.op == "implies" :] for left in _left_sides(part, depth))
    return formula.args[:1] if formula.op == "eq" else ()


def _left_side(formula: Term) -> Term:
    return next(iter(_left_sides(formula)), formula)


def _head(term: Term) -> Term:
    return _head(term.args[0]) if term.op == "app" else term


def _at(equation: Theorem, binding: Binding, part: Term, context: Context) -> Theorem | None:
    theorem: Theorem | None = equation
    depth = 0
    while theorem and theorem.claim.op != "eq":
        if theorem.claim.op == "and":
            first, second = rules.separate(theorem)
            theorem = first if _head(part) in map(_head, _left_sides(first.claim)) else second
            continue
        if theorem.claim.op not in ("forall", "implies"):
            return None
        if theorem.claim.op == "forall":
            if (value := binding.values.get(f"${depth}")) is None:
                return None
            theorem, depth = rules.modus_ponens(rules.specialise(theorem.claim, value), theorem), depth + 1
        theorem = context.detach(theorem)
    if not theorem or theorem.claim.args[0] is part:
        return theorem
    return context.follows([theorem], equal(part, theorem.claim.args[1]))


def _core(formula: Term) -> Term:
    return _core(formula.args[-1]) if formula.op in ("forall", "lam", "implies") else formula


def _defines_function(formula: Term) -> bool:
    """Whether it reads `forall x: f(x) = e`, perhaps with conditions, where e does not mention f."""
    left, core = _left_side(formula), _core(formula)
    is_call = formula.op == "forall" and core.op == "eq" and left.op == "app" and not is_blank(left)
    return is_call and bool(unknowns_in(left)) and _head(left).op == "var" and not mentions(core.args[1], _head(left))


def with_functions_written_out(term: Term, context: Context) -> Term:
    same = rewritten(term, [fact for formula, fact in context.facts.items() if _defines_function(formula)], context)
    return same.claim.args[1] if same else term


def _solved(fact: Theorem, context: Context) -> Theorem | None:
    """The fact as `variable = value`, if it can be solved for one."""
    if fact.claim.op != "eq":
        return None
    options = [fact.claim.args, fact.claim.args[::-1]]
    if is_comparison(fact.claim):
        difference = gap(*fact.claim.args)
        singles = [(m[0], c) for m, c in difference.items() if len(m) == 1]
        options += [(atom, term_of(plus({(atom,): 1}, difference, Fraction(-1) / c))) for atom, c in singles]
    for var, value in options:
        if var.op == "var" and not mentions(value, var) and fits(value.type, var.type):
            return fact if fact.claim is equal(var, value) else context.follows([fact], equal(var, value))
    return None


def transported(goal: Term, equations: Sequence[Theorem], context: Context, most: int) -> tuple[Theorem, Context]:
    """goal = the goal rewritten, and the context with each fact rewritten in its place."""
    facts, renamed = {}, {}
    for formula, fact in context.facts.items():
        is_kept = formula.op == "forall" and fact in equations
        same = None if is_kept or fact in equations else rewritten(formula, equations, context, most)
        new = same and forwards(fact, same, context)
        if new or fact not in equations or is_kept:
            facts[(new or fact).claim], renamed[formula] = new or fact, (new or fact).claim
    focus = tuple(dict.fromkeys(renamed[each] for each in context.focus if each in renamed))
    return rewritten(goal, equations, context, most) or rules.reflexivity(goal), context.changed(
        facts=facts, focus=focus
    )


def simplified(goal: Term, context: Context) -> tuple[list[Theorem], Context]:
    """Writes out each function that a fact defines, and eliminates each variable that a fact determines.

    Returns the equations that lead from the goal to its new form, in order.
    """
    steps: list[Theorem] = []
    for _ in range(len(context.facts)):
        defining = [fact for formula, fact in context.facts.items() if _defines_function(formula)]
        solved = next(filter(None, (_solved(fact, context) for fact in context.facts.values())), None)
        if solved:
            context = context.changed(facts={**context.facts, solved.claim: solved})
        same, following = transported(goal, [*filter(None, [solved]), *defining], context, MOST_REWRITES)
        if same.claim.args[1] is goal and following.facts.keys() == context.facts.keys():
            break
        steps.append(same)
        goal, context = same.claim.args[1], _without_trivial(following)
    return steps, context


def _without_trivial(context: Context) -> Context:
    kept = [
        part
        for each in context.facts
        for part in conjuncts(each)
        if not (is_comparison(part) and part.op == "eq" and not gap(*part.args))
    ]
    whole = context.knowing(context.facts.values())
    return whole.changed(
        facts={each: whole.facts[each] for each in kept if each in whole.facts},
        focus=tuple(part for each in context.focus for part in conjuncts(each) if part in kept and part in whole.facts),
    )


def by_elimination(
    goal: Term, context: Context, finish: Callable[[Term, Context], Theorem | None]
) -> Iterator[Theorem | None]:
    steps, inner = simplified(goal, context)
    if steps:
        theorem = finish(steps[-1].claim.args[1], inner)
        for same in reversed(steps):
            theorem = backwards(same, theorem, context)
        yield theorem


def by_cited_equations(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Puts in the other side of a cited equation, and then of the next."""
    parts = set(subterms(goal))
    for formula in [each for each in context.focus if each.op == "eq"]:
        for old, new in (formula.args, formula.args[::-1]):
            if old in parts and not is_arithmetic(old) and old not in subterms(new) and fits(new.type, old.type):
                equation = context.has_proved(equal(old, new)) or context.follows(
                    [context.facts[formula]], equal(old, new)
                )
                if same := equation and put_in(goal, equation, context):
                    rest = context.changed(focus=tuple(each for each in context.focus if each is not formula))
                    target = same.claim.args[1]
                    theorem = rest.prove(target, Level.BINDERS) or next(
                        filter(None, by_cited_equations(target, rest)), None
                    )
                    yield backwards(same, theorem, context)
                return


def cited_updates(goal: Term, context: Context) -> list[tuple[Term, Binding, Term]]:
    """Each cited equation between functions whose left side stands in the goal, with that place."""
    found = []
    for formula in context.focus:
        for left in (each for each in _left_sides(formula) if each.type.kind == "Fun" and not is_blank(each)):
            for part in (each for each in subterms(goal) if label(each) == label(left) and not each.loose):
                bindings = [each for each in matches(left, part, Binding()) if each.filled(left) is part]
                found += [(formula, binding, part) for binding in bindings[:1]]
    return found


def by_substitution(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Puts in the cited equations between functions, at the values that the goal has, and goes on without them."""
    updates = cited_updates(goal, context)
    latest = [each for each in updates if not any(_is_earlier(each[2], other[2]) for other in updates)]
    equations = [_at(context.facts[formula], binding, part, context) for formula, binding, part in latest]
    if same := rewritten(goal, [each for each in equations if each], context, len(equations)):
        used = {formula for formula, _, _ in latest if len(_left_sides(formula)) == 1}
        rest = context.changed(focus=tuple(each for each in context.focus if each not in used))
        yield backwards(same, rest.prove(same.claim.args[1], Level.BINDERS), context)


def _is_earlier(one: Term, other: Term) -> bool:
    """As x(t + 1) is than x(t + 2), whose update brings it back."""
    is_alike = one.op == other.op == "app" and one.args[0] is other.args[0] and one.args[1].type is INT
    return is_alike and (whole_gap(one.args[1], other.args[1]) or 0) > 0


def by_rewrite_rules(goal: Term, context: Context, level: Level) -> Theorem | None:
    """Uses the `rewrite` rules on the powers that hide a sum or a mean, so that it can be merged with the others."""
    hiding = [part for part in surface(goal) if part.op == "pow" and has_binder(part)]
    same = rewritten(goal, [equation for part in hiding if (equation := plainer(part, context))], context)
    return same and backwards(same, context.prove(same.claim.args[1], level), context)


def by_unfolding(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Writes out the definitions that stand under a binder, where no instance of them can be stated."""
    folded = [each for each in subterms(goal, *context.focus) if each.op == "defined" and each.loose]
    if not any(map(opens_integrals, (goal, *context.focus))):
        folded = [each for each in folded if not is_integration(each) and label(each) not in INTEGRAL_PARTS]
    names = dict.fromkeys(each.data for each in folded)
    if name := next(iter(names), None):
        same = rules.unfold(goal, name)
        facts = [forwards(context.facts[each], rules.unfold(each, name), context) for each in context.focus]
        inner = context.changed(focus=()).knowing(facts, in_focus=True)
        target = same.claim.args[1]
        theorem = inner.prove(target, Level.BINDERS) or next(filter(None, by_unfolding(target, inner)), None)
        yield backwards(same, theorem, context)


def by_identity(goal: Term, problem: Problem) -> Theorem | None:
    """For a comparison whose sides are one rational function, once some known equations are put in."""
    context = problem.context
    route = route_to_identity(goal, problem) if goal.op in ("eq", "le") and is_comparison(goal) else None
    found = problem.implied(route) if route else {}
    steps: list[Theorem] = []
    for claim in route or ():
        same = found.get(claim) and put_in(steps[-1].claim.args[1] if steps else goal, found[claim], context)
        if not same:
            return None
        steps.append(same)
    theorem = context.prove(steps[-1].claim.args[1]) if steps else None
    for same in reversed(steps):
        theorem = backwards(same, theorem, context)
    return theorem
