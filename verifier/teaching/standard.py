"""The standard that each line of an answer is held to. Each method returns a fault, or None if the line will do."""

from collections.abc import Sequence
from enum import Enum
from functools import partial

from msgspec import Struct

from verifier.automation.algebra import conjuncts, is_comparison
from verifier.logic.forms import FALSE, negation
from verifier.logic.items import Assume
from verifier.logic.terms import Term
from verifier.proofs.outcome import Obligation
from verifier.teaching.evidence import Evidence
from verifier.teaching.moves.judge import Judge
from verifier.teaching.moves.theory import Size, written_out
from verifier.teaching.moves.wording import outline, parts, pieces
from verifier.teaching.sheets import Steps


class Fault(Enum):
    """Each with the word in the marks, and what the student is told."""

    TOO_BIG = "too big", "this step holds, but it is more than one move: write the steps that lead to it"
    LEAP = "too big", "this states what is to be proved, and nothing before it gives the argument"
    UNFINISHED = "unfinished", "the steps do not reach the goal: {goal} is still to be shown"
    NO_ARGUMENT = "no argument", "no argument is given for {goal}"
    NO_BASE = "unfinished", "the induction has no base case"
    SUPPOSED = "misplaced suppose", "this does not come from the goal {goal}: suppose its premise, or its negation"


class Place(Struct, frozen=True):
    """Where in a proof a line stands."""

    goals: tuple[Term, ...] = ()  # each form that the goal has had, if it needs an argument
    is_changed: bool = False  # the student has replaced it, by `use` or `suffices`
    in_step: bool = False  # of an induction


