"""Gets the findings of the items asked for and of all that they use, from the cache or from workers."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache as memoised
from importlib import import_module

from msgspec import Struct

from verifier import cache
from verifier.automation.hazards import Hazards
from verifier.findings import Findings
from verifier.fingerprint import Fingerprint
from verifier.logic.foundation import Foundation, Joined
from verifier.logic.items import Item
from verifier.options import Options
from verifier.workers import Lost, Workers


class Examined(Struct, frozen=True):
    findings: Findings
    fingerprint: Fingerprint
    cached: bool

    @property
    def needs(self) -> list[Item]:
        return [self.fingerprint.citable[index] for index in self.findings.named]


def examine_all(asked: Sequence[Item], foundation: Foundation, options: Options) -> dict[Item, Examined]:
    @memoised
    def fingerprint(item: Item) -> Fingerprint:
        return Fingerprint(item, foundation)

    # Workers know only what exists when they are forked, and can read the foundation, so the rest is numbered first.
    reached = _reached(asked, fingerprint)
    items, numbers = Joined(reached, foundation), {item: number for number, item in enumerate(reached)}
    own = {item for item in asked if not item.in_foundation}
    hazards = Hazards(len(items))

    def number_of(item: Item) -> int:
        return numbers[item] if item in numbers else len(reached) + foundation.index(item)

    def manner(item: Item) -> dict[str, bool]:
        return {
            "small_cases": options.small_cases or item.in_foundation,
            "strict": options.strict and item in own,
            "hasty": options.hasty and item in own,
        }

    def key(item: Item) -> str:
        return cache.key_of(foundation.digest, fingerprint(item).digest, manner(item))

    def work(number: int) -> Findings:
        from verifier.examine import examine

        item = items[number]
        hazards.watch(number)
        return examine(item, foundation, fingerprint(item), **manner(item))

    examined: dict[Item, Examined] = {}
    afresh = set() if options.cache else set(asked)
    wanted, started = list(reversed(asked)), set[Item]()

    def record(item: Item, findings: Findings, *, cached: bool) -> None:
        examined[item] = Examined(findings, fingerprint(item), cached)
        wanted.extend(examined[item].needs)

    with Workers(work, options.jobs if options.isolate else 0, options.time_limit) as workers:
        while wanted or workers.unfinished:
            if not wanted:
                import_module("verifier.examine")  # loads the solvers once for all workers, and only if there is work
                number, answer = workers.next_result(lambda: options.progress(len(examined), len(started)))
                if isinstance(answer, Lost) and hazards.avoid_last_goal(number):
                    workers.submit(number)
                    continue
                if isinstance(answer, Lost):
                    answer = Findings(problem=answer.reason, crash=answer.traceback)
                elif not hazards.had_accident(number):
                    cache.store(key(items[number]), answer)
                record(items[number], answer, cached=False)
            elif (item := wanted.pop()) not in started:
                started.add(item)
                if item not in afresh and (known := cache.load(key(item), Findings)):
                    record(item, known, cached=True)
                else:
                    workers.submit(number_of(item))
    return {item: examined[item] for item in sorted(examined, key=number_of)}


def _reached(roots: Iterable[Item], fingerprint: Callable[[Item], Fingerprint]) -> list[Item]:
    """The roots and everything that they cite, however indirectly."""
    found: dict[Item, None] = {}
    pending = list(roots)
    for item in pending:
        if item not in found:
            found[item] = None
            pending += fingerprint(item).cited
    return list(found)
