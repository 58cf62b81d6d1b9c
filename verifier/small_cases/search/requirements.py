"""What a search looks for: values that make each of some formulas true."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TypeVar

from flint import fmpq
from msgspec import Struct

from verifier.logic.forms import TRUE, ZERO, apply, member, negation, universe
from verifier.logic.space import VERSIONS
from verifier.logic.terms import Term, free_variables, make, subterms, variable
from verifier.logic.types import Type, is_number, type_variables
from verifier.small_cases.evaluation.definitions import OF_ANALYSIS
from verifier.small_cases.evaluation.functions import pi
from verifier.small_cases.evaluation.numbers import Number, rational
from verifier.small_cases.evaluation.symbolic import call
from verifier.small_cases.evaluation.values import Path

Entry = TypeVar("Entry")
_OPENED = "x#case."
REST = ".elsewhere"  # ends the name of the variable that gives a function's values where no rule does


class Requirements(Struct, frozen=True, dict=True):
    requirements: tuple[Term, ...]  # no conjunctions; those about the first variables come first
    variables: tuple[Term, ...]
    types: tuple[Type, ...]
    claim: Term  # a counterexample makes this false
    definitions: tuple[tuple[Term, Term], ...] = ()  # variables that were replaced throughout, each with its term

    @cached_property
    def numerals(self) -> list[Number]:
        found = [rational(term.data) for term in subterms(self.claim, *self.requirements) if term.op == "num"]
        return [number for number in found if number not in (-1, 0, 1)]

    @cached_property
    def landmarks(self) -> list[Number]:
        operators = {term.op for term in subterms(self.claim, *self.requirements)}
        angles = [pi(), pi() * fmpq(1, 2)] if operators & {"cos", "pi"} else []
        return [*angles, *([call("exp", 1)] if "log" in operators else [])]

    @cached_property
    def is_of_analysis(self) -> bool:
        """Whether it speaks of a limit, a series or an integral."""
        return any(map(_is_of_analysis, (self.claim, *self.requirements)))

    @cached_property
    def against(self) -> tuple[Term, ...]:
        """What a counterexample makes true."""
        return (*self.requirements, negation(self.claim))

    def naturals(self, var: Term) -> list[tuple[Type, Path]]:
        """Where the variable is required to be a function on Nat: default wherever `0 <= argument` fails."""
        return [found for term in self.requirements if var.data in term.variables for found in natural_domains(term)]

    def must_be_infinite(self, type_: Type) -> bool:
        return negation(make("finite", universe(type_))) in self.requirements

    def may_be_infinite(self, type_: Type) -> bool:
        return make("finite", universe(type_)) not in self.requirements


def pose(
    claim: Term, assumptions: Sequence[Term], declared: Sequence[Term | Type] = (), *, opening: bool = True
) -> Requirements:
    """The `declared` variables and types get values even if nothing mentions them. A claim is opened only once."""
    opened, scope = _open(claim)[:2] if opening else (claim, [])
    requirements = list(dict.fromkeys(part for term in (*assumptions, *scope) for part in conjuncts(term)))
    terms = [*(entry for entry in declared if isinstance(entry, Term)), *requirements, opened]
    position = {var: index for index, var in enumerate(_distinct(map(variables_of, terms)))}
    requirements.sort(key=lambda term: max((position[var] for var in variables_of(term)), default=-1))
    types = _distinct([[entry for entry in declared if isinstance(entry, Type)], *map(types_of, terms)])
    return Requirements(tuple(requirements), tuple(position), types, opened)


def _distinct(groups: Iterable[Iterable[Entry]]) -> tuple[Entry, ...]:
    return tuple(dict.fromkeys(entry for group in groups for entry in group))


def conjuncts(formula: Term) -> Iterator[Term]:
    """Each once."""
    pending, seen = [formula], {TRUE}
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            if part.op == "and":
                pending += reversed(part.args)
            else:
                yield part


@cache
def variables_of(term: Term) -> tuple[Term, ...]:
    return tuple(var for var in free_variables([term]) if var is not VERSIONS)


@cache
def types_of(term: Term) -> tuple[Type, ...]:
    return _distinct([type_variables(term.type), *map(types_of, term.args)])


@cache
def natural_domains(requirement: Term) -> list[tuple[Type, Path]]:
    found = []
    for function in subterms(requirement):
        body = function.args[0] if function.op == "lam" else TRUE
        if body.op == "implies" and body.args[0].op == "not" and body.args[1].op == "eq":
            for bound in conjuncts(body.args[0].args[0]):
                if bound.op == "le" and bound.args[0] is ZERO and (path := _path(bound.args[1])) is not None:
                    found.append((function.data, path))
    return found


def _path(term: Term) -> Path | None:
    """Which component of the innermost bound variable the term is."""
    if term.op in ("fst", "snd"):
        return None if (outer := _path(term.args[0])) is None else (*outer, int(term.op == "snd"))
    return () if term.op == "bound" and term.data == 0 else None


def opened_variables(claim: Term) -> list[Term]:
    """The variables that `pose` puts for the claim's leading quantifiers."""
    return _open(claim)[2]


def is_opened(entry: Term | Type) -> bool:
    return isinstance(entry, Term) and entry.data.startswith(_OPENED)


def _open(claim: Term) -> tuple[Term, list[Term], list[Term]]:
    """Leading quantifiers over infinite sets become variables, whose values the search can then choose."""
    scope: list[Term] = []
    points: list[Term] = []
    while _leads_to_infinite(claim) or (scope and claim.op == "implies"):
        if claim.op == "implies":
            scope.append(claim.args[0])
            claim = claim.args[1]
        else:
            points.append(point := variable(f"{_OPENED}{len(scope)}", claim.args[0].type.args[0]))
            scope.append(member(point, claim.args[0]))
            claim = apply(claim.args[1], point)
    return claim, scope, points


def _leads_to_infinite(claim: Term) -> bool:
    if claim.op in ("implies", "lam"):
        return _leads_to_infinite(claim.args[-1])
    return claim.op == "forall" and (may_be_infinite(claim.args[0]) or _leads_to_infinite(claim.args[1]))


@cache
def is_endless(formula: Term) -> bool:
    """Whether it quantifies over an infinite type, so that no listing of values decides it."""
    return any(part.op == "forall" and may_be_infinite(part.args[0]) for part in subterms(formula))


@cache
def _is_of_analysis(term: Term) -> bool:
    if term.op == "or" and term.args[0].op == "finite":  # the condition of any sum
        return may_be_infinite(term.args[0].args[0])
    if term.op == "defined" and term.data in OF_ANALYSIS:
        return True
    return (term.op == "sum" and may_be_infinite(term.args[0])) or any(map(_is_of_analysis, term.args))


def may_be_infinite(domain: Term) -> bool:
    while domain.op == "filter":
        domain = domain.args[0]
    return domain.op == "universe" and _is_infinite(domain.data)


def _is_infinite(type_: Type) -> bool:
    return is_number(type_) or type_.kind in ("Seq", "Dist") or any(map(_is_infinite, type_.args))
