"""Works out conditional means: takes out what is known, compares them, and puts them in place of plain means.

All of it goes through one relation, `averages_to(D, F, X, Z)`: given the information F, the mean of X is Z. Its laws
ask nothing about the integrability of sums or of products with known factors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct, field

from verifier.automation.algebra import (
    AVERAGES,
    CHOOSES,
    CONDITIONAL,
    atoms_of,
    fingerprint,
    gap,
    is_certainty,
    is_comparison,
    label,
    mentions,
    monomial_order,
    operators,
    polynomial,
    product,
    shifted,
    term_of,
    with_replaced,
)
from verifier.automation.almost_surely import certain_event, certain_facts
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.automation.determination import refinement, statement
from verifier.automation.linearity import normal
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import solution
from verifier.automation.rules.patterns import unknown, unknowns_in
from verifier.kernel.polynomial import Monomial, Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, absolute, almost_surely, apply, equal, minus
from verifier.logic.space import information
from verifier.logic.terms import Term, abstract, make, subterms, variable
from verifier.logic.types import REAL

Split = Callable[["_Given", Monomial], tuple[Monomial, Monomial]]  # into its known factors and the others
Piece = Callable[["_Given", Term], Theorem | None]  # what the product of the others averages to


def _outcome(dist: Term) -> Term:
    return variable("s#conditioned", dist.type.args[0])


def _conditionals(dist: Term, functions: Sequence[Term]) -> list[Term]:
    """The conditional means in some functions of the outcome, under their sums too."""
    point = _outcome(dist)
    bodies = [apply(each, point) for each in functions if each.type.args[0] is point.type]
    found = (part for part in subterms(*bodies) if label(part) == CONDITIONAL)
    return [part for part in found if part.args[1] is dist and part.args[5] is point and not part.args[4].loose]


def _events(facts: Sequence[Theorem]) -> list[Term]:
    return [event for fact in facts if CONDITIONAL in operators(fact.claim) and (event := certain_event(fact.claim))]


class _Given(Struct, frozen=True):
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
        return _outcome(self.dist)

    def mean(self, body: Term) -> Term:
        args = self.sample.args
        return make("defined", *args[:3], abstract(self.point, body), *args[4:], of=self.sample.data)

    def surely(self, formula: Term) -> Term:
        return almost_surely(self.point, self.dist, formula)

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
            part = theorem and piece(self, product(moving))
            if not (theorem and part):
                return None
            pairs = zip(self.sides(part), self.sides(theorem), strict=True)
            body, value = (make("add", make("mul", term_of(groups[moving]), new), old) for new, old in pairs)
            theorem = self.context.law(self.claim(body, value), part, theorem)
        return theorem

    def summed(self, atom: Term, each: Callable[[_Given, Term], Theorem | None]) -> Theorem | None:
        """For a sum over a fixed finite set, from what its terms average to."""
        if atom.op != "sum" or mentions(domain := atom.args[0], self.point):
            return None
        index, inner = self.context.at_member(domain, atom.args[1].type.args[0])
        theorem = each(_Given(self.sample, inner), apply(atom.args[1], index))
        if not (theorem and (everywhere := self.context.everywhere(index, domain, theorem))):
            return None
        body, value = (make("sum", domain, abstract(index, side)) for side in self.sides(theorem))
        return self.context.law(self.claim(body, value), everywhere)

    def averaged(self, body: Term) -> Theorem | None:
        """That the body averages to a polynomial in what is known and in the conditional means of the rest."""
        terms = polynomial(body)
        opened = {atom: form for atom in atoms_of(terms) if (form := self._opened(atom))}
        theorem = self.combined(with_replaced(terms, opened), _Given._unknown_factors, _Given._piece)
        if not theorem or self.sides(theorem)[0] is body:
            return theorem
        same = self.context.prove(self.surely(equal(body, self.sides(theorem)[0])), Level.BINDERS)
        return same and self.context.consequence(self.claim(body, self.sides(theorem)[1]), theorem, same)

    def _opened(self, atom: Term) -> Polynomial | None:
        """An exponential as a known factor times another, or a sum or product with its newest term apart."""
        if atom.op not in ("exp", "sum", "prod") or self.is_known(atom):
            return None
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
        return self.summed(body, _Given.averaged) or context.law(self.claim(body, self.mean(body)))

    def stripped(self, term: Term) -> Theorem | None:
        """That the term with its conditional means replaced by their bodies averages to the term."""
        return self.combined(polynomial(term), _Given._conditioned_factor, _Given._body)

    def _conditioned_factor(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        def is_ours(atom: Term) -> bool:
            parts = subterms(atom) if atom.op == "sum" else [atom]
            return any(label(part) == CONDITIONAL and part.args[4] is self.known for part in parts)

        ours = tuple(filter(is_ours, monomial))
        return (tuple(atom for atom in monomial if atom not in ours), ours) if len(ours) == 1 else (monomial, ())

    def _body(self, atom: Term) -> Theorem | None:
        if atom.op == "sum":
            return self.summed(atom, _Given.stripped)
        return self.context.law(self.claim(apply(atom.args[3], self.point), atom))

    def sign(self, relation: str, theorem: Theorem | None, level: Level) -> Theorem | None:
        """The relation of 0 to a conditional mean, from its relation to the body."""
        if not theorem:
            return None
        body, value = (self.surely(make(relation, ZERO, side)) for side in self.sides(theorem))
        pointwise = self.context.prove(body, level)
        return pointwise and self.context.consequence(value, theorem, pointwise)


def worked_out(
    dist: Term, functions: Sequence[Term], facts: Sequence[Theorem], context: Context
) -> tuple[Theorem, ...]:
    """Almost-sure facts about the conditional means in some functions of a draw, given what else is certain there."""
    context, key = context.without_references(), ("worked out", dist, *functions)
    if key not in context.memo:
        context.memo[key] = ()  # which ends a search that comes back to these functions
        try:
            found = tuple(filter(None, _facts(dist, functions, facts, context)))
        finally:
            del context.memo[key]
        context.memo[key] = found
    result: tuple[Theorem, ...] = context.memo[key]
    return result


def _facts(
    dist: Term, functions: Sequence[Term], facts: Sequence[Theorem], context: Context
) -> Iterator[Theorem | None]:
    ours = _conditionals(dist, functions)
    if any(map(unknowns_in, functions)):  # the search is for a bound
        yield from (_bounded(_Given(atom, context), atom) for atom in ours if not atom.loose)
        return
    for known, sample in {atom.args[4]: atom for atom in ours}.items():
        given = context.remembered(("given", dist, known), lambda sample=sample: _Given(sample, context))  # type: ignore[misc]
        atoms = [atom for atom in [*ours, *_conditionals(dist, _events(facts))] if atom.args[4] is known]
        for atom in dict.fromkeys(atom for atom in atoms if not atom.loose):
            yield _in_normal_form(given, atom)
        for fact in facts:
            yield _conditioned(given, fact)


def _in_normal_form(given: _Given, atom: Term) -> Theorem | None:
    context, key = given.context, ("normal form", atom)
    if key not in context.memo:
        context.memo[key] = None
        try:
            theorem = given.averaged(apply(atom.args[3], given.point))
            is_plain = not theorem or polynomial(value := given.sides(theorem)[1]) == {(atom,): 1}
            found = None if is_plain or not theorem else context.law(given.surely(equal(atom, value)), theorem)
        finally:
            del context.memo[key]
        context.memo[key] = found
    result: Theorem | None = context.memo[key]
    return result


def _conditioned(given: _Given, fact: Theorem) -> Theorem | None:
    """A fact about means on more information, averaged once more."""
    context, key = given.context, ("conditioned", given.known, fact.claim)
    claim = next((apply(event, given.point) for event in _events([fact])), None)
    if (
        key not in context.memo
        and claim
        and is_comparison(claim)
        and any(map(given.is_finer, atoms_of(gap(*claim.args))))
    ):
        context.memo[key] = None
        context.memo[key] = given.sign(claim.op, given.averaged(minus(*claim.args[::-1])), Level.GROUND)
    return context.memo.get(key)


def _bounded(given: _Given, atom: Term) -> Theorem | None:
    body, limit = apply(atom.args[3], given.point), unknown("limit", REAL)
    bound = solution(given.surely(make("le", absolute(body), limit)), given.context)
    return bound and given.context.consequence(given.surely(make("le", absolute(atom), limit)), bound)


def with_order(goal: Term, context: Context, level: Level) -> Context:
    """For an almost-sure goal: the context, with how its conditional means compare, unless it follows without that."""
    dist, event, plain = goal.args[0].args[0], certain_event(goal), context.without_references()
    if not event or context.prove(goal):
        return context
    if (body := apply(event, _outcome(dist))).op == "eq" and body.args[0].type.kind == "Fun":
        return context.knowing(filter(None, [context.law(goal, level=level)]))  # entry by entry
    atoms, found = _conditionals(dist, [event]), list[Theorem | None]()
    for sample in {atom.args[4]: atom for atom in atoms}.values():
        given = _Given(sample, context)
        for relation, difference in _comparisons(apply(event, given.point)):
            with context.limited():
                theorem = given.stripped(difference) if CONDITIONAL in operators(difference) else None
                found.append(given.sign(relation, theorem, min(level, Level.BINDERS)))
    if any(found) and (ordered := context.knowing(filter(None, found))).prove(goal):
        return ordered
    stated = [
        atom for atom in _conditionals(dist, _events(list(certain_facts(dist, [event], plain)))) if not atom.loose
    ]
    problem = Problem(plain, [body, *(equal(atom, atom) for atom in stated)])
    with context.limited():
        found += problem.forward.fire_deep(lambda term: CONDITIONAL in operators(term))
    return context.knowing(fact for fact in found if fact and not mentions(fact.claim, _outcome(dist)))


def _comparisons(formula: Term) -> Iterator[tuple[str, Term]]:
    """What is enough for each part of a formula, as the relation of 0 to some term."""
    if formula.op == "and":
        yield from (each for part in formula.args for each in _comparisons(part))
    elif is_comparison(formula):
        left, right = formula.args
        is_size = formula.op != "eq" and left.op == "ite" and left is absolute(left.args[1])
        yield from ((formula.op, minus(right, each)) for each in (left.args[1:] if is_size else [left]))


def may_condition(context: Context) -> bool:
    return any(label(fact) == CHOOSES for fact in context.facts)


def by_conditioning(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """The tower rule: each mean is written as the mean of a conditional one, on information that is spoken of."""
    if not is_comparison(goal) or is_certainty(goal):
        return
    form = normal(minus(goal.args[1], goal.args[0]), context)
    means = [atom for atom in atoms_of(form.polynomial) if atom.op == "mean"]
    for dist in dict.fromkeys(mean.args[0] for mean in means):
        ours = [mean for mean in means if mean.args[0] is dist]
        functions = [mean.args[1] for mean in ours]
        spoken = _conditionals(dist, [*functions, *_events(list(certain_facts(dist, functions, context)))])
        for sample in context.foremost({atom.args[4]: atom for atom in spoken}.values()):
            given = _Given(sample, context.without_references())
            towers = {mean: tower for mean in ours if (tower := _tower(given, mean))}
            rest = with_replaced(form.polynomial, {mean: {(fact.claim.args[1],): 1} for mean, fact in towers.items()})
            inner = context.knowing([*form.facts, *towers.values()])
            with context.limited():
                if towers and (theorem := inner.prove(make(goal.op, ZERO, term_of(rest)), Level.BINDERS)):
                    yield inner.knowing([theorem, *form.facts, *towers.values()], in_focus=True).prove(goal)


def _tower(given: _Given, mean: Term) -> Theorem | None:
    body = apply(mean.args[1], given.point)
    theorem = None if given.is_known(body) else given.averaged(body)
    if not theorem:
        return None
    other = make("mean", given.dist, abstract(given.point, term_of(polynomial(given.sides(theorem)[1]))))
    conclusion = given.context.consequence(equal(mean, other), theorem)
    for part in parts_of(conclusion) if conclusion else ():
        given.context.keep(part)
    return part_with("eq", conclusion)
