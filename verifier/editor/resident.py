"""The long-lived process that checks an editor's texts, with the library read and its workers warm.

It is apart from the server because a process forgets no term: once it has grown, a new one takes its place. It has no
threads, so on Linux it can fork a worker in a moment.
"""

import gc
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Event
from traceback import format_exc
from typing import NoReturn

import psutil

from report.model import InputError, Report, Verdict
from verifier import api
from verifier.checking.parcel import own_loader
from verifier.checking.targets import Selection, select_file, select_text
from verifier.editor.messages import Ended, Goals, Job, Read, Scanned, Verdicts
from verifier.elaboration.loader import text_of
from verifier.options import Cancelled, Options
from verifier.runtime import drafts, files
from verifier.runtime.library_files import LIBRARY
from verifier.runtime.processes import can_fork
from verifier.runtime.workers import keep_ready
from verifier.syntax.errors import BadInput

_ON_SAVING = "a file of the foundation is checked when it is saved"


def serve(pipe: Connection) -> NoReturn:
    """Does jobs until the server closes the pipe, or this process should be replaced."""
    gc.set_threshold(50_000)
    library: files.Looks = {}  # all that has been read of it
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            if not isinstance(job, Job):  # a call to stop that came too late
                continue
            if files.looked_again(library) != library:
                pipe.send(Ended(is_done=False, is_last=True))
                break
            ended = _attempt(job, pipe, library)
            ended = replace(ended, is_last=ended.is_last or psutil.Process().memory_info().rss > job.most_memory)
            drafts.prune()
            pipe.send(ended)
            if ended.is_last:
                break
            if can_fork():
                _warm_up()  # once for all workers
            keep_ready(_warm_up)
    os._exit(0)


def _warm_up() -> None:
    for module in ("checking.examine", "teaching.goals", "kernel.sympy_door"):
        import_module(f"verifier.{module}")


class _NewerMessage(Event):
    """Counts as set once the server has sent anything more, or has gone."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def is_set(self) -> bool:
        return self._pipe.poll()


def _attempt(job: Job, pipe: Connection, library: files.Looks) -> Ended:
    options = replace(job.options, cancel=_NewerMessage(pipe))
    try:
        if job.format:
            _scan(job, options, pipe.send)
            return Ended(is_done=True)
        with files.recorded() as looks:
            selection = _selected(job)
        library |= {look: seen for look, seen in looks.items() if look[1].is_relative_to(LIBRARY)}
        pipe.send(Read(library | looks))
        _Check(selection, options, pipe.send).run()
    except Cancelled:
        return Ended(is_done=False)
    except BadInput as error:  # in the foundation, which every file needs
        pipe.send(Verdicts(Report((), errors=(InputError(job.file, None, str(error)),)), is_complete=True))
    except Exception:
        return Ended(is_done=True, is_last=True, fault=format_exc())
    return Ended(is_done=True)


def _scan(job: Job, options: Options, send: Callable[[object], None]) -> None:
    """Only the links of the job's own file are judged, though all of its document is read."""
    from verifier.documents import scanning
    from verifier.documents.sources.reading import READERS, read_text
    from verifier.documents.sources.roots import documents_of

    path = Path(job.file)
    is_named = job.has_path and path.suffix.lower() in READERS
    name = str(path) if is_named else f"untitled{job.format}"
    with files.recorded() as looks, files.as_if_saved(job.others):
        documents = documents_of([path], job.others)[0] if is_named else [read_text(job.text, name)]
    send(Read(looks))
    send(Scanned(replace(scanning.scan(documents, options, only={name}), passages=()), name))


def _selected(job: Job) -> Selection:
    """Imports are read from the editor where they are open there. The library's files are always read as saved."""
    loader, own = own_loader(), files.real(Path(job.file))
    texts: Mapping[Path, str] = {path: text for path, text in job.others.items() if not path.is_relative_to(LIBRARY)}

    def may_change(path: Path) -> bool:
        return path == own or not path.is_relative_to(LIBRARY)

    if own.parent != LIBRARY / "foundation":
        texts = {**texts, own: job.text}
    elif text_of(own).splitlines() != job.text.splitlines():
        return replace(select_file(own, loader), items=(), errors=(InputError(job.file, None, _ON_SAVING),))
    loader.forget(may_change)
    try:
        with files.as_if_saved(texts):
            return (
                select_file(Path(job.file), loader) if job.has_path else select_text(job.text, job.file, None, loader)
            )
    finally:
        loader.forget(may_change)


@dataclass
class _Check:
    """Sends the verdicts first if they are quick, and otherwise the goals."""

    selection: Selection
    options: Options
    send: Callable[[object], None]
    has_sent_goals: bool = False
    latest: Report | None = None

    def run(self) -> None:
        self._tell(api.report_on(self.selection, self.options, self._tell))

    def _tell(self, report: Report) -> None:
        from verifier.teaching.goals import goals_of

        if not any(item.verdict is Verdict.CONDITIONAL for item in report.items):  # only their messages need the rest
            report = replace(report, supports=tuple(each for each in report.supports if each.fault))
        if report != self.latest:
            self.latest = report
            self.send(Verdicts(report, is_complete=len(report.items) == len(self.selection.items)))
        if not self.has_sent_goals:
            self.has_sent_goals = True
            self.send(Goals(goals_of(self.selection, self.options)))
