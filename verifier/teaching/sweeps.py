"""The sides of an inequality as one number in its instance varies, wherever the hypotheses still hold."""

from contextlib import suppress
from fractions import Fraction
from math import isfinite

from flint import ctx

from report.document import Sweep
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term
from verifier.logic.types import INT, is_number
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import PRECISION, Unknown, enclosure, fraction, is_rational, rational
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.search.case import Case
from verifier.teaching.readings import Comparison, comparison

_STEPS = 1_500_000  # for one parameter
_STEPS_FOR_A_POINT = 150_000
_FEWEST_POINTS = 4


def sweep(item: Item, case: Case) -> Sweep | None:
    """Along the last `given` number that moves a side. Reals come before integers, as they draw a finer curve."""
    compared = comparison(item.shows)
    if not compared or set(compared.relations) == {"="} or not is_number(compared.sides[0].type):
        return None
    givens = [entry for entry in reversed(item.header) if isinstance(entry, Given)]
    numbers = [(given.name, given.variable) for given in givens if isinstance(given.variable, Term)]
    for name, var in sorted(numbers, key=lambda number: number[1].type is INT):
        if is_number(var.type) and var.data in item.shows.term.variables and is_rational(case.values[var]):
            start, budget = fraction(case.values[var]), Budget(_STEPS)
            with ctx.workprec(PRECISION):
                found = [_row(item, compared, case, var, x, budget) for x in _points(start, whole=var.type is INT)]
            rows = tuple(filter(None, found))
            if len(rows) >= _FEWEST_POINTS and len({row[1:] for row in rows}) > 1:
                return Sweep(name, float(start), var.type is INT, tuple(compared.texts), rows)
    return None


def _points(start: Fraction, *, whole: bool) -> list[Fraction]:
    if whole:
        return [start + offset for offset in range(-6, 7)]
    step = abs(start) / 16 or Fraction(1, 16)
    return [start + step * offset for offset in range(-12, 33)]


def _row(item: Item, compared: Comparison, case: Case, var: Term, x: Fraction, budget: Budget) -> tuple[float, ...]:
    """Empty where a hypothesis fails or a side has no value."""
    world = World(case.carriers, {**case.values, var: rational(x)}, budget, thorough=True)
    needed = [*item.hypotheses, *(condition.term for condition in item.shows.conditions)]
    with budget.at_most(_STEPS_FOR_A_POINT), suppress(Unknown, OverflowError):
        if all(world.truth(term, _STEPS_FOR_A_POINT) for term in needed if var.data in term.variables):
            values = [world.value(side) for side in compared.sides]
            if not any(type(value) is Expr for value in values):
                row = (float(x), *(float(enclosure(value).mid()) for value in values))
                return row if all(map(isfinite, row)) else ()
    return ()
