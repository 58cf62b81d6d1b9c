"""Proves a formula that no line of a proof states, for the small cases."""

from contextlib import closing

from verifier.automation.context import Search
from verifier.automation.laws import Laws
from verifier.automation.prover import prove
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.logic.terms import Term
from verifier.proofs.steps import Fact, KnownFacts, Line

BUDGET = 150  # in small z3 queries


def follows(item: Item, foundation: Foundation, claim: Term, facts: tuple[Term, ...], budget: int = BUDGET) -> bool:
    """Whether a short search gets the claim from the facts and the laws that the item may use."""
    search = Search(Laws(foundation, foundation.usable_by(item)), prove)
    line = Line(search, "have", item.span, 0, budget=budget, reported=False)
    with closing(search.answers):
        theorem = line.prove(claim, KnownFacts(tuple(Fact(fact, derived=False) for fact in facts)))
    return theorem.claim is claim and theorem.hypotheses <= set(facts)
