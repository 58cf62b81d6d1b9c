"""Forgiving higher-order matching: a mismatch lowers the score, and the kernel checks whatever comes of it."""

from __future__ import annotations

from functools import lru_cache

from msgspec import Struct, field
from msgspec.structs import replace

from verifier.automation.algebra import (
    fingerprint,
    is_arithmetic,
    label,
    replaced,
)
from verifier.automation.givens import infer_types, same_shape
from verifier.logic.forms import apply
from verifier.logic.terms import Term, abstract, free_variables, make, substitute, subterms, variable
from verifier.logic.types import Type, is_number, substitute_type

MISMATCH = 2


class Match(Struct):
    values: dict[Term, Term] = field(default_factory=dict)
    types: list[tuple[Type, Type]] = field(default_factory=list)
    score: int = 0

    def extended(self, pattern: Term, target: Term, unknowns: frozenset[Term]) -> Match:
        gain = _gain(tuple(self.values.items()), pattern, target, unknowns)
        return Match(gain.values, self.types + gain.types, self.score + gain.score)

    def _blanks(self, pattern: Term, target: Term) -> dict[Term, Term]:
        """Pairs the quantified variables of a hypothesis with those of a fact."""
        if not any(name.startswith("?") for name in target.variables):
            return {}
        theirs = {var.data: var for var in free_variables([target])}
        ours = [var for var in free_variables([pattern]) if var.data.startswith("?")]
        types = infer_types([(var.type, value.type) for var, value in self.values.items()])
        return {var: theirs.get(var.data) or variable(var.data, substitute_type(var.type, types)) for var in ours}

    def _match(self, pattern: Term, target: Term, unknowns: frozenset[Term], local: dict[Term, Term]) -> None:
        if not same_shape(pattern.type, target.type):
            self.score -= MISMATCH
        elif pattern in local:
            self.score += 1 if local[pattern] is target else -MISMATCH
        elif pattern.op == "var":
            self._bind(pattern, target, unknowns, local)
        elif solved := _as_function(pattern, target, local) or self._generalised(pattern, target, unknowns, local):
            self._bind(*solved, unknowns, local)
        elif pattern.op == "lam":
            ours, theirs = (
                variable(f"{side}#m{len(local)}", each.type.args[0]) for side, each in (("p", pattern), ("t", target))
            )
            self.types.append((pattern.type, target.type))
            self._match(apply(pattern, ours), apply(target, theirs), unknowns, {**local, ours: theirs})
        elif {pattern.op, target.op} == {"le", "lt"} or (
            label(pattern) == label(target)
            and len(pattern.args) == len(target.args)
            and (pattern.op != "num" or pattern is target)
        ):
            self.score += 1 if pattern.op == target.op else -1
            self.types.append((pattern.type, target.type))
            for part, found in list(zip(pattern.args, target.args, strict=True))[pattern.op == "defined" :]:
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
                if not each.loose and each.op == part.op != "var" and same_shape(part.type, each.type)
            ]
            options = [local[part]] if part in local else [self.values[part]] if part in self.values else options
            if not options:
                return None
            found.append(max(options, key=lambda each: self._trial(part, each, unknowns, local)))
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


@lru_cache(maxsize=100_000)
def _gain(values: tuple[tuple[Term, Term], ...], pattern: Term, target: Term, unknowns: frozenset[Term]) -> Match:
    """Each subgoal matches a cited result against the same facts again. What this returns is never changed."""
    match = Match(dict(values))
    match._match(pattern, target, unknowns, match._blanks(pattern, target))
    return match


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
