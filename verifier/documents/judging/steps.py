"""Finds the smaller equations behind a link, so that the prover meets them one at a time."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import Binder, for_all, relation
from verifier.documents.notation.tree import BINDERS, Node, free_variables, substitute


def helpful_steps(claim: Node, points: Points, binders: tuple[Binder, ...] = ()) -> Iterator[Node]:
    """Where products or integrals over one range are equal term by term, that equation."""
    wholes = [each for side in claim.args for each in _outermost(side)]
    first = next((each for each in wholes if each.op in ("prod", "integral")), None)
    if claim.name != "=" or first is None or first.args[0].shape or first.args[0].name in free_variables(claim):
        return
    alike = [each for each in wholes if each.op == first.op and each.args[1] == first.args[1]]
    if len(set(alike)) < 2:
        return
    variable, domain, _ = first.args

    def at_a_point(node: Node) -> Node:
        if any(node is each for each in alike):
            return substitute(node.args[2], {node.args[0].name: variable})
        return node.with_args(*map(at_a_point, node.args))

    pointwise, inner = (
        relation(at_a_point(claim.args[0]), "=", at_a_point(claim.args[1])),
        (*binders, (variable, domain)),
    )
    if points.truth(for_all(inner, pointwise)):
        yield for_all(inner, pointwise)


def _outermost(node: Node) -> Iterator[Node]:
    if node.op in BINDERS:
        yield node
    else:
        for arg in node.args:
            yield from _outermost(arg)
