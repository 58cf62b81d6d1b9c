"""Proves a goal by a rule whose conclusion matches it, and then the rule's hypotheses.

A goal may hold unknowns, as in `abs(f(x)) <= $M`. The theorem that comes back has values in their place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.automation.algebra import (
    BINDERS,
    HAS_GRADIENT,
    conjuncts,
    is_arithmetic,
    is_certainty,
    is_comparison,
    is_summability,
    label,
    mentions,
    operators,
    size,
    surface,
    total,
)
from verifier.automation.almost_surely import certain_event, draw, with_known_length
from verifier.automation.context import DEEPEST_NESTING, WITNESS, Context, Level, parts_of
from verifier.automation.limits.motion import notion
from verifier.automation.problem import Problem
from verifier.automation.rules.book import PROPERTIES, Way
from verifier.automation.rules.patterns import Binding, is_blank, matches, unknown, unknowns_in
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, absolute, apply, equal
from verifier.logic.terms import Term, make
from verifier.logic.types import IllFormed, is_number

_AVERAGES = frozenset({"mean", "sup", "max"})
Moving = tuple[Term, ...]  # the variables that the value of an unknown must not mention


def by_rules(goal: Term, context: Context, level: Level = Level.BINDERS, late: bool | None = None) -> Theorem | None:
    """`late` keeps to the late rules, or to the others."""
    for way in context.laws.book.concluding(goal, "backward"):
        if late in (None, "late" in way.words) and not (late and _leads_nowhere(way, goal, context)):
            with context.limited():
                for theorem in _applied(way, _opened(goal, way), context, (), level):
                    if linked := _linked(theorem, goal, context, level):
                        return linked
    return None


def _leads_nowhere(way: Way, goal: Term, context: Context) -> bool:
    """Whether it only asks for the goal's property of other things, while no fact speaks of that property."""
    asks_again = goal.op in PROPERTIES and [premise.op for premise in way.rule.premises].count(goal.op) > 1
    return asks_again and not any(goal.op in operators(fact) for fact in context.facts)


def solution(goal: Term, context: Context, moving: Moving = ()) -> Theorem | None:
    """The first instance of a goal with unknowns that can be proved."""
    key = "solution", goal, moving
    if context.search.nesting > DEEPEST_NESTING:
        return None
    if key not in context.memo:
        context.memo[key] = None  # which ends a search that comes back to its own goal
        context.search.nesting += 1
        try:
            found = context.nested(next, _solutions(goal, context, moving), None)
        finally:
            context.search.nesting -= 1
            del context.memo[key]
        context.memo[key] = found
    result: Theorem | None = context.memo[key]
    return result


def computed(goal: Term, context: Context) -> Theorem | None:
    """An equation with an unknown right side, by a `rewrite` rule that works that side out from its hypotheses."""
    ways = (way for way in context.laws.book.concluding(goal, "rewrite") if "late" in way.words)
    return next((each for way in ways for each in _applied(way, goal, context, (), Level.GROUND)), None)


def _opened(goal: Term, way: Way) -> Term:
    """The goal with an unknown for each number that the rule computes, as a * b in `tends(u * v, a * b)`."""
    (pattern,) = way.patterns
    if goal.op != "defined":
        return goal
    pairs = zip(pattern.args, goal.args, strict=True)
    args = [unknown("computed", arg.type) if is_arithmetic(part) and part.args else arg for part, arg in pairs]
    is_computed = any(not is_number(arg.type) for arg in args[1:])
    return make(goal.op, *args, of=goal.data) if is_computed else goal


def _linked(theorem: Theorem, goal: Term, context: Context, level: Level) -> Theorem | None:
    """The goal, from a theorem whose claim differs from it only in arguments that can be shown equal."""
    if theorem.claim is goal:
        return theorem
    facts = [theorem]
    for ours, theirs in zip(theorem.claim.args, goal.args, strict=True):
        if ours is not theirs and (same := _same(ours, theirs, context, min(level, Level.BINDERS))):
            facts.append(same)
    return context.follows(facts, goal)


