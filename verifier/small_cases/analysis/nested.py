"""Quantities that vary with one variable, and whose coefficients may vary with an outer one.

In a limit of integrals the integrand is a function of x with coefficients that depend on n. Each variable has a level,
and of two operands the one with the higher level takes the other as a constant.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from math import lcm
from typing import Any, TypeVar

from flint import fmpq

from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational, sign
from verifier.small_cases.evaluation.symbolic import Binding, Expr, Truth, Varying, call, subtract

Result = TypeVar("Result")
HALF = fmpq(1, 2)
MAX_MODULUS = 12
_LEVELS = count(1)


class Variable:
    """With a modulus it is an integer t, which stands for the members modulus * t + r of one residue class."""

    def __init__(self, budget: Budget, modulus: int = 0) -> None:
        self.budget, self.modulus, self.level = budget, modulus, next(_LEVELS)


class _Period(Exception):
    def __init__(self, variable: Variable, modulus: int) -> None:
        self.variable, self.modulus = variable, modulus


def by_residues(budget: Budget, compute: Callable[[Variable, int], Result]) -> list[Result]:
    """The result for each residue, to a modulus that makes `(-1)^n` and `mod(n, 3)` constant."""
    modulus = 1
    while True:
        variable = Variable(budget, modulus)
        try:
            return [compute(variable, residue) for residue in range(modulus)]
        except _Period as period:
            if period.variable is not variable:
                raise
            modulus = period.modulus


class Nested(Varying):
    """A result that does not vary with the variable is returned as its coefficient alone."""

    def __init__(self, variable: Variable) -> None:
        self.variable, self.level = variable, variable.level

    def __add__(self, other: Number) -> Number:
        if is_rational(other) and other == 0:
            return self
        return other + self if isinstance(other, Varying) and other.level > self.level else self.plus(self.lift(other))

    def __mul__(self, other: Number) -> Number:
        if is_rational(other) and other in (0, 1):
            return self if other else 0
        return other * self if isinstance(other, Varying) and other.level > self.level else self.times(self.lift(other))

    __radd__, __rmul__ = __add__, __mul__

    def varies(self, x: Number) -> bool:
        return isinstance(x, Varying) and x.level == self.level

    def lift(self, x: Number) -> Any:
        return x if self.varies(x) else self.constant(known(x))

    def constant(self, x: Number) -> Nested:
        raise NotImplementedError

    def plus(self, other: Any) -> Number:
        raise NotImplementedError

    def times(self, other: Any) -> Number:
        raise NotImplementedError

    def raised(self, exponent: Number) -> Number:
        """To a power that does not vary with it. It is positive, or it is not 0 and the power is whole."""
        raise NotImplementedError

    def monomials(self) -> list[tuple[Number, Number]]:
        """Each summand that is a rational multiple of a positive whole power of the variable, after that rational."""
        raise NotImplementedError

    def apply(self, function: str) -> Number:
        raise NotImplementedError

    def for_all(self, binding: Binding) -> Truth:
        """A quantifier whose body varies with it."""
        from verifier.small_cases.analysis.series import holds_throughout  # which needs this class

        return holds_throughout(binding)

    def power(self, base: Number, exponent: Number) -> Number:
        side = sign_of(base)
        if side == 0:
            if sign_of(exponent) < 0:
                raise Unknown
            return int(sign_of(exponent) == 0)
        if side < 0:
            parity = subtract(exponent, call("floor", exponent * HALF) * 2)
            if not is_rational(parity) or parity not in (0, 1):
                raise Unknown
            return value("pow", base * -1, exponent) * (-1 if parity else 1)
        return value("exp", exponent * value("log", base)) if self.varies(exponent) else base.raised(exponent)

    def through(self, function: str) -> Number:
        if function == "sqrt":
            return self.power(self, HALF)
        if function == "inv":
            if self.sign() == 0:
                raise Unknown
            return self.raised(-1)
        if function == "floor" and self.varies(whole := self._whole_part()):
            return whole + value("floor", subtract(self, whole))
        if function == "cos" and self.varies(turns := (self * inverse(pi() * 2))._whole_part()):
            return value("cos", subtract(self, turns * (pi() * 2)))
        if function == "log" and self.sign() <= 0:
            raise Unknown
        return self.apply(function)

    def _whole_part(self) -> Number:
        """The summands that are integers because the variable is one."""
        found = self.monomials() if self.variable.modulus else []
        modulus = self.variable.modulus * lcm(*(int(c.denominator) for c, _ in found))
        if self.variable.modulus < modulus <= MAX_MODULUS:
            raise _Period(self.variable, modulus)
        return sum(summand for c, summand in found if c.denominator == 1)


def known(x: Number) -> Number:
    if type(x) is Expr:
        raise Unknown
    return x


def value(function: str, *args: Number) -> Number:
    """Like `call`, but it raises Unknown."""
    return known(call(function, *args))


def inverse(x: Number) -> Number:
    return value("inv", x)


def sign_of(x: Number) -> int:
    return x.sign() if isinstance(x, Varying) else sign(known(x))


def order(a: Number, b: Number) -> int:
    """The sign of a - b."""
    if is_rational(a) and is_rational(b):
        return int(a > b) - int(a < b)
    return 0 if a is b else sign_of(subtract(a, b))


def is_nought(x: Number) -> bool:
    """Whether it is 0 as it stands. This asks no question about an outer variable."""
    return is_rational(x) and bool(x == 0)


def natural(x: Number) -> int | None:
    return int(x.numerator) if is_rational(x) and x.denominator == 1 and x >= 0 else None
