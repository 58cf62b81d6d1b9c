"""Copies of an item with one thing changed. They are checked like any other item, so none of this is trusted."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import asdict, replace

from verifier.logic import items
from verifier.logic.items import Assume, Induction, Item, Reference
from verifier.logic.terms import make

_CONTAINERS = (items.Have, items.Calc, items.Obtain, items.Case, items.Proof, Reference)


def without(item: Item, dropped: Assume | Reference) -> Item:
    """The item less one hypothesis, with every mention of it after `by`, or less one reason."""
    copies: dict[object, object] = {}  # a reason must point at the copy of its fact

    def kept(parts: Collection[object]) -> list[Any]:
        return [copy(part) for part in parts if dropped not in (part, getattr(part, "fact", None))]

    def copy(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(kept(node))
        if isinstance(node, Induction) and node not in copies:
            copies[node] = induction = replace(node, base=[], step=[])
            induction.base.extend(kept(node.base))
            induction.step.extend(kept(node.step))
        elif isinstance(node, _CONTAINERS) and node not in copies:
            copies[node] = replace(node, **{name: copy(part) for name, part in asdict(node).items()})
        return copies[node] if isinstance(node, (Induction, *_CONTAINERS)) else node

    return replace(item, header=copy(item.header), proof=copy(item.proof), instances=(), in_foundation=False)


def made_strict(item: Item) -> Item | None:
    """For a statement `a <= b`, the axiom `a < b`: a counterexample to it is a case where the bound is attained."""
    if item.shows.term.op != "le":
        return None
    return bare(replace(item, shows=replace(item.shows, term=make("lt", *item.shows.term.args))))


def bare(item: Item) -> Item:
    """The statement as an axiom, which is searched for a counterexample and never proved."""
    return replace(item, kind="axiom", proof=None, in_foundation=False)
