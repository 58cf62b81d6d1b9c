"""Quick fixes: an import, an edit or a citation that was found to close a step, and a missing hypothesis."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types as lsp

from report.model import ItemResult, StepEdit, StepResult, Suggestion, Verdict
from verifier.editor.feedback import Feedback
from verifier.editor.scanning import BRANCHES, Clause, ScannedFile
from verifier.editor.visibility import Surroundings

_UNMET = re.compile(r"; [\w.']+ needs ([^;]+)")  # in the `problem` of a step: a hypothesis of a result that it cites


class Fix(NamedTuple):
    title: str
    edits: list[lsp.TextEdit]


def fixes_for(feedback: Feedback, around: Surroundings, lines: range) -> list[Fix]:
    """For the problems that touch these lines of the editor."""
    file = feedback.file

    def is_asked(*extent: int) -> bool:
        return any(file.line_of(offset) in lines for offset in extent)

    found: list[Fix] = []
    for place in (error.place for error in feedback.report.errors if error.file == feedback.name):
        if place and is_asked(*(extent := file.extent(place))):
            found += _imports(around, extent[0])
    for item in feedback.items:
        for step in (step for step in item.failures if step.place.file == feedback.name):
            failure = step.failure.place if step.failure and step.failure.place.file == feedback.name else step.place
            if is_asked(*feedback.extent_of(step, step.place), *file.extent(failure)):
                found += [_repair(file, step.edit)] if step.edit else []
                found += filter(None, (_citation(file, item, step, each) for each in step.suggestions))
                found += filter(None, (_hypothesis(around, step, claim) for claim in _missing(item, step)))
    return list({fix.title: fix for fix in found}.values())


def import_edit(file: ScannedFile, module: str) -> lsp.TextEdit:
    """After the last import, or else after the comments that open the file."""
    if file.imports:
        return _insertion(file, file.line_around(file.imports[-1].end)[1], f"{file.newline}import {module}")
    first = file.line_around(file.blocks[0].head.start)[0] if file.blocks else 0
    gaps = [gap.end() for gap in re.finditer(r"\n\s*\n", file.source[:first])]
    top = int(file.source.startswith("\ufeff"))
    return _insertion(file, gaps[0] if gaps else top, f"import {module}{file.newline * 2}")


def _insertion(file: ScannedFile, offset: int, text: str) -> lsp.TextEdit:
    return lsp.TextEdit(file.range(offset, offset), text)


def _imports(around: Surroundings, offset: int) -> Iterator[Fix]:
    token = around.file.token_at(offset)
    if token is None or any(spelling == token.text for _, spelling in around.visible(offset)):
        return
    modules = [module for module, name in around.importable() if name.token.text == token.text]
    if any(spelling == token.text for _, spelling in around.qualified(token.text)):
        modules.append(token.text.rpartition(".")[0])
    present = {"foundation", *(each.text for each in around.file.imports)}
    yield from (Fix(f"Add import {each}", [import_edit(around.file, each)]) for each in modules if each not in present)


def _repair(file: ScannedFile, edit: StepEdit) -> Fix:
    start, end = (file.offset_of(edit.line, edit.column + shift) for shift in (0, len(edit.old)))
    return Fix(f"Change to {edit.result}", [lsp.TextEdit(file.range(start, end), edit.new)])


def _citation(file: ScannedFile, item: ItemResult, step: StepResult, suggestion: Suggestion) -> Fix | None:
    start, _ = file.extent(step.place)
    clause = file.clause_at(start)
    if clause and step.kind in BRANCHES:  # they share the reasons of their `qed`
        clause = clause.closer
        start = clause.start if clause else start
    if clause is None:
        return None
    links = [file.extent(each.place)[0] for each in item.outline if each.place.file == step.place.file]
    end = min((link for link in links if link > start), default=clause.end) if step.kind == "calc" else clause.end
    tokens = [token for token in clause.tokens if start <= token.start < end and token.kind != "string"]
    joint = ", " if any(token.text == "by" for token in tokens) else "  by "
    edits, title = [_insertion(file, tokens[-1].end, joint + suggestion.name)], f"Cite {suggestion.name}"
    if suggestion.needs_import:
        return Fix(
            f"{title}, with import {suggestion.needs_import}", [import_edit(file, suggestion.needs_import), *edits]
        )
    return Fix(title, edits)


def _missing(item: ItemResult, step: StepResult) -> list[str]:
    """What would give the step a meaning, or let it use what it cites."""
    if step.failure and step.failure.undefined:
        return [step.failure.claim]
    return _UNMET.findall(step.problem or "") if item.verdict is not Verdict.UNDEFINED else []


def _hypothesis(around: Surroundings, step: StepResult, claim: str) -> Fix | None:
    """Only for a claim about the item's givens, and about nothing that its proof introduces."""
    file = around.file
    start, _ = file.extent(step.place)
    block, failing = file.block_at(start), file.clause_at(start)
    if not (block and failing):
        return None
    is_in_proof = block.proof and block.proof.start <= start
    before = next((each for each in block.clauses if each.keyword == "shows"), None) if is_in_proof else failing
    if before is None:
        return None
    here, there = around.visible(start), around.visible(before.start)
    words = {("variable", token.text) for token in ScannedFile(claim, file.codec).tokens} & here.keys()
    if not words or any(here[word] is not there.get(word) for word in words):
        return None
    return Fix(f"Assume {claim}", [_insertion(file, before.start, f"assume {claim}{_gap_before(file, before)}")])


def _gap_before(file: ScannedFile, clause: Clause) -> str:
    """What puts a clause back in its place, after another has been inserted there."""
    indentation = file.source[file.line_around(clause.start)[0] : clause.start]
    return " " if indentation.strip() else file.newline + indentation
