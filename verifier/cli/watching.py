"""Waiting for a change to anything that a check has read.

It polls. A subscription to the system's events is lost with the folder that it names, does not follow links, and on
a network drive hears nothing; and a check reads few enough files to look at them all.
"""

import os
import time
from collections.abc import Callable
from typing import NoReturn

from verifier.runtime import files
from verifier.runtime.library_files import LIBRARY

_PAUSE = 0.1  # seconds between looks
_SETTLING = 0.02  # an editor may save in several steps


def repeat_on_change(check: Callable[[], object]) -> NoReturn:
    """Calls `check` now, and again whenever a file or folder that it read has changed."""
    home = os.getcwd()
    while True:
        with files.recorded() as seen:
            for path in files.proofs_under(LIBRARY):  # a cached report on the library opens none of them
                files.note_version(path)
            check()
        while (latest := _look(seen, home, _PAUSE)) == seen:
            pass
        while latest != (latest := _look(seen, home, _SETTLING)):
            pass


def _look(seen: files.Looks, home: str, pause: float) -> files.Looks:
    time.sleep(pause)
    try:
        os.chdir(home)  # which may have been deleted and made again
    except OSError:
        return seen
    return files.looked_again(seen)
