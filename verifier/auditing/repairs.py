"""Adds to the first false step of each item the smallest edit after which the prover proves it.

Every candidate is read in one pass, as an extra step beside the false one. Those that small cases refute are dropped,
and the rest go to the prover in order. Nothing here bears on a verdict.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from report.model import ItemResult, Report, StepEdit, StepResult, Verdict
from verifier.auditing.edits import Edit, edits_of
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.checking.targets import Selection
from verifier.elaboration.loader import Loader
from verifier.logic import items
from verifier.logic.items import Formula, Item, Span
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.runtime import cache, library_files
from verifier.runtime.cached_tasks import run_cached
from verifier.syntax.errors import BadInput, Source

MOST_READ, MOST_PROVED = 120, 4  # candidates
REREADINGS = 10  # each drops the candidates of one kind at a place where they do not type
BUDGET = 300  # for one candidate, in small z3 queries

Extent = tuple[int, int]


class _Step(NamedTuple):
    kind: str  # have, calc or shows
    own: Extent  # its formula; for a link, from its relation on
    left: Extent = (0, 0)  # of a link
    is_first: bool = False  # a later link's left side belongs to the link before

    def with_candidates(self, text: str, edits: Sequence[Edit]) -> tuple[str, list[int]]:
        """The file with each candidate as a `have` after the step, and the offset at which each `have` starts."""
        head, starts = text[: self.own[1]] + ("\nproof" if self.kind == "shows" else ""), []
        for edit in edits:
            starts.append(len(head) + 1)
            left = f"({edit.applied(text, *self.left)}\n) " if self.kind == "calc" else ""
            head += f"\nhave {left}{edit.applied(text, *self.own)}"
        own = text[slice(*self.own)]
        again = {"have": f"have {own}", "shows": "qed", "calc": f"calc {text[slice(*self.left)]}\n{own}"}[self.kind]
        return f"{head}\n{again}{text[self.own[1] :]}", [*starts, len(head) + 1]


def with_repairs(report: Report, selection: Selection, options: Options) -> Report:
    results = dict(zip(selection.items, report.items, strict=True))
    # A question of a sheet gets none, as it may be to find the error; nor does what is meant to be false.
    false = {
        item: step
        for item, result in results.items()
        if item.kind != "erratum" and not item.stipulations and (step := _first_false(result))
    }
    if not false:
        return report
    wanted = [(item, step.place.line, step.place.column) for item, step in false.items()]
    texts = [selection.modules[item.span.file].text for item in false]
    work = Parcel(_search, selection.foundation, wanted, texts, selection.loader)
    digests = [Identity(item, selection.foundation).digest for item in false]
    keys = [cache.key_of("repair", selection.foundation.digest, *each) for each in zip(digests, texts, strict=True)]
    for number, found in run_cached(work, keys, list[StepEdit], options).items():
        item = wanted[number][0]
        result, old = results[item], false[item]
        new = replace(old, edit=found[0] if found else None)
        outline = tuple(new if step is old else step for step in result.outline)
        results[item] = replace(result, outline=outline, culprit=new if result.culprit == old else result.culprit)
    return replace(report, items=tuple(results.values()))


def _first_false(result: ItemResult) -> StepResult | None:
    if Path(result.place.file).resolve().is_relative_to(library_files.LIBRARY):
        return None
    false = (step for step in result.outline if step.verdict is Verdict.REFUTED)
    return next((step for step in islice(false, 1) if step.place.file == result.place.file), None)


def _search(number: int, wanted: list[tuple[Item, int, int]], texts: list[str], loader: Loader) -> list[StepEdit]:
    """A worker's task: one edit or none."""
    from verifier.proofs.alternatives import Alternatives
    from verifier.small_cases.cases import BRIEF, SmallCases

    item, line, column = wanted[number]
    source = Source(item.span.file, texts[number])
    place = source.offset(Span(source.file, line, column, line, column))
    step = next((step for _, step in _steps(item, source) if step.own[0] == place), None)
    read = step and _read_candidates(item, step, source, loader)
    if not step or not read:
        return []
    copy, original, candidates = read
    trial, cases = Alternatives(copy, loader.foundation(), original), SmallCases(copy)
    refutations = [cases.test(original.term, trial.assumptions, thorough=True, steps=BRIEF)]

    def is_plausible(claim: Term) -> bool:
        """A counterexample to one candidate usually serves for many."""
        if any(cases.fails_at(each, claim) for each in refutations) or cases.fails_somewhere(claim, trial.assumptions):
            return False
        refutations.append(cases.test(claim, trial.assumptions, thorough=True, steps=BRIEF // 5))
        return refutations[-1].counterexample is None

    plausible = (each for each in candidates if each[1].term is not original.term and is_plausible(each[1].term))
    for edit, formula in islice(plausible, MOST_PROVED):
        if trial.proves(formula, BUDGET) and isinstance(_reread(item, edit.applied(source.text), loader), Item):
            span = source.between(edit.start, edit.end)
            written = " ".join(edit.applied(source.text, step.left[0] if step.is_first else place, step.own[1]).split())
            old = source.text[edit.start : edit.end]
            return [StepEdit(span.line, span.column, old, edit.replacement, written)]
    return []


def _read_candidates(
    item: Item, step: _Step, source: Source, loader: Loader
) -> tuple[Item, Formula, list[tuple[Edit, Formula]]] | None:
    """A copy of the item with the candidates in it, the false formula there, and each candidate's."""
    edits = edits_of(source.text, step.left[0] if step.is_first else step.own[0], step.own[1])
    edits = [edit for edit in edits if "\n" not in source.text[edit.start : edit.end]][:MOST_READ]
    for _ in range(REREADINGS):
        text, starts = step.with_candidates(source.text, edits)
        copy, longer = _reread(item, text, loader), Source(source.file, text)
        if isinstance(copy, Item):
            formulas = {each.own[0]: formula for formula, each in _steps(copy, longer)}
            offsets = sorted(offset for offset in formulas if starts[0] <= offset < starts[-1])
            original = copy.shows if step.kind == "shows" else formulas[step.own[0]]
            return copy, original, list(zip(edits, map(formulas.__getitem__, offsets), strict=True))
        faulty = longer.offset(copy.span) if copy and copy.span else 0
        if not starts[0] <= faulty < starts[-1]:
            break
        culprit = edits[sum(start <= faulty for start in starts) - 1]
        edits = [edit for edit in edits if (edit.start, edit.rank) != (culprit.start, culprit.rank)]
    return None


def _reread(item: Item, text: str, loader: Loader) -> Item | BadInput | None:
    module = loader.read_text(text, item.span.file, Path(item.span.file).parent)
    errors = (error for error in module.errors if error.item == item.name)
    return next((each for each in module.items if each.name == item.name), None) or next(errors, None)


def _steps(item: Item, source: Source) -> Iterator[tuple[Formula, _Step]]:
    """The steps that state a formula. A statement without a proof is one."""

    def extent(span: Span) -> Extent:
        return source.offset(span), source.offset(Span(span.file, span.end_line, span.end_column, 0, 0))

    def within(parts: Sequence[object]) -> Iterator[tuple[Formula, _Step]]:
        for part in parts:
            if isinstance(part, items.Have) and part.formula.span.file == source.file:
                if not isinstance(part, items.Suffices):
                    yield part.formula, _Step("have", extent(part.formula.span))
                yield from within([part.proof])
            elif isinstance(part, items.Calc):
                left = extent(part.conclusion.span)[0], extent(part.links[0].formula.span)[0]
                for link in part.links:
                    start, end = extent(link.formula.span)
                    yield link.formula, _Step("calc", (start, end), left, link is part.links[0])
                    sign = source.text[start:end]
                    left = end - len(sign.lstrip("<>=≤≥")), end
            elif isinstance(part, items.Proof):
                yield from within(
                    [*part.steps, *(part.branches if isinstance(part.branches, tuple) else [part.branches])]
                )
            elif isinstance(part, items.Case | items.Induction):
                yield from within(part.steps if isinstance(part, items.Case) else [*part.base, *part.step])

    yield from within([*item.header, item.proof])
    if item.proof is None or item.proof.qed == item.shows.span:
        yield item.shows, _Step("shows", extent(item.shows.span))
