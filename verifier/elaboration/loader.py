"""Reads files and follows their imports."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lark import Token
from msgspec import Struct

from verifier.elaboration.contents import Declaration, contents
from verifier.elaboration.declarations import Names, read_declarations
from verifier.elaboration.expressions import CONSTANTS
from verifier.elaboration.foundation import FoundationFiles
from verifier.elaboration.functions import FUNCTIONS
from verifier.elaboration.scope import RESERVED, Broken
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item, Paper
from verifier.runtime import files
from verifier.runtime.library_files import LIBRARY
from verifier.syntax import limits
from verifier.syntax.errors import BadInput, Source, did_you_mean
from verifier.syntax.parser import Node, names_in
from verifier.syntax.recovery import Unread, parse_leniently


class Module(Struct, frozen=True, eq=False):
    file: str
    text: str  # as the spans count it
    items: tuple[Item, ...]
    imports: tuple[Module, ...]
    unread: tuple[Path, ...] = ()  # library files that it imports, but whose names it never writes
    papers: tuple[Paper, ...] = ()
    errors: tuple[BadInput, ...] = ()  # of this file. What they cost is not among the `items`


class Loader:
    """Reads each file once, so that all who cite an item share one object."""

    def __init__(self, library: Path | None = None) -> None:
        self._library = (library or LIBRARY).resolve()
        listed = files.listing(files.real(self._library / "foundation")).files
        self._foundation = [files.real(path) if path.is_symlink() else path for path in listed]
        self._modules: dict[Path, Module] = {}
        self._offers: dict[Module, Names] = {}
        self._reading: list[Path] = []

    def load_path(self, path: Path) -> Module:
        """Raises the first error of the file or its imports."""
        return _whole(self.read_path(path))

    def load_text(self, text: str, file: str = "<text>", folder: Path | None = None) -> Module:
        """Raises the first error of the text or its imports."""
        return _whole(self.read_text(text, file, folder))

    def read_path(self, path: Path) -> Module:
        """The good items of a file, and its errors. Raises BadInput only if there is no text to read."""
        key = files.real(path)
        if key not in self._modules and key in self._foundation:
            source = self.foundation_files.sources[self._foundation.index(key)]
            offer = self.foundation_files.names(source.text, lambda piece: piece.source is source)
            names = sorted(offer.results, key=self.foundation().positions.__getitem__)
            laws = tuple(map(self.foundation().with_proofs().named, names))
            self._modules[key] = Module(source.file, source.text, laws, ())
            self._offers[self._modules[key]] = offer
        elif key not in self._modules:
            folder = (key if key.is_relative_to(self._library) else path).parent  # a link cannot redirect its imports
            self._reading.append(key)
            try:
                self._modules[key] = self.read_text(text_of(path), str(path), folder)
            finally:
                self._reading.pop()
        return self._modules[key]

    def forget(self, is_stale: Callable[[Path], bool]) -> None:
        """Has the files at some real paths read afresh when they are next needed, with those that import them."""
        for key, module in list(self._modules.items()):  # each stands after its imports
            # An error may be an import that was missing, and is there now.
            if is_stale(key) or module.errors or not all(imported in self._offers for imported in module.imports):
                del self._modules[key]
                self._offers.pop(module)
        self._offers = {module: self._offers[module] for module in self._modules.values()}  # less any unsaved text

    @cached_property
    def foundation_files(self) -> FoundationFiles:
        return FoundationFiles([Source(str(path), _normalised(text_of(path))) for path in self._foundation])

    def foundation(self) -> Foundation:
        return self.foundation_files.items

    def library(self) -> list[Module]:
        """Every shipped file, the foundation first."""
        return [*map(self.load_path, self._foundation), *self.sources()]

    def sources(self) -> list[Module]:
        """The shipped files outside the foundation."""
        paths = [path for path in files.proofs_under(self._library) if files.real(path) not in self._foundation]
        return list(map(self.load_path, paths))

    def imports_of(self, module: Module) -> list[Module]:
        return [*module.imports, *map(self.read_path, module.unread)]

    def read_text(self, text: str, file: str = "<text>", folder: Path | None = None) -> Module:
        """Like `read_path`, for text that need not be saved. Its imports are sought in `folder` first."""
        if len(text) > limits.FILE_SIZE:
            raise _too_large(file)
        source = Source(file, _normalised(text))
        if source.text.startswith("{\\rtf"):
            raise BadInput("this is a rich text (RTF) file; save it as plain text", file)
        parts = parse_leniently(source)
        if not parts:
            example = "theorem square given x: Real shows x^2 >= 0"
            raise source.error(source.between(0, 0), f"the file is empty: it needs an item, such as `{example}`")
        if all(isinstance(part, Node) for part in parts) and (
            unread := self._unmentioned(source, _import_names(parts), folder)
        ):
            module = self._module(source, parts, folder, unread)
            if not module.errors:  # a message may need the other names, to suggest one
                return module
        return self._module(source, parts, folder, ())

    def _unmentioned(self, source: Source, names: list[Token], folder: Path | None) -> list[Path]:
        """The imported library files that need not be read. None if a user's file is imported, as it could clash."""
        with suppress(BadInput):
            paths = [path for name in names for path in self._import(source, name, folder)]
            if all(path.is_relative_to(LIBRARY) for path in paths):
                words = names_in(source) if paths else set()
                return [path for path in paths if not any(d.is_rule or d.name in words for d in declared_in(path))]
        return []

    def _module(
        self, source: Source, parts: list[Node | Unread], folder: Path | None, unread: Collection[Path]
    ) -> Module:
        laws = self.foundation_files.names(source.text)
        imported = Names()
        imports: dict[Module, None] = {}
        errors: list[BadInput] = []
        clashes: list[BadInput] = []
        for name in _import_names(parts):
            try:
                modules = [self.read_path(path) for path in self._import(source, name, folder) if path not in unread]
            except BadInput as error:
                errors.append(error)
                continue
            for module in modules:
                imports[module] = None
                offer = self._offers[module]
                twice = _clashes(imported, offer)
                imported |= offer | _qualified(name, offer)
                for kind, word in twice:
                    clash = source.error(name, f"two imported files give the name {word}; one is {module.file}")
                    imported.tables[kind][word] = Broken(clash, "two imported files give")
                    clashes.append(clash)
        basis = laws | _qualified("foundation", laws)
        for cause in [*errors, *(part.error for part in parts if isinstance(part, Unread) and part.may_import)][:1]:
            # Nobody knows which names the import would have hidden.
            doubt = Broken(cause, "may be meant to come from an import that has an error")
            hidden = [*laws.definitions, *FUNCTIONS, *CONSTANTS.keys() - RESERVED]
            basis |= Names(dict.fromkeys(laws.results, doubt), {}, dict.fromkeys(hidden, doubt))
        declarations = [part for part in parts if isinstance(part, Unread) or part.data != "import_"]
        known = self.foundation_files.definition
        own, items, faults = read_declarations(source, declarations, basis | imported, known, in_foundation=False)
        errors = sorted([*errors, *clashes, *faults], key=lambda error: error.span.line if error.span else 0)
        module = Module(source.file, source.text, items, tuple(imports), tuple(unread), own.papers, tuple(errors))
        self._offers[module] = own
        return module

    def _import(self, source: Source, name: Token, folder: Path | None) -> list[Path]:
        roots = [folder, self._library] if folder else [self._library]
        for root in roots:
            if paths := _imported_files(source, name, root):
                break
        else:
            paths = [
                path.relative_to(root) for root in roots for path in (*root.glob("*.proof"), *root.glob("*/*.proof"))
            ]
            known = {
                ".".join(part.with_suffix("").parts) for path in paths for part in (path, path.parent) if part.name
            }
            raise source.error(
                name, f"nothing named {name} is beside this file or in the library{did_you_mean(name, known)}"
            )
        if any(files.real(path) in self._reading for path in paths):
            raise source.error(name, f"importing {name} makes a cycle: it leads back to this file")
        if len(self._reading) > limits.IMPORT_DEPTH:
            raise source.error(name, f"imports are nested more than {limits.IMPORT_DEPTH} deep")
        return paths


