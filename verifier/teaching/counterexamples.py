"""The counterexample that a report prints, read back as a case in which lines can be evaluated."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from flint import ctx

from verifier.checking.targets import Selection, select_text
from verifier.logic.items import Given, Item, Let, Span
from verifier.logic.terms import Term, free_variables
from verifier.logic.types import Type
from verifier.printing.latex import read_expressions
from verifier.printing.wording import Wording, primed, shown_name
from verifier.small_cases.evaluation.notation import show_type
from verifier.small_cases.evaluation.numbers import PRECISION
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.instances import BadInstance, read_instance

_PROBE = "counterexample'read'back"


def case_at(
    values: Mapping[str, str], item: Item, scope: Sequence[Term], selection: Selection, line: Span
) -> Case | None:
    """The values are for the item's givens, and for the local variables that the `scope` of a false step mentions.

    They are read as the `instance` of an item added to the file. One that is only approximate is left out.
    """
    declared = _declared(item, scope, line)
    names = [name for name in declared if name in values and read_expressions(values[name])]
    if not names:
        return Case({})
    givens = ", ".join(f"{name}: {declared[name][1]}" for name in names)
    assignments = ", ".join(f"{name} = {values[name]}" for name in in_written_order(item, names))
    file = item.span.file
    text = "\n".join([*selection.lines[file], f"axiom {_PROBE} given {givens} instance {assignments} shows true"])
    for probe in select_text(text, file, Path(file).parent, selection.loader, only=_PROBE).items:
        own: dict[Term | Type, Any] = {e.variable: declared[e.name][0] for e in probe.header if isinstance(e, Given)}
        with ctx.workprec(PRECISION), suppress(BadInstance):
            if case := read_instance(probe, probe.instances[0]):
                # The added item's types keep their carriers, as a function's value may look one up when it is called.
                carriers = {**case.carriers, **{own[type_]: members for type_, members in case.carriers.items()}}
                return Case(carriers, {own[var]: value for var, value in case.values.items()})
    return None


def in_written_order(item: Item, names: Sequence[str]) -> list[str]:
    """A value of the author's instance may use the names before it, so those names keep their order."""
    authored = re.findall(r"(?:^|, )(\S+) = ", item.instances[0].text if item.instances else "")
    order = {name: place for place, name in enumerate(dict.fromkeys([*authored, *names]))}
    return sorted(names, key=order.__getitem__)


def _declared(item: Item, scope: Sequence[Term], line: Span) -> dict[str, tuple[Term | Type, str]]:
    """Each variable with its type, by the name that a witness gives it: one that is hidden there gets a prime."""
    lets = {entry.name for entry in item.header if isinstance(entry, Let)}
    types: dict[Term | Type, str] = {}
    for given in item.header:
        if isinstance(given, Given):
            variable, abbreviated = given.variable, lets.intersection(re.findall(r"[\w']+", given.text))
            written = f"Outcomes -> ({given.text})" if given.kind == "random" else given.text
            types[variable] = show_type(variable.type) if abbreviated and isinstance(variable, Term) else written
    types |= {var: show_type(var.type) for var in free_variables(scope) if var not in types}
    declared: dict[str, tuple[Term | Type, str]] = {}
    for variable, text in types.items():
        names = [shown_name(variable.name)] if isinstance(variable, Type) else Wording.of(item).at(line).names(variable)
        declared[primed("_".join(names), declared)] = variable, text
    return declared
