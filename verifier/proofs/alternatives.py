"""Tries other formulas in the place of one step. Nothing here bears on a verdict."""

from contextlib import closing

from verifier.logic.foundation import Foundation
from verifier.logic.items import Formula, Item
from verifier.proofs.check import check_item
from verifier.proofs.header import header_of
from verifier.proofs.steps import KnownFacts, Line


class Alternatives:
    def __init__(self, item: Item, foundation: Foundation, formula: Formula) -> None:
        """`formula` is that of a step of the item, or its statement."""
        steps = check_item(item, foundation, budget=0).steps
        lines = [step for step in steps if step.span == formula.span]
        self._step, duty = lines[0], lines[0].obligations[-1] if lines[0].obligations else None
        self._header = header_of(item, foundation)
        facts = duty.facts if duty else self._header.block.scope.facts
        own = {condition.term for condition in formula.conditions}
        self._scope = KnownFacts(tuple(fact for fact in facts if not (fact.derived and fact.formula in own)))
        self._by = item.proof.by if item.proof and formula is item.shows else self._step.by
        self.assumptions = tuple(fact.formula for fact in facts if not fact.derived)

    def proves(self, formula: Formula, budget: int) -> bool:
        """Whether it has a meaning and follows, from the step's own facts and reasons."""
        search = self._header.continued().search
        line = Line(search, "have", self._step.span, 0, by=self._by, budget=budget, reported=False)
        with closing(search.answers):
            line.prove(formula.term, line.define(formula.conditions, self._scope)[0])
        return line.problem is None
