"""A function that is analytic on one cell, as a sum of terms c * x^k * exp(a * x^2 + b * x) times other factors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from verifier.small_cases.analysis.cells import Cell
from verifier.small_cases.analysis.nested import Nested, inverse, is_nought, natural, order, sign_of, value
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational
from verifier.small_cases.evaluation.symbolic import Varying, subtract

MAX_TERMS = 24
MAX_FLOOR = 12
TERM_COST = 10
ITSELF = "itself"


class Factor(NamedTuple):
    """function(inner)^power. The base is positive unless the power is whole, and is not 0 if the power is negative."""

    function: str  # one of FUNCTIONS, or ITSELF
    inner: Piece
    power: Number

    def base_at(self, x: Number) -> Number:
        inner = self.inner.at(x)
        return inner if self.function == ITSELF else value(self.function, inner)


class Summand(NamedTuple):
    c: Number
    k: Number = 0  # x is positive unless this is whole, and is not 0 if it is negative
    b: Number = 0
    a: Number = 0
    factors: tuple[Factor, ...] = ()

    @property
    def is_power(self) -> bool:
        return not self.factors and is_nought(self.a) and is_nought(self.b)

    @property
    def is_entire(self) -> bool:
        return not self.factors and natural(self.k) is not None

    def exponential_at(self, x: Number) -> Number:
        return value("exp", (x * self.a + self.b) * x)

    def at(self, x: Number) -> Number:
        result = self.c * value("pow", x, self.k) * self.exponential_at(x)
        for factor in self.factors:
            result = result * value("pow", factor.base_at(x), factor.power)
        return result

    def times(self, other: Summand) -> Summand:
        factors = list(self.factors)
        for factor in other.factors:
            same = next((i for i, each in enumerate(factors) if _same_base(each, factor)), None)
            factors.append(factor if same is None else factor._replace(power=factors.pop(same).power + factor.power))
        kept = tuple(factor for factor in factors if not is_nought(factor.power))
        return Summand(self.c * other.c, self.k + other.k, self.b + other.b, self.a + other.a, kept)

    def raised(self, exponent: Number) -> Summand:
        factors = tuple(factor._replace(power=factor.power * exponent) for factor in self.factors)
        return Summand(value("pow", self.c, exponent), self.k * exponent, self.b * exponent, self.a * exponent, factors)

    def is_like(self, other: Summand) -> bool:
        """Whether they differ in their coefficients alone, as they stand."""
        return (
            all(map(alike, self[1:4], other[1:4]))
            and len(self.factors) == len(other.factors)
            and all(any(_same_base(f, g) and alike(f.power, g.power) for g in other.factors) for f in self.factors)
        )


def _same_base(f: Factor, g: Factor) -> bool:
    return f.function == g.function and alike(f.inner, g.inner)


def alike(a: Number, b: Number) -> bool:
    """Whether they are equal as they stand."""
    if a is b or (is_rational(a) and is_rational(b)):
        return bool(a == b)
    if isinstance(a, Piece) and isinstance(b, Piece) and a.level == b.level:
        same = (any(s.is_like(t) and alike(s.c, t.c) for t in b.terms) for s in a.terms)
        return len(a.terms) == len(b.terms) and all(same)
    return not isinstance(a, Varying) and not isinstance(b, Varying) and is_nought(subtract(a, b))


class Piece(Nested):
    def __init__(self, cell: Cell, terms: Sequence[Summand]) -> None:
        super().__init__(cell.variable)
        self.cell, self.terms = cell, terms

    def constant(self, x: Number) -> Piece:
        return Piece(self.cell, [] if is_nought(x) else [Summand(x)])

    def at(self, x: Number) -> Number:
        """At a member of the cell, which may itself vary."""
        self.variable.budget.spend(2 * TERM_COST * len(self.terms))
        return sum(term.at(x) for term in self.terms)

    def gathered(self, terms: Iterable[Summand]) -> Number:
        merged: list[Summand] = []
        for term in (part for each in terms for part in self._expanded(each)):
            self.variable.budget.spend(TERM_COST + 2 * len(merged))
            same = next((i for i, each in enumerate(merged) if each.is_like(term)), None)
            merged.append(term if same is None else term._replace(c=merged.pop(same).c + term.c))
        kept = [term for term in merged if not is_nought(term.c)]
        if len(kept) > MAX_TERMS:
            raise Unknown
        if all(term.is_power and is_nought(term.k) for term in kept):
            return kept[0].c if kept else 0
        return Piece(self.cell, kept)

    def _expanded(self, term: Summand) -> Sequence[Summand]:
        for factor in term.factors:
            if factor.function == ITSELF and (natural(factor.power) or MAX_TERMS) <= 8:
                rest = Piece(self.cell, [term._replace(factors=tuple(f for f in term.factors if f is not factor))])
                return list(self.lift(rest * value("pow", factor.inner, factor.power)).terms)
        return [term]

    def plus(self, other: Piece) -> Number:
        return self.gathered([*self.terms, *other.terms])

    def times(self, other: Piece) -> Number:
        return self.gathered([s.times(t) for s in self.terms for t in other.terms])

    def polynomial(self) -> list[Number] | None:
        """Its coefficients from the constant upwards, if it is one."""
        powers = {natural(term.k) if term.is_power else None: term.c for term in self.terms}
        if None in powers or (degree := max((k or 0 for k in powers), default=0)) > 4 * MAX_TERMS:
            return None
        return [powers.get(k, 0) for k in range(degree + 1)]

    def monomials(self) -> list[tuple[Number, Number]]:
        return [(t.c, Piece(self.cell, [t])) for t in self.terms if t.is_power and natural(t.k) and is_rational(t.c)]

    def sign(self) -> int:
        from verifier.small_cases.analysis.signs import sign_on_cell  # which needs this class

        return sign_on_cell(self)

    def factor(self, function: str, power: Number = 1) -> Number:
        return self.gathered([Summand(1, factors=(Factor(function, self, power),))])

    def _only_term(self) -> Summand | None:
        """If there is one term, and each of its parts is positive."""
        first, *others = self.terms
        bases = (Piece(self.cell, [Summand(1, factors=(factor._replace(power=1),))]) for factor in first.factors)
        with suppress(Unknown):
            positive = not others and sign_of(first.c) > 0 and (is_nought(first.k) or self.cell.side(0) > 0)
            return first if positive and all(base.sign() > 0 for base in bases) else None
        return None

    def raised(self, exponent: Number) -> Number:
        whole = is_rational(exponent) and exponent.denominator == 1
        term = self.terms[0] if whole and len(self.terms) == 1 else self._only_term()
        return self.gathered([term.raised(exponent)]) if term else self.factor(ITSELF, exponent)

    def apply(self, function: str) -> Number:
        if function == "floor":
            return self._floor()
        if function == "exp":
            return self._exp()
        if function == "log" and (term := self._only_term()) and not term.factors:
            rest = self.gathered([Summand(value("log", term.c)), Summand(term.b, 1), Summand(term.a, 2)])
            return rest + identity(self.cell).factor("log") * term.k
        if function == "factorial" and not (self.varies(self._whole_part()) and self.sign() >= 0):
            raise Unknown
        if function == "gamma" and self.sign() <= 0:
            raise Unknown
        if function == "arccos" and (order(self, -1) <= 0 or order(self, 1) >= 0):
            raise Unknown
        return self.factor(function)

    def _floor(self) -> int:
        for whole in range(MAX_FLOOR) if self.sign() >= 0 else range(-1, -MAX_FLOOR, -1):
            if order(self, whole + 1) < 0 if whole >= 0 else order(self, whole) >= 0:
                return whole
        raise Unknown

    def _exp(self) -> Number:
        result, rest = 1, []
        for term in self.terms:
            alone = term.factors[0] if len(term.factors) == 1 and term._replace(factors=()).is_power else None
            if term.is_power and (degree := natural(term.k)) in (0, 1, 2):
                part = (
                    (Summand(1, b=term.c), Summand(1, a=term.c))[degree - 1]
                    if degree
                    else Summand(value("exp", term.c))
                )
                result = result * self.gathered([part])
            elif alone and alone.function == "log" and alike(alone.power, 1) and is_nought(term.k):
                result = result * alone.inner.raised(term.c)
            else:
                rest.append(term)
        return result * Piece(self.cell, rest).factor("exp") if rest else result

    def root_of_line(self) -> tuple[Number, Number] | None:
        """The slope and the root, if it has degree 1."""
        line = self.polynomial()
        return (line[1], line[0] * inverse(line[1]) * -1) if line and len(line) == 2 else None


def identity(cell: Cell) -> Piece:
    return Piece(cell, [Summand(1, 1)])
