"""Linearity of sums and means, in both directions: split one into monomials, or merge several under one binder.

Nothing is rewritten. Each function returns facts for z3 about the terms as they stand.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from verifier.automation.algebra import (
    atoms_of,
    factors,
    is_card,
    mentions,
    monomial_order,
    product,
    term_of,
    with_replaced,
)
from verifier.automation.almost_surely import Draw, draw, with_known_length
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.kernel.polynomial import Monomial, Polynomial, expand, plus, times
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, card, equal, indicator, member, negation, universe
from verifier.logic.terms import Term, abstract, make, subterms

MOST_MONOMIALS = 12
DEEPEST = 6  # points
BY_DISTRIBUTION = {
    "uniform": "uniform_mean",
    "weighted": "weighted_mean",
    "bernoulli": "bernoulli_mean",
    "law": "law_mean",
    "joint": "joint_mean",
}


@dataclass(frozen=True)
class Form:
    """A polynomial, with the facts from which z3 sees that it equals the term it came from."""

    polynomial: Polynomial
    facts: tuple[Theorem, ...] = ()


def normal(term: Term, context: Context) -> Form:
    """Multiplies out, and takes sums and fixed factors out of every sum and mean."""
    facts: list[Theorem] = []

    def is_fixed(formula: Term) -> bool:
        return context.inside and not mentions(formula, context.points[-1])

    def event(formula: Term) -> Polynomial:
        op, args = formula.op, formula.args
        if op == "not":
            return plus({(): 1}, event(args[0]), -1)
        if op == "and":
            return times(*map(event, args))
        if op in ("or", "implies") and any(map(is_fixed, args)):
            return event(negation(make("and", negation(args[0]) if op == "or" else args[0], negation(args[1]))))
        return {"true": {(): 1}, "false": {}}.get(op, {(indicator(formula),): 1})

    def part(each: Term) -> Polynomial:
        expanded = expand(each, part)
        if expanded is not None:
            return expanded
        if each.op in ("sum", "mean") and len(context.points) < DEEPEST:
            form = context.remembered(("normal", each), lambda: _split(each, context))
            facts.extend(form.facts)
            return form.polynomial
        if each.op == "ite" and (
            ZERO in each.args or each.args[1].op == each.args[2].op == "num" or is_fixed(each.args[0])
        ):
            otherwise = part(each.args[2])
            return plus(otherwise, times(event(each.args[0]), plus(part(each.args[1]), otherwise, -1)))
        return {(each,): 1}

    return Form(part(term), tuple(dict.fromkeys(facts)))


def _split(atom: Term, context: Context) -> Form:
    if unfolded := _unfolded(atom, context):
        return continued(atom, [unfolded], unfolded.claim.args[1], context)
    whole = Form({(atom,): 1})
    domain, function = atom.args
    if is_card(atom):
        return whole
    at = draw(domain, [function], context)
    body = apply(function, at.point)
    if (plain := with_known_length(body, at)) is not body and (
        same := _congruent(at, body, plain, list(at.context.facts.values()))
    ):
        return continued(atom, [same], make("mean", domain, abstract(at.point, plain)), context)
    inner = normal(body, at.context)
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in inner.polynomial.items():
        moving = tuple(each for each in monomial if mentions(each, at.point))
        groups.setdefault(moving, {})[tuple(each for each in monomial if each not in moving)] = coefficient
    ordered = sorted(groups, key=monomial_order)
    summands = [(term_of(groups[moving]), product(moving)) for moving in ordered]
    if summands == [(ONE, body)] or len(summands) > MOST_MONOMIALS:
        return whole
    combined = _combination(at, summands)
    same = combined and _congruent(at, body, combined[0], inner.facts)
    if not combined or not same:
        return whole
    result: Polynomial = {}
    for moving in ordered:
        piece = make(atom.op, domain, abstract(at.point, product(moving)))
        result = plus(result, times(groups[moving], {(piece,) if moving or atom.op == "sum" else (): 1}))
    return _summed_up(atom, result, [same, *combined[1]], context) or whole


def continued(atom: Term, facts: Sequence[Theorem], term: Term, context: Context) -> Form:
    """The normal form of a term, as a form of the atom that the facts say it equals."""
    form = normal(term, context)
    return _summed_up(atom, form.polynomial, [*facts, *form.facts], context) or Form({(atom,): 1}, tuple(facts))


def _summed_up(atom: Term, result: Polynomial, facts: Sequence[Theorem], context: Context) -> Form | None:
    equation = _equation(facts, atom, term_of(result), context)
    return equation and Form(result, (equation,))


def _equation(facts: Sequence[Theorem], left: Term, right: Term, context: Context) -> Theorem | None:
    for mode in ("linear", "nonlinear", "algebraic"):
        if isinstance(answer := context.ask(facts, equal(left, right), mode), Theorem):
            return answer
    return None


def _unfolded(atom: Term, context: Context) -> Theorem | None:
    """An equation that takes the atom to one over a plainer domain."""
    domain, function = atom.args
    law = BY_DISTRIBUTION.get(domain.op) if atom.op == "mean" else "sum_filter" if domain.op == "filter" else None
    if atom.op == "sum" and domain.op == "universe" and domain.data.kind in ("Bool", "Pair"):
        theorem = context.apply(f"sum_over_{domain.data.kind.lower()}s", function)
        return theorem if theorem and theorem.claim.args[0] is atom else None
    if not law:
        return None
    if domain.op == "filter" and not context.prove(make("finite", domain.args[0])):
        return None
    theorem = context.apply(law, *domain.args, function, level=Level.BINDERS)
    parts = list(parts_of(theorem)) if theorem else []
    for part in parts:
        context.search.proved.setdefault(part.claim, []).append(part)
    return next((part for part in parts if part.claim.op == "eq" and part.claim.args[0] is atom), None)


def _kind(at: Draw) -> str:
    return "sum" if at.domain.type.kind == "Set" else "mean"


def _combination(at: Draw, summands: Sequence[tuple[Term, Term]]) -> tuple[Term, list[Theorem]] | None:
    """The body c1 * f1(x) + c2 * f2(x) + ..., with facts that give its sum or mean from those of the f's."""
    context, kind = at.outer, _kind(at)
    body = ZERO
    facts = [context.apply(f"{kind}_constant", at.domain, ZERO)]
    for coefficient, summand in summands:
        functions = abstract(at.point, summand), abstract(at.point, body)
        previous = part_with("integrable", facts[-1])
        if kind == "mean" and not mentions(summand, at.point):
            facts.append(context.apply("mean_constant", at.domain, summand))
        facts.append(
            context.apply(f"{kind}_linear", at.domain, coefficient, *functions, using=[*filter(None, [previous])])
        )
        if not facts[-1]:
            return None
        body = make("add", make("mul", coefficient, summand), body)
    if integrable := part_with("integrable", facts[-1]):
        context.search.proved.setdefault(integrable.claim, []).append(integrable)
    return body, [fact for fact in facts if fact]


