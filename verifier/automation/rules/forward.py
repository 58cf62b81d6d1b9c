"""Adds to a problem the instances of rules at the terms that occur in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from verifier.automation import quantifiers
from verifier.automation.algebra import (
    atoms_of,
    conjuncts,
    fingerprint,
    gap,
    is_arithmetic,
    is_comparison,
    polynomial,
    size,
    statement_print,
    surface,
    term_of,
)
from verifier.automation.rules.book import COMPARISON, SIDE, Entry, Trigger, Way, needs_search
from verifier.automation.rules.patterns import Binding, is_blank, matches, unknowns_in
from verifier.kernel.polynomial import literal_power, plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE
from verifier.logic.terms import Term, abstract
from verifier.logic.types import IllFormed, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_COMBINED = 6
MOST_FACTS = 500  # a problem with more gets no further instances
INSTANCES_PER_QUERY = 40  # the price of instances, in the budget's unit


class Instance(Struct, frozen=True, eq=False):
    theorem: Theorem
    way: Way
    triggers: tuple[Term, ...]  # the terms that it was found at
    alike: tuple[tuple[Term, Term], ...]  # numbers that were taken for equal as rational functions


class Forward:
    """A rule with one trigger fires one step further from the goal than one with several, and a late rule one less."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._book = problem, problem.context.laws.book
        self._done: set[object] = set()
        self._tried_with: dict[Entry, list[tuple[Term, ...]]] = {}
        self._combined: set[Term] = set()  # what deep rules made of several terms, and may not combine again

    def fire(self) -> None:
        """Goes on for as long as the new instances bring young terms."""
        problem, unpaid = self._problem, 0
        while len(problem.facts) < MOST_FACTS and (
            new := self._new(self._instances("forward", problem.changed_heads(), None))
        ):
            cost, unpaid = divmod(unpaid + len(new), INSTANCES_PER_QUERY)
            problem.context.spend(cost)
            for instance in new:
                self._add(instance)

    def fire_deep(self, wanted: Callable[[Term], bool]) -> list[Theorem]:
        """The conclusions of the deep rules at the wanted terms, for the caller to add."""
        context, found = self._problem.context, []
        for instance in self._new(self._instances("deep", {*self._problem.heads, COMPARISON, SIDE}, wanted)):
            hard = any(map(needs_search, conjuncts(instance.theorem.claim.args[0])))
            if theorem := context.detach(instance.theorem) if hard else instance.theorem:
                self._equate(instance)
                if len(instance.triggers) > 1:
                    self._combined.update(each for each in surface(theorem.claim) if each not in self._problem.age)
                found.append(theorem)
        return found

    def pointwise(self, atoms: Sequence[Term]) -> list[Theorem]:
        """The instances, among these sums and products, of rules whose hypotheses speak of every term."""
        self._tried_with = {entry: state for entry, state in self._tried_with.items() if entry.role != "pointwise"}
        return [each.theorem for each in self._instances("pointwise", set(self._problem.heads), atoms.__contains__)]

    def _new(self, instances: Iterator[Instance]) -> list[Instance]:
        """Of a law that is symmetric in two givens, only one of the two instances."""
        found = []
        for instance in instances:
            key = statement_print(instance.theorem.claim), "repeat" in instance.way.words
            if key not in self._done:
                self._done.add(key)
                found.append(instance)
        return found

    def _instances(self, role: str, heads: set[str], wanted: Callable[[Term], bool] | None) -> Iterator[Instance]:
        """Of the rules that wait for a term with one of these heads."""
        if not heads.isdisjoint(("le", "lt", "eq")):
            heads |= {COMPARISON, SIDE}
        problem, woken = self._problem, self._woken(role, heads, wanted)
        waiting = sorted({place for place, _ in woken})
        others = {shape.head for place in waiting for shape in self._book.triggered[place][0].shapes}
        woken |= self._woken(role, others - heads, wanted)
        for place in waiting:
            entry, item = self._book.triggered[place]
            if not problem.wide and not entry.words.isdisjoint(("late", "wide")):
                continue
            single = len(entry.shapes) == 1
            oldest = 0 if "late" in entry.words else 1 if role == "deep" else problem.reach + single
            pools: list[tuple[Term, ...]] = []
            for slot, shape in enumerate(entry.shapes):
                pool = [term for age, term in woken.get((place, slot), ()) if age <= oldest]
                if pool and not (single or role == "pointwise" or _is_about_a_fact(entry)):
                    pool = self._nearest(pool, role == "deep")
                if not pool and shape.head != "app":
                    break
                pools.append(tuple(pool))
            else:
                if pools != (before := self._tried_with.get(entry)):
                    self._tried_with[entry] = pools
                    if single and before:
                        pools = [tuple(each for each in pools[0] if each not in before[0])]
                    yield from self._at(self._book.way(entry, item), pools)

    def _woken(
        self, role: str, heads: set[str], wanted: Callable[[Term], bool] | None
    ) -> dict[Trigger, list[tuple[int, Term]]]:
        """For each trigger, the young terms that may match it, with their ages."""
        found: dict[Trigger, list[tuple[int, Term]]] = defaultdict(list)
        for head in heads & self._book.heads:
            for aged in self._young(head, 1 if role == "deep" else self._problem.reach + 1):
                triggers = self._book.woken_by(role, head, aged[1])
                if triggers and (wanted is None or head == "var" or wanted(aged[1])):
                    for trigger in triggers:
                        found[trigger].append(aged)
        return found

    def _nearest(self, pool: list[Term], deep: bool) -> list[Term]:
        """For a rule with several triggers: every term of the goal, and the youngest of the others."""
        ages = self._problem.age
        usable = [term for term in pool if literal_power(term) is None and not (deep and term in self._combined)]
        usable.sort(key=ages.__getitem__)
        return self._problem.context.foremost(
            usable, max(MOST_COMBINED * (1 + deep), sum(not ages[term] for term in usable))
        )

    def _young(self, head: str, age: int) -> list[tuple[int, Term]]:
        """A side is as old as its comparison."""
        problem, ages = self._problem, self._problem.age
        if head not in (COMPARISON, SIDE):
            return [(ages[term], term) for term in problem.young(age, head) if term not in problem.computed]
        comparisons = filter(is_comparison, problem.young(min(age, 1), "le", "lt", "eq"))
        return [(ages[each], term) for each in comparisons for term in ((each,) if head == COMPARISON else each.args)]

    def _at(self, way: Way, pools: list[tuple[Term, ...]]) -> Sequence[Instance]:
        if len(pools) == 1:
            return [instance for term in pools[0] for instance in _instances_among(way, (term,))]
        if not (is_blank(last := way.patterns[-1]) and last.args):
            return _instances_among(way, *pools)
        found = [
            _instance(way, more, (*before, term))
            for known, before in _matches_among(way, pools[:-1])
            for term, more in self._at_a_point(last, known)
        ]
        return list(filter(None, found))

    def _at_a_point(self, pattern: Term, known: Binding) -> Iterator[tuple[Term, Binding]]:
        """For f(a) with f known: the values of a at which the applications in f occur."""
        try:
            value, point = known.filled(pattern), known.filled(pattern.args[1])
        except IllFormed:
            return
        for term in self._problem.instances.points_of(abstract(point, value)) if point in unknowns_in(value) else ():
            yield from ((term, more) for more in _matched(pattern.args[1], term, known))

    def _add(self, instance: Instance) -> None:
        """What a rule takes apart or opens up stays as young as its trigger."""
        problem, claim, words = self._problem, instance.theorem.claim, instance.way.words
        age, single = max(problem.age.get(each, 1) for each in instance.triggers), len(instance.triggers) == 1
        self._equate(instance)
        if "repeat" in words or quantifiers.universals(instance.way.rule.conclusion):
            problem.add(instance.theorem, age, "repeat" in words and not all(map(problem.in_front, instance.triggers)))
            return
        steps = 1 + ("quiet" in words)
        problem.add(instance.theorem, max(age + steps, 0 if single else 1 + steps))
        for part in _smaller_parts(claim, instance.triggers[0]) if single and "natural" in words else ():
            problem.notice(part, age, background=not problem.in_front(instance.triggers[0]))

    def _equate(self, instance: Instance) -> None:
        for left, right in instance.alike:
            self._problem.doors.equate(left, right, self._problem.reach + 2)


