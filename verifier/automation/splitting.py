"""Methods that split a goal or move it, so that the other methods get further. Each is costly when it fails."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from verifier.automation.algebra import (
    atoms_of,
    gap,
    has_binder,
    is_card,
    is_certainty,
    is_comparison,
    mentions,
    quotient,
    replaced,
    surface,
    term_of,
)
from verifier.automation.almost_surely import draw
from verifier.automation.cases import by_cases
from verifier.automation.context import Context, Level
from verifier.automation.merging import merges
from verifier.automation.problem import Problem
from verifier.automation.quantifiers import universals
from verifier.automation.rewriting import by_elimination
from verifier.automation.rules.backward import by_rules
from verifier.automation.solution_sets import by_solution_sets
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, is_indicator, plus, times
from verifier.kernel.rules import Theorem
from verifier.logic.forms import FALSE, ZERO, almost_surely, apply, equal, forall, fresh, negation, negative
from verifier.logic.terms import Term, abstract, make
from verifier.logic.types import BOOL, join


def from_the_outside_in(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """By the late rules, which take the same operation off both sides of an inequality."""
    yield by_rules(goal, context.changed(inwards=True), late=True)


def with_every_fact(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """As if the step cited all that it is told of; and then with what those facts determine put in."""
    quantified = [
        fact for formula, fact in context.facts.items() if universals(formula) and formula not in context.focus
    ]
    if quantified:
        yield context.knowing(quantified, in_focus=True).prove(goal)
    yield from by_elimination(goal, context, _once_simplified)


def _once_simplified(goal: Term, context: Context) -> Theorem | None:
    finite = (each for method in (by_solution_sets, by_cases) for each in method(goal, context))
    return context.prove(goal, Level.BINDERS) or next(filter(None, finite), None)


def by_congruence(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Two terms of one form are equal if their parts are."""
    if goal.op != "eq" or goal.args[0].op != goal.args[1].op or goal.args[0].op in ("var", "num", "lam", "sum", "mean"):
        return
    left, right = goal.args
    facts = []
    for a, b in zip(left.args, right.args, strict=True):
        if a is b:
            continue
        if join(a.type, b.type) is None:
            return
        claim = equal(a, b)
        if left.op in ("prod", "max") and a is left.args[1]:
            point = fresh(a.type.args[0], a, b)
            claim = forall(point, left.args[0], equal(apply(a, point), apply(b, point)))
        facts.append(context.prove(claim, Level.BINDERS) or next(filter(None, by_congruence(claim, context)), None))
        if not facts[-1]:
            return
    proved = list(filter(None, facts))
    if congruent := left.op in ("prod", "max") and context.law(goal, *proved):
        yield context.follows([congruent], goal)
    yield context.knowing(proved, in_focus=True).prove(goal, Level.BINDERS)


