"""Shares one budget among the ways to prove a goal, without knowing what any of them does.

The method that asks for the least work runs first. One that runs out is asked again later with a larger allowance, so a
costly dead end cannot starve a cheap proof, and a costly proof is still found. When every method has finished and some
passed over candidates, the search starts again with more of them.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from verifier.automation.context import Context, Level
from verifier.kernel.rules import Theorem
from verifier.logic.terms import Term
from verifier.logic.types import IllFormed

GROWTH = 4  # of a method's allowance, from one try to the next
WIDEST = 4  # how many times the usual number of candidates a search may come to look at


class Method(NamedTuple):
    allowance: int  # for its first try, in the budget's unit
    run: Callable[[], Iterable[Theorem | None]]
    promise: int = 1  # it gets this many times its allowance, and waits no longer for that


def best_first(methods: Iterable[Method], context: Context) -> Theorem | None:
    """The first proof that a method yields. Those with equal allowances run in the order given."""
    search = context.search
    queue = [(method.allowance, place, 0, method) for place, method in enumerate(methods)]
    heapify(queue)
    while queue:
        allowance, place, had, method = heappop(queue)
        context.spend(0)
        granted = min(allowance * method.promise, search.fair_share() if queue else search.budget)
        if 2 * granted < 3 * had:  # it would only repeat its last try
            search.stopped += 1
            continue
        stopped = search.stopped
        with context.limited(granted), suppress(IllFormed):  # a guess put a term where its type does not fit
            if theorem := next(filter(None, method.run()), None):
                return theorem
        if search.stopped > stopped:
            search.stopped = stopped
            heappush(queue, (GROWTH * allowance, place, granted, method))
    return None


def broadening(goal: Term, context: Context) -> Theorem | None:
    """Searches with twice as many candidates each time, for as long as some were passed over."""
    search = context.search
    try:
        while True:
            search.passed_over = False
            theorem = context.changed().prove(goal, Level.FULL)
            if theorem or not search.passed_over or search.breadth >= WIDEST:
                return theorem
            search.breadth *= 2
    finally:
        search.breadth = 1
