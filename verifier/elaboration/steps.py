"""The steps of a proof. This is not trusted: the kernel checks whatever a step is read as."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from lark import Token
from msgspec import Struct

from verifier.elaboration import binders, sorts, statements
from verifier.elaboration.almost_sure import almost_surely, claim
from verifier.elaboration.citations import Citable, Fact, reference
from verifier.elaboration.relations import alike_in, relate
from verifier.elaboration.scope import Scope, Value
from verifier.logic import forms, types
from verifier.logic.items import (
    Assume,
    Binding,
    Calc,
    Case,
    Fix,
    Formula,
    Have,
    Induction,
    Let,
    Obtain,
    Proof,
    Reference,
    Step,
    Suffices,
    Todo,
    Use,
)
from verifier.logic.space import certain_event, is_random
from verifier.logic.terms import Term, unfolded
from verifier.printing.printer import show
from verifier.syntax.parser import Link, Node, Reason, string
from verifier.syntax.tree import LEVELS, RELATION, Expr

# What a calc proves: the first row that has all of its relations.
_CONCLUSIONS = (
    ("=", {"="}),
    ("<=", {"=", "<="}),
    ("<", {"=", "<=", "<"}),
    (">=", {"=", ">="}),
    (">", {"=", ">=", ">"}),
    ("subset", {"=", "subset"}),
    ("iff", {"iff"}),
    ("implies", {"iff", "implies"}),
)


class StepReader(Struct):
    scope: Scope
    facts: dict[str, Fact]
    citable: Citable
    awaited: list[types.Type]  # of the goal's quantifiers that are still closed, to type what `use` offers
    goal: Term | None = None  # roughly, to refuse a `suppose` that its author means at one outcome

    def inner(self) -> StepReader:
        return StepReader(self.scope.inner(), dict(self.facts), self.citable, list(self.awaited), self.goal)

    def formula(self, expr: Expr) -> Formula:
        return statements.formula(self.scope, expr)

    def case(self, test: Expr) -> Formula:
        if self.scope.has_space and is_random(replace(self.scope.inner(), phrases=[]).statement(test)):
            advice = f"prove `{show(test)} implies ...` with `have`, and likewise for the other cases"
            raise self.scope.error(test, f"a case cannot depend on a random value; {advice}")
        return self.formula(test)

    def references(self, reason: Reason) -> tuple[Reference, ...]:
        read = (reference(self.scope, self.facts, self.citable, node) for node in reason.references)
        return tuple(each for each in read if each)

    def proof(self, node: Node, goal: Term) -> Proof:
        steps, branching, qed, reason = node.children
        block = self.inner()
        block.awaited, block.goal = _quantified(goal), goal
        done = tuple(block.steps(steps))
        branches: tuple[Case, ...] | Induction | None = None
        if branching and branching.data == "cases":
            cases = [case.children for case in branching.children]
            branches = tuple(Case(block.case(test), tuple(block.inner().steps(body))) for test, body in cases)
        elif branching:
            branches = block.induction(*branching.children)
            block.facts["ih"] = branches
        return Proof(done, branches, self.scope.source.span(qed), block.references(reason), reason.note)

    def steps(self, nodes: list[Node]) -> list[Step]:
        return [self.step(node) for node in nodes]

    def step(self, node: Node) -> Step:
        step: Step = getattr(self, node.data)(*node.children)
        if isinstance(step, Assume | Have | Calc | Obtain) and step.name:
            self.facts[step.name] = step
        return step

    def let(self, *parts: Any) -> Let:
        return statements.let(self.scope, *parts)

    def suppose(self, label: Token | None, expr: Expr, note: Token | None) -> Assume:
        step = statements.assume(self.scope, label, expr, note)
        goal = _opened(self.goal or forms.TRUE)
        if certain_event(goal) and any(each.kind == "surely" for each in step.formula.phrases):
            advice = f"write `{show(expr)} implies ...` in each step"
            raise self.scope.error(expr, f"this would suppose it almost surely, and not at one outcome; {advice}")
        self.goal = goal.args[1] if goal.op == "implies" else None
        return step

    def have(self, label: Token | None, expr: Expr, reason: Reason, proof: Node | None) -> Have:
        formula = self.formula(expr)
        by = self.references(reason)
        return Have(_name(label), formula, by, reason.note, self.proof(proof, formula.term) if proof else None)

    def suffices(self, _keyword: Token, expr: Expr, reason: Reason) -> Suffices:
        formula = self.formula(expr)
        self.awaited, self.goal = _quantified(formula.term), formula.term
        return Suffices(None, formula, self.references(reason), reason.note, None)

    def calc(self, label: Token | None, first: Expr, links: list[Link]) -> Calc:
        used: set[str] = set()
        for link in links:
            used.add(link.relation.text)
            overall = next((relation for relation, allowed in _CONCLUSIONS if used <= allowed), "")
            if not overall:
                problem = "the links of a calc must not point both ways"
                if not any(link.relation.text in allowed for _, allowed in _CONCLUSIONS):
                    problem = "a link of a calc is one of = <= < >= > subset iff implies"
                raise self.scope.error(link.relation, problem)
        exprs = [first, *(link.right for link in links)]
        scopes = [self.scope.inner() for _ in links]
        values = alike_in([scopes[0], *scopes], exprs)

        def relation(scope: Scope, word: str, left: int, right: int, start: int) -> Formula:
            kind = "chain" if LEVELS[word] == RELATION else "infix"
            expr = Expr(kind, word, (exprs[left], exprs[right]), start, exprs[right].end_pos)
            term = relate(scope, word, values[left], values[right], expr)
            return scope.formula(almost_surely(scope, term, expr), expr)

        haves = []
        for index, (link, scope) in enumerate(zip(links, scopes, strict=True)):
            formula = relation(scope, link.relation.text, index, index + 1, link.relation.start_pos)
            haves.append(Have(None, formula, self.references(link.reason), link.reason.note, None))
        return Calc(_name(label), tuple(haves), relation(self.scope.inner(), overall, 0, len(links), first.start_pos))

    def todo(self, keyword: Token, note: Token | None) -> Todo:
        return Todo(self.scope.source.span(keyword), string(note))

    def _fixed(self, ranges: list[binders.Range]) -> list[binders.Range]:
        for each in (each for each in ranges if is_random(each.domain)):
            advice = "state the step for all its members at once, with forall or exists"
            raise self.scope.error(each.written, f"{show(each.written)} is a random set; {advice}")
        return ranges

    def _bindings(self, ranges: list[binders.Range]) -> tuple[Binding, ...]:
        return tuple(
            Binding(
                each.variable, replace(self.scope, conditions=list(each.conditions)).formula(each.domain, each.written)
            )
            for each in ranges
        )

    def fix(self, keyword: Token, written: list[Expr]) -> Fix:
        bindings = self._bindings(self._fixed(binders.bind(self.scope, written)))
        del self.awaited[: len(bindings)]
        return Fix(bindings, self.scope.source.span(keyword, written[-1]), ", ".join(map(show, written)))

    def use(self, keyword: Token, exprs: list[Expr]) -> Use:
        formulas = []
        for expr in exprs:
            scope = self.scope.inner()
            wanted = self.awaited.pop(0) if self.awaited else None
            value = scope.value(expr, sorts.sort_of(wanted) if wanted else None)
            formulas.append(
                scope.formula(value.term if wanted and types.fits(value.term.type, wanted) else value.exact, expr)
            )
        return Use(tuple(formulas), self.scope.source.span(keyword, exprs[-1]))

    def obtain(self, keyword: Token, written: list[Expr], label: Token | None, body: Expr, reason: Reason) -> Obtain:
        by = self.references(reason)  # before the witness has a name
        ranges = self._fixed(binders.bind(self.scope, written))
        whole, inner = self.scope.inner(), self.scope.inner()
        term = binders.nest(forms.exists, ranges, claim(inner, body))
        binders.charge_domains(whole, ranges)
        whole.charge(inner.conditions, partial(binders.for_all, ranges))
        expr = Expr("quantifier", "exists", (*written, body), keyword.start_pos or 0, body.end_pos)
        whole.note("form", "", term, expr)
        existence = whole.formula(term, expr)
        return Obtain(_name(label), self._bindings(ranges), existence, by, reason.note)

    def induction(
        self, strong: Token | None, keyword: Token, name: Token, start: Expr | None, *branches: list[Node] | None
    ) -> Induction:
        base, step = branches
        counter = self.scope.names.get(name)
        if not (isinstance(counter, Value) and counter.term.op == "var" and counter.term.type is types.INT):
            raise self.scope.error(name, f"induction needs a given or fixed integer, and {name} is not one")
        scope = self.scope.inner()
        first = scope.formula(scope.expect(start, sorts.INT), start) if start else None
        span = scope.source.span(strong or keyword, name)
        opening = self.inner().steps(base or [])
        induction = Induction(counter.term, first, span, opening, [], strong is not None, base is not None)
        stepping = self.inner()
        stepping.facts["ih"] = induction
        induction.step.extend(stepping.steps(step or []))
        return induction


def _name(label: Token | None) -> str | None:
    return None if label is None else str(label)


def _opened(goal: Term) -> Term:
    """What is left of a goal after `fix`."""
    while goal.op == "forall":
        goal = forms.apply(goal.args[1], forms.fresh(goal.args[1].type.args[0], goal))
    return goal


def _quantified(goal: Term) -> list[types.Type]:
    found = []
    while goal.op in ("forall", "lam", "not", "implies", "defined"):
        if goal.op == "defined":
            goal = unfolded(goal, goal.data)
            continue
        if goal.op == "forall":
            found.append(goal.args[0].type.args[0])
        goal = goal.args[-1]
    return found
