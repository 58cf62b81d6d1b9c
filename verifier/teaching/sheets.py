"""Reads an exercise sheet: which items are questions, and on what terms each is marked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from report.model import InputError, Report, UnusableInput, Verdict
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import Selection, library_entries, place_of
from verifier.logic.items import Given, Item, Let, Stipulation, Todo
from verifier.logic.terms import Term, substitute, variable
from verifier.logic.types import Type, substitute_type, type_variable
from verifier.options import Options
from verifier.runtime.files import proofs_under
from verifier.syntax.errors import did_you_mean

SOUND = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.ASSUMED)
METHODS = ("induction", "strong_induction", "contradiction", "contrapositive", "cases", "double_inclusion", "calc")
_INSTRUCTION = re.compile(
    r"\b(?:(?:prove|show|argue)(?: this| it)? (?:by|using)|use) "
    r"(induction|strong induction|contradiction|cases|double inclusion)(?: on \w+)?(?:\.|$)"
)


class Steps(IntEnum):
    """How large a step may be."""

    SMALL = 0  # one move, and no known fact without its citation
    NORMAL = 1  # one move
    LARGE = 2  # whatever the checker proves, short of the question itself
    ANY = 3  # likewise, and `qed` may do the same


class Question(Struct, frozen=True, eq=False):
    item: Item
    is_open: bool  # if not, the sheet holds its solution
    points: float = 1
    method: str | None = None
    steps: Steps = Steps.NORMAL
    allowed: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()

    @property
    def blanks(self) -> list[Let]:
        """The values to fill in."""
        return [entry for entry in self.item.header if isinstance(entry, Let) and entry.is_blank]

    def allows(self, result: Item) -> bool:
        return any(is_named(result, name) for name in self.allowed) and not self.forbids(result)

    def forbids(self, result: Item) -> bool:
        return any(is_named(result, name) for name in self.forbidden)


def is_named(result: Item, name: str) -> bool:
    """Whether the name is the result's own, or that of its file or folder as an `import` would write it."""
    return _is_within(name, Path(result.span.file).with_suffix("").parts[-2:], result.name)


def _is_within(name: str, module: tuple[str, ...], result: str) -> bool:
    package, file = ("", *module)[-2:]
    return name in (
        result,
        package,
        file,
        f"{package}.{file}",
        *(f"{each}.{result}" for each in (package, file, f"{package}.{file}")),
    )


def checked(sheet: Selection, options: Options) -> Report:
    """Raises UnusableInput if the sheet does not load."""
    report = check_selection(sheet, replace(options, strict=False))
    if report.errors:
        raise UnusableInput(*report.errors)
    return report


def questions_in(sheet: Selection, report: Report) -> Mapping[str, bool]:
    """The names of the items that count, each with whether the sheet leaves it open."""
    claims = [item for item in sheet.items if item.kind not in ("axiom", "erratum") and "." not in item.name]
    claims = [item for item in claims if question(item, sheet, is_open=True).points]
    unsound = {item for item in claims if report[item.name].verdict not in SOUND}
    if not unsound and all(_points(item) is None or item.proof for item in claims):
        return {item.name: False for item in claims}
    helpers = {name for item in claims for name in _mentioned(item)}

    def is_bare(item: Item) -> bool:
        return not item.proof and item.kind != "lemma" and item.name not in helpers

    return {
        item.name: item in unsound or not item.proof
        for item in claims
        if item in unsound or is_bare(item) or _points(item)
    }


def _points(item: Item) -> Stipulation | None:
    return next(
        (each for each in item.stipulations if each.word == "points" and each.span.line >= item.span.line), None
    )


def _mentioned(item: Item) -> Iterator[str]:
    """The names that its proof cites, or that the note on its hole offers."""
    yield from (each.name for each in identity_of(item).references)
    for step in item.proof.steps if item.proof else ():
        yield from re.findall(r"[\w']+", step.note or "") if isinstance(step, Todo) else ()


def question(item: Item, sheet: Selection, *, is_open: bool) -> Question:
    """Raises UnusableInput for a line of the sheet that makes no sense. A later line overrides an earlier one."""
    asked = _INSTRUCTION.search(" ".join([item.title or "", *item.notes]).lower().strip())
    found = Question(item, is_open, method=asked and asked[1].replace(" ", "_"))
    points, method, steps, allowed, forbidden = found.points, found.method, found.steps, found.allowed, found.forbidden
    for each in item.stipulations:
        if each.word == "points":
            if len(each.values) > 1 or not each.values[0][0].isdigit() or float(each.values[0]) > 1e6:
                raise _refusal(each, sheet, "points takes one number, of at most a million")
            points = float(each.values[0])
        elif each.word == "require":
            chosen = _one_of((*METHODS, "nothing"), each, sheet)
            method = chosen if chosen in METHODS else None
        elif each.word == "steps":
            steps = Steps[_one_of(tuple(size.name.lower() for size in Steps), each, sheet).upper()]
        elif each.word == "allow":
            allowed, forbidden = (*allowed, *each.values), tuple(name for name in forbidden if name not in each.values)
        else:
            forbidden = (*forbidden, *each.values)
    return Question(item, is_open, points, method, steps, allowed, forbidden)


def _one_of(words: tuple[str, ...], line: Stipulation, sheet: Selection) -> str:
    if len(line.values) > 1 or line.values[0] not in words:
        raise _refusal(line, sheet, f"{line.word} takes one of: {', '.join(words)}")
    return line.values[0]


def refuse_unknown_names(sheet: Selection, folder: Path) -> None:
    """Raises UnusableInput if `allow` or `forbid` names nothing, as a slip there would change marks unseen."""
    lines = [each for item in sheet.items for each in item.stipulations if each.word in ("allow", "forbid")]
    modules = [each for module in sheet.modules.values() for each in (module, *sheet.loader.imports_of(module))]
    near = [item for module in modules for item in module.items] if lines else []
    for line in lines:
        for name in line.values:
            if name in sheet.foundation.positions or any(is_named(item, name) for item in near):
                continue
            known = [(tuple(each.module.split(".")), each.name) for each in library_entries()[0]]
            known += [(path.relative_to(folder).with_suffix("").parts, "") for path in proofs_under(folder)]
            if not any(_is_within(name, *each) for each in known):
                advice = did_you_mean(name, [word for module, result in known for word in (*module, result)])
                raise _refusal(line, sheet, f"no result or import is named {name}{advice}")


def _refusal(line: Stipulation, sheet: Selection, message: str) -> UnusableInput:
    return UnusableInput(InputError(line.span.file, place_of(line.span, sheet.lines), message))


@lru_cache(maxsize=256)
def identity_of(item: Item) -> Identity:
    return Identity(item, ())


def meaning(item: Item) -> Term:
    """The statement with every `let` and setting written out, and its givens named by position."""
    givens = [entry.variable for entry in item.header if isinstance(entry, Given)]
    types = {given: type_variable(f"T{n}") for n, given in enumerate(givens) if isinstance(given, Type)}
    variables = [given for given in givens if isinstance(given, Term)]
    values = {given: variable(f"x{n}", substitute_type(given.type, types)) for n, given in enumerate(variables)}
    return substitute(item.statement, values, types)
