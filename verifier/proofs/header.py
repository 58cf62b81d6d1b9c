"""Checks an item's header: that each hypothesis has a meaning, and its remarks."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from verifier.automation.context import Search
from verifier.automation.laws import Laws
from verifier.automation.prover import prove
from verifier.kernel.rules import Theorem
from verifier.logic import items
from verifier.logic.forms import FALSE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Condition, Item
from verifier.printing.printer import in_words_of
from verifier.printing.wording import Wording
from verifier.proofs.blocks import Block
from verifier.proofs.steps import Fact, KnownFacts, Line

_SEARCHES: dict[object, Search] = {}  # what was proved on the way to some conditions


class Header(Struct, frozen=True, eq=False):
    """The state after some header entries. Items within one setting share it."""

    block: Block
    defined: dict[Condition, Theorem]
    meaning: object  # the same for headers that say the same, in whatever file

    def continued(self) -> Block:
        """A copy with a search of its own, so that no result depends on what else was checked."""
        block = self.block
        return Block(block.search.continued(), list(block.lines), block.scope, FALSE, list(block.closers), block.budget)


def closed(theorem: Theorem, block: Block) -> Theorem:
    for close in reversed(block.closers):
        theorem = close(theorem)
    return theorem


def define(block: Block, line: Line, formula: items.Formula, after: object) -> dict[Condition, Theorem]:
    """`after` is the meaning of the header so far. A class hands in one statement many times, and it is proved once."""
    search, key = block.search, (after, block.budget, *(each.term for each in formula.conditions))
    if earlier := _SEARCHES.get(key):
        search.proved, search.witnesses = dict(earlier.proved), dict(earlier.witnesses)
    theorems = block.define(line, formula.conditions)
    if formula.conditions and not earlier and not line.problem:
        _SEARCHES[key] = search.continued()
    return {each: closed(theorem, block) for each, theorem in zip(formula.conditions, theorems, strict=True)}


@cache
def _no_header(foundation: Foundation, laws: frozenset[str], rules: tuple[Item, ...], budget: int | None) -> Header:
    search = Search(Laws(foundation, laws, rules), prove)
    return Header(Block(search, [], KnownFacts(), FALSE, budget=budget), {}, object())


@cache
def _extended(before: Header, entry: items.Header, part: items.Formula | None = None) -> Header:
    """With one more entry, or one conjunct of it."""
    block, defined, meaning = before.continued(), dict(before.defined), _meaning(before.meaning, entry, part)
    if isinstance(entry, items.Given):
        if entry.kind != "space":
            block.line(entry.kind, entry.span, name=entry.name, text=entry.text, note=entry.note)
    elif isinstance(entry, items.Assume):
        formula = part or entry.formula
        line = block.line(
            "assume", formula.span, name=entry.name, text=formula.text, note=entry.note, in_statement=True
        )
        defined |= define(block, line, formula, before.meaning)
    else:
        block.step(entry)
    if hypothesis := part.term if part else items.hypothesis_of(entry):
        block.scope = block.scope.plus(Fact(hypothesis, derived=False, source=entry, stated=True))
    block.search.answers.close()
    return Header(block, defined, meaning)


def forget_headers() -> None:
    """Frees what was kept for sharing, for a caller whose items share nothing."""
    _extended.cache_clear()
    _SEARCHES.clear()


def _meaning(before: object, entry: items.Header, part: items.Formula | None) -> object:
    if isinstance(entry, items.Assume):
        formula = part or entry.formula
        return before, formula.term, *(each.term for each in formula.conditions)
    if isinstance(entry, items.Given):
        return before, entry.constraint
    return before if isinstance(entry, items.Let) else (before, entry)


def header_of(item: Item, foundation: Foundation, budget: int | None = None) -> Header:
    """A hypothesis that has no meaning where it stands is tried again after the others, and then part by part."""
    header = _no_header(foundation, foundation.usable_by(item), item.rules, budget)
    pending: list[tuple[int, items.Formula | None]] = [(place, None) for place in range(len(item.header))]
    places: list[int] = []  # for each line, that of its entry
    forced = False
    while pending:
        waiting: list[tuple[int, items.Formula | None]] = []
        for place, part in pending:
            entry = item.header[place]
            with in_words_of(Wording.of_header(item.header[: place + 1])):
                longer = _extended(header, entry, part)
            failed = any(line.problem for line in longer.block.lines[len(places) :])
            if failed and not forced and (waiting or isinstance(entry, items.Assume)):
                waiting.append((place, part))
            else:
                header, forced = longer, False
                places += [place] * (len(header.block.lines) - len(places))
        if len(waiting) == len(pending):
            split = [(place, each) for place, part in waiting for each in _parts(item.header[place], part)]
            forced, waiting = len(split) == len(waiting), split
        pending = waiting
    if places == sorted(places):
        return header
    lines = [line for _, line in sorted(zip(places, header.block.lines, strict=True), key=lambda pair: pair[0])]
    return Header(replace(header.block, lines=lines), header.defined, header.meaning)


def _parts(entry: items.Header, part: items.Formula | None) -> Sequence[items.Formula | None]:
    return entry.parts if part is None and isinstance(entry, items.Assume) and entry.parts else [part]
