"""Proves a goal about vectors or matrices from its normal form, and those of the facts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from verifier.automation.algebra import fingerprint, gap, has_binder, is_comparison, label, operators, size, unknowns
from verifier.automation.context import Context, Level, parts_of
from verifier.automation.equations import backwards, changes, right
from verifier.automation.problem import Problem
from verifier.automation.rules.patterns import unknown
from verifier.automation.vectors.normal_form import Normaliser
from verifier.automation.vectors.shapes import BY_ENTRIES, OPERATIONS, WHOLE, has_vectors, index_of, is_vector_equation
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import apply, equal
from verifier.logic.terms import Term, make, subterms, unfolded
from verifier.logic.types import BOOL, IllFormed, is_number

QUICKLY = 30  # small z3 queries, for words that are integrable by their shape or by a fact
_RESTATED = "restated"  # in the memo of a context whose facts are in normal form already

Proofs = Iterator[Theorem | None]


def is_about_vectors(formulas: Iterable[Term], context: Context) -> bool:
    """False in a file of the foundation that does not import the laws, and where the work has been done."""
    has_laws = bool(context.laws.book.listed("linear", "eq"))
    return has_laws and _RESTATED not in context.memo and any(map(has_vectors, formulas))


def as_identity(goal: Term, context: Context) -> Theorem | None:
    """For an equation whose two sides have one normal form, with none of the known equations or with them all."""
    if goal.op == "eq" and is_about_vectors([goal], context):
        with context.limited(), suppress(Refused, IllFormed):
            choices = dict.fromkeys([(), _equations(context.facts.values())])
            return next(filter(None, (_by_normal_form(goal, _normaliser(context, each)) for each in choices)), None)
    return None


def as_integrable(goal: Term, context: Context) -> Theorem | None:
    """A function is integrable if each word of its normal form is."""
    if goal.op == "integrable" and is_about_vectors([goal], context):
        with context.limited(QUICKLY), suppress(Refused, IllFormed):
            normaliser = _normaliser(context, ())
            stated = [fact for claim, fact in context.facts.items() if claim.op == "integrable"]
            if changes(normaliser.normal(goal)):
                return _by_normal_form(goal, normaliser, context.knowing(map(normaliser.restated, stated)))
    return None


def by_vector_algebra(goal: Term, problem: Problem) -> Proofs:
    """Relations may hide one another, so a goal that is left open by them all is tried with fewer."""
    context = problem.context
    known = _known(goal, problem)
    cited = tuple(each for each in known if each.claim in context.focus or each.claim not in context.facts)
    usual = dict.fromkeys([known, cited, ()])
    fewer = [each for count in (len(known) - 1, 1) if known for each in context.foremost(combinations(known, count))]
    with suppress(Refused, IllFormed):
        for equations in usual | dict.fromkeys(fewer):
            normaliser = _normaliser(context, equations)
            yield _by_normal_form(goal, normaliser)
            yield from _by_cancelling(goal, normaliser) if is_vector_equation(goal) else ()
            yield _from_restated(goal, problem, normaliser, Level.GROUND) if equations in usual else None
        normaliser = _normaliser(context, known)
        atoms = [each for each in problem.young(1, "sum", "mean", "app", *sorted(OPERATIONS)) if has_vectors(each)]
        problem.add_all([same for same in map(normaliser.normal, atoms) if changes(same)], 2)
        yield from problem.attempts(goal)


def by_normal_sums(goal: Term, problem: Problem) -> Proofs:
    """Leaves the normal form to the methods that look inside sums and means."""
    with suppress(Refused, IllFormed):
        normaliser = _normaliser(problem.context, _known(goal, problem))
        if is_vector_equation(goal) or has_binder(right(normaliser.normal(goal))):
            yield _from_restated(goal, problem, normaliser, Level.BINDERS)


def by_definition(goal: Term, context: Context) -> Proofs:
    """For a property such as psd, whose parts are a matter of algebra."""
    meaning = rules.unfold(goal, goal.data) if label(goal) in OPERATIONS else None
    if meaning and right(meaning).op == "and" and (parts := context.prove(right(meaning), Level.BINDERS)):
        yield backwards(meaning, parts, context)


def by_entries(goal: Term, problem: Problem) -> Proofs:
    """Writes each product, transpose and trace out, in the goal and in the facts."""
    if not BY_ENTRIES.isdisjoint(operators(goal).union(*map(operators, problem.context.focus))):
        with suppress(Refused, IllFormed):
            normaliser = Normaliser(problem.context.without_references(), by_entries=True)
            yield _from_restated(goal, problem, normaliser, Level.BINDERS)


def _known(goal: Term, problem: Problem) -> tuple[Theorem, ...]:
    """The equations among the facts, and among the instances of them that follow. A definition stays folded."""
    context = problem.context

    def found() -> tuple[Theorem, ...]:
        stated = [each for each in problem.young(1, "eq") if is_vector_equation(each) and not _unfolds(each)]
        new = [each for each in stated if each is not goal and each not in context.facts]
        return _equations([*context.facts.values(), *problem.implied(new).values()])

    return context.remembered(("vector equations", goal), found)


def _unfolds(equation: Term) -> bool:
    left = equation.args[0]
    return left.op == "defined" and equation.args[1] is unfolded(left, left.data)


def _equations(facts: Iterable[Theorem]) -> tuple[Theorem, ...]:
    """Those that may define a vector come first, and the shorter before the longer."""
    found = {each.claim: each for each in facts if is_vector_equation(each.claim)}
    ranked = sorted(found, key=lambda it: (all(side.op not in ("var", "app") for side in it.args), size(it)))
    return tuple(found[each] for each in ranked)


def _normaliser(context: Context, equations: tuple[Theorem, ...]) -> Normaliser:
    def learned() -> Normaliser:
        normaliser = Normaliser(context.without_references())
        for fact in (*equations, *(each for claim, each in context.facts.items() if _describes(claim))):
            normaliser.learn(fact)
        return normaliser

    return context.remembered(("normaliser", *(each.claim for each in equations)), learned)


def _describes(formula: Term) -> bool:
    """Whether it says something of a matrix as a whole, as psd(A) and det(A) > 0 do."""
    return not is_vector_equation(formula) and not WHOLE.isdisjoint(operators(formula))


def _from_restated(goal: Term, problem: Problem, normaliser: Normaliser, level: Level) -> Theorem | None:
    """With the normal forms of the facts, and of those instances that speak only of the terms at hand."""
    context = problem.context
    instances = [each for claim, each in problem.facts.items() if _is_at_hand(claim, problem)]
    facts = {each: normaliser.restated(each) for each in (*context.facts.values(), *instances)}
    new = [each for old, each in facts.items() if each is not old]
    derived = [each for claim, each in normaliser.known.items() if claim not in context.facts]
    if not (new or derived or is_vector_equation(goal) or changes(normaliser.normal(goal))):
        return None
    kept = {old.claim: old for old, each in facts.items() if each is old or old.claim.op == "defined"}
    inner = context.changed(facts=kept, references=()).knowing([*new, *derived])
    cited = [facts[context.facts[each]] for each in context.focus]
    focus = tuple(part.claim for each in cited for part in parts_of(each) if part.claim in inner.facts)
    return _by_normal_form(goal, normaliser, inner.changed(focus=focus, supposed=context.supposed), level)


def _is_at_hand(formula: Term, problem: Problem) -> bool:
    numbers = [each for each in unknowns(formula) if is_number(each.type)]
    return bool(numbers) and all(problem.age.get(each, 2) <= 1 for each in numbers)


def _by_normal_form(
    goal: Term, normaliser: Normaliser, inner: Context | None = None, level: Level = Level.GROUND
) -> Theorem | None:
    """Without a context in which to prove the normal form, its two sides must be one rational function."""
    if is_vector_equation(goal):
        index = index_of(*goal.args)
        if inner and index.type.kind == "Pair":
            parts = inner.prove(equal(index, make("pair", make("fst", index), make("snd", index))))
            inner = inner.knowing(filter(None, [parts]))
        entries = _by_normal_form(equal(*(apply(side, index) for side in goal.args)), normaliser, inner, level)
        return entries and normaliser.at_every(index, entries)
    same = normaliser.normal(goal)
    if inner:
        inner.memo[_RESTATED] = True
    theorem = inner.prove(right(same), level) if inner else _as_arithmetic(right(same), normaliser.context)
    return backwards(same, theorem, normaliser.context)


def _as_arithmetic(goal: Term, context: Context) -> Theorem | None:
    """For a comparison of two equal rational functions."""
    if goal.op not in ("eq", "le") or not is_comparison(goal) or len(set(map(fingerprint, goal.args))) > 1:
        return None
    return context.prove(goal) if gap(*goal.args) else context.follows([], goal)


def _by_cancelling(goal: Term, normaliser: Normaliser) -> Proofs:
    """Multiplies both sides by an invertible matrix, first by those whose inverses occur in them."""
    context = normaliser.context
    inverted = {part.args[1] for part in subterms(goal) if label(part) in WHOLE}
    for fact in context.foremost(
        sorted(normaliser.known.values(), key=lambda each: each.claim.args[1] not in inverted), 6
    ):
        for law in context.laws.saying(equal(unknown("product", BOOL), goal), fact.claim):
            same = context.detach(law, [fact])
            multiplied = same and _by_normal_form(same.claim.args[0], normaliser)
            yield same and multiplied and context.follows([same, multiplied], goal)
