"""The leading term of an expression, as a factor c and a scale L such that the expression over exp(L) tends to c.

Scales add under products, and two of them are compared by the limit of their difference, which is a simpler problem.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from verifier.automation.algebra import atoms_of, gap, polynomial, product, term_of
from verifier.automation.limits import cancellation, composition, estimates, tails, values
from verifier.automation.limits.constants import plainest
from verifier.automation.limits.motion import BIG_O, EVENTUALLY, TENDS, VALUE, Motion, remembered, signed
from verifier.automation.rules.patterns import unknown
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import MINUS_ONE, ONE, ZERO, absolute, divide, equal, minus
from verifier.logic.terms import Term, make, number
from verifier.logic.types import REAL

_SCALE = unknown("scale", REAL)


class Growth(Struct, frozen=True):
    theorem: Theorem
    term: Term
    scale: Term
    factor: Term | None  # None if only bigO(term, exp(scale)) is known

    @property
    def is_sharp(self) -> bool:
        return self.factor not in (None, ZERO)


def exact(motion: Motion, term: Term, *given: Theorem | None, scale: Term = _SCALE) -> Growth | None:
    wanted = motion.claim(TENDS, divide(term, make("exp", scale)), value=VALUE)
    theorem = values.tidied(motion, motion.derive(wanted, *given))
    if not theorem or (body := motion.body(theorem)).args[:1] != (term,):
        return None
    return Growth(theorem, term, body.args[1].args[0].args[0], theorem.claim.args[4])


def bound(motion: Motion, term: Term, *given: Theorem | None, scale: Term = _SCALE) -> Growth | None:
    theorem = motion.derive(motion.claim(BIG_O, term, make("exp", scale)), *given)
    return Growth(theorem, term, motion.body(theorem, 1).args[0], None) if theorem else None


def as_bound(motion: Motion, found: Growth | None) -> Theorem | None:
    if found and found.factor:
        found = bound(motion, found.term, found.theorem, scale=found.scale)
    return found.theorem if found else None


def restated(motion: Motion, found: Growth | None, term: Term, *using: Theorem | None) -> Growth | None:
    """For a term that the given eventual facts show to be equal."""
    if not found or found.term is term:
        return found
    same = tails.at_a_point(motion, equal(found.term, term), using)
    return (exact if found.factor else bound)(motion, term, found.theorem, same, scale=found.scale)


def below(motion: Motion, term: Term, comparison: Theorem | None) -> Growth | None:
    """From bigO(term, g), and the growth of g."""
    larger = comparison and growth(motion, motion.body(comparison, 1))
    return bound(motion, term, comparison, as_bound(motion, larger), scale=larger.scale) if larger else None


def limit_from_growth(motion: Motion, term: Term) -> values.Limit | None:
    found = growth(motion, term)
    size = found and excess(motion, ZERO, found.scale)
    if not found or not size:
        return None
    if size.sign <= 0:
        level = at_scale(motion, found, ZERO)
        return values.finite(motion, term, level.theorem) if level and level.factor else None
    sign = values.sign_of(motion, found.factor or ZERO)
    large = values.restated(motion, size, found.scale, 1) if sign else None
    return large and values.infinite(motion, term, sign, found.theorem, large.theorem)


def excess(motion: Motion, scale: Term, other: Term) -> values.Limit | None:
    """The limit of other - scale."""
    difference = term_of(gap(scale, other))
    return _against_its_logarithm(motion, difference) or values.limit(motion, difference)


@remembered
def _against_its_logarithm(motion: Motion, difference: Term) -> values.Limit | None:
    """For y - log(... log(y)), where comparing the scales of the two would never end."""
    terms = polynomial(difference)
    if sorted(terms.values()) != [-1, 1] or any(len(monomial) != 1 for monomial in terms):
        return None
    for large, small in (atoms_of(terms), atoms_of(terms)[::-1]):
        chain = [small]
        while chain[0].op == "log" and chain[0] is not large:
            chain.insert(0, chain[0].args[0])
        start = values.limit(motion, large) if chain[0] is large else None
        found = None
        for lower in chain[1:] if start and start.sign > 0 else ():
            level = values.limit(motion, lower.args[0])
            step = values.infinite(motion, minus(lower.args[0], lower), 1, level.theorem if level else None)
            if found and step:
                whole = make("add", motion.body(found.theorem), motion.body(step.theorem))
                step = values.infinite(motion, whole, 1, found.theorem, step.theorem)
            if not (found := step):
                return None
        if found:
            return values.restated(motion, found, difference, int(terms[large,]))
    return None


def at_scale(motion: Motion, found: Growth, scale: Term) -> Growth | None:
    """At a scale that is no smaller."""
    if found.scale is scale:
        return found
    if found.factor and not gap(found.scale, scale):
        return exact(motion, found.term, found.theorem, motion.identity(found.scale, scale), scale=scale)
    more = excess(motion, found.scale, scale)
    if more and more.sign >= 0 and (more.sign or found.factor):
        split = motion.identity(scale, make("add", found.scale, motion.body(more.theorem)))
        theorem = as_bound(motion, found) if more.sign else found.theorem
        return exact(motion, found.term, theorem, more.theorem, split, scale=scale)
    margin = term_of(gap(more.value, ONE)) if more and not more.sign and gap(found.scale, scale) else ZERO
    smaller = None if more and more.sign else tails.holds(motion, make("le", found.scale, make("add", scale, margin)))
    return bound(motion, found.term, as_bound(motion, found), smaller, scale=scale) if smaller else None


@remembered
def growth(motion: Motion, term: Term) -> Growth | None:
    """The first sharp answer, or else the first of any kind."""
    if composition.sides(motion):
        return None
    blunt = None
    for found in filter(None, _candidates(motion, term)):
        if found.is_sharp or values.is_rational(term):
            return found
        blunt = blunt or found
    return blunt


def seed(motion: Motion, found: Growth | None) -> Growth | None:
    """Makes it the answer for its term."""
    if found:
        motion.memo["growth", found.term] = found
    return found


def of_limit(motion: Motion, term: Term, limit: values.Limit | None) -> Growth | None:
    return exact(motion, term, limit.theorem, scale=ZERO) if limit and not limit.sign else None


def _candidates(motion: Motion, term: Term) -> Iterator[Growth | None]:
    if not motion.moves(term):
        yield of_limit(motion, term, values.plain(motion, term))
        return
    if motion.offset and polynomial(term) == polynomial(motion.offset):
        side = composition.side_of(motion, motion.offset)
        yield side and _small(motion, term, side[0])
    if not values.is_rational(term):
        yield from _of_atom(motion, term)
        return
    if motion.opaque(term):
        yield _from_facts(motion, term) or of_limit(motion, term, values.known(motion, term))
    if term.op == "add":
        found = of_sum(motion, term)
        yield cancellation.refined(motion, term) or found if found and found.factor is ZERO else found
    elif term.op == "mul":
        yield of_product(motion, growth(motion, term.args[0]), growth(motion, term.args[1]))
    elif term.op == "inv":
        found = growth(motion, term.args[0])
        yield found and restated(motion, exact(motion, divide(ONE, found.term), found.theorem), term)
    elif (found := growth(motion, term.args[0])) and found.factor:
        yield exact(motion, term, found.theorem)
    elif found:
        yield restated(motion, growth(motion, product([found.term] * (literal_power(term) or 0))), term)


def of_product(motion: Motion, left: Growth | None, right: Growth | None) -> Growth | None:
    if not left or not right:
        return None
    term = make("mul", left.term, right.term)
    if left.factor and right.factor:
        return exact(motion, term, left.theorem, right.theorem)
    found = bound(motion, term, as_bound(motion, left), as_bound(motion, right))
    vanishing = next((each for each in (left, right) if each.factor is ZERO), None)
    other = right if vanishing is left else left
    return (vanishing and exact(motion, term, vanishing.theorem, other.theorem)) or found


def of_sum(motion: Motion, term: Term) -> Growth | None:
    def summands(part: Term) -> list[Term]:
        is_sum = part.op == "add" and motion.moves(part) and part not in motion.remainders
        return [each for arg in part.args for each in summands(arg)] if is_sum else [part]

    def added(part: Term) -> Growth | None:
        if part in aligned:
            return aligned[part]
        left, right = map(added, part.args)
        if left and right and left.factor and right.factor:
            return exact(motion, part, left.theorem, right.theorem, scale=left.scale)
        return left and bound(motion, part, as_bound(motion, left), as_bound(motion, right), scale=left.scale)

    aligned = _aligned(motion, summands(term))
    return added(term) if aligned else None


def _aligned(motion: Motion, terms: Sequence[Term]) -> dict[Term, Growth]:
    """The growth of each at the largest of their scales. Empty if that fails."""
    found = [each for term in terms if (each := growth(motion, term))]
    if len(found) < len(terms):
        return {}
    top = found[0].scale
    for each in found[1:]:
        more = excess(motion, top, each.scale) if gap(top, each.scale) else None
        if (more.sign > 0) if more else gap(top, each.scale) and tails.holds(motion, make("le", top, each.scale)):
            top = each.scale
    raised = {each.term: at for each in found if (at := at_scale(motion, each, top))}
    return raised if len(raised) == len(set(terms)) else {}


def _base(motion: Motion, term: Term, sign: int) -> Growth | None:
    """A term that tends to infinity, with its own logarithm for its scale."""
    large = signed(term, sign)
    motion.bases.add(large)
    limit = values.plain(motion, large)
    positive = motion.derive(motion.claim(EVENTUALLY, make("lt", ZERO, large)), limit.theorem if limit else None)
    found = seed(motion, exact(motion, large, positive, scale=make("log", large)))
    return found if sign > 0 else restated(motion, of_product(motion, growth(motion, MINUS_ONE), found), term)


def _small(motion: Motion, term: Term, sign: int) -> Growth | None:
    """A term that tends to 0 from one side, measured by its reciprocal."""
    small = signed(term_of(polynomial(term)), sign)
    large, positive = divide(ONE, small), tails.positive(motion, small)
    vanishing = values.plain(motion, small)
    grows = values.infinite(motion, large, 1, vanishing.theorem if vanishing else None, positive)
    if not grows:
        return None
    motion.memo["plain", large] = motion.memo["limit", large] = grows
    found = _base(motion, large, 1)
    found = found and exact(motion, divide(ONE, large), found.theorem)
    return restated(motion, found if sign > 0 else of_product(motion, growth(motion, MINUS_ONE), found), term, positive)


def _of_atom(motion: Motion, atom: Term) -> Iterator[Growth | None]:
    op, args = atom.op, atom.args
    if op == "log" and args[0] in motion.bases:
        yield _base(motion, atom, 1)
    if op in ("sqrt", "pow") and not any(map(motion.moves, args[1:])) and (inner := growth(motion, args[0])):
        yield exact(motion, atom, inner.theorem)
    limit = values.plain(motion, atom)
    if limit and not limit.sign and limit.value is not ZERO:
        yield of_limit(motion, atom, limit)
    if op == "exp":
        yield exact(motion, atom, scale=args[0])
    if (limit and not limit.sign) or cancellation.has_expansion(motion, atom):
        yield cancellation.refined(motion, atom)
    if op == "binomial" and (top := values.limit(motion, args[0])):
        yield exact(motion, atom, top.theorem)
    if op == "log":
        yield _of_logarithm(motion, atom)
    for other, same in estimates.equal_forms(motion, atom):
        yield restated(motion, growth(motion, other), atom, same)
    if atom in motion.opaque(atom) or atom is motion.point:
        if cancellation.has_expansion(motion, make("log", atom)):
            yield exact(motion, atom, tails.positive(motion, atom), scale=make("log", atom))
        yield _base(motion, atom, limit.sign) if limit and limit.sign else None
    yield from _bounds_on(motion, atom, limit)


def _of_logarithm(motion: Motion, atom: Term) -> Growth | None:
    inner = growth(motion, atom.args[0])
    inner = inner and at_scale(motion, inner, term_of(polynomial(inner.scale)))
    if inner and inner.scale is atom:  # the argument has just become a base
        return _base(motion, atom, 1)
    outer = inner and growth(motion, inner.scale)
    size = outer and excess(motion, ZERO, outer.scale)
    large = outer and size and size.sign > 0 and values.restated(motion, size, outer.scale, 1)
    return exact(motion, atom, inner.theorem, outer.theorem, large.theorem) if inner and outer and large else None


def _bounds_on(motion: Motion, atom: Term, limit: values.Limit | None) -> Iterator[Growth | None]:
    """The tightest first, as far as that is known."""
    if atom.op == "pow" and not motion.moves(base := atom.args[0]):
        yield _of_whole_power(motion, atom, plainest(absolute(base), motion.plain))
    if atom.op == "ite" and (aligned := _aligned(motion, atom.args[1:])):
        first, second = (aligned[branch] for branch in atom.args[1:])
        yield _tighter(motion, bound(motion, atom, as_bound(motion, first), as_bound(motion, second)), limit)
    if atom in motion.opaque(atom):
        yield _tighter(motion, _from_facts(motion, atom) or _from_bounds(motion, atom), limit)
        if limit and not limit.sign and limit.value is ZERO and atom.op == "app":
            yield _small(motion, atom, 1)
    yield of_limit(motion, atom, limit)


def _of_whole_power(motion: Motion, power: Term, size: Term) -> Growth | None:
    """Where the base may be 0 or negative: by a positive base that is no smaller, and is below 1 if it can be."""
    counts, above = tails.holds(motion, make("le", ZERO, power.args[1])), make("add", size, ONE)
    bases = [divide(above, number(2))] if motion.plain.prove(make("lt", size, ONE)) else [ONE, size, above]
    scales = [ZERO if base is ONE else make("mul", power.args[1], make("log", base)) for base in bases]
    return next(filter(None, (bound(motion, power, counts, scale=scale) for scale in scales)), None)


def _tighter(motion: Motion, found: Growth | None, limit: values.Limit | None) -> Growth | None:
    """None if the bound says less than a finite limit does."""
    size = excess(motion, ZERO, found.scale) if found and limit and not limit.sign else None
    return None if size and size.sign >= 0 else found


def _from_facts(motion: Motion, term: Term) -> Growth | None:
    for fact in motion.facts(BIG_O):
        for argument in composition.substitutions(motion, fact, term):
            if theorem := composition.composed(motion, fact, argument):
                return restated(motion, below(motion, motion.body(theorem), theorem), term)
    return None


def _from_bounds(motion: Motion, atom: Term) -> Growth | None:
    for larger in estimates.sizes(motion, atom):
        smaller = estimates.compared(motion, make("le", absolute(atom), absolute(larger)))
        if found := below(motion, atom, motion.derive(motion.claim(BIG_O, atom, larger), smaller)):
            return found
    return None
