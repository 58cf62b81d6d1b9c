"""The value of a definition that stays folded: from its body, or for some of the foundation's by a quicker way."""

from collections.abc import Callable
from math import gcd, lcm

from flint import fmpq, fmpz

from verifier.logic.terms import Term
from verifier.small_cases.evaluation.listing import is_finite
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.surroundings import Surroundings, Value

ON_INTEGERS: dict[str, Callable[..., Value | None]] = {
    "foundation.mod": lambda a, b: a % abs(b) if b else None,
    "foundation.divides": lambda a, b: b % a == 0 if a else b == 0,
    "foundation.even": lambda n: n % 2 == 0,
    "foundation.odd": lambda n: n % 2 == 1,
    "foundation.gcd": gcd,
    "foundation.lcm": lcm,
    "foundation.prime": lambda n: n > 1 and bool(fmpz(n).is_prime()) if n.bit_length() <= 256 else None,
}
# Their bodies nest quantifiers over infinite sets, which cost much and seldom decide anything.
_LIMITS = ("eventually", "approachable", "tends", "tends_to_infinity", "converges", "lim", "bigO", "continuous_at")
_NOT_UNFOLDED = {f"foundation.{name}" for name in (*_LIMITS, "almost_everywhere", "integrable_on", "integral_on")}


def value_of(world: Surroundings, term: Term, function: Value, *arguments: Value) -> Value:
    if term.data == "foundation.summable" and is_finite(world, arguments[0]):
        return True
    if term.data in _NOT_UNFOLDED or term.data == "foundation.summable":
        raise Unknown
    if all(type(each) in (int, fmpq) for each in arguments):
        if term.data == "foundation.rational":
            return True
        quick = ON_INTEGERS.get(term.data) if all(fmpq(each).q == 1 for each in arguments) else None
        if quick and (value := quick(*(int(fmpq(each).p) for each in arguments))) is not None:
            return value
    for argument in arguments:
        function = function.at(world, argument)
    return function
