"""Cases that meet equations which neither a draw nor z3 can: those with logarithms, powers or floors."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import fmpq
from msgspec.structs import replace

from verifier.logic.terms import Term, subterms
from verifier.logic.types import INT, is_number
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, rational, sign
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.roots import enclosed_root
from verifier.small_cases.evaluation.symbolic import Expr, call, subtract
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.case_repair import NUMBERS, REALS, Effort
from verifier.small_cases.search.requirements import Requirements, variables_of

_MOST_EQUATIONS = 12
_SCAN = (0, *(2**power for power in range(13)))


def solutions(problem: Requirements, effort: Effort, rng: RandomNumbers) -> Iterator[Case | None]:
    """Cases that meet the requirements, with None for a try that failed."""
    equations = [each for each in problem.requirements if each.op == "eq" and is_number(each.args[0].type)]
    others = [each for each in problem.requirements if each not in equations]
    for turn in range(16 if 0 < len(equations) <= _MOST_EQUATIONS else 0):
        rng.scale, rng.wildness = 2 + turn % 3, 0.5 * (turn % 2)
        case = effort.drawn(problem, rng)
        case = case and (effort.met(case, others, rng, 6) or case)
        if case is None:
            continue
        found = None
        with effort.attempt(8):
            found = _by_bisection(case, equations, effort) if turn < 2 else None
        with effort.attempt():
            found = found or _by_newton(case, equations, effort)
        if found:
            requirements = problem.requirements
            yield effort.met(found, requirements, rng, 4) or effort.solved(
                found, problem.variables, NUMBERS, requirements
            )
        yield None


def _by_newton(case: Case, equations: list[Term], effort: Effort) -> Case:
    variables = list(dict.fromkeys(var for each in equations for var in variables_of(each)))
    world, _ = case.opened(variables, ("real",), effort.budget)
    sides = {each: _gap(*map(world.value, each.args)) for each in equations}
    gaps = {each: gap for each, gap in sides.items() if type(gap) is Expr and gap.symbols}
    if not gaps:
        raise Unknown
    start: Any = {slot: case.number(slot) for slot in case.slots(variables, REALS)}
    root: Any = enclosed_root(list(gaps.values()), start, effort.budget)
    exact = case.changed({slot: _nearest_rational(ball) for slot, ball in root.items()}, effort.budget)
    if effort.holds(exact, list(gaps)):
        return exact
    # A ball equals nothing but itself, so the case must remember that these equations hold, and keep the balls.
    found, moved = case.changed(root, effort.budget), {var for var, _ in root}
    drawn = {var: how for var, how in found.drawn.items() if var not in moved}
    return replace(found, drawn=drawn, vouched=found.vouched | set(gaps))


def _gap(left: Number, right: Number) -> Number:
    """Between two powers it is taken in logarithms, where Newton's method does far better."""
    if _is_power(left) and _is_power(right):
        return subtract(call("log", left), call("log", right))
    return subtract(left, right)


def _is_power(x: Number) -> bool:
    if type(x) is Expr and x.op == "mul":
        return any(map(_is_power, x.args))
    return type(x) is Expr and x.op in ("pow", "exp")


def _nearest_rational(ball: Ball) -> Number:
    mantissa, exponent = map(int, ball.bounds.mid().man_exp())
    if abs(exponent) > 2000:
        raise Unknown
    return rational((mantissa * Fraction(2) ** exponent).limit_denominator(10**6))


def _by_bisection(case: Case, equations: list[Term], effort: Effort) -> Case | None:
    """For an equation in one unknown whose sides move in jumps."""
    for equation in equations:
        slots = case.slots(variables_of(equation), NUMBERS)
        if len(slots) != 1 or not (slots[0][0].type is INT or any(part.op == "floor" for part in subterms(equation))):
            continue

        def side(value: Number, slot: Any = slots[0], equation: Term = equation) -> int | None:
            with suppress(Unknown):
                world = case.changed({slot: value}, effort.budget).world(effort.budget, thorough=False)
                gap = subtract(*map(world.value, equation.args))
                return None if type(gap) is Expr else sign(gap)
            return None

        for low, high in (pair for way in (1, -1) for pair in pairwise(way * step for step in _SCAN)):
            first = side(low)
            if first is None or side(high) in (None, first):
                continue
            for _ in range(40):
                if side(high) == 0:
                    return case.changed({slots[0]: high}, effort.budget)
                middle: Number = (low + high) // 2 if case.kind(slots[0]) == "int" else fmpq(low + high) / 2
                if middle in (low, high):
                    break
                low, high = (middle, high) if side(middle) == first else (low, middle)
    return None