def _imported_files(source: Source, name: Token, root: Path) -> list[Path]:
    """The file of that name under `root`, or else the files of that folder."""
    target = root.joinpath(*name.split("."))
    beside = files.listing(target.parent).files
    for single in (target.with_suffix(".proof"), *(path for path in beside if path.stem == target.name)):
        if os.path.isfile(single) or os.path.islink(single):
            return [single]
    inside = files.listing(target)
    if inside.error and os.path.isdir(target):
        raise source.error(name, f"{target}: {inside.error}")
    return list(inside.files)


def declared_in(path: Path) -> tuple[Declaration, ...]:
    """What a file of the library declares. Raises BadInput if it does not parse."""
    return contents(Source(str(path), _normalised(text_of(path)))).declarations


def text_of(path: Path) -> str:
    """Raises BadInput if the file cannot be read, is too large, or is in no encoding that is understood."""
    try:
        data = files.read_start(path, limits.FILE_SIZE + 1)
    except OSError as error:
        raise BadInput(f"cannot read the file: {error.strerror}", str(path)) from None
    return text_from(data, str(path))


def text_from(data: bytes, file: str) -> str:
    """The text of a file's bytes. Raises BadInput as `text_of` does."""
    if len(data) > limits.FILE_SIZE:
        raise _too_large(file)
    try:
        return files.decoded(data)
    except UnicodeDecodeError as error:
        encoding = "cp1252" if error.encoding == "charmap" else error.encoding
        source = Source(file, _normalised(error.object[: error.start].decode(encoding, "replace")))
        end = len(source.text)
        message = "the file is not UTF-8, UTF-16 or Windows-1252 text from here on; save it as UTF-8"
        raise source.error(source.between(end, end), message) from None


def _too_large(file: str) -> BadInput:
    return BadInput(f"the file is too large: the limit is {limits.FILE_SIZE:,} bytes; split it and use import", file)


def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return text


def _import_names(parts: list[Node | Unread]) -> list[Token]:
    return [part.children[0] for part in parts if isinstance(part, Node) and part.data == "import_"]


def _whole(module: Module) -> Module:
    reached = [module]
    for each in reached:
        if each.errors:
            raise each.errors[0]
        reached += [other for other in each.imports if other not in reached]
    return module


def _qualified(prefix: str, names: Names) -> Names:
    results, settings, definitions = (
        {f"{prefix}.{name}": table[name] for name in table} for table in names.tables.values()
    )
    return Names(results, settings, definitions)


def _clashes(old: Names, new: Names) -> list[tuple[str, str]]:
    """The kind and name of what the two give different meanings."""
    had = old.tables
    return [
        (kind, name)
        for kind, table in new.tables.items()
        for name, each in table.items()
        if had[kind].get(name, each) is not each
    ]
