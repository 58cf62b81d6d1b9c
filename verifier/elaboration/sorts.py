"""The types of the language. A sort is a type of the logic together with what `Nat` says about its members.

A function whose domain mentions `Nat` is total in the logic and has the value `default` outside that domain, so two
such functions are equal exactly when they agree on it. So does one on a type to which an instance gives a set.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from verifier.logic import forms, types
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import Type


@dataclass(frozen=True, slots=True)
class Sort:
    kind: str  # Nat, or the kind of its type
    args: tuple[Sort, ...]
    type: Type
    carrier: Term | None = field(default=None, compare=False)  # in an instance, the set that a type's name stands for

    def __str__(self) -> str:
        if self.kind == "Fun":
            domain, result = self.args
            return f"({domain}) -> {result}" if domain.kind == "Fun" else f"{domain} -> {result}"
        if self.kind == "Pair":
            return f"({self.args[0]}, {self.args[1]})"
        return f"{self.kind}({self.args[0]})" if self.args else self.type.name.partition("#")[0] or self.kind


BOOL, NAT = Sort("Bool", (), types.BOOL), Sort("Nat", (), types.INT)
INT, REAL = Sort("Int", (), types.INT), Sort("Real", (), types.REAL)
NUMBERS = (NAT, INT, REAL)
_CONSTRUCTORS: dict[str, Callable[..., Type]] = {
    "Fun": types.function,
    "Pair": types.pair,
    "Set": types.set_of,
    "Seq": types.seq_of,
    "Dist": types.dist_of,
}


def compound(kind: str, *args: Sort) -> Sort:
    return Sort(kind, args, _CONSTRUCTORS[kind](*(arg.type for arg in args)))


def product(factors: Sequence[Sort]) -> Sort:
    return reduce(lambda rest, first: compound("Pair", first, rest), reversed(factors))


def sort_of(type_: Type) -> Sort:
    return Sort(type_.kind, tuple(map(sort_of, type_.args)), type_)


def join(a: Sort, b: Sort) -> Sort | None:
    """The least sort that contains both, if there is one."""
    if a == b:
        return a
    if a in NUMBERS and b in NUMBERS:
        return max(a, b, key=NUMBERS.index)
    if a.kind != b.kind or not a.args or (a.kind == "Fun" and a.args[0] != b.args[0]):
        return None
    parts = [part for x, y in zip(a.args, b.args, strict=True) if (part := join(x, y))]
    return compound(a.kind, *parts) if len(parts) == len(a.args) else None


def within(inner: Sort, outer: Sort) -> bool:
    return join(inner, outer) == outer


def widened(sort: Sort) -> Sort:
    """The sort with Int for Nat, except in the domains of functions."""
    if sort.kind == "Fun":
        return compound("Fun", sort.args[0], widened(sort.args[1]))
    if sort.args:
        return compound(sort.kind, *map(widened, sort.args))
    return INT if sort == NAT else replace(sort, carrier=None)


def is_vector(sort: Sort) -> bool:
    """A matrix is a vector whose indices are pairs."""
    return sort.kind == "Fun" and sort.args[1] in NUMBERS


def mentions_nat(sort: Sort) -> bool:
    return sort == NAT or any(map(mentions_nat, sort.args))


def _mentions_carrier(sort: Sort) -> bool:
    return sort.carrier is not None or any(map(_mentions_carrier, sort.args))


def instantiate(sort: Sort, chosen: Mapping[Sort, Sort]) -> Sort:
    if sort.args:
        return compound(sort.kind, *(instantiate(arg, chosen) for arg in sort.args))
    return chosen.get(sort, sort)


def infer(pairs: Sequence[tuple[Sort, Sort]]) -> dict[Sort, Sort]:
    """A choice for the type variables of each (pattern, actual). The caller must still check that it fits."""
    least: dict[Sort, Sort] = {}
    exact: dict[Sort, Sort] = {}

    def visit(pattern: Sort, actual: Sort, found: dict[Sort, Sort]) -> None:
        if pattern.kind == "Var":
            found[pattern] = join(found.get(pattern, actual), actual) or found[pattern]
        elif pattern.kind == actual.kind:
            for index, (part, actual_part) in enumerate(zip(pattern.args, actual.args, strict=True)):
                visit(part, actual_part, exact if pattern.kind == "Fun" and index == 0 else found)

    for pattern, actual in pairs:
        visit(pattern, actual, least)
    return least | exact


def members(sort: Sort) -> Term:
    """The set that a sort stands for."""
    if sort.carrier:
        return sort.carrier
    point = forms.fresh(sort.type, name="n" if sort == NAT else "x")
    test = constraint(sort, point)
    everything = forms.universe(sort.type)
    return make("filter", everything, abstract(point, test)) if test else everything


def constraint(sort: Sort, term: Term, *, defaults: bool = True) -> Term | None:
    """What makes a term of the sort's type a member of the sort. Without `defaults`, the values of functions outside
    their domains are left out, for a term that is known to have the right ones."""
    if sort.carrier:
        return forms.member(term, sort.carrier)
    if not sort.args:
        return make("le", forms.ZERO, term) if sort == NAT else None

    def of(part: Sort, value: Term) -> Term | None:
        return constraint(part, value, defaults=defaults)

    first, last = sort.args[0], sort.args[-1]
    if sort.kind == "Pair":
        return _all(of(first, make("fst", term)), of(last, make("snd", term)))
    if sort.kind == "Seq":
        index = forms.fresh(types.INT, term, name="i")
        each = of(first, make("at", term, index))
        return each and forms.forall(index, make("range", forms.ONE, make("len", term)), each)
    point = forms.fresh(first.type, term)
    if sort.kind != "Fun":
        each = of(first, point)
        return each and (forms.forall if sort.kind == "Set" else forms.almost_surely)(point, term, each)
    result = forms.apply(term, point)
    each = of(last, result)
    inside = each and forms.forall(point, members(first), each)
    if not (defaults and mentions_nat(first) and (allowed := constraint(first, point))):
        return inside
    outside = forms.implies(forms.negation(allowed), forms.equal(result, default(last)))
    return _all(inside, forms.forall(point, forms.universe(first.type), outside))


def _all(*formulas: Term | None) -> Term | None:
    present = [formula for formula in formulas if formula]
    return forms.conjunction(present) if present else None


def default(sort: Sort) -> Term:
    """A member of the sort. It is the same for a sort and for any that contains it."""
    if not sort.args:
        return forms.ZERO if sort in NUMBERS else forms.FALSE if sort == BOOL else make("default", of=sort.type)
    first, last = sort.args[0], default(sort.args[-1])
    if sort.kind == "Pair":
        return make("pair", default(first), last)
    if sort.kind == "Set":
        return make("empty", of=first.type)
    if sort.kind == "Seq":
        return make("seq", forms.ZERO, abstract(forms.fresh(types.INT), last))
    return make("uniform", make("single", last)) if sort.kind == "Dist" else abstract(forms.fresh(first.type), last)


def function_of(point: Term, domain: Sort, body: Term, result: Sort) -> Term:
    """The function on `domain` that takes `point` to `body`."""
    allowed = constraint(domain, point) if mentions_nat(domain) or _mentions_carrier(domain) else None
    return abstract(point, make("ite", allowed, body, default(result)) if allowed else body)


def cast(term: Term, sort: Sort) -> Term:
    """A term with the sort's type, for one whose value is in the sort.

    The two differ only for powers, which are Real in the logic even when their value is an integer.
    """
    if types.fits(term.type, sort.type):
        return term
    if sort.type is types.INT:
        return make("floor", term)
    point = forms.fresh(sort.args[0].type, term)
    return abstract(point, cast(forms.apply(term, point), sort.args[1]))
