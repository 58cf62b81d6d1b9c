"""The rules in scope, indexed by the shapes that call for them.

The foundation's index is kept in the cache, so a run reads a law only when a term of the right shape turns up.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from verifier.automation.algebra import (
    CONNECTIVES,
    conjuncts,
    is_arithmetic,
    is_certainty,
    is_comparison,
    is_summability,
    label,
    operators,
    size,
    surface,
)
from verifier.automation.givens import cited, infer_types, parameters
from verifier.automation.rules.patterns import UNKNOWN, Binding, is_blank, unknown, unknowns_in
from verifier.kernel import rules
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE, apply, fresh
from verifier.logic.foundation import Foundation
from verifier.logic.items import Given, Item, Usage
from verifier.logic.terms import Term, abstract, free_variables, make, substitute, subterms
from verifier.logic.types import IllFormed, Type, substitute_type, type_variable
from verifier.runtime import cache as stored

PROPERTIES = ("finite", "integrable", "independent")  # shown from the shape of a term, and never by arithmetic
FORWARD = ("forward", "deep", "pointwise")  # the roles that have triggers
BY_CONCLUSION = ("backward", "rewrite", "structural", "compute", "symmetry", "linear", "algebra", "equivalent")
COMPARISON, SIDE = "comparison", "side"  # what a trigger waits for, if that is no single operator
_FLEXIBLE = frozenset({"var", "bound", "lam", "app", "pair", "fst", "snd", "num", "add", "mul", "inv", "pow"})
Trigger = tuple[int, int]  # a place in `Book.triggered`, and one among that rule's triggers


class Shape(Struct, frozen=True, array_like=True, cache_hash=True):
    """What a term must have, to be worth matching against a pattern."""

    head: str
    needs: tuple[frozenset[str], ...]  # the operators in each argument
    anywhere: frozenset[str] = frozenset()  # the operators in the whole
    tops: tuple[str, ...] = ()  # the operator of each argument, where no other can match
    kind: str = ""  # of the two sides of an equation
    is_exponential: bool = False  # x^2 will not do: it is a polynomial, which z3 knows

    def admits(self, term: Term) -> bool:
        if (self.kind and term.args[0].type.kind != self.kind) or (
            self.is_exponential and literal_power(term) is not None
        ):
            return False
        for top, arg in zip(self.tops, term.args, strict=False):
            if top and top != label(arg) and not is_blank(arg):
                return False
        for wanted, arg in zip(self.needs, term.args, strict=False):
            if wanted and not (wanted <= operators(arg) or unknowns_in(arg)):
                return False
        return not self.anywhere or self.anywhere <= operators(term)


class Entry(Struct, frozen=True, array_like=True, cache_hash=True):
    """One way to use one rule."""

    name: str
    number: int  # among the ways to use that rule
    role: str  # one of FORWARD or BY_CONCLUSION
    words: frozenset[str]  # of its `rule` line
    shapes: tuple[Shape, ...]
    order: tuple[int, ...]  # the lower is tried first


class Way(Struct, frozen=True, eq=False):
    rule: Rule
    role: str
    words: frozenset[str]
    patterns: tuple[Term, ...]  # the triggers, or the one part of the conclusion that is matched with a goal
    guard: Term = TRUE


class Rule:
    """A result with an unknown for each given, and the ways in which it is used."""

    def __init__(self, item: Item) -> None:
        self.item = item
        generic = [each.variable for each in item.header if isinstance(each, Given)]
        self._types = {each: type_variable(UNKNOWN + each.name) for each in generic if isinstance(each, Type)}
        self._unknowns = [self._opened(var) for var in parameters(item)]
        statement = self._opened(item.statement)
        self.premises = [each for each in conjuncts(statement.args[0]) if each is not TRUE]
        self.conclusion = statement.args[1]
        self.ways = [way for usage in item.usages for way in self._ways(usage)]

    def _opened(self, term: Term) -> Term:
        values = {var: unknown(var.data, substitute_type(var.type, self._types)) for var in free_variables([term])}
        return substitute(term, values, self._types)

    def _ways(self, usage: Usage) -> Iterator[Way]:
        words = frozenset(usage.words)
        if usage.triggers:
            patterns = tuple(_trigger(self._opened(each)) for each in usage.triggers)
            role = next((word for word in ("pointwise", "deep", "algebra") if word in words), "forward")
            yield Way(self, role, words, patterns, self._opened(usage.guard or TRUE))
            return
        stated = next((word for word in BY_CONCLUSION if word in words), None)
        parts = list(_concluded(self.conclusion))
        if stated == "backward" and any(part.op in PROPERTIES for part in parts):
            parts = [part for part in parts if part.op in PROPERTIES]
        yield from (Way(self, stated or "backward", words, (part,)) for part in parts if not is_blank(part))
        if not stated and any(part.op not in PROPERTIES for part in parts):
            role = "deep" if any(map(needs_search, self.premises)) else "forward"
            yield from (Way(self, role, words | {"natural"}, each) for each in self._natural_triggers())

    def _natural_triggers(self) -> list[tuple[Term, ...]]:
        """Each largest term of the conclusion that holds every given, or else the fewest terms that do so together."""
        wanted = set(self._unknowns)
        stated, supposed = _atoms([self.conclusion]), _atoms(self.premises)
        whole = [atom for atom in stated if wanted <= set(unknowns_in(atom))]
        if whole:
            return [(atom,) for atom in whole if not any(atom in surface(other)[1:] for other in whole)]
        chosen = []
        for atom in [*stated, *supposed]:
            if not wanted.isdisjoint(unknowns_in(atom)):
                chosen.append(atom)
                wanted -= set(unknowns_in(atom))
        return [] if wanted or not chosen else [tuple(chosen)]

    def premises_at(self, binding: Binding) -> list[Term]:
        """Raises IllFormed."""
        givens = zip(parameters(self.item), self._unknowns, strict=True)
        values = {
            u.data: fitted(self.item, var, binding.values[u.data]) for var, u in givens if u.data in binding.values
        }
        return list(map(Binding(values, binding.types).filled, self.premises))

    def is_bound_by(self, binding: Binding) -> bool:
        return all(var.data in binding.values for var in self._unknowns)

    def instance(self, binding: Binding) -> Theorem | None:
        """`hypotheses implies conclusion`. None if a given has no value, or the types do not fit."""
        if not self.is_bound_by(binding):
            return None
        return _instance(self, tuple(binding.values[var.data] for var in self._unknowns), binding.types)


@cache
def _instance(rule: Rule, values: tuple[Term, ...], pairs: tuple[tuple[Type, Type], ...]) -> Theorem | None:
    chosen = infer_types(pairs)
    types = {old: chosen[new] for old, new in rule._types.items() if new in chosen}
    try:
        givens = zip(parameters(rule.item), values, strict=True)
        return rules.instantiate(cited(rule.item), {var: fitted(rule.item, var, to) for var, to in givens}, types)
    except IllFormed:
        return None


def fitted(item: Item, given: Term, value: Term) -> Term:
    """A function on `Nat` has a fixed value below 0. One that matching made up is given that value here."""
    outside = _outside_domain(item, given)
    if value.op != "lam" or outside is None or value.data is not outside.type.args[0]:
        return value
    point = fresh(value.data, value, outside)
    (allowed,), (_, default) = (part.args for part in apply(outside, point).args)
    body = apply(value, point)
    is_fitted = body.op == "ite" and body.args[0] is allowed
    return value if is_fitted else abstract(point, make("ite", allowed, body, default))


@cache
def _outside_domain(item: Item, given: Term) -> Term | None:
    constraint = next(each.constraint for each in item.header if isinstance(each, Given) and each.variable is given)
    last = list(conjuncts(constraint or TRUE))[-1]
    body = last.args[1].args[0] if last.op == "forall" and last.args[1].op == "lam" else TRUE
    return last.args[1] if body.op == "implies" and body.args[0].op == "not" else None


def needs_search(premise: Term) -> bool:
    """Whether z3 could not show it from the facts as they stand."""
    return premise.op in (*PROPERTIES, "forall") or is_certainty(premise) or is_summability(premise)


def _concluded(conclusion: Term) -> Iterator[Term]:
    for part in conjuncts(conclusion):
        yield from _concluded(part.args[1]) if part.op == "implies" else [part]


def _is_atom(term: Term) -> bool:
    transparent = is_arithmetic(term) or is_comparison(term) or term.op in (*CONNECTIVES, "lam", "eq", "true", "false")
    return not transparent and not is_blank(term)


def _atoms(formulas: Sequence[Term]) -> list[Term]:
    found = dict.fromkeys(part for formula in formulas for part in surface(formula) if _is_atom(part))
    return sorted((atom for atom in found if unknowns_in(atom)), key=size, reverse=True)


def _trigger(written: Term) -> Term:
    """`1 / x` stands for the reciprocal, and an `exists` for the `forall` that it denies."""
    while written.op in ("not", "mul"):
        written = written.args[written.args[0].op == "num"]
    return written


def head_of(pattern: Term) -> str:
    if is_comparison(pattern):
        return COMPARISON
    return SIDE if is_arithmetic(pattern) and literal_power(pattern) is None else label(pattern)


def _rigid(pattern: Term) -> frozenset[str]:
    """The operators that every match of the pattern has. Where it has definitions, just their names."""
    parts = list(subterms(pattern))
    return frozenset(label(part) for part in parts if part.op == "defined") or frozenset(map(label, parts)) - _FLEXIBLE


def _trigger_shape(pattern: Term) -> Shape:
    head = ("app" if pattern.args else "var") if is_blank(pattern) else head_of(pattern)
    if is_comparison(pattern):
        return Shape(head, (), anywhere=frozenset([label(pattern.args[0])]) & _rigid(pattern.args[0]))
    if pattern.op == "eq":
        kind = pattern.args[0].type.kind
        return Shape(head, (), kind=kind if kind in ("Set", "Fun", "Pair", "Seq") else "")
    is_exponential = head == "pow" and pattern.args[1].op not in ("num", "mul")
    return Shape(
        head, () if is_arithmetic(pattern) else tuple(map(_rigid, pattern.args)), is_exponential=is_exponential
    )


def _conclusion_shape(pattern: Term, role: str) -> Shape:
    head = label(pattern.args[0] if role == "compute" and pattern.args else pattern)
    tops = tuple("" if arg.op in _FLEXIBLE or is_arithmetic(arg) else label(arg) for arg in pattern.args)
    return Shape(head, tuple(map(_rigid, pattern.args)), tops=tops)


def _entries(rule: Rule) -> Iterator[Entry]:
    for number, way in enumerate(rule.ways):
        first = way.patterns[0]
        is_forward = way.role in FORWARD
        shapes = tuple(map(_trigger_shape, way.patterns)) if is_forward else (_conclusion_shape(first, way.role),)
        guessed = len(set(rule._unknowns) - set(unknowns_in(first)))
        costly = sum(premise.op != "finite" for premise in rule.premises)
        is_late = "late" in way.words
        again = sum(premise.op == first.op in PROPERTIES for premise in rule.premises)  # each is a search of its own
        order = is_late, is_late and again, guessed > 0, costly > 0, -size(first)
        yield Entry(rule.item.name, number, way.role, way.words, shapes, tuple(map(int, order)))


@cache
def rule_of(item: Item) -> Rule:
    return Rule(item)


@cache
def _foundation_entries(foundation: Foundation) -> tuple[Entry, ...]:
    key = stored.key_of("rules", foundation.statements)
    entries = stored.load(key, tuple[Entry, ...])
    if entries is None:
        entries = tuple(entry for name in foundation.rules for entry in _entries(rule_of(foundation.named(name))))
        stored.store(key, entries)
    return entries


class Book:
    """The rules that one item may use."""

    def __init__(self, foundation: Foundation, usable: frozenset[str], others: Sequence[Item]) -> None:
        self._foundation = foundation
        self._index: dict[tuple[str, str], list[tuple[Entry, Item | None]]] = defaultdict(list)
        listed: list[tuple[Entry, Item | None]] = [
            *((entry, item) for item in others for entry in _entries(rule_of(item))),
            *((entry, None) for entry in _foundation_entries(foundation) if entry.name in usable),
        ]
        for entry, item in sorted(listed, key=lambda each: each[0].order):
            self._index[entry.role, entry.shapes[0].head].append((entry, item))
        self.triggered = [each for each in listed if each[0].role in FORWARD]  # in the order of their files
        self._triggers: dict[tuple[str, str], dict[Shape, list[Trigger]]] = defaultdict(lambda: defaultdict(list))
        for place, (entry, _) in enumerate(self.triggered):
            for slot, shape in enumerate(entry.shapes):
                self._triggers[entry.role, shape.head][shape].append((place, slot))
        self.heads = {head for _, head in self._triggers}
        self._woken: dict[tuple[str, str, Term], list[Trigger]] = {}
        self._concluding: dict[object, list[tuple[Entry, Item | None]]] = {}
        self.memo: dict[object, object] = {}

    def listed(self, role: str, head: str) -> Sequence[tuple[Entry, Item | None]]:
        return self._index.get((role, head), ())

    def woken_by(self, role: str, head: str, term: Term) -> list[Trigger]:
        """The triggers with that head which the term may match."""
        if (found := self._woken.get(key := (role, head, term))) is None:
            shapes = self._triggers.get((role, head), {})
            found = self._woken[key] = [each for shape in shapes if shape.admits(term) for each in shapes[shape]]
        return found

    def way(self, entry: Entry, item: Item | None) -> Way:
        return rule_of(item or self._foundation.named(entry.name)).ways[entry.number]

    def equations(self, term: Term) -> list[Theorem]:
        """The rules that say how to compute the definitions in a term."""
        found, names = [], [name for name in sorted(operators(term)) if name.startswith("defined ")]
        for name in names:
            for each in self.listed("compute", name):
                item = self.way(*each).rule.item
                found += [] if item.hypotheses else [rules.modus_ponens(cited(item), rules.truth())]
                names += [more for more in sorted(operators(item.shows.term)) if " " in more and more not in names]
        return found

    def concluding(self, goal: Term, *roles: str) -> Iterator[Way]:
        """The rules whose conclusions may match the goal, likeliest first."""
        if (found := self._concluding.get(key := (goal, roles))) is None:
            listed = (each for role in roles for each in self.listed(role, label(goal)))
            admitted = (each for each in listed if each[0].shapes[0].admits(goal))
            found = self._concluding[key] = sorted(admitted, key=lambda each: each[0].order)
        return (self.way(*each) for each in found)
