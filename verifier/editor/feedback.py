"""A report as diagnostics, in the words of the command line, and as a mark for each line."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import StrEnum

from lsprotocol import types as lsp

from report.failures import diagnosis
from report.model import InputError, ItemResult, Place, Report, StepResult, Verdict
from report.text import short_path, where
from verifier.editor.scanning import Clause, ScannedFile

SOURCE = "verifier"
_ERROR, _WARNING, _INFORMATION = list(lsp.DiagnosticSeverity)[:3]
_OPEN = (Verdict.UNPROVED, Verdict.CONDITIONAL)


class Mark(StrEnum):
    """A line with several gets the last of them."""

    PROVED = "proved"
    FOLLOWS = "follows"  # from the lines before it, in an item that is not proved
    ASSUMED = "assumed"
    OPEN = "open"
    FALSE = "false"


class Feedback:
    """What a report says of one file, which it knows by the name `name`."""

    def __init__(self, report: Report, name: str, file: ScannedFile) -> None:
        self.report, self.name, self.file = report, name, file
        self.items = [item for item in report.items if item.place.file == name]

    def diagnostics(self) -> list[lsp.Diagnostic]:
        results = self.report.by_id
        found = [self.of_error(error) for error in self.report.errors]
        found += [each for item in self.items for each in self._of_item(item, results)]
        found += [self._of_fault(item) for item in self.report.faults]
        # A line of a setting fails alike in each item within it.
        return list({(str(each.range), each.message): each for each in found}.values())

    def of_error(self, error: InputError) -> lsp.Diagnostic:
        if error.file == self.name:
            extent = self.file.extent(error.place) if error.place else self.file.line_around(0)
            return self._diagnostic(extent, error.message, "bad input", _ERROR)
        imports = self.file.imports
        parts = set(short_path(error.file).replace("\\", "/").removesuffix(".proof").split("/"))
        cause = next((token for token in imports if token.text.rpartition(".")[2] in parts), None)
        token = cause or next(iter(imports), None)
        place = where(error.place) if error.place else short_path(error.file)
        extent = (token.start, token.end) if token else self.file.line_around(0)
        return self._diagnostic(extent, f"{place}: {error.message}", "bad input", _ERROR)

    def _of_fault(self, item: ItemResult) -> lsp.Diagnostic:
        extent = self.file.extent(item.place) if item.place.file == self.name else self.file.line_around(0)
        return self._diagnostic(extent, f"the checker went wrong on {item.name}\n{item.fault}", "fault", _ERROR)

    def _of_item(self, item: ItemResult, results: Mapping[str, ItemResult]) -> Iterator[lsp.Diagnostic]:
        """One for the item's verdict, and one for each other line that fails."""
        if item.verdict in (Verdict.PROVED, Verdict.ASSUMED):
            if not item.ok and not item.fault:
                message = f"this is {item.verdict}, and an erratum must be shown undefined, refuted or flawed"
                yield self._diagnostic(self.file.extent(item.place), message, item.verdict, _ERROR)
            return
        failures = item.failures
        is_about_a_step = item.verdict in (Verdict.FLAWED, Verdict.UNPROVED) and failures
        told = [] if is_about_a_step else [item]
        told += [] if item.verdict is Verdict.UNDEFINED else [_about(item, step) for step in failures]
        extents = set()
        for each in told:
            place, headline, details = diagnosis(each, results)
            step = each.culprit if each is not item else None
            extent = self.extent_of(step, place) if place.file == self.name else self.file.extent(item.place)
            if extent not in extents or (step and step.kind in ("base", "step")):
                extents.add(extent)
                opening = headline if place.file == self.name else f"{where(place)}: {headline}"
                severity = _INFORMATION if item.ok else _WARNING if each.verdict in _OPEN else _ERROR
                yield self._diagnostic(extent, "\n".join([opening, *map(str, details)]), each.verdict, severity)

    def extent_of(self, step: StepResult | None, place: Place) -> tuple[int, int]:
        """The checker places `base` and `step` at their `induction`; a reader looks for them at their keywords."""
        start, end = self.file.extent(place)
        branch = branch_of(self.file, start, step.kind) if step and place == step.place else None
        return (branch.start, branch.end) if branch else (start, end)

    def _diagnostic(
        self, extent: tuple[int, int], message: str, code: str, severity: lsp.DiagnosticSeverity
    ) -> lsp.Diagnostic:
        return lsp.Diagnostic(self.file.range(*extent), message, severity, str(code), source=SOURCE)

    def marks(self) -> dict[int, Mark]:
        """By the editor's number of each line. An item's own verdict stands on the line of its name."""
        found: dict[int, Mark] = {}
        for offset, mark in (each for item in self.items for each in self._marks_of(item)):
            line = self.file.line_of(offset)
            found[line] = max(mark, found.get(line, mark), key=list(Mark).index)
        return dict(sorted(found.items()))

    def _marks_of(self, item: ItemResult) -> Iterator[tuple[int, Mark]]:
        whole = _mark(item.verdict) if not item.fault else Mark.OPEN
        start, _ = self.file.extent(item.place)
        yield start, whole
        if whole is Mark.PROVED and (block := self.file.block_at(start)) and block.proof and block.proof.closer:
            yield block.proof.closer.start, whole  # after an induction, it is no line of the outline
        if item.verdict is Verdict.REFUTED:
            yield self.file.extent(item.statement_place)[0], Mark.FALSE
        for step in (step for step in item.steps if step.place.file == self.name):
            mark = _mark(step.verdict)
            if mark is Mark.PROVED and whole is not Mark.PROVED:
                mark = Mark.FOLLOWS
            if not step.in_statement or step.verdict is not Verdict.PROVED:  # a tick would say that it is true
                yield self.extent_of(step, step.place)[0], mark


def _mark(verdict: Verdict) -> Mark:
    marks = {Verdict.PROVED: Mark.PROVED, Verdict.ASSUMED: Mark.ASSUMED, **dict.fromkeys(_OPEN, Mark.OPEN)}
    return marks.get(verdict, Mark.FALSE)


def _about(item: ItemResult, step: StepResult) -> ItemResult:
    """The item as it would be if only this step had failed."""
    verdict = Verdict.FLAWED if step.witness else Verdict.UNPROVED
    held_on = item.held_on if item.verdict is Verdict.FLAWED and step == item.culprit else ""
    return replace(item, verdict=verdict, outline=(step,), culprit=step, witness=step.witness, held_on=held_on)


def branch_of(file: ScannedFile, induction: int, keyword: str | None) -> Clause | None:
    """The `base` or `step` of the induction at that offset, if it is written."""
    block, opening = file.block_at(induction), file.clause_at(induction)
    if keyword not in ("base", "step") or not (block and opening):
        return None
    later = (clause for clause in block.clauses if clause.start > induction and clause.closer is opening.closer)
    return next((clause for clause in later if clause.keyword == keyword), None)
