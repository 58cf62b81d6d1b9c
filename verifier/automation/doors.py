"""Asks the kernel's doors about the terms of a problem: rational identities, derivatives and numerical values."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING

from verifier.automation.algebra import fingerprint, is_comparison, polynomial, surface
from verifier.automation.context import Context
from verifier.automation.rules.book import Book
from verifier.kernel.compute_door import compute
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import ONE, equal, minus
from verifier.logic.terms import Term, number, subterms
from verifier.logic.types import BOOL, INT, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

TRANSCENDENTAL = ("exp", "log", "sqrt", "cos", "arccos", "pi", "pow", "factorial", "binomial")
MOST_BRANCHINGS = 3  # in a function that is differentiated
ROUGH, FINE = 24, 4000  # bits. Long numerals slow non-linear arithmetic, so most facts are rough


class Doors:
    """sympy and flint are slow to load, so each is imported at its first use."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._done: set[object] = set()

    def _is_new(self, *key: object) -> bool:
        new = key not in self._done
        self._done.add(key)
        return new

    def fire(self) -> None:
        problem = self._problem
        for term in problem.young(problem.reach, "deriv", "differentiable"):
            if term.args[0].op == "lam" and self._is_new(*term.args):
                from verifier.kernel.sympy_door import derivative

                tests = sum(part.op == "ite" and bool(part.loose) for part in subterms(term.args[0]))
                for branches in product((True, False), repeat=min(tests, MOST_BRANCHINGS)):
                    with suppress(Refused):
                        problem.add(derivative(term.args[0], term.args[1], branches), problem.age[term])
        for term in problem.young(problem.reach + 1, *TRANSCENDENTAL):
            if not term.variables and literal_power(term) is None and self._is_new(term) and not self.compute(term):
                problem.add(_value_of(term, problem.context), 3)

    def compute(self, term: Term) -> bool:
        """States the exact value of a term without variables, if it has one that can be worked out."""
        is_plain = not term.variables and (term.type is BOOL or is_number(term.type))
        theorem = computed(term, self._problem.context.laws.book) if is_plain else None
        if theorem:
            self._problem.facts[theorem.claim] = theorem
        return bool(theorem)

    def equate(self, left: Term, right: Term, age: int) -> None:
        """States that two terms with one fingerprint are equal, unless multiplying out already shows it."""
        divides = any(part.op == "inv" for part in (*surface(left), *surface(right)))
        if divides and polynomial(left) != polynomial(right) and self._is_new("equate", left, right):
            from verifier.kernel.sympy_door import identity

            with suppress(Refused):
                self._problem.add(identity(left, right), age)

    def equate_sides(self) -> None:
        """Finds rational identities among the sides of comparisons and the arguments of functions."""
        problem = self._problem
        alike: dict[int, dict[Term, None]] = {}
        for term, age in list(problem.age.items()):
            holds_numbers = is_comparison(term) or (term.type is not BOOL and term.op not in ("add", "mul", "lam"))
            restates_a_law = age > 0 and term.op == "eq" and ONE in term.args  # x * (1 / x) = 1 is not worth sympy
            if age <= problem.reach and holds_numbers and not restates_a_law:
                for side in term.args:
                    if is_number(side.type):
                        alike.setdefault(fingerprint(side), {})[side] = None
        for sides in alike.values():
            for left, right in pairwise(sides):
                self.equate(left, right, problem.reach + 1)


@cache
def computed(term: Term, book: Book) -> Theorem | None:
    try:
        return compute(term, book.equations(term))
    except Refused:
        return None


def _enclosure(term: Term, bits: int) -> Theorem | None:
    from verifier.kernel.number_door import enclose

    try:
        return enclose(term, bits)
    except Refused:
        return None


def _value_of(term: Term, context: Context) -> Theorem | None:
    """Bounds on the term; its exact value, if it is an integer."""
    enclosure = _enclosure(term, FINE if term.type is INT else ROUGH)
    if not enclosure or term.type is not INT:
        return enclosure
    low = enclosure.claim.args[0].args[0]
    return context.follows([enclosure], equal(term, number(round(low.data))))


def by_intervals(comparison: Term, context: Context) -> Theorem | None:
    if not any(part.op in TRANSCENDENTAL for part in surface(comparison)):
        return None
    from verifier.kernel.number_door import positive

    with suppress(Refused):
        return context.follows([positive(minus(comparison.args[1], comparison.args[0]), FINE)], comparison)
    return None
