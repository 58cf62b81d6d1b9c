"""A quantifier-free problem for z3, grown from a goal by instantiating facts and laws at the terms that occur."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from verifier.automation import quantifiers, witnesses
from verifier.automation.algebra import (
    BINDERS,
    CONDITIONING,
    CONVEX,
    DIFFERENTIABLE,
    GRADIENT,
    fingerprint,
    is_comparison,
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
from verifier.automation.context import POINT, WITNESS, Context, parts_of
from verifier.automation.doors import Doors
from verifier.automation.laws import without_empty_premise
from verifier.automation.rules.forward import Forward
from verifier.automation.sieve import survivors
from verifier.automation.substitution import substitute_equations
from verifier.automation.vectors.shapes import OPERATIONS
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.kernel.z3_door import Gap
from verifier.logic.forms import ONE, ZERO, apply, disjunction, equal, forall, negation, universe
from verifier.logic.terms import Term, make, number, subterms, unfolded, variable
from verifier.logic.types import BOOL, INT, fits, is_number

SMALL_FACT = 24  # nodes
MOST_INSTANCES = 80
MOST_NONLINEAR = 130  # facts; with more, z3 spends its effort on taking them in
WORTH_A_TRY = 40  # facts
AGGREGATES = (*BINDERS, "max", "sup")


def _is_made_up(var: Term) -> bool:
    return WITNESS in var.data or POINT in var.data


def _is_side_condition(goal: Term) -> bool:
    """A sign, or a property such as finiteness. What a step cites is seldom meant for those."""
    claim = goal.args[0] if goal.op == "not" else goal
    is_sign = is_comparison(claim) and ZERO in claim.args and all(side.op != "add" for side in claim.args)
    return is_sign or claim.op in ("finite", "integrable")


def _distinct(values: Iterable[Term]) -> list[Term]:
    """The first of those that are equal as polynomials."""
    first: dict[int, Term] = {}
    for value in values:
        first.setdefault(fingerprint(value), value)
    return list(first.values())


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
        self._indexed: set[Term] = set()
        self._usable: dict[Term, bool] = {}  # universal -> whether the goal or a citation holds it
        self._within_cited = set(context.focus)
        self._born: dict[Term, int] = {}  # inner universal -> the age of the instance that brought it
        self._suggested: dict[Term, int] = {}  # value -> the age of the term that it was solved from
        self._last_tried: dict[Term, object] = {}  # universal -> how far the problem had grown
        self._instances: set[tuple[Term, int]] = set()
        self._stated: set[Term] = set()  # equations that facts conclude, so that what they mean need not be shown
        self._at_issue = {part for goal in goals for part in surface(goal)}
        self._witnessed: set[Term] = set()
        self._changed: set[str] = set()
        self._seen: set[Term] = set()
        self.computed: set[Term] = set()  # terms whose exact value is stated, and which need no rule
        self.forward, self.doors = Forward(self), Doors(self)
        for goal in goals:
            self.notice(negation(goal), 0)
            if both_ways:
                self.notice(goal, 0)
        newest = context.points[-1].data if context.inside else None
        for formula in context.focus:
            self.add(context.facts[formula], 0 if newest is None or newest in formula.variables else 1)
            self.cited |= dict.fromkeys(quantifiers.concluded(formula))
        for formula in context.facts:
            self._quantified(formula, 1)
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

    def points_of(self, function: Term) -> list[Term]:
        """The values at which the applications in a function's body occur, and the witnesses of its type."""
        point = variable("x#of", function.type.args[0])
        value = apply(function, point)
        universal = forall(point, universe(point.type), equal(value, ZERO if is_number(value.type) else value))
        unknown, applications, arithmetic = quantifiers.triggers(universal)
        tests = [pattern for pattern in arithmetic if pattern.op == "eq" and ZERO not in pattern.args[1:]]
        points = [
            *quantifiers.named_values(unknown, tests),
            *quantifiers.matching_values(unknown, applications, self.index),
            *(var for var in self.young(1, "var") if WITNESS in var.data and fits(var.type, unknown.type)),
        ]
        return self.context.foremost(_distinct(points), 3)

    def in_front(self, term: Term) -> bool:
        return term in self._indexed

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
            if in_front and term not in self._indexed:
                self._enter(term)
        self._quantified(formula, age)

    def _enter(self, term: Term) -> None:
        # The body of a `forall` suggests nothing until it is instantiated.
        hidden = term.op == "lam" and term.type.args[1].kind == "Bool"
        for part in subterms(term) if term.op == "lam" and not (hidden and self.age[term]) else [term]:
            if part not in self._indexed:
                self._indexed.add(part)
                self.index[part.op].append(part)

    def _quantified(self, formula: Term, age: int) -> None:
        self._stated.update(quantifiers.stated_equations(formula))
        is_known = formula.op == "eq" and formula.args[0] in self._stated and formula.args[0] not in self._at_issue
        for universal, usable in quantifiers.universals(formula.args[1] if is_known else formula):
            if usable:
                self._usable[universal] = self._usable.get(universal, False) or age == 0
            elif universal not in self._witnessed and age <= self.reach + 1:
                self._witnessed.add(universal)
                body = universal.args[1]
                witness = variable(f"x{WITNESS}{universal.rank:x}", body.type.args[0])
                hypothesis = rules.hardest_case(universal, witness)
                self.context.search.witnesses[hypothesis] = (universal, witness)
                self.facts[hypothesis] = rules.assume(hypothesis)
                self.notice(negation(hypothesis.args[0]), age)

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
            done: set[Term] = set()
            while waiting := [universal for universal in self._usable if universal not in done]:
                done.update(waiting)
                for universal in sorted(waiting, key=lambda each: not self._usable[each]):
                    self._instantiate(universal)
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
            elif term.op == "forall" and term in self._usable:
                self.add_all((rules.specialise(term, value) for value in witnesses.bounds(term, context)), age)

    def _instantiate(self, universal: Term) -> None:
        wanted = self._usable[universal]
        if not (self._is_cited(universal) or self.wide) and self._can_wait(universal):
            return
        state = wanted, self.wide, len(self._indexed), len(self.age) if wanted else 0
        room = MOST_INSTANCES * self.reach * self.context.search.breadth
        self.context.search.passed_over |= len(self._instances) >= room
        if len(self._instances) >= room or self._last_tried.get(universal) == state:
            return
        self._last_tried[universal] = state
        for value in self.context.foremost(self._values(universal, wanted), 8):
            if (universal, fingerprint(value)) not in self._instances and len(self._instances) < room:
                self._instances.add((universal, fingerprint(value)))
                theorem = rules.specialise(universal, value)
                self.facts[theorem.claim] = theorem
                instance = theorem.claim.args[1]
                derived = bool(value.args) or (value.op == "var" and WITNESS in value.data)
                age = self.age.get(value, self._suggested.get(value, 0) if wanted else 1) + 1 if derived else 1
                age = max(age, self._born.get(universal, 0))  # or an inner variable would make its terms young again
                self.notice(instance, age, not wanted)
                if self._is_cited(universal):
                    self.cited |= dict.fromkeys(quantifiers.concluded(instance))
                for inner, usable in quantifiers.universals(instance):
                    self._born.setdefault(inner, age)
                    if self._is_cited(universal):
                        self._within_cited.add(inner)
                    if usable and wanted:
                        self._usable[inner] = True

    def _values(self, universal: Term, wanted: bool) -> list[Term]:
        unknown, applications, arithmetic = quantifiers.triggers(universal)
        likeliest: list[Term] = []
        if quantifiers.is_over_vectors(universal):
            is_meant = self._is_cited(universal) and not all(map(_is_side_condition, self._goals))
            likeliest = _distinct(quantifiers.function_values(universal, self.index, is_meant or self.wide))
            if not self.wide and (likeliest or not is_meant):
                return likeliest
        suggested = quantifiers.matching_values(unknown, applications, self.index)
        for value, term in suggested.items():
            self._suggested.setdefault(value, self.age.get(term, 0))
        values = sorted(suggested, key=lambda value: self.age.get(value, 1))
        if wanted and not values:
            values += quantifiers.matching_values(unknown, applications, self._in_scope)
        matched = bool(values)
        variables = [var for var in self.index["var"] if fits(var.type, unknown.type)]
        if wanted:
            values += quantifiers.named_values(unknown, [each for each in arithmetic if each.op == "eq"])
        if not is_number(unknown.type):
            if wanted or self.wide or not applications:
                values += [*variables, *quantifiers.named_values(unknown, arithmetic)]
            if wanted and unknown.type.kind == "Set" and not matched:
                values += [make(op, of=unknown.type.args[0]) for op in ("universe", "empty")]
            if wanted and not values:
                values += [term for term in self.age if self.age[term] == 0 and fits(term.type, unknown.type)]
                values = values or [make("default", of=unknown.type)]
        elif not matched and (wanted or self.wide):
            values += filter(_is_made_up, variables)
            if self.wide or not values:
                values += quantifiers.matching_values(unknown, arithmetic, self.index)
                values += quantifiers.named_values(unknown, arithmetic)
                values += quantifiers.named_values(unknown, arithmetic, is_open=True) if self.wide else ()
            if self.wide or (not values and unknown.type is INT):
                values += [*variables, ZERO, ONE, *(map(number, (-1, 2)) if self.wide and wanted else ())]
        elif wanted and unknown.type is INT:
            values += filter(_is_made_up, variables)
        return _distinct([*likeliest, *values])

    def _is_cited(self, universal: Term) -> bool:
        """Under a binder, a cited fact is no longer as young as the goal."""
        return self._usable[universal] or universal in self._within_cited

    @property
    def has_waiting_facts(self) -> bool:
        return any(quantifiers.is_update(each) for each in self._usable if not self._is_cited(each))

    def _can_wait(self, universal: Term) -> bool:
        """Whether an uncited fact is so seldom needed, and so costly, that it is left until the problem is widened."""
        if quantifiers.is_outside_domain(universal):
            return not any(each.op == "not" for each in self.context.focus)
        return quantifiers.equates_functions(universal)

    @cached_property
    def _in_scope(self) -> dict[str, list[Term]]:
        """The terms of all the facts by operator, latest first."""
        index: dict[str, list[Term]] = defaultdict(list)
        for term in dict.fromkeys(part for formula in reversed(list(self.context.facts)) for part in surface(formula)):
            index[term.op].append(term)
        return index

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
        wanted = frozenset().union(*map(unknowns, [*goals, *self.context.focus])) | self._indexed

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
