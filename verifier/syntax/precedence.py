"""Groups a flat run of operands and operators into an expression, and reads binders out of expressions."""

from collections.abc import Sequence
from typing import NamedTuple

from verifier.syntax import limits
from verifier.syntax.errors import Located
from verifier.syntax.tree import BAR, LEVELS, OPEN, PREFIX_LEVELS, RELATION, TO_THE_LEFT, TO_THE_RIGHT, Expr

BINDING = frozenset({"in", "~", "subset", "<", "<=", ">", ">=", "!="})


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
    """Reads `x, y in S, (a, b) ~ D | P`."""
    if is_bar(exprs[-1]):
        last, test = exprs[-1].args
        *others, binder = binders([*exprs[:-1], last])
        return [*others, node("filtered", "", (binder, test), binder, test)]
    found, patterns = [], []
    for expr in exprs:
        if expr.kind == "chain" and expr.text in BINDING:
            patterns.append(_pattern(expr.args[0]))
            found.append(node("binder", expr.text, (*patterns, expr.args[1]), patterns[0], expr))
            patterns = []
        else:
            patterns.append(_pattern(expr))
    if patterns:
        raise Malformed(patterns[-1], "say what this ranges over, as in `x in Real`")
    return found


def _pattern(expr: Expr) -> Expr:
    if any(part.kind != "name" for part in (expr.args if expr.kind == "tuple" else [expr])):
        raise Malformed(expr, "expected a variable and its range, as in `x in S`, `(x, y) in S` or `x ~ D`")
    return expr
