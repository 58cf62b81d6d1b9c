"""Arithmetic with vectors and matrices. Products and powers are definitions of the foundation."""

from functools import reduce

from verifier.elaboration import sorts, templates
from verifier.elaboration.entries import entrywise
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import NAT, NUMBERS, Sort, is_vector
from verifier.elaboration.type_expressions import is_type, read_type
from verifier.logic import forms
from verifier.logic.terms import Term, make
from verifier.printing.printer import show
from verifier.syntax.tree import Expr

_WRITTEN_OUT = 8  # powers up to this one are products


def arithmetic(scope: Scope, expr: Expr, a: Value, b: Value) -> Value:
    """`+`, `-`, `*` or `/`, with a vector or a matrix on at least one side."""
    op, (left, right) = expr.text, expr.args
    if op in "+-":
        a, b = a.beside(b), b.beside(a)
        for value, other, written in ((a, b, left), (b, a, right)):
            if not is_vector(other.sort):
                raise scope.mismatch(written, value.sort, "a number")
        if a.sort.args[0] != b.sort.args[0]:
            raise scope.error(expr, f"the shapes do not match: {_shapes(expr, a, b)}")
    elif op == "/":
        nonzero = forms.negation(forms.equal(scope.numeric(b, right).term, forms.ZERO))
        scope.require(nonzero, right, "divides by {}, which may be 0")
    elif is_vector(a.sort) and is_vector(b.sort):
        return _product(scope, expr, a, b)
    else:
        scope.numeric(*((b, right) if is_vector(a.sort) else (a, left)))

    def entry(_inner: Scope, point: Term) -> Value:
        x, y = (each.term if each.sort in NUMBERS else forms.apply(each.term, point) for each in (a, b))
        return Value(forms.ARITHMETIC[op](x, y), sorts.REAL)

    return entrywise(scope, (a if is_vector(a.sort) else b).sort.args[0], entry)


def _product(scope: Scope, expr: Expr, a: Value, b: Value) -> Value:
    first, second = a.sort.args[0], b.sort.args[0]
    left, right = map(show, expr.args)
    if first.kind == "Pair" and second == first.args[1]:
        return templates.of_values(scope, "matrix_vector", [a, b], expr)
    if first.kind == second.kind == "Pair" and second.args[0] == first.args[1]:
        return templates.of_values(scope, "matrix_product", [a, b], expr)
    if first.kind == "Pair":
        advice = "the columns on the left must be the rows on the right"
    elif second.kind == "Pair":
        advice = f"a vector goes on the right, as in transpose({right}) * {left}"
    else:
        advice = f"* is never entry by entry; write inner({left}, {right}) or outer({left}, {right})"
    raise scope.error(expr, f"these cannot be multiplied: {_shapes(expr, a, b)}; {advice}")


def _shapes(expr: Expr, *values: Value) -> str:
    return " and ".join(f"{show(part)} is a {_shape(each.sort)}" for part, each in zip(expr.args, values, strict=False))


def _shape(sort: Sort) -> str:
    index = sort.args[0]
    return f"Mat{index}" if index.kind == "Pair" else f"Vec({index})"


def power(scope: Scope, expr: Expr, base: Value) -> Value:
    index = base.sort.args[0]
    if index.kind != "Pair" or index.args[0] != index.args[1]:
        raise scope.error(expr, f"only a number or a square matrix has powers, and {_shapes(expr, base)}")
    exponent = scope.number(expr.args[1])
    count = exponent.term.data if exponent.term.op == "num" and exponent.sort != sorts.REAL else None
    if count and abs(count) <= _WRITTEN_OUT:
        factor = base if count > 0 else templates.of_values(scope, "inverse", [base], expr)
        return reduce(lambda a, b: _product(scope, expr, a, b), [factor] * abs(int(count)))
    times = Value(scope.convert(exponent, NAT, expr.args[1]), NAT)
    return templates.of_values(scope, "matrix_power", [base, times], expr)


def identity(scope: Scope, written: Expr) -> Value:
    if not is_type(scope, written):
        raise scope.error(written, "identity takes the type of its indices, as in identity(I) after given I: Finite")
    index = read_type(scope, written)
    every = Value(make("universe", of=index.type), sorts.compound("Set", index))
    return templates.of_values(scope, "identity_matrix", [every], written)
