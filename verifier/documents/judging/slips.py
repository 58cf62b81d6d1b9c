"""Decides which links hold a slip. Each needs a counterexample, and a proof of what the author may have meant."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from verifier.documents.judging.cases import Cases
from verifier.documents.judging.equations import Attempt, Fact
from verifier.documents.judging.evidence import Side, counterexample, mending
from verifier.documents.judging.judgement import Judgement, Repair, Witness
from verifier.documents.judging.suspicion import Surroundings, leads
from verifier.documents.judging.trees import relation, symbols, tidied
from verifier.documents.judging.values import ESTIMATED
from verifier.documents.judging.writing import Lemma
from verifier.documents.model import Link, Place
from verifier.documents.notation.statement import statement
from verifier.documents.notation.tree import Node

DEEPEST = 20  # links that wait on one another's verdicts
MOST_REPAIRS = 2  # that go to the prover, for one link
RESTATED_WITHIN = 12  # chains


@dataclass(frozen=True)
class Slip:
    judgement: Judgement  # `suspect`, or `open` where the slip is reported at another link
    mended: Link | None = None


class Slips:
    def __init__(self, cases: Cases, lost: frozenset[Place]) -> None:
        self._cases, self._lost, self._depth = cases, lost, 0
        self._known: dict[tuple[str, int], Slip | None] = {}

    def is_sound(self, fact: Fact) -> bool:
        """Whether no link under it holds a slip."""
        self._depth += 1
        try:
            return self._depth < DEEPEST and not any(map(self.of, fact.links))
        finally:
            self._depth -= 1

    def of(self, link: Link) -> Slip | None:
        before, after = self._neighbours(link)
        if not self._may_be_false(link):
            return None
        if found := self._once(self._repaired, link):
            return found
        later = after and self._once(self._repaired, after)
        if after and later and later.judgement.repair and later.judgement.repair.side == "left":
            return self._reported_at(after, link)
        if before and self._once(self._odd_one_out, before):
            return self._reported_at(before, link)
        return self._once(self._odd_one_out, link) or self._once(self._restated, link)

    def _once(self, search: Callable[[Link], Slip | None], link: Link) -> Slip | None:
        if (key := (search.__name__, id(link))) not in self._known:
            self._known[key] = None  # for a search that comes back to its own link
            self._known[key] = search(link) if self._may_be_false(link) else None
        return self._known[key]

    def _may_be_false(self, link: Link) -> bool:
        if (
            link.defines
            or link.demanded
            or link.place in self._lost
            or any(d.kind == "ignore" for d in link.directives)
        ):
            return False
        return bool((case := self._cases.of(link)).inquiries) and not case.holds

    def _neighbours(self, link: Link) -> tuple[Link | None, Link | None]:
        source, index = self._cases.facts.sources.of_link[id(link)]
        links = source.chain.links
        return links[index - 1] if index else None, links[index + 1] if index + 1 < len(links) else None

    def _reported_at(self, other: Link, link: Link) -> Slip:
        reading = statement([self._cases.of(link).inquiries[0].claim]).texts[0]
        reason = f"it shares a side with the suspect link in line {other.place.line}"
        return Slip(Judgement(link.place, "open", reading, reason=reason))

    def _repaired(self, link: Link) -> Slip | None:
        """One small edit makes it provable."""
        cases, (before, after) = self._cases, self._neighbours(link)
        earlier = before and self._once(self._repaired, before)
        if before and earlier and earlier.mended and cases.edited(replace(link, left=earlier.mended.right), link).holds:
            return self._reported_at(before, link)

        def is_confirmed(mended: Link) -> bool:
            """Whether the edit also mends the other link in which that side stands."""
            if mended.left is link.left:
                other, also = after, after and replace(after, left=mended.right)
            else:
                other, also = before, before and replace(before, right=mended.left)
            return bool(other and also and cases.edited(also, other).holds)

        tried = set[Node]()
        beside: dict[Side, Link | None] = {"left": before, "right": after}
        place = Surroundings(
            not before, [side for side, other in beside.items() if other and self._may_be_false(other)]
        )
        for lead in leads(link, cases.of(link).inquiries, place):
            case = cases.edited(lead.mended, link)
            meant = case.inquiries[0].claim if case.inquiries else None
            # Nobody means to write `a = a`: the link then says that two things differ in no way that matters.
            if meant is None or meant in tried or tidied(meant.args[0]) == tidied(meant.args[1]) or not case.holds:
                continue
            if lead.is_doubtful and not is_confirmed(lead.mended):
                continue
            proof, reason = cases.proved(case), f"one edit makes it provable: {lead.repair.description}"
            if found := _suspect(link, lead.claim, proof, lead.witness() if proof else None, reason, lead.repair):
                return Slip(found, lead.mended)
            tried.add(meant)
            if len(tried) == MOST_REPAIRS:
                break
        return None

    def _odd_one_out(self, link: Link) -> Slip | None:
        """The sides before and after its right side are equal, and that side brings in nothing new."""
        after = self._neighbours(link)[1]
        if not (after and link.relation == after.relation == "=" and self._may_be_false(after)):
            return None
        if self._once(self._repaired, link) or self._once(self._repaired, after):
            return None
        inquiry, around = self._cases.of(link).inquiries[0], self._cases.edited(replace(link, right=after.right), link)
        plan = next(around.plans(), None)
        if not plan or plan.premises or plan.claim.args[0] == plan.claim.args[1]:
            return None
        attempt = Attempt(plan.attempt.applied(inquiry.claim))
        if attempt.odd or not symbols(inquiry.claim) <= symbols(plan.claim) or _is_estimated(inquiry.claim):
            return None
        witness = counterexample(attempt, inquiry)
        proof = self._cases.proof(plan) if witness else None
        reason = "the lines above and below are proved equal to each other, and differ from this one"
        found = _suspect(link, inquiry.claim, proof, witness, reason)
        return Slip(found) if found else None

    def _restated(self, link: Link) -> Slip | None:
        """A bound that the document soon states again for the same quantity, but for one sign."""
        facts, inquiry = self._cases.facts, self._cases.of(link).inquiries[0]
        own, (left, right) = facts.sources.of_link[id(link)][0], inquiry.claim.args
        later = facts.sources.every[own.number + 1 : own.number + RESTATED_WITHIN] if link.relation != "=" else []
        for source, fact in ((each, fact) for each in later if each.displayed for fact in facts.stated_in(each)[:1]):
            quantity, bound = fact.claim.args
            if fact.claim.name != link.relation or not symbols(right) or symbols(bound) != symbols(right):
                continue
            if repair := self._sign_between(link, bound):
                same = self._cases.with_readings(link, source.chain.links[0], [relation(left, "=", quantity)])
                witness = counterexample(Attempt(inquiry.claim), inquiry, relation(left, link.relation, bound))
                line = source.chain.links[0].place.line
                reason = f"line {line} bounds the same quantity, but for a sign: {repair.description}"
                found = _suspect(link, inquiry.claim, self._cases.proved(same), witness, reason, repair)
                return Slip(found) if found else None
        return None

    def _sign_between(self, link: Link, bound: Node) -> Repair | None:
        """The change of one sign that makes the link's right side equal to the bound."""
        inquiry = self._cases.of(link).inquiries[0]
        bounds, truth = Attempt(relation(bound, "=", inquiry.claim.args[1])), inquiry.points.renewed().truth
        for _, repair, mended in () if truth(bounds.claim) else mending(link, bounds, "right", ["sign"], truth):
            if any(
                truth(relation(bound, "=", each.claim.args[1])) for each in self._cases.edited(mended, link).inquiries
            ):
                return repair
        return None


def _is_estimated(claim: Node) -> bool:
    return any(part.op in ESTIMATED or part.name == "infinity" for part in claim.walk())


def _suspect(
    link: Link, claim: Node, proof: Lemma | None, witness: Witness | None, reason: str, repair: Repair | None = None
) -> Judgement | None:
    if not (proof and witness):
        return None
    if _is_estimated(claim):
        reason += "; its derivatives, integrals and series are only estimated at the witness"
    reason += f"; {proof.remark}" if proof.remark else ""
    reading = statement([claim]).texts[0]
    return Judgement(link.place, "suspect", reading, proof.conditions, proof.uses, witness, repair, reason, proof.text)
