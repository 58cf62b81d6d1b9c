"""Spares a worker the costs that Python and the C library put on a long, deeply recursive search."""

import gc
from collections.abc import Callable

_HEAP_TO_KEEP = 31 << 20  # bytes
_STACK_TO_KEEP = 1 << 17  # slots


def repeat(task: Callable[[], object]) -> None:
    """Runs the task until it raises."""
    # Once a block this large has been freed, glibc keeps freed memory, which each z3 context then reuses.
    bytes(_HEAP_TO_KEEP)
    gc.set_threshold(50_000, 1000)
    while True:
        gc.freeze()  # terms and what is known of them live to the end, so the collector looks at them only once
        task()
        gc.collect(1)


# CPython maps and unmaps 16 KiB of stack each time that a call crosses the end of a chunk, which in a hot loop can
# triple the time. A frame this large gets a chunk with as much room again, which is enough for every call below it.
repeat.__code__ = repeat.__code__.replace(co_stacksize=_STACK_TO_KEEP)
