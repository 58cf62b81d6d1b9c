"""Hypotheses that say what a variable is are met by putting that in its place, where no drawn value would do.

Each step keeps every case of the new requirements a case of the old ones, once the variable has its definition's value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from verifier.logic import forms
from verifier.logic.forms import FALSE, ONE, TRUE, ZERO, apply, implies
from verifier.logic.terms import Term, abstract, make, number, substitute, subterms, variable
from verifier.logic.types import INT, REAL, Type, fits, function
from verifier.printing.wording import tupled
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.search.clauses import Call, Clause, Rule, call_in, clauses_of, leaves_of, rules_in
from verifier.small_cases.search.iterates import by_induction, with_updates
from verifier.small_cases.search.requirements import (
    REST,
    Requirements,
    conjuncts,
    is_endless,
    natural_domains,
    pose,
    types_of,
)

Prover = Callable[[Term, tuple[Term, ...]], bool]  # whether the kernel has the claim from the facts
_STEPS = 100_000


def no_prover(_claim: Term, _facts: tuple[Term, ...]) -> bool:
    return False


def without_definitions(problem: Requirements, prove: Prover = no_prover, *, bounds: bool = False) -> Requirements:
    """With `x = log(2)`, `forall x: f(x) = x + 1` and recurrences put in. With `bounds`, `f(x) >= x^2` too."""
    problem = with_updates(problem)
    while simpler := (
        _by_equation(problem)
        or _by_rules(problem, prove, ("eq",))
        or (bounds and _by_rules(problem, prove, ("le", "lt")))
    ):
        problem = simpler
    settled = [each for each in problem.requirements if problem.definitions and _is_settled(each, prove)]
    return replace(problem, requirements=tuple(each for each in problem.requirements if each not in settled))


def defined(problem: Requirements, values: Mapping[Term, Term], kept: Iterable[Term] | None = None) -> Requirements:
    """With the terms for the variables, in the claim and in the `kept` requirements, which are all unless given."""
    put = partial(substitute, values=values)
    requirements = list(map(put, problem.requirements if kept is None else kept))
    fresh = [part for part in subterms(*values.values()) if part.op == "var"]
    declared: list[Term | Type] = [*problem.types, *(var for var in problem.variables if var not in values), *fresh]
    definitions = (*((name, put(value)) for name, value in problem.definitions), *values.items())
    return replace(pose(put(problem.claim), requirements, declared, opening=False), definitions=definitions)


def _by_equation(problem: Requirements) -> Requirements | None:
    for requirement in problem.requirements:
        for var, term in (requirement.args, requirement.args[::-1]) if requirement.op == "eq" else ():
            if var.op == "var" and var.data not in term.variables and fits(term.type, var.type) and term.args:
                return defined(problem, {var: term}, (each for each in problem.requirements if each is not requirement))
    return None


def _is_settled(requirement: Term, prove: Prover) -> bool:
    """Whether it is about nothing that a case chooses, and true."""
    if requirement.variables or types_of(requirement) or not is_endless(requirement):
        return False
    return _closed_truth(requirement) or (_closed_truth(requirement) is None and prove(requirement, ()))


@cache
def _closed_truth(formula: Term) -> bool | None:
    return World({}, {}, Budget(_STEPS), thorough=True).truth(formula, _STEPS)


@cache
def _rules(requirement: Term, relations: tuple[str, ...]) -> tuple[Rule, ...]:
    """A constant over a whole range, such as a function on Nat has below 0, is left to a table's own default."""
    return tuple(
        rule
        for clause in clauses_of(requirement)
        for rule in rules_in(clause, relations)
        if not rule.call.head.data.endswith(REST)
        and (rule.varies or _is_piece(rule) if clause.points else not rule.is_recursive)
    )


def _is_piece(rule: Rule) -> bool:
    return rule.clause.atom.op == "eq" and not any(part.op == "not" for _, part in rule.clause.frames)


def _by_rules(problem: Requirements, prove: Prover, relations: tuple[str, ...]) -> Requirements | None:
    rules = [rule for each in problem.requirements for rule in _rules(each, relations)]
    leading = [rule for rule in rules if _leads(rule)]
    for first in sorted(leading, key=lambda rule: (not _is_total(rule), not rule.is_recursive, not rule.is_left)):
        shape = first.call.general()
        alike = [rule for rule in rules if rule.call.general() == shape and rule is not first]
        others = [rule for rule in alike if not rule.is_recursive or first.is_recursive]
        chosen = {rule.clause: rule for rule in reversed([first, *others] if relations == ("eq",) else [first])}
        if simpler := _with_rules(problem, shape, list(reversed(chosen.values())), prove):
            return simpler
    return None


def _is_total(rule: Rule) -> bool:
    """Whether it gives the whole function outright, on all of a type or on Nat."""
    slots = [slot for slot in rule.call.general().leaves if slot.type is INT]
    return not rule.is_recursive and set(conjuncts(rule.guard)) <= {make("le", ZERO, slot) for slot in slots}


