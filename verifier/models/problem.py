"""What a search looks for: values that make each of some formulas true."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from verifier.logic.forms import TRUE, apply, member, negation, universe
from verifier.logic.terms import Term, free_variables, make, subterms, variable
from verifier.logic.types import Type, is_number, type_variables
from verifier.models.numbers import Number, rational


@dataclass(frozen=True)
class Problem:
    requirements: tuple[Term, ...]  # no conjunctions; those about the first variables come first
    variables: tuple[Term, ...]
    types: tuple[Type, ...]
    claim: Term  # a counterexample makes this false

    @cached_property
    def numerals(self) -> list[Number]:
        found = [rational(term.data) for term in subterms(self.claim, *self.requirements) if term.op == "num"]
        return [number for number in found if number not in (-1, 0, 1)]

    @cached_property
    def against(self) -> tuple[Term, ...]:
        """What a counterexample makes true."""
        return (*self.requirements, negation(self.claim))

    def must_be_infinite(self, type_: Type) -> bool:
        return negation(make("finite", universe(type_))) in self.requirements

    def may_be_infinite(self, type_: Type) -> bool:
        return make("finite", universe(type_)) not in self.requirements


def pose(claim: Term, assumptions: Sequence[Term], declared: Sequence[Term | Type] = ()) -> Problem:
    """The `declared` variables and types get values even if nothing mentions them."""
    opened, scope = _open(claim)
    requirements = list(dict.fromkeys(part for term in (*assumptions, *scope) for part in conjuncts(term)))
    terms = [*(entry for entry in declared if isinstance(entry, Term)), *requirements, opened]
    position = {var: index for index, var in enumerate(_distinct(map(variables_of, terms)))}
    requirements.sort(key=lambda term: max((position[var] for var in variables_of(term)), default=-1))
    types = _distinct([[entry for entry in declared if isinstance(entry, Type)], *map(types_of, terms)])
    return Problem(tuple(requirements), tuple(position), types, opened)


def _distinct(groups: Iterable[Iterable[object]]) -> tuple:  # type: ignore[type-arg]
    return tuple(dict.fromkeys(entry for group in groups for entry in group))


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    elif formula is not TRUE:
        yield formula


@cache
def variables_of(term: Term) -> tuple[Term, ...]:
    return tuple(free_variables([term]))


@cache
def types_of(term: Term) -> tuple[Type, ...]:
    return _distinct([type_variables(term.type), *map(types_of, term.args)])


def bound_variable(quantified: Term, serial: int) -> Term:
    """A free variable to stand for the one that a `forall` binds."""
    domain, body = quantified.args
    return variable(f"{body.hint or 'x'}#case.{serial}", domain.type.args[0])


def _open(claim: Term) -> tuple[Term, list[Term]]:
    """Leading quantifiers over infinite sets become variables, whose values the search can then choose."""
    scope: list[Term] = []
    while _leads_to_infinite(claim) or (scope and claim.op == "implies"):
        if claim.op == "implies":
            scope.append(claim.args[0])
            claim = claim.args[1]
        else:
            point = bound_variable(claim, len(scope))
            scope.append(member(point, claim.args[0]))
            claim = apply(claim.args[1], point)
    return claim, scope


def _leads_to_infinite(claim: Term) -> bool:
    if claim.op in ("implies", "lam"):
        return _leads_to_infinite(claim.args[-1])
    if claim.op != "forall":
        return False
    domain = claim.args[0]
    while domain.op == "filter":
        domain = domain.args[0]
    return (domain.op == "universe" and _is_infinite(domain.data)) or _leads_to_infinite(claim.args[1])


def _is_infinite(type_: Type) -> bool:
    return is_number(type_) or type_.kind in ("Seq", "Dist") or any(map(_is_infinite, type_.args))
