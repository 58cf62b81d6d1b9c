"""Definitions by recursion on a `Nat`: `f(n: Nat): T = e`, where `e` may call `f` at smaller numbers."""

from collections.abc import Iterator, Sequence

from verifier.elaboration import sorts
from verifier.elaboration.scope import Scope, Template, Value
from verifier.elaboration.type_expressions import read_type
from verifier.logic import forms
from verifier.logic.space import CHANCE, is_random
from verifier.logic.terms import Term, abstract, make, substitute, subterms
from verifier.logic.types import INT, function
from verifier.syntax.tree import Expr


def typed_body(scope: Scope, parameters: dict[str, Value], typed: Expr) -> Value:
    """The value at the parameters, which the scope declares. The body must be defined at each of 0..n.

    It lies in the result's sort by induction: each call is at a smaller number, and the body is in the sort.
    """
    name, (written, body) = typed.text, typed.args
    result = read_type(scope, written)
    calls = [] if name in parameters else list(_calls(name, body))
    if not calls:
        return Value(scope.expect(body, result), result)
    counter = _counter(scope, parameters, calls)
    n, earlier = parameters[counter].term, scope.variable(name, function(INT, result.type))
    inner = scope.inner()
    inner.names[name] = _call(scope, parameters, counter, Value(earlier, result), calls[0])
    step = inner.expect(body, result)
    if is_random(step) and any(CHANCE in part.args and earlier.data in part.variables for part in subterms(step)):
        # There the earlier values would count as fixed.
        raise scope.error(calls[0], f"{name} is random, so it cannot call itself inside E[...] or other such brackets")
    rule = abstract(n, abstract(earlier, step))
    value = make("recursion", rule, sorts.default(result), n)
    k = scope.variable(counter, INT)

    def up_to_n(test: Term) -> Term:
        at_k = substitute(test, {n: k, earlier: abstract(n, value)})
        return test if at_k is test else forms.forall(k, make("range", forms.ZERO, n), at_k)

    scope.charge(inner.conditions, up_to_n)
    return Value(value, result)


def _calls(name: str, expr: Expr) -> Iterator[Expr]:
    if expr.kind == "call" and expr.args[0][:2] == ("name", name):
        yield expr
    for part in expr.args:
        yield from _calls(name, part)


def _counter(scope: Scope, parameters: dict[str, Value], calls: Sequence[Expr]) -> str:
    """The one parameter that the calls change."""
    changed = {
        name
        for call in calls
        for name, argument in zip(parameters, call.args[1:], strict=False)
        if argument[:2] != ("name", name)
    }
    if len(changed) != 1 or parameters[min(changed)].sort != sorts.NAT:
        raise scope.error(calls[0], "a recursive call must lower one parameter of type Nat, and pass on the others")
    return changed.pop()


def _call(scope: Scope, parameters: dict[str, Value], counter: str, earlier: Value, place: Expr) -> Template:
    """What the name means in its own body. A binder may hide a parameter, so equal names do not show equal values."""
    inner = scope.inner()
    arguments = {name: Value(scope.variable(name, each.sort.type), each.sort) for name, each in parameters.items()}
    for name, argument in arguments.items():
        sides, call = (argument.term, parameters[name].term), place.args[0]
        if name == counter:
            inner.require(make("lt", *sides), call, f"has {{}} call itself where {name} may be no smaller")
        else:
            inner.require(forms.equal(*sides), call, f"has {{}} call itself where {name} may be different")
    value = Value(forms.apply(earlier.term, arguments[counter].term), earlier.sort)
    return Template(tuple(arguments.values()), value, inner.gathered(place))


def recursion(scope: Scope, rule: Expr, otherwise: Expr, n: Expr) -> Value:
    """The operator itself, in which the foundation states its law."""
    found = scope.of_kind("Fun", rule)
    step = found.sort.args[1]
    if step.kind != "Fun" or step.args[0].kind != "Fun":
        raise scope.mismatch(rule, found.sort, "a rule of type Int -> (Int -> T) -> T")
    sort = sorts.widened(step.args[0].args[1])
    step = sorts.compound("Fun", sorts.compound("Fun", sorts.INT, sort), sort)
    term = scope.convert(found, sorts.compound("Fun", sorts.INT, step), rule)
    return Value(make("recursion", term, scope.expect(otherwise, sort), scope.expect(n, sorts.INT)), sort)
