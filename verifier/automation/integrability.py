"""Proves that a function is integrable: by its distribution, by its form, by a bound, or by domination."""

from verifier.automation.algebra import (
    BINDERS,
    atoms_of,
    fingerprint,
    is_certainty,
    is_comparison,
    mentions,
    polynomial,
    product,
    replaced,
    surface,
    term_of,
    total,
)
from verifier.automation.almost_surely import Draw, draw, with_known_length
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.automation.independence import factorisations, one_coordinate
from verifier.automation.linearity import normal
from verifier.automation.problem import Problem
from verifier.automation.substitution import equations
from verifier.kernel.polynomial import is_indicator, literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, absolute, apply, equal, universe
from verifier.logic.terms import Term, abstract, make, number, subterms, variable

BY_DISTRIBUTION = {
    "uniform": "uniform_mean",
    "weighted": "weighted_mean",
    "bernoulli": "bernoulli_mean",
    "law": "law_mean",
}


def prove_integrable(goal: Term, context: Context) -> Theorem | None:
    dist, function = goal.args
    point = context.new_point(function.type.args[0])
    body = apply(function, point)
    if not mentions(body, point):
        return _matching(goal, context.apply("mean_constant", dist, body), context)
    if is_indicator(body) and (theorem := context.apply("integrable_event", dist, abstract(point, body.args[0]))):
        return _matching(goal, theorem, context)
    if dist.op in BY_DISTRIBUTION:
        theorem = context.apply(BY_DISTRIBUTION[dist.op], *dist.args, function, level=Level.BINDERS)
        if theorem:
            return _matching(goal, theorem, context)
    if dist.op == "iid" and (theorem := _matching(goal, one_coordinate(dist, function, context), context)):
        return theorem
    if point.type.kind in ("Var", "Bool", "Pair", "Set") and context.prove(make("finite", universe(point.type))):
        if theorem := context.apply("integrable_on_finite", dist, function):
            return theorem
    stated, known = _stated(goal, context)
    if stated:
        return stated
    at = draw(dist, [function], context)
    others = [apply(each, at.point) for each in known if each.type.args[0] is at.point.type]
    if (plain := with_known_length(body, at)) is not body and (theorem := _dominated(body, plain, at, Level.GROUND)):
        return theorem
    for other in others:
        if fingerprint(other) == fingerprint(body) and (theorem := _dominated(body, other, at, Level.GROUND)):
            return theorem
    for attempt in (
        _by_linearity,
        _by_bound,
        _by_parts_of_square,
        _by_bounded_factor,
        _by_multiplying_out,
        _by_independence,
        _by_squares,
        _by_normal_form,
        _by_equation,
        _in_stages,
    ):
        with context.rationed(0.5):
            if theorem := _matching(goal, attempt(body, at), context):
                return theorem
    with context.rationed(0.3):
        return _by_domination(body, at, others)
    return None


def _matching(goal: Term, theorem: Theorem | None, context: Context) -> Theorem | None:
    parts = [part for part in _integrables(theorem) if part.claim is goal]
    return parts[0] if parts else theorem and context.follows([theorem], goal)


def _integrables(theorem: Theorem | None) -> list[Theorem]:
    return [part for part in parts_of(theorem) if part.claim.op == "integrable"] if theorem else []


def _stated(goal: Term, context: Context) -> tuple[Theorem | None, list[Term]]:
    """The goal if it is an instance of a fact; and the functions that the facts say are integrable."""
    dist = goal.args[0]
    facts = [formula for formula in context.facts if any(part.op == "integrable" for part in subterms(formula))]
    if all(formula.op == "integrable" for formula in facts):
        return None, [formula.args[1] for formula in facts if formula.args[0] is dist]
    problem = Problem(context, [goal])
    problem.saturate()
    mentioned = [part for fact in problem.everything() for part in surface(fact.claim) if part.op == "integrable"]
    found = problem.implied([goal, *(part for part in mentioned if part.args[0] is dist)])
    for claim, theorem in found.items():
        context.search.proved.setdefault(claim, []).append(theorem)
    return found.get(goal), [claim.args[1] for claim in found]


