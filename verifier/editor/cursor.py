"""The goal and the facts at the cursor. While an item cannot be read, those of its last readable version serve."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from report.goals import Goal
from verifier.editor.feedback import branch_of
from verifier.editor.scanning import Block, ScannedFile


class AtCursor(NamedTuple):
    item: str
    goals: list[Goal]  # two at an `induction` whose branches are not written yet
    is_current: bool


class _Known(NamedTuple):
    file: ScannedFile
    block: Block
    goals: Sequence[Goal]


class KnownGoals:
    """For one document."""

    def __init__(self) -> None:
        self._by_item: dict[str, _Known] = {}

    def update(self, file: ScannedFile, name: str, by_id: Mapping[str, Sequence[Goal]]) -> None:
        """Takes the goals of a version of the file, which their ids call `name`."""
        older, self._by_item = self._by_item, {}
        for each in (each for each in file.names if each.kind == "result"):
            item = each.token.text
            if goals := by_id.get(f"{name}:{item}"):
                self._by_item[item] = _Known(file, each.block, goals)
            elif item in older:
                self._by_item[item] = older[item]

    def at(self, file: ScannedFile, offset: int) -> AtCursor | None:
        line_start, line_end = file.line_around(offset)
        block = file.block_at(offset if file.source[line_start:offset].strip() else line_end)
        if not (block and block.head.name and (known := self._by_item.get(block.head.name.text))):
            return None
        last = block.clauses[-1]
        is_closed = block.proof is None or block.proof.closer is not None
        if is_closed and file.line_of(offset) > file.line_of(last.end):
            return None
        old, new = _source_of(known.file, known.block), _source_of(file, block)
        there = known.block.head.start + _carried_back(max(offset - block.head.start, 0), new, old)
        return AtCursor(block.head.name.text, _holding(known, there), known.file is file)


def _source_of(file: ScannedFile, block: Block) -> str:
    return file.source[block.head.start : block.clauses[-1].end]


def _carried_back(offset: int, new: str, old: str) -> int:
    """The offset in the old text. One on a line that has changed goes to the end of the last line that has not."""
    if new == old:
        return offset
    same_start = max(new.rfind("\n", 0, _shared_start(new, old) + 1), 0)
    same_end = _shared_start(new[same_start:][::-1], old[same_start:][::-1])
    return offset + len(old) - len(new) if offset > len(new) - same_end else min(offset, same_start)


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _holding(known: _Known, offset: int) -> list[Goal]:
    """The goals after the step that the offset is in. The start of a line counts as in the line's first step."""
    file = known.file

    def start_of(goal: Goal) -> int:
        start = file.offset_of(goal.line, goal.column)
        branch = branch_of(file, start, goal.branch)
        return branch.start if branch else start

    starts = list(map(start_of, known.goals))
    on_this_line = [start for start in starts if file.line_of(start) == file.line_of(offset)]
    reached = max(offset, min(on_this_line, default=offset))
    latest = max((start for start in starts if start <= reached), default=starts[0])
    return [goal for goal, start in zip(known.goals, starts, strict=True) if start == latest]


def as_text(goal: Goal) -> str:
    facts = (f"{fact.name}: {fact.text}" if fact.name else fact.text for fact in goal.facts)
    return "\n".join([*goal.variables, *facts, f"⊢ {goal.claim}"])
