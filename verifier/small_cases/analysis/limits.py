"""Limits, `eventually` and `bigO`, decided on each path by which the variable can approach.

The paths are the two sides of a point, or the residue classes of the integers. Each function here takes a `Binding`
whose parts are: the test for the set, the way (see `_paths`), and then the bodies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import Any

from verifier.small_cases.analysis.germs import Germ, growing
from verifier.small_cases.analysis.nested import HALF, Variable, by_residues, inverse, known, order
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.symbolic import Binding, Truth, every, negate, nodes, some, unspecified

UP, DOWN, TO_A_POINT, BY_A_GAUGE = range(4)  # the last two come with the point, or with a gauge that grows
Reading = Callable[..., Any]  # of the germ of the variable and the values of the bodies
Finding = tuple[Truth, Any]  # whether the path lies in the set, and what was read on it; None if that is unknown


def _paths(binding: Binding, read: Reading) -> Iterator[Finding]:
    inside, way, target, *bodies = binding.parts

    def follow(t: Germ, x: Number) -> Finding:
        within = binding.at(x, inside)
        if way == BY_A_GAUGE and within is not False:
            try:
                within = every((within, t.lift(binding.at(x, target)).limit()[0] > 0))
            except Unknown:
                within = unspecified(True)
        with suppress(Unknown):
            return within, None if within is False else read(t, *(known(binding.at(x, body)) for body in bodies))
        return within, None

    def placed(side: int, far: Number) -> Number:
        return inverse(far) * side + known(binding.at(0, target)) if way == TO_A_POINT else far * side

    def in_steps(side: int, step: Number, variable: Variable, residue: int) -> Finding:
        t = growing(variable)
        return follow(t, placed(side, (t * variable.modulus + residue) * step))

    for side in {UP: (1,), DOWN: (-1,)}.get(way, (1, -1)):
        if binding.is_whole:
            yield from () if way == TO_A_POINT else by_residues(binding.budget, partial(in_steps, side, 1))
            continue
        t = growing(Variable(binding.budget))
        yield (found := follow(t, placed(side, t)))
        # A wave has no leading term, but its crests and troughs can show that a claim fails.
        if found[1] is None and any(node.op in ("cos", "floor") for node in nodes(*bodies)):
            for step in (pi() * HALF, HALF):
                yield from by_residues(binding.budget, partial(in_steps, side, step))


def _on_every_path(binding: Binding, holds: Reading) -> Truth:
    found = _paths(binding, holds)
    return every(some((negate(within), unspecified(True) if truth is None else truth)) for within, truth in found)


def eventually(binding: Binding) -> Truth:
    return _on_every_path(binding, lambda _, truth: truth)


def vanishes(binding: Binding) -> Truth:
    def holds(t: Germ, body: Number) -> bool:
        side, point = t.lift(body).limit()
        return not side and order(point, 0) == 0

    return _on_every_path(binding, holds)


def grows(binding: Binding) -> Truth:
    return _on_every_path(binding, lambda t, body: t.lift(body).limit()[0] > 0)


def is_big_o(binding: Binding) -> Truth:
    return _on_every_path(binding, lambda t, f, g: t.lift(f).is_big_o(t.lift(g)))


def limit_points(binding: Binding) -> list[tuple[int, Number] | None]:
    """For each path that may lie in the set, what `Germ.limit` gives; None where that or the path is in doubt."""
    found = _paths(binding, lambda t, body: t.lift(body).limit())
    return [end if within is True else None for within, end in found if within is not False]


def _limits(binding: Binding) -> list[Number] | None:
    """The finite limit on each path, if they agree, and None if there is no such limit."""
    found = limit_points(binding)
    ends = [end for end in found if end is not None]
    if any(side for side, _ in ends) or any(order(a[1], b[1]) for a, b in combinations(ends, 2)):
        return None
    if len(ends) < len(found):
        raise Unknown
    return [point for _, point in ends]


def converges(binding: Binding) -> Truth:
    return _limits(binding) is not None


def limit(binding: Binding) -> Number:
    if not (found := _limits(binding)):
        raise Unknown
    return found[0]
