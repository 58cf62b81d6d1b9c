"""Functions from numbers to numbers that are given by a formula, for claims that a table cannot meet."""

from collections.abc import Callable, Sequence

from flint import fmpq
from msgspec import Struct

from verifier.logic.types import Type
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.surroundings import Surroundings
from verifier.small_cases.evaluation.symbolic import call, choose, compare
from verifier.small_cases.evaluation.values import Rule


def _absolute(x: Number) -> Number:
    return choose(compare("le", 0, x), x, x * -1)


class Shape(Struct, frozen=True):
    """A linear combination of these functions of x, each with its notation."""

    parts: tuple[tuple[str, Callable[[Number], Number]], ...]

    @property
    def arity(self) -> int:
        return len(self.parts)


_AFFINE: tuple[tuple[str, Callable[[Number], Number]], ...] = (("x", lambda x: x), ("", lambda _: 1))
# The first three keep integers whole.
CURVES = (
    Shape(_AFFINE),
    Shape((("x^2", lambda x: x * x), *_AFFINE)),
    Shape((("abs(x)", _absolute), *_AFFINE)),
    Shape((("x^3", lambda x: x * x * x), *_AFFINE)),
    Shape((("exp(x)", lambda x: call("exp", x)), _AFFINE[1])),
    Shape((("2^x", lambda x: call("pow", 2, x)), _AFFINE[1])),
    Shape((("(1/2)^x", lambda x: call("pow", fmpq(1, 2), x)), _AFFINE[1])),
    Shape((("ind(x > 0)", lambda x: choose(compare("lt", 0, x), 1, 0)), _AFFINE[1])),
    Shape((("(1 / (1 + abs(x)))", lambda x: call("inv", _absolute(x) + 1)), _AFFINE[1])),
)


class Curve(Rule):
    terms: Sequence[tuple[Number, str]]  # each coefficient, with the notation of what it multiplies
    natural: bool  # it is 0 at negative arguments


def curve(shape: Shape, domain: Type, coefficients: Sequence[Number], *, natural: bool) -> Curve:
    def at(_: Surroundings, x: Number) -> Number:
        value = sum(c * part(x) for c, (_, part) in zip(coefficients, shape.parts, strict=True))
        return choose(compare("lt", x, 0), 0, value) if natural else value

    return Curve(domain, at, [(c, text) for c, (text, _) in zip(coefficients, shape.parts, strict=True)], natural)
