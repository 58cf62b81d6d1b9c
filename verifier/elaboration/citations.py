"""The names after `by`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from msgspec import Struct

from verifier.elaboration import sorts, unknown_names
from verifier.elaboration.scope import Broken, Generic, Scope, Template, Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.statements import Result
from verifier.elaboration.type_expressions import read_type
from verifier.logic.items import HOLE, Assume, Calc, Have, Induction, Obtain, Reference
from verifier.logic.terms import Term, make, unfolded
from verifier.logic.types import Type
from verifier.syntax.errors import BadInput
from verifier.syntax.parser import Node
from verifier.syntax.tree import Expr

Fact = Assume | Have | Calc | Obtain | Induction
_ALWAYS_AT_HAND = ("assumption", "assumptions", "hypothesis", "above", "definition", "algebra", "arithmetic", "logic")


class Citable(Struct, frozen=True):
    results: Mapping[str, Result | Broken]
    ahead: Collection[str]  # this item and the later ones of its file


def reference(scope: Scope, facts: Mapping[str, Fact], citable: Citable, node: Node) -> Reference | None:
    """None for a reason that every step has anyway: `by assumption`, `by algebra`, or the name of a definition."""
    token, assignments = node.children
    name, span = str(token), scope.source.span(token)
    if not (name in facts or name in citable.results or name in citable.ahead):
        meaning = scope.names.get(name)
        if isinstance(meaning, Broken):
            raise meaning.used(scope.source, name, token)
        if not assignments and (name.lower() in _ALWAYS_AT_HAND or isinstance(meaning, Template | Generic)):
            return None
        if name.lower() in ("ih", "i.h", "induction_hypothesis", "inductive_hypothesis"):
            name = "ih"
    if name in facts:
        inner, bound = scope.inner(), _bound_in(facts[name])
        values = {}
        for key, expr in assignments or ():
            if key not in bound or key in values:
                known = f"its quantified variables are {', '.join(bound)}" if bound else "it has no forall"
                raise scope.error(
                    key, f"{key} is given twice" if key in values else f"{name} does not bind {key}; {known}"
                )
            values[str(key)] = inner.expect(expr, sorts.sort_of(bound[key].type))
        return Reference(name, span, facts[name], None, values, bound if values else {}, inner.gathered(token))
    if name in citable.ahead or name == HOLE:
        return Reference(name, span, None, None, {}, {}, ())
    if name not in citable.results:
        advice = unknown_names.for_reason(scope, name, facts, citable.results)
        raise scope.error(token, f"no fact or result is named {name}{advice}")
    result, written = citable.results[name], {}
    if isinstance(result, Broken):
        raise result.used(scope.source, name, token)
    for key, expr in assignments or ():
        if key not in result.givens:
            raise scope.error(
                key, f"{name} has no given named {key}; its givens are {', '.join(result.givens) or 'none'}"
            )
        if key in written:
            raise scope.error(key, f"{key} is given twice")
        written[str(key)] = expr
    chosen = {}
    for key, given in result.givens.items():
        if isinstance(given, Sort):
            meaning = read_type(scope, written[key]) if key in written else scope.names.get(key)
            chosen[given] = meaning if isinstance(meaning, Sort) else given
    inner = scope.inner()
    arguments = {key: _argument(inner, result.givens[key], expr, chosen) for key, expr in written.items()}
    namesakes = {}
    for key, given in result.givens.items():
        if key not in written and key in scope.names:
            with suppress(BadInput):  # a namesake of another type is no candidate
                namesakes[key] = _argument(replace(scope.inner(), phrases=[]), given, Expr("name", key), chosen)
    return Reference(name, span, None, result.item, arguments, namesakes, inner.gathered(token))


def _bound_in(fact: Fact) -> dict[str, Term]:
    """The variables of the quantifiers that a fact opens with, in order."""
    if isinstance(fact, Induction):
        return {fact.variable.data.partition("#")[0]: fact.variable} if fact.strong else {}
    if isinstance(fact, Calc):
        return {}
    formula = fact.existence if isinstance(fact, Obtain) else fact.formula
    phrases, found = list(formula.phrases), dict[str, Term]()
    for phrase in phrases:
        phrases += phrase.inner
    pending = [formula.term]
    while pending:
        part = pending.pop()
        if part.op == "forall":
            unused = [each for each in phrases if each.kind == "bound" and each.term not in found.values()]
            alike = [each for each in unused if each.term.type is part.args[1].type.args[0]]
            if chosen := next((each for each in alike if part.args[0] in each.parts), next(iter(alike), None)):
                found.setdefault(chosen.word, chosen.term)
                pending.append(make("app", part.args[1], chosen.term))
        elif part.op in ("and", "implies", "not", "defined"):
            pending += (
                [unfolded(part, part.data)] if part.op == "defined" else part.args[::-1][: 1 + (part.op == "and")]
            )
    if isinstance(fact, Obtain):
        return {name: var for name, var in found.items() if all(var is not each.variable for each in fact.bindings)}
    return found


def _argument(scope: Scope, given: Value | Sort, expr: Expr, chosen: Mapping[Sort, Sort]) -> Term | Type:
    if isinstance(given, Sort):
        return read_type(scope, expr).type
    value = scope.value(expr, sorts.instantiate(given.sort, chosen))
    return scope.convert(value, sorts.instantiate(given.sort, sorts.infer([(given.sort, value.sort)])), expr)
