"""Adds to each `unproved` item of a report the library results that would close its open steps.

The search has workers and cache entries of its own, so running out of time costs only the advice, and an edit to the
library leaves the verdicts cached.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from report.model import ItemResult, Report, Suggestion, Verdict
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.checking.targets import Selection
from verifier.elaboration.loader import Loader
from verifier.logic.items import Item
from verifier.options import Options
from verifier.runtime import cache, library_files
from verifier.runtime.cached_tasks import run_cached

Advice = tuple[tuple[tuple[str, str], ...], ...]  # for each line of an outline: the file and name of each result
_CITABLE = ("theorem", "lemma", "corollary")


def with_suggestions(report: Report, selection: Selection, options: Options) -> Report:
    results = dict(zip(selection.items, report.items, strict=True))
    # A question of a sheet gets none: the sheet may forbid the result, or have it as its answer.
    stuck = {item: result for item, result in results.items() if _is_stuck(result) and not item.stipulations}
    for item, advice in _advice(stuck, selection, options).items() if stuck else ():
        outline = tuple(
            replace(step, suggestions=tuple(_worded(*each, item, selection) for each in found))
            for step, found in zip(results[item].outline, advice, strict=True)
        )
        culprit = dict(zip(map(id, results[item].outline), outline, strict=True)).get(id(results[item].culprit))
        results[item] = replace(results[item], outline=outline, culprit=culprit)
    return replace(report, items=tuple(results.values()))


def _is_stuck(result: ItemResult) -> bool:
    """The library's own items get no advice, which could be circular."""
    is_open = result.verdict is Verdict.UNPROVED and any(step.failure and not step.hole for step in result.outline)
    return is_open and not Path(result.place.file).resolve().is_relative_to(library_files.LIBRARY)


def _advice(stuck: Mapping[Item, ItemResult], selection: Selection, options: Options) -> Mapping[Item, Advice]:
    items = list(stuck)
    open_steps = [[step.unproved for step in result.outline] for result in stuck.values()]
    work = Parcel(_search, selection.foundation, items, open_steps, selection.loader, options.strict)
    ground = library_files.key_of(options.strict)
    keys = [cache.key_of("advice", ground, Identity(item, selection.foundation).digest) for item in items]
    return {items[number]: advice for number, advice in run_cached(work, keys, Advice, options).items()}


def _search(
    number: int, items: list[Item], opened: list[list[tuple[int, ...]]], loader: Loader, strict: bool
) -> Advice:
    """A worker's task. For each item, `opened` has the unproved obligations of each line."""
    from verifier.auditing.ranking import Ranking
    from verifier.proofs.check import check_item
    from verifier.proofs.suggestions import closing_results

    ranking = Ranking(loader, lambda each: each.in_foundation or (each.kind in _CITABLE and "." not in each.name))
    steps = check_item(items[number], loader.foundation(), strict=strict, budget=0).steps
    found = (
        closing_results(step, [step.obligations[index] for index in unproved], ranking.best)
        for step, unproved in zip(steps, opened[number], strict=True)
    )
    return tuple(tuple((each.span.file, each.name) for each in results) for results in found)


def _worded(file: str, name: str, item: Item, selection: Selection) -> Suggestion:
    """With its package in front, where the user's file or one that it imports has another result of that name."""
    package = Path(file).resolve().relative_to(library_files.LIBRARY).parts[0]
    own = selection.modules[item.span.file]
    visible = (own, *selection.loader.imports_of(own))
    holders = {Path(each.file).resolve() for each in visible if any(i.name == name for i in each.items)}
    hidden = bool(holders - {Path(file).resolve()})
    in_scope = package == "foundation" or (bool(holders) and not hidden)
    return Suggestion(f"{package}.{name}" if hidden else name, None if in_scope else package)
