"""Finds the results that would close an open step if it cited them. Nothing here bears on a verdict."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from verifier.logic.items import Given, Item, Reference
from verifier.logic.terms import Term, free_variables
from verifier.logic.types import Type, type_variables
from verifier.proofs.outcome import Obligation, StepOutcome

MOST_NAMED = 2
BUDGET = 300  # for one trial, in small z3 queries


def closing_results(
    step: StepOutcome, open_: Sequence[Obligation], likeliest: Callable[[Term], list[Item]]
) -> list[Item]:
    """Each of them, cited beside the step's own reasons, proves everything that the step left open."""
    if not open_ or step.hole:
        return []

    def closes(result: Item, duty: Obligation) -> bool:
        reference = Reference(result.name, step.span, None, result, {}, dict(_namesakes(result, duty)), ())
        return duty.retry is not None and duty.retry(reference, BUDGET)

    found = (result for result in likeliest(open_[-1].claim) if all(closes(result, duty) for duty in open_))
    return list(islice(found, MOST_NAMED))


def _namesakes(result: Item, duty: Obligation) -> Iterator[tuple[str, Term | Type]]:
    """The variables in scope that have the names of the result's givens, as a written citation would find them."""
    variables = free_variables([*duty.assumptions, duty.claim])
    terms = {var.data.partition("#")[0]: var for var in variables}
    types = {each.name.partition("#")[0]: each for var in variables for each in type_variables(var.type)}
    for given in result.header:
        if isinstance(given, Given):
            namesake = (terms if isinstance(given.variable, Term) else types).get(given.name)
            if namesake:
                yield given.name, namesake