def _by_linearity(body: Term, at: Draw) -> Theorem | None:
    context, point = at.outer, at.point
    parts = [abstract(point, arg) for arg in body.args]
    if body.op == "add":
        return context.apply("integrable_add", at.domain, *parts)
    if body.op == "ite":
        return context.apply("integrable_cases", at.domain, *parts)
    if body.op == "mul":
        for factor, rest in zip(body.args, parts[::-1], strict=True):
            if not mentions(factor, point):
                return context.apply("integrable_multiple", at.domain, rest, factor)
    if body.op == "max" and not mentions(body.args[0], point):
        return context.apply("integrable_max", at.domain, body.args[0], parts[1])
    if body.op == "sum" and not mentions(body.args[0], point):
        return part_with("integrable", context.apply("mean_of_sum", at.domain, body.args[0], parts[1]))
    return None


def _by_bound(body: Term, at: Draw) -> Theorem | None:
    bounded = _bound(body, at.context, (at.point,))
    certain = at.lifted(bounded)
    if not bounded or not certain:
        return None
    function, limit = abstract(at.point, body), bounded.claim.args[1]
    return at.outer.apply("integrable_bounded", at.domain, function, limit, using=[certain])


def _by_bounded_factor(body: Term, at: Draw) -> Theorem | None:
    for factor, rest in (body.args, body.args[::-1]) if body.op == "mul" else ():
        bounded = _bound(factor, at.context, (at.point,))
        if bounded and (certain := at.lifted(bounded)):
            functions = abstract(at.point, rest), abstract(at.point, factor)
            return at.outer.apply("integrable_product", at.domain, *functions, bounded.claim.args[1], using=[certain])
    return None


def _by_multiplying_out(body: Term, at: Draw) -> Theorem | None:
    """Each monomial is written with its fixed factors first, so that linearity finds them."""
    summands = []
    for monomial, coefficient in polynomial(body).items():
        fixed = term_of({tuple(atom for atom in monomial if not mentions(atom, at.point)): coefficient})
        moving = product(atom for atom in monomial if mentions(atom, at.point))
        summands.append(product([fixed, moving]))
    expanded = total(summands)
    if expanded is body or body.op == "add":
        return None
    return _dominated(body, expanded, at, Level.GROUND)


def _by_parts_of_square(body: Term, at: Draw) -> Theorem | None:
    if literal_power(body) != 2:
        return None
    base, point = body.args[0], at.point
    parts = [abstract(point, arg) for arg in base.args]
    if base.op == "add":
        return at.outer.apply("square_integrable_add", at.domain, *parts)
    if base.op == "sum" and not mentions(base.args[0], point):
        return at.outer.apply("square_integrable_sum", at.domain, base.args[0], parts[1])
    for factor, rest in zip(base.args, parts[::-1], strict=True) if base.op == "mul" else ():
        if not mentions(factor, point):
            return at.outer.apply("square_integrable_multiple", at.domain, rest, factor)
    return None


def _by_squares(body: Term, at: Draw) -> Theorem | None:
    if body.op != "mul":
        return None
    if body.args[0] is body.args[1]:
        square = make("pow", body.args[0], number(2))
        return _dominated(body, square, at, Level.GROUND) if square.args[0].op == "sum" else None
    return at.outer.apply("integrable_by_squares", at.domain, *(abstract(at.point, arg) for arg in body.args))


def _by_independence(body: Term, at: Draw) -> Theorem | None:
    if body.op not in ("mul", "prod"):
        return None
    function = abstract(at.point, body)
    facts = [*filter(None, factorisations(at.domain, function, at.outer))]
    return (
        at.outer.follows([*facts, *at.outer.facts.values()], make("integrable", at.domain, function)) if facts else None
    )


def _by_normal_form(body: Term, at: Draw) -> Theorem | None:
    """Takes the draw out of the domain of a sum or mean, and into its body."""
    if body.op not in ("sum", "mean") or not mentions(body.args[0], at.point):
        return None
    plain = term_of(normal(body, at.context).polynomial)
    return None if body in surface(plain) else _dominated(body, plain, at, Level.BINDERS)


def _by_equation(body: Term, at: Draw) -> Theorem | None:
    if not any(fact.op == "forall" or is_certainty(fact) for fact in at.outer.facts):
        return None
    problem = Problem(at.context, [equal(body, body)])
    problem.saturate()
    others = [value for formula in problem.facts for term, value in equations(formula) if term is body]
    others += [each.args[1] for each in problem.young(1, "le", "lt") if each.args[0] in (body, absolute(body))]
    return next(
        filter(None, (_dominated(body, other, at, Level.GROUND) for other in others[:3] if other.op != "num")), None
    )


