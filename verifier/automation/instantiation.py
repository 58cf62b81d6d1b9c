"""Adds to a problem the instances of its quantified formulas, at the values that its terms suggest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.automation import quantifiers
from verifier.automation.algebra import fingerprint, is_comparison, surface
from verifier.automation.context import POINT, WITNESS
from verifier.kernel import rules
from verifier.logic.forms import ONE, ZERO, apply, equal, forall, negation, universe
from verifier.logic.terms import Term, make, number, variable
from verifier.logic.types import INT, fits, is_number

if TYPE_CHECKING:
    from verifier.automation.problem import Problem

MOST_INSTANCES = 80


class Instances:
    def __init__(self, problem: Problem, goals: Sequence[Term]) -> None:
        self._problem, self._goals = problem, goals
        self._usable: dict[Term, bool] = {}  # universal -> whether the goal or a citation holds it
        self._within_cited = set(problem.context.focus)
        self._born: dict[Term, int] = {}  # inner universal -> the age of the instance that brought it
        self._suggested: dict[Term, int] = {}  # value -> the age of the term that it was solved from
        self._last_tried: dict[Term, object] = {}  # universal -> how far the problem had grown
        self._instances: set[tuple[Term, int]] = set()
        self._stated: set[Term] = set()  # equations that facts conclude, so that what they mean need not be shown
        self._at_issue = {part for goal in goals for part in surface(goal)}
        self._witnessed: set[Term] = set()

    def notice(self, formula: Term, age: int) -> None:
        """Each `forall` that may have to be shown gets a witness, and each other one waits for values."""
        problem = self._problem
        self._stated.update(quantifiers.stated_equations(formula))
        is_known = formula.op == "eq" and formula.args[0] in self._stated and formula.args[0] not in self._at_issue
        for universal, usable in quantifiers.universals(formula.args[1] if is_known else formula):
            if usable:
                self._usable[universal] = self._usable.get(universal, False) or age == 0
            elif universal not in self._witnessed and age <= problem.reach + 1:
                self._witnessed.add(universal)
                body = universal.args[1]
                witness = variable(f"x{WITNESS}{universal.rank:x}", body.type.args[0])
                hypothesis = rules.hardest_case(universal, witness)
                problem.context.search.witnesses[hypothesis] = (universal, witness)
                problem.facts[hypothesis] = rules.assume(hypothesis)
                problem.notice(negation(hypothesis.args[0]), age)

    def is_usable(self, universal: Term) -> bool:
        return universal in self._usable

    def fire(self) -> None:
        done: set[Term] = set()
        while waiting := [universal for universal in self._usable if universal not in done]:
            done.update(waiting)
            for universal in sorted(waiting, key=lambda each: not self._usable[each]):
                self._instantiate(universal)

    def points_of(self, function: Term) -> list[Term]:
        """The values at which the applications in a function's body occur, and the witnesses of its type."""
        problem = self._problem
        point = variable("x#of", function.type.args[0])
        value = apply(function, point)
        universal = forall(point, universe(point.type), equal(value, ZERO if is_number(value.type) else value))
        unknown, applications, arithmetic = quantifiers.triggers(universal)
        tests = [pattern for pattern in arithmetic if pattern.op == "eq" and ZERO not in pattern.args[1:]]
        points = [
            *quantifiers.named_values(unknown, tests),
            *quantifiers.matching_values(unknown, applications, problem.index),
            *(var for var in problem.young(1, "var") if WITNESS in var.data and fits(var.type, unknown.type)),
        ]
        return problem.context.foremost(_distinct(points), 3)

    def _instantiate(self, universal: Term) -> None:
        problem = self._problem
        wanted = self._usable[universal]
        if not (self._is_cited(universal) or problem.wide) and self._can_wait(universal):
            return
        state = wanted, problem.wide, len(problem.indexed), len(problem.age) if wanted else 0
        room = MOST_INSTANCES * problem.reach * problem.context.search.breadth
        problem.context.search.passed_over |= len(self._instances) >= room
        if len(self._instances) >= room or self._last_tried.get(universal) == state:
            return
        self._last_tried[universal] = state
        for value in problem.context.foremost(self._values(universal, wanted), 8):
            if (universal, fingerprint(value)) not in self._instances and len(self._instances) < room:
                self._instances.add((universal, fingerprint(value)))
                theorem = rules.specialise(universal, value)
                problem.facts[theorem.claim] = theorem
                instance = theorem.claim.args[1]
                derived = bool(value.args) or (value.op == "var" and WITNESS in value.data)
                age = problem.age.get(value, self._suggested.get(value, 0) if wanted else 1) + 1 if derived else 1
                age = max(age, self._born.get(universal, 0))  # or an inner variable would make its terms young again
                problem.notice(instance, age, not wanted)
                if self._is_cited(universal):
                    problem.cited |= dict.fromkeys(quantifiers.concluded(instance))
                for inner, usable in quantifiers.universals(instance):
                    self._born.setdefault(inner, age)
                    if self._is_cited(universal):
                        self._within_cited.add(inner)
                    if usable and wanted:
                        self._usable[inner] = True

    def _values(self, universal: Term, wanted: bool) -> list[Term]:
        problem = self._problem
        unknown, applications, arithmetic = quantifiers.triggers(universal)
        likeliest: list[Term] = []
        if quantifiers.is_over_vectors(universal):
            is_meant = self._is_cited(universal) and not all(map(_is_side_condition, self._goals))
            likeliest = _distinct(quantifiers.function_values(universal, problem.index, is_meant or problem.wide))
            if not problem.wide and (likeliest or not is_meant):
                return likeliest
        suggested = quantifiers.matching_values(unknown, applications, problem.index)
        for value, term in suggested.items():
            self._suggested.setdefault(value, problem.age.get(term, 0))
        values = sorted(suggested, key=lambda value: problem.age.get(value, 1))
        if wanted and not values:
            values += quantifiers.matching_values(unknown, applications, self._in_scope)
        matched = bool(values)
        variables = [var for var in problem.index["var"] if fits(var.type, unknown.type)]
        if wanted:
            values += quantifiers.named_values(unknown, [each for each in arithmetic if each.op == "eq"])
        if not is_number(unknown.type):
            if wanted or problem.wide or not applications:
                values += [*variables, *quantifiers.named_values(unknown, arithmetic)]
            if wanted and unknown.type.kind == "Set" and not matched:
                values += [make(op, of=unknown.type.args[0]) for op in ("universe", "empty")]
            if wanted and not values:
                values += [term for term in problem.age if problem.age[term] == 0 and fits(term.type, unknown.type)]
                values = values or [make("default", of=unknown.type)]
        elif not matched and (wanted or problem.wide):
            values += filter(_is_made_up, variables)
            if problem.wide or not values:
                values += quantifiers.matching_values(unknown, arithmetic, problem.index)
                values += quantifiers.named_values(unknown, arithmetic)
                values += quantifiers.named_values(unknown, arithmetic, is_open=True) if problem.wide else ()
            if problem.wide or (not values and unknown.type is INT):
                values += [*variables, ZERO, ONE, *(map(number, (-1, 2)) if problem.wide and wanted else ())]
        elif wanted and unknown.type is INT:
            values += filter(_is_made_up, variables)
        return _distinct([*likeliest, *values])

    def _is_cited(self, universal: Term) -> bool:
        """Under a binder, a cited fact is no longer as young as the goal."""
        return self._usable[universal] or universal in self._within_cited

    @property
    def has_waiting_facts(self) -> bool:
        return any(quantifiers.is_update(each) for each in self._usable if not self._is_cited(each))

    def _can_wait(self, universal: Term) -> bool:
        """Whether an uncited fact is so seldom needed, and so costly, that it is left until the problem is widened."""
        problem = self._problem
        if quantifiers.is_outside_domain(universal):
            return not any(each.op == "not" for each in problem.context.focus)
        return quantifiers.equates_functions(universal)

    @cached_property
    def _in_scope(self) -> dict[str, list[Term]]:
        """The terms of all the facts by operator, latest first."""
        problem = self._problem
        index: dict[str, list[Term]] = defaultdict(list)
        for term in dict.fromkeys(
            part for formula in reversed(list(problem.context.facts)) for part in surface(formula)
        ):
            index[term.op].append(term)
        return index


def _is_made_up(var: Term) -> bool:
    return WITNESS in var.data or POINT in var.data


def _is_side_condition(goal: Term) -> bool:
    """A sign, or a property such as finiteness. What a step cites is seldom meant for those."""
    claim = goal.args[0] if goal.op == "not" else goal
    is_sign = is_comparison(claim) and ZERO in claim.args and all(side.op != "add" for side in claim.args)
    return is_sign or claim.op in ("finite", "integrable")


def _distinct(values: Iterable[Term]) -> list[Term]:
    """The first of those that are equal as polynomials."""
    first: dict[int, Term] = {}
    for value in values:
        first.setdefault(fingerprint(value), value)
    return list(first.values())
