"""The evaluator against independent calculations, on seeded random input."""

import math
from fractions import Fraction
from itertools import product

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make, number, substitute, variable
from verifier.logic.types import INT, REAL
from verifier.small_cases.cases import evaluate

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)
X, Y, U = variable("x", INT), variable("y", INT), variable("u", REAL)
small = st.integers(-3, 3).map(number)


def exact(term: Term) -> object:
    found = evaluate(term)
    return found and found.exact


def linear(*variables: Term) -> st.SearchStrategy[Term]:
    def extend(inner: st.SearchStrategy[Term]) -> st.SearchStrategy[Term]:
        return st.one_of(
            st.builds(make, st.just("add"), inner, inner),
            st.builds(make, st.just("mul"), small, inner),
            st.builds(forms.absolute, inner),
            st.builds(forms.minimum, inner, inner),
        )

    return st.recursive(st.sampled_from(variables) | small, extend, max_leaves=4)


def formulas(*variables: Term) -> st.SearchStrategy[Term]:
    atoms = st.builds(make, st.sampled_from(["le", "lt", "eq"]), linear(*variables), linear(*variables))
    return st.recursive(
        atoms,
        lambda inner: (
            st.builds(make, st.sampled_from(["and", "or", "implies"]), inner, inner) | inner.map(forms.negation)
        ),
        max_leaves=3,
    )


@seeded
@given(formulas(X, Y), st.sampled_from([forms.forall, forms.exists]), st.sampled_from([forms.forall, forms.exists]))
def test_quantifiers_over_a_described_set_agree_with_those_over_its_list(body: Term, outer, inner) -> None:
    listed = make("range", number(-4), number(4))
    described = make("filter", forms.universe(INT), abstract(X, forms.member(X, listed)))
    expected = exact(outer(X, listed, inner(Y, listed, body)))
    assert exact(outer(X, described, inner(Y, described, body))) in (expected, None)
    assert exact(outer(X, described, inner(Y, listed, body))) is expected is not None


@seeded
@given(formulas(U))
def test_a_linear_claim_about_all_reals_is_decided_and_agrees_with_a_grid(body: Term) -> None:
    truth = exact(forms.forall(U, forms.universe(REAL), body))
    on_grid = all(exact(substitute(body, {U: number(Fraction(n, 6))})) for n in range(-30, 31))
    assert truth is not None
    assert on_grid or not truth


def smooth(inner: st.SearchStrategy[tuple[Term, sympy.Expr]]) -> st.SearchStrategy[tuple[Term, sympy.Expr]]:
    def positive(a: tuple[Term, sympy.Expr]) -> tuple[Term, sympy.Expr]:
        return make("add", forms.ONE, make("mul", a[0], a[0])), 1 + a[1] ** 2

    return st.one_of(
        st.builds(lambda a, b: (make("add", a[0], b[0]), a[1] + b[1]), inner, inner),
        st.builds(lambda a, b: (make("mul", a[0], b[0]), a[1] * b[1]), inner, inner),
        inner.map(lambda a: (make("cos", a[0]), sympy.cos(a[1]))),
        inner.map(positive).map(lambda a: (make("exp", make("inv", a[0])), sympy.exp(1 / a[1]))),
        inner.map(positive).map(lambda a: (make("log", a[0]), sympy.log(a[1]))),
        inner.map(positive).map(lambda a: (make("sqrt", a[0]), sympy.sqrt(a[1]))),
    )


u = sympy.Symbol("u")
leaves = st.just((U, u)) | st.integers(-2, 2).map(lambda n: (number(n), sympy.Integer(n)))


@seeded
@given(st.recursive(leaves, smooth, max_leaves=4), st.fractions(-2, 2, max_denominator=3))
def test_values_and_derivatives_agree_with_sympy(function: tuple[Term, sympy.Expr], point: Fraction) -> None:
    term, expression = function
    ours = [substitute(term, {U: number(point)}), make("deriv", abstract(U, term), number(point))]
    for found, theirs in zip(ours, [expression, expression.diff(u)], strict=True):
        near = Fraction(float(theirs.subs(u, sympy.Rational(point))))
        gap = forms.minus(found, number(near))
        tolerance = number((1 + abs(near)) / 10**9)
        assert exact(make("and", make("lt", gap, tolerance), make("lt", forms.negative(gap), tolerance))) is True


@seeded
@given(st.lists(st.integers(-6, 6), min_size=2, max_size=5, unique=True), st.fractions(-6, 6, max_denominator=2))
def test_a_half_space_of_the_simplex_has_its_known_volume(heights: list[int], level: Fraction) -> None:
    simplex = make("simplex", make("range", forms.ONE, number(len(heights))), of=INT)
    d = forms.fresh(simplex.type.args[0])
    height = forms.ZERO
    for index, h in enumerate(heights, 1):
        height = make("add", height, make("mul", number(h), forms.apply(d, number(index))))
    expected = sum(
        (h - level) ** (len(heights) - 1) / math.prod(h - other for other in heights if other != h)
        for h in heights
        if h > level
    )
    assert exact(forms.probability(d, simplex, make("le", number(level), height))) == expected


def test_the_connectives_follow_kleene() -> None:
    unknown = make("lt", make("inv", forms.ZERO), forms.ONE)
    order = [False, None, True]
    for (a, left), (b, right) in product(enumerate([forms.FALSE, unknown, forms.TRUE]), repeat=2):
        found = [exact(make(op, left, right)) for op in ("and", "or", "implies")]
        assert found == [order[min(a, b)], order[max(a, b)], order[max(2 - a, b)]]
