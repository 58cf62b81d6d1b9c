"""Multiplies known equations into the products that occur, so that linear arithmetic can finish."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from verifier.automation.algebra import gap, is_arithmetic, is_comparison, polynomial, product, surface
from verifier.kernel.polynomial import Monomial, is_indicator, times
from verifier.logic.forms import ONE
from verifier.logic.terms import Term, make
from verifier.logic.types import is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_SUBSTITUTIONS = 60


@cache
def equations(formula: Term) -> tuple[tuple[Term, Term], ...]:
    """The equations between one unknown and other terms that a formula concludes, whatever their conditions."""
    if formula.op in ("and", "implies"):
        return tuple(each for part in formula.args[formula.op == "implies" :] for each in equations(part))
    if formula.op == "eq" and is_comparison(formula):
        for unknown, value in (formula.args, formula.args[::-1]):
            if not is_arithmetic(unknown) and not is_indicator(unknown) and unknown not in surface(value):
                return ((unknown, value),)
    return ()


def substitute_equations(problem: Problem, goals: list[Term]) -> None:
    rules: dict[Term, list[Term]] = {}
    for formula in problem.facts:
        for unknown, value in equations(formula):
            if value not in rules.setdefault(unknown, []):
                rules[unknown].append(value)
    waiting = list(dict.fromkeys(_monomials([*goals, *problem.context.focus], problem)))
    seen = set(waiting)
    steps = 0
    for monomial in waiting:
        for left, right, rest in list(_rewrites(monomial, rules))[:2]:
            if steps == MOST_SUBSTITUTIONS:
                return
            steps += 1
            if rest and (fact := problem.context.laws.instance("multiply_equation", product(rest), left, right)):
                problem.facts[fact.claim] = fact
                problem.substitutions.add(fact.claim)
            new = [each for each in times({rest: 1}, polynomial(right)) if each not in seen]
            seen.update(new)
            waiting += new


def _monomials(formulas: list[Term], problem: Problem) -> Iterator[Monomial]:
    """Those of the goal first; then those inside the arguments of functions."""
    for term in [*(part for formula in formulas for part in surface(formula)), *problem.young(2, "exp", "log", "pow")]:
        if is_comparison(term):
            yield from gap(*term.args)
        elif term.op not in ("lam", "add", "mul"):
            yield from (monomial for arg in term.args if is_number(arg.type) for monomial in polynomial(arg))


def _rewrites(monomial: Monomial, rules: dict[Term, list[Term]]) -> Iterator[tuple[Term, Term, Monomial]]:
    for index, atom in enumerate(monomial):
        rest = monomial[:index] + monomial[index + 1 :]
        if atom.op == "inv" and atom.args[0] in rest:
            at = rest.index(atom.args[0])
            yield make("mul", atom.args[0], atom), ONE, rest[:at] + rest[at + 1 :]
            return
    for index, atom in enumerate(monomial):
        if atom in rules:
            yield from ((atom, value, monomial[:index] + monomial[index + 1 :]) for value in rules[atom])
            return
