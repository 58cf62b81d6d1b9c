"""Proves that a set is finite or a function integrable: by the rules for its form, or by comparison with another."""

from collections.abc import Iterator

from verifier.automation.algebra import (
    SUMMABLE,
    atoms_of,
    fingerprint,
    is_certainty,
    is_independence,
    is_summability,
    mentions,
    operators,
    polynomial,
    product,
    replaced,
    sample_size,
    surface,
    term_of,
    total,
)
from verifier.automation.almost_surely import Draw, certain_event, draw, with_known_length
from verifier.automation.context import Context, Level
from verifier.automation.known_laws import by_known_laws
from verifier.automation.linearity import normal
from verifier.automation.problem import Problem
from verifier.automation.rules.backward import by_rules, stated
from verifier.automation.solution_sets import listed_by, range_around
from verifier.automation.substitution import equations
from verifier.automation.witnesses import members, ranges_around
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, TRUE, absolute, apply, equal, fresh, member, universe
from verifier.logic.terms import Term, abstract, free_variables, make, subterms
from verifier.logic.types import INT, REAL, fits


def prove_property(goal: Term, context: Context) -> Theorem | None:
    if goal.op == "finite":
        return by_rules(goal, context, Level.GROUND) or (None if context.shallow else _inside_finite(goal, context))
    if theorem := by_rules(goal, context, late=False):
        return theorem
    if goal.op == "integrable" and (theorem := by_known_laws(goal, context)):
        return theorem
    known = [*stated(goal, context), *context.facts.values()]
    if theorem := context.has_proved(goal):
        return theorem
    if goal.op != "integrable":
        return by_rules(goal, context, late=True)
    dist, function = goal.args
    at = draw(dist, [function], context)
    functions = [each.claim.args[1] for each in known if each.claim.op == "integrable" and each.claim.args[0] is dist]
    others = [apply(each, at.point) for each in dict.fromkeys(functions) if each.type.args[0] is at.point.type]
    return next(filter(None, _by_comparison(goal, apply(function, at.point), at, others)), None)


def prove_side_condition(goal: Term, context: Context) -> Theorem | None:
    """That a supremum has a meaning: its function is bounded above, by its form, or its set has a member."""
    context = context.without_references().changed(descending=False, focus=())
    claim = goal.args[0]
    with context.limited():
        if _says_bounded(goal):
            return by_rules(goal, context)
        if claim.op == "eq" and claim.args[1].op == "empty" and claim.args[0].op == "filter":
            return _inhabited(claim.args[0], context)
    return None


def _says_bounded(goal: Term) -> bool:
    denial = goal.args[0]
    if denial.op != "forall" or denial.args[0] is not universe(REAL):
        return False
    body = apply(denial.args[1], bound := fresh(REAL, goal))
    if body.op != "not" or body.args[0].op != "forall" or body.args[0].args[1].op != "lam":
        return False
    test = body.args[0].args[1].args[0]
    return test.op == "le" and test.args[1] is bound and not mentions(test.args[0], bound)


def _inhabited(domain: Term, context: Context) -> Theorem | None:
    """A ball holds 0 or its centre."""
    element = domain.type.args[0]
    centres = [var for var in free_variables([domain]) if var.type is element]
    for point in context.foremost([*centres, *members(domain, context)]) if element.kind == "Fun" else ():
        if inside := context.prove(member(point, domain), Level.BINDERS):
            return context.apply("not_empty", domain, point, using=[inside])
    return None


def _inside_finite(goal: Term, context: Context) -> Theorem | None:
    """From the facts: the set is empty, or lies in a range or in a set that some fact calls finite."""
    domain, context = goal.args[0], context.by_form_alone()
    if _is_endless(domain):
        return None
    bearing = [each for each in context.facts if "finite" in operators(each) and SUMMABLE not in operators(each)]
    if not bearing and any(is_summability(each) and each.args[1] is domain for each in context.facts):
        return None
    mentioned = [part for formula in bearing for part in subterms(formula) if part.op == "finite"]
    if domain.op == "universe" and not any(fits(each.args[0].type, domain.type) for each in mentioned):
        return None
    problem = Problem(context, [goal])
    problem.saturate()
    around = [part.args[0] for part in mentioned if not part.loose]
    around += [part for formula in context.facts for part in surface(formula) if part.op == "range"]
    around += [side for each in context.facts if each.op == "eq" and domain in each.args for side in each.args]
    around += ranges_around(domain, [*context.facts, *problem.young(2, "forall")])
    point = context.new_point(domain.type.args[0])
    if (
        point.type is INT
        and not domain.variables
        and (limits := range_around(abstract(point, member(point, domain)), context))
    ):
        problem.add(limits, 0)
        around.append(listed_by(limits, abstract(point, TRUE)).args[0])
    reasons = [make("finite", each) for each in around if each.type is domain.type and each is not domain]
    for reason in dict.fromkeys([*reasons, equal(domain, make("empty", of=domain.type.args[0]))]):
        problem.add_all(context.laws.saying(goal, reason), 0)
    problem.saturate()
    return problem.solve(goal, ["linear"])


