"""Finds and reads the user's `.proof` files. Every look at the disk is made here, so that `--watch` can repeat it."""

import codecs
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from json import detect_encoding
from pathlib import Path
from typing import NamedTuple

Looks = dict[tuple[Callable[[Path], object], Path], object]  # what each function returned for each path

_looks: ContextVar[Looks | None] = ContextVar("looks", default=None)
_unsaved: ContextVar[Mapping[Path, str] | None] = ContextVar("unsaved", default=None)


class Listing(NamedTuple):
    """What a folder holds, in order, less the hidden names that editors and operating systems leave in it."""

    files: tuple[Path, ...] = ()  # named as proofs
    folders: tuple[Path, ...] = ()
    error: str | None = None  # why it cannot be listed


def is_proof_name(name: str) -> bool:
    return name.lower().endswith(".proof")


def real(path: Path) -> Path:
    """The path with every link followed. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def listing(folder: Path) -> Listing:
    found = _listing(folder)
    if (looks := _looks.get()) is not None:
        looks.setdefault((_listing, folder), found)
    return found


def _listing(folder: Path) -> Listing:
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        folders = dict.fromkeys(name for name in names if _is_folder(os.path.join(folder, name)))
    except OSError as error:
        return Listing(error=f"cannot read the folder: {error.strerror}")
    files = (folder / name for name in names if is_proof_name(name) and name not in folders)
    return Listing(tuple(files), tuple(folder / name for name in folders))


def _is_folder(path: str) -> bool:
    """Raises if the folder around it may be listed but not entered, so that nothing is passed over."""
    if os.path.isdir(path):
        return True
    with suppress(FileNotFoundError):
        os.lstat(path)
    return False


def proofs_under(folder: Path, *, follow_links: bool = True) -> dict[Path, str | None]:
    """Each `.proof` file under the folder, and each part of it that cannot be read, with the reason or else None."""
    found: dict[Path, str | None] = {}
    seen, pending = set[Path](), [folder]
    for each in pending:
        if each != folder and not follow_links and each.is_symlink():
            found[each] = "this is a link, and not an ordinary folder"
        elif (target := real(each)) not in seen:
            seen.add(target)
            files, folders, error = listing(each)
            pending += folders
            found |= {each: error} if error else {path: _oddity(path, follow_links) for path in files}
    return dict(sorted(found.items()))


def _oddity(path: Path, follow_links: bool) -> str | None:
    """Reading a pipe or a device might never end."""
    is_odd = (os.path.exists(path) and not os.path.isfile(path)) or (not follow_links and path.is_symlink())
    return "this is not an ordinary file" if is_odd else None


def read_start(path: Path, size: int) -> bytes:
    """At most `size` bytes of the file. Raises OSError."""
    note_version(path)
    if (texts := _unsaved.get()) and (text := texts.get(real(path))) is not None:
        return text.encode(errors="surrogatepass")[:size]
    with path.open("rb") as stream:
        return stream.read(size)


def decoded(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252. Raises UnicodeDecodeError.

    A proof starts with an ASCII character, as JSON does, so the same first bytes tell the Unicode encodings apart.
    """
    return data.decode(detect_encoding(data), errors="or-windows-1252")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """A file that holds UTF-8 symbols as well as stray bytes is damaged, and either reading would garble it."""
    if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8":
        data = error.object
        if data.decode(errors="ignore").isascii():
            return data.decode("cp1252")[error.start :], len(data)
    raise error


codecs.register_error("or-windows-1252", _as_windows_1252)


@contextmanager
def recorded() -> Iterator[Looks]:
    """Collects what is seen of the disk inside the block."""
    looks: Looks = {}
    token = _looks.set(looks)
    try:
        yield looks
    finally:
        _looks.reset(token)


@contextmanager
def as_if_saved(texts: Mapping[Path, str]) -> Iterator[None]:
    """Inside the block, the files at these real paths are read as these texts."""
    token = _unsaved.set(texts)
    try:
        yield
    finally:
        _unsaved.reset(token)


def note_version(path: Path) -> None:
    if (looks := _looks.get()) is not None:
        looks.setdefault((_version, path), _version(path))


def _version(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def looked_again(looks: Looks) -> Looks:
    return {(look, path): look(path) for look, path in looks}
