"""Adds to a problem the normal forms of its sums and means, and the laws that lead from them to others."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from verifier.automation.algebra import (
    BINDERS,
    atoms_of,
    conjuncts,
    event_of,
    has_binder,
    is_certainty,
    is_independence,
    mentions,
    sample_size,
    surface,
)
from verifier.automation.context import Context
from verifier.automation.known_laws import add_known_laws
from verifier.automation.linearity import Form, continued, extended, normal
from verifier.automation.problem import Problem
from verifier.automation.series import add_series
from verifier.automation.swapping import swapped
from verifier.logic.forms import apply, negation, probability, subset
from verifier.logic.terms import Term, make

MOST_ATOMS = 8  # over one domain


def binder_atoms(problem: Problem) -> list[Term]:
    atoms = sorted(problem.young(1, *BINDERS), key=problem.age.__getitem__)
    return [atom for atom in atoms if _matters(atom, problem)]


def _matters(term: Term, problem: Problem) -> bool:
    """Under a binder, what does not mention the bound variable was dealt with outside."""
    context = problem.context
    is_new = not context.inside or problem.age[term] == 0 or mentions(term, context.points[-1])
    return problem.in_front(term) and (is_new or term in problem.bridged_to)


def add_forms(problem: Problem, rounds: int = 3) -> list[Term]:
    """Adds normal forms. Returns the atoms worth comparing."""
    context = problem.context
    bridged: set[Term] = set()
    for _ in range(2):
        bridged.update(binder_atoms(problem))
        _add_deep_instances(problem)
    written = context.foremost(binder_atoms(problem), 2 * MOST_ATOMS)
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
            # Each term may look at one draw only, or a fact may give the mean of each.
            if piece.op == "mean" and (sample_size(piece.args[0]) or _has_means_of_each(context)):
                pieces.update(dict.fromkeys(each for each in atoms_of(form.polynomial) if each.op in BINDERS))
    for piece in pieces:
        problem.pieces |= {piece} - bridged
        problem.bridged_to.add(piece)
        problem.notice(piece, 1)
    _add_deep_instances(problem)
    problem.saturate()
    for atom in context.foremost(binder_atoms(problem), 2 * MOST_ATOMS) if rounds > 1 else ():
        if atom not in bridged and atom not in pieces:  # a bridge has led somewhere new
            return add_forms(problem, rounds - 1)
    # An atom that is a multiple of one piece says nothing that the piece does not.
    whole = [atom for atom in written if atom.op == "prod" or len(normal(atom, context).polynomial) != 1]
    return list(dict.fromkeys([*(atom for atom in whole if problem.age[atom] == 0), *pieces, *whole]))


def _has_means_of_each(context: Context) -> bool:
    bodies = (fact.args[1].args[0] for fact in context.facts if fact.op == "forall" and fact.args[1].op == "lam")
    parts = (part for body in bodies for part in conjuncts(body) if not is_certainty(part))
    return any(side.op in ("mean", "law") for part in parts if part.op in ("eq", "le", "lt") for side in part.args)


def _add_deep_instances(problem: Problem) -> None:
    """Also brings in each sum over the other side of an equation between sets: z3 sees that the two are equal."""
    add_known_laws(problem, binder_atoms(problem))
    for atom in binder_atoms(problem):
        for formula in [
            each for each in problem.young(1, "eq") if atom.args[0] in each.args and problem.in_front(each)
        ]:
            other = formula.args[formula.args[0] is atom.args[0]]
            has_own_rules = atom.args[0].op == "defined" and other.op == "density"
            if other.type is atom.args[0].type and other.op != "empty" and not has_own_rules:
                problem.notice(make(atom.op, other, atom.args[1]), 1)
    add_series(problem, binder_atoms(problem))
    for fact in problem.forward.fire_deep(
        lambda term: is_independence(term) or (_matters(term, problem) and has_binder(term))
    ):
        problem.bridged_to.update(surface(fact.claim))
        problem.add(fact, 1)


def add_unions(problem: Problem) -> None:
    """Brings in the probability that neither of two events happens, which ties theirs to that of both."""
    events = [(atom.args[0], event) for atom in binder_atoms(problem) if (event := event_of(atom))]
    for (dist, one), (same, other) in combinations(problem.context.foremost(events), 2):
        if dist is same and one.type is other.type and len(events) <= 5 * problem.context.search.breadth:
            point = problem.context.new_point(one.type.args[0])
            neither = make("and", negation(apply(one, point)), negation(apply(other, point)))
            problem.notice(probability(point, dist, neither), 1)


def _on_larger_domains(atoms: list[Term], context: Context) -> Iterator[Form]:
    """Normal forms of the sums, over each of the other domains that contains their own."""
    sums = [atom for atom in atoms if atom.op == "sum"]
    domains = context.foremost(dict.fromkeys(atom.args[0] for atom in sums))
    for small, large in permutations(domains, 2):
        worthwhile = small.type is large.type and small.op != "universe" and not small.op == large.op == "range"
        if worthwhile and context.prove(subset(small, large)):
            for atom in context.foremost(each for each in sums if each.args[0] is small):
                if equation := extended(atom, large, context):
                    yield continued(atom, [equation], equation.claim.args[1], context)
