"""Interval arithmetic on numbers, vectors and matrices, for the operations of a reading."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, arb_mat

Value = Any  # an arb, an arb_mat, a bool, or a tuple of values


class NoValue(Exception):
    """The formula is undefined at the point, or out of reach."""


def entries(value: Value) -> list[arb]:
    if type(value) is tuple:
        return [each for part in value for each in entries(part)]
    return value.entries() if type(value) is arb_mat else [arb(int(value)) if type(value) is bool else value]


def shown(value: Value) -> str:
    if type(value) is arb_mat:
        rows = [", ".join(map(shown, row)) for row in value.tolist()]
        return f"({', '.join(rows)})" if value.ncols() == 1 else f"[{'; '.join(rows)}]"
    if type(value) is not arb:
        return f"({', '.join(map(shown, value))})" if type(value) is tuple else str(value).lower()
    text = f"{float(value):.6g}" if not value.contains(0) else "0"
    return text if value.overlaps(arb(text)) else f"≈{text}"


def agree(left: Value, right: Value) -> bool:
    """False only if the intervals are apart. A number stands for a matrix only where it is 0."""
    first, second = entries(left), entries(right)
    if len(first) != len(second):
        if min(len(first), len(second)) > 1 or not (first if len(first) == 1 else second)[0].is_zero():
            raise NoValue
        return all(each.contains(0) for each in (*first, *second))
    if not all(a.overlaps(b) for a, b in zip(first, second, strict=True)):
        return False
    if any(each.rad() > 2.0**-20 * (1 + abs(each.mid())) for each in (*first, *second)):
        raise NoValue
    return True


def total(values: list[Value]) -> Value:
    return reduce(_plus, values) if values else arb(0)


def _plus(left: Value, right: Value) -> Value:
    if type(left) is not type(right):  # flint would add a multiple of the identity
        number, array = (left, right) if type(left) is arb else (right, left)
        if not number.is_zero():
            raise NoValue
        return array
    return left + right


def _times(left: Value, right: Value) -> Value:
    product = left * right
    return product[0, 0] if type(product) is arb_mat and product.nrows() == product.ncols() == 1 else product


def transposed(value: Value) -> Value:
    return value.transpose() if type(value) is arb_mat else value


def _power(base: Value, exponent: arb) -> Value:
    if not (exponent.is_exact() and exponent.is_integer() and abs(exponent) < 1000):
        return base**exponent
    count = round(float(exponent))
    return (base.inv() if count < 0 else base) ** abs(count) if type(base) is arb_mat else base**count


def _inner(left: Value, right: Value) -> Value:
    return total([a * b for a, b in zip(entries(left), entries(right), strict=True)])


def _norm(value: Value, order: arb | None = None) -> Value:
    sizes = [abs(each) for each in entries(value)]
    if order is None:
        return _inner(value, value).nonnegative_part().sqrt()
    return reduce(arb.max, sizes) if order > 1000 else total([each**order for each in sizes]) ** (1 / order)


def _binomial(n: arb, k: arb) -> arb:
    """It has no value where it would be 0, as that could hide a slip in the other factors."""
    return (n + 1).gamma() / (k + 1).gamma() / (n - k + 1).gamma()


def _is_below(left: arb, right: arb) -> bool:
    return not agree(left, right) and bool(left < right)


OPERATIONS: dict[str, Callable[..., Value]] = {
    "add": lambda *terms: total(list(terms)),
    "mul": lambda *factors: reduce(_times, factors),
    "neg": operator.neg,
    "div": lambda top, bottom: top * (1 / bottom),
    "pow": _power,
    **{name: getattr(arb, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "erf", "floor", "ceil")},
    "log2": lambda x: x.log() / arb(2).log(),
    "abs": abs,
    "arccos": arb.acos,
    "arctan": arb.atan,
    "Gamma": lambda x: x.gamma() if x > 0 else arb.nan(),
    "factorial": lambda n: (n + 1).gamma(),
    "binomial": _binomial,
    **dict.fromkeys(("invertible", "finite"), lambda *_: True),
    "ind": lambda holds: arb(int(holds)),
    "transpose": transposed,
    "inverse": lambda value: value.inv() if type(value) is arb_mat else 1 / value,
    "trace": lambda value: value.trace() if type(value) is arb_mat else value,
    "det": lambda value: value.det() if type(value) is arb_mat else value,
    "inner": _inner,
    "norm": _norm,
    "tuple": lambda *parts: parts,
    "set": lambda *parts: parts,
    "interval": lambda *ends: ends,
    "range": lambda *ends: ends,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": operator.not_,
    "=": agree,
    "!=": lambda left, right: not agree(left, right),
    "<": _is_below,
    ">": lambda left, right: _is_below(right, left),
    "<=": lambda left, right: not _is_below(right, left),
    ">=": lambda left, right: not _is_below(left, right),
}
