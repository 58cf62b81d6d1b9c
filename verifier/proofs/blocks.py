"""The structure of a proof: what each kind of step adds to the scope, and how it turns a theorem back into its goal."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from verifier.automation.algebra import conjuncts, mentions, shifted
from verifier.automation.context import Context, Search
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic import items
from verifier.logic.forms import (
    FALSE,
    ONE,
    ZERO,
    apply,
    conjunction,
    disjunction,
    equal,
    implies,
    member,
    negation,
    universe,
)
from verifier.logic.forms import subset as included
from verifier.logic.items import Span
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.logic.types import INT, fits
from verifier.printing.printer import show_term
from verifier.proofs.outcome import ProofState
from verifier.proofs.steps import BUDGET, Fact, KnownFacts, Line, cut


class Block(Struct):
    """A block being read. `closers` undo its steps in reverse, from a theorem of `goal` to one of the first goal."""

    search: Search
    lines: list[Line]
    scope: KnownFacts
    goal: Term
    closers: list[Callable[[Theorem], Theorem]] = field(default_factory=list)
    budget: int | None = None  # for each obligation, in place of BUDGET

    def line(self, kind: str, span: Span, **described: object) -> Line:
        line = Line(self.search, kind, span, self.scope.depth, budget=self.budget, **described)  # type: ignore[arg-type]
        self.lines.append(line)
        return line

    def inner(self, goal: Term, scope: KnownFacts | None = None) -> Block:
        return Block(self.search, self.lines, (scope or self.scope).deeper(), goal, budget=self.budget)

    def learn(self, theorem: Theorem, source: object = None) -> None:
        self.scope = self.scope.plus(Fact(theorem.claim, derived=True, source=source))
        self.closers.append(lambda result: cut(result, [theorem]))

    def define(self, line: Line, conditions: Sequence[items.Condition]) -> list[Theorem]:
        self.scope, theorems = line.define(conditions, self.scope)
        self.closers.append(lambda result: cut(result, theorems))
        return theorems

    def glue(self, theorems: Sequence[Theorem], claim: Term) -> Theorem:
        """For inferences of pure logic and congruence, between the forms that the kernel and the language use."""
        exact = next((theorem for theorem in theorems if theorem.claim is claim), None)
        self.search.budget = BUDGET
        return exact or Context(self.search).follows(theorems, claim) or rules.assume(claim)

    def run(self, steps: Sequence[items.Step], proof: items.Proof, branches: bool, end: Line | None = None) -> Theorem:
        first_goal = self.goal
        self.lines[-1].states.append(ProofState(None, self.goal, self.scope))
        for step in steps:
            self.step(step)
            self.lines[-1].states.append(ProofState(step, self.goal, self.scope))
        if branches and isinstance(proof.branches, items.Induction):
            theorem = self._induction(proof.branches, proof)
        elif branches and isinstance(proof.branches, tuple):
            theorem = self._cases(proof.branches, proof)
        elif steps and isinstance(steps[-1], items.Todo):  # it stands for the rest of the block
            theorem = rules.assume(self.goal)
        else:
            line = end or self.line("qed", proof.qed, by=proof.by, note=proof.note)
            line.check_references(self.scope)
            theorem = line.prove(self.goal, self.scope, closing=True)
        try:
            for close in reversed(self.closers):
                theorem = close(theorem)
        except Refused:  # a failed step left a supposition about a variable that is local to this block
            return rules.assume(first_goal)
        return theorem

    def step(self, step: items.Step) -> None:
        if isinstance(step, items.Let):
            self.line("let", step.span, name=step.name, text=step.text, note=step.note)
        elif isinstance(step, items.Suffices):
            self._suffices(step)
        elif isinstance(step, items.Have):
            self.learn(self._have(step, "have"), step)
        elif isinstance(step, items.Calc):
            self._calc(step)
        elif isinstance(step, items.Fix):
            line = self.line("fix", step.span, text=step.text)
            for binding in step.bindings:
                self._fix(binding, line)
        elif isinstance(step, items.Assume):
            self._suppose(step)
        elif isinstance(step, items.Use):
            line = self.line("use", step.span, text=", ".join(value.text for value in step.values))
            for value in step.values:
                self._use(value, line)
        elif isinstance(step, items.Todo):
            line = self.line(items.HOLE, step.span, note=step.note)
            line.check_references(self.scope)
            line.prove(self.goal, self.scope)
        else:
            self._obtain(step)

    def _have(self, have: items.Have, kind: str, name: str | None = None) -> Theorem:
        formula = have.formula
        line = self.line(kind, formula.span, name=name or have.name, text=formula.text, by=have.by, note=have.note)
        line.check_references(self.scope)
        self.define(line, formula.conditions)
        if have.proof is None:
            return line.prove(formula.term, self.scope)
        proof = replace(have.proof, by=(*have.proof.by, *have.by))
        return self.inner(formula.term).run(proof.steps, proof, branches=True)

    def _suffices(self, step: items.Suffices) -> None:
        formula = step.formula
        line = self.line("suffices", formula.span, text=formula.text, by=step.by, note=step.note)
        line.check_references(self.scope)
        self.define(line, formula.conditions)
        enough = line.prove(self.goal, self.scope.plus(Fact(formula.term, derived=False)), closing=True)
        self._restate(formula.term, rules.discharge(formula.term, enough))

    def _calc(self, calc: items.Calc) -> None:
        links: list[Theorem] = []
        for link in calc.links:
            self.learn(self._have(link, "calc", None if links else calc.name))
            links.append(rules.assume(link.formula.term))
        # The links stay in scope, behind the relation between the ends.
        recent = {link.claim for link in links}
        quieted = [
            replace(fact, silent=True) if fact.formula in recent and fact.source is None and fact.derived else fact
            for fact in self.scope.facts
        ]
        self.scope = replace(self.scope, facts=tuple(quieted))
        conclusion = calc.conclusion.term
        theorem = self.glue(links, conclusion)
        if conclusion in theorem.hypotheses and conclusion not in recent:
            theorem = self.lines[-1].prove(conclusion, self.scope)
        self.learn(theorem, calc)

    def _restate(self, goal: Term, *reasons: Theorem, after: Callable[[Theorem], Theorem] = lambda each: each) -> None:
        old, self.goal = self.goal, goal
        self.closers.append(lambda theorem: self.glue([after(theorem), *reasons], old))

    def _expose(self) -> None:
        """Unfolds the goal and drops double negations, until its own form shows."""
        while self.goal.op == "defined" or (self.goal.op == "not" and self.goal.args[0].op == "not"):
            if self.goal.op == "not":
                self._restate(self.goal.args[0].args[0])
            else:
                same = rules.unfold(self.goal, self.goal.data)
                self._restate(same.claim.args[1], same)

    def _fix(self, binding: items.Binding, line: Line) -> None:
        self.define(line, binding.domain.conditions)
        self._expose()
        var, stated, goal = binding.variable, binding.domain.term, self.goal
        if goal.op != "forall" or goal.args[1].type.args[0] is not var.type:
            shown = show_term(goal, line.span)
            line.fail(f"fix needs a goal that starts with forall over that set, and the goal is {shown}")
            self.closers.append(lambda _: rules.assume(goal))
            self.scope = self.scope.plus(Fact(member(var, stated), derived=False))
            return
        domain, body = goal.args
        covered = None if stated is domain else line.prove(included(domain, stated), self.scope)
        self.scope = self.scope.plus(Fact(member(var, domain), derived=False))
        self._restate(apply(body, var), after=lambda theorem: rules.generalise(var, domain, theorem))
        if covered:
            inside = [covered, rules.specialise(covered.claim, var), rules.assume(member(var, domain))]
            self.learn(self.glue(inside, member(var, stated)))

    def _suppose(self, step: items.Assume) -> None:
        if self.goal.op == "defined" and step.formula.term is not negation(self.goal):
            self._expose()
        formula, goal = step.formula, self.goal
        line = self.line("suppose", formula.span, name=step.name, text=formula.text, note=step.note)
        self.define(line, formula.conditions)
        if formula.term is negation(goal) or goal.op not in ("implies", "not"):
            premise, rest = negation(goal), FALSE
        else:
            premise, rest = goal.args[0], goal.args[1] if goal.op == "implies" else FALSE
        self._restate(rest, after=lambda theorem: rules.discharge(premise, theorem))
        self.scope = self.scope.plus(Fact(premise, derived=False, source=step))
        if formula.term is not premise:
            self.learn(line.prove(formula.term, self.scope, closing=True), step)

    def _use(self, value: items.Formula, line: Line) -> None:
        self.define(line, value.conditions)
        self._expose()
        goal, term = self.goal, value.term
        universal = goal.args[0] if goal.op == "not" and goal.args[0].op == "forall" else None
        wanted = universal and universal.args[1].type.args[0]
        if wanted is INT and term.op == "pow" and term.type is not INT:
            term = make("floor", term)
        if not universal or not wanted or not fits(term.type, wanted):
            shown = show_term(goal, line.span)
            line.fail(f"use needs a goal that starts with exists over values like this, and the goal is {shown}")
            self.closers.append(lambda _: rules.assume(goal))
            return
        allowed = line.prove(member(term, universal.args[0]), self.scope)
        self._restate(_denial(apply(universal.args[1], term)), allowed, rules.specialise(universal, term))

    def _obtain(self, step: items.Obtain) -> None:
        formula = step.existence
        line = self.line("obtain", formula.span, name=step.name, text=formula.text, by=step.by, note=step.note)
        line.check_references(self.scope)
        self.define(line, formula.conditions)
        existence = line.prove(formula.term, self.scope)
        self.closers.append(lambda result: cut(result, [existence]))
        claim = formula.term
        for binding in step.bindings:
            claim = self._witness(claim, binding.variable, step)
        self.scope = self.scope.plus(Fact(claim, derived=False, source=step))

    def _witness(self, existence: Term, var: Term, step: items.Obtain) -> Term:
        universal = existence.args[0]
        inside, claim = member(var, universal.args[0]), _denial(apply(universal.args[1], var))
        known = [rules.assume(existence), rules.assume(rules.hardest_case(universal, var))]
        self.scope = self.scope.plus(Fact(inside, derived=False, source=step))
        self.closers.append(
            lambda theorem: rules.choose(
                universal, var, cut(theorem, [self.glue(known, each) for each in (inside, claim)])
            )
        )
        return claim

    def _cases(self, cases: Sequence[items.Case], proof: items.Proof) -> Theorem:
        branches = []
        for case in cases:
            formula = case.formula
            line = self.line("case", formula.span, text=formula.text)
            self.define(line, formula.conditions)
            block = self.inner(self.goal, self.scope.plus(Fact(formula.term, derived=False, source=case)))
            line.by = proof.by
            branches.append(rules.discharge(formula.term, block.run(case.steps, proof, branches=False, end=line)))
        covering = disjunction(case.formula.term for case in cases)
        line = self.line("cases", proof.qed, text=show_term(covering, proof.qed), note=proof.note)
        return self.glue([*branches, line.prove(covering, self.scope)], self.goal)

    def _induction(self, induction: items.Induction, proof: items.Proof) -> Theorem:
        var, goal = induction.variable, self.goal
        text = show_term(var) + (f" from {induction.start.text}" if induction.start else "")
        line = self.line("induction", induction.span, text=text, note="Strong induction." if induction.strong else None)
        start = induction.start.term if induction.start else ZERO
        self.define(line, induction.start.conditions if induction.start else ())
        if var.op != "var" or var.type is not INT or start.type is not INT or mentions(start, var):
            line.fail("induction needs an integer variable, and an integer start that does not mention it")
            return rules.assume(goal)
        reached = line.prove(make("le", start, var), self.scope)
        moving = [fact for fact in self.scope.facts if mentions(fact.formula, var) and not fact.derived]
        obtained = [fact.source for fact in moving if isinstance(fact.source, items.Obtain)]
        written = goal.variables | _variables_in([*induction.base, *induction.step])
        if written.isdisjoint(binding.variable.data for step in obtained for binding in step.bindings):
            moving = [fact for fact in moving if fact.source not in obtained]  # they would only weaken `ih`
        still = replace(self.scope, facts=tuple(fact for fact in self.scope.facts if not mentions(fact.formula, var)))
        claim = implies(conjunction(fact.formula for fact in moving), goal)

        def branch(kind: str, value: Term, steps: Sequence[items.Step], *supposed: Fact) -> Theorem:
            premises = [replace(fact, formula=substitute(fact.formula, {var: value})) for fact in moving]
            end = self.line(kind, induction.span, by=proof.by)
            block = self.inner(substitute(goal, {var: value}), still.plus(*premises, *supposed))
            if kind == "step":
                block._open_hypothesis(claim, induction)
            theorem = block.run(steps, proof, branches=False, end=end)
            for fact in [*premises, *supposed]:
                theorem = rules.discharge(fact.formula, theorem)
            wanted = implies(conjunction(fact.formula for fact in supposed), substitute(claim, {var: value}))
            return self.glue([theorem], wanted)

        base = branch("base", start, induction.base, Fact(equal(var, start), derived=False, silent=True, free=True))
        so_far = make("forall", make("range", start, var), abstract(var, claim)) if induction.strong else claim
        supposed = Fact(make("le", start, var), derived=False), Fact(so_far, derived=False, source=induction)
        step = branch("step", make("add", var, ONE), induction.step, *supposed)
        law = "strong_induction" if induction.strong else "integer_induction"
        principle = self.search.laws.instance(law, abstract(var, claim), start, var)
        try:
            bases, steps = (rules.generalise(var, universe(INT), each) for each in (base, step))
        except Refused:  # a failed step left a supposition about the variable
            return rules.assume(goal)
        known = [
            bases,
            rules.specialise(bases.claim, start),
            steps,
            reached,
            *(rules.assume(each.formula) for each in moving),
        ]
        return self.glue([*known, *filter(None, [principle])], goal)

    def _open_hypothesis(self, claim: Term, induction: items.Induction) -> None:
        """Puts the conclusion of the induction hypothesis in scope, if its premises follow from those at n + 1."""
        trial = Line(self.search, "step", induction.span, 0, reported=False)
        premises = trial.prove(claim.args[0], replace(self.scope, strict=False))
        if trial.problem:
            self.scope = replace(self.scope, caveat=self._early_start(claim.args[0], induction.variable))
        elif not induction.strong:
            self.scope = replace(
                self.scope,
                facts=tuple(
                    replace(f, source=None, silent=True) if f.formula is claim else f for f in self.scope.facts
                ),
            )
            self.learn(rules.modus_ponens(rules.assume(claim), premises), induction)

    def _early_start(self, premises: Term, var: Term) -> str:
        """What to say of a witness in an induction step whose hypotheses are known at n + 1 only."""
        name, known = show_term(var), [rules.assume(fact.formula) for fact in self.scope.facts]
        self.search.budget = BUDGET
        for premise in conjuncts(premises):
            is_floor = premise.op in ("le", "lt") and premise.args[1] is var and premise.args[0].type is INT
            if is_floor and not Context(self.search).follows(known, premise):
                start = show_term(shifted(premise.args[0], premise.op == "lt"))
                return (
                    f"the hypotheses at {name} + 1; the induction starts before {name} ≥ {start} holds, "
                    f"so write `induction {name} from {start}`"
                )
        return f"the hypotheses at {name} + 1, as the step of an induction supposes"


def _variables_in(steps: Sequence[items.Step]) -> set[str]:
    """The names of the variables that some steps write, in nested proofs too."""
    found, pending = set[str](), list[object](steps)
    for part in pending:
        if isinstance(part, Term):
            found |= part.variables
        elif isinstance(part, items.Reference):
            pending += part.arguments.values()
        elif isinstance(part, Struct | tuple | list):
            pending += astuple(part) if isinstance(part, Struct) else part
    return found


def _denial(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else negation(formula)
