"""Seeded draws of numbers that favour edge values."""

from collections.abc import Callable, Sequence
from random import Random

from flint import fmpq, fmpq_mat

from verifier.small_cases.evaluation.numbers import Number

_HALF, _THIRD, _QUARTER = fmpq(1, 2), fmpq(1, 3), fmpq(1, 4)
_UNIT = (0, 1, _HALF, _HALF, _THIRD, _QUARTER, 2 * _THIRD, 3 * _QUARTER, fmpq(1, 10), fmpq(9, 10))
_POSITIVE = (0, 1, 1, 2, 2, 3, 4, _HALF, _HALF, _QUARTER, 3 * _HALF, _THIRD)
_SIGNED = (*_POSITIVE, 0, -1, -1, -1, -2, -2, -3, -_HALF, -_HALF, -_QUARTER, fmpq(-9, 10))
_EXTREME = (10, 100, 1000, 10**6, 10**12, fmpq(1, 10), fmpq(1, 100), fmpq(1, 1000), fmpq(1, 10**6), fmpq(1, 10**12))
# All the numbers in one value come from one palette, so that a table is often non-negative or often in [0, 1].
_PALETTES = (_SIGNED, _SIGNED, _SIGNED, _POSITIVE, _POSITIVE, _UNIT, _UNIT, (0, 1), (-1, 1))


class RandomNumbers:
    def __init__(self, seed: int, scale: int, numerals: Sequence[Number] = (), wildness: float = 0.0) -> None:
        self.random = Random(seed)
        self.scale = scale  # about how large an integer or a collection is
        self.numerals = numerals  # those in the formulas at hand
        self.wildness = wildness  # the chance of a number far from the usual ones
        self.striped = False  # whether weights are equal and tables follow binary digits, which makes for independence
        self.growing = False  # whether a sparse table may gain entries
        self.formulas = 0.0  # the chance that a function on numbers is one of those kept for claims of analysis
        self.tails = 0.0  # the chance that a distribution on numbers has infinite support
        self.landmarks: Sequence[Number] = ()  # irrational numbers that are worth a try
        self.palettes: Sequence[Sequence[Number]] = _PALETTES
        self._palette: Sequence[Number] = _SIGNED
        self._density = 0.5
        self._stripes = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def below(self, bound: int) -> int:
        return int(self.random.random() * bound)

    def pick(self, options: Sequence[Number]) -> Number:
        return options[self.below(len(options))]

    def new_palette(self) -> None:
        self._palette = self.pick(self.palettes)
        self._density = self.pick((0.5, 0.5, 0.5, 0.25, 0.8, 1.0))

    def bit(self) -> int:
        return int(self.chance(self._density))

    def length(self) -> int:
        shortest = int(self._palette is not _SIGNED)
        return shortest + self.below(min(self.scale, 6) + 1)

    def stripe(self) -> int:
        """Which binary digits to add up. Any two in a row differ, and at scale 8 any three are independent."""
        self._stripes += 1
        return (1, 2, 4 if self.scale >= 8 else 3)[self._stripes % 3]

    def real(self) -> Number:
        if not self.chance(self.wildness):
            return self.pick(self._palette)
        if self.landmarks and self.chance(0.15):
            return self.pick(self.landmarks)
        tiny = self.pick((0, 0, 1, -1)) / fmpq(self.pick((2, 100, 10**6)))
        if self.numerals and self.chance(0.35):
            return self.pick(self.numerals) + tiny
        size = self.pick(_EXTREME) if self.chance(0.5) else fmpq(self.below(60), self.pick((5, 10, 20, 60)))
        return -size if self._palette[-1] < 0 and self.chance(0.5) else size

    def integer(self) -> int:
        if self.numerals and self.chance(self.wildness):
            return int(fmpq(self.pick(self.numerals)).floor()) + self.below(3) - 1
        if self._palette is _SIGNED and self.chance(0.4):
            return -1 - self.below(self.scale + 1)
        if self.scale > 3 and self.chance(0.5):
            return self.below(4)
        return self.scale if self.chance(0.3) else self.below(self.scale + 2)

    def weights(self, count: int) -> list[Number]:
        options = self.pick(((1,), (1,), (0, 1), (0, 1, 2), (1, 2, 3), (1, 2, 3), (1, 3, 9)))
        if self.striped or self.chance(self.wildness):
            options = (1,) if self.striped else (1, 1, 9, 99)
        raw = [self.pick(options) for _ in range(count)]
        if not any(raw):
            raw[self.below(count)] = 1
        return [fmpq(weight, sum(raw)) for weight in raw]

    def matrix(self, size: int) -> fmpq_mat:
        """One that is symmetric, semidefinite, definite, orthogonal, a projection, triangular, skew or stochastic."""

        def table(rows: int, entry: Callable[[int, int], Number]) -> fmpq_mat:
            return fmpq_mat([[entry(i, j) for j in range(size)] for i in range(rows)])

        one, drawn = table(size, lambda i, j: int(i == j)), table(size, lambda _i, _j: self.pick((0, 1, 1, -1, 2)))
        row = table(1, lambda _, j: self.pick((0, 1, -1, 2)) if j else 1)
        onto_line, skew = row.transpose() * row / (row * row.transpose())[0, 0], drawn - drawn.transpose()
        shapes: tuple[Callable[[], fmpq_mat], ...] = (
            lambda: drawn + drawn.transpose(),
            lambda: drawn.transpose() * drawn,
            lambda: drawn.transpose() * drawn + one,
            lambda: row.transpose() * row,
            lambda: table(size, lambda i, j: self.pick(_POSITIVE) * (i == j)),
            lambda: self.pick((onto_line, one - onto_line)),
            lambda: self.pick((one - 2 * onto_line, (one - skew) * (one + skew).inv())),  # by Cayley's transform
            lambda: table(size, lambda i, j: drawn[i, j] * (i <= j)),
            lambda: skew + one * self.pick((0, 1)),
            lambda: fmpq_mat([self.weights(size) for _ in range(size)]),
        )
        return shapes[self.pick((0, 0, 1, 1, 2, 2, *range(len(shapes))))]()
