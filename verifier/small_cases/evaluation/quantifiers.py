"""The truth of `forall`.

Over an infinite set, `forall` is false only at a value where the body evaluates to false. It is true only if the body,
written out in symbols, is true on every cell of the line or has no counterexample by z3.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice

from flint import fmpq

from verifier.logic.types import INT, Type, is_number
from verifier.small_cases.analysis.series import holds_throughout
from verifier.small_cases.evaluation.choices import SORTS, Builder, Choices
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.piecewise_linear import Cell, cells, listing_of
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.solver import Answer, solve
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import (
    Expr,
    Truth,
    bind,
    compare,
    every,
    negate,
    nodes,
    quantify,
    some,
    unspecified,
)
from verifier.small_cases.evaluation.values import Described, FiniteSet, Opaque

Body = Callable[[Value], Truth]
Finding = tuple[Truth, Value]  # the truth of the `forall`; and if it is False, a value at which the body is
MAX_COORDINATES = 8
MAX_LENGTH = 16
_NUMBERS = (0, 1, -1, 2, -2, 3, 4, 5, 10, -10, 6, 7, 8, -3, 100, -100)
_FRACTIONS = (fmpq(1, 2), fmpq(-1, 2), fmpq(1, 10), fmpq(1, 1000), fmpq(-1, 1000), fmpq(3, 2), fmpq(1, 10**9))


def check_all(world: Surroundings, domain: Value, body: Body) -> Finding:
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

    return check_type(world, domain.element, guarded)


def _check_each(values: Iterable[Value], body: Body) -> Finding:
    return _combined((body(x), x) for x in values)


def _combined(findings: Iterable[Finding]) -> Finding:
    undecided = []
    for truth, x in findings:
        if truth is False:
            return False, x
        if truth is not True:
            undecided.append(truth)
    return every(undecided), None


def check_type(world: Surroundings, type_: Type, body: Body) -> Finding:
    whole = world.universe(type_)
    if not isinstance(whole, Described) or type_.kind == "Var":
        return check_all(world, whole, body)
    if is_number(type_):
        return _check_numbers(world, type_, body)
    if type_.kind == "Pair":
        first, second = type_.args
        truth, x = check_type(world, first, lambda x: check_type(world, second, lambda y: body((x, y)))[0])
        return truth, ((x, check_type(world, second, lambda y: body((x, y)))[1]) if truth is False else None)
    if world.thorough and type_.kind == "Fun" and _is_vector(world, type_):
        return _check_vectors(world, type_, body)
    anything = Opaque(world.fresh_symbol("Bool").args[0])
    formula = world.explore(lambda: body(anything), boolean=True)
    if formula is True:
        return True, None
    if type_.kind == "Seq" and (lengths := lengths_where(world, anything, negate(formula))) is not None:
        findings = (_check_sequences(world, type_.args[0], length, body, ()) for length in lengths)
        return _combined(findings)
    if world.thorough and _is_vector(world, type_):
        return _check_vectors(world, type_, body)
    return _refuted_by(_drawn(world, type_), body)


def lengths_where(world: Surroundings, sequence: Opaque, formula: Truth) -> list[int] | None:
    """The lengths of the sequence at which the formula may be true, if they are few."""
    possible = cells(every((compare("le", 0, sequence.length), formula)), sequence.length, world.budget)
    lengths = listing_of([cell for cell, truth in possible if truth is not False], INT)
    return lengths if lengths is None or max(lengths, default=0) <= MAX_LENGTH else None


def _check_sequences(world: Surroundings, entry: Type, length: int, body: Body, start: tuple[Value, ...]) -> Finding:
    """Over the sequences of one length that begin with `start`."""
    if len(start) == length:
        world.budget.spend(length)
        return _check_each([start], body)

    def rest(x: Value) -> Finding:
        return _check_sequences(world, entry, length, body, (*start, x))

    truth, x = check_type(world, entry, lambda x: rest(x)[0])
    return rest(x) if truth is False else (truth, None)


def _is_vector(world: Surroundings, type_: Type) -> bool:
    """Whether a fixed list of numbers gives every value of the type."""
    if type_.kind not in ("Fun", "Dist"):
        return is_number(type_)
    points = world.universe(type_.args[0])
    few = isinstance(points, FiniteSet) and len(points.members) <= MAX_COORDINATES
    return few and (type_.kind == "Dist" or _is_vector(world, type_.args[1]))


def _check_vectors(world: Surroundings, type_: Type, body: Body) -> Finding:
    builder = Builder(world, Choices(), None, lambda at, kind: world.fresh_symbol(SORTS[kind], at))
    vector = builder.build(type_)
    formula = some((negate(every(builder.conditions)), world.explore(lambda: body(vector), boolean=True)))
    symbols = {at: world.fresh_symbol(SORTS[kind], at) for at, kind in builder.kinds.items()}
    if formula is True:
        return True, None
    if type(formula) is Expr and formula.symbols - {each.args[0] for each in symbols.values()}:
        return reduce(lambda rest, each: quantify(each, rest), symbols.values(), formula), None
    # With a quantifier inside, each draw may cost a call to z3, so the whole formula goes first.
    nested = type(formula) is Expr and formula.quantified
    if not nested and (finding := _refuted_by(_drawn(world, type_), body))[0] is False:
        return finding
    answer = solve(negate(formula), world.budget) if type(formula) is Expr and formula.symbols else Answer()
    if answer.impossible:
        return True, None
    suggested = {at: (answer.values or {}).get(each.args[0], 0) for at, each in symbols.items()}
    tried = [Builder(world, Choices((), suggested), None).build(type_)]
    return _refuted_by([*tried, *islice(_drawn(world, type_), 2 * nested)], body)


def _refuted_by(values: Iterable[Value], body: Body) -> Finding:
    for x in values:
        with suppress(Unknown):
            if body(x) is False:
                return False, x
    return unspecified(True), None


def _drawn(world: Surroundings, type_: Type) -> Iterator[Value]:
    rng = RandomNumbers(0, 1)
    for turn in range(24 if world.thorough and not world.provisos else 3):
        rng.scale = 1 + turn // 8
        rng.new_palette()
        with suppress(Unknown):
            yield Builder(world, Choices(), rng if turn else None).build(type_)


def _check_numbers(world: Surroundings, type_: Type, body: Body) -> Finding:
    x = world.fresh_symbol(type_.kind)
    formula = world.explore(lambda: body(x), boolean=True)
    if formula is True or (type(formula) is Expr and formula.symbols - x.symbols):
        return quantify(x, formula), None
    doubtful = [(cell, truth) for cell, truth in cells(formula, x, world.budget) if truth is not True]
    listing = listing_of([cell for cell, _ in doubtful], type_)
    if listing is not None:
        return _check_each(listing, body)
    certain = sorted(
        (p for cell, truth in doubtful if truth is False for p in _within(cell, type_)[:1]), key=_plainness
    )
    samples = [*certain, *_samples(world, [cell for cell, _ in doubtful], type_)]
    if not certain and (world.has_formulas or any(node.op == "bind" for node in nodes(formula))):
        if (finding := _refuted_by(samples[:4], body))[0] is False:
            return finding
        if bind(holds_throughout, x, (True, formula), world.budget, boolean=True) is True:
            return True, None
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


def _samples(world: Surroundings, parts: Sequence[Cell], type_: Type) -> list[Number]:
    each = (24 if world.thorough else 4) // min(len(parts), 4)
    return [point for cell in parts for point in _within(cell, type_)[:each]]
