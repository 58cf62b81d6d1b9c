"""Finds the arguments at which a cited result bears on a goal, by forgiving higher-order matching."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from verifier.automation.algebra import (
    CONNECTIVES,
    conjuncts,
    fingerprint,
    is_arithmetic,
    is_certainty,
    replaced,
    size,
    surface,
)
from verifier.automation.context import Context, Level
from verifier.automation.laws import cited, infer_types, parameters
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply
from verifier.logic.items import Given, Item, Reference
from verifier.logic.terms import Term, abstract, free_variables, make, substitute, subterms, variable
from verifier.logic.types import BOOL, IllFormed, Type, fits, is_number, substitute_type

BEAM = 14
MOST_INSTANCES = 4
MISMATCH = 2


@dataclass
class Match:
    values: dict[Term, Term] = field(default_factory=dict)
    types: list[tuple[Type, Type]] = field(default_factory=list)
    score: int = 0

    def extended(self, pattern: Term, target: Term, unknowns: frozenset[Term]) -> Match:
        result = replace(self, values=dict(self.values), types=list(self.types))
        result._match(pattern, target, unknowns, self._blanks(pattern, target))
        return result

    def _blanks(self, pattern: Term, target: Term) -> dict[Term, Term]:
        """Pairs the quantified variables of a hypothesis with those of a fact."""
        if not any(name.startswith("?") for name in target.variables):
            return {}
        theirs = {var.data: var for var in free_variables([target])}
        ours = [var for var in free_variables([pattern]) if var.data.startswith("?")]
        types = infer_types([(var.type, value.type) for var, value in self.values.items()])
        return {var: theirs.get(var.data) or variable(var.data, substitute_type(var.type, types)) for var in ours}

    def _match(self, pattern: Term, target: Term, unknowns: frozenset[Term], local: dict[Term, Term]) -> None:
        if not _same_shape(pattern.type, target.type):
            self.score -= MISMATCH
        elif pattern in local:
            self.score += 1 if local[pattern] is target else -MISMATCH
        elif pattern.op == "var":
            self._bind(pattern, target, unknowns, local)
        elif solved := _as_function(pattern, target, local):
            self._bind(*solved, unknowns, local)
        elif solved := self._generalised(pattern, target, unknowns, local):
            self._bind(*solved, unknowns, local)
        elif pattern.op == "lam":
            ours, theirs = (
                variable(f"{side}#m{len(local)}", each.type.args[0]) for side, each in (("p", pattern), ("t", target))
            )
            self.types.append((pattern.type, target.type))
            self._match(apply(pattern, ours), apply(target, theirs), unknowns, {**local, ours: theirs})
        elif pattern.op == target.op and (pattern.op != "num" or pattern is target):
            self.score += 1
            self.types.append((pattern.type, target.type))
            for part, found in zip(pattern.args, target.args, strict=True):
                self._match(part, found, unknowns, local)
        elif {pattern.op, target.op} == {"le", "lt"}:
            self.score -= 1
            for part, found in zip(pattern.args, target.args, strict=True):
                self._match(part, found, unknowns, local)
        else:
            self.score -= 1 if is_number(pattern.type) and is_arithmetic(pattern) else MISMATCH

    def _generalised(
        self, pattern: Term, target: Term, unknowns: frozenset[Term], local: dict[Term, Term]
    ) -> tuple[Term, Term] | None:
        """For a pattern F(e), where e holds a bound variable: F, as what the target does to its part that is like e."""
        if pattern.op != "app" or pattern.args[0] not in unknowns:
            return None
        function, argument = pattern.args
        if not any(each.data in argument.variables for each in local):
            return None
        parts = argument.args if argument.op == "pair" else (argument,)
        found = []
        for part in parts:
            options = [
                each
                for each in subterms(target)
                if not each.loose and each.op == part.op != "var" and _same_shape(part.type, each.type)
            ]
            options = [local[part]] if part in local else [self.values[part]] if part in self.values else options
            if not options:
                return None
            found.append(max(options, key=lambda each: self._trial(part, each, unknowns, local)))  # noqa: B023
            self._match(part, found[-1], unknowns, local)
        whole = variable("z#m", make("pair", *found).type if len(found) == 2 else found[0].type)
        stand_ins = [make("fst", whole), make("snd", whole)] if len(found) == 2 else [whole]
        return function, abstract(whole, replaced(target, dict(zip(found, stand_ins, strict=True))))

    def _trial(self, pattern: Term, target: Term, unknowns: frozenset[Term], local: dict[Term, Term]) -> int:
        trial = replace(self, values=dict(self.values), types=[])
        trial._match(pattern, target, unknowns, local)
        return trial.score

    def _bind(self, var: Term, value: Term, unknowns: frozenset[Term], local: dict[Term, Term]) -> None:
        if var not in unknowns:
            return
        if any(each.data in value.variables for each in local.values()) or any("?" in name for name in value.variables):
            self.score -= MISMATCH * any(each.data in value.variables for each in local.values())
        elif var not in self.values:
            self.values[var] = value
        else:
            self.score += 2 if fingerprint(self.values[var]) == fingerprint(value) else -MISMATCH


def _same_shape(pattern: Type, actual: Type) -> bool:
    if pattern.kind == "Var" or (is_number(pattern) and is_number(actual)):
        return True
    return pattern.kind == actual.kind and all(map(_same_shape, pattern.args, actual.args))


def _as_function(pattern: Term, target: Term, local: dict[Term, Term]) -> tuple[Term, Term] | None:
    """For a pattern F(x)(y) or F(x, y) at bound variables: F, and the function that makes it the target."""
    while pattern.op == "app":
        pattern, argument = pattern.args
        if argument in local:
            target = abstract(local[argument], target)
        elif argument.op == "pair" and all(part in local for part in argument.args):
            first, second = (local[part] for part in argument.args)
            both = variable("z#m", make("pair", first, second).type)
            target = abstract(both, substitute(target, {first: make("fst", both), second: make("snd", both)}))
        else:
            return None
        if pattern.op == "var" and pattern not in local:
            return pattern, target
    return None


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
    for pattern in patterns[:12]:
        own = [part for part in subterms(pattern) if part in unknowns]
        options = list(beam)
        for match in beam:
            if all_ or any(var not in match.values for var in own):
                found = (match.extended(pattern, each, unknowns) for each in targets if each.op == pattern.op)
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
    beam = _search([Match(named)], applications, targets, unknowns, all_=True)
    facts = _pieces([*context.focus, *list(context.facts)[::-1]])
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
                hits = sum(
                    size(each)
                    for each in _pieces([theorem.claim.args[1]])
                    if not is_arithmetic(each) and fingerprint(each) in prints
                )
                met = sum(
                    fingerprint(each) in stated
                    for each in _pieces([theorem.claim.args[0]])
                    if each.type is BOOL and each.variables
                )
                ranked.append((hits + (met if hits else 0), min(match.score, floor), theorem))
    most = max((hits for hits, _, _ in ranked), default=0)
    for hits, score, theorem in sorted(ranked, key=lambda each: (-each[0], -each[1])):
        if 2 * score >= floor or score == floor or hits == most > 0:
            yield theorem
    if not context.inside and (theorem := _completed(Match(named), reference, item, [])):
        yield theorem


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
        for rank, theorem in enumerate(fresh[:MOST_INSTANCES]):
            if context.inside and context.points[-1].data not in theorem.claim.variables:
                continue
            level = Level.BINDERS if rank == 0 else Level.GROUND
            conclusion = None
            with context.rationed(0.6 if rank == 0 else 0.1):
                conclusion = rest.detach(theorem, level=level)
            if not conclusion and rank == 0:
                unmet = next((each for each in conjuncts(theorem.claim.args[0]) if not rest.has_proved(each)), None)
                context.search.unmet.update({reference.name: unmet} if unmet else {})
                found.append(theorem)
            elif conclusion:
                found.append(conclusion)
                rest = rest.knowing([conclusion])
    return found
