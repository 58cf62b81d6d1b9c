"""Where a formula holds a `forall`, and at which values it is worth instantiating."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from verifier.automation.algebra import (
    atoms_of,
    coefficient_of,
    gap,
    is_arithmetic,
    is_comparison,
    label,
    mentions,
    polynomial,
    quotient,
    shifted,
    surface,
    term_of,
)
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.logic.forms import ZERO, apply, divide, member
from verifier.logic.terms import Term, make, subterms, variable
from verifier.logic.types import BOOL, INT, REAL, fits, is_number

_SEEN_THROUGH = frozenset({"add", "mul", "pair", "ite", "lam", "and", "or", "implies", "not", "le", "lt", "eq"})


@cache
def universals(formula: Term, positive: bool = True) -> tuple[tuple[Term, bool], ...]:
    """Each `forall` outside binders, with True where it may be used and False where it may have to be shown."""
    op, args = formula.op, formula.args
    if op == "forall":
        return ((formula, positive),)
    if op == "not":
        return universals(args[0], not positive)
    if op in ("and", "or", "implies"):
        return universals(args[0], positive != (op == "implies")) + universals(args[1], positive)
    return tuple((part, sign) for part in surface(formula) if part.op == "forall" for sign in (True, False))


@cache
def triggers(universal: Term) -> tuple[Term, tuple[Term, ...], tuple[Term, ...]]:
    """An unknown for the bound variable; the smallest applications that hold it; the arithmetic that holds it."""
    domain, body = universal.args
    unknown = variable("?", body.type.args[0])
    parts = [part for part in subterms(member(unknown, domain), apply(body, unknown)) if mentions(part, unknown)]

    @cache
    def exposes(term: Term) -> bool:
        return term is unknown or (
            mentions(term, unknown)
            and (term.op in _SEEN_THROUGH or is_arithmetic(term))
            and any(map(exposes, term.args))
        )

    holders = [part for part in parts if any(map(exposes, part.args))]
    applications = [part for part in holders if not exposes(part) and (part.op != "forall" or part.args[0] is unknown)]
    return unknown, tuple(applications), tuple(part for part in holders if exposes(part) and part.op != "lam")


def matching_values(unknown: Term, patterns: Sequence[Term], index: Mapping[str, Sequence[Term]]) -> Iterator[Term]:
    for pattern in patterns:
        for target in index.get(pattern.op, ()):
            value = _solve(unknown, pattern, target, True)
            if value and not value.loose and fits(value.type, unknown.type):
                yield value


def named_values(unknown: Term, patterns: Sequence[Term], is_open: bool = False) -> Iterator[Term]:
    """The terms that the bound variable is directly compared with; if `is_open`, one past a strict bound."""
    for pattern in patterns:
        if pattern.op in ("eq", "le", "lt") and unknown in pattern.args:
            value = pattern.args[pattern.args[0] is unknown]
            if not value.loose and not mentions(value, unknown) and fits(value.type, unknown.type):
                yield shifted(value, 1 - 2 * (pattern.args[0] is unknown)) if is_open and pattern.op == "lt" else value
        elif pattern.op == "eq" and not pattern.loose:  # solve it for the variable
            for side, other in (pattern.args, pattern.args[::-1]):
                solution = None if mentions(other, unknown) else _solve(unknown, side, other)
                if solution and fits(solution.type, unknown.type):
                    yield solution
                elif solution and unknown.type is INT:
                    yield make("floor", solution)
        elif pattern.op == "eq" and unknown.type is INT and is_comparison(pattern):  # as in n = 3 * q + r, for q
            closed = {m: c for m, c in gap(*pattern.args).items() if not any(atom.loose for atom in m)}
            if (solution := _solve(unknown, term_of(closed), ZERO)) and solution.type is not INT:
                yield make("floor", solution)


@cache
def _solve(unknown: Term, pattern: Term, target: Term, outermost: bool = False) -> Term | None:
    """A value that makes the pattern resemble the target. A wrong guess costs only time."""
    if pattern is unknown:
        return target
    if not outermost and not target.loose and not pattern.loose:
        if is_number(pattern.type) and is_number(target.type) and (value := _solve_linear(unknown, pattern, target)):
            return value
        if pattern.op == "pair" and target.type.kind == "Pair":
            target = make("pair", make("fst", target), make("snd", target))
    if label(pattern) != label(target) or len(pattern.args) != len(target.args):
        return None
    value = None
    for part, found in zip(pattern.args, target.args, strict=True):
        if mentions(part, unknown):
            value = value or _solve(unknown, part, found)
        elif not _resembles(part, found):
            return None
    return value


def _resembles(pattern: Term, target: Term) -> bool:
    if pattern.type.kind not in ("Fun", "Set", "Seq") or pattern is target or pattern.op in ("bound", "lam"):
        return pattern.type is not BOOL or pattern.op == target.op
    return pattern.op == target.op != "var" and all(map(_resembles, pattern.args, target.args))


def _solve_linear(unknown: Term, pattern: Term, target: Term) -> Term | None:
    expanded = polynomial(pattern)
    slope = polynomial(coefficient_of(unknown, expanded))
    rest = {monomial: c for monomial, c in expanded.items() if unknown not in monomial}
    if (max(m.count(unknown) for m in expanded or [()]), unknown.type is REAL) == (2, True):
        return _vertex(unknown, expanded)
    if not slope or any(mentions(atom, unknown) for atom in atoms_of(slope) + atoms_of(rest)):
        return None
    wanted = plus(polynomial(target), rest, -1)
    if list(slope) == [()]:
        return term_of(plus({}, wanted, Fraction(1) / slope[()]))
    # A slope that is not a number must divide what is wanted, leaving a number or a multiple of one atom.
    leading = next(iter(slope))
    for factor in [(), *((atom,) for atom in atoms_of(wanted))]:
        ratio = Fraction(wanted.get(next(iter(times({leading: 1}, {factor: 1}))), 0)) / slope[leading]
        if ratio and times(slope, {factor: ratio}) == wanted:
            return term_of({factor: ratio})
    return None


def _vertex(unknown: Term, quadratic: Polynomial) -> Term | None:
    """Where a quadratic is least or greatest, which is how a free parameter in a bound is chosen."""
    square, linear = (
        quotient({m: c for m, c in quadratic.items() if m.count(unknown) == power}, (unknown,) * power)
        for power in (2, 1)
    )
    if not linear or any(mentions(atom, unknown) for atom in atoms_of(square) + atoms_of(linear)):
        return None
    return divide(term_of(plus({}, linear, -1)), term_of(plus({}, square, 2)))
