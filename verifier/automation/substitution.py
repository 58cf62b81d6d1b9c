"""Multiplies known equations into the products that occur, so that linear arithmetic can finish."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from verifier.automation.algebra import (
    conjuncts,
    fingerprint,
    gap,
    is_arithmetic,
    is_comparison,
    polynomial,
    product,
    quotient,
    replaced,
    surface,
)
from verifier.automation.quantifiers import concluded
from verifier.kernel.polynomial import Monomial, is_indicator, times
from verifier.logic.forms import ONE, equal, minus
from verifier.logic.terms import Term, make
from verifier.logic.types import INT, fits, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_SUBSTITUTIONS = 60
LONGEST_ROUTE = 3
_CURVED = ("exp", "log", "sqrt", "pow")


@cache
def equations(formula: Term) -> tuple[tuple[Term, Term], ...]:
    """The equations between one unknown and other terms that a formula concludes, whatever their conditions."""
    solved = (_solved_for_an_unknown(each) for each in concluded(formula) if each.op == "eq")
    return tuple(filter(None, solved))


def _solved_for_an_unknown(equation: Term) -> tuple[Term, Term] | None:
    for side, value in (equation.args, equation.args[::-1]):
        unknown = side.args[1] if _is_over_a_multiple(side) else side
        if not is_arithmetic(unknown) and not is_indicator(unknown) and unknown not in surface(value):
            return unknown, value
    return None


def _is_over_a_multiple(term: Term) -> bool:
    """As 1 / (2 * x) is."""
    below = term.args[1].args[0] if term.op == "mul" and term.args[0] is ONE and term.args[1].op == "inv" else ONE
    return below.op == "mul" and below.args[0].op == "num"


@cache
def _bounds(formula: Term) -> tuple[tuple[Term, Term, Term], ...]:
    """Likewise the inequalities between a function's value and something simpler: the value, then the two sides."""
    sides = (each.args for each in concluded(formula) if each.op == "le")
    return tuple(
        (side, low, high)
        for low, high in sides
        for side in (low, high)
        if side.op in _CURVED and not is_arithmetic(side)
    )


@cache
def _special_cases(formula: Term) -> frozenset[tuple[Term, Term]]:
    """Those of its equations that hold only at a special value, as x^n = 1 does at n = 0."""
    if formula.op == "implies" and _is_special(next(conjuncts(formula.args[0]))):
        return frozenset(equations(formula))
    parts = formula.args[formula.op == "implies" :] if formula.op in ("and", "implies") else ()
    return frozenset().union(*map(_special_cases, parts))


def _is_special(condition: Term) -> bool:
    if condition.op == "or":
        return all(map(_is_special, condition.args))
    is_empty_range = condition.op == "lt" and condition.args[1].op == "num" and condition.args[0].type is INT
    return is_empty_range or (condition.op == "eq" and condition.args[1].op == "num")


def _by_unknown(problem: Problem) -> dict[int, list[Term]]:
    """The values that the facts give to each unknown, by its fingerprint. Special cases come last."""
    stated = [(each in _special_cases(formula), each) for formula in problem.facts for each in equations(formula)]
    rules: dict[int, list[Term]] = {}
    for _, (unknown, value) in sorted(stated, key=lambda each: each[0]):
        if value not in rules.setdefault(fingerprint(unknown), []):
            rules[fingerprint(unknown)].append(value)
    return rules


def _products(problem: Problem) -> Iterator[tuple[Monomial, Term]]:
    """The facts in scope that give a value to a product of unknowns."""
    for formula in (each for each in problem.context.facts if each in problem.facts):
        for side, value in (formula.args, formula.args[::-1]) if formula.op == "eq" and is_comparison(formula) else ():
            if list(polynomial(side).values()) == [1] and len(monomial := next(iter(polynomial(side)))) > 1:
                yield monomial, value


