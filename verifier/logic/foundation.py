"""The foundation's items, each read only when it is first asked for, since a proof needs few of them.

Using a law needs only its statement, so its proof is left out unless the item is taken from `with_proofs`.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from typing import Any

from verifier.logic.items import Item


class Foundation(Sequence[Item]):
    def __init__(
        self,
        names: Sequence[str],
        rules: Sequence[str],
        read: Callable[[str, bool], Item],
        visible: Callable[[str], Iterable[str]],
        digest: str,
        statements: str,
    ) -> None:
        self.positions = {name: position for position, name in enumerate(names)}
        self.rules = rules  # the names of the laws that are used without being cited
        self.digest = digest  # of the files that every item is read from, with their paths
        self.statements = statements  # a digest of all that a search can see: the same without proofs and notes
        self._read = cache(lambda position, proved: read(names[position], proved))
        self._proved = False
        self._visible, self._all = visible, frozenset(names)

    def named(self, name: str) -> Item:
        return self._read(self.positions[name], self._proved)

    def with_proofs(self) -> "Foundation":
        whole = copy(self)
        whole._proved = True
        return whole

    def usable_by(self, item: Item) -> frozenset[str]:
        """The names of the laws that its proof may use."""
        return frozenset(self._visible(item.name)) if item.in_foundation else self._all

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return self._read(chosen, self._proved) if isinstance(chosen, int) else tuple(map(self.__getitem__, chosen))

    def __contains__(self, item: object) -> bool:
        if not (isinstance(item, Item) and item.in_foundation and item.name in self.positions):
            return False
        return self._read(self.positions[item.name], item.proof is not None) is item

    def index(self, item: Any, *_: int) -> int:
        if item not in self:
            raise ValueError("the item is not in the foundation")
        return self.positions[item.name]


class Joined(Sequence[Item]):
    """One sequence after another, without reading either."""

    def __init__(self, first: Sequence[Item], second: Sequence[Item]) -> None:
        self._first, self._second = first, second

    def __len__(self) -> int:
        return len(self._first) + len(self._second)

    def __getitem__(self, index: Any) -> Any:
        chosen, split = range(len(self))[index], len(self._first)
        if isinstance(chosen, range):
            return tuple(map(self.__getitem__, chosen))
        return self._first[chosen] if chosen < split else self._second[chosen - split]

    def index(self, item: Any, *_: int) -> int:
        return self._first.index(item) if item in self._first else len(self._first) + self._second.index(item)
