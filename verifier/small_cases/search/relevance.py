"""The part of a counterexample that a reader needs, in the order in which it is needed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct

from verifier.logic.forms import universe
from verifier.logic.terms import Term, subterms
from verifier.logic.types import INT, Type, type_variables
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show, show_number
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.probability import merged
from verifier.small_cases.evaluation.universes import conform
from verifier.small_cases.evaluation.values import Discrete, FiniteSet, Rule, Table

MAX_ROWS = 8
Rows = tuple[tuple[str, str], ...]


class Relevant(Struct, frozen=True):
    name: str
    table: Rows  # empty unless the value is a small function, sequence or distribution
    is_distribution: bool
    decisive: bool  # the part of the claim that fails mentions nothing else


def relevant(
    world: World,
    definitions: Mapping[Term, Term],
    names: Mapping[Term | Type, str],
    claim: Term,
    failing: Term,
    hypotheses: Sequence[Term],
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
    found = [
        Relevant(names[entry], (), False, blamed == {entry})
        if isinstance(entry, Type)
        else Relevant(
            names[entry], _table(world, entry, definitions.get(entry)), entry.type.kind == "Dist", blamed == {entry}
        )
        for entry in entries
    ]
    return tuple(sorted(found, key=lambda each: (not each.decisive, bool(each.table))))


def _mentioned(formula: Term, among: Collection[Term | Type]) -> set[Term | Type]:
    """A type counts only where the formula ranges over it or counts its members."""
    parts: set[Term | Type] = set()
    for term in subterms(formula):
        parts.add(term)
        if term.type.kind == "Set" and not term.args and term is universe(term.type.args[0]):
            parts.update(type_variables(term.type))
    return parts.intersection(among)


def _table(world: World, variable: Term, definition: Term | None) -> Rows:
    with world.budget.at_most(100_000), suppress(Unknown):
        if definition and variable.type.args[:1] == (INT,) and any(t.op == "recursion" for t in subterms(definition)):
            first = (
                show(world, world.value(variable).at(world, n), variable.type.args[1]) for n in range(MAX_ROWS - 2)
            )
            return *((str(n), entry) for n, entry in enumerate(first)), ("…", "…")
        rows = _rows(world, variable)
        return rows if len(rows) <= MAX_ROWS else ()
    return ()


def _rows(world: World, variable: Term) -> Rows:
    value, type_ = world.value(variable), variable.type
    if type_.kind == "Seq":
        return tuple((str(place), show(world, entry, type_.args[0])) for place, entry in enumerate(value, 1))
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
    rows = [(show(world, point, domain), show(world, table.at(world, point), result)) for point in points]
    if isinstance(whole, FiniteSet):
        return tuple(rows)
    otherwise = show(world, table.otherwise, result)
    listed = [row for row in rows if row[1] != otherwise]
    return (*listed, ("otherwise", otherwise)) if listed else ()
