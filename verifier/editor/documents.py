"""The open documents, and the order in which they are checked: one at a time, the latest edit first."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event

from pygls.uris import to_fs_path

from report.model import InputError, Report
from report.scans.model import Scan
from verifier.editor.checker import Checker
from verifier.editor.cursor import KnownGoals
from verifier.editor.feedback import Feedback
from verifier.editor.messages import Goals, Job, News, Read, Scanned, Verdicts
from verifier.editor.papers import PaperFeedback
from verifier.editor.scanning import ScannedFile
from verifier.editor.visibility import Surroundings
from verifier.options import Options
from verifier.runtime import files
from verifier.runtime.library_files import LIBRARY

_PAUSE = 1.0  # seconds between looks at the files that the documents import


@dataclass(eq=False)
class Document:
    path: Path | None
    real_path: Path | None
    file: ScannedFile
    version: int
    format: str = ""  # `.tex` or `.md` for a text to scan, and nothing for a proof
    feedback: Feedback | None = None  # only ever on the present text
    scanned: PaperFeedback | None = None  # likewise
    is_complete: bool = False
    goals: KnownGoals = field(default_factory=KnownGoals)
    looks: files.Looks = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What a report calls it."""
        is_shipped = self.real_path and self.real_path.is_relative_to(LIBRARY)
        return str((self.real_path if is_shipped else self.path) or self.file.uri)


class Documents:
    """`on_news` is called with a document that has new verdicts or goals. All of this runs in the event loop."""

    def __init__(self, options: Options, on_news: Callable[[Document, News], object]) -> None:
        self.by_uri: dict[str, Document] = {}
        self._options, self._on_news = options, on_news
        self._queue: list[Document] = []
        self._wake = asyncio.Event()
        self._stale = Event()  # of the job that is running

    def edited(self, file: ScannedFile, version: int, format: str = "") -> None:
        """The document is new, or has this new text."""
        if (document := self.by_uri.get(file.uri)) is None:
            written = to_fs_path(file.uri)
            path = Path(written) if written else None
            document = self.by_uri[file.uri] = Document(path, path and files.real(path), file, version, format)
        document.file, document.version, document.is_complete = file, version, False
        document.feedback = document.scanned = None
        self._check_first([document, *self._importers(document)])

    def closed(self, uri: str) -> None:
        if document := self.by_uri.pop(uri, None):
            self._check_first(self._importers(document))

    def surroundings(self, document: Document) -> Surroundings:
        opened = {each.real_path: each.file for each in self.by_uri.values() if each.real_path}
        return Surroundings(document.file, document.path, opened)

    def _importers(self, changed: Document) -> list[Document]:
        """With those that have not been read yet, as they may be."""
        others = [each for each in self.by_uri.values() if each is not changed and (each.format or each.file.imports)]
        return [
            each
            for each in others
            if not each.looks or any(files.real(path) == changed.real_path for path in _outside_library(each.looks))
        ]

    def _check_first(self, documents: list[Document]) -> None:
        waiting = dict.fromkeys([*documents, *self._queue])
        self._queue = [each for each in waiting if self.by_uri.get(each.file.uri) is each]
        self._stale.set()
        self._wake.set()

    async def run(self) -> None:
        """Checks documents until it is cancelled."""
        checker = Checker()
        try:
            while True:
                if self._queue:
                    await self._check(self._queue[0], checker)
                else:
                    await self._wait()
        finally:
            checker.close()

    async def _wait(self) -> None:
        self._wake.clear()
        try:
            async with asyncio.timeout(_PAUSE):
                await self._wake.wait()
        except TimeoutError:
            self._queue += [each for each in self.by_uri.values() if files.looked_again(each.looks) != each.looks]

    async def _check(self, document: Document, checker: Checker) -> None:
        stale = self._stale = Event()
        texts = {each.real_path: each.file.source for each in self.by_uri.values() if each.real_path}
        job = Job(
            document.name, document.path is not None, document.file.source, texts, self._options, format=document.format
        )
        take = partial(self._take, document, stale)
        tell = partial(asyncio.get_running_loop().call_soon_threadsafe, take)
        ended = await asyncio.to_thread(checker.check, job, stale, tell)
        if ended.fault:
            error = InputError(
                job.file, None, f"a fault in the checker, which says nothing of the proofs: {ended.fault}"
            )
            document.looks = files.looked_again(document.looks)
            failed = Verdicts(Report((), errors=(error,)), is_complete=True)
            take(Scanned(Scan((), (error,)), job.file) if document.format else failed)
        if ended.is_done and not stale.is_set():
            self._queue.remove(document)

    def _take(self, document: Document, stale: Event, news: News) -> None:
        if stale.is_set():
            return
        if isinstance(news, Read):
            document.looks = news.looks
        elif isinstance(news, Goals):
            document.goals.update(document.file, document.name, news.by_item)
        elif isinstance(news, Scanned):
            document.scanned, document.is_complete = PaperFeedback(news.scan, news.file, document.file), True
        else:
            document.feedback = Feedback(news.report, document.name, document.file)
            document.is_complete = news.is_complete
        self._on_news(document, news)


def _outside_library(looks: files.Looks) -> list[Path]:
    return [path for _, path in looks if not path.is_relative_to(LIBRARY)]
