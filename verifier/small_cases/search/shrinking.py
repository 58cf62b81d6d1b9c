"""Making a case as plain as it can be while some formulas stay true: the smallest sets, then the simplest numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from flint import fmpq

from verifier.logic.terms import Term
from verifier.logic.types import Type
from verifier.small_cases.evaluation.choices import Address
from verifier.small_cases.evaluation.numbers import Number, fraction, is_rational, rational
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.search.case import Case, Slot, size_of
from verifier.small_cases.search.case_repair import REALS, Effort

Change = Callable[[Case], Case | None]
_PLAIN = (0, 1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2), 3, -3, fmpq(1, 3), 4, fmpq(2, 3), fmpq(1, 4), fmpq(3, 4))


def shrink(case: Case, formulas: Sequence[Term], effort: Effort) -> Case:
    improved = True
    while improved and effort.budget.left > 0:
        improved = False
        for alternatives in _changes(case, formulas, effort):
            for change in alternatives:
                simpler = None
                with effort.attempt(2):
                    simpler = change(case)
                if simpler and _complexity(simpler) < _complexity(case) and effort.holds(simpler, formulas[::-1]):
                    case, improved = simpler, True
                    break
    return case


def _cost(x: Number) -> int:
    if not is_rational(x):
        return 1000
    return int(2 * abs(x.numerator) + 3 * (x.denominator - 1) + (x < 0))


def _complexity(case: Case) -> tuple[int, ...]:
    sizes = sum(size_of(members) or 1000 for members in case.carriers.values())
    counts = sum(_cost(case.number(slot)) for slot in case.slots(case.drawn, ("int", "length")))
    slots = case.slots(case.drawn)
    return sizes, counts, sum(2 + _cost(case.number(slot)) for slot in slots)


def _changes(case: Case, formulas: Sequence[Term], effort: Effort) -> Iterator[list[Change]]:
    """Groups of changes. Within a group the boldest comes first, and the first that works is enough."""
    budget = effort.budget
    for type_, members in case.carriers.items() if not case.written and len(case.drawn) == len(case.values) else ():
        size = size_of(members) or 4
        for attempts in (0, 8):
            sizes = dict.fromkeys(n for n in (1, 2, size // 2, size - 1) if 0 < n < size)
            yield [partial(_resized, effort, formulas, attempts, type_, n) for n in sizes]
    yield [effort.levelled]
    for var, drawn in case.drawn.items():
        yield [partial(Case.redrawn, variables=[var], budget=budget, rng=None)]
        for at, table in drawn.sparse.items():
            yield [partial(_without_keys, effort, var, at, table.keys)]
            for key in table.keys:
                yield [partial(_without_keys, effort, var, at, [key])]
    for slot in case.slots(case.drawn):
        candidates = _simpler(case.number(slot), whole=case.kind(slot) not in REALS)
        changes: list[Change] = []
        for value in candidates:
            changes += [partial(_set, effort, slot, value, alike) for alike in (False, True)]
        yield [*changes, *(partial(_set_and_mend, effort, formulas, slot, value) for value in candidates[:3])]


def _simpler(x: Number, *, whole: bool) -> list[Number]:
    if not is_rational(x):
        candidates = list(_PLAIN)
    elif whole:
        nearer = [x - (1 if x > 0 else -1) * (abs(x) >> shift) for shift in range(1, min(x.bit_length(), 12))]
        candidates = [0, 1, -1, 2, 3, -x, *nearer] if x < 0 else [0, 1, 2, 3, *nearer]
    else:
        rounded = [rational(fraction(x).limit_denominator(limit)) for limit in (1, 2, 5, 10, 100, 10**4, 10**8)]
        scaled = [int(x.numerator) // (int(x.denominator) * factor) for factor in (1000, 10, 2)]
        candidates = sorted([*_PLAIN, -x, x - 1, x + 1, *rounded, *scaled], key=_cost)
    return [candidate for candidate in dict.fromkeys(candidates) if _cost(candidate) < _cost(x)]


def _resized(
    effort: Effort, formulas: Sequence[Term], attempts: int, type_: Type, size: int, case: Case
) -> Case | None:
    return effort.met(case.resized(type_, size, effort.budget), formulas, RandomNumbers(size, size), attempts)


def _without_keys(effort: Effort, var: Term, at: Address, dropped: Sequence[object], case: Case) -> Case:
    choices = case.drawn[var].choices.copy()
    choices.keys[at] = [key for key in choices.keys.get(at, ()) if key not in dropped]
    return case.rebuilt({var: choices}, effort.budget)


def _set(effort: Effort, slot: Slot, value: Number, alike: bool, case: Case) -> Case | None:
    """With `alike`, every choice of the same kind and value changes too."""
    if slot[1] not in case.drawn[slot[0]].kinds:
        return None
    slots = [other for other in case.slots(case.drawn, [case.kind(slot)]) if case.number(other) == case.number(slot)]
    if alike and len(slots) == 1:
        return None
    return case.changed(dict.fromkeys(slots if alike else [slot], value), effort.budget)


def _set_and_mend(effort: Effort, formulas: Sequence[Term], slot: Slot, value: Number, case: Case) -> Case | None:
    changed = _set(effort, slot, value, False, case)
    return changed and effort.met(changed, formulas, RandomNumbers(0, 2), 2, pinned=slot[0] if not slot[1] else None)
