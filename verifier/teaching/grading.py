"""Marks submissions against a sheet, which fixes the statements and what may be cited."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from report.document import Grade, Mark
from report.failures import diagnosis
from report.model import InputError, ItemResult, UnusableInput, Verdict
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import Selection, select, select_copy, select_text
from verifier.logic.items import Assume, Given, Have, Item
from verifier.logic.terms import Term, substitute, variable
from verifier.logic.types import Type, substitute_type, type_variable
from verifier.options import Options
from verifier.runtime.files import proofs_under, real
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers

PARTIAL_CREDIT = 0.5
_SOUND = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.ASSUMED)


def grade(sheet: Path, folder: Path, options: Options) -> list[Grade]:
    """Submissions are read and checked in workers, so that not even reading one can hold up the others."""
    marker = _marker(sheet, options)
    found = {path: why for path, why in proofs_under(folder, follow_links=False).items() if real(path) != real(sheet)}
    paths = list(found)
    if not paths:
        raise UnusableInput(InputError(str(folder), None, "there are no .proof files here to grade"))
    marks = {number: marker.nothing(why) for number, why in enumerate(found.values()) if why}
    preload("verifier.checking.examine")
    with Workers(partial(_marks, marker, paths), options) as workers:
        for number in set(range(len(paths))) - marks.keys():
            workers.submit(number)
        while workers.unfinished:
            task, answer, _ = workers.next_result(lambda: options.progress(len(marks), len(paths)))
            if isinstance(answer, Lost) and task < len(paths):
                workers.submit(task + len(paths))
            else:
                marks[task % len(paths)] = marker.nothing(answer.reason) if isinstance(answer, Lost) else answer
    return [Grade(path.relative_to(folder).as_posix(), marks[number]) for number, path in enumerate(paths)]


def _marks(marker: "_Marker", paths: list[Path], task: int) -> dict[str, Mark]:
    """A worker's task. A submission that cost a worker comes again, so that a hang in one item spares its others."""
    return marker.marks(paths[task % len(paths)], isolate=task >= len(paths))


def _meaning(item: Item) -> Term:
    """The statement with every `let` and setting written out, and its givens named by position."""
    givens = [entry.variable for entry in item.header if isinstance(entry, Given)]
    types = {given: type_variable(f"T{n}") for n, given in enumerate(givens) if isinstance(given, Type)}
    variables = [given for given in givens if isinstance(given, Term)]
    values = {given: variable(f"x{n}", substitute_type(given.type, types)) for n, given in enumerate(variables)}
    return substitute(item.statement, values, types)


def _facts(item: Item) -> list[tuple[str | None, str]]:
    """Of the header. A strict step gets the unnamed ones without citing them."""
    return [(entry.name, entry.formula.text) for entry in item.header if isinstance(entry, Assume | Have)]


def _marker(path: Path, options: Options) -> "_Marker":
    """Checks the sheet, to see which of its items are set as exercises."""
    sheet = select([str(path.absolute())])
    report = check_selection(sheet, replace(options, strict=False))
    if report.errors:
        raise UnusableInput(*report.errors)
    claims = [item for item in sheet.items if item.kind not in ("axiom", "erratum")]
    # What the sheet already proves earns nothing, unless the sheet is a full solution.
    names = [item.name for item in claims if report[item.name].verdict not in _SOUND] or [item.name for item in claims]
    if not names:
        raise UnusableInput(InputError(str(path), None, "this sheet has nothing to prove"))
    return _Marker(path.absolute(), sheet, names, replace(options, jobs=1, progress=Options().progress, cancel=None))


def _marker_from_text(path: Path, text: str, names: list[str], options: Options) -> "_Marker":
    sheet = select_text(text, str(path), path.parent)
    if sheet.errors:
        raise UnusableInput(*sheet.errors)
    return _Marker(path, sheet, names, options)


class _Marker:
    def __init__(self, path: Path, sheet: Selection, names: list[str], options: Options) -> None:
        self.path, self.sheet, self.options = path, sheet, options
        self.set = [item for item in sheet.items if item.name in names]
        self._module = sheet.modules[self.set[0].span.file]
        self.citable = {item for imported in sheet.loader.imports_of(self._module) for item in imported.items}

    def __reduce__(self) -> tuple[object, ...]:
        """A spawned worker reads the sheet again, as submissions must share their imports with it."""
        return _marker_from_text, (self.path, self._module.text, [item.name for item in self.set], self.options)

    def nothing(self, fault: str) -> dict[str, Mark]:
        return {item.name: Mark("not checked", 0, fault) for item in self.set}

    def marks(self, path: Path, *, isolate: bool) -> dict[str, Mark]:
        submission = select_copy(path, self.path.parent, self.sheet.loader)
        for error in submission.errors:
            return self.nothing((f"line {error.place.line}: " if error.place else "") + error.message)
        answers = _Answers(self, submission, replace(self.options, isolate=isolate))
        return {item.name: answers.mark(item) for item in self.set}


