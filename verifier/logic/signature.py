"""The built-in operators and their types.

Each operator is a total function. Outside its domain (`inv(0)`, the sum over an infinite set, the mean of a function
that is not integrable) it has a fixed value of the right type, about which no axiom says anything.
A binder takes a set or a distribution, then a function on its members.
"""

from collections.abc import Callable
from functools import reduce

from verifier.logic.types import (
    BOOL,
    INT,
    REAL,
    IllFormed,
    Type,
    dist_of,
    fits,
    function,
    join,
    pair,
    seq_of,
    set_of,
)


def _within(type_: Type, bound: Type) -> Type:
    if not fits(type_, bound):
        raise IllFormed(f"expected {bound}, found {type_}")
    return type_


def _parts(type_: Type, kind: str) -> tuple[Type, ...]:
    if type_.kind != kind:
        raise IllFormed(f"expected a {kind}, found {type_}")
    return type_.args


def _common(a: Type, b: Type) -> Type:
    joined = join(a, b)
    if joined is None:
        raise IllFormed(f"{a} and {b} have nothing in common")
    return joined


def _result(function_type: Type, argument: Type) -> Type:
    domain, result = _parts(function_type, "Fun")
    _within(argument, domain)
    return result


def _member(set_type: Type) -> Type:
    return _parts(set_type, "Set")[0]


def _draw(dist_type: Type) -> Type:
    return _parts(dist_type, "Dist")[0]


def _then(_checked: object, result: Type) -> Type:
    return result


def _fixed(result: Type, *bounds: Type) -> Callable[..., Type]:
    return lambda *args: _then([_within(arg, bound) for arg, bound in zip(args, bounds, strict=True)], result)


def _arithmetic(a: Type, b: Type) -> Type:
    return _within(_common(a, b), REAL)


def _aggregate(domain: Type, body: Type) -> Type:
    return _within(_result(body, _member(domain)), REAL)


def _recursion(rule: Type, otherwise: Type, n: Type) -> Type:
    """The type is read off a function's domain, which no substitution of a narrower value can change."""
    _within(n, INT)
    earlier, value = _parts(_result(rule, INT), "Fun")
    result = _result(earlier, INT)
    if earlier is not function(INT, result):
        raise IllFormed(f"expected a function on Int, found {earlier}")
    return _then([_within(value, result), _within(otherwise, result)], result)


# These take a type as their first argument, because their meaning depends on it. `defined` takes a name.
TYPED = frozenset({"universe", "empty", "default", "simplex", "defined"})

SIGNATURE: dict[str, Callable[..., Type]] = {
    **dict.fromkeys(("true", "false"), _fixed(BOOL)),
    **dict.fromkeys(("and", "or", "implies"), _fixed(BOOL, BOOL, BOOL)),
    "not": _fixed(BOOL, BOOL),
    "eq": lambda a, b: _then(_common(a, b), BOOL),
    "ite": lambda test, a, b: _then(_within(test, BOOL), _common(a, b)),
    "forall": lambda domain, body: _within(_result(body, _member(domain)), BOOL),
    "default": lambda type_: type_,
    "app": _result,
    # defined(f, a, b) is f(a)(b), which is not worked out, so that laws can speak of it by its name
    "defined": lambda _name, definition, *arguments: reduce(_result, arguments, definition),
    "pair": pair,
    "fst": lambda z: _parts(z, "Pair")[0],
    "snd": lambda z: _parts(z, "Pair")[1],
    # recursion(F, c, n) is F(n) of the function that has the values at 0..n - 1, and is c elsewhere
    "recursion": _recursion,
    # numbers
    **dict.fromkeys(("le", "lt"), _fixed(BOOL, REAL, REAL)),
    **dict.fromkeys(("add", "mul"), _arithmetic),
    **dict.fromkeys(("inv", "exp", "log", "sqrt", "cos", "arccos"), _fixed(REAL, REAL)),
    "pow": _fixed(REAL, REAL, REAL),
    "pi": _fixed(REAL),
    "floor": _fixed(INT, REAL),
    "factorial": _fixed(INT, INT),
    "binomial": _fixed(INT, INT, INT),
    "deriv": _fixed(REAL, function(REAL, REAL), REAL),
    "differentiable": _fixed(BOOL, function(REAL, REAL), REAL),
    # sets
    "member": lambda x, domain: _then(_common(x, _member(domain)), BOOL),
    **dict.fromkeys(("universe", "empty", "single"), set_of),
    "union": lambda a, b: set_of(_common(_member(a), _member(b))),
    "range": _fixed(set_of(INT), INT, INT),
    "filter": lambda domain, test: _then(_within(_result(test, _member(domain)), BOOL), domain),
    "image": lambda domain, body: set_of(_result(body, _member(domain))),
    "subsets": lambda domain: _then(_member(domain), set_of(domain)),
    "finite": lambda domain: _then(_member(domain), BOOL),
    **dict.fromkeys(("sum", "prod", "max"), _aggregate),
    "sup": lambda domain, body: _then(_aggregate(domain, body), REAL),
    # sequences: seq(m, f) lists f(1), ..., f(m)
    "seq": lambda length, body: seq_of(_result(body, _within(length, INT))),
    "len": lambda s: _then(_parts(s, "Seq"), INT),
    "at": lambda s, index: _then(_within(index, INT), _parts(s, "Seq")[0]),
    # probability: independent(D, I, X) speaks of the variables X(i) for i in I
    "mean": lambda dist, body: _then(_within(_result(body, _draw(dist)), REAL), REAL),
    "integrable": lambda dist, body: _then(_within(_result(body, _draw(dist)), REAL), BOOL),
    "independent": lambda dist, index, family: _then(_result(_result(family, _member(index)), _draw(dist)), BOOL),
    "uniform": lambda domain: dist_of(_member(domain)),
    "weighted": lambda domain, weight: _then(_aggregate(domain, weight), dist_of(_member(domain))),
    "density": _fixed(dist_of(REAL), set_of(REAL), function(REAL, REAL)),
    "bernoulli": _fixed(dist_of(INT), REAL),
    "law": lambda dist, body: dist_of(_result(body, _draw(dist))),
    "joint": lambda dist, kernel: dist_of(pair(_draw(dist), _draw(_result(kernel, _draw(dist))))),
    "iid": lambda dist, count: _then(_within(count, INT), dist_of(seq_of(_draw(dist)))),
    "simplex": lambda type_, domain: _then(_within(_member(domain), type_), dist_of(function(type_, REAL))),
    "volume": lambda domain: _then(_member(domain), REAL),
}
