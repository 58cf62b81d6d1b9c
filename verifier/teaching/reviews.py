"""What a lecturer should know about a sheet before trusting its marks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from report.failures import diagnosis
from report.model import WITNESSED, Report, Verdict
from verifier.auditing.ranking import Ranking
from verifier.checking.identity import Identity
from verifier.logic.items import Item
from verifier.options import Options
from verifier.runtime import cache, library_files
from verifier.runtime.cached_tasks import run_cached
from verifier.teaching.evidence import opened, settles
from verifier.teaching.marker import Marker
from verifier.teaching.sheets import SOUND, Question, meaning


def remarks(marker: Marker, report: Report, options: Options, *, spoilers: bool) -> Iterator[str]:
    """`report` is the check of the sheet. Without `spoilers`, no remark gives away an answer."""
    questions = {each.item: each for each in marker.questions}
    found = shortcuts(marker, options) if spoilers else {}
    for item in marker.sheet.items:
        result = report[item.name]
        if item not in questions:
            if item.kind != "axiom" and "." not in item.name:
                why = (
                    "the sheet proves it; give it points to make it count"
                    if result.verdict in SOUND
                    else "it has no points"
                )
                yield f"{item.name} is not marked: {why}"
        elif result.verdict in {*WITNESSED, Verdict.VACUOUS} - {Verdict.FLAWED}:
            values = ", ".join(f"{each.name} = {each.text}" for each in result.witness.shown) if result.witness else ""
            headline = diagnosis(result, report.by_id)[1] + (f", as with {values}" if values else "")
            yield f"{item.name} cannot be answered, and still counts: {headline}"
        else:
            yield from found.get(list(questions).index(item), ())


def shortcuts(marker: Marker, options: Options) -> Mapping[int, tuple[str, ...]]:
    """Remarks on each question, by its number. They read the whole library, so one worker makes them, once."""
    sheet = library_files.key_of(marker.module.text)
    keys = [cache.key_of("review", sheet, Identity(each.item, ()).digest) for each in marker.questions]
    return run_cached(partial(_shortcuts, marker), keys, tuple[str, ...], replace(options, cache=True, jobs=1))


def _shortcuts(marker: Marker, number: int) -> tuple[str, ...]:
    """A worker's task: the ways to answer one question without much of an argument."""
    question = marker.questions[number]
    item, judge, found = question.item, marker.assessor(question).judge, []
    if question.blanks:
        return ()
    if judge.follows(*opened(item.shows.term, item.hypotheses)):
        found.append(f"{item.name} needs no argument: it is plain logic or algebra, so any sound line about it will do")
    for result in _answers_in_library(marker, question)[:1]:
        is_open = question.allows(result) or (
            result in marker.imported and not marker.assessor(question).is_the_answer(result)
        )
        outcome = "citing it earns the marks" if is_open and not question.forbids(result) else "citing it earns nothing"
        found.append(
            f"{item.name} has its answer in the shipped library, as {result.name}: students can read it, and {outcome}"
        )
    judge.rest()
    return tuple(found)


def _answers_in_library(marker: Marker, question: Question) -> list[Item]:
    item, judge = question.item, marker.assessor(question).judge
    ranking = Ranking(marker.sheet.loader, lambda each: each.kind != "erratum")
    alike = ranking.shaped_like(item.shows.term)
    same = [each for each in alike if meaning(each) is meaning(item)]
    likely = ranking.best(opened(item.shows.term, ())[0])
    likely += [each for each in alike if each.shows.text == item.shows.text]
    return same or [each for each in likely if settles(judge, each, item, exactly=True)]