def _leads(rule: Rule) -> bool:
    """Whether it is worth a definition. Tables and z3 cope with constants, and with bounds at a few points."""
    if not rule.varies:
        return False
    return rule.clause.atom.op == "eq" or (is_endless(rule.clause.closed()) and not rule.is_recursive)


def _with_rules(problem: Requirements, shape: Call, rules: Sequence[Rule], prove: Prover) -> Requirements | None:
    """The first rule whose guard holds gives the value. A later rule must still hold where an earlier one does."""
    head = shape.head
    rest = variable(head.data + REST, head.type)
    wanted = shape.on(head).type
    if not all(fits(rule.value.type, wanted) or (wanted, rule.value.type) == (INT, REAL) for rule in rules):
        return None
    plain = tuple(each for each in problem.requirements if head.data not in each.variables and not is_endless(each))

    def body(elsewhere: Term, among: Sequence[Rule] = rules) -> Term:
        value = shape.on(elsewhere)
        for rule in reversed(among):
            chosen = _meeting(rule, shape.on(elsewhere))
            chosen = chosen if fits(chosen.type, wanted) else make("floor", chosen)
            value = chosen if rule.guard is TRUE else make("ite", rule.guard, chosen, value)
        return value

    recursive = [rule for rule in rules if rule.is_recursive]
    direct = body(rest, [rule for rule in rules if not rule.is_recursive])
    found = _recursion(shape, body(rest), direct, recursive) if recursive else (shape.function(direct), [])
    if found is None:
        return None
    value, kept = found
    for index, rule in enumerate(rules):
        slots = dict(zip(shape.leaves, rule.call.leaves, strict=True))
        if index:
            earlier = substitute(forms.disjunction(each.guard for each in rules[:index]), slots)
            kept.append(rule.clause.closed(implies(earlier, rule.clause.atom)))
        if not fits(rule.value.type, wanted):
            side = rule.clause.atom.args[rule.is_left]
            kept.append(rule.clause.closed(_is_whole(side)))
    used, one_step = {rule.clause for rule in rules}, shape.function(body(head))

    def inductive(requirement: Term) -> Term:
        if not recursive or len(shape.leaves) > 1:
            return requirement
        guard = abstract(shape.leaves[0], forms.disjunction(rule.guard for rule in recursive))
        return by_induction(requirement, head, shape.function(body(rest)), guard)

    for requirement in problem.requirements:
        clauses = clauses_of(requirement) if head.data in requirement.variables else ()
        if not used.isdisjoint(clauses):
            kept += [inductive(clause.closed()) for clause in clauses if clause not in used]
        elif len(clauses) == 1 and (counter := _natural_counter(clauses[0], shape)) is not None:
            # Left as it is, this would tie together all the variables of the rules.
            kept.append(substitute(requirement, {head: rest}))
            kept += [rule.clause.closed(make("le", ZERO, rule.call.leaves[counter])) for rule in rules]
        elif _is_invariant(requirement, head, one_step, plain, prove):
            kept.append(substitute(requirement, {head: rest}))
        else:
            kept.append(inductive(requirement))
    return defined(problem, {head: value}, kept)


def _natural_counter(clause: Clause, shape: Call) -> int | None:
    """The place of the call's one integer argument, if the clause says only that the function is on Nat there."""
    places = [place for place, slot in enumerate(shape.leaves) if slot.type is INT]
    call = call_in(clause.atom.args[0]) if clause.atom.op == "eq" and natural_domains(clause.closed()) else None
    if not call or len(places) != 1 or call.general() != shape or clause.closed().variables != {shape.head.data}:
        return None
    below = make("not", make("le", ZERO, call.leaves[places[0]]))
    return places[0] if (None, below) in clause.frames else None


def _is_whole(term: Term) -> Term:
    """A formula that makes the term an integer. A power is Real in the logic, whatever its value."""
    if term.type is INT:
        return TRUE
    if term.op in ("add", "mul"):
        return forms.conjunction(map(_is_whole, term.args))
    if term.op == "pow" and term.args[1].type is INT:
        return make("and", _is_whole(term.args[0]), make("le", ZERO, term.args[1]))
    return forms.equal(make("floor", term), term)


def _meeting(rule: Rule, drawn: Term) -> Term:
    """A value that meets the rule. For a bound it is the drawn value where that will do, so no case is lost."""
    relation, value = rule.clause.atom.op, rule.value
    if relation == "eq":
        return value
    beyond = value if relation == "le" else (forms.minus if rule.is_left else partial(make, "add"))(value, ONE)
    return make("ite", make(relation, *((drawn, value) if rule.is_left else (value, drawn))), drawn, beyond)


