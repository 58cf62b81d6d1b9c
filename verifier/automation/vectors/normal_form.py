"""Brings each vector and matrix in a term to a combination of words, with a proof that the two terms are equal.

The laws are rules. `linear` ones multiply out, `algebra` ones rewrite from left to right, and `equivalent` ones list
the forms of a trace or an inner product, of which the shortest is kept. Each known equation between vectors becomes a
relation, which rewrites one of its words wherever that stands in a longer one.
"""

from collections.abc import Iterator
from functools import cache, partial

from verifier.automation.algebra import is_certainty, label, mentions, surface
from verifier.automation.almost_surely import draw
from verifier.automation.context import Context, part_with, parts_of
from verifier.automation.equations import chained, changes, flipped, forwards, inside, put_in, right
from verifier.automation.linearity import related
from verifier.automation.rules.patterns import unknown
from verifier.automation.vectors.shapes import (
    BY_ENTRIES,
    OPERATIONS,
    PRODUCTS,
    WHOLE,
    brevity,
    collected,
    combined,
    index_of,
    is_vector,
    is_vector_equation,
    leading,
    length,
    letters,
)
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import ONE, ZERO, apply, divide, equal, minus, negation, negative, universe
from verifier.logic.terms import Term, abstract, free_variables, make, subterms, variable
from verifier.logic.types import REAL, Type, function, is_number

DEEPEST, LONGEST = 150, 4000  # terms within terms, and the length of one
MOST_FORMS = 24  # of one trace or inner product
STEPS_PER_QUERY = 12  # the price of rewriting, in the budget's unit


