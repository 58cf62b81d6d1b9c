"""Results on disk, in the user's cache folder. Whatever is wrong with an entry, it is a miss."""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_cache_path

import report
import verifier

Value = TypeVar("Value")

ENGINES = {"z3-solver": "z3", "sympy": "sympy", "python-flint": "flint", "lark": "lark"}  # with their packages
_SOURCE = (".py", ".lark")
_BESIDE_THE_CHECKER = ("__main__.py", "api.py", "auditing", "cli", "documents", "editor", "models", "teaching")

accidents = 0  # how many answers of this process were unfit to store. Nothing made from one may be stored either


def note_accident() -> None:
    global accidents
    accidents += 1


def folder() -> Path:
    return Path(os.environ.get("VERIFIER_CACHE") or user_cache_path("proof-verifier"))


def digest_of_files(root: Path, *suffixes: str) -> str:
    """Changes with the name or the content of any file under `root` that has one of the suffixes."""
    files = []
    for path in _files(str(root), suffixes):
        with open(path, "rb", buffering=0) as file:
            files.append((path, sha256(file.read()).hexdigest()))
    return _digest(files)


def _files(root: str, suffixes: tuple[str, ...]) -> list[str]:
    found = []
    for inner, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found += [inner + os.sep + name for name in names if name.endswith(suffixes)]
    return sorted(found)


def checker_files() -> list[str]:
    """The source files that can change what is found for an item."""
    ours, reports = verifier.__path__[0], report.__path__[0]
    beside = tuple(os.path.join(ours, name) for name in _BESIDE_THE_CHECKER)
    inside = [path for path in _files(ours, _SOURCE) if not path.startswith(beside)]
    return [*inside, *(os.path.join(reports, name) for name in ("document.py", "goals.py", "marks.py", "model.py"))]


@cache
def checker_digest() -> str:
    return _digest([list(map(_stamp, checker_files())), list(map(installation, ENGINES.values())), sys.version])


@cache
def program_digest() -> str:
    """Covers all of the source. Put it in the key of anything but an item's findings, such as advice or a report."""
    return _digest([_stamp(path) for package in (verifier, report) for path in _files(package.__path__[0], _SOURCE)])


def _stamp(path: str) -> tuple[str, int, int]:
    """Tells versions of a source file apart as Python's own cache of bytecode does."""
    status = os.stat(path)
    return path, status.st_size, status.st_mtime_ns


def installation(package: str) -> object:
    """Changes whenever the package is installed anew. Reading its version would take longer than a small proof."""
    spec = find_spec(package)
    return spec and spec.origin and _stamp(spec.origin)


def key_of(*parts: object) -> str:
    """A key that holds for this checker and these engines only."""
    return _digest([checker_digest(), parts])


def path_of(key: str, subfolder: str = "") -> Path:
    return folder().joinpath(subfolder, f"{key}.jsonl")


def load(key: str, shape: type[Value], subfolder: str = "") -> Value | None:
    """The stored value, or None if there is no intact entry of that shape."""
    try:
        with open(path_of(key, subfolder), "rb") as entry:
            seal, payload = entry.readline(), entry.read()
        return msgspec.json.decode(payload, type=shape) if seal == _seal(key, payload) else None
    except (OSError, msgspec.DecodeError):
        return None


def store(key: str, value: object, subfolder: str = "") -> None:
    """Writes the entry whole, or not at all if the folder cannot be written."""
    with suppress(OSError, UnicodeError):
        payload, path = msgspec.json.encode(value), path_of(key, subfolder)
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        partial = path.with_name(f"{os.urandom(12).hex()}.partial")
        try:
            partial.write_bytes(_seal(key, payload) + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _seal(key: str, payload: bytes) -> bytes:
    """Shows up a changed byte, and an entry under the wrong name."""
    return f'"{key} {sha256(payload).hexdigest()}"\n'.encode()


def _digest(data: object) -> str:
    return sha256(repr(data).encode()).hexdigest()
