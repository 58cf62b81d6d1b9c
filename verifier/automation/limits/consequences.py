"""What limits say about other goals: the value of a `lim`, an inequality in the limit, a threshold or a radius."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.automation.algebra import conjuncts, gap, is_comparison, mentions, replaced, surface, term_of
from verifier.automation.citations import instances
from verifier.automation.context import Context, Level
from verifier.automation.limits import composition, tails, values
from verifier.automation.limits.motion import (
    APPROACHABLE,
    BIG_O,
    CONVERGES,
    EVENTUALLY,
    LIM,
    TENDS,
    VALUE,
    Motion,
    notion,
)
from verifier.automation.rules.patterns import unknown
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    absolute,
    apply,
    conjunction,
    divide,
    equal,
    fresh,
    implies,
    maximum,
    member,
    minimum,
    minus,
    negation,
    operand_of_abs,
    universe,
)
from verifier.logic.terms import Term, abstract, make, number, substitute, variable
from verifier.logic.types import BOOL, INT, REAL, fits, is_number

_SOMETHING_EXISTS = negation(unknown("denied", BOOL))


def has_lim(goal: Term) -> bool:
    return any(notion(part) == LIM for part in surface(goal))


def from_limits(goal: Term, context: Context, level: Level) -> Theorem | None:
    """Tries the goal again with the value of each `lim`, and then with what passes to the limit."""
    if "limits taken" in context.memo or notion(goal):
        return None
    written = dict.fromkeys(part for each in (goal, *context.focus) for part in surface(each) if notion(part) == LIM)
    stated = [fact for fact in context.facts if notion(fact) in (TENDS, CONVERGES)]
    related = [fact for fact in stated if fact.args[-1].variables & goal.variables or goal is FALSE]
    if not written and not (related and (is_comparison(goal) or goal.op in ("false", "not", "or"))):
        return None
    context, facts = context.without_references(), list[Theorem]()
    for source in (_values_of(list(written), context), _in_the_limit(goal, related, context)):
        with context.limited():
            new = [each for each in source if each and each.claim not in context.facts]
            facts += new
            richer = context.knowing(facts, in_focus=True)
            richer.memo["limits taken"] = True
            if new and (theorem := richer.follows(facts, goal) or richer.prove(goal, min(level, Level.BINDERS))):
                return theorem
    return None


def _values_of(written: list[Term], context: Context) -> Iterator[Theorem | None]:
    for term in written:
        motion = Motion.of(context, term.args[1], term.args[2])
        found = values.tending(motion, motion.claim(TENDS, apply(term.args[3], motion.point), value=VALUE))
        if found and found.claim.args[4] is not term:
            yield motion.derive(equal(term, found.claim.args[4]), found, context.prove(motion.claim(APPROACHABLE)))


def _in_the_limit(goal: Term, related: list[Term], context: Context) -> Iterator[Theorem | None]:
    for domain, way in dict.fromkeys((fact.args[1], fact.args[2]) for fact in related):
        motion = Motion.of(context, domain, way)
        if not (approachable := context.prove(motion.claim(APPROACHABLE))):
            continue
        stated = [composition.within(motion, fact) for fact in values.stated_limits(motion) if fact.claim.data == TENDS]
        limits = [(motion.body(fact), fact) for fact in stated if fact]
        for body, fact in limits:
            first = values.limit(motion, body)
            if first and not first.sign and first.value is not fact.claim.args[4]:
                same = tails.at_a_point(motion, make("le", body, body))
                yield _limit_order(motion, approachable, first.theorem, fact, same)
                yield _limit_order(motion, approachable, fact, first.theorem, same)
        moving = {fact.claim.args[4]: body for body, fact in limits if fact.claim.args[4].variables}
        known = [*map(motion.body, tails.known(motion, TRUE)), *tails.instances_at_the_point(motion)]
        candidates = [each for formula in known for each in _concluded(formula) if motion.opaque(each)]
        for comparison in dict.fromkeys([*candidates, *_concluded(replaced(goal, moving))]):
            for low, high in (comparison.args, comparison.args[::-1])[: 1 + (comparison.op == "eq")]:
                yield _ordered(motion, approachable, low, high)


def _concluded(formula: Term) -> Iterator[Term]:
    for part in conjuncts(formula):
        yield from _concluded(part.args[1]) if part.op == "implies" else filter(is_comparison, [part])


def _ordered(motion: Motion, approachable: Theorem, low: Term, high: Term) -> Theorem | None:
    below = values.limit(motion, low)
    above = values.limit(motion, high) if below and not below.sign else None
    if not below or not above or above.sign:
        return None
    claim = make("le", low, high)
    holds = tails.at_a_point(motion, claim, tails.known(motion, claim))
    return _limit_order(motion, approachable, below.theorem, above.theorem, holds)


def _limit_order(
    motion: Motion, approachable: Theorem, low: Theorem, high: Theorem, late: Theorem | None
) -> Theorem | None:
    order = make("le", low.claim.args[4], high.claim.args[4])
    either = motion.derive(make("or", negation(approachable.claim), order), low, high, late)
    return either and motion.plain.follows([either, approachable], order)


def by_threshold(goal: Term, context: Context, level: Level) -> Theorem | None:
    """For `exists N: forall n: n >= N implies P(n)`, and for `exists d: forall x: abs(x - a) < d implies P(x)`."""
    universal = goal.args[0]
    if universal.op != "forall" or not is_number(type_ := universal.args[1].type.args[0]) or level == Level.GROUND:
        return None
    bound = fresh(type_, goal, name="r")
    denial = apply(universal.args[1], bound)
    inner = [part for part in conjuncts(denial.args[0]) if part.op == "forall"] if denial.op == "not" else []
    if not inner or not is_number(inner[0].args[1].type.args[0]):
        return None
    point = fresh(inner[0].args[1].type.args[0], goal, bound)
    cases = [implies(member(point, each.args[0]), apply(each.args[1], point)) for each in inner]
    guards = [part for case in cases for part in surface(case) if part.op in ("le", "lt") and bound in part.args]
    claim = replaced(conjunction(cases), dict.fromkeys(guards, TRUE))
    way = _way_of(guards[0], bound, point) if guards and not mentions(claim, bound) else None
    domain = inner[0].args[0]
    while domain.op == "filter" and mentions(domain, bound):
        domain = domain.args[0]
    if not way or mentions(domain, bound):
        return None
    with context.limited():
        if context.references:
            context = context.knowing(instances([goal], context), in_focus=True).without_references()
            if cited := context.prove(goal):
                return cited
        motion = Motion.of(context, domain, way)
        late = context.prove(
            motion.claim(EVENTUALLY, substitute(_trimmed(claim), {point: motion.point})), Level.BINDERS
        )
        plain = late and motion.derive(_SOMETHING_EXISTS, late)
        centre = term_of(gap(motion.offset, motion.point)) if motion.offset and plain else None
        there = context.prove(substitute(claim, {point: centre})) if centre and fits(centre.type, point.type) else None
        return plain and _at_its_witness(goal, plain, motion.plain.knowing(filter(None, [there])))
    return None


def _trimmed(claim: Term) -> Term:
    """Without the premises that have become `true`."""
    if claim.op in ("implies", "and") and claim.args[0] is TRUE:
        return _trimmed(claim.args[1])
    return make(claim.op, *map(_trimmed, claim.args)) if claim.op in ("implies", "and") else claim


def _way_of(guard: Term, bound: Term, point: Term) -> Term | None:
    low, high = guard.args
    if low is bound and high is point:
        return make("pair", abstract(point, point), FALSE)
    if high is bound and (offset := operand_of_abs(low)) and mentions(low, point):
        return make("pair", abstract(point, absolute(minus(point, ZERO) if offset is point else offset)), TRUE)
    return None


def _at_its_witness(goal: Term, existence: Theorem, context: Context, level: Level = Level.GROUND) -> Theorem | None:
    """The goal's `exists`, at the witness of another."""
    wanted = goal.args[0]

    def there(witness: Term, inner: Context) -> Theorem | None:
        if not fits(witness.type, wanted.args[1].type.args[0]):
            return None
        value = witness
        for test in (each for each in conjuncts(_witnessed(wanted, witness)) if each.op in ("le", "lt")):
            low, high = test.args  # a threshold may always be raised, and a radius lowered
            if witness.type is INT and high is witness and low is not ZERO:
                value = maximum(value, make("add", make("floor", low), ONE))
            elif witness.type is REAL and low is witness:
                value = minimum(value, divide(high, number(2)))
        theorem = inner.prove(_witnessed(wanted, value), level)
        return theorem and inner.follows([theorem, rules.specialise(wanted, value)], goal)

    return _with_witness(existence, context, there)