def _is_invariant(requirement: Term, head: Term, one_step: Term, facts: tuple[Term, ...], prove: Prover) -> bool:
    """Whether it bounds each value of the function by itself, as `f(n) >= 0` does, and the rules keep it true.

    By induction it then holds of the defined function if it holds of the values that no rule gives.
    """
    if head.data not in requirement.variables or not is_endless(requirement) or len(clauses_of(requirement)) > 1:
        return False
    pointwise = any(
        rule.call.head is head and not rule.is_recursive for rule in rules_in(clauses_of(requirement)[0], ("le", "lt"))
    )
    return pointwise and prove(substitute(requirement, {head: one_step}), (*facts, requirement))


def _recursion(shape: Call, body: Term, direct: Term, rules: Sequence[Rule]) -> tuple[Term, list[Term]] | None:
    """The function whose value is the body, by recursion on one argument; and what makes each call an earlier one.

    `direct` is the body where none of the recursive rules applies, and can be evaluated at an unknown argument.
    """
    slots, wanted = shape.leaves, shape.on(shape.head).type
    for counter in (slot for slot in slots if slot.type is INT):
        position = slots.index(counter)
        earlier = partial(_calls_are_earlier, shape, position, {})
        conditions = []
        for rule in rules:
            at_call = dict(zip(slots, rule.call.leaves, strict=True))
            lower = make("and", make("le", ZERO, counter), earlier(rule.value))
            conditions.append(rule.clause.closed(substitute(lower, at_call)))
        if not all(_may_hold(each, shape.head) for each in conditions):
            continue
        others = [slot for slot in slots if slot is not counter]
        row = function(tupled(others).type, wanted) if others else wanted
        before, rest = variable("x#before", function(INT, row)), variable("x#others", tupled(others or slots).type)

        def entry(table: Term, at: Sequence[Term] = tuple(others)) -> Term:
            return apply(table, tupled(at)) if at else table

        step = substitute(body, {shape.head: shape.function(entry(apply(before, counter)))})
        if others:
            step = abstract(rest, substitute(step, dict(zip(others, leaves_of(rest), strict=True))))
        rule_term = abstract(counter, abstract(before, step))
        value = entry(make("recursion", rule_term, blank(row), counter))
        return shape.function(make("ite", forms.disjunction(rule.guard for rule in rules), value, direct)), conditions
    return None


def blank(type_: Type) -> Term:
    """Any value of the type, and where possible one that the language can write."""
    if type_.kind == "Fun":
        return abstract(forms.fresh(type_.args[0]), blank(type_.args[1]))
    return ZERO if type_ in (INT, REAL) else make("default", of=type_)


def _may_hold(condition: Term, head: Term) -> bool:
    if head.data in condition.variables or FALSE in subterms(condition):
        return False
    if condition.variables or types_of(condition):  # it becomes a requirement, unless it plainly points the wrong way
        return not any(_never(clause.atom) for clause in clauses_of(condition))
    return bool(_closed_truth(condition))


def _never(atom: Term) -> bool:
    points = [part for part in subterms(atom) if part.op == "var"]
    if not all(point.type is INT for point in points) or types_of(atom):
        return False
    return _closed_truth(substitute(atom, dict.fromkeys(points, number(1000)))) is False


def _calls_are_earlier(shape: Call, position: int, done: dict[Term, Term], term: Term) -> Term:
    """That each call of the function in the term has, in this position, a number from 0 to below the shape's."""
    if shape.head.data not in term.variables:
        return TRUE
    if term in done:
        return done[term]
    within = partial(_calls_are_earlier, shape, position, done)
    call = call_in(term)
    if call and call.head is shape.head and len(call.arguments) <= len(shape.arguments) and position < len(call.leaves):
        argument = call.leaves[position]
        parts = [make("le", ZERO, argument), make("lt", argument, shape.leaves[position]), *map(within, call.arguments)]
    elif term is shape.head:
        parts = [FALSE]
    elif term.op == "ite" and shape.head.data not in term.args[0].variables:
        test, a, b = term.args
        parts = [
            implies(guard, inner)
            for guard, x in ((test, a), (make("not", test), b))
            if (inner := within(x)) is not TRUE
        ]
    elif term.op == "recursion":  # another sequence, whose rule is used at n and at the numbers from 0 to n
        rule, otherwise, n = term.args
        k = forms.fresh(INT, term, name="k")
        inner = within(apply(rule, k))
        parts = [
            substitute(inner, {k: n}),
            forms.forall(k, make("range", ZERO, n), inner),
            within(otherwise),
            within(n),
        ]
    else:
        domain = term.args[0] if term.op in ("sum", "prod", "max", "forall", "filter", "image") else None
        parts = []
        for part in (term,) if term.op == "lam" else term.args:
            if part.op == "lam" or (domain and part is term.args[1]):
                point = forms.fresh(part.type.args[0], term)
                inner = within(apply(part, point))
                around = domain if domain and part is term.args[1] else forms.universe(point.type)
                parts.append(forms.forall(point, around, inner) if point.data in inner.variables else inner)
            else:
                parts.append(within(part))
    done[term] = forms.conjunction(dict.fromkeys(part for part in parts if part is not TRUE))
    return done[term]
