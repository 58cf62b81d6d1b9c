"""Takes a cited fact about all vectors at the values that bring it closest to the goal, and at no others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from verifier.automation.algebra import conjuncts, fingerprint, is_arithmetic, size, surface
from verifier.automation.context import Context, Level
from verifier.automation.quantifiers import concluded, function_values, is_over_vectors
from verifier.automation.rules.book import needs_search
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply
from verifier.logic.terms import Term
from verifier.logic.types import is_number


def cited_of_functions(context: Context) -> list[Term]:
    """Those with a hypothesis about every entry, which z3 would have to show for each of many instances."""
    over_vectors = (each for each in context.focus if each.op == "forall" and is_over_vectors(each))
    return [each for each in over_vectors if _has_hard_premise(each)]


def _has_hard_premise(formula: Term) -> bool:
    if formula.op in ("forall", "lam"):
        return _has_hard_premise(formula.args[-1])
    return formula.op == "implies" and any(map(needs_search, conjuncts(formula.args[0])))


def by_closest_instances(goal: Term, context: Context) -> Iterator[Theorem | None]:
    index: dict[str, list[Term]] = defaultdict(list)
    for term in surface(goal):
        index[term.op].append(term)
    prints = set(map(fingerprint, surface(goal)))

    def closeness(option: tuple[list[Term], Term]) -> int:
        parts = {part for each in concluded(option[1]) for part in surface(each)}
        atoms = [part for part in parts if is_number(part.type) and not is_arithmetic(part)]
        return sum(size(atom) for atom in atoms if fingerprint(atom) in prints)

    universals = cited_of_functions(context)
    rest = context.without(universals)
    found = []
    for universal in universals:
        values, _ = max(_options(universal, index, context), key=closeness, default=([], goal))
        theorem: Theorem | None = context.facts[universal]
        for value in values:
            theorem = theorem and rest.detach(rules.modus_ponens(rules.specialise(theorem.claim, value), theorem))
        while theorem and theorem.claim.op == "implies":
            theorem = rest.detach(theorem, level=Level.BINDERS)
        found += [theorem] if values and theorem else []
    yield rest.knowing(found, in_focus=True).prove(goal, Level.BINDERS) if len(found) == len(universals) else None


def _options(formula: Term, index: Mapping[str, Sequence[Term]], context: Context) -> Iterator[tuple[list[Term], Term]]:
    """Values for the leading variables that are functions, each with what the formula then says."""
    if formula.op != "forall" or not is_over_vectors(formula):
        yield [], formula
        return
    for value in context.foremost(function_values(formula, index, any_term=True)):
        for later, instance in _options(apply(formula.args[1], value), index, context):
            yield [value, *later], instance
