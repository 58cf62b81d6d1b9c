"""Exact computation, folded definitions, and the doors' treatment of branches and huge numbers."""

import math
from fractions import Fraction

import pytest

from verifier.automation.laws import Laws
from verifier.elaboration.loader import Loader
from verifier.kernel import rules
from verifier.kernel.compute_door import compute
from verifier.kernel.number_door import positive
from verifier.kernel.rules import Refused, Theorem, assume
from verifier.kernel.sympy_door import derivative
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import TRUE, negation
from verifier.logic.items import Have
from verifier.logic.terms import number, subterms

LOADER = Loader()
BOOK = Laws(LOADER.foundation(), frozenset(LOADER.foundation().positions)).book


def terms(*statements):
    text = f"lemma t given x: Real, m, n: Int {' '.join(f'have {each}' for each in statements)} shows true"
    return [each.formula.term for each in LOADER.load_text(text).items[0].header if isinstance(each, Have)]


def left_of(statement):
    return terms(statement)[0].args[0]


def follows(goal, *facts):
    return isinstance(Solver().solve(list(map(assume, facts)), goal, "linear", 50_000), Theorem)


@pytest.mark.parametrize(
    ("name", "reference"), [("gcd", math.gcd), ("lcm", math.lcm), ("mod", lambda a, b: a % abs(b))]
)
def test_integer_functions_agree_with_python(name, reference):
    pairs = [(a, b) for a in (-12, -1, 0, 5, 18) for b in (-8, 0, 1, 12) if b or name != "mod"]
    for (a, b), claim in zip(pairs, terms(*(f"{name}({a}, {b}) = x" for a, b in pairs)), strict=True):
        theorem = compute(claim.args[0], BOOK.equations(claim))
        assert theorem.claim.args[1] is number(reference(a, b))


def test_primes_are_computed():
    claims = terms(*(f"prime({n})" for n in range(-2, 30)))
    found = [n for n, each in enumerate(claims, -2) if compute(each, BOOK.equations(each)).claim.args[1] is TRUE]
    assert found == [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]


def test_a_computation_rests_on_the_equations_that_it_used():
    term = left_of("gcd(84, 36) = x")
    assert "gcd_euclid" in {item.name for item in compute(term, BOOK.equations(term)).uses}
    with pytest.raises(Refused):  # the definition itself asks about every integer
        compute(term)


@pytest.mark.parametrize(
    "text", ["x + 1", "sqrt(2)", "4^0.5", "max[i in 1..0](i)", "sum[i in Nat](0)", "sum[i in 1..10^9](i)", "exp(0)"]
)
def test_has_no_exact_value(text):
    with pytest.raises(Refused):
        compute(left_of(f"{text} = x"))


def test_an_equation_must_be_proved_for_all_arguments():
    general, diagonal, special, wanted = terms("gcd(m, n) = 0", "gcd(m, m) = 0", "gcd(m, 4) = 0", "gcd(6, 4) = x")
    for equation in (assume(general), rules.reflexivity(diagonal.args[0]), rules.reflexivity(special.args[0])):
        with pytest.raises(Refused):
            compute(wanted.args[0], [equation])


def test_unfolding_writes_out_one_definition():
    (claim,) = terms("even(mod(m, n))")
    written = rules.unfold(claim, claim.data).claim.args[1]
    assert [part.data for part in subterms(written) if part.op == "defined"] == ["foundation.mod"]


def test_the_sign_of_a_number_too_large_to_write_out():
    assert positive(left_of("exp(exp(30)) - 10^1000 = x"), 100).claim.args[0] is number(Fraction(0))
    for text in ("10^1000 - exp(exp(30))", "exp(log(2)) - 2", "log(-1)"):
        with pytest.raises(Refused):
            positive(left_of(f"{text} = x"), 100)


@pytest.mark.parametrize(("branch", "inside"), [(True, "x > 1"), (False, "x < 1")])
def test_a_branch_is_differentiated_only_strictly_inside_it(branch, inside):
    claim, at_the_kink, within = terms("differentiable(fun t in Real: if t >= 1 then t else 1, x)", "x = 1", inside)
    condition = derivative(*claim.args, [branch]).claim.args[0]
    assert follows(negation(condition), at_the_kink) and follows(condition, within)
