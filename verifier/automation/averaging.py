"""Finds what a random number averages to, given some information: splits it up, and takes out what is known.

Its theorems say `averages_to(D, F, X, Z)`: given the information F, the mean of X is Z. The laws of that relation ask
nothing about the integrability of sums, or of products with known factors.
"""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct, field

from verifier.automation.algebra import (
    AVERAGES,
    CONDITIONAL,
    atoms_of,
    fingerprint,
    label,
    mentions,
    monomial_order,
    operators,
    polynomial,
    product,
    replaced,
    shifted,
    term_of,
    with_replaced,
)
from verifier.automation.almost_surely import Draw, certain_event
from verifier.automation.context import Context, Level
from verifier.automation.determination import refinement, statement
from verifier.kernel.polynomial import Monomial, Polynomial, is_indicator
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, almost_surely, apply, equal, fresh, indicator, minus, negation, universe
from verifier.logic.space import information
from verifier.logic.terms import Term, abstract, make, number, substitute, subterms, unfolded, variable
from verifier.logic.types import INT

Split = Callable[["Averaging", Monomial], tuple[Monomial, Monomial]]  # into its known factors and the others
Piece = Callable[["Averaging", Term], Theorem | None]  # what the product of the others averages to


def outcome(dist: Term) -> Term:
    return variable("s#conditioned", dist.type.args[0])


