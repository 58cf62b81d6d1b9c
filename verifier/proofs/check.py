"""Checks one item: its header, the definedness of its statement, and its proof."""

from contextlib import suppress

from msgspec.structs import replace

from verifier.automation.context import Exhausted, Referee
from verifier.kernel.certify import certify
from verifier.logic import items
from verifier.logic.forms import FALSE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.printing.printer import in_words_of
from verifier.printing.wording import Wording
from verifier.proofs.header import Header, closed, define, header_of
from verifier.proofs.outcome import ProofOutcome
from verifier.proofs.rays import far_apart
from verifier.proofs.steps import BUDGET, KnownFacts, Line

_BRIEF = 600  # a fifth of a step's budget, for a contradiction that is unlikely to be there


def check_item(
    item: Item,
    foundation: Foundation,
    *,
    strict: bool = False,
    referee: Referee | None = None,
    budget: int | None = None,
    header: Header | None = None,
) -> ProofOutcome:
    """The referee and the budget can only end a search early. They have no say in the header, which may be given."""
    with in_words_of(Wording.of(item)):
        return _checked(item, header or header_of(item, foundation), strict, referee, budget)


def _checked(item: Item, header: Header, strict: bool, referee: Referee | None, budget: int | None) -> ProofOutcome:
    block, shows = header.continued(), item.shows
    block.search.referee, block.budget = referee, budget
    line = block.line("shows", shows.span, text=shows.text, in_statement=True)
    defined = header.defined | define(block, line, shows, header.meaning)
    block.goal, theorem = shows.term, None
    if strict:
        facts = (
            replace(fact, free=isinstance(fact.source, items.Given) or not fact.is_named) for fact in block.scope.facts
        )
        block.scope = KnownFacts(tuple(facts), strict=True)
    if item.kind != "axiom":
        proof = item.proof or items.Proof((), None, shows.span, (), None)
        theorem = block.run(proof.steps, proof, branches=True)
    block.search.answers.close()
    uses = None if any(each.hole for each in block.lines) else certify(item, defined, theorem)
    if uses is None and not any(each.problem for each in block.lines):
        block.lines[-1].fail("every step holds, but the steps do not join into a proof of the statement")
    every_use = (uses or frozenset()).union(*(each.uses for each in block.lines))
    outcomes, theorems = tuple(each.outcome() for each in block.lines), (*defined.values(), *filter(None, [theorem]))
    return ProofOutcome(outcomes, uses is not None, _in_order(every_use), theorems)


def contradiction(item: Item, foundation: Foundation, *, brief: bool = False) -> tuple[Item, ...] | None:
    """The items used, if the hypotheses are proved to contradict each other."""
    block = header_of(item, foundation).continued()
    stated = [fact.formula for fact in block.scope.facts if fact.stated]
    block.search.budget, theorem = BUDGET, None
    with suppress(Exhausted):
        theorem = None if brief else far_apart(stated, block.search)
    if not (theorem and theorem.hypotheses <= set(stated)):
        line = Line(block.search, "assume", item.span, 0, budget=_BRIEF if brief else None)
        theorem = closed(line.refute(block.scope), block)
    block.search.answers.close()
    return _in_order(theorem.uses) if theorem.claim is FALSE and theorem.hypotheses <= set(stated) else None


def _in_order(uses: frozenset[Item]) -> tuple[Item, ...]:
    return tuple(sorted(uses, key=lambda each: (each.span.file, each.span.line, each.span.column)))
