"""States what a polynomial in integers is at each remainder of its variables, where it is divided and rounded."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import lcm, prod
from typing import TYPE_CHECKING

from verifier.automation.algebra import atoms_of, gap, is_comparison, polynomial, replaced, surface, term_of
from verifier.automation.equations import put_in
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, divide, equal
from verifier.logic.terms import Term, make, number, variable
from verifier.logic.types import INT

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_INSTANCES = 40  # for one rounded polynomial
LONGEST_CYCLE = 60  # of the remainders of powers
MOST_TRIED = 5000  # cases, to see whether a modulus rules an equation out
_MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16)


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
        for part, among in _apart(polynomial(rounded.args[0]), factors):
            _at_each_remainder(term_of(part), among, modulus, problem)
        alone = atoms_of(polynomial(rounded.args[0])) if modulus > 1 and not factors else []
        for equation in equations if len(alone) == 1 else ():
            if any(len(monomial) > 1 and alone[0] in monomial for monomial in polynomial(equation)):
                _at_each_remainder(equation, list(alone), modulus, problem)


def _apart(poly: Polynomial, factors: list[Term]) -> Iterator[tuple[Polynomial, list[Term]]]:
    """Its parts that share no factor, each with its own. Their cases then add up, and are not multiplied."""
    groups = [[each] for each in factors]
    for monomial in poly:
        joined = [atom for group in groups if not set(group).isdisjoint(monomial) for atom in group]
        groups = [*(group for group in groups if set(group).isdisjoint(monomial)), *filter(None, [joined])]
    for group in groups:
        yield {monomial: c for monomial, c in poly.items() if not set(group).isdisjoint(monomial)}, group


def by_remainders(goal: Term, problem: Problem) -> Iterator[Theorem | None]:
    """Follows the remainders of powers round their cycles, and reads an equation modulo a number that rules it out."""
    before = len(problem.facts)
    equations = [gap(*each.args) for each in problem.young(1, "eq") if is_comparison(each)]
    for zero in problem.context.foremost(each for each in equations if _is_whole(each) and not _is_linear(each)):
        if modulus := next((each for each in _MODULI if not _has_root(zero, each)), None):
            problem.notice(make("floor", divide(term_of(zero), number(modulus))), 1)
            problem.saturate()
            add_remainders(problem)
    for _ in range(2):  # the remainder of an exponent may be that of another power
        for rounded in problem.young(3, "floor"):
            for power in dict.fromkeys(filter(None, map(_as_power, surface(rounded)))):
                problem.add_all(_round_the_cycle(power, modulus_of(rounded)[0], problem), 1)
        problem.saturate()
    if len(problem.facts) > before:
        yield problem.solve(goal, ["linear"])


def _as_power(atom: Term) -> Term | None:
    """The atom, if it is a fixed integer to a whole power."""
    power = atom.args[0] if atom.op == "floor" else atom
    is_fixed = power.op == "pow" and power.args[0].op == "num" and power.args[0].type is INT
    return power if is_fixed and (power.args[1].type is INT or _as_power(power.args[1])) else None


def _cycle(base: int, modulus: int) -> tuple[list[int], int]:
    """The remainders of the powers until one comes back, and the exponent at which that one first stood."""
    found = [1 % modulus]
    while (following := found[-1] * base % modulus) not in found and len(found) <= LONGEST_CYCLE:
        found.append(following)
    return (found, found.index(following)) if following in found else ([], 0)


def _round_the_cycle(power: Term, modulus: int, problem: Problem) -> Iterator[Theorem]:
    remainders, start = _cycle(int(power.args[0].data), modulus)
    a, m, n, t, k = (variable(f"{name}#c", INT) for name in "amntk")
    multiple = make("mul", m, make("floor", divide(make("pow", a, n), m)))
    wanted = equal(make("pow", a, n), make("add", multiple, unknown("remainder", INT)))
    exponent = power.args[1] if power.args[1].type is INT else make("floor", power.args[1])
    fixed = {a: power.args[0], m: number(modulus), n: exponent, k: number(len(remainders) - start)}
    for law in problem.context.laws.saying(wanted, make("le", t, n), make("lt", ZERO, k)) if modulus > 1 else ():
        yield from (rules.instantiate(law, fixed | {t: number(each)}, {}) for each in range(len(remainders)))


def _is_whole(poly: Polynomial) -> bool:
    are_integers = all(atom.type is INT or _as_power(atom) for atom in atoms_of(poly))
    return are_integers and all(each.denominator == 1 for each in poly.values())


def _is_linear(poly: Polynomial) -> bool:
    return all(len(monomial) <= 1 and not any(map(_as_power, monomial)) for monomial in poly)


def _has_root(zero: Polynomial, modulus: int) -> bool:
    """True also if there are too many cases to tell."""
    atoms = atoms_of(zero)
    powers = map(_as_power, atoms)
    options = [_cycle(int(each.args[0].data), modulus)[0] if each else range(modulus) for each in powers]
    cases = (dict(zip(atoms, values, strict=True)) for values in product(*options))
    values = (sum(c * prod(case[atom] for atom in m) for m, c in zero.items()) for case in cases)
    return prod(map(len, options)) > MOST_TRIED or any(value % modulus == 0 for value in values)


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
