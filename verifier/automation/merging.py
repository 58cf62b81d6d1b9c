"""Puts a linear relation between sums or means under one binder, and proves it at a point."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from verifier.automation.algebra import (
    atoms_of,
    is_card,
    term_of,
)
from verifier.automation.almost_surely import Draw, draw
from verifier.automation.context import Context, Level
from verifier.automation.linearity import DEEPEST, VALUE, combination, extended, kind_of, related, whole
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, card, equal, forall, indicator, member
from verifier.logic.terms import Term, free_variables, make, subterms


def merges(
    difference: Polynomial, relation: str, context: Context, neatly: bool, level: Level = Level.BINDERS
) -> Iterator[list[Theorem]]:
    """Facts that give `0 relation difference`, from a proof at one point of a domain that its sums or means share.

    A merge is neat when it leaves no other sum or mean outside, except those that also occur as constants inside.
    """
    if len(context.points) >= DEEPEST:
        return
    for chosen in [atoms for atoms, neat in context.foremost(_choices(difference)) if neat == neatly]:
        facts = None
        with context.limited():
            facts = merge(difference, chosen, relation, context, level)
        if facts:
            yield facts


def _nested(difference: Polynomial) -> set[Term]:
    return {part for atom in atoms_of(difference) for part in subterms(*atom.args)}


def _choices(difference: Polynomial) -> Iterator[tuple[list[Term], bool]]:
    """Sets of atoms to merge. An atom that occurs inside another is first tried as a constant."""
    atoms = [atom for atom in atoms_of(difference) if atom.op in ("sum", "mean")]
    nested = _nested(difference)
    outer = [atom for atom in atoms if atom not in nested]
    groups: dict[tuple[Term, ...], None] = {}
    for pool in (outer, atoms):
        for atom in pool:
            alike = [
                each for each in pool if each.op == atom.op and each.args[1].type.args[0] is atom.args[1].type.args[0]
            ]
            if atom.op == "sum" and all(each.args[0].type is atom.args[0].type for each in alike):
                groups[tuple(alike)] = None
            groups[tuple(each for each in alike if each.args[0] is atom.args[0])] = None
    for group in sorted(groups, key=lambda each: (any(atom in nested for atom in each), -len(each))):
        if len(group) > 1 or not is_card(group[0]):
            yield list(group), all(atom in group or is_card(atom) for atom in outer)


def merge(
    difference: Polynomial, chosen: list[Term], relation: str, context: Context, level: Level
) -> list[Theorem] | None:
    coefficients: dict[Term, Polynomial] = {}
    constant: Polynomial = {}
    nested = _nested(difference)
    for monomial, coefficient in difference.items():
        inside = [atom for atom in monomial if atom in chosen]
        inside = [atom for atom in inside if not is_card(atom)] or inside[:1]
        if len(inside) > 1:
            inside = [atom for atom in inside if atom not in nested]
        if len(inside) == 1:
            at_index = monomial.index(inside[0])
            coefficients.setdefault(inside[0], {})[monomial[:at_index] + monomial[at_index + 1 :]] = coefficient
        else:
            constant[monomial] = coefficient
    if not coefficients:
        return None
    domains = list(dict.fromkeys(atom.args[0] for atom in coefficients))
    domain = next((each for each in domains if each.op == "universe"), None) or reduce(_union, domains)
    at = draw(domain, [atom.args[1] for atom in coefficients], context)

    def body(atom: Term) -> Term:
        value = apply(atom.args[1], at.point)
        return value if atom.args[0] is domain else make("mul", indicator(member(at.point, atom.args[0])), value)

    summands = [(term_of(coefficient), body(atom)) for atom, coefficient in coefficients.items()]
    for extra in _spread(constant, at, apart=_settles_itself(constant, relation, context)):
        combined = reduce(lambda rest, each: make("add", make("mul", *each), rest), [*summands, *extra], ZERO)
        for weaker in [relation, "le"] if relation == "lt" else [relation]:
            pointwise = at.context.prove(make(weaker, ZERO, combined), level)
            linear = pointwise and combination(at, [*summands, *extra])
            if linear:
                facts = [related(at, weaker, ZERO, combined, pointwise), *linear[1]]
                facts += [extended(atom, domain, context) for atom in coefficients if atom.args[0] is not domain]
                if weaker != relation and kind_of(at) == "sum":
                    facts += _strict_somewhere(at, combined)
                return [fact for fact in facts if fact]
    return None


def _settles_itself(constant: Polynomial, relation: str, context: Context) -> bool:
    """Whether the terms outside the sums are an inequality of their own, as the first terms of both sides are."""
    has_two_sides = relation == "le" and len({value > 0 for value in constant.values()}) == 2
    claim = make("le", ZERO, term_of(constant))
    return has_two_sides and not context.is_refuted(claim) and bool(context.prove(claim))


def _strict_somewhere(at: Draw, body: Term) -> list[Theorem | None]:
    """A sum of terms that are not negative is at least its term at each point that a fact names."""
    context = at.outer
    named = [var for var in free_variables(reversed(list(context.facts))) if var.type is at.point.type]
    laws = [context.laws.saying(make("le", VALUE, whole(at, body)), _elsewhere(at, body, var)) for var in named]
    return [context.detach(law) for found in context.foremost(laws, 3) for law in found]


def _elsewhere(at: Draw, body: Term, point: Term) -> Term:
    return forall(at.point, at.domain, make("or", equal(at.point, point), make("le", ZERO, body)))


def _union(a: Term, b: Term) -> Term:
    return make("union", a, b)


def _spread(constant: Polynomial, at: Draw, apart: bool) -> Iterator[list[tuple[Term, Term]]]:
    """Ways to share a constant among the points. If it may stand `apart`, the first is to leave it out."""
    if not constant:
        yield []
    elif kind_of(at) == "mean":
        yield [(term_of(constant), ONE)]
    else:
        count = at.domain.args[1] if at.domain.op == "range" and at.domain.args[0] is ONE else card(at.domain)
        if all(count in monomial for monomial in constant):
            shares = {m[: m.index(count)] + m[m.index(count) + 1 :]: c for m, c in constant.items()}
            yield [(term_of(shares), ONE)]
        else:
            if apart:
                yield []
            yield [(make("mul", term_of(constant), make("inv", card(at.domain))), ONE)]
