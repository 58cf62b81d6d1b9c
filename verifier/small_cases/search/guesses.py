"""Simple functions to try where hypotheses such as convexity or a functional equation leave no drawn one standing."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice, product

from verifier.logic import forms
from verifier.logic.forms import ZERO
from verifier.logic.terms import Term, abstract, make, number, variable
from verifier.logic.types import REAL, Type, is_number
from verifier.small_cases.search.clauses import call_in, clauses_of
from verifier.small_cases.search.requirements import Requirements, is_endless, variables_of

MOST_GUESSES = 8
_SCALE = variable("c#guess", REAL)  # one for all, so that a function and its derivative can fit each other


def guesses(problem: Requirements) -> Iterator[Mapping[Term, Term]]:
    """Terms for the functions that a hypothesis over an infinite set speaks of, the likeliest first."""
    constrained = {var for each in problem.requirements if is_endless(each) for var in variables_of(each)}
    options = {var: found for var in problem.variables if var in constrained and (found := _options(var.type))}
    if inverses := _rearrangement(problem):
        yield inverses
    choices = product(*(range(len(each)) for each in islice(options.values(), 6)))
    for choice in sorted(choices, key=lambda indices: (sum(indices), indices))[:MOST_GUESSES] if options else ():
        yield {var: options[var][index] for var, index in zip(options, choice, strict=False)}


def _options(type_: Type) -> list[Term]:
    if type_.kind != "Fun":
        return []
    domain, result = type_.args
    point = variable("x#guess", domain)
    x = make("fst", point) if domain.kind == "Pair" else point  # a further argument, such as noise, is ignored
    half, bodies = make("mul", _SCALE, number(Fraction(1, 2))), []
    if is_number(x.type) and domain.kind != "Int" and result is REAL:
        away_from_zero = make("ite", forms.equal(x, ZERO), ZERO, make("inv", x))
        bodies = [make("mul", half, make("pow", x, number(2))), *(make("mul", _SCALE, y) for y in (x, away_from_zero))]
    return [abstract(point, body) for body in bodies]


def _rearrangement(problem: Requirements) -> dict[Term, Term]:
    """For `forall x: g(f(x)) = x` with some values given: f moves only those numbers, and g moves them back."""
    for clause in (clause for each in problem.requirements for clause in clauses_of(each)):
        if clause.atom.op != "eq" or clause.points != [clause.atom.args[1]] or not is_number(clause.points[0].type):
            continue
        outer = call_in(clause.atom.args[0])
        inner = outer and call_in(outer.arguments[0])
        if outer and inner and outer.head.type is inner.head.type and inner.arguments == (*clause.points,):
            moves = _values_of(inner.head, problem) | {y: x for x, y in _values_of(outer.head, problem).items()}
            ends, starts = [y for y in moves.values() if y not in moves], [x for x in moves if x not in moves.values()]
            moves |= dict(zip(ends, starts, strict=False))
            backwards = {y: x for x, y in moves.items()}
            return {outer.head: _moving(backwards, clause.points[0]), inner.head: _moving(moves, clause.points[0])}
    return {}


def _values_of(function: Term, problem: Requirements) -> dict[Term, Term]:
    equations = (each.args for each in problem.requirements if each.op == "eq" and each.args[0].op == "app")
    return {call.args[1]: y for call, y in equations if call.args[0] is function and call.args[1].op == y.op == "num"}


def _moving(moves: Mapping[Term, Term], x: Term) -> Term:
    body = x
    for start, end in moves.items():
        body = make("ite", forms.equal(x, start), end, body)
    return abstract(x, body)
