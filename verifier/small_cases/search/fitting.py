"""Cases for hypotheses about all vectors: textbook functions, with constants and points that fit them.

Each variable takes one of a few candidates, chosen by backtracking, and a formula is only probed on the way. The
choice is then changed so as to bring the claim closer to failing. A case comes out only once every requirement has
evaluated to true in it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations

from verifier.logic.forms import FALSE
from verifier.logic.space import OUTCOMES
from verifier.logic.terms import Term
from verifier.logic.types import INT, REAL, is_number
from verifier.small_cases.evaluation.objectives import is_vector, layout_of
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.search.candidates import (
    Candidate,
    from_the_textbook,
    plain_values,
    spaces_in,
    textbook_values,
)
from verifier.small_cases.search.case import Case, carrier
from verifier.small_cases.search.case_repair import Effort
from verifier.small_cases.search.clauses import clauses_of
from verifier.small_cases.search.martingales import follows_the_past, history_type
from verifier.small_cases.search.probing import FAR, Probe, has_slack, slack
from verifier.small_cases.search.requirements import REST, Requirements, variables_of

Choice = dict[Term, Candidate]
_COUNTED = 12  # cases that are confirmed though the claim seems to hold in them
_FRESH = 2  # those of them for which a hypothesis about all points may be evaluated anew
_STARTS, _PASSES = 100, 4
_PROGRESS = 0.8  # a pass that leaves more of the slack is the last


def dimensions(problem: Requirements) -> tuple[int, ...]:
    """Those worth trying: none, unless it speaks of all vectors, of a function at all points, or of a martingale."""
    has_vectors = any(is_vector(each) for formula in problem.against for each in spaces_in(formula))
    if has_vectors or follows_the_past(problem):
        return 1, 2
    return (1,) if any(var.type.kind == "Fun" for var in from_the_textbook(problem)) else ()


def fitted(problem: Requirements, effort: Effort, dimension: int) -> Iterator[Case | None]:
    """Cases that meet the requirements, with None for a try that failed."""
    yield from _Fitting(problem, effort, dimension).cases()


class _Read(dict[Term, Value]):
    """The values that have been asked for. A formula often mentions a variable that it never reads."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice

    def __missing__(self, var: Term) -> Value:
        return self.setdefault(var, self._choice[var].value)


