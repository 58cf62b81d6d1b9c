"""The exact value of each line of an item in one small case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import ctx

from report.document import Reading
from verifier.logic import items
from verifier.logic.forms import ONE, ZERO, apply, member, minus, negation, universe
from verifier.logic.items import Binding, Formula, Item, Span
from verifier.logic.space import VERSIONS
from verifier.logic.terms import Term, make, substitute
from verifier.logic.types import INT, REAL, is_number
from verifier.printing.latex import read_expressions
from verifier.printing.printer import Printer
from verifier.printing.wording import shown_name
from verifier.small_cases.cases import SmallCases
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show as show_value
from verifier.small_cases.evaluation.notation import show_number
from verifier.small_cases.evaluation.numbers import PRECISION, Unknown, enclosure, is_rational, rational
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.requirements import conjuncts, types_of, variables_of

STEPS = 1_000_000  # for one line
_INTEGERS = (1, 2, 3, 0, 4, 5, 6, 7, 8, -1, -2)
_REALS = (*(rational(Fraction(n, d)) for n, d in ((1, 2), (1, 4), (3, 4), (-1, 2), (1, 10), (3, 2))), *_INTEGERS)
_LONGEST_VALUE = 60  # characters; a longer set or function says less than `true`
_OUT_OF_REACH = Reading(None, "could not be evaluated")

Values = Mapping[Term, Value]


@dataclass(frozen=True)
class Comparison:
    """A formula such as `a <= b < c`, in the author's order."""

    sides: list[Term]
    texts: list[str]
    relations: list[str]


def comparison(formula: Formula) -> Comparison | None:
    (expr,) = read_expressions(formula.text) or (None,)
    links = list(conjuncts(formula.term))
    if expr is None or expr.kind != "chain" or len(relations := expr.text.split()) != len(links):
        return None
    if any(each.kind == "surely" for each in formula.phrases):
        return None  # its sides differ from outcome to outcome
    expected = {"=": "eq", "<=": "le", ">=": "le", "<": "lt", ">": "lt"}
    if any(expected.get(relation) != link.op for relation, link in zip(relations, links, strict=True)):
        return None
    pairs = [link.args[::-1] if ">" in word else link.args for word, link in zip(relations, links, strict=True)]
    return Comparison([pairs[0][0], *(right for _, right in pairs)], list(map(Printer().show, expr.args)), relations)


def instance_of(item: Item) -> Case | None:
    """The case behind the instance that the report shows."""
    with ctx.workprec(PRECISION):
        return SmallCases(item).instance


def value_of(term: Term, case: Case) -> str | None:
    world = World(case.carriers, case.values, Budget(10 * STEPS), thorough=True)
    with ctx.workprec(PRECISION), world.budget.at_most(10 * STEPS):
        return _shown(world, term)
    return None


def readings(item: Item, case: Case, *, is_counterexample: bool = False) -> dict[Span, Reading]:
    """The value of each line, by the span of its formula.

    A counterexample may lack some givens and fix some local variables, and an induction keeps to its values.
    """
    found: dict[Span, Reading] = {}
    scope = _Scope(case, found, tuple(item.hypotheses), is_counterexample)
    with ctx.workprec(PRECISION):
        for entry in item.header:
            if isinstance(entry, items.Assume):
                scope.read(entry.formula)
            elif isinstance(entry, items.Have):
                scope.after(entry)
        scope.read(item.shows)
        scope.proof(item.proof)
    return found


