"""Reasoning at a random draw: what holds there almost surely, and lifting a fact about it back to the distribution.

An almost-sure fact is supposed at the draw only until `lifted` trades it for its probability being 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from verifier.automation.algebra import (
    CONDITIONAL,
    CONNECTIVES,
    conjuncts,
    event_of,
    is_certainty,
    is_probability,
    operators,
    replaced,
    sample_size,
)
from verifier.automation.context import Context, Level
from verifier.automation.known_laws import known_laws
from verifier.automation.problem import Problem
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, almost_surely, apply, equal, forall, fresh, universe
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import BOOL, Type, function

_OVER_INDICES = frozenset({"sum", "prod", "max", "sup", "forall"})


class Draw(Struct, frozen=True):
    """A fresh point of a set, or a draw from a distribution, with the context in which to reason about it."""

    domain: Term
    point: Term
    context: Context
    outer: Context
    certain: Sequence[Theorem] = ()

    def lifted(self, theorem: Theorem | None) -> Theorem | None:
        """`forall x in A: claim`, or `Pr[x ~ D](claim) = 1`."""
        if theorem is None:
            return None
        outer, point = self.outer, self.point
        if self.domain.type.kind == "Set":
            return outer.everywhere(point, self.domain, theorem)
        theorem = outer.tidied(theorem)
        used = []
        for fact in self.certain:
            event = certain_event(fact.claim)
            if event and apply(event, point) in theorem.hypotheses:
                used.append((event, fact, abstract(point, theorem.claim)))
                theorem = rules.discharge(apply(event, point), theorem)
        always = outer.everywhere(point, universe(point.type), theorem)
        result = always and outer.apply(
            "certain_if_always", self.domain, abstract(point, theorem.claim), using=[always]
        )
        for event, fact, conclusion in reversed(used):
            result = result and outer.apply("certain_consequence", self.domain, event, conclusion, using=[fact, result])
        return result


def draw(domain: Term, functions: Sequence[Term], context: Context) -> Draw:
    """`functions` are the ones about to be looked at. They suggest instances of quantified almost-sure facts."""
    type_: Type = functions[0].type.args[0]
    if domain.type.kind == "Set":
        return Draw(domain, *context.at_member(domain, type_), context)
    certain = tuple(certain_facts(domain, functions, context)) if "certain_consequence" in context.laws else ()
    if any(CONDITIONAL in operators(each) for each in functions):
        from verifier.automation.conditioning import worked_out  # which reasons at draws in its turn

        certain += tuple(worked_out(domain, functions, certain, context))

    def enter() -> Draw:
        point, inner = context.at_member(universe(type_), type_)
        events = [event for fact in certain if (event := certain_event(fact.claim)) and event.type.args[0] is type_]
        return Draw(domain, point, inner.supposing(*(apply(event, point) for event in events)), context, certain)

    return context.remembered(("draw", domain, type_, *(fact.claim for fact in certain)), enter)


def with_known_length(body: Term, at: Draw) -> Term:
    """The body with the length of a sample written as the number that it almost surely is."""
    return replaced(body, lengths) if (lengths := dict(_lengths(at.point, at.domain))) else body


def _lengths(point: Term, dist: Term) -> Iterator[tuple[Term, Term]]:
    if size := sample_size(dist):
        yield make("len", point), size
    elif dist.op == "joint":
        yield from _lengths(make("fst", point), dist.args[0])
        yield from _lengths(make("snd", point), apply(dist.args[1], make("fst", point)))


def certain_event(formula: Term) -> Term | None:
    return event_of(formula.args[0]) if is_certainty(formula) else None


def certain_facts(dist: Term, functions: Sequence[Term], context: Context) -> Iterator[Theorem]:
    yield from context.remembered(("support", dist), lambda: list(_support(dist, context)))
    for law in known_laws(dist, functions, context):
        yield from _support_by_law(law, context)
    hidden = False  # a fact may hold one under a quantifier, or in another form
    for formula, theorem in context.facts.items():
        if is_certainty(formula) and formula.args[0].args[0] is dist:
            yield theorem
        elif any(_may_be(each, dist) for each in _certain_under(formula)):
            hidden = True
    if hidden:
        yield from context.remembered(("certain", dist, *functions), lambda: _instances(dist, functions, context))
        if any(not _OVER_INDICES.isdisjoint(operators(each)) for each in functions):
            yield from context.remembered(("together", dist), lambda: list(_together(dist, context)))


def _together(dist: Term, context: Context) -> Iterator[Theorem]:
    """From `forall i in I: Pr(P) = 1`, that P holds for all of I at once, where a law allows that for I."""
    for formula in [each for each in context.facts if each.op == "forall"]:
        domain, body = formula.args
        index = fresh(body.type.args[0], formula, name="i")
        for part in conjuncts(apply(body, index)):
            if (event := certain_event(part)) and part.args[0].args[0] is dist:
                point = fresh(event.type.args[0], formula)
                wanted = almost_surely(point, dist, forall(index, domain, apply(event, point)))
                yield from filter(None, [context.law(wanted)])


@cache
def _certain_under(formula: Term) -> tuple[Term, ...]:
    """The distributions under which the formula may say that something is certain or impossible."""
    if formula.op in CONNECTIVES or formula.op in ("forall", "lam"):
        return tuple(each for arg in formula.args for each in _certain_under(arg))
    return (mean.args[0],) if (mean := _extreme_probability(formula)) else ()


def _may_be(pattern: Term, dist: Term) -> bool:
    return pattern is dist or (bool(pattern.loose) and pattern.op in (dist.op, "bound") and pattern.type is dist.type)


def _extreme_probability(formula: Term) -> Term | None:
    if formula.op in ("eq", "le"):
        for mean, value in (formula.args, formula.args[::-1]):
            if (
                is_probability(mean)
                and value in (ZERO, ONE)
                and (formula.op == "eq" or formula.args[value is ZERO] is value)
            ):
                return mean
    return None


def _instances(dist: Term, functions: Sequence[Term], context: Context) -> list[Theorem]:
    problem = Problem(context, [equal(each, each) for each in (dist, *functions)])
    problem.saturate()
    stated = {part: mean for part in problem.atoms() if (mean := _extreme_probability(part)) and mean.args[0] is dist}
    events = {mean: event for mean in stated.values() if (event := event_of(mean))}
    claims = dict.fromkeys(equal(mean, ONE if ONE in part.args else ZERO) for part, mean in stated.items())
    found = {claim: fact for claim in claims if (fact := context.has_proved(claim))}
    for claim, fact in problem.implied([claim for claim in claims if claim not in found]).items():
        context.keep(fact)
        found[claim] = fact
    found = {claim: found[claim] for claim in claims if claim in found}
    facts = [
        fact if claim.args[1] is ONE else context.apply("certain_if_null", dist, events[claim.args[0]], using=[fact])
        for claim, fact in found.items()
    ]
    return [fact for fact in facts if fact]


def _any_certainty(dist: Term, context: Context) -> Term:
    point = context.new_point(dist.type.args[0])
    return almost_surely(point, dist, apply(unknown("event", function(point.type, BOOL)), point))


def _support_by_law(law: Theorem, context: Context) -> list[Theorem]:
    """What is certain of a variable because of the form of its law."""
    key, (image, known) = ("support", law.claim), law.claim.args
    if key not in context.memo:
        context.memo[key] = []  # which ends the search if the law is built from the variable's own space
        wanted = _any_certainty(image.args[0], context)
        context.memo[key] = [context.consequence(wanted, law, fact) for fact in _support(known, context)]
    return list(filter(None, context.memo[key]))


def _support(dist: Term, context: Context) -> Iterator[Theorem]:
    """What the rules say is certain under a distribution of this form, given what is certain under its parts."""
    if not dist.args or dist.op == "app":
        return
    wanted = _any_certainty(dist, context)
    parts = [arg.args[0] if arg.op == "lam" else arg for arg in dist.args]
    inner = [certain_facts(each, [], context) for each in parts if each.type.kind == "Dist" and not each.loose]
    for given in [(), *((fact,) for facts in inner for fact in facts)]:
        for instance in context.laws.saying(wanted, *(fact.claim for fact in given)):
            if is_certainty(instance.claim.args[1]) and (theorem := context.detach(instance, given, Level.BINDERS)):
                yield theorem
