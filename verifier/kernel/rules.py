"""The inference rules.

A theorem `H |- c` says: for all non-empty sets in place of the type variables, and all values of the free variables,
if the items in `uses` are true and every formula in H is true, then c is true.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import InitVar, dataclass, field
from typing import TypeVar

from msgspec import Struct

from verifier.logic.forms import TRUE, apply, implies, member
from verifier.logic.items import Item
from verifier.logic.terms import Term, abstract, make, substitute, unfolded
from verifier.logic.types import BOOL, Type

_SEAL = object()
T = TypeVar("T")


class Refused(Exception):
    """A rule does not apply."""


class Query(Struct, frozen=True, eq=False):
    """What z3 found unsatisfiable."""

    facts: tuple[Term, ...]
    goal: Term
    declared: tuple[Term, ...]  # every formula that it saw
    mode: str


@dataclass(frozen=True, eq=False, slots=True)
class Theorem:
    hypotheses: frozenset[Term]
    claim: Term
    uses: frozenset[Item]
    engines: frozenset[str]
    seal: InitVar[object]
    # The derivation, kept only so that another solver can check z3's part in it.
    premises: tuple[Theorem, ...] = field(default=(), repr=False)
    query: Query | None = field(default=None, repr=False)

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise Refused("only the kernel makes theorems")
        if self.claim.type is not BOOL or self.claim.loose:
            raise Refused("a theorem claims a whole formula")


def _derived(
    claim: Term, premises: Iterable[Theorem], without: Term | None = None, engine: str = "", query: Query | None = None
) -> Theorem:
    premises = tuple(premises)
    hypotheses: frozenset[Term] = frozenset()
    uses: frozenset[Item] = frozenset()
    engines = frozenset([engine] if engine else [])
    for premise in premises:
        if type(premise) is not Theorem:
            raise Refused("a premise must be a theorem")
        hypotheses, uses = _union(hypotheses, premise.hypotheses), _union(uses, premise.uses)
        engines = _union(engines, premise.engines)
    return Theorem(hypotheses - {without} if without else hypotheses, claim, uses, engines, _SEAL, premises, query)


def _union(a: frozenset[T], b: frozenset[T]) -> frozenset[T]:
    return a | b if a and b else a or b


def _require_fresh(var: Term, terms: Iterable[Term]) -> None:
    if var.op != "var" or any(var.data in term.variables for term in terms):
        raise Refused(f"{var} is not an arbitrary variable")


def truth() -> Theorem:
    return _derived(TRUE, [])


def reflexivity(term: Term) -> Theorem:
    """|- t = t"""
    return _derived(make("eq", term, term), [])


def unfold(term: Term, name: str) -> Theorem:
    """|- t = t with the definition of that name written out"""
    return _derived(make("eq", term, unfolded(term, name)), [])


def assume(formula: Term) -> Theorem:
    """p |- p"""
    return Theorem(frozenset([formula]), formula, frozenset(), frozenset(), _SEAL)


def cite(item: Item) -> Theorem:
    """|- the item's statement, on the item's credit"""
    return Theorem(frozenset(), item.statement, frozenset([item]), frozenset(), _SEAL)


def discharge(formula: Term, theorem: Theorem) -> Theorem:
    """From H, p |- c to H |- p implies c."""
    return _derived(implies(formula, theorem.claim), [theorem], without=formula)


def modus_ponens(implication: Theorem, premise: Theorem) -> Theorem:
    if implication.claim.op != "implies" or implication.claim.args[0] is not premise.claim:
        raise Refused("the premise is not the one that the implication needs")
    return _derived(implication.claim.args[1], [implication, premise])


def conjoin(first: Theorem, second: Theorem) -> Theorem:
    return _derived(make("and", first.claim, second.claim), [first, second])


def separate(theorem: Theorem) -> tuple[Theorem, Theorem]:
    if theorem.claim.op != "and":
        raise Refused("not a conjunction")
    first, second = theorem.claim.args
    return _derived(first, [theorem]), _derived(second, [theorem])


def generalise(var: Term, domain: Term, theorem: Theorem) -> Theorem:
    """From H, x in A |- c to H |- forall x in A: c, where x is free in neither H nor A."""
    result = _derived(make("forall", domain, abstract(var, theorem.claim)), [theorem], without=member(var, domain))
    _require_fresh(var, [domain, *result.hypotheses])
    return result


def specialise(universal: Term, value: Term) -> Theorem:
    """|- (forall x in A: P(x)) implies (v in A implies P(v))"""
    return _derived(implies(universal, _case_of(universal, value)), [])


def hardest_case(universal: Term, var: Term) -> Term:
    """The formula that says: if `universal` fails anywhere, then it fails at `var`."""
    return implies(_case_of(universal, var), universal)


def choose(universal: Term, var: Term, theorem: Theorem) -> Theorem:
    """Drop the hypothesis `hardest_case(universal, var)`, when nothing else mentions `var`. Some value meets it."""
    result = _derived(theorem.claim, [theorem], without=hardest_case(universal, var))
    _require_fresh(var, [universal, result.claim, *result.hypotheses])
    if var.type is not universal.args[1].type.args[0]:
        raise Refused("the witness must range over the whole type of the bound variable")
    return result


def _case_of(universal: Term, value: Term) -> Term:
    if universal.op != "forall":
        raise Refused("not a universal formula")
    domain, body = universal.args
    return implies(member(value, domain), apply(body, value))


def instantiate(theorem: Theorem, values: Mapping[Term, Term], types: Mapping[Type, Type]) -> Theorem:
    """Put terms for the variables, and types for the type variables, of a theorem without hypotheses."""
    if theorem.hypotheses:
        raise Refused("the variables of a hypothesis are fixed")
    return _derived(substitute(theorem.claim, values, types), [theorem])
