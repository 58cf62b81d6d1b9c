"""Looks for evidence that a false link is a slip: an edit that mends it, and a point at which it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal

from verifier.documents.judging.arithmetic import NoValue, shown
from verifier.documents.judging.equations import Attempt
from verifier.documents.judging.inquiry import Inquiry
from verifier.documents.judging.judgement import Repair, Witness
from verifier.documents.judging.repairs import edits
from verifier.documents.judging.trees import relation
from verifier.documents.judging.values import Point
from verifier.documents.model import Link, Tex
from verifier.documents.notation.tree import Node

Side = Literal["left", "right"]
SLIGHT = ("sign", "number", "factor", "negation")
MOST_SPELLED = 3  # edits that evaluation favours, for one side


def mending(
    link: Link, attempt: Attempt, name: Side, kinds: Sequence[str], holds: Callable[[Node], bool | None]
) -> Iterator[tuple[str, Repair, Link]]:
    """The edits of one side after which the link holds, in each way that they might be written.

    Each comes with its kind, and with the link as edited.
    """
    other, side = attempt.claim.args if name == "right" else attempt.claim.args[::-1]
    tex, other_tex = (link.right, link.left) if name == "right" else (link.left, link.right)
    mends = (edit for edit in edits(side, other, kinds, other_tex.text) if holds(relation(other, "=", edit.side)))
    for edit in islice(mends, MOST_SPELLED):
        for start, end, new, words in edit.spellings(tex.text):
            edited = Tex.plain(tex.text[:start] + new + tex.text[end:])
            repair = Repair(words, name, start, end, new, tex.edited(start, end, new))
            yield edit.kind, repair, replace(link, right=edited) if name == "right" else replace(link, left=edited)


def counterexample(attempt: Attempt, inquiry: Inquiry, *true: Node) -> Witness | None:
    """Where the given claims are true, within the ranges that the text states, and at plain numbers if some will do."""
    points = inquiry.points.renewed()
    plain = [points.point(seed, "plain", square=seed % 2 == 1) for seed in range(30)]
    others = [points.point(seed, style) for style in ("", "signed") for seed in range(30)]
    candidates = [point for point in (*plain, *others) if points.meets(point)]
    for bound in inquiry.bounds():  # one that contradicts those before is about another case
        candidates = [point for point in candidates if point.holds(bound.claim)] or candidates
    refuting = (point for point in candidates if point.holds(attempt.claim) is False and all(map(point.holds, true)))
    return next(filter(None, (witness_at(attempt, point) for point in refuting)), None)


def witness_at(attempt: Attempt, point: Point) -> Witness | None:
    point = point.changed()  # it has drawn nothing that the link does not need
    try:
        left, right = (shown(point.value(side)) for side in attempt.claim.args)
    except NoValue:
        return None
    values: dict[str, str] = {}
    drawn = sorted(point.drawn.values(), key=lambda each: (len(each[1]), each[0].name, each[2]))
    for symbol, args, outcome, value in (each for each in drawn if each[0].tex):
        name = symbol.tex + (f"({', '.join(map(shown, args))})" if args else "")
        values[name] = f"{values[name]}, {shown(value)}" if outcome > 0 and name in values else shown(value)
    if any(outcome > 0 for _, _, outcome, _ in drawn):
        values[r"\Pr"] = "0.25, 0.125, 0.625"
    return Witness(values, left, right) if left != right or attempt.claim.name != "=" else None
