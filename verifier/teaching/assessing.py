"""Assesses the arguments given for one question. Many in a class are word for word the same, and are read once."""

from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from report.model import ItemResult
from verifier.automation.laws import Laws
from verifier.logic.foundation import Foundation
from verifier.logic.items import HOLE, Item
from verifier.logic.terms import Term
from verifier.printing.printer import in_words_of
from verifier.printing.wording import Wording
from verifier.proofs.check import check_item
from verifier.proofs.outcome import StepOutcome
from verifier.teaching.argument import PARTIAL_CREDIT, Argument, Objection
from verifier.teaching.evidence import settles
from verifier.teaching.moves.judge import Judge
from verifier.teaching.moves.wording import is_empty
from verifier.teaching.scaffolds import Scaffold, has_steps, scaffold
from verifier.teaching.sheets import Question, Steps, identity_of, meaning
from verifier.teaching.standard import Standard


class Assessment(Struct, frozen=True):
    credit: float
    objections: tuple[Objection, ...]
    has_method: bool  # it turns on the method that the question requires, if there is one


class Assessor:
    def __init__(self, question: Question, foundation: Foundation) -> None:
        self._question, self._foundation = question, foundation
        laws = [
            name
            for name in foundation.positions
            if not (question.forbidden and question.forbids(foundation.named(name)))
        ]
        self.judge = Judge(Laws(foundation, frozenset(laws)))
        self._known: dict[object, tuple[Assessment, list[tuple[str, int]]]] = {}
        self.is_the_answer = cache(self._is_the_answer)

    @cached_property
    def _original(self) -> Sequence[StepOutcome]:
        return check_item(self._question.item, self._foundation, budget=0).steps

    @property
    def has_outline(self) -> bool:
        """Whether the sheet gives part of the proof, and asks for the rest."""
        return self._question.is_open and not self._question.blanks and has_steps(self._original)

    def _is_the_answer(self, result: Item) -> bool:
        """Whether the question is that result, or a case of it if it is a law of the foundation."""
        item = self._question.item
        if meaning(result) is meaning(item) or (result.name == item.name and not result.in_foundation):
            return True
        return result.in_foundation and settles(self.judge, result, item, exactly=True)

    def assess(self, item: Item, result: ItemResult, *, is_lemma: bool = False) -> Assessment:
        """`item` is an answer, or a lemma that one cites. `result` is what the checker found for it."""
        identity = identity_of(item)
        key = identity.digest, is_lemma, tuple(step.verdict for step in result.outline)
        if key not in self._known:
            try:
                with in_words_of(Wording.of(item)):
                    self._known[key] = self._assessed(item, result, is_lemma=is_lemma), identity.lines
            finally:
                self.judge.rest()
        found, lines = self._known[key]
        here = dict(zip(lines, identity.lines, strict=True))
        moved = [
            replace(each, span=replace(each.span, line=here[each.span.file, each.span.line][1]))
            for each in found.objections
        ]
        return replace(found, objections=tuple(moved))

    def _assessed(self, item: Item, result: ItemResult, *, is_lemma: bool) -> Assessment:
        question, standard = self._question, Standard(self.judge, self._question.steps)
        lines = check_item(item, self._foundation, budget=0).steps
        given = Scaffold() if is_lemma else scaffold(lines, self._original, is_open=question.is_open)
        proved = cache(lambda: check_item(item, self._foundation).steps)

        def used_by_checker(line: StepOutcome) -> frozenset[Term]:
            return frozenset().union(*(duty.used for duty in proved()[lines.index(line)].obligations))

        is_one_step = (
            is_lemma
            and meaning(item) is not meaning(question.item)
            and self.judge.size(item.shows.term, item.hypotheses, standard.most) is not None
            and not settles(self.judge, item, question.item, exactly=False)
        )
        pairs = list(zip(lines, result.outline, strict=True))
        argument = Argument(item, pairs, given, standard, used_by_checker, is_one_step=is_one_step)
        found = Assessment(
            argument.credit, tuple(argument.objections), not question.method or argument.uses_method(question.method)
        )
        if found.credit < 1 or is_lemma or given.blanks or not self.has_outline:
            return found
        # Large steps would close over the holes, so there each hole needs a line of its own.
        needed = max(sum(each.kind == HOLE for each in self._original) if question.steps >= Steps.LARGE else 0, 1)
        added = sum(bool(line.text) and not _is_idle(line) for line in given.new)
        lacking = Objection(item.span, "no argument", "this does not supply what the sheet lacks")
        return (
            found if added >= needed else replace(found, credit=PARTIAL_CREDIT * added / needed, objections=(lacking,))
        )


def _is_idle(line: StepOutcome) -> bool:
    return bool(line.obligations) and all(not duty.claim.args or is_empty(duty.claim) for duty in line.obligations)