class _Fitting:
    def __init__(self, problem: Requirements, effort: Effort, dimension: int) -> None:
        self._problem, self._effort, self._rng = problem, effort, RandomNumbers(dimension, 2)
        indices = {each.args[0] for formula in problem.against for each in spaces_in(formula) if is_vector(each)}
        self._carriers = {type_: carrier(dimension if type_ in indices else 2) for type_ in problem.types}
        if follows_the_past(problem):
            for type_ in filter(None, [OUTCOMES, *map(history_type, problem.variables)]):
                self._carriers[type_] = carrier(4 if indices or dimension == 1 else 8)
        self._functions = sorted(from_the_textbook(problem), key=_rank)
        self._candidates = {var: textbook_values(var, problem, self._carriers) for var in self._functions}
        for var in sorted((var for var in problem.variables if var not in self._candidates), key=_plain_rank):
            self._candidates[var] = plain_values(var, problem, self._carriers, effort)
        self._order = list(self._candidates)
        # A requirement is probed as soon as its last variable has a value, and the cheap ones first.
        self._due: dict[Term | None, list[Term]] = {var: [] for var in (None, *self._order)}
        self._parts = [part for each in problem.requirements for part in _parts(each)]
        for each in sorted(self._parts, key=lambda each: bool(spaces_in(each))):
            self._due[max(variables_of(each), key=self._order.index, default=None)].append(each)
        self._partners: dict[Term, Term] = {}  # each function that has turned out to be the gradient of another
        self._points: dict[object, list[Value]] = {}
        # For each formula and each list of variables that a probe of it has read: the answers, by their candidates.
        self._seems: dict[Term, dict[tuple[Term, ...], dict[Hashable, bool]]] = {}
        self._confirmed: set[Hashable] = set()
        self._slacks: dict[Hashable, float] = {}
        self._counted = 0

    def cases(self) -> Iterator[Case | None]:
        """Each candidate for the first variable leads in turn."""
        if not self._order or any(self._against(each, {}) is not None for each in self._due[None]):
            return
        first = self._order[0]
        for turn in range(_STARTS):
            leaders = self._candidates[first]
            if first in self._partners.values():
                leaders = [each for each in leaders if each.objective and not each.is_gradient]
            if turn == len(leaders) and not self._slacks:  # nothing fits
                return
            wishes = {var: self._wish(var, is_first=turn < len(leaders)) for var in self._order} | {
                first: leaders[turn % len(leaders)]
            }
            choice = self._chosen(wishes, first)
            yield None if choice is None else self._case(choice)
            if choice and has_slack(self._problem.claim):
                yield from self._climb(choice)

    def _wish(self, var: Term, *, is_first: bool) -> Candidate:
        """At first each number is 1, each count is 2, and the points differ."""
        among, rng = self._candidates[var], self._rng
        if is_number(var.type):
            usual = next(place for place, each in enumerate(among) if each.value == (2 if var.type is INT else 1))
            return among[usual if is_first else usual + rng.pick((-2, -1, -1, 0, 0, 1, 2))]
        if is_first and (is_vector(var.type) or var.data.endswith(REST)):
            alike = [each for each in self._order if each.type is var.type]
            return among[(alike.index(var) + is_vector(var.type)) % min(3, len(among))]
        if is_first and var.type.kind == "Set":
            among = among[:3]
        return among[rng.below(len(among)) if self._slacks and (var in self._functions or not is_first) else 0]

    def _climb(self, choice: Choice) -> Iterator[Case | None]:
        """Moves one variable at a time, for as long as that brings the claim closer to failing."""
        for _ in range(_PASSES):
            before = self._slack(choice)
            for var in (var for var in reversed(self._order[1:]) if var not in self._partners):
                for way in (-1, 1, 0) if is_number(var.type) else (0,) * 3:
                    while (moved := self._moved(choice, var, way)) and 0 <= self._slack(choice) > self._slack(moved):
                        yield self._case(choice := moved)
            if not 0 <= self._slack(choice) < before * _PROGRESS:
                return

    def _moved(self, choice: Choice, var: Term, way: int) -> Choice | None:
        """To the next candidate on that side, or for 0 to any."""
        among = self._candidates[var]
        place = among.index(choice[var]) + way if way else self._rng.below(len(among))
        return self._chosen({**choice, var: among[place]}, var) if 0 <= place < len(among) else None

    def _chosen(self, wishes: Choice, pinned: Term) -> Choice | None:
        """A choice in which every requirement seems true. It keeps the wishes up to `pinned`, and others if it can."""
        choice: Choice = {}
        kept = self._order.index(pinned)

        def blame(depth: int) -> set[Term] | None:
            """None if the choice was completed, and else the earlier variables that stand in the way."""
            if depth == len(self._order):
                return None
            var = self._order[depth]
            blamed = {self._partners[var]} if var in self._partners else set()
            for candidate in [wishes[var]] if depth <= kept else self._options(var, wishes[var], choice):
                choice[var] = candidate
                objections = (self._against(each, choice) for each in self._due[var])
                failed = next((each for each in objections if each is not None), None)
                causes = blame(depth + 1) if failed is None else set(failed)
                if causes is None or var not in causes:
                    return causes
                blamed |= causes - {var}
            return blamed

        with self._effort.budget.at_most(self._effort.each):
            return choice if blame(0) is None else None
        return None

    def _options(self, var: Term, wish: Candidate, choice: Choice) -> Sequence[Candidate]:
        among = self._candidates[var]
        if is_number(var.type):  # the nearest that fits is the tightest
            return sorted(among, key=lambda each: abs(among.index(each) - among.index(wish)))
        earlier = self._order[: self._order.index(var)]
        sources = [self._partners[var]] if var in self._partners else [f for f in earlier if self._are_linked(f, var)]
        slopes = [each for each in among for f in sources if _is_gradient(each, choice[f])]
        return slopes if var in self._partners else list(dict.fromkeys([*slopes, wish, *among]))

    def _are_linked(self, f: Term, g: Term) -> bool:
        return f in self._functions and any({f.data, g.data} <= each.variables for each in self._problem.requirements)

    def _key(self, formula: Term, choice: Choice) -> Hashable:
        self._effort.budget.spend(3)
        return formula, *(choice[var] for var in variables_of(formula))

    def _probe(self, values: Mapping[Term, Value]) -> Probe:
        self._effort.budget.spend(20)
        return Probe(self._carriers, values, self._effort.budget, self._points)

    def _against(self, formula: Term, choice: Choice) -> tuple[Term, ...] | None:
        """The variables whose values make the formula seem false; None if it seems true."""
        for read, answers in self._seems.setdefault(formula, {}).items():
            self._effort.budget.spend(3)
            if (seems := answers.get(tuple(choice[var] for var in read))) is not None:
                return None if seems else read
        values = _Read(choice)
        truth = self._probe(values).truth(formula, self._effort.each)
        self._effort.budget.spend(100 * (truth is None))  # if the steps ran out, nothing was learnt
        read = tuple(var for var in variables_of(formula) if var in values)
        self._seems[formula].setdefault(read, {})[tuple(choice[var] for var in read)] = bool(truth)
        return None if truth else read

    def _slack(self, choice: Choice) -> float:
        claim = self._problem.claim
        if (key := self._key(claim, choice)) not in self._slacks:
            self._slacks[key] = FAR
            with self._effort.attempt():
                self._slacks[key] = slack(self._probe(_Read(choice)), claim)
        return self._slacks[key]

    def _case(self, choice: Choice) -> Case | None:
        """With every requirement true, if it is worth finding that out."""
        keys = {each: self._key(each, choice) for each in self._parts}
        known = {each for each, key in keys.items() if key in self._confirmed}
        is_cheap = all(each in known for each in keys if spaces_in(each))
        if self._slack(choice) >= 0 and self._counted >= (_COUNTED if is_cheap else _FRESH):
            return None
        case = _as_case(choice, Case(self._carriers, passed=known))
        for requirement, key in keys.items():
            if not self._effort.truth(case, requirement):
                read = variables_of(requirement)
                answers = self._seems[requirement].pop(read, {}) | {tuple(choice[var] for var in read): False}
                self._seems[requirement] = {read: answers, **self._seems[requirement]}  # it overrules the probe
                return None
            self._confirmed.add(key)
        case.passed.update(self._problem.requirements)
        self._counted += self._problem.claim is not FALSE
        for f, g in combinations(self._functions, 2):
            if _is_gradient(choice[g], choice[f]) and self._are_linked(f, g):
                self._partners.setdefault(g, f)
        return case


