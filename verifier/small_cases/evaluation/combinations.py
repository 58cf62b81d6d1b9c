"""Irrational numbers kept exact: rational combinations of square roots, of powers of e, of logarithms, or of pi.

A ball alone can never show that two numbers are equal. Here terms cancel, so log(2) + log(3) - log(6) is 0.
Arithmetic that mixes two families gives a plain ball.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd

from flint import arb, fmpq
from msgspec import Struct

from verifier.small_cases.evaluation.numbers import Ball, Number, bits, is_rational

MAX_TERMS = 12
MAX_BITS = 128


class Family(Struct, frozen=True):
    """Numbers that are each named by a rational label."""

    notation: str
    one: int  # the label of the number 1
    enclose: Callable[[Number], arb]
    times: Callable[[Number, Number], tuple[Number, Number]] | None = None  # the product's label and coefficient


ROOTS = Family("sqrt({})", 1, lambda d: arb(d).sqrt(), lambda c, d: (c * d // gcd(c, d) ** 2, gcd(c, d)))  # square-free
POWERS = Family("exp({})", 0, lambda q: arb(q).exp(), lambda p, q: (p + q, 1))
LOGARITHMS = Family("log({})", 0, lambda prime: arb(prime).log())
PI = Family("pi", 0, lambda _: arb.pi())


class Combination(Ball):
    __slots__ = ("family", "terms")

    def __init__(self, family: Family, terms: dict[Number, Number]) -> None:
        parts = (arb(c) if label == family.one else family.enclose(label) * c for label, c in terms.items())
        super().__init__(sum(parts, arb(0)))
        self.family, self.terms = family, terms

    def __repr__(self) -> str:
        return repr(self.summands())

    def summands(self) -> list[tuple[Number, str]]:
        """Each coefficient, with the notation of what it multiplies."""
        ordered = sorted(self.terms.items(), key=lambda term: (term[0] != self.family.one, term[0]))
        return [(c, "" if label == self.family.one else self.family.notation.format(label)) for label, c in ordered]

    def __add__(self, other: Number) -> Number:
        if is_rational(other):
            return combine(self.family, [*self.terms.items(), (self.family.one, other)]) if other != 0 else self
        if isinstance(other, Combination) and other.family is self.family:
            return combine(self.family, [*self.terms.items(), *other.terms.items()])
        return super().__add__(other)

    def __mul__(self, other: Number) -> Number:
        if is_rational(other):
            return combine(self.family, [(label, c * other) for label, c in self.terms.items()]) if other != 1 else self
        if isinstance(other, Reciprocal):
            return other * self
        if not (isinstance(other, Combination) and other.family is self.family and self.family.times):
            return super().__mul__(other)
        products = []
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                label, factor = self.family.times(first, second)
                products.append((label, a * b * factor))
        return combine(self.family, products)

    __radd__, __rmul__ = __add__, __mul__


class Reciprocal(Ball):
    """1 over a combination. Times a rational multiple of that it is rational, so log(8) / log(2) is exactly 3."""

    __slots__ = ("of",)

    def __init__(self, of: Combination) -> None:
        super().__init__(1 / of.bounds)
        self.of = of

    def __mul__(self, other: Number) -> Number:
        terms = terms_in(self.of.family, other)
        if terms.keys() == self.of.terms.keys():
            ratios = {fmpq(terms[label]) / coefficient for label, coefficient in self.of.terms.items()}
            if len(ratios) == 1:
                return ratios.pop()
        return super().__mul__(other)

    __rmul__ = __mul__


def combine(family: Family, terms: Iterable[tuple[Number, Number]]) -> Number:
    """The sum of these labelled numbers, each times its coefficient."""
    gathered: dict[Number, Number] = {}
    for label, coefficient in terms:
        gathered[label] = gathered.get(label, 0) + coefficient
    kept = {label: coefficient for label, coefficient in gathered.items() if coefficient != 0}
    if all(label == family.one for label in kept):
        return kept.get(family.one, 0)
    exact = Combination(family, kept)
    small = len(kept) <= MAX_TERMS and all(bits(label) + bits(c) <= MAX_BITS for label, c in kept.items())
    return exact if small else Ball(exact.bounds)


def terms_in(family: Family, x: Number) -> dict[Number, Number]:
    """Empty unless the number is an irrational combination of this family."""
    return x.terms if isinstance(x, Combination) and x.family is family else {}
