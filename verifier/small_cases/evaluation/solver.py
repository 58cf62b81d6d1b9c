"""Formulas in symbols, put to z3.

The query is weaker than the formula: a function such as `exp` becomes a new number with a few true bounds, and a
`forall` becomes some of its instances. So "no solution" carries over, while a solution is only a suggestion.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import combinations, count
from typing import Any
from zlib import crc32

from flint import fmpq
from msgspec import Struct

from verifier.runtime import backstop
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.combinations import ROOTS, terms_in
from verifier.small_cases.evaluation.numbers import Ball, Number, is_rational
from verifier.small_cases.evaluation.symbolic import (
    Expr,
    Truth,
    call,
    every,
    negate,
    nodes,
    some,
    substitute,
    subtract,
    symbol,
)

CALL_COST = 12_000
RESOURCE_LIMIT = 150_000
BACKSTOP_SECONDS = 1.5  # of processor time, for a query that ignores the resource limit
MAX_NODES = 3000
MAX_INSTANCES = 24
_OPERATORS = {
    "add": "+",
    "mul": "*",
    "le": "<=",
    "lt": "<",
    "eq": "=",
    **{op: op for op in ("and", "or", "not", "ite")},
}
_ROOTS = [fmpq(1, degree) for degree in range(2, 8)]
# What is true of y = f(x), or of y = pow(x, z).
_FACTS = {
    "inv": "(=> (distinct {x} 0.0) (= (* {x} {y}) 1.0))",
    "sqrt": "(=> (>= {x} 0.0) (and (>= {y} 0.0) (= (* {y} {y}) {x})))",
    "exp": "(and (> {y} 0.0) (>= {y} (+ 1.0 {x})) (= (< {x} 0.0) (< {y} 1.0)) (= (= {x} 0.0) (= {y} 1.0)))",
    "log": "(=> (> {x} 0.0) (and (<= {y} (- {x} 1.0)) (>= (* {x} {y}) (- {x} 1.0))))",
    "cos": "(and (<= (- 1.0) {y}) (<= {y} 1.0))",
    "pow": "(=> (> {x} 0.0) (> {y} 0.0))",
    "factorial": "(=> (>= {x} 0.0) (>= {y} 1.0))",
    "binomial": "(=> (>= {x} 0.0) (>= {y} 0.0))",
}


class Answer(Struct, frozen=True):
    impossible: bool = False
    values: dict[Hashable, Number] | None = None  # by symbol name
    has_poles: bool = False  # whether anything is divided by a symbol


def solve(formula: Truth, budget: Budget, *, avoid_poles: bool = False) -> Answer:
    """With `avoid_poles`, only solutions at which every divisor is non-zero count."""
    ground = _without_quantifiers(formula, True, budget, count())
    if type(ground) is bool:
        return Answer(values={}) if ground else Answer(impossible=True)
    parts = list(nodes(ground))
    if len(parts) > MAX_NODES:
        return Answer()
    budget.spend(CALL_COST + 20 * len(parts))
    names = {id(node): f"n{serial}" for serial, node in enumerate(parts)}
    lines = [line for node in sorted(parts, key=lambda n: n.depth) for line in _declare(node, names, avoid_poles)]
    symbols = [node for node in parts if node.op == "symbol"]
    whole = any(node.op == "floor" or (node.op == "symbol" and node.args[1] == "Int") for node in parts)
    wanted = tuple((names[id(node)], node.args[1]) for node in symbols)
    try:
        status, values, work = _ask("\n".join([*lines, "(assert n0)"]), wanted, whole)
    except backstop.CutShort:
        status, values, work = "unknown", (), RESOURCE_LIMIT
    budget.charge(work)
    if status != "sat":
        return Answer(impossible=status == "unsat", has_poles=any(node.op == "inv" for node in parts))
    return Answer(values={node.args[0]: value for node, value in zip(symbols, values, strict=True)})


@lru_cache(maxsize=512)
def _ask(query: str, wanted: tuple[tuple[str, str], ...], integers: bool) -> tuple[str, tuple[Number, ...], int]:
    import z3  # slow to load, and most cases never need it

    context = z3.Context()  # a resource limit repeats exactly only in a new context
    solver = z3.SimpleSolver(ctx=context) if integers else z3.Tactic("qfnra-nlsat", ctx=context).solver()
    solver.set(rlimit=RESOURCE_LIMIT)
    solver.from_string(query)
    status = str(backstop.current.run(solver.check, context.interrupt, BACKSTOP_SECONDS, name=crc32(query.encode())))
    if status != "sat":
        return status, (), RESOURCE_LIMIT if status == "unknown" else 0
    model = solver.model()
    values: list[Number] = []
    for name, sort in wanted:
        value = model.eval(getattr(z3, sort)(f"s{name}", context), model_completion=True)
        if sort == "Real":
            values.append(_algebraic(value) if z3.is_algebraic_value(value) else _rational(value))
        else:
            values.append(int(z3.is_true(value)) if sort == "Bool" else int(fmpq(value.as_string())))
    return status, tuple(values), 0


def _rational(value: Any) -> fmpq:
    return fmpq(value.numerator().as_string()) / fmpq(value.denominator().as_string())


def _algebraic(value: Any) -> Number:
    """Exactly if it is the root of a quadratic, and otherwise rounded."""
    near, coefficients = _rational(value.approx(12)), [_rational(c) for c in value.poly()]
    if len(coefficients) != 3:
        return near
    c, b, a = coefficients
    centre = -b / (2 * a)
    root = call("sqrt", centre * centre - c / a) * (1 if near > centre else -1) + centre
    return root if terms_in(ROOTS, root) else near


def _declare(node: Expr, names: dict[int, str], avoid_poles: bool) -> Iterator[str]:
    name, sort = names[id(node)], "Bool" if node.boolean else "Real"
    if node.op == "symbol":
        yield f"(declare-const s{name} {node.args[1]})"
        yield f"(define-fun {name} () {sort} {f'(to_real s{name})' if node.args[1] == 'Int' else f's{name}'})"
        return
    args = []
    for position, arg in enumerate(() if node.op == "bind" else node.args):
        args.append(
            names[id(arg)] if type(arg) is Expr else f"{name}b{position}" if isinstance(arg, Ball) else _text(arg)
        )
        if isinstance(arg, Ball):
            yield from _declare_ball(args[-1], arg)
    if node.op in _OPERATORS:
        yield f"(define-fun {name} () {sort} ({_OPERATORS[node.op]} {' '.join(args)}))"
    elif node.op == "floor":
        yield f"(define-fun {name} () Real (to_real (to_int {args[0]})))"
    else:
        yield f"(declare-const {name} {sort})"
        if node.op in _FACTS:
            yield f"(assert {_FACTS[node.op].format(x=args[0], y=name)})"
        if node.op == "pow" and is_rational(node.args[1]) and node.args[1] in _ROOTS:
            power = " ".join([name] * int(1 / node.args[1]))
            yield f"(assert (=> (>= {args[0]} 0.0) (and (>= {name} 0.0) (= (* {power}) {args[0]}))))"
        if node.op == "inv" and avoid_poles:
            yield f"(assert (distinct {args[0]} 0.0))"


def _declare_ball(name: str, ball: Ball) -> Iterator[str]:
    yield f"(declare-const {name} Real)"
    grid = 2**24
    if abs(ball.bounds) < 2**64:
        scaled: Any = ball.bounds * grid
        low, high = scaled.lower().floor(), scaled.upper().ceil()
        yield f"(assert (<= {_text(fmpq(low.unique_fmpz(), grid))} {name} {_text(fmpq(high.unique_fmpz(), grid))}))"


def _text(x: Any) -> str:
    if type(x) is bool:
        return str(x).lower()
    exact = fmpq(x)
    magnitude = f"(/ {abs(exact.numerator)}.0 {exact.denominator}.0)"
    return f"(- {magnitude})" if exact < 0 else magnitude


def _without_quantifiers(formula: Truth, wanted: bool, budget: Budget, serials: Iterator[int]) -> Truth:
    """A formula that can be met if this one can have the truth value `wanted`."""
    if type(formula) is bool or not formula.quantified or formula.op in ("le", "lt", "eq"):
        return formula if wanted else negate(formula)
    budget.spend(10)
    op, args = formula.op, formula.args
    if op == "not":
        return _without_quantifiers(args[0], not wanted, budget, serials)
    if op == "ite":
        args = (every(args[:2]), every((negate(args[0]), args[2])))
    elif op == "forall":
        bound, body = args
        points = _instances(bound, body) if wanted else [symbol(("example", next(serials)), bound.args[1])]
        args = tuple(substitute(body, {bound.args[0]: point}, budget) for point in points)
    connect = every if (op in ("and", "forall")) == wanted else some
    return connect(_without_quantifiers(arg, wanted, budget, serials) for arg in args)


def _instances(bound: Expr, body: Truth) -> list[Number]:
    """Where the linear comparisons of the body change, and points around those."""
    roots: list[Number] = []
    for node in nodes(body):
        if node.op in ("le", "lt", "eq") and bound.symbols <= node.symbols <= body.symbols:
            for slope, offset in _linear_pieces(subtract(*node.args), bound):
                root = offset * (-1 / fmpq(slope)) if slope != 0 else 0
                if root not in roots and len(roots) < 6:
                    roots.append(root)
    middles = [(a + b) * fmpq(1, 2) for a, b in combinations(roots, 2)]
    points = [*roots, *middles, 0, 1, -1, *(root + step for root in roots for step in (1, -1))][:MAX_INSTANCES]
    return [call("floor", point) for point in points] if bound.args[1] == "Int" else points


def _linear_pieces(value: Number, bound: Expr) -> list[tuple[Number, Number]]:
    """Each slope and offset that the value has as a function of the symbol, where the slope is a plain rational."""
    if type(value) is not Expr or not bound.symbols <= value.symbols:
        return [(0, value)]
    if value is bound:
        return [(1, 0)]
    if value.op not in ("add", "mul", "ite") or value.depth > 8:
        return []
    left, right = (_linear_pieces(arg, bound)[:4] for arg in value.args[-2:])
    if value.op == "ite":
        return left + right
    if value.op == "add":
        return [(a + c, b + d) for a, b in left for c, d in right]
    return [(a * d, b * d) for a, b in left for c, d in right if c == 0 and is_rational(d)]
