"""The laws of exp, log, roots, powers, binomials and derivatives, at the arguments that occur."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations
from typing import TYPE_CHECKING

from verifier.automation.algebra import (
    PRIME,
    atoms_of,
    coefficient_of,
    fingerprint,
    polynomial,
    shifted,
    surface,
    term_of,
    whole_gap,
)
from verifier.automation.intervals import TRANSCENDENTAL, value_of
from verifier.kernel.polynomial import literal_power, plus
from verifier.kernel.rules import Refused
from verifier.logic.forms import ONE, ZERO, minus, negative
from verifier.logic.terms import Term, make, number
from verifier.logic.types import INT

if TYPE_CHECKING:
    from verifier.automation.triggers import Triggers

MONOTONE = {
    "exp": "exp_monotone",
    "log": "log_monotone",
    "sqrt": "sqrt_monotone",
    "inv": "reciprocal_monotone",
    "arccos": "arccos_monotone",
    "cos": "cos_decreasing",
}
MOST_ARGUMENTS = 6


def _has_hidden_sums(arguments: list[Term]) -> bool:
    """Whether one may be the sum of two others, for a reason that fingerprints cannot see."""
    return 2 <= len(arguments) <= 4 and any(part.op == "sum" for each in arguments for part in surface(each))


class Analysis:
    def __init__(self, triggers: Triggers) -> None:
        self.triggers = triggers
        self.problem = triggers.problem
        self.law = triggers.law

    def atoms(self, op: str) -> list[Term]:
        return sorted(self.problem.young(self.problem.reach, op), key=self.problem.age.__getitem__)[:MOST_ARGUMENTS]

    def age(self, *terms: Term) -> int:
        return max(self.problem.age[term] for term in terms) + 1

    def fire(self) -> None:
        for op, law in MONOTONE.items():
            for one, other in combinations(self.atoms(op), 2):
                if op != "inv" or self.problem.wide:
                    self.law(law, 3, *one.args, *other.args)
        self._roots()
        self._exponentials()
        self._logarithms()
        self._powers()
        if self.problem.wide:
            self._convexity()
        self._binomials()
        for term in self.problem.young(self.problem.reach, "deriv", "differentiable"):
            if term.args[0].op == "lam" and self.triggers.first_time("derivative", *term.args):
                from verifier.kernel.sympy_door import derivative  # sympy is slow to load

                with suppress(Refused):
                    self.problem.add(derivative(*term.args), self.problem.age[term])
        for term in self.problem.young(self.problem.reach + 1, *TRANSCENDENTAL):
            if not term.variables and literal_power(term) is None and self.triggers.first_time("enclose", term):
                self.problem.add(value_of(term, self.problem.context), 3)

    def _sums_among(self, arguments: list[Term]) -> list[tuple[Term, Term, Term]]:
        """The triples with a + b = c, where c may be 0."""
        by_print = {fingerprint(each): each for each in [ZERO, *arguments]}
        triples = []
        for a, b in combinations_with_replacement(arguments, 2):
            if fingerprint(a) and fingerprint(b) and (c := by_print.get((fingerprint(a) + fingerprint(b)) % PRIME)):
                self.triggers.equate(make("add", a, b), c, 3)
                triples.append((a, b, c))
        return triples

    def _roots(self) -> None:
        atoms = self.atoms("sqrt")
        for atom in atoms if len(atoms) > 1 and self.problem.wide else ():
            inner = atom.args[0]
            if inner.op == "inv" or (inner.op == "mul" and ONE not in inner.args):
                self.law("sqrt_product" if inner.op == "mul" else "sqrt_reciprocal", self.age(atom), *inner.args)

    def _exponentials(self) -> None:
        atoms = self.atoms("exp")
        arguments = [atom.args[0] for atom in atoms]
        for a, b, _ in self._sums_among(arguments):
            self.law("exp_add", 2, a, b)
        for atom in atoms:
            argument, age = atom.args[0], self.age(atom)
            self.law("exp_tangent", 3, argument)
            summands = [term_of({monomial: c}) for monomial, c in polynomial(argument).items()]
            if self.problem.wide and age == 1:
                self.law("log_exp", age + 1, argument)
                if 1 < len(summands) <= 3:
                    self.law("exp_add", age, summands[0], term_of(dict(list(polynomial(argument).items())[1:])))
                elif summands and next(iter(polynomial(argument).values())) < 0:
                    self.law("exp_add", age, argument, term_of(polynomial(negative(argument))))
            for logarithm in self.problem.young(0, "log") if age == 1 or self.problem.wide else ():
                self.law("exp_monotone", 3, argument, logarithm)
            if self.problem.wide and age == 1:
                self.law("exp_quadratic", 3, argument)
        written = [atom.args[0] for atom in atoms if self.age(atom) == 1]
        for a, b in combinations(written, 2) if _has_hidden_sums(written) or self.problem.wide else ():
            self.law("exp_add", 2, *((a, b) if len(written) > 2 else (b, minus(a, b))))

    def _logarithms(self) -> None:
        atoms = self.atoms("log")
        for atom in self.problem.young(self.problem.reach + 1, "log"):
            inner, age = atom.args[0], self.age(atom)
            self.law("log_tangent", 3, inner)
            name = {"mul": "log_product", "inv": "log_reciprocal", "exp": "log_exp", "sqrt": "log_sqrt"}.get(inner.op)
            if name and not (inner.op == "mul" and inner.args[0] is ONE):
                self.law(name, age - 1, *inner.args)
            elif name:
                self.law("log_monotone", age - 1, inner, inner.args[1])
            elif inner.op == "pow":
                self.law("log_power", age - 1, *inner.args)
        arguments = [atom.args[0] for atom in atoms]
        by_print = {fingerprint(each): each for each in [ONE, *arguments]}
        for a, b in combinations_with_replacement(arguments, 2):
            if ONE not in (a, b) and (c := by_print.get(fingerprint(a) * fingerprint(b) % PRIME)):
                self.triggers.equate(make("mul", a, b), c, 3)
                self.law("log_product", 2, a, b)
        if self.problem.wide and atoms:
            for a, b in permutations([atom.args[0] for atom in atoms if self.age(atom) == 1][:3], 2):
                self.law("log_difference", 2, a, b)

    def _convexity(self) -> None:
        """Tangents between the goal's exponentials, and chords where two weights add up to 1."""
        for one, other in permutations(self.problem.young(0, "exp")[:3], 2):
            self.law("exp_tangent_at", 3, *one.args, *other.args)
        for comparison in self.problem.young(0, "le", "lt"):
            for op, law, side in (("exp", "exp_convex", 1), ("log", "log_concave", 0)):
                expanded = polynomial(comparison.args[side])
                atoms = [atom for atom in atoms_of(expanded) if atom.op == op]
                weights = [coefficient_of(atom, expanded) for atom in atoms]
                if len(atoms) == 2 and sum(map(fingerprint, weights)) % PRIME == 1:
                    self.law(law, 1, *atoms[0].args, *atoms[1].args, weights[0])
                    self.triggers.equate(minus(ONE, weights[0]), weights[1], 2)

    def _powers(self) -> None:
        problem = self.problem
        for atom in problem.young(problem.reach + 1, "pow"):
            (base, exponent), age = atom.args, self.age(atom)
            if (power := literal_power(atom)) is not None:
                if power % 2 == 0 and power:
                    self.law(
                        "square_nonnegative", 3, make("pow", base, shifted(ZERO, power // 2)) if power > 2 else base
                    )
                continue
            self.law("power_sign", age + 1, base, exponent)
            if base.op != "num" or base.data <= 0:
                self.law("whole_power_sign", age + 1, base, exponent)
            halved = term_of(plus({}, polynomial(exponent), Fraction(1, 2)))
            if halved.type is INT and base.op != "num" and age == 1:
                self.law("whole_power_add", 3, base, halved, halved)
                self.law("square_nonnegative", 3, make("pow", base, halved))
            if exponent.op == "num" and exponent.type is INT and exponent.data < 0:
                self.law("whole_power_add", age, base, exponent, negative(exponent))
            if base.type is INT and problem.young(problem.reach, "floor"):
                self.law("whole_power_is_whole", age + 1, base, exponent)
            if problem.wide and age == 1:
                self.law("power_against_line", 3, base, exponent)
            if problem.wide and age <= 2 and (problem.young(0, "exp", "log", "sqrt") or exponent.type is not INT):
                self.law("real_power", age, base, exponent)
        atoms = [atom for atom in problem.young(problem.reach, "pow") if literal_power(atom) is None][:MOST_ARGUMENTS]
        for one, other in combinations(atoms, 2):
            for larger, root in ((one, other.args[0]), (other, one.args[0])):
                for degree in map(number, (2, 3, 4)) if root.op == "num" else ():
                    if make("pow", root, degree) is larger.args[0]:
                        self._power_law("of_power", root, degree, larger.args[1])
            if fingerprint(one.args[0]) == fingerprint(other.args[0]):
                self.law("power_monotone_in_exponent", 3, *one.args, other.args[1])
            elif fingerprint(one.args[1]) == fingerprint(other.args[1]):
                self.law("power_monotone_in_base", 3, one.args[0], *other.args)
                self.law("whole_power_monotone", 3, one.args[0], *other.args)
                self._power_law("product", one.args[0], *other.args)
        for base in dict.fromkeys(atom.args[0] for atom in atoms):
            self._same_base(base, [atom.args[1] for atom in atoms if atom.args[0] is base])
        for atom in atoms:
            base, exponent = atom.args
            if base.op == "mul":
                self._power_law("product", *base.args, exponent)
            elif base.op == "inv" or (base.op == "num" and base.data.numerator == 1 and len(atoms) > 1):
                self._power_law("product", base, base.args[0] if base.args else make("inv", base), exponent)
            elif base.op == "pow":
                self._power_law("of_power", *base.args, exponent)
            elif base.op == "sqrt":
                self.law("sqrt_power", self.age(atom) - 1, *base.args, exponent)
            elif base.op == "exp":
                self.law("real_power", self.age(atom) - 1, base, exponent)

    def _power_law(self, name: str, *args: Term) -> None:
        self.law(f"power_{name}", 2, *args)
        if args[0].op != "num" or args[0].data <= 0 or name == "product":
            self.law(f"whole_power_{name}", 2, *args)

    def _same_base(self, base: Term, exponents: list[Term]) -> None:
        """Takes the fixed part out of each exponent, and relates what is left."""
        moving: dict[Term, None] = {}
        for exponent in exponents:
            fixed = polynomial(exponent).get((), 0)
            rest = term_of({monomial: c for monomial, c in polynomial(exponent).items() if monomial})
            moving[rest] = None
            if fixed and rest is not ZERO:
                self._power_law("add", base, rest, term_of({(): fixed}))
        for a, b, _ in self._sums_among(list(moving)):
            self._power_law("add", base, a, b)
        for a, b in combinations(moving, 2) if _has_hidden_sums(list(moving)) else ():
            self._power_law("add", base, *((a, b) if len(moving) > 2 else (b, minus(a, b))))
        for one, other in permutations(moving, 2) if self.problem.wide or len(moving) == 2 else ():
            difference = term_of(polynomial(make("add", one, negative(other))))
            if len(polynomial(difference)) < len(polynomial(one)):
                self._power_law("add", base, other, difference)

    def _binomials(self) -> None:
        for one, other in permutations(self.atoms("binomial"), 2):
            (n, k), (m, j) = one.args, other.args
            if whole_gap(m, n) == 1 and whole_gap(j, k) in (0, 1):
                self.law("binomial_pascal", 2, m, k)
                self.law("binomial_absorption", 2, n, k)
            elif whole_gap(m, n) == 0 and whole_gap(make("add", k, j), n) == 0:
                self.law("binomial_symmetric", 2, n, k)
        factorials = self.atoms("factorial")
        for one, other in permutations(factorials, 2):
            if whole_gap(other.args[0], one.args[0]) in (1, 2):
                self.law("factorial_recursion", 2, shifted(one.args[0], -1))
                self.law("factorial_recursion", 2, other.args[0])
        for atom in self.atoms("binomial") if factorials else ():
            self.law("binomial_factorials", 2, *atom.args)