def _in_stages(body: Term, at: Draw) -> Theorem | None:
    if at.domain.op != "joint":
        return None
    return at.outer.apply("joint_integrable", *at.domain.args, abstract(at.point, body), level=Level.BINDERS)


def _by_domination(body: Term, at: Draw, others: list[Term]) -> Theorem | None:
    moving = {atom for part in surface(body) for atom in atoms_of(polynomial(part)) if mentions(atom, at.point)}
    related = [other for other in others if moving.intersection(surface(other))] or others
    if not related:
        return None
    return _dominated(body, total([ONE, *map(absolute, related[:4])]), at, Level.BINDERS)


def _dominated(body: Term, larger: Term, at: Draw, level: Level) -> Theorem | None:
    function, dominant = abstract(at.point, body), abstract(at.point, larger)
    integrable = at.outer.prove(make("integrable", at.domain, dominant))
    below = integrable and at.lifted(at.context.prove(make("le", absolute(body), absolute(larger)), level))
    return below and at.outer.apply("integrable_dominated", at.domain, function, dominant, using=[below])


def _bound(term: Term, context: Context, moving: tuple[Term, ...]) -> Theorem | None:
    """abs(term) <= M, for some M without the moving variables."""
    if not any(mentions(term, var) for var in moving):
        return context.apply("bound_fixed", term)
    return context.remembered(
        ("bound", term, moving), lambda: _bound_by_form(term, context, moving) or _bound_by_facts(term, context, moving)
    )


def _bound_by_form(term: Term, context: Context, moving: tuple[Term, ...]) -> Theorem | None:
    op, args = term.op, term.args
    if op == "cos":
        return context.apply("bound_cos", *args)
    if op in ("sum", "mean", "prod", "max"):
        if op != "mean" and any(mentions(args[0], var) for var in moving):
            return None
        at = draw(args[0], [args[1]], context)
        inner = _bound(apply(args[1], at.point), at.context, moving if op != "mean" else (*moving, at.point))
        lifted = at.lifted(inner)
        if not inner or not lifted:
            return None
        limit = inner.claim.args[1]
        return context.apply(f"bound_{op}", *args, abstract(at.point, limit) if op != "mean" else limit, using=[lifted])
    if op == "app":
        return _bound_on_finite(term, context, moving)
    varying = {"add": args, "mul": args, "ite": args[1:], "exp": args, "sqrt": args}.get(op)
    if op == "pow" and not any(mentions(args[1], var) for var in moving):
        varying = args[:1]
    bounds = []
    for part in varying or ():
        if not (bounded := _bound(part, context, moving)):
            return None
        bounds.append(bounded)
    if not bounds or (op == "pow" and literal_power(term) is None and args[1].type.kind != "Int"):
        return None
    return context.apply(f"bound_{op}", *args, *(each.claim.args[1] for each in bounds), using=bounds)


def _bound_on_finite(term: Term, context: Context, moving: tuple[Term, ...]) -> Theorem | None:
    """For a term that moves only through a value of a finite type."""
    for part in surface(term)[1:]:
        if part.type.kind in ("Var", "Bool") and any(mentions(part, var) for var in moving):
            blank = variable("v#b", part.type)
            rest = replaced(term, {part: blank})
            if not any(mentions(rest, var) for var in moving):
                return context.apply("bound_finite", abstract(blank, rest), part)
    return None


def _bound_by_facts(term: Term, context: Context, moving: tuple[Term, ...]) -> Theorem | None:
    """Tries 1, plus the size of each fixed term that a fact compares with something that moves."""
    if not context.facts:
        return None
    problem = Problem(context, [make("le", term, ONE)])
    problem.saturate()
    limits = [ONE]
    for comparison in filter(is_comparison, problem.age):
        if any(mentions(comparison, var) for var in moving) and problem.age[comparison] <= 1:
            limits += [side for side in comparison.args if not any(mentions(side, var) for var in moving)]
    usable = [limit for limit in dict.fromkeys(limits) if not any("#w" in name for name in limit.variables)]
    goal = make("le", absolute(term), total(map(absolute, usable[:6])))
    has_binder = any(part.op in BINDERS and any(mentions(part, var) for var in moving) for part in surface(term))
    return context.prove(goal, Level.BINDERS if has_binder else Level.GROUND)
