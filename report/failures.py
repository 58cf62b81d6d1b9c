"""Messages that name the place, the thing and the way out."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.text import Text

from report.counterexamples import Counterexample
from report.model import Failure, InputError, ItemResult, Place, StepResult, Verdict, Witness
from report.text import Excerpt, Indented, Phrases, plain, printable, verdict_text, where

Detail = str | Counterexample

_FALSE = {
    "cases": "the cases do not cover everything",
    "base": "the base case is false",
    "cite": "a hypothesis of the cited result does not hold",
    "use": "the value is not in its set",
    "obtain": "there may be no such witness",
}


def input_error(error: InputError) -> Group:
    heading = f"bad input in {error.item}" if error.item else "bad input"
    return _message(error.place or error.file, Text(printable(heading), "red"), error.message, [])


def fault(item: ItemResult) -> Group:
    lines = [Text(printable(line)) for line in (item.fault or "").splitlines()]
    return Group(
        _message(item.place, Text("fault", "red"), f"the checker went wrong on {item.name}", []),
        Indented(Group(*lines)),
    )


def explanation(item: ItemResult, results: Mapping[str, ItemResult]) -> Group:
    """Why an item is neither `proved` nor `assumed`."""
    place, headline, details = diagnosis(item, results)
    if item.kind == "erratum" and item.ok:
        details += [*item.notes, f"{item.repair} repairs it"] if item.repair else item.notes
    elif item.kind == "erratum":
        details.append("an erratum must be shown undefined, refuted or flawed")
    return _message(place, verdict_text(item), f"{item.name}: {headline}", details)


def _message(place: Place | str, label: Text, headline: str, details: list[Detail]) -> Group:
    start = plain(place if isinstance(place, str) else where(place), "bold")
    parts: list[RenderableType] = [Phrases([Text("  ").join([start, label]), plain(headline)], gap="  ", hang="   ")]
    if isinstance(place, Place) and place.line_text:
        parts.append(Excerpt(place))
    return Group(*parts, *map(drawn, details))


def drawn(detail: Detail) -> RenderableType:
    return Indented(plain(detail) if isinstance(detail, str) else detail)


def evidence(item: ItemResult) -> list[Detail]:
    """The counterexample of an `undefined`, `refuted` or `flawed` item, as briefly as it can be said."""
    witness, failure = item.witness, item.culprit and item.culprit.failure
    if witness is None:
        return []
    subject = f"line {failure.place.line}" if failure and item.verdict is Verdict.FLAWED else "it"
    if item.verdict is not Verdict.REFUTED and failure and failure.undefined:
        outcome = f"{subject} {failure.undefined}"
    else:
        outcome = next(_sides(witness), f"{subject} fails")
    return [Counterexample(witness, outcome) if witness.values else outcome]


def diagnosis(item: ItemResult, results: Mapping[str, ItemResult]) -> tuple[Place, str, list[Detail]]:
    """The place, a headline and the details."""
    step = item.culprit
    failure = step.failure if step else None
    if item.verdict is Verdict.UNDEFINED and step and failure and item.witness:
        meets = "every hypothesis" if step.kind == "shows" else "the other hypotheses that have a meaning"
        advice = f"assuming {failure.claim} would give it a meaning"
        found = [*_case(item.witness, meets), *filter(None, [item.witness.reason])]
        return failure.place, f"the statement {failure.undefined}", [*found, advice]
    if item.verdict is Verdict.REFUTED and item.witness:
        return (
            item.statement_place,
            "the statement is false",
            [*_case(item.witness), *_sides(item.witness), *_blame(item), *_edits(item)],
        )
    if item.verdict is Verdict.VACUOUS:
        return item.place, "the hypotheses contradict each other", ["no values meet them, so the result says nothing"]
    if item.verdict is Verdict.FLAWED and step and failure and item.witness:
        headline = f"the step {failure.undefined}" if failure.undefined else _FALSE.get(step.kind, "the step is false")
        details = [
            *_case(item.witness, failure.caveat or "every hypothesis"),
            f"it needs {failure.claim}",
            *([] if failure.undefined and not item.witness.reason else _sides(item.witness)),
        ]
        return failure.place, headline, [*details, *_edits(item), *_others(item), *_statement_held(item)]
    if item.verdict is Verdict.UNPROVED and step:
        place = failure.place if failure else step.place
        details = [*_open_step(step), *_suggested(item), *_others(item), *_statement_held(item)]
        return place, _open_headline(step), details
    if item.verdict is Verdict.UNPROVED:
        return item.place, item.problem or "the steps hold, but the kernel did not get the statement from them", []
    if item.verdict is Verdict.CONDITIONAL:
        weak: list[Detail] = [f"{used.name} is {used.verdict}" for used in _weak_supports(item, results)]
        return item.place, "every step holds, but it rests on what is not proved", weak
    return item.place, f"the statement is {item.verdict}", []


def _case(witness: Witness, meets: str = "every hypothesis") -> list[Detail]:
    return [Counterexample(witness, f"which meets {meets}")] if witness.values else []


def _sides(witness: Witness) -> Iterator[str]:
    if witness.reason:
        yield witness.reason
    elif witness.sides:
        yield f"the left side is {witness.sides[0]} and the right side is {witness.sides[1]}"


def _blame(item: ItemResult) -> Iterator[str]:
    step = item.culprit
    if step and step.failure and step.witness and step.failure.place != item.statement_place:
        yield f"the first bad step is on line {step.failure.place.line}: it needs {step.failure.claim}"


def _open_headline(step: StepResult) -> str:
    if step.hole:
        return "the proof has a hole"
    subject = "the statement" if step.in_statement else "the step"
    if step.failure and step.failure.undefined:
        return f"{subject} was not shown to have a meaning"
    return f"{subject} was neither proved nor refuted"


def _open_step(step: StepResult) -> Iterator[Detail]:
    if step.hole and step.failure:
        yield f"goal: {step.failure.claim}"
        yield from (f"fact: {fact}" for fact in step.failure.facts)
        return
    if step.failure and step.failure.claim not in (step.problem or ""):
        yield f"still open: {step.failure.claim}"
    if step.problem:
        yield step.problem
    if step.failure:
        yield from _way_out(step.failure)
        yield testing(step.failure)
        yield from _doubt(step.failure)


def _way_out(failure: Failure) -> Iterator[str]:
    if failure.holds_otherwise:
        yield "apart from that, the step holds"
    if failure.remedy:
        yield "adding this to the header would give it a meaning:"
        yield from failure.remedy


def testing(failure: Failure) -> str:
    """How far small cases bear out an open step."""
    if failure.cases_held:
        sizes = f": {failure.held_on}" if failure.held_on else ""
        return f"it held in {_cases(failure.cases_held)} that met the hypotheses{sizes}"
    if failure.cases_met is None:
        return "untested: small cases were not tried"
    if failure.cases_met:
        return f"untested: it could not be evaluated in the {_cases(failure.cases_met)} that met the hypotheses"
    return "untested: no small case was found that meets the hypotheses; an `instance` would give one"


def _cases(count: int) -> str:
    return f"{count:,} small case{'s' * (count != 1)}"


def _doubt(failure: Failure) -> Iterator[Detail]:
    if failure.doubt:
        yield f"doubt: line {failure.place.line} does not follow from its cited facts alone; this refutes nothing"
        yield from _case(failure.doubt, "those facts, but maybe not the other hypotheses")
        yield from _sides(failure.doubt)


def _suggested(item: ItemResult) -> Iterator[str]:
    for step in item.outline:
        for each in step.suggestions:
            needs = f", with `import {each.needs_import}`" if each.needs_import else ""
            yield f"line {step.place.line} follows `by {each.name}`{needs}"


def _edits(item: ItemResult) -> Iterator[str]:
    for edit in (step.edit for step in item.outline if step.edit):
        change = f"with `{edit.new}` for `{edit.old}`" if edit.new else f"without `{edit.old}`"
        yield f"line {edit.line} is proved {change} at column {edit.column}: {edit.result}"


def _others(item: ItemResult) -> Iterator[Detail]:
    """The other failed steps, the likeliest to be mistakes first."""
    others = [step for step in item.failures if step != item.culprit]
    lines: dict[str, dict[str, None]] = {}
    for step in others:
        lines.setdefault(_standing(step), {})[str(step.place.line)] = None
    for standing, numbers in lines.items():
        yield f"also {standing}: line{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def _standing(step: StepResult) -> str:
    if step.witness or step.hole or not step.failure:
        return step.verdict
    if step.failure.doubt:
        return "unproved, untested and in doubt"
    return "unproved and untested" if step.failure.untested else "unproved, though it held in small cases"


def _statement_held(item: ItemResult) -> Iterator[str]:
    if item.held_on and item.verdict is Verdict.FLAWED:
        yield f"the statement itself held in small cases: {item.held_on}"


def _weak_supports(item: ItemResult, results: Mapping[str, ItemResult]) -> list[ItemResult]:
    """Where the trouble starts: a `conditional` item only passes it on."""
    reached, pending = set(item.uses), [used for used in item.uses if used in results]
    for used in pending:
        if results[used].verdict is Verdict.CONDITIONAL:
            pending += [further for further in results[used].uses if further not in reached]
            reached.update(results[used].uses)
    roots = (results[used] for used in pending)
    passing = (Verdict.PROVED, Verdict.CONDITIONAL)
    return [r for r in roots if r.verdict not in passing and not (r.in_foundation and r.verdict is Verdict.ASSUMED)]
