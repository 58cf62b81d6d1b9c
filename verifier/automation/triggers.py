"""The laws that a term calls for as soon as it occurs."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING

from verifier.automation.algebra import (
    BINDERS,
    event_of,
    fingerprint,
    is_card,
    is_comparison,
    is_probability,
    polynomial,
    shifted,
    surface,
    whole_gap,
)
from verifier.automation.analysis import Analysis
from verifier.automation.defining_laws import on_term
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Refused
from verifier.logic.forms import ONE, absolute, universe
from verifier.logic.terms import Term, make
from verifier.logic.types import BOOL, fits, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

# operator -> the laws whose `given`s are that operator's arguments
AT_ARGUMENTS = {
    "inv": ("reciprocal", "reciprocal_sign"),
    "floor": ("floor_bounds",),
    "exp": ("exp_positive", "exp_sign"),
    "log": ("log_inverse", "log_sign"),
    "sqrt": ("sqrt_square",),
    "cos": ("cos_bounds",),
    "arccos": ("arccos_inverse",),
    "factorial": ("factorial_positive",),
    "binomial": ("binomial_edges",),
    "len": ("length_nonnegative",),
    "seq": ("sequence_entries",),
    "max": ("max_attained",),
    "volume": ("simplex_volume", "simplex_volume_positive"),
}
# every operator that `Triggers._on` heeds
CALLING = (*AT_ARGUMENTS, *BINDERS, "eq", "le", "lt", "ite", "finite", "recursion", "sup", "filter", "forall")
EQUALITY = {"Set": "set_equality", "Fun": "function_equality", "Pair": "pair_equality", "Seq": "sequence_equality"}
LONGEST_WRITTEN_OUT = 12
LONGEST_CLOSED = 120  # when every term is a number


def _some_member(domain: Term) -> Term | None:
    """A guess, from the form of the set."""
    op, args, element = domain.op, domain.args, domain.type.args[0]
    if op in ("single", "range"):
        return args[0]
    if op in ("universe", "subsets"):
        return make("default", of=element) if op == "universe" else make("empty", of=element.args[0])
    inner = _some_member(args[0]) if op in ("image", "union", "filter") else None
    return make("app", args[1], inner) if inner and op == "image" else inner


class Triggers:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.context = problem.context
        self.done: set[object] = set()
        self.analysis = Analysis(self)

    def first_time(self, *key: object) -> bool:
        new = key not in self.done
        self.done.add(key)
        return new

    def law(self, name: str, age: int, *args: Term) -> None:
        if self.first_time(name, *args):
            self.problem.add(self.context.laws.instance(name, *args), age)

    def fire(self) -> None:
        problem = self.problem
        for term, age in [(term, problem.age[term]) for term in problem.young(problem.reach + 1, *CALLING)]:
            if self.first_time(term):
                self._on(term, age)
        self._ranges("sum")
        self._ranges("prod")
        self._counts()
        self._branches()
        self._opposites()
        self.analysis.fire()

    def _on(self, term: Term, age: int) -> None:
        op, args = term.op, term.args
        on_term(self, term, age)
        for name in AT_ARGUMENTS.get(op, ()):
            self.law(name, age if op in ("seq", "max") else age + 1, *args)
        if op == "eq" and args[0].type.kind in EQUALITY and args[0] is not args[1]:
            self.law(EQUALITY[args[0].type.kind], age, *args)
            for one, other in (args, args[::-1]):
                if other.op == "empty":
                    self.law("card_zero", age + 1, one)
                    if witness := _some_member(one):
                        self.law("not_empty", age, one, witness)
        elif op == "inv" and args[0].op == "mul":
            self.law("reciprocal_product", age, *args[0].args)
        elif op == "inv" and literal_power(args[0]) == 2:
            self.law("reciprocal_product", age, args[0].args[0], args[0].args[0])
        elif op == "ite" and args[1].op == "mul" and args[1].args[0].op != "num" and term is absolute(args[1]):
            self.law("abs_product", age + 1, *args[1].args)
        elif op == "finite":
            context = self.context.without_references()
            self.problem.add((context if age <= 1 else context.by_form_alone()).prove(term), age + 1)
            if args[0].op == "union" and args[0].args[1].op == "single":
                self.law("finite_insert", age + 1, args[0].args[0], *args[0].args[1].args)
        elif op == "mean" and term.args[1].op == "lam":
            body = args[1].args[0]
            if not body.loose:
                self.law("mean_constant", age + 1, args[0], body)
            elif event := event_of(term):
                self.law("probability_bounds", age + 1, args[0], event)
        elif op in ("sum", "prod") and args[0].op in ("empty", "single"):
            self.law(f"{op}_{args[0].op}", age, *(args[0].args or args[:1]), args[1])
        elif op in ("sum", "prod") and args[0].op == "union" and args[0].args[1].op == "single":
            self.law(f"{op}_insert", age, args[0].args[0], *args[0].args[1].args, args[1])

    def _ranges(self, op: str) -> None:
        """Takes terms off the ends of a range when it is short, or when that gives another range that occurs."""
        atoms = [each for each in self.problem.young(self.problem.reach + 1, op) if each.args[0].op == "range"]
        ends = [each.args[0].args for each in atoms if not is_card(each) and self.problem.age[each] <= 1]
        for atom in atoms:
            (low, high), body, age = atom.args[0].args, atom.args[1], self.problem.age[atom]
            if is_card(atom):
                continue
            self.law(f"{op}_over_nothing", age + 1, low, high, body)
            length = whole_gap(low, high)
            short = length is not None and 0 <= length <= (LONGEST_WRITTEN_OUT if atom.variables else LONGEST_CLOSED)
            if short:
                self._written_out(op, low, high, body, age, length or 0)
            elif steps := [gap for _, end in ends if (gap := whole_gap(end, high) or 0) in (1, 2, 3)]:
                self._written_out(op, low, high, body, age + (age > 0), max(steps) - 1)
            if not short and any(whole_gap(low, start) in (1, 2, 3) for start, _ in ends):
                self.law(f"{op}_first", age + (age > 0), low, high, body)

    def _written_out(self, op: str, low: Term, high: Term, body: Term, age: int, length: int) -> None:
        for taken in range(length + 1):
            end = shifted(high, -taken) if taken else high
            if not self.first_time("written out", op, low, end, body) and length > 2:
                return
            self.law(f"{op}_last", age, low, end, body)

    def _branches(self) -> None:
        """A set or function in an `if` is one of its branches."""
        for term in self.problem.young(1, "ite"):
            for branch in term.args[1:] if term.type.kind in EQUALITY else ():
                self.law(EQUALITY[term.type.kind], self.problem.age[term], term, branch)

    def _opposites(self) -> None:
        """Pr(a < b) beside Pr(b <= a), or an event beside its denial."""
        means = filter(is_probability, self.problem.young(1, "mean"))
        by_event = {(mean.args[0], mean.args[1].data, mean.args[1].args[0].args[0]): mean for mean in means}
        for (dist, type_, event), mean in by_event.items():
            opposite = (
                event.args[0] if event.op == "not" else make("le", *event.args[::-1]) if event.op == "lt" else None
            )
            if other := opposite and by_event.get((dist, type_, opposite)):
                self.law("opposite_events", 2, dist, *filter(None, map(event_of, (mean, other))))

    def _counts(self) -> None:
        problem = self.problem
        for atom in problem.young(problem.reach + 1, "sum"):
            domain, age = atom.args[0], problem.age[atom] + 1
            if not is_card(atom):
                continue
            self.law("card_nonnegative", age, domain)
            if domain.op == "range":
                self.law("card_range", age, *domain.args)
            elif domain.op == "subsets":
                self.law("card_subsets", age - 1, *domain.args)
            elif domain.op == "image":
                self.law("card_image", age - 1, *domain.args)
            element = domain.type.args[0]
            if domain is universe(BOOL):
                self.law("sum_over_bools", age, atom.args[1])
            elif domain is universe(element):
                self.law("card_positive", age, domain, make("default", of=element))
            elif domain.op != "range":
                for point in [var for var in problem.young(1, "var") if fits(var.type, element)][:4]:
                    self.law("card_positive", age + 1, domain, point)

    def equate(self, left: Term, right: Term, age: int) -> None:
        """States that two terms with one fingerprint are equal, unless multiplying out already shows it."""
        divides = any(part.op == "inv" for part in (*surface(left), *surface(right)))
        if divides and polynomial(left) != polynomial(right) and self.first_time("equate", left, right):
            from verifier.kernel.sympy_door import identity  # sympy is slow to load

            with suppress(Refused):
                self.problem.add(identity(left, right), age)

    def equate_sides(self) -> None:
        """Finds rational identities among the sides of comparisons and the arguments of functions."""
        problem = self.problem
        alike: dict[int, dict[Term, None]] = {}
        for term, age in list(problem.age.items()):
            holds_numbers = is_comparison(term) or (term.type is not BOOL and term.op not in ("add", "mul", "lam"))
            restates_a_law = age > 0 and term.op == "eq" and ONE in term.args  # x * (1 / x) = 1 is not worth sympy
            if age <= problem.reach and holds_numbers and not restates_a_law:
                for side in term.args:
                    if is_number(side.type):
                        alike.setdefault(fingerprint(side), {})[side] = None
        for sides in alike.values():
            for left, right in list(combinations(sides, 2))[:6]:
                self.equate(left, right, problem.reach + 1)
