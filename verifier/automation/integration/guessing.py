"""Guesses an antiderivative in a bounded number of steps. Nothing here is believed.

Each step proposes a function whose derivative has a summand of the integrand, scales it so that this summand cancels,
and goes on with the difference. Integration by parts and substitution are both such steps.
"""

from collections.abc import Callable, Iterator, Sequence

from verifier.automation.algebra import fingerprint
from verifier.automation.integration.summands import (
    Reader,
    Summand,
    collected,
    natural,
    ratio,
    reciprocal,
    tidy,
    written,
)
from verifier.logic.forms import MINUS_ONE, ONE, ZERO, minus, negative
from verifier.logic.terms import Term, make, number

MOST_STEPS = 60


class Guesser:
    def __init__(self, reader: Reader, is_negative: Callable[[Term], bool]) -> None:
        """`is_negative` tells whether a logarithm needs the opposite of a term."""
        self._reader, self._var, self._is_negative = reader, reader.var, is_negative

    def antiderivative(self, integrand: Sequence[Summand]) -> tuple[list[Summand], list[Summand]]:
        """F and a rest, such that the integrand should be F' plus the rest. Raises TooLarge."""
        found: list[Summand] = []
        rest: list[Summand] = []
        pending = list(integrand)
        for _ in range(MOST_STEPS):
            if not pending:
                break
            summand = max(pending, key=lambda each: natural(each.exponent_of(self._var)) or 0)
            step = self._step(summand, pending)
            if step:
                found, change = collected([*found, *step[0]]), [each.scaled(MINUS_ONE) for each in step[1]]
            else:
                change = self.divided(summand) or []
                rest += [] if change else [summand]
            pending = [each for each in collected([*pending, *change]) if each.kind != summand.kind]
        return found, collected([*rest, *pending])

    def _step(self, summand: Summand, pending: Sequence[Summand]) -> tuple[list[Summand], list[Summand]] | None:
        """A function and its derivative, which has the summand in it."""
        present = {each.kind for each in pending}
        by_parts = [(each, False) for each in self._by_parts(summand)]
        for proposal, must_be_present in [*by_parts, *(([each], True) for each in self._by_substitution(summand))]:
            slope = self._reader.slope(proposal) or []
            same = next((each for each in slope if each.kind == summand.kind), None)
            if same and not (must_be_present and any(each.kind not in present for each in slope)):
                factor = ratio(summand.coefficient, same.coefficient)
                return [each.scaled(factor) for each in proposal], [each.scaled(factor) for each in slope]
        return None

    def _by_parts(self, summand: Summand) -> Iterator[list[Summand]]:
        """Proposals that leave something simpler."""
        var, reader, shape = self._var, self._reader, Summand(ONE, summand.powers, summand.growth)
        others = [(base, exponent) for base, exponent in summand.powers if base is not var]
        degree, rates = natural(summand.exponent_of(var)), reader.coefficients(summand.growth)
        if rates is None:
            return
        if len(others) == 1 and reader.angle(wave := others[0][0]):
            if degree is not None and max(rates, default=0) <= 1 and natural(others[0][1]):
                yield from self._for_wave(shape, wave, rates.get(1, ZERO))
        elif summand.growth is not ZERO:
            lowered = max(rates, default=0) - 1
            if not others and degree is not None and degree >= lowered >= 0:
                yield [shape.times_power(var, number(-lowered))]
        elif all(base.op == "log" and natural(exponent) for base, exponent in others):
            if summand.exponent_of(var) is not MINUS_ONE:
                yield [shape.times_power(var, ONE)]
            elif not others:
                yield [self._power_above(var, MINUS_ONE)]
        elif len(others) == 1 and degree == max(reader.coefficients(others[0][0]) or [0]) - 1:
            yield [self._power_above(*others[0])]

    def _for_wave(self, shape: Summand, wave: Term, rate: Term) -> Iterator[list[Summand]]:
        """For x^n * exp(rate * x) times a power of a sine or cosine."""
        frequencies = self._reader.coefficients(wave.args[-1])
        if frequencies and max(frequencies) == 1 and (rate is ZERO or shape.exponent_of(wave) is ONE):
            turned = shape.times_power(wave, MINUS_ONE).times_power(self._reader.partner(wave), ONE)
            frequency = frequencies[1] if wave.op == "cos" else negative(frequencies[1])
            yield [turned] if rate is ZERO else [shape.scaled(rate), turned.scaled(frequency)]

    def _by_substitution(self, summand: Summand) -> Iterator[Summand]:
        """The antiderivative of one factor. The others may be the derivative of its argument."""
        if summand.growth is not ZERO:
            yield Summand(growth=summand.growth)
            yield from (Summand(growth=written([each])) for each in self._reader.summands(summand.growth))
        for base, exponent in summand.powers:
            if base is not self._var:
                yield self._power_above(base, exponent)
            if self._reader.angle(base) and exponent is ONE:
                yield Summand().times_power(self._reader.partner(base), ONE)
            elif self._reader.angle(base):  # as tan is the antiderivative of 1 / cos^2
                yield self._power_above(base, exponent).times_power(self._reader.partner(base), ONE)

    def _power_above(self, base: Term, exponent: Term) -> Summand:
        if exponent is MINUS_ONE:
            return Summand().times_power(make("log", negative(base) if self._is_negative(base) else base), ONE)
        return Summand().times_power(base, tidy(make("add", exponent, ONE)))

    def divided(self, summand: Summand) -> list[Summand] | None:
        """The same function, one step further in long division or in partial fractions."""
        reader, var = self._reader, self._var
        divisors = [(base, exponent, reader.coefficients(base) or {}) for base, exponent in summand.powers]
        for base, exponent, parts in divisors:
            top = max(parts, default=0)
            if base is not var and natural(exponent) is None and 0 < top <= (natural(summand.exponent_of(var)) or 0):
                lower = summand.times_power(var, number(-top)).scaled(reciprocal(parts[top]))
                rest = [lower.times_power(var, number(k)).scaled(negative(c)) for k, c in parts.items() if k < top]
                return collected([*reader.multiplied_out(lower.times_power(base, ONE)), *rest])
        lines = [(base, parts) for base, e, parts in divisors if natural(negative(e)) and max(parts, default=0) == 1]
        if len(lines) < 2:
            return None
        (first, a), (second, b) = lines[:2]
        gap = tidy(minus(make("mul", b[1], a.get(0, ZERO)), make("mul", a[1], b.get(0, ZERO))))
        if not fingerprint(gap):
            return None
        return [
            summand.times_power(first, ONE).scaled(ratio(b[1], gap)),
            summand.times_power(second, ONE).scaled(ratio(negative(a[1]), gap)),
        ]
