"""Irrational numbers kept exact: rational combinations of square roots, of powers of e, of logarithms, or of pi.

A ball alone can never show that two numbers are equal. Here terms cancel, so log(2) + log(3) - log(6) is 0.
Products of roots, powers of e and powers of sqrt(pi) are exact too. Any other mixture gives a plain ball.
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
    one: Number  # the label of the number 1
    enclose: Callable[[Number], arb]
    times: Callable[[Number, Number], tuple[Number, Number]] | None = None  # the product's label and coefficient


ROOTS = Family("sqrt({})", 1, lambda d: arb(d).sqrt(), lambda c, d: (c * d // gcd(c, d) ** 2, gcd(c, d)))  # square-free
POWERS = Family("exp({})", 0, lambda q: arb(q).exp(), lambda p, q: (p + q, 1))
LOGARITHMS = Family("log({})", 0, lambda prime: arb(prime).log())
PI = Family("pi", 0, lambda _: arb.pi())


def _times_products(first: Number, second: Number) -> tuple[Number, Number]:
    shared = gcd(first[0], second[0])
    return (first[0] * second[0] // shared**2, first[1] + second[1], first[2] + second[2]), shared


# (d, q, k) is sqrt(d) * exp(q) * sqrt(pi)^k.
PRODUCTS = Family(
    "", (1, 0, 0), lambda n: arb(n[0]).sqrt() * arb(n[1]).exp() * arb.pi().sqrt() ** n[2], _times_products
)


def as_products(x: Number) -> dict[Number, Number]:
    """Empty unless the number is an irrational combination of such products."""
    if not isinstance(x, Combination) or x.family is LOGARITHMS:
        return {}
    if x.family is PRODUCTS:
        return x.terms
    return {
        (n, 0, 0) if x.family is ROOTS else (1, n, 0) if x.family is POWERS else (1, 0, 2 * n): c
        for n, c in x.terms.items()
    }


def _product_text(label: Number) -> str:
    d, q, k = label
    of_pi = {1: "sqrt(pi)", 2: "pi"}.get(k, f"pi^{k // 2}" if k > 0 and k % 2 == 0 else f"pi^({fmpq(k, 2)})")
    return " * ".join(text for text, used in ((f"sqrt({d})", d != 1), (f"exp({q})", q != 0), (of_pi, k != 0)) if used)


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
        text = _product_text if self.family is PRODUCTS else self.family.notation.format
        return [(c, "" if label == self.family.one else text(label)) for label, c in ordered]

    def __add__(self, other: Number) -> Number:
        if is_rational(other):
            return combine(self.family, [*self.terms.items(), (self.family.one, other)]) if other != 0 else self
        if isinstance(other, Combination) and other.family is self.family:
            return combine(self.family, [*self.terms.items(), *other.terms.items()])
        if (theirs := as_products(other)) and (mine := as_products(self)):
            return combine(PRODUCTS, [*mine.items(), *theirs.items()])
        return super().__add__(other)

    def __mul__(self, other: Number) -> Number:
        if is_rational(other):
            return combine(self.family, [(label, c * other) for label, c in self.terms.items()]) if other != 1 else self
        if isinstance(other, Reciprocal):
            return other * self
        family, mine, theirs = self.family, self.terms, terms_in(self.family, other)
        if not (theirs and family.times):
            family, mine, theirs = PRODUCTS, as_products(self), as_products(other)
        if not (mine and theirs and family.times):
            return super().__mul__(other)
        products = []
        for first, a in mine.items():
            for second, b in theirs.items():
                label, factor = family.times(first, second)
                products.append((label, a * b * factor))
        return combine(family, products)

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
    if family is PRODUCTS:
        if all(q == 0 and k == 0 for _, q, k in kept):
            return combine(ROOTS, [(d, c) for (d, _, _), c in kept.items()])
        if all(d == 1 and k == 0 for d, _, k in kept):
            return combine(POWERS, [(q, c) for (_, q, _), c in kept.items()])
        if all(d == 1 and q == 0 and k in (0, 2) for d, q, k in kept):
            return combine(PI, [(k // 2, c) for (_, _, k), c in kept.items()])
    exact = Combination(family, kept)
    sizes = (bits(c) + (sum(map(bits, label)) if family is PRODUCTS else bits(label)) for label, c in kept.items())
    return exact if len(kept) <= MAX_TERMS and max(sizes) <= MAX_BITS else Ball(exact.bounds)


def terms_in(family: Family, x: Number) -> dict[Number, Number]:
    """Empty unless the number is an irrational combination of this family."""
    return x.terms if isinstance(x, Combination) and x.family is family else {}
