"""Finds the smaller equations behind a product of powers, so that the prover meets them one at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import ONE, Binder, for_all, relation, symbols
from verifier.documents.notation.tree import Node, call, free_variables, joined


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
            frozenset(symbols(node.args[0]) or {"number"}) if node.op == "pow" or node.name == "sqrt" else frozenset()
        )


def helpful_steps(claim: Node, points: Points, binders: tuple[Binder, ...] = ()) -> Iterator[Node]:
    """The powers of each base, where those of the two sides are equal by themselves."""
    if claim.op == "forall":
        yield from helpful_steps(claim.args[2], points, (*binders, (claim.args[0], claim.args[1])))
    if claim.name != "=":
        return
    sides = [_without_product(side) for side in claim.args]
    factors = [each for number, side in enumerate(sides) for each in _factors(side, number, divides=False)]
    plain, left_over = [each for each in factors if not each.bases and not _has_shape(each.node)], []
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
    yield from (
        for_all(binders, relation(old, "=", new)) for old, new in zip(claim.args, sides, strict=True) if old is not new
    )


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
