"""The built-in functions on real numbers: exact where that is cheap, and otherwise a ball."""

import math
from collections.abc import Callable

from flint import arb, fmpq, fmpz

from verifier.small_cases.evaluation.combinations import (
    LOGARITHMS,
    PI,
    POWERS,
    PRODUCTS,
    ROOTS,
    Combination,
    Reciprocal,
    as_products,
    combine,
    terms_in,
)
from verifier.small_cases.evaluation.numbers import (
    EXACT_BITS,
    PRECISION,
    Ball,
    Number,
    Unknown,
    bits,
    enclosure,
    integer,
    is_rational,
    sign,
)

FACTORED_BITS = 40
_HALF = fmpq(1, 2)
_COSINES = {0: 1, fmpq(1, 3): _HALF, _HALF: 0, fmpq(2, 3): -_HALF, 1: -1}  # at these multiples of pi


def pi() -> Number:
    return combine(PI, [(1, 1)])


def _prime_powers(x: Number) -> list[tuple[int, int]] | None:
    """Of a positive rational that is small enough to factor."""
    if not is_rational(x) or bits(x) > FACTORED_BITS:
        return None
    parts = ((x.numerator, 1), (x.denominator, -1))
    return [(int(prime), side * count) for part, side in parts for prime, count in fmpz(part).factor()]


def _inverse(x: Number) -> Number:
    if sign(x) == 0:
        raise Unknown
    if is_rational(x):
        return 1 / fmpq(x)
    if len(products := as_products(x)) == 1:
        return combine(PRODUCTS, [((d, -q, -k), 1 / (fmpq(c) * d)) for (d, q, k), c in products.items()])
    if len(roots := terms_in(ROOTS, x)) in (1, 2):
        conjugate = combine(ROOTS, [(d, -c if d == max(roots) else c) for d, c in roots.items()])
        return conjugate * _inverse(x * conjugate) if is_rational(x * conjugate) else Reciprocal(x)
    return Reciprocal(x) if isinstance(x, Combination) else Ball(1 / x.bounds)


def _exp(x: Number) -> Number:
    if is_rational(x):
        return combine(POWERS, [(x, 1)])
    if logarithms := terms_in(LOGARITHMS, x):
        return math.prod(_exp(c) if p == LOGARITHMS.one else _power(p, c) for p, c in logarithms.items())
    return Ball(x.bounds.exp())


def _log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Unknown
    if (factors := _prime_powers(x)) is not None:
        return combine(LOGARITHMS, factors)
    if len(powers := terms_in(POWERS, x)) == 1:
        return sum(_log(c) + q for q, c in powers.items())
    if len(terms_in(ROOTS, x)) == 1 and is_rational(x * x):
        return _log(x * x) * _HALF
    return Ball(enclosure(x).log())


