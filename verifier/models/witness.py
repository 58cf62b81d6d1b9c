"""A case as readers see it: the author's names, and the two sides of the relation that fails."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from verifier.logic.forms import apply
from verifier.logic.terms import Term
from verifier.logic.types import Type, is_number, set_of
from verifier.models.budget import Budget
from verifier.models.case import Case
from verifier.models.context import Value
from verifier.models.evaluator import World
from verifier.models.notation import show, show_sides, show_type, shown_name
from verifier.models.numbers import Unknown
from verifier.models.problem import bound_variable
from verifier.models.quantifiers import check_all
from verifier.models.symbolic import Expr
from verifier.models.values import Described

STEPS = 3_000_000
_RELATIONS = {("le", True): "<=", ("lt", True): "<", ("eq", True): "=", ("le", False): ">", ("lt", False): ">="}


@dataclass(frozen=True)
class Witness:
    values: dict[str, str]  # author's name -> value as text in the language's notation
    sides: tuple[str, str] | None  # the values of the two sides of the failing relation, if it is one
    relation: str | None = None  # what was claimed of the sides, in their order. A term holds `a >= b` as `b <= a`


def describe(case: Case, shown: Sequence[Term | Type], false_claim: Term | None = None) -> Witness:
    values = dict(case.values)
    world = World(case.carriers, values, Budget(STEPS), thorough=True)
    sides, relation = None, None
    with world.budget.at_most(STEPS // 2), suppress(Unknown):
        if false_claim is not None:
            atom, claimed = _failing_part(world, values, false_claim)
            sides = _sides(world, atom) if atom.op in ("le", "lt", "eq") else None
            relation = sides and _RELATIONS.get((atom.op, claimed), "!=")
    texts: dict[str, str] = {}
    for entry in (*shown, *(var for var in values if var not in case.values)):
        name = shown_name(entry.name if isinstance(entry, Type) else entry.data)
        while name in texts:
            name += "'"
        texts[name] = _text(world, entry, case.written)
    return Witness(texts, sides, relation or None)


def _text(world: World, entry: Term | Type, written: Mapping[Term | Type, str]) -> str:
    if entry in written:
        return written[entry]
    with world.budget.at_most(STEPS // 8), suppress(Unknown):
        if isinstance(entry, Term):
            return show(world, world.values[entry], entry.type)
        members = world.carriers[entry]
        return show_type(members.element) if isinstance(members, Described) else show(world, members, set_of(entry))
    return "…"


def _failing_part(world: World, values: dict[Term, Value], formula: Term) -> tuple[Term, bool]:
    """The innermost part that is to blame, and the truth value claimed for it. Bound variables join the `values`."""
    claimed = True
    for serial in count(1000):
        op, args = formula.op, formula.args
        if op == "not":
            formula, claimed = args[0], not claimed
        elif op == "implies" and claimed:
            formula = args[1]
        elif op == ("and" if claimed else "or"):
            formula = args[0] if world.value(args[0]) is (not claimed) else args[1]
        elif op == "ite":
            formula = args[1] if world.decide(world.value(args[0])) else args[2]
        elif op == "forall" and claimed:
            point = bound_variable(formula, serial)
            values[point] = _exception_to(world, formula)
            formula = apply(args[1], point)
        else:
            break
    return formula, claimed


def _exception_to(world: World, quantified: Term) -> Value:
    domain, body = map(world.value, quantified.args)
    truth, value = check_all(world, domain, lambda x: body.at(world, x))
    if truth is not False:
        raise Unknown
    return value


def _sides(world: World, relation: Term) -> tuple[str, str]:
    left, right = relation.args
    a, b = world.value(left), world.value(right)
    if type(a) is Expr or type(b) is Expr:
        raise Unknown
    return show_sides(a, b) if is_number(left.type) else (show(world, a, left.type), show(world, b, right.type))
