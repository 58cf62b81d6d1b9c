"""Limits on work. They count steps and not seconds, so a loaded machine gives the same answers."""

from collections.abc import Iterator
from contextlib import contextmanager


class OutOfSteps(Exception):
    """The work allowed has been done."""


class Budget:
    """A step is about one operator evaluated once."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        """A job that is too large is refused before it starts, and so costs nothing."""
        if steps > self.left:
            raise OutOfSteps
        self.left -= steps

    def charge(self, steps: int) -> None:
        """Count work that is done whatever is left."""
        self.left -= steps

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Give the block a share of what is left, and leave the block quietly if that is not enough."""
        reserved = max(self.left - steps, 0)
        self.left -= reserved
        try:
            yield
        except (OutOfSteps, RecursionError):
            self.left -= 1
        finally:
            self.left += reserved