def _is_endless(domain: Term) -> bool:
    """All the sequences or numbers, or all the numbers above some bounds."""
    if domain.op != "filter" or domain.args[1].op != "lam":
        return domain.op == "universe" and domain.data.kind in ("Int", "Real", "Seq")
    test = domain.args[1].args[0]
    is_lower_bound = test.op in ("le", "lt") and test.args[1].op == "bound" and not test.args[0].loose
    return is_lower_bound and _is_endless(domain.args[0])


def _by_comparison(goal: Term, body: Term, at: Draw, others: list[Term]) -> Iterator[Theorem | None]:
    """Tries the function in other forms, then the late rules, and then functions that may dominate it."""
    context = at.outer
    alike = [with_known_length(body, at), *(each for each in others if fingerprint(each) == fingerprint(body))]
    yield from (_dominated(body, other, at, Level.GROUND) for other in alike if other is not body)
    yield by_rules(goal, context, late=True)
    for forms, level in (
        (_multiplied_out, Level.GROUND),
        (_normal, Level.BINDERS),
        (_stated_above, Level.GROUND),
        (_updated, Level.BINDERS),
    ):
        with context.limited():
            yield next(filter(None, (_dominated(body, other, at, level) for other in forms(body, at))), None)
    with context.limited():
        yield _with_its_mean(goal, context) if body.op in ("mul", "prod") else None
    moving = {atom for part in surface(body) for atom in atoms_of(polynomial(part)) if mentions(atom, at.point)}
    if related := [other for other in others if moving.intersection(surface(other))] or others:
        with context.limited():
            yield _dominated(body, total([ONE, *map(absolute, related)]), at, Level.BINDERS)


def _multiplied_out(body: Term, at: Draw) -> list[Term]:
    """Each monomial is written with its fixed factors first, so that the rules find them."""
    summands = []
    for monomial, coefficient in polynomial(body).items():
        fixed = term_of({tuple(atom for atom in monomial if not mentions(atom, at.point)): coefficient})
        summands.append(product([fixed, product(atom for atom in monomial if mentions(atom, at.point))]))
    return [] if total(summands) is body or body.op == "add" else [total(summands)]


def _normal(body: Term, at: Draw) -> list[Term]:
    """Takes the draw out of the domain of a sum or mean, and into its body."""
    if body.op not in ("sum", "mean") or not mentions(body.args[0], at.point):
        return []
    plain = term_of(normal(body, at.context).polynomial)
    return [] if body in surface(plain) else [plain]


def _stated_above(body: Term, at: Draw) -> list[Term]:
    """What the facts at the draw say that the body equals, or is below."""
    if not any(fact.op == "forall" or is_certainty(fact) for fact in at.outer.facts):
        return []
    problem = Problem(at.context, [equal(body, body)])
    problem.saturate()
    others = [value for formula in problem.facts for term, value in equations(formula) if term is body]
    others += [each.args[1] for each in problem.young(1, "le", "lt") if each.args[0] in (body, absolute(body))]
    return [other for other in dict.fromkeys(others) if other.op != "num" and other is not body]


def _updated(body: Term, at: Draw) -> list[Term]:
    """With a vector written as what it almost surely equals, as an update rule says."""
    claims = (apply(event, at.point) for fact in at.certain if (event := certain_event(fact.claim)))
    parts = set(subterms(body))
    same = [each.args for each in claims if each.op == "eq" and each.args[0].type.kind == "Fun"]
    return [replaced(body, {old: new}) for old, new in same if old in parts and old not in subterms(new)][:1]


def _with_its_mean(goal: Term, context: Context) -> Theorem | None:
    """A rule that gives the value of a mean says on the way that it exists."""
    is_stated = any("independent" in op for fact in context.facts for op in operators(fact))
    if not is_stated and not sample_size(goal.args[0]):
        return None
    mean = make("mean", *goal.args)
    problem = Problem(context, [equal(mean, mean)])
    problem.saturate()
    facts = problem.forward.fire_deep(lambda term: term is mean or is_independence(term))
    return context.follows([*facts, *context.facts.values()], goal) if facts else None


def _dominated(body: Term, larger: Term, at: Draw, level: Level) -> Theorem | None:
    integrable = at.outer.prove(make("integrable", at.domain, abstract(at.point, larger)))
    below = integrable and at.lifted(at.context.prove(make("le", absolute(body), absolute(larger)), level))
    goal = make("integrable", at.domain, abstract(at.point, body))
    return integrable and below and at.outer.consequence(goal, integrable, below)
