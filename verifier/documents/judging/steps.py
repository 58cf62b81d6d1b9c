"""Finds the smaller equations behind a link, so that the prover meets them one at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import ONE, Binder, for_all, head, parts, relation, symbols
from verifier.documents.notation.tree import Node, call, free_variables, joined

_OPAQUE = ("det", "inverse", "exp", "sqrt", "abs")


@dataclass(frozen=True)
class _Factor:
    node: Node
    side: int
    divides: bool

    @property
    def bases(self) -> frozenset[object]:
        """What it is a power of; nothing if it is no power, or only a whole one."""
        node = self.node
        while node.op == "pow" and node.args[1].name.isdigit():
            node = node.args[0]
        if node.op == "call" and node.name == "exp":
            return frozenset({"exp"})
        return (
            frozenset(symbols(node.args[0]) or {("number", 0)})
            if node.op == "pow" or node.name == "sqrt"
            else frozenset()
        )


def helpful_steps(claim: Node, points: Points) -> Iterator[Node]:
    """The smallest first."""
    opened = claim.with_args(*map(_without_product, claim.args)) if claim.name == "=" else claim
    for step in _arguments(opened, points.renewed()):
        yield from _powers(step, points)
        yield step
    yield from _powers(opened, points)
    if claim.name == "=":
        yield from (relation(old, "=", new) for old, new in zip(claim.args, opened.args, strict=True) if old is not new)


def _arguments(claim: Node, points: Points) -> Iterator[Node]:
    """Where one function is applied to arguments that are equal, though not by multiplying out numbers."""

    def is_opaque(part: Node) -> bool:
        inner = [each for arg in part.args for each in arg.walk()]
        if part.name == "log" or (part.op == "pow" and part.args[1].op != "number"):
            return any(each.shape or _Factor(each, 0, False).bases for each in inner)
        return (part.op == "symbol" or part.name in _OPAQUE) and any(each.shape for each in inner)

    applied = [(part, binders) for part, binders in dict.fromkeys(parts(claim)) if is_opaque(part)]
    for (first, binders), (second, others) in combinations(applied[:16], 2):
        if head(first) == head(second) and binders == others and all(each.sort != "law" for _, each in binders):
            pairs = [pair for pair in zip(first.args, second.args, strict=True) if pair[0] != pair[1]]
            steps = [for_all(binders, relation(one, "=", other)) for one, other in pairs]
            yield from steps if all(map(points.truth, steps)) else ()


def _powers(claim: Node, points: Points, binders: tuple[Binder, ...] = ()) -> Iterator[Node]:
    """The powers of each base, where those of the two sides are equal by themselves."""
    if claim.op == "forall":
        yield from _powers(claim.args[2], points, (*binders, (claim.args[0], claim.args[1])))
    if claim.name != "=":
        return
    factors = [each for number, side in enumerate(claim.args) for each in _factors(side, number, divides=False)]
    plain = [each for each in factors if not each.bases and not _has_shape(each.node)]
    left_over: list[_Factor] = []
    groups = _groups([each for each in factors if each.bases])
    for group in [*groups, left_over]:
        bases = frozenset().union(*(each.bases for each in group))
        related = [each for each in plain if set() < symbols(each.node) <= bases]
        numerals = [each for each in plain if not symbols(each.node)]
        for some in (group, [*group, *related], [*group, *related, *numerals]) if group else ():
            if points.truth(step := for_all(binders, _equation(some))):
                if len(some) < len(factors) and Counter(_of_side(some, 0)) != Counter(_of_side(some, 1)):
                    yield step
                break
        else:
            left_over += group if group is not left_over else ()


def _has_shape(node: Node) -> bool:
    return any(each.shape for each in node.walk())


def _without_product(node: Node) -> Node:
    """A product of `c * exp(f(i))` over `1..n`, as `c^n * exp(sum(f(i)))`."""
    if node.op != "prod" or node.args[1].op != "range" or node.args[1].args[0] != ONE or node.args[2].op != "mul":
        return node
    variable, domain, body = node.args
    *constants, last = body.args
    if last.name != "exp" or any(variable.name in free_variables(each) for each in constants):
        return node
    total = call("exp", Node("sum", (variable, domain, last.args[0])))
    return Node("mul", (Node("pow", (joined("mul", constants), domain.args[1])), total))


def _factors(node: Node, side: int, *, divides: bool) -> Iterator[_Factor]:
    if node.op in ("mul", "div", "neg") and not (node.op == "mul" and any(each.shape for each in node.args)):
        for place, arg in enumerate(node.args):
            yield from _factors(arg, side, divides=divides != (node.op == "div" and place == 1))
    elif node != ONE:
        yield _Factor(node, side, divides)


def _groups(powers: Sequence[_Factor]) -> list[list[_Factor]]:
    """Those whose bases share a symbol are together."""
    groups: list[list[_Factor]] = []
    for power in powers:
        linked = [group for group in groups if any(each.bases & power.bases for each in group)]
        groups = [*(group for group in groups if group not in linked), [*(x for group in linked for x in group), power]]
    return groups


def _of_side(factors: Sequence[_Factor], side: int) -> list[tuple[Node, bool]]:
    return [(each.node, each.divides) for each in factors if each.side == side]


def _equation(factors: Sequence[_Factor]) -> Node:
    def product(side: int) -> Node:
        above, below = ([node for node, divides in _of_side(factors, side) if divides == low] for low in (False, True))
        top = joined("mul", above or [ONE])
        return Node("div", (top, joined("mul", below))) if below else top

    return relation(product(0), "=", product(1))
