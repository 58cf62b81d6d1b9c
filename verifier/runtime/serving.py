"""What runs inside a worker, and the messages between it and its parent."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NoReturn

from msgspec import Struct

from verifier.runtime import backstop

_MOST_BLOCKS = 6_000_000  # about 800 MiB. A worker forgets no term, so past this a new one takes its place
_HEAP_TO_KEEP = 31 << 20  # bytes
_FRAMES = 1000  # for a task, however deep the stack was where the worker was forked


class Lost(Struct, frozen=True):
    """Stands for the answer of a task that has none."""

    reason: str
    traceback: str | None = None  # when the task raised an exception


class Order(Struct, frozen=True):
    task: int
    is_retry: bool = False  # then the worker sends `Inside` around every query
    avoided: frozenset[int] = frozenset()  # the queries that earlier attempts died in


class NewWork(Struct, frozen=True):
    """For a worker that was kept from an earlier check: what the tasks of the orders that follow refer to."""

    pickled: bytes


class WarmUp(Struct, frozen=True):
    """For a worker that waits for a check. It gets no answer."""

    prepare: Callable[[], object]


class Inside(Struct, frozen=True):
    query: int | None


class Started(Struct, frozen=True):
    pid: int  # on Windows, the process that the parent started may be only a launcher


class Done(Struct, frozen=True):
    answer: Any
    is_repeatable: bool
    is_full: bool
    processor_time: float  # of the worker so far


def serve(pipe: Connection, work: Callable[[int], object] | None = None) -> NoReturn:
    """Answers orders until the parent closes the pipe or dies. With no `work`, that is the first message."""
    try:
        pipe.send(Started(os.getpid()))
        inbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()
        _answer_orders(pipe, inbox, work)
    finally:
        os._exit(1)  # a forked worker must never return into its parent's code


def _listen(pipe: Connection, inbox: SimpleQueue[bytes]) -> None:
    """In a thread of its own, so that a worker whose parent has gone ends even in the middle of a task."""
    try:
        while True:
            inbox.put(pipe.recv_bytes())
    finally:
        os._exit(0)


def _answer_orders(pipe: Connection, inbox: SimpleQueue[bytes], work: Callable[[int], object] | None) -> None:
    from pickle import loads

    def leave(query: int) -> None:
        pipe.send(Inside(query))
        os._exit(1)

    def attempt(task: int) -> object:
        nonlocal work
        work = work or loads(sent)
        return work(task)

    _forget_the_host()
    sent = b"" if work else inbox.get()
    guard, full = backstop.current, sys.getallocatedblocks() + _MOST_BLOCKS
    guard.on_hang = leave
    while True:
        gc.freeze()  # terms and what is known of them live to the end, so the collector looks at them only once
        order: Order | NewWork | WarmUp = loads(inbox.get())
        if isinstance(order, NewWork):
            work, sent = None, order.pickled
            continue
        if isinstance(order, WarmUp):
            order.prepare()
            continue
        guard.avoided = order.avoided
        guard.announce = (lambda query: pipe.send(Inside(query))) if order.is_retry else None
        answer = _answer(attempt, order.task)
        pipe.send(Done(answer, not guard.has_cut, sys.getallocatedblocks() > full, time.process_time()))
        gc.collect(1)


def _forget_the_host() -> None:
    """Gives a forked worker the settings of a new process, where they could change an answer."""
    if z3 := sys.modules.get("z3"):
        z3.reset_params()
    if flint := sys.modules.get("flint"):
        flint.ctx.default()
    depth, frame = 0, sys._getframe()
    while frame.f_back:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(depth + _FRAMES)
    gc.enable()
    gc.set_threshold(50_000, 1000)
    # Once a block this large has been freed, glibc keeps freed memory, which each z3 context then reuses.
    bytes(_HEAP_TO_KEEP)


def _answer(work: Callable[[int], object], task: int) -> object:
    try:
        return work(task)
    except MemoryError:
        return Lost("the check ran out of memory")
    except RecursionError:
        return Lost("its formulas are nested too deeply to check")
    except Exception:
        from traceback import format_exc

        return Lost("the checker raised an exception", format_exc())