def _same(ours: Term, theirs: Term, context: Context, level: Level) -> Theorem | None:
    """Matching multiplies out under binders, so two functions or sums may differ only in how they are written."""
    goal = equal(ours, theirs)
    if ours.op == theirs.op == "sum" and ours.args[0] is theirs.args[0]:
        bodies = _same(ours.args[1], theirs.args[1], context, level)
        return bodies and context.follows([bodies], goal)
    return (context.law(goal) if ours.type.kind == "Fun" else None) or context.prove(goal, level)


def _speaks_of(way: Way, goal: Term) -> bool:
    """Whether the rule could settle a goal `t <= unknown`. Some would match it whatever t is.

    A bound such as `c <= E[...]` would; and a late rule with a form on each side only asks for the same again.
    """
    pairs = list(zip(way.patterns[0].args, goal.args, strict=True))
    if not is_comparison(goal):
        return True
    asks_again = {"late", "backward"} <= way.words and any(is_blank(it) and not is_blank(ours) for ours, it in pairs)
    return not asks_again and any(not is_blank(ours) and not is_blank(theirs) for ours, theirs in pairs)


def _restated(theorem: Theorem, goal: Term, context: Context) -> Theorem | None:
    """With the goal's own terms, where the rule has made up others with the same values."""
    if goal.op not in ("defined", "le"):
        return theorem
    pairs = zip(theorem.claim.args, goal.args, strict=True)
    args = [ours if unknowns_in(theirs) else theirs for ours, theirs in pairs]
    return _linked(theorem, make(goal.op, *args, of=goal.data), context, Level.BINDERS)


def _solutions(goal: Term, context: Context, moving: Moving) -> Iterator[Theorem]:
    if goal.op == "forall" or is_certainty(goal):
        yield from filter(None, [_at_every_point(goal, context, moving)])
        return

    def fits(theorem: Theorem) -> bool:
        found = matches(goal, theorem.claim, Binding())
        return bool(found) and not any(mentions(value, var) for value in found[0].values.values() for var in moving)

    yield from filter(
        fits, [fact for claim, fact in reversed(list(context.facts.items())) if label(claim) == label(goal)]
    )
    if _is_bounded_by_a_fact(goal, context):  # as a norm on a ball is, whose entries the rules would ask about
        yield from filter(None, [_bound_from_facts(goal.args[0], context, moving)])
    if not _is_stuck(goal):
        ways = context.laws.book.concluding(goal, "backward", *(() if notion(goal) else ("structural",)))
        level = Level.BINDERS if label(goal) == HAS_GRADIENT else Level.GROUND  # as for a sum inside a logarithm
        for way in (each for each in ways if _speaks_of(each, goal)):
            found = (_restated(each, goal, context) for each in _applied(way, goal, context, moving, level))
            yield from filter(fits, filter(None, found))
    if notion(goal):
        from verifier.automation.limits.goals import solved  # which uses the rules in its turn

        yield from filter(fits, filter(None, [solved(goal, context)]))
    if goal.op == "le" and is_blank(goal.args[1]) and not unknowns_in(goal.args[0]):
        yield from filter(None, [_bound_from_facts(goal.args[0], context, moving)])
    elif goal.op == "le" and goal.args[1].op == "mul" and not unknowns_in(goal.args[0]):
        yield from filter(fits, _stated_bounds(goal.args[0], context))
    elif goal.op not in ("le", "lt", "eq"):
        yield from filter(fits, stated(goal, context))


def _is_stuck(goal: Term) -> bool:
    """Whether what it speaks of is still unknown. Every rule would match it, so only a fact can say what is meant."""
    subjects = goal.args[goal.op == "defined" :]
    if goal.op == "integrable" or is_summability(goal):
        return any(map(unknowns_in, subjects))
    return all(map(is_blank, subjects))


