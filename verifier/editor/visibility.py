"""What a name can mean at one place in a text: its own declarations, its imports, and the library."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from pygls.workspace import PositionCodec

from verifier.editor.scanning import Block, Name, ScannedFile
from verifier.elaboration.loader import text_of
from verifier.runtime import files
from verifier.runtime.library_files import LIBRARY
from verifier.syntax.errors import BadInput

_FOUNDATION = "foundation"
Meanings = dict[tuple[str, str], Name]  # by kind and spelling


class Surroundings:
    """The files around one text. `opened` has those that the editor holds, by their real paths."""

    def __init__(self, file: ScannedFile, path: Path | None, opened: Mapping[Path, ScannedFile]) -> None:
        self.file, self._opened = file, opened
        self._roots = [path.parent, LIBRARY] if path else [LIBRARY]

    def imported(self, module: str) -> list[ScannedFile]:
        """The file of that name, or the files of that folder, beside the text or else in the library."""
        for target in (root.joinpath(*module.split(".")) for root in self._roots):
            single = [path for path in files.listing(target.parent).files if path.stem == target.name]
            if paths := single or files.listing(target).files:
                return list(map(self._scanned, paths))
        return []

    def modules(self) -> list[str]:
        """What can follow `import`."""
        beside = [path.stem for root in self._roots[:-1] for path in files.listing(root).files]
        shipped = [name for module in _library_modules() for name in (module.partition(".")[0], module)]
        return list(dict.fromkeys([*beside, *shipped]))

    def visible(self, offset: int) -> Meanings:
        """Later entries are nearer to the offset."""
        laws = files.listing(LIBRARY / _FOUNDATION).files
        found = _by_spelling([name for path in laws for name in self._scanned(path).names])
        for module in self.file.imports:
            names = [name for file in self.imported(module.text) for name in file.names]
            found |= _by_spelling(names)
        found |= _by_spelling([name for name in self.file.names if name.token.start <= offset])
        if block := self.file.block_at(offset):
            found |= _by_spelling([*_from_settings(block, found.get), *block.names_at(offset)])
        return found

    def qualified(self, spelling: str) -> Meanings:
        """The meanings of a name such as `concentration.markov`."""
        module = spelling.rpartition(".")[0]
        offering = self.imported(module) if module else []
        return _by_spelling([name for file in offering for name in file.names], f"{module}.")

    def importable(self) -> Iterator[tuple[str, Name]]:
        """The names of the library that need an import, each with its module."""
        for module, path in _library_modules().items():
            yield from ((module, name) for name in self._scanned(path).names)

    def _scanned(self, path: Path) -> ScannedFile:
        if opened := self._opened.get(files.real(path)):
            return opened
        try:
            return _saved(path, os.stat(path).st_mtime_ns, self.file.codec)
        except (OSError, BadInput):  # the diagnostics say why
            return ScannedFile("", self.file.codec)


@lru_cache(maxsize=300)
def _saved(path: Path, _version: int, codec: PositionCodec) -> ScannedFile:
    return ScannedFile(text_of(path), codec, path.absolute().as_uri())


@lru_cache(maxsize=1)
def _library_modules() -> dict[str, Path]:
    paths = {".".join(path.relative_to(LIBRARY).with_suffix("").parts): path for path in files.proofs_under(LIBRARY)}
    return {module: path for module, path in paths.items() if not module.startswith(f"{_FOUNDATION}.")}


def _by_spelling(names: list[Name], prefix: str = "") -> Meanings:
    return {(name.kind, prefix + name.token.text): name for name in names}


def _from_settings(block: Block, look_up: Callable[[tuple[str, str]], Name | None]) -> list[Name]:
    """The variables and facts of the settings that a block is `within`, however indirectly."""
    blocks = [block]
    for each in blocks:
        home = {name.token.text: name for name in each.file.names if name.kind == "setting"}
        settings = (home.get(spelling) or look_up(("setting", spelling)) for spelling in each.settings)
        blocks += [setting.block for setting in settings if setting and setting.block not in blocks]
    return [name for each in reversed(blocks[1:]) for name in each.names if name.until is None]
