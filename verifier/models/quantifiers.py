"""`forall`, and the members of a set that is given by a test.

Over an infinite set, `forall` is false only at a value where the body evaluates to false. It is true only if the body,
written out in symbols, is true on every cell of the line or has no counterexample by z3.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from flint import fmpq

from verifier.logic.types import INT, Type, is_number
from verifier.models.choices import Builder, Choices
from verifier.models.context import Context, Value
from verifier.models.dice import Dice
from verifier.models.lines import Cell, cells
from verifier.models.numbers import Number, Unknown
from verifier.models.solver import solve
from verifier.models.symbolic import Expr, Truth, every, negate, nodes, quantify, some, unspecified
from verifier.models.values import Described, FiniteSet, Opaque

Body = Callable[[Value], Truth]
Finding = tuple[Truth, Value]  # the truth of the `forall`; and if it is False, a value at which the body is
MAX_RUN = 5000  # integers to try one by one
_NUMBERS = (0, 1, -1, 2, -2, 3, 4, 5, 10, -10, 6, 7, 8, -3, 100, -100)
_FRACTIONS = (fmpq(1, 2), fmpq(-1, 2), fmpq(1, 10), fmpq(1, 1000), fmpq(-1, 1000), fmpq(3, 2), fmpq(1, 10**9))


def check_all(world: Context, domain: Value, body: Body) -> Finding:
    if isinstance(domain, FiniteSet):
        return _check_each(domain.members, body)
    if not isinstance(domain, Described):
        raise Unknown
    if domain.among is not None:
        inside = {id(x): truth for x, truth in domain.among}
        return _check_each([x for x, _ in domain.among], lambda x: some((negate(inside[id(x)]), body(x))))

    def guarded(x: Value) -> Truth:
        passes = domain.passes(world, x)
        return True if passes is False else some((negate(passes), body(x)))

    return _check_type(world, domain.element, guarded)


def _check_each(values: Any, body: Body) -> Finding:
    undecided = []
    for x in values:
        truth = body(x)
        if truth is False:
            return False, x
        if truth is not True:
            undecided.append(truth)
    return every(undecided), None


def _check_type(world: Context, type_: Type, body: Body) -> Finding:
    whole = world.universe(type_)
    if not isinstance(whole, Described) or type_.kind == "Var":
        return check_all(world, whole, body)
    if is_number(type_):
        return _check_numbers(world, type_, body)
    if type_.kind == "Pair":
        first, second = type_.args
        truth, x = _check_type(world, first, lambda x: _check_type(world, second, lambda y: body((x, y)))[0])
        return truth, ((x, _check_type(world, second, lambda y: body((x, y)))[1]) if truth is False else None)
    anything = Opaque(world.fresh_symbol("Bool").args[0])
    if world.explore(lambda: body(anything), boolean=True) is True:
        return True, None
    return _refuted_by(_drawn(world, type_), body)


def _refuted_by(values: Any, body: Body) -> Finding:
    for x in values:
        with suppress(Unknown):
            if body(x) is False:
                return False, x
    return unspecified(True), None


def _drawn(world: Context, type_: Type) -> Iterator[Value]:
    dice = Dice(0, 1)
    for turn in range(24 if world.thorough and not world.provisos else 3):
        dice.scale = 1 + turn // 8
        dice.new_palette()
        with suppress(Unknown):
            yield Builder(world, Choices(), dice if turn else None).build(type_)


def _check_numbers(world: Context, type_: Type, body: Body) -> Finding:
    x = world.fresh_symbol(type_.kind)
    formula = world.explore(lambda: body(x), boolean=True)
    if formula is True or (type(formula) is Expr and formula.symbols - x.symbols):
        return quantify(x, formula), None
    doubtful = [(cell, truth) for cell, truth in cells(formula, x, world.budget) if truth is not True]
    listing = _listing([cell for cell, _ in doubtful], type_)
    if listing is not None:
        return _check_each(listing, body)
    certain = sorted(
        (p for cell, truth in doubtful if truth is False for p in _within(cell, type_)[:1]), key=_plainness
    )
    samples = [*certain, *_samples(world, [cell for cell, _ in doubtful], type_)]
    if certain or not world.thorough or formula.op == "unspecified":
        return _refuted_by(samples, body)
    # With a quantifier inside, each sample may cost a call to z3, so the whole formula goes first.
    if not formula.quantified and (finding := _refuted_by(samples, body))[0] is False:
        return finding
    answer = solve(negate(formula), world.budget)
    if answer.impossible:
        return True, None
    return _refuted_by([*_suggested(answer.values, x), *(samples if formula.quantified else ())], body)


def _suggested(values: dict[Hashable, Number] | None, x: Expr) -> list[Number]:
    return [values[x.args[0]]] if values and x.args[0] in values else []


def _plainness(x: Number) -> tuple[int, Number, bool]:
    return int(x.denominator), abs(x), x < 0


def _listing(parts: Sequence[Cell], type_: Type) -> list[Number] | None:
    """Every number in the cells, if there are few enough."""
    if type_ is not INT:
        return [cell.simplest() for cell in parts] if all(cell.is_point for cell in parts) else None
    runs = [run for cell in parts if (run := cell.integers()) is not None]
    if len(runs) < len(parts) or sum(run.stop - run.start for run in runs) > MAX_RUN:
        return None
    return [n for run in runs for n in run]


def _within(cell: Cell, type_: Type) -> list[Number]:
    """A few members, the simplest first."""
    centre = cell.simplest()
    if cell.is_point:
        return [centre]
    steps = _NUMBERS if type_ is INT else (*_NUMBERS[:3], *_FRACTIONS, *_NUMBERS[3:])
    points = [start + step for step in steps for start in (centre, cell.low, cell.high) if start is not None]
    inside = [p for p in points if (cell.low is None or cell.low < p) and (cell.high is None or p < cell.high)]
    if type_ is INT:
        return list(dict.fromkeys(int(p.numerator) for p in inside if p.denominator == 1))
    return list(dict.fromkeys(inside))


def _samples(world: Context, parts: Sequence[Cell], type_: Type) -> list[Number]:
    each = (24 if world.thorough else 4) // min(len(parts), 4)
    return [point for cell in parts for point in _within(cell, type_)[:each]]


def is_finite(world: Context, domain: Value) -> bool:
    """Raises Unknown."""
    if isinstance(domain, Described) and (domain.among is not None or not world.is_infinite(domain.element)):
        return True
    return _members(world, domain) is not None


def members(world: Context, domain: Value) -> Sequence[Value]:
    found = _members(world, domain)
    if found is None:
        raise Unknown
    return found


def _members(world: Context, domain: Value) -> Sequence[Value] | None:
    """None for a set that is found to be infinite."""
    if isinstance(domain, FiniteSet):
        return domain.members
    if not isinstance(domain, Described):
        raise Unknown
    if domain.among is not None:
        return [x for x, inside in domain.among if world.decide(inside)]
    if world.is_infinite(domain.element) and (not domain.test or domain.excluded is not None):
        return None
    candidates = _candidates(world, domain.element, lambda x: domain.passes(world, x))
    if candidates is None:
        return None
    world.budget.spend(len(candidates))
    return [x for x in candidates if world.decide(domain.passes(world, x))]


def _candidates(world: Context, type_: Type, test: Body) -> Sequence[Value] | None:
    """Values among which are all that pass the test; None if infinitely many pass it."""
    whole = world.universe(type_)
    if isinstance(whole, FiniteSet):
        return whole.members
    if type_.kind == "Var":
        return _candidates(world, whole.element, test)
    if type_.kind == "Pair":
        return _candidate_pairs(world, type_, test)
    if not is_number(type_):
        raise Unknown
    x = world.fresh_symbol(type_.kind)
    formula = world.explore(lambda: test(x), boolean=True)
    if type(formula) is Expr and (formula.symbols - x.symbols or sum(1 for _ in nodes(formula)) > 2000):
        raise Unknown
    possible = [(cell, truth) for cell, truth in cells(formula, x, world.budget) if truth is not False]
    if any(
        truth is True and (cell.integers() is None if type_ is INT else not cell.is_point) for cell, truth in possible
    ):
        return None
    listing = _listing([cell for cell, _ in possible], type_)
    if listing is None:
        raise Unknown
    return listing


def _candidate_pairs(world: Context, type_: Type, test: Body) -> Sequence[Value] | None:
    first, second = type_.args
    lefts = _candidates(world, first, lambda x: negate(_check_type(world, second, lambda y: negate(test((x, y))))[0]))
    pairs: list[Value] = []
    for left in lefts or ():
        rights = _candidates(world, second, lambda y, x=left: test((x, y)))  # type: ignore[misc]
        if rights is None:
            return None
        pairs += product([left], rights)
    return None if lefts is None else pairs
