"""Decides whether a claim follows from some facts by one move of a given size."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from verifier.automation.algebra import BINDERS, is_arithmetic, is_certainty, is_comparison, operators, surface
from verifier.automation.answers import Answers
from verifier.automation.citations import instances
from verifier.automation.context import Context, Exhausted, Level, Search
from verifier.automation.laws import Laws
from verifier.automation.problem import Problem
from verifier.automation.quantifiers import universals
from verifier.automation.rules.book import PROPERTIES
from verifier.kernel import rules
from verifier.kernel.compute_door import compute
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import FALSE, TRUE, equal
from verifier.logic.items import Reference
from verifier.logic.terms import Term
from verifier.logic.types import BOOL, IllFormed, is_number
from verifier.teaching.moves import aggregates, arithmetic
from verifier.teaching.moves.logic import Quantifiers, as_two_inclusions, parities
from verifier.teaching.moves.theory import Size, Theory, written_out

BUDGET = 200  # for the instances of the foundation's laws, in small z3 queries
_MOST_REMEMBERED = 50_000
_MOST_CHOICES = 6  # of the `abs`, `min` and `max` that are looked into
_DEEPEST = 2  # sums within sums


class Judge:
    """One for a sheet: it remembers its answers, and a class writes the same steps many times."""

    def __init__(self, laws: Laws) -> None:
        """`laws` are those that a routine step may use without citing them."""
        self._laws, self._answers = laws, Answers()
        self._known: dict[tuple[Term, tuple[Term, ...], Size, int], bool] = {}
        self._instances: dict[object, list[tuple[Term, list[Term]]]] = {}
        self._depth = 0

    def rest(self) -> None:
        """Frees the solver. Call it after each answer."""
        self._answers.close()
        self._answers = Answers()
        if len(self._known) + len(self._instances) > _MOST_REMEMBERED:
            self._instances.clear()
            self._known.clear()

    def size(self, claim: Term, facts: Sequence[Term], most: Size = Size.ROUTINE) -> Size | None:
        """The smallest move that gives the claim, or None if it takes more than `most`."""
        return next((size for size in Size if size <= most and self.follows(claim, facts, size)), None)

    def follows(self, claim: Term, facts: Iterable[Term], size: Size = Size.ASSEMBLY) -> bool:
        facts = tuple(dict.fromkeys(fact for fact in facts if not is_idle(fact)))
        if claim in facts or is_idle(claim):
            return True
        key = claim, facts, size, self._depth
        if key not in self._known:
            try:
                self._known[key] = any(self._attempts(claim, facts, size))
            except (IllFormed, RecursionError):
                self._known[key] = False
        return self._known[key]

    def follows_without(self, law: str, claim: Term, facts: Iterable[Term]) -> bool:
        """Whether a routine move gives the claim to someone who does not know that law."""
        judge = Judge(self._laws.without(law))
        try:
            return judge.follows(claim, facts, Size.ROUTINE)
        finally:
            judge.rest()

    def _attempts(self, claim: Term, facts: tuple[Term, ...], size: Size) -> Iterator[bool]:
        yield self._by_own_laws(claim, facts, size)
        plain = tuple(fact for fact in facts if not universals(written_out(fact)))
        if size > Size.ASSEMBLY and plain != facts:  # their instances may have used up the room for laws
            yield self._by_own_laws(claim, plain, size)
        yield size is Size.ROUTINE and self._by_foundation(claim, facts)

    def cited(self, reference: Reference, claim: Term, facts: Sequence[Term]) -> list[tuple[Term, list[Term]]]:
        """The instances of a cited result that bear on the claim: each conclusion, with its hypotheses."""
        key = reference.item, *reference.arguments.items(), None, *reference.namesakes.items(), claim, *facts
        if key not in self._instances:
            self._instances[key] = self._matched(reference, claim, facts)
        return self._instances[key]

    def _matched(self, reference: Reference, claim: Term, facts: Sequence[Term]) -> list[tuple[Term, list[Term]]]:
        search = Search(self._laws, lambda goal, *_: rules.assume(goal), budget=BUDGET)
        context = Context(search, references=(reference,)).knowing(map(rules.assume, facts))
        found: list[Theorem] = []
        with suppress(Exhausted, IllFormed):
            found = instances([claim], context.changed(focus=tuple(context.facts)[-2:]))
        return [(each.claim, sorted(each.hypotheses, key=lambda term: term.rank)) for each in found]

    def _contradict(self, formulas: Iterable[Term]) -> bool:
        supposed = [rules.assume(arithmetic.without_choices(each)) for each in formulas]
        return isinstance(self._answers.ask(supposed, FALSE, "linear", 1, ()), Theorem)

    def _by_own_laws(self, claim: Term, facts: tuple[Term, ...], size: Size) -> bool:
        inclusions = as_two_inclusions(written_out(claim), list(map(written_out, facts)))
        if inclusions and self._by_own_laws(inclusions[0], tuple(inclusions[1]), Size.ASSEMBLY):
            return True
        theory = Theory(claim, facts, size)
        self._extend(theory)
        choices = list(filter(arithmetic.is_choice, theory.having("ite")))[:_MOST_CHOICES]
        if size is Size.ROUTINE:
            theory.add(*map(arithmetic.branches, choices))
        elif choices:
            known = [each for each in theory.formulas if each is not next(iter(theory.formulas))]
            theory.add(*[arithmetic.branches(each) for each in choices if self._is_decided(each, known)])
        if self._contradict(theory.formulas):  # before the products, among which z3 can lose a short way
            return True
        if size >= Size.PRODUCTS:
            theory.add(*arithmetic.products(theory), quietly=True)
        theory.add(*islice(arithmetic.multiples_of_equations(theory), arithmetic.MOST_MULTIPLES), quietly=True)
        if self._contradict(theory.formulas):
            return True
        one_by_one = choices if Size.ALGEBRA <= size < Size.ROUTINE else []
        return any(self._contradict([*theory.formulas, arithmetic.branches(each)]) for each in one_by_one)

    def _is_decided(self, choice: Term, known: list[Term]) -> bool:
        """Whether the facts say which value an `abs`, `min` or `max` takes."""
        low, high = choice.args[0].args
        return any(self._contradict([*known, arithmetic.below(*pair)]) for pair in ((low, high), (high, low)))

    def _extend(self, theory: Theory) -> None:
        size, quantifiers, seen = theory.size, Quantifiers(theory), set[Term]()
        for _ in range(2 if size is Size.ASSEMBLY else 3):
            quantifiers.extend()
            if size >= Size.ALGEBRA:
                theory.add(*arithmetic.with_values_put_in(theory))
            for term in [each for each in theory.terms if each not in seen]:
                seen.add(term)
                theory.add(*self._laws_at(term, size))
            if size >= Size.SIGNS:
                theory.add(*aggregates.splits(theory))
        if size >= Size.SIGNS:
            theory.add(*arithmetic.absolute_values(theory))
            signs = [law for term in theory.terms for law in arithmetic.signs(term)]
            theory.add(*signs, *aggregates.bounds(theory), quietly=True)
        if size >= Size.PRODUCTS and self._depth < _DEEPEST:
            theory.add(*self._pointwise(theory), *aggregates.linearity(theory))
            theory.add(*[law for each in theory.having("ite") for law in arithmetic.meanings(each)], quietly=True)
        if size >= Size.ALGEBRA:
            theory.add(*arithmetic.algebra(theory))
            theory.add(*parities(theory), quietly=True)
        if size is Size.ROUTINE:
            theory.add(*arithmetic.known_squares(theory), *arithmetic.parities_of_powers(theory), quietly=True)

    def _pointwise(self, theory: Theory) -> list[Term]:
        facts = [each for each in theory.facts if not (is_side_condition(each) or is_certainty(each))]

        def holds(goal: Term, more: Sequence[Term]) -> bool:
            return self.follows(goal, [*facts, *more], theory.size)

        self._depth += 1
        try:
            return list(aggregates.comparisons(theory, holds, with_pairs=self._depth == 1))
        finally:
            self._depth -= 1

    def _laws_at(self, term: Term, size: Size) -> Iterator[Term]:
        if term.op in BINDERS:
            yield equal(term, aggregates.with_body_multiplied_out(term))
        if size is Size.ASSEMBLY:
            return
        is_open = is_arithmetic(term) or is_comparison(term) or term.variables or not term.args
        if not is_open and (is_number(term.type) or term.type is BOOL):
            with suppress(Refused):
                yield compute(term, self._laws.book.equations(term)).claim
                return
        yield from arithmetic.meanings(term)

    def _by_foundation(self, claim: Term, facts: tuple[Term, ...]) -> bool:
        """Linear arithmetic, from the foundation's laws at the terms written. It searches for nothing."""
        search = Search(self._laws, _side_condition, budget=BUDGET, answers=self._answers)
        context = Context(search).knowing(map(rules.assume, facts[:-2])).supposing(*facts[-2:])
        with suppress(Exhausted):
            problem = Problem(context, [claim])
            problem.saturate()
            if not problem.solve(claim, ["linear"]):
                problem.widen(everything=False)
            return bool(problem.solve(claim, ["linear"]))
        return False


def _side_condition(goal: Term, context: Context, _level: Level) -> Theorem | None:
    return context.has_proved(goal) or (rules.assume(goal) if is_side_condition(goal) else None)


def is_side_condition(formula: Term) -> bool:
    """Whether it is about finiteness or integrability, which a course leaves unsaid."""
    while formula.op in ("forall", "lam", "implies"):
        formula = formula.args[-1]
    return formula.op in PROPERTIES and formula.op != "independent"


def is_idle(formula: Term) -> bool:
    """Whether it is `true`, or a true comparison of two numerals."""
    if is_comparison(formula) and all(side.op == "num" for side in formula.args):
        left, right = (side.data for side in formula.args)
        return bool(left == right if formula.op == "eq" else left < right if formula.op == "lt" else left <= right)
    return formula is TRUE


def is_computation(claim: Term) -> bool:
    """Whether it has no variables and no quantifier over all numbers, so that a calculator could check it."""
    claim = written_out(claim)
    endless = any(part.op == "forall" and "universe" in operators(part) for part in surface(claim))
    return (
        not claim.variables
        and not endless
        and any(is_comparison(part) and part.args[0].args for part in surface(claim))
    )
