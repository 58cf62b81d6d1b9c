"""The work on each link of a document: its readings, the ways in which it may follow, and the proofs of those."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from verifier.documents.judging import conventions
from verifier.documents.judging.equations import Fact
from verifier.documents.judging.facts import Facts
from verifier.documents.judging.inquiry import Inquiry
from verifier.documents.judging.points import Points
from verifier.documents.judging.stronger import forms
from verifier.documents.judging.writing import Lemma, Plan, lemma
from verifier.documents.model import Link
from verifier.documents.notation.tree import Node, Unread

MOST_PROOFS = 2  # tried for one link
ATTEMPTS = (20, 8, 3, 3)  # with equations put in, for each reading
ROWS = 3  # above a link, from which it may follow


class Case:
    """One link. Its plans are found as they are asked for."""

    def __init__(self, link: Link, inquiries: list[Inquiry]) -> None:
        self.link, self.inquiries = link, inquiries
        outright = (plan for each in inquiries for plan in each.outright())
        self._source = chain(outright, (plan for each in inquiries for plan in each.from_facts()))
        self._plans: list[Plan] = []

    def plans(self) -> Iterator[Plan]:
        for number in range(MOST_PROOFS):
            if number == len(self._plans):
                self._plans += islice(self._source, 1)
            yield from self._plans[number : number + 1]
            if not self._plans or not self._plans[0].facts:
                return

    @property
    def holds(self) -> bool:
        """As far as evaluation can tell."""
        return any(self.plans())


class Cases:
    def __init__(self, facts: Facts, proves: Callable[[str], bool], is_sound: Callable[[Fact], bool]) -> None:
        self.facts, self._proves, self._is_sound = facts, proves, is_sound
        self._made: dict[int, Case] = {}

    def of(self, link: Link) -> Case:
        if id(link) not in self._made:
            self._made[id(link)] = self.with_readings(link, link, self.facts.readings(link))
        return self._made[id(link)]

    def edited(self, link: Link, original: Link) -> Case:
        """For a link that stands in the place of one of the document's."""
        try:
            return self.with_readings(link, original, self.facts.notation.readings(link))
        except Unread:
            return Case(link, [])

    def with_readings(self, link: Link, original: Link, readings: list[Node]) -> Case:
        source, index = self.facts.sources.of_link[id(original)]
        supposed = [each for each in self.facts.supposed(original) if each.name != "="]
        inquiries = []
        sized = islice(conventions.with_sizes(readings[0]), 1) if readings else ()
        for claim, most in zip([*sized, *readings], ATTEMPTS, strict=False):
            defines = link.defines or (index == 0 and source.explains and claim.args[0].op == "symbol")
            offered = list if defines else partial(self.facts.offered, original, claim)
            above = list if defines or index else partial(self._rows_above, original)
            points = Points(claim, self.facts.symmetric(claim), supposed)
            inquiries.append(Inquiry(claim, points, offered, above, self._is_sound, most))
        return Case(link, inquiries)

    def _rows_above(self, link: Link) -> list[Fact]:
        own, _ = self.facts.sources.of_link[id(link)]
        rows = (
            each for each in self.facts.sources.offered_to(own, link) if each.displayed and each.number < own.number
        )
        return [fact for row in islice(rows, ROWS) for fact in self.facts.stated_in(row)[:1] if fact.claim.name == "="]

    def proof(self, plan: Plan) -> Lemma | None:
        for form in forms(plan):
            with suppress(Unread):
                if self._proves((written := lemma(form)).text):
                    return written
        return None

    def proved(self, case: Case) -> Lemma | None:
        plans = case.plans() if case.holds or not case.inquiries else case.inquiries[0].beyond_evaluation()
        return next(filter(None, map(self.proof, plans)), None)
