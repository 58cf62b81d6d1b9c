"""The lines that decide what an item says. A proof has lines of the same forms, and reads them with the same code."""

from collections.abc import Mapping
from dataclasses import dataclass

from lark import Token

from verifier.elaboration.almost_sure import claim
from verifier.elaboration.scope import Scope, Template, Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.templates import Declarations, abbreviation
from verifier.logic.items import HOLE, Assume, Formula, Item, Let
from verifier.logic.space import CHANCE, VERSIONS, is_constant
from verifier.logic.terms import subterms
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
    return inner.formula(claim(inner, expr), expr)


def assume(scope: Scope, label: Token | None, expr: Expr, note: Token | None) -> Assume:
    whole, parts = formula(scope, expr), [expr]
    while whole.conditions and parts[-1][:2] == ("infix", "and"):
        parts += parts.pop().args
    apart = tuple(formula(scope, part) for part in parts) if len(parts) > 1 else ()
    return Assume(label and str(label), whole, string(note), apart)


def let(scope: Scope, name: Token, parameters: Declarations | None, body: Expr, note: Token | None) -> Let:
    """Also declares the name in the scope."""
    scope.declare(name, name, meaning := abbreviation(scope, parameters or (), body))
    if isinstance(meaning, Template) and scope.has_space:
        _refuse_fixed_brackets(scope, meaning, body)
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


def _refuse_fixed_brackets(scope: Scope, template: Template, body: Expr) -> None:
    """After `let centred(x: Real) = x - E[x]`, centred(X) would be 0, which nobody means."""
    parameters = {each.term.data for each in template.parameters}
    for part in subterms(template.body.term):
        is_conditional = part.op == "defined" and VERSIONS in part.args
        if is_conditional or (part.op in ("mean", "integrable", "law") and part.args[0] is CHANCE):
            function = part.args[3 if is_conditional else 1]
            if (names := parameters & function.variables) and is_constant(function):
                name = min(names).partition("#")[0]
                advice = "write the random value itself inside the brackets"
                raise scope.error(body, f"the parameter {name} is a fixed value, even at a random argument; {advice}")
