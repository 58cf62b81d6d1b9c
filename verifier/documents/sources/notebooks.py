"""Reads the Markdown cells of a Jupyter notebook. Code and outputs are passed over."""

from __future__ import annotations

import json
import re
from dataclasses import replace

import msgspec

from verifier.documents.model import Place
from verifier.documents.sources import limits
from verifier.documents.sources.blocks import Blocks
from verifier.documents.sources.files import Refusal, Source
from verifier.documents.sources.markdown import read_markdown

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


class _CellSource(Source):
    """The text of a cell, which knows where each of its characters stands in the notebook's JSON."""

    def __init__(self, notebook: Source, number: int, literals: list[re.Match[str]]) -> None:
        text = "".join(json.loads(literal[1]) for literal in literals)
        super().__init__(notebook.name, "")
        self.text = text.replace("\r", " ")
        self._notebook, self._number = notebook, number
        self._offsets = [
            character.start()
            for literal in literals
            for character in _CHARACTER.finditer(notebook.text, literal.start() + 1, literal.end() - 1)
        ]

    def place(self, offset: int) -> Place:
        in_file = self._notebook.place(self._offsets[min(offset, len(self._offsets) - 1)])
        return replace(in_file, cell=(self._number, super().place(offset).line))


def read_notebook(source: Source, blocks: Blocks) -> None:
    try:
        cells = msgspec.json.decode(source.text, type=_Notebook).cells
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(source.place(0), f"this is not a notebook of format 4: {error}") from None
    if sum(len("".join(cell.source)) for cell in cells if cell.cell_type == "markdown") > limits.TEXT_SIZE:
        raise Refusal(source.place(0), f"the notebook has too much text (the limit is {limits.TEXT_SIZE:,} characters)")
    # JSON parsers give no positions, so it is parsed again with each string value replaced by its offset.
    offsets = _STRING.sub(lambda string: string[0] if string[2] else f'"{string.start()}"', source.text)
    placed = msgspec.json.decode(offsets, type=_Notebook).cells
    for number, (cell, where) in enumerate(zip(cells, placed, strict=True), 1):
        if cell.cell_type == "markdown" and "".join(cell.source):
            starts = [where.source] if isinstance(where.source, str) else where.source
            literals = [literal for start in starts if (literal := _STRING.match(source.text, int(start)))]
            read_markdown(_CellSource(source, number, literals), blocks)
