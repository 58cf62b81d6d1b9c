"""Names for the places that a link can reach. They come from the author's names, so a link survives a rebuild."""

import re
from collections import Counter


class Anchors:
    """Hands out each anchor once."""

    def __init__(self, *reserved: str) -> None:
        self._taken = Counter(reserved)

    def new(self, *wishes: str) -> str:
        """The first wish that is free, or else the last with a number after it."""
        wish = next((wish for wish in wishes if wish not in self._taken), wishes[-1])
        self._taken[wish] += 1
        return wish if self._taken[wish] == 1 else f"{wish}~{self._taken[wish]}"


def slug(text: str) -> str:
    """Of "Theorem 5.1, step 2", `theorem-5.1-step-2`."""
    return re.sub(r"[^\w.]+", "-", text).strip("-.").lower()
