"""A function of one variable as a sum of products of powers. Domains are ignored, so the reading is only a guess."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial

from msgspec import Struct

from verifier.automation.algebra import fingerprint, mentions, polynomial, product, term_of, total
from verifier.kernel.polynomial import LARGEST_POWER, Polynomial, plus
from verifier.logic.forms import MINUS_ONE, ONE, ZERO, apply, minus, negative
from verifier.logic.terms import Term, make, number, unfolded

HALF = number(Fraction(1, 2))
MOST_SUMMANDS = 64


class TooLarge(Exception):
    """Multiplying out would give too many summands."""


def tidy(constant: Term) -> Term:
    """Multiplied out, with each factor cancelled against its reciprocal."""
    result: Polynomial = {}
    for monomial, coefficient in polynomial(constant).items():
        had = Counter(monomial)
        cancelled = had & Counter(atom.args[0] for atom in monomial if atom.op == "inv")
        left = had - cancelled - Counter(make("inv", atom) for atom in cancelled.elements())
        result = plus(result, {tuple(left.elements()): coefficient})
    return term_of(result)


def reciprocal(constant: Term) -> Term:
    expanded = polynomial(constant)
    if len(expanded) != 1:
        return make("inv", constant)
    ((monomial, coefficient),) = expanded.items()
    inverses = [atom.args[0] if atom.op == "inv" else make("inv", atom) for atom in monomial]
    return product([number(1 / Fraction(coefficient)), *inverses])


def ratio(top: Term, bottom: Term) -> Term:
    return ONE if fingerprint(top) == fingerprint(bottom) else tidy(make("mul", top, reciprocal(bottom)))


def natural(exponent: Term) -> int | None:
    return int(exponent.data) if exponent.op == "num" and exponent.data >= 0 and exponent.data % 1 == 0 else None


def raised(base: Term, exponent: Term) -> Term:
    """With reciprocals and roots where they will do, since arithmetic knows those best."""
    if exponent.op != "num" or exponent.data.denominator > 2:
        return make("pow", base, exponent)
    if exponent.data < 0:
        return make("inv", raised(base, negative(exponent)))
    whole = int(exponent.data)
    power = ONE if whole == 0 else base if whole == 1 else make("pow", base, number(whole))
    return product([power, make("sqrt", base)]) if exponent.data % 1 else power


class Summand(Struct, frozen=True):
    """coefficient * the product of base^exponent * exp(growth). Only the bases and the growth mention the variable."""

    coefficient: Term = ONE
    powers: tuple[tuple[Term, Term], ...] = ()
    growth: Term = ZERO

    @property
    def kind(self) -> object:
        """The same for summands that differ only in their coefficients."""
        return fingerprint(self.growth), frozenset(tuple(map(fingerprint, power)) for power in self.powers)

    @property
    def shape(self) -> Term:
        """The term without its coefficient."""
        return self._written_with(raised)

    @property
    def with_plain_powers(self) -> Term:
        """The same with x^(1 / 2) for sqrt(x), so that a rule about any exponent matches."""
        return self._written_with(partial(make, "pow"))

    def _written_with(self, power: Callable[[Term, Term], Term]) -> Term:
        exponential = [] if self.growth is ZERO else [make("exp", self.growth)]
        return product([*(power(*each) for each in self.powers), *exponential])

    def exponent_of(self, base: Term) -> Term:
        return dict(self.powers).get(base, ZERO)

    def scaled(self, factor: Term) -> Summand:
        return Summand(tidy(make("mul", factor, self.coefficient)), self.powers, self.growth)

    def times_power(self, base: Term, exponent: Term) -> Summand:
        return self * Summand(powers=((base, exponent),))

    def __mul__(self, other: Summand) -> Summand:
        powers = {fingerprint(base): (base, exponent) for base, exponent in self.powers}
        for base, exponent in other.powers:
            known, before = powers.get(fingerprint(base), (base, ZERO))
            powers[fingerprint(base)] = known, tidy(make("add", before, exponent))
        kept = sorted((each for each in powers.values() if each[1] is not ZERO), key=_base_order)
        growths = [each for each in (self.growth, other.growth) if each is not ZERO]
        growth = tidy(total(growths)) if len(growths) == 2 else total(growths)
        return Summand(tidy(make("mul", self.coefficient, other.coefficient)), tuple(kept), growth)


def _base_order(power: tuple[Term, Term]) -> tuple[bool, int]:
    return power[0].op != "var", power[0].rank


def collected(summands: Iterable[Summand]) -> list[Summand]:
    kinds: dict[object, Summand] = {}
    for each in summands:
        before = kinds.get(each.kind)
        added = before and Summand(tidy(make("add", before.coefficient, each.coefficient)), each.powers, each.growth)
        kinds[each.kind] = added or each
        if len(kinds) > MOST_SUMMANDS:
            raise TooLarge
    return [each for each in kinds.values() if fingerprint(each.coefficient)]


def written(summands: Iterable[Summand]) -> Term:
    return total(product([each.coefficient, each.shape]) for each in summands)


class Reader(Struct, frozen=True):
    """Reads terms as functions of `var`. Its methods raise TooLarge."""

    var: Term
    sine: Term | None  # the function whose derivative a rule gives as cos

    def angle(self, base: Term) -> Term | None:
        """What the base is the sine or cosine of."""
        is_sine = self.sine and base.op == "defined" and base.data == apply(self.sine, self.var).data
        return base.args[-1] if is_sine or base.op == "cos" else None

    def partner(self, wave: Term) -> Term:
        """The sine for a cosine, and the cosine for a sine."""
        return apply(self.sine, wave.args[0]) if wave.op == "cos" and self.sine else make("cos", wave.args[-1])

    def summands(self, term: Term) -> list[Summand]:
        if term.op == "add" and mentions(term, self.var):
            return collected(each for arg in term.args for each in self.summands(arg))
        return self.multiplied_out(self.factored(term))

    def coefficients(self, term: Term) -> dict[int, Term] | None:
        """By degree, if the term is a polynomial."""
        found = {}
        for each in self.summands(term):
            degree = natural(each.exponent_of(self.var))
            if degree is None or each.growth is not ZERO or len(each.powers) > (degree > 0):
                return None
            found[degree] = each.coefficient
        return found

    def root(self, term: Term) -> tuple[Term, Term] | None:
        """Where a * x + b or a * exp(k * x) + b is 0, and a number with the sign of its slope."""
        if (line := self.coefficients(term)) is not None:
            return (ratio(negative(line.get(0, ZERO)), line[1]), line[1]) if max(line, default=0) == 1 else None
        parts = sorted(self.summands(term), key=lambda each: each.growth is ZERO)
        if len(parts) != 2 or any(each.powers for each in parts) or parts[1].growth is not ZERO:
            return None
        level = make("log", ratio(negative(parts[0].coefficient), parts[1].coefficient))
        turn = self.root(make("add", parts[0].growth, level))
        return turn and (turn[0], make("mul", turn[1], parts[0].coefficient))

    def factored(self, term: Term, exponent: Term = ONE) -> Summand:
        """A power of the term, as one summand whose bases may be sums."""
        op, args = term.op, term.args
        if not mentions(term, self.var):
            return Summand(tidy(reciprocal(term) if exponent is MINUS_ONE else raised(term, exponent)))
        if op == "mul" and exponent.op == "num" and exponent.data % 1 == 0:
            return self.factored(args[0], exponent) * self.factored(args[1], exponent)
        if op in ("inv", "sqrt") or (op == "pow" and not mentions(args[1], self.var)):
            inner = args[1] if op == "pow" else HALF if op == "sqrt" else MINUS_ONE
            return self.factored(args[0], tidy(make("mul", inner, exponent)))
        if op == "exp" or (op == "pow" and not mentions(args[0], self.var)):
            rate = ONE if op == "exp" else make("log", args[0])
            return Summand(growth=product([exponent, rate, args[-1]]))
        if op == "log" and (inside := self.factored(args[0])).growth is not ZERO:
            rest = written([Summand(inside.coefficient, inside.powers)])
            return self.factored(make("add", ZERO if rest is ONE else make("log", rest), inside.growth), exponent)
        if op == "defined" and not self.angle(term) and unfolded(term, term.data).op in ("add", "mul", "exp", "log"):
            return self.factored(unfolded(term, term.data), exponent)
        return Summand().times_power(term, exponent)

    def multiplied_out(self, summand: Summand) -> list[Summand]:
        """Without whole powers of sums, and with sin^2 written as 1 - cos^2."""
        for base, exponent in summand.powers:
            times = natural(exponent) or 0
            if times > LARGEST_POWER and base is not self.var:
                continue
            if times and base.op == "add":
                result = [summand.times_power(base, negative(exponent))]
                for _ in range(times):
                    result = collected(left * right for left in result for right in self.summands(base))
                return collected(each for part in result for each in self.multiplied_out(part))
            if times > 1 and base.op == "defined" and self.angle(base):
                square = minus(ONE, make("pow", self.partner(base), number(2)))
                return self.multiplied_out(summand.times_power(base, number(-2)).times_power(square, ONE))
        return collected([summand])

    def slope(self, summands: Iterable[Summand]) -> list[Summand] | None:
        """The derivative, if that of each base is known."""
        found: list[Summand] = []
        for summand in summands:
            outer = [(base, summand.scaled(e).times_power(base, MINUS_ONE)) for base, e in summand.powers]
            for inner, factor in [*outer, (summand.growth, summand)]:
                slopes = self._slope_of(inner)
                if slopes is None:
                    return None
                found += [each for slope in slopes for each in self.multiplied_out(factor * slope)]
        return collected(found)

    def _slope_of(self, term: Term) -> list[Summand] | None:
        if term is self.var or not mentions(term, self.var):
            return [Summand()] if term is self.var else []
        if term.op == "log":
            outer = self.factored(term.args[0], MINUS_ONE)
        elif self.angle(term) and self.sine:
            outer = Summand(MINUS_ONE if term.op == "cos" else ONE).times_power(self.partner(term), ONE)
        else:
            parts = self.summands(term)
            is_opaque = any(base is term for each in parts for base, _ in each.powers)
            return None if is_opaque else self.slope(parts)
        inner = self._slope_of(term.args[-1])
        return inner and [outer * each for each in inner]
