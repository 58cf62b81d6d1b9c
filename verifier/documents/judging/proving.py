"""Puts the text of one link before the checker. Only `certify` can make the answer true."""

from collections.abc import Sequence
from contextlib import closing

from verifier.checking.attesting import certified_uses
from verifier.checking.parcel import own_loader
from verifier.logic.items import Assume
from verifier.logic.terms import Term
from verifier.proofs.check import check_item
from verifier.proofs.header import forget_headers, header_of
from verifier.proofs.outcome import Obligation
from verifier.proofs.steps import GIVEN_UP, Line
from verifier.syntax.errors import BadInput

BUDGET = 400  # for one obligation, in small z3 queries
FOR_A_CONTRADICTION = 12


class _FirstFailure:
    """A referee that ends every search once one has failed."""

    failed = False

    def hopeless(self, duty: Obligation, spent: int) -> bool:
        self.failed |= spent == GIVEN_UP
        return self.failed

    def refutes(self, duty: Obligation, goal: Term, supposed: Sequence[Term]) -> bool:
        return self.failed


def proves(text: str) -> bool:
    """Whether the one item of the text is certified, and its named or general hypotheses show no contradiction."""
    loader = own_loader()
    forget_headers()
    try:
        module = loader.load_text(text)
    except BadInput:
        return False
    finally:
        loader.forget(lambda _: False)
    item, foundation = module.items[-1], loader.foundation()
    header = header_of(item, foundation, BUDGET)
    if any(line.problem for line in header.block.lines):
        return False
    outcome = check_item(item, foundation, referee=_FirstFailure(), budget=BUDGET, header=header)
    uses = certified_uses(item, outcome.theorems) if outcome.certified else None
    if uses is None or item.kind != "lemma" or not all(each.in_foundation for each in uses):
        return False
    if not any(isinstance(each, Assume) and (each.name or each.formula.term.op == "forall") for each in item.header):
        return True
    block = header.continued()
    line = Line(block.search, "assume", item.span, 0, budget=FOR_A_CONTRADICTION, reported=False)
    with closing(block.search.answers):
        line.refute(block.scope)
    return line.problem is not None
