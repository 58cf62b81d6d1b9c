"""States what a polynomial in integers is at each remainder of its variables, where it is divided and rounded."""

from __future__ import annotations

from math import lcm
from typing import TYPE_CHECKING

from verifier.automation.algebra import atoms_of, gap, polynomial, replaced, term_of
from verifier.automation.equations import put_in
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.polynomial import plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import divide, equal
from verifier.logic.terms import Term, make, number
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
    equations = [term_of(gap(*each.args)) for each in problem.young(1, "eq") if each.args[0].type is INT]
    for rounded in problem.young(2, "floor"):
        modulus, factors = modulus_of(rounded)
        problem.add(_whole_part(rounded, problem), problem.reach + 2)
        _at_each_remainder(rounded.args[0], factors, modulus, problem)
        alone = atoms_of(polynomial(rounded.args[0])) if modulus > 1 and not factors else []
        for equation in equations if len(alone) == 1 else ():
            if any(len(monomial) > 1 and alone[0] in monomial for monomial in polynomial(equation)):
                _at_each_remainder(equation, list(alone), modulus, problem)


def _whole_part(rounded: Term, problem: Problem) -> Theorem | None:
    """Takes the monomials that are integers out of the floor."""
    expanded = polynomial(rounded.args[0])
    whole = {m: c for m, c in expanded.items() if len(m) > 1 and c.denominator == 1 and term_of({m: c}).type is INT}
    split = make("floor", make("add", term_of(plus(expanded, whole, -1)), term_of(whole)))
    return problem.context.law(equal(split, unknown("value", INT))) if whole else None


def _at_each_remainder(form: Term, factors: list[Term], modulus: int, problem: Problem) -> None:
    forms = [form]
    for factor in factors if modulus ** len(factors) <= MOST_INSTANCES else ():
        values = residues(factor, modulus)
        problem.notice(values[0], 2)
        facts = [_at(each, factor, value, problem) for each in forms for value in values]
        problem.facts.update({fact.claim: fact for fact in facts if fact})
        problem.substitutions.update(fact.claim for fact in facts if fact)
        forms = [replaced(each, {factor: value}) for each in forms for value in values]


def _at(form: Term, factor: Term, value: Term, problem: Problem) -> Theorem | None:
    """factor = value implies form = the form with that value"""
    same = put_in(form, rules.assume(equal(factor, value)), problem.context)
    return same and rules.discharge(equal(factor, value), same)
