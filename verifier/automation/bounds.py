"""Bounds the size of a term by one that does not move, part by part."""

from verifier.automation.algebra import (
    BINDERS,
    is_comparison,
    mentions,
    replaced,
    surface,
    total,
)
from verifier.automation.almost_surely import draw
from verifier.automation.context import WITNESS, Context, Level
from verifier.automation.problem import Problem
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, absolute, apply
from verifier.logic.terms import Term, abstract, make, variable


def bound(term: Term, context: Context, moving: tuple[Term, ...]) -> Theorem | None:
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
        inner = bound(apply(args[1], at.point), at.context, moving if op != "mean" else (*moving, at.point))
        lifted = at.lifted(inner)
        if not inner or not lifted:
            return None
        limit = inner.claim.args[1]
        return context.apply(f"bound_{op}", *args, abstract(at.point, limit) if op != "mean" else limit, using=[lifted])
    if op == "app":
        return _bound_on_finite(term, context, moving)
    if op == "pow" and not any(mentions(args[0], var) for var in moving):
        exponent = bound(args[1], context, moving)
        return exponent and context.apply("bound_exponent", *args, exponent.claim.args[1], using=[exponent])
    varying = {"add": args, "mul": args, "ite": args[1:], "exp": args, "sqrt": args}.get(op)
    if op == "pow" and not any(mentions(args[1], var) for var in moving):
        varying = args[:1]
    bounds = []
    for part in varying or ():
        if not (bounded := bound(part, context, moving)):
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
    usable = [limit for limit in dict.fromkeys(limits) if not any(WITNESS in name for name in limit.variables)]
    goal = make("le", absolute(term), total(map(absolute, usable[:6])))
    has_binder = any(part.op in BINDERS and any(mentions(part, var) for var in moving) for part in surface(term))
    return context.prove(goal, Level.BINDERS if has_binder else Level.GROUND)
