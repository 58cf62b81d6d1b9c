"""Whether an equation follows from an earlier one: it is tested at points that are solved to meet the earlier."""

from __future__ import annotations

from flint import arb, arb_mat, ctx

from verifier.documents.judging.arithmetic import NoValue, Value, entries
from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import symbols
from verifier.documents.judging.values import PRECISION, Point
from verifier.documents.notation.tree import Node, free_symbols

_ROUNDS = 14  # of Newton's method
_NUDGE, _SLACK = arb(2) ** -90, arb(0, 2.0**-60)


def solutions(premise: Node, claim: Node, points: Points) -> list[Point]:
    """Two points that meet the premise, by a change to one symbol that the claim has too; or none."""
    shared = symbols(claim)
    unknowns = [each for each in dict.fromkeys(free_symbols(premise)) if (each.name, 0) in shared and not each.args]
    unknowns = [each for each in unknowns if each.sort == "real" and not each.random and len(each.shape) < 2]
    unknowns.sort(key=lambda each: (each not in claim.args, "hat" not in each.name))
    for unknown in unknowns[:2]:
        found = []
        for seed in range(4):
            solved = _solved(premise, unknown, points.point(seed))
            found += [solved] if solved and solved.holds(claim) is not None else []
            if len(found) == 2 or (found and not found[0].holds(claim)):
                return found
    return []


def _solved(equation: Node, unknown: Node, point: Point) -> Point | None:
    def at(numbers: list[arb]) -> Point:
        return point.changed(**{unknown.name: arb_mat(len(numbers), 1, numbers) if unknown.shape else numbers[0]})

    def residual(numbers: list[arb]) -> list[Value]:
        left, right = (entries(value) for value in map(at(numbers).value, equation.args))
        size = max(len(left), len(right))
        return [a - b for a, b in zip(left * (size // len(left)), right * (size // len(right)), strict=True)]

    try:
        with ctx.workprec(PRECISION):
            guess = entries(point.value(unknown))
            for _ in range(_ROUNDS):
                errors, size = residual(guess), len(guess)
                if all(abs(each) < 2.0**-75 for each in errors):
                    is_degenerate = any(abs(each) < 2.0**-20 or abs(each) > 2.0**20 for each in guess)
                    return None if is_degenerate else at([each + _SLACK for each in guess])
                moved = [residual([x + _NUDGE * (j == k) for j, x in enumerate(guess)]) for k in range(size)]
                slopes = arb_mat([[(each[j] - errors[j]) / _NUDGE for each in moved] for j in range(len(errors))])
                step = entries(slopes.solve(arb_mat(size, 1, errors)))
                guess = [(x - dx).mid() for x, dx in zip(guess, step, strict=True)]
    except (NoValue, ValueError, ZeroDivisionError):
        pass
    return None
