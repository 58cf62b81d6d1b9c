"""Adds to a problem the normal forms of its sums and means, and the laws that lead from them to others."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from verifier.automation.algebra import (
    BINDERS,
    atoms_of,
    event_of,
    mentions,
    surface,
)
from verifier.automation.bridges import bridges
from verifier.automation.context import Context
from verifier.automation.linearity import Form, continued, extended, normal
from verifier.automation.problem import Problem
from verifier.automation.reindexing import shifts
from verifier.automation.swapping import swapped
from verifier.logic.forms import apply, negation, subset
from verifier.logic.terms import Term, abstract, make

MOST_ATOMS = 8  # over one domain


def binder_atoms(problem: Problem) -> list[Term]:
    context = problem.context
    atoms = sorted(problem.young(1, *BINDERS), key=problem.age.__getitem__)
    atoms = [atom for atom in atoms if problem.in_front(atom)]
    if context.inside:  # the others were dealt with outside
        return [
            atom
            for atom in atoms
            if problem.age[atom] == 0 or mentions(atom, context.points[-1]) or atom in problem.bridged_to
        ]
    return atoms


def add_forms(problem: Problem, rounds: int = 3) -> list[Term]:
    """Adds normal forms. Returns the atoms worth comparing."""
    context = problem.context
    written = binder_atoms(problem)[: 2 * MOST_ATOMS]
    bridged: set[Term] = set()
    for _ in range(2):
        for atom in [each for each in written if each not in bridged]:
            bridged.add(atom)
            _cross_bridges(atom, problem)
        written = binder_atoms(problem)[: 2 * MOST_ATOMS]
    pieces: dict[Term, None] = {}
    for atom in written:
        if atom.op != "prod":
            form = normal(atom, context)
            problem.add_all(form.facts, 2)
            pieces.update(dict.fromkeys(each for each in atoms_of(form.polynomial) if each.op in BINDERS))
    for form in _on_larger_domains(list(pieces), context):
        problem.add_all(form.facts, 2)
        pieces.update(dict.fromkeys(each for each in atoms_of(form.polynomial) if each.op in BINDERS))
    for piece in list(pieces):
        for form in swapped(piece, context) if piece.op != "prod" else ():
            problem.add_all(form.facts, 2)
            if piece.op == "mean" and piece.args[0].op == "iid":  # each term may look at one draw only
                pieces.update(dict.fromkeys(each for each in atoms_of(form.polynomial) if each.op in BINDERS))
    problem.add_all(shifts([*pieces, *(atom for atom in written if atom.op == "prod")], context), 1)
    for piece in pieces:
        problem.pieces |= {piece} - bridged
        problem.notice(piece, 1)
        if piece not in bridged:
            _cross_bridges(piece, problem)
    problem.saturate()
    for atom in binder_atoms(problem)[: 2 * MOST_ATOMS] if rounds > 1 else ():
        if atom not in bridged and atom not in pieces:  # a bridge has led somewhere new
            return add_forms(problem, rounds - 1)
    # An atom that is a multiple of one piece says nothing that the piece does not.
    whole = [atom for atom in written if atom.op == "prod" or len(normal(atom, context).polynomial) != 1]
    return list(dict.fromkeys([*(atom for atom in whole if problem.age[atom] == 0), *pieces, *whole]))


def _cross_bridges(atom: Term, problem: Problem) -> None:
    for fact in filter(None, bridges(atom, problem)):
        problem.bridged_to.update(surface(fact.claim))
        problem.add(fact, 1)


def add_unions(problem: Problem) -> None:
    """Brings in the probability that neither of two events happens, which ties theirs to that of both."""
    events = [(atom.args[0], event) for atom in binder_atoms(problem) if (event := event_of(atom))]
    for (dist, one), (same, other) in combinations(events[:4], 2):
        if dist is same and one.type is other.type and len(events) <= 5:
            point = problem.context.new_point(one.type.args[0])
            neither = make("and", negation(apply(one, point)), negation(apply(other, point)))
            problem.add(problem.context.laws.instance("probability_bounds", dist, abstract(point, neither)), 1)


def _on_larger_domains(atoms: list[Term], context: Context) -> Iterator[Form]:
    """Normal forms of the sums, over each of the other domains that contains their own."""
    sums = [atom for atom in atoms if atom.op == "sum"]
    domains = list(dict.fromkeys(atom.args[0] for atom in sums))[:4]
    for small, large in permutations(domains, 2):
        worthwhile = small.type is large.type and small.op != "universe" and not small.op == large.op == "range"
        if worthwhile and context.prove(subset(small, large)):
            for atom in [each for each in sums if each.args[0] is small][:4]:
                if equation := extended(atom, large, context):
                    yield continued(atom, [equation], equation.claim.args[1], context)
