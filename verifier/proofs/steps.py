"""Proving the obligations of one line, and keeping the record of it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import cast

from msgspec import Struct, field
from msgspec.structs import replace

from verifier.automation.algebra import conjuncts, is_certainty
from verifier.automation.context import Context, Exhausted, Level, Search, parts_of
from verifier.automation.scheduler import broadening
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import FALSE
from verifier.logic.items import HOLE, Assume, Condition, Given, Induction, Item, Reference, Span
from verifier.logic.terms import Term, subterms
from verifier.logic.types import Type
from verifier.printing.printer import show_term
from verifier.proofs.outcome import Obligation, ProofState, StepOutcome
from verifier.proofs.relevance import canonical, connected, holds_outright
from verifier.proofs.specialising import at_values

BUDGET = 3000  # for one obligation, in small z3 queries
_TRIAL_BUDGET = 200  # for work that can only improve a message
GIVEN_UP = 10**9  # the work that a referee is told of, when an obligation has failed
_LONG_PROOF, _LATEST = 60, 10  # facts in scope
_CITING = ("have", "calc", "obtain", "suffices", "qed", "case", "base", "step")  # the lines that can give reasons
_STRICT = "; in strict mode a step must cite the facts that it uses"


class Fact(Struct, frozen=True):
    """A formula in scope. The search supposes it; its proof, if it has one, is joined in when its block ends."""

    formula: Term
    derived: bool
    source: object = None  # the step that a reference to it names
    silent: bool = False  # a side condition, which nobody would call the previous step
    stated: bool = False  # a hypothesis of the item
    free: bool = False  # even a strict step may use it without citing it

    @property
    def is_named(self) -> bool:
        return isinstance(self.source, Induction) or bool(getattr(self.source, "name", None))


class KnownFacts(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    depth: int = 0
    strict: bool = False
    caveat: str | None = None  # what a witness meets here, if that is not every hypothesis

    def plus(self, *facts: Fact) -> KnownFacts:
        return replace(self, facts=(*self.facts, *facts))

    def deeper(self) -> KnownFacts:
        return replace(self, depth=self.depth + 1)

    def recent(self, by: Sequence[Reference]) -> KnownFacts | None:
        """In a long proof: what is supposed, what is cited, and the latest steps."""
        if len(self.facts) < _LONG_PROOF:
            return None
        cited = {each.fact for each in by if each.fact}
        older = [fact for fact in self.facts[:-_LATEST] if not fact.derived or fact.source in cited]
        return replace(self, facts=(*older, *self.facts[-_LATEST:]))

    def related_to(self, claim: Term, by: Sequence[Reference]) -> KnownFacts:
        """Without the facts that share no variable with the claim, however indirectly, unless they are cited."""
        cited = [fact.formula for fact in self.facts if any(fact.source is each.fact for each in by if each.fact)]
        given = [value for each in by for value in each.arguments.values() if isinstance(value, Term)]
        if not claim.variables:
            return self
        kept = connected([part for fact in self.facts for part in conjuncts(fact.formula)], [claim, *cited, *given])
        return replace(self, facts=tuple(fact for fact in self.facts if not kept.isdisjoint(conjuncts(fact.formula))))

    def open_to(self, by: Sequence[Reference], closing: bool) -> KnownFacts:
        """For a strict step: what it cites or cannot cite, and the step before if it has no name or ends a block."""
        last = next((fact for fact in reversed(self.facts) if not fact.silent), None)

        def usable(fact: Fact) -> bool:
            if fact.free or any(fact.source is each.fact for each in by if each.fact):
                return True
            if fact is last and fact.derived and (closing or not fact.is_named):
                return True
            return not (fact.silent or fact.is_named or (fact.derived and fact.source))

        return replace(self, facts=tuple(filter(usable, self.facts)))


class Line(Struct):
    """One line of the report while its obligations are being proved."""

    search: Search
    kind: str
    span: Span
    depth: int
    name: str | None = None
    text: str = ""
    by: Sequence[Reference] = ()
    note: str | None = None
    in_statement: bool = False
    obligations: list[Obligation] = field(default_factory=list)
    engines: set[str] = field(default_factory=set)
    uses: set[Item] = field(default_factory=set)
    states: list[ProofState] = field(default_factory=list)
    problem: str | None = None
    budget: int | None = None  # in place of BUDGET
    reported: bool = True  # if not, it is a guess of the checker's own, which may well fail

    @property
    def hole(self) -> bool:
        return self.kind == HOLE or any(reference.name == HOLE for reference in self.by)

    def fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def prove(
        self, claim: Term, scope: KnownFacts, condition: Condition | None = None, closing: bool = False
    ) -> Theorem:
        """The claim from the facts in scope. If that fails, the claim is merely supposed, and can certify nothing."""
        self.search.budget, self.search.unmet = BUDGET if self.budget is None else self.budget, {}
        if self.problem and (condition or not self._lacks_only_conditions()):  # it is open whatever comes of this
            self.search.budget = min(self.search.budget, _TRIAL_BUDGET)
        exhausted = False
        strict = scope.strict and not condition and self.kind in _CITING
        assumptions = tuple(fact.formula for fact in scope.facts if not fact.derived)
        earlier = tuple(fact.formula for fact in scope.facts if fact.derived and not fact.silent)
        named = [each.fact for each in self.by if each.fact]
        cited = tuple(fact.formula for fact in scope.facts if fact.source in named) if named else ()
        duty = Obligation(
            claim, assumptions, earlier, False, condition, caveat=scope.caveat, cited=cited, facts=scope.facts
        )
        try:
            usable = scope.open_to(self.by, closing) if strict else scope
            with self.search.attempting(duty):
                wanted = self.search.budget and (condition or not self.hole)
                theorem = self._searched(claim, usable, bool(condition), closing) if wanted else None
        except Exhausted:
            theorem, exhausted = None, True
        retry = partial(self._retry, claim, scope, condition, closing) if self.kind in _CITING else None
        used = theorem.hypotheses if theorem else frozenset()
        self.obligations.append(replace(duty, proved=theorem is not None, retry=retry, used=used))
        if theorem is None:
            if self.search.referee and self.reported:  # it may settle the verdict, and spare the other steps
                self.search.referee.hopeless(duty, GIVEN_UP)
            missing = self._missing(claim, usable, closing) if self.reported and not self.problem else {}
            self.fail(self._explanation(claim, condition, exhausted, missing) + (_STRICT if strict else ""))
            return rules.assume(claim)
        self.engines |= theorem.engines
        self.uses |= theorem.uses
        return theorem

    def _lacks_only_conditions(self) -> bool:
        """If so, the author still wants to know whether the step itself holds."""
        unproved = [duty for duty in self.obligations if not duty.proved]
        return bool(unproved) and all(duty.condition for duty in unproved) and not self.hole

    def _searched(self, claim: Term, scope: KnownFacts, is_condition: bool, closing: bool) -> Theorem | None:
        if is_condition and holds_outright(claim) and (theorem := Context(self.search).prove(claim)):
            return theorem
        if recent := scope.recent(self.by):  # or the time for a proof would grow with the square of its length
            context = self._context(recent, closing)
            with context.limited(_TRIAL_BUDGET):
                if theorem := context.prove(claim, Level.BINDERS):
                    return theorem
        related = scope.related_to(claim, self.by)
        context = self._context(related, closing)
        if is_condition and context.references:  # what the step cites is seldom meant for its side conditions
            with context.limited(_TRIAL_BUDGET):
                if theorem := context.without_references().prove(claim, Level.BINDERS):
                    return theorem
        if len(related.facts) == len(scope.facts) and not context.references:
            return broadening(claim, context)
        with context.limited(self.search.budget * 7 // 8):
            if theorem := broadening(claim, context):
                return theorem
        # What was cited may have led the search astray, and the other facts may contradict each other.
        return self._context(scope, closing).without_references().prove(claim, Level.BINDERS)

    def _retry(
        self, claim: Term, scope: KnownFacts, condition: Condition | None, closing: bool, cited: Reference, budget: int
    ) -> bool:
        search = Search(self.search.laws, self.search.prover)
        trial = Line(search, self.kind, self.span, self.depth, by=(*self.by, cited), budget=budget)
        with contextlib.closing(search.answers):
            return cited.item in trial.prove(claim, scope, condition, closing).uses

    def refute(self, scope: KnownFacts) -> Theorem:
        """`false`, with every fact in scope as good as cited."""
        return self.prove(
            FALSE, replace(scope, facts=tuple(replace(f, source=scope) for f in scope.facts)), closing=True
        )

    def _context(self, scope: KnownFacts, closing: bool) -> Context:
        ordered = sorted(scope.facts, key=lambda fact: (not fact.silent, not fact.stated))
        theorems = [part for fact in ordered if not fact.stated for part in parts_of(rules.assume(fact.formula))]
        stated = [part for fact in ordered if fact.stated for part in parts_of(rules.assume(fact.formula))]
        stated.sort(key=lambda each: canonical(each.claim))
        quiet = sum(len(list(conjuncts(fact.formula))) for fact in ordered if fact.silent)
        context = Context(self.search).knowing([*theorems[:quiet], *stated, *theorems[quiet:]])
        named = [reference.fact for reference in self.by if reference.fact and not reference.arguments]
        focus = [fact for fact in ordered if any(fact.source is each for each in named)]
        if closing and ordered:
            last = ordered[-1]
            focus += [fact for fact in ordered if fact is last or (last.source and fact.source is last.source)]
            focus += [fact for fact in ordered if last.stated and fact.stated and isinstance(fact.source, Assume)]
        wanted = {part for fact in focus for part in conjuncts(fact.formula)}
        references = tuple(each for each in self.by if each.item)
        context = context.changed(focus=tuple(each for each in context.facts if each in wanted), references=references)
        for cited in (each for each in self.by if each.fact and each.arguments):
            values = {cited.namesakes[name]: value for name, value in cited.arguments.items()}
            facts = [rules.assume(fact.formula) for fact in ordered if fact.source is cited.fact]
            bound = cast(list[Term], list(cited.namesakes.values()))
            found = [at_values(fact, bound, cast(dict[Term, Term | Type], values), context) for fact in facts]
            context = context.knowing(found, in_focus=True)
        return context.changed(supposed=())

    def _missing(self, claim: Term, scope: KnownFacts, closing: bool) -> dict[str, Term]:
        """The open hypothesis of each cited result whose conclusion would have done, or that the author filled in."""
        missing = {}
        for name, (hypothesis, conclusion) in dict(self.search.unmet).items():
            others = tuple(each for each in self.by if each.item and each.name != name)
            self.search.budget = _TRIAL_BUDGET
            with contextlib.suppress(Exhausted):
                is_meant = any(each.arguments and _fills_in(each) for each in self.by if each.name == name)
                granted = self._context(scope, closing).changed(references=others).supposing(conclusion)
                if is_meant or granted.prove(claim, Level.BINDERS):
                    missing[name] = hypothesis
        return missing

    def _explanation(self, claim: Term, condition: Condition | None, exhausted: bool, missing: dict[str, Term]) -> str:
        text = (
            f"could not show {show_term(claim, self.span)}"
            if condition
            else "this was not shown to follow from what is in scope"
        )
        for name, hypothesis in missing.items():
            text += f"; {name} needs {show_term(hypothesis, self.span)}"
        return text + (
            "; the search reached its limit" if exhausted else "; tried algebra, the laws and the cited results"
        )

    def define(self, conditions: Iterable[Condition], scope: KnownFacts) -> tuple[KnownFacts, list[Theorem]]:
        """Proves the conditions in order. Each is in scope for the next."""
        theorems = []
        for condition in conditions:
            theorem = self.prove(condition.term, scope, condition)
            theorems.append(theorem)
            is_wanted = _worth_keeping(condition.term) or not self.obligations[-1].proved
            if is_wanted and all(fact.formula is not condition.term for fact in scope.facts):
                scope = scope.plus(Fact(condition.term, derived=True, silent=True, free=True))
        return scope, theorems

    def check_references(self, scope: KnownFacts) -> None:
        if self.hole:
            self.fail("this is left to do")
        for reference in self.by:
            if reference.fact is None and reference.item is None:
                self.fail(f"cites {reference.name}, which is this item or a later one")
            self.define(reference.conditions, scope)

    def outcome(self) -> StepOutcome:
        reasons = tuple(reference.name for reference in self.by)
        described = self.kind, self.span, self.depth, self.name, self.text, reasons, self.note, self.in_statement
        found = tuple(self.obligations), tuple(sorted(self.engines)), self.problem, self.hole, frozenset(self.uses)
        return StepOutcome(*described, *found, by=tuple(self.by), states=tuple(self.states))


def _fills_in(reference: Reference) -> bool:
    """Whether it names a value for every given, or has a namesake for it."""
    header = reference.item.header if reference.item else ()
    givens = {each.name for each in header if isinstance(each, Given)}
    return givens <= {*reference.arguments, *reference.namesakes}


def _worth_keeping(condition: Term) -> bool:
    """Finiteness under a binder, and almost-sure conditions, are cheaper to prove again than to carry along."""
    core, certain = condition, False
    while core.op in ("forall", "implies", "lam") or is_certainty(core):
        certain |= core.op == "eq"
        core = core.args[0].args[1].args[0].args[0] if core.op == "eq" else core.args[-1]
    return (
        core is condition
        or core.op == "integrable"
        or not (certain or any(p.op in ("finite", "empty") for p in subterms(core)))
    )


def cut(theorem: Theorem, lemmas: Sequence[Theorem]) -> Theorem:
    """Replaces hypotheses by their proofs. A later lemma may rest on an earlier one."""
    for lemma in reversed(lemmas):
        if lemma.claim in theorem.hypotheses:
            theorem = rules.modus_ponens(rules.discharge(lemma.claim, theorem), lemma)
    return theorem
