"""The givens of a result, and the types that values for them call for."""

from collections.abc import Iterable, Mapping
from functools import cache

from verifier.kernel.rules import Theorem, cite
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term
from verifier.logic.types import Type, is_number, join


@cache
def parameters(item: Item) -> tuple[Term, ...]:
    return tuple(each.variable for each in item.header if isinstance(each, Given) and isinstance(each.variable, Term))


@cache
def cited(item: Item) -> Theorem:
    return cite(item)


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


@cache
def same_shape(pattern: Type, actual: Type) -> bool:
    if pattern.kind == "Var" or (is_number(pattern) and is_number(actual)):
        return True
    return pattern.kind == actual.kind and all(map(same_shape, pattern.args, actual.args))
