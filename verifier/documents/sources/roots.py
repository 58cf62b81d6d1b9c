"""Finds the LaTeX document that a chapter belongs to, since its macros and equations are there."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from verifier.documents.model import Document
from verifier.documents.sources.files import text_of
from verifier.documents.sources.reading import read_file
from verifier.runtime.files import real

_MOST_NEIGHBOURS = 100


def document_around(path: Path, others: Iterable[Path]) -> Document:
    """The file alone, unless it has no class and one of `others`, or a file beside it, has one and includes it."""
    if path.suffix.lower() == ".tex" and not _is_root(path):
        beside = [each for each in sorted(path.parent.glob("*.tex"))[:_MOST_NEIGHBOURS] if not each.is_symlink()]
        for root in dict.fromkeys([*others, *beside]):
            if root.suffix.lower() == ".tex" and real(path).is_relative_to(real(root.parent)) and _is_root(root):
                document = read_file(root)
                if any(block.place.file == str(path) for block in document.blocks):
                    return document
    return read_file(path)


def _is_root(path: Path) -> bool:
    with suppress(ValueError):
        return r"\documentclass" in text_of(path)
    return False
