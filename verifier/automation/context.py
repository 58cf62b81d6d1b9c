"""What may be used at one place in a search: facts, cited results, laws, and what is left of the budget."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import islice
from typing import Any, Protocol, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from verifier.automation.algebra import degree
from verifier.automation.answers import Answers
from verifier.automation.laws import Laws
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.kernel.z3_door import Gap
from verifier.logic.forms import TRUE, member
from verifier.logic.items import Reference
from verifier.logic.terms import Term, variable
from verifier.logic.types import Type

T = TypeVar("T")
SMALLEST_SHARE = 100
DEEPEST_NESTING = 40  # goals within goals
HIGHEST_DEGREE = 24  # past this, z3 multiplies out for minutes and ignores its limits
_CUT_QUERY = 1000  # the price of a query that ignored its limit for seconds
WITNESS, POINT = "#!w", "#!p"  # in the names of the variables that the search makes up, and in no author's


class Level(IntEnum):
    GROUND = 0  # sums and means are opaque
    BINDERS = 1  # looks inside sums and means
    FULL = 2  # also the costly last resorts


class Exhausted(Exception):
    """The budget is spent."""


class Referee(Protocol):
    """Knows examples. It can only end a search early."""

    def hopeless(self, duty: Any, spent: int) -> bool:
        """Whether to give up on the obligation, after that much work."""

    def refutes(self, duty: Any, goal: Term, supposed: Sequence[Term]) -> bool:
        """Whether a goal met on the way is false in an example, given what the search has supposed."""


class Search(Struct, eq=False):
    """Shared by every context of one item."""

    laws: Laws
    prover: Callable[[Term, Context, Level], Theorem | None]
    budget: int = 0
    nesting: int = 0
    answers: Answers = field(default_factory=Answers)
    proved: dict[Term, tuple[Theorem, ...]] = field(default_factory=dict)
    witnesses: dict[Term, tuple[Term, Term]] = field(default_factory=dict)  # hardest_case(F, w) -> (F, w)
    unmet: dict[str, tuple[Term, Term]] = field(default_factory=dict)  # cited name -> (open hypothesis, conclusion)
    referee: Referee | None = None
    obligation: object = None
    spent: int = 0  # on the obligation
    stopped: int = 0  # counts the unfinished tries, which more work might complete
    breadth: int = 1  # how many times the usual number of candidates are looked at
    passed_over: bool = False  # some candidates were not

    def fair_share(self) -> int:
        """What one of several alternatives may spend: half of what is left."""
        return min(self.budget, max(self.budget // 2, SMALLEST_SHARE))

    def continued(self) -> Search:
        """A search that starts with what this one has proved, and adds nothing to it."""
        return Search(self.laws, self.prover, proved=dict(self.proved), witnesses=dict(self.witnesses))

    @contextmanager
    def attempting(self, obligation: object) -> Iterator[None]:
        self.obligation, self.spent = obligation, 0
        try:
            yield
        finally:
            self.obligation = None

    def hopeless(self) -> bool:
        return bool(self.referee and self.obligation and self.referee.hopeless(self.obligation, self.spent))


class Context(Struct, frozen=True, eq=False):
    search: Search
    facts: Mapping[Term, Theorem] = field(default_factory=dict)  # conjunctions are taken apart
    assumed: frozenset[Term] = frozenset()
    focus: tuple[Term, ...] = ()  # the facts that the author cited, or that the goal itself supposed
    references: tuple[Reference, ...] = ()
    supposed: tuple[Term, ...] = ()  # by the search, beyond what the step has in scope
    points: tuple[Term, ...] = ()
    inside: bool = False  # under a sum or a mean
    inwards: bool = False  # below a late rule, where the late rules are tried again
    descending: bool = False  # on the way down to a supremum, where no other method is tried
    rearranged: bool = False  # a symmetry of samples has been used, and no second one is tried
    shallow: bool = False  # finiteness is read from the form of a set, and never searched for
    memo: dict[object, Any] = field(default_factory=dict)

    @property
    def laws(self) -> Laws:
        return self.search.laws

    def changed(self, **changes: Any) -> Context:
        return replace(self, memo={}, **changes)

    def without_references(self) -> Context:
        return self.remembered("uncited", lambda: self.changed(references=())) if self.references else self

    def without(self, formulas: Collection[Term]) -> Context:
        """For when the facts have served their purpose, and more instances of them would only distract."""
        facts = {claim: fact for claim, fact in self.facts.items() if claim not in formulas}
        return self.changed(facts=facts, focus=tuple(each for each in self.focus if each in facts))

    def by_form_alone(self) -> Context:
        return self if self.shallow else self.remembered("shallow", lambda: self.changed(shallow=True, references=()))

    def knowing(self, theorems: Iterable[Theorem], in_focus: bool = False) -> Context:
        theorems = list(theorems)
        parts = {part.claim: part for theorem in theorems for part in parts_of(theorem) if part.claim is not TRUE}
        new = [each for theorem in theorems for each in theorem.hypotheses if each is theorem.claim]
        return self.changed(
            supposed=(*self.supposed, *new),
            facts={**parts, **self.facts} if parts.keys() <= self.facts.keys() else {**self.facts, **parts},
            assumed=self.assumed.union(*(theorem.hypotheses for theorem in theorems)),
            focus=tuple(dict.fromkeys([*self.focus, *parts])) if in_focus else self.focus,
        )

    def supposing(self, *formulas: Term) -> Context:
        return self.knowing(map(rules.assume, formulas), in_focus=True)

    def new_point(self, type_: Type, name: str = "x") -> Term:
        """Named by depth, so that sibling searches state their goals alike and share their results."""
        return variable(f"{name}{POINT}{len(self.points)}", type_)

    def at_member(self, domain: Term, type_: Type, inside: bool = True) -> tuple[Term, Context]:
        def enter() -> tuple[Term, Context]:
            point = self.new_point(type_)
            base = self.changed(points=(*self.points, point), inside=inside or self.inside)
            return point, base.supposing(member(point, domain))

        return self.remembered(("member", domain, type_, inside), enter)

    def remembered(self, key: object, compute: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = compute()
        result: T = self.memo[key]
        return result

    def prove(self, goal: Term, level: Level = Level.GROUND) -> Theorem | None:
        return self.nested(self.search.prover, goal, self, level)

    def nested(self, search: Callable[..., Theorem | None], *arguments: object) -> Theorem | None:
        """A search for a goal within a goal, unless that would go too deep."""
        if self.search.nesting > DEEPEST_NESTING:
            return None
        self.search.nesting += 1
        try:
            return search(*arguments)
        finally:
            self.search.nesting -= 1

    @contextmanager
    def limited(self, allowance: int | None = None) -> Iterator[None]:
        """Ends the block quietly when it has done that much work, which by default is its fair share."""
        search = self.search
        reserve = max(0, search.budget - (search.fair_share() if allowance is None else allowance))
        search.budget -= reserve
        try:
            yield
        except Exhausted:
            search.stopped += 1
        finally:
            search.budget += reserve

    def foremost(self, candidates: Iterable[T], usual: int = 4) -> list[T]:
        """The first few. If the search fails, it is made again with more."""
        count = usual * self.search.breadth
        chosen = list(islice(candidates, count + 1))
        self.search.passed_over |= len(chosen) > count
        return chosen[:count]

    def keep(self, theorem: Theorem) -> None:
        """Lets `has_proved` find it, wherever its hypotheses are in scope."""
        self.search.proved[theorem.claim] = (*self.search.proved.get(theorem.claim, ()), theorem)

    def is_refuted(self, goal: Term) -> bool:
        """Whether an example refutes the goal. Goals about a witness that the search chose are never pruned."""
        referee, duty = self.search.referee, self.search.obligation
        witnessed = any(WITNESS in name for each in (goal, *self.supposed) for name in each.variables)
        return bool(referee and duty and not witnessed and referee.refutes(duty, goal, self.supposed))

    def has_proved(self, goal: Term) -> Theorem | None:
        earlier = (each for each in self.search.proved.get(goal, ()) if each.hypotheses <= self.assumed)
        return self.facts.get(goal) or next(earlier, None)

    def spend(self, cost: int) -> None:
        """Cost is counted in work, never in time, so that verdicts repeat."""
        self.search.budget -= cost
        self.search.spent += cost
        if self.search.budget < 0 or self.search.hopeless():
            raise Exhausted

    def apply(self, law: str, *args: Term, using: Sequence[Theorem] = ()) -> Theorem | None:
        """The conclusion of a law of logic. Its hypotheses come from `using`, or else are proved."""
        instance = self.laws.instance(law, *args)
        return instance and self.detach(instance, using)

    def law(
        self, wanted: Term, *using: Theorem, level: Level = Level.GROUND, role: str = "structural"
    ) -> Theorem | None:
        """The whole conclusion of a rule that says what is wanted, which may hold unknowns."""
        found = (self.detach(each, using, level) for each in self.laws.saying(wanted, role=role))
        return next(filter(None, found), None)

    def consequence(self, wanted: Term, *using: Theorem, level: Level = Level.GROUND) -> Theorem | None:
        """Likewise, by a rule that has each of the theorems as a hypothesis."""
        found = (self.detach(each, using, level) for each in self.laws.saying(wanted, *(it.claim for it in using)))
        return next(filter(None, found), None)

    def detach(
        self, implication: Theorem, using: Sequence[Theorem] = (), level: Level = Level.GROUND
    ) -> Theorem | None:
        given = {theorem.claim: theorem for theorem in using}

        def premise(formula: Term) -> Theorem | None:
            if formula in given or formula.op != "and":
                return given.get(formula) or self.prove(formula, level)
            first = premise(formula.args[0])
            second = first and premise(formula.args[1])
            return first and second and rules.conjoin(first, second)

        proof = premise(implication.claim.args[0])
        return proof and rules.modus_ponens(implication, proof)

    def ask(
        self, facts: Sequence[Theorem], goal: Term, mode: str = "linear", scale: int = 1, watched: Sequence[Term] = ()
    ) -> Theorem | Gap | None:
        self.spend(0)
        if not suits(goal, mode):
            return None
        facts = facts if mode == "linear" else [fact for fact in facts if suits(fact.claim, mode)]
        search = self.search
        asked, asserted, cut = search.answers.asked, search.answers.asserted, search.answers.cut
        answer = search.answers.ask(facts, goal, mode, scale * _room(len(self.facts), mode), watched)
        cost = 1 + (search.answers.asserted - asserted) // 20 + (15 * scale if answer is None else mode != "linear")
        if search.answers.asked == asked:  # so a method that is tried again pays little for what it has done
            cost = 1
        cost += _CUT_QUERY * (search.answers.cut - cut)
        search.budget -= cost
        search.spent += cost
        return self.tidied(answer) if isinstance(answer, Theorem) else answer

    def follows(self, facts: Sequence[Theorem], goal: Term) -> Theorem | None:
        """For goals that need only logic, congruence and linear arithmetic."""
        answer = self.ask(facts, goal)
        return answer if isinstance(answer, Theorem) else None

    def tidied(self, theorem: Theorem) -> Theorem:
        """Drops the hypotheses about witnesses that nothing mentions any more."""
        witnesses = self.search.witnesses
        while True:
            before = theorem
            for hypothesis in sorted(theorem.hypotheses & witnesses.keys(), key=lambda term: term.rank):
                try:
                    theorem = rules.choose(*witnesses[hypothesis], theorem)
                except Refused:
                    continue
            if theorem is before:
                return theorem

    def everywhere(self, point: Term, domain: Term, theorem: Theorem) -> Theorem | None:
        try:
            return rules.generalise(point, domain, self.tidied(theorem))
        except Refused:
            return None


def _room(facts_in_scope: int, mode: str) -> int:
    """A long chain of linear facts is no harder than a short one, but takes z3 more of its units."""
    return 1 + (facts_in_scope // 200) ** 2 if mode == "linear" else 1


def suits(formula: Term, mode: str) -> bool:
    return mode == "linear" or degree(formula) <= HIGHEST_DEGREE


def parts_of(theorem: Theorem) -> Iterator[Theorem]:
    if theorem.claim.op == "and":
        for part in rules.separate(theorem):
            yield from parts_of(part)
    else:
        yield theorem


def part_with(op: str, theorem: Theorem | None) -> Theorem | None:
    return theorem and next((part for part in parts_of(theorem) if part.claim.op == op), None)
