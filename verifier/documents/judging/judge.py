"""Gives each link of a document its verdict."""

from collections.abc import Callable

from verifier.documents.judging import proving
from verifier.documents.judging.cases import Case, Cases
from verifier.documents.judging.facts import Facts
from verifier.documents.judging.judgement import Judgement
from verifier.documents.judging.slips import Slips
from verifier.documents.judging.suspicion import is_rounded
from verifier.documents.model import Document, Link, Place
from verifier.documents.notation.statement import statement
from verifier.documents.notation.tree import Unread


class Judge:
    def __init__(
        self,
        document: Document,
        *,
        proves: Callable[[str], bool] = proving.proves,
        lost: frozenset[Place] = frozenset(),
    ) -> None:
        """`lost` has the links whose judging did not end before. They are taken to be open."""
        self._facts = Facts(document)
        self._cases: Cases = Cases(self._facts, proves, lambda fact: self._slips.is_sound(fact))
        self._slips = Slips(self._cases, lost)

    def of(self, link: Link) -> Judgement:
        """Links may be asked for in any order."""
        try:
            readings = self._facts.readings(link) or self._facts.notation.readings(link)
            case = self._cases.of(link)
            if not link.defines and (proof := self._cases.proved(case)):
                return Judgement(
                    link.place,
                    "proved",
                    proof.reading,
                    proof.conditions,
                    proof.uses,
                    reason=proof.remark,
                    proof=proof.text,
                )
            if slip := self._slips.of(link):
                return slip.judgement
            likeliest = next((plan.claim for plan in case.plans()), readings[0])
            return Judgement(link.place, "open", statement([likeliest]).texts[0], reason=_why_open(case))
        except Unread as error:
            return Judgement(link.place, "unread", reason=str(error))


def _why_open(case: Case) -> str:
    first = case.inquiries[0]
    if case.link.defines or case.link.demanded:
        return "it is a definition" if case.link.defines else "it is an equation to meet, and not a claim"
    if case.holds:
        return "it held at every point that was tried, but no proof was found"
    if first.inherits_a_slip:
        return "it follows from an equation that rests on a suspect link"
    if is_rounded(first):
        return "it holds after rounding"
    if first.claim.name == "=" and first.claim.args[0].op == "symbol":
        return "it may be a definition, or rest on what the text says"
    if first.truth is None:
        return "it could not be evaluated"
    return "it does not follow from the relations that were found, and may rest on what the text says"
