"""How to check."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event


class Cancelled(Exception):
    """Raised by a check whose `Options.cancel` was set. Its work has ended, and what was finished is cached."""


def _ignore_progress(done: int, total: int) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Options:
    cache: bool = True  # if False, what is asked for is checked afresh; what it rests on may still come from the cache
    allow_axioms: bool = False
    strict: bool = False  # a step of what is asked for must cite the named facts that it uses
    suggest: bool = False  # look for library results that would close the open steps of an `unproved` item
    jobs: int = os.cpu_count() or 1
    time_limit: float = 60  # seconds of processor time for one item
    small_cases: bool = True  # off only to test the kernel without its second opinion; the foundation keeps it
    hasty: bool = False  # for an audit: leave what is asked for at its first step that fails, with no long search
    isolate: bool = True  # off only inside a worker, whose parent then answers for a crash or a hang
    draft: bool = False  # for an editor: workers stay for the next check, and results go to `runtime.drafts`
    progress: Callable[[int, int], None] = field(default=_ignore_progress, repr=False)
    cancel: Event | None = field(default=None, repr=False)  # another thread sets it to end the check

    def __post_init__(self) -> None:
        if self.jobs < 1 or not 0 < self.time_limit < 1e6:
            raise ValueError("jobs and time_limit must be positive, and time_limit below a million seconds")
