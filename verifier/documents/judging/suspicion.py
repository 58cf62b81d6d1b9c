"""Which edits count as evidence of a slip. A link that is false for free symbols is usually fine, so most do not."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.checking.slips import TURNED
from verifier.documents.judging import inequalities
from verifier.documents.judging.equations import Attempt
from verifier.documents.judging.evidence import SLIGHT, Side, counterexample, mending, witness_at
from verifier.documents.judging.inquiry import Inquiry
from verifier.documents.judging.judgement import Repair, Witness
from verifier.documents.judging.trees import ZERO, relation, symbols
from verifier.documents.judging.values import Point
from verifier.documents.model import Link
from verifier.documents.notation.tree import Node, call, free_symbols, number

_SIDES: tuple[Side, ...] = ("right", "left")
MOST_ATTEMPTS = 3  # in which edits are tried, for one reading
_TEX = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}


@dataclass(frozen=True)
class Surroundings:
    is_first: bool  # in its chain
    doubted: Sequence[Side]  # the sides that it shares with another link that does not hold


@dataclass(frozen=True)
class Lead:
    """An edit that evaluation favours."""

    claim: Node
    repair: Repair
    mended: Link
    witness: Callable[[], Witness | None]
    is_doubtful: bool = False  # it counts only if it mends the neighbouring link too


def leads(link: Link, inquiries: Sequence[Inquiry], place: Surroundings) -> Iterator[Lead]:
    """Edits of the right side come first, as it is the newer."""
    first = inquiries[0]
    has_limit = any(part.op == "lim" for part in first.claim.walk())
    if first.truth is None or first.inherits_a_slip or has_limit or is_rounded(first):
        return
    if link.relation in TURNED:
        yield from _turned(link, first)
    for inquiry in inquiries[:2] if link.relation == "=" else ():
        closest = _closest(inquiry)
        for side in _SIDES:
            inquiry.points.renewed()
            for attempt in closest:
                yield from _of_attempt(link, inquiry, attempt, side, place)
            yield from _of_row(link, inquiry, side)


def is_rounded(inquiry: Inquiry) -> bool:
    """Whether the sides are numbers that differ by no more than a decimal's last place allows."""
    places = [len(part.name.partition(".")[2]) for part in inquiry.claim.walk() if part.op == "number"]
    if symbols(inquiry.claim) or not any(places) or inquiry.truth is not False:
        return False
    gap = call("abs", Node("add", (inquiry.claim.args[0], Node("neg", inquiry.claim.args[1:]))))
    return bool(inquiry.points.truth(relation(gap, "<=", number(f"1e-{min(filter(None, places))}"))))


def _of_row(link: Link, inquiry: Inquiry, side: Side) -> Iterator[Lead]:
    """Edits after which it follows from the row above."""
    attempt = Attempt(inquiry.claim)
    for fact, points in inquiry.solved[:1]:
        if symbols(fact.claim) == symbols(inquiry.claim) and fact.claim.args[0] != inquiry.claim.args[0]:
            for _, repair, mended in mending(link, attempt, side, SLIGHT, partial(_holds_at_all, points)):
                yield Lead(inquiry.claim, repair, mended, partial(witness_at, attempt, points[0]))


def _holds_at_all(points: Sequence[Point], claim: Node) -> bool:
    return all(point.holds(claim) for point in points)


def _closest(inquiry: Inquiry) -> list[Attempt]:
    """Those whose sides speak of the same things."""

    def is_close(attempt: Attempt) -> bool:
        left, right = attempt.sides
        is_bare = any(side.op == "symbol" and not symbols(side) & left & right for side in attempt.claim.args)
        return not is_bare and len(attempt.odd) <= max(len(left & right), 2 * bool(left and right))

    close = sorted(filter(is_close, inquiry.false), key=lambda each: len(each.odd) + len(each.rules) / 4)
    chosen = dict.fromkeys([*(each for each in close if not each.rules), *close[:MOST_ATTEMPTS]])
    return [each for each in chosen if all(inquiry.is_sound(rule.fact) for rule in each.rules)]


def _of_attempt(link: Link, inquiry: Inquiry, attempt: Attempt, side: Side, place: Surroundings) -> Iterator[Lead]:
    # A symbol may well get a new value in another case or for another method.
    restates = place.is_first and any(
        rule.old == inquiry.claim.args[0] and rule.old.op == "symbol" for rule in attempt.rules
    )
    is_unsure = restates or any(_may_cancel(fact.claim, inquiry.claim, attempt.claim) for fact in inquiry.facts)
    larger = ["index", "exponent", "letter", "symbol"] if len(attempt.odd) <= 2 else []
    trusted = [] if is_unsure else [*SLIGHT, *(() if attempt.odd else larger)]
    doubtful = [*SLIGHT, *larger, *["transpose"] * bool(larger)] if side in place.doubted else []
    witness = partial(counterexample, attempt, inquiry)
    for kind, repair, mended in mending(link, attempt, side, doubtful or trusted, inquiry.points.truth):
        yield Lead(inquiry.claim, repair, mended, witness, kind not in trusted)


def _may_cancel(equation: Node, *claims: Node) -> bool:
    """Whether it says that a product or a sum of the link's own symbols is 0, which may be why terms have gone."""
    rest = [side for side in equation.args if side != ZERO and side.op != "zero"]
    if equation.name != "=" or len(rest) != 1 or rest[0].op == "symbol":
        return False
    return any(each.args or each.shape for each in free_symbols(rest[0])) and symbols(rest[0]) <= symbols(*claims)


def _turned(link: Link, inquiry: Inquiry) -> Iterator[Lead]:
    """An inequality that always holds the other way round. With a side that is 0, it may be meant to pin a value."""
    attempt, (left, right) = Attempt(inquiry.claim), inquiry.claim.args
    if attempt.sides[0] & attempt.sides[1] or not symbols(inquiry.claim):
        sign = TURNED[link.relation]
        sample = inequalities.samples(relation(left, sign, right), inquiry.points, frozenset())
        if sample and all(holds for _, holds in sample):
            repair = Repair(f"write {_TEX[sign]} for {link.sign}", "relation", 0, 0, _TEX[sign], _TEX[sign])
            witness = partial(counterexample, attempt, inquiry)
            yield Lead(inquiry.claim, repair, replace(link, relation=sign), witness)
