"""Where a formula holds a `forall`, and at which values it is worth instantiating."""

from collections import Counter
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
    size,
    surface,
    term_of,
)
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.logic.forms import ZERO, apply, divide, member
from verifier.logic.terms import Term, abstract, make, subterms, variable
from verifier.logic.types import BOOL, INT, REAL, fits, is_number

_SEEN_THROUGH = frozenset({"add", "mul", "pair", "ite", "lam", "and", "or", "implies", "not", "le", "lt", "eq"})
_OVER_ENTRIES = ("sum", "mean", "prod", "max")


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
def concluded(formula: Term) -> tuple[Term, ...]:
    """The comparisons that it states, whatever their conditions."""
    if formula.op in ("and", "implies"):
        return tuple(each for part in formula.args[formula.op == "implies" :] for each in concluded(part))
    return (formula,) if is_comparison(formula) else ()


@cache
def stated_equations(formula: Term) -> tuple[Term, ...]:
    """Likewise the equations between functions."""
    if formula.op in ("and", "implies"):
        return tuple(each for part in formula.args[formula.op == "implies" :] for each in stated_equations(part))
    return (formula,) if formula.op == "eq" and formula.args[0].type.kind == "Fun" else ()


@cache
def is_outside_domain(universal: Term) -> bool:
    """Whether it only gives the fixed value that a function on `Nat` has below 0."""
    body = universal.args[1].args[0] if universal.args[1].op == "lam" else ZERO
    guard = body.args[0] if body.op == "implies" and body.args[1].op == "eq" else ZERO
    return guard.op == "not" and guard.args[0].op == "le" and guard.args[0].args[0] is ZERO


@cache
def equates_functions(formula: Term) -> bool:
    """As the update of a vector does. Each instance brings a `forall` of its own, and then the next iterate."""
    if formula.op in ("forall", "lam", "implies", "and"):
        return any(map(equates_functions, formula.args[formula.op in ("forall", "implies") :]))
    return formula.op == "eq" and formula.args[0].type.kind == "Fun"


def is_update(formula: Term) -> bool:
    return equates_functions(formula) and not (formula.op == "forall" and is_outside_domain(formula))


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


def matching_values(unknown: Term, patterns: Sequence[Term], index: Mapping[str, Sequence[Term]]) -> dict[Term, Term]:
    """Each with the first term that suggests it."""
    found: dict[Term, Term] = {}
    for pattern in patterns:
        for target in index.get(pattern.op, ()):
            value = _solve(unknown, pattern, target, True)
            if value and not value.loose and fits(value.type, unknown.type):
                found.setdefault(value, target)
    return found


def function_values(universal: Term, index: Mapping[str, Sequence[Term]], any_term: bool) -> list[Term]:
    """For a variable that is a function: the values that make the formula's largest term occur, or else any of them.

    Its entries alone would match every application at hand, and two such variables every pair of them.
    """
    unknown, patterns = _whole_terms(universal)
    found = (
        _function_in(unknown, pattern, target)
        for pattern in patterns
        if any_term or size(pattern) == size(patterns[0])
        for target in index.get(pattern.op, ())
    )
    votes = Counter(value for value in found if value and not value.loose and fits(value.type, unknown.type))
    return [value for value, _ in votes.most_common()]


def is_over_vectors(universal: Term) -> bool:
    """Whether its variable is a function with numbers for values, and some term could suggest one."""
    type_ = universal.args[1].type.args[0]
    return type_.kind == "Fun" and is_number(type_.args[1]) and bool(_whole_terms(universal)[1])


@cache
def _whole_terms(universal: Term) -> tuple[Term, tuple[Term, ...]]:
    """The terms that take the variable as an argument, and the sums and the like that look at its entries."""
    unknown, applications, _ = triggers(universal)
    body = apply(universal.args[1], unknown)
    over = (part for part in subterms(body) if part.op in _OVER_ENTRIES and mentions(part.args[1], unknown))
    over_entries = [part for part in over if part.args[1].type.args[0] is unknown.type.args[0]]
    whole = [*(each for each in applications if each.args[0] is not unknown), *over_entries]
    return unknown, tuple(sorted(whole, key=size, reverse=True))


@cache
def _function_in(unknown: Term, pattern: Term, target: Term) -> Term | None:
    if pattern.op not in _OVER_ENTRIES or pattern.args[1].type.args[0] is not unknown.type.args[0]:
        return _solve(unknown, pattern, target, True)
    if target.loose or target.args[1].type.args[0] is not pattern.args[1].type.args[0]:
        return None
    point = variable("x#entry", target.args[1].type.args[0])
    entry = _entry(apply(unknown, point), apply(pattern.args[1], point), apply(target.args[1], point))
    return abstract(point, entry) if entry and not entry.loose else None


def _entry(wanted: Term, pattern: Term, target: Term) -> Term | None:
    """What stands in the target where the pattern has the wanted term, if the two agree on the way there."""
    if pattern is wanted:
        return target
    if label(pattern) != label(target) or len(pattern.args) != len(target.args) or pattern.op == "lam":
        return None
    found = (_entry(wanted, *pair) for pair in zip(pattern.args, target.args, strict=True))
    return next(filter(None, found), None)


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
    if pattern.op == target.op == "add" and pattern.args == (unknown, target.args[1]):
        return target.args[0]  # so that the instance has the very term, and not one that is only equal to it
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
