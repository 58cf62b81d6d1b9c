"""The Python API. Bad input is listed in the report's `errors`; a function with no report raises UnusableInput.

The parser and the solvers are imported inside the functions, because a cached report needs neither.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from report.model import Audit, Entry, InputError, Report
from verifier.options import Options
from verifier.runtime import cache, library_files

if TYPE_CHECKING:
    from report.document import Document, Explanation, Grades, Sheet
    from report.goals import Goal
    from report.scans.model import Scan
    from verifier.auditing.recheck import Tally
    from verifier.checking.targets import Selection

Target = str | os.PathLike[str]
_DEFAULTS = Options()


def check(*targets: Target, options: Options = _DEFAULTS) -> Report:
    """Check files, folders, `FILE:NAME`s and names from the library; with no target, the whole library."""
    return _remembered(_spelled(targets), options, with_foundation=True)


def check_sources(options: Options = _DEFAULTS) -> Report:
    """The library's sources, and of the foundation only what they rest on."""
    return _remembered([], options, with_foundation=False)


def _remembered(names: list[str], options: Options, *, with_foundation: bool) -> Report:
    def current_key() -> str | None:
        return library_files.report_key(names, options, with_foundation)

    if (key := current_key()) is None:
        return _check(names, options)[1]
    if options.cache and (known := cache.load(key, Report)):
        return known
    accidents = cache.accidents
    _, report = _check(names, options, with_foundation=with_foundation)
    finished = not report.errors and cache.accidents == accidents
    if finished and key == current_key():
        items, supports = (tuple(replace(r, cached=True) for r in group) for group in (report.items, report.supports))
        cache.store(key, replace(report, items=items, supports=supports))
    return report


def check_text(text: str, *, file: str = "<text>", folder: Path | None = None, options: Options = _DEFAULTS) -> Report:
    """`file` is the name to report. An `import` looks in `folder`, if there is one, before the library."""
    from verifier.checking.targets import select_text

    return report_on(select_text(text, file, folder), options)


def report_on(selection: Selection, options: Options, interim: Callable[[Report], object] | None = None) -> Report:
    """The report on loaded items. `interim` gets the verdicts as they come, and all of them before any suggestion."""
    from verifier.auditing.advice import with_suggestions
    from verifier.auditing.repairs import with_repairs
    from verifier.checking.results import check_selection

    report = check_selection(selection, options, interim)
    if interim:
        interim(report)
    return with_suggestions(with_repairs(report, selection, options), selection, options) if options.suggest else report


def goals(*targets: Target, options: Options = _DEFAULTS) -> tuple[Report, dict[str, tuple[Goal, ...]]]:
    """Check the targets, and give the goal and the facts at each point of their proofs, by the item's id."""
    from verifier.teaching.goals import goals_of

    selection, report = _check(_spelled(targets), options)
    return report, goals_of(selection, options)


def recheck(
    *targets: Target, cvc5: bool = True, export: Path | None = None, options: Options = _DEFAULTS
) -> tuple[Report, Tally]:
    """Check the targets, give the z3 queries behind their proofs to cvc5, and write them to the folder `export`."""
    from verifier.auditing.recheck import second_opinion

    return second_opinion(*_check(_spelled(targets), options), options, recheck=cvc5, export=export)


def audit(*targets: Target, options: Options = _DEFAULTS) -> tuple[Report, list[Audit]]:
    """Check the targets, and ask of each item what it could do without."""
    from verifier.auditing.audit import audit_selection
    from verifier.checking.targets import select

    return audit_selection(select(_spelled(targets), with_neighbours=True), options)


def library(word: str = "") -> tuple[list[Entry], list[InputError]]:
    """The library's items whose name, module, title or source contains the word, and any files that did not load."""
    key = library_files.key_of("entries")
    entries, errors = cache.load(key, list[Entry]) or [], list[InputError]()
    if not entries:
        from verifier.checking.targets import library_entries

        entries, errors = library_entries()
        if not errors and key == library_files.key_of("entries"):
            cache.store(key, entries)
    wanted = word.casefold()
    return [e for e in entries if wanted in f"{e.name} {e.module} {e.title or ''} {e.source or ''}".casefold()], errors


def document(*targets: Target, workings: bool = True, options: Options = _DEFAULTS) -> Document:
    """What `report.pages` renders. The workings, which only the HTML shows, take a second pass over the proofs."""
    from verifier.teaching.documents import document_with_definitions, worked_document

    checked = _check(_spelled(targets), options)
    return worked_document(*checked, options) if workings else document_with_definitions(*checked)


def explain(
    target: Target, values: Mapping[str, str] = {}, expressions: Sequence[str] = (), *, options: Options = _DEFAULTS
) -> tuple[Report, Explanation]:
    """One item worked in its instance, with other `values` for some of its givens."""
    from verifier.teaching import explaining

    return explaining.explain(_spelled((target,))[0], values, expressions, options)


def exercise(target: Target, task: str = "proof", *, seed: int = 0, options: Options = _DEFAULTS) -> Sheet:
    """The task is what to blank (`proof`, `steps` or `reasons`), or `error` to plant one."""
    from verifier.teaching import exercises

    return exercises.exercise(_spelled((target,))[0], task, seed, options)


def grade(sheet: Target, folder: Target, *, skip: Sequence[Target] = (), options: Options = _DEFAULTS) -> Grades:
    """A Grade for each file in a folder or zip archive, apart from those to `skip`; or for one file."""
    from verifier.teaching import grading

    return grading.grade(Path(sheet), Path(folder), [Path(each) for each in skip], options)


def scan(*files: Target, options: Options = _DEFAULTS) -> Scan:
    """Check the displayed formulas of LaTeX, Markdown or Quarto files, or notebooks."""
    from verifier.documents import scanning
    from verifier.documents.sources.roots import documents_of

    documents, wanted = documents_of(list(map(Path, files)))
    return scanning.scan(documents, options, only=wanted)


def scan_text(text: str, *, file: str = "<text>.md", folder: Path | None = None, options: Options = _DEFAULTS) -> Scan:
    """`file` is the name to report, and its ending tells the format. What the text includes is sought in `folder`."""
    from verifier.documents import scanning
    from verifier.documents.sources.reading import read_text

    return scanning.scan([read_text(text, file, folder)], options)


def draft(file: Target, *, only: str | None = None, options: Options = _DEFAULTS) -> str:
    """A document's theorems as `.proof` text to finish; with `only`, the one that has that label."""
    from verifier.documents import drafting
    from verifier.documents.sources.reading import read_file

    return drafting.draft(read_file(Path(file)), only, options)


def notebook_html(report: Report) -> str:
    """What Jupyter displays for a report."""
    from report.pages import to_notebook
    from verifier.teaching.documents import plain_document

    return to_notebook(plain_document(report))


def _spelled(targets: tuple[Target, ...]) -> list[str]:
    """The targets as text. A path object is spelled as a path even where nothing of that name exists."""
    spelled = [(os.fspath(target), isinstance(target, str)) for target in targets]
    return [text if is_text or library_files.path_in(text) else f"./{text}" for text, is_text in spelled]


def _check(names: list[str], options: Options, *, with_foundation: bool = True) -> tuple[Selection, Report]:
    from verifier.checking.targets import select, select_sources

    selection = select(names) if with_foundation else select_sources()
    report = report_on(selection, options)
    if names:
        return selection, report
    fullest_first = sorted(report.papers, key=lambda paper: -sum(not claim.is_remark for claim in paper.claims))
    return selection, replace(report, whole_library=True, papers=tuple(fullest_first))
