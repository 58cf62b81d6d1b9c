"""Exact means over the probability simplex, of functions that are polynomial between finitely many flat cuts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import factorial, prod

import flint
from flint import fmpq

from verifier.logic.types import Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Number, Unknown, is_rational
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, Varying, substitute, subtract
from verifier.small_cases.evaluation.values import Continuous, Discrete, Table

Vertex = Sequence[Number]


class _Cut(Exception):
    """A comparison changes its answer along the edge between two vertices, at this share of the way."""

    def __init__(self, start: int, end: int, share: fmpq) -> None:
        self.start, self.end, self.share = start, end, share


class _Polynomial(Varying):
    """A polynomial on one piece, in the weights of all its vertices but the first. Null sets are ignored."""

    def __init__(self, terms: flint.fmpq_mpoly, budget: Budget) -> None:
        budget.spend(len(terms))
        self.terms, self.budget = terms, budget

    def __add__(self, other: Number) -> _Polynomial:
        return _Polynomial(self.terms + _operand(other), self.budget)

    def __mul__(self, other: Number) -> _Polynomial:
        return _Polynomial(self.terms * _operand(other), self.budget)

    __radd__, __rmul__ = __add__, __mul__

    def is_zero(self) -> bool:
        return self.terms.is_zero()

    def sign(self) -> int:
        if self.terms.total_degree() > 1:
            raise Unknown
        size = self.terms.context().nvars()
        heights = [self.terms(*[fmpq(int(axis == vertex)) for axis in range(size)]) for vertex in range(-1, size)]
        low, high = min(heights), max(heights)
        if low < 0 < high:
            raise _Cut(heights.index(low), heights.index(high), low / (low - high))
        return int(high > 0) - int(low < 0)

    def mean(self) -> Number:
        """By Dirichlet's integral of a monomial."""
        size = self.terms.context().nvars()
        return sum(
            coefficient * fmpq(factorial(size) * prod(map(factorial, powers)), factorial(size + sum(powers)))
            for powers, coefficient in zip(self.terms.monoms(), self.terms.coeffs(), strict=True)
        )


def _operand(x: Number) -> Number:
    if isinstance(x, _Polynomial):
        return x.terms
    if not is_rational(x):
        raise Unknown
    return x


def uniform_on_simplex(domain: Type, support: Sequence[Value]) -> Continuous | Discrete:
    if not support:
        raise Unknown
    if len(support) == 1:
        return Discrete([(Table(domain, support, [1], 0), 1)])

    def mean(world: Surroundings, body: Callable[[Value], Number]) -> Number:
        free = [world.fresh_symbol("Real", axis) for axis in range(len(support) - 1)]
        point = Table(domain, support, [*free, subtract(1, sum(free))], 0)
        return _integrate(world.explore(lambda: body(point), boolean=False), free, world.budget)

    return Continuous(mean)


def _integrate(integrand: Number, free: Sequence[Expr], budget: Budget) -> Number:
    size = len(free)
    budget.spend(size**2)
    ring = flint.fmpq_mpoly_ctx.get(("weight", size))
    corners: list[Vertex] = [[int(axis == vertex) for axis in range(size)] for vertex in range(-1, size)]
    pieces, total = [(corners, fmpq(1))], 0
    while pieces:
        vertices, volume = pieces.pop()
        budget.spend(5 * size**2)
        coordinates = {}
        for axis, coordinate in enumerate(free):
            origin = vertices[0][axis]
            edges = (weight * (end[axis] - origin) for weight, end in zip(ring.gens(), vertices[1:], strict=True))
            coordinates[coordinate.args[0]] = _Polynomial(sum(edges, ring.constant(origin)), budget)
        try:
            value = substitute(integrand, coordinates, budget)
        except _Cut as cut:
            middle = [a + cut.share * (b - a) for a, b in zip(vertices[cut.start], vertices[cut.end], strict=True)]
            for dropped, share in ((cut.end, cut.share), (cut.start, 1 - cut.share)):
                pieces.append(([*vertices[:dropped], middle, *vertices[dropped + 1 :]], volume * share))
            continue
        if type(value) is Expr:
            raise Unknown
        total = volume * (value.mean() if isinstance(value, _Polynomial) else value) + total
    return total
