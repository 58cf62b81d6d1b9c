"""The laws of sums, products and means at the terms of a theory."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, permutations

from verifier.automation.algebra import (
    BINDERS,
    atoms_of,
    conjuncts,
    event_of,
    fingerprint,
    gap,
    is_card,
    is_certainty,
    is_comparison,
    mentions,
    polynomial,
    product,
    shifted,
    surface,
    term_of,
    total,
    whole_gap,
    with_replaced,
)
from verifier.kernel.polynomial import Polynomial, is_indicator, plus, times
from verifier.kernel.smtlib import guarded_polynomial
from verifier.logic.forms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    apply,
    card,
    divide,
    equal,
    fresh,
    implies,
    indicator,
    member,
    minus,
    universe,
)
from verifier.logic.terms import Term, abstract, make, variable
from verifier.teaching.moves.arithmetic import at_most
from verifier.teaching.moves.theory import Theory

MOST_TERMS = 12  # that are written out, or split off
MOST_COMPARED = 12

AtAPoint = Callable[[Term, Sequence[Term]], bool]  # whether a claim follows, given some more facts


def _point(atom: Term) -> Term:
    """The same variable for all terms at one depth, so that equal bodies get equal forms."""
    return fresh(atom.args[1].type.args[0], atom, name="at")


def _joined(op: str, parts: Sequence[Term]) -> Term:
    return total(parts) if op == "sum" else product(parts)


def with_body_multiplied_out(atom: Term) -> Term:
    point = _point(atom)
    return make(atom.op, atom.args[0], abstract(point, term_of(polynomial(apply(atom.args[1], point)))))


def splits(theory: Theory) -> Iterator[Term]:
    """A short range written out, the end terms by which two ranges differ, and a mean by its distribution."""
    ranged = [each for each in theory.having("sum", "prod") if each.args[0].op == "range"]
    for atom in ranged:
        (low, high), body = atom.args[0].args, atom.args[1]
        yield implies(make("lt", high, low), equal(atom, _joined(atom.op, [])))
        if (length := whole_gap(low, high)) is not None and length < MOST_TERMS:
            yield equal(atom, _joined(atom.op, [apply(body, shifted(low, each)) for each in range(length + 1)]))
    for whole, part in permutations(ranged, 2):
        if whole.op == part.op and _has_same_body(whole, part):
            yield from _difference(whole, part, ranged)
    for mean in theory.having("mean"):
        yield from (equal(mean, value) for value in _by_distribution(*mean.args))


def _has_same_body(one: Term, other: Term) -> bool:
    point = variable("i#same", one.args[0].type.args[0])
    return fingerprint(apply(one.args[1], point)) == fingerprint(apply(other.args[1], point))


def _difference(whole: Term, part: Term, others: Sequence[Term]) -> Iterator[Term]:
    (low, high), (start, end) = whole.args[0].args, part.args[0].args
    before, after = whole_gap(low, start), whole_gap(end, high)
    inside = at_most(start, shifted(end, 1))
    if before is not None and after is not None and min(before, after) >= 0 and before + after <= MOST_TERMS:
        points = [*(shifted(low, each) for each in range(before)), *(shifted(end, 1 + each) for each in range(after))]
        yield implies(inside, equal(whole, _joined(whole.op, [part, *(apply(whole.args[1], each) for each in points)])))
    elif before == 0:
        for rest in [each for each in others if each.op == whole.op and _has_same_body(each, whole)]:
            if (whole_gap(end, rest.args[0].args[0]), whole_gap(rest.args[0].args[1], high)) == (1, 0):
                yield implies(make("and", inside, at_most(end, high)), equal(whole, _joined(whole.op, [part, rest])))


def _by_distribution(dist: Term, body: Term) -> Iterator[Term]:
    point = fresh(dist.type.args[0], dist, body)
    if dist.op == "uniform":
        yield divide(make("sum", dist.args[0], body), card(dist.args[0]))
    elif dist.op == "weighted":
        yield make("sum", dist.args[0], abstract(point, make("mul", apply(dist.args[1], point), apply(body, point))))
    elif dist.op == "bernoulli":
        chance = dist.args[0]
        yield total([make("mul", chance, apply(body, ONE)), make("mul", minus(ONE, chance), apply(body, ZERO))])


def linearity(theory: Theory) -> Iterator[Term]:
    """Each sum or mean as a combination of those of monomials. For events, that is inclusion and exclusion."""
    for atom in theory.having("sum", "mean"):
        point, domain = _point(atom), atom.args[0]
        body = apply(atom.args[1], point)
        if atom.op == "sum" and domain.op != "range":
            body, domain = make("mul", indicator(member(point, domain)), body), universe(point.type)
        expanded = guarded_polynomial(body)
        events = {each: _chance(each.args[0]) for each in atoms_of(expanded) if is_indicator(each)}
        parts = []
        for monomial, coefficient in with_replaced(expanded, events).items():
            fixed = term_of({tuple(each for each in monomial if not mentions(each, point)): coefficient})
            moving = product(each for each in monomial if mentions(each, point))
            parts.append(make("mul", fixed, _aggregate(atom.op, domain, point, moving)))
        yield equal(atom, total(parts))
    for one, other in combinations([each for each in theory.having("sum", "prod") if each.args[0].op == "range"], 2):
        (low, high), (start, end), point = one.args[0].args, other.args[0].args, _point(one)
        if one.op == other.op and gap(low, high) == gap(start, end):
            for moved in (total([point, minus(start, low)]), minus(total([low, end]), point)):
                ours, theirs = apply(one.args[1], point), theory.standard(apply(other.args[1], moved))
                yield from [equal(one, other)] if fingerprint(ours) == fingerprint(theirs) else ()


def _aggregate(op: str, domain: Term, point: Term, body: Term) -> Term:
    if body is ONE and op == "mean":
        return ONE
    if body is ONE and domain.op == "range":
        return make("ite", at_most(*domain.args), shifted(minus(*domain.args[::-1]), 1), ZERO)
    if op == "mean" and body.op == "sum" and not mentions(body.args[0], point):
        index = fresh(body.args[1].type.args[0], body, point)
        return make("sum", body.args[0], abstract(index, make(op, domain, abstract(point, apply(body.args[1], index)))))
    return make(op, domain, abstract(point, body))


def _chance(event: Term) -> Polynomial:
    """The indicator of an event, as a polynomial in those of its simplest parts."""
    op, one = event.op, Polynomial({(): 1})
    if event in (TRUE, FALSE):
        return one if event is TRUE else {}
    if op in ("not", "lt"):
        return plus(one, _chance(event.args[0] if op == "not" else at_most(*event.args[::-1])), -1)
    if op in ("and", "or", "implies"):
        a, b = map(_chance, event.args)
        both = times(a, b)
        return both if op == "and" else plus(plus(a, b), both, -1) if op == "or" else plus(plus(one, a, -1), both)
    return {(indicator(event),): 1}


def bounds(theory: Theory) -> Iterator[Term]:
    for atom in theory.having("sum", "mean"):
        if is_card(atom) or event_of(atom):
            yield at_most(ZERO, atom) if atom.op == "sum" else make("and", at_most(ZERO, atom), at_most(atom, ONE))


def comparisons(theory: Theory, holds: AtAPoint, *, with_pairs: bool) -> Iterator[Term]:
    """Relations between sums or means that hold because they do at each point: the claim's own, or those of pairs."""

    def is_pointwise(claim: Term) -> bool:
        found = _at_a_point(claim, theory.facts)
        return found is not None and holds(*found)

    own = [each for each in surface(theory.claim) if is_comparison(each) and is_pointwise(each)]
    yield from own
    if theory.claim in own or is_certainty(theory.claim) or not with_pairs:
        return
    atoms = [each for each in surface(theory.claim) if each.op in BINDERS]
    facts = [
        part for fact in theory.facts for part in conjuncts(fact) if is_comparison(part) and not is_certainty(part)
    ]
    stated = [each for fact in facts for each in surface(fact) if each.op in BINDERS]
    pairs = dict.fromkeys(pair for one in atoms for other in (*atoms, *stated) for pair in ((one, other), (other, one)))
    alike = [(a, b) for a, b in pairs if a is not b and a.op == b.op and bool(event_of(a)) == bool(event_of(b))]
    yield from filter(is_pointwise, [make("eq" if a.op == "prod" else "le", a, b) for a, b in alike[:MOST_COMPARED]])
    yield from filter(is_pointwise, [at_most(ZERO, each) for each in atoms if not event_of(each)])


