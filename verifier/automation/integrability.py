"""Proves that a function is integrable: by its distribution, by its form, by a bound, or by domination."""

from verifier.automation.algebra import (
    atoms_of,
    fingerprint,
    is_certainty,
    mentions,
    operators,
    polynomial,
    product,
    surface,
    term_of,
    total,
)
from verifier.automation.almost_surely import Draw, draw, with_known_length
from verifier.automation.bounds import bound
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.automation.independence import factorisations, one_coordinate
from verifier.automation.linearity import BY_DISTRIBUTION, normal
from verifier.automation.problem import Problem
from verifier.automation.substitution import equations
from verifier.kernel.polynomial import is_indicator, literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, absolute, apply, equal
from verifier.logic.terms import Term, abstract, make, number


def prove_integrable(goal: Term, context: Context) -> Theorem | None:
    dist, function = goal.args
    point = context.new_point(function.type.args[0])
    body = apply(function, point)
    if not mentions(body, point):
        return _matching(goal, context.apply("mean_constant", dist, body), context)
    if is_indicator(body) and (theorem := context.apply("integrable_event", dist, abstract(point, body.args[0]))):
        return _matching(goal, theorem, context)
    if dist.op in BY_DISTRIBUTION and dist.op != "joint":  # that law takes integrability as its hypothesis
        theorem = context.apply(BY_DISTRIBUTION[dist.op], *dist.args, function, level=Level.BINDERS)
        if theorem:
            return _matching(goal, theorem, context)
    if dist.op == "iid" and (theorem := _matching(goal, one_coordinate(dist, function, context), context)):
        return theorem
    may_be_finite = point.type.kind in ("Var", "Bool", "Pair", "Set")
    if may_be_finite and (theorem := context.apply("integrable_on_finite", dist, function)):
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
    facts = [formula for formula in context.facts if "integrable" in operators(formula)]
    if all(formula.op == "integrable" for formula in facts):
        return None, [formula.args[1] for formula in facts if formula.args[0] is dist]
    problem = Problem(context, [goal])
    problem.saturate()
    mentioned = [part for fact in problem.everything() for part in surface(fact.claim) if part.op == "integrable"]
    found = problem.implied([goal, *(part for part in mentioned if part.args[0] is dist)])
    for theorem in found.values():
        context.keep(theorem)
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
    bounded = bound(body, at.context, (at.point,))
    certain = at.lifted(bounded)
    if not bounded or not certain:
        return None
    function, limit = abstract(at.point, body), bounded.claim.args[1]
    return at.outer.apply("integrable_bounded", at.domain, function, limit, using=[certain])


def _by_bounded_factor(body: Term, at: Draw) -> Theorem | None:
    for factor, rest in (body.args, body.args[::-1]) if body.op == "mul" else ():
        bounded = bound(factor, at.context, (at.point,))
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
