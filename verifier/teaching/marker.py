"""Marks one submission: that each answer states its question, cites only what it may, and gives an argument."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from msgspec import structs

from report.document import Comment, Mark
from report.failures import diagnosis
from report.model import InputError, ItemResult, UnusableInput, Verdict
from verifier.automation.algebra import operators
from verifier.automation.laws import Laws
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import Selection, select_text
from verifier.logic.items import HOLE, Assume, Have, Item, Let, Span
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.printing.printer import in_words_of
from verifier.printing.wording import Wording
from verifier.proofs.check import check_item
from verifier.proofs.outcome import StepOutcome
from verifier.syntax.errors import BadInput
from verifier.teaching import sheets
from verifier.teaching.argument import PARTIAL_CREDIT, Argument, Objection
from verifier.teaching.evidence import settles
from verifier.teaching.moves.judge import Judge
from verifier.teaching.moves.wording import is_empty
from verifier.teaching.scaffolds import Scaffold, has_steps, scaffold
from verifier.teaching.sheets import SOUND, Question, Steps, meaning
from verifier.teaching.standard import Standard

VALUE_CREDIT = 0.25  # for filling in a right value
_UNWORKED = frozenset({"sum", "prod", "mean", "max", "sup", "recursion", "deriv", "forall", "filter", "default"})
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
        self.standard = cache(self._standard)
        self.lines = cache(self._lines)
        self.baseline = cache(self._baseline)
        self.is_instance = cache(self._is_instance)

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

    def _standard(self, question: Question) -> Standard:
        foundation = self.sheet.foundation
        laws = [
            name
            for name in foundation.positions
            if not (question.forbidden and question.forbids(foundation.named(name)))
        ]
        return Standard(Judge(Laws(foundation, frozenset(laws))), question.steps)

    def _lines(self, question: Question) -> Sequence[StepOutcome]:
        return check_item(question.item, self.sheet.foundation, budget=0).steps

    def _is_instance(self, question: Question, result: Item) -> bool:
        """Whether the question is that result, or a case of a law of the foundation."""
        if meaning(result) is meaning(question.item) or (
            result.name == question.item.name and not result.in_foundation
        ):
            return True
        return result.in_foundation and settles(self.standard(question).judge, result, question.item, exactly=True)

    def _baseline(self, question: Question) -> float:
        """The credit that the sheet's own lines would earn."""
        if question.blanks or not question.is_open or not has_steps(self.lines(question)):
            return 0
        options = replace(self.options, isolate=False, cache=True)
        script = _Script(self, self.sheet, options)
        return script.argument(question, question.item).credit


def _from_text(path: Path, text: str, asked: Mapping[str, bool], options: Options) -> Marker:
    return Marker(path, select_text(text, str(path), path.parent), asked, options)


def _told(error: InputError) -> str:
    return (f"line {error.place.line}: " if error.place else "") + error.message


def _facts(item: Item) -> list[tuple[str | None, str]]:
    """Of the header. A strict step gets the unnamed ones without citing them."""
    return [(entry.name, entry.formula.text) for entry in item.header if isinstance(entry, Assume | Have)]


