"""A short list of values for each variable, for hypotheses about all vectors or all real numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from flint import fmpq
from msgspec import Struct

from verifier.logic.space import CHANCE
from verifier.logic.terms import Term
from verifier.logic.types import INT, REAL, Type
from verifier.small_cases.evaluation.choices import Choices
from verifier.small_cases.evaluation.definitions import BY_MEANING
from verifier.small_cases.evaluation.objectives import (
    MAPS,
    OBJECTIVES,
    REGIONS,
    Layout,
    Maker,
    Objective,
    is_vector,
    layout_of,
)
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.universes import Carriers
from verifier.small_cases.search.case import Case, Drawn, size_of
from verifier.small_cases.search.case_repair import Effort
from verifier.small_cases.search.martingales import NOISE, follows_the_past, tossed
from verifier.small_cases.search.requirements import REST, Requirements, variables_of

# In order, and closed under reciprocals, so that a step of 1 / L is there for each L.
_REALS = (-1, 0, *(fmpq(1, n) for n in (10, 4, 3, 2)), fmpq(2, 3), 1, fmpq(3, 2), 2, 3, 4, 10, 100)
_INTEGERS = (0, 1, 2, 3, 4, 9, 16, 36)
_FILLINGS = (1, 0, -1, 2, fmpq(1, 2), 4, fmpq(1, 4), 10, -4, 40)
# The values at 1, 2 and 3. The first is also taken at 0, and the last from there on.
_SEQUENCES = (
    *((1, 0, 0), (0, 1, 1), (1, -1, 1), (-1, 1, -1)),
    *((1, fmpq(1, 2), fmpq(1, 3)), (2, fmpq(1, 10), fmpq(1, 10)), (fmpq(1, 2), 1, 2)),
)
_DRAWS, _MATRICES = 6, 30
_SLOPES = ("foundation.gradient", "foundation.differentiable_at")


class Candidate(Struct, frozen=True, eq=False):
    value: Value
    drawn: Drawn | None = None
    text: str | None = None  # of one that was not drawn
    objective: Objective | None = None  # what it is, or is the gradient of
    is_gradient: bool = False


@cache
def spaces_in(formula: Term) -> frozenset[Type]:
    """The line and the types of vectors, where it says something of all their points."""
    is_evaluated = formula.op == "defined" and formula.data in BY_MEANING  # its body is never looked at
    found = frozenset[Type]().union(*map(spaces_in, formula.args[is_evaluated:]))
    if formula.op == "forall" and formula.args[0].op not in ("single", "union", "image"):
        space = formula.args[0].type.args[0]
    elif formula.op in ("deriv", "differentiable") or formula.data in _SLOPES:
        space = formula.args[-1].type
    else:
        return found
    return found | {space} if space is REAL or is_vector(space) else found


def _layout(type_: Type) -> Layout | None:
    if type_.kind == "Set" and (type_.args[0] is REAL or is_vector(type_.args[0])):
        return Layout((), type_.args[0], type_, (), None)
    return layout_of(type_)


def from_the_textbook(problem: Requirements) -> list[Term]:
    """The functions and sets that a formula speaks of at all points, where a table would hardly do."""
    formulas = [each for each in (*problem.requirements, problem.claim) if spaces_in(each)]
    spoken_of = {var for each in formulas for var in variables_of(each)}
    return [var for var in problem.variables if var in spoken_of and _layout(var.type)]


def textbook_values(var: Term, problem: Requirements, carriers: Carriers) -> list[Candidate]:
    if not (layout := _layout(var.type)):
        return []
    maker, found = Maker(layout, problem.naturals(var)), []
    if var.type.kind == "Set":
        return [Candidate(members, text=text) for members, text in map(maker.region, REGIONS)]
    dimension = 1 if layout.space is REAL else size_of(carriers[layout.space.args[0]])
    suitable = [each for each in OBJECTIVES if maker.suits(each, dimension)]
    if layout.result is REAL:
        found += [Candidate(f := maker.objective(each), None, f.text, each) for each in suitable]
    if layout.result is layout.space:
        found += [Candidate(f := maker.map(each), None, f.text) for each in MAPS]
        found += [Candidate(f := maker.gradient(each), None, f.text, each, is_gradient=True) for each in suitable]
    return found


def plain_values(var: Term, problem: Requirements, carriers: Carriers, effort: Effort) -> list[Candidate]:
    """Numbers in order. For another type, values that are constant throughout, and then drawn ones."""
    own = [each for each in problem.requirements if variables_of(each) == (var,) and not spaces_in(each)]
    found = {}
    for case in _cases(var, problem, Case(carriers), own, effort):
        found[case.signature([var], ())] = Candidate(case.values[var], case.drawn[var])
    return list(found.values())


def _cases(var: Term, problem: Requirements, empty: Case, own: Sequence[Term], effort: Effort) -> Iterator[Case]:
    naturals, budget = problem.naturals(var), effort.budget
    plainest = empty.rebuilt({var: Choices(naturals)}, budget)
    if follows_the_past(problem):
        yield from tossed(var, problem, empty, budget)
        if var is CHANCE or var.data.endswith(NOISE):  # a fair coin, or no noise
            yield plainest
            return
    for filling in {REAL: _REALS, INT: _INTEGERS}.get(var.type, _FILLINGS):
        kinds = ("real", "int") if type(filling) is int else ("real",)
        yield plainest.changed(dict.fromkeys(plainest.slots([var], kinds), filling), budget)
    if var.type.kind == "Fun" and var.type.args[0] is INT and not var.data.endswith(REST):
        listed = empty.rebuilt({var: Choices(naturals, keys={(): range(3)})}, budget)
        places: dict[Hashable, int] = {("key", 0): 0, ("key", 1): 0, ("key", 2): 1}
        for values in _SEQUENCES:
            numbers = {slot: values[places.get(slot[1][0], 2)] for slot in listed.slots([var], ("real",))}
            yield listed.changed(numbers, budget)
    is_matrix = var.type.kind == "Fun" and var.type.args[0].kind == "Pair" and len(plainest.slots([var])) == 4
    for seed in range(0 if var.type in (REAL, INT) else _MATRICES if is_matrix else _DRAWS):
        rng, case = RandomNumbers(seed + len(problem.variables) * problem.variables.index(var), 2), None
        with effort.attempt():
            case = empty.rebuilt({var: Choices(naturals)}, budget, rng)
        if case := case and Effort(budget, 2000, thorough=False).met(case, own, rng, 3):
            yield case
