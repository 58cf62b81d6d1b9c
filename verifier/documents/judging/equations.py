"""Finds which of the document's equations make a link true, by putting them in and evaluating."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush

from verifier.documents.judging.judgement import Use
from verifier.documents.judging.trees import (
    Binder,
    for_all,
    head,
    inside,
    landmarks,
    matches,
    relation,
    size,
    symbols,
    unplaced,
)
from verifier.documents.model import Link
from verifier.documents.notation.tree import BINDERS, Node, free_symbols, free_variables, substitute

MOST_RULES = 6  # in one attempt
MOST_PARTS = 1500  # of a link with equations put in


@dataclass(frozen=True, eq=False)
class Fact:
    """A relation that a link may rest on. Without `use` it is a standard definition, and is shown as a condition."""

    claim: Node
    use: Use | None = None
    links: tuple[Link, ...] = ()  # the displayed links that it stands on
    is_cited: bool = False  # by the link itself
    is_general: bool = False  # it is said of all arguments

    @cached_property
    def rules(self) -> list[Rule]:
        """Each way to read an equation as "this stands for that"."""
        if self.claim.name != "=":
            return []
        left, right = map(unplaced, self.claim.args)
        ways = [(old, new) for old, new in ((left, right), (right, left)) if symbols(old) and old != new]
        return [rule for old, new in ways for rule in _rules(self, old, new)]


@dataclass(frozen=True, eq=False)
class Rule:
    fact: Fact
    old: Node
    new: Node
    blanks: frozenset[str]

    @cached_property
    def needs(self) -> set[tuple[str, int]]:
        return {each for each in symbols(self.old) if each[1] or each[0] not in self.blanks}

    @cached_property
    def gives(self) -> set[tuple[str, int]]:
        return {each for each in symbols(self.new) if each[1] or each[0] not in self.blanks}

    @cached_property
    def is_definition(self) -> bool:
        """Whether it gives a symbol its value at all arguments, so that it can be a `let`."""
        names = [arg.name for arg in self.old.args if arg.op == "symbol" and not arg.args]
        is_plain = self.old.op == "symbol" and len(set(names)) == len(self.old.args) and self.blanks == set(names)
        return is_plain and self.needs.isdisjoint(self.gives)

    def applied(self, node: Node, instances: list[Node], binders: tuple[Binder, ...] = ()) -> Node:
        """With every occurrence replaced. The equations that this takes are added to `instances`."""
        values: dict[str, Node] = {}
        if node.name == self.old.name and node.op == self.old.op and matches(self.old, node, self.blanks, values):
            bound = {variable.name for variable, _ in binders}
            # A variable that is bound here is general only if both sides of the equation have it.
            if bound.isdisjoint((free_variables(self.new) ^ free_variables(self.old)) - self.blanks):
                new = substitute(self.new, values)
                instances.append(for_all(binders, relation(node, "=", new)))
                return replace(new, span=node.span, tex=new.tex)
        if not node.args:
            return node
        if node.op in BINDERS:
            variable, domain, body = node.args
            domain = self.applied(domain, instances, binders)
            args = [variable, domain, self.applied(body, instances, inside(node, binders))]
        else:
            args = [self.applied(arg, instances, binders) for arg in node.args]
        return node if all(map(operator.is_, args, node.args)) else node.with_args(*args)


def _rules(fact: Fact, old: Node, new: Node) -> Iterator[Rule]:
    """An equation about `f(x)` or `x_i` is tried at other arguments, and also at its own alone.

    A marked letter such as `x^*` is one particular value, and so is an argument that the other side lacks.
    """
    arguments = [part for each in free_symbols(old) for arg in each.args for part in free_symbols(arg)]
    arguments += [old.args[1]] if old.op in ("deriv", "grad") and old.args[1].op == "symbol" else []
    plain = r"[A-Za-z]+(_\d)?" if len(old.args) > 1 else "[A-Za-z]+"
    letters = [each for each in arguments if each.name in free_variables(old) and re.fullmatch(plain, each.name)]
    if old.op in ("symbol", "deriv", "grad"):
        blanks = {each.name for each in letters} & free_variables(new)
        blanks |= {arg.name for arg in old.args} if fact.use is None and fact.is_general else set()
    else:
        blanks = {each.name for each in letters if each.sort != "real"}
    yield Rule(fact, old, new, frozenset(blanks))
    if fact.use and any(each.sort == "real" and each.name in blanks for each in letters):
        yield Rule(fact, old, new, frozenset())


@dataclass(frozen=True, eq=False)
class Attempt:
    """A link with some equations put in."""

    claim: Node
    rules: tuple[Rule, ...] = ()
    instances: tuple[tuple[Node, ...], ...] = ()  # of each rule

    @cached_property
    def sides(self) -> tuple[set[tuple[str, int]], ...]:
        return tuple(symbols(side) for side in self.claim.args)

    @cached_property
    def odd(self) -> set[tuple[str, int]]:
        """The symbols on one side only."""
        return self.sides[0] ^ self.sides[1]

    @cached_property
    def unlikeness(self) -> float:
        """How much the sides differ in their symbols and larger parts."""
        left, right = set[int](), set[int]()
        landmarks(self.claim.args[0], left)
        landmarks(self.claim.args[1], right)
        return len(self.odd) + math.pow(len(left ^ right), 0.7) / 2

    def with_rule(self, rule: Rule) -> Attempt | None:
        instances: list[Node] = []
        claim = rule.applied(self.claim, instances)
        if not instances or size(claim) > MOST_PARTS:
            return None
        return Attempt(claim, (*self.rules, rule), (*self.instances, tuple(dict.fromkeys(instances))))

    def applied(self, node: Node) -> Node:
        for rule in self.rules:
            node = rule.applied(node, [])
        return node


def attempts(claim: Node, facts: Sequence[Fact], most: int) -> Iterator[Attempt]:
    """The link as it stands, and then with equations put in: first those that leave the sides most alike."""
    first = Attempt(claim)
    yield first
    rules = [rule for fact in facts for rule in fact.rules]
    places = {rule: place for place, rule in enumerate(rules)}
    queue: list[tuple[float, int, Attempt]] = []
    seen, latest = {claim}, first
    for _ in range(most):
        for attempt in _successors(latest, rules):
            if attempt.claim not in seen:
                seen.add(attempt.claim)
                heappush(queue, (_distance(attempt, places), len(seen), attempt))
        if not queue:
            return
        latest = heappop(queue)[2]
        yield latest


def _successors(attempt: Attempt, rules: Sequence[Rule]) -> Iterator[Attempt]:
    present, heads = attempt.sides[0] | attempt.sides[1], {head(part) for part in attempt.claim.walk()}
    # A side that is one symbol must be replaced, or be met on the other side, before anything else can help.
    alone = attempt.odd & {head(side)[1:] for side in attempt.claim.args if side.op == "symbol"}
    for rule in rules if len(attempt.rules) < MOST_RULES else ():
        if head(rule.old) not in heads or not rule.needs <= present:
            continue
        if alone and attempt.claim.name == "=" and alone.isdisjoint(rule.needs | rule.gives):
            continue
        if any(used.fact is rule.fact and used is not rule for used in attempt.rules):
            continue
        # `t = 0` or `t = s` would make too many links true, so it serves only where a side has lost the `t`.
        is_value = not rule.gives or (rule.new.op == "symbol" and not rule.new.args)
        if rule.old.op == "symbol" and not rule.old.args and is_value and rule.needs.isdisjoint(attempt.odd):
            continue
        if longer := attempt.with_rule(rule):
            yield longer


def _distance(attempt: Attempt, places: Mapping[Rule, int]) -> float:
    lateness = sum(places[rule] for rule in attempt.rules) / len(places) / 2
    return attempt.unlikeness + sum(0.6 if rule.is_definition else 0.8 for rule in attempt.rules) + lateness
