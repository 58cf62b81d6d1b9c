"""Conditional means in a goal: their normal forms, how they compare, and the tower rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from verifier.automation.algebra import (
    CHOOSES,
    CONDITIONAL,
    atoms_of,
    fingerprint,
    gap,
    has_binder,
    is_certainty,
    is_comparison,
    is_probability,
    label,
    mentions,
    operators,
    polynomial,
    surface,
    term_of,
    with_replaced,
)
from verifier.automation.almost_surely import certain_event, certain_facts
from verifier.automation.averaging import Averaging, outcome
from verifier.automation.context import Context, Level, part_with, parts_of
from verifier.automation.linearity import VALUE, Form, normal
from verifier.automation.merging import merges
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import solution
from verifier.automation.rules.patterns import unknown, unknowns_in
from verifier.automation.swapping import swapped
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, absolute, apply, equal, minus, operand_of_abs
from verifier.logic.terms import Term, abstract, make, subterms
from verifier.logic.types import REAL

T = TypeVar("T")


def _conditionals(dist: Term, functions: Sequence[Term]) -> list[Term]:
    """The conditional means in some functions of the outcome, under their sums too."""
    point = outcome(dist)
    bodies = [apply(each, point) for each in functions if each.type.args[0] is point.type]
    found = (part for part in subterms(*bodies) if label(part) == CONDITIONAL)
    return [part for part in found if part.args[1] is dist and part.args[5] is point and not part.args[4].loose]


def _events(facts: Sequence[Theorem]) -> list[Term]:
    return [event for fact in facts if CONDITIONAL in operators(fact.claim) and (event := certain_event(fact.claim))]


def worked_out(dist: Term, functions: Sequence[Term], facts: Sequence[Theorem], context: Context) -> list[Theorem]:
    """Almost-sure facts about the conditional means in some functions of a draw, given what else is certain there."""
    ours, context, found = _conditionals(dist, functions), context.without_references(), list[Theorem | None]()
    if any(map(unknowns_in, functions)):  # the search is for a bound
        return [fact for atom in ours if not atom.loose and (fact := _bounded(Averaging(atom, context), atom))]
    atoms = dict.fromkeys([*ours, *_conditionals(dist, _events(facts))])
    for known, sample in {atom.args[4]: atom for atom in ours}.items():
        given = context.memo.setdefault(("averaging", dist, known), Averaging(sample, context))
        found += [_once(_in_normal_form, given, atom) for atom in atoms if atom.args[4] is known and not atom.loose]
        found += [_once(_averaged_again, given, fact) for fact in facts]
    return list(filter(None, found))


def _once(search: Callable[[Averaging, T], Theorem | None], given: Averaging, about: T) -> Theorem | None:
    memo, key = given.context.memo, (search, given.known, about)
    if key not in memo:
        memo[key] = None  # which ends a search that comes back to itself
        try:
            found = search(given, about)
        finally:
            del memo[key]
        memo[key] = found
    return memo.get(key)


def _in_normal_form(given: Averaging, atom: Term) -> Theorem | None:
    theorem = given.averaged(apply(atom.args[3], given.point))
    if not theorem or polynomial(value := given.sides(theorem)[1]) == {(atom,): 1}:
        return None
    return given.context.law(given.surely(equal(atom, value)), theorem)


def _averaged_again(given: Averaging, fact: Theorem) -> Theorem | None:
    """For a fact about means on more information."""
    for certain in (apply(event, given.point) for event in _events([fact])):
        if is_comparison(certain) and any(map(given.is_finer, atoms_of(gap(*certain.args)))):
            return given.sign(certain.op, given.averaged(minus(certain.args[1], certain.args[0])), fact)
    return None


def _bounded(given: Averaging, atom: Term) -> Theorem | None:
    body, limit = apply(atom.args[3], given.point), unknown("limit", REAL)
    bound = solution(given.surely(make("le", absolute(body), limit)), given.context)
    return bound and given.context.consequence(given.surely(make("le", absolute(atom), limit)), bound)


def with_order(goal: Term, event: Term, context: Context, level: Level) -> Iterator[tuple[Context, Level]]:
    """Where and how hard to try an almost-sure goal, with more and more facts on how its conditional means compare."""
    yield context, Level.GROUND
    dist, found = goal.args[0].args[0], list[Theorem | None]()
    body = apply(event, outcome(dist))
    if body.op == "eq" and body.args[0].type.kind == "Fun":
        with context.limited():
            found.append(context.law(goal, level=level))  # entry by entry
    for sample in {atom.args[4]: atom for atom in _conditionals(dist, [event])}.values():
        given = Averaging(sample, context)
        for relation, difference in _comparisons(body):
            with context.limited():
                theorem = given.stripped(difference) if CONDITIONAL in operators(difference) else None
                found.append(given.sign(relation, theorem))
    if any(found):
        yield context.knowing(filter(None, found)), Level.BINDERS if has_binder(body) else Level.GROUND
    yield context.knowing([*filter(None, found), *_by_rules(dist, [event], context)]), level


def _by_rules(dist: Term, functions: Sequence[Term], context: Context) -> list[Theorem]:
    """What the `deep` rules say of the conditional means in some functions, and of those in the facts about them."""
    point, plain = outcome(dist), context.without_references()
    terms = [*(apply(each, point) for each in functions), *_spoken_of(dist, functions, plain)]
    problem, found = Problem(plain, [equal(term, term) for term in terms if not term.loose]), []
    with context.limited():
        found = problem.forward.fire_deep(lambda term: CONDITIONAL in operators(term) or is_probability(term))
    return [fact for fact in found if not mentions(fact.claim, point)]


def _spoken_of(dist: Term, functions: Sequence[Term], context: Context) -> list[Term]:
    """The conditional means in some functions, and in the facts about them or about the newest terms of their sums."""
    point = outcome(dist)
    parts = [part for each in functions if each.type.args[0] is point.type for part in surface(apply(each, point))]
    ranges = [part for part in parts if part.op in ("sum", "prod") and part.args[0].op == "range"]
    newest = [abstract(point, apply(part.args[1], part.args[0].args[1])) for part in ranges]
    return _conditionals(dist, [*functions, *_events(list(certain_facts(dist, [*functions, *newest], context)))])


def _comparisons(formula: Term) -> Iterator[tuple[str, Term]]:
    """What is enough for each part of a formula, as the relation of 0 to some term."""
    if formula.op == "and":
        yield from (each for part in formula.args for each in _comparisons(part))
    elif is_comparison(formula):
        left, right = formula.args
        is_size = formula.op != "eq" and operand_of_abs(left)
        yield from ((formula.op, minus(right, each)) for each in (left.args[1:] if is_size else [left]))


def may_condition(goal: Term, context: Context, level: Level) -> bool:
    """Below the full level, a goal with conditional means has come from this method."""
    is_new = level == Level.FULL or CONDITIONAL not in operators(goal)
    is_about_means = is_comparison(goal) and not is_certainty(goal)
    return is_about_means and is_new and any(label(fact) == CHOOSES for fact in context.facts)


def by_conditioning(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """The tower rule: each mean is written as the mean of a conditional one, on information that is spoken of."""
    form = normal(minus(goal.args[1], goal.args[0]), context)
    choices = []
    for dist, towers in _towers(form.polynomial, context):
        rest = with_replaced(form.polynomial, {mean: {(each.claim.args[1],): 1} for mean, each in towers.items()})
        choices.append((dist, rest, facts := [*form.facts, *towers.values()]))
        yield from _merged(goal, rest, facts, context, Level.GROUND)
        split = normal(term_of(rest), context)
        plain = normal(term_of(split.polynomial), context)  # takes the conditioning off a part that now stands alone
        if plain.polynomial not in (rest, form.polynomial):
            yield from _merged(goal, plain.polynomial, [*facts, *split.facts, *plain.facts], context, Level.GROUND)
    for dist, rest, facts in choices:
        theorem, functions = None, [atom.args[1] for atom in atoms_of(rest) if atom.op == "mean"]
        with context.limited():
            inner = context.knowing([*facts, *_by_rules(dist, functions, context)])
            theorem = inner.prove(make(goal.op, ZERO, term_of(rest)), Level.BINDERS)
        yield theorem and context.knowing([theorem, *facts], in_focus=True).prove(goal)


def by_conditioning_each_term(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Each term of a sum may call for information of its own, so the mean of a sum, or of its square, goes inside."""
    choice = next(fact for claim, fact in context.facts.items() if label(claim) == CHOOSES)
    rest, facts = gap(*goal.args), list[Theorem]()
    for mean in (atom for atom in atoms_of(rest) if atom.op == "mean"):
        orthogonal = context.consequence(equal(mean, VALUE), choice)
        form = Form(polynomial(orthogonal.claim.args[1]), (orthogonal,)) if orthogonal else normal(mean, context)
        rest, facts = with_replaced(rest, {mean: form.polynomial}), [*facts, *form.facts]
    for mean in (atom for atom in atoms_of(rest) if atom.op == "mean"):
        forms = list(swapped(mean, context)) if apply(mean.args[1], outcome(mean.args[0])).op == "sum" else []
        if not forms:
            return
        rest, facts = with_replaced(rest, {mean: forms[0].polynomial}), [*facts, *forms[0].facts]
    yield from _merged(goal, rest, facts, context, Level.BINDERS) if facts else ()


