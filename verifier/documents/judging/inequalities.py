"""Finds which of the document's inequalities give a link: those that fail at every point where the link fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

from verifier.documents.judging.equations import Attempt, Fact
from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import ZERO, parts, relation, symbols
from verifier.documents.judging.values import Point
from verifier.documents.judging.writing import Plan
from verifier.documents.notation.tree import Node, free_symbols, free_variables, substitute

SAMPLES = 40
MOST_INSTANCES = 40
ORDERS = ("<", "<=", ">", ">=")


def is_bound(claim: Node) -> bool:
    return claim.name in ORDERS or (claim.op == "relation" and claim.name == "in" and claim.args[1].op == "interval")


def plans(claim: Node, attempt: Attempt, facts: Sequence[Fact], points: Points) -> Iterator[Plan]:
    """The likeliest first."""
    points.renewed()
    instances = list(islice(_instances(claim, attempt, facts), MOST_INSTANCES))
    signs = _signed_symbols([claim, attempt.claim], facts)
    sample = samples(attempt.claim, points, frozenset(signs))
    if len(sample) < SAMPLES // 6:
        return
    tested = {pair: attempt.applied(pair[1]) for pair in instances}

    def plan(premises: Sequence[tuple[Fact, Node]], where: Iterable[int]) -> Plan:
        """With only the signs that it needs. `where` numbers the points that meet the premises."""
        meeting, conditions = [sample[number][0] for number in sorted(where)[:16]], []
        points.renewed()
        for name, symbol in signs.items():
            turned = (replace(point, signs={**point.signs, name: -1}) for point in meeting)
            if any(
                each.holds(attempt.claim) is False and all(each.holds(tested[p]) for p in premises) for each in turned
            ):
                conditions.append(relation(symbol, ">", ZERO))
        return Plan(claim, attempt, points, premises, conditions, meeting[0])

    failing = {number for number, (_, holds) in enumerate(sample) if not holds}
    if not failing:
        yield plan((), range(len(sample)))
        return
    met = {pair: {k for k, (point, _) in enumerate(sample) if point.holds(each)} for pair, each in tested.items()}
    useful = sorted((pair for pair in met if not failing <= met[pair]), key=lambda pair: -len(met[pair] - failing))
    for size in (1, 2):
        covers = {some: set.intersection(*map(met.__getitem__, some)) for some in combinations(useful[:16], size)}
        fitting = [some for some, where in covers.items() if len(where) >= 2 * size and where.isdisjoint(failing)]
        for some in sorted(fitting, key=lambda some: -len(covers[some]))[:1]:
            yield plan(some, covers[some])
            useful = [pair for pair in useful if pair not in some]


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


def _signed_symbols(claims: Sequence[Node], facts: Sequence[Fact]) -> dict[str, Node]:
    """The numbers that may be supposed positive: factors, those in divisors, and those that the document says are."""
    found = []
    for claim in (fact.claim for fact in facts if fact.claim.name in ORDERS):
        small, large = claim.args if claim.name in ("<", "<=") else claim.args[::-1]
        found += [large] if small == ZERO else []
    for part in (part for claim in claims for part in claim.walk()):
        if part.op in ("mul", "div"):
            found += [each for each in part.args if not any(arg.shape for arg in each.args)]
        if part.op in ("div", "pow") or part.name in ("sqrt", "log"):
            found += [each for each in part.args[-1].walk() if not each.args]
    names = {each.name for each in found if each.op == "symbol" and not each.random}
    present = [each for claim in claims for each in free_symbols(claim) if not each.shape and each.sort != "set"]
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
    for fact in (fact for fact in facts if is_bound(fact.claim)):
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
