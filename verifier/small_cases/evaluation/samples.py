"""Means over a sample whose order does not matter."""

from collections import Counter
from itertools import combinations_with_replacement
from math import comb, factorial, prod

from verifier.logic.forms import ONE, apply, fresh
from verifier.logic.terms import Term, make
from verifier.logic.types import INT
from verifier.small_cases.evaluation.numbers import Number, integer, is_rational
from verifier.small_cases.evaluation.probability import iid
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.values import Discrete


def ignores_order(mean: Term) -> bool:
    """Whether it is over `s ~ iid(D, n)`, and uses s only in aggregates over all i in 1..n of functions of s(i)."""
    dist, body = mean.args
    if dist.op != "iid" or mean.loose:
        return False
    places, sample = make("range", ONE, dist.args[1]), fresh(dist.type.args[0], mean, name="s")

    def is_symmetric(term: Term, index: Term | None = None) -> bool:
        """And it uses the index only to take an entry."""
        if index and term is make("at", sample, index):
            return True
        index = index if index and index.data in term.variables else None
        if term is sample or term is index:
            return False
        if not (index or sample.data in term.variables) or term is make("len", sample):
            return True
        if term.op == "lam":
            return is_symmetric(apply(term, fresh(term.data, term)), index)
        if not index and term.op in ("sum", "prod", "max", "forall"):
            domain, function = term.args
            whole, *tests = domain.args if domain.op == "filter" else (domain,)
            if whole is places:
                place = fresh(INT, term, name="i")
                return all(is_symmetric(apply(each, place), place) for each in (function, *tests))
        return all(is_symmetric(part, index) for part in term.args)

    return is_symmetric(apply(body, sample))


def sorted_samples(world: Surroundings, dist: Value, draws: Number) -> Value:
    """Each sample stands for all its rearrangements, so two points make n + 1 samples and not 2^n."""
    length = integer(draws)
    if length < 2 or not isinstance(dist, Discrete) or not all(is_rational(weight) for _, weight in dist.atoms):
        return iid(world, dist, draws)
    world.budget.spend(4 + length)
    world.budget.spend((4 + length) * comb(length + len(dist.atoms) - 1, length))
    atoms = []
    for picks in combinations_with_replacement(range(len(dist.atoms)), length):
        counts = Counter(picks).items()
        orders = factorial(length) // prod(factorial(count) for _, count in counts)
        weight = orders * prod(dist.atoms[pick][1] ** count for pick, count in counts)
        atoms.append((tuple(dist.atoms[pick][0] for pick in picks), weight))
    return Discrete(atoms)
