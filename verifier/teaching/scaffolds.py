"""Matches the lines of an answer with those that the sheet already had."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from verifier.logic.items import HOLE
from verifier.proofs.outcome import StepOutcome

MISSING_LINE = "A line is missing above."  # the note on a link of a calc from which `exercise` took a term
CLOSING = ("qed", "case", "base", "step")  # the lines whose obligation is the goal of a block


class Scaffold(Struct, frozen=True):
    supplied: frozenset[StepOutcome] = frozenset()  # the sheet's own steps, whose size is not the student's doing
    blanks: frozenset[StepOutcome] = frozenset()  # lines for which the sheet asks for the reasons
    new: frozenset[StepOutcome] = frozenset()  # lines that the student wrote, or gave other reasons
    reasons: Mapping[StepOutcome, tuple[str, ...]] = {}  # those that the sheet itself gives for a line


def has_steps(sheet: Sequence[StepOutcome]) -> bool:
    """Whether its proof holds more than structure and holes."""
    start = next((index for index, each in enumerate(sheet) if each.kind == "shows"), 0)
    return any(each.kind in ("have", "calc", "obtain") for each in sheet[start:])


def scaffold(answer: Sequence[StepOutcome], sheet: Sequence[StepOutcome], *, is_open: bool) -> Scaffold:
    """A step of the sheet stops being the sheet's if it leans on a line that was removed or changed."""
    ours, theirs = ([each for each in steps if _is_step(each)] for steps in (answer, sheet))
    before, after = ([(each.kind, each.text) for each in steps] for steps in (theirs, ours))
    supplied, blanks, new, reasons = set(), set(), set[StepOutcome](), {}
    just_changed = just_added = False
    must_close = is_open and not has_steps(sheet)  # the student answers for the end of each block
    for action, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if action != "equal":
            new.update(ours[c:d])
            must_close, just_changed, just_added = must_close or is_open or b > a, b > a, d > c
            continue
        for original, line in zip(theirs[a:b], ours[c:d], strict=True):
            reasons[line] = original.reasons
            if line.reasons != original.reasons:
                new.add(line)
            if original.hole and original.kind != HOLE and not (just_added or just_changed):
                blanks.add(line)
            is_asked = original.note == MISSING_LINE or (_has_claim(line) and not _has_claim(original))
            if not (just_changed or is_asked or (must_close and line.kind in CLOSING)):
                supplied.add(line)
            if _has_claim(line):
                just_changed = just_added = False
    return Scaffold(frozenset(supplied), frozenset(blanks), frozenset(new), reasons)


def _is_step(line: StepOutcome) -> bool:
    return not line.in_statement and line.kind not in ("given", "random", "let")


def _has_claim(line: StepOutcome) -> bool:
    """A `have` with a proof of its own has none."""
    return any(not each.condition for each in line.obligations)
