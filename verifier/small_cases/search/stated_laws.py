"""Meeting hypotheses such as `X ~ normal(mu, v)`, which no drawn value would: the outcome is the draw itself."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from msgspec import Struct

from verifier.logic.forms import apply, fresh
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import INT, Type, is_number, pair
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.choices import Choices
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show, show_type
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.probability import MAX_STAGES, product_of
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import choose, compare
from verifier.small_cases.evaluation.values import Described, Rule, Table, coordinates
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.requirements import natural_domains, types_of

_LETTERS = "xyz"


class StatedLaw(Struct, frozen=True):
    """The variable has this law under the distribution `space`; or each of its entries has, for the indices."""

    space: Term
    variable: Term
    law: Term  # with indices, a function of the index
    indices: Term | None = None


@cache
def stated_law(formula: Term) -> StatedLaw | None:
    """If it says that of variables on an arbitrary type."""
    indices, index = None, fresh(INT, formula, name="i")
    if formula.op == "forall" and formula.args[0].type.args[0] is INT:
        indices, formula = formula.args[0], apply(formula.args[1], index)
    if formula.op != "eq" or formula.args[0].op != "law":
        return None
    (space, variable), law = formula.args[0].args, formula.args[1]
    outcomes = space.type.args[0]
    if space.op != "var" or outcomes.kind != "Var" or outcomes in types_of(law) or not is_number(variable.type.args[1]):
        return None
    if indices is None:
        return StatedLaw(space, variable, law) if variable.op == "var" else None
    outcome = fresh(outcomes, formula, name="s")
    entry = apply(variable, outcome)
    head = entry.args[0] if entry.op == "app" else entry
    if head.op == "app" and (head.args[1], entry.args[1]) == (outcome, index):
        head = head.args[0]
    elif entry.op != "app" or entry.args[1] is not make("pair", index, outcome):
        return None
    return StatedLaw(space, head, abstract(index, law), indices) if head.op == "var" else None


def _entries(world: World, stated: StatedLaw) -> Sequence[tuple[int | None, Value]]:
    """Each index with its law. None stands for every index, or for none."""
    law = world.value(stated.law)
    if stated.indices is None:
        return [(None, law)]
    with suppress(Unknown):
        if 0 < len(indices := world.members(world.value(stated.indices))) <= MAX_STAGES:
            return [(index, law.at(world, index)) for index in indices]
    return [(None, law.at(world, 1))]


def with_stated_laws(
    case: Case, failing: StatedLaw, requirements: Sequence[Term], budget: Budget, rng: RandomNumbers
) -> Case | None:
    """The variables are independent draws, or at times all one draw. Raises Unknown."""
    space, world = failing.space, case.world(budget, thorough=True)
    outcomes = space.type.args[0]
    stated = {found.variable: found for each in requirements if (found := stated_law(each)) and found.space is space}
    stale = [var for var in case.values if outcomes in types_of(var) and var is not space and var not in stated]
    entries = [(each, index, law) for each in stated.values() for index, law in _entries(world, each)]
    kinds = [(each.law.type.args[1] if each.indices else each.law.type) for each, _, _ in entries]
    count = 1 if len(set(kinds)) == 1 and (len(entries) > MAX_STAGES or rng.chance(0.4)) else len(entries)
    if count > MAX_STAGES or any(var not in case.drawn for var in stale):
        return None
    points, letters = _tupled([kind.args[0] for kind in kinds[:count]]), _LETTERS[:count]
    pattern = f"({', '.join(letters)})" if count > 1 else letters
    texts = [_shown(world, entries[place][2], kinds[place]) for place in range(count)]
    draws = ", ".join(f"{letter} ~ {text}" for letter, text in zip(letters, texts, strict=True))
    values = {space: product_of(world, [law for _, _, law in entries[:count]])}
    written: dict[Term | Type, str] = {outcomes: show_type(points)}
    written[space] = f"law[{draws}]({pattern})" if count > 1 else texts[0]
    for variable, each in stated.items():
        places = {index: place % count for place, (owner, index, _) in enumerate(entries) if owner is each}
        is_natural = any(natural_domains(other) for other in requirements if other.variables == {variable.data})
        values[variable] = _reader(each, places, count, is_natural=is_natural)
        written[variable] = _reader_text(each, places, pattern, show_type(points), "Nat" if is_natural else "Int")
    kept = case.keeping([var for var in case.values if outcomes not in types_of(var)])
    moved = Case(
        {**case.carriers, outcomes: Described(points)},
        {**kept.values, **values},
        kept.drawn,
        {**kept.written, **written},
        passed={formula for formula in kept.passed if outcomes not in types_of(formula)},
    )
    return moved.rebuilt({var: Choices(case.drawn[var].choices.naturals) for var in stale}, budget, rng)


def _reader(stated: StatedLaw, places: dict[int | None, int], count: int, *, is_natural: bool) -> Rule:
    """The variable, which reads its draws off the outcome."""
    domain = stated.variable.type.args[0]

    def entry(world: Surroundings, index: Number, outcome: Value) -> Number:
        draws = [coordinates(outcome, count)[place] for place in places.values()]
        found = draws[0] if None in places else Table(INT, list(places), draws, draws[-1]).at(world, index)
        return choose(compare("lt", index, 0), 0, found) if is_natural else found

    if stated.indices is None:
        return Rule(domain, lambda _, outcome: coordinates(outcome, count)[places[None]])
    if domain.kind == "Pair":
        return Rule(domain, lambda world, z: entry(world, *z))
    return Rule(domain, lambda _, outcome: Rule(INT, lambda world, index: entry(world, index, outcome)))


def _reader_text(stated: StatedLaw, places: dict[int | None, int], pattern: str, points: str, counter: str) -> str:
    *first, (_, last) = places.items()
    body = "".join(f"if i = {index} then {_LETTERS[place]} else " for index, place in first if place != last)
    body += _LETTERS[last]
    if stated.variable.type.args[0].kind == "Pair":
        return f"fun (i, {pattern}) in ({counter}, {points}): {body}"
    return f"fun {pattern} in {points}: {f'fun i in {counter}: ' if stated.indices else ''}{body}"


def _shown(world: World, law: Value, type_: Type) -> str:
    with suppress(Unknown):
        return show(world, law, type_)
    return "…"


def _tupled(types: Sequence[Type]) -> Type:
    return pair(types[0], _tupled(types[1:])) if len(types) > 1 else types[0]
