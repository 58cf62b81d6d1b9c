"""Results on disk, in the user's cache folder. Whatever is wrong with an entry, it is a miss."""

import os
import sys
import tempfile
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


def folder() -> Path:
    return Path(os.environ.get("VERIFIER_CACHE") or user_cache_path("proof-verifier"))


def digest_of_files(root: Path, *suffixes: str) -> str:
    files = []
    for inner, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for path in [os.path.join(inner, name) for name in names if name.endswith(suffixes)]:
            with open(path, "rb", buffering=0) as file:
                files.append((path.removeprefix(str(root)), sha256(file.read()).hexdigest()))
    return _digest(sorted(files))


@cache
def checker_digest() -> str:
    sources = [digest_of_files(Path(package.__path__[0]), ".py", ".lark") for package in (verifier, report)]
    return _digest([sources, list(map(installation, ENGINES.values())), sys.version])


def installation(package: str) -> object:
    """Changes whenever the package is installed anew. Reading its version would take longer than a small proof."""
    spec = find_spec(package)
    return spec and spec.origin and (spec.origin, (status := os.stat(spec.origin)).st_size, status.st_mtime_ns)


def key_of(*parts: object) -> str:
    """A key that holds for this checker and these engines only."""
    return _digest([checker_digest(), parts])


def load(key: str, shape: type[Value]) -> Value | None:
    try:
        with open(folder() / f"{key}.jsonl", "rb") as entry:
            seal, payload = entry.readline(), entry.read()
        return msgspec.json.decode(payload, type=shape) if seal == _seal(key, payload) else None
    except (OSError, msgspec.DecodeError):
        return None


def store(key: str, value: object) -> None:
    with suppress(OSError, UnicodeError):
        payload = msgspec.json.encode(value)
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(_seal(key, payload) + payload)
            draft.replace(folder() / f"{key}.jsonl")


def _seal(key: str, payload: bytes) -> bytes:
    """Shows up a changed byte, and an entry under the wrong name."""
    return f'"{key} {sha256(payload).hexdigest()}"\n'.encode()


def _digest(data: object) -> str:
    return sha256(repr(data).encode()).hexdigest()