def _merged(
    goal: Term, rest: Polynomial, facts: list[Theorem], context: Context, level: Level
) -> Iterator[Theorem | None]:
    """The facts say that the gap between the goal's sides is `rest`."""
    for merged in merges(rest, goal.op, context, neatly=True, level=level) if atoms_of(rest) else [[]]:
        yield context.knowing([*merged, *facts], in_focus=True).prove(goal)


def _towers(terms: Polynomial, context: Context) -> Iterator[tuple[Term, dict[Term, Theorem]]]:
    """For each information that is spoken of, the means that gain by conditioning on it, and then all that change."""
    means = [atom for atom in atoms_of(terms) if atom.op == "mean"]
    for dist in dict.fromkeys(mean.args[0] for mean in means):
        ours = [mean for mean in means if mean.args[0] is dist]
        spoken = _spoken_of(dist, [mean.args[1] for mean in ours], context)
        for known, sample in context.foremost({atom.args[4]: atom for atom in spoken}.items()):
            given = Averaging(sample, context.without_references())
            towers = {mean: tower for mean in ours if (tower := _tower(given, mean))}
            stated = {fingerprint(atom) for atom in spoken if atom.args[4] is known}
            gainful = {mean: tower for mean, tower in towers.items() if _gains(given, mean, tower, stated)}
            yield from ((dist, each) for each in (gainful, towers)[: 1 + (gainful != towers)] if each)


