"""Marks a folder of submissions against a sheet, in worker processes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from report.document import Grade, Grades, Mark
from report.model import InputError, UnusableInput
from verifier.checking.targets import select
from verifier.options import Options
from verifier.runtime.files import real
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers
from verifier.teaching import reviews, sheets
from verifier.teaching.hand_ins import HandIn, hand_ins
from verifier.teaching.marker import Marker


def grade(sheet: Path, folder: Path, skip: Sequence[Path], options: Options) -> Grades:
    """Submissions are read and checked in workers, so that not even reading one can hold up the others."""
    selection = select([str(sheet.absolute())])
    report = sheets.checked(selection, options)
    marker = Marker(sheet.absolute(), selection, sheets.questions_in(selection, report), options)
    sheets.refuse_unknown_names(selection, sheet.absolute().parent)
    left_out = {real(each) for each in (sheet, *skip)} if folder.is_dir() else set()
    found = [each for each in hand_ins(folder) if real(each.path) not in left_out or each.path.is_symlink()]
    if not found:
        raise UnusableInput(InputError(str(folder), None, "there are no files here to grade"))
    marks = {number: marker.nothing(each.fault) for number, each in enumerate(found) if each.fault}
    preload("verifier.checking.examine")
    with Workers(partial(_marks, marker, found), options) as workers:
        for number in set(range(len(found))) - marks.keys():
            workers.submit(number)
        while workers.unfinished:
            task, answer, _ = workers.next_result(lambda: options.progress(len(marks), len(found)))
            if isinstance(answer, Lost) and task < len(found):
                workers.submit(task + len(found))
            else:
                marks[task % len(found)] = marker.nothing(answer.reason) if isinstance(answer, Lost) else answer
    grades = Grades(Grade(each.name, marks[number]) for number, each in enumerate(found))
    is_for_a_student = len(found) == 1 and not folder.is_dir()
    grades.remarks = tuple(reviews.remarks(marker, report, options, spoilers=not is_for_a_student))
    return grades


def _marks(marker: Marker, found: list[HandIn], task: int) -> dict[str, Mark]:
    """A worker's task. A submission that cost a worker comes again, so that a hang in one item spares its others."""
    hand_in = found[task % len(found)]
    return marker.marks(
        hand_in.text, str(hand_in.path if hand_in.member is None else hand_in.path / "_"), isolate=task >= len(found)
    )