@cache
def _cited_by(item: Item) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(each.item for each in Identity(item, ()).references if each.item))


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
            place, headline, _ = diagnosis(result, self.results)
            return Mark(result.verdict, 0, f"{name}, line {place.line}: {headline}")
        try:
            mark = self._for_the_argument(question, answer, result)
        finally:
            self.marker.standard(question).judge.rest()
        return self._after_gaps(question, mark, result)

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
            if self.marker.is_instance(question, used):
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

    def argument(self, question: Question, item: Item, *, is_lemma: bool = False) -> Argument:
        foundation, standard = self.marker.sheet.foundation, self.marker.standard(question)
        lines, original = check_item(item, foundation, budget=0).steps, self.marker.lines(question)
        given = Scaffold() if is_lemma else scaffold(lines, original, is_open=question.is_open)
        proved = cache(lambda: check_item(item, foundation).steps)

        def used_by_checker(line: StepOutcome) -> frozenset[Term]:
            return frozenset().union(*(duty.used for duty in proved()[lines.index(line)].obligations))

        is_one_step = (
            is_lemma
            and standard.judge.size(item.shows.term, item.hypotheses, standard.most) is not None
            and not settles(standard.judge, item, question.item, exactly=False)
            and meaning(item) is not meaning(question.item)
        )
        pairs = list(zip(lines, self.results[item.id].outline, strict=True))
        with in_words_of(Wording.of(item)):
            found = Argument(item, pairs, given, standard, used_by_checker, is_one_step=is_one_step)
        needed = max(sum(each.kind == HOLE for each in original) if question.steps >= Steps.LARGE else 0, 1)
        added = [line for line in given.new if line.text and not _is_idle(line)]
        is_outline = question.is_open and has_steps(original) and not (is_lemma or given.blanks)
        if is_outline and len(added) < needed and found.credit == 1:
            found.credit = PARTIAL_CREDIT * len(added) / needed
            found.objections.append(Objection(item.span, "no argument", "this does not supply what the sheet lacks"))
        return found

    def _for_the_argument(self, question: Question, answer: Item, result: ItemResult) -> Mark:
        lemmas = [each for each in self._lemmas(answer) if self.results[each.id].verdict in SOUND]
        arguments = [
            self.argument(question, answer),
            *(self.argument(question, each, is_lemma=True) for each in lemmas),
        ]
        credit = min(each.credit for each in arguments)
        objections = sorted(
            (it for each in arguments for it in each.objections), key=lambda it: (it.span.line, it.span.column)
        )
        method = question.method
        if (
            method
            and credit > PARTIAL_CREDIT
            and result.verdict in SOUND
            and not any(each.uses_method(method) for each in arguments)
        ):
            credit = PARTIAL_CREDIT
            message = f"the sheet asks for a proof by {method.replace('_', ' ')}, and this one does not turn on that"
            objections.append(Objection(answer.span, "wrong method", message))
        if not objections:
            place, headline, _ = diagnosis(result, self.results)
            fault = None if result.verdict in SOUND else f"{answer.name}, line {place.line}: {headline}"
            return Mark(result.verdict, float(not fault), fault)
        baseline = self.marker.baseline(question)
        credit = max(credit - baseline, 0) / (1 - baseline) if baseline < 1 else 0
        if question.blanks and self._is_true(answer, result):
            credit = VALUE_CREDIT + (1 - VALUE_CREDIT) * credit
        lines = self.submission.lines[answer.span.file]
        comments = tuple(Comment(each.span.line, lines[each.span.line - 1], each.message) for each in objections)
        verdict = objections[0].verdict if result.verdict in SOUND else result.verdict
        fault = f"{answer.name}, line {comments[0].line}: {comments[0].message}"
        return Mark(verdict, round(credit, 4), fault, comments=comments)

    def _is_true(self, answer: Item, result: ItemResult) -> bool:
        """Whether the checker can prove the statement, with the answer's proof or without it."""
        if result.verdict is not Verdict.PROVED:
            bare = replace(self.submission, items=(structs.replace(answer, proof=None, rules=()),), errors=())
            result = check_selection(bare, replace(self.options, strict=False)).items[0]
        return result.verdict is Verdict.PROVED

    def _after_gaps(self, question: Question, mark: Mark, result: ItemResult) -> Mark:
        """For an answer that rests on something unproved. Only an earlier question may be unfinished."""
        name, questions = question.item.name, self.marker.questions
        earlier = {answer.id for each in questions[: questions.index(question)] if (answer := self.answer(each.item))}
        gaps = [self.results[key] for key in self._rests_on(result) if self.results[key].verdict not in SOUND]
        for gap in gaps:
            if gap.id not in earlier or gap.verdict not in (Verdict.UNPROVED, Verdict.FLAWED):
                why = f"which is {gap.verdict} and is no earlier exercise of the sheet"
                return Mark(result.verdict, 0, f"{name} rests on {gap.name}, {why}")
        if not gaps:
            return mark
        fault = mark.fault or f"{name} rests on the unfinished {gaps[0].name}"
        return replace(mark, credit=PARTIAL_CREDIT * mark.credit, fault=fault)


def _values(item: Item) -> dict[str, Let]:
    return {entry.name: entry for entry in item.header if isinstance(entry, Let)}


def _is_idle(line: StepOutcome) -> bool:
    return all(not duty.claim.args or is_empty(duty.claim) for duty in line.obligations) and bool(line.obligations)
