"""A function of t as t grows without bound: its first few terms, and the order of what is left.

A term is a coefficient times a scale, such as t^2, 1 / log(t) or exp(t * log(t) - t). Any two scales can be compared,
so the first term gives the sign, the limit and the convergence of the sum or integral. Where all terms cancel and only
the remainder is left, the answer is unknown.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cmp_to_key
from math import factorial

from flint import fmpq

from verifier.small_cases.analysis.nested import (
    HALF,
    Nested,
    Variable,
    inverse,
    is_nought,
    natural,
    order,
    sign_of,
    value,
)
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational
from verifier.small_cases.evaluation.symbolic import subtract

# (p, q, r) is t^p * log(t)^q * log(log(t))^r, which grows; but (0, 0, 0) is log(log(log(t))). They sort by growth.
Growth = tuple[Number, Number, Number]
Scale = dict[Growth, Number]  # exp of the sum of these, each times its rate
Term = tuple[Scale, Number]
LOG, LOG_LOG, LOG_LOG_LOG = _LOGS = (0, 1, 0), (0, 0, 1), (0, 0, 0)
ONE: Scale = {}
_BARELY_DIVERGENT: Scale = dict.fromkeys(_LOGS, -1)
TERMS = 4
TERM_COST = 12


def compared(a: Scale, b: Scale) -> int:
    """1 if a / b grows without bound, -1 if it tends to 0, and 0 if it is 1."""
    for growth in sorted({*a, *b}, reverse=True):
        if side := order(a.get(growth, 0), b.get(growth, 0)):
            return side
    return 0


_BY_SIZE = cmp_to_key(compared)


def _product(a: Scale, b: Scale) -> Scale:
    rates = ((growth, a.get(growth, 0) + b.get(growth, 0)) for growth in {**a, **b})
    return {growth: rate for growth, rate in rates if not is_nought(rate)}


def _power(scale: Scale, exponent: Number) -> Scale:
    return {growth: rate * exponent for growth, rate in scale.items()}


def _as_growth(scale: Scale) -> Growth | None:
    if scale.keys() <= set(_LOGS) and all(map(is_rational, scale.values())):
        return scale.get(LOG, 0), scale.get(LOG_LOG, 0), scale.get(LOG_LOG_LOG, 0)
    return None


class Germ(Nested):
    """The terms fall strictly in size, and the remainder is O(error), which is smaller than all of them."""

    def __init__(self, variable: Variable, terms: Sequence[Term], error: Scale | None = None) -> None:
        super().__init__(variable)
        self.terms, self.error = terms, error

    def constant(self, x: Number) -> Germ:
        return Germ(self.variable, [] if is_nought(x) else [(ONE, x)])

    def _gathered(self, terms: Iterable[Term], errors: Iterable[Scale | None] = ()) -> Number:
        error = max((each for each in errors if each is not None), key=_BY_SIZE, default=None)
        listed = [term for term in terms if error is None or compared(term[0], error) > 0]
        self.variable.budget.spend(TERM_COST * (len(listed) + 1))
        merged: list[Term] = []
        for scale, c in sorted(listed, key=lambda term: _BY_SIZE(term[0]), reverse=True):
            same = merged and compared(merged[-1][0], scale) == 0
            merged.append((scale, merged.pop()[1] + c if same else c))
        kept = [term for term in merged if not is_nought(term[1])]
        if error is None and not any(scale for scale, _ in kept):
            return kept[0][1] if kept else 0
        return Germ(self.variable, kept[:TERMS], kept[TERMS][0] if len(kept) > TERMS else error)

    def plus(self, other: Germ) -> Number:
        return self._gathered([*self.terms, *other.terms], (self.error, other.error))

    def times(self, other: Germ) -> Number:
        pairs = ((self.error, other.size()), (other.error, self.size()))
        errors = [_product(error, size) for error, size in pairs if error is not None and size is not None]
        return self._gathered([(_product(m, n), c * d) for m, c in self.terms for n, d in other.terms], errors)

    def size(self) -> Scale | None:
        """It is O of this. None if it is 0."""
        return self.terms[0][0] if self.terms else self.error

    def blurred(self) -> Germ:
        """Something that is O of it."""
        return Germ(self.variable, [], self.size())

    def leading(self) -> Term | None:
        """The first term that is not 0, or None if the function is eventually 0."""
        found = next((term for term in self.terms if sign_of(term[1])), None)
        if found is None and self.error is not None:
            raise Unknown
        return found

    def sign(self) -> int:
        first = self.leading()
        return sign_of(first[1]) if first else 0

    def limit(self) -> tuple[int, Number]:
        """1 or -1 for an infinite limit; or 0, with the finite one."""
        for scale, c in self.terms:
            if (side := compared(scale, ONE)) <= 0:
                return 0, 0 if side else c
            if sign_of(c):
                return sign_of(c), 0
        if self.error is not None and compared(self.error, ONE) >= 0:
            raise Unknown
        return 0, 0

    def is_big_o(self, other: Germ) -> bool:
        size = self.size()
        if size is None or (other.terms and (bound := other.leading()) and compared(size, bound[0]) <= 0):
            return True
        first, bound_size = self.leading(), other.size()
        if first and bound_size is not None and compared(first[0], bound_size) <= 0:
            bound = other.leading()
            return bound is not None and compared(first[0], bound[0]) <= 0
        return first is None

    def has_finite_tail(self) -> bool:
        """Whether its absolute value has a finite integral towards infinity, and so also a finite sum."""
        size = self.size()
        if size is None or compared(size, _BARELY_DIVERGENT) < 0:
            return True
        first = self.leading()
        return first is None or compared(first[0], _BARELY_DIVERGENT) < 0

    def monomials(self) -> list[tuple[Number, Number]]:
        return [
            (c, Germ(self.variable, [(scale, c)]))
            for scale, c in self.terms
            if scale.keys() == {LOG} and natural(scale[LOG]) and is_rational(c)
        ]

    def factored(self) -> tuple[Scale, Number, Number]:
        """The scale m, the coefficient c and the vanishing u for which it is c * m * (1 + u)."""
        if (first := self.leading()) is None:
            raise Unknown
        scale, c = first
        rest = Germ(self.variable, [term for term in self.terms if compared(term[0], scale) < 0], self.error)
        return (
            scale,
            c,
            rest.times(Germ(self.variable, [(_power(scale, -1), inverse(c))])) if rest.size() is not None else 0,
        )

    def _series(self, small: Number, coefficients: Sequence[Number]) -> Number:
        """The start of a power series that converges near 0."""
        size = self.lift(small).size()
        if size is None:
            return coefficients[0]
        total, power = Germ(self.variable, [], _power(size, len(coefficients))) + coefficients[0], 1
        for c in coefficients[1:]:
            power = small * power
            total = total + power * c
        return total

    def raised(self, exponent: Number) -> Number:
        scale, c, small = self.factored()
        coefficients = [1]
        for k in range(1, TERMS):
            coefficients.append(coefficients[-1] * (exponent + (1 - k)) * fmpq(1, k))
        first = self._gathered([(_product(_power(scale, exponent), ONE), value("pow", c, exponent))])
        return first * self._series(small, coefficients)

    def apply(self, function: str) -> Number:
        if function == "exp":
            return self._exp()
        if function == "log":
            return self._log()
        try:
            side, point = self.limit()
        except Unknown:
            side, point = 0, None
        if point is not None and not side:
            return self._near(function, point, self._part(-1))
        if function in ("cos", "floor"):
            return Germ(self.variable, [], ONE) + (self if function == "floor" else 0)
        if function == "erf" and side:
            rest = value("exp", self * self * -1) * inverse(self * value("sqrt", pi()))
            return subtract(side, rest * self._series(inverse(self * self), [1]))
        if function in ("factorial", "gamma") and side > 0:
            return _stirling(self if function == "factorial" else self + -1)
        raise Unknown

    def _part(self, side: int) -> Number:
        """The terms that vanish, with the remainder; or for 0 the constant."""
        terms = [term for term in self.terms if compared(term[0], ONE) == side]
        return self._gathered(terms, [self.error] if side else [])

    def _near(self, function: str, point: Number, small: Number) -> Number:
        at = value(function, point)
        if function == "floor":
            return at + -1 if order(at, point) == 0 and sign_of(small) < 0 else at
        if function == "cos":
            slope = value("cos", point + pi() * HALF)
            return self._series(small, [at, slope, at * -HALF, slope * fmpq(-1, 6), at * fmpq(1, 24)])
        if function == "erf":
            return self._series(small, [at, value("exp", point * point * -1) * inverse(value("sqrt", pi())) * 2])
        if function == "arccos":
            return self._series(small, [at, inverse(value("sqrt", subtract(1, point * point))) * -1])
        if function == "gamma":
            return self._series(small, [at])
        raise Unknown

    def _exp(self) -> Number:
        large = [(_as_growth(scale), c) for scale, c in self.terms if compared(scale, ONE) > 0]
        rates = {growth: c for growth, c in large if growth is not None}
        if len(rates) == len(large) and (self.error is None or compared(self.error, ONE) < 0):
            series = self._series(self._part(-1), [fmpq(1, factorial(k)) for k in range(TERMS)])
            return self._gathered([(rates, value("exp", self._part(0)))]) * series
        if not large and self.error is not None and compared(self.error, ONE) == 0:
            return Germ(self.variable, [], ONE)
        scale, c = self.leading() or (ONE, 0)
        if sign_of(c) < 0 and (growth := _as_growth(scale)):
            return Germ(self.variable, [], {growth: c * HALF})
        if sign_of(c) < 0 and compared(scale, {LOG: 1}) > 0:
            return Germ(self.variable, [], {(1, 0, 0): -1})
        raise Unknown

    def _log(self) -> Number:
        scale, c, small = self.factored()
        if LOG_LOG_LOG in scale:
            raise Unknown
        large = [(_product(dict(zip(_LOGS, growth, strict=True)), ONE), rate) for growth, rate in scale.items()]
        series = self._series(small, [0, *(fmpq((-1) ** (k + 1), k) for k in range(1, TERMS))])
        return self._gathered([*large, (ONE, value("log", c))]) + series


def _stirling(n: Germ) -> Number:
    correction = inverse(n) * fmpq(1, 12) + value("pow", n, -3).blurred()
    exponent = (n + HALF) * value("log", n) + n * -1 + correction
    return value("exp", exponent) * value("sqrt", pi() * 2)


def growing(variable: Variable) -> Germ:
    """The variable itself."""
    return Germ(variable, [({LOG: 1}, 1)])
