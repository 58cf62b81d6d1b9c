"""Asks the kernel's doors about the terms of a problem: rational identities, derivatives and numerical values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING

from verifier.automation.algebra import fingerprint, is_comparison, mentions, polynomial, surface
from verifier.automation.context import Context
from verifier.automation.rules.book import Book
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.compute_door import compute
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import ONE, apply, equal, fresh, minus
from verifier.logic.terms import Term, abstract, make, number
from verifier.logic.types import BOOL, INT, REAL, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

TRANSCENDENTAL = ("exp", "log", "sqrt", "cos", "arccos", "pi", "pow", "factorial", "binomial")
_LAWS = ("backward", "structural")  # the roles in which a rule may state a derivative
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
                problem.add_all(_about_slope(term.args[0], term.args[1], problem.context), problem.age[term])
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
        self._equate_vectors()

    def _equate_vectors(self) -> None:
        """Likewise for the vectors at which a function is called, as in f(x + 0 * v) and f(x)."""
        problem = self._problem
        alike: dict[object, dict[Term, None]] = {}
        for vector in (call.args[1] for call in problem.young(problem.reach, "app")):
            if vector.type.kind == "Fun" and is_number(vector.type.args[1]):
                entry = apply(vector, problem.context.new_point(vector.type.args[0]))
                alike.setdefault((vector.type, fingerprint(entry)), {})[vector] = None
        for pair in (pair for vectors in alike.values() for pair in pairwise(vectors) if self._is_new("equate", *pair)):
            problem.add(problem.context.without_references().law(equal(*pair)), problem.reach + 2)


def _about_slope(function: Term, point: Term, context: Context) -> Iterator[Theorem]:
    """The derivative on each branch. A definition that the chain rule cannot pass, and that has no law, is unfolded."""
    var = fresh(REAL, function)
    body, slope = apply(function, var), make("deriv", function, point)
    moving = [part for part in surface(body) if part.op == "defined" and mentions(part, var)]
    folded = [part for part in moving if not _moving_argument(part, var) or _moving_argument(body, var) is var]
    if folded and not any(context.laws.saying(equal(slope, unknown("slope", REAL)), role=role) for role in _LAWS):
        yield from (rules.unfold(make(op, function, point), folded[0].data) for op in ("deriv", "differentiable"))
    tests = sum(part.op == "ite" and mentions(part, var) for part in surface(body))
    for branches in () if folded else product((True, False), repeat=min(tests, MOST_BRANCHINGS)):
        with suppress(Refused):
            yield differentiated(function, point, branches)


def _moving_argument(term: Term, var: Term) -> Term | None:
    """Of a definition with just one argument that mentions the variable, if that is a real number."""
    places = [place for place, arg in enumerate(term.args) if mentions(arg, var)] if term.op == "defined" else []
    type_ = term.args[0].type if places else REAL
    for _ in range(1, places[0] if places else 0):
        type_ = type_.args[1]
    return term.args[places[0]] if len(places) == 1 and type_.args[0] is REAL and is_number(term.type) else None


def differentiated(function: Term, point: Term, branches: Sequence[bool] = ()) -> Theorem:
    """The door's derivative, with each definition treated as an unknown function. Raises Refused."""
    from verifier.kernel.sympy_door import derivative

    var, stand_ins = fresh(REAL, function, point), dict[Term, Term]()

    def hidden(term: Term) -> Term:
        if not term.args or term.op == "lam" or not mentions(term, var):
            return term
        if argument := _moving_argument(term, var):
            outer = abstract(var, make(term.op, *(var if arg is argument else arg for arg in term.args), of=term.data))
            name = stand_ins.setdefault(outer, fresh(outer.type, function, point, *stand_ins.values(), name="f"))
            return apply(name, hidden(argument))
        return make(term.op, *map(hidden, term.args), of=term.data)

    theorem = derivative(abstract(var, hidden(apply(function, var))), point, branches)
    return rules.instantiate(theorem, {name: outer for outer, name in stand_ins.items()}, {})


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
