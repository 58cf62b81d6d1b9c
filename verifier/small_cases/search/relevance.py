"""The part of a counterexample that a reader needs, in the order in which it is needed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from verifier.logic.forms import universe
from verifier.logic.space import OUTCOMES
from verifier.logic.terms import Term, subterms
from verifier.logic.types import INT, REAL, Type, type_variables
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show, show_number
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.probability import merged
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.universes import conform
from verifier.small_cases.evaluation.values import Discrete, FiniteSet, Rule, Table

MAX_ROWS = 8
MAX_TIMES = 5  # of a random sequence, from 0
Rows = tuple[tuple[str, str], ...]
Text = Callable[[Value, Type], str]


class Relevant(Struct, frozen=True):
    name: str
    table: Rows  # empty unless the value is a small function, sequence or distribution
    is_distribution: bool
    decisive: bool  # the part of the claim that fails mentions nothing else
    listed: str | None = None  # a vector or a matrix, as a list


def relevant(
    world: World,
    definitions: Mapping[Term, Term],
    names: Mapping[Term | Type, str],
    claim: Term,
    failing: Term,
    hypotheses: Sequence[Term],
    indices: Collection[Type],
) -> tuple[Relevant, ...]:
    """What the false claim depends on: plain values before tables, and those in its `failing` part first.

    A value is left out unless the claim mentions it, or a chain of hypotheses ties it to one that the claim mentions.
    """
    blamed, mentioned = _mentioned(failing, names), _mentioned(claim, names)
    ties = [{entry for entry in _mentioned(each, names) if isinstance(entry, Term)} for each in hypotheses]
    while more := [tie for tie in ties if tie & mentioned and not tie <= mentioned]:
        mentioned.update(*more)
    entries = [entry for entry in names if entry in blamed | mentioned] or list(names)
    entries.sort(key=lambda entry: (entry not in blamed, isinstance(entry, Type) or bool(entry.type.args)))

    def shown(entry: Term | Type) -> Relevant:
        name, decisive = names[entry], blamed == {entry}
        if isinstance(entry, Type):
            return Relevant(name, (), False, decisive)
        with world.budget.at_most(100_000), suppress(Unknown):
            if _is_array(entry.type, indices):
                return Relevant(name, (), False, decisive, text(world.value(entry), entry.type))
        return Relevant(name, _table(world, entry, definitions.get(entry), text), entry.type.kind == "Dist", decisive)

    text = partial(_text, world, indices)
    found = map(shown, entries)
    return tuple(sorted(found, key=lambda each: (not each.decisive, bool(each.table))))


def _mentioned(formula: Term, among: Collection[Term | Type]) -> set[Term | Type]:
    """A type counts only where the formula ranges over it or counts its members."""
    parts: set[Term | Type] = set()
    for term in subterms(formula):
        parts.add(term)
        if term.type.kind == "Set" and not term.args and term is universe(term.type.args[0]):
            parts.update(type_variables(term.type))
    return parts.intersection(among)


def _is_array(type_: Type, indices: Collection[Type]) -> bool:
    domain = type_.args[0] if type_.kind == "Fun" and type_.args[1] is REAL else type_
    return domain is not type_ and all(each in indices for each in (domain.args if domain.kind == "Pair" else [domain]))


def _text(world: World, indices: Collection[Type], value: Value, type_: Type) -> str:
    """A vector is a list, and a matrix is a list of its rows."""
    if not _is_array(type_, indices):
        return show(world, value, type_)
    domain = type_.args[0]
    *rows, columns = (world.members(world.universe(each)) for each in domain.args or [domain])

    def listed(keys: Iterable[Value]) -> str:
        return f"[{', '.join(show_number(value.at(world, key)) for key in keys)}]"

    return f"[{', '.join(listed((i, j) for j in columns) for i in rows[0])}]" if rows else listed(columns)


def _table(world: World, variable: Term, definition: Term | None, text: Text) -> Rows:
    with world.budget.at_most(100_000), suppress(Unknown):
        type_ = variable.type
        is_recursive = bool(definition and any(term.op == "recursion" for term in subterms(definition)))
        if type_.kind == "Fun" and type_.args[0] is INT and (is_recursive or (definition and type_.args[1].args)):
            first = (text(world.value(variable).at(world, n), type_.args[1]) for n in range(MAX_ROWS - 2))
            return *((str(n), entry) for n, entry in enumerate(first)), ("…", "…")
        rows = _rows(world, variable, text)
        return rows if len(rows) <= MAX_ROWS else ()
    return ()


def _rows(world: World, variable: Term, text: Text) -> Rows:
    value, type_ = world.value(variable), variable.type
    if type_.kind == "Seq":
        return tuple((str(place), text(entry, type_.args[0])) for place, entry in enumerate(value, 1))
    if type_.kind == "Dist" and isinstance(value, Discrete):
        atoms = merged(value.atoms).atoms
        return tuple((show(world, point, type_.args[0]), show_number(weight)) for point, weight in atoms)
    table = conform(world, value, type_) if type_.kind == "Fun" and isinstance(value, Rule) else value
    if type_.kind != "Fun" or not isinstance(table, Table):
        return ()
    domain, result = type_.args
    whole = world.universe(domain)
    points = whole.members if isinstance(whole, FiniteSet) else table.keys
    if len(points) > MAX_ROWS:
        return ()

    def entry(found: Value) -> str:
        if domain is not OUTCOMES or result.kind != "Fun" or result.args[0] is not INT:
            return text(found, result)
        return ", ".join([*(text(found.at(world, n), result.args[1]) for n in range(MAX_TIMES)), "…"])

    rows = [(text(point, domain), entry(table.at(world, point))) for point in points]
    if isinstance(whole, FiniteSet):
        return tuple(rows)
    otherwise = entry(table.otherwise)
    listed = [row for row in rows if row[1] != otherwise]
    return (*listed, ("otherwise", otherwise)) if listed else ()