class Averaging(Struct, frozen=True):
    """Reasoning about means given one information."""

    sample: Term  # any conditional mean on that information
    context: Context
    pieces: dict[int, Term] = field(default_factory=dict)  # by fingerprint, so that d(n + 1 - 1) is written d(n)

    @property
    def dist(self) -> Term:
        return self.sample.args[1]

    @property
    def known(self) -> Term:
        return self.sample.args[4]

    @property
    def point(self) -> Term:
        return outcome(self.dist)

    def mean(self, body: Term) -> Term:
        args = self.sample.args
        return make("defined", *args[:3], abstract(self.point, body), *args[4:], of=self.sample.data)

    def surely(self, formula: Term) -> Term:
        return almost_surely(self.point, self.dist, formula)

    def identity(self, left: Term, right: Term) -> Theorem | None:
        """That two terms are almost surely equal, where they are so at every outcome."""
        return self.restated(equal(left, right), needs_facts=polynomial(left) != polynomial(right))

    def restated(self, formula: Term, *certain: Theorem, needs_facts: bool = False) -> Theorem | None:
        """The formula almost surely, from no other almost-sure facts: their instances would lead on for ever."""
        context = self.context if needs_facts else Context(self.context.search, points=self.context.points)
        point, inner = context.at_member(universe(self.point.type), self.point.type)
        events = (apply(event, point) for fact in certain if (event := certain_event(fact.claim)))
        at = Draw(self.dist, point, inner.supposing(*events), context, certain)
        return at.lifted(at.context.prove(substitute(formula, {self.point: point}), Level.BINDERS))

    def claim(self, body: Term, value: Term) -> Term:
        return statement(AVERAGES, self.dist, self.known, abstract(self.point, body), abstract(self.point, value))

    def sides(self, theorem: Theorem) -> tuple[Term, Term]:
        return apply(theorem.claim.args[3], self.point), apply(theorem.claim.args[4], self.point)

    def is_known(self, term: Term) -> bool:
        told = information(abstract(self.point, term))
        return not mentions(term, self.point) or bool(refinement(self.dist, self.known, told, self.context))

    def is_finer(self, atom: Term) -> bool:
        """Whether it is a conditional mean on other information, which includes ours."""
        is_other = label(atom) == CONDITIONAL and atom.args[4] is not self.known and atom.args[5] is self.point
        return is_other and bool(refinement(self.dist, atom.args[4], self.known, self.context))

    def combined(self, terms: Polynomial, split: Split, piece: Piece) -> Theorem | None:
        """For a sum of known multiples of some pieces, from what each piece averages to."""
        groups: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in terms.items():
            fixed, moving = split(self, monomial)
            groups.setdefault(moving, {})[fixed] = coefficient
        rest = term_of(groups.pop((), {}))
        theorem = self.context.law(self.claim(rest, rest))
        for moving in sorted(groups, key=monomial_order):
            is_square = len(moving) == 2 and moving[0] is moving[1]
            part = theorem and piece(self, make("pow", moving[0], number(2)) if is_square else product(moving))
            if not (theorem and part):
                return None
            pairs = zip(self.sides(part), self.sides(theorem), strict=True)
            body, value = (make("add", make("mul", term_of(groups[moving]), new), old) for new, old in pairs)
            theorem = self.context.law(self.claim(body, value), part, theorem)
        return theorem

    def summed(self, atom: Term, each: Callable[[Averaging, Term], Theorem | None]) -> Theorem | None:
        """For a sum over a fixed finite set, from what its terms average to."""
        if atom.op != "sum" or mentions(domain := atom.args[0], self.point):
            return None
        index, inner = self.context.at_member(domain, atom.args[1].type.args[0])
        theorem = each(Averaging(self.sample, inner), apply(atom.args[1], index))
        if not (theorem and (everywhere := self.context.everywhere(index, domain, theorem))):
            return None
        body, value = (make("sum", domain, abstract(index, side)) for side in self.sides(theorem))
        return self.context.law(self.claim(body, value), everywhere)

    def averaged(self, body: Term) -> Theorem | None:
        """That the body averages to a polynomial in what is known and in the conditional means of the rest."""
        recursions = [part for part in subterms(body) if part.op == "recursion" and not part.loose]
        terms = polynomial(replaced(body, {each: self._step(each) for each in recursions if not self.is_known(each)}))
        opened = {atom: form for atom in atoms_of(terms) if (form := self._opened(atom))}
        theorem = self.combined(with_replaced(terms, opened), Averaging._unknown_factors, Averaging._piece)
        if not theorem or self.sides(theorem)[0] is body:
            return theorem
        same = self.identity(body, self.sides(theorem)[0])
        return same and self.context.consequence(self.claim(body, self.sides(theorem)[1]), theorem, same)

    def _step(self, recursion: Term) -> Term:
        """Its rule at the earlier values, with the tests on the index decided."""
        rule, otherwise, last = recursion.args
        index = fresh(INT, recursion)
        term = apply(apply(rule, last), abstract(index, make("recursion", rule, otherwise, index)))
        while term.op == "ite" and not mentions(test := term.args[0], self.point):
            holds = self.context.prove(test)
            if not (holds or self.context.prove(negation(test))):
                return recursion
            term = term.args[1 if holds else 2]
        return term

    def _opened(self, atom: Term) -> Polynomial | None:
        """The atom with a known part split off: a factor of an exponential, a test, or all but the newest term."""
        head = atom.args[0] if atom.op == "app" else atom
        if head.op not in ("exp", "sum", "prod", "ite", "defined") or self.is_known(atom):
            return None
        if head.op == "defined":  # such as an entry of a matrix product
            return polynomial(plain) if (plain := unfolded(atom, head.data)).op == "sum" else None
        if head is not atom:
            return None
        if atom.op == "ite":
            test, first, second = atom.args
            if test.op == "and" and is_indicator(atom) and any(map(self.is_known, test.args)):
                return polynomial(make("mul", *map(indicator, test.args)))
            chosen = make("add", second, make("mul", indicator(test), minus(first, second)))
            return polynomial(chosen) if self.is_known(test) else None
        if atom.op == "exp":
            terms = polynomial(atom.args[0])
            terms = with_replaced(terms, {each: form for each in atoms_of(terms) if (form := self._opened(each))})
            old = {m: c for m, c in terms.items() if all(map(self.is_known, m))}
            if not any(mentions(each, self.point) for each in atoms_of(old)):
                return None
            new = {m: c for m, c in terms.items() if m not in old}
            return polynomial(make("mul", make("exp", term_of(old)), make("exp", term_of(new))))
        if atom.args[0].op != "range":
            return None
        first, last = atom.args[0].args
        earlier = make(atom.op, make("range", first, shifted(last, -1)), atom.args[1])
        if not (self.is_known(earlier) and self.context.prove(make("le", first, last))):
            return None
        return polynomial(make("add" if atom.op == "sum" else "mul", earlier, apply(atom.args[1], last)))

    def _unknown_factors(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        moving = tuple(atom for atom in monomial if not self.is_known(atom))
        moving = moving or tuple(atom for atom in monomial if self.is_finer(atom))[:1]
        fixed = list(monomial)
        for atom in moving:
            fixed.remove(atom)
        return tuple(fixed), moving

    def _piece(self, body: Term) -> Theorem | None:
        context, body = self.context, self.pieces.setdefault(fingerprint(body), body)
        if self.is_finer(body):
            inner = self.averaged(apply(body.args[3], self.point))
            return inner and context.law(self.claim(body, self.sides(inner)[1]), inner)
        if any("independent" in op for fact in context.facts for op in operators(fact)) and (
            theorem := context.law(self.claim(body, make("mean", self.dist, abstract(self.point, body))))
        ):
            return theorem
        return self.summed(body, Averaging.averaged) or context.law(self.claim(body, self.mean(body)))

    def stripped(self, term: Term) -> Theorem | None:
        """That the term with its conditional means replaced by their bodies averages to the term."""
        return self.combined(polynomial(term), Averaging._conditioned_factor, Averaging._body)

    def _conditioned_factor(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        def is_ours(atom: Term) -> bool:
            parts = subterms(atom) if atom.op == "sum" else [atom]
            return any(label(part) == CONDITIONAL and part.args[4] is self.known for part in parts)

        ours = tuple(filter(is_ours, monomial))
        return (tuple(atom for atom in monomial if atom not in ours), ours) if len(ours) == 1 else (monomial, ())

    def _body(self, atom: Term) -> Theorem | None:
        if atom.op == "sum":
            return self.summed(atom, Averaging.stripped)
        return self.context.law(self.claim(apply(atom.args[3], self.point), atom))

    def sign(self, relation: str, theorem: Theorem | None, fact: Theorem | None = None) -> Theorem | None:
        """The relation of 0 to a conditional mean, from its relation to the body, which the fact may state."""
        if not theorem:
            return None
        body, value = (make(relation, ZERO, side) for side in self.sides(theorem))
        pointwise = self.restated(body, fact) if fact else self.context.prove(self.surely(body), Level.BINDERS)
        return pointwise and self.context.consequence(self.surely(value), theorem, pointwise)