_NOTHING = Binding()


def _is_about_a_fact(entry: Entry) -> bool:
    """Whether it waits for a folded statement beside one mean. Such statements are few, so every mean is tried."""
    return entry.role == "deep" and [shape.head.partition(" ")[0] for shape in entry.shapes] == ["defined", "mean"]


def _matches_among(way: Way, pools: Sequence[Sequence[Term]]) -> list[tuple[Binding, tuple[Term, ...]]]:
    is_pair_of_a_kind = len(way.patterns) == 2 and way.patterns[0].op == way.patterns[1].op and way.guard is TRUE
    found: list[tuple[Binding, tuple[Term, ...]]] = [(_NOTHING, ())]
    for pattern, pool in zip(way.patterns, pools, strict=False):
        found = [
            (more, (*before, term))
            for known, before in found
            for term in pool
            if not (is_pair_of_a_kind and term in before)
            for more in _matched(pattern, term, known)
        ]
    return found


@cache
def _instances_among(way: Way, *pools: tuple[Term, ...]) -> tuple[Instance, ...]:
    return tuple(filter(None, (_instance(way, *each) for each in _matches_among(way, pools))))


@cache
def _smaller_parts(claim: Term, trigger: Term) -> list[Term]:
    old = set(surface(trigger))
    new = (part for part in surface(claim.args[1]) if part not in old and is_number(part.type))
    return [part for part in new if not is_arithmetic(part) and size(part) < size(trigger)]


