"""Reads an answer's proof line by line, and gives credit for its argument. The checker has said what is true."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from report.grades import why_it_fails
from report.model import StepResult, Verdict
from verifier.logic.forms import FALSE
from verifier.logic.items import HOLE, Induction, Item, Reference, Span
from verifier.logic.terms import Term
from verifier.printing.printer import show_term
from verifier.proofs.outcome import Obligation, StepOutcome
from verifier.teaching.evidence import Evidence
from verifier.teaching.moves.wording import is_empty, outline
from verifier.teaching.scaffolds import CLOSING, Scaffold
from verifier.teaching.standard import Fault, Place, Standard

PARTIAL_CREDIT = 0.5  # the most for a block with a gap
BASE_SHARE = 0.25  # of an induction
POINT_SHARE = 0.25  # the weight of a case that is a single value, beside one that is not
REASON_COST = 0.25  # for each line that cites what it does not use, down to PARTIAL_CREDIT


class Objection(Struct, frozen=True):
    span: Span
    verdict: str
    message: str


class _Node(Struct, eq=False):
    line: StepOutcome
    result: StepResult
    goal: Term  # of its block, before the line
    inner: list[_Node] = field(default_factory=list)

    @property
    def duty(self) -> Obligation | None:
        """What it claims, as against what makes it defined."""
        return next((each for each in self.line.obligations if not each.condition), None)

    def below(self) -> Iterator[_Node]:
        for node in self.inner:
            yield node
            yield from node.below()


class _Tally(Struct):
    """Of one block."""

    sound: list[tuple[Evidence, Place, float]] = field(default_factory=list)  # each step, with its own credit
    gaps: int = 0
    is_spoilt: bool = False  # what follows may rest on the goal itself, or on something false

    def count(self, evidence: Evidence, place: Place, credit: float = 1) -> None:
        if not self.is_spoilt and evidence.claim.variables and not is_empty(evidence.claim):
            self.sound.append((evidence, place, credit))

    def gap(self, *, spoils: bool) -> None:
        self.gaps += 1
        self.is_spoilt |= spoils

    def credit(self, ending: float, standard: Standard) -> float:
        """`ending` is the credit for its `qed`, cases or induction."""
        if ending == 1 and not self.gaps:
            return 1
        arrives = ending == 1 and not self.is_spoilt
        steps = sum(credit for each, place, credit in self.sound if arrives or standard.is_progress(each, place.goals))
        so_far = PARTIAL_CREDIT * steps / (steps + self.gaps + (ending < 1))
        return max(so_far, 0 if self.is_spoilt or arrives else ending * (PARTIAL_CREDIT if self.gaps else 1))


class Argument:
    """`credit` is from 0 to 1, and is 1 only if there are no `objections`."""

    def __init__(
        self,
        item: Item,
        lines: Sequence[tuple[StepOutcome, StepResult]],
        scaffold: Scaffold,
        standard: Standard,
        used_by_checker: Callable[[StepOutcome], frozenset[Term]],
        *,
        is_one_step: bool = False,
    ) -> None:
        """With `is_one_step`, the item is a lemma that could stand as a step, and so needs no argument."""
        self._item, self._scaffold, self._standard, self._used_by_checker = item, scaffold, standard, used_by_checker
        self._written: set[Term] = set()
        self._accepted: dict[_Node, Evidence] = {}
        self._methods: set[str] = set()
        self._inductions: list[tuple[Induction, _Node]] = []
        self.objections: list[Objection] = []
        nodes = _tree(lines)
        start = next(index for index, node in enumerate(nodes) if node.line.kind == "shows")
        place, tally = Place(() if is_one_step else (item.shows.term,)), _Tally()
        for remark in [each for each in nodes[:start] if each.line not in scaffold.supplied]:
            self._step(remark, place, tally)
        self.credit = self._block(nodes[start + 1 :], place, tally=tally)
        self._charge_for_reasons([each for node in nodes for each in (node, *node.below())])

    def uses_method(self, method: str) -> bool:
        """Whether the argument turns on it. An induction must use its hypothesis."""
        if not method.endswith("induction"):
            return method in self._methods
        steps = [step for induction, step in self._inductions if induction.strong or method == "induction"]
        lines = [self._accepted[node] for step in steps for node in (*step.below(), step) if node in self._accepted]
        return any(each.uses_induction_hypothesis() for each in lines)

    def _block(
        self, nodes: Sequence[_Node], place: Place, end: _Node | None = None, tally: _Tally | None = None
    ) -> float:
        """`end` is the `case`, `base` or `step` line that holds the goal of a branch."""
        tally, ending = tally or _Tally(), 0.0
        for index, node in enumerate(nodes):
            kind = node.line.kind
            place = place if kind in ("case", "cases", "base", "step") else self._at(place, node.goal)
            if kind == "qed":
                ending = self._closing(node, place)
            elif kind == "cases":
                ending = self._cases([each for each in nodes if each.line.kind == "case"], node, place)
            elif kind == "induction":
                ending = self._induction(node, nodes[-2], nodes[-1], place) if self._holds(node) else 0
            elif kind not in CLOSING:
                links = [each for each in nodes[max(index - 1, 0) : index + 2] if each.line.kind == "calc"]
                place = self._step(node, place, tally, in_chain=kind == "calc" and len(links) > 1)
        if end and end.duty:
            ending = self._closing(end, self._at(place, end.duty.claim))
        return tally.credit(ending, self._standard)

    def _at(self, place: Place, goal: Term) -> Place:
        if goal is FALSE and place.goals:
            self._methods |= {"contradiction", "contrapositive"}
        if not place.goals or goal in place.goals or place.is_changed:
            return place
        return replace(place, goals=(*place.goals, goal))

    def _step(self, node: _Node, place: Place, tally: _Tally, *, in_chain: bool = False) -> Place:
        line, duty = node.line, node.duty
        if not self._holds(node):
            tally.gap(spoils=node.result.verdict is not Verdict.UNPROVED or line.kind in ("suppose", "fix", "use"))
            if duty and line.kind in ("have", "calc"):
                tally.is_spoilt |= self._standard.gives(self._evidence(node, duty, place), place.goals)
                self._written.add(duty.claim)
        elif node.inner:
            self._nested(node, place, tally)
        elif line.kind == "suppose" and duty and line not in self._scaffold.supplied:
            if fault := self._standard.suppose(duty, node.goal, self._item.header):
                self._object(node, fault, node.goal)
                tally.gap(spoils=True)
        elif duty and line.kind not in ("fix", "suppose"):
            self._claim(node, duty, place, tally, in_chain=in_chain)
        enough = duty.facts[-1].formula if duty and line.kind == "suffices" else None
        if line.kind == "use" or (enough and enough.variables and not _is_among(enough, place.goals)):
            return replace(place, is_changed=True)
        return place

    def _claim(self, node: _Node, duty: Obligation, place: Place, tally: _Tally, *, in_chain: bool) -> None:
        line = node.line
        stated = duty.facts[-1].formula if line.kind == "suffices" else duty.claim
        if line.kind == "suffices":
            self._written.add(stated)
        evidence = self._evidence(node, duty, place)
        fault = None if line in self._scaffold.supplied else self._standard.step(evidence, place, in_chain=in_chain)
        if fault:
            self._object(node, fault, duty.claim)
            tally.gap(spoils=fault is Fault.LEAP)
        else:
            self._accepted[node] = evidence
            self._note_method(stated, place, in_chain=in_chain)
            if line.kind != "use":
                tally.count(evidence, place)
        if line.kind in ("have", "calc") and (line.by or place.in_step or not _is_among(stated, place.goals[:1])):
            self._written.add(stated)

    def _nested(self, node: _Node, place: Place, tally: _Tally) -> None:
        """A claim that would pass as a step needs no argument in its own proof."""
        claim, facts = node.line.states[0].goal, node.line.states[0].scope.facts
        evidence = self._evidence(node, Obligation(claim, (), (), True, facts=facts), place)
        is_easy = evidence.size(self._standard.most) is not None and not self._standard.step(evidence, place)
        is_easy = is_easy and not _is_among(claim, place.goals)
        credit = self._block(node.inner, Place(() if is_easy else (claim,)))
        self._written.add(claim)
        self._note_method(claim, place)
        tally.count(evidence, place, credit)
        if credit < 1:
            tally.gap(spoils=False)

    def _note_method(self, claim: Term, place: Place, *, in_chain: bool = False) -> None:
        shown = {"calc": in_chain, "double_inclusion": claim.op == "forall", "contrapositive": claim.op == "implies"}
        self._methods.update(method for method, is_shown in shown.items() if is_shown and place.goals)

    def _closing(self, node: _Node, place: Place) -> float:
        line, duty = node.line, node.duty
        if duty is None:
            return 0
        evidence = self._evidence(node, duty, place)
        is_judged = not (line in self._scaffold.supplied or line.hole or node.result.witness)
        if is_judged and (fault := self._standard.closing(evidence, place)):
            self._object(node, fault, duty.claim)
            return 0
        if not self._holds(node):
            return 0
        self._accepted[node] = evidence
        return 1

    def _cases(self, cases: Sequence[_Node], covering: _Node, place: Place) -> float:
        tally, place = _Tally(), self._at(place, cases[0].goal)
        self._step(covering, place, tally)
        credits = [self._block(case.inner, place, end=case) for case in cases]
        if len(cases) > 1 and place.goals:
            self._methods.add("cases")
        if tally.gaps or min(credits) == 1:
            return float(not tally.gaps)
        weights = [POINT_SHARE if " = " in case.line.text else 1 for case in cases]
        earned = sum(
            weight * credit for case, weight, credit in zip(cases, weights, credits, strict=True) if case.inner
        )
        return PARTIAL_CREDIT * earned / sum(weights)

    def _induction(self, opening: _Node, base: _Node, step: _Node, place: Place) -> float:
        duties = [duty for node in (step, *step.below()) for duty in node.line.obligations]
        sources = (fact.source for duty in duties for fact in duty.facts)
        induction = next(each for each in sources if isinstance(each, Induction) and each.span == opening.line.span)
        if induction.names_base or base.line in self._scaffold.supplied:
            first = self._block(base.inner, Place(), end=base)
        else:
            self._object(base, Fault.NO_BASE, FALSE)
            first = 0
        following = self._block(
            step.inner, Place((step.line.states[0].goal,) if place.goals else (), in_step=True), end=step
        )
        if place.goals:
            self._inductions.append((induction, step))
        if first == following == 1:
            return 1
        sides = {base.line.states[0].goal, *base.line.states[0].goal.args}
        is_worked = any(
            not sides.isdisjoint((node.duty.claim, *node.duty.claim.args)) for node in base.below() if node.duty
        )
        return BASE_SHARE * first * (is_worked or bool(following)) + (1 - BASE_SHARE) * following

    def _holds(self, node: _Node) -> bool:
        """Whether the checker proved the line. A missing reason is charged for later."""
        line, result = node.line, node.result
        if result.verdict is Verdict.PROVED or (
            result.verdict is Verdict.UNPROVED and line.hole and line in self._scaffold.blanks
        ):
            return True
        if line.kind == "suppose" and not (result.failure and result.failure.undefined):
            self._object(node, Fault.SUPPOSED, node.goal)
        else:
            verdict = Verdict.UNPROVED if result.verdict is Verdict.UNPROVED else Verdict.FLAWED
            self.objections.append(Objection(line.span, verdict, why_it_fails(result)))
        return False

    def _evidence(self, node: _Node, duty: Obligation, place: Place) -> Evidence:
        concludes = node.line.kind in CLOSING or _is_among(duty.claim, place.goals)
        return Evidence(self._standard.judge, node.line, duty, frozenset(self._written), concludes=concludes)

    def _object(self, node: _Node, fault: Fault, goal: Term) -> None:
        verdict, message = fault.value
        self.objections.append(Objection(node.line.span, verdict, message.format(goal=show_term(goal, node.line.span))))

    def _charge_for_reasons(self, nodes: Sequence[_Node]) -> None:
        """The reasons after a `qed` serve each of its branches, so one use is enough."""
        used = {each: True for node in nodes if node not in self._accepted and not node.inner for each in node.line.by}
        for node, evidence in self._accepted.items():
            for reference in [each for each in node.line.by if each.name != HOLE and not used.get(each)]:
                used[reference] = self._is_used(reference, node.line, evidence)
        unused = [reference for reference, is_used in used.items() if not is_used]
        for reference in unused:
            self.objections.append(
                Objection(reference.span, "unused reason", f"this step does not use {reference.name}")
            )
        blanks = [node.line for node in self._accepted if node.line in self._scaffold.blanks]
        empty = [line for line in blanks if line.hole or not line.by]
        for line in empty:
            self.objections.append(
                Objection(line.span, "no reason", "the proof has a hole: this step needs its reason")
            )
        wrong = {line for line in (node.line for node in self._accepted) if set(line.by) & set(unused)}
        if blanks:
            self.credit *= 1 - len({*empty, *wrong.intersection(blanks)}) / len(blanks)
        self.credit *= max(PARTIAL_CREDIT, 1 - REASON_COST * len({line.by for line in wrong.difference(blanks)}))

    def _is_used(self, reference: Reference, line: StepOutcome, evidence: Evidence) -> bool:
        is_blank = line in self._scaffold.blanks
        if not is_blank and reference.name in self._scaffold.reasons.get(line, ()):
            return True
        return evidence.uses_reason(reference, partial(self._used_by_checker, line) if is_blank else None)


def _is_among(claim: Term, goals: Sequence[Term]) -> bool:
    return outline(claim) in map(outline, goals)


def _tree(lines: Sequence[tuple[StepOutcome, StepResult]]) -> list[_Node]:
    """The outermost lines, each with those of its own proof or branch."""
    levels: list[list[_Node]] = [[]]
    goal = FALSE
    for line, result in lines:
        del levels[line.depth + 1 :]
        if line.depth == len(levels):
            levels.append(levels[-1][-1].inner)
        if line.kind not in ("given", "random", "let", "assume"):
            levels[-1].append(_Node(line, result, goal))
        goal = line.states[-1].goal if line.states else goal
    return levels[0]
