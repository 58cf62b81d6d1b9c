"""The points at which one link is evaluated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from verifier.documents.judging.trees import parts, relation
from verifier.documents.judging.values import MOST_WORK, Effort, Point
from verifier.documents.notation.counting import counted
from verifier.documents.notation.statement import statement
from verifier.documents.notation.tree import Node, Unread, call, free_symbols

SEEDS = 14  # tried in search of points where a link is defined
AGREEING = 3  # points at which a link must hold before the prover is asked


class Points:
    def __init__(self, claim: Node, symmetric: frozenset[str], supposed: Sequence[Node] = ()) -> None:
        """Only points that meet what is `supposed` count."""
        names = Counter(name for part in claim.walk() for name in part.shape if name)
        columns = {part.shape[1] for part in claim.walk() if len(set(part.shape)) == 2}
        self._names = sorted((name for name, _ in names.most_common()), key=columns.__contains__)
        self.symmetric, self.supposed, self._claim = symmetric, supposed, claim
        has_cases = any(part.op in ("Pr", "if") or part.name in ("ind", "min", "max") for part in claim.walk())
        counts = {part.name for part in free_symbols(claim) if part.sort in ("nat", "int") and not part.args}
        self._enough = SEEDS if has_cases else AGREEING + 2 * (len(counts) > 1)  # these often agree by chance
        ends = (end for part in claim.walk() if part.op == "range" for end in part.args)
        self._whole = frozenset(symbol.name for end in ends for symbol in counted(end))
        spans = (part for part, binders in parts(claim) if part.op == "interval" and not binders)
        self._ordered = [relation(each.args[0], "<", each.args[1]) for each in spans]
        self.effort = Effort()
        self._made: dict[tuple[int, bool], Point] = {}

    def point(
        self, seed: int, style: str = "", *, square: bool = False, positive: frozenset[str] = frozenset()
    ) -> Point:
        """Unless it is `square`, one dimension is larger than the others, so that matrices are tall."""
        size = 2 if style == "plain" and seed < 20 else 3 + (seed % 3 == 1)
        sizes = {"": size} | {name: size - (place > 0 and not square) for place, name in enumerate(self._names)}
        style = style or ("positive" if seed < SEEDS // 2 else "wide")
        signs = dict.fromkeys(positive, 1)
        return Point(seed, style, self.symmetric, signs, sizes, whole=self._whole, effort=self.effort)

    def defined(self, claim: Node) -> Iterator[tuple[Point, bool]]:
        """The points at which the claim has a value, with that value."""
        for seed in range(SEEDS):
            for square in (False, True) if len(self._names) > 1 else (False,):
                if (seed, square) not in self._made:
                    self._made[seed, square] = self.point(seed, square=square)
                point = self._made[seed, square]
                truth = point.holds(claim)
                if truth is not None and self.meets(point):
                    yield point, truth
                    break
            else:
                if point.is_stuck and seed > 0:
                    return

    def renewed(self) -> Points:
        """For another search, with work of its own to spend."""
        self.effort.left = MOST_WORK
        return self

    def meets(self, point: Point) -> bool:
        return all(point.holds(each) is not False for each in (*self.supposed, *self._ordered))

    def truth(self, claim: Node) -> bool | None:
        """None if no point gives it a value."""
        held = None
        for _, held in islice(self.defined(claim), self._enough):
            if not held:
                break
        return held and not self._fails_when_tall(claim)

    def _fails_when_tall(self, claim: Node) -> bool:
        """Much is true only of square matrices, so the sizes that the claim leaves apart are made to differ."""
        matrices = {part.name: part for part in free_symbols(claim) if len(part.shape) == 2}
        square = [
            relation(call("transpose", each), "=", each) for name, each in matrices.items() if name in self.symmetric
        ]
        try:
            written = statement([claim, *square]) if matrices else None
        except Unread:
            return False
        shapes = {name: shape for (name, _), shape in written.shapes.items() if shape} if written else {}
        tall = [shape for shape in shapes.values() if len(set(shape)) == 2]
        if not (written and tall):
            return False
        sizes = {size: 4 for shape in shapes.values() for size in shape}
        for rows, columns in tall * 2:
            sizes[columns] = max(min(sizes[columns], sizes[rows] - 1), 2)
        sizes |= {name: sizes[size] for size, name in written.sizes.items() if size in sizes}
        point = next((point for point, _ in self.defined(claim)), self.point(0))
        return replace(point, sizes={"": 4, **sizes}, shapes=shapes).holds(claim) is False

    def without_symmetry_of(self, name: str) -> Points:
        return Points(self._claim, self.symmetric - {name}, self.supposed)
