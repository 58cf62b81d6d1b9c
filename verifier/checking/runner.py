"""Gets the findings of the items asked for and of all that they use, from the cache or from workers.

Items go by number: the foundation's first, and then the others. A law is cached with all that a report says of it,
so a run reads only the laws that it checks.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache as memoised
from importlib import import_module

from msgspec import Struct
from msgspec.structs import replace

from verifier.automation.solver_accidents import SolverAccidents
from verifier.checking.findings import Findings
from verifier.checking.identity import Identity
from verifier.logic.foundation import Foundation, Joined
from verifier.logic.items import Item, Span
from verifier.options import Options
from verifier.runtime import cache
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


def examine_all(
    asked: Sequence[Item], foundation: Foundation, options: Options
) -> tuple[list[int], dict[int, Examined]]:
    """With the numbers of the items asked for."""

    @memoised
    def identity_of(item: Item) -> Identity:
        return Identity(item, foundation)

    # Workers know only what exists when they are forked, and can read the foundation, so the rest is numbered first.
    others = _reached(asked, identity_of)
    items, numbers = Joined(foundation, others), {item: len(foundation) + n for n, item in enumerate(others)}
    accidents = SolverAccidents(len(items))

    def number_of(item: Item) -> int:
        return numbers[item] if item in numbers else foundation.index(item)

    wanted = [number_of(item) for item in asked]
    chosen = set(wanted)

    def is_law(number: int) -> bool:
        return number < len(foundation)

    def manner(number: int) -> dict[str, bool]:
        own = number in chosen and not is_law(number)
        small_cases = options.small_cases or is_law(number)
        return {"small_cases": small_cases, "strict": options.strict and own, "hasty": options.hasty and own}

    def key(number: int) -> str:
        identity = number if is_law(number) else identity_of(items[number]).digest
        return cache.key_of(foundation.digest, identity, manner(number))

    def described(number: int, findings: Findings, *, cached: bool) -> Examined:
        identity = identity_of(items[number])
        citable = [*map(number_of, identity.cited), *range(len(foundation))]
        needs = {index: citable[index] for index in findings.named}
        return Examined(_description(items[number]), findings, identity.lines, needs, cached)

    def recalled(number: int) -> Examined | None:
        if is_law(number):
            return cache.load(key(number), Examined)
        findings = cache.load(key(number), Findings)
        return described(number, findings, cached=True) if findings else None

    def work(number: int) -> Findings:
        from verifier.checking.examine import examine

        accidents.watch(number)
        return examine(items[number], foundation, identity_of(items[number]), **manner(number))

    examined: dict[int, Examined] = {}
    pending, started = wanted[::-1], set[int]()

    def record(number: int, entry: Examined) -> None:
        examined[number] = entry
        pending.extend(entry.needs.values())

    with Workers(work, options.jobs if options.isolate else 0, options.time_limit) as workers:
        while pending or workers.unfinished:
            if not pending:
                import_module(
                    "verifier.checking.examine"
                )  # loads the solvers once for all workers, and only if there is work
                number, answer = workers.next_result(lambda: options.progress(len(examined), len(started)))
                if isinstance(answer, Lost) and accidents.avoid_last_goal(number):
                    workers.submit(number)
                    continue
                findings = (
                    Findings(problem=answer.reason, crash=answer.traceback) if isinstance(answer, Lost) else answer
                )
                record(number, entry := described(number, findings, cached=False))
                if not isinstance(answer, Lost) and not accidents.had_accident(number):
                    cache.store(key(number), replace(entry, cached=True) if is_law(number) else findings)
            elif (number := pending.pop()) not in started:
                started.add(number)
                if (options.cache or number not in chosen) and (known := recalled(number)):
                    record(number, known)
                else:
                    workers.submit(number)
    return wanted, {number: examined[number] for number in sorted(examined, key=lambda each: (is_law(each), each))}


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
