"""Real numbers: an `int` or `fmpq` where the value is rational and of a fair size, else an Arb ball around it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import arb, fmpq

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


def bits(x: Number) -> int:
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
