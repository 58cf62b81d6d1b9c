"""Carries a relation between terms over to their sums, means and products, as "summing over t" does on paper."""

from collections.abc import Iterator

from verifier.automation.algebra import (
    BINDERS,
    atoms_of,
    fingerprint,
    gap,
    is_comparison,
    mentions,
    polynomial,
    quotient,
    shifted,
    surface,
    term_of,
)
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.context import Context, Level, parts_of
from verifier.automation.linearity import DEEPEST, related
from verifier.automation.normal_forms import add_forms
from verifier.automation.problem import Problem
from verifier.automation.scaling import by_scaling
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, apply, negative, operand_of_abs
from verifier.logic.terms import Term, make
from verifier.logic.types import INT


def facing(goal: Term) -> Term | None:
    """The relation between two sums, means or products over one domain, if all else is the same on both sides."""
    difference = gap(*goal.args) if is_comparison(goal) and goal.op != "lt" else {}
    if len(difference) != 2 or min(difference.values()) != -max(difference.values()):
        return None
    smaller, larger = sorted(difference, key=difference.__getitem__)
    left, right = (
        [atom for atom in ours if atom not in theirs] for ours, theirs in ((smaller, larger), (larger, smaller))
    )
    if len(smaller) != len(larger) or len(left) != 1 or len(right) != 1:
        return None
    (first,), (second,) = left, right
    is_alike = first.op == second.op in BINDERS and first.args[0] is second.args[0]
    return make(goal.op, first, second) if is_alike else None


def term_by_term(goal: Term, context: Context, level: Level) -> Iterator[Theorem | None]:
    claim = facing(goal)
    if claim and len(context.points) < DEEPEST and (theorem := context.law(claim, level=level)):
        yield context.without_references().knowing([theorem], in_focus=True).prove(goal)


def may_sum(goal: Term, context: Context) -> bool:
    return not facing(goal) and bool(_facts_to_sum(goal, context))


def _facts_to_sum(goal: Term, context: Context) -> list[tuple[Term, Term, int]]:
    """Each cited `forall` that says something of the terms of a sum in the goal, with the sum and an index shift."""
    sums = [atom for atom in atoms_of(gap(*goal.args)) if atom.op in ("sum", "mean")] if is_comparison(goal) else []
    found = []
    for universal in (each for each in context.focus if each.op == "forall"):
        type_ = universal.args[1].type.args[0]
        point = context.new_point(type_)
        options = [
            (
                len(_moving(apply(atom.args[1], point), point) & _moving(_at(universal, point, shift), point)),
                atom,
                shift,
            )
            for shift in ((0, 1, -1) if type_ is INT else (0,))
            for atom in sums
            if atom.args[1].type.args[0] is type_
        ]
        shared, atom, shift = max(options, key=lambda each: each[0], default=(0, goal, 0))
        found += [(universal, atom, shift)] if shared else []
    return found


def by_summing(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Sums the cited facts, and goes on from the totals alone."""
    chosen = _facts_to_sum(goal, context)
    totals = [
        total
        for universal, atom, shift in chosen
        for total in _totals(universal, shift, atom, draw(atom.args[0], [atom.args[1]], context))
    ]
    if totals:
        rest = context.without([universal for universal, _, _ in chosen])
        problem = Problem(rest := rest.knowing(totals, in_focus=True), [goal])
        problem.saturate()
        yield problem.solve(goal, ["linear"])
        add_forms(problem)
        yield from by_scaling(goal, problem)
        yield from problem.attempts(goal)
        yield rest.prove(goal, Level.BINDERS)


def _at(universal: Term, point: Term, shift: int) -> Term:
    return apply(universal.args[1], shifted(point, shift) if shift else point)


def _moving(term: Term, point: Term) -> set[int]:
    parts = (part for part in surface(term) if part.op in ("app", "defined", *BINDERS))
    return {fingerprint(part) for part in parts if mentions(part, point)}


def _totals(universal: Term, shift: int, atom: Term, at: Draw) -> Iterator[Theorem]:
    instance = rules.specialise(universal, shifted(at.point, shift) if shift else at.point)
    theorem: Theorem | None = rules.modus_ponens(instance, at.outer.facts[universal])
    while theorem and theorem.claim.op == "implies":
        theorem = at.context.detach(theorem)
    for part in (each for each in (parts_of(theorem) if theorem else ()) if is_comparison(each.claim)):
        weighted = _weighted(part, apply(atom.args[1], at.point), at)
        for fact in (each for each in (part, *weighted) if each.claim.op != "lt"):
            yield from filter(None, [related(at, fact.claim.op, fact.claim.args[0], fact.claim.args[1], fact)])


def _weighted(fact: Theorem, summand: Term, at: Draw) -> Iterator[Theorem]:
    """A bound on a factor of the summand, times the other factors if those vary and are not negative."""
    context, terms, (left, right) = at.context, polynomial(summand), fact.claim.args
    size = operand_of_abs(left)
    for low, high in [(size, right), (negative(right), size)] if size else [(left, right)]:
        bounded = [m for m in gap(low, high) if any(mentions(each, at.point) for each in m)]
        weights = (term_of(quotient(terms, monomial)) for monomial in bounded)
        weight = next((each for each in weights if mentions(each, at.point)), None)
        if weight and not any(quotient(polynomial(weight), monomial) for monomial in bounded):
            is_equation = fact.claim.op == "eq" and not size
            name = "multiply_equation" if is_equation else "multiply_inequality"
            law = context.laws.instance(name, weight, low, high)
            sign = rules.truth() if is_equation else context.prove(make("le", ZERO, weight))
            claim = make("eq" if is_equation else "le", make("mul", weight, low), make("mul", weight, high))
            yield from filter(None, [law and sign and context.follows([fact, law, sign], claim)])
