"""The door to exact computation: the value of a term without variables, over the rationals and finite sets of them."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from math import comb, factorial, floor, isqrt
from typing import Any

from verifier.kernel.rules import Refused, Theorem, _derived
from verifier.logic.forms import FALSE, TRUE, equal
from verifier.logic.terms import NUMERAL_BITS, Term, number
from verifier.logic.types import BOOL, is_number

MOST_STEPS = 400_000
MOST_BITS = 200_000


def compute(term: Term, equations: Sequence[Theorem] = ()) -> Theorem:
    """|- term = its value. An equation `d(x, y) = e`, with variables x and y, takes the place of d's definition."""
    if term.variables or term.loose or not (term.type is BOOL or is_number(term.type)):
        raise Refused("only a number or a statement without variables has a value")
    machine = _Machine(equations)
    try:
        value = machine.value(term, (), {})
    except RecursionError:
        raise Refused("the computation goes too deep") from None
    if term.type is not BOOL and _bits(value) > NUMERAL_BITS:
        raise Refused("too large to write out")
    result = number(value) if term.type is not BOOL else TRUE if value else FALSE
    return _derived(equal(term, result), machine.used, engine="numbers")


def _bits(value: Fraction | int) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _provided(allowed: bool) -> None:
    if not allowed:
        raise Refused("outside the domain, or too large")


def _power(base: Fraction | int, exponent: Fraction | int) -> Fraction:
    _provided(exponent.denominator == 1 and (base != 0 or exponent >= 0))
    _provided(base in (0, 1, -1) or _bits(base) * abs(exponent.numerator) <= MOST_BITS)
    return Fraction(base) ** int(exponent)


def _root(square: Fraction | int) -> Fraction:
    root = Fraction(isqrt(abs(square.numerator)), isqrt(square.denominator))
    _provided(root * root == square)
    return root


def _checked(allowed: Callable[..., bool], function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        _provided(allowed(*args))
        return function(*args)

    return run


_times = _checked(lambda a, b: _bits(a) + _bits(b) <= MOST_BITS, operator.mul)
# A set is a dict of its members, and a function is a Python function.
_STRICT: Mapping[str, Callable[..., Any]] = {
    **{"true": lambda: True, "false": lambda: False, "not": operator.not_, "le": operator.le, "lt": operator.lt},
    **{"add": operator.add, "pow": _power, "sqrt": _root, "floor": floor},
    "eq": _checked(lambda a, b: not callable(a), operator.eq),
    "mul": _times,
    "inv": _checked(bool, lambda x: 1 / Fraction(x)),
    "factorial": _checked(lambda n: 0 <= n <= 10_000, lambda n: factorial(int(n))),
    "binomial": _checked(lambda n, k: 0 <= n <= 10_000, lambda n, k: comb(int(n), int(k)) if k >= 0 else 0),
    "app": lambda function, x: function(x),
    "empty": dict,
    "single": _checked(lambda x: not callable(x) and not isinstance(x, dict), lambda x: {x: None}),
    "union": operator.or_,
    "range": _checked(lambda a, b: b - a <= MOST_STEPS, lambda a, b: dict.fromkeys(range(int(a), int(b) + 1))),
    "filter": lambda members, test: dict.fromkeys(filter(test, members)),
    "forall": lambda members, test: all(map(test, members)),
    "sum": lambda members, function: sum(map(function, members)),
    "prod": lambda members, function: reduce(_times, map(function, members), 1),
    "max": _checked(lambda members, _: bool(members), lambda members, function: max(map(function, members))),
}


def _is_general(function: Term, *arguments: Term) -> bool:
    """Whether they are different variables, each over the whole of its domain, and the function has none."""
    type_ = function.type
    for argument in arguments:
        if argument.op != "var" or argument.type is not type_.args[0]:
            return False
        type_ = type_.args[1]
    return not function.variables and len(set(arguments)) == len(arguments)


class _Machine:
    def __init__(self, equations: Sequence[Theorem]) -> None:
        self.used: dict[Theorem, None] = {}
        self._steps = 0
        self._equations: dict[Term, Theorem] = {}
        for each in equations:
            left = each.claim.args[0] if each.claim.op == "eq" else TRUE
            if each.hypotheses or left.op != "defined" or not _is_general(*left.args):
                raise Refused("not an equation for a definition at all its arguments")
            self._equations[left.args[0]] = each

    def value(self, term: Term, bound: tuple[Any, ...], given: Mapping[Term, Any]) -> Any:
        self._steps += 1
        _provided(self._steps <= MOST_STEPS)
        op, args = term.op, term.args
        if op == "num":
            return term.data.numerator if term.data.denominator == 1 else term.data
        if op == "bound":
            return bound[term.data]
        if op == "lam":
            return lambda x: self.value(args[0], (x, *bound), given)
        if op in ("and", "or", "implies"):
            first = self.value(args[0], bound, given)
            return op != "and" if first == (op == "or") else self.value(args[1], bound, given)
        if op == "ite":
            return self.value(args[1] if self.value(args[0], bound, given) else args[2], bound, given)
        if op == "defined":
            return self._defined(args[0], [self.value(arg, bound, given) for arg in args[1:]])
        if term in given:
            return given[term]
        _provided(op in _STRICT)
        return _STRICT[op](*[self.value(arg, bound, given) for arg in args])

    def _defined(self, function: Term, values: list[Any]) -> Any:
        if equation := self._equations.get(function):
            self.used[equation] = None
            left, right = equation.claim.args
            return self.value(right, (), dict(zip(left.args[1:], values, strict=True)))
        _provided(not function.loose and not function.variables)
        result = self.value(function, (), {})
        for each in values:
            result = result(each)
        return result
