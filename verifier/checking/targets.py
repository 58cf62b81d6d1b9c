"""From what the user names to loaded items. A file or item that does not load becomes an error and hides no other."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from report.model import Entry, InputError, Place
from verifier.elaboration.loader import Loader, Module, declared_in
from verifier.logic.foundation import Foundation, Joined
from verifier.logic.items import Item, Paper, Span
from verifier.runtime.files import note_version, proofs_under
from verifier.runtime.library_files import LIBRARY, path_in
from verifier.syntax.errors import BadInput, Source, did_you_mean

Lines = Mapping[str, Sequence[str]]
SOURCES = ("concentration", "exploration", "futility", "learning", "probability")  # other folders are there to cite


@dataclass(frozen=True)
class Selection:
    items: tuple[Item, ...]  # what was asked for
    loaded: Sequence[Item]  # the foundation, and every item that was read on the way
    foundation: Foundation
    lines: Lines  # of each file that was read
    errors: tuple[InputError, ...]
    modules: Mapping[str, Module]  # by file
    loader: Loader
    papers: tuple[Paper, ...] = ()  # of the files that were asked for; their items are among the `items`


def select(targets: Sequence[str], *, with_neighbours: bool = False) -> Selection:
    """Loads what the targets name, or the library. `with_neighbours` reads all of it if any target is in it."""
    reader = _Reader()
    if with_neighbours and not all(map(path_in, targets)):
        reader.library()
    if not targets:
        return reader.selection(reader.whole(reader.library()))
    return reader.selection([item for target in targets for item in reader.target(target)])


def select_sources() -> Selection:
    """The folders of the library that hold its sources' claims."""
    reader = _Reader()
    reader.named_library(lambda name, _: any(_is_within(name, folder) for folder in SOURCES))
    return reader.selection(reader.whole(reader.modules()))


def select_text(
    text: str, file: str, folder: Path | None, loader: Loader | None = None, only: str | None = None
) -> Selection:
    """Loads text that need not be saved. With the `loader` of another selection, the two share their imports."""
    reader = _Reader(loader)
    modules = reader.attempt(lambda: reader.loader.read_text(text, file, folder))
    return reader.selection(reader.whole(modules) if only is None else (i for i in _items(modules) if i.name == only))


def select_file(path: Path, loader: Loader) -> Selection:
    """One file, whatever its name, with a loader that may have read its imports before."""
    reader = _Reader(loader)
    return reader.selection(reader.whole(reader.files([path])))


def library_entries() -> tuple[list[Entry], list[InputError]]:
    reader = _Reader()
    entries = [
        Entry(item.name, item.kind, name, item.title, item.source, item.shows.text)
        for name, module in reader.named_library().items()
        for item in module.items
    ]
    return entries, list(reader.errors)


def place_of(span: Span, lines: Lines) -> Place:
    return _place(span, lines[span.file][span.line - 1])


def _place(span: Span, line_text: str) -> Place:
    return Place(span.file, span.line, span.column, span.end_column if span.end_line == span.line else None, line_text)


def _items(modules: Iterable[Module]) -> list[Item]:
    return [item for module in modules for item in module.items]


def _is_within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _declares(path: Path, name: str) -> bool:
    try:
        return any(each.name == name for each in declared_in(path))
    except BadInput:
        return False


class _Reader:
    def __init__(self, loader: Loader | None = None) -> None:
        self.loader = loader or Loader()
        self.errors: dict[InputError, None] = {}  # two files may fail on the same import
        self._modules: dict[str, Module] = {}  # each after those that it imports
        self._papers: list[Paper] = []

    def whole(self, modules: Sequence[Module]) -> list[Item]:
        """The items of these files, and those that their papers name."""
        papers = [paper for module in modules for paper in module.papers]
        self._papers += papers
        return [*_items(modules), *(item for paper in papers for item in paper.items)]

    def _named(self, name: str, modules: Mapping[str, Module]) -> list[Item]:
        found = [item for item in _items(modules.values()) if item.name == name]
        return found or self.whole([module for key, module in modules.items() if _is_within(key, name)])

    def attempt(self, load: Callable[[], Module]) -> list[Module]:
        try:
            module = load()
        except BadInput as error:
            self._record(error)
            return []
        self._note(module)
        return [module]

    def _record(self, error: BadInput) -> None:
        place = _place(error.span, error.line_text) if error.span else None
        self.errors[InputError(error.file, place, error.message, error.item)] = None

    def _note(self, module: Module) -> None:
        if module.file not in self._modules:
            for imported in module.imports:
                self._note(imported)
            self._modules[module.file] = module
            for error in module.errors:
                self._record(error)

    def files(self, paths: Iterable[Path]) -> list[Module]:
        return [module for path in paths for module in self.attempt(partial(self.loader.read_path, path))]

    def named_library(self, wanted: Callable[[str, Path], object] = lambda *_: True) -> dict[str, Module]:
        paths = list(proofs_under(LIBRARY))
        names = (".".join(path.relative_to(LIBRARY).with_suffix("").parts) for path in paths)
        chosen = [(name, path) for name, path in zip(names, paths, strict=True) if wanted(name, path)]
        return {name: module for name, path in chosen for module in self.files([path])}

    def library(self) -> list[Module]:
        self.named_library()
        return self.modules()

    def modules(self) -> list[Module]:
        return list(self._modules.values())

    def target(self, target: str) -> list[Item]:
        named = path_in(target)
        if named is None:
            note_version(Path(target))  # a folder of this name may yet appear
            return self._from_library(target)
        path, name = named
        paths = proofs_under(path) if os.path.isdir(path) else {path: None}
        if not paths:
            self.errors[InputError(target, None, "this folder has no .proof files")] = None
        self.errors |= {InputError(str(each), None, why): None for each, why in paths.items() if why}
        modules = self.files(each for each, why in paths.items() if why is None)
        if name is None or not modules:
            return self.whole(modules)
        found = [item for item in _items(modules) if item.name == name]
        if any(error.item == name for module in modules for error in module.errors):
            return found
        return found or self._unknown(str(path), f"no item is named {name}", name, (i.name for i in _items(modules)))

    def _from_library(self, name: str) -> list[Item]:
        likely = self.named_library(lambda key, path: _is_within(key, name) or _declares(path, name))
        if found := self._named(name, likely) or self._named(name, modules := self.named_library()):
            return found
        known = [*(item.name for item in _items(modules.values())), *modules, *(key.split(".")[0] for key in modules)]
        return self._unknown(name, "this is no file, no folder and no name in the library", name, known)

    def _unknown(self, file: str, message: str, name: str, known: Iterable[str]) -> list[Item]:
        self.errors[InputError(file, None, message + did_you_mean(name, known))] = None
        return []

    def selection(self, items: Iterable[Item]) -> Selection:
        foundation = self.loader.foundation()
        files: list[Source | Module] = [*self.loader.foundation_files.sources, *self._modules.values()]
        return Selection(
            items=tuple(dict.fromkeys(items)),
            loaded=Joined(
                foundation.with_proofs(), [item for item in _items(self._modules.values()) if not item.in_foundation]
            ),
            foundation=foundation,
            lines={each.file: each.text.split("\n") for each in files},
            errors=tuple(self.errors),
            modules=self._modules,
            loader=self.loader,
            papers=tuple(dict.fromkeys(self._papers)),
        )
