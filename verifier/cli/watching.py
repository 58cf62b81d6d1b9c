"""Waiting for a `.proof` file to be saved."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from watchfiles import watch

from verifier.runtime.library_files import LIBRARY, path_in


def saves(targets: Sequence[str]) -> Iterator[None]:
    """Yields once at the start, and again after each save that may bear on the targets."""
    folders = {_folder(target) for target in targets} or {LIBRARY}
    started = False
    # The first timeout shows that the watcher is running, so a save during the first check is not missed.
    for changes in watch(*folders, watch_filter=_is_proof, rust_timeout=200, yield_on_timeout=True):
        if changes or not started:
            started = True
            yield


def _folder(target: str) -> Path:
    """Imports are read from a file's own folder and below. A file that does not exist yet may still appear."""
    named = path_in(target)
    path = named[0].resolve() if named else LIBRARY
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def _is_proof(_change: object, path: str) -> bool:
    return path.endswith(".proof")
