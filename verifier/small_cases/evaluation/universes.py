"""The set of all values of a type, given a set for each type variable."""

from collections.abc import Mapping, Sequence
from itertools import product

from verifier.logic.types import BOOL, Type, is_number
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.values import Described, Discrete, FiniteSet, Rule, Table, finite_set

Carriers = Mapping[Type, FiniteSet | Described]  # one that is Described is all the integers, reals or pairs
LISTED = 1024  # a finite type with more values is described and not listed
_VAST = 2**64


def count(type_: Type, carriers: Carriers) -> int | None:
    """None for an infinite type. Counts past 2^64 are cut off there."""
    if type_.kind == "Var":
        carrier = carriers[type_]
        return len(carrier.members) if isinstance(carrier, FiniteSet) else None
    if type_ is BOOL:
        return 2
    if is_number(type_) or type_.kind == "Seq":
        return None
    sizes = [count(arg, carriers) for arg in type_.args]
    first, last = sizes[0], sizes[-1]
    if type_.kind in ("Fun", "Dist") and last == 1:
        return 1
    if first is None or last is None or type_.kind == "Dist":
        return None
    if type_.kind == "Pair":
        return min(first * last, _VAST)
    return min(int((2 if type_.kind == "Set" else last) ** min(first, 64)), _VAST)


def universe(world: Surroundings, type_: Type, carriers: Carriers) -> FiniteSet | Described:
    if type_.kind == "Var":
        return carriers[type_]
    size = count(type_, carriers)
    if size is None or size > LISTED:
        return Described(type_)
    world.budget.spend(3 * size)
    if type_ is BOOL:
        return FiniteSet((False, True))
    if size == 1:
        return FiniteSet([world.default(type_)])
    parts = [world.members(world.universe(arg)) for arg in type_.args]
    if type_.kind == "Pair":
        return FiniteSet(product(*parts))
    if type_.kind == "Set":
        return power_set(world, parts[0])
    rows = product(parts[1], repeat=len(parts[0]))
    return FiniteSet(Table(type_.args[0], parts[0], row, row[-1]) for row in rows)


def power_set(world: Surroundings, members: Sequence[Value]) -> FiniteSet:
    if len(members) > 20:
        raise Unknown
    world.budget.spend(4 << len(members))
    subsets: list[tuple[Value, ...]] = [()]
    for member in members:
        subsets += [(*subset, member) for subset in subsets]
    return FiniteSet(map(FiniteSet, subsets))


def default(world: Surroundings, type_: Type, carriers: Carriers) -> Value:
    """No axiom says which value `default` is, so a case is free to fix one."""
    if type_.kind == "Var":
        carrier = carriers[type_]
        if isinstance(carrier, FiniteSet):
            # An instance is written at the members' own type, so it has that type's default where it can.
            return next(filter(_is_blank, carrier.members), carrier.members[0])
        return world.default(carrier.element)
    if not type_.args:
        return False if type_ is BOOL else 0
    if type_.kind in ("Set", "Seq"):
        return FiniteSet(()) if type_.kind == "Set" else ()
    last = world.default(type_.args[-1])
    if type_.kind == "Pair":
        return world.default(type_.args[0]), last
    return Discrete([(last, 1)]) if type_.kind == "Dist" else Table(type_.args[0], (), (), last)


def _is_blank(value: Value) -> bool:
    return all(map(_is_blank, value)) if isinstance(value, tuple) else value in (0, FiniteSet(()))


class Misfit(Unknown):
    """The value is not one of the type's."""


def conform(world: Surroundings, value: Value, type_: Type) -> Value:
    """The value as one of the type, in which each type variable means its carrier only."""
    if type_.kind == "Var":
        if not world.decide(world.universe(type_).contains(world, value)):
            raise Misfit
        return value
    if not type_.args:
        return value
    inner = type_.args[-1]
    if type_.kind == "Pair":
        return conform(world, value[0], type_.args[0]), conform(world, value[1], inner)
    if type_.kind == "Seq":
        return tuple(conform(world, entry, inner) for entry in value)
    if type_.kind == "Fun":
        return _conform_function(world, value, type_.args[0], inner)
    if isinstance(value, Discrete):
        return Discrete([(conform(world, point, inner), weight) for point, weight in value.atoms])
    if isinstance(value, FiniteSet):
        return finite_set(world, [conform(world, member, inner) for member in value.members])
    if not _mentions_variable(inner):
        return value
    if not isinstance(value, Described):
        raise Unknown
    whole = world.universe(inner)
    if isinstance(whole, FiniteSet):
        return FiniteSet(x for x in whole.members if world.decide(value.passes(world, x)))
    return Described(inner, value.passes)


def _conform_function(world: Surroundings, function: Value, domain: Type, result: Type) -> Value:
    arguments = world.universe(domain)

    def at(w: Surroundings, x: Value) -> Value:
        try:
            return conform(w, function.at(w, x), result)
        except Misfit:  # a function on Nat, at a negative argument
            return w.default(result)

    if not isinstance(arguments, FiniteSet):
        return Rule(domain, at)
    results = [conform(world, function.at(world, x), result) for x in arguments.members]
    return Table(domain, arguments.members, results, results[-1])


def _mentions_variable(type_: Type) -> bool:
    return type_.kind == "Var" or any(map(_mentions_variable, type_.args))
