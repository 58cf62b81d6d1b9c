"""The names after `by`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from msgspec import Struct

from verifier.elaboration import sorts, unknown_names
from verifier.elaboration.scope import SPACE, Broken, Generic, Scope, Template, Value, components, rewritten
from verifier.elaboration.sorts import Sort
from verifier.elaboration.statements import Result
from verifier.elaboration.type_expressions import read_type
from verifier.logic import space
from verifier.logic.items import HOLE, Assume, Calc, Given, Have, Induction, Obtain, Reference
from verifier.logic.space import OUTCOME, OUTCOMES, VERSIONS, VERSIONS_NAME, is_random, surely
from verifier.logic.terms import Term, abstract, make, substitute, unfolded
from verifier.logic.types import Type, fits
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
        inner, bound = replace(scope.inner(), phrases=[]), _bound_in(facts[name])
        values = {}
        for key, expr in assignments or ():
            if key not in bound or key in values:
                known = f"its quantified variables are {', '.join(bound)}" if bound else "it has no forall"
                raise scope.error(
                    key, f"{key} is given twice" if key in values else f"{name} does not bind {key}; {known}"
                )
            values[str(key)] = inner.expect(expr, sorts.sort_of(bound[key].type))
        fixed, conditions = _fixed(values), rewritten(inner.gathered(token), surely)
        return Reference(name, span, facts[name], None, fixed, bound if fixed else {}, conditions)
    if name in citable.ahead or name == HOLE:
        return Reference(name, span, None, None, {}, {}, ())
    if name not in citable.results:
        advice = unknown_names.for_reason(scope, name, facts, citable.results)
        raise scope.error(token, f"no fact or result is named {name}{advice}")
    result, written = citable.results[name], {}
    if isinstance(result, Broken):
        raise result.used(scope.source, name, token)
    aliases = space.aliases(result.givens)
    for word, expr in assignments or ():
        key = aliases.get(word, str(word))
        if key not in result.givens:
            known = ", ".join([*aliases, *(each for each in result.givens if each not in aliases.values())])
            raise scope.error(word, f"{name} has no given named {key}; its givens are {known or 'none'}")
        if key in written:
            raise scope.error(word, f"{word} is given twice")
        written[key] = expr
    ours = _namesakes_in(scope, result, aliases)
    chosen = {}
    for key, given in result.givens.items():
        if isinstance(given, Sort):
            meaning = read_type(scope, written[key]) if key in written else ours.names.get(key)
            chosen[given] = meaning if isinstance(meaning, Sort) else given
    inner, drawn = replace(scope.inner(), phrases=[]), _drawn_from(result)
    arguments = {key: _argument(inner, result.givens[key], expr, chosen, drawn) for key, expr in written.items()}
    namesakes: dict[str, Term | Type] = {}
    if scope.has_space and any(isinstance(each, Given) and each.variable is VERSIONS for each in result.item.header):
        namesakes[VERSIONS_NAME] = VERSIONS
    for key, given in result.givens.items():
        if key not in written and key in ours.names:
            with suppress(BadInput):  # a namesake of another type is no candidate
                namesakes[key] = _argument(replace(ours.inner(), phrases=[]), given, Expr("name", key), chosen, drawn)
    conditions = rewritten(inner.gathered(token), surely)
    return Reference(name, span, None, result.item, _fixed(arguments), _fixed(namesakes), conditions)


def _has_space(result: Result) -> bool:
    return any(isinstance(each, Given) and each.kind == "space" for each in result.item.header)


def _drawn_from(result: Result) -> dict[str, Sort]:
    """The givens of the form `D: Dist(S)`, each with its S."""
    values = {name: each.sort for name, each in result.givens.items() if isinstance(each, Value)}
    return {name: sort.args[0] for name, sort in values.items() if sort.kind == "Dist" and sort.args[0].kind == "Var"}


def _namesakes_in(scope: Scope, result: Result, aliases: Mapping[str, str]) -> Scope:
    """The scope, in which the result's own space also has a meaning: S and D if it has no name, or else ours."""
    ours = scope.inner()
    if not scope.has_space:
        ours.names |= {name: scope.names[alias] for alias, name in aliases.items() if alias in scope.names}
    elif len(drawn := _drawn_from(result)) == 1 or _has_space(result):
        name, sort = ("Pr", sorts.sort_of(OUTCOMES)) if _has_space(result) else next(iter(drawn.items()))
        if not (isinstance(known := scope.names.get(name), Value) and known.sort.kind == "Dist"):
            ours.names |= {name: scope.names[SPACE], str(sort): sorts.sort_of(OUTCOMES)}
    return ours


def _fixed(values: Mapping[str, Term | Type]) -> dict[str, Term | Type]:
    """A random value for a fixed variable differs from outcome to outcome, so matching must find it at each."""
    return {name: each for name, each in values.items() if not (isinstance(each, Term) and is_random(each))}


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


def _argument(
    scope: Scope, given: Value | Sort, expr: Expr, chosen: Mapping[Sort, Sort], drawn: Mapping[str, Sort]
) -> Term | Type:
    if isinstance(given, Sort):
        return read_type(scope, expr).type
    value = scope.value(expr, sorts.instantiate(given.sort, chosen))
    if scope.has_space and (is_random(value.term) or _arity(value.sort) < _arity(given.sort)):
        value = _of_the_outcome(scope, value, given.sort, drawn.values()) or value
    wanted = sorts.instantiate(given.sort, sorts.infer([(given.sort, value.sort)]))
    if scope.has_space and wanted.kind == "Fun" and fits(value.term.type, wanted.type):
        return value.term  # a family on Nat serves for one on Int; the step must prove what the type says
    return scope.convert(value, wanted, expr)


def _arity(sort: Sort) -> int:
    return 1 + (sort.args[0].kind == "Pair") + _arity(sort.args[1]) if sort.kind == "Fun" else 0


def _of_the_outcome(scope: Scope, value: Value, wanted: Sort, spaces: Collection[Sort]) -> Value | None:
    """A random value as a function that takes the outcome where `wanted` takes a member of one of the spaces."""
    if wanted.kind != "Fun":
        return None
    domain, outcomes = wanted.args[0], sorts.sort_of(OUTCOMES)
    if domain in spaces:
        return Value(abstract(OUTCOME, value.term), sorts.compound("Fun", outcomes, value.sort))
    if value.sort.kind != "Fun":
        return None
    index, result = value.sort.args
    if domain.kind == "Pair" and (last := domain.args[1] in spaces) != (domain.args[0] in spaces):
        both = sorts.product([index, outcomes] if last else [outcomes, index])
        point = scope.variable("z", both.type)
        at, outcome = components(point, 2)[:: 1 if last else -1]
        body = make("app", substitute(value.term, {OUTCOME: outcome}), at)
        return Value(abstract(point, body), sorts.compound("Fun", both, result))
    point = scope.variable("i", index.type)
    member = _of_the_outcome(scope, Value(make("app", value.term, point), result), wanted.args[1], spaces)
    return member and Value(abstract(point, member.term), sorts.compound("Fun", index, member.sort))
