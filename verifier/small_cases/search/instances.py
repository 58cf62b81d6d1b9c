"""The author's `instance`, as a case."""

import re
from collections.abc import Iterator, Sequence

from verifier.logic.items import Assume, Given, Instance, Item, Span, hypothesis_of
from verifier.logic.terms import Term, subterms
from verifier.logic.types import Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.evaluation.universes import Carriers, Misfit, conform
from verifier.small_cases.evaluation.values import FiniteSet
from verifier.small_cases.search.case import Case

STEPS = 500_000


class BadInstance(Exception):
    """The author's `instance` is undefined or breaks a hypothesis."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span, self.message = span, message


def read_instance(item: Item, instance: Instance) -> Case | None:
    """The case, if every hypothesis is confirmed in it. Raises BadInstance."""
    budget = Budget(4 * STEPS)
    closed = World({}, {}, budget, thorough=True)
    for condition in instance.conditions:
        if closed.truth(condition.needed or condition.term, STEPS) is False:
            if instance.carriers and _counts_functions(condition.term):
                return None
            raise BadInstance(condition.span, f"the instance {condition.fault}")
    givens = [entry for entry in item.header if isinstance(entry, Given)]
    with budget.at_most(STEPS):
        try:
            case = _case(closed, instance, givens)
        except Unknown:
            return None
        return case if all(list(_hypotheses(item, instance, case, budget))) else None
    return None


def _counts_functions(condition: Term) -> bool:
    """The condition sees `S -> Bool` as all functions on the integers, of which there are infinitely many."""
    parts = (part for term in subterms(condition) if term.op == "finite" for part in subterms(term))
    return any(part.op == "universe" and _has_functions(part.data) for part in parts)


def _has_functions(type_: Type) -> bool:
    return type_.kind == "Fun" or any(map(_has_functions, type_.args))


def _case(closed: World, instance: Instance, givens: Sequence[Given]) -> Case:
    carriers: Carriers = {
        type_: FiniteSet(closed.members(closed.value(term))) for type_, term in instance.carriers.items()
    }
    world, values = World(carriers, {}, closed.budget, thorough=True), {}
    for given in givens:
        if isinstance(given.variable, Term) and given.variable in instance.values:
            value = closed.value(instance.values[given.variable])
            if type(value) is Expr:
                raise Unknown
            try:
                values[given.variable] = conform(world, value, given.variable.type)
            except Misfit:
                raise BadInstance(instance.span, f"the value of {given.name} is not in {given.text}") from None
    texts = _written(instance.text)
    written = {given.variable: texts[given.name] for given in givens if given.name in texts}
    return Case(carriers, values, {}, written)


def _hypotheses(item: Item, instance: Instance, case: Case, budget: Budget) -> Iterator[bool]:
    world = case.world(budget, thorough=True)
    for entry in item.header:
        hypothesis = hypothesis_of(entry)
        truth = hypothesis is None or world.truth(hypothesis, STEPS)
        if truth is False and isinstance(entry, Given):
            raise BadInstance(instance.span, f"the value of {entry.name} is not in {entry.text}")
        if truth is False and isinstance(entry, Assume):
            raise BadInstance(instance.span, f"the instance breaks the hypothesis {entry.formula.text}")
        yield bool(truth)


def _written(text: str) -> dict[str, str]:
    """Split `a = ..., b = ...` at the commas that are outside all brackets and come before `name =`."""
    starts = [
        match
        for match in re.finditer(r"(?:^|,)\s*([^\s,=(){}\[\]]+)\s*=(?!=)", text)
        if sum(map(text[: match.start()].count, "([{")) == sum(map(text[: match.start()].count, ")]}"))
    ]
    ends = [*(match.start() for match in starts[1:]), len(text)]
    return {match[1]: text[match.end() : end].strip() for match, end in zip(starts, ends, strict=False)}
