"""Real numbers: an `int` or `fmpq` where the value is rational and of a fair size, else an Arb ball around it."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz

Number = Any  # int, fmpq or Ball; in `symbolic`, also an Expr or a Varying
EXACT_BITS = 40_000  # a larger rational is kept as a ball
PRECISION = 256


class Unknown(Exception):
    """The value is unspecified, or beyond what can be worked out."""


class Ball:
    """One real number, known to lie in a finite interval. Only the same object is certain to be the same number."""

    __slots__ = ("bounds",)
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, bounds: arb) -> None:
        if not bounds.is_finite():
            raise Unknown
        self.bounds = bounds

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Ball):
            return Ball(self.bounds + other.bounds)
        if not is_rational(other):
            return NotImplemented
        return self if other == 0 else Ball(self.bounds + other)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Ball):
            return Ball(self.bounds * other.bounds)
        if not is_rational(other):
            return NotImplemented
        return 0 if other == 0 else self if other == 1 else Ball(self.bounds * other)

    __radd__, __rmul__ = __add__, __mul__


class Surd(Ball):
    """a + b * sqrt(d), irrational, for rational a and b. Arithmetic on one square root stays exact."""

    __slots__ = ("a", "b", "d")

    def __init__(self, a: Number, b: Number, d: int) -> None:
        super().__init__(arb(d).sqrt() * b + a)
        self.a, self.b, self.d = a, b, d

    def __repr__(self) -> str:
        return f"{self.a} + {self.b} * sqrt({self.d})"

    def __add__(self, other: Number) -> Number:
        if is_rational(other):
            return _surd(self.a + other, self.b, self.d)
        if isinstance(other, Surd) and other.d == self.d:
            return _surd(self.a + other.a, self.b + other.b, self.d)
        return super().__add__(other)

    def __mul__(self, other: Number) -> Number:
        if is_rational(other):
            return _surd(self.a * other, self.b * other, self.d)
        if isinstance(other, Surd) and other.d == self.d:
            return _surd(self.a * other.a + self.b * other.b * self.d, self.a * other.b + self.b * other.a, self.d)
        if isinstance(other, Surd) and self.a == other.a == 0:
            return _sqrt(self.d * other.d) * (self.b * other.b)
        return super().__mul__(other)

    __radd__, __rmul__ = __add__, __mul__


def _surd(a: Number, b: Number, d: int) -> Number:
    if b == 0:
        return a
    return Surd(a, b, d) if max(_bits(a), _bits(b)) <= PRECISION // 4 else Ball(arb(d).sqrt() * b + a)


def is_rational(x: object) -> bool:
    return type(x) is int or type(x) is fmpq


def rational(x: Fraction) -> Number:
    return x.numerator if x.denominator == 1 else fmpq(x.numerator, x.denominator)


def fraction(x: Number) -> Fraction:
    return Fraction(int(x.numerator), int(x.denominator))


def integer(x: Number) -> int:
    if not is_rational(x) or x.denominator != 1:
        raise Unknown
    return int(x.numerator)


def enclosure(x: Number) -> arb:
    return x.bounds if isinstance(x, Ball) else arb(x)


def _bits(x: Number) -> int:
    return int(x.bit_length() if type(x) is int else x.height_bits())


def tame(x: Number) -> Number:
    """The same number, in a form that does not grow without limit."""
    kind = type(x)
    if (kind is int and x.bit_length() > EXACT_BITS) or (kind is fmpq and x.height_bits() > EXACT_BITS):
        return Ball(arb(x))
    return x


def sign(x: Number) -> int:
    if not isinstance(x, Ball):
        return int(x > 0) - int(x < 0)
    # Arb answers False to whatever it cannot decide, so each sign is asked for separately.
    if x.bounds > 0:
        return 1
    if x.bounds < 0:
        return -1
    if x.bounds.is_zero():
        return 0
    raise Unknown


@lru_cache(maxsize=4096)
def _shared_ball(method: str, x: Number, _precision: int) -> Ball:
    return Ball(getattr(arb(x), method)())


def _by_arb(method: str, x: Number) -> Ball:
    """Equal rational arguments give the same ball, so that exp(2) = exp(2) is decided."""
    return _shared_ball(method, x, ctx.prec) if is_rational(x) else Ball(getattr(x.bounds, method)())


def _exact_root(x: Number, degree: int) -> Number | None:
    if not is_rational(x) or degree > 64:
        return None
    root = fmpq(fmpz(x.numerator).root(degree), fmpz(x.denominator).root(degree))
    return root if root**degree == x else None


def _inverse(x: Number) -> Number:
    if sign(x) == 0:
        raise Unknown
    if isinstance(x, Surd):
        return _surd(x.a, -x.b, x.d) * (1 / fmpq(x.a * x.a - x.b * x.b * x.d))
    return Ball(1 / x.bounds) if isinstance(x, Ball) else 1 / fmpq(x)


def _log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Unknown
    return 0 if x == 1 else _by_arb("log", x)


def _sqrt(x: Number) -> Number:
    if sign(x) < 0:
        raise Unknown
    root = _exact_root(x, 2)
    if root is not None:
        return root
    if not is_rational(x) or _bits(x) > 24:
        return _by_arb("sqrt", x)
    factors = fmpz(x.numerator * x.denominator).factor()
    outside = math.prod(int(prime) ** (count // 2) for prime, count in factors)
    return Surd(0, fmpq(outside, x.denominator), math.prod(int(prime) for prime, count in factors if count % 2))


def _arccos(x: Number) -> Number:
    if sign(x + 1) < 0 or sign(x + -1) > 0:
        raise Unknown
    return 0 if x == 1 else pi() if x == -1 else _by_arb("acos", x)


def _power(base: Number, exponent: Number) -> Number:
    if is_rational(exponent) and exponent.denominator == 1:
        return _whole_power(base, integer(exponent))
    if sign(base) == 0 and sign(exponent) > 0:
        return 0
    if sign(base) <= 0:
        raise Unknown
    if base == 1:
        return 1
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
    if is_rational(base) and _bits(base) * exponent <= EXACT_BITS:
        return base**exponent
    if isinstance(base, Surd) and exponent <= 16:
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
    if integer(n) < 0 or _bits(n) > 64:
        raise Unknown
    return math.factorial(integer(n)) if n <= 3000 else Ball(arb(n + 1).gamma())


def _binomial(n: Number, k: Number) -> Number:
    n, k = integer(n), integer(k)
    if n < 0:
        raise Unknown
    if not 0 <= k <= n:
        return 0
    if min(k, n - k) * _bits(n) <= EXACT_BITS:
        return math.comb(n, k)
    return _factorial(n) * _inverse(_factorial(k) * _factorial(n - k))


@lru_cache
def _pi(_precision: int) -> Ball:
    return Ball(arb.pi())


def pi() -> Ball:
    return _pi(ctx.prec)


# Each raises Unknown outside its domain.
FUNCTIONS: dict[str, Callable[..., Number]] = {
    "inv": _inverse,
    "exp": lambda x: 1 if x == 0 else _by_arb("exp", x),
    "log": _log,
    "sqrt": _sqrt,
    "cos": lambda x: 1 if x == 0 else -1 if x is pi() else _by_arb("cos", x),
    "arccos": _arccos,
    "pow": _power,
    "floor": _floor,
    "factorial": _factorial,
    "binomial": _binomial,
}
