"""Finds the results that would close an open step if it cited them. Nothing here bears on a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import log, sqrt

from verifier.logic.items import Given, Item, Reference
from verifier.logic.terms import Term, free_variables, subterms
from verifier.logic.types import Type, type_variables
from verifier.proofs.outcome import Obligation, StepOutcome

MOST_TRIED = 6
MOST_NAMED = 2
BUDGET = 300  # for one trial, in small z3 queries

Shape = tuple[str, ...]
_PLAIN = {"var": "_", "bound": "_", "app": "_", "at": "_", "fst": "_", "snd": "_", "lt": "le"}


@cache
def _shapes(term: Term) -> frozenset[Shape]:
    """Each operator, alone and above each of its arguments. What a given could stand for is a blank."""

    def head(part: Term) -> str:
        return head(part.args[0]) if part.op == "lam" else _PLAIN.get(part.op, part.op)

    parts = [part for part in subterms(term) if part.op != "lam" and head(part) != "_"]
    below = {(head(part), head(arg)) for part in parts for arg in part.args if head(arg) != "_"}
    return frozenset(below | {(head(part),) for part in parts})


class Ranking:
    """Orders results by how much their conclusions look like a claim. A rare shape counts for more."""

    def __init__(self, results: Sequence[Item]) -> None:
        self._results = results
        counts = Counter(shape for result in results for shape in _shapes(result.shows.term))
        self._weights = {shape: log(len(results) / count) for shape, count in counts.items()}

    def _weight(self, shapes: frozenset[Shape]) -> float:
        return sum(self._weights.get(shape, 0) for shape in sorted(shapes))

    def best(self, claim: Term) -> list[Item]:
        wanted = _shapes(claim)

        def likeness(result: Item) -> float:
            offered = _shapes(result.shows.term)
            return self._weight(offered & wanted) / sqrt(1 + self._weight(offered))

        ranked = sorted(self._results, key=likeness, reverse=True)[:MOST_TRIED]
        return [result for result in ranked if likeness(result) > likeness(ranked[0]) / 2]


def closing_results(step: StepOutcome, open_: Sequence[Obligation], ranking: Ranking) -> list[Item]:
    """Each of them, cited beside the step's own reasons, proves everything that the step left open."""
    if not open_ or step.hole:
        return []

    def closes(result: Item, duty: Obligation) -> bool:
        reference = Reference(result.name, step.span, None, result, {}, dict(_namesakes(result, duty)), ())
        return duty.retry is not None and duty.retry(reference, BUDGET)

    found = (result for result in ranking.best(open_[-1].claim) if all(closes(result, duty) for duty in open_))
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
