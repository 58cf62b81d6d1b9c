"""Sends work that holds items and terms to a spawned worker, which has read none of the user's files.

Equal terms must be one object, so the worker builds each again. The foundation is not sent: the worker reads its own.
Terms and items are listed after their parts, so that neither a deep term nor a long chain of citations recurses.
"""

import pickle
from collections.abc import Callable
from functools import cache as memoised
from functools import cached_property
from graphlib import TopologicalSorter
from io import BytesIO
from typing import Any, Generic, TypeVar

from msgspec.structs import astuple

from verifier.elaboration.loader import Loader
from verifier.logic import terms, types
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item, Phrase
from verifier.logic.terms import Term
from verifier.logic.types import Type
from verifier.runtime import cache

Result = TypeVar("Result")
Key = tuple[Any, ...]


class Parcel(Generic[Result]):
    """Stands for `work(number, *arguments)` as a function of the number, and pickles where the arguments would not.

    `work` must be a module's own function. A Loader among the arguments arrives as the worker's own.
    """

    def __init__(self, work: Callable[..., Result], foundation: Foundation, *arguments: object) -> None:
        self._work, self._foundation, self._arguments = work, foundation, arguments

    def __call__(self, number: int) -> Result:
        return self._work(number, *self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self._work, cache.key_of(self._foundation.digest), *self._packed)

    @cached_property
    def _packed(self) -> tuple[list[tuple[Key, bytes]], bytes]:
        packer = _Packer(self._foundation)
        arguments = packer.pack(self._arguments)
        return packer.parts(), arguments


class _Packer:
    def __init__(self, foundation: Foundation) -> None:
        self._foundation = foundation
        self._keys: dict[Term | Item | Phrase, Key] = {}
        self._queue: list[Term | Item | Phrase] = []
        self._named: list[Key] = []  # by the latest pickle

    def pack(self, value: object) -> bytes:
        self._named = []
        pickler = _Pickler(stream := BytesIO(), self._key)
        pickler.dump(value)
        return stream.getvalue()

    def parts(self) -> list[tuple[Key, bytes]]:
        """Each term and item that has been named, after those that it names."""
        packed, needs = {}, {}
        for part in self._queue:
            key = self._keys[part]
            fields = (part.op, part.args, part.data, part.type) if isinstance(part, Term) else astuple(part)
            packed[key], needs[key] = self.pack(fields), self._named
        return [(key, packed[key]) for key in TopologicalSorter(needs).static_order()]

    def _key(self, value: object) -> Key | None:
        if not isinstance(value, (Term, Item, Phrase, Foundation, Loader)):
            return None
        if isinstance(value, (Foundation, Loader)):
            return ("foundation" if isinstance(value, Foundation) else "loader",)
        if isinstance(value, Item) and value in self._foundation:
            return "law", self._foundation.index(value), value.proof is not None
        if value not in self._keys:
            self._keys[value] = type(value).__name__, len(self._keys)
            self._queue.append(value)
        self._named.append(self._keys[value])
        return self._keys[value]


class _Pickler(pickle.Pickler):
    def __init__(self, stream: BytesIO, key: Callable[[object], Key | None]) -> None:
        super().__init__(stream)
        self._key = key

    def persistent_id(self, value: object) -> Key | None:
        return self._key(value)

    def reducer_override(self, value: object) -> Any:
        return (types.restored, astuple(value)) if isinstance(value, Type) else NotImplemented


@memoised
def own_loader() -> Loader:
    """The one that parcels are opened with, so that a worker that gets many reads each law once."""
    return Loader()


def _opened(work: Callable[..., Result], version: str, parts: list[tuple[Key, bytes]], sent: bytes) -> Parcel[Result]:
    loader = own_loader()
    foundation = loader.foundation()
    if cache.key_of(foundation.digest) != version:
        raise RuntimeError("the checker or its foundation has changed since this process loaded it; start it again")
    built: dict[Key, object] = {("loader",): loader, ("foundation",): foundation}

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: Key) -> object:
            return (foundation.with_proofs() if key[2] else foundation)[key[1]] if key[0] == "law" else built[key]

    for key, data in parts:
        fields = Unpickler(BytesIO(data)).load()
        built[key] = _BUILDERS[key[0]](*fields)
    return Parcel(work, foundation, *Unpickler(BytesIO(sent)).load())


_BUILDERS: dict[str, Callable[..., object]] = {"Term": terms.restored, "Item": Item, "Phrase": Phrase}
