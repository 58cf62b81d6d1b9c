"""States what a polynomial in integers is at each remainder of its variables, where it is divided and rounded."""

from __future__ import annotations

from math import lcm
from typing import TYPE_CHECKING

from verifier.automation.algebra import polynomial, replaced
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import divide, equal, fresh
from verifier.logic.terms import Term, abstract, make, number
from verifier.logic.types import INT

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_INSTANCES = 40  # for one rounded polynomial


def modulus_of(rounded: Term) -> tuple[int, list[Term]]:
    """For floor(p / m): m, and the integers that p multiplies together. None are listed if p is not whole."""
    expanded = polynomial(rounded.args[0])
    modulus = lcm(*(coefficient.denominator for coefficient in expanded.values()))
    is_whole = modulus > 1 and all(atom.type is INT for monomial in expanded for atom in monomial)
    return modulus, list(dict.fromkeys(atom for m in expanded if len(m) > 1 and is_whole for atom in m))


def residues(value: Term, modulus: int) -> list[Term]:
    multiple = make("mul", number(modulus), make("floor", divide(value, number(modulus))))
    return [make("add", multiple, number(each)) for each in range(modulus)]


def add_remainders(problem: Problem) -> None:
    """z3 knows that a product of integers is one, so it then sees the remainder of the whole."""
    for rounded in problem.young(2, "floor"):
        modulus, factors = modulus_of(rounded)
        forms = [rounded.args[0]]
        for factor in factors if modulus ** len(factors) <= MOST_INSTANCES else ():
            values = residues(factor, modulus)
            problem.notice(values[0], 2)
            facts = [_at(form, factor, value, problem) for form in forms for value in values]
            problem.facts.update({fact.claim: fact for fact in facts if fact})
            problem.substitutions.update(fact.claim for fact in facts if fact)
            forms = [replaced(form, {factor: value}) for form in forms for value in values]


def _at(form: Term, factor: Term, value: Term, problem: Problem) -> Theorem | None:
    """factor = value implies form = the form with that value"""
    blank, result = fresh(INT, form, value, name="v"), replaced(form, {factor: value})
    predicate = abstract(blank, equal(replaced(form, {factor: blank}), result))
    supposed = equal(factor, value)
    using = [rules.assume(supposed), rules.reflexivity(result)]
    same = problem.context.apply("equals_for_equals", predicate, factor, value, using=using)
    return same and rules.discharge(supposed, same)
