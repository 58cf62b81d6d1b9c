"""What the scan says of one link. It is plain data, which workers send and the cache holds."""

from typing import Literal

from msgspec import Struct

from verifier.documents.model import Place

Verdict = Literal["proved", "suspect", "open", "unread"]


class Use(Struct, frozen=True):
    """A relation of the document that a proof takes as given."""

    place: Place
    label: str  # empty if it has none
    written: str  # in the author's notation
    reading: str  # in the proof language, at the arguments for which it is used


class Witness(Struct, frozen=True):
    """A point at which the link is false as read."""

    values: dict[str, str]  # by the author's TeX for each symbol
    left: str
    right: str


class Repair(Struct, frozen=True):
    """One small edit after which the link is proved."""

    description: str  # such as "write + for -"
    side: Literal["left", "right", "relation"]
    start: int  # `start`, `end` and `replacement` are the arguments of `Tex.edited` for that side
    end: int
    replacement: str
    written: str  # that side after the edit, in the author's notation


class Judgement(Struct, frozen=True):
    place: Place
    verdict: Verdict
    reading: str = ""
    conditions: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()
    witness: Witness | None = None
    repair: Repair | None = None
    reason: str = ""
    proof: str = ""  # the `.proof` text that was certified: of the link, or for a suspect of its repair