class Normaliser:
    """With `by_entries`, each operation is written out as its formula in the entries."""

    def __init__(self, context: Context, *, by_entries: bool = False) -> None:
        self.context, self._by_entries = context, by_entries
        self._relations: dict[tuple[Term, ...], Theorem] = {}  # by the letters of the left side
        self._normal: dict[Term, Theorem] = {}
        self.known: dict[Term, Theorem] = {}  # hypotheses of laws, in normal form
        self._met: set[Term] = set()
        self._depth = self._steps = 0

    def normal(self, term: Term) -> Theorem:
        """term = its normal form. Raises Refused or IllFormed if it is too long, or a wider type does not fit."""
        if self._by_entries and label(term) in WHOLE:
            return rules.reflexivity(term)
        if term not in self._normal:
            if label(term) in WHOLE:
                self._meet(term)
            self._normal[term] = same = rules.reflexivity(term)  # which ends a rewriting that comes back
            if term.op != "forall" and not is_vector_equation(term) and (term.args or self._relations):
                if self._depth > DEEPEST or length(term) > LONGEST:
                    del self._normal[term]
                    raise Refused("the rewriting only grows")
                self._depth += 1
                try:
                    same = self._of_vector(term) if term.op == "lam" else self._of_compound(term)
                finally:
                    self._depth -= 1
                    self._normal.pop(term, None)
            self._normal[term] = same
            self._normal.setdefault(right(same), rules.reflexivity(right(same)))
        return self._normal[term]

    def _onward(self, step: Theorem) -> Theorem:
        self._steps += 1
        self.context.spend(self._steps % STEPS_PER_QUERY == 0)
        return chained(step, self.normal(right(step)), self.context)

    def _of_vector(self, vector: Term) -> Theorem:
        if not is_vector(vector):
            return rules.reflexivity(vector)
        index = index_of(vector)
        entries = self.normal(apply(vector, index))
        if (tidy := combined(collected(right(entries), index))) is not right(entries):
            same = self.context.follows([], equal(right(entries), tidy))
            entries = chained(entries, same, self.context) if same else entries
        return (changes(entries) and self.at_every(index, entries)) or rules.reflexivity(vector)

    def at_every(self, index: Term, entries: Theorem) -> Theorem | None:
        """From u(i) = v(i) at an arbitrary index: u = v."""
        everywhere = self.context.everywhere(index, universe(index.type), entries)
        blanks = [_blank(name, function(index.type, REAL)) for name in "uv"]
        values = {blank: abstract(index, side) for blank, side in zip(blanks, entries.claim.args, strict=True)}
        law = next(iter(self.context.laws.saying(equal(*blanks))), None)
        return everywhere and law and rules.modus_ponens(rules.instantiate(law, values, {}), everywhere)

    def _of_compound(self, term: Term) -> Theorem:
        squared = self._by_law(term) if term.op == "pow" else None  # before a squared norm loses its shape
        step = squared or self._in_arguments(term)
        if not changes(step):
            step = next(filter(None, self._steps_from(term)), None) or self._shortest_form(term)
        return self._onward(step) if changes(step) else step

    def _in_arguments(self, term: Term) -> Theorem:
        first = term.op == "defined"
        found = {place: self.normal(arg) for place, arg in enumerate(term.args) if place >= first}
        result = None
        for place in [each for each in found if changes(found[each])][::-1]:
            args = [right(found[k]) if first <= k < place else arg for k, arg in enumerate(term.args)]
            result = inside(partial(_with, term, args, place), found[place], result, self.context)
        return result or rules.reflexivity(term)

    def _steps_from(self, term: Term) -> Iterator[Theorem | None]:
        """For a term whose arguments are in normal form."""
        if self._by_entries and label(term) in BY_ENTRIES:
            blanks = {_blank(str(place), arg.type): arg for place, arg in enumerate(term.args[1:])}
            yield rules.instantiate(
                rules.unfold(make(term.op, term.args[0], *blanks, of=term.data), term.data), blanks, {}
            )
        if term.op in ("sum", "mean") or label(term) in BY_ENTRIES:
            yield from (self._multiplied_out(term, place) for place in range(1, len(term.args)))
        yield _by_certain_equation(term, self.context) if term.op == "mean" else None
        if term.op in ("sum", "mean", "app") or label(term) in OPERATIONS:
            yield self._by_law(term)
        yield self._by_relation(term) if self._relations else None

    def _multiplied_out(self, term: Term, place: int) -> Theorem | None:
        vector = term.args[place]
        if vector.op != "lam" or not is_vector(vector):
            return None
        index = index_of(vector)
        parts = collected(entry := apply(vector, index), index)
        if not parts:
            return self._linear(term, place, index, [(ZERO, ONE)])
        return (
            self._linear(term, place, index, parts) if entry is combined(parts) and entry is not parts[0][1] else None
        )

    def _linear(self, term: Term, place: int, index: Term, parts: list[tuple[Term, Term]]) -> Theorem | None:
        """The operation at that combination, as the same combination of its values."""
        (coefficient, part), *rest = parts
        whole, tail = (with_argument(term, place, abstract(index, combined(each))) for each in (parts, rest or parts))
        if not rest and coefficient is ONE:
            return rules.reflexivity(whole)
        wanted, blanks = _linearity(term.op, term.data, term.args[0], tuple(arg.type for arg in term.args), place)
        values = (coefficient, abstract(index, part), tail.args[place] if rest else abstract(index, part), *term.args)
        for law in self.context.laws.saying(wanted, role="linear"):
            both = self._detached(rules.instantiate(law, dict(zip(blanks, values, strict=True)), {}))
            step = both and rules.separate(both)[not rest]
            if step and rest and (later := self._linear(term, place, index, rest)):
                around = partial(_added, coefficient, with_argument(term, place, values[1]))
                return chained(step, inside(around, later, None, self.context), self.context)
            return step
        return None

    def _detached(self, law: Theorem, *facts: Theorem) -> Theorem | None:
        return self.context.detach(law, [*self.known.values(), *facts])

    def _equations(self, term: Term, role: str) -> Iterator[Theorem]:
        for law in self.context.laws.saying(equal(term, unknown("value", term.type)), role=role):
            conclusion = self._detached(law)
            yield from (part for part in parts_of(conclusion) if part.claim.op == "eq") if conclusion else ()

    def _by_law(self, term: Term) -> Theorem | None:
        """Matching allows for arithmetic, so a law's left side may be written otherwise."""
        for equation in self._equations(term, "algebra"):
            left = equation.claim.args[0]
            link = rules.reflexivity(term) if left is term else self._in_arguments(left)
            if right(link) is term:
                return chained(flipped(link, self.context), equation, self.context)
        return None

    def _shortest_form(self, term: Term) -> Theorem:
        """Or the first form that can be rewritten. Of equal lengths, inner(A * x, A * x) wins by its shared parts."""
        forms, queue = {term: rules.reflexivity(term)}, [term]
        for form in queue if is_number(term.type) and (term.op == "sum" or label(term) in OPERATIONS) else ():
            for move in self._equations(form, "equivalent"):
                if move.claim.args[0] is not form or len(forms) > MOST_FORMS:
                    continue
                tidied = self._in_arguments(right(move))
                if (new := right(tidied)) not in forms:
                    forms[new] = chained(forms[form], chained(move, tidied, self.context), self.context)
                    if step := next(filter(None, self._steps_from(new)), None):
                        return chained(forms[new], step, self.context)
                    queue.append(new)
        best = min(queue, key=brevity)
        self._normal.setdefault(best, rules.reflexivity(best))
        return forms[best]

    def _by_relation(self, term: Term) -> Theorem | None:
        word = letters(term)
        for count in range(1, len(word) + 1):
            if relation := self._relations.get(word[:count]):
                return relation if count == len(word) else self._at_the_front(term, relation, count)
        for index in free_variables([term]) if term.op in ("sum", "mean") else ():  # an entry of a sum of vectors
            if relation := self._relations.get((abstract(index, term),)):
                return inside(partial(_entry, index), relation, None, self.context)
        return None

    def _at_the_front(self, word: Term, relation: Theorem, count: int) -> Theorem | None:
        ours, theirs = self._regrouped(word, count - 1), self._regrouped(relation.claim.args[0], count - 2)
        if len(ours) != count - 1 or not ours:
            return None
        result = with_argument(right(ours[-1]), 1, right(relation))
        return self.context.follows([*ours, *theirs, relation], equal(word, result))

    def _regrouped(self, word: Term, times: int) -> list[Theorem]:
        """The steps from A * (B * (C * x)) towards ((A * B) * C) * x."""
        step = next(self._equations(word, "structural"), None) if times > 0 and label(word) in PRODUCTS else None
        return [step, *self._regrouped(right(step), times - 1)] if step else []

    def learn(self, fact: Theorem) -> None:
        self._take(fact)
        for part in surface(fact.claim):
            if label(part) in WHOLE or (part is fact.claim and is_vector_equation(part)):
                self._meet(part, fact)

    def _meet(self, term: Term, *facts: Theorem) -> None:
        """Takes in what the rules say where this term occurs, as that an inverse cancels."""
        if term not in self._met:
            self._met.add(term)
            for law in self.context.laws.saying(term, role="algebra"):
                conclusion = self._detached(law, *facts)
                for part in parts_of(conclusion) if conclusion else ():
                    self._take(part, is_derived=True)

    def _take(self, fact: Theorem, *, is_derived: bool = False) -> None:
        if is_vector_equation(fact.claim):
            self._relate(fact)
        elif fact.claim not in self.known and (label(fact.claim) in WHOLE or is_derived):
            self.known[fact.claim] = fact
            restated = self.restated(fact)
            self.known[restated.claim] = restated

    def restated(self, fact: Theorem) -> Theorem:
        same = self.normal(fact.claim)
        return forwards(fact, same, self.context)

    def _relate(self, equation: Theorem) -> None:
        self._normal.clear()  # a side may be the very term whose normal form called for this relation
        context, index = self.context, index_of(*equation.claim.args)
        sides = [self.normal(apply(side, index)) for side in equation.claim.args]
        parts = collected(minus(*map(right, sides)), index)
        for chosen in leading([right(each) for each in sides], parts):
            facts = [inside(partial(_entry, index), equation, None, context), *sides]
            entries = _solved(*chosen, negative(combined([each for each in parts if each != chosen])), facts, context)
            if entries and (relation := self.at_every(index, entries)):
                self._relations[letters(relation.claim.args[0])] = relation
                self._normal.clear()
                return


