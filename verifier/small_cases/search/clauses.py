"""Hypotheses of the form `forall x: guard implies f(x + 1) = e`, turned round to say what f is at a given argument."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import count

from msgspec import Struct

from verifier.logic import forms
from verifier.logic.forms import ZERO, apply, equal, member
from verifier.logic.terms import Term, abstract, make, number, substitute, subterms, variable
from verifier.logic.types import INT, REAL, Type, fits
from verifier.printing.wording import tupled
from verifier.small_cases.search.requirements import conjuncts

_POINT, _SLOT = "x#clause.", "x#slot."


class Clause(Struct, frozen=True):
    """One conjunct of a hypothesis, with the quantifiers and guards around it."""

    frames: tuple[tuple[Term | None, Term], ...]  # a variable and its range, or None and a guard
    atom: Term

    @property
    def points(self) -> list[Term]:
        return [point for point, _ in self.frames if point]

    def closed(self, atom: Term | None = None) -> Term:
        """As a formula again, with another atom if one is given."""
        formula = atom or self.atom
        for point, part in reversed(self.frames):
            formula = forms.forall(point, part, formula) if point else forms.implies(part, formula)
        return formula


@cache
def clauses_of(formula: Term) -> tuple[Clause, ...]:
    found, pending = {}, [Clause((), formula)]
    while pending:
        clause = pending.pop()
        frames, op, args = clause.frames, clause.atom.op, clause.atom.args
        if clause in found:
            continue
        found[clause] = op not in ("and", "implies", "forall")
        if op == "and":
            pending += [Clause(frames, part) for part in reversed(args)]
        elif op == "implies":
            pending.append(Clause((*frames, (None, args[0])), args[1]))
        elif op == "forall":
            point = variable(f"{_POINT}{len(frames)}", args[0].type.args[0])
            pending.append(Clause((*frames, (point, args[0])), apply(args[1], point)))
    return tuple(clause for clause, is_atom in found.items() if is_atom)


class Call(Struct, frozen=True):
    """`f(a, b)(c)`, or `a in S`, where f or S is a variable."""

    head: Term
    arguments: tuple[Term, ...]  # one for each pair of brackets

    def on(self, head: Term) -> Term:
        for argument in self.arguments:
            head = member(argument, head) if head.type.kind == "Set" else apply(head, argument)
        return head

    @property
    def domains(self) -> list[Type]:
        types = [self.head.type]
        for _ in self.arguments[1:]:
            types.append(types[-1].args[1])
        return [each.args[0] for each in types]

    @property
    def leaves(self) -> list[Term]:
        return [leaf for argument in self.arguments for leaf in leaves_of(argument)]

    def general(self) -> Call:
        """With a new variable for each argument, and for each part of one that is a tuple."""
        names = count()

        def blank(type_: Type) -> Term:
            if type_.kind == "Pair":
                return tupled([blank(part) for part in type_.args])
            return variable(f"{_SLOT}{next(names)}", type_)

        return Call(self.head, tuple(map(blank, self.domains)))

    def function(self, body: Term) -> Term:
        """For a general call: the value of its head that makes it equal to the body."""
        for depth, argument in reversed(list(enumerate(self.arguments))):
            whole = variable(f"x#argument.{depth}", argument.type)
            body = abstract(whole, substitute(body, dict(zip(leaves_of(argument), leaves_of(whole), strict=True))))
            if Call(self.head, self.arguments[:depth]).on(self.head).type.kind == "Set":
                body = make("filter", forms.universe(argument.type), body)
        return body


def call_in(term: Term) -> Call | None:
    arguments: list[Term] = []
    while term.op == "app" or (term.op == "member" and not arguments):
        function, argument = term.args if term.op == "app" else reversed(term.args)
        term = function
        arguments.insert(0, argument)
    return Call(term, tuple(arguments)) if term.op == "var" and arguments else None


def leaves_of(term: Term) -> list[Term]:
    return [leaf for op in ("fst", "snd") for leaf in leaves_of(make(op, term))] if term.type.kind == "Pair" else [term]


class Rule(Struct, frozen=True):
    """What a clause says of the general call: where the guard holds, its side of the relation faces `value`."""

    clause: Clause
    call: Call  # as the clause has it
    guard: Term
    value: Term
    is_left: bool

    @property
    def varies(self) -> bool:
        """Whether the value depends on the arguments."""
        return any(name.startswith(_SLOT) for name in self.value.variables)

    @property
    def is_recursive(self) -> bool:
        return self.call.head.data in self.value.variables


def rules_in(clause: Clause, relations: Sequence[str]) -> Iterator[Rule]:
    """One for each side of the relation that is a call from whose arguments the quantified variables can be found."""
    for side in (0, 1) if clause.atom.op in relations else ():
        call = call_in(clause.atom.args[side])
        if call and call.head not in clause.points and (solved := _solved(clause, call)):
            values, conditions = solved
            guards = [member(point, part) if point else part for point, part in clause.frames]
            guard = substitute(forms.conjunction(conjuncts(forms.conjunction([*conditions, *guards]))), values)
            if call.head.data not in guard.variables:
                yield Rule(clause, call, guard, substitute(clause.atom.args[1 - side], values), side == 0)


def _solved(clause: Clause, call: Call) -> tuple[dict[Term, Term], list[Term]] | None:
    """The quantified variables in terms of the general call's, and what makes the two calls the same."""
    unknown = [leaf for point in clause.points for leaf in leaves_of(point)]
    found: dict[Term, Term] = {}
    conditions = []
    for argument, slot in zip(call.leaves, call.general().leaves, strict=True):
        mentioned = [part for part in subterms(argument) if part in unknown]
        if len(mentioned) == 1 and mentioned[0] not in found:
            value = _isolated(mentioned[0], argument, slot)
            if value and fits(value.type, mentioned[0].type):
                found[mentioned[0]] = value
                continue
            if not value or mentioned[0].type is not INT:
                return None
            found[mentioned[0]] = make("floor", value)
        conditions.append(equal(slot, argument))

    def assembled(term: Term) -> Term:
        return tupled([assembled(make(op, term)) for op in ("fst", "snd")]) if term.type.kind == "Pair" else found[term]

    return ({point: assembled(point) for point in clause.points}, conditions) if len(found) == len(unknown) else None


def _isolated(unknown: Term, side: Term, other: Term) -> Term | None:
    """The unknown from `side = other`, by undoing steps that are each one to one and onto."""
    while side is not unknown:
        if other.type not in (INT, REAL) or side.op not in ("add", "mul", "pow"):
            return None
        inside, constant = side.args if unknown in subterms(side.args[0]) else reversed(side.args)
        if any(name.startswith(_POINT) for name in constant.variables):
            return None
        if side.op == "add":
            other = forms.minus(other, constant)
        elif side.op == "mul" and constant.op == "num" and constant is not ZERO:
            other = forms.divide(other, constant)
        elif side.op == "pow" and constant is side.args[1] and constant.op == "num" and constant.data in (3, 5, 7):
            roots = [make("pow", each, number(1 / Fraction(constant.data))) for each in (other, forms.negative(other))]
            other = make("ite", make("le", ZERO, other), roots[0], forms.negative(roots[1]))
        else:
            return None
        side = inside
    return other