def by_vanishing(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """What is never negative and has mean 0 is 0 almost surely."""
    if is_certainty(goal):
        means = [part for fact in context.facts if is_comparison(fact) and ZERO in fact.args for part in fact.args]
        dist = goal.args[0].args[0]
        for mean in context.foremost(each for each in means[::-1] if each.op == "mean" and each.args[0] is dist):
            point = fresh(mean.args[1].type.args[0], mean)
            vanishing = almost_surely(point, mean.args[0], equal(apply(mean.args[1], point), ZERO))
            if vanishes := context.law(vanishing, level=Level.BINDERS):
                yield context.knowing([vanishes], in_focus=True).prove(goal, Level.BINDERS)


def at_a_draw(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """A goal that does not look at a draw may follow from what is almost sure there, as a <= b from a <= X <= b."""
    certain = [fact for fact in context.facts if is_certainty(fact) and not goal.variables.isdisjoint(fact.variables)]
    for dist in dict.fromkeys(fact.args[0].args[0] for fact in certain if not has_binder(goal)):
        at = draw(dist, [abstract(fresh(dist.type.args[0], goal), goal)], context)
        if surely := at.lifted(at.context.prove(goal)):
            yield context.knowing([surely], in_focus=True).prove(goal)


def by_extremum(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """For `exists x in A: forall y in A: f(y) <= f(x)`, or the reverse."""
    if goal.op != "not" or goal.args[0].op != "forall":
        return
    domain, denial = goal.args[0].args
    best = fresh(denial.type.args[0], goal)
    other = fresh(best.type, goal, best, name="y")
    for inner in surface(apply(denial, best)):
        if (
            inner.op == "forall"
            and inner.args[1].type is denial.type
            and (test := apply(inner.args[1], other)).op == "le"
        ):
            value = negative(test.args[1]) if mentions(test.args[1], other) else test.args[0]
            if not mentions(value, best):
                largest = make("max", domain, abstract(other, value))
                problem = Problem(context, [goal, equal(largest, largest)])
                problem.saturate()
                yield problem.solve(goal)


def both_directions(goal: Term, context: Context) -> Iterator[Theorem | None]:
    if goal.op == "eq" and goal.args[0].type is BOOL:
        sides = [context.prove(make("implies", a, b), Level.BINDERS) for a, b in (goal.args, goal.args[::-1])]
        yield context.follows([side for side in sides if side], goal)
    elif goal.op == "or":
        supposed = negation(goal.args[0])
        if theorem := context.supposing(supposed).prove(goal.args[1], Level.BINDERS):
            yield context.follows([rules.discharge(supposed, theorem)], goal)


def by_branches(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Takes an `if`, `abs`, `min` or `max` from around a sum or a mean."""
    choices = (part for part in surface(goal) if part.op == "ite" and not is_indicator(part) and has_binder(part))
    if choice := next(choices, None):
        yield in_each_branch(goal, choice, context)


def in_each_branch(goal: Term, choice: Term, context: Context) -> Theorem | None:
    test, *values = choice.args
    branches = []
    for case, value in zip((test, negation(test)), values, strict=True):
        inner, rest = context.knowing([rules.assume(case)]), replaced(goal, {choice: value})
        further = () if context.descending else by_branches(rest, inner)  # the descent takes the next one itself
        if not (theorem := inner.prove(rest, Level.BINDERS) or next(filter(None, further), None)):
            return None
        branches.append(rules.discharge(case, theorem))
    return context.follows(branches, goal)


def by_contradiction(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """The denial of an `exists` holds at every point, so it bounds sums and means."""
    if not is_comparison(goal):
        denied = context.supposing(negation(goal))
        targets = [each for fact in [*context.focus, *list(context.facts)[:-3:-1]] for each in _denials(fact)]
        for target in [FALSE] * (goal is not FALSE) + context.foremost(dict.fromkeys(filter(has_binder, targets))):
            if theorem := denied.prove(target, Level.BINDERS):
                yield context.follows([rules.discharge(negation(goal), theorem), *context.facts.values()], goal)


def beyond_facts(goal: Term, context: Context) -> Iterator[Theorem | None]:
    if not is_comparison(goal):
        return
    problem = Problem(context, [goal])
    problem.saturate()
    cited = [each for each in problem.young(1, "le", "lt", "eq") if problem.in_front(each) and each is not goal]
    recent = [*context.focus, *list(context.facts)[:-3:-1], *cited]
    tests = [part for formula in recent for part in surface(formula) if is_comparison(part) and _about_sums(part)]
    for test in context.foremost(dict.fromkeys(tests), 3):
        if known := context.prove(test):
            yield _beyond(goal, test, context.knowing([known]))
        elif test.op != "eq":
            other = _denials(test)[0]
            first = _beyond(goal, test, context.supposing(test))
            second = first and _beyond(goal, other, context.supposing(other))
            if first and second:
                yield context.follows([rules.discharge(test, first), rules.discharge(other, second)], goal)


def by_totals(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """A term outside the sums may stand for sums whose totals are known, as 1 does for a sum of probabilities."""
    difference = gap(*goal.args) if is_comparison(goal) else {}
    domains = {atom.args[0] for atom in atoms_of(difference) if atom.op == "sum"}
    totals = [gap(*fact.args) for fact in context.facts if fact.op == "eq" and is_comparison(fact)]
    totals = [each for each in totals if len(each) == 2 and () in each and _is_sum_over(atoms_of(each), domains)]
    outside = {
        m: c
        for m, c in difference.items()
        if not any(_is_sum_over([each], domains) and not is_card(each) for each in m)
    }
    for chosen in [*([each] for each in totals), *([totals] if len(totals) > 1 else ())] if outside else ():
        shares = [(plus({}, outside, Fraction(1) / total[()] / len(chosen)), total) for total in chosen]
        yield _less_equations(goal, shares, context)


def _less_equations(goal: Term, multiples: Sequence[tuple[Polynomial, Polynomial]], context: Context) -> Theorem | None:
    """Merges what is left of the goal after subtracting these multiples of polynomials that are known to be 0."""
    rest, scaled = gap(*goal.args), []
    for factor, zero in multiples:
        rest = plus(rest, times(factor, zero), -1)
        scaled.append(context.laws.instance("multiply_equation", term_of(factor), term_of(zero), ZERO))
    known = [*filter(None, scaled), *context.facts.values()]
    found = (context.follows([*facts, *known], goal) for facts in merges(rest, goal.op, context, neatly=True))
    return next(filter(None, found), None)


def _is_sum_over(atoms: Sequence[Term], domains: set[Term]) -> bool:
    return len(atoms) == 1 and atoms[0].op == "sum" and atoms[0].args[0] in domains


def _about_sums(comparison: Term) -> bool:
    return any(atom.op in ("sum", "mean") for atom in atoms_of(gap(*comparison.args)))


def _beyond(goal: Term, fact: Term, context: Context) -> Theorem | None:
    """Merges what is left of the goal when the fact is subtracted from it."""
    zero = gap(*fact.args)
    for name in (each for each in zero if fact.op == "eq" and each and not any(map(has_binder, each))):
        if factor := plus({}, quotient(gap(*goal.args), name), Fraction(1) / zero[name]):  # it stands for a sum
            return _less_equations(goal, [(factor, zero)], context)
    weights = ((1, 1), (1, -1)) if fact.op == "eq" else ((1, 1), (2, 1)) if goal.op != "eq" else ()
    for of_goal, of_fact in weights:
        rest = plus(plus({}, gap(*goal.args), of_goal), gap(*fact.args), -of_fact)
        relation = "le" if goal.op == fact.op == "lt" else goal.op
        for facts in merges(rest, relation, context, neatly=True):
            if theorem := context.follows([*facts, *context.facts.values()], goal):
                return theorem
    return None


def _denials(formula: Term) -> list[Term]:
    """Comparisons that each contradict the formula."""
    if not is_comparison(formula):
        return [formula.args[0]] if formula.op == "not" and is_comparison(formula.args[0]) else []
    left, right = formula.args
    if formula.op == "eq":
        return [make("lt", left, right), make("lt", right, left)]
    return [make("lt" if formula.op == "le" else "le", right, left)]