class Standard:
    def __init__(self, judge: Judge, steps: Steps) -> None:
        self.judge, self.steps = judge, steps
        self.most = Size.PRODUCTS if steps is Steps.SMALL else Size.ROUTINE

    def step(self, evidence: Evidence, place: Place, *, in_chain: bool = False) -> Fault | None:
        """One move will do, unless it is the goal itself: that must rest on the student's own steps."""
        if self.steps is Steps.ANY or (
            self.steps is Steps.LARGE and not self._restates(evidence, Size.ROUTINE, place.goals)
        ):
            return None
        size = evidence.size(self.most)
        if size is Size.ASSEMBLY:
            return None
        if size is None:
            if self.steps is Steps.LARGE and (self._prepared(evidence) or evidence.cited):
                return None
            restates = self._restates(evidence, Size.ROUTINE, place.goals)
            return Fault.LEAP if restates or self.gives(evidence, place.goals) else Fault.TOO_BIG
        if not self._restates(evidence, size, place.goals) or evidence.uses([*evidence.work, *evidence.cited], size):
            return None
        is_plain = size <= Size.PRODUCTS and not place.in_step
        return None if is_plain and (in_chain or self._prepared(evidence)) else Fault.LEAP

    def closing(self, evidence: Evidence, place: Place) -> Fault | None:
        """`qed` may put together what is written, with algebra and the signs of written terms if it needs them."""
        if not place.goals:
            return self.step(evidence, place) and Fault.UNFINISHED
        own = [*evidence.work, *evidence.cited]
        argued = place.is_changed or evidence.has_reasons or self._argued(evidence, place.goals)
        size = evidence.size(Size.ROUTINE if evidence.cited or self.steps >= Steps.LARGE else Size.SIGNS)
        if size is Size.ASSEMBLY or self.steps is Steps.ANY:
            return None if argued else Fault.NO_ARGUMENT
        if size is not None and (place.is_changed or evidence.uses(own, size)):
            return None
        return Fault.UNFINISHED if argued else Fault.NO_ARGUMENT

    def suppose(self, duty: Obligation, goal: Term, header: Sequence[object]) -> Fault | None:
        """For a supposition that is not word for word the premise: it must be a part of it, put in other words."""
        judge, claim = self.judge, duty.claim
        opened = [f for f in duty.facts if isinstance(f.source, Assume) and not f.derived and f.source not in header]
        premises = [fact.formula for fact in opened]
        others = [fact.formula for fact in duty.facts if not fact.derived and fact not in opened]
        size = judge.size(claim, [*others, *premises])
        if size is None or outline(claim) in map(outline, parts(goal)):
            return Fault.SUPPOSED
        if size >= Size.SIGNS and judge.follows(FALSE, [*others, *premises], size):
            return Fault.SUPPOSED
        wanted = [piece for each in premises for piece in pieces(each) if not judge.follows(piece, others)]
        return None if any(judge.size(piece, [*others, claim]) is not None for piece in wanted) else Fault.SUPPOSED

    def gives(self, evidence: Evidence, goals: Sequence[Term]) -> bool:
        """Whether the claim would finish the proof by itself."""
        return any(self.judge.follows(goal, [*evidence.given, evidence.claim]) for goal in goals)

    def _restates(self, evidence: Evidence, size: Size, goals: Sequence[Term]) -> bool:
        """The larger the move, the less the claim need look like the goal."""
        judge, claim = self.judge, evidence.claim
        if not goals:
            return False
        every_part = [part for goal in goals for part in parts(goal)]
        wanted = every_part if size >= Size.PRODUCTS else list(goals)
        if claim.op == "implies" and any(self._denies(claim.args[0], each) for each in every_part):
            return True  # it is the contrapositive
        if not {outline(each) for each in parts(claim)}.isdisjoint(map(outline, wanted)):
            return True
        if judge.follows(FALSE, [claim]) or (claim.op == "forall" and self.gives(evidence, goals)):
            return True
        if size < Size.PRODUCTS or (size is Size.PRODUCTS and claim.op == "eq"):
            return False
        known = evidence.given if size is Size.ROUTINE else []
        return any(
            judge.follows(goal, [*known, part])
            and judge.follows(part, [*known, goal])
            and not judge.follows(goal, known)
            for goal in wanted
            for part in dict.fromkeys([claim, *conjuncts(claim)])
        )

    def _denies(self, formula: Term, goal: Term) -> bool:
        follows = partial(self.judge.follows, size=Size.ALGEBRA)
        return not follows(goal, []) and follows(goal, [negation(formula)]) and follows(negation(formula), [goal])

    def _prepared(self, evidence: Evidence) -> bool:
        """Whether the student has drawn something about the claim's variables from the hypotheses."""
        near = [each for each in evidence.work if each.variables & evidence.claim.variables]
        return any(not self.judge.follows(each, [], Size.PRODUCTS) for each in near)

    def _argued(self, evidence: Evidence, goals: Sequence[Term]) -> bool:
        """Whether anything written bears on the goal, or opening the goal has left nothing to show."""
        stated = {outline(part) for fact in evidence.given for part in conjuncts(written_out(fact))}
        if len(set(goals)) > 1 and all(outline(part) in stated for part in conjuncts(evidence.claim)):
            return True
        names = frozenset().union(*(each.variables for each in (*goals, *evidence.given)))
        near = [each for each in evidence.work if each.variables & names or not any(goal.variables for goal in goals)]
        return any(map(evidence.is_absurd, evidence.work)) or any(
            each.op == "eq" or is_comparison(each) or evidence.has_own_proof(each) or not self.judge.follows(each, [])
            for each in near
        )

    def is_progress(self, evidence: Evidence, goals: Sequence[Term]) -> bool:
        """Whether a sound step is on the way to the goal: it rewrites a side of it, or works on a hypothesis."""
        claim, judge = written_out(evidence.claim), self.judge
        wanted = [written_out(part) for goal in goals for part in parts(goal)]
        if outline(claim) in map(outline, wanted):
            return outline(claim) not in map(outline, goals)
        sides = {side for each in wanted if each.op in ("eq", "le", "lt", "forall") for side in each.args if side.args}
        if claim.op in ("eq", "forall") and not sides.isdisjoint(claim.args):
            return True
        is_drawn = evidence.kind == "obtain" or not judge.follows(claim, evidence.given)
        return is_drawn and not judge.follows(claim, [], Size.ROUTINE)
