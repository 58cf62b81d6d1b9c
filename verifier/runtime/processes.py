"""Starts and ends worker processes. All that differs between operating systems is here.

`multiprocessing.Process`, on which the pool libraries build, cannot be started from a pool's own worker, and where it
spawns it runs the caller's script again. So only its pipes are used.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import connection
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from verifier.runtime.serving import serve

if TYPE_CHECKING:
    from subprocess import Popen

MOST_WORKERS = 60 if sys.platform == "win32" else 500  # Windows waits on at most 63 handles
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_PROGRAM = "import sys; sys.path[:] = sys.argv[3:]; from verifier.runtime.processes import spawned; spawned()"

_parents_ends: set[Connection] = set()
_is_forked_worker = False


def can_fork() -> bool:
    """Forking saves loading the solvers again. It is safe on Linux, where no other thread can be holding a lock."""
    if sys.platform != "linux":
        return False
    if chosen := os.environ.get("VERIFIER_WORKERS"):
        return chosen == "fork"
    return _is_forked_worker or threading.active_count() == 1


def preload(module: str) -> None:
    """Imports what the tasks need once for all workers, if they are to be forked."""
    if can_fork():
        import_module(module)


class Process:
    """A new worker for `work`, which is pickled unless the worker is forked.

    A spawned process runs the `serve` of the module named by `server`, on its end of the pipe.
    """

    def __init__(self, work: Callable[[int], object] | None, *, fork: bool, server: str = serve.__module__) -> None:
        ends: tuple[Any, Any] = connection.Pipe()
        self.pipe: Connection = ends[0]
        self._popen: Popen[bytes] | None = None
        _parents_ends.add(self.pipe)
        try:
            with ends[1] as theirs, _without_interrupts():
                if fork:
                    self.pid = _fork(theirs, work)
                else:
                    self._popen = _spawn(theirs, server)
                    self.pid = self._popen.pid
            if work and not fork:
                self.send(work)
        except BaseException:
            self._close()  # on which the worker ends itself
            raise

    def send(self, message: object) -> None:
        with suppress(OSError):  # a dead worker shows when its answer is read
            self.pipe.send(message)

    def end(self) -> int | None:
        """Kills the worker if it is still running, and returns its exit code."""
        try:
            if self._popen:
                self._popen.kill()
                return self._popen.wait()
            os.kill(self.pid, signal.SIGKILL)
            return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        except (ChildProcessError, ProcessLookupError):  # the host reaps its children itself
            return None
        finally:
            self._close()

    def _close(self) -> None:
        _parents_ends.discard(self.pipe)
        self.pipe.close()


@contextmanager
def _without_interrupts() -> Iterator[None]:
    """Ctrl-C is for the parent alone. A worker started inside this block inherits the mask, and keeps it."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _fork(pipe: Connection, work: Callable[[int], object] | None) -> int:
    global _is_forked_worker
    pid = os.fork()
    if pid == 0:
        _is_forked_worker = True
        while _parents_ends:
            _parents_ends.pop().close()  # or no worker would see that the parent has gone
        serve(pipe, work)
    return pid


def _spawn(pipe: Connection, server: str) -> Popen[bytes]:
    import subprocess

    handle = pipe.fileno()
    # An empty entry is the current folder, which may have changed since this package was found there.
    command = [sys.executable, "-c", _PROGRAM, str(handle), server, *(str(entry or _ROOT) for entry in sys.path)]
    passing: dict[str, Any] = {"pass_fds": [handle]}
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        passing = {"startupinfo": startup, "creationflags": subprocess.CREATE_NO_WINDOW}  # and so no Ctrl-C
    silent = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, **passing)


def spawned() -> None:
    """The program of a spawned worker."""
    import_module(sys.argv[2]).serve(getattr(connection, "PipeConnection", Connection)(int(sys.argv[1])))
