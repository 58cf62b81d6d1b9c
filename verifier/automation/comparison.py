"""Adds to a problem what its sums, means and products have to do with each other: signs, order, single terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from msgspec import Struct

from verifier.automation.algebra import BINDERS, conjuncts, is_comparison, is_probability, mentions, surface
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.citations import instances
from verifier.automation.linearity import DEEPEST, of_constant
from verifier.automation.normal_forms import MOST_ATOMS, add_forms
from verifier.automation.problem import Problem
from verifier.automation.series import summability
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, equal
from verifier.logic.terms import Term, abstract, make


class _Group(Struct):
    """The atoms over one domain, and the claims about their bodies that would be worth knowing."""

    op: str
    at: Draw
    bodies: dict[Term, Term]
    orders: list[tuple[str, Term, Term]]  # relations between bodies, which carry over to the atoms
    constants: list[Term]  # that a body is compared with
    wanted: list[Term]  # by the rules
    found: dict[Term, Theorem]


def add_comparisons(problem: Problem, atoms: list[Term], deep: bool = True) -> None:
    context = problem.context
    if len(context.points) >= DEEPEST:
        return
    by_domain: dict[tuple[object, ...], list[Term]] = {}
    for atom in atoms:
        finite_or_integrable = make("integrable", *atom.args) if atom.op == "mean" else make("finite", atom.args[0])
        if context.prove(finite_or_integrable) or summability(atom, context):
            by_domain.setdefault((atom.op, atom.args[0], atom.args[1].type.args[0]), []).append(atom)
    groups = [_group(context.foremost(each, MOST_ATOMS), problem) for each in context.foremost(by_domain.values(), 6)]
    leading = [atom for group in groups for atom in context.foremost(group.bodies)]
    laws = [(law, _premises(law, groups)) for law in problem.forward.pointwise(leading)]
    for group in groups:
        group.found = _pointwise([*(make(*order) for order in group.orders), *group.wanted], group, deep)
        for total in filter(None, (of_constant(group.op, group.at.domain, each, context) for each in group.constants)):
            problem.add(total, 2)
            problem.merged.append(total.claim)
        for relation, left, right in group.orders:
            if lifted := group.at.lifted(group.found.get(make(relation, left, right))):
                sides = (make(group.op, group.at.domain, abstract(group.at.point, each)) for each in (left, right))
                problem.add(context.law(make(relation, *sides), lifted), 2)
    for law, premises in laws:
        if premises and all(claim in group.found for group, claim in premises):
            using = [lifted for group, claim in premises if (lifted := group.at.lifted(group.found[claim]))]
            problem.add(context.detach(law, using), 1)
    problem.saturate()


def _group(atoms: list[Term], problem: Problem) -> _Group:
    op, domain = atoms[0].op, atoms[0].args[0]
    at = draw(domain, [atom.args[1] for atom in atoms], problem.context)
    group = _Group(op, at, {atom: apply(atom.args[1], at.point) for atom in atoms}, [], [], [], {})
    group.orders += _signs(group, problem)
    group.orders += [("eq" if op == "prod" else "le", *pair) for pair in permutations(group.bodies.values(), 2)]
    return group


def _premises(law: Theorem, groups: list[_Group]) -> list[tuple[_Group, Term]]:
    """What the law asks at each point of a set, with the group that is to look into it."""
    found = []
    for premise in (each for each in conjuncts(law.claim.args[0]) if each.op == "forall"):
        domain, test = premise.args
        group = next(each for each in groups if each.at.domain is domain and each.at.point.type is test.type.args[0])
        group.wanted.append(apply(test, group.at.point))
        found.append((group, group.wanted[-1]))
    return found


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
    stated = list(_stated_limits(group, inner))
    group.orders += stated
    return inner.implied([*wanted, *(make(*order) for order in stated)])


def _signs(group: _Group, problem: Problem) -> Iterator[tuple[str, Term, Term]]:
    at = group.at
    for atom, body in group.bodies.items():
        if group.op == "prod" and not mentions(body, at.point):
            problem.add(of_constant("prod", at.domain, body, at.outer), 1)
        if group.op == "prod" or not mentions(body, at.point):
            continue
        values = [
            apply(atom.args[1], point) for point in at.outer.foremost(problem.instances.points_of(atom.args[1]), 1)
        ]
        for limit in dict.fromkeys([ZERO, ONE, *(_limits(atom, problem) if group.op == "mean" else values)]):
            problem.add(of_constant(group.op, at.domain, limit, at.outer), 2)
            yield from (("le", limit, body), ("le", body, limit))
        if not is_probability(atom):
            yield "lt", ZERO, body


def _stated_limits(group: _Group, inner: Problem) -> Iterator[tuple[str, Term, Term]]:
    """The fixed terms that an instance of a cited fact compares a body with."""
    point = group.at.point
    for comparison in [each for each in inner.young(1, "le", "lt", "eq") if inner.age[each] and is_comparison(each)]:
        for body, limit in (comparison.args, comparison.args[::-1]):
            is_fixed = not mentions(limit, point) and limit not in (ZERO, ONE)
            if is_fixed and body in group.bodies.values() and mentions(body, point):
                group.constants.append(limit)
                yield "eq", body, limit
                for relation in ("le", "lt") if group.op != "prod" and comparison.op != "eq" else ():
                    yield from ((relation, body, limit), (relation, limit, body))


def _limits(atom: Term, problem: Problem) -> list[Term]:
    """The terms that a mean is directly compared with."""
    sides = [each.args for each in problem.young(1, "le", "lt", "eq") if is_comparison(each) and atom in each.args]
    plain = (side for pair in sides for side in pair if not any(part.op in BINDERS for part in surface(side)))
    return problem.context.foremost(plain, 2)