def _sqrt(x: Number) -> Number:
    if sign(x) < 0:
        raise Unknown
    if (root := _exact_root(x, 2)) is not None:
        return root
    if len(products := as_products(x)) == 1:
        (((d, q, k), c),) = products.items()
        if d == 1 and k % 2 == 0:
            return _sqrt(c) * combine(PRODUCTS, [((1, q * _HALF, k // 2), 1)])
    if (factors := _prime_powers(x)) is None:
        return Ball(enclosure(x).sqrt())
    outside = math.prod(fmpq(prime) ** (count // 2) for prime, count in factors)
    return combine(ROOTS, [(math.prod(prime for prime, count in factors if count % 2), outside)])


def _cos(x: Number) -> Number:
    terms = terms_in(PI, x)
    if x == 0 or list(terms) == [1]:
        turns = fmpq(terms.get(1, 0))
        angle = abs(turns - 2 * ((turns + 1) / 2).floor())
        if angle in _COSINES:
            return _COSINES[angle]
    return Ball(enclosure(x).cos())


def _arccos(x: Number) -> Number:
    if sign(x + 1) < 0 or sign(x + -1) > 0:
        raise Unknown
    angles = [angle for angle, cosine in _COSINES.items() if cosine == x]
    return pi() * angles[0] if angles else Ball(enclosure(x).acos())


def _exact_root(x: Number, degree: int) -> Number | None:
    if not is_rational(x) or degree > 64:
        return None
    root = fmpq(fmpz(x.numerator).root(degree), fmpz(x.denominator).root(degree))
    return root if root**degree == x else None


def _power(base: Number, exponent: Number) -> Number:
    if is_rational(exponent) and exponent.denominator == 1:
        return _whole_power(base, integer(exponent))
    if sign(base) == 0 and sign(exponent) > 0:
        return 0
    if sign(base) <= 0:
        raise Unknown
    if base == 1:
        return 1
    if is_rational(exponent) and len(terms_in(POWERS, base)) == 1 and is_rational(logarithm := _log(base)):
        return _exp(logarithm * exponent)
    degree = int(exponent.denominator) if is_rational(exponent) else 0
    root = _sqrt(base) if degree == 2 else _exact_root(base, degree) if degree else None
    if root is not None:
        return _whole_power(root, int(exponent.numerator))
    return Ball((enclosure(base).log() * enclosure(exponent)).exp())


def _whole_power(base: Number, exponent: int) -> Number:
    if exponent < 0:
        return _whole_power(_inverse(base), -exponent)
    if exponent <= 1:
        return base if exponent else 1
    if is_rational(base) and base in (-1, 0, 1):
        return base if exponent % 2 else base * base
    if is_rational(base) and bits(base) * exponent <= EXACT_BITS:
        return base**exponent
    if isinstance(base, Combination) and exponent <= 16:
        return math.prod([base] * exponent)
    if exponent.bit_length() > 1000:
        raise Unknown
    return Ball(enclosure(base) ** exponent)


def _floor(x: Number) -> Number:
    if not isinstance(x, Ball):
        return x if type(x) is int else int(x.floor())
    if not abs(x.bounds) < 2**PRECISION:
        return Ball(x.bounds.union(x.bounds - 1))
    whole = x.bounds.floor().unique_fmpz()
    return Ball(x.bounds.floor()) if whole is None else int(whole)


def _factorial(n: Number) -> Number:
    if integer(n) < 0 or bits(n) > 64:
        raise Unknown
    return int(fmpz.fac_ui(fmpz(integer(n)))) if n <= 3000 else Ball(arb(n + 1).gamma())


def _binomial(n: Number, k: Number) -> Number:
    n, k = integer(n), integer(k)
    if n < 0:
        raise Unknown
    if not 0 <= k <= n:
        return 0
    if min(k, n - k) * bits(n) <= EXACT_BITS:
        return int(fmpz.bin_uiui(n, k)) if bits(n) < 32 else math.comb(n, k)
    return _factorial(n) * _inverse(_factorial(k) * _factorial(n - k))


def _gamma(x: Number) -> Number:
    if sign(x) <= 0:
        raise Unknown
    if is_rational(x) and x.denominator == 1:
        return _factorial(x - 1)
    if is_rational(x) and x.denominator == 2 and x < 20:
        return math.prod((_HALF + k for k in range(integer(x - _HALF))), start=_sqrt(pi()))
    return Ball(enclosure(x).gamma())


def _erf(x: Number) -> Number:
    return 0 if x == 0 else Ball(enclosure(x).erf())


# Each raises Unknown outside its domain.
FUNCTIONS: dict[str, Callable[..., Number]] = {
    "inv": _inverse,
    "exp": _exp,
    "log": _log,
    "sqrt": _sqrt,
    "cos": _cos,
    "arccos": _arccos,
    "pow": _power,
    "floor": _floor,
    "factorial": _factorial,
    "binomial": _binomial,
    "gamma": _gamma,
    "erf": _erf,
}
