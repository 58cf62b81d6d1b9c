"""Finds which of the document's inequalities give a link: those that fail at every point where the link fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from verifier.documents.judging.equations import Attempt, Fact
from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import ZERO, parts, relation, symbols
from verifier.documents.judging.values import Point
from verifier.documents.judging.writing import Plan
from verifier.documents.notation.tree import Node, free_symbols, free_variables, substitute

SAMPLES = 48
MOST_INSTANCES = 40
ORDERS = ("<", "<=", ">", ">=")


def plans(claim: Node, attempt: Attempt, facts: Sequence[Fact], points: Points) -> Iterator[Plan]:
    """At most two."""
    points.renewed()
    instances = list(islice(_instances(claim, attempt, facts), MOST_INSTANCES))
    signs = _positive_symbols([attempt.claim, *(each for _, each in instances)], facts)
    signs = {name: each for name, each in signs.items() if (name, len(each.args)) in symbols(claim, attempt.claim)}
    sample = samples(attempt.claim, points, frozenset(signs))
    failing = [point for point, holds in sample if not holds]
    if len(sample) < SAMPLES // 6:
        return
    conditions = [relation(each, ">", ZERO) for each in signs.values()]
    if not failing:
        unsigned = samples(attempt.claim, points, frozenset()) if signs else sample
        yield Plan(claim, attempt, points, (), () if all(holds for _, holds in unsigned) else conditions)
        return
    tested = {pair: attempt.applied(pair[1]) for pair in instances}
    missed = {pair: {k for k, point in enumerate(failing) if point.holds(each)} for pair, each in tested.items()}
    useful = [pair for pair in instances if len(missed[pair]) < len(failing)]
    covers = (
        some
        for size in (1, 2, 3)
        for some in combinations(useful[: 24 // size], size)
        if not set.intersection(*(missed[pair] for pair in some))
    )
    found: list[set[tuple[Fact, Node]]] = []
    for some in covers:
        meeting = (point for point, _ in sample if all(point.holds(tested[pair]) for pair in some))
        if not any(smaller < set(some) for smaller in found) and (point := next(meeting, None)):
            found.append(set(some))
            yield Plan(claim, attempt, points, some, conditions, point)
        if len(found) == 2:
            return


def samples(claim: Node, points: Points, positive: frozenset[str]) -> list[tuple[Point, bool]]:
    """Points with numbers of either sign and of many sizes, each with the claim's truth there."""
    found = []
    for seed in range(SAMPLES):
        point = points.point(seed, "signed" if seed % 4 else "positive", square=True, positive=positive)
        if (holds := point.holds(claim)) is not None and points.meets(point):
            found.append((point, holds))
        elif point.is_stuck:
            break
    return found


def _positive_symbols(claims: Sequence[Node], facts: Sequence[Fact]) -> dict[str, Node]:
    """The numbers that the document says are positive, or that it divides by, as it does by a step size."""
    found = []
    for claim in (*claims, *(fact.claim for fact in facts)):
        left, right = claim.args if claim.name in ("<", "<=") else claim.args[::-1]
        found += [right] if claim.name in ORDERS and left == ZERO else []
        for part in claim.walk():
            if part.op == "div" or part.name in ("sqrt", "log"):
                found += part.args[-1].args if part.args[-1].op == "mul" else part.args[-1:]
    present = [each for claim in claims for each in free_symbols(claim) if not each.shape and each.sort != "set"]
    names = {each.name for each in found if each.op == "symbol"}
    free = set[str]().union(*map(free_variables, claims))
    return {each.name: each for each in present if each.name in names and free_variables(each) <= free}


def _instances(claim: Node, attempt: Attempt, facts: Sequence[Fact]) -> Iterator[tuple[Fact, Node]]:
    """Of each inequality, at the link's own vectors and indices, if they speak of nothing that the link lacks."""
    known = symbols(claim, attempt.claim)
    closed = [part for tree in (claim, attempt.claim) for part, binders in parts(tree) if not binders]
    applications = {part for part in closed if part.op == "symbol"}
    arguments = [arg for part in closed if part.op == "symbol" for arg in part.args]
    vectors = [each for each in (*arguments, *closed) if each.op == "symbol" and len(each.shape) == 1]
    vectors = list(dict.fromkeys(each for each in vectors if "grad" not in each.name))[:5]
    indices = list(dict.fromkeys(each for each in arguments if each.op == "symbol" and each.sort in ("nat", "int")))
    seen = {claim}
    for fact in (fact for fact in facts if fact.claim.name in ORDERS):
        own = [each for each in dict.fromkeys(free_symbols(fact.claim)) if not each.args]
        counted = {name for each in free_symbols(fact.claim) for arg in each.args for name in free_variables(arg)}
        choices = {each.name: [each, *indices] for each in own if each.sort in ("nat", "int") and each.name in counted}
        if fact.is_general:
            choices |= {each.name: [each, *vectors] for each in own if len(each.shape) == 1 and each.name.isalpha()}
        if any(each not in known and each[0] not in choices for each in symbols(fact.claim) if not each[1]):
            continue
        for values in islice(product(*choices.values()), 250):
            instance = substitute(fact.claim, dict(zip(choices, values, strict=True)))
            mentioned = [part for part, binders in parts(instance) if part.op == "symbol" and not binders]
            fits = applications.issuperset(mentioned) or symbols(attempt.applied(instance)) <= symbols(attempt.claim)
            if instance not in seen and mentioned and fits and len(set(values)) == len(values):
                seen.add(instance)
                yield fact, instance
