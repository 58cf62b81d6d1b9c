"""Gets the judgement of each link, from the cache or from workers."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from msgspec import convert

from verifier.documents.judging.judgement import Judgement
from verifier.documents.model import Document, Link, Place
from verifier.options import Options
from verifier.runtime import backstop, cache, library_files
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers

if TYPE_CHECKING:
    from verifier.documents.judging.judge import Judge

Answer = Judgement | Lost
_FOLDER = "scans"


class _Store:
    """The scan's entries in the cache. With the cache off, only those that this scan has written count."""

    def __init__(self, options: Options) -> None:
        self._program, self._run = library_files.key_of(), os.urandom(8).hex()
        self._is_fresh = not options.cache

    def load(self, about: object, shape: type[cache.Value]) -> cache.Value | None:
        known = cache.load(cache.key_of(self._program, about), tuple[str, object], _FOLDER)
        return convert(known[1], shape) if known and (known[0] == self._run or not self._is_fresh) else None

    def store(self, about: object, value: object) -> None:
        cache.store(cache.key_of(self._program, about), (self._run, value), _FOLDER)


class _Work:
    """Judges one link. A worker keeps the judge of its latest document, which remembers the links before."""

    def __init__(self, documents: Sequence[Document], tasks: Sequence[tuple[int, Link]], store: _Store) -> None:
        self._documents, self._tasks, self._store = documents, tasks, store
        self.lost: set[Place] = set()  # the parent adds to it, and a worker that replaces another starts with it
        self._latest: tuple[int, Judge] | None = None

    def __call__(self, task: int) -> Judgement:
        from verifier.documents.judging.judge import Judge

        number, link = self._tasks[task]
        if self._latest is None or self._latest[0] != number:
            self._latest = number, Judge(self._documents[number], proves=self._proves, lost=frozenset(self.lost))
        return self._latest[1].of(link)

    def _proves(self, text: str) -> bool:
        from verifier.documents.judging.proving import proves

        if (known := self._store.load(text, bool)) is None:
            known = proves(text)
            if not backstop.current.has_cut:
                self._store.store(text, known)
        return known


def judged(
    documents: Sequence[Document], options: Options, only: Collection[str] | None
) -> list[list[tuple[Link, Answer]]]:
    """For each document, its links with their answers. With `only`, just the links in the files of those names."""
    store = _Store(options)
    asked = [[link for link in each.links if only is None or link.place.file in only] for each in documents]
    keys = [(each, sorted({link.place.file for link in links})) for each, links in zip(documents, asked, strict=True)]
    answers: list[dict[int, Answer]] = []  # for each document, by a number that rises with the links
    tasks: list[tuple[int, Link]] = []
    for number, key in enumerate(keys):
        known = store.load(key, list[Judgement]) if asked[number] else []
        answers.append(dict(enumerate(known or ())))
        tasks += [(number, link) for link in asked[number] if known is None]
    work, unrepeatable = _Work(documents, tasks, store), set[int]()
    with Workers(work, options) as workers:
        for task in range(len(tasks)):
            workers.submit(task)
        while workers.unfinished:
            preload("verifier.documents.judging.judge")
            task, answer, is_repeatable = workers.next_result(
                lambda: options.progress(len(tasks) - workers.unfinished, len(tasks))
            )
            number, link = tasks[task]
            answers[number][task] = answer
            if isinstance(answer, Lost):
                work.lost.add(link.place)
            if not is_repeatable or options.draft:  # of a text that is being typed, only the proofs are worth keeping
                unrepeatable.add(number)
            if len(answers[number]) == len(asked[number]) and number not in unrepeatable:
                store.store(keys[number], _in_order(answers[number]))
    return [list(zip(links, _in_order(found), strict=True)) for links, found in zip(asked, answers, strict=True)]


def _in_order(answers: dict[int, Answer]) -> list[Answer]:
    return [answers[task] for task in sorted(answers)]
