"""One proof, worked in one instance that the reader may change."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from flint import ctx
from msgspec.structs import replace

from report.document import Explanation
from report.model import InputError, ItemResult, Report, UnusableInput
from verifier.checking.results import check_selection
from verifier.logic.items import Assume, Formula, Given, Item, Let
from verifier.logic.space import OUTCOME, VERSIONS, aliases, certain_event
from verifier.logic.terms import abstract
from verifier.options import Options
from verifier.printing.latex import read_expressions
from verifier.printing.printer import show
from verifier.printing.wording import Wording
from verifier.small_cases.evaluation.numbers import PRECISION
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.instances import BadInstance, read_instance
from verifier.small_cases.search.witness import describe
from verifier.syntax.errors import did_you_mean
from verifier.teaching.counterexamples import in_written_order
from verifier.teaching.goals import goals_of
from verifier.teaching.readings import instance_of, readings, value_of
from verifier.teaching.source_tree import Edit, Original, edited, extent, tokens

_LONGEST_CONSTANT = 70  # characters


def explain(
    target: str, settings: Mapping[str, str], expressions: Sequence[str], options: Options
) -> tuple[Report, Explanation]:
    original = Original(target)
    report = check_selection(original.selection, options)
    if report.errors:
        raise UnusableInput(*report.errors)
    item, result = original.item, report.items[0]
    case = _case(original, result, settings)
    found = {(span.file, span.line, span.column): reading for span, reading in readings(item, case).items()}
    places = [(step.place.file, step.place.line, step.place.column) if step.text else None for step in result.outline]

    lets = [entry.name for entry in item.header if isinstance(entry, Let) and entry.text.startswith(f"{entry.name} =")]
    constants = _values(original, lets, case)
    asked = _values(original, [_expression(text, "--show") for text in expressions], case)
    with ctx.workprec(PRECISION):
        instance = describe(case, [given.variable for given in _givens(item)], Wording.of(item)).values
    values = {name: value for name, value in constants.items() if len(value) <= _LONGEST_CONSTANT} | asked
    read = tuple(found.get(place) if place else None for place in places)
    return report, Explanation(result, instance, read, values, goals_of(original.selection, options).get(item.id, ()))


def _givens(item: Item) -> list[Given]:
    return [entry for entry in item.header if isinstance(entry, Given) and entry.variable is not VERSIONS]


def _case(original: Original, result: ItemResult, settings: Mapping[str, str]) -> Case:
    """From the counterexample if there is one that can be written as an instance, and otherwise from the instance."""
    names = [given.name for given in _givens(original.item)]
    settings = {aliases(names).get(name, name): text for name, text in settings.items()}
    for name in settings.keys() - set(names):
        advice = did_you_mean(name, names) or f"; its givens are {', '.join(names) or 'none'}"
        raise UnusableInput(InputError("--set", None, f"{name} is not a given of {result.name}{advice}"))
    chosen = {name: _expression(text, f"--set {name}") for name, text in settings.items()}
    if result.witness and names:
        with suppress(UnusableInput):
            return _written_case(original, {n: v for n, v in result.witness.values.items() if n in names} | chosen)
    if chosen:
        return _written_case(original, (result.instance.values if result.instance else {}) | chosen)
    if case := instance_of(original.item):
        return case
    raise UnusableInput(InputError(result.place.file, result.place, "no instance was found; give values with --set"))


def _written_case(original: Original, values: Mapping[str, str]) -> Case:
    """Unlike an author's instance, this one may break a hypothesis."""
    item = original.item
    names = in_written_order(item, list(dict.fromkeys(given.name for given in _givens(item) if given.name in values)))
    written = "instance " + ", ".join(f"{name} = {values[name]}" for name in names)
    instance = _with_header(original, written, "--set").instances[-1]
    try:
        with ctx.workprec(PRECISION):
            case = read_instance(replace(item, header=tuple(_givens(item))), instance)
    except BadInstance as error:
        raise UnusableInput(InputError("--set", None, error.message)) from None
    if case is None:
        raise UnusableInput(InputError("--set", None, "these values are too large to evaluate"))
    return case


def _values(original: Original, expressions: Sequence[str], case: Case) -> dict[str, str]:
    """Each expression is read as part of an extra hypothesis, where it sees all the names of the header."""
    if not expressions:
        return {}
    header = _with_header(original, "\n".join(f"assume finite({{{text}}})" for text in expressions), "--show").header
    probes = [entry.formula for entry in header if isinstance(entry, Assume)][-len(expressions) :]
    return {text: _value(probe, case) for text, probe in zip(expressions, probes, strict=True)}


def _value(probe: Formula, case: Case) -> str:
    if any(value_of(condition.term, case) == "false" for condition in probe.conditions):
        return "(no meaning here)"
    event = certain_event(probe.term)  # a random value is shown as a function of the outcome
    term = abstract(OUTCOME, event.args[0].args[0]) if event else probe.term.args[0].args[0]
    return value_of(term, case) or "(could not be evaluated)"


def _expression(text: str, option: str) -> str:
    exprs = read_expressions(text)
    if len(exprs) != 1 or exprs[0].text == "|":
        raise UnusableInput(InputError(option, None, f"{text!r} is not an expression"))
    return show(exprs[0])


def _with_header(original: Original, lines: str, option: str) -> Item:
    """Variables are named after their item, so those of the copy are the original's."""
    start, _ = extent(next(token for token in tokens(original.node) if token.type == "SHOWS"))
    copy = original.reloaded(edited(original.text, [Edit(start, start, f"\n{lines}\n")]))
    if copy.errors:
        raise UnusableInput(*(InputError(option, None, error.message) for error in copy.errors))
    return copy.items[0]
