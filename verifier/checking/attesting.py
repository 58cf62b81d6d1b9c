"""The border of the trusted code: whatever examined an item, only the kernel's theorems can make it `certified`."""

from collections.abc import Sequence

from msgspec.structs import replace

from verifier.checking.carrying import laws_named
from verifier.checking.findings import Findings
from verifier.checking.identity import Identity
from verifier.kernel.certify import certify
from verifier.kernel.rules import Theorem
from verifier.logic.foundation import Foundation
from verifier.logic.items import Assume, Item


def attested(item: Item, foundation: Foundation, **manner: bool) -> Findings:
    """The item's findings, certified only if `certify` accepts the theorems, and marked with the item's digest."""
    from verifier.checking.examine import examine  # it loads the solvers, which a cached run does without

    identity, theorems = Identity(item, foundation), list[Theorem]()
    findings = examine(item, foundation, identity, theorems, **manner)
    uses = certified_uses(item, theorems) if findings.certified else None
    used = {*findings.uses, *map(identity.citable.index, uses or ())}
    findings = replace(findings, certified=uses is not None, uses=tuple(sorted(used)), digest=identity.digest)
    return replace(findings, laws=laws_named(findings, identity))


def certified_uses(item: Item, theorems: Sequence[Theorem]) -> frozenset[Item] | None:
    """What the item rests on, if `certify` finds its statement and its definedness among the theorems."""
    first = {theorem.claim: theorem for theorem in reversed(theorems)}  # an earlier one rests on fewer hypotheses
    hypotheses = [entry for entry in item.header if isinstance(entry, Assume)]
    formulas = [*(each for entry in hypotheses for each in (entry.formula, *entry.parts)), item.shows]
    defined = {each: first[each.term] for formula in formulas for each in formula.conditions if each.term in first}
    return certify(item, defined, first.get(item.shows.term))
