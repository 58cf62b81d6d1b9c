"""Guessed antiderivatives are found in bounded work, and a wrong one proves nothing."""

import random
from collections.abc import Sequence
from fractions import Fraction

import pytest

from verifier.automation.integration.guessing import Guesser
from verifier.automation.integration.summands import Reader, Summand, TooLarge, collected
from verifier.elaboration.loader import Loader
from verifier.logic.forms import MINUS_ONE, ONE
from verifier.logic.terms import Term, make, number, variable
from verifier.logic.types import REAL
from verifier.proofs.check import check_item

X = variable("x", REAL)
READER = Reader(X, None)


def is_proved(claim: str) -> bool:
    loader = Loader()
    (item,) = loader.load_text(f"lemma t shows {claim}").items
    return check_item(item, loader.foundation()).certified


def power(base: Term, exponent: int) -> Term:
    return make("pow", base, number(exponent))


def guessed(integrand: Term) -> tuple[list[Summand], list[Summand]]:
    return Guesser(READER, lambda _: False).antiderivative(READER.summands(integrand))


@pytest.mark.parametrize("seed", range(20))
def test_the_slope_of_the_guess_is_the_integrand(seed: int) -> None:
    chance = random.Random(seed)
    line = make("add", make("mul", number(chance.randint(1, 3)), X), number(chance.randint(1, 3)))
    factor = chance.choice([make("exp", line), make("log", X), make("sqrt", X), power(line, 3)])
    integrand = make("mul", power(X, chance.randint(0, 6)), factor)
    antiderivative, rest = guessed(integrand)
    slope = READER.slope(antiderivative)
    assert slope and not rest
    assert not collected([*slope, *(each.scaled(MINUS_ONE) for each in READER.summands(integrand))])


def test_a_long_reduction_stops_and_leaves_a_rest() -> None:
    antiderivative, rest = guessed(make("mul", power(X, 900), make("exp", X)))
    assert antiderivative and rest


def test_a_huge_product_is_not_multiplied_out() -> None:
    many = make("add", make("add", X, make("log", X)), make("add", make("exp", X), ONE))
    with pytest.raises(TooLarge):
        READER.summands(power(many, 16))


@pytest.mark.parametrize("seed", range(3))
def test_a_polynomial_has_its_value_and_no_other(seed: int) -> None:
    chance = random.Random(seed)
    low, high = sorted(chance.sample(range(-4, 5), 2))
    coefficients = [chance.randint(1, 5) for _ in range(4)]
    body = " + ".join(f"{c} * x^{k}" for k, c in enumerate(coefficients))
    value = sum(Fraction(c * (high ** (k + 1) - low ** (k + 1)), k + 1) for k, c in enumerate(coefficients))
    assert is_proved(f"integral[x in [{low}, {high}]]({body}) = {value}")
    assert not is_proved(f"integral[x in [{low}, {high}]]({body}) = {value} + 1 / 1000")


def test_a_wrong_guess_is_not_believed(monkeypatch: pytest.MonkeyPatch) -> None:
    def itself(_guesser: Guesser, integrand: Sequence[Summand]) -> tuple[list[Summand], list[Summand]]:
        return list(integrand), []

    monkeypatch.setattr(Guesser, "antiderivative", itself)
    assert is_proved("integral[x in [0, 1]](exp(x)) = exp(1) - 1")
    assert not is_proved("integral[x in [0, 1]](exp(2 * x)) = exp(2) - 1")
