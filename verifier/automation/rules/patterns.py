"""Higher-order pattern matching, up to ring arithmetic. A wrong match costs only time: the kernel checks the result.

A variable whose name starts with `$` is an unknown. In a pattern it is solved for, and in a target it matches anything.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, count

from msgspec import Struct

from verifier.automation.algebra import (
    atoms_of,
    fingerprint,
    is_arithmetic,
    label,
    monomial_order,
    polynomial,
    product,
    quotient,
    replaced,
    surface,
    term_of,
)
from verifier.automation.givens import infer_types, same_shape
from verifier.kernel.polynomial import Polynomial, plus
from verifier.logic.forms import ONE, apply
from verifier.logic.terms import Term, abstract, free_variables, make, number, substitute, subterms, variable
from verifier.logic.types import IllFormed, Type, fits, is_number, substitute_type

UNKNOWN, _BOUND = "$", "#!m"  # the start of an unknown's name, and the mark of a bound variable while it is opened
_SYMMETRIC = ("add", "mul", "eq")
_LARGEST_TRIAL_DIVISOR = 1000
_MOST_FACTORS = 6  # of a product that is split in every way


def unknown(name: str, type_: Type) -> Term:
    return variable(UNKNOWN + name, type_)


@cache
def unknowns_in(term: Term) -> tuple[Term, ...]:
    if not any(name[0] == UNKNOWN for name in term.variables):
        return ()
    return tuple(var for var in free_variables([term]) if var.data[0] == UNKNOWN)


def is_blank(term: Term) -> bool:
    """Whether it is an unknown, or an unknown function applied to something."""
    while term.op == "app":
        term = term.args[0]
    return term.op == "var" and term.data[0] == UNKNOWN


class Binding(Struct, frozen=True, eq=False):
    values: Mapping[str, Term] = {}
    types: tuple[tuple[Type, Type], ...] = ()  # of parts of the pattern, and of what they matched

    def typed(self, pattern: Type, target: Type) -> Binding:
        return self if pattern is target else Binding(self.values, (*self.types, (pattern, target)))

    def filled(self, pattern: Term) -> Term:
        """The pattern with what is known put in. Raises IllFormed."""
        return _filled(pattern, tuple(self.values.get(var.data) for var in unknowns_in(pattern)), self.types)


@cache
def _filled(pattern: Term, values: tuple[Term | None, ...], types: tuple[tuple[Type, Type], ...]) -> Term:
    known = {var: value for var, value in zip(unknowns_in(pattern), values, strict=True) if value}
    chosen = {old: new for old, new in infer_types(types).items() if old.name[0] == UNKNOWN}
    return substitute(pattern, known, chosen)


def matches(
    pattern: Term, target: Term, binding: Binding, *, reorder: bool = False, composed: bool = False
) -> list[Binding]:
    """The ways to extend the binding so that the pattern is the target. `reorder` also regroups sums and products.

    With `composed`, the h in h(u(x)) or h(i) is the function that the target applies.
    """
    try:
        return list(_Matcher(reorder, composed, 0).match(pattern, target, binding))
    except IllFormed:
        return []


class _Matcher(Struct, frozen=True):
    reorder: bool
    composed: bool
    depth: int  # how many binders are open

    def match(self, pattern: Term, target: Term, known: Binding) -> Iterator[Binding]:
        if not same_shape(pattern.type, target.type):
            return
        if is_blank(target) or (pattern is target and not unknowns_in(pattern)):
            yield known
        elif is_blank(pattern):
            yield from self._blank(pattern, target, known)
        elif pattern.op == "lam":
            ours, theirs = (variable(f"x{_BOUND}{self.depth}", each.type.args[0]) for each in (pattern, target))
            inner = _Matcher(self.reorder, self.composed, self.depth + 1)
            yield from inner.match(apply(pattern, ours), apply(target, theirs), known.typed(pattern.type, target.type))
        elif pattern.op == "mul" and pattern.args[0] is ONE:
            yield from self._arithmetic(pattern.args[1], target, known)
        elif is_arithmetic(pattern) or pattern.op in ("inv", "pow"):
            yield from self._arithmetic(pattern, target, known)
        else:
            yield from self._by_parts(pattern, target, known)

    def _by_parts(self, pattern: Term, target: Term, known: Binding) -> list[Binding]:
        if label(pattern) != label(target) or len(pattern.args) != len(target.args):
            return []
        if pattern.op in ("var", "num"):
            return [known] if pattern.data == target.data else []
        if isinstance(pattern.data, Type):
            known = known.typed(pattern.data, target.data)
        skipped = pattern.op == "defined"  # the definition itself
        found = self._each(pattern.args[skipped:], target.args[skipped:], known)
        if not found and self.reorder and pattern.op in _SYMMETRIC:
            return self._each(pattern.args, target.args[::-1], known)
        return found

    def _each(self, patterns: Sequence[Term], targets: Sequence[Term], known: Binding) -> list[Binding]:
        found = [known]
        for pattern, target in zip(patterns, targets, strict=True):
            found = [more for each in found for more in self.match(pattern, target, each)]
        return found

    def _blank(self, pattern: Term, target: Term, known: Binding) -> Iterator[Binding]:
        head, arguments = pattern, list[Term]()
        while head.op == "app":
            head, arguments = head.args[0], [head.args[1], *arguments]
        if head.data in known.values:
            value = known.filled(pattern)
            if unknowns_in(value) or unknowns_in(target):
                yield from self.match(value, target, known)
            elif value is target or (is_number(value.type) and fingerprint(value) == fingerprint(target)):
                yield known
        elif unknowns_in(target):
            yield known
        elif arguments:
            yield from self._function(head, arguments, target, known)
        else:
            yield from _bound(head, target, known)

    def _function(self, head: Term, arguments: list[Term], target: Term, known: Binding) -> Iterator[Binding]:
        """Solves F(a)(b, c) = target for F, by finding a, b and c in the target."""
        parts = [known.filled(part) for argument in arguments for part in _components(argument)]
        open_ = next((part for part in parts if unknowns_in(part)), None)
        if open_ is None:
            yield from _abstracted(head, [known.filled(each) for each in arguments], target, known)
        elif self.composed:
            is_composition = target.op == "app" and (target.args[1].op != "var" or open_.op == "var")
            yield from (
                self._each([reduce(apply, arguments[:-1], head), arguments[-1]], target.args, known)
                if is_composition
                else ()
            )
        elif is_blank(open_) and open_.args:  # as in f(g(x)): one of them must first be found elsewhere
            yield known
        else:
            direct = [target.args[1]] if target.op == "app" else []
            inner = [each for each in subterms(target) if not each.loose and each.op != "lam"]
            if open_.op == "var":  # any part would do, so only those are tried that arithmetic cannot see into
                inner = [each for each in surface(target)[1:] if not is_number(each.type) and each.op != "lam"]
            elif not is_arithmetic(open_):
                inner = [each for each in inner if each.op == open_.op]
            for part in dict.fromkeys([*direct, *inner]):
                for more in self.match(open_, part, known):
                    if len(more.values) > len(known.values):
                        yield from self._function(head, arguments, target, more)

    def _arithmetic(self, pattern: Term, target: Term, known: Binding) -> Iterator[Binding]:
        splits = self.reorder and pattern.op == "add" and all(arg.op == "var" for arg in pattern.args)
        if not splits and (found := self._by_parts(pattern, target, known)):
            yield from found
            return
        pattern = known.filled(pattern)
        if not unknowns_in(pattern):
            yield from [known] if fingerprint(pattern) == fingerprint(target) else ()
        elif target.op == "num" and (parts := _numeral_as(pattern, target.data)):
            yield from self._each(pattern.args, parts, known)
        elif is_arithmetic(pattern) and not unknowns_in(target):
            yield from self._solved(pattern, target, known)
        elif target.op == "mul" and target.args[0] is ONE:
            yield from self.match(pattern, target.args[1], known)

    def _solved(self, pattern: Term, target: Term, known: Binding) -> Iterator[Binding]:
        """As polynomials: first the atoms that have a form of their own, and then the unknown that is left."""
        ours, theirs = polynomial(pattern), polynomial(target)
        open_ = [atom for atom in atoms_of(ours) if unknowns_in(atom)]
        if formed := next((atom for atom in open_ if not is_blank(atom)), None):
            for atom in atoms_of(theirs):
                for more in self._by_parts(formed, atom, known):
                    if len(more.values) > len(known.values):
                        yield from self.match(more.filled(pattern), target, more)
        elif linear := _linear_unknown(ours, open_):
            slope = quotient(ours, (linear,))
            leading = max(slope, key=len)
            wanted = plus(theirs, {m: c for m, c in ours.items() if not any(map(unknowns_in, m))}, -1)
            value = term_of(plus({}, quotient(wanted, leading), 1 / Fraction(slope[leading])))
            for more in self.match(linear, value, known):
                rest = more.filled(pattern)
                if not unknowns_in(rest):
                    yield from [more] if fingerprint(rest) == fingerprint(target) else ()
                elif len(more.values) > len(known.values):
                    yield from self._solved(rest, target, more)
        elif self.reorder and sorted(pattern.args, key=id) == sorted(open_, key=id):
            for parts in _splits(pattern.op, target):
                yield from self._each(pattern.args, parts, known)


def _linear_unknown(pattern: Polynomial, open_: Sequence[Term]) -> Term | None:
    """An unknown that can be read off as a coefficient. Of several, one whose factor is more than a numeral."""
    for atom in open_:
        slope = quotient(pattern, (atom,))
        if not any(unknowns_in(each) for monomial in slope for each in monomial) and (len(open_) == 1 or any(slope)):
            return atom
    return None


def _bound(var: Term, value: Term, known: Binding) -> Iterator[Binding]:
    types = (*known.types, (var.type, value.type)) if var.type is not value.type else known.types
    if not any(_BOUND in name for name in value.variables) and fits(value.type, _chosen(var.type, types)):
        yield Binding({**known.values, var.data: value}, types)


def _chosen(type_: Type, types: tuple[tuple[Type, Type], ...]) -> Type:
    return substitute_type(type_, infer_types(types))


def _components(argument: Term) -> list[Term]:
    if argument.op != "pair":
        return [argument]
    first, second = argument.args
    is_whole = (first.op, second.op) == ("fst", "snd") and first.args == second.args
    return [first.args[0]] if is_whole else [first, *_components(second)]


def _abstracted(head: Term, arguments: list[Term], target: Term, known: Binding) -> Iterator[Binding]:
    parameters, stand_ins, type_ = [], {}, head.type
    for position, argument in enumerate(arguments):
        known = known.typed(type_.args[0], argument.type)
        parameters.append(rest := variable(f"x#f{position}", _chosen(type_.args[0], known.types)))
        *leading, last = _components(argument)
        for part in leading:
            stand_ins[part], rest = make("fst", rest), make("snd", rest)
        stand_ins[last], type_ = rest, type_.args[1]
    try:
        body = replaced(target, stand_ins)
    except IllFormed:  # an integer stands where the function's domain would put a real
        return
    for parameter in reversed(parameters):
        body = abstract(parameter, body)
    yield from _bound(head, body, known)


def _splits(op: str, target: Term) -> Iterator[tuple[Term, Term]]:
    """A sum as its last monomial and the rest, or a product as two groups of factors."""
    expanded = polynomial(target)
    if op == "add" and len(expanded) > 1:
        last = max(expanded, key=monomial_order)
        yield term_of({m: c for m, c in expanded.items() if m != last}), term_of({last: expanded[last]})
    elif op == "mul" and list(expanded.values()) == [1] and len(factors := next(iter(expanded))) <= _MOST_FACTORS:
        groups = (group for size in range(1, len(factors)) for group in combinations(factors, size))
        for group in dict.fromkeys(each for each in groups if each[0] is factors[0]):
            yield product(group), term_of(quotient(expanded, group))


def _numeral_as(pattern: Term, value: Fraction) -> tuple[Term, ...] | None:
    """A positive numeral as a reciprocal, a power of a prime, or a product of two coprime factors."""
    top, bottom = value.numerator, value.denominator
    if top <= 0 or not all(arg.op == "var" for arg in pattern.args):
        return None
    if bottom > 1:
        forms = {"inv": (number(bottom),)} if top == 1 else {"mul": (number(top), number(value / top))}
        return forms.get(pattern.op)
    prime = next((each for each in range(2, min(top, _LARGEST_TRIAL_DIVISOR)) if top % each == 0), None)
    if prime is None:
        return None
    times = next(each for each in count(1) if top % prime ** (each + 1))
    rest = top // prime**times
    forms = {"mul": (number(prime**times), number(rest))} if rest > 1 else {"pow": (number(prime), number(times))}
    return forms.get(pattern.op)