def _gains(given: Averaging, mean: Term, tower: Theorem, stated: set[int]) -> bool:
    """False if it only wraps the body in a conditional mean about which nothing is said."""
    whole = given.mean(apply(mean.args[1], given.point))
    pieces = atoms_of(polynomial(apply(tower.claim.args[1].args[1], given.point)))
    is_wrapped = len(pieces) == 1 and label(pieces[0]) == CONDITIONAL
    return not is_wrapped or not stated.isdisjoint(map(fingerprint, [whole, *pieces]))


def _tower(given: Averaging, mean: Term) -> Theorem | None:
    """The mean as that of what its body averages to, with the values that facts state for conditional means put in."""
    body = apply(mean.args[1], given.point)
    theorem = None if given.is_known(body) else given.averaged(body)
    if not theorem:
        return None
    found = given.sides(theorem)[1]
    facts = [
        fact for claim, fact in given.context.facts.items() if is_certainty(claim) and given.dist in claim.args[0].args
    ]
    claims = {fact: apply(event, given.point) for fact in facts for event in _events([fact])}
    stated = {
        fact: claim.args
        for fact, claim in claims.items()
        if claim.op == "eq" and label(claim.args[0]) == CONDITIONAL and claim.args[0] in surface(found)
    }
    value = term_of(with_replaced(polynomial(found), {atom: polynomial(other) for atom, other in stated.values()}))
    other, same = make("mean", given.dist, abstract(given.point, value)), given.restated(equal(value, found), *stated)
    conclusion = same and given.context.consequence(equal(mean, other), theorem, same)
    for part in parts_of(conclusion) if conclusion else ():
        given.context.keep(part)
    return part_with("eq", conclusion)
