"""Proves that a function is integrable and what its integral is, by laws that are found by their shape.

The interval is cut where the integrand branches. On each part, a guessed antiderivative is certified by the derivative
door. What it leaves over is looked up in the rules, or stays as an integral of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from verifier.automation.algebra import (
    INTEGRABLE,
    INTEGRAL,
    conjuncts,
    fingerprint,
    is_comparison,
    label,
    mentions,
    replaced,
    size,
    surface,
)
from verifier.automation.context import Context, Level, parts_of
from verifier.automation.doors import differentiated
from verifier.automation.integration.guessing import Guesser
from verifier.automation.integration.spans import LINE, Span, decided, is_singular, span_of
from verifier.automation.integration.summands import Reader, Summand, TooLarge, tidy, written
from verifier.automation.linearity import VALUE
from verifier.automation.rules.backward import solution
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic import forms
from verifier.logic.forms import FALSE, TRUE, ZERO, apply, equal, fresh, member, minus, negative
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.logic.types import REAL, function

DEEPEST_CUT = 5


def evaluated(atom: Term, context: Context, others: Sequence[Term] = ()) -> Theorem | None:
    """`integrable and integral = value`, for an integral or for the claim that it exists."""
    key = "integral", *atom.args[1:]
    if key not in context.memo:
        integrator = Integrator.like(atom, context, others)
        context.memo[key] = None  # which ends a search that comes back to this integral
        found = None
        try:
            with suppress(TooLarge):
                found = integrator and integrator.whole(*atom.args[1:])
        finally:
            del context.memo[key]
        context.memo[key] = found
    result: Theorem | None = context.memo[key]
    return result


def _like(sample: Term, domain: Term, integrand: Term) -> Term:
    """The same definition at other arguments."""
    return make("defined", sample.args[0], domain, integrand, of=sample.data)


def _is_evaluation(claim: Term) -> bool:
    """Whether it reads `integrable and integral = value`."""
    return claim.op == "and" and label(claim.args[0]) == INTEGRABLE and claim.args[1].op == "eq"


def value_in(theorem: Theorem) -> Term:
    return theorem.claim.args[1].args[1]


class Integrator:
    """Each method that proves something returns `integrable and integral = value`."""

    def __init__(self, sample: Term, context: Context, others: Sequence[Term] = ()) -> None:
        self._sample, self._context = sample, context  # `integrable and integral = value`, about anything
        self._var = context.new_point(REAL)
        self._written = [*(fact for fact in context.facts if label(fact) == INTEGRABLE), *others]

    @staticmethod
    def like(atom: Term, context: Context, others: Sequence[Term] = ()) -> Integrator | None:
        """None before the laws are proved. `others` are integrals as the author spells them."""
        wanted = equal(atom, VALUE) if label(atom) == INTEGRAL else atom
        laws = [way.rule.conclusion for way in context.laws.book.concluding(wanted, "structural")]
        return next((Integrator(each, context, others) for each in laws if _is_evaluation(each)), None)

    @cached_property
    def _reader(self) -> Reader:
        slope = make("deriv", unknown("F", function(REAL, REAL)), self._var)
        ways = self._context.laws.book.concluding(equal(slope, make("cos", self._var)), "backward")
        sines = [way.patterns[0].args[0].args[0] for way in ways if way.patterns[0].args[1].op == "cos"]
        return Reader(self._var, next((each for each in sines if not each.variables), None))

    def whole(self, domain: Term, integrand: Term) -> Theorem | None:
        body, span = self._without_inner_integrals(domain, apply(integrand, self._var)), span_of(domain)
        if any(part.op == "app" and mentions(part, self._var) for part in surface(body)) or domain.op == "var":
            return self._same(domain, integrand, Span(None, None), self._summed(domain, body))
        if span is None:
            cut = make("ite", member(self._var, domain), body, ZERO)
            line = Span(None, None)
            return self._same(domain, integrand, line, self._over(LINE, self._function(cut), line, cut, 0))
        return self._over(domain, integrand, span, body, 0)

    def combined(self, domain: Term, multiples: Sequence[tuple[Term, Term]]) -> Theorem | None:
        """For the sum of some multiples of integrands, with their integrals as they stand."""
        parts = [(factor, self._as_it_stands(domain, apply(each, self._var), None)) for factor, each in multiples]
        return self._added(domain, self._by_law(domain, self._function(ZERO)), parts)

    def vanishing(self, domain: Term, integrand: Term) -> Theorem | None:
        """For an integrand that is 0 on the domain."""
        return self._same(domain, integrand, Span(None, None), self._by_law(domain, self._function(ZERO)))

    def _added(
        self, domain: Term, so_far: Theorem | None, parts: Sequence[tuple[Term, Theorem | None]]
    ) -> Theorem | None:
        for factor, part in parts:
            if not so_far or not part:
                return None
            new, old = (apply(each.claim.args[0].args[2], self._var) for each in (part, so_far))
            so_far = self._by_law(domain, self._function(make("add", make("mul", factor, new), old)), part, so_far)
        return so_far

    def _function(self, body: Term) -> Term:
        return abstract(self._var, body)

    def _integral(self, domain: Term, integrand: Term) -> Term:
        return _like(self._sample.args[1].args[0], domain, integrand)

    def _laws(self, integral: Term, value: Term, given: Sequence[Term]) -> list[Theorem]:
        """Those with the shortest values first."""
        instances = self._context.laws.saying(equal(integral, value), *given)
        usable = (each for each in instances if _is_evaluation(each.claim.args[1]))
        return sorted(usable, key=lambda each: size(each.claim.args[1].args[1].args[1]))

    def _by_law(self, domain: Term, integrand: Term, *using: Theorem | None) -> Theorem | None:
        """By a law that has these theorems, or the equations in them, among its hypotheses."""
        if not all(using):
            return None
        parts = [part for theorem in using if theorem for part in parts_of(theorem)]
        given = [part.claim for part in parts if part.claim.op != "defined"]
        laws = self._laws(self._integral(domain, integrand), VALUE, given)
        return next(filter(None, (self._context.detach(each, parts, Level.BINDERS) for each in laws)), None)

    def _same(self, domain: Term, integrand: Term, span: Span, known: Theorem | None) -> Theorem | None:
        """From another integral that takes in the same values, except at the ends of the span."""
        if not known or known.claim.args[0].args[1:] == (domain, integrand):
            return known
        low = span.low or span.high or ZERO
        return self._by_law(domain, integrand, known, self._context.prove(make("le", low, span.high or low)))

    def _without_inner_integrals(self, domain: Term, body: Term) -> Term:
        inner = [part for part in surface(body) if label(part) == INTEGRAL and mentions(part, self._var)]
        if not inner:
            return body
        context = self._context.at_member(domain, REAL, inside=False)[1]
        return replaced(body, {each: value_in(found) for each in inner if (found := evaluated(each, context))})

    def _over(self, domain: Term, integrand: Term, span: Span, body: Term, depth: int) -> Theorem | None:
        """The domain is the span, give or take its ends, and there the integrand is the body."""
        context = self._context
        if span.low and span.high and not context.prove(make("lt", span.low, span.high)):
            return self._maybe_empty(domain, integrand, span.low, span.high, body, depth)
        while crossing := self._crossing(body):
            test, point, holds_below, holds_above = crossing
            if holds_below is holds_above or (span.high and context.prove(make("le", span.high, point))):
                body = decided(body, test, holds_below)
            elif span.low and context.prove(make("le", point, span.low)):
                body = decided(body, test, holds_above)
            else:
                return self._cut(domain, integrand, span, body, point, depth) if depth < DEEPEST_CUT else None
        singular = [end for end in (span.low, span.high) if end and is_singular(body, self._var, end)]
        inner = dict.fromkeys(span.as_set(self._var, ends) for ends in (singular, (span.low, span.high)))
        found = (self._summed(each, body) for each in inner)
        return self._same(domain, integrand, span, next(filter(None, found), None))

    def _maybe_empty(
        self, domain: Term, integrand: Term, low: Term, high: Term, body: Term, depth: int
    ) -> Theorem | None:
        context, proper = self._context, make("lt", low, high)
        with_room = Integrator(self._sample, context.supposing(proper))
        without = Integrator(self._sample, context.supposing(make("not", proper)))
        empty = without._same(domain, integrand, Span(low, None), without._by_law(domain, self._function(ZERO)))
        if improper := context.prove(make("not", proper)):
            return empty and rules.modus_ponens(rules.discharge(improper.claim, empty), improper)
        usual = with_room._over(domain, integrand, Span(low, high), body, depth)
        if not empty or not usual:
            return None
        cases = [rules.discharge(proper, usual), rules.discharge(make("not", proper), empty)]
        value, ordered = value_in(usual), context.prove(make("le", low, high))
        vanishes = ordered and without._context.prove(equal(value, ZERO))
        cases += [rules.discharge(make("not", proper), vanishes)] if vanishes else []
        claim = equal(self._integral(domain, integrand), value if vanishes else make("ite", proper, value, ZERO))
        return context.follows(cases, make("and", usual.claim.args[0], claim))

    def _crossing(self, body: Term) -> tuple[Term, Term, Term, Term] | None:
        """A test in the body that turns once: where it does, and its truth below and above."""
        for test in surface(body):
            is_moving = is_comparison(test) and mentions(test, self._var)
            if is_moving and (turn := self._reader.root(minus(test.args[1], test.args[0]))):
                point, slope = turn
                for rise, truths in ((slope, (FALSE, TRUE)), (negative(slope), (TRUE, FALSE))):
                    if self._context.prove(make("lt", ZERO, rise)):
                        return test, point, *((FALSE, FALSE) if test.op == "eq" else truths)
        return None

    def _cut(self, domain: Term, integrand: Term, span: Span, body: Term, point: Term, depth: int) -> Theorem | None:
        low, high, prove = span.low, span.high, self._context.prove
        top = forms.minimum(point, high) if high and not prove(make("le", point, high)) else point
        bottom = forms.maximum(low, point) if low and not prove(make("le", low, point)) else point
        below, above = (
            make("filter", domain, self._function(test))
            for test in (make("le", self._var, point), make("lt", point, self._var))
        )
        left = self._over(below, integrand, Span(low, top), body, depth + 1)
        right = left and self._over(above, integrand, Span(bottom, high), body, depth + 1)
        return self._by_law(domain, integrand, left, right)

    def _summed(self, domain: Term, body: Term) -> Theorem | None:
        """For the body itself, or for the same function written as a sum."""
        summands = self._reader.summands(body)
        has_parameter = [each for each in summands if any(exponent.op != "num" for _, exponent in each.powers)]
        parts = [(each, found) for each in has_parameter if (found := self._from_rules(domain, each))]
        rest = [each for each in summands if each not in dict(parts)]
        antiderivative: list[Summand] = []
        if span_of(domain):
            inside = self._context.at_member(domain, REAL, inside=False)[1]
            guesser = Guesser(self._reader, lambda term: bool(inside.prove(make("lt", term, ZERO))))
            antiderivative, rest = guesser.antiderivative(rest)
        for each in rest:
            found = self._from_rules(domain, each) or self._recentred(domain, each.shape)
            is_whole = not antiderivative and len(summands) == 1 and each.coefficient is forms.ONE
            found = found or self._as_it_stands(domain, each.shape, body if is_whole else None)
            if not found:
                return None
            parts.append((each, found))
        slope = written(self._reader.slope(antiderivative) or []) if parts or has_parameter else body
        theorem = self._by_antiderivative(domain, slope, antiderivative)
        return self._added(domain, theorem, [(each.coefficient, found) for each, found in parts])

    def _by_antiderivative(self, domain: Term, body: Term, antiderivative: Sequence[Summand]) -> Theorem | None:
        if not antiderivative:
            return self._by_law(domain, self._function(ZERO))
        certificate = self._slope_is(domain, self._function(written(antiderivative)), body)
        return certificate and self._solved(self._integral(domain, self._function(body)), certificate)

    def _slope_is(self, domain: Term, guess: Term, body: Term) -> Theorem | None:
        """`forall x in domain: differentiable(guess, x) and deriv(guess, x) = body`, from the derivative door."""
        point, inside = self._context.at_member(domain, REAL, inside=False)
        try:
            formula = inside.detach(differentiated(guess, point), level=Level.BINDERS)
        except Refused:
            return None
        if not formula:
            return None
        exists, (slope, found) = formula.claim.args[0], formula.claim.args[1].args
        same = inside.prove(equal(found, body), Level.BINDERS)
        theorem = same and inside.follows([formula, same], make("and", exists, equal(slope, body)))
        return theorem and self._context.everywhere(point, domain, theorem)

    def _from_rules(self, domain: Term, summand: Summand) -> Theorem | None:
        integrands = dict.fromkeys(map(self._function, (summand.shape, summand.with_plain_powers)))
        found = (self._by_law(domain, each) or self._solved(self._integral(domain, each)) for each in integrands)
        return next(filter(None, found), None)

    def _solved(self, integral: Term, *using: Theorem) -> Theorem | None:
        """By a law with a hypothesis from which the rules can find the value."""
        context, blank = self._context, fresh(REAL, integral, name="v")
        for instance in self._laws(integral, blank, [each.claim for each in using]):
            premise = next((each for each in conjuncts(instance.claim.args[0]) if mentions(each, blank)), None)
            found = premise and solution(substitute(premise, {blank: VALUE}), context)
            if found:
                law = rules.instantiate(instance, {blank: found.claim.args[-1]}, {})
                if theorem := context.detach(law, [*using, found], Level.BINDERS):
                    return theorem
        return None

    def _recentred(self, domain: Term, body: Term) -> Theorem | None:
        """For an unknown function of c * x + d, by substituting y for that."""
        var, span = self._var, span_of(domain)
        inner = next((part.args[1] for part in surface(body) if part.op == "app" and mentions(part, var)), var)
        line = self._reader.coefficients(inner) if inner is not var and inner.type is REAL else None
        if not span or not line or max(line) != 1 or mentions(replaced(body, {inner: ZERO}), var):
            return None
        moved = make("add", make("mul", line[1], var), line.get(0, ZERO))
        ends = [end and tidy(substitute(moved, {var: end})) for end in (span.low, span.high)]
        image = Span(*ends[:: -1 if self._context.prove(make("lt", line[1], ZERO)) else 1]).as_set(var, ())
        known = self._as_it_stands(image, replaced(body, {inner: var}), None)
        return self._by_law(domain, self._function(replaced(body, {inner: moved})), known)

    def _as_it_stands(self, domain: Term, body: Term, unless: Term | None) -> Theorem | None:
        """An integral that is its own value, in the author's spelling if there is one."""

        def prints(domain: Term, body: Term) -> tuple[int, int]:
            return fingerprint(member(self._var, domain)), fingerprint(body)

        written = (each.args[1:] for each in self._written)
        alike = ((a, f) for a, f in written if prints(a, apply(f, self._var)) == prints(domain, body))
        spelled, integrand = next(alike, (domain, self._function(body)))
        if unless and (spelled, integrand) == (domain, self._function(unless)):
            return None
        exists = self._context.prove(_like(self._sample.args[0], spelled, integrand), Level.BINDERS)
        itself = exists and rules.conjoin(exists, rules.reflexivity(self._integral(spelled, integrand)))
        return self._same(domain, integrand, Span(None, None), itself)
