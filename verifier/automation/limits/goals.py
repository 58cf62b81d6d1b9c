"""The goals that the methods for limits can settle."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.automation.citations import instances
from verifier.automation.context import Context, Level
from verifier.automation.limits import composition, estimates, growth, tails, values
from verifier.automation.limits.consequences import from_a_threshold
from verifier.automation.limits.motion import (
    BIG_O,
    CONTINUOUS,
    CONVERGES,
    EVENTUALLY,
    INFINITE,
    TENDS,
    VALUE,
    Motion,
)
from verifier.automation.rules import backward
from verifier.automation.rules.patterns import is_blank, unknowns_in
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, absolute, apply
from verifier.logic.terms import Term, make


def by_limits(goal: Term, context: Context, level: Level) -> Theorem | None:
    """For a goal with one of the notions at its top."""
    if context.references:
        cited = instances([goal], context)
        context = context.knowing(cited, in_focus=True).without_references()
        if found := context.has_proved(goal) or context.follows(list(context.facts.values()), goal):
            return found
    with context.limited():
        return next(filter(None, _attempts(goal, context, level)), None)
    return None


def _attempts(goal: Term, context: Context, level: Level) -> Iterator[Theorem | None]:
    name = goal.data
    if name == CONTINUOUS:
        yield from _continuous(goal, context)
        return
    motion = Motion.of(context, goal.args[1], goal.args[2])
    body = apply(goal.args[3], motion.point) if name in (EVENTUALLY, BIG_O, CONVERGES) else goal
    if name == EVENTUALLY:
        yield tails.holds(motion, body)
        yield from_a_threshold(goal, context)
    elif name in (TENDS, INFINITE):
        yield values.tending(motion, goal)
    elif name == CONVERGES:
        yield motion.derive(goal, values.tending(motion, motion.claim(TENDS, body, value=VALUE)))
    elif name == BIG_O:
        yield dominated(motion, body, apply(goal.args[4], motion.point))
    if name != CONVERGES or motion.opaque(body):
        yield backward.by_rules(goal, context, level, late=False)
    if name == EVENTUALLY:
        yield tails.holds(motion, body, level)


def solved(goal: Term, context: Context) -> Theorem | None:
    """For `tends` with an unknown for its value."""
    if goal.data != TENDS or not is_blank(goal.args[4]) or any(map(unknowns_in, goal.args[:4])):
        return None
    motion = Motion.of(context.without_references(), goal.args[1], goal.args[2])
    return values.tending(motion, make("defined", *goal.args[:4], VALUE, of=TENDS))


def _continuous(goal: Term, context: Context) -> Iterator[Theorem | None]:
    same = rules.unfold(goal, CONTINUOUS)
    limit = same.claim.args[1]
    motion = Motion.of(context, limit.args[1], limit.args[2])
    body = apply(goal.args[1], motion.point)
    is_bare = body in motion.opaque(body) and values.only_argument(motion, body) is motion.point
    yield values.continuity(motion, goal.args[1], goal.args[2]) if is_bare else None
    theorem = values.tending(motion, limit)
    yield theorem and context.follows([theorem, same], goal)
    yield None if is_bare else values.continuity(motion, goal.args[1], goal.args[2])


def dominated(motion: Motion, small: Term, large: Term) -> Theorem | None:
    """bigO(small, large)"""
    key = "dominated", small, large
    if key in motion.memo:  # it has failed, or is being tried
        return None
    motion.memo[key] = None
    try:
        found = next(filter(None, _dominated(motion, small, large)), None)
    finally:
        del motion.memo[key]
    if not found:
        motion.memo[key] = None
    return found


def _dominated(motion: Motion, small: Term, large: Term) -> Iterator[Theorem | None]:
    wanted = motion.claim(BIG_O, small, large)
    yield motion.outer.has_proved(wanted) or (motion.derive(wanted) if small is large else None)
    if sides := composition.sides(motion):
        left = dominated(sides[0], small, large)
        yield left and composition.joined(motion, wanted, left, dominated(sides[1], small, large))
        return
    top = growth.growth(motion, large)
    if top and top.is_sharp and (found := growth.growth(motion, small)):
        raised = growth.as_bound(motion, growth.at_scale(motion, found, top.scale))
        yield motion.derive(wanted, raised, top.theorem)
    for fact in motion.facts(BIG_O):
        for argument in composition.substitutions(motion, fact, small):
            if (first := composition.composed(motion, fact, argument)) and motion.body(first) is small:
                yield motion.derive(wanted, first, dominated(motion, motion.body(first, 1), large))
    yield from _by_shape(motion, small, large, wanted)
    yield motion.derive(wanted, estimates.compared(motion, make("le", absolute(small), absolute(large))))
    for middle in estimates.multiples(motion, small, large):
        smaller = estimates.compared(motion, make("le", absolute(small), absolute(middle)))
        first = motion.derive(motion.claim(BIG_O, small, middle), smaller)
        yield first and motion.derive(wanted, first, dominated(motion, middle, large))


def _by_shape(motion: Motion, small: Term, large: Term, wanted: Term) -> Iterator[Theorem | None]:
    if small.op in ("add", "ite"):
        first = dominated(motion, small.args[-2], large)
        yield first and motion.derive(wanted, first, dominated(motion, small.args[-1], large))
    if small.op == "mul" and large.op == "mul":
        first = dominated(motion, small.args[0], large.args[0])
        yield first and motion.derive(wanted, first, dominated(motion, small.args[1], large.args[1]))
    for bounded, other in (small.args, small.args[::-1]) if small.op == "mul" else ():
        first = dominated(motion, bounded, ONE)
        yield first and motion.derive(wanted, first, dominated(motion, other, large))