def _parts(requirement: Term) -> list[Term]:
    """Formulas that together say the same, and each mention fewer variables."""
    return [clause.closed() for clause in clauses_of(requirement)] if spaces_in(requirement) else [requirement]


def _as_case(choice: Mapping[Term, Candidate], start: Case) -> Case:
    return Case(
        start.carriers,
        {var: each.value for var, each in choice.items()},
        {var: each.drawn for var, each in choice.items() if each.drawn},
        {var: each.text for var, each in choice.items() if each.text},
        passed=start.passed,
    )


def _is_gradient(g: Candidate, f: Candidate) -> bool:
    """A function without a round or a sample is the mean of those that differ from it by noise."""
    if not (g.objective and f.objective and g.is_gradient) or f.is_gradient:
        return False
    return f.objective in (g.objective, g.objective.without_noise)


def _rank(var: Term) -> int:
    """Objectives come before sets, and those before maps."""
    layout = layout_of(var.type)
    return 1 if layout is None else 0 if layout.result is REAL else 2


def _plain_rank(var: Term) -> tuple[bool, bool, bool, bool]:
    """Matrices and sequences come before points. Numbers come last, to be fitted to all the rest."""
    is_point = is_vector(var.type) or var.data.endswith(REST)
    return var.type is REAL, var.type is INT, var.type.kind != "Fun", is_point
