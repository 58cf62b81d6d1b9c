"""Gets the findings of the items asked for and of all that they use, from the cache or from workers.

Items go by number: the foundation's first, and then the others. A law is cached with all that a report says of it,
so a run reads only the laws that it checks, until a file of the foundation changes.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache as memoised

from msgspec import Struct
from msgspec.structs import replace

from verifier.checking.attesting import attested
from verifier.checking.carrying import carried_over, stamped
from verifier.checking.findings import Findings
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.logic.foundation import Foundation, Joined
from verifier.logic.items import Item, Span
from verifier.options import Options
from verifier.runtime import cache, drafts
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers


class Description(Struct, frozen=True):
    """What a report says of an item, whatever is found."""

    name: str
    kind: str
    title: str | None
    span: Span
    source: str | None
    notes: tuple[str, ...]
    repair: str | None
    in_foundation: bool
    statement: str
    statement_span: Span
    is_pitfall: bool


class Examined(Struct, frozen=True):
    heading: Description
    findings: Findings
    lines: list[tuple[str, int]]  # the file and line that each line of the findings stands for
    needs: dict[int, int]  # the number of each item that the findings name by index
    cached: bool


class _Manner(Struct, frozen=True):
    """How to check each item. The options bear on what was asked for, and never on a law."""

    laws: int
    chosen: frozenset[int]
    small_cases: bool
    strict: bool
    hasty: bool

    def of(self, number: int) -> dict[str, bool]:
        is_law = number < self.laws
        own = number in self.chosen and not is_law
        return {"small_cases": self.small_cases or is_law, "strict": self.strict and own, "hasty": self.hasty and own}


def examine_all(
    asked: Sequence[Item],
    foundation: Foundation,
    options: Options,
    so_far: Callable[[list[int], dict[int, Examined]], object] = lambda *_: None,
) -> tuple[list[int], dict[int, Examined]]:
    """The numbers of the items asked for, and the findings of those and of all that they use, by number.

    While it waits, it calls `so_far` now and then with the same, less the findings that are still to come.
    """

    @memoised
    def identity_of(item: Item) -> Identity:
        return Identity(item, foundation)

    # Workers know only what exists when they start, and can read the foundation, so the rest is numbered first.
    others = _reached(asked, identity_of)
    items = Joined(foundation.with_proofs(), others)
    numbers = {item: len(foundation) + n for n, item in enumerate(others)}

    def number_of(item: Item) -> int:
        return numbers[item] if item in numbers else foundation.index(item)

    wanted = [number_of(item) for item in asked]
    chosen = set(wanted)

    def is_law(number: int) -> bool:
        return number < len(foundation)

    manner = _Manner(len(foundation), frozenset(chosen), options.small_cases, options.strict, options.hasty)
    work = Parcel(_examine, foundation, foundation, others, manner)

    law_names = list(foundation.positions)

    def key(number: int) -> str:
        identity = ("law", law_names[number]) if is_law(number) else identity_of(items[number]).digest
        return cache.key_of(identity, manner.of(number))

    def described(number: int, findings: Findings, *, cached: bool) -> Examined:
        identity = identity_of(items[number])
        citable = [*map(number_of, identity.cited), *range(len(foundation))]
        needs = {index: citable[index] for index in findings.named}
        return Examined(_description(items[number]), findings, identity.lines, needs, cached)

    def keep(number: int, entry: Examined, *, is_repeatable: bool) -> None:
        if options.draft and not is_law(number):
            drafts.store(key(number), stamped(entry.findings, foundation), is_repeatable=is_repeatable)
        elif is_repeatable:
            findings = stamped(entry.findings, foundation)
            cache.store(key(number), replace(entry, findings=findings, cached=True) if is_law(number) else findings)

    def recalled(number: int) -> Examined | None:
        if is_law(number):
            law = cache.load(key(number), Examined)
            findings = law.findings if law else None
        else:
            law, findings = None, (drafts.load if options.draft else cache.load)(key(number), Findings)
        if findings and findings.foundation == foundation.digest:
            return law or described(number, findings, cached=True)
        if not (carried := findings and carried_over(findings, items[number], identity_of(items[number]), foundation)):
            return None
        entry = described(number, carried, cached=True)
        if is_law(number) or not options.draft:  # a draft may be one that a limit has touched
            keep(number, entry, is_repeatable=True)
        return entry

    examined: dict[int, Examined] = {}
    pending, started = wanted[::-1], set[int]()

    def record(number: int, entry: Examined) -> None:
        examined[number] = entry
        pending.extend(entry.needs.values())

    with Workers(work, options) as workers:
        while pending or workers.unfinished:
            if not pending:
                preload("verifier.checking.examine")
                finished = workers.next_result(
                    lambda: options.progress(len(examined), len(started)), lambda: so_far(wanted, examined)
                )
                number, answer = finished.task, finished.answer
                if isinstance(answer, Lost):
                    findings = Findings(problem=answer.reason, crash=answer.traceback)
                elif answer.digest == identity_of(items[number]).digest:
                    findings = answer
                else:  # this check is why the code that carries items and findings need not be trusted
                    findings = Findings(problem="it was not checked", crash="a worker examined another item")
                record(number, entry := described(number, findings, cached=False))
                keep(number, entry, is_repeatable=finished.is_repeatable and findings is answer)
            elif (number := pending.pop()) not in started:
                started.add(number)
                if (options.cache or number not in chosen) and (known := recalled(number)):
                    record(number, known)
                else:
                    workers.submit(number)
    return wanted, {number: examined[number] for number in sorted(examined, key=lambda each: (is_law(each), each))}


def _examine(number: int, foundation: Foundation, others: list[Item], manner: _Manner) -> Findings:
    """A worker's task."""
    return attested(Joined(foundation.with_proofs(), others)[number], foundation, **manner.of(number))


def _description(item: Item) -> Description:
    told = item.name, item.kind, item.title, item.span, item.source, item.notes, item.repair, item.in_foundation
    return Description(*told, item.shows.text, item.shows.span, item.is_pitfall)


def _reached(roots: Iterable[Item], identity_of: Callable[[Item], Identity]) -> list[Item]:
    """The roots and everything that they cite, however indirectly, outside the foundation."""
    found: dict[Item, None] = {}
    pending = list(roots)
    for item in pending:
        if item not in found and not item.in_foundation:
            found[item] = None
            pending += identity_of(item).cited
    return list(found)
