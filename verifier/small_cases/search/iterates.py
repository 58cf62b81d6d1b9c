"""Hypotheses about iterates, made stronger in ways that a case can meet. No case of the new ones breaks the old."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verifier.logic import forms
from verifier.logic.forms import ONE, ZERO, apply, equal, implies, member, minus, universe
from verifier.logic.space import OUTCOME, OUTCOMES, certain_event, is_random
from verifier.logic.terms import Term, abstract, make, substitute, subterms, variable
from verifier.logic.types import INT, REAL, Type, function
from verifier.small_cases.evaluation.objectives import is_vector, layout_of
from verifier.small_cases.search.clauses import Clause, call_in, clauses_of, rules_in
from verifier.small_cases.search.martingales import CONDITIONAL_MEAN, NOISE
from verifier.small_cases.search.requirements import (
    Requirements,
    may_be_infinite,
    natural_domains,
    pose,
    variables_of,
)


def with_updates(problem: Requirements) -> Requirements:
    """Updates of random values hold at every outcome, and subgradients and their estimates follow the iterates."""
    requirements = [new for each in problem.requirements for new in _surely(each, problem)]
    clauses = [clause for each in requirements for clause in clauses_of(each)]
    given = {rule.call.head for clause in clauses for rule in rules_in(clause, ("eq",)) if rule.is_left and rule.varies}
    slopes = {
        g: rule for clause in clauses for g, rule in (*_subgradients(clause), *_estimates(clause)) if g not in given
    }
    if not slopes and tuple(requirements) == problem.requirements:
        return problem
    declared: list[Term | Type] = [*problem.types, *problem.variables]
    restated = pose(problem.claim, [*requirements, *slopes.values()], declared, opening=False)
    return Requirements(restated.requirements, restated.variables, restated.types, problem.claim, problem.definitions)


def _surely(requirement: Term, problem: Requirements) -> list[Term]:
    def everywhere(clause: Clause) -> Term | None:
        if not (event := certain_event(clause.atom)) or all(point.type is not INT for point in clause.points):
            return None
        sure = clause.closed(forms.forall(OUTCOME, universe(OUTCOMES), event))
        heads = {r.call.head for each in clauses_of(sure) for r in rules_in(each, ("eq",)) if r.is_left and r.varies}
        drawn = (term for term in subterms(*problem.requirements) if term.op == "law")
        return sure if heads and all(heads.isdisjoint(variables_of(term)) for term in drawn) else None

    found = {clause: everywhere(clause) for clause in clauses_of(requirement)}
    return [sure or clause.closed() for clause, sure in found.items()] if any(found.values()) else [requirement]


def _subgradients(clause: Clause) -> Iterator[tuple[Term, Term]]:
    """For `forall t, y: f(y) >= f(x(t)) + inner(g(t), y - x(t))`: g, and that g(t) is a new function at x(t)."""
    rounds = [point for point in clause.points if point.type is INT]
    spread = [point for point in clause.points if point.type is REAL or is_vector(point.type)]
    if len(rounds) != 1 or len(spread) != 1:
        return
    (t,), (y,) = rounds, spread
    parts = [term for term in subterms(clause.atom) if term.op == "app" and not term.loose]
    values = [term for term in parts if y.data in term.variables and (c := call_in(term)) and layout_of(c.head.type)]
    terms = [term for term in parts if term.args[0].op == "var" and term.type is y.type and t.data in term.variables]
    iterates = [(x, value) for x in terms for value in values if substitute(value, {y: x}) in parts]
    for x, value in iterates[:1]:
        varies = t.data in value.variables
        for g in (term.args[0] for term in terms if term.args[1] is t and term is not x):
            argument = make("pair", t, x) if varies else x
            slope = variable(f"{g.data}.at", function(argument.type, y.type))
            rule = implies(make("le", ZERO, t), equal(apply(g, t), apply(slope, argument)))
            yield g, forms.forall(t, universe(INT), rule)


def _estimates(clause: Clause) -> Iterator[tuple[Term, Term]]:
    """For `E[g(t) | past] = e`, where e is random: g, and that g(t) is e plus a new variable, the noise."""
    event = certain_event(clause.atom)
    if not event or event.op != "eq" or [point.type for point in clause.points] != [INT]:
        return
    (t,), (mean, value) = clause.points, event.args
    entries = [forms.fresh(mean.type.args[0], event, name="i")] if is_vector(mean.type) else []
    for index in entries:
        mean, value = apply(mean, index), apply(value, index)
    call = call_in(apply(mean.args[3], OUTCOME)) if mean.data == CONDITIONAL_MEAN else None
    if call and is_random(value) and call.head.data not in value.variables and call.on(call.head).type is REAL:
        noise = variable(f"{call.head.data}{NOISE}", call.head.type)
        rule = implies(make("le", ZERO, t), equal(call.on(call.head), make("add", value, call.on(noise))))
        for point in (*entries, OUTCOME, t):
            rule = forms.forall(point, universe(point.type), rule)
        yield call.head, rule


def by_induction(requirement: Term, head: Term, step: Term, guard: Term) -> Term:
    """For a requirement on all the iterates of `head`, which no evaluation reaches: its base and its inductive step.

    `step` gives each iterate from the function `head`, and looks at it only where the function `guard` is true.
    """
    t, y = variable("t#iterate", INT), variable("x#iterate", head.type.args[-1])
    is_iterative = is_vector(y.type) or any(layout_of(var.type) for var in variables_of(step))
    if head.data not in requirement.variables or natural_domains(requirement) or not is_iterative:
        return requirement

    now = _with_iterates(apply(step, t), head, t, {-1: y})
    if now is None or head.data in now.variables:
        return requirement
    later = substitute(now, {t: make("add", t, ONE), y: now})

    def inductive(clause: Clause) -> Term | None:
        counters = [p for p, part in clause.frames if p and p.type is INT and may_be_infinite(part)]
        if len(counters) != 1 or any(rules_in(clause, ("eq",))):
            return None
        (counter,) = counters
        frames = tuple((None, member(p, part)) if p is counter else (p, part) for p, part in clause.frames)
        body = Clause(frames, clause.atom).closed()
        earlier = _with_iterates(body, head, counter, {0: y, 1: now})
        wanted = _with_iterates(body, head, counter, {0: now, 1: later})
        if not (earlier and wanted) or earlier is body:
            return None
        if any(point.type is y.type for point in clause.points):  # it tells of the function, at whatever point
            claim = substitute(earlier, {counter: t})
        else:
            kept = implies(apply(guard, t), substitute(earlier, {counter: minus(t, ONE)}))
            claim = implies(kept, substitute(wanted, {counter: t}))
        return forms.forall(t, universe(INT), forms.forall(y, universe(y.type), claim))

    found = {clause: inductive(clause) for clause in clauses_of(requirement)}
    return forms.conjunction(new or old.closed() for old, new in found.items()) if any(found.values()) else requirement


def _with_iterates(term: Term, head: Term, count: Term, values: Mapping[object, Term]) -> Term | None:
    """With `values[k]` for each `head(count + k)`. None if `head` is used in another way, except at a numeral."""
    if head.data not in term.variables:
        return term
    if term.op == "app" and term.args[0] is head:
        return term if term.args[1].op == "num" else values.get(_offset(term.args[1], count))
    if term.op == "lam":
        point = forms.fresh(term.data, term, *values.values())
        inside = _with_iterates(apply(term, point), head, count, values)
        return inside and abstract(point, inside)
    parts = [_with_iterates(arg, head, count, values) for arg in term.args]
    return make(term.op, *filter(None, parts), of=term.data) if parts and all(parts) else None


def _offset(term: Term, count: Term) -> object:
    """The number by which the term exceeds the variable, if it is written so."""
    if term.op == "add" and term.args[1].op == "num" and (inner := _offset(term.args[0], count)) is not None:
        return inner + term.args[1].data
    return 0 if term is count else None
