"""Reads a document of any format. Bad input is listed in its `problems`."""

from __future__ import annotations

from pathlib import Path

from verifier.documents.model import Document, Place, Problem
from verifier.documents.sources import limits
from verifier.documents.sources.blocks import Blocks
from verifier.documents.sources.files import Refusal, Source, text_of
from verifier.documents.sources.latex import read_latex
from verifier.documents.sources.markdown import read_markdown
from verifier.documents.sources.notebooks import read_notebook

READERS = {
    **dict.fromkeys((".tex", ".ltx"), read_latex),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".txt"), read_markdown),
    ".ipynb": read_notebook,
}


def read_file(path: Path) -> Document:
    if path.suffix.lower() not in READERS and path.is_file():  # a PDF, say, which is no text either
        return read_text("", str(path))
    try:
        text = text_of(path, limits.NOTEBOOK_SIZE if path.suffix.lower() == ".ipynb" else limits.TEXT_SIZE)
    except ValueError as error:
        return _refused(str(path), str(error))
    return read_text(text, str(path), path.parent)


def read_text(text: str, file: str, folder: Path | None = None) -> Document:
    """The ending of `file` tells the format. What the text includes is looked for in `folder`."""
    reader = READERS.get(Path(file).suffix.lower())
    if reader is None:
        return _refused(file, f"the format of this file is not known; a document's name ends in {', '.join(READERS)}")
    if len(text) > (size := limits.NOTEBOOK_SIZE if reader is read_notebook else limits.TEXT_SIZE):
        return _refused(file, f"the text is too long (the limit is {size:,} characters)")
    blocks = Blocks(folder)
    try:
        reader(Source(file, text), blocks)
    except Refusal as refusal:
        return Document(file, (), (*blocks.problems, refusal.problem))
    return blocks.document(file)


def _refused(file: str, message: str) -> Document:
    return Document(file, (), (Problem(Place(file, 0, 0), message),))
