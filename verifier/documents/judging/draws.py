"""Pseudo-random values for symbols. An unknown function is a smooth one, and a matrix is small."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from zlib import crc32

from flint import arb, arb_mat, fmpq

from verifier.documents.judging.arithmetic import Value, entries
from verifier.documents.notation.tree import Node, Shape

_PLAIN = (fmpq(1), fmpq(2), fmpq(1, 2), fmpq(3), fmpq(1, 4), fmpq(3, 4))
_SCALES = {"signed": (-8, -1, 1, 2, 8, 32), "wide": (1, 1, 1, 4, 8, 16)}


@dataclass(eq=False)
class Draws:
    seed: int
    style: str  # `positive`, `wide` (some are above 1), `plain` (they read well) or `signed`
    symmetric: frozenset[str] = frozenset()
    signs: Mapping[str, int] = field(default_factory=dict)  # of the numbers whose sign is settled
    sizes: Mapping[str, int] = field(default_factory=dict)  # the dimensions by name, and "" for any other
    shapes: Mapping[str, Shape] = field(default_factory=dict)  # in place of those that the symbols bear
    whole: frozenset[str] = frozenset()  # symbols that must be integers, whatever their sort
    fixed: Mapping[str, Value] = field(default_factory=dict)  # for symbols without arguments

    def __post_init__(self) -> None:
        self.drawn: dict[object, tuple[Node, list[Value], int, Value]] = {}  # symbol, arguments, outcome and value

    def size(self, name: str) -> int:
        return self.sizes.get(name) or self.sizes.get("", 3)

    def draw(self, symbol: Node, args: list[Value], outcome: int) -> Value:
        numbers = [each for arg in args for each in entries(arg)]
        outcome = outcome if symbol.random else -1
        key = (symbol.name, len(symbol.shape), outcome, *(each.mid().man_exp() for each in numbers))
        if key not in self.drawn:
            value = self._drawn(symbol, numbers, f"{self.seed} {symbol.name} {outcome}")
            self.drawn[key] = symbol, args, outcome, value
        return self.drawn[key][3]

    def _drawn(self, symbol: Node, numbers: list[arb], name: str) -> Value:
        if not numbers and symbol.name in self.fixed:
            return self.fixed[symbol.name]
        if not numbers and not symbol.shape and symbol.name in self.sizes:
            return arb(self.sizes[symbol.name])
        sort = "nat" if symbol.name in self.whole else symbol.sort
        if sort != "real" or not numbers or (self.style == "plain" and all(map(arb.is_integer, numbers))):
            name, phase = f"{name} {[round(float(each), 6) for each in numbers]}", None
        else:
            phase = sum((each * (1 + chance_of(f"{name} {k}") % 97) / 32 for k, each in enumerate(numbers)), arb(0))
        value: Value = self._array(symbol, name, phase) if symbol.shape else self._number(sort, name, phase)
        return abs(value) * self.signs[symbol.name] if symbol.name in self.signs and not symbol.shape else value

    def _number(self, sort: str, name: str, phase: arb | None) -> Value:
        chance = chance_of(name)
        if sort in ("nat", "int"):
            # The first points give it each value in turn, so that no identity holds by its parity alone.
            return arb(2 + (chance_of(name.partition(" ")[2]) + self.seed if self.seed < 3 else chance) % 3)
        if sort == "event":
            return bool(chance % 2)
        if phase is not None:
            size = arb(1) / 2 + (phase + chance % 64).sin() * 3 / 8
        else:
            size = arb(_PLAIN[chance % len(_PLAIN)] if self.style == "plain" else fmpq(101 + chance % 841, 1024))
        return size * _SCALES.get(self.style, (1,) * 6)[chance // 1024 % 6]

    def _array(self, symbol: Node, name: str, phase: arb | None) -> arb_mat:
        """A square one has a heavy diagonal, so that it is invertible with a positive determinant."""
        rows, columns = (*map(self.size, self.shapes.get(symbol.name, symbol.shape)), 1)[:2]
        is_symmetric = symbol.name in self.symmetric and rows == columns

        def entry(i: int, j: int) -> arb:
            place = f"{name} {sorted((i, j)) if is_symmetric else (i, j)}"
            heavy = 2 * rows if i == j and columns > 1 else 0
            if self.style == "plain" and phase is None:
                return arb(chance_of(place) % 3 - 1 + (rows if heavy else 0))
            return self._number("real", place, phase) * 2 - 1 + heavy  # type: ignore[no-any-return]

        return arb_mat(rows, columns, [entry(i, j) for i in range(rows) for j in range(columns)])


@cache
def chance_of(name: str) -> int:
    return crc32(name.encode()) * 2654435761 % 2**61 >> 17
