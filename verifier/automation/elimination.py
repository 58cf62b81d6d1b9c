"""Writes a polynomial as a combination of others, by Gaussian elimination on their multiples. It proves nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from verifier.kernel.polynomial import Monomial, Polynomial, plus, times
from verifier.logic.types import INT

MOST_ROWS = 600
EXTRA_DEGREES = 2  # how far a multiple may exceed the highest degree at hand


class _Row(NamedTuple):
    value: Polynomial
    factors: dict[int, Polynomial]  # of the polynomials that it combines, by their places
    is_whole: bool  # it may be taken only a whole number of times

    def less(self, other: "_Row", multiple: Fraction | int) -> "_Row":
        changed = {place: plus(self.factors.get(place, {}), each, -multiple) for place, each in other.factors.items()}
        return _Row(plus(self.value, other.value, -multiple), self.factors | changed, self.is_whole)


def _leading(poly: Polynomial) -> Monomial:
    return max(poly, key=lambda monomial: (len(monomial), [atom.rank for atom in monomial]))


class _Echelon(dict[Monomial, _Row]):
    def reduced(self, row: _Row) -> _Row:
        while row.value and (pivot := self.get(lead := _leading(row.value))):
            ratio = Fraction(row.value[lead]) / pivot.value[lead]
            if pivot.is_whole and not row.is_whole:
                break
            row = row.less(pivot, ratio // 1 if pivot.is_whole else ratio)
            if lead in row.value:
                break
        return row

    def insert(self, row: _Row) -> None:
        """A row that its pivot cannot clear takes the pivot's place, as in Euclid's algorithm."""
        while (row := self.reduced(row)).value:
            lead = _leading(row.value)
            row, self[lead] = self.get(lead, _Row({}, {}, False)), row


def cofactors(
    target: Polynomial, parts: Sequence[Polynomial], whole: int, spend: Callable[[int], object]
) -> list[Polynomial] | None:
    """A factor for each part, so that the products add up to the target. The first `whole` factors are integers."""
    echelon = _Echelon()
    for count, layer in enumerate(_layers(target, parts, whole)):
        for place, factor in layer:
            echelon.insert(_Row(times({factor: 1}, parts[place]), {place: {factor: 1}}, place < whole))
        spend(1 + count * len(layer) // 20)
        if not (rest := echelon.reduced(_Row(target, {}, True))).value:
            return [plus({}, rest.factors.get(place, {}), -1) for place in range(len(parts))]
    return None


def _layers(target: Polynomial, parts: Sequence[Polynomial], whole: int) -> Iterator[list[tuple[int, Monomial]]]:
    """Multiples that share a monomial with the target, then with those, and so on; and then of a higher degree."""
    highest = max(len(monomial) for poly in (target, *parts) for monomial in poly)
    divisors = [(place, Counter(m), max(map(len, poly)) - len(m)) for place, poly in enumerate(parts) for m in poly]
    taken: set[tuple[int, Monomial]] = set()
    for degree in range(highest, highest + EXTRA_DEGREES + 1):
        seen, fresh = dict.fromkeys(target), list(target)
        while fresh and len(taken) < MOST_ROWS:
            met = {
                (place, tuple((had - divisor).elements())): None
                for had in map(Counter, fresh)
                for place, divisor, growth in divisors
                if had.total() + growth <= degree and divisor <= had
            }
            rows = [row for row in met if row[0] >= whole or all(atom.type is INT for atom in row[1])]
            if new := [row for row in rows if row not in taken][: MOST_ROWS - len(taken)]:
                taken.update(new)
                yield new
            reached = (monomial for place, factor in rows for monomial in times({factor: 1}, parts[place]))
            fresh = [monomial for monomial in dict.fromkeys(reached) if monomial not in seen]
            seen |= dict.fromkeys(fresh)
