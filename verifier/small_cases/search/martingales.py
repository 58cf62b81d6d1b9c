"""Small martingales, and other sequences that follow a few tosses of a fair coin."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, product

from flint import fmpq

from verifier.logic.space import OUTCOMES
from verifier.logic.terms import Term, subterms
from verifier.logic.types import INT, Type, is_number
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.choices import Choices
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.objectives import is_vector
from verifier.small_cases.search.case import Case, size_of
from verifier.small_cases.search.requirements import REST, Requirements

CONDITIONAL_MEAN = "foundation.conditional_mean"
NOISE = ".noise"  # ends the name of a sequence that should have mean 0 given the past
Tosses = Sequence[int]  # each is 1 or -1
# The step at the toss k, which counts from 0. All but the last three have mean 0 given the earlier tosses.
_STEPS: tuple[Callable[[Tosses, int], Number], ...] = (
    lambda e, k: e[k],
    lambda e, k: e[k] * (-1 not in e[:k]),  # play stops at the first loss
    lambda e, k: e[k] * 2**k * (-1 not in e[:k]),  # the stake doubles until the first loss
    lambda e, k: e[k] * (2 if k and e[0] > 0 else 1),
    lambda e, k: e[k] * fmpq(1, 2),
    lambda e, k: (e[0] + e[1]) // 2 if k == 0 else (e[0] - e[1]) // 2 if k == 1 else 0,  # just one of the two moves
    lambda e, k: e[k] * 2,
    lambda e, k: 0 if k else 1 if e[0] == e[1] == 1 else fmpq(-1, 3),
    lambda e, k: 0 if k else -1 if e[0] == e[1] == 1 else fmpq(1, 3),
    lambda e, k: (e[k] + 1) // 2,
    lambda e, k: (e[k] - 1) // 2,
    lambda e, _: e[0],
)
_SUMS: tuple[Callable[[Tosses], int], ...] = (lambda e: e[0], lambda e: e[1], sum)
_TIMES: tuple[Callable[[Tosses], int], ...] = (  # of which the last is no stopping time
    lambda e: 1 if e[0] > 0 else 2,
    lambda e: 2 if e[0] > 0 else 1,
    lambda e: 2 if e[1] > 0 else 1,
)


def _entry_type(var: Term) -> Type | None:
    """If it is a random sequence."""
    domain, sequence = var.type.args if var.type.kind == "Fun" else (None, var.type)
    return sequence.args[1] if domain is OUTCOMES and sequence.kind == "Fun" and sequence.args[0] is INT else None


def _is_process(var: Term) -> bool:
    return bool((entry := _entry_type(var)) and (is_number(entry) or is_vector(entry)))


def history_type(var: Term) -> Type | None:
    """V, for a random sequence of members of an arbitrary type V, which stands for all that is known so far."""
    entry = _entry_type(var)
    return entry if entry and entry.kind == "Var" and entry is not OUTCOMES else None


def follows_the_past(problem: Requirements) -> bool:
    """Whether a hypothesis conditions a random sequence on a value."""
    means = (term for term in subterms(*problem.requirements) if term.data == CONDITIONAL_MEAN)
    return any(var.data in term.variables for term in means for var in problem.variables if _is_process(var))


def _paths(e: Tosses) -> list[list[Number]]:
    """The values at the times 0, 1, ..., of which the last is kept: steps, their totals, and the toss before."""
    paths: list[list[Number]] = []
    for step in _STEPS:
        steps = [step(e, k) for k in range(len(e))]
        paths += [[0, *steps, 0], *(list(accumulate(steps, initial=start)) for start in (0, 1))]
    return [*paths, [0, 1, *e[:-1], 0]]


def _histories(e: Tosses) -> list[list[Number]]:
    """At each time, a number for the tosses up to then, or before then."""
    codes = list(accumulate((2**k * (toss < 0) for k, toss in enumerate(e)), initial=0))
    return [codes, [0, *codes]]


def tossed(var: Term, problem: Requirements, empty: Case, budget: Budget) -> Iterator[Case]:
    """Values for a random variable or sequence, where the outcomes are the results of two or three tosses."""
    tosses = size_of(empty.carriers[OUTCOMES]).bit_length() - 1
    outcomes: dict[Hashable, Tosses] = {("key", n): e for n, e in enumerate(product((1, -1), repeat=tosses), 1)}
    if var.data.endswith(REST):  # the start of a recursion, which is seldom random
        return
    if _is_process(var) or history_type(var):
        choices = Choices(problem.naturals(var), keys={(outcome,): range(tosses + 2) for outcome in outcomes})
        plainest = empty.rebuilt({var: choices}, budget)
        slots = plainest.slots([var], [len(outcomes)] if history_type(var) else ("real", "int"))
        times: dict[Hashable, int] = {("key", time): time for time in range(tosses + 1)}
        every_path = list(zip(*map(_histories if history_type(var) else _paths, outcomes.values()), strict=True))
        for paths in every_path[: 3 * (len(_STEPS) - 3) : 3] if var.data.endswith(NOISE) else every_path:
            path_at = dict(zip(outcomes, paths, strict=True))
            numbers = {(var, at): path_at[at[0]][times.get(at[1], -1)] for _, at in slots}
            if var.type.args[1].args[1] is not INT or all(type(x) is int for x in numbers.values()):
                yield plainest.changed(numbers, budget)
    elif var.type.kind == "Fun" and var.type.args[0] is OUTCOMES and is_number(var.type.args[1]):
        plainest = empty.rebuilt({var: Choices()}, budget)
        for value in _TIMES if var.type.args[1] is INT else _SUMS:
            yield plainest.changed({(var, (outcome,)): value(e) for outcome, e in outcomes.items()}, budget)
