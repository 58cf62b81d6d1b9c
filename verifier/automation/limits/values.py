"""Finds the limit of a term: from the facts, from the limits of its parts, from its growth, or by squeezing it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec import Struct

from verifier.automation.algebra import INTEGRAL, is_arithmetic, label, operators
from verifier.automation.context import Level
from verifier.automation.integration.values import evaluated, value_in
from verifier.automation.limits import composition, estimates, growth, tails
from verifier.automation.limits.constants import plainest
from verifier.automation.limits.motion import (
    APPROACHABLE,
    CONTINUOUS,
    CONVERGES,
    INFINITE,
    TENDS,
    VALUE,
    Motion,
    remembered,
    signed,
)
from verifier.automation.rules import backward
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, divide, equal, fresh, negative
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import REAL, IllFormed, is_number


class Limit(Struct, frozen=True):
    theorem: Theorem  # that the term tends to the value, or that sign * term tends to infinity
    sign: int = 0

    @property
    def value(self) -> Term:
        return self.theorem.claim.args[4]


Method = Callable[[Motion, Term], Limit | None]


def tending(motion: Motion, goal: Term) -> Theorem | None:
    """A goal of `tends` or `tends_to_infinity`. The value may be an unknown."""
    term, value = make("app", goal.args[3], motion.point), goal.args[4] if goal.data == TENDS else None
    found = (
        known(motion, term) or _found_before(motion, goal) or _like_a_fact(motion, term, value) or limit(motion, term)
    )
    found = found or estimates.squeezed(motion, term, value)
    if not found or found.sign != (0 if value else 1):
        return None
    if not motion.opaque(term):
        motion.outer.keep(found.theorem)
    return with_value(motion, found.theorem, value, Level.BINDERS) if value and value is not VALUE else found.theorem


def _found_before(motion: Motion, goal: Term) -> Limit | None:
    """As when a `lim` was shown to be defined."""
    claims = motion.outer.search.proved if goal.data == TENDS else ()
    earlier = (motion.outer.has_proved(claim) for claim in claims if claim.args[:4] == goal.args[:4])
    theorem = next(filter(None, earlier), None)
    return Limit(theorem) if theorem else None


def _like_a_fact(motion: Motion, term: Term, value: Term | None) -> Limit | None:
    """From the latest fact that has this limit, if the two terms are eventually equal."""
    for fact in motion.facts(TENDS if value else INFINITE) if motion.opaque(term) else ():
        if fact.claim.args[1:3] == (motion.domain, motion.way) and (not value or fact.claim.args[4] is value):
            same = equal(motion.body(fact), term)
            theorem = tails.at_a_point(motion, same, tails.known(motion, same))
            return restated(motion, Limit(fact), term, 0 if value else 1, theorem) if theorem else None
    return None


def with_value(motion: Motion, theorem: Theorem, value: Term, level: Level = Level.GROUND) -> Theorem | None:
    *rest, old = theorem.claim.args
    if old is value:
        return theorem
    same = motion.plain.follows([], equal(old, value)) or motion.plain.prove(equal(old, value), level)
    same = same or (motion.outer.prove(equal(old, value), level) if level > Level.GROUND else None)
    return same and motion.plain.follows([theorem, same], make("defined", *rest, value, of=TENDS))


def tidied(motion: Motion, theorem: Theorem | None) -> Theorem | None:
    """With the value in its plainest form."""
    return theorem and (with_value(motion, theorem, plainest(theorem.claim.args[4], motion.plain)) or theorem)


def finite(motion: Motion, term: Term, *given: Theorem | None) -> Limit | None:
    theorem = tidied(motion, motion.derive(motion.claim(TENDS, term, value=VALUE), *given))
    return Limit(theorem) if theorem else None


def infinite(motion: Motion, term: Term, sign: int, *given: Theorem | None) -> Limit | None:
    theorem = motion.derive(motion.claim(INFINITE, signed(term, sign)), *given)
    return Limit(theorem, sign) if theorem else None


def restated(
    motion: Motion, found: Limit | None, term: Term, sign: int = 0, same: Theorem | None = None
) -> Limit | None:
    """For a term that is eventually equal to the one that was found; times the sign, if it has no finite limit."""
    if not found:
        return None
    old, new = motion.body(found.theorem), signed(term, sign or 1)
    if old is new:
        return Limit(found.theorem, sign)
    if sign:
        return infinite(motion, term, sign, found.theorem, tails.at_a_point(motion, make("le", old, new), [same]))
    return finite(motion, term, found.theorem, tails.at_a_point(motion, equal(old, new), [same]))


@remembered
def limit(motion: Motion, term: Term) -> Limit | None:
    if found := plain(motion, term):
        return found
    if sides := composition.sides(motion):
        found = _from_both_sides(motion, term, *sides)
    else:
        found = growth.limit_from_growth(motion, term) or (
            _by_parts(motion, term, limit) if is_rational(term) else None
        )
    return found or its_lim(motion, term)


def is_rational(term: Term) -> bool:
    return is_arithmetic(term) or term.op == "inv"


@remembered
def plain(motion: Motion, term: Term) -> Limit | None:
    """Without comparing the sizes of the parts of a sum or a product."""
    if not motion.moves(term):
        return finite(motion, term)
    if found := known(motion, term):
        return found
    return _by_parts(motion, term, plain) if is_rational(term) else next(filter(None, _of_atom(motion, term)), None)


@remembered
def known(motion: Motion, term: Term) -> Limit | None:
    """From the way itself, or from one fact."""
    for sign in (1, -1) if motion.goes_far else ():
        if signed(term, sign) is motion.gauge:
            return infinite(motion, term, sign)
    if term is motion.point and motion.offset:
        return finite(motion, term)
    return _from_facts(motion, term, motion.facts(TENDS, INFINITE))


@remembered
def its_lim(motion: Motion, term: Term) -> Limit | None:
    """For what is said to converge. It tells nothing of the value, so it comes last."""
    return _from_facts(motion, term, _converging(motion)) if motion.opaque(term) else None


def _from_facts(motion: Motion, term: Term, facts: list[Theorem]) -> Limit | None:
    for fact in facts:
        for sign in (0,) if fact.claim.data == TENDS else (1, -1):
            for argument in composition.substitutions(motion, fact, signed(term, sign or 1)):
                theorem = composition.composed(motion, fact, argument)
                if theorem and (found := restated(motion, Limit(theorem, sign), term, sign)):
                    return found
    return None


def stated_limits(motion: Motion) -> list[Theorem]:
    return motion.facts(TENDS, INFINITE) + _converging(motion)


def _converging(motion: Motion) -> list[Theorem]:
    """That each term which is only said to converge tends to its `lim`."""
    stated = {fact.claim.args[1:4] for fact in motion.facts(TENDS)}
    others = [fact.claim for fact in motion.facts(CONVERGES) if fact.claim.args[1:] not in stated]
    return list(filter(None, (_to_its_lim(motion, claim) for claim in others)))


@remembered
def _to_its_lim(motion: Motion, claim: Term) -> Theorem | None:
    own = Motion.of(motion.outer, claim.args[1], claim.args[2])
    fact = motion.outer.facts[claim]
    return own.derive(own.claim(TENDS, own.body(fact), value=VALUE), fact, own.outer.prove(own.claim(APPROACHABLE)))


def _by_parts(motion: Motion, term: Term, of: Method) -> Limit | None:
    if term.op == "inv":
        found = of(motion, divide(ONE, term.args[0]))
        return found and restated(motion, found, term, found.sign)
    is_quotient = term.op == "mul" and term.args[1].op == "inv" and motion.moves(term.args[1])
    parts = [term.args[0], term.args[1].args[0]] if is_quotient else term.args[: 1 if term.op == "pow" else 2]
    found_ = [each for each in takewhile(bool, (of(motion, part) for part in parts)) if each]
    if len(found_) < len(parts):
        return None
    if not any(each.sign for each in found_):
        return finite(motion, term, *(each.theorem for each in found_))
    if is_quotient:
        is_small = (found_[0].sign, found_[1].sign) == (0, 1)
        return finite(motion, term, found_[0].theorem, found_[1].theorem) if is_small else None
    return None if term.op == "pow" else _with_infinity(motion, term, found_, of)


def _with_infinity(motion: Motion, term: Term, found: list[Limit], of: Method) -> Limit | None:
    place = 0 if found[0].sign else 1
    large, other, other_term = found[place], found[1 - place], term.args[1 - place]
    if term.op == "add" and other.sign == -large.sign:
        return None
    turn = other.sign or (large.sign if term.op == "add" else sign_of(motion, other.value))
    turned = other if other.sign or turn > 0 else of(motion, negative(other_term)) if turn else None
    if not turned:
        return None
    whole = make(term.op, motion.body(large.theorem), motion.body(turned.theorem))
    sign = large.sign if term.op == "add" else large.sign * turn
    return restated(motion, infinite(motion, whole, 1, large.theorem, turned.theorem), term, sign)


def sign_of(motion: Motion, value: Term) -> int:
    """0 if it is not known."""
    if value.op == "num":
        return int(value.data > 0) - int(value.data < 0)
    return next((sign for sign in (1, -1) if motion.plain.prove(make("lt", ZERO, signed(value, sign)))), 0)


def _of_atom(motion: Motion, atom: Term) -> Iterator[Limit | None]:
    argument = only_argument(motion, atom)
    inner = argument and limit(motion, argument)
    if argument and inner and inner.sign:
        yield infinite(motion, atom, 1, inner.theorem) if inner.sign > 0 else None
    elif argument and inner:
        yield finite(motion, atom, inner.theorem)
        if atom.op in ("sqrt", "pow") and argument is atom.args[0]:
            yield finite(motion, atom, inner.theorem, tails.holds(motion, make("le", ZERO, argument)))
        if atom in motion.opaque(atom) or motion.facts(CONTINUOUS):
            yield finite(motion, atom, inner.theorem, continuity(motion, outer_function(atom, argument), inner.value))
    if atom.op == "ite":
        yield from _of_choice(motion, atom)
    is_function = bool(argument) and atom.op != "app"
    yield _by_backward_rules(motion, atom) if is_function and _has_rules(motion, atom) else None
    for other, same in estimates.equal_forms(motion, atom):
        found = limit(motion, other)
        yield found and restated(motion, found, atom, found.sign, same)
    if label(atom) == INTEGRAL:
        yield _of_integral(motion, atom)
    if atom in motion.opaque(atom):
        yield estimates.squeezed(motion, atom, None)
        yield None if is_function else _by_backward_rules(motion, atom)
        yield its_lim(motion, atom)


def _has_rules(motion: Motion, atom: Term) -> bool:
    """Whether some backward rule on limits mentions the definition at its top."""
    goals = (motion.claim(TENDS, atom, value=VALUE), motion.claim(INFINITE, atom)) if atom.op == "defined" else ()
    ways = (way for goal in goals for way in motion.outer.laws.book.concluding(goal, "backward"))
    return any(label(atom) in operators(way.patterns[0]) for way in ways)


def _by_backward_rules(motion: Motion, atom: Term) -> Limit | None:
    context, goal = motion.outer, motion.claim(TENDS, atom, value=VALUE)
    with context.limited():
        if theorem := tidied(motion, backward.solution(goal, context)):
            return Limit(theorem)
        theorem = backward.by_rules(motion.claim(INFINITE, atom), context)
        return Limit(theorem, 1) if theorem else None
    return None


def _of_integral(motion: Motion, integral: Term) -> Limit | None:
    """From its value, if that can be worked out."""
    worked = evaluated(integral, motion.inner)
    if not worked or INTEGRAL in operators(value_in(worked)):
        return None
    found = limit(motion, value_in(worked))
    return found and restated(motion, found, integral, found.sign, tails.lifted(motion, rules.separate(worked)[1]))


def _of_choice(motion: Motion, choice: Term) -> Iterator[Limit | None]:
    """`abs`, `min` and `max` have rules of their own. Otherwise both branches must have one limit."""
    test, first, second = choice.args
    options = [[first]] if second is negative(first) else []
    for parts in [*options, list(test.args) if set(test.args) == {first, second} else [first, second]]:
        found = [limit(motion, part) for part in parts]
        yield finite(motion, choice, *(each.theorem if each and not each.sign else None for each in found))


def only_argument(motion: Motion, atom: Term) -> Term | None:
    """u, if the atom is a fixed function of the number u."""
    moving = [arg for arg in atom.args if motion.moves(arg)]
    return moving[0] if len(moving) == 1 and is_number(moving[0].type) else None


def outer_function(atom: Term, argument: Term) -> Term | None:
    """None if it takes only integers."""
    point = fresh(REAL, atom)
    try:
        return abstract(point, make(atom.op, *(point if arg is argument else arg for arg in atom.args), of=atom.data))
    except IllFormed:
        return None


def continuity(motion: Motion, function: Term | None, at: Term) -> Theorem | None:
    """From the facts and the backward rules."""
    context = motion.outer
    listed = context.laws.book.listed("backward", f"defined {CONTINUOUS}")
    if not function or not listed:
        return None
    goal = make("defined", context.laws.book.way(*listed[0]).patterns[0].args[0], function, at, of=CONTINUOUS)
    found = context.has_proved(goal) or backward.by_rules(goal, context)
    if not found and (stated := [*motion.facts(CONTINUOUS), *backward.stated(goal, context)]):
        return context.follows([*stated, *motion.plain.facts.values()], goal)
    return found


def _from_both_sides(motion: Motion, term: Term, below: Motion, above: Motion) -> Limit | None:
    left = limit(below, term)
    right = left and limit(above, term)
    if not left or not right or left.sign != right.sign:
        return None
    if left.sign:
        wanted, other = motion.claim(INFINITE, signed(term, left.sign)), right.theorem
        theorem = composition.joined(motion, wanted, left.theorem, other)
    else:
        wanted = motion.claim(TENDS, term, value=left.value)
        theorem = composition.joined(motion, wanted, left.theorem, with_value(above, right.theorem, left.value))
    return Limit(theorem, left.sign) if theorem else None