def _at_a_point(comparison: Term, facts: Sequence[Term]) -> tuple[Term, list[Term]] | None:
    """What the comparison says of one point, if it is linear in aggregates of one kind, and what is known there."""
    difference = gap(*comparison.args)
    atoms = [each for each in atoms_of(difference) if each.op in BINDERS]
    outer = [each for each in atoms if not any(each in surface(apply(it.args[1], _point(it))) for it in atoms)]
    if not outer or any(each.op != outer[0].op or each.args[0].type is not outer[0].args[0].type for each in outer):
        return None
    op, domains = outer[0].op, list(dict.fromkeys(each.args[0] for each in outer))
    counts = {sum(map(monomial.count, outer)) for monomial in difference}
    is_linear = counts <= ({0, 1} if op == "mean" else {1}) and (op == "sum" or len(domains) == 1)
    if not is_linear or (op == "prod" and (comparison.op != "eq" or set(comparison.args) != set(outer))):
        return None
    point = fresh(outer[0].args[1].type.args[0], comparison, *facts, name="at")

    def value(atom: Term) -> Polynomial:
        weight = ONE if len(domains) == 1 else indicator(member(point, atom.args[0]))
        return polynomial(make("mul", weight, apply(atom.args[1], point)))

    certain = [part.args[0] for fact in facts for part in conjuncts(fact) if is_certainty(part)]
    known = [apply(each.args[1], point).args[0] for each in certain if op == "mean" and each.args[0] is domains[0]]
    if op != "mean":
        known.append(member(point, reduce(lambda a, b: make("union", a, b), domains)))
    return make(comparison.op, ZERO, term_of(with_replaced(difference, {each: value(each) for each in outer}))), known