def _witnessed(denied: Term, witness: Term) -> Term:
    return make("and", member(witness, denied.args[0]), apply(denied.args[1], witness).args[0])


def _with_witness(
    existence: Theorem, context: Context, prove: Callable[[Term, Context], Theorem | None]
) -> Theorem | None:
    universal = existence.claim.args[0]
    witness = variable(f"r#!t{universal.rank:x}", universal.args[1].type.args[0])
    chosen = [existence, rules.assume(rules.hardest_case(universal, witness))]
    has = context.follows(chosen, _witnessed(universal, witness))
    theorem = has and prove(witness, context.supposing(has.claim))
    if not has or not theorem:
        return None
    try:
        return rules.choose(universal, witness, rules.modus_ponens(rules.discharge(has.claim, theorem), has))
    except Refused:
        return None


def from_a_threshold(goal: Term, context: Context) -> Theorem | None:
    """An `eventually` from a fact `exists N: forall n: ...`, which may hold for every eps or every bound."""

    def there(_witness: Term, inner: Context) -> Theorem | None:
        motion = Motion.of(inner, goal.args[1], goal.args[2])
        claim = apply(goal.args[3], motion.point)
        return tails.at_a_point(motion, claim, tails.known(motion, claim))

    found = (_with_witness(each, context, there) for each in _thresholds(goal, context) if each)
    return next(filter(None, found), None)


