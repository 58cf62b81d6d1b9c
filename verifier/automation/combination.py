"""Adds up multiples of known equations, to get an equation or the witness of one, such as a quotient.

This settles most of what is routine about divisibility, congruences and coprime numbers.
"""

from collections.abc import Iterator, Sequence

from verifier.automation.algebra import atoms_of, gap, is_comparison, mentions, quotient, term_of
from verifier.automation.context import Context
from verifier.automation.elimination import cofactors
from verifier.automation.problem import Problem
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, apply, fresh, universe
from verifier.logic.terms import Term
from verifier.logic.types import INT, is_number

MOST_EQUATIONS = 16


def by_combination(goal: Term, problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    wanted = [goal] if goal.op == "eq" and is_comparison(goal) and problem.is_nonlinear() else []
    denials = [each for each in problem.young(2, "forall") if problem.instances.is_usable(each) and _denied(each)]
    if not wanted and not denials:
        return
    stated = [each for each in problem.young(3, "eq") if is_comparison(each) and each is not goal]
    known = problem.implied(stated)
    zeros = [gap(*each.args) for each in sorted(known, key=problem.age.__getitem__)]
    for claim in [*wanted, *context.foremost(sorted(denials, key=problem.age.__getitem__))]:
        unknowns, difference = _denied(claim) or ([], gap(*claim.args))
        slopes = [quotient(difference, (each,)) for each in unknowns]
        rest = {monomial: -c for monomial, c in difference.items() if set(unknowns).isdisjoint(monomial)}
        related = _related([rest, *slopes], zeros)[: MOST_EQUATIONS * context.search.breadth]
        whole = len(unknowns) if any(each.type is INT for each in unknowns) else 0
        if rest and (factors := cofactors(rest, [*slopes, *related], whole, context.spend)):
            witnesses = _at(claim, list(map(term_of, factors[: len(slopes)])))
            for fact in [*witnesses, *_multiples(factors[len(slopes) :], related, context)]:
                problem.facts[fact.claim] = fact
            yield problem.solve(goal, ["linear"])


def _denied(formula: Term) -> tuple[list[Term], Polynomial] | None:
    """For `forall x, y: not (a * x + b * y = c)`: the variables, and the difference of the sides."""
    unknowns: list[Term] = []
    while formula.op == "forall" and is_number(type_ := formula.args[1].type.args[0]):
        if formula.args[0] is not universe(type_):
            return None
        unknowns.append(fresh(type_, formula, *unknowns))
        formula = apply(formula.args[1], unknowns[-1])
        while formula.op == "not" and formula.args[0].op == "not":
            formula = formula.args[0].args[0]
    if not unknowns or formula.op != "not" or formula.args[0].op != "eq" or not is_comparison(formula.args[0]):
        return None
    difference = gap(*formula.args[0].args)
    moving = [[atom for atom in m if any(mentions(atom, each) for each in unknowns)] for m in difference]
    is_linear = all(len(atoms) <= 1 and set(atoms) <= set(unknowns) for atoms in moving)
    return (unknowns, difference) if is_linear and set(unknowns) <= set(atoms_of(difference)) else None


def _related(wanted: Sequence[Polynomial], zeros: Sequence[Polynomial]) -> list[Polynomial]:
    """Those linked to what is wanted by shared atoms, the nearest first, and of two multiples only one."""
    atoms, found = {atom for each in wanted for atom in atoms_of(each)}, list[Polynomial]()
    while new := [each for each in zeros if each not in found and not atoms.isdisjoint(atoms_of(each))]:
        found += new
        atoms.update(atom for each in new for atom in atoms_of(each))
    return [each for place, each in enumerate(found) if all(plus(each, it) and each != it for it in found[:place])]


def _at(universal: Term, values: Sequence[Term]) -> Iterator[Theorem]:
    for value in values:
        yield rules.specialise(universal, value)
        universal = apply(universal.args[1], value)
        while universal.op == "not":
            universal = universal.args[0]


def _multiples(factors: Sequence[Polynomial], zeros: Sequence[Polynomial], context: Context) -> list[Theorem]:
    pairs = [(term_of(factor), term_of(zero)) for factor, zero in zip(factors, zeros, strict=True) if factor]
    return list(filter(None, (context.laws.instance("multiply_equation", *pair, ZERO) for pair in pairs)))