def _is_bounded_by_a_fact(goal: Term, context: Context) -> bool:
    roots = (fact.args[0] for fact in context.facts if fact.op in ("le", "lt") and fact.args[0].op == "sqrt")
    return goal.op == "le" and is_blank(goal.args[1]) and goal.args[0] in map(absolute, roots)


def _bound_from_facts(term: Term, context: Context, moving: Moving) -> Theorem | None:
    """Tries 1, plus the size of each fixed term that a fact compares with something that moves."""

    def moves(each: Term) -> bool:
        return any(mentions(each, var) for var in moving)

    if not context.facts:
        return None
    if _AVERAGES.isdisjoint(operators(term)):  # facts about those would crowd out the one that is wanted
        context = context.remembered("plain facts", lambda: _without_averages(context))
    problem = Problem(context, [make("le", term, ONE)])
    problem.saturate()
    compared = [each for each in problem.young(1, "le", "lt", "eq") if is_comparison(each) and moves(each)]
    limits = dict.fromkeys([ONE, *(side for each in compared for side in each.args if not moves(side))])
    usable = [limit for limit in limits if limit is not ZERO and not any(WITNESS in name for name in limit.variables)]
    is_deep = any(part.op in BINDERS and moves(part) for part in surface(term))
    return context.prove(make("le", term, total(map(absolute, usable))), Level.BINDERS if is_deep else Level.GROUND)


def _stated_bounds(term: Term, context: Context) -> Iterator[Theorem]:
    """The instances of quantified facts that bound this very term, as a Lipschitz condition does."""
    problem = Problem(context, [equal(term, term)])
    problem.saturate()
    return filter(None, (context.prove(each) for each in problem.young(2, "le") if each.args[0] is term))


def _without_averages(context: Context) -> Context:
    return context.without({claim for claim in context.facts if not _AVERAGES.isdisjoint(operators(claim))})


def _at_every_point(goal: Term, context: Context, moving: Moving) -> Theorem | None:
    domain, body = goal.args if goal.op == "forall" else (goal.args[0].args[0], certain_event(goal))
    if not body or unknowns_in(domain) or (domain.type.kind == "Set" and any(mentions(domain, v) for v in moving)):
        return None
    at = draw(domain, [body], context)
    inner = apply(body, at.point)
    may_vary = any(var.type.kind == "Fun" for var in unknowns_in(inner))
    if may_vary:  # an unknown function of the point is, at this point, an unknown value
        args = [unknown("value", arg.type) if is_blank(arg) else arg for arg in inner.args]
        inner = make(inner.op, *args, of=inner.data)
    plain = with_known_length(inner, at) if inner.op == "le" and not unknowns_in(inner.args[0]) else inner
    found = solution(plain, at.context, moving if may_vary else (*moving, at.point))
    if found and plain is not inner:
        bound = make("le", inner.args[0], found.claim.args[1])
        found = at.context.follows([found, *at.context.facts.values()], bound)
        found = found or solution(inner, at.context, (*moving, at.point))  # the length stands under a binder
    return at.lifted(found)


def stated(goal: Term, context: Context) -> list[Theorem]:
    """The instances of quantified or conditional facts that have the goal's predicate, at the goal's terms."""
    if all(label(fact) == label(goal) or label(goal) not in operators(fact) for fact in context.facts):
        return []

    def search() -> list[Theorem]:
        known = [equal(arg, arg) for arg in goal.args[goal.op == "defined" :] if not unknowns_in(arg)]
        problem = Problem(context, known if unknowns_in(goal) else [goal])
        problem.saturate()
        mentioned = [part for part in problem.atoms() if label(part) == label(goal) and part not in context.facts]
        found = list(problem.implied(mentioned if unknowns_in(goal) else [goal, *mentioned]).values())
        for theorem in found:
            context.keep(theorem)
        return found

    return context.remembered(("stated", goal), search)


