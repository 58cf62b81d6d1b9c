"""Arithmetic and three-valued logic on values that may be left open.

A result that cannot be computed is an `Expr`: either `unspecified`, the third truth value, or a formula in symbols.
So one evaluator serves concrete cases, quantifiers over numbers, integrals, derivatives and z3.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from math import prod
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq
from msgspec import Struct

from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.functions import FUNCTIONS
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, is_rational, sign, tame

Truth = Any  # True, False or an Expr. Test with `is`
MAX_DEPTH = 120
NODE_COST = 6
_RELATIONS = {"le": operator.le, "lt": operator.lt, "eq": operator.eq}


class Expr:
    """Equal expressions are the same object, but no two `unspecified` are."""

    __slots__ = ("__weakref__", "args", "boolean", "depth", "op", "quantified", "symbols", "vague")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, op: str, args: tuple[Any, ...], boolean: bool) -> None:
        self.op, self.args, self.boolean = op, args, boolean
        self.symbols: frozenset[Hashable] = frozenset(args[:1] if op == "symbol" else ())
        self.vague: bool = op == "unspecified"
        self.quantified: bool = op == "forall"
        self.depth: int = 0
        for arg in args:
            if type(arg) is Expr:
                self.symbols |= arg.symbols
                self.vague |= arg.vague
                self.quantified |= arg.quantified
                self.depth = max(self.depth, arg.depth + 1)
        if op in ("forall", "bind"):
            self.symbols -= args[0].symbols
            self.quantified = op == "forall"

    def __bool__(self) -> bool:
        raise Unknown

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Varying):
            return NotImplemented
        return self if other == 0 else _node("add", (self, other))

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Varying):
            return NotImplemented
        return 0 if other == 0 else self if other == 1 else _node("mul", (self, other))

    __radd__, __rmul__ = __add__, __mul__


class Varying:
    """A number that varies over a region, within which every comparison that it takes part in has one answer."""

    level = 0  # to one of a higher level, it is a constant

    def sign(self) -> int:
        raise NotImplementedError

    def is_zero(self) -> bool:
        return self.sign() == 0

    def through(self, function: str) -> Number:
        raise Unknown

    def power(self, base: Number, exponent: Number) -> Number:
        """It is one of the two."""
        return call("exp", exponent * call("log", base))


def is_inner(x: Number) -> bool:
    """Whether it varies with the variable of a limit, series or integral, and so takes the lead in arithmetic."""
    return isinstance(x, Varying) and x.level > 0


class Binding(Struct, frozen=True):
    """Expressions in one bound symbol, with values for all the others."""

    variable: Expr
    parts: tuple[Any, ...]
    outer: Mapping[Hashable, Any]
    budget: Budget

    @property
    def is_whole(self) -> bool:
        return bool(self.variable.args[1] == "Int")

    def at(self, x: Number, part: Any) -> Any:
        return substitute(part, {**self.outer, self.variable.args[0]: x}, self.budget)


_SHARED: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def unspecified(boolean: bool = False) -> Expr:
    return Expr("unspecified", (), boolean)


def symbol(name: Hashable, sort: str) -> Expr:
    """`sort` is Int, Real or Bool."""
    return _node("symbol", (name, sort), sort == "Bool")


def _node(op: str, args: tuple[Any, ...], boolean: bool = False) -> Expr:
    key = (op, boolean, *[(id(arg),) if isinstance(arg, Expr | Ball) else arg for arg in args])
    node = _SHARED.get(key)
    if node is None:
        node = Expr(op, args, boolean)
        if node.depth > MAX_DEPTH or (node.vague and not node.symbols) or any(isinstance(a, Varying) for a in args):
            return unspecified(boolean)
        _SHARED[key] = node
    return node


def is_truth(value: object) -> bool:
    return type(value) is bool or (type(value) is Expr and value.boolean)


def is_scalar(value: object) -> bool:
    return isinstance(value, int | fmpq | Ball | Expr | Varying)


def subtract(a: Number, b: Number) -> Number:
    return a + b * -1


def call(function: str, *args: Number) -> Number:
    """One of FUNCTIONS."""
    try:
        if not any(isinstance(arg, Expr | Varying) for arg in args):
            return FUNCTIONS[function](*args)
        if function == "pow" and is_rational(args[1]) and args[1].denominator == 1 and abs(args[1]) <= 12:
            result = 1
            for _ in range(abs(int(args[1]))):
                result = args[0] * result
            return result if args[1] >= 0 else call("inv", result)
        if function == "pow" and (varying := [arg for arg in args if isinstance(arg, Varying)]):
            return max(varying, key=lambda arg: arg.level).power(*args)
        if function == "binomial" and any(map(is_inner, args)):
            return _binomial(*args)
        if function == "pow" and _is_shifted(args[1]) and is_rational(args[0]) and args[0] > 0:
            return call("pow", args[0], args[1].args[0]) * call("pow", args[0], args[1].args[1])
        if function == "sqrt" and type(x := args[0]) is Expr and x.op == "mul" and x.args[0] is x.args[1]:
            return choose(compare("le", 0, x.args[0]), x.args[0], x.args[0] * -1)
        if isinstance(args[0], Varying):
            return args[0].through(function)
        return _node(function, args)
    except Unknown:
        return unspecified()


def _binomial(n: Number, k: Number) -> Number:
    rest = subtract(n, k)
    if not compare("le", 0, n):
        raise Unknown
    if compare("lt", k, 0) or compare("lt", rest, 0):
        return 0
    if few := [int(each) for each in (k, rest) if is_rational(each) and each <= 12]:
        return prod((n + -j) * fmpq(1, j + 1) for j in range(few[0]))
    return call("factorial", n) * call("inv", call("factorial", k) * call("factorial", rest))


def _is_shifted(x: Number) -> bool:
    return type(x) is Expr and x.op == "add" and type(x.args[1]) is int


def compare(relation: str, a: Number, b: Number) -> Truth:
    """`relation` is le, lt or eq."""
    holds = _RELATIONS[relation]
    if (type(a) is int or type(a) is fmpq) and (type(b) is int or type(b) is fmpq):
        return holds(a, b)
    if a is b:
        return relation != "lt"
    try:
        if isinstance(a, Varying) or isinstance(b, Varying):
            if not isinstance(gap := subtract(a, b), Varying):
                return compare(relation, gap, 0)
            return gap.is_zero() if relation == "eq" else holds(gap.sign(), 0)
        if type(a) is not Expr and type(b) is not Expr:
            return holds(sign(subtract(a, b)), 0)
    except Unknown:
        return unspecified(True)
    # Going into a table's chain of cases often settles the comparison for all of them.
    if _is_case(a) and type(b) is not Expr:
        return choose(a.args[0], compare(relation, a.args[1], b), compare(relation, a.args[2], b))
    if _is_case(b) and type(a) is not Expr:
        return choose(b.args[0], compare(relation, a, b.args[1]), compare(relation, a, b.args[2]))
    return _node(relation, (a, b), True)


def _is_case(x: Number) -> bool:
    return type(x) is Expr and x.op == "ite" and type(x.args[1]) is not Expr


def negate(a: Truth) -> Truth:
    if type(a) is bool:
        return not a
    return a.args[0] if a.op == "not" else _node("not", (a,), True)


def _connect(op: str, decisive: bool, parts: Iterable[Truth]) -> Truth:
    undecided = []
    for part in parts:
        if part is decisive:
            return decisive
        if type(part) is not bool:
            undecided.append(part)
    if len(undecided) > 1:
        return _node(op, tuple(undecided), True)
    return undecided[0] if undecided else not decisive


def every(parts: Iterable[Truth]) -> Truth:
    return _connect("and", False, parts)


def some(parts: Iterable[Truth]) -> Truth:
    return _connect("or", True, parts)


def choose(test: Truth, a: Any, b: Any) -> Any:
    """If-then-else on two numbers or two truth values."""
    if type(test) is bool:
        return a if test else b
    if a is b or (is_rational(a) and is_rational(b) and a == b):
        return a
    if type(a) is bool:
        return some((test, b)) if a else every((negate(test), b))
    if type(b) is bool:
        return some((negate(test), a)) if b else every((test, a))
    return _node("ite", (test, a, b), is_truth(a))


def quantify(bound: Expr, body: Truth) -> Truth:
    """The body holds at every value of the symbol."""
    if type(body) is bool or not (body.vague or bound.symbols <= body.symbols):
        return body
    return _node("forall", (bound, body), True)


def bind(
    operation: Callable[[Binding], Any], variable: Expr, parts: tuple[Any, ...], budget: Budget, *, boolean: bool
) -> Any:
    """A limit, series or integral. It stays an expression until its other symbols have values."""
    if any(type(part) is Expr and part.symbols - variable.symbols for part in parts):
        return _node("bind", (variable, operation, *parts), boolean)
    try:
        return operation(Binding(variable, parts, {}, budget))
    except Unknown:
        return unspecified(boolean)


def substitute(
    root: Any, values: Mapping[Hashable, Any], budget: Budget, settle: Callable[[Expr], Truth] | None = None
) -> Any:
    """Put values for the symbols of these names and compute. `settle` decides each `forall` that becomes closed."""
    done: dict[int, Any] = {}

    def go(node: Any) -> Any:
        if type(node) is not Expr:
            return node
        if node.op == "symbol":
            return values.get(node.args[0], node)
        # What is unspecified may differ from one value to the next, so it is always made anew.
        if not node.vague and node.symbols.isdisjoint(values) and not (settle and node.quantified):
            return node
        if id(node) not in done:
            budget.spend(NODE_COST)
            try:
                done[id(node)] = bound(node) if node.op == "bind" else rebuild(node.op, node.args, node.boolean)
            except Unknown:
                done[id(node)] = unspecified(node.boolean)
        return done[id(node)]

    def bound(node: Expr) -> Any:
        variable, operation, *parts = node.args
        outer = {name: values[name] for name in node.symbols if name in values}
        if len(outer) == len(node.symbols) and not any(type(value) is Expr for value in outer.values()):
            return operation(Binding(variable, tuple(parts), outer, budget))
        if any(isinstance(x, Varying) or (type(x) is Expr and x.symbols & variable.symbols) for x in outer.values()):
            raise Unknown
        rest = tuple(substitute(part, outer, budget) for part in parts)
        return bind(operation, variable, rest, budget, boolean=node.boolean)

    def rebuild(op: str, args: tuple[Any, ...], boolean: bool) -> Any:
        if op == "add":
            return go(args[0]) + go(args[1])
        if op == "mul":
            return tame(go(args[0]) * go(args[1]))
        if op in _RELATIONS:
            return compare(op, go(args[0]), go(args[1]))
        if op in ("and", "or"):
            return _connect(op, op == "or", map(go, args))
        if op == "not":
            return negate(go(args[0]))
        if op == "ite":
            test = go(args[0])
            return go(args[2 - test]) if type(test) is bool else choose(test, go(args[1]), go(args[2]))
        if op == "forall":
            outer = {name: value for name, value in values.items() if name not in args[0].symbols}
            if inner := [x for name, x in outer.items() if name in args[1].symbols and is_inner(x)]:
                return inner[0].for_all(Binding(args[0], (True, args[1]), outer, budget))
            whole = quantify(args[0], substitute(args[1], outer, budget, settle))
            closed = type(whole) is Expr and whole.op == "forall" and not whole.symbols
            return settle(whole) if settle and closed else whole
        return unspecified(boolean) if op == "unspecified" else call(op, *map(go, args))

    return go(root)


def nodes(*roots: Any) -> Iterator[Expr]:
    """Each distinct subexpression once, in reading order."""
    seen: set[int] = set()
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if type(node) is Expr and id(node) not in seen:
            seen.add(id(node))
            yield node
            stack.extend(reversed(node.args))
