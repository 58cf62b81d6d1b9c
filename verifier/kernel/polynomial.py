"""Arithmetic terms multiplied out. Any other subterm is an atom, and an indicator is its own square."""

from collections.abc import Callable
from fractions import Fraction

from verifier.logic.forms import ONE, ZERO
from verifier.logic.terms import Term

Monomial = tuple[Term, ...]
Polynomial = dict[Monomial, Fraction | int]  # never changed once built, and without zero coefficients

LARGEST_POWER = 16
LARGEST_PRODUCT = 600  # past this many monomials, the two factors become atoms


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1] is ONE and term.args[2] is ZERO


def literal_power(term: Term) -> int | None:
    if term.op != "pow" or term.args[1].op != "num":
        return None
    exponent = term.args[1].data
    return int(exponent) if exponent.denominator == 1 and 0 <= exponent <= LARGEST_POWER else None


def plus(p: Polynomial, q: Polynomial, scale: Fraction | int = 1) -> Polynomial:
    total = dict(p)
    for monomial, coefficient in q.items():
        total[monomial] = total.get(monomial, 0) + scale * coefficient
        if not total[monomial]:
            del total[monomial]
    return total


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for left, a in p.items():
        for right, b in q.items():
            extra = [atom for atom in right if not (is_indicator(atom) and atom in left)]
            monomial = tuple(sorted([*left, *extra], key=lambda atom: atom.rank))
            total[monomial] = total.get(monomial, 0) + a * b
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def expand(term: Term, part: Callable[[Term], Polynomial]) -> Polynomial | None:
    """One level: the polynomial of an arithmetic term from those of its parts. None for an atom."""
    if term.op == "num":
        return {(): term.data.numerator if term.data.denominator == 1 else term.data} if term.data else {}
    if term.op == "add":
        return plus(part(term.args[0]), part(term.args[1]))
    power = literal_power(term)
    if term.op != "mul" and power is None:
        return None
    factors = term.args if power is None else (term.args[0],) * power
    product: Polynomial = {(): 1}
    for factor in factors:
        expanded = part(factor)
        degree = max(map(len, product), default=0) + max(map(len, expanded), default=0)
        if len(product) * len(expanded) > LARGEST_PRODUCT or degree > 4 * LARGEST_POWER:
            return {tuple(sorted(factors, key=lambda atom: atom.rank)): 1}
        product = times(product, expanded)
    return product
