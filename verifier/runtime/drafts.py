"""The part of the cache for text that is being typed. It has a fixed size: what was used longest ago makes room."""

import os
from contextlib import suppress

from verifier.runtime import cache
from verifier.runtime.cache import Value

MOST_ENTRIES = 1000
MOST_BYTES = 32 << 20
_FOLDER = "drafts"
_THIS_PROCESS = os.urandom(12).hex()

_in_use: set[str] = set()  # the keys loaded or stored since the last pruning


def load(key: str, shape: type[Value]) -> Value | None:
    """The value from this part of the cache, or else from the rest."""
    for each in (key, key + _THIS_PROCESS):
        if (known := cache.load(each, shape, _FOLDER)) is not None:
            _in_use.add(each)
            with suppress(OSError):
                os.utime(cache.path_of(each, _FOLDER))
            return known
    return cache.load(key, shape)


def store(key: str, value: object, *, is_repeatable: bool) -> None:
    """A value that a limit has touched serves this process alone, which would otherwise meet it at every keystroke."""
    key = key if is_repeatable else key + _THIS_PROCESS
    _in_use.add(key)
    cache.store(key, value, _FOLDER)


def prune() -> None:
    """Call it after each check. The entries of that check stay, however many they are."""
    spared = {cache.path_of(key, _FOLDER).name for key in _in_use}
    _in_use.clear()
    with suppress(OSError), os.scandir(cache.folder() / _FOLDER) as entries:  # another editor may be pruning too
        size = 0
        for count, entry in enumerate(sorted(entries, key=lambda each: -each.stat().st_mtime_ns), 1):
            size += entry.stat().st_size
            if (count > MOST_ENTRIES or size > MOST_BYTES) and entry.name not in spared:
                os.unlink(entry)
