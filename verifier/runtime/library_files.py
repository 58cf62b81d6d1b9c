"""The shipped library as files. Nothing here parses them, so a cached report is served without loading the parser."""

import os
from collections.abc import Sequence
from pathlib import Path

from verifier.options import Options
from verifier.runtime import cache
from verifier.runtime.files import is_proof_name, real

LIBRARY = Path(__file__).resolve().parents[2] / "theorems"  # not imported: the user may have a `theorems` too


def is_in_library(file: str) -> bool:
    return real(Path(file)).is_relative_to(LIBRARY)


def key_of(*parts: object) -> str:
    """For a cache entry that holds until a file of the library changes."""
    return cache.key_of(cache.program_digest(), cache.digest_of_files(LIBRARY, ".proof"), *parts)


def report_key(targets: Sequence[str], options: Options, *more: object) -> str | None:
    """The cache key of the whole report on these targets. None unless every one is a name in the library."""
    settings = options.allow_axioms, options.small_cases, options.strict, options.hasty
    return None if any(map(path_in, targets)) else key_of(list(targets), settings, more)


def path_in(target: str) -> tuple[Path, str | None] | None:
    """The path that a target names, and the item if it is `FILE:NAME`. None if it can only be a library name."""
    path, colon, name = target.rpartition(":")
    if colon and is_proof_name(path) and not os.path.lexists(target):
        return Path(path), name
    if is_proof_name(target) or "/" in target or os.sep in target or os.path.lexists(target):
        return Path(target), None
    return None
