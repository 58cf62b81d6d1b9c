"""The files of one document. Nothing outside its folder is read."""

from __future__ import annotations

import os
import re
from bisect import bisect
from codecs import BOM_UTF8
from functools import cached_property
from pathlib import Path

from verifier.documents.model import Place, Problem
from verifier.documents.sources import limits
from verifier.runtime.files import decoded, read_start, real


class Refusal(Exception):
    """Bad input that ends the reading of a document."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(place, message)


class Source:
    """The text of a file. `parents` are the files that include it, outermost first."""

    def __init__(self, name: str, text: str, parents: tuple[Source, ...] = ()) -> None:
        self.name, self.parents = name, parents
        self.text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(each.end() for each in re.finditer("\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect(self._line_starts, offset)
        return Place(self.name, line, offset - self._line_starts[line - 1] + 1)


def text_of(path: Path, size: int = limits.TEXT_SIZE) -> str:
    """Raises ValueError, with the reason, if the file cannot be read."""
    try:
        if os.path.isdir(path):
            raise ValueError("this is a folder; name the documents in it")
        if os.path.exists(path) and not os.path.isfile(path):
            raise ValueError("this is not an ordinary file")
        data = read_start(path, size + 1)
    except OSError as error:
        raise ValueError(f"cannot read the file: {error.strerror}") from None
    if len(data) > size:
        raise ValueError(f"the file is too large (the limit is {size:,} bytes)")
    try:
        text = decoded(data)
    except UnicodeDecodeError:  # old papers hold stray bytes in comments and names, which TeX passes over too
        text = data.removeprefix(BOM_UTF8).decode(errors="replace")
    if "\0" in text:
        raise ValueError("this is not a text file")
    return text


class Folder:
    """Opens what a document includes. With no `path`, nothing is found."""

    def __init__(self, path: Path | None, problems: list[Problem]) -> None:
        self._path, self._problems = path, problems
        self._files = self._characters = 0

    def included(self, name: str, suffix: str, parent: Source, offset: int, *, optional: bool = False) -> Source | None:
        """The file that `parent` names at `offset`. If there is none, that is a problem unless it is `optional`."""
        place, chain = parent.place(offset), (*parent.parents, parent)
        try:
            path = self._found(name, suffix, parent)
            if path is None:
                raise ValueError("there is no such file in the document's folder")
            if any(real(path) == real(Path(each.name)) for each in chain):
                raise ValueError("it includes itself")
            if len(chain) > limits.INCLUDE_DEPTH:
                raise ValueError(f"files are nested too deeply (the limit is {limits.INCLUDE_DEPTH})")
            source = Source(os.path.normpath(path), text_of(real(path)), chain)
        except ValueError as error:
            if not optional:
                self._problems.append(Problem(place, f"cannot include {name}: {error}"))
            return None
        self._files += 1
        self._characters += len(source.text)
        if self._files > limits.FILES or self._characters > limits.TEXT_SIZE:
            most = f"{limits.FILES} files and {limits.TEXT_SIZE:,} characters"
            raise Refusal(place, f"the document includes too much (the limit is {most})")
        return source

    def _found(self, name: str, suffix: str, parent: Source) -> Path | None:
        if self._path is None:
            return None
        for folder in (self._path, Path(parent.name).parent):
            for path in (folder / (name + suffix), folder / name):
                # The name is looked at first: on Windows, even resolving `//host/file` would reach out to the host.
                named_inside = Path(os.path.abspath(path)).is_relative_to(os.path.abspath(self._path))
                if not (named_inside and real(path).is_relative_to(real(self._path))):
                    raise ValueError("it is outside the document's folder")
                if os.path.lexists(path) and not os.path.isdir(path):
                    return path
        return None
