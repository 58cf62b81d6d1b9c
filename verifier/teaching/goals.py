"""The goal and the facts at each point of a proof. They come from a pass of their own, which searches for no proof."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from msgspec import Struct

from report.goals import INDUCTION_HYPOTHESIS, Goal, KnownFact
from verifier.checking.identity import Identity
from verifier.checking.parcel import Parcel
from verifier.checking.targets import Selection
from verifier.logic import items
from verifier.logic.forms import TRUE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item, Span
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.printing.printer import in_words_of, show_term
from verifier.printing.wording import Wording
from verifier.proofs.check import check_item
from verifier.proofs.outcome import ProofState, StepOutcome
from verifier.proofs.steps import Fact
from verifier.runtime import cache
from verifier.runtime.cached_tasks import run_cached


class _Point(Struct, frozen=True, array_like=True):
    """A Goal as it is cached: valid wherever the item moves, and in space that is linear in the proof's length."""

    step: int
    branch: str | None
    line: int  # an index into `Identity.lines`
    column: int
    claim: str
    variables: tuple[str, ...]
    kept: int  # how many facts it shares with the point before
    added: tuple[KnownFact, ...]


def goals_of(selection: Selection, options: Options) -> dict[str, tuple[Goal, ...]]:
    """By the id of each item asked for. An item whose pass does not finish is left out."""
    wanted = [item for item in selection.items if item.kind != "axiom"]
    identities = [Identity(item, ()) for item in wanted]
    keys = [cache.key_of("goals", selection.foundation.statements, identity.digest) for identity in identities]
    work = Parcel(_points, selection.foundation, wanted, selection.foundation)
    found = run_cached(work, keys, tuple[_Point, ...], options)
    return {wanted[number].id: tuple(_goals(points, identities[number])) for number, points in found.items()}


def _goals(points: Sequence[_Point], identity: Identity) -> Iterator[Goal]:
    facts: tuple[KnownFact, ...] = ()
    for point in points:
        facts = (*facts[: point.kept], *point.added)
        _, line = identity.lines[point.line]
        yield Goal(point.step, point.branch, line, point.column, point.claim, point.variables, facts)


def _points(number: int, wanted: Sequence[Item], foundation: Foundation) -> tuple[_Point, ...]:
    """A worker's task."""
    item = wanted[number]
    outline = check_item(item, foundation, budget=0).steps
    start = next(index for index, line in enumerate(outline) if line.kind == "shows")
    writer = _Writer(item)
    with in_words_of(Wording.of(item)):
        return tuple(
            writer.point(index, line, state)
            for index, line in enumerate(outline[start:], start)
            for state in line.states
        )


class _Writer:
    """Puts the states of one proof into the author's words, in order."""

    def __init__(self, item: Item) -> None:
        self._item, self._identity = item, Identity(item, ())
        self._declared = [(-1, text) for entry in item.header if (text := _declaration(entry))]  # with their depths
        self._texts: dict[Term, str] = {}
        self._facts: list[KnownFact] = []

    def point(self, index: int, line: StepOutcome, state: ProofState) -> _Point:
        step, depth = state.step, state.scope.depth
        written, span = line.span, self._item.span if line.kind == "shows" else line.span
        if isinstance(step, items.Have) and step.proof:
            written, span = step.formula.span, step.proof.qed
        self._declare(_declaration(step), depth, opens_block=step is None)
        facts = [self._fact(fact, written) for fact in state.scope.facts if _is_shown(fact)]
        kept = sum(takewhile(bool, map(eq, self._facts, facts)))
        self._facts, place = facts, self._identity.place(span)
        branch = line.kind if step is None and line.kind in ("base", "step") else None
        claim, variables = show_term(state.goal, written), tuple(text for _, text in self._declared)
        return _Point(index, branch, place.line, place.column, claim, variables, kept, tuple(facts[kept:]))

    def _declare(self, text: str | None, depth: int, *, opens_block: bool) -> None:
        declared = [each for each in self._declared if each[0] <= depth - opens_block]
        declared += [(depth, text)] if text else []
        if declared != self._declared:  # a new name may hide an old one, which is then written with a prime
            self._declared, self._texts = declared, {}

    def _fact(self, fact: Fact, line: Span) -> KnownFact:
        if fact.formula not in self._texts:
            self._texts[fact.formula] = show_term(fact.formula, line)
        name = INDUCTION_HYPOTHESIS if isinstance(fact.source, items.Induction) else getattr(fact.source, "name", None)
        return KnownFact(name, self._texts[fact.formula])


def _is_shown(fact: Fact) -> bool:
    """What a given's type says is shown with the given."""
    return not (fact.silent or fact.formula is TRUE or isinstance(fact.source, items.Given))


def _declaration(step: object) -> str | None:
    if isinstance(step, items.Given):
        return None if step.kind == "space" else f"{'random ' * (step.kind == 'random')}{step.name}: {step.text}"
    if isinstance(step, items.Obtain):
        return ", ".join(
            f"{show_term(each.variable, step.existence.span)} ∈ {each.domain.text}" for each in step.bindings
        )
    return step.text if isinstance(step, items.Let | items.Fix) else None
