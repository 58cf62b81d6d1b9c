"""Tail bounds whose exponent is too good hold for small samples, and fail for large ones."""

from collections.abc import Iterable, Iterator
from itertools import product

from flint import fmpq

from verifier.logic.terms import Term, subterms
from verifier.logic.types import REAL
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.search.case import Case, carrier
from verifier.small_cases.search.case_repair import Effort
from verifier.small_cases.search.probing import FAR, slack
from verifier.small_cases.search.requirements import Requirements, variables_of

_FIRST, _LATER = 4, (8, 16, 32, 64)


def sample_size(claim: Term) -> Term | None:
    """The variable that counts the draws, if the claim is an inequality about a sample."""
    counts = (term.args[1] for term in subterms(claim) if term.op == "iid" and term.args[1].op == "var")
    return next(counts, None) if claim.op in ("le", "lt") else None


def large_samples(problem: Requirements, size: Term, effort: Effort) -> Iterator[Case | None]:
    """On two points, the numbers are tuned on a small sample. It then doubles while the claim nears failure."""
    numbers = [var for var in variables_of(problem.claim) if var.type is REAL]

    def room(case: Case) -> float:
        with effort.attempt(3):
            if effort.holds(case, problem.requirements):
                return slack(case.world(effort.budget, thorough=True), problem.claim)
        return FAR

    def closer(case: Case, var: Term, values: Iterable[Number]) -> Case:
        for value in values:
            moved = case.changed({(var, ()): value}, effort.budget)
            if not 0 <= room(case) > room(moved):
                break
            case = moved
        return case

    rng = RandomNumbers(0, 2)
    rng.palettes = ((0, 1), (0, 1), (-1, 1))
    for _ in range(400):
        case = effort.extended(Case(dict.fromkeys(problem.types, carrier(2))), problem, rng)
        case = case and case.changed({(size, ()): _FIRST, **{(var, ()): fmpq(1, 2) for var in numbers}}, effort.budget)
        case = case and effort.met(case, problem.requirements, rng, 3, pinned=size)
        if case and room(case) < 1:
            for var, factor in product(numbers, (fmpq(2), fmpq(4, 3), fmpq(1, 2))):
                case = closer(case, var, [case.values[var] * factor**power for power in range(1, 5)])
            case = closer(case, size, _LATER)
        yield case
