"""The inner product and the Euclidean norm, over a finite index set."""

from collections.abc import Sequence

from verifier.elaboration import sorts
from verifier.elaboration.binders import Range, nest, over_sets, require_finite
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import NUMBERS, REAL
from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make, number
from verifier.syntax.tree import Expr


def _measured(ranges: Sequence[Range], entries: Sequence[Term]) -> Value:
    """The norm of one vector, or the inner product of two."""
    summand = make("mul", *entries) if len(entries) == 2 else make("pow", entries[0], number(2))
    total = nest(lambda index, domain, body: make("sum", domain, abstract(index, body)), ranges, summand)
    return Value(total if len(entries) == 2 else make("sqrt", total), REAL)


def by_entries(scope: Scope, expr: Expr) -> Value:
    """`norm[i in I](a)` and `inner[i in I](a, b)`."""
    ranges, body = over_sets(scope, expr, "indexes a vector by")
    if expr.text == "norm":
        return _measured(ranges, [scope.numeric(body, expr.args[-1]).term])
    if body.sort.kind != "Pair" or any(part not in NUMBERS for part in body.sort.args):
        raise scope.mismatch(expr.args[-1], body.sort, "two numbers, as in inner[i in I](u(i), v(i))")
    return _measured(ranges, [make("fst", body.term), make("snd", body.term)])


def of_functions(scope: Scope, *written: Expr) -> Value:
    """`norm(u)` and `inner(u, v)`, for functions on a finite type."""
    first = scope.of_kind("Fun", written[0])
    sort = first.sort.args[0]
    vector, indices, index = sorts.compound("Fun", sort, REAL), sorts.members(sort), scope.variable("i", sort.type)
    vectors = [scope.convert(first, vector, written[0]), *(scope.expect(each, vector) for each in written[1:])]
    require_finite(scope, indices, written[0], "sums over the domain of")
    return _measured([Range(index, sort, indices, (), written[0])], [forms.apply(each, index) for each in vectors])


OPERATORS = dict.fromkeys(("inner", "norm"), by_entries)