def _congruent(at: Draw, left: Term, right: Term, facts: Sequence[Theorem]) -> Theorem | None:
    return related(at, "eq", left, right, _equation(facts, left, right, at.context))


def related(at: Draw, relation: str, left: Term, right: Term, pointwise: Theorem | None) -> Theorem | None:
    """From a relation between two bodies at the draw, the same relation between their sums or means."""
    lifted = at.lifted(pointwise)
    law = f"{_kind(at)}_" + {"eq": "congruent", "le": "monotone", "lt": "strictly_monotone"}[relation]
    return lifted and at.outer.apply(
        law, at.domain, abstract(at.point, left), abstract(at.point, right), using=[lifted]
    )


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
        steps.append(_congruent(at, body, pushed, facts))
    law = {"sum sum": "sum_swap", "mean sum": "mean_of_sum", "sum mean": "sum_of_means", "mean mean": "mean_swap"}
    arguments = at.domain, inner.args[0], abstract(at.point, family)
    swap = part_with("eq", context.apply(law[f"{_kind(at)} {inner.op}"], *arguments, level=Level.BINDERS))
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
    if atom.op != "sum" or atom.args[1].op != "lam" or atom.args[1].args[0].op not in ("sum", "mean"):
        return None
    at = draw(atom.args[0], [atom.args[1]], context)
    body, steps = apply(atom.args[1], at.point), []
    if inner := _as_mean(body, dist, at.context):
        steps, body = [related(at, "eq", body, inner.claim.args[1], inner)], inner.claim.args[1]
    if body.op != "mean" or body.args[0] is not dist:
        return None
    swap = context.apply("sum_of_means", at.domain, dist, abstract(at.point, body.args[1]))
    return swap and context.follows([swap, *filter(None, steps)], equal(atom, swap.claim.args[1]))


