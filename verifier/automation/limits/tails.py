"""Proves that a statement holds eventually: at a point where all that is known to hold eventually does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verifier.automation.algebra import conjuncts, gap, is_comparison, monomial_order, surface, term_of
from verifier.automation.context import Context, Level
from verifier.automation.limits import composition, growth, values
from verifier.automation.limits.motion import EVENTUALLY, Motion, remembered, signed
from verifier.kernel import rules
from verifier.kernel.polynomial import plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, equal, implies, member, negation
from verifier.logic.terms import Term, make
from verifier.logic.types import fits


def at_a_point(
    motion: Motion, claim: Term, using: Iterable[Theorem | None] = (), level: Level = Level.GROUND
) -> Theorem | None:
    """From the given eventual facts alone, beside what holds at every point."""
    supports = {motion.body(each): each for each in using if each}
    if claim in supports:
        return supports[claim]
    context = supposing(motion, supports.values())
    theorem = context.follows(list(map(rules.assume, supports)), claim) or context.prove(claim, level)
    return theorem and lifted(motion, theorem, supports.values())


def supposing(motion: Motion, supports: Iterable[Theorem]) -> Context:
    formulas = tuple(dict.fromkeys(map(motion.body, supports)))
    return motion.inner.remembered(("supposing", formulas), lambda: motion.inner.supposing(*formulas))


def lifted(motion: Motion, theorem: Theorem, supports: Iterable[Theorem] = ()) -> Theorem | None:
    """From a theorem at the point, which may suppose the bodies of the supports."""
    wanted = motion.claim(EVENTUALLY, theorem.claim)
    used = {body: each for each in supports if (body := motion.body(each)) in theorem.hypotheses}
    if not used:
        return motion.derive(wanted, motion.plain.everywhere(motion.point, motion.domain, theorem))
    (together, joint), *others = used.items()
    for body, support in others:
        together = make("and", together, body)
        if not (both := motion.derive(motion.claim(EVENTUALLY, together), joint, support)):
            return None
        joint = both
    rest = rules.assume(together)
    for body, _ in reversed(others):
        rest, last = rules.separate(rest)
        theorem = rules.modus_ponens(rules.discharge(body, theorem), last)
    theorem = rules.modus_ponens(rules.discharge(rest.claim, theorem), rest)
    everywhere = motion.plain.everywhere(motion.point, motion.domain, rules.discharge(together, theorem))
    return motion.derive(wanted, joint, everywhere)


def known(motion: Motion, about: Term) -> list[Theorem]:
    """The eventual facts, and the guards such as n >= N of the quantified facts that bear on a term."""
    stated = [_stated(motion, fact.claim) for fact in motion.facts(EVENTUALLY)]
    return list(
        filter(None, [nearby(motion, ONE), *stated, *(decided(motion, test) for test in _guards(motion, about))])
    )


@remembered
def nearby(motion: Motion, radius: Term) -> Theorem | None:
    near = make("and", make("lt", ZERO, motion.gauge), make("lt", motion.gauge, radius))
    return motion.derive(motion.claim(EVENTUALLY, near)) if motion.goes_near else None


@remembered
def _stated(motion: Motion, claim: Term) -> Theorem | None:
    return composition.within(motion, motion.outer.facts[claim])


def instances_at_the_point(motion: Motion) -> Iterator[Term]:
    for fact in motion.plain.facts:
        if fact.op == "forall" and fits(motion.point.type, fact.args[1].type.args[0]):
            yield implies(member(motion.point, fact.args[0]), apply(fact.args[1], motion.point))


def _guards(motion: Motion, about: Term) -> list[Term]:
    heads = {part.args[0] if part.op == "app" else part for part in surface(about) if motion.moves(part) and part.args}
    tests: list[Term] = []
    for formula in instances_at_the_point(motion):
        if not heads.isdisjoint(surface(formula)):
            while formula.op == "implies":
                tests += conjuncts(formula.args[0])
                formula = formula.args[1]
    inside = set(conjuncts(member(motion.point, motion.domain)))
    tests = [each.args[0] if each.op == "not" else each for each in dict.fromkeys(tests) if each not in inside]
    return [each for each in tests if is_comparison(each) and motion.moves(each) and not motion.opaque(each)]


def holds(motion: Motion, claim: Term, level: Level = Level.GROUND) -> Theorem | None:
    if claim.op == "and":
        first = holds(motion, claim.args[0], level)
        return first and motion.derive(motion.claim(EVENTUALLY, claim), first, holds(motion, claim.args[1], level))
    found = _holds(motion, claim)
    if found or level == Level.GROUND:
        return found
    return at_a_point(motion, claim, [*known(motion, claim), *_signs(motion, claim)], level)


@remembered
def _holds(motion: Motion, claim: Term) -> Theorem | None:
    supports = known(motion, claim)
    if found := at_a_point(motion, claim, supports):
        return found
    if (signs := _signs(motion, claim)) and (found := at_a_point(motion, claim, [*supports, *signs])):
        return found
    sides = composition.sides(motion)
    left = holds(sides[0], claim) if sides else None
    return left and composition.joined(motion, motion.claim(EVENTUALLY, claim), left, holds(sides[1], claim))


def _signs(motion: Motion, claim: Term) -> list[Theorem]:
    return list(filter(None, (decided(motion, test) for test in _comparisons(claim) if motion.moves(test))))


def _comparisons(formula: Term) -> list[Term]:
    if is_comparison(formula):
        return [formula]
    is_logic = formula.op in ("and", "or", "not", "implies", "eq", "ite")
    return [each for part in formula.args for each in _comparisons(part)] if is_logic else []


def decided(motion: Motion, comparison: Term) -> Theorem | None:
    """An eventual fact that settles which side of the comparison is the larger."""
    difference = gap(*comparison.args)
    is_turned = bool(difference) and difference[min(difference, key=monomial_order)] < 0
    return _sign(motion, term_of(plus({}, difference, -1 if is_turned else 1)))


@remembered
def _sign(motion: Motion, term: Term) -> Theorem | None:
    limit = values.limit(motion, term)
    if limit and limit.sign:
        return motion.derive(motion.claim(EVENTUALLY, make("lt", ZERO, signed(term, limit.sign))), limit.theorem)
    if limit and (found := _by_value(motion, term, limit.value, limit.theorem)):
        return found
    leading = growth.growth(motion, term)
    return _by_value(motion, term, leading.factor, leading.theorem) if leading and leading.factor else None


def _by_value(motion: Motion, term: Term, value: Term, theorem: Theorem) -> Theorem | None:
    if value is ZERO:
        return None
    claims = make("lt", ZERO, term), make("lt", term, ZERO), negation(equal(term, ZERO))
    likely = claims[value.data < 0 :] if value.op == "num" else claims
    return next(filter(None, (motion.derive(motion.claim(EVENTUALLY, claim), theorem) for claim in likely)), None)


def positive(motion: Motion, term: Term) -> Theorem | None:
    return holds(motion, make("lt", ZERO, term))
