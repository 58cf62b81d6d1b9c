"""Which edits count as evidence of a slip. A link that is false for free symbols is usually fine, so most do not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.checking.slips import TURNED
from verifier.documents.judging import inequalities
from verifier.documents.judging.equations import Attempt
from verifier.documents.judging.evidence import SLIGHT, counterexample, mending, witness_at
from verifier.documents.judging.inquiry import Inquiry
from verifier.documents.judging.judgement import Repair, Witness
from verifier.documents.judging.trees import ZERO, relation, symbols
from verifier.documents.model import Link
from verifier.documents.notation.tree import Node

MOST_ATTEMPTS = 3  # in which edits are tried, for one reading
_TEX = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}


@dataclass(frozen=True)
class Lead:
    """An edit that evaluation favours."""

    claim: Node
    repair: Repair
    mended: Link
    witness: Callable[[], Witness | None]
    is_doubtful: bool = False  # it counts only if it mends the neighbouring link too


def leads(link: Link, inquiries: Sequence[Inquiry], *, is_first: bool, is_alone: bool) -> Iterator[Lead]:
    if inquiries[0].truth is None or any(part.op == "lim" for part in inquiries[0].claim.walk()):
        return
    if link.relation in TURNED:
        yield from _turned(link, inquiries[0])
    for inquiry in inquiries[:2] if link.relation == "=" else ():
        inquiry.points.renewed()
        for attempt in _closest(inquiry):
            yield from _of_attempt(link, inquiry, attempt, is_first=is_first, is_alone=is_alone)
        for fact, points in inquiry.solved[:1]:
            attempt = Attempt(inquiry.claim)
            if symbols(fact.claim) == symbols(inquiry.claim) and fact.claim.args[0] != inquiry.claim.args[0]:
                found = mending(link, attempt, SLIGHT, lambda claim: all(p.holds(claim) for p in points))  # noqa: B023
                yield from (Lead(inquiry.claim, *each, partial(witness_at, attempt, points[0])) for each in found)


def _closest(inquiry: Inquiry) -> list[Attempt]:
    """Those whose sides speak of the same things."""

    def is_close(attempt: Attempt) -> bool:
        left, right = attempt.sides
        is_bare = any(side.op == "symbol" and not symbols(side) & left & right for side in attempt.claim.args)
        return not is_bare and len(attempt.odd) <= max(len(left & right), 2 * bool(left and right))

    close = sorted(filter(is_close, inquiry.false), key=lambda each: len(each.odd) + len(each.rules) / 4)
    chosen = dict.fromkeys([*(each for each in close if not each.rules), *close[:MOST_ATTEMPTS]])
    return [each for each in chosen if all(inquiry.is_sound(rule.fact) for rule in each.rules)]


def _of_attempt(link: Link, inquiry: Inquiry, attempt: Attempt, *, is_first: bool, is_alone: bool) -> Iterator[Lead]:
    kinds = [*SLIGHT]
    if not attempt.odd or (len(attempt.odd) <= 2 and not is_alone):
        kinds += ["exponent", "letter", "symbol", *["transpose"] * (not inquiry.points.symmetric)]
    # A symbol may well get a new value in another case or for another method.
    restates = is_first and any(rule.old.op == "symbol" and rule.old == inquiry.claim.args[0] for rule in attempt.rules)
    is_constrained = any(_may_cancel(fact.claim, attempt) for fact in inquiry.facts)
    witness = partial(counterexample, attempt, inquiry.points)
    for kind in kinds:
        is_doubtful = restates or is_constrained or kind == "transpose" or (kind not in SLIGHT and bool(attempt.odd))
        for found in () if is_doubtful and is_alone else mending(link, attempt, [kind], inquiry.points.truth):
            yield Lead(inquiry.claim, *found, witness, is_doubtful)


def _may_cancel(equation: Node, attempt: Attempt) -> bool:
    """Whether it says that a product or a sum of the link's own symbols is 0, which may be why terms have gone."""
    rest = [side for side in equation.args if side != ZERO and side.op != "zero"]
    if equation.name != "=" or len(rest) != 1 or rest[0].op == "symbol":
        return False
    return symbols(rest[0]) <= symbols(attempt.claim)


def _turned(link: Link, inquiry: Inquiry) -> Iterator[Lead]:
    """An inequality that always holds the other way round. With a side that is 0, it may be meant to pin a value."""
    attempt, (left, right) = Attempt(inquiry.claim), inquiry.claim.args
    if attempt.sides[0] & attempt.sides[1] or not symbols(inquiry.claim):
        sign = TURNED[link.relation]
        sample = inequalities.samples(relation(left, sign, right), inquiry.points, frozenset())
        if sample and all(holds for _, holds in sample):
            repair = Repair(f"write {_TEX[sign]} for {link.sign}", "relation", 0, 0, _TEX[sign], _TEX[sign])
            witness = partial(counterexample, attempt, inquiry.points)
            yield Lead(inquiry.claim, repair, replace(link, relation=sign), witness)
