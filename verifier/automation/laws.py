"""The foundation's results by name, with arguments given in the order of their `given`s."""

from collections.abc import Iterable, Mapping
from functools import cache

from verifier.kernel.rules import Theorem, cite, instantiate, modus_ponens, truth
from verifier.logic.forms import TRUE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term
from verifier.logic.types import IllFormed, Type, join


class Laws:
    def __init__(self, foundation: Foundation, usable: frozenset[str]) -> None:
        self._foundation, self._usable = foundation, usable

    def __contains__(self, name: str) -> bool:
        return name in self._usable

    def instance(self, name: str, *args: Term | Type) -> Theorem | None:
        """`hypotheses implies conclusion`. None if the law comes later in the foundation, or the types do not fit."""
        return _instance(self._foundation[self._foundation.positions[name]], args) if name in self else None


@cache
def parameters(item: Item) -> tuple[Term, ...]:
    return tuple(each.variable for each in item.header if isinstance(each, Given) and isinstance(each.variable, Term))


@cache
def cited(item: Item) -> Theorem:
    return cite(item)


@cache
def _instance(item: Item, args: tuple[Term | Type, ...]) -> Theorem | None:
    values = dict(zip(parameters(item), [arg for arg in args if isinstance(arg, Term)], strict=True))
    generic = [each.variable for each in item.header if isinstance(each, Given) and isinstance(each.variable, Type)]
    named = dict(zip(generic, [arg for arg in args if isinstance(arg, Type)], strict=False))
    try:
        return instantiate(
            cited(item), values, infer_types([(var.type, value.type) for var, value in values.items()], named)
        )
    except IllFormed:
        return None


def infer_types(pairs: Iterable[tuple[Type, Type]], fixed: Mapping[Type, Type] | None = None) -> dict[Type, Type]:
    """Values for the type variables of each first type, such that the second fits it if that can be."""
    return {**_inferred(tuple(dict.fromkeys(pairs))), **(fixed or {})}


@cache
def _inferred(pairs: tuple[tuple[Type, Type], ...]) -> dict[Type, Type]:
    loose: dict[Type, Type] = {}
    exact: dict[Type, Type] = {}

    def visit(pattern: Type, actual: Type, invariant: bool) -> None:
        if pattern.kind == "Var":
            if invariant:
                exact.setdefault(pattern, actual)
            else:
                loose[pattern] = join(loose.get(pattern, actual), actual) or loose[pattern]
        elif pattern.kind == actual.kind:
            for index, (inner, found) in enumerate(zip(pattern.args, actual.args, strict=True)):
                visit(inner, found, invariant or (pattern.kind == "Fun" and index == 0))

    for pattern, actual in pairs:
        visit(pattern, actual, False)
    return loose | exact


def without_empty_premise(theorem: Theorem) -> Theorem:
    claim = theorem.claim
    return modus_ponens(theorem, truth()) if claim.op == "implies" and claim.args[0] is TRUE else theorem
