"""Convexity, gradients and p-norms, on the line or on vectors. What each means is a definition in the foundation."""

from functools import reduce

from verifier.elaboration import sorts, templates, vectors
from verifier.elaboration.binders import require_finite
from verifier.elaboration.relations import domain_of, infinite_sign
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import NUMBERS, REAL, Sort
from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make, number
from verifier.syntax.tree import Expr

DIFFERENTIAL = {"differentiable": "differentiable_at", "grad": "gradient", "has_gradient": "is_gradient"}


def _space(scope: Scope, sort: Sort, written: Expr) -> Sort:
    """The line or the vector space that holds the values of this sort."""
    if sort in NUMBERS:
        return REAL
    if sort.kind != "Fun" or sort.args[1] not in NUMBERS:
        raise scope.error(written, f"expected a function or a set on Real or on vectors, but this is on {sort}")
    return sorts.compound("Fun", sort.args[0], REAL)


def _mixing(scope: Scope, space: Sort) -> Term:
    """The function that takes t, x and y to t * x + (1 - t) * y."""
    t, x, y = scope.variable("t", REAL.type), scope.variable("x", space.type), scope.variable("y", space.type)

    def mixed(a: Term, b: Term) -> Term:
        return make("add", make("mul", t, a), make("mul", forms.minus(forms.ONE, t), b))

    if space == REAL:
        return abstract(t, abstract(x, abstract(y, mixed(x, y))))
    index = scope.variable("i", space.args[0].type)
    return abstract(t, abstract(x, abstract(y, abstract(index, mixed(forms.apply(x, index), forms.apply(y, index))))))


def convex(word: str, scope: Scope, written: Expr, region: Expr | None = None, mix: Expr | None = None) -> Value:
    """`convex(K)`, or `convex`, `concave` or `affine` of a function, which need only be defined on the set given.

    On a type variable a third argument says how to mix two points, so that one law serves numbers and vectors.
    """
    first = domain_of(scope, written) if written.kind == "tuple" else scope.open_value(written)
    if first.sort.kind == "Set" and word == "convex" and not region:
        mixing = _mixing(scope, _space(scope, first.sort.args[0], written))
        return templates.of_foundation(scope, "convex_set", [mixing, first.term], written)
    if first.sort.kind != "Fun":
        raise scope.mismatch(written, first.sort, "a function")
    if not mix:
        space = _space(scope, first.sort.args[0], written)
        mixing = _mixing(scope, space)
    elif (space := first.sort.args[0]).kind == "Var":
        mixing = scope.expect(mix, reduce(lambda rest, each: sorts.compound("Fun", each, rest), [space] * 3 + [REAL]))
    else:
        raise scope.error(mix, f"{word} takes a function and a set, and no more")
    f, domain = scope.convert(first, sorts.compound("Fun", space, REAL), written), sorts.members(space)
    if region:
        domain = scope.convert(domain_of(scope, region, space), sorts.compound("Set", space), region)
    scope.charge(first.pointwise, lambda test: make("forall", domain, test))
    if word == "concave":
        point = scope.variable("x", space.type)
        f = abstract(point, forms.negative(forms.apply(f, point)))
    name = "affine_function" if word == "affine" else "convex_function"
    return templates.of_foundation(scope, name, [mixing, f, domain], written)


def on_vectors(word: str, scope: Scope, function: Value, written: Expr, at: Expr, *slope: Expr) -> Value:
    """`differentiable(f, x)`, `grad(f, x)` and `has_gradient(f, x, g)`, where f need only be defined around x."""
    space = _space(scope, function.sort.args[0], written)
    f, x = scope.convert(function, sorts.compound("Fun", space, REAL), written), scope.expect(at, space)
    require_finite(scope, sorts.members(space.args[0]), at, "differentiates in every entry of")
    scope.charge(function.pointwise, lambda test: templates.of_foundation(scope, "holds_around", [x, test], at).term)
    arguments = [f, x, *(scope.expect(each, space) for each in slope)]
    return templates.of_foundation(scope, DIFFERENTIAL[word], arguments, written)


def norm(scope: Scope, written: Expr, order: Expr | None = None) -> Value:
    """The orders 1, 2 and infinity are written out, so that the laws of sums and maxima apply to them."""
    p = number(2) if order is None else None if infinite_sign(scope, order) > 0 else scope.number(order).term
    if order is None or p is number(2):
        return vectors.of_functions(scope, written)
    value = scope.of_kind("Fun", written)
    u = scope.convert(value, sorts.compound("Fun", value.sort.args[0], REAL), written)
    indices, index = sorts.members(value.sort.args[0]), scope.variable("i", value.sort.args[0].type)
    require_finite(scope, indices, written, "sums over the domain of")
    if p is None or p is forms.ONE:
        return Value(make("sum" if p else "max", indices, abstract(index, forms.absolute(forms.apply(u, index)))), REAL)
    scope.require(make("le", forms.ONE, p), order, "takes a norm of order {}, which may be below 1")
    return templates.of_foundation(scope, "p_norm", [u, p], written)
