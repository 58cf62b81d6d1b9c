"""Determinants, inverses and definiteness. Their definitions range over all matrices or vectors, so minors are used."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from math import factorial

from flint import fmpq_mat

from verifier.small_cases.evaluation.numbers import Number, is_rational
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, call, choose, compare, every, negate, unspecified
from verifier.small_cases.evaluation.values import Table

Rows = Sequence[Sequence[Number]]


def _indices(world: Surroundings, matrix: Value) -> Sequence[Value]:
    return world.members(world.universe(matrix.domain.args[0]))


def _rows(world: Surroundings, matrix: Value) -> Rows:
    indices = _indices(world, matrix)
    world.budget.spend(len(indices) ** 2)
    return [[matrix.at(world, (i, j)) for j in indices] for i in indices]


def _without(rows: Rows, i: int, j: int) -> Rows:
    return [[*row[:j], *row[j + 1 :]] for row in (*rows[:i], *rows[i + 1 :])]


def _determinant(world: Surroundings, rows: Rows) -> Number:
    if all(is_rational(entry) for row in rows for entry in row):
        world.budget.spend(len(rows) ** 2)
        return fmpq_mat(rows).det() if rows else 1
    world.budget.spend(4 * factorial(len(rows)))
    return sum(entry * _determinant(world, _without(rows, 0, j)) * (-1) ** j for j, entry in enumerate(rows[0]))


def _is_symmetric(rows: Rows) -> Truth:
    return every(compare("eq", rows[i][j], rows[j][i]) for i, j in combinations(range(len(rows)), 2))


def _minor(world: Surroundings, rows: Rows, kept: Sequence[int]) -> Number:
    return _determinant(world, [[rows[i][j] for j in kept] for i in kept])


def _is_psd(world: Surroundings, matrix: Value) -> Truth:
    """Every principal minor counts, and not only the leading ones."""
    rows = _rows(world, matrix)
    parts = (kept for size in range(len(rows)) for kept in combinations(range(len(rows)), size + 1))
    symmetric = _is_symmetric(rows)
    return symmetric is not False and every((symmetric, every(compare("le", 0, _minor(world, rows, k)) for k in parts)))


def _is_positive_definite(world: Surroundings, matrix: Value) -> Truth:
    rows = _rows(world, matrix)
    leading = (compare("lt", 0, _minor(world, rows, range(size + 1))) for size in range(len(rows)))
    return every((_is_symmetric(rows), every(leading)))


def _inverse(world: Surroundings, matrix: Value) -> Value:
    rows, indices = _rows(world, matrix), _indices(world, matrix)
    whole = _determinant(world, rows)
    is_singular, scale = compare("eq", whole, 0), call("inv", whole)
    entries = [
        choose(is_singular, unspecified(), _determinant(world, _without(rows, j, i)) * (-1) ** (i + j) * scale)
        for i, j in product(range(len(rows)), repeat=2)
    ]
    return Table(matrix.domain, list(product(indices, repeat=2)), entries, entries[-1])


OF_MATRICES: dict[str, Callable[..., Value]] = {
    "foundation.det": lambda world, matrix: _determinant(world, _rows(world, matrix)),
    "foundation.invertible": lambda world, matrix: negate(compare("eq", _determinant(world, _rows(world, matrix)), 0)),
    "foundation.inverse": _inverse,
    "foundation.psd": _is_psd,
    "foundation.positive_definite": _is_positive_definite,
}
