"""Finds the LaTeX document that a chapter belongs to, since its macros and equations are there."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from verifier.documents.model import Document
from verifier.documents.sources.files import text_of
from verifier.documents.sources.reading import read_file
from verifier.runtime.files import real

_MOST_NEIGHBOURS = 100


def documents_of(paths: Sequence[Path], others: Iterable[Path] = ()) -> tuple[list[Document], set[str]]:
    """The documents that the files are, or are part of, and the names of the files with all that they include.

    A `.tex` file with no class is part of one that has a class and includes it: one that is named, or beside it.
    """
    documents: dict[str, Document] = {}
    wanted, read = set[str](), cache(read_file)
    for path in paths:
        roots = map(read, _roots_near(path, [*paths, *others]))
        document = next((each for each in roots if str(path) in _files_of(each)), None) or read(path)
        documents[document.file] = document
        wanted |= _files_of(read(path))
    return list(documents.values()), wanted


def _files_of(document: Document) -> set[str]:
    return {block.place.file for block in document.blocks}


def _roots_near(path: Path, others: Iterable[Path]) -> Iterator[Path]:
    if path.suffix.lower() == ".tex" and not _is_root(path):
        beside = [each for each in sorted(path.parent.glob("*.tex"))[:_MOST_NEIGHBOURS] if not each.is_symlink()]
        for root in dict.fromkeys([*others, *beside]):
            if root.suffix.lower() == ".tex" and real(path).is_relative_to(real(root.parent)) and _is_root(root):
                yield root


def _is_root(path: Path) -> bool:
    with suppress(ValueError):
        return r"\documentclass" in text_of(path)
    return False
