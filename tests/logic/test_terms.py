"""Types, substitution, and the equalities that hold as terms are built."""

from fractions import Fraction
from itertools import product

import pytest
from random_statements import formulas, samples

from verifier.logic.forms import FALSE, ONE, TRUE, ZERO, apply, equal, forall, member, universe
from verifier.logic.items import Given
from verifier.logic.terms import abstract, make, number, substitute, variable
from verifier.logic.types import (
    BOOL,
    INT,
    REAL,
    IllFormed,
    dist_of,
    fits,
    function,
    join,
    pair,
    seq_of,
    set_of,
    type_variable,
)
from verifier.small_cases.cases import SmallCases, evaluate

T = type_variable("T")
x, y, n = variable("x", REAL), variable("y", REAL), variable("n", INT)
f, HALF = variable("f", function(REAL, REAL)), number(Fraction(1, 2))


@pytest.mark.parametrize("lift", [set_of, seq_of, dist_of, lambda t: pair(T, t), lambda t: function(T, t)])
def test_integers_are_reals_and_not_the_reverse(lift) -> None:
    assert fits(lift(INT), lift(REAL))
    assert not fits(lift(REAL), lift(INT))
    assert join(lift(INT), lift(BOOL)) is join(lift(INT), lift(T)) is None


def test_functions_on_different_domains_are_never_compared() -> None:
    assert join(function(INT, REAL), function(REAL, REAL)) is None
    assert abstract(x, apply(f, x)) is f
    assert abstract(n, apply(f, n)).type is function(INT, REAL)


@pytest.mark.parametrize(
    "build",
    [
        lambda: make("factorial", HALF),
        lambda: make("range", ZERO, x),
        lambda: make("forall", universe(REAL), abstract(n, equal(n, n))),
        lambda: make("sum", make("single", HALF), abstract(n, n)),
        lambda: make("mean", variable("D", dist_of(REAL)), abstract(n, n)),
        lambda: make("deriv", abstract(n, n), ZERO),
        lambda: make("simplex", make("single", HALF), of=INT),
        lambda: make("eq", TRUE, ONE),
        lambda: make("lam", x),
        lambda: make("universe"),
        lambda: abstract(ONE, x),
        lambda: abstract(y, abstract(x, equal(x, y)).args[0]),
    ],
)
def test_is_ill_formed(build) -> None:
    with pytest.raises(IllFormed):
        build()


def test_arithmetic_outside_its_domain_is_left_undone() -> None:
    undone = [make("inv", ZERO), make("pow", ZERO, number(-1)), make("pow", number(4), HALF)]
    assert [term.op for term in undone] == ["inv", "pow", "pow"]
    assert make("pow", number(9), number(9**9)).op == "pow"
    assert make("pow", ZERO, ZERO) is ONE
    assert make("pow", number(-2), number(-3)) is number(Fraction(-1, 8))


def test_only_a_whole_real_is_in_a_set_of_integers() -> None:
    sets = [universe(INT), make("range", ZERO, ONE), make("image", make("range", ZERO, ONE), abstract(n, n))]
    for domain, (point, inside) in product(sets, [(HALF, False), (ONE, True)]):
        assert evaluate(substitute(member(x, domain), {x: point})).exact is inside
    assert member(universe(REAL), make("subsets", universe(INT))) not in (TRUE, FALSE)


def test_substitution_is_simultaneous() -> None:
    assert substitute(make("lt", x, y), {x: y, y: x}) is make("lt", y, x)


def test_a_bound_argument_is_not_captured_by_a_binder_in_the_function() -> None:
    reals, test = universe(REAL), variable("test", function(REAL, BOOL))
    is_least = abstract(x, forall(y, reals, make("le", x, y)))
    result = substitute(forall(y, reals, make("not", apply(test, y))), {test: is_least})
    assert result is forall(x, reals, make("not", forall(y, reals, make("le", x, y))))


def test_types_are_replaced_under_binders_and_in_values() -> None:
    a, b = variable("a", T), variable("b", T)
    general = forall(a, universe(T), make("and", equal(a, b), equal(b, make("default", of=T))))
    special = forall(x, universe(REAL), make("and", equal(x, n), equal(n, make("default", of=REAL))))
    assert substitute(general, {b: n}, {T: REAL}) is special
    with pytest.raises(IllFormed):
        substitute(general, {b: x}, {T: INT})


def test_random_substitution_does_not_capture() -> None:
    """The statements bind i and k over and over. Putting in a term must be the same as putting in its value."""
    statements = [sample.text for sample in samples("B", 3, 60, 3) if sample.value is not None]
    values = [sample for sample in samples("I", 1, 60, 3) if sample.value is not None]
    item, elaborated = formulas([*statements, *(f"({sample.text}) = 0" for sample in values)])
    givens = {entry.name: entry.variable for entry in item.header if isinstance(entry, Given)}
    cases, compared = SmallCases(item), 0
    for formula, equation, sample in zip(elaborated, elaborated[len(statements) :], values, strict=False):
        term = equation.term.args[0]
        for var in (givens[name] for name in "xik" if fits(term.type, givens[name].type)):
            by_term, by_value = (substitute(formula.term, {var: each}) for each in (term, number(sample.value)))
            assert by_term is apply(abstract(var, formula.term), term)
            truths = [cases.evaluate(each) for each in (by_term, by_value)]
            if all(truths):
                assert truths[0] == truths[1], (formula.text, sample.text)
                compared += 1
    assert compared > 80
