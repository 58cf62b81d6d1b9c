"""Groups a flat run of operands and operators into an expression, and reads binders out of expressions."""

from collections.abc import Sequence
from typing import NamedTuple

from verifier.syntax import limits
from verifier.syntax.errors import Located
from verifier.syntax.tree import BAR, LEVELS, OPEN, PREFIX_LEVELS, RELATION, TO_THE_LEFT, TO_THE_RIGHT, Expr

COMPARING = frozenset({"<", "<=", ">", ">=", "!="})
BINDING = COMPARING | {"in", "~", "subset"}


class Malformed(Exception):
    """Raised where the file is not known; the parser turns it into BadInput."""

    def __init__(self, place: Located, message: str) -> None:
        self.place, self.message = place, message


class Infix(NamedTuple):
    text: str
    start_pos: int
    end_pos: int


class Prefix(NamedTuple):
    """An expression that lacks its last argument: `-`, `forall x in S:`, `if P then a else`."""

    head: Expr


Piece = Expr | Infix | Prefix


def node(kind: str, text: str, args: Sequence[Expr], first: Located, last: Located) -> Expr:
    depth = max(len(args) - 1, 1) + max([arg.depth for arg in args], default=0)
    built = Expr(kind, text, tuple(args), first.start_pos or 0, last.end_pos or 0, depth)
    if depth > limits.NESTING:
        raise Malformed(built, limits.TOO_DEEP)
    return built


def group(run: Sequence[Piece]) -> Expr:
    if len(run) == 1 and isinstance(run[0], Expr):
        return run[0]
    return _climb(list(reversed(run)), BAR, 0)


def _climb(pending: list[Piece], loosest: int, depth: int) -> Expr:
    left = pending.pop()
    if isinstance(left, Prefix):
        head = left.head
        if depth > limits.NESTING:
            raise Malformed(head, limits.TOO_DEEP)
        last = _climb(pending, PREFIX_LEVELS.get(head.text, OPEN), depth + 1)
        left = node(head.kind, head.text, (*head.args, last), head, last)
    elif isinstance(left, Infix):
        raise Malformed(left, "an expression must come before this operator")
    while pending and isinstance(upcoming := pending[-1], Infix) and (level := LEVELS[upcoming.text]) >= loosest:
        operators, operands = [], [left]
        while pending and isinstance(operator := pending[-1], Infix) and LEVELS[operator.text] == level:
            pending.pop()
            operators.append(operator)
            operands.append(_climb(pending, level + 1, depth + 1))
        left = _combine(operators, operands)
    return left


def _combine(operators: list[Infix], operands: list[Expr]) -> Expr:
    words = [operator.text for operator in operators]
    if LEVELS[words[0]] == RELATION:
        return node("chain", " ".join(words), operands, operands[0], operands[-1])
    if TO_THE_RIGHT.issuperset(words):
        result = operands[-1]
        for word, left in zip(reversed(words), reversed(operands[:-1]), strict=True):
            result = node("infix", word, (left, result), left, result)
        return result
    if len(words) > 1 and not TO_THE_LEFT.issuperset(words):
        raise Malformed(operators[1], f"{words[1]} after {words[0]} can be read in two ways; add brackets")
    result = operands[0]
    for word, right in zip(words, operands[1:], strict=True):
        result = node("infix", word, (result, right), result, right)
    return result


def is_bar(expr: Expr) -> bool:
    return expr.kind == "infix" and expr.text == "|"


def binders(exprs: Sequence[Expr]) -> list[Expr]:
    """Reads `x, y in S, x < y, (a, b) ~ D | P`. A comparison of names that are bound already is a condition."""
    found: list[Expr] = []
    patterns: list[Expr] = []
    bound: set[str] = set()
    for entry in exprs:
        expr, *tests = entry.args if is_bar(entry) else (entry,)
        if expr.kind == "chain" and expr.text in BINDING:
            patterns.append(_pattern(expr.args[0]))
            if expr.text in COMPARING and all(each.kind == "name" and each.text in bound for each in patterns):
                tests[:0] = [node("chain", expr.text, (each, expr.args[1]), each, expr) for each in patterns]
            else:
                _bind_once(patterns, bound)
                found.append(node("binder", expr.text, (*patterns, expr.args[1]), patterns[0], expr))
            patterns = []
        else:
            patterns.append(_pattern(expr))
        if tests and patterns:
            break
        for test in tests:
            found[-1] = _filtered(found[-1], test)
    if patterns:
        raise Malformed(patterns[-1], "say what this ranges over, as in `x in Real`")
    return found


def _bind_once(patterns: Sequence[Expr], bound: set[str]) -> None:
    for name in (name for pattern in patterns for name in pattern.args or (pattern,)):
        if name.text in bound:
            raise Malformed(name, f"{name.text} is bound twice here; rename one, or put a condition after a bar: | P")
        bound.add(name.text)


def _filtered(binder: Expr, test: Expr) -> Expr:
    if binder.kind == "filtered":
        binder, earlier = binder.args
        test = node("infix", "and", (earlier, test), earlier, test)
    return node("filtered", "", (binder, test), binder, test)


def _pattern(expr: Expr) -> Expr:
    if any(part.kind != "name" for part in (expr.args if expr.kind == "tuple" else [expr])):
        raise Malformed(expr, "expected a variable and its range, as in `x in S`, `(x, y) in S` or `x ~ D`")
    return expr
