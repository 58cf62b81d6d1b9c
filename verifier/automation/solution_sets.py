"""Lists a set of integers that a condition describes, so that its size or a sum over it can be computed."""

from collections.abc import Iterator

from verifier.automation.context import Context, Level
from verifier.automation.doors import computed
from verifier.automation.equations import backwards, put_in
from verifier.automation.problem import Problem
from verifier.automation.rewriting import with_functions_written_out
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import TRUE, apply, equal, fresh, member
from verifier.logic.terms import Term, abstract, make, number, subterms
from verifier.logic.types import INT, set_of

_LIMITS = (0, 16, 128, 1024, 8192)
_FIRST_MEMBERS = 3


def by_solution_sets(goal: Term, context: Context) -> Iterator[Theorem | None]:
    summed = [part.args[0] for part in subterms(goal) if part.op in ("sum", "prod", "max") and not part.loose]
    for domain in dict.fromkeys(each for each in summed if each.type is set_of(INT)):
        test = _condition(domain, context)
        around = test and range_around(test, context)
        if test and around:
            listed = listed_by(around, test)
            equation = context.knowing([around], in_focus=True).prove(equal(domain, listed), Level.BINDERS)
            if same := equation and put_in(goal, equation, context):
                target = same.claim.args[1]
                theorem = context.prove(target) or next(filter(None, by_solution_sets(target, context)), None)
                yield backwards(same, theorem, context)
            return


def by_first_members(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Finds the least members of a set that a fact speaks of as a whole, and puts them in."""
    ranges = [fact.args[0] for fact in context.facts if fact.op == "forall" and fact.args[0].type is set_of(INT)]
    sets = dict.fromkeys(part for each in ranges for part in subterms(each) if part.op == "var")
    for domain in [each for each in sets if each.type is set_of(INT)]:
        if test := _condition(domain, context):
            tried = ((k, computed(apply(test, number(k)), context.laws.book)) for k in range(_LIMITS[2]))
            first = [(k, value) for k, value in tried if value and value.claim.args[1] is TRUE][:_FIRST_MEMBERS]
            members = [context.knowing([value]).prove(member(number(k), domain), Level.BINDERS) for k, value in first]
            known = context.knowing(filter(None, members), in_focus=True)
            yield known.knowing(context.facts.values(), in_focus=True).prove(goal, Level.BINDERS) if first else None


def _condition(domain: Term, context: Context) -> Term | None:
    """The test for membership, if it has no variables and the set is not already part of a range."""
    point, root = fresh(INT, domain, *context.facts), domain
    while root.op == "filter":
        root = root.args[0]
    tests = [member(point, domain)] if root.op == "universe" else []
    for fact in context.facts if domain.op == "var" else ():
        if fact.op == "forall" and fact.args[1].type.args[0] is INT and (body := apply(fact.args[1], point)).op == "eq":
            sides = [other for one, other in (body.args, body.args[::-1]) if one is member(point, domain)]
            tests += [make("and", member(point, fact.args[0]), side) for side in sides]
    plain = (with_functions_written_out(test, context.supposing(member(point, root))) for test in tests)
    return next((abstract(point, test) for test in plain if test.variables == {point.data}), None)


def range_around(test: Term, context: Context) -> Theorem | None:
    """forall x in Int: test(x) implies x in low..high"""
    everything = make("universe", of=INT)
    point, anywhere = context.at_member(everything, INT, inside=False)
    inner = anywhere.supposing(apply(test, point))
    highs = [make("le", point, number(each)) for each in _LIMITS]
    lows = [make("le", number(-each), point) for each in _LIMITS]
    problem = Problem(inner, [*highs, *lows])
    problem.widen(everything=False)
    found = problem.implied([*highs, *lows], nonlinear=True)
    high, low = (next((found[claim] for claim in claims if claim in found), None) for claims in (highs, lows))
    return (
        high
        and low
        and context.everywhere(point, everything, rules.discharge(apply(test, point), rules.conjoin(low, high)))
    )


def listed_by(around: Theorem, test: Term) -> Term:
    low, high = apply(around.claim.args[1], fresh(INT)).args[1].args
    return make("filter", make("range", low.args[0], high.args[1]), test)