@cache
def _matched(pattern: Term, term: Term, known: Binding) -> list[Binding]:
    if not is_comparison(pattern):
        return matches(pattern, term, known, reorder=True)
    difference, found = gap(*term.args), []
    if is_blank(pattern.args[0]) and not unknowns_in(left := known.filled(pattern.args[0])):
        rests = [plus(polynomial(left), difference, sign) for sign in (1, -1)]
        others = [term_of(rest) for rest in rests if rest.keys().isdisjoint(polynomial(left).keys() - {()})]
        return [more for other in others for more in matches(pattern.args[1], other, known, reorder=True)]
    for atom in atoms_of(difference):  # solve the comparison for each of its atoms
        if (atom,) in difference and atom.op == pattern.args[0].op:
            other = term_of(plus({(atom,): 1}, difference, Fraction(-1) / difference[atom,]))
            firsts = matches(pattern.args[0], atom, known, reorder=True)
            found += [more for each in firsts for more in matches(pattern.args[1], other, each, reorder=True)]
    return found


@cache
def _instance(way: Way, known: Binding, triggers: tuple[Term, ...]) -> Instance | None:
    try:
        tests = []
        for test in conjuncts(way.guard):
            if test.op == "eq" and is_blank(known.filled(test.args[0])):
                known = next(iter(matches(test.args[0], known.filled(test.args[1]), known)), known)
            tests.append(known.filled(test))
        theorem = way.rule.instance(known) if all(map(_is_plain, tests)) else None
        if theorem is None:
            return None
        pairs = [(known.filled(pattern), term) for pattern, term in zip(way.patterns, triggers, strict=True)]
    except IllFormed:
        return None
    sides = [pair for a, b in pairs for pair in ([(a, b)] if a.op != b.op else zip(a.args, b.args, strict=True))]
    sides += [(test.args[0], test.args[1]) for test in tests if test.op == "eq"]
    alike = [(a, b) for a, b in sides if a is not b and is_number(a.type) and fingerprint(a) == fingerprint(b)]
    return Instance(theorem, way, triggers, tuple(alike))


def _is_plain(test: Term) -> bool:
    """Whether it is seen to hold by multiplying out. `not P` holds wherever P is not seen to."""
    op, args = test.op, test.args
    if op in ("and", "or"):
        return (all if op == "and" else any)(map(_is_plain, args))
    if op == "not" and args[0].op == "eq" and not is_number(args[0].args[0].type):
        return args[0].args[0] is not args[0].args[1]
    if op == "not":
        return not _is_plain(args[0])
    if op == "eq":
        return fingerprint(args[0]) == fingerprint(args[1])
    if op in ("le", "lt") and not (difference := gap(*args)).keys() - {()}:
        return difference.get((), 0) > 0 or (op == "le" and not difference)
    return op == "true"