def _applied(way: Way, goal: Term, context: Context, moving: Moving, level: Level) -> Iterator[Theorem]:
    """The part of the rule's conclusion that matches the goal, for each way to prove the rule's hypotheses."""
    for first in matches(way.patterns[0], goal, Binding(), composed="composed" in way.words):
        context.spend(0)
        try:
            for binding, proved in _bindings(way, goal, first, (), context, moving):
                wanted, instance = binding.filled(way.patterns[0]), way.rule.instance(binding)
                if instance and not _moves(goal, wanted, moving):
                    conclusion = context.detach(instance, proved, level)
                    yield from filter(None, [conclusion and _part(conclusion, way, context, level)])
        except IllFormed:
            continue


def completions(way: Way, goal: Term, known: Binding, context: Context) -> Iterator[Theorem]:
    """The rule's instances, with the givens that are still open found from its hypotheses."""
    found = (way.rule.instance(binding) for binding, _ in _bindings(way, goal, known, (), context, ()))
    return filter(None, found)


def _moves(goal: Term, wanted: Term, moving: Moving) -> bool:
    pairs = zip(goal.args, wanted.args, strict=True)
    return any(is_blank(ours) and mentions(theirs, var) for ours, theirs in pairs for var in moving)


def _part(conclusion: Theorem, way: Way, context: Context, level: Level) -> Theorem | None:
    """Follows the rule's conclusion down to the part that was matched, and keeps the other parts for later."""
    stated_, theorem = way.rule.conclusion, conclusion
    for part in parts_of(conclusion):
        context.keep(part)
    while stated_ is not way.patterns[0]:
        if stated_.op == "and":
            side = not _concludes(stated_.args[0], way.patterns[0])
            stated_, theorem = stated_.args[side], rules.separate(theorem)[side]
        elif detached := context.detach(theorem, level=level):
            stated_, theorem = stated_.args[1], detached
        else:
            return None
    return theorem


def _concludes(formula: Term, part: Term) -> bool:
    return any(each is part or (each.op == "implies" and _concludes(each.args[1], part)) for each in conjuncts(formula))


def _bindings(
    way: Way, goal: Term, known: Binding, proved: Sequence[Theorem], context: Context, moving: Moving
) -> Iterator[tuple[Binding, Sequence[Theorem]]]:
    """Finds values for the givens that the goal does not fix, from the hypotheses that mention them."""
    if way.rule.is_bound_by(known):
        yield known, proved
        return
    premises = way.rule.premises_at(known)
    open_ = [each for each in premises if unknowns_in(each)]
    first = [each for each in premises if each not in open_ and (each.op in PROPERTIES or _excludes_a_numeral(each))]
    if not open_ or not all(map(context.prove, first)):
        return
    premise = max(
        open_,
        key=lambda each: (
            each.op in (*PROPERTIES, "defined") and size(each) > 2,
            each.op != "finite",
            each is open_[0],
        ),
    )
    is_predicate = premise.op not in ("le", "lt", "eq", "forall")
    facts = [fact for claim, fact in context.facts.items() if label(claim) == label(premise)] if is_predicate else []
    for theorem in _then(facts, premise, context, moving):
        for more in matches(premise, theorem.claim, known):
            for binding in matches(way.patterns[0], goal, more) if len(more.values) > len(known.values) else ():
                yield from _bindings(way, goal, binding, (*proved, theorem), context, moving)


def _excludes_a_numeral(premise: Term) -> bool:
    """As `k != 0` does, which keeps a rule about f(n + k) from leading back to its own goal."""
    return premise.op == "not" and premise.args[0].op == "eq" and premise.args[0].args[1].op == "num"


def _then(facts: list[Theorem], premise: Term, context: Context, moving: Moving) -> Iterator[Theorem]:
    yield from facts
    if (found := solution(premise, context, moving)) and found not in facts:
        yield found
