"""Changes the order of nested sums and means."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.automation.algebra import (
    atoms_of,
    factors,
    mentions,
    product,
    with_replaced,
)
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.context import Context, Level, part_with
from verifier.automation.linearity import (
    DEEPEST,
    VALUE,
    Form,
    combination,
    congruent,
    continued,
    extended,
    normal,
    proved_equal,
    related,
    whole,
)
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, equal, universe
from verifier.logic.terms import Term, abstract, make, subterms


def swapped(atom: Term, context: Context) -> Iterator[Form]:
    """For a monomial under a binder: its normal forms with an inner binder brought outside."""
    domain, function = atom.args
    if not any(part.op in ("sum", "mean") and part.loose for part in subterms(function)):
        return
    at = draw(domain, [function], context)
    body = apply(function, at.point)
    parts = factors(body)
    for index, inner in enumerate(parts):
        if inner.op in ("sum", "mean") and mentions(inner, at.point) and len(context.points) < DEEPEST - 2:
            rest = product(parts[:index] + parts[index + 1 :])
            if form := context.remembered(("swap", atom, index), lambda: _swap(atom, at, rest, inner)):  # noqa: B023
                yield form


def _swap(atom: Term, at: Draw, rest: Term, inner: Term) -> Form | None:
    context, body, facts = at.outer, apply(atom.args[1], at.point), []
    if mentions(inner.args[0], at.point):
        element = inner.args[1].type.args[0]
        larger = [at.domain] if at.domain.type is inner.args[0].type else []
        widened = (extended(inner, each, at.context) for each in [*larger, universe(element)] if inner.op == "sum")
        if not (equation := next(filter(None, widened), None)):
            return None
        facts, inner = [equation], equation.claim.args[1]
    index = at.context.new_point(inner.args[1].type.args[0])
    family = abstract(index, product([rest, apply(inner.args[1], index)]))
    pushed = make(inner.op, inner.args[0], family)
    steps = []
    if pushed is not body:
        facts += [*normal(pushed, at.context).facts, *normal(inner, at.context).facts]
        steps.append(congruent(at, body, pushed, facts))
    swap = part_with("eq", context.law(equal(whole(at, pushed), VALUE), level=Level.BINDERS))
    if not swap or not all(steps):
        return None
    return continued(atom, [*filter(None, steps), swap], swap.claim.args[1], context)


def with_means_outside(difference: Polynomial, context: Context) -> Form | None:
    """Turns each sum of means into a mean of sums, as written, when there is another mean to merge it with."""
    dists = [atom.args[0] for atom in atoms_of(difference) if atom.op == "mean"]
    facts = {atom: fact for atom in atoms_of(difference) if dists and (fact := _as_mean(atom, dists[0], context))}
    replacements: dict[Term, Polynomial] = {atom: {(fact.claim.args[1],): 1} for atom, fact in facts.items()}
    return Form(with_replaced(difference, replacements), tuple(facts.values())) if facts else None


def _as_mean(atom: Term, dist: Term, context: Context) -> Theorem | None:
    if atom.op != "sum" or not any(
        part.op == "mean" and part.args[0] is dist and part.loose for part in subterms(atom)
    ):
        return None
    at = draw(atom.args[0], [atom.args[1]], context)
    body = apply(atom.args[1], at.point)
    inner = None if body.op == "mean" else _product_as_mean(body, dist, at.context)
    mean = inner.claim.args[1] if inner else body
    if mean.op != "mean" or mean.args[0] is not dist:
        return None
    swap = context.law(equal(whole(at, mean), VALUE))
    steps = [swap, related(at, "eq", body, mean, inner)]
    return swap and context.follows([*filter(None, steps)], equal(atom, swap.claim.args[1]))


def _product_as_mean(body: Term, dist: Term, context: Context) -> Theorem | None:
    parts = factors(body)
    for index, part in enumerate(parts):
        inner = _as_mean(part, dist, context)
        mean = inner.claim.args[1] if inner else part
        if len(parts) == 1:
            return inner
        if mean.op == "mean" and mean.args[0] is dist:
            at = draw(dist, [mean.args[1]], context)
            rest = product(parts[:index] + parts[index + 1 :])
            combined = combination(at, [(rest, apply(mean.args[1], at.point))])
            gathered = combined and make("mean", dist, abstract(at.point, combined[0]))
            return (
                proved_equal([*combined[1], *filter(None, [inner])], body, gathered, context)
                if combined and gathered
                else None
            )
    return None
