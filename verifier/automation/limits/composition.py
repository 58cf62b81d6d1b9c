"""Carries a fact to another motion: to a smaller set, along a substitution, or from the two sides of a point."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.automation.algebra import fingerprint
from verifier.automation.limits import tails, values
from verifier.automation.limits.motion import INFINITE, LEADS_TO, TENDS, Motion, remembered, signed
from verifier.automation.rules.patterns import Binding, matches, unknown
from verifier.kernel.rules import Theorem
from verifier.logic.forms import FALSE, ONE, TRUE, ZERO, apply, equal, forall, member, negation
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import BOOL, IllFormed, Type
from verifier.logic.types import function as function_type


def within(motion: Motion, fact: Theorem) -> Theorem | None:
    """The fact for this motion's set, if it has the same way."""
    _, domain, way, *_ = fact.claim.args
    if way is not motion.way:
        return None
    return fact if domain is motion.domain else composed(motion, fact, motion.point)


def substitutions(motion: Motion, fact: Theorem, term: Term, place: int = 0) -> Iterator[Term]:
    """The values of the fact's variable at which its body is the term."""
    function = fact.claim.args[3 + place]
    if function.type.args[0] is motion.point.type and fact.claim.args[2] is motion.way:
        body = apply(function, motion.point)
        if fingerprint(body) == fingerprint(term):
            yield motion.point
            return
    blank = unknown("argument", function.type.args[0])
    for binding in matches(apply(function, blank), term, Binding()) if motion.opaque(term) else ():
        if (value := binding.values.get(blank.data)) and value is not term and motion.moves(value):
            yield value


def composed(motion: Motion, fact: Theorem, argument: Term) -> Theorem | None:
    """The fact, with the argument in place of its variable."""
    claim = fact.claim
    if argument is motion.point and claim.args[1] is motion.domain and claim.args[2] is motion.way:
        return fact
    bodies = [apply(each, argument) for each in claim.args[3:] if each.type.kind == "Fun"]
    try:
        wanted = motion.claim(claim.data, *bodies, value=claim.args[4] if claim.data == TENDS else None)
        return motion.derive(wanted, fact, _leads(motion, argument, claim.args[1], claim.args[2]))
    except IllFormed:
        return None


def _leads(motion: Motion, argument: Term, domain: Term, way: Term) -> Theorem | None:
    places = motion.domain, motion.way, abstract(motion.point, argument), domain, way
    blank = unknown("definition", _curried([each.type for each in places]))
    wanted, inside = make("defined", blank, *places, of=LEADS_TO), member(argument, domain)
    if argument is motion.point and way is motion.way:
        return motion.derive(wanted, tails.at_a_point(motion, inside) or tails.holds(motion, inside))
    gauge, is_near = apply(make("fst", way), argument), make("snd", way)
    if is_near is FALSE and (far := values.tending(motion, motion.claim(INFINITE, gauge))):
        return motion.derive(wanted, far, tails.holds(motion, inside))
    if is_near is TRUE and (near := values.tending(motion, motion.claim(TENDS, gauge, value=ZERO))):
        apart = tails.holds(motion, negation(equal(gauge.args[1], ZERO))) if gauge.op == "ite" else None
        supports = [apart, tails.holds(motion, inside)]
        return motion.derive(
            wanted, near, tails.at_a_point(motion, make("and", inside, make("lt", ZERO, gauge)), supports)
        )
    return None


def _curried(parameters: list[Type]) -> Type:
    return function_type(parameters[0], _curried(parameters[1:])) if parameters else BOOL


def sides(motion: Motion) -> tuple[Motion, ...]:
    """The motions from below and from above, unless the set lies on one side of the point."""
    if not motion.offset or side_of(motion, motion.offset):
        return ()
    tests = make("lt", motion.offset, ZERO), make("lt", ZERO, motion.offset)
    halves = [make("filter", motion.domain, abstract(motion.point, test)) for test in tests]
    return tuple(Motion.of(motion.outer, half, motion.way) for half in halves)


@remembered
def side_of(motion: Motion, offset: Term) -> tuple[int, Theorem] | None:
    """The sign of x - a, with the theorem that it has it eventually."""
    for sign in (1, -1):
        if found := tails.at_a_point(motion, make("lt", ZERO, signed(offset, sign)), [tails.nearby(motion, ONE)]):
            return sign, found
    return None


def joined(motion: Motion, wanted: Term, below: Theorem | None, above: Theorem | None) -> Theorem | None:
    if not below or not above:
        return None
    point, gauge = motion.point, motion.gauge
    moving = make("or", negation(equal(gauge, ZERO)), negation(TRUE))
    either = make("or", *(member(point, each.claim.args[1]) for each in (below, above)))
    covered = motion.plain.prove(forall(point, make("filter", motion.domain, abstract(point, moving)), either))
    return motion.derive(wanted, below, above, covered)