class _Answers:
    def __init__(self, marker: _Marker, submission: Selection, options: Options) -> None:
        self.marker, self.own = marker, {item.name: item for item in submission.items}
        asked = tuple(answer for item in marker.set if (answer := self._answer(item)))
        if options.strict:  # or a lemma of the student's own would be a way round it
            supplied = {Identity(item, ()).digest for item in marker.sheet.items if item not in marker.set}
            helpers = (each for answer in asked for each in self._cited(answer))
            asked = (*asked, *(each for each in helpers if Identity(each, ()).digest not in supplied))
        self.results = check_selection(replace(submission, items=tuple(dict.fromkeys(asked))), options).by_id

    def _answer(self, item: Item) -> Item | None:
        """The submission's item of that name, if it states the same."""
        answer = self.own.get(item.name)
        same = answer and (answer.kind == "axiom") == (item.kind == "axiom") and _meaning(answer) is _meaning(item)
        if answer and self.marker.options.strict and _facts(answer) != _facts(item):
            return None
        return answer if same else None

    def _result(self, item: Item) -> ItemResult:
        return self.results[item.id]

    def _is_own(self, item: Item) -> bool:
        return self.own.get(item.name) is item

    def _cited(self, answer: Item, *, beyond_file: bool = False) -> list[Item]:
        """The answer and all that it cites, however indirectly."""
        reached = [answer]
        for item in reached:
            reached += [c for c in Identity(item, ()).cited if c not in reached and (beyond_file or self._is_own(c))]
        return reached

    def mark(self, item: Item) -> Mark:
        if item.name not in self.own:
            return Mark("missing", 0, f"{item.name} is missing")
        answer = self._answer(item)
        if answer is None:
            change = "was made an axiom" if self.own[item.name].kind == "axiom" else "is not stated as in the sheet"
            return Mark("changed", 0, f"{item.name} {change}")
        for offence in self._offences(item, answer):
            return Mark("disallowed", 0, f"{item.name} {offence}")
        result = self._result(answer)
        if result.verdict not in _SOUND or result.fault:
            place, headline, _ = diagnosis(result, self.results)
            return Mark(result.verdict, 0, f"{item.name}, line {place.line}: {headline}")
        earlier = self.marker.sheet.items[: self.marker.sheet.items.index(item)]
        answers = (self._answer(each) for each in earlier if each in self.marker.set)
        allowed = {each.id for each in answers if each}
        gaps = self._gaps(result)
        for gap in gaps:
            if gap.id not in allowed or gap.verdict not in (Verdict.UNPROVED, Verdict.FLAWED):
                why = f"which is {gap.verdict} and is no earlier exercise of the sheet"
                return Mark(result.verdict, 0, f"{item.name} rests on {gap.name}, {why}")
        if gaps:
            return Mark(result.verdict, PARTIAL_CREDIT, f"{item.name} rests on the unfinished {gaps[0].name}")
        return Mark(result.verdict, 1, None)

    def _offences(self, item: Item, answer: Item) -> Iterator[str]:
        axioms = {self._answer(each) for each in self.marker.sheet.items if each.kind == "axiom"}
        for used in self._cited(answer, beyond_file=True):
            if not self._is_own(used) and (used.name == item.name or _meaning(used) is _meaning(item)):
                yield f"rests on the result itself ({used.name})"
            if self._is_own(used) and used.kind == "axiom" and used not in axioms:
                yield f"rests on the added axiom {used.name}"
        for used in (cited for own in self._cited(answer) for cited in Identity(own, ()).cited):
            if not (self._is_own(used) or used.in_foundation or used in self.marker.citable):
                yield f"cites {used.name}, which the sheet does not import"

    def _gaps(self, result: ItemResult) -> list[ItemResult]:
        """What it rests on that does not hold by its own steps."""
        reached = list(result.uses)
        for key in reached:
            if self.results[key].verdict is Verdict.CONDITIONAL:
                reached += [further for further in self.results[key].uses if further not in reached]
        return [self.results[key] for key in reached if self.results[key].verdict not in _SOUND]
