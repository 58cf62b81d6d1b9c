"""Finds header lines that would give a definedness condition which was not shown."""

from collections.abc import Container, Iterator
from itertools import count

from verifier.logic.forms import absolute, apply, forall, fresh, universe
from verifier.logic.foundation import Foundation
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term, free_variables, make, variable
from verifier.logic.types import REAL, is_number
from verifier.printing.printer import show_term
from verifier.proofs.outcome import Obligation
from verifier.proofs.side_goals import follows

BUDGET = 300  # for each candidate, in small z3 queries
MOST_FUNCTIONS = 3


def remedy_for(item: Item, foundation: Foundation, duty: Obligation) -> tuple[str, ...]:
    """A bound on one of the given functions, or on all; else the condition itself, if the header could state it."""
    givens = {each.variable: each for each in item.header if isinstance(each, Given)}
    variables, fault = free_variables([duty.claim]), duty.condition.fault if duty.condition else ""
    is_statable = all(each in givens for each in variables)
    as_it_is = (f"assume {show_term(duty.claim, item.shows.span)}",) if is_statable else ()
    if "unbounded" not in fault and (is_statable or "integrable" not in fault):
        return as_it_is
    taken = {getattr(each, "name", None) for each in item.header} | {each.data.partition("#")[0] for each in variables}
    limit = next(_names("MBC", taken))
    found = (_bound(each, givens[each], limit, taken) for each in variables if each in givens)
    bounds, facts = list(filter(None, found))[:MOST_FUNCTIONS], [fact.formula for fact in duty.facts]
    for chosen in [*([each] for each in bounds), *([bounds] if len(bounds) > 1 else ())]:
        if follows(item, foundation, duty.claim, (*facts, *(term for term, _ in chosen)), BUDGET):
            return f"given {limit}: Real", *(f"assume {text}" for _, text in chosen)
    return as_it_is


def _names(letters: str, taken: Container[object]) -> Iterator[str]:
    return (name for primes in count() for letter in letters if (name := letter + "'" * primes) not in taken)


def _bound(function: Term, given: Given, limit: str, taken: Container[object]) -> tuple[Term, str] | None:
    """That a given function is bounded, as a term and as text. The text has the domains as they were declared."""
    value, points = function, list[Term]()
    while value.type.kind == "Fun":
        points.append(fresh(value.type.args[0], value))
        value = apply(value, points[-1])
    domains = _domains(given.text)
    if not points or len(domains) != len(points) or given.kind != "given" or not is_number(value.type):
        return None
    term = make("le", absolute(value), variable(f"{limit}#remedy", REAL))
    for point in reversed(points):
        term = forall(point, universe(point.type), term)
    named = dict(zip(_names("xyz", taken), domains, strict=False))
    binders = ", ".join(f"{name} in {domain}" for name, domain in named.items())
    return term, f"forall {binders}: abs({given.name}{''.join(f'({name})' for name in named)}) <= {limit}"


def _domains(type_: str) -> list[str]:
    """What stands before each arrow of a type that is outside all brackets."""
    parts = [""]
    for piece in type_.split(" → "):
        parts[-1] += piece
        if parts[-1].count("(") == parts[-1].count(")"):
            parts.append("")
        else:
            parts[-1] += " → "
    return parts[:-2]
