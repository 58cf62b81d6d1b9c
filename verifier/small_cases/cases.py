"""Small cases for one item: an instance of its hypotheses, and a search for a counterexample to any of its claims."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from flint import ctx
from msgspec import Struct, structs

from verifier.logic.forms import FALSE, ONE, TRUE
from verifier.logic.items import Given, Item, Span
from verifier.logic.space import VERSIONS
from verifier.logic.terms import Term, substitute, subterms
from verifier.logic.types import Type, type_variables
from verifier.printing.wording import Wording
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show
from verifier.small_cases.evaluation.numbers import PRECISION, Unknown, fraction, is_rational
from verifier.small_cases.evaluation.objectives import layout_of
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.case_repair import Effort, light_effort, thorough_effort
from verifier.small_cases.search.counterexamples import CounterexampleSearch
from verifier.small_cases.search.definitions import Prover, no_prover
from verifier.small_cases.search.examples import Examples
from verifier.small_cases.search.instances import BadInstance, read_instance
from verifier.small_cases.search.requirements import (
    Requirements,
    conjuncts,
    is_endless,
    may_be_infinite,
    pose,
    types_of,
    variables_of,
)
from verifier.small_cases.search.shrinking import shrink
from verifier.small_cases.search.witness import Witness, describe

__all__ = ["BadInstance", "SmallCases", "Trial", "Valuation", "Witness", "evaluate"]

FINE_PRECISION = 8192  # bits, for a claim that the usual precision leaves open
# The steps of a search. One second is about 1.5 million.
THOROUGH, BRIEF = 2_000_000, 150_000
LONG = 3_000_000  # steps, for an evaluation that is made only once
_ARRAY = re.compile(r"\b(Vec|Mat)\(")


class _Searched(Struct, frozen=True):
    sizes: Sequence[int | None] = ()  # of the cases that held
    met: int = 0
    undecided: Case | None = None  # the smallest case left open

    def __add__(self, other: _Searched) -> _Searched:
        return _Searched([*self.sizes, *other.sizes], self.met + other.met, other.undecided or self.undecided)


_FRUITLESS: dict[tuple[Requirements, int], _Searched] = {}


class Finding(Struct, frozen=True):
    case: Case
    shown: Sequence[Term | Type]
    claim: Term
    hypotheses: Sequence[Term]
    precision: int


@dataclass(frozen=True)
class Trial:
    counterexample: Witness | None
    held: int  # small cases that met the assumptions and in which the claim evaluated to true
    sizes: str  # e.g. "sizes 1 to 3"; "" if none
    follows_earlier: bool = False  # the counterexample also breaks an earlier step, and none was found that does not
    met: int = 0  # small cases that met the assumptions, whether or not the claim could be evaluated in them
    finding: Finding | None = field(default=None, compare=False, repr=False)  # the counterexample, as values


class Valuation(Struct, frozen=True):
    """What a term evaluates to."""

    text: str  # in the language's notation; an irrational number starts with ≈
    exact: object  # a bool or a Fraction, where the value is one; else None


def _outcome(search: CounterexampleSearch) -> _Searched:
    return _Searched(search.sizes, search.met, search.smallest_undecided())


def _searched(problem: Requirements, steps: int, starts: Sequence[Case]) -> tuple[_Searched, Case | None]:
    """A search that finds nothing is remembered, as every answer to an exercise has the same statement."""
    if not starts and (problem, steps) in _FRUITLESS:
        return _FRUITLESS[problem, steps], None
    search = CounterexampleSearch(problem, thorough_effort(steps), starts)
    found = search.run()
    if found is None and not starts:
        _FRUITLESS[problem, steps] = _outcome(search)
    return _outcome(search), found


class SmallCases:
    def __init__(self, item: Item, prove: Prover = no_prover) -> None:
        """`prove` is asked about hypotheses over infinite sets that evaluation leaves open for a given function."""
        self.item, self._wording, self._prove = item, Wording.of(item), cache(prove)
        self._givens = [e.variable for e in item.header if isinstance(e, Given) and e.variable is not VERSIONS]
        self._header = pose(FALSE, item.hypotheses, self._givens)
        self._scopes: dict[object, list[Case]] = {}
        self._doubting: dict[tuple[Term, ...], Examples] = {}

    def confirmed_instance(self) -> Witness | None:
        """The author's instance if every hypothesis is confirmed in it, else one found by search.

        Raises BadInstance.
        """
        with ctx.workprec(PRECISION):
            return describe(self.instance, self._givens, self._wording) if self.instance else None

    def evaluate(self, term: Term) -> Valuation | None:
        """The value of a term about the item's `given`s in the confirmed instance. Raises BadInstance."""
        with ctx.workprec(PRECISION):
            case = self.instance
        known = case and set(variables_of(term)) <= case.values.keys() and set(types_of(term)) <= case.carriers.keys()
        return _valuation(case, term) if case and known else None

    def test(
        self,
        claim: Term,
        assumptions: Sequence[Term],
        earlier: Sequence[Term] = (),
        *,
        thorough: bool,
        steps: int = THOROUGH,
    ) -> Trial:
        """Look for values that make every assumption true and the claim false, and the `earlier` claims true too.

        Unless it is `thorough`, only the item's few examples are tried. Otherwise a search may take that many steps.
        """
        if claim is TRUE:
            return Trial(None, 0, "")
        with ctx.workprec(PRECISION):
            posed = pose(claim, assumptions)
            found, problem, tried = self._try_lightly(posed)
            if not found and (not thorough or self._is_futile(posed)):
                return self._told(None, claim, posed, tried)
            # A case that was met by chance may be far from the smallest, so the search runs all the same.
            narrowed, starts = self._examples.narrowed(posed), self._examples.rare_cases_for(posed)
            if not found and _only_integrability(claim) and not _names_a_tail(posed):
                search = CounterexampleSearch(narrowed, thorough_effort(min(steps, 2 * BRIEF)))
                if not (better := search.run(only_tails=True)):
                    return self._told(None, claim, posed, tried + _outcome(search))
                searched = _outcome(search)
            else:
                searched, better = _searched(narrowed, BRIEF if found else steps, starts)
            found, problem, tried = better or found, narrowed if better or not found else problem, tried + searched
            if not found and not searched.met and (authored := self._authored_for(posed)):
                nearby = CounterexampleSearch(posed, thorough_effort(steps // 4), authored)
                found, problem, tried = nearby.run(only_nearby=True), posed, tried + _outcome(nearby)
            if found is None:
                found, precision = _by_long_evaluation(tried.undecided if steps > BRIEF else None, problem, steps)
                return self._told(found, claim, posed, tried, precision)
            first_fault = _with_earlier_true(found, problem, earlier)
            found, problem = first_fault or (found, problem)
            confirmed = _confirmed(shrink(found, problem.against, thorough_effort(300_000)), problem, posed)
            trial = self._told(confirmed, claim, posed, tried)
            return replace(trial, follows_earlier=bool(confirmed and not first_fault))

    def doubt(self, claim: Term, assumptions: Sequence[Term], cited: Sequence[Term], line: Span) -> Witness | None:
        """For a claim that no case could test: a case against it that meets the cited facts, but not every assumption.

        It also meets the plain assumptions about the variables of the claim and of those facts. It refutes nothing.
        """
        names = claim.variables.union(*(fact.variables for fact in cited))
        declared = [entry.constraint for entry in self.item.header if isinstance(entry, Given) and entry.constraint]
        own = [part for each in assumptions for part in conjuncts(each) if each in declared or not is_endless(part)]
        kept = (*(part for part in own if part.variables <= names), *cited)
        with ctx.workprec(PRECISION):
            posed = pose(claim, kept)
            if _only_integrability(claim) or set(pose(claim, assumptions).requirements) <= set(posed.requirements):
                return None
            examples = self._doubting.setdefault(kept, Examples(pose(FALSE, kept), self._prove))
            if not examples.cases:
                return None
            problem = examples.narrowed(posed)
            found = _searched(problem, BRIEF, examples.rare_cases_for(posed))[1]
            found = found and _confirmed(shrink(found, problem.against, thorough_effort(BRIEF)), problem, posed)
            return self.worded(self._told(found, claim, posed, _Searched()), line).counterexample

    def _is_futile(self, posed: Requirements) -> bool:
        """If the search for an instance found none, a step's search would only fail in the same way."""
        is_statement = posed.claim is pose(self.item.shows.term, ()).claim
        return self._examples.are_in_scope(posed) and not (self._examples.cases or self._usable or is_statement)

    def _told(
        self, case: Case | None, claim: Term, posed: Requirements, tried: _Searched, precision: int = PRECISION
    ) -> Trial:
        if case is None:
            return Trial(None, *_tally(tried.sizes), met=tried.met)
        mentioned: list[Term | Type] = [*posed.types, *posed.variables]
        in_order = list(dict.fromkeys([*(given for given in self._givens if given in mentioned), *mentioned]))
        finding = Finding(case, in_order, claim, posed.requirements, precision)
        return self.worded(Trial(None, *_tally(tried.sizes), met=tried.met, finding=finding), None)

    def worded(self, trial: Trial, line: Span | None) -> Trial:
        """With its counterexample in the names, and its sides in the order, that the author uses on that line."""
        if not (found := trial.finding):
            return trial
        with ctx.workprec(found.precision):
            wording = self._wording.at(line)
            witness = describe(found.case, found.shown, wording, found.claim, found.hypotheses, self._indices)
        return replace(trial, counterexample=witness)

    def fails_at(self, trial: Trial, claim: Term) -> bool:
        """Whether another claim is false at the trial's counterexample too."""
        case = trial.finding and trial.finding.case
        known = case and set(variables_of(claim)) <= case.values.keys() and set(types_of(claim)) <= case.carriers.keys()
        with ctx.workprec(PRECISION):
            return bool(case and known and light_effort().truth(case, claim) is False)

    def fails_somewhere(self, claim: Term, assumptions: Sequence[Term]) -> bool:
        """In one of the item's few models. There is no search, and no witness to show."""
        with ctx.workprec(PRECISION):
            return self._try_lightly(pose(claim, assumptions))[0] is not None

    @cached_property
    def _indices(self) -> set[Type]:
        """The types that index vectors: those in a given of a `Vec` or `Mat` type, or in a function of a vector."""
        arrays = (
            entry.variable.type
            for entry in self.item.header
            if isinstance(entry, Given) and isinstance(entry.variable, Term) and _ARRAY.search(entry.text)
        )
        layouts = filter(None, (layout_of(var.type) for var in self._header.variables))
        found = {index for each in (*arrays, *(it.space for it in layouts)) for index in type_variables(each)}
        return found - {var.type.args[0] for var in self._header.variables if var.type.kind == "Dist"}

    @cached_property
    def _authored(self) -> list[Case]:
        return [case for each in self.item.instances if (case := read_instance(self.item, each, self._prove))]

    @cached_property
    def _usable(self) -> list[Case]:
        with suppress(BadInstance):
            return self._authored
        return []

    @cached_property
    def _examples(self) -> Examples:
        return Examples(self._header, self._prove, search=not self._usable)

    @cached_property
    def instance(self) -> Case | None:
        if self._authored:
            return self._authored[0]
        # A case of size 1 shows little, so the second smallest is preferred.
        cases = self._examples.cases[:2]
        return thorough_effort(THOROUGH).completed(cases[-1], self._examples.problem) if cases else None

    def _authored_for(self, posed: Requirements) -> list[Case]:
        return self._extended(self._usable, posed)

    def _extended(self, examples: list[Case], problem: Requirements) -> list[Case]:
        """The examples, extended to meet what a step has in scope. Steps of one block share them."""
        if not examples:
            return []
        first = examples[0]
        extra = tuple(var for var in problem.variables if var not in first.values)
        key = (first, problem.requirements, extra, tuple(t for t in problem.types if t not in first.carriers))
        if key not in self._scopes:
            self._scopes[key] = []
            for seed, example in enumerate(examples):
                effort, rng = light_effort(), RandomNumbers(seed, 2)
                start = effort.extended(example, problem, rng)
                case = start and effort.met(start, problem.requirements, rng, 8)
                self._scopes[key] += [case] if case else []
        return self._scopes[key]

    def _try_lightly(self, posed: Requirements) -> tuple[Case | None, Requirements, _Searched]:
        """With the problem whose variables the counterexample has values for."""
        tried, narrowed = _Searched(), self._examples.narrowed(posed)
        for problem, examples in ((narrowed, self._examples.cases), (posed, self._usable)):
            search = CounterexampleSearch(problem, light_effort())
            for case in self._extended(examples, problem):
                if case.written:
                    search.effort = Effort(Budget(40_000), 40_000, thorough=False)
                if search.refutes(case):
                    return case, problem, tried + _Searched(search.sizes, search.met)
            tried += _Searched(search.sizes, search.met)
        return None, narrowed, tried


def _by_long_evaluation(case: Case | None, problem: Requirements, searched: int) -> tuple[Case | None, int]:
    """Tries a case that was left open again, with far more steps and then more digits. Gives the bits that it took."""
    longest = LONG if searched >= THOROUGH else searched // 2
    for precision, steps in ((PRECISION, longest), (FINE_PRECISION, LONG // 100)):
        with ctx.workprec(precision):
            truth = case and World(case.carriers, case.values, Budget(steps), thorough=True).truth(problem.claim, steps)
            if case and truth is not None:
                return None if truth else _confirmed(case, problem, problem), precision
    return None, PRECISION


def _confirmed(case: Case, problem: Requirements, posed: Requirements) -> Case | None:
    """Whatever found the case, it is a witness only if it stands up in a new world.

    A hypothesis that became a definition holds by construction. It is still tried, in case the construction is wrong.
    """
    fresh, effort = case.afresh(), Effort(Budget(2 * LONG), LONG, thorough=True)
    complete = effort.completed(fresh, problem) if effort.holds(fresh, problem.against) else None
    replaced = [each for each in posed.requirements if each not in problem.requirements]
    return None if complete and any(light_effort().truth(complete, each) is False for each in replaced) else complete


def _names_a_tail(problem: Requirements) -> bool:
    """Whether it writes out a distribution that may have infinite support."""
    laws = (term for term in subterms(problem.claim, *problem.requirements) if term.type.kind == "Dist")
    return any(
        term.op in ("defined", "density") or (term.op in ("uniform", "weighted") and may_be_infinite(term.args[0]))
        for term in laws
    )


def _only_integrability(claim: Term) -> bool:
    """Such a claim holds under every distribution with finite support."""
    if claim.op == "eq" and claim.args[0].op == "mean" and claim.args[1] is ONE:
        body = claim.args[0].args[1]
        event = body.args[0] if body.op == "lam" else body
        return event.op == "ite" and event.args[1] is ONE and _only_integrability(event.args[0])
    if claim.op in ("forall", "lam", "implies"):
        return _only_integrability(claim.args[-1])
    return claim.op == "integrable"


def _with_earlier_true(found: Case, problem: Requirements, earlier: Sequence[Term]) -> tuple[Case, Requirements] | None:
    """A counterexample in which no earlier claim is false, with the problem that keeps it so."""
    effort = thorough_effort(400_000)
    claims = [substitute(term, dict(problem.definitions)) for term in earlier]
    case = effort.extended(found, pose(FALSE, claims), None)
    # An earlier claim that cannot be evaluated must not stand in the way.
    decided = [term for term in claims if case and effort.truth(case, term) is not None]
    declared: list[Term | Type] = [*problem.types, *problem.variables]
    stricter = pose(problem.claim, [*problem.requirements, *decided], declared, opening=False)
    better = case if case and effort.holds(case, decided) else CounterexampleSearch(stricter, effort).run()
    return (better, structs.replace(stricter, definitions=problem.definitions)) if better else None


def _tally(sizes: Sequence[int | None]) -> tuple[int, str]:
    """How many cases held, and the unbroken run of sizes from the smallest."""
    tried = {size for size in sizes if size is not None}
    if not tried:
        return len(sizes), ""
    low = high = min(tried)
    while high + 1 in tried:
        high += 1
    return len(sizes), f"size {low}" if low == high else f"sizes {low} to {high}"


def evaluate(term: Term) -> Valuation | None:
    """The value of a closed term; None if it is unspecified or out of reach."""
    return None if term.variables or types_of(term) else _valuation(Case({}), term)


def _valuation(case: Case, term: Term) -> Valuation | None:
    world = World(case.carriers, case.values, Budget(LONG), thorough=True)
    with ctx.workprec(PRECISION), world.budget.at_most(LONG), suppress(Unknown):
        value = world.value(term)
        exact = fraction(value) if is_rational(value) else value if type(value) is bool else None
        return Valuation(show(world, value, term.type), exact)
    return None