def extended(atom: Term, larger: Term, context: Context) -> Theorem | None:
    return context.apply("sum_extend", atom.args[0], larger, atom.args[1])


def merges(
    difference: Polynomial, relation: str, context: Context, share: float, neatly: bool, level: Level = Level.BINDERS
) -> Iterator[list[Theorem]]:
    """Facts that give `0 relation difference`, from a proof at one point of a domain that its sums or means share.

    A merge is neat when it leaves no other sum or mean outside, except those that also occur as constants inside.
    """
    if len(context.points) >= DEEPEST:
        return
    for chosen, neat in _choices(difference):
        facts = None
        with context.rationed(share):
            facts = _merge(difference, chosen, relation, context, level) if neat == neatly else None
        if facts:
            yield facts


def _choices(difference: Polynomial) -> Iterator[tuple[list[Term], bool]]:
    """Sets of atoms to merge. An atom that occurs inside another is first tried as a constant."""
    atoms = [atom for atom in atoms_of(difference) if atom.op in ("sum", "mean")]
    nested = {part for atom in atoms_of(difference) for part in subterms(*atom.args)}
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
    for group in sorted(groups, key=lambda each: (any(atom in nested for atom in each), -len(each)))[:4]:
        if len(group) > 1 or not is_card(group[0]):
            yield list(group), all(atom in group or is_card(atom) for atom in outer)


def _merge(
    difference: Polynomial, chosen: list[Term], relation: str, context: Context, level: Level
) -> list[Theorem] | None:
    coefficients: dict[Term, Polynomial] = {}
    constant: Polynomial = {}
    for monomial, coefficient in difference.items():
        inside = [atom for atom in monomial if atom in chosen]
        inside = [atom for atom in inside if not is_card(atom)] or inside[:1]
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
    for extra in _spread(constant, at):
        combined = reduce(lambda rest, each: make("add", make("mul", *each), rest), [*summands, *extra], ZERO)
        for weaker in [relation, "le"] if relation == "lt" else [relation]:
            pointwise = at.context.prove(make(weaker, ZERO, combined), level)
            combination = pointwise and _combination(at, [*summands, *extra])
            if combination:
                facts = [related(at, weaker, ZERO, combined, pointwise), *combination[1]]
                facts += [extended(atom, domain, context) for atom in coefficients if atom.args[0] is not domain]
                return [fact for fact in facts if fact]
    return None


def _union(a: Term, b: Term) -> Term:
    return make("union", a, b)


def _spread(constant: Polynomial, at: Draw) -> Iterator[list[tuple[Term, Term]]]:
    """Ways to share a constant among the points."""
    if not constant:
        yield []
    elif _kind(at) == "mean":
        yield [(term_of(constant), ONE)]
    else:
        count = at.domain.args[1] if at.domain.op == "range" and at.domain.args[0] is ONE else card(at.domain)
        if all(count in monomial for monomial in constant):
            shares = {m[: m.index(count)] + m[m.index(count) + 1 :]: c for m, c in constant.items()}
            yield [(term_of(shares), ONE)]
        else:
            yield [(make("mul", term_of(constant), make("inv", card(at.domain))), ONE)]
