"""Finds the arguments at which a cited result bears on a goal, and proves its hypotheses there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from verifier.automation.algebra import (
    CONNECTIVES,
    conjuncts,
    fingerprint,
    is_arithmetic,
    is_certainty,
    size,
    surface,
)
from verifier.automation.context import Context, Level
from verifier.automation.givens import cited, infer_types, parameters
from verifier.automation.matching import Match
from verifier.kernel import rules
from verifier.kernel.polynomial import is_indicator
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, fresh, negative, operand_of_abs
from verifier.logic.items import Given, Item, Reference
from verifier.logic.terms import Term, abstract, make, subterms, variable
from verifier.logic.types import BOOL, IllFormed, Type, fits, substitute_type

BEAM = 14


@cache
def _opened(formula: Term, depth: int = 0) -> tuple[Term, ...]:
    """The atomic formulas, with a blank for each quantified variable."""
    if formula.op == "forall":
        blank = variable(f"?{depth}", formula.args[1].type.args[0])
        return (formula.args[0], *_opened(apply(formula.args[1], blank), depth + 1))
    if is_certainty(formula):
        blank = variable(f"?{depth}", formula.args[0].args[1].type.args[0])
        return (formula, *_opened(apply(formula.args[0].args[1], blank).args[0], depth + 1))
    if formula.op in CONNECTIVES:
        return tuple(each for arg in formula.args for each in _opened(arg, depth))
    return (formula,)


@cache
def _two_sided(formula: Term) -> Term:
    """With abs(x) <= c read as -c <= x <= c."""
    op, args = formula.op, formula.args
    if op == "le" and (value := operand_of_abs(args[0])):
        return make("and", make("le", negative(args[1]), value), make("le", value, args[1]))
    if op == "lam":
        point = fresh(formula.data, formula)
        return abstract(point, _two_sided(apply(formula, point)))
    is_passed = op in (*CONNECTIVES, "forall", "mean") or is_indicator(formula) or is_certainty(formula)
    return make(op, *map(_two_sided, args)) if is_passed else formula


def _pieces(formulas: Sequence[Term]) -> list[Term]:
    parts = dict.fromkeys(part for formula in formulas for atomic in _opened(formula) for part in surface(atomic))
    return [part for part in parts if part.op not in ("var", "num", "lam", "true", "false")]


@cache
def _patterns(item: Item) -> tuple[list[Term], list[Term], list[Term]]:
    """The conclusion's applications, largest first; its arithmetic; the hypotheses' atoms."""
    pieces = sorted(_pieces([item.shows.term]), key=size, reverse=True)
    arithmetic = [part for part in pieces if is_arithmetic(part) or part.op in ("le", "lt", "eq")]
    premises = [part for part in _pieces(item.hypotheses) if not is_arithmetic(part)]
    return [part for part in pieces if part not in arithmetic], arithmetic, sorted(premises, key=size, reverse=True)


def _search(
    beam: list[Match], patterns: list[Term], targets: list[Term], unknowns: frozenset[Term], all_: bool
) -> list[Match]:
    for pattern in patterns:
        own = [var for var in unknowns if var.data in pattern.variables]
        alike = [each for each in targets if each.op == pattern.op]
        options = list(beam)
        for match in beam:
            if all_ or any(var not in match.values for var in own):
                found = (match.extended(pattern, each, unknowns) for each in alike)
                options += [each for each in found if each.score > match.score - (len(each.values) > len(match.values))]
        best: dict[frozenset[tuple[Term, Term]], Match] = {}
        for option in sorted(options, key=lambda each: (-each.score, -len(each.values))):
            best.setdefault(frozenset(option.values.items()), option)
        beam = list(best.values())[:BEAM]
    return beam


def _completed(match: Match, reference: Reference, item: Item, terms: list[Term]) -> Theorem | None:
    givens = [entry for entry in item.header if isinstance(entry, Given)]
    fixed = {
        g.variable: t
        for g in givens
        if isinstance(g.variable, Type) and isinstance(t := reference.arguments.get(g.name), Type)
    }
    values = dict(match.values)

    def types() -> dict[Type, Type]:
        from_values = infer_types([(var.type, value.type) for var, value in values.items()], fixed)
        return {**infer_types(match.types), **from_values}

    for given in givens:
        var, namesake = given.variable, reference.namesakes.get(given.name)
        if isinstance(var, Term) and var not in values:
            for option in [namesake, *terms] if isinstance(namesake, Term) else terms:
                wanted = {**infer_types([(var.type, option.type)]), **types()}
                if fits(option.type, substitute_type(var.type, wanted)):
                    values[var] = option
                    break
            else:
                return None
    namesakes = {
        g.variable: t
        for g in givens
        if isinstance(g.variable, Type) and isinstance(t := reference.namesakes.get(g.name), Type)
    }
    try:
        return rules.instantiate(cited(item), values, {**namesakes, **types()})
    except IllFormed:
        return None


def _candidates(reference: Reference, item: Item, goals: Sequence[Term], context: Context) -> Iterator[Theorem]:
    givens = {entry.name: entry.variable for entry in item.header if isinstance(entry, Given)}
    named = {
        var: value
        for name, value in reference.arguments.items()
        if isinstance(var := givens[name], Term) and isinstance(value, Term)
    }
    unknowns = frozenset(parameters(item))
    applications, arithmetic, premises = _patterns(item)
    targets = _pieces([*goals, *context.focus])
    premises = context.foremost(premises, 24)  # each is matched against every fact
    beam = _search([Match(named)], applications, targets, unknowns, all_=True)
    known = [*context.focus, *list(context.facts)[::-1]]
    facts = _pieces([*known, *map(_two_sided, known)])
    by_facts = _search(beam[:2], premises, facts, unknowns, all_=False)[:2] if beam[0].score > 0 else []
    beam = _search(beam, arithmetic, targets, unknowns, all_=not applications)
    if context.inside and beam[0].score <= 0:
        return
    if beam[0].score <= 0:
        beam = _search(beam, applications, _pieces(list(context.facts)[::-1]), unknowns, all_=True)
    floor = beam[0].score
    defaults = {
        var: value
        for name, value in reference.namesakes.items()
        if isinstance(var := givens[name], Term) and isinstance(value, Term)
    }
    variables = [part for part in subterms(*goals, *context.focus) if part.op == "var"]
    stated = set(map(fingerprint, facts))
    prints = {fingerprint(each) for each in targets if not is_arithmetic(each)}
    ranked = []
    for match in [*beam, *by_facts]:
        open_ = [var for var in parameters(item) if var not in match.values]
        by_premises = _search([match], [*premises, *applications], facts, unknowns, all_=False)[:1] if open_ else []
        options = [match, *by_premises] if all(var in defaults for var in open_) else [*by_premises, match]
        for option in options:
            if theorem := _completed(option, reference, item, variables):
                hit = [each for each in _pieces([theorem.claim.args[1]]) if _is_among(each, prints)]
                put_in = {part for value in option.values.values() for part in surface(value)}
                hits, own = sum(map(size, hit)), sum(size(each) for each in hit if each not in put_in)
                met = sum(
                    fingerprint(each) in stated
                    for each in _pieces([theorem.claim.args[0]])
                    if each.type is BOOL and each.variables
                )
                ranked.append(
                    (own + (met if hits else 0), hits + (met if hits else 0), min(match.score, floor), theorem)
                )
    most = max((hits for _, hits, _, _ in ranked), default=0)
    for _, hits, score, theorem in sorted(ranked, key=lambda each: (-each[0], -each[1], -each[2])):
        if 2 * score >= floor or score == floor or hits == most > 0:
            yield theorem
    if not context.inside and (theorem := _completed(Match(named), reference, item, [])):
        yield theorem


def _is_among(piece: Term, prints: set[int]) -> bool:
    return not is_arithmetic(piece) and fingerprint(piece) in prints


def instances(goals: Sequence[Term], context: Context) -> list[Theorem]:
    """Instances of the cited results, each with its hypotheses proved where they can be."""
    found = []
    for reference in context.references:
        if reference.item is None:
            continue
        rest = context.changed(references=tuple(each for each in context.references if each.item is not reference.item))
        options = {theorem.claim: theorem for theorem in _candidates(reference, reference.item, goals, context)}
        fresh = [
            theorem
            for claim, theorem in options.items()
            if not all(each in context.facts for each in conjuncts(claim.args[1]))
        ]
        for rank, theorem in enumerate(context.foremost(fresh)):
            if context.inside and context.points[-1].data not in theorem.claim.variables:
                continue
            level = Level.BINDERS if rank == 0 else Level.GROUND
            conclusion = None
            with context.limited():
                conclusion = rest.detach(theorem, level=level)
            if not conclusion and rank == 0:
                unmet = next((each for each in conjuncts(theorem.claim.args[0]) if not rest.has_proved(each)), None)
                if unmet and not context.inside:
                    context.search.unmet.setdefault(reference.name, (unmet, theorem.claim.args[1]))
                found.append(theorem)
            elif conclusion:
                found.append(conclusion)
                rest = rest.knowing([conclusion])
    return found
