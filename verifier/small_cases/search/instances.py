"""The author's `instance`, as a case."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from verifier.logic.forms import TRUE, apply, conjunction, fresh, implies, member
from verifier.logic.items import Assume, Given, Instance, Item, Span, hypothesis_of
from verifier.logic.terms import Term, abstract, make, substitute, subterms, variable
from verifier.logic.types import Type, set_of, type_variables
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.evaluation.universes import Carriers, Misfit, conform
from verifier.small_cases.evaluation.values import FiniteSet
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.definitions import Prover, no_prover
from verifier.small_cases.search.requirements import conjuncts, opened_variables, pose, types_of

STEPS = 500_000
_BLIND = {"app", "lam", "pair", "fst", "snd", "ite", "at", "len", "seq", "forall"}  # they compare no two functions
_BINDING = {"filter", "sum", "prod", "max", "sup", "mean", "integrable"}


class BadInstance(Exception):
    """The author's `instance` is undefined or breaks a hypothesis."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span, self.message = span, message


def read_instance(item: Item, instance: Instance, prove: Prover = no_prover) -> Case | None:
    """The case, if every hypothesis is confirmed in it, by evaluation or else by proof. Raises BadInstance."""
    budget = Budget(4 * STEPS)
    closed = World({}, {}, budget, thorough=True)
    for condition in instance.conditions:
        if closed.truth(condition.needed or condition.term, STEPS) is False:
            if instance.carriers and _counts_functions(condition.term):
                return None
            raise BadInstance(condition.span, f"the instance {condition.fault}")
    givens = [entry for entry in item.header if isinstance(entry, Given)]
    case = None
    with budget.at_most(STEPS), suppress(Unknown):
        case = _case(closed, instance, givens)
    still_open = list(_undecided(item, instance, case, budget)) if case else []
    for hypothesis in still_open:
        if not ((claim := _about(instance, hypothesis)) and prove(claim, ())):
            return None
    return case and replace(case, vouched=frozenset(still_open))


def _about(instance: Instance, hypothesis: Term) -> Term | None:
    """A formula without givens from which the hypothesis follows in the instance, if there is a plain one.

    A leading quantifier over sequences or functions of a type widens to those of the whole type of its members.
    """
    types = {type_: members.type.args[0] for type_, members in instance.carriers.items()}
    opened = pose(hypothesis, ())
    inside = [member(var, _members(var.type)) for var in opened_variables(hypothesis) if var.type.kind == "Var"]
    formula = implies(conjunction([*inside, *opened.requirements]), opened.claim)
    if any(map(_sees_past_carriers, subterms(formula))):
        return None
    values = {**instance.values, **{_members(type_): members for type_, members in instance.carriers.items()}}
    return substitute(_within_carriers(formula), values, types)


def _sees_past_carriers(part: Term) -> bool:
    """Whether its value could depend on members that a carrier lacks, or on what a function does there."""
    if part.op in ("universe", "default", "simplex"):
        return any(type_variables(part.data)) and (part.op, part.data.kind) != ("universe", "Var")
    compared = () if part.op in _BLIND else part.args[:1] if part.op in _BINDING else part.args
    return any(_has_functions(arg.type) and any(type_variables(arg.type)) for arg in compared)


def _members(type_: Type) -> Term:
    return variable(f"{type_.name}.members", set_of(type_))


@cache
def _within_carriers(term: Term) -> Term:
    """With a variable for its carrier in place of the whole of each type."""
    if term.op == "universe" and term.data.kind == "Var":
        return _members(term.data)
    if not term.args or not types_of(term):
        return term
    if term.op == "lam":
        point = fresh(term.data, term)
        return abstract(point, _within_carriers(apply(term, point)))
    return make(term.op, *map(_within_carriers, term.args), of=term.data)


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


def _undecided(item: Item, instance: Instance, case: Case, budget: Budget) -> Iterator[Term]:
    world = case.world(budget, thorough=True)
    for entry in item.header:
        hypothesis = hypothesis_of(entry)
        parts = {part: world.truth(part, STEPS // 2) for part in conjuncts(hypothesis or TRUE)}
        truth = False not in parts.values()
        if truth is False and isinstance(entry, Given):
            raise BadInstance(instance.span, f"the value of {entry.name} is not in {entry.text}")
        if truth is False and isinstance(entry, Assume):
            raise BadInstance(instance.span, f"the instance breaks the hypothesis {entry.formula.text}")
        case.passed.update(part for part, holds in parts.items() if holds)
        yield from (part for part, holds in parts.items() if not holds)


def _written(text: str) -> dict[str, str]:
    """Split `a = ..., b = ...` at the commas that are outside all brackets and come before `name =`."""
    starts = [
        match
        for match in re.finditer(r"(?:^|,)\s*([^\s,=(){}\[\]]+)\s*=(?!=)", text)
        if sum(map(text[: match.start()].count, "([{")) == sum(map(text[: match.start()].count, ")]}"))
    ]
    ends = [*(match.start() for match in starts[1:]), len(text)]
    return {match[1]: text[match.end() : end].strip() for match, end in zip(starts, ends, strict=False)}
