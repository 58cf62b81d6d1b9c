"""What the values of its integrals do for a goal."""

from collections.abc import Iterator, Sequence
from itertools import product

from verifier.automation.algebra import (
    INTEGRABLE,
    INTEGRAL,
    atoms_of,
    coefficient_of,
    gap,
    is_comparison,
    label,
    surface,
)
from verifier.automation.context import Context, Level
from verifier.automation.integration.values import Integrator, evaluated, value_in
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import by_rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, equal
from verifier.logic.terms import Term, make
from verifier.logic.types import REAL

OLDEST = 2  # the age of an integral that a mean was rewritten to


def has_integrals(problem: Problem) -> bool:
    return bool(problem.young(1, INTEGRAL, INTEGRABLE))


def by_integration(goal: Term, problem: Problem) -> Iterator[Theorem | None]:
    """Adds the value of each integral to the problem, the goal's own first. Then compares the integrands."""
    context = problem.context.without_references()
    for age in (0, OLDEST):
        atoms = [each for each in problem.young(age, INTEGRAL, INTEGRABLE) if each not in context.facts]
        found = [theorem for atom in atoms if (theorem := evaluated(atom, context, atoms))]
        if new := [theorem for theorem in found if theorem.claim.args[1] not in problem.facts]:
            problem.add_all(new, 0)
            problem.merged += [theorem.claim.args[1] for theorem in new]
            problem.saturate()
            yield from problem.attempts(goal)
            problem.equate_sides()
            problem.add_all(_equal_arguments(goal, list(map(value_in, new)), context), 0)
            yield from problem.attempts(goal)
    if label(goal) == INTEGRABLE and not context.inwards:  # the late rules lead back to one another
        yield by_rules(goal, context.changed(inwards=True), late=True)
    yield _merged(goal, context) if is_comparison(goal) else None


def _equal_arguments(goal: Term, values: Sequence[Term], context: Context) -> Iterator[Theorem | None]:
    """A table spells erf(t / sqrt(2)) in its own way, and the arguments may need roots to be seen equal."""
    ours, theirs = (
        [part for term in terms for part in surface(term) if part.op == "defined" and part.args[-1].type is REAL]
        for terms in (values, [goal])
    )
    pairs = [(a, b) for a, b in product(ours, theirs) if a.args[:-1] == b.args[:-1] and a is not b]
    for a, b in context.foremost(pairs):
        same = context.prove(equal(a.args[-1], b.args[-1]), Level.BINDERS)
        yield same and context.follows([same], equal(a, b))


def _merged(goal: Term, context: Context) -> Theorem | None:
    """For a linear relation between several integrals over one set, which holds between their integrands."""
    difference = gap(*goal.args)
    integrals = [atom for atom in atoms_of(difference) if label(atom) == INTEGRAL]
    is_linear = all(sum(map(monomial.count, integrals)) == 1 for monomial in difference)
    if not is_linear or len(integrals) < 2 or len({each.args[1] for each in integrals}) > 1:
        return None
    domain, integrator = integrals[0].args[1], Integrator.like(integrals[0], context, integrals)
    multiples = [(coefficient_of(each, difference), each.args[2]) for each in integrals]
    if not integrator or not (combined := integrator.combined(domain, multiples)):
        return None
    whole = combined.claim.args[1].args[0]
    if goal.op == "eq":
        sign = integrator.vanishing(domain, whole.args[2])
    else:
        sign = by_rules(make(goal.op, ZERO, whole), context.knowing([combined]), late=False)
    return sign and context.knowing([combined, sign], in_focus=True).prove(goal)
