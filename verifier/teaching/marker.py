"""Marks one submission: that each answer states its question, cites only what it may, and gives an argument."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from msgspec import structs

from report.document import Comment, Mark
from report.failures import diagnosis
from report.model import InputError, ItemResult, UnusableInput, Verdict
from verifier.automation.algebra import operators
from verifier.checking.results import check_selection
from verifier.checking.targets import Selection, select_text
from verifier.logic.items import Assume, Have, Item, Let, Span
from verifier.options import Options
from verifier.syntax.errors import BadInput
from verifier.teaching import sheets
from verifier.teaching.argument import PARTIAL_CREDIT, Objection
from verifier.teaching.assessing import Assessor
from verifier.teaching.sheets import SOUND, Question, identity_of, meaning
from verifier.teaching.standard import Fault

VALUE_CREDIT = 0.25  # for filling in a right value
_UNWORKED = frozenset({"sum", "prod", "mean", "max", "sup", "recursion", "deriv", "forall", "filter", "default"})
_GAPS = {fault.value[0] for fault in Fault}
_FALSE = (Verdict.UNDEFINED, Verdict.REFUTED, Verdict.VACUOUS)


class Marker:
    def __init__(self, path: Path, sheet: Selection, asked: Mapping[str, bool], options: Options) -> None:
        """`asked` names the questions, each with whether the sheet leaves it open. Raises UnusableInput."""
        if sheet.errors or not asked:
            raise UnusableInput(*(sheet.errors or [InputError(str(path), None, "this sheet has nothing to prove")]))
        self.path, self.sheet, self._asked = path, sheet, asked
        self.options = replace(options, jobs=1, progress=Options().progress, cancel=None)
        items = [item for item in sheet.items if item.name in asked]
        self.questions = [sheets.question(item, sheet, is_open=asked[item.name]) for item in items]
        self.module = sheet.modules[items[0].span.file]
        self.imported = {item for module in sheet.loader.imports_of(self.module) for item in module.items}
        self.assessor = cache(lambda question: Assessor(question, sheet.foundation))
        self.baseline = cache(self._baseline)

    def __reduce__(self) -> tuple[object, ...]:
        """A spawned worker reads the sheet again, as submissions must share their imports with it."""
        return _from_text, (self.path, self.module.text, self._asked, self.options)

    def nothing(self, fault: str) -> dict[str, Mark]:
        return {each.item.name: Mark("not checked", 0, fault, each.points) for each in self.questions}

    def marks(self, read: Callable[[], str], file: str, *, isolate: bool = False) -> dict[str, Mark]:
        """`read` returns the text of a submission, whose imports are taken from beside the sheet."""
        try:
            submission = self.loaded(read(), file)
        except BadInput as error:
            return self.nothing((f"line {error.span.line}: " if error.span else "") + error.message)
        if submission.errors and not submission.items:
            return self.nothing(_told(submission.errors[0]))
        script = _Script(self, submission, replace(self.options, isolate=isolate))
        return {each.item.name: replace(script.mark(each), points=each.points) for each in self.questions}

    def loaded(self, text: str, file: str) -> Selection:
        return select_text(text, file, self.path.parent, self.sheet.loader)

    def _baseline(self, question: Question) -> float:
        """The credit that the sheet's own lines would earn."""
        item, assessor = question.item, self.assessor(question)
        if not assessor.has_outline:
            return 0
        options = replace(self.options, isolate=False, cache=True)
        return assessor.assess(item, check_selection(replace(self.sheet, items=(item,)), options).items[0]).credit


def _from_text(path: Path, text: str, asked: Mapping[str, bool], options: Options) -> Marker:
    return Marker(path, select_text(text, str(path), path.parent), asked, options)


def _told(error: InputError) -> str:
    return (f"line {error.place.line}: " if error.place else "") + error.message


def _facts(item: Item) -> list[tuple[str | None, str]]:
    """Of the header. A strict step gets the unnamed ones without citing them."""
    return [(entry.name, entry.formula.text) for entry in item.header if isinstance(entry, Assume | Have)]


def _cited_by(item: Item) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(each.item for each in identity_of(item).references if each.item))


def _range(span: Span, text: str) -> slice:
    lines = text.split("\n")
    start, end = (sum(map(len, lines[: line - 1])) + line - 1 for line in (span.line, span.end_line))
    return slice(start + span.column - 1, end + span.end_column - 1)


