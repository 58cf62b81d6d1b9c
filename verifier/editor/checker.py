"""The server's end of the resident process: it gives it jobs, cancels them, and replaces it when it ends."""

from collections.abc import Callable
from threading import Event

from verifier.editor.messages import Ended, Job, News
from verifier.runtime.processes import Process

_POLL = 0.01  # seconds between looks at whether the job is stale


class Checker:
    def __init__(self) -> None:
        self._process, self._is_closed = _started(), False

    def check(self, job: Job, stale: Event, tell: Callable[[News], object]) -> Ended:
        """Blocks until the job has ended, which it soon does once `stale` is set. Call it from one thread at a time."""
        ended = self._follow(job, stale, tell)
        if ended is None and not self._is_closed:  # the job need not be to blame: it may have died while it waited
            self._replace()
            ended = self._follow(job, stale, tell)
        ended = ended or Ended(is_done=True, is_last=True, fault="the process that checks this file died")
        if ended.is_last and not self._is_closed:
            self._replace()
        return ended

    def _replace(self) -> None:
        self._process.end()
        self._process = _started()

    def _follow(self, job: Job, stale: Event, tell: Callable[[News], object]) -> Ended | None:
        """None if the process dies."""
        pipe, is_cancelled = self._process.pipe, False
        self._process.send(job)
        try:
            while True:
                if stale.is_set() and not is_cancelled:
                    is_cancelled = True
                    self._process.send(None)
                if pipe.poll(_POLL):
                    if isinstance(message := pipe.recv(), Ended):
                        return message
                    tell(message)
        except (EOFError, OSError):
            return None

    def close(self) -> None:
        """Its workers end with it."""
        self._is_closed = True
        self._process.end()


def _started() -> Process:
    return Process(None, fork=False, server="verifier.editor.resident")
