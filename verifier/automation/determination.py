"""Shows from its shape that a random value is a function of what is known, as `determines(Y, X)` says."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from msgspec import Struct

from verifier.automation.algebra import REFINES, fingerprint, label, mentions, operators, surface
from verifier.automation.almost_surely import certain_event
from verifier.automation.context import Context, Level
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import by_rules
from verifier.automation.rules.patterns import unknown
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, apply, fresh
from verifier.logic.space import informant, information
from verifier.logic.terms import Term, abstract, make, subterms
from verifier.logic.types import BOOL, function

_LOOKUPS = ("app", "at", "fst", "snd")


def statement(name: str, *args: Term) -> Term:
    """A definition at these arguments, for looking up its rules. Its own body is left unknown."""
    type_ = reduce(lambda rest, arg: function(arg.type, rest), reversed(args), BOOL)
    return make("defined", unknown("definition", type_), *args, of=name.removeprefix("defined "))


def refinement(dist: Term, finer: Term, coarser: Term, context: Context) -> Theorem | None:
    """That the first information tells all that the second does."""
    nothing = information(abstract(fresh(finer.type.args[0]), ZERO))
    trivial = context.remembered(
        ("trivial", dist, finer), lambda: context.law(statement(REFINES, dist, finer, nothing))
    )
    return trivial and context.prove(_between(trivial.claim, finer, coarser))


def by_shape(goal: Term, context: Context) -> Theorem | None:
    if not (value := informant(goal.args[3])):
        return None
    point, context = fresh(value.type.args[0], goal), context.without_references()
    search, term = _Search(goal, point, context), apply(value, point)
    parts = search.parts(term, ())
    if not parts:
        return None if parts is None else context.law(goal)
    *others, theorem = {each.claim: each for each in parts}.values()
    for other in reversed(others):
        both = search.about(make("pair", search.value(other.claim), search.value(theorem.claim)))
        if not (paired := context.law(both, other, theorem)):
            return None
        theorem = paired
    theorem = theorem if theorem.claim is goal else context.consequence(goal, theorem) or theorem
    return theorem if theorem.claim is goal else None


def _between(like: Term, finer: Term, coarser: Term) -> Term:
    return make(like.op, *like.args[:2], finer, coarser, of=like.data)


def _head(term: Term) -> Term:
    return _head(term.args[0]) if term.op in _LOOKUPS else term


class _Search(Struct, frozen=True):
    goal: Term
    point: Term  # the outcome
    context: Context

    def about(self, term: Term) -> Term:
        """The claim that the term is known."""
        return _between(self.goal, self.goal.args[2], information(abstract(self.point, term)))

    def value(self, claim: Term) -> Term:
        return apply(apply(claim.args[3], self.point), self.point).args[0]

    def parts(self, term: Term, bound: tuple[Term, ...]) -> list[Theorem] | None:
        """Known parts of the term, outside which it does not look at the outcome. None of them has a bound variable."""
        if not mentions(term, self.point):
            return []
        is_whole, remembered = not any(mentions(term, var) for var in bound), self.context.remembered
        if is_whole and (theorem := remembered(("told", self.about(term)), lambda: self._told(term))):
            return [theorem]
        if (found := self._inside(term, bound)) is not None or not is_whole:
            return found
        theorem = remembered(("built", self.about(term)), lambda: self._built(term))
        return [theorem] if theorem else None

    def _inside(self, term: Term, bound: tuple[Term, ...]) -> list[Theorem] | None:
        if term.op == "lam":
            var = fresh(term.data, term, self.point, *bound)
            return self.parts(apply(term, var), (*bound, var))
        found: list[Theorem] = []
        for arg in term.args:
            if (more := self.parts(arg, bound)) is None:
                return None
            found += more
        return found or None

    def _told(self, term: Term) -> Theorem | None:
        """For a part of what is known, or of what some fact says that it determines."""
        if theorem := self.context.has_proved(self.about(term)) or self._read_off(self.goal.args[2], term):
            return theorem
        return next(filter(None, (self._through(fact, term) for fact in self._stated())), None)

    def _read_off(self, known: Term, term: Term) -> Theorem | None:
        """By comparing two outcomes, if the term or one like it is written in what is known."""
        source = informant(known)
        written = list(subterms(apply(source, self.point))) if source and term.op != "pair" else []
        is_entry = term.op in _LOOKUPS and any(each.op == term.op and _head(each) is _head(term) for each in written)
        if not (is_entry or (term is not self.point and fingerprint(term) in map(fingerprint, written))):
            return None
        return self.context.changed(focus=()).law(_between(self.goal, known, self.about(term).args[3]))

    def _stated(self) -> list[Theorem]:
        """The facts of this form, with those that are quantified taken at the terms of the goal."""
        context = self.context

        def search() -> list[Theorem]:
            found = [fact for claim, fact in context.facts.items() if label(claim) == REFINES]
            if any(claim.op != "defined" and REFINES in operators(claim) for claim in context.facts):
                problem = Problem(context.changed(focus=()), [self.goal])
                problem.saturate()
                found += problem.implied([each for each in problem.atoms() if label(each) == REFINES]).values()
            return [fact for fact in found if fact.claim.args[1] is self.goal.args[1]]

        return context.remembered(("determining", self.goal), search)

    def _through(self, fact: Theorem, term: Term) -> Theorem | None:
        context, known, (source, middle) = self.context, self.goal.args[2], fact.claim.args[2:]
        last = None if middle is self.about(term).args[3] else self._read_off(middle, term)
        if not last and middle is not self.about(term).args[3]:
            return None
        theorem = fact
        if source is not known:
            first = context.prove(_between(self.goal, known, source))
            if not (joined := first and context.consequence(_between(self.goal, known, middle), first, fact)):
                return None
            theorem = joined
        return context.consequence(self.about(term), theorem, last) if last else theorem

    def _built(self, term: Term) -> Theorem | None:
        """By the rule for a sum, a recursion or the like, or from what the term almost surely equals."""
        wanted, context = self.about(term), self.context
        if term.op not in _LOOKUPS:
            return by_rules(wanted, context, Level.GROUND, late=term.op == "lam") if term.args else None
        for other in self._equals(term):
            if (known := context.prove(self.about(other))) and (theorem := self._alike(wanted, known)):
                return theorem
        return None

    def _alike(self, wanted: Term, known: Theorem) -> Theorem | None:
        theorem = self.context.consequence(wanted, known)
        return theorem if theorem and theorem.claim is wanted else None

    def _equals(self, term: Term) -> Iterator[Term]:
        """Only stated facts are used: the instances of an update rule would lead back for ever."""
        for event in filter(None, map(certain_event, self.context.facts)):
            claim = apply(event, self.point) if event.type.args[0] is self.point.type else term
            if claim.op == "eq" and fingerprint(claim.args[0]) == fingerprint(term):
                yield from [claim.args[1]] if term not in surface(claim.args[1]) else []
