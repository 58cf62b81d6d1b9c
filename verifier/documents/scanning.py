"""Scans documents, and puts what is found into the form that reports start from."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from report import model as report
from report.scans.model import Equation, Passage, Position, Repair, Scan, ScannedLink, Side
from verifier.documents.judging import judgement
from verifier.documents.judging.judgement import Judgement
from verifier.documents.model import Block, Boundary, Display, Document, Link, Place, Problem, Tex
from verifier.documents.running import judged
from verifier.options import Options
from verifier.runtime.workers import Lost

_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_LAYOUT = re.compile(r"(?<!\\)%.*|\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b|\\\\(?:\[\w+\])?\s*&")


def scan(documents: Sequence[Document], options: Options, *, only: Collection[str] | None = None) -> Scan:
    """With `only`, just the links in the files of those names are judged."""
    passages: list[Passage] = []
    for document, answers in zip(documents, judged(documents, options, only), strict=True):
        found = {id(link): _scanned(link, answer) for link, answer in answers}
        blocks = [block for block in document.blocks if only is None or block.place.file in only]
        passages += [Passage("file", document.file), *_passages(blocks, found)]
    links = tuple(link for passage in passages for link in passage.links)
    return Scan(links, input_errors(documents), tuple(passages))


def input_errors(documents: Iterable[Document]) -> tuple[report.InputError, ...]:
    return tuple(dict.fromkeys(_error(problem) for document in documents for problem in document.problems))


def on_one_line(written: str) -> str:
    """The author's TeX without its comments, labels and line breaks."""
    return re.sub(r"\s+", " ", _LAYOUT.sub(" ", written))


def _error(problem: Problem) -> report.InputError:
    place = problem.place
    in_cell = f"in cell {place.cell[0]}, line {place.cell[1]}: " if place.cell else ""
    at = report.Place(place.file, place.line, place.column, None) if place.line else None
    return report.InputError(place.file, at, in_cell + problem.message)


def position_of(place: Place) -> Position:
    return Position(place.file, place.line, place.column, place.cell)


def _side(tex: Tex) -> Side:
    return Side(on_one_line(tex.written), tex.text)


def _passages(blocks: Iterable[Block], found: dict[int, ScannedLink]) -> Iterator[Passage]:
    for block in blocks:
        if isinstance(block, Display):
            links = [found[id(link)] for link in block.links if id(link) in found]
            if block.problem:
                nothing = Side("", "")
                links = [
                    ScannedLink(position_of(block.place), nothing, nothing, nothing, "unread", reason=block.problem)
                ]
            rows = r" \\ ".join(row.text for row in block.rows)
            yield Passage(
                "display", rf"\begin{{array}}{{l}} {rows} \end{{array}}" if block.rows[1:] else rows, (*links,)
            )
        elif not isinstance(block, Boundary):
            yield Passage("prose", block.text)
        elif block.kind == "section":
            yield Passage("section", block.title)
        elif block.opens:
            yield Passage("statement", block.kind.capitalize() + (block.title and f" ({block.title})"))


def _scanned(link: Link, answer: Judgement | Lost) -> ScannedLink:
    sign = Side(on_one_line(link.sign), ":=" if link.defines else _SIGNS.get(link.relation, link.relation))
    bare = ScannedLink(position_of(link.place), _side(link.left), sign, _side(link.right), "open")
    if isinstance(answer, Lost):
        return replace(bare, reason=answer.reason, fault=answer.traceback)
    witness = answer.witness
    return replace(
        bare,
        verdict=answer.verdict,
        reading=answer.reading,
        conditions=answer.conditions,
        uses=tuple(
            Equation(position_of(use.place), use.label, on_one_line(use.written), use.reading) for use in answer.uses
        ),
        witness=witness.values if witness else None,
        sides=(witness.left, witness.right) if witness else None,
        repair=_repair(link, answer.repair) if answer.repair else None,
        reason=answer.reason,
    )


def _repair(link: Link, repair: judgement.Repair) -> Repair:
    written = on_one_line(repair.written)
    if repair.side == "relation":
        return Repair(repair.description, repair.side, Side(written, _SIGNS.get(written, written)), (0, len(link.sign)))
    side = link.left if repair.side == "left" else link.right
    start = min(repair.start, len(side.text) - 1)
    first, last = (len(on_one_line(side.written[:end])) for end in side.written_span(start, max(repair.end, start + 1)))
    tex = f"{side.text[: repair.start]} {repair.replacement} {side.text[repair.end :]}"
    return Repair(repair.description, repair.side, Side(written, tex), (first, last))
