"""Compares suprema and maxima by their values at points, under any sums and means that hold them.

The descent tries nothing else on its way down, so a deep step gets the whole budget and a wrong turn costs one try.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product as choices

from verifier.automation.algebra import (
    atoms_of,
    coefficient_of,
    gap,
    is_comparison,
    operators,
    polynomial,
    surface,
    term_of,
    with_replaced,
)
from verifier.automation.context import POINT, Context, Level
from verifier.automation.linearity import DEEPEST, Form, by_arithmetic, normal, plainer
from verifier.automation.merging import merge
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import by_rules
from verifier.automation.splitting import in_each_branch
from verifier.automation.symmetries import by_symmetry, draws_of
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, plus
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, apply, disjunction, equal, forall, fresh, member
from verifier.logic.terms import Term, abstract, free_variables, make
from verifier.logic.types import fits, is_number

EXTREMA = frozenset({"sup", "max"})
Proofs = Iterator[Theorem | None]


def _holds_extremum(term: Term) -> bool:
    return not EXTREMA.isdisjoint(operators(term))


def compares_extrema(goal: Term) -> bool:
    return goal.op in ("le", "eq") and is_comparison(goal) and any(map(_holds_extremum, atoms_of(gap(*goal.args))))


def by_suprema(goal: Term, problem: Problem) -> Theorem | None:
    context = problem.context
    if context.descending:
        return next(filter(None, _ways(goal, problem, context)), None)
    with context.limited():
        return next(filter(None, _ways(goal, problem, context.changed(descending=True))), None)
    return None


def at_the_bottom(goal: Term, context: Context) -> Theorem | None:
    """A goal with no extremum left, for the usual methods."""
    with context.limited():
        return context.changed(descending=False).prove(goal, Level.BINDERS)
    return None


def _ways(goal: Term, problem: Problem, context: Context) -> Proofs:
    difference = gap(*goal.args)
    atoms = list(filter(_holds_extremum, atoms_of(difference)))
    yield from _as_stated(goal, atoms, problem, context)
    if choice := next((atom for atom in atoms if atom.op == "ite"), None):
        yield in_each_branch(goal, choice, context)
    elif goal.op == "eq" and any(atom.op in EXTREMA for atom in atoms):
        yield from _equal(goal, atoms, context)
    elif low := next((atom for atom in atoms if _has_sign(atom, plus({}, difference, -1), context)), None):
        yield _least(goal, low, context)
    elif high := [atom for atom in atoms if _has_sign(atom, difference, context)]:
        yield from _above(goal, high, context)
    elif len(context.points) < DEEPEST and (outer := [atom for atom in atoms if atom.op in ("sum", "mean")]):
        yield from _under_binders(goal, outer, context)


def _as_stated(goal: Term, atoms: list[Term], problem: Problem, context: Context) -> Proofs:
    """What was cited may have conditions that need the other facts, or write the same supremum in another way."""
    if not any(map(_holds_extremum, context.focus)):
        return
    wider = Problem(context, [goal])
    wider.widen(everything=False)
    yield wider.solve(goal)
    stated = [each for each in problem.young(1, "mean", *sorted(EXTREMA)) if problem.in_front(each)]
    others = [each for each in stated if _holds_extremum(each) and each not in surface(goal)]
    others = [each for each in others if "default" not in operators(each) - operators(goal)]  # an instance at no value
    pairs = [(a, b) for a, b in choices(atoms, others) if a.op == b.op and _outline(a) == _outline(b)]
    for pair in context.foremost(pairs, 3):
        if same := context.changed(focus=(), references=()).prove(equal(*pair), Level.BINDERS):
            problem.add(same, 1)
            yield from problem.attempts(goal)


@cache
def _outline(atom: Term) -> object:
    """What two ways to write one value have in common."""
    return frozenset(draws_of(atom)), frozenset(var for var in free_variables([atom]) if not is_number(var.type))


def _has_sign(atom: Term, difference: Polynomial, context: Context) -> bool:
    """Whether it is an extremum whose coefficient is not negative."""
    factor = coefficient_of(atom, difference)
    is_linear = all(monomial.count(atom) < 2 for monomial in difference) and not _holds_extremum(factor)
    return atom.op in EXTREMA and is_linear and bool(context.prove(make("le", ZERO, factor)))


def _equal(goal: Term, atoms: list[Term], context: Context) -> Proofs:
    """Two extrema cancel if their values agree. Otherwise each side is at most the other."""
    difference = gap(*goal.args)
    for other in [
        each for each in atoms[1:] if each.op == atoms[0].op in EXTREMA and not _holds_extremum(each.args[1])
    ]:
        rest = with_replaced(difference, {atoms[0]: {(other,): 1}})
        if other not in atoms_of(rest) and (same := by_rules(equal(atoms[0], other), context, late=False)):
            yield _from_form(goal, Form(rest, (same,)), context)
    first = context.prove(make("le", *goal.args), Level.BINDERS)
    second = first and context.prove(make("le", *goal.args[::-1]), Level.BINDERS)
    yield first and second and context.follows([first, second], goal)


def _least(goal: Term, atom: Term, context: Context) -> Theorem | None:
    """An extremum is below a bound if each value is."""
    difference, (domain, function) = gap(*goal.args), atom.args
    factor = coefficient_of(atom, plus({}, difference, -1))
    rest = term_of(with_replaced(difference, {atom: {}}))
    point, inner = context.at_member(domain, function.type.args[0], inside=False)
    each = inner.prove(make("le", make("mul", factor, apply(function, point)), rest), Level.BINDERS)
    every = each and context.everywhere(point, domain, each)
    least = every and context.law(make("le", make("mul", factor, atom), rest), every)
    return least and context.follows([least], goal)


def _above(goal: Term, atoms: list[Term], context: Context) -> Proofs:
    """An extremum is above its value at each point at hand. Which point serves may depend on the case."""
    facts: list[Theorem] = []
    lower = context.foremost(_at_points(gap(*goal.args), atoms, facts, context), 8)
    claims = [make("le", ZERO, term_of(each)) for each in lower]
    either = context.prove(disjunction(claims)) if len(claims) > 1 else None
    found = either or next(filter(None, (context.prove(claim, Level.BINDERS) for claim in claims)), None)
    yield found and context.follows([found, *facts], goal)


def _at_points(
    difference: Polynomial, atoms: list[Term], facts: list[Theorem], context: Context
) -> Iterator[Polynomial]:
    """The difference with each extremum replaced by a value. `facts` gets the reasons why that is no larger."""
    if not atoms:
        yield difference
        return
    atom, (domain, function) = atoms[0], atoms[0].args
    factor, index = coefficient_of(atom, difference), context.new_point(function.type.args[0])
    above = context.law(
        forall(index, domain, make("le", *(make("mul", factor, each) for each in (apply(function, index), atom))))
    )
    named = [var for var in free_variables([term_of(difference)]) if POINT not in var.data]
    points = [each for each in (*context.points[::-1], *named) if fits(each.type, index.type)]
    for point in points if above else ():
        if above and (inside := context.prove(member(point, domain))):
            instance = rules.modus_ponens(rules.specialise(above.claim, point), above)
            facts.append(rules.modus_ponens(instance, inside))
            value = polynomial(apply(function, point))
            lower = with_replaced(difference, {atom: value})
            inner = [each for each in atoms_of(value) if _has_sign(each, lower, context)]
            yield from _at_points(lower, [*inner, *atoms[1:]], facts, context)


def _under_binders(goal: Term, atoms: list[Term], context: Context) -> Proofs:
    """Goes under the sums or means together: as they stand, in normal form, or after a symmetry of the draws."""
    form = normal(term_of(difference := gap(*goal.args)), context)
    is_alike = len(set(map(draws_of, atoms))) == 1
    is_plainer = not is_alike or sum(map(_holds_extremum, atoms_of(form.polynomial))) < len(atoms)
    yield from () if is_alike else by_symmetry(goal, context, same_draws=False)
    yield _from_form(goal, form, context) if is_plainer and form.polynomial != difference else None
    yield from _as_written(goal, context)
    yield from by_symmetry(goal, context)
    yield _from_form(goal, form, context) if not is_plainer and form.polynomial != difference else None
    yield from _above_on_average(goal, atoms, context) if goal.op == "le" else ()


def _above_on_average(goal: Term, atoms: list[Term], context: Context) -> Proofs:
    """The mean of an extremum is above the mean of its value at the latest point."""
    for point in context.points[-1:]:
        lower = {atom: value for atom in atoms if not _holds_extremum(value := _at_point(atom, point))}
        facts = [context.prove(make("le", value, atom), Level.BINDERS) for atom, value in lower.items()]
        if lower and all(facts):
            rest = with_replaced(gap(*goal.args), {atom: polynomial(value) for atom, value in lower.items()})
            yield _from_form(goal, Form(rest, tuple(filter(None, facts))), context)


def _at_point(term: Term, point: Term) -> Term:
    if term.op == "mean":
        drawn = fresh(term.args[1].type.args[0], term, point)
        return make("mean", term.args[0], abstract(drawn, _at_point(apply(term.args[1], drawn), point)))
    return apply(term.args[1], point) if term.op in EXTREMA and fits(point.type, term.args[1].type.args[0]) else term


def _as_written(goal: Term, context: Context) -> Proofs:
    difference = gap(*goal.args)
    atoms = [atom for atom in atoms_of(difference) if atom.op in ("sum", "mean")]
    outer = list(filter(_holds_extremum, atoms))
    shared = [atom for atom in atoms if atom.op == outer[0].op and atom.args[0] is outer[0].args[0]]
    joint = [atom for atom in outer if atom.args[0].op == "joint" and not set(outer) <= set(shared)]
    if staged := [fact for atom in joint if (fact := plainer(atom, context))]:
        values = {fact.claim.args[0]: polynomial(fact.claim.args[1]) for fact in staged}
        yield _from_form(goal, Form(with_replaced(difference, values), tuple(staged)), context)
    elif facts := merge(difference, shared, goal.op, context, Level.BINDERS):
        yield by_arithmetic(facts, goal, context)


def _from_form(goal: Term, form: Form, context: Context) -> Theorem | None:
    found = context.prove(make(goal.op, ZERO, term_of(form.polynomial)), Level.BINDERS)
    return found and by_arithmetic([found, *form.facts], goal, context)