class _Script:
    """One student's answers."""

    def __init__(self, marker: Marker, submission: Selection, options: Options) -> None:
        self.marker, self.submission, self.options = marker, submission, options
        self.own = {item.name: item for item in submission.items}
        self.answer = cache(self._answer)
        self._unargued: set[str] = set()  # the answers so far that are true, but have a gap
        answers = [answer for each in marker.questions if (answer := self.answer(each.item))]
        # A lemma of the student's own is checked as strictly as an answer, or it would be a way round.
        asked = tuple(dict.fromkeys([*answers, *(each for answer in answers for each in self._lemmas(answer))]))
        self.results = check_selection(replace(submission, items=asked, errors=()), options).by_id

    def _answer(self, item: Item) -> Item | None:
        """The submission's item of that name, if it states the same."""
        answer = self.own.get(item.name)
        stated = answer and self._filled_in(item, answer)
        if not (answer and stated) or (self.options.strict and _facts(answer) != _facts(item)):
            return None
        return (
            answer
            if (answer.kind == "axiom") == (item.kind == "axiom") and meaning(answer) is meaning(stated)
            else None
        )

    def _filled_in(self, item: Item, answer: Item) -> Item | None:
        """The sheet's item, with the answer's value in each blank."""
        blanks = [entry for entry in item.header if isinstance(entry, Let) and entry.is_blank]
        if not blanks:
            return item
        values, text = _values(answer), self.marker.module.text
        for blank in sorted(blanks, key=lambda each: (each.span.line, each.span.column), reverse=True):
            value = values.get(blank.name)
            if value is None or (value.span.file, blank.span.file) != (answer.span.file, item.span.file):
                return None
            written, place = self.submission.modules[answer.span.file].text, _range(blank.span, text)
            text = text[: place.start] + written[_range(value.span, written)] + text[place.stop :]
        return next((each for each in self.marker.loaded(text, item.span.file).items if each.name == item.name), None)

    def _is_own(self, item: Item) -> bool:
        return self.own.get(item.name) is item

    @cached_property
    def _of_the_sheet(self) -> dict[Item, Item]:
        """The submission's items that state what the sheet's do, each with the sheet's."""
        return {answer: item for item in self.marker.sheet.items if (answer := self.answer(item))}

    def _reached(self, answer: Item, further: Callable[[Item], bool]) -> list[Item]:
        """All that it cites, and what is cited in turn by those for which `further` holds."""
        reached = list(_cited_by(answer))
        for item in reached:
            reached += [each for each in _cited_by(item) if each not in reached] if further(item) else []
        return reached

    def _is_added(self, item: Item) -> bool:
        return self._is_own(item) and item not in self._of_the_sheet

    def _lemmas(self, answer: Item) -> list[Item]:
        return list(filter(self._is_added, self._reached(answer, self._is_added)))

    def mark(self, question: Question) -> Mark:
        name, answer = question.item.name, self.answer(question.item)
        if name not in self.own:
            for error in [each for each in self.submission.errors if each.item == name]:
                return Mark("not checked", 0, f"{name}, {_told(error)}")
            return Mark("missing", 0, f"{name} is missing")
        if answer is None:
            change = "was made an axiom" if self.own[name].kind == "axiom" else "is not stated as in the sheet"
            return Mark("changed", 0, f"{name} {change}")
        result = self.results[answer.id]
        for offence in self._offences(question, answer, result):
            return Mark("disallowed", 0, f"{name} {offence}")
        if result.verdict in _FALSE or result.fault or result.problem:
            return self._failure(result)
        mark = self._for_the_argument(question, answer, result)
        if mark.verdict in _GAPS:
            self._unargued.add(answer.id)
        return self._after_gaps(question, answer, mark, result)

    def _offences(self, question: Question, answer: Item, result: ItemResult) -> Iterator[str]:
        for blank in question.blanks:
            value = _values(answer)[blank.name]
            written = operators(value.definition.term) if value.definition else frozenset()
            if not value.is_blank and any(each in _UNWORKED or each.startswith("defined") for each in written):
                yield f"does not work out {blank.name}: give it as a number or a closed formula"
        for item in self.submission.items:
            if item.kind == "axiom" and self._is_added(item) and item.id in self._rests_on(result):
                yield f"rests on the added axiom {item.name}"
        direct = self._reached(answer, self._is_added)
        for used in self._reached(answer, lambda item: not item.in_foundation):
            if used.kind == "axiom" and self._is_added(used):
                yield f"rests on the added axiom {used.name}"
            if self._is_own(used) or question.allows(used) or (used.in_foundation and used not in direct):
                continue
            if self.marker.assessor(question).is_the_answer(used):
                yield f"rests on the result itself ({used.name})"
        for used in direct:
            if not self._is_added(used) and question.forbids(self._of_the_sheet.get(used, used)):
                yield f"cites {used.name}, which the sheet forbids"
            if not (self._is_own(used) or used.in_foundation or used in self.marker.imported or question.allows(used)):
                yield f"cites {used.name}, which the sheet does not import"

    def _rests_on(self, result: ItemResult) -> list[str]:
        reached = list(result.uses)
        for key in reached:
            if self.results[key].verdict is Verdict.CONDITIONAL:
                reached += [further for further in self.results[key].uses if further not in reached]
        return reached

    def _for_the_argument(self, question: Question, answer: Item, result: ItemResult) -> Mark:
        assessor = self.marker.assessor(question)
        later = {self.answer(each.item) for each in self.marker.questions[self.marker.questions.index(question) :]}
        helpers = self._reached(answer, lambda item: self._is_added(item) or item in later)
        helpers = [each for each in helpers if (self._is_added(each) or each in later) and self._holds(each)]
        found = [assessor.assess(answer, result)]
        found += [assessor.assess(each, self.results[each.id], is_lemma=True) for each in helpers]
        credit = min(each.credit for each in found)
        objections = sorted(
            (it for each in found for it in each.objections), key=lambda it: (it.span.line, it.span.column)
        )
        if credit > PARTIAL_CREDIT and not any(each.has_method for each in found):
            method = (question.method or "").replace("_", " ")
            message = f"the sheet asks for a proof by {method}, and this one does not turn on that"
            credit, objections = PARTIAL_CREDIT, [*objections, Objection(answer.span, "wrong method", message)]
        if not objections:
            return Mark(result.verdict, 1, None) if self._holds(answer) else self._failure(result)
        baseline = self.marker.baseline(question)
        credit = max(credit - baseline, 0) / (1 - baseline) if baseline < 1 else 0
        if question.blanks and self._is_true(answer, result):
            credit = VALUE_CREDIT + (1 - VALUE_CREDIT) * credit
        lines = self.submission.lines[answer.span.file]
        comments = tuple(Comment(each.span.line, lines[each.span.line - 1], each.message) for each in objections)
        verdict = objections[0].verdict if self._holds(answer) else result.verdict
        fault = f"{answer.name}, line {comments[0].line}: {comments[0].message}"
        return Mark(verdict, round(credit, 4), fault, comments=comments)

    def _holds(self, item: Item) -> bool:
        return self.results[item.id].verdict in SOUND

    def _failure(self, result: ItemResult) -> Mark:
        place, headline, _ = diagnosis(result, self.results)
        return Mark(result.verdict, 0, f"{result.name}, line {place.line}: {headline}")

    def _is_true(self, answer: Item, result: ItemResult) -> bool:
        """Whether the checker can prove the statement, with the answer's proof or without it."""
        if result.verdict is not Verdict.PROVED:
            bare = replace(self.submission, items=(structs.replace(answer, proof=None, rules=()),), errors=())
            result = check_selection(bare, replace(self.options, strict=False)).items[0]
        return result.verdict is Verdict.PROVED

    def _after_gaps(self, question: Question, answer: Item, mark: Mark, result: ItemResult) -> Mark:
        """For an answer that rests on something unproved. Only an earlier question may be unfinished."""
        name, questions = question.item.name, self.marker.questions
        earlier = {it.id for each in questions[: questions.index(question)] if (it := self.answer(each.item))}
        # The checker may have done without a lemma that the argument leans on.
        cited = [each.id for each in self._reached(answer, self._is_added) if each.id in self.results]
        leaned_on = [self.results[key] for key in (*self._rests_on(result), *cited)]
        gaps = [each for each in leaned_on if each.verdict not in SOUND]
        for gap in gaps:
            if gap.id not in earlier or gap.verdict not in (Verdict.UNPROVED, Verdict.FLAWED):
                why = f"which is {gap.verdict} and is no earlier exercise of the sheet"
                return Mark(result.verdict, 0, f"{name} rests on {gap.name}, {why}")
        gaps += [self.results[key] for key in cited if key in self._unargued]
        if not gaps:
            return mark
        fault = mark.fault or f"{name} rests on the unfinished {gaps[0].name}"
        return replace(mark, credit=PARTIAL_CREDIT * mark.credit, fault=fault)


def _values(item: Item) -> dict[str, Let]:
    return {entry.name: entry for entry in item.header if isinstance(entry, Let)}