def substitute_equations(problem: Problem, goals: list[Term]) -> None:
    rules, laws = _by_unknown(problem), problem.context.laws
    waiting = list(dict.fromkeys(_monomials([*goals, *problem.context.focus], problem)))
    seen = set(waiting)

    def multiply(law: str, rest: Monomial, left: Term, right: Term) -> None:
        if rest and (fact := laws.instance(law, product(rest), left, right)):
            problem.facts[fact.claim] = fact
            problem.substitutions.add(fact.claim)
        new = [each for side in (left, right) for each in times({rest: 1}, polynomial(side)) if each not in seen]
        seen.update(new)
        waiting.extend(new)

    scaled = [
        monomial for goal in goals if goal.op in ("le", "lt") for monomial in gap(*goal.args) if len(monomial) == 2
    ]
    for value, low, high in [each for formula in problem.facts for each in _bounds(formula)] if scaled else ():
        for monomial in [each for each in scaled if value in each]:
            multiply("multiply_inequality", (monomial[monomial[0] is value],), low, high)
    for divisor, value in _products(problem):
        for rest in quotient(dict.fromkeys(waiting, 1), divisor):
            multiply("multiply_equation", rest, product(divisor), value)
    rewrites = (each for monomial in waiting for each in islice(_rewrites(monomial, rules), 2))
    for left, right, rest in islice(rewrites, MOST_SUBSTITUTIONS):
        multiply("multiply_equation", rest, left, right)


def route_to_identity(goal: Term, problem: Problem) -> list[Term] | None:
    """Equations that the problem may imply, and after which the sides of the goal are the same rational function."""
    rules, alike = _by_unknown(problem), dict[int, Term]()
    routes: list[tuple[Term, list[Term]]] = [(minus(*goal.args), [])]
    for difference, route in islice(routes, MOST_SUBSTITUTIONS):
        atoms = [part for part in _factors(difference) if not is_indicator(part)]
        if not fingerprint(difference):
            twins = [
                equal(atom, first) for atom in atoms if (first := alike.setdefault(fingerprint(atom), atom)) is not atom
            ]
            return [*route, *twins]
        used = {each.args[0] for each in route}
        for atom in [each for each in atoms if each not in used and len(route) < LONGEST_ROUTE]:
            values = [value for value in rules.get(fingerprint(atom), ()) if fits(value.type, atom.type)]
            routes += [(replaced(difference, {atom: value}), [*route, equal(atom, value)]) for value in values]
    return None


@cache
def _factors(term: Term) -> tuple[Term, ...]:
    """The unknowns of a term as a rational function."""
    if is_arithmetic(term) or term.op == "inv":
        return tuple(dict.fromkeys(each for arg in term.args for each in _factors(arg)))
    return (term,)


def _monomials(formulas: list[Term], problem: Problem) -> Iterator[Monomial]:
    """Those of the goal first; then those inside the arguments of functions."""
    for term in [*(part for formula in formulas for part in surface(formula)), *problem.young(2, "exp", "log", "pow")]:
        if is_comparison(term):
            yield from gap(*term.args)
        elif term.op not in ("lam", "add", "mul"):
            yield from (monomial for arg in term.args if is_number(arg.type) for monomial in polynomial(arg))


def _rewrites(monomial: Monomial, rules: dict[int, list[Term]]) -> Iterator[tuple[Term, Term, Monomial]]:
    for index, atom in enumerate(monomial):
        rest = monomial[:index] + monomial[index + 1 :]
        if atom.op == "inv" and atom.args[0] in rest:
            at = rest.index(atom.args[0])
            yield make("mul", atom.args[0], atom), ONE, rest[:at] + rest[at + 1 :]
            return
    for index, atom in sorted(enumerate(monomial), key=lambda each: each[1].op != "inv"):  # 1 / (2 * x) first
        if fingerprint(atom) in rules:
            yield from ((atom, value, monomial[:index] + monomial[index + 1 :]) for value in rules[fingerprint(atom)])
            return
