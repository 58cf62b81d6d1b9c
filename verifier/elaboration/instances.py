"""`instance`: a concrete value for each `given`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from verifier.elaboration import sorts
from verifier.elaboration.binders import require_finite
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import Sort
from verifier.logic import forms
from verifier.logic.items import Instance
from verifier.logic.space import CHANCE, OUTCOMES, aliases
from verifier.logic.types import type_variables
from verifier.printing.printer import show
from verifier.syntax.errors import did_you_mean
from verifier.syntax.parser import Node
from verifier.syntax.tree import Expr

_FOR_RANDOM = "; for random values, write as in Outcomes = 1..3, Pr = uniform(Outcomes), X = fun s in Outcomes: s^2"


def instance(scope: Scope, givens: Sequence[tuple[str, Value | Sort]], node: Node) -> Instance:
    """`scope` has none of the item's own names. A name that several givens share gives a value to each of them."""
    keyword, assignments = node.children
    declared = dict(givens)
    if others := {alias: name for alias, name in aliases(declared).items() if alias not in scope.names}:
        assignments = [(key.update(value=others.get(key, key)), _renamed(expr, others)) for key, expr in assignments]
    carriers: dict[Sort, Sort] = {}
    written: dict[str, tuple[Value, Expr]] = {}
    for name, expr in assignments:
        if name not in declared:
            raise scope.error(name, f"{name} is not a given of this item{did_you_mean(name, declared)}")
        if name in written:
            raise scope.error(name, f"{name} is given twice")
        given = declared[name]
        if isinstance(given, Value) and OUTCOMES in type_variables(given.sort.type) and "Outcomes" not in written:
            raise scope.error(name, f"the outcomes must come before {name}{_FOR_RANDOM}")
        if isinstance(given, Sort):
            value = scope.of_kind("Set", expr)
            require_finite(scope, value.term, expr, f"takes for {name} the set", inhabited=True)
            carriers[given] = replace(sorts.sort_of(value.term.type.args[0]), carrier=value.term)
            scope.declare(name, name, carriers[given])
        else:
            value = scope.value(expr, sorts.instantiate(given.sort, carriers))
            scope.declare(name, name, value)
        written[name] = value, expr
    if missing := [name for name in declared if name not in written]:
        advice = _FOR_RANDOM if any(isinstance(each, Value) and each.term is CHANCE for _, each in givens) else ""
        raise scope.error(keyword, f"this instance gives no value to {', '.join(missing)}{advice}")
    values = {}
    for name, given in givens:
        value, expr = written[name]
        if isinstance(given, Value):
            sort = sorts.instantiate(given.sort, carriers)
            values[given.term] = term = scope.convert(value, sort, expr)
            if sort != given.sort:
                inside = sorts.constraint(sort, term, defaults=False) or forms.TRUE
                scope.require(inside, expr, f"takes {{}} for {name}, which may not be a {given.sort}")
        elif isinstance(latest := declared[name], Sort):
            carriers[given] = carriers[latest]
        else:
            raise scope.error(expr, f"{name} names both a type and a value among the givens; rename one of them")
    return Instance(
        {variable.type: sorts.members(sort) for variable, sort in carriers.items()},
        values,
        scope.gathered(keyword),
        scope.source.span(keyword, assignments[-1][1]),
        ", ".join(f"{name} = {show(expr)}" for name, expr in assignments),
    )


def _renamed(expr: Expr, names: Mapping[str, str]) -> Expr:
    text = names.get(expr.text, expr.text) if expr.kind == "name" else expr.text
    return expr._replace(text=text, args=tuple(_renamed(part, names) for part in expr.args))
