"""The types of the logic.

Every type is a non-empty set. `Int` is a subset of `Real`, and that inclusion lifts through pairs, sets, sequences,
distributions and function results, so no term needs a conversion. `Nat` is not a type here but a condition on `Int`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import Struct


class IllFormed(Exception):
    """A term or type that the logic does not have."""


class Type(Struct, frozen=True, eq=False):
    """Built only by the functions below, which share equal types: compare with `is`."""

    kind: str
    args: tuple[Type, ...]
    name: str

    def __repr__(self) -> str:
        return (self.name or self.kind) + (f"({', '.join(map(repr, self.args))})" if self.args else "")


@cache
def _shared(kind: str, args: tuple[Type, ...], name: str) -> Type:
    return Type(kind, args, name)


restored = _shared  # the type that had these fields in another process
BOOL, INT, REAL = (_shared(kind, (), "") for kind in ("Bool", "Int", "Real"))


def type_variable(name: str) -> Type:
    """The name must keep `repr` one to one, because the door to z3 tells types apart by it."""
    if not re.fullmatch(r"[^(),]+", name) or name in ("Bool", "Int", "Real"):
        raise IllFormed(f"a type variable cannot be named {name!r}")
    return _shared("Var", (), name)


def function(domain: Type, result: Type) -> Type:
    return _shared("Fun", (domain, result), "")


def pair(first: Type, second: Type) -> Type:
    return _shared("Pair", (first, second), "")


def set_of(element: Type) -> Type:
    return _shared("Set", (element,), "")


def seq_of(element: Type) -> Type:
    return _shared("Seq", (element,), "")


def dist_of(element: Type) -> Type:
    return _shared("Dist", (element,), "")


def is_number(type_: Type) -> bool:
    return type_ is INT or type_ is REAL


@cache
def join(a: Type, b: Type) -> Type | None:
    """The least type that contains both, if there is one."""
    if a is b:
        return a
    if is_number(a) and is_number(b):
        return REAL
    if a.kind != b.kind or not a.args or (a.kind == "Fun" and a.args[0] is not b.args[0]):
        return None
    parts = tuple(part for x, y in zip(a.args, b.args, strict=True) if (part := join(x, y)))
    return _shared(a.kind, parts, "") if len(parts) == len(a.args) else None


def fits(inner: Type, outer: Type) -> bool:
    return inner is outer or join(inner, outer) is outer


def substitute_type(type_: Type, types: Mapping[Type, Type]) -> Type:
    if type_.kind == "Var":
        return types.get(type_, type_)
    return _shared(type_.kind, tuple(substitute_type(arg, types) for arg in type_.args), "")


def type_variables(type_: Type) -> Iterator[Type]:
    if type_.kind == "Var":
        yield type_
    for arg in type_.args:
        yield from type_variables(arg)
