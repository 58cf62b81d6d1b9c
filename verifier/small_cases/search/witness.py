"""A case as readers see it: the author's names, and the two sides of the relation that fails."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count

from msgspec import Struct

from verifier.logic.forms import apply
from verifier.logic.terms import Term
from verifier.logic.types import BOOL, Type, is_number, set_of
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show, show_sides, show_type, shown_name
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.quantifiers import check_all
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.evaluation.values import Described
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.relevance import Relevant, relevant
from verifier.small_cases.search.requirements import bound_variable

STEPS = 3_000_000
_RELATIONS = {("le", True): "<=", ("lt", True): "<", ("eq", True): "=", ("le", False): ">", ("lt", False): ">="}
_MIRRORED: dict[str, str] = {"<=": ">=", "<": ">", ">=": "<=", ">": "<"}
_INNERMOST = re.compile(r"(?<![\w'])\((?P<grouped>[^][(){}]*)\)|\([^][(){}]*\)|\[[^][(){}]*]|{[^][(){}]*}")


class Witness(Struct, frozen=True):
    values: dict[str, str]  # author's name -> value as text in the language's notation
    sides: tuple[str, str] | None  # the values of the two sides of the failing relation, if it is one
    relation: str | None = None  # what was claimed of the sides, in their order
    relevant: tuple[Relevant, ...] | None = None  # of a counterexample


def describe(case: Case, shown: Sequence[Term | Type], false_claim: Term | None = None, text: str = "") -> Witness:
    """`text` is the claim as the author wrote it, if the sides are to be in that order."""
    values = dict(case.values)
    world = World(case.carriers, values, Budget(STEPS), thorough=True)
    sides, relation, atom = None, None, false_claim
    with world.budget.at_most(STEPS // 2), suppress(Unknown):
        if false_claim is not None:
            atom, claimed, later = _failing_part(world, values, false_claim)
            if atom.op in ("le", "lt", "eq"):
                sides, relation = _sides(world, atom), _RELATIONS.get((atom.op, claimed), "!=")
                if relation in _MIRRORED and _points_down(text, later):
                    sides, relation = (sides[1], sides[0]), _MIRRORED[relation]
    texts: dict[str, str] = {}
    names: dict[Term | Type, str] = {}
    for entry in (*shown, *(var for var in values if var not in case.values)):
        name = shown_name(entry.name if isinstance(entry, Type) else entry.data)
        while name in texts:
            name += "'"
        texts[name], names[entry] = _text(world, entry, case.written), name
    return Witness(texts, sides, relation, relevant(world, names, false_claim, atom) if false_claim and atom else None)


def _text(world: World, entry: Term | Type, written: Mapping[Term | Type, str]) -> str:
    if entry in written:
        return written[entry]
    with world.budget.at_most(STEPS // 8), suppress(Unknown):
        if isinstance(entry, Term):
            return show(world, world.values[entry], entry.type)
        members = world.carriers[entry]
        return show_type(members.element) if isinstance(members, Described) else show(world, members, set_of(entry))
    return "…"


def _failing_part(world: World, values: dict[Term, Value], formula: Term) -> tuple[Term, bool, int]:
    """The innermost part to blame, the truth value claimed for it, and how many inequalities are written after it.

    The bound variables around it join the `values`.
    """
    claimed, later = True, 0
    for serial in count(1000):
        op, args = formula.op, formula.args
        if op == "not":
            formula, claimed = args[0], not claimed
        elif op == "forall" and claimed:
            point = bound_variable(formula, serial)
            values[point] = _exception_to(world, formula)
            formula = apply(args[1], point)
        elif op in (("and", "implies", "ite") if claimed else ("or", "ite")):
            first = world.value(args[0])
            chosen = 2 - world.decide(first) if op == "ite" else int(op == "implies" or first is not (not claimed))
            formula, later = args[chosen], later + sum(map(_inequalities, args[chosen + 1 :]))
        else:
            break
    return formula, claimed, later


def _inequalities(formula: Term) -> int:
    if formula.op in ("le", "lt"):
        return 1
    parts = [
        part for arg in formula.args for part in (arg.args if (formula.op, arg.op) == ("forall", "lam") else [arg])
    ]
    return sum(_inequalities(part) for part in parts if part.type is BOOL)


def _points_down(text: str, later: int) -> bool:
    """Whether the author wrote > or ≥, which a term holds the other way round. Signs inside arguments do not count."""
    while (flat := _INNERMOST.sub(lambda match: f" {match['grouped'] or ''} x", text)) != text:
        text = flat
    signs = re.findall("[<≤>≥]", text)
    return len(signs) > later and signs[-1 - later] in ">≥"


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
