"""A quantifier-free problem for z3, grown from a goal by instantiating facts and laws at the terms that occur."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from verifier.automation import quantifiers, witnesses
from verifier.automation.algebra import (
    BINDERS,
    CONDITIONING,
    CONVEX,
    DIFFERENTIABLE,
    GRADIENT,
    is_independence,
    is_integration,
    is_nonlinear,
    is_summability,
    label,
    opens_integrals,
    size,
    surface,
    unknowns,
    visible,
)
from verifier.automation.context import Context, parts_of
from verifier.automation.doors import Doors
from verifier.automation.instantiation import Instances
from verifier.automation.laws import without_empty_premise
from verifier.automation.rules.forward import Forward
from verifier.automation.sieve import survivors
from verifier.automation.substitution import substitute_equations
from verifier.automation.vectors.shapes import OPERATIONS
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.kernel.z3_door import Gap
from verifier.logic.forms import disjunction, equal, negation
from verifier.logic.terms import Term, subterms, unfolded
from verifier.logic.types import BOOL, is_number

SMALL_FACT = 24  # nodes
MOST_NONLINEAR = 130  # facts; with more, z3 spends its effort on taking them in
WORTH_A_TRY = 40  # facts
AGGREGATES = (*BINDERS, "max", "sup")


@cache
def _is_unwieldy(defined: Term) -> bool:
    """Whether it unfolds to a number that z3 can do little with, so that its rules should get their turn first."""
    if is_independence(defined) or label(defined) in CONDITIONING:
        return True  # its events would crowd out the means that its rules wait for
    if label(defined) in (CONVEX, DIFFERENTIABLE, GRADIENT):  # each speaks of all vectors
        return True
    if label(defined) in OPERATIONS:  # whole matrices have an engine of their own
        return True
    parts = surface(unfolded(defined, defined.data))
    if parts[0].op == "recursion" and defined.type.kind == "Dist":
        return True
    rounds = any(part.op == "floor" and any(each.op == "inv" for each in surface(part)) for part in parts)
    return defined.type is not BOOL and (rounds or any(part.op in AGGREGATES or is_integration(part) for part in parts))


class Problem:
    """Each term has an age: 0 in the goal and what was cited, and one more for each instantiation that led to it."""

    def __init__(self, context: Context, goals: Sequence[Term], both_ways: bool = False) -> None:
        self.context, self._goals = context, goals
        self.facts: dict[Term, Theorem] = {}
        self.age: dict[Term, int] = {}
        self._arrivals: dict[str, list[tuple[int, Term]]] = defaultdict(list)  # `age`'s keys, numbered, by operator
        self.index: dict[str, list[Term]] = defaultdict(list)  # young subterms by operator, under binders too
        self.reach = 1  # terms up to this age suggest instances
        self.wide = False
        self._attempted_with = -1
        self._asked: set[object] = set()
        self._has_products = False
        self.merged: list[Term] = []  # facts whose products deserve substitution, like the goal's
        self.cited: dict[Term, None] = {}  # the comparisons that the cited facts and their instances conclude
        self.bridged_to: set[Term] = set()  # the terms of the laws that its sums and means called for
        self.pieces: set[Term] = set()  # sums and means that only normal forms hold
        self.substitutions: set[Term] = set()
        self.indexed: set[Term] = set()
        self._changed: set[str] = set()
        self._seen: set[Term] = set()
        self.computed: set[Term] = set()  # terms whose exact value is stated, and which need no rule
        self.forward, self.doors, self.instances = Forward(self), Doors(self), Instances(self, goals)
        for goal in goals:
            self.notice(negation(goal), 0)
            if both_ways:
                self.notice(goal, 0)
        newest = context.points[-1].data if context.inside else None
        for formula in context.focus:
            self.add(context.facts[formula], 0 if newest is None or newest in formula.variables else 1)
            self.cited |= dict.fromkeys(quantifiers.concluded(formula))
        for formula in context.facts:
            self.instances.notice(formula, 1)
            if formula.op in ("independent", "defined"):  # a rule may wait for it, beside a term of the goal
                self.notice(formula, 1, background=True)
        self.gather(SMALL_FACT)

    def add(self, theorem: Theorem | None, age: int, background: bool = False) -> None:
        if theorem and theorem.claim not in self.facts:
            for part in parts_of(without_empty_premise(theorem)):
                self.facts[part.claim] = part
                self.notice(part.claim, age, background)

    def add_all(self, theorems: Iterable[Theorem | None], age: int) -> None:
        for theorem in theorems:
            self.add(theorem, age)

    def gather(self, largest: int, age: int = 1) -> None:
        """Brings in the facts in scope that speak of the terms at hand."""
        for _ in range(2):
            for formula, theorem in self.context.facts.items():
                if formula in self.facts:
                    continue
                found = unknowns(formula)
                shared = sum(self.age.get(each, 9) <= 1 for each in found)
                placed = formula.op == "member" and self.age.get(formula.args[1], 9) <= 1
                if placed or (shared and (shared == len(found) or size(formula) <= largest)):
                    self.add(theorem, age, background=not (self.wide and largest))

    @property
    def heads(self) -> list[str]:
        return list(self._arrivals)

    def changed_heads(self) -> set[str]:
        """Those of the young terms that have come, or have grown younger, since the last call."""
        changed, self._changed = self._changed, set()
        return changed

    def atoms(self) -> list[Term]:
        """The terms of all the facts, outside binders."""
        return list(dict.fromkeys(part for fact in self.everything() for part in surface(fact.claim)))

    def in_front(self, term: Term) -> bool:
        return term in self.indexed

    def young(self, age: int, *ops: str) -> list[Term]:
        found = [each for op in ops for each in self._arrivals.get(op, ()) if self.age[each[1]] <= age]
        return [term for _, term in (sorted(found) if len(ops) > 1 else found)]

    def notice(self, formula: Term, age: int, background: bool = False) -> None:
        """Terms of the background, which nobody cited, suggest no instances."""
        self._has_products |= age <= 2 and is_nonlinear(formula)
        ages, in_front = self.age, age <= self.reach and not background
        for term in visible(formula) if age == 0 else surface(formula):
            if term not in ages:
                self._arrivals[label(term)].append((len(ages), term))
            if age < ages.get(term, age + 1):
                ages[term] = age
                if age <= self.reach + 1:
                    self._changed.add(label(term))
            if in_front and term not in self.indexed:
                self._enter(term)
        self.instances.notice(formula, age)

    def _enter(self, term: Term) -> None:
        # The body of a `forall` suggests nothing until it is instantiated.
        hidden = term.op == "lam" and term.type.args[1].kind == "Bool"
        for part in subterms(term) if term.op == "lam" and not (hidden and self.age[term]) else [term]:
            if part not in self.indexed:
                self.indexed.add(part)
                self.index[part.op].append(part)

    def widen(self, everything: bool) -> None:
        """Brings in the latest facts, or every fact that shares a term with the problem, and the rarer laws."""
        self.reach, self.wide, self._changed = 2, True, set(self._arrivals)
        for term in [term for term, age in self.age.items() if age <= 1 and (everything or term.op in BINDERS)]:
            self._enter(term)
        for theorem in list(self.context.facts.values())[-2 if everything else -1 :]:
            self.add(theorem, 1)
        self.gather(10_000 if everything else SMALL_FACT)
        self.saturate()
        self.equate_sides()

    def saturate(self) -> None:
        for _ in self.growing():
            pass

    def growing(self) -> Iterator[None]:
        """Saturates, and pauses whenever it has grown enough for another try to cost little beside those to come."""
        tried_with = len(self.context.facts)
        for _ in range(6):
            before = len(self.facts)
            self.context.spend(before // 40)
            self._on_new_terms()
            self.forward.fire()
            self.doors.fire()
            self.instances.fire()
            self.gather(0)
            if len(self.facts) == before:
                return
            if len(self.facts) > max(2 * tried_with, WORTH_A_TRY):
                tried_with = len(self.facts)
                yield

    def _on_new_terms(self) -> None:
        """What logic itself says of a term, apart from any rule."""
        defined = [head for head in self._arrivals if head.startswith("defined ")]
        for term in self.young(
            self.reach + 1, "finite", "eq", "ite", "forall", "sum", "prod", "max", "floor", *defined
        ):
            age, args, context = self.age[term], term.args, self.context
            is_rare = term.op == "defined" and (_is_unwieldy(term) or is_summability(term))
            if term in self._seen or (is_rare and term.variables and (age or not self.wide)):
                continue
            self._seen.add(term)
            if is_integration(term) and not any(map(opens_integrals, (*self._goals, *context.facts))):
                continue
            if term.op not in ("finite", "eq", "ite") and self.doors.compute(term):
                self.computed.add(term)
            elif term.op == "defined":
                self.add(rules.unfold(term, term.data), age + is_rare, background=not self.in_front(term))
            elif term.op == "finite":
                context = context.without_references()
                self.add((context if age <= 1 else context.by_form_alone()).prove(term), age + 1)
            elif term.op == "ite" and term.type.args and age <= 1:
                self.notice(disjunction(equal(term, branch) for branch in args[1:]), age)
            elif term.op == "eq" and "empty" in (args[0].op, args[1].op):
                domain = args[args[0].op == "empty"]
                for point in witnesses.members(domain, context):
                    self.add(context.laws.instance("not_empty", domain, point), age + (point.op == "mul"))
            elif term.op == "forall" and self.instances.is_usable(term):
                self.add_all((rules.specialise(term, value) for value in witnesses.bounds(term, context)), age)

    def equate_sides(self) -> bool:
        before = len(self.facts)
        self.doors.equate_sides()
        self.saturate()
        return len(self.facts) > before

    def everything(self) -> list[Theorem]:
        return list({**self.context.facts, **self.facts}.values())

    def is_nonlinear(self) -> bool:
        return self._has_products

    def _for_products(self) -> dict[Term, Theorem]:
        """Without the substitutions, which non-linear arithmetic makes itself, or the facts that nothing led to."""
        quantified = {formula: fact for formula, fact in self.context.facts.items() if quantifiers.universals(formula)}
        return quantified | {formula: fact for formula, fact in self.facts.items() if formula not in self.substitutions}

    def _bearing_on(self, goals: Sequence[Term]) -> list[Theorem]:
        wanted = frozenset().union(*map(unknowns, [*goals, *self.context.focus])) | self.indexed

        def bears(formula: Term) -> bool:
            found = unknowns(formula)
            return self.wide or found <= wanted or any(each.args and each in wanted for each in found)

        return [fact for formula, fact in self._for_products().items() if not is_nonlinear(formula) or bears(formula)]

    def attempts(self, goal: Term) -> Iterator[Theorem | None]:
        if len(self.facts) != self._attempted_with:
            yield self.solve(goal, ["linear"])
            yield self.solve_near(goal, 0, 1)
            yield self.solve(goal, ["nonlinear"])
            self._attempted_with = len(self.facts)

    def solve(self, goal: Term, modes: Sequence[str] = ("linear", "nonlinear"), scale: int = 1) -> Theorem | None:
        if self.is_nonlinear() and "linear" in modes:
            substitute_equations(self, [goal, *self.merged])
        for mode in modes:
            if mode == "linear":
                answer = self.context.ask(self.everything(), goal)
            elif self.is_nonlinear():
                answer = self.context.ask(self._bearing_on([goal]), goal, mode, scale)
            else:
                break
            if isinstance(answer, Theorem):
                return answer
            if isinstance(answer, Gap) and mode == "nonlinear":
                break
        return None

    def solve_near(self, goal: Term, age: int, scale: int) -> Theorem | None:
        """Non-linear arithmetic drowns in unknowns, so this keeps only the facts about the youngest terms."""
        near = [
            fact
            for formula, fact in self._for_products().items()
            if all(self.age.get(each, 9) <= age for each in unknowns(formula) if is_number(each.type))
        ]
        claims = [fact.claim for fact in near]
        key = (scale, *claims)
        if key in self._asked or not any(map(is_nonlinear, [goal, *claims])):
            return None
        self._asked.add(key)
        answer = self.context.ask(near, goal, "algebraic", scale)
        return answer if isinstance(answer, Theorem) else None

    def implied(self, candidates: Sequence[Term], nonlinear: bool = False) -> dict[Term, Theorem]:
        """Those candidates that follow."""
        found: dict[Term, Theorem] = {}
        nonlinear = (nonlinear and self.is_nonlinear()) or any(map(is_nonlinear, candidates))
        if nonlinear:
            substitute_equations(self, list(candidates))
        for mode in ("linear", "nonlinear") if nonlinear else ("linear",):
            facts = self.everything() if mode == "linear" else self._bearing_on(candidates)
            open_ = [each for each in dict.fromkeys(candidates) if each not in found]
            if mode == "linear" or len(facts) <= MOST_NONLINEAR:
                found |= survivors(facts, open_, mode, self.context)
        return {formula: self.context.tidied(theorem) for formula, theorem in found.items()}
