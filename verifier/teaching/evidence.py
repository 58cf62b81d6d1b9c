"""What one line of an answer can draw on, and what it does draw on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from verifier.automation import quantifiers
from verifier.automation.algebra import CONNECTIVES, conjuncts, fingerprint, is_comparison, operators, surface
from verifier.logic.forms import FALSE, apply, fresh, member
from verifier.logic.items import Calc, Case, Given, Have, Induction, Item, Obtain, Reference
from verifier.logic.terms import Term
from verifier.proofs.outcome import Obligation, StepOutcome
from verifier.proofs.steps import Fact
from verifier.teaching.moves.judge import Judge, is_computation, is_idle, is_side_condition
from verifier.teaching.moves.theory import Size, written_out
from verifier.teaching.moves.wording import is_empty, outline

_CONDITIONAL = frozenset({"inv", "sqrt", "log", "pow", "sum", "prod", "mean", "factorial", "binomial"})


class Evidence:
    def __init__(
        self, judge: Judge, line: StepOutcome, duty: Obligation, written: Collection[Term], *, concludes: bool
    ) -> None:
        """`written` has the claims that the student has made so far. A line that `concludes` states a goal."""
        self._judge, self._line, self._written, self._concludes = judge, line, written, concludes
        self.claim, self.kind, self.has_reasons = duty.claim, line.kind, bool(line.by)
        # A condition of definedness was proved by the checker, and not by the student.
        self._scope = [fact for fact in duty.facts if not (fact.derived and fact.free and fact.silent)]
        self._scope = [fact for fact in self._scope if not is_idle(fact.formula)]
        self.stated = list(dict.fromkeys(fact.formula for fact in self._scope))

    @cached_property
    def _instances(self) -> dict[Reference, list[tuple[Term, list[Term]]]]:
        return {each: self._judge.cited(each, self.claim, self.stated) for each in self._line.by if each.item}

    @cached_property
    def results(self) -> dict[Reference, list[Term]]:
        """What each cited result gives here."""
        return {each: self._conclusions(each) for each in self._instances}

    @property
    def cited(self) -> list[Term]:
        return [formula for found in self.results.values() for formula in found]

    @property
    def facts(self) -> list[Term]:
        return [*self.stated, *self.cited]

    @cached_property
    def work(self) -> list[Term]:
        """The facts that the student supplied, and that say something new."""
        own = [fact.formula for fact in self._scope if self._is_written(fact)]
        given = {outline(fact.formula) for fact in self._scope if not self._is_written(fact)}
        return [
            each
            for each in dict.fromkeys(own)
            if outline(each) not in given and (not is_empty(each) or self.is_absurd(each))
        ]

    @property
    def given(self) -> list[Term]:
        return [each for each in self.stated if each not in self.work]

    def is_absurd(self, formula: Term) -> bool:
        """Whether it spells out a contradiction, as `x < x` does."""
        return formula is not FALSE and self._judge.follows(FALSE, [formula])

    def has_own_proof(self, formula: Term) -> bool:
        proofs = [
            fact.source.proof for fact in self._scope if fact.formula is formula and isinstance(fact.source, Have)
        ]
        return any(proof and (proof.steps or proof.branches) for proof in proofs)

    def _is_written(self, fact: Fact) -> bool:
        if isinstance(fact.source, Case | Obtain) or (isinstance(fact.source, Calc) and len(fact.source.links) > 1):
            return True
        return fact.formula in self._written and (fact.source is None or isinstance(fact.source, Have | Calc))

    def size(self, most: Size = Size.ROUTINE) -> Size | None:
        found = self._judge.size(self.claim, self.facts, most)
        return Size.ALGEBRA if found is None and is_computation(self.claim) else found

    def uses(self, chosen: Collection[Term], size: Size) -> bool:
        """Whether some way to the claim needs one of the chosen facts, even if another way does not."""

        def follows(*groups: Collection[Term]) -> bool:
            kept = {each for group in groups for each in group}
            return self._judge.follows(self.claim, [each for each in self.facts if each in kept], size)

        others = [each for each in self.facts if each not in chosen]
        if not chosen or not follows(chosen, others):
            return False
        if not follows(others):
            return True
        for order in () if follows() else (others, others[::-1]):
            needed = list(others)
            for fact in order:
                if follows(chosen, fewer := [each for each in needed if each is not fact]):
                    needed = fewer
            if not follows(needed):
                return True
        return False

    def uses_reason(self, reference: Reference, by_checker: Callable[[], Collection[Term]] | None) -> bool:
        """For a step too large to retrace, a fact must be among those `by_checker`, or failing that be to the point."""
        if reference.item:
            if any(_subjects(each) & _subjects(self.claim) for each, _ in self._instances[reference]):
                return True
            chosen = self.results[reference]
        else:
            chosen = self.named_by(reference)
            if not isinstance(reference.fact, Induction) and any(map(self.is_proviso, chosen)):
                return True
            if any(map(self._spells_out, chosen)):
                return True
        size = self.size()
        if size is None and by_checker and reference.fact:
            return any(each in by_checker() for each in chosen)
        if size is None:
            return any(each.variables & self.claim.variables for each in chosen)
        sizes = dict.fromkeys((size, max(size, Size.PRODUCTS), Size.ROUTINE))
        return any(self.uses(chosen, each) for each in sizes) or self._needs_known_law(reference)

    def _needs_known_law(self, reference: Reference) -> bool:
        """Whether it cites a law that a move takes for granted, and that the step cannot do without."""
        if not (reference.item and reference.item.in_foundation):
            return False
        others = [each for each in self.facts if each not in self.results[reference]]
        return not self._judge.follows_without(reference.item.name, self.claim, others)

    def _spells_out(self, fact: Term) -> bool:
        """Whether it is about the claim's variables and holds by itself, so that a move takes it for granted."""
        is_near = bool(fact.variables) and fact.variables <= self.claim.variables
        return is_near and self._judge.follows(fact, [], Size.PRODUCTS)

    def named_by(self, reference: Reference) -> list[Term]:
        return [fact.formula for fact in self._scope if fact.source is reference.fact]

    def uses_induction_hypothesis(self) -> bool:
        """Whether the line cites it, or cannot do without it."""
        if any(isinstance(each.fact, Induction) for each in self._line.by) or (size := self.size()) is None:
            return True
        # Once its premises are met, the whole implication stays in scope as a silent fact.
        forms = [
            each
            for each in self._scope
            if isinstance(each.source, Induction) or (each.silent and not each.free and not each.derived)
        ]
        hypothesis = {each.formula for each in forms}
        return not self._judge.follows(
            self.claim, [each for each in self.facts if each not in hypothesis], max(size, Size.PRODUCTS)
        )

    def is_proviso(self, fact: Term) -> bool:
        """Whether it is the kind of fact that lets the claim divide, take a root or take a mean."""
        atoms = [each.args[0] if each.op == "not" else each for each in conjuncts(fact)]
        bounds = any(is_comparison(each) and "num" in (side.op for side in each.args) for each in atoms)
        has_conditions = any(part.op in _CONDITIONAL and not _is_polynomial(part) for part in surface(self.claim))
        is_near = bool(fact.variables) and fact.variables <= self.claim.variables
        return has_conditions and is_near and (bounds or any(map(is_side_condition, atoms)))

    def _conclusions(self, reference: Reference) -> list[Term]:
        """Those whose hypotheses are at hand. A law of logic may not do the work of a goal's proof."""
        is_guarded = self._concludes and bool(reference.item and reference.item.in_foundation)

        def holds(hypothesis: Term) -> bool:
            most = Size.ASSEMBLY if is_guarded and hypothesis.op == "forall" else Size.ROUTINE
            facts = [*self.stated, *found]
            return is_side_condition(hypothesis) or self._judge.size(hypothesis, facts, most) is not None

        found: list[Term] = []
        for conclusion, hypotheses in self._instances[reference]:
            opens_the_goal = (
                conclusion.op == "eq" and self.claim in conclusion.args and quantifiers.universals(conclusion)
            )
            if not (is_guarded and opens_the_goal) and all(map(holds, hypotheses)):
                found.append(conclusion)
        return found