def _solved(coefficient: Term, entry: Term, rest: Term, facts: list[Theorem], context: Context) -> Theorem | None:
    """From facts that give coefficient * entry = rest: entry = rest / coefficient."""
    solved = equal(entry, divide(rest, coefficient))
    if coefficient.op == "num":
        return context.follows(facts, solved)
    nonzero = context.prove(negation(equal(coefficient, ZERO)))
    linear = nonzero and context.follows(facts, equal(make("mul", coefficient, entry), rest))
    if not (nonzero and linear):
        return None
    return context.changed(facts={}, focus=()).knowing([linear, nonzero], in_focus=True).prove(solved)


def _with(term: Term, args: list[Term], place: int, arg: Term) -> Term:
    return make(term.op, *args[:place], arg, *args[place + 1 :], of=term.data)


def _entry(index: Term, vector: Term) -> Term:
    return apply(vector, index)


def _added(coefficient: Term, first: Term, second: Term) -> Term:
    if not is_vector(first):
        return make("add", make("mul", coefficient, first), second)
    index = index_of(first, second, coefficient)
    return abstract(index, _added(coefficient, apply(first, index), apply(second, index)))


def _blank(name: str, type_: Type) -> Term:
    return variable(f"{name}#!v", type_)


@cache
def _linearity(op: str, name: str | None, first: Term, types: tuple[Type, ...], place: int) -> tuple[Term, list[Term]]:
    """What a law of linearity in that argument says; and its blanks c, u, v, followed by one for each argument."""
    vectors = function(types[place].args[0], REAL)
    c, u, v = _blank("c", REAL), _blank("u", vectors), _blank("v", vectors)
    args = [_blank(str(number), type_) for number, type_ in enumerate(types)]
    general = make(op, first if name else args[0], *args[1:], of=name)
    return equal(with_argument(general, place, _added(c, u, v)), unknown("value", general.type)), [c, u, v, *args]


def with_argument(term: Term, place: int, arg: Term) -> Term:
    return make(term.op, *term.args[:place], arg, *term.args[place + 1 :], of=term.data)


def _by_certain_equation(mean: Term, context: Context) -> Theorem | None:
    """Writes out a random vector that a fact defines almost surely, as y = X * b + e does."""
    dist, function = mean.args
    if not any(is_certainty(fact) and any(map(is_vector_equation, subterms(fact))) for fact in context.facts):
        return None
    at = draw(dist, [function], context)
    body = apply(function, at.point)
    for claim, fact in at.context.facts.items():
        if is_vector_equation(claim) and (old := claim.args[0]).op == "app" and mentions(old, at.point):
            same = (
                put_in(body, fact, at.context) if old in subterms(body) and old not in subterms(right(fact)) else None
            )
            if same:
                return part_with("eq", related(at, "eq", body, right(same), same))
    return None
