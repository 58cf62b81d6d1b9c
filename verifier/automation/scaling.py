"""Multiplies and divides inequalities by the factors that stand in the goal, which z3 would have to guess."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import and_

from verifier.automation.algebra import gap, has_binder, is_comparison, product, quotient, term_of
from verifier.automation.context import Level
from verifier.automation.problem import Problem
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO
from verifier.logic.terms import Term, make


def by_scaling(goal: Term, problem: Problem) -> Iterator[Theorem | None]:
    if not is_comparison(goal) or not problem.is_nonlinear():
        return
    context = problem.context
    plain = context.remembered("plain", lambda: context.changed(focus=(), references=()))
    for fact, factor in [*_without_common_factor(goal, problem), *context.foremost(_multiples(goal, problem))]:
        law = context.laws.instance("multiply_inequality", factor, *fact.args)
        if law and law.claim not in problem.facts and (positive := plain.prove(make("le", ZERO, factor))):
            problem.add_all([positive, law], problem.reach + 2)
            problem.merged.append(law.claim)
            yield problem.solve(goal, ["linear"])


def _without_common_factor(goal: Term, problem: Problem) -> Iterator[tuple[Term, Term]]:
    """The goal divided by what all its terms share, if that much follows, and the divisor."""
    difference = gap(*goal.args)
    common = tuple(reduce(and_, map(Counter, difference or [()])).elements())
    if common and len(difference) > 1 and goal.op == "le":
        divided = make("le", ZERO, term_of(quotient(difference, common)))
        is_plainer = has_binder(goal) and not has_binder(divided)
        theorem = problem.solve(divided, ["linear"])
        if theorem := theorem or problem.context.prove(divided, Level.FULL if is_plainer else Level.GROUND):
            problem.add(theorem, problem.reach + 2)
            yield divided, product(common)


def _multiples(goal: Term, problem: Problem) -> list[tuple[Term, Term]]:
    """Each cited inequality with a factor that makes it cancel terms of the goal, or what another leaves of it."""
    wanted = gap(*goal.args)
    rests = [wanted]
    for cited in (gap(*each.args) for each in problem.cited):
        shared = next((m for m in cited if m and cited[m] * wanted.get(m, 0) > 0), None)
        rests += [plus(wanted, cited, -Fraction(wanted[shared]) / cited[shared])] if shared else []
    found: dict[tuple[Term, Term], float] = {}
    for fact in (each for each in problem.cited if each.op != "eq"):
        ours = gap(*fact.args)
        for rest in rests:
            for monomial in filter(None, ours):
                factor = plus({}, quotient(rest, monomial), 1 / Fraction(ours[monomial]))
                if any(factor) and max(factor.values()) > 0 and _is_apart(factor, ours):
                    cancelled = sum(rest.get(m) == c for m, c in times(factor, ours).items()) / len(factor)
                    found.setdefault((fact, term_of(factor)), cancelled + (fact in problem.context.focus) / 2)
    return sorted(found, key=found.__getitem__, reverse=True)


def _is_apart(factor: Polynomial, fact: Polynomial) -> bool:
    """Whether the factor has none of the fact's own terms, as it would if that term were squared."""
    return not any((atom,) in fact for monomial in factor for atom in monomial)
