"""The conditions under which a reading has a meaning, each in the simplest form that a point meets."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

from verifier.documents.judging.points import AGREEING, Points
from verifier.documents.judging.trees import ONE, ZERO, Binder, for_all, is_number, parts, relation, symbols
from verifier.documents.notation.tree import Node, call, free_symbols, free_variables, substitute

_CONTINUA = ("everything", "interval")
Holds = Callable[[Node], bool]  # whether a condition on a part is met at the point


def definedness(node: Node, holds: Holds) -> Iterator[Node]:
    """Inner ones first, since they give the outer ones a meaning. What the point fails is left to the prover."""
    for part, binders in parts(node):
        if not part.args:
            continue

        def closed(condition: Node, binders: tuple[Binder, ...] = binders) -> Node:
            return for_all(binders, condition, surely=True)

        for condition in _of_part(part, lambda each: holds(closed(each))):
            explicit = _explicit(condition)
            spread = [domain for variable, domain in binders if variable.name in explicit and domain.op in _CONTINUA]
            if condition.op != "relation":
                yield closed(condition)
                continue
            # Sampling would miss the one point at which a function of a real variable is 0.
            signs = (">", "<") if spread and condition.name == "!=" else (condition.name,)
            options = (closed(relation(condition.args[0], sign, condition.args[1])) for sign in signs)
            yield from islice((each for each in options if symbols(each, sets=True) and holds(each)), 1)


def _explicit(node: Node) -> set[str]:
    """The variables that occur outside the arguments of unknown functions."""
    if node.op == "symbol":
        return set() if node.args else {node.name}
    return set[str]().union(*map(_explicit, node.args))


def _of_part(part: Node, holds: Holds) -> Iterator[Node]:
    op, first = part.name if part.op == "call" else part.op, part.args[0]
    if op == "div":
        yield from _nonzero(part.args[1], holds)
    elif op in ("log", "log2", "Gamma", "sqrt"):
        yield from _positive(first, holds, ">=" if op == "sqrt" else ">")
    elif op == "pow" and not _is_natural(exponent := part.args[1]):
        yield from _nonzero(first, holds) if is_whole(exponent) else _positive(first, holds, ">")
    elif op == "inverse":
        yield call("invertible", first)
    elif op in ("factorial", "binomial") and not _is_natural(first):
        yield relation(first, ">=", ZERO)
    elif op == "arccos":
        yield relation(call("abs", first), "<=", ONE)
    elif op in ("E", "Var", "Cov", "Pr"):
        yield from _of_mean(part)
    elif op == "mean":
        yield Node("integrable", part.args)
    elif op == "integral":
        if part.args[1].op == "interval" and all(end.name != "infinity" for end in part.args[1].walk()):
            yield from _stated(relation(part.args[1].args[0], "<=", part.args[1].args[1]))
        yield Node("integrable", part.args)
    elif op in ("sum", "prod") and part.args[1].op == "symbol":
        yield call("finite", part.args[1])
    elif op == "sum" and any(each.name == "infinity" or each.op == "everything" for each in part.args[1].walk()):
        yield Node("summable", part.args)
    elif op == "lim":
        yield Node("converges", part.args)
    elif op in ("deriv", "grad"):
        variable, point, body = part.args
        if any(each.args and variable.name in free_variables(each) for each in free_symbols(body)):
            yield Node("differentiable", part.args)
        else:
            yield from definedness(substitute(body, {variable.name: point}), holds)


def _of_mean(part: Node) -> Iterator[Node]:
    if part.op in ("E", "Pr") and len(part.args) == 2 and part.args[1].op in ("relation", "and", "or", "not"):
        yield relation(Node("Pr", part.args[1:]), ">", ZERO)
    values = () if part.op == "Pr" else part.args[:1] if part.op == "E" else part.args
    for value in (value for value in values if any(each.random for each in free_symbols(value))):
        yield call("integrable", value)
        if part.op != "E":
            yield call(
                "integrable",
                Node("pow", (value if is_number(value) else call("norm", value), Node("number", name="2"))),
            )


def _stated(condition: Node) -> Iterator[Node]:
    if symbols(condition):
        yield condition


def _nonzero(node: Node, holds: Holds) -> Iterator[Node]:
    if node.op in ("mul", "div", "neg") and all(map(is_number, node.args)):
        for factor in node.args:
            yield from _nonzero(factor, holds)
    elif node.op == "pow" or (node.op == "call" and node.name == "abs"):
        yield from _nonzero(node.args[0], holds) if node.op != "pow" or is_whole(node.args[1]) else ()
    elif node.op == "call" and node.name == "sqrt":
        yield from _positive(node.args[0], holds, ">")
    elif not _is_positive(node):
        yield from _stated(relation(node, "!=", ZERO))


def _positive(node: Node, holds: Holds, sign: str) -> Iterator[Node]:
    if node.op in ("mul", "div") and all(holds(relation(factor, ">", ZERO)) for factor in node.args):
        for factor in node.args:
            yield from _positive(factor, holds, ">")
    elif (
        node.op == "pow" and node.args[1].op == "number" and node.args[1].name[-1] in "02468" and is_whole(node.args[1])
    ):
        yield from _nonzero(node.args[0], holds) if sign == ">" else ()
    elif (node.op == "pow" or node.name == "sqrt") and holds(relation(node.args[0], ">", ZERO)):
        yield from _positive(node.args[0], holds, ">")
    elif not _is_positive(node):
        yield from _stated(relation(node, sign, ZERO))


def _is_positive(node: Node) -> bool:
    return node.op == "call" and node.name in ("exp", "Gamma", "factorial")


def _is_natural(node: Node) -> bool:
    if node.op in ("add", "mul"):
        return all(map(_is_natural, node.args))
    return node.name.isdigit() if node.op == "number" else node.op == "symbol" and node.sort == "nat"


def is_whole(node: Node) -> bool:
    if node.op in ("add", "mul", "neg"):
        return all(map(is_whole, node.args))
    return _is_natural(node) or (node.op == "symbol" and node.sort == "int")


def needed_signs(claim: Node, points: Points) -> Iterator[Node]:
    """`x > 0` for each number that is under a root or a logarithm, if the equation fails where it is negative."""
    powers = [part for part in claim.walk() if part.op == "pow" and not is_whole(part.args[1])]
    rooted = [*powers, *(part for part in claim.walk() if part.op == "call" and part.name in ("sqrt", "log"))]
    numbers = {each for part in rooted for each in free_symbols(part.args[0]) if not (each.args or each.shape)}
    tried = [point for point, _ in islice(points.defined(claim), AGREEING)] if numbers else []
    for symbol in sorted(numbers, key=lambda each: each.name):
        if symbol.sort == "real" and symbol.name in free_variables(claim):
            turned = (point.changed(**{symbol.name: -point.value(symbol)}) for point in tried)
            if any(point.holds(claim) is False for point in turned):
                yield relation(symbol, ">", ZERO)


def needed_symmetries(claim: Node, points: Points) -> Iterator[Node]:
    """Of the matrices that the document calls symmetric, those without whose symmetry the claim fails."""
    matrices = {each.name: each for each in free_symbols(claim) if each.name in points.symmetric}
    for name, matrix in matrices.items():
        if (fewer := points.without_symmetry_of(name)).truth(claim):
            points = fewer
        else:
            yield relation(call("transpose", matrix), "=", matrix)


def without_repeats(conditions: Iterable[Node], known: Collection[Node]) -> list[Node]:
    """Also without `x != 0` and `x >= 0` where `x > 0` is among them, or is `known`."""
    found = list(conditions)

    def strongest(each: Node) -> Node:
        if each.op == "forall":
            return each.with_args(*each.args[:2], strongest(each.args[2]))
        return relation(each.args[0], ">", ZERO) if each.name in ("!=", ">=") and each.args[1] == ZERO else each

    merged = dict.fromkeys(strong if (strong := strongest(each)) in found else each for each in found)
    return [each for each in merged if strongest(each) not in known]