def _is_polynomial(part: Term) -> bool:
    return part.op == "pow" and part.args[1].op == "num"


def _subjects(formula: Term) -> set[int]:
    """Fingerprints of the terms that it speaks of, other than variables, sums and multiples."""
    plain = (*CONNECTIVES, "eq", "le", "lt", "add", "mul", "lam")
    return {fingerprint(each) for each in surface(written_out(formula)) if each.args and each.op not in plain}


def citation(result: Item, question: Item) -> Reference:
    """As the question would cite the result, without arguments."""
    ours, theirs = (
        {each.name: each.variable for each in item.header if isinstance(each, Given)} for item in (question, result)
    )
    namesakes = {name: ours[name] for name in theirs if name in ours and type(ours[name]) is type(theirs[name])}
    return Reference(result.name, question.span, None, result, {}, namesakes, ())


def settles(judge: Judge, result: Item, question: Item, *, exactly: bool) -> bool:
    """Whether the question is the result at some values, or else (without `exactly`) follows from it at once."""
    goal, facts = opened(question.shows.term, question.hypotheses)
    if not operators(result.shows.term) & operators(question.shows.term) or judge.follows(goal, facts):
        return False

    def conclusions() -> Iterator[Term]:
        for conclusion, hypotheses in judge.cited(citation(result, question), goal, facts):
            if all(is_side_condition(each) or judge.follows(each, facts) for each in hypotheses):
                yield from conjuncts(conclusion)

    return any(
        judge.follows(goal, [*facts, each]) and (not exactly or judge.follows(each, [*facts, goal]))
        for each in conclusions()
    )


def opened(goal: Term, facts: Sequence[Term]) -> tuple[Term, list[Term]]:
    """After every `fix` and `suppose` that the goal invites."""
    if goal.op == "forall":
        point = fresh(goal.args[1].type.args[0], goal, *facts)
        return opened(apply(goal.args[1], point), [*facts, member(point, goal.args[0])])
    return opened(goal.args[1], [*facts, goal.args[0]]) if goal.op == "implies" else (goal, list(facts))
