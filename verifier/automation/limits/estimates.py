"""What can stand for a term that has no law of its own: equal terms, and bounds that the facts give."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.automation.algebra import (
    INTEGRAL_PARTS,
    atoms_of,
    gap,
    has_binder,
    is_comparison,
    operators,
    polynomial,
    quotient,
    surface,
    term_of,
    total,
)
from verifier.automation.context import Level
from verifier.automation.limits import tails, values
from verifier.automation.limits.motion import EVENTUALLY, TENDS, VALUE, Motion, remembered, signed
from verifier.automation.linearity import normal
from verifier.automation.problem import Problem
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, literal_power, plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import MINUS_ONE, ONE, ZERO, absolute, divide, equal, minus, negation
from verifier.logic.terms import Term, make

MOST_BOUNDS = 8


def equal_forms(motion: Motion, atom: Term) -> Iterator[tuple[Term, Theorem]]:
    """Other terms, each with the theorem that it is eventually the atom."""
    for other, same in _equal_forms(motion, atom):
        if same:
            yield other, same


def _equal_forms(motion: Motion, atom: Term) -> Iterator[tuple[Term, Theorem | None]]:
    if atom.op == "pow" and motion.moves(atom.args[1]):
        other = make("exp", make("mul", atom.args[1], make("log", atom.args[0])))
        yield other, motion.derive(motion.claim(EVENTUALLY, equal(other, atom)), tails.positive(motion, atom.args[0]))
        for value in (ONE, MINUS_ONE) if atom.args[0] is MINUS_ONE else ():  # the exponent may be always even, or odd
            yield value, motion.derive(motion.claim(EVENTUALLY, equal(value, atom)))
    elif atom.op == "ite":
        for test, branch in ((atom.args[0], atom.args[1]), (negation(atom.args[0]), atom.args[2])):
            taken = tails.holds(motion, test)
            yield branch, taken and tails.at_a_point(motion, equal(branch, atom), [taken])
    elif atom in motion.opaque(atom):
        for other, is_equal in _compared(motion, atom) or ():
            yield other, compared(motion, equal(other, atom)) if is_equal else None
        yield from _solved(motion, atom)
        if atom.op == "sum":
            yield _in_closed_form(motion, atom)
        if atom.op == "defined" and INTEGRAL_PARTS.isdisjoint(operators(atom.args[0])):
            same = rules.unfold(atom, atom.data)
            yield same.claim.args[1], tails.lifted(motion, same)


def _in_closed_form(motion: Motion, total_: Term) -> tuple[Term, Theorem | None]:
    supports = tails.known(motion, total_)
    context = tails.supposing(motion, supports)
    form = normal(total_, context)
    other = term_of(form.polynomial)
    same = None if total_ in surface(other) else context.follows(form.facts, equal(other, total_))
    return other, same and tails.lifted(motion, same, supports)


def _solved(motion: Motion, atom: Term) -> Iterator[tuple[Term, Theorem | None]]:
    """From a limit of k * atom + r, as that of a(n) / n."""
    for body in _stated_bodies(motion):
        split = _split(polynomial(body), atom) if body is not atom else None
        if split and all(_is_stated(motion, each) for part in split for each in motion.opaque(part)):
            slope, rest = split
            other = divide(body if rest is ZERO else minus(body, rest), slope)
            divisors = [slope, *(part.args[0] for part in surface(body) if part.op == "inv")]
            nonzero = [tails.holds(motion, negation(equal(each, ZERO))) for each in divisors]
            yield other, tails.at_a_point(motion, equal(other, atom), nonzero)


def _is_stated(motion: Motion, atom: Term) -> bool:
    return bool(values.known(motion, atom) or values.its_lim(motion, atom))


def _stated_bodies(motion: Motion) -> list[Term]:
    return [motion.body(fact) for fact in values.stated_limits(motion) if fact.claim.args[2] is motion.way]


def _split(whole: Polynomial, *factors: Term) -> tuple[Term, Term] | None:
    """k and r, if the polynomial is k times the factors, plus r. The factors are copies of one atom."""
    atom, slope = factors[0], term_of(quotient(whole, factors))
    rest = term_of({monomial: c for monomial, c in whole.items() if monomial.count(atom) < len(factors)})
    return None if slope is ZERO or atom in surface(slope) + surface(rest) else (slope, rest)


@remembered
def _compared(motion: Motion, term: Term) -> list[tuple[Term, bool]] | None:
    """Each tractable term that the facts and rules compare with an opaque one, and whether by an equation."""
    own, context = motion.opaque(term), tails.supposing(motion, tails.known(motion, term))
    problem = Problem(context, [make("le", term, ONE)])
    problem.saturate()
    found: dict[tuple[Term, bool], None] = {}
    for comparison in (each for each in problem.atoms() if is_comparison(each) and motion.opaque(each)):
        difference = gap(*comparison.args)
        for atom in (each for each in atoms_of(difference) if motion.opaque(each)):
            power = max(monomial.count(atom) for monomial in difference)
            if power <= 2 and (split := _split(difference, *[atom] * power)):
                slope, rest = split
                other = term_of(plus({}, polynomial(divide(rest, slope)), -1))
                if all(each not in own and _is_stated(motion, each) for each in motion.opaque(other)):
                    is_equal = comparison.op == "eq" and atom is term and power == 1
                    found[other if power == 1 else make("sqrt", absolute(other)), is_equal] = None
    return sorted(found, key=lambda each: not motion.moves(each[0]))[:MOST_BOUNDS]


def bounds(motion: Motion, term: Term) -> list[Term]:
    """Terms that may bound it, the moving ones first."""
    own = set(motion.opaque(term))
    related = [body for body in _stated_bodies(motion) if body is not term and not own.isdisjoint(surface(body))]
    roots = [make("sqrt", body) for body in related if literal_power(body) == 2]
    return list(dict.fromkeys([*(other for other, _ in _compared(motion, term) or ()), *related, *roots]))


def compared(motion: Motion, claim: Term) -> Theorem | None:
    """An inequality that should follow at each late point, without finding any limit."""
    level = Level.BINDERS if has_binder(claim) else Level.GROUND
    with motion.outer.limited():
        return tails.at_a_point(motion, claim, tails.known(motion, claim), level)
    return None


def squeezed(motion: Motion, term: Term, value: Term | None) -> values.Limit | None:
    """The term is no further from its limit than all its bounds together are from theirs."""
    if not motion.opaque(term):
        return None
    measured = minus(term, value) if value and value is not VALUE and value.args else term
    limits = {other: found for other in bounds(motion, measured) if (found := values.limit(motion, other))}
    for other, found in limits.items():
        if found.sign and (above := compared(motion, make("le", signed(other, found.sign), signed(term, found.sign)))):
            return values.infinite(motion, term, found.sign, found.theorem, above)
    finite = {other: found.value for other, found in limits.items() if not found.sign}
    errors = [absolute(minus(other, limit)) for other, limit in finite.items() if motion.moves(other)]
    vanishing = values.tending(motion, motion.claim(TENDS, error := total(errors), value=ZERO)) if errors else None
    for guess in (
        ([value] if value and value is not VALUE else dict.fromkeys([*finite.values(), ZERO])) if vanishing else ()
    ):
        close = compared(motion, make("le", absolute(minus(term, guess)), error))
        if theorem := motion.derive(motion.claim(TENDS, term, value=guess), vanishing, close):
            return values.Limit(theorem)
    return None


def sizes(motion: Motion, term: Term) -> list[Term]:
    """Terms that may be at least as large in absolute value: each bound alone, and then all of them together."""
    others = [each for each in bounds(motion, term) if each is not ZERO]
    together = [total(map(absolute, others))] if len(others) > 1 else []
    return list(dict.fromkeys([*others, ONE, *together]))


def multiples(motion: Motion, small: Term, large: Term) -> list[Term]:
    """Terms that may lie between the two: the bounds on the first, and multiples of the second that occur in facts."""
    if not motion.opaque(small):
        return []
    compared_ = [part for formula in tails.instances_at_the_point(motion) for part in surface(formula)]
    compared_ += [part for each in tails.known(motion, small) for part in surface(motion.body(each))]
    sides = [each.args[1] for each in compared_ if each.op in ("le", "lt") and small in surface(each.args[0])]
    return [each for each in dict.fromkeys([*sides, *bounds(motion, small)]) if each not in (small, large, ZERO)]
