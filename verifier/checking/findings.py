"""What is known of one item by itself, before the verdicts of the items that it uses.

This is what a worker sends back and what the cache holds. So that it stays valid when an item moves, its places give
lines by their index in `Identity.lines`, and it gives other items by their index in `Identity.citable`.
"""

from msgspec import Struct

from report.model import Place, StepResult, Witness


class Findings(Struct, frozen=True):
    outline: tuple[StepResult, ...] = ()
    certified: bool = False
    uses: tuple[int, ...] = ()
    counterexample: Witness | None = None  # to the statement
    instance: Witness | None = None
    contradiction: tuple[int, ...] | None = None  # the items used to prove false from the hypotheses
    small_cases: int = 0
    held_on: str = ""
    seconds: float = 0.0
    bad_instance: tuple[Place, str] | None = None
    problem: str | None = None  # why the check did not finish
    crash: str | None = None  # the traceback of an exception in the checker
    digest: str = ""  # of the item that was examined
    laws: dict[int, tuple[str, str]] = {}  # each law that it names uncited, with a digest of the statement
    foundation: str = ""  # the digest of the version whose laws the indices count
    statements: str | None = None  # the foundation's digest of them, if the item was not fully proved

    @property
    def named(self) -> tuple[int, ...]:
        """The other items on whose verdicts this one's depends."""
        return tuple(dict.fromkeys((*self.uses, *(self.contradiction or ()))))
