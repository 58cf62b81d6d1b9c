"""Vectors and matrices are functions whose values are numbers. What is done to a number is done to each entry."""

from collections.abc import Callable
from functools import partial

from verifier.elaboration import sorts
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import BOOL, REAL, Sort
from verifier.logic import forms
from verifier.logic.terms import Term
from verifier.syntax.tree import Expr


def entrywise(scope: Scope, index: Sort, entry: Callable[[Scope, Term], Value]) -> Value:
    """The vector of `entry` at each index, which must be defined at all of them. A statement must hold at all."""
    inner, point = scope.inner(), scope.variable("i", index.type)
    body, at_all = entry(inner, point), partial(forms.forall, point, sorts.members(index))
    scope.charge(inner.conditions, at_all)
    if body.sort == BOOL:
        return Value(at_all(body.term), BOOL)
    return Value(sorts.function_of(point, index, body.term, REAL), sorts.compound("Fun", index, REAL))


def of_each(scope: Scope, value: Value, written: Expr, form: Callable[[Scope, Term], Value]) -> Value:
    """A form such as a sum or a mean, of a number, or else of each entry of a vector."""
    if not sorts.is_vector(value.sort):
        return form(scope, scope.numeric(value, written).term)
    return entrywise(scope, value.sort.args[0], lambda inner, point: form(inner, forms.apply(value.term, point)))
