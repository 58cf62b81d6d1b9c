"""Carries cached findings over an edit to the foundation, where they cannot depend on it.

A proof takes a law as given, so it needs only the law's statement; the law's own verdict is joined in afterwards. A
definition is written out inside each term that uses it, and so is part of the digests of statements and items.
"""

from functools import cache as memoised

from msgspec import Struct
from msgspec.structs import replace

from verifier.checking.findings import Findings
from verifier.checking.identity import Identity
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item


class _Stated(Struct, frozen=True, eq=False):
    """An Identity reads the item inside this by its statement alone."""

    law: Item


def laws_named(findings: Findings, identity: Identity) -> dict[int, tuple[str, str]]:
    """For `Findings.laws`. A law that the item cites is left out, as the item's own digest covers it."""
    laws = {index: identity.citable[index] for index in findings.named if index >= len(identity.cited)}
    return {index: (law.name, _statement_digest(law)) for index, law in laws.items()}


def stamped(findings: Findings, foundation: Foundation) -> Findings:
    """The findings as they are cached. What was not fully proved might yet be, by any new statement or rule."""
    is_proved = findings.certified and all(step.problem is None and not step.failure for step in findings.outline)
    is_settled = is_proved and not findings.counterexample and findings.contradiction is None
    return replace(findings, foundation=foundation.digest, statements=None if is_settled else foundation.statements)


def carried_over(findings: Findings, item: Item, identity: Identity, foundation: Foundation) -> Findings | None:
    """Findings that were stamped with another version of the foundation, for this one. None if they may not hold."""
    if findings.digest != identity.digest or findings.statements not in (None, foundation.statements):
        return None
    usable, moved = foundation.usable_by(item), {index: index for index in range(len(identity.cited))}
    for index, (name, statement) in findings.laws.items():
        if name not in usable or _statement_digest(foundation.named(name)) != statement:
            return None
        moved[index] = len(identity.cited) + foundation.positions[name]

    def renumbered(indices: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(moved[index] for index in indices))

    return replace(
        findings,
        uses=renumbered(findings.uses),
        contradiction=findings.contradiction and renumbered(findings.contradiction),
        laws={moved[index]: law for index, law in findings.laws.items()},
        foundation=foundation.digest,
    )


@memoised
def _statement_digest(law: Item) -> str:
    return Identity(_Stated(law), ()).digest