@dataclass(frozen=True)
class _Scope:
    case: Case
    found: dict[Span, Reading]
    hypotheses: tuple[Term, ...]
    is_counterexample: bool
    bindings: tuple[Binding, ...] = ()
    supposed: tuple[Term, ...] = ()

    def within(self, *supposed: Term, bindings: Sequence[Binding] = ()) -> _Scope:
        return replace(self, bindings=(*self.bindings, *bindings), supposed=(*self.supposed, *supposed))

    def proof(self, proof: items.Proof | None) -> None:
        if proof is None:
            return
        scope = self.steps(proof.steps)
        if isinstance(induction := proof.branches, items.Induction):
            scope.induction(induction)
        for case in proof.branches if isinstance(proof.branches, tuple) else ():
            scope.within(case.formula.term).read(case.formula)
            scope.within(case.formula.term).steps(case.steps)

    def induction(self, induction: items.Induction) -> None:
        """What is known of the variable is known of the start in the base, and of its successor in the step."""
        var, start = induction.variable, induction.start.term if induction.start else ZERO
        if var.op != "var" or var.type is not INT:
            return
        ranges = (member(each.variable, each.domain.term) for each in self.bindings)
        moving = [term for term in (*self.hypotheses, *ranges, *self.supposed) if var.data in term.variables]
        anywhere = Binding(var, Formula(universe(INT), (), induction.span, ""))
        bindings = [anywhere, *(each for each in self.bindings if each.variable is not var)]
        still = tuple(term for term in self.supposed if term not in moving)
        scope = replace(self, bindings=tuple(bindings), supposed=still)
        scope.within(make("eq", var, start), *moving).steps(induction.base)
        at_next = (substitute(term, {var: make("add", var, ONE)}) for term in moving)
        scope.within(make("le", start, var), *at_next).steps(induction.step)

    def steps(self, steps: Sequence[items.Step]) -> _Scope:
        scope = self
        for step in steps:
            scope = scope.after(step)
        return scope

    def after(self, step: items.Step) -> _Scope:
        match step:
            case items.Have():
                self.read(step.formula)
                self.proof(step.proof)
            case items.Calc():
                self.steps(step.links)
            case items.Fix():
                return self.within(bindings=step.bindings)
            case items.Assume():
                self.within(step.formula.term).read(step.formula)
                return self.within(step.formula.term)
            case items.Obtain() if step.bindings[0].variable is not VERSIONS:  # evaluation makes that choice itself
                self.read(step.existence)
                claim = step.existence.term
                for binding in step.bindings:  # `exists` is held as `not forall ... not`
                    denial = apply(claim.args[0].args[1], binding.variable)
                    claim = denial.args[0] if denial.op == "not" else negation(denial)
                return self.within(claim, bindings=step.bindings)
        return self

    def read(self, formula: Formula) -> None:
        """At the first values of the local variables that meet what is supposed of them."""
        budget, reading = Budget(STEPS), _OUT_OF_REACH
        if not self._has_values_for(*self.supposed, *(each.domain.term for each in self.bindings)):
            return
        with budget.at_most(STEPS), suppress(Unknown):
            world = next(self._worlds(self.case.values, self.bindings, budget), None)
            reading = self._reading(formula, world) if world else Reading(None, "not reached at the values tried")
        self.found[formula.span] = reading

    def _has_values_for(self, *terms: Term) -> bool:
        known = {*self.case.values, *(each.variable for each in self.bindings), *self.case.carriers}
        return all(known.issuperset((*variables_of(term), *types_of(term))) for term in terms)

    def _worlds(self, values: Values, unset: Sequence[Binding], budget: Budget) -> Iterator[World]:
        world = World(self.case.carriers, values, budget, thorough=True)
        budget.spend(20)
        if not unset:
            if all(world.decide(world.value(term)) for term in self.supposed):
                yield world
            return
        var, domain = unset[0].variable, unset[0].domain.term
        own = [self.case.values[var]] if var in self.case.values else []
        for value in own if own and self.is_counterexample else [*own, *_candidates(world, var, domain)]:
            extended = {**values, var: value}
            if World(self.case.carriers, extended, budget, thorough=True).truth(member(var, domain), STEPS):
                yield from self._worlds(extended, unset[1:], budget)

    def _reading(self, formula: Formula, world: World) -> Reading:
        local = (binding.variable for binding in self.bindings if binding.variable.data in formula.term.variables)
        at = {shown_name(var.data): _shown(world, var) or "…" for var in local}
        for condition in formula.conditions:
            if self._has_values_for(condition.term) and world.truth(condition.term, STEPS // 20) is False:
                return Reading(None, f"has no meaning: it {condition.fault.replace('may be', 'is')}", None, at, True)
        if not self._has_values_for(formula.term):
            return _OUT_OF_REACH
        holds = world.truth(formula.term, STEPS // 2)
        compared = comparison(formula)
        values = [_shown(world, side) for side in compared.sides] if compared else []
        if compared and all(value and len(value) <= _LONGEST_VALUE for value in values):
            links = zip(compared.relations, values[1:], strict=True)
            text = f"{values[0]}" + "".join(f" {Printer().symbol(relation)} {value}" for relation, value in links)
            return Reading(holds, text, _slack(world, formula.term) if holds else None, at)
        return _OUT_OF_REACH if holds is None else Reading(holds, str(holds).lower(), None, at)


def _candidates(world: World, var: Term, domain: Term) -> Sequence[Value]:
    if var.type in (INT, REAL):
        with suppress(Unknown):
            return world.members(world.value(domain))
        return _INTEGERS if var.type is INT else _REALS
    return world.members(world.value(domain))


def _slack(world: World, relation: Term) -> str | None:
    if relation.op in ("le", "lt") and is_number(relation.args[0].type):
        with suppress(Unknown):
            gap = world.value(minus(relation.args[1], relation.args[0]))
            if is_rational(gap):
                return show_number(gap)
            return None if type(gap) is Expr else "≈" + enclosure(gap).mid().str(3, radius=False)
    return None


def _shown(world: World, term: Term) -> str | None:
    with suppress(Unknown):
        return show_value(world, world.value(term), term.type)
    return None
