"""What checking one item's proof yields, before small cases and verdicts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from verifier.kernel.rules import Theorem
from verifier.logic.items import Condition, Item, Reference, Span, Step
from verifier.logic.terms import Term

if TYPE_CHECKING:
    from verifier.proofs.steps import Fact, KnownFacts


class Obligation(Struct, frozen=True, eq=False):
    """One thing that had to be proved, with everything in scope at that point."""

    claim: Term
    assumptions: tuple[Term, ...]  # hypotheses, and what `fix`, `suppose`, `case`, `obtain` and `ih` put in scope
    earlier: tuple[Term, ...]  # the claims of earlier steps, whether they were proved or not
    proved: bool
    condition: Condition | None = None  # set when this is about definedness
    retry: Callable[[Reference, int], bool] | None = None  # whether one more citation proves it, within a budget
    caveat: str | None = None  # what a witness meets, if that is not every hypothesis
    cited: tuple[Term, ...] = ()  # the facts in scope that the step names after `by`
    facts: "tuple[Fact, ...]" = ()  # all that is in scope, with where each came from
    used: frozenset[Term] = frozenset()  # those that its proof supposes


class ProofState(Struct, frozen=True, eq=False):
    """What is left to prove at one point, and what is known there. It is kept for readers only."""

    step: Step | None  # the one that has just ended; None at the start of a block
    goal: Term
    scope: "KnownFacts"


class StepOutcome(Struct, frozen=True, eq=False):
    """One line of the proof. A line that only introduces something (`let`, `fix`, `case`) may have no obligation."""

    kind: str  # given, assume, let, shows, have, calc, fix, suppose, use, obtain, case, cases, base, step, cite, qed
    span: Span
    depth: int  # how many blocks are open around it
    name: str | None
    text: str  # in mathematical notation; empty where the line is the goal of its block
    reasons: tuple[str, ...]
    note: str | None
    in_statement: bool  # its obligations are the definedness of an `assume` or of `shows`
    obligations: tuple[Obligation, ...]
    engines: tuple[str, ...]  # "z3", "sympy", "numbers"; empty when the kernel's own rules were enough
    problem: str | None  # why it is not proved and what was tried; None exactly when it is proved
    hole: bool = False  # the author wrote `todo`, so its claim was not tried
    uses: frozenset[Item] = frozenset()
    states: tuple[ProofState, ...] = ()  # between this line and the next
    by: tuple[Reference, ...] = ()


class ProofOutcome(Struct, frozen=True, eq=False):
    steps: tuple[StepOutcome, ...]
    certified: bool  # the kernel has the statement's definedness and, unless it is an axiom, its truth
    uses: tuple[Item, ...]  # the earlier items, foundation included, that those theorems and the steps took as given
    theorems: tuple[Theorem, ...]  # what was put before `certify`
