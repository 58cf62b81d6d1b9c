"""Checks one item: its header, the definedness of its statement, and its proof."""

from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from verifier.automation.context import Referee, Search
from verifier.automation.laws import Laws
from verifier.automation.prover import prove
from verifier.kernel.certify import certify
from verifier.kernel.rules import Theorem
from verifier.logic import items
from verifier.logic.forms import FALSE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Condition, Item
from verifier.printing.printer import in_words_of
from verifier.printing.wording import Wording
from verifier.proofs.blocks import Block
from verifier.proofs.outcome import ProofOutcome
from verifier.proofs.steps import Fact, KnownFacts, Line


class _Header(Struct, frozen=True, eq=False):
    """The state after some header entries. Items within one setting share it."""

    block: Block
    defined: dict[Condition, Theorem]

    def continued(self) -> Block:
        """A copy with a search of its own, so that no result depends on what else was checked."""
        block = self.block
        return Block(block.search.continued(), list(block.lines), block.scope, FALSE, list(block.closers))


def _closed(theorem: Theorem, block: Block) -> Theorem:
    for close in reversed(block.closers):
        theorem = close(theorem)
    return theorem


def _define(block: Block, line: Line, formula: items.Formula) -> dict[Condition, Theorem]:
    theorems = block.define(line, formula.conditions)
    return {each: _closed(theorem, block) for each, theorem in zip(formula.conditions, theorems, strict=True)}


@cache
def _no_header(foundation: Foundation, laws: frozenset[str], rules: tuple[Item, ...]) -> _Header:
    return _Header(Block(Search(Laws(foundation, laws, rules), prove), [], KnownFacts(), FALSE), {})


@cache
def _extended(before: _Header, entry: items.Header) -> _Header:
    block, defined = before.continued(), dict(before.defined)
    if isinstance(entry, items.Given):
        block.line("given", entry.span, name=entry.name, text=entry.text, note=entry.note)
    elif isinstance(entry, items.Assume):
        formula = entry.formula
        line = block.line(
            "assume", formula.span, name=entry.name, text=formula.text, note=entry.note, in_statement=True
        )
        defined |= _define(block, line, formula)
    else:
        block.step(entry)
    if hypothesis := items.hypothesis_of(entry):
        block.scope = block.scope.plus(Fact(hypothesis, derived=False, source=entry, stated=True))
    block.search.answers.close()
    return _Header(block, defined)


def _header_of(item: Item, foundation: Foundation) -> _Header:
    header = _no_header(foundation, foundation.usable_by(item), item.rules)
    for count, entry in enumerate(item.header, 1):
        with in_words_of(Wording.of_header(item.header[:count])):
            header = _extended(header, entry)
    return header


def check_item(
    item: Item,
    foundation: Foundation,
    *,
    strict: bool = False,
    referee: Referee | None = None,
    budget: int | None = None,
) -> ProofOutcome:
    """The referee and the budget can only end a search early. They have no say in the shared header."""
    with in_words_of(Wording.of(item)):
        return _checked(item, foundation, strict, referee, budget)


def _checked(
    item: Item, foundation: Foundation, strict: bool, referee: Referee | None, budget: int | None
) -> ProofOutcome:
    header = _header_of(item, foundation)
    block, shows = header.continued(), item.shows
    block.search.referee, block.budget = referee, budget
    line = block.line("shows", shows.span, text=shows.text, in_statement=True)
    defined = header.defined | _define(block, line, shows)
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


def contradiction(item: Item, foundation: Foundation) -> tuple[Item, ...] | None:
    """The items used, if the hypotheses are proved to contradict each other."""
    block = _header_of(item, foundation).continued()
    line = Line(block.search, "assume", item.span, 0)
    theorem = _closed(line.refute(block.scope), block)
    block.search.answers.close()
    return _in_order(theorem.uses) if theorem.hypotheses <= set(item.hypotheses) else None


def _in_order(uses: frozenset[Item]) -> tuple[Item, ...]:
    return tuple(sorted(uses, key=lambda each: (each.span.file, each.span.line, each.span.column)))
