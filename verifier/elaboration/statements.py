"""The lines that decide what an item says. A proof has lines of the same forms, and reads them with the same code."""

from collections.abc import Mapping
from dataclasses import dataclass

from lark import Token

from verifier.elaboration.scope import Scope, Template, Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.templates import Declarations, abbreviation
from verifier.logic.items import HOLE, Assume, Formula, Item, Let
from verifier.printing.printer import show
from verifier.syntax.parser import string
from verifier.syntax.tree import Expr


@dataclass(frozen=True, eq=False)
class Result:
    """An item that can be cited, with the meaning of each of its `given` names."""

    item: Item
    givens: Mapping[str, Value | Sort]

    @property
    def is_rule(self) -> bool:
        return bool(self.item.usages)


def formula(scope: Scope, expr: Expr) -> Formula:
    inner = scope.inner()
    return inner.formula(inner.statement(expr), expr)


def assume(scope: Scope, label: Token | None, expr: Expr, note: Token | None) -> Assume:
    whole, parts = formula(scope, expr), [expr]
    while whole.conditions and parts[-1][:2] == ("infix", "and"):
        parts += parts.pop().args
    apart = tuple(formula(scope, part) for part in parts) if len(parts) > 1 else ()
    return Assume(label and str(label), whole, string(note), apart)


def let(scope: Scope, name: Token, parameters: Declarations | None, body: Expr, note: Token | None) -> Let:
    """Also declares the name in the scope."""
    scope.declare(name, name, meaning := abbreviation(scope, parameters or (), body))
    head = f"{name}({', '.join(each for names, _ in parameters for each in names)})" if parameters else name
    value = body.args[1] if body.kind == "typed" else body
    definition = meaning.definition if isinstance(meaning, Template) else None
    return Let(
        str(name),
        scope.source.span(name, body),
        f"{head} = {show(value)}",
        string(note),
        definition,
        value[:2] == ("name", HOLE),
    )
