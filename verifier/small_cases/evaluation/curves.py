"""Functions from numbers to numbers that are given by a formula, for claims that a table cannot meet."""

import re
from collections.abc import Callable, Sequence

from flint import fmpq
from msgspec import Struct

from verifier.logic.types import Type
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, call, choose, compare, every, some
from verifier.small_cases.evaluation.values import Rule


def absolute(x: Number) -> Number:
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
    Shape((("abs(x)", absolute), *_AFFINE)),
    Shape((("x^3", lambda x: x * x * x), *_AFFINE)),
    Shape((("exp(x)", lambda x: call("exp", x)), _AFFINE[1])),
    Shape((("2^x", lambda x: call("pow", 2, x)), _AFFINE[1])),
    Shape((("(1/2)^x", lambda x: call("pow", fmpq(1, 2), x)), _AFFINE[1])),
    Shape((("ind(x > 0)", lambda x: choose(compare("lt", 0, x), 1, 0)), _AFFINE[1])),
    Shape((("(1 / (1 + abs(x)))", lambda x: call("inv", absolute(x) + 1)), _AFFINE[1])),
)


def _over(x: Number, divisor: Number) -> Number:
    return x * call("inv", divisor)


def _indicator(*truths: Truth) -> Number:
    return choose(every(truths), 1, 0)


def _shifted(text: str, part: Callable[[Number], Number]) -> Shape:
    return Shape(((text, part), _AFFINE[1]))


# For claims about limits, series and integrals. The simplest come first, since a witness is shrunk towards them.
SEQUENCES = (
    _shifted("(1 / (x + 1))", lambda n: _over(1, n + 1)),
    _shifted("(-1)^x", lambda n: call("pow", -1, n)),
    _shifted("x", lambda n: n),
    _shifted("(1/2)^x", lambda n: call("pow", fmpq(1, 2), n)),
    _shifted("(1 / (x + 1)^2)", lambda n: call("pow", n + 1, -2)),
    _shifted("((-1)^x / (x + 1))", lambda n: _over(call("pow", -1, n), n + 1)),
    _shifted("(1 / sqrt(x + 1))", lambda n: _over(1, call("sqrt", n + 1))),
    _shifted("x^2", lambda n: n * n),
    _shifted("sqrt(x)", lambda n: call("sqrt", n)),
    _shifted("log(x + 1)", lambda n: call("log", n + 1)),
    _shifted("2^x", lambda n: call("pow", 2, n)),
    _shifted("((-1)^x * x)", lambda n: call("pow", -1, n) * n),
)
ON_THE_LINE = (
    _shifted("x", lambda x: x),
    _shifted("ind(x > 0)", lambda x: _indicator(compare("lt", 0, x))),
    _shifted("ind(x = 0)", lambda x: _indicator(compare("eq", x, 0))),
    _shifted("(if x = 0 then 0 else 1 / x)", lambda x: choose(compare("eq", x, 0), 0, _over(1, x))),
    _shifted("ind(0 <= x <= 1)", lambda x: _indicator(compare("le", 0, x), compare("le", x, 1))),
    _shifted("exp(-abs(x))", lambda x: call("exp", absolute(x) * -1)),
    _shifted("(1 / (1 + abs(x)))", lambda x: _over(1, absolute(x) + 1)),
    _shifted("x^2", lambda x: x * x),
    _shifted("abs(x)", absolute),
    _shifted(
        "(if 0 < x <= 1 then 1 / sqrt(x) else 0)",
        lambda x: choose(every((compare("lt", 0, x), compare("le", x, 1))), _over(1, call("sqrt", x)), 0),
    ),
    _shifted("exp(x)", lambda x: call("exp", x)),
    _shifted("cos(x)", lambda x: call("cos", x)),
)
# The places in those two lists of the functions that a long tail leaves with a mean and no variance, or with no mean.
GROWING = {
    kind: [place for place, shape in enumerate(shapes) if shape.parts[0][0] in ("x", "sqrt(x)", "x^2")]
    for kind, shapes in (("Int", SEQUENCES), ("Real", ON_THE_LINE))
}
# Sequences of functions, most of which tend to 0 at each point while their mass stays.
FAMILIES: tuple[tuple[str, Callable[[Number, Number], Number]], ...] = (
    ("ind(n <= x < n + 1)", lambda n, x: _indicator(compare("le", n, x), compare("lt", x, n + 1))),
    ("n * ind(0 < n * x <= 1)", lambda n, x: _indicator(compare("lt", 0, n * x), compare("le", n * x, 1)) * n),
    ("n * ind(x > n)", lambda n, x: _indicator(compare("lt", n, x)) * n),
    ("ind(x <= n)", lambda n, x: _indicator(compare("le", x, n))),
    ("x / (n + 1)", lambda n, x: _over(x, n + 1)),
    (
        "ind(x = n) - ind(x = n + 1)",
        lambda n, x: _indicator(compare("eq", x, n)) + _indicator(compare("eq", x, n + 1)) * -1,
    ),
    ("n * x", lambda n, x: n * x),
    ("x * ind(x <= n)", lambda n, x: _indicator(compare("le", x, n)) * x),
)