def _thresholds(goal: Term, context: Context) -> Iterator[Theorem | None]:
    test = goal.args[3].args[0] if goal.args[3].op == "lam" else TRUE
    low, high = test.args if test.op in ("le", "lt") else (goal, goal)
    margin = divide(high, number(2)) if low.loose and not high.loose else None
    margin = make("add", low, ONE) if high.loose and not low.loose else margin
    for claim, fact in context.facts.items():
        if _states_a_threshold(claim):
            yield fact
        elif margin and claim.op == "forall" and claim.args[1].type.args[0] is REAL:
            instance = rules.modus_ponens(rules.specialise(claim, margin), fact)
            conclusion = instance.claim
            while conclusion.op == "implies":
                conclusion = conclusion.args[1]
            if _states_a_threshold(conclusion):
                yield context.follows([instance, *context.facts.values()], conclusion)


def _states_a_threshold(claim: Term) -> bool:
    denial = claim.args[0].args[1] if claim.op == "not" and claim.args[0].op == "forall" else claim
    body = denial.args[0] if denial.op == "lam" and is_number(denial.data) else TRUE
    return body.op == "not" and any(part.op == "forall" for part in conjuncts(body.args[0]))


def at_some_index(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """An `exists` over integers, where every large one will do."""
    domain, denial = goal.args[0].args if goal.op == "not" and goal.args[0].op == "forall" else (goal, goal)
    if denial.op != "lam" or denial.data is not INT or domain.op not in ("filter", "universe"):
        return
    index = fresh(INT, goal)
    test = apply(denial, index)
    if test.op != "not" or not all(part.op in ("le", "lt") for part in conjuncts(test.args[0])):
        return
    motion = Motion.of(context.without_references(), domain, make("pair", abstract(index, index), FALSE))
    late = tails.holds(motion, apply(denial, motion.point).args[0])
    yield late and motion.derive(goal, late, context.prove(motion.claim(APPROACHABLE)))


def without_slack(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """From a fact such as `forall n: x <= y + 1 / n`."""
    about = [fact for fact in context.facts if fact.op == "forall" and fact.variables & goal.variables]
    if not is_comparison(goal) or all(fact.args[1].type.args[0] is not INT for fact in about):
        return
    index = fresh(INT)
    motion = Motion.of(context.without_references(), universe(INT), make("pair", abstract(index, index), FALSE))
    for formula in tails.instances_at_the_point(motion):
        for comparison in (each for each in _concluded(formula) if motion.moves(each) and not motion.opaque(each)):
            approachable = context.prove(motion.claim(APPROACHABLE))
            found = approachable and _ordered(motion, approachable, comparison.args[0], comparison.args[1])
            yield found and context.knowing([found], in_focus=True).prove(goal)


def with_its_constant(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """An `exists C`, from a fact of `bigO`."""
    for claim, fact in context.facts.items() if goal.op == "not" and goal.args[0].op == "forall" else ():
        if notion(claim) == BIG_O:
            constant = Motion.of(context, claim.args[1], claim.args[2]).derive(_SOMETHING_EXISTS, fact)
            yield constant and _at_its_witness(goal, constant, context, Level.BINDERS)
