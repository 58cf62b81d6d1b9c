"""Factors polynomials in integers: for the rules that wait for a product, and to solve equations by divisors."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any

from verifier.automation.algebra import atoms_of, gap, is_comparison, polynomial, product, quotient, replaced, term_of
from verifier.automation.doors import computed
from verifier.automation.problem import Problem
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, disjunction, divide, equal, forall, fresh, implies, negation
from verifier.logic.terms import Term, make, number
from verifier.logic.types import BOOL, INT

LARGEST_PRODUCT = 20_000  # whose divisors are listed
HIGHEST_DEGREE = 4  # of an equation whose stationary points are sought


def by_factoring(goal: Term, problem: Problem) -> Iterator[Theorem | None]:
    context, before = problem.context, len(problem.facts)
    for claim in problem.young(1, *(head for head in problem.heads if head.startswith("defined "))):
        for part in claim.args[1:] if claim.type is BOOL and claim.variables else ():
            if _is_product_of_integers(polynomial(part)) and (pair := _two_factors(polynomial(part))):
                problem.notice(replaced(claim, {part: product(pair)}), problem.age[claim])
    problem.saturate()
    equations = (_cleared(gap(*each.args)) for each in problem.young(2, "eq") if is_comparison(each))
    for first, second, value in context.foremost(filter(None, map(_as_product, equations)), 2):
        problem.add(context.prove(equal(make("mul", first, second), number(value))), problem.reach + 2)
        problem.facts |= {fact.claim: fact for fact in _divisors(first, second, value, problem)}
    if len(problem.facts) > before:
        yield from problem.attempts(goal)


def _cleared(poly: Polynomial) -> Polynomial:
    """Multiplied through by its denominators."""
    for atom in (each for each in atoms_of(poly) if each.op == "inv"):
        rest = {monomial: c for monomial, c in poly.items() if atom not in monomial}
        poly = plus(quotient(poly, (atom,)), times(rest, polynomial(atom.args[0])))
    return poly


def _is_product_of_integers(poly: Polynomial) -> bool:
    return len(poly) > 1 and max(map(len, poly)) > 1 and all(atom.type is INT for atom in atoms_of(poly))


@cache
def _ring(count: int) -> Any:
    from flint import fmpz_mpoly_ctx  # slow to load

    return fmpz_mpoly_ctx.get(("x", count), "lex")


def _into_ring(poly: Polynomial, atoms: list[Term]) -> Any:
    return _ring(len(atoms)).from_dict({tuple(map(m.count, atoms)): int(c) for m, c in poly.items()})


def _out_of_ring(element: Any, atoms: list[Term]) -> Term:
    powers = (([a for a, n in zip(atoms, m, strict=True) for _ in range(n)], c) for m, c in element.to_dict().items())
    return term_of(polynomial(term_of({tuple(monomial): int(c) for monomial, c in powers})))


def _two_factors(poly: Polynomial) -> tuple[Term, Term] | None:
    if any(each.denominator != 1 for each in poly.values()):
        return None
    whole = _into_ring(poly, atoms := atoms_of(poly))
    first = min((each for each, _ in whole.factor()[1]), key=lambda each: each.total_degree())
    rest = whole / first
    return None if rest.is_constant() else (_out_of_ring(first, atoms), _out_of_ring(rest, atoms))


def _as_product(zero: Polynomial) -> tuple[Term, Term, int] | None:
    """An equation in integers as `first * second = value`."""
    for shift in _shifts(zero) if _is_product_of_integers(zero) else ():
        scale = lcm(shift.denominator, *(each.denominator for each in zero.values()))
        value = int(shift * scale)
        if 0 < abs(value) <= LARGEST_PRODUCT and (pair := _two_factors(plus({(): value}, zero, scale))):
            return *pair, value
    return None


def _shifts(poly: Polynomial) -> Iterator[Fraction]:
    """Where two factors both vanish, the product is stationary. So these cancel the values at such points."""
    import sympy  # slow to load

    yield -Fraction(poly.get((), 0))
    if len(atoms := atoms_of(poly)) == 2 and max(map(len, poly)) <= HIGHEST_DEGREE:
        symbols = dict(zip(atoms, sympy.symbols("x y"), strict=True))
        whole = sympy.Add(*(c * sympy.prod(map(symbols.get, m)) for m, c in poly.items()))
        slopes = [whole.diff(each) for each in symbols.values()]
        if (rest := sympy.groebner(slopes, *symbols.values(), domain="QQ").reduce(whole)[1]).is_Rational:
            yield -Fraction(rest.p, rest.q)


def _divisors(first: Term, second: Term, value: int, problem: Problem) -> list[Theorem]:
    """That the first factor is one of the value's divisors, and what the second then is."""
    laws, point, total = problem.context.laws, fresh(INT), number(value)
    divisors = [number(sign * d) for d in range(1, abs(value) + 1) if value % d == 0 for sign in (1, -1)]

    def goes_into(divisor: Term) -> Term:
        return equal(make("mul", divisor, make("floor", divide(total, divisor))), total)

    is_divisor = make("and", negation(equal(point, ZERO)), goes_into(point))
    test = implies(is_divisor, disjunction(equal(point, each) for each in divisors))
    listed = forall(point, make("range", number(-abs(value)), number(abs(value))), test)
    problem.context.spend(abs(value) // 200)
    facts = [computed(listed, laws.book), rules.specialise(listed, first)]
    facts += laws.saying(goes_into(first), equal(make("mul", first, second), total))
    facts += [laws.instance("multiply_equation", second, first, each) for each in divisors]
    return list(filter(None, facts))
