"""Gets the judgement of each link, from the cache or from workers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from verifier.documents.judging.judgement import Judgement
from verifier.documents.model import Document, Place
from verifier.options import Options
from verifier.runtime import backstop, cache, drafts, library_files
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers

if TYPE_CHECKING:
    from verifier.documents.judging.judge import Judge

_FOLDER = "scans"


class _Store:
    """The scan's entries in the cache. With the cache off, only those that this scan has written count."""

    def __init__(self, options: Options) -> None:
        self._program, self._run = library_files.key_of(), os.urandom(8).hex()
        self._is_fresh, self._is_draft = not options.cache, options.draft

    def load(self, about: object, shape: type[cache.Value]) -> cache.Value | None:
        key, entry = cache.key_of(self._program, about), tuple[str, shape]  # type: ignore[valid-type]
        known = cache.load(key, entry, _FOLDER) or (drafts.load(key, entry) if self._is_draft else None)
        return known[1] if known and (known[0] == self._run or not self._is_fresh) else None

    def store(self, about: object, value: object, *, is_repeatable: bool) -> None:
        key = cache.key_of(self._program, about)
        if self._is_draft:
            drafts.store(key, (self._run, value), is_repeatable=is_repeatable)
        elif is_repeatable:
            cache.store(key, (self._run, value), _FOLDER)


class _Work:
    """Judges one link. A worker keeps the judge of its latest document, which remembers the links before."""

    def __init__(self, documents: Sequence[Document], store: _Store) -> None:
        self._documents, self._store = documents, store
        self.tasks = [(number, link) for number, document in enumerate(documents) for link in document.links]
        self.lost: set[Place] = set()  # the parent adds to it, and a worker that replaces another starts with it
        self._latest: tuple[int, Judge] | None = None

    def __call__(self, task: int) -> Judgement:
        from verifier.documents.judging.judge import Judge

        number, link = self.tasks[task]
        if self._latest is None or self._latest[0] != number:
            self._latest = number, Judge(self._documents[number], proves=self._proves, lost=frozenset(self.lost))
        return self._latest[1].of(link)

    def _proves(self, text: str) -> bool:
        from verifier.documents.judging.proving import proves

        if (known := self._store.load(text, bool)) is None:
            known = proves(text)
            self._store.store(text, known, is_repeatable=not backstop.current.has_cut)
        return known


def judged(documents: Sequence[Document], options: Options) -> list[list[Judgement | Lost]]:
    """For each document, the answer for each of its links."""
    store = _Store(options)
    known = [store.load(each, list[Judgement]) if any(each.links) else [] for each in documents]
    fresh = [document for document, found in zip(documents, known, strict=True) if found is None]
    answers = iter(_worked(fresh, store, options))
    return [next(answers) if found is None else list(found) for found in known]


def _worked(documents: list[Document], store: _Store, options: Options) -> list[list[Judgement | Lost]]:
    work = _Work(documents, store)
    answers: list[dict[int, Judgement | Lost]] = [{} for _ in documents]
    missing = [sum(1 for _ in document.links) for document in documents]
    unrepeatable, total = set[int](), len(work.tasks)
    with Workers(work, options) as workers:
        for task in range(total):
            workers.submit(task)
        if total:
            preload("verifier.documents.judging.judge")
        while workers.unfinished:
            task, answer, is_repeatable = workers.next_result(lambda: options.progress(total - sum(missing), total))
            number, link = work.tasks[task]
            answers[number][task] = answer
            missing[number] -= 1
            if isinstance(answer, Lost):
                work.lost.add(link.place)
            if not is_repeatable:
                unrepeatable.add(number)
            if not missing[number] and number not in unrepeatable:
                store.store(documents[number], _in_order(answers[number]), is_repeatable=True)
    return list(map(_in_order, answers))


def _in_order(answers: dict[int, Judgement | Lost]) -> list[Judgement | Lost]:
    return [answers[task] for task in sorted(answers)]
