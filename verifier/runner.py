"""Gets the findings of the items asked for and of all that they use, from the cache or from workers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module

from verifier import cache
from verifier.findings import Findings
from verifier.fingerprint import Fingerprint
from verifier.logic.items import Item
from verifier.options import Options
from verifier.workers import Lost, Workers


@dataclass(frozen=True)
class Examined:
    findings: Findings
    fingerprint: Fingerprint
    cached: bool

    @property
    def needs(self) -> list[Item]:
        indices = (*self.findings.uses, *(self.findings.contradiction or ()))
        return [self.fingerprint.citable[index] for index in dict.fromkeys(indices)]


def examine_all(asked: Sequence[Item], foundation: Sequence[Item], options: Options) -> dict[Item, Examined]:
    # Workers know only what exists when they are forked, so whatever may be needed is numbered first.
    fingerprints = _fingerprints([*asked, *foundation], foundation)
    items = list(fingerprints)
    numbers = {item: number for number, item in enumerate(items)}
    ground = cache.key_of([fingerprints[item].digest for item in foundation])
    searched = {item: options.small_cases or item.in_foundation for item in items}
    strict = {item for item in asked if options.strict and not item.in_foundation}
    keys = {item: cache.key_of(ground, fingerprints[item].digest, searched[item], item in strict) for item in items}

    def work(number: int) -> Findings:
        from verifier.examine import examine

        item = items[number]
        return examine(item, foundation, fingerprints[item], small_cases=searched[item], strict=item in strict)

    examined: dict[Item, Examined] = {}
    afresh = set() if options.cache else set(asked)
    wanted, started = list(reversed(asked)), set[Item]()

    def record(item: Item, findings: Findings, *, cached: bool) -> None:
        examined[item] = Examined(findings, fingerprints[item], cached)
        wanted.extend(examined[item].needs)

    with Workers(work, options.jobs, options.time_limit) as workers:
        while wanted or workers.unfinished:
            if not wanted:
                options.progress(len(examined), len(started))
                import_module("verifier.examine")  # loads the solvers once for all workers, and only if there is work
                number, answer = workers.next_result()
                if isinstance(answer, Lost):
                    answer = Findings(problem=answer.reason, crash=answer.traceback)
                else:
                    cache.store(keys[items[number]], answer)
                record(items[number], answer, cached=False)
            elif (item := wanted.pop()) not in started:
                started.add(item)
                if item not in afresh and (known := cache.load(keys[item], Findings)):
                    record(item, known, cached=True)
                else:
                    workers.submit(numbers[item])
    return {item: examined[item] for item in items if item in examined}


def _fingerprints(roots: Iterable[Item], foundation: Sequence[Item]) -> dict[Item, Fingerprint]:
    """Of the roots and of everything that they cite, however indirectly."""
    found: dict[Item, Fingerprint] = {}
    pending = list(roots)
    for item in pending:
        if item not in found:
            found[item] = Fingerprint(item, foundation)
            pending += found[item].cited
    return found
