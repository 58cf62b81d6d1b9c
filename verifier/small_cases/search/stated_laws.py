"""Meeting hypotheses such as `X ~ normal(mu, v)`, which no drawn value would: the outcome is the draw itself."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verifier.logic.terms import Term
from verifier.logic.types import Type, is_number, pair
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.choices import Choices
from verifier.small_cases.evaluation.notation import show, show_type
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.probability import MAX_STAGES, product_of
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.values import Described, coordinate
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.requirements import types_of

_LETTERS = "xyz"


def stated_law(formula: Term) -> tuple[Term, Term, Term] | None:
    """D, X and L, if it says that the law of X under D is L, where D and X are variables on an arbitrary type."""
    if formula.op != "eq" or formula.args[0].op != "law":
        return None
    (space, variable), law = formula.args[0].args, formula.args[1]
    is_free = space.op == variable.op == "var" and law.variables.isdisjoint({space.data, variable.data})
    on_any_type = is_free and space.type.args[0].kind == "Var" and space.type.args[0] not in types_of(law)
    return (space, variable, law) if on_any_type and is_number(variable.type.args[1]) else None


def with_stated_laws(
    case: Case, failing: Term, requirements: Sequence[Term], budget: Budget, rng: RandomNumbers
) -> Case | None:
    """The variables are independent draws, or at times all one draw. Raises Unknown."""
    space = failing.args[0].args[0]
    outcomes = space.type.args[0]
    laws = {found[1]: found[2] for each in requirements if (found := stated_law(each)) and found[0] is space}
    stale = [var for var in case.values if outcomes in types_of(var) and var is not space and var not in laws]
    if len(laws) > MAX_STAGES or any(var not in case.drawn for var in stale):
        return None
    world = case.world(budget, thorough=True)
    drawn = list(laws.values())[: 1 if rng.chance(0.4) else None]
    if any(law.type.args[0] is not drawn[0].type.args[0] for law in laws.values()):
        drawn = list(laws.values())
    factors = [world.value(law) for law in drawn]
    points = _tupled([law.type.args[0] for law in drawn])
    texts = ["…"] * len(drawn)
    with suppress(Unknown):
        texts = [show(world, factor, law.type) for factor, law in zip(factors, drawn, strict=True)]
    letters = _LETTERS[: len(drawn)]
    pattern = f"({', '.join(letters)})" if len(drawn) > 1 else letters
    draws = ", ".join(f"{letter} ~ {text}" for letter, text in zip(letters, texts, strict=True))
    values = {space: product_of(world, factors)}
    written: dict[Term | Type, str] = {outcomes: show_type(points)}
    written[space] = f"law[{draws}]({pattern})" if len(drawn) > 1 else texts[0]
    for position, variable in enumerate(laws):
        index = position % len(drawn)
        values[variable] = coordinate(outcomes, index, len(drawn))
        written[variable] = f"fun {pattern} in {show_type(points)}: {letters[index]}"
    kept = case.keeping([var for var in case.values if outcomes not in types_of(var)])
    moved = Case(
        {**case.carriers, outcomes: Described(points)},
        {**kept.values, **values},
        kept.drawn,
        {**kept.written, **written},
        passed={formula for formula in kept.passed if outcomes not in types_of(formula)},
    )
    return moved.rebuilt({var: Choices(case.drawn[var].choices.naturals) for var in stale}, budget, rng)


def _tupled(types: Sequence[Type]) -> Type:
    return pair(types[0], _tupled(types[1:])) if len(types) > 1 else types[0]
