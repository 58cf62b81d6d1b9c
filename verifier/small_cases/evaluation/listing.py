"""The members of a set that is given by a test, where they can be found."""

from collections.abc import Sequence
from itertools import product

from verifier.logic.types import INT, Type, is_number
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.piecewise_linear import cells, listing_of
from verifier.small_cases.evaluation.quantifiers import Body, check_type, lengths_where
from verifier.small_cases.evaluation.solver import solve
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, compare, every, negate, some
from verifier.small_cases.evaluation.values import Described, FiniteSet, Opaque

_REACHES = (16, 1024)


def is_finite(world: Surroundings, domain: Value) -> bool:
    """Raises Unknown."""
    if isinstance(domain, Described) and (domain.among is not None or not world.is_infinite(domain.element)):
        return True
    return _members(world, domain) is not None


def members(world: Surroundings, domain: Value) -> Sequence[Value]:
    found = _members(world, domain)
    if found is None:
        raise Unknown
    return found


def _members(world: Surroundings, domain: Value) -> Sequence[Value] | None:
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


def _candidates(world: Surroundings, type_: Type, test: Body) -> Sequence[Value] | None:
    """Values among which are all that pass the test; None if infinitely many pass it."""
    whole = world.universe(type_)
    if isinstance(whole, FiniteSet):
        return whole.members
    if type_.kind == "Var":
        return _candidates(world, whole.element, test)
    if type_.kind == "Pair":
        return _candidate_pairs(world, type_, test)
    if type_.kind == "Seq":
        return _candidate_sequences(world, type_.args[0], test)
    if not is_number(type_):
        raise Unknown
    x = world.fresh_symbol(type_.kind)
    formula = world.explore(lambda: test(x), boolean=True)
    if type(formula) is Expr and (formula.symbols - x.symbols):
        raise Unknown
    possible = [(cell, truth) for cell, truth in cells(formula, x, world.budget) if truth is not False]
    if any(
        truth is True and (cell.integers() is None if type_ is INT else not cell.is_point) for cell, truth in possible
    ):
        return None
    listing = listing_of([cell for cell, _ in possible], type_)
    if listing is None and type_ is INT and world.thorough and formula.symbols:
        return _by_solver(world, formula, x)
    if listing is None:
        raise Unknown
    return listing


def _by_solver(world: Surroundings, formula: Expr, x: Expr) -> Sequence[int] | None:
    """For a test that the cells of the line leave open, such as `x^2 < 50` or `exists j in Nat: x + j = 3`."""
    for reach in _REACHES:
        beyond = compare("lt", reach, x), compare("lt", x, -reach)
        if solve(every((some(beyond), formula)), world.budget).impossible:
            return range(-reach, reach + 1)
    if any(solve(every((side, negate(formula))), world.budget).impossible for side in beyond):
        return None
    raise Unknown


def _candidate_sequences(world: Surroundings, entry: Type, test: Body) -> Sequence[Value]:
    anything = Opaque(world.fresh_symbol("Bool").args[0])
    lengths = lengths_where(world, anything, world.explore(lambda: test(anything), boolean=True))
    if lengths is None:
        raise Unknown
    entries = members(world, world.universe(entry))
    world.budget.spend(sum(len(entries) ** length for length in lengths))
    return [sequence for length in lengths for sequence in product(entries, repeat=length)]


def _candidate_pairs(world: Surroundings, type_: Type, test: Body) -> Sequence[Value] | None:
    first, second = type_.args
    lefts = _candidates(world, first, lambda x: negate(check_type(world, second, lambda y: negate(test((x, y))))[0]))
    pairs: list[Value] = []
    for left in lefts or ():
        rights = _candidates(world, second, lambda y, x=left: test((x, y)))  # type: ignore[misc]
        if rights is None:
            return None
        pairs += product([left], rights)
    return None if lefts is None else pairs