class Formula(Rule):
    """A function with its notation."""

    text: str


class Family(Formula):
    """One of FAMILIES."""


class Sloped(Formula):
    """A function of a number or a vector that knows its own derivative or gradient."""

    slope: Callable[[Surroundings, Value], Value]
    is_smooth: Callable[[Surroundings, Value], Truth]
    is_convex: bool  # if not, it may still be convex on some sets


class Argument(Struct, frozen=True):
    type: Type  # Int or Real
    is_natural: bool  # the function is 0 where it is negative

    @property
    def text(self) -> str:
        return "Nat" if self.is_natural else self.type.kind


def family(index: int, domain: Type, arguments: Sequence[Argument], place: int) -> Formula:
    """On a pair, or else with a function as its result. The argument in that place counts the functions."""
    text, formula = FAMILIES[index]
    is_natural, names = arguments[place].is_natural, "xn" if place else "nx"

    def at(*point: Number) -> Number:
        outside = some(compare("lt", x, 0) for x, each in zip(point, arguments, strict=True) if each.is_natural)
        return choose(outside, 0, formula(point[place] if is_natural else absolute(point[place]), point[1 - place]))

    text = text if is_natural else re.sub(r"\bn\b", "abs(n)", text)
    first, second = (each.text for each in arguments)
    if domain.kind == "Pair":
        return Family(domain, lambda _, z: at(*z), f"fun ({', '.join(names)}) in ({first}, {second}): {text}")
    text = f"fun {names[0]} in {first}: fun {names[1]} in {second}: {text}"
    return Family(domain, lambda _, a: Rule(arguments[1].type, lambda _w, b: at(a, b)), text)


def on_all_integers(shape: Shape) -> Shape:
    """A sequence, mirrored."""
    text, part = shape.parts[0]
    return _shifted(text.replace("x", "abs(x)"), lambda n: part(absolute(n)))


def is_formula(value: object) -> bool:
    return isinstance(value, Family) or (isinstance(value, Curve) and value.of_analysis)


class Curve(Rule):
    terms: Sequence[tuple[Number, str]]  # each coefficient, with the notation of what it multiplies
    natural: bool  # it is 0 at negative arguments
    of_analysis: bool = False


def curve(shape: Shape, domain: Type, coefficients: Sequence[Number], *, natural: bool) -> Curve:
    def at(_: Surroundings, x: Number) -> Number:
        value = sum(c * part(x) for c, (_, part) in zip(coefficients, shape.parts, strict=True))
        return choose(compare("lt", x, 0), 0, value) if natural else value

    return Curve(domain, at, [(c, text) for c, (text, _) in zip(coefficients, shape.parts, strict=True)], natural)
