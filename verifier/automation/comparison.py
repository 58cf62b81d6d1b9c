"""Adds to a problem what its sums, means and products have to do with each other: signs, order, single terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from msgspec import Struct

from verifier.automation import quantifiers
from verifier.automation.algebra import (
    BINDERS,
    fingerprint,
    is_card,
    is_comparison,
    is_probability,
    mentions,
    surface,
)
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.citations import instances
from verifier.automation.context import WITNESS, Context
from verifier.automation.linearity import DEEPEST, related
from verifier.automation.normal_forms import MOST_ATOMS, add_forms
from verifier.automation.problem import Problem
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, equal, member
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import fits

MOST_POINTS = 3


class _Group(Struct):
    """The atoms over one domain, and the claims about their bodies that would be worth knowing."""

    op: str
    at: Draw
    bodies: dict[Term, Term]
    wishes: list[tuple[Term, Callable[[Theorem], Theorem | None]]]
    found: dict[Term, Theorem]
    constants: list[Term]


def add_comparisons(problem: Problem, atoms: list[Term], deep: bool = True) -> None:
    context = problem.context
    if len(context.points) >= DEEPEST:
        return
    by_domain: dict[tuple[object, ...], list[Term]] = {}
    for atom in atoms:
        finite_or_integrable = make("integrable", *atom.args) if atom.op == "mean" else make("finite", atom.args[0])
        if context.prove(finite_or_integrable):
            by_domain.setdefault((atom.op, atom.args[0], atom.args[1].type.args[0]), []).append(atom)
    groups = [_group(members[:MOST_ATOMS], context) for members in list(by_domain.values())[:6]]
    for group in groups:
        group.wishes += [*_signs(group, problem), *_pairs(group), *_single_terms(group, problem)]
    across = [
        (one, other, small, large)
        for one, other in permutations(groups, 2)
        if one.op == other.op == "sum" and one.at.point is other.at.point
        for small in list(one.bodies)[:3]
        for large in list(other.bodies)[:3]
    ]
    halves = [_across(one, other, small, large) for one, other, small, large in across]
    for group in groups:
        wanted = [wish for wish, _ in group.wishes]
        for (one, other, _, _), (first, second) in zip(across, halves, strict=True):
            wanted += [first] if one is group else [second] if other is group else []
        group.found = _pointwise(wanted, group, deep)
        for total in filter(
            None, (context.apply(f"{group.op}_constant", group.at.domain, each) for each in group.constants)
        ):
            problem.add(total, 2)
            problem.merged.append(total.claim)
        for wish, conclude in group.wishes:
            if wish in group.found:
                problem.add(conclude(group.found[wish]), 1 if wish.op == "or" else 2)
    for (one, other, small, large), (first, second) in zip(across, halves, strict=True):
        if first in one.found and second in other.found:
            using = [each for each in (one.at.lifted(one.found[first]), other.at.lifted(other.found[second])) if each]
            problem.add(context.apply("sum_compare", *small.args, *large.args, using=using), 2)
    problem.saturate()


def _group(atoms: list[Term], context: Context) -> _Group:
    op, domain = atoms[0].op, atoms[0].args[0]
    at = draw(domain, [atom.args[1] for atom in atoms], context)
    return _Group(op, at, {atom: apply(atom.args[1], at.point) for atom in atoms}, [], {}, [])


def _pointwise(wanted: list[Term], group: _Group, deep: bool) -> dict[Term, Theorem]:
    if not wanted:
        return {}
    context = group.at.context
    bodies = [equal(body, body) for body in group.bodies.values()]
    context = context.knowing(instances(bodies, context), in_focus=True) if context.references else context
    inner = Problem(context, wanted)
    inner.saturate()
    if deep and any(mentions(atom, group.at.point) for atom in inner.young(0, *BINDERS)):
        add_comparisons(inner, add_forms(inner))
    for wish in _stated_limits(group, inner):
        group.wishes.append(wish)
        wanted = [*wanted, wish[0]]
    return inner.implied(wanted)


Wish = tuple[Term, Callable[[Theorem], Theorem | None]]


def _order(group: _Group, relation: str, left: Term, right: Term) -> Wish:
    at = group.at

    def conclude(pointwise: Theorem) -> Theorem | None:
        if group.op != "prod":
            return related(at, relation, left, right, pointwise)
        return _by_law(at, "prod_congruent", pointwise, abstract(at.point, left), abstract(at.point, right))

    return make(relation, left, right), conclude


def _by_law(at: Draw, law: str, pointwise: Theorem, *args: Term) -> Theorem | None:
    lifted = at.lifted(pointwise)
    return lifted and at.outer.apply(law, at.domain, *args, using=[lifted])


def _wish(at: Draw, claim: Term, law: str, *args: Term) -> Wish:
    return claim, lambda pointwise: _by_law(at, law, pointwise, *args)


def _signs(group: _Group, problem: Problem) -> Iterator[Wish]:
    at = group.at
    for atom, body in group.bodies.items():
        if not mentions(body, at.point):
            if group.op == "prod":
                problem.add(at.outer.apply("prod_constant", at.domain, body), 1)
            continue
        if group.op == "prod":
            yield _wish(at, make("le", ZERO, body), "prod_nonnegative", atom.args[1])
            yield _wish(at, make("lt", ZERO, body), "prod_positive", atom.args[1])
            yield _wish(
                at, make("and", make("le", ZERO, body), make("le", body, ONE)), "prod_at_most_one", atom.args[1]
            )
            continue
        limits = (
            _limits(atom, problem)
            if group.op == "mean"
            else [apply(atom.args[1], point) for point in _points_for(body, at, problem)[:1]]
        )
        for limit in dict.fromkeys([ZERO, ONE, *limits]):
            problem.add(at.outer.apply(f"{group.op}_constant", at.domain, limit), 2)
            yield _order(group, "le", limit, body)
            yield _order(group, "le", body, limit)
        if not is_probability(atom):
            yield _order(group, "lt", ZERO, body)


def _stated_limits(group: _Group, inner: Problem) -> Iterator[Wish]:
    """The fixed terms that an instance of a cited fact compares a body with."""
    at = group.at
    for comparison in [each for each in inner.young(1, "le", "lt", "eq") if inner.age[each] and is_comparison(each)]:
        for body, limit in (comparison.args, comparison.args[::-1]):
            if (
                body in group.bodies.values()
                and mentions(body, at.point)
                and not mentions(limit, at.point)
                and limit not in (ZERO, ONE)
            ):
                group.constants.append(limit)
                yield _order(group, "eq", body, limit)
                for relation in ("le", "lt") if group.op != "prod" and comparison.op != "eq" else ():
                    yield from (_order(group, relation, body, limit), _order(group, relation, limit, body))


def _limits(atom: Term, problem: Problem) -> list[Term]:
    """The terms that a mean is directly compared with."""
    sides = [each.args for each in problem.young(1, "le", "lt", "eq") if is_comparison(each) and atom in each.args]
    return [side for pair in sides for side in pair if not any(part.op in BINDERS for part in surface(side))][:2]


def _pairs(group: _Group) -> Iterator[Wish]:
    for (one, left), (other, right) in permutations(group.bodies.items(), 2):
        if group.op != "prod":
            yield _order(group, "le", left, right)
        else:
            yield _order(group, "eq", left, right)
            claim = make("and", make("le", ZERO, left), make("le", left, right))
            yield _wish(group.at, claim, "prod_monotone", one.args[1], other.args[1])


def _single_terms(group: _Group, problem: Problem) -> Iterator[Wish]:
    """One term against its sum, at the points that the body is seen applied to."""
    at = group.at
    if group.op != "sum":
        return
    for atom, body in list(group.bodies.items())[:4]:
        if is_card(atom):
            continue
        for point in _points_for(body, at, problem)[:MOST_POINTS]:
            for sign, law in ((make("le", ZERO, body), "sum_above_term"), (make("le", body, ZERO), "sum_below_term")):
                yield _wish(at, make("or", equal(at.point, point), sign), law, atom.args[1], point)


def _points_for(body: Term, at: Draw, problem: Problem) -> list[Term]:
    universal = make("forall", at.domain, abstract(at.point, equal(body, ZERO)))
    unknown, applications, arithmetic = quantifiers.triggers(universal)
    tests = [pattern for pattern in arithmetic if pattern.op == "eq" and ZERO not in pattern.args[1:]]
    points = [
        *quantifiers.named_values(unknown, tests),
        *quantifiers.matching_values(unknown, applications, problem.index),
    ]
    points += [var for var in problem.young(1, "var") if WITNESS in var.data and fits(var.type, unknown.type)]
    return list({fingerprint(point): point for point in points}.values())


def _across(one: _Group, other: _Group, small: Term, large: Term) -> tuple[Term, Term]:
    """What must hold on each of two sets for the sum over the first to be at most the sum over the second."""
    point, left, right = one.at.point, one.bodies[small], other.bodies[large]
    shared = make("ite", member(point, other.at.domain), right, ZERO)
    return make("le", left, shared), make("or", member(point, one.at.domain), make("le", ZERO, right))
