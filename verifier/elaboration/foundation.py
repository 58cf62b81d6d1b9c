"""Cuts the foundation's files into items without parsing them, and reads an item when it is asked for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from verifier.elaboration.citations import Result
from verifier.elaboration.declarations import Names, read_declarations
from verifier.elaboration.scope import Value
from verifier.elaboration.sorts import Sort
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.syntax.errors import Source
from verifier.syntax.parser import parse

# A wrong cut cannot pass unseen: each piece must parse as exactly the item that it was taken for.
_HEAD = re.compile(r'#[^\n]*|"[^"]*"|(?<![\w.])(?:axiom|lemma|theorem|corollary)\s+(\w+)')


class _Piece(NamedTuple):
    name: str
    source: Source
    start: int
    end: int


def _pieces(source: Source) -> Iterator[_Piece]:
    heads = [head for head in _HEAD.finditer(source.text) if head[1]]
    if not heads:
        raise source.error(source.between(0, 0), "a foundation file needs an axiom or a lemma")
    cuts = [0, *(head.start() for head in heads[1:]), len(source.text)]
    for head, start, end in zip(heads, cuts, cuts[1:], strict=False):
        yield _Piece(head[1], source, start, end)


class _Law(Result):
    def __init__(self, piece: _Piece, earlier: Sequence["_Law"], position: int) -> None:
        self.piece, self._earlier, self._position = piece, earlier, position

    @cached_property
    def _result(self) -> Result:
        name, source, start, end = self.piece
        nodes = parse(source, start, end)
        if [(node.data, *node.children[1:2]) for node in nodes] != [("item", name)]:
            raise source.error(source.between(start, start), "a foundation file holds only axioms and lemmas")
        own, _ = read_declarations(source, nodes, _names(self._earlier[: self._position]), in_foundation=True)
        return own.results[name]

    @property
    def item(self) -> Item:
        return self._result.item

    @property
    def givens(self) -> Mapping[str, Value | Sort]:
        return self._result.givens


def _names(laws: Sequence[_Law]) -> Names:
    return Names({law.piece.name: law for law in laws})


class FoundationFiles:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._laws: list[_Law] = []
        pieces: dict[str, _Piece] = {}
        for source in sources:
            for piece in _pieces(source):
                if pieces.setdefault(piece.name, piece) is not piece:
                    place = source.between(piece.start, piece.start)
                    raise source.error(place, f"the foundation already gives the name {piece.name}")
                self._laws.append(_Law(piece, self._laws, len(self._laws)))
        digest = sha256(repr([(source.file, source.text) for source in sources]).encode()).hexdigest()
        self.items = Foundation(list(pieces), lambda position: self._laws[position].item, digest)

    def names(self, source: Source | None = None) -> Names:
        """What one file offers, or all of them."""
        return _names([law for law in self._laws if source in (None, law.piece.source)])
