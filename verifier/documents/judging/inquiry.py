"""What evaluation says of one reading of a link: the ways in which it may follow, before any proof is tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from verifier.documents.judging import inequalities, rows
from verifier.documents.judging.equations import Attempt, Fact, attempts
from verifier.documents.judging.points import Points
from verifier.documents.judging.trees import symbols
from verifier.documents.judging.values import Point
from verifier.documents.judging.writing import Plan
from verifier.documents.notation.tree import Node, free_symbols

_BY_CASES = ("abs", "sqrt", "min", "max", "ind")


class Inquiry:
    def __init__(
        self,
        claim: Node,
        points: Points,
        offered: Callable[[], list[Fact]],
        above: Callable[[], Sequence[Fact]],
        is_sound: Callable[[Fact], bool],
        most: int,
    ) -> None:
        """`above` gives the equations of the rows before, and `most` limits the attempts with equations put in."""
        self.claim, self.points, self._most = claim, points, most
        self._offered, self._above, self.is_sound = offered, above, is_sound
        self.false: list[Attempt] = []  # those met so far
        self.inherits_a_slip = False  # it holds by an equation that rests on a suspect link
        self.solved: list[tuple[Fact, list[Point]]] = []  # the rows above that do not give it, with points on them

    @cached_property
    def facts(self) -> list[Fact]:
        return self._offered()

    @cached_property
    def truth(self) -> bool | None:
        """As it stands."""
        return self.points.truth(self.claim)

    def outright(self) -> Iterator[Plan]:
        if self.truth and self.claim.name == "=":
            yield self._plan(Attempt(self.claim))

    def from_facts(self) -> Iterator[Plan]:
        if self.claim.name in inequalities.ORDERS:
            yield from self._ordered()
        elif self.claim.name == "=" and not self.truth:
            yield from self._rewritten()
            self.points.renewed()
            yield from self._from_above()
            yield from self._in_range()
        elif self.truth and not symbols(self.claim):
            yield self._plan(Attempt(self.claim))

    def _plan(self, attempt: Attempt, *premises: Fact) -> Plan:
        return Plan(self.claim, attempt, self.points, [(each, each.claim) for each in premises], self.points.supposed)

    def _rewritten(self) -> Iterator[Plan]:
        found: list[set[Fact]] = []
        for attempt in attempts(self.claim, self.facts, self._most):
            used, truth = {rule.fact for rule in attempt.rules}, self.points.truth(attempt.claim)
            if self.points.effort.left < 0:
                return
            if truth is False:
                self.false.append(attempt)
                if used and all(each.is_cited for each in used) and not symbols(attempt.claim):
                    return  # what it cites contradicts it, so any equations that give it are about another case
            elif truth and not all(map(self.is_sound, used)):
                self.inherits_a_slip = True
            elif truth and not any(each <= used for each in found):
                found.append(used)
                yield self._plan(self._shortened(attempt))

    def _shortened(self, attempt: Attempt) -> Attempt:
        """Without the equations that it does not need."""
        for spare in attempt.rules if len(attempt.rules) > 1 else ():
            shorter = Attempt(self.claim)
            for rule in (rule for rule in attempt.rules if rule is not spare):
                shorter = shorter.with_rule(rule) or shorter
            attempt = shorter if self.points.truth(shorter.claim) else attempt
        return attempt

    def _from_above(self) -> Iterator[Plan]:
        own = symbols(self.claim)
        stated = (each for each in self.facts if each.claim.name == "=" and not each.links and not each.is_general)
        constraints = [each for each in stated if _is_constraint(each.claim) and symbols(each.claim) <= own][:2]
        for fact in [*(row for row in self._above() if own <= symbols(row.claim)), *constraints]:
            if self.points.truth(fact.claim) is False:
                points = rows.solutions(fact.claim, self.claim, self.points)
                if len(points) > 1 and all(point.holds(self.claim) for point in points) and self.is_sound(fact):
                    yield replace(self._plan(Attempt(self.claim), fact), point=points[0])
                elif points and fact not in constraints:
                    self.solved.append((fact, points))

    def bounds(self) -> list[Fact]:
        """What the words say of the ranges of the link's own numbers."""
        own = {each for each in symbols(self.claim) if not each[1]}
        stated = (each for each in self.facts if inequalities.is_bound(each.claim) and not each.links)
        return list({each.claim: each for each in stated if set() < symbols(each.claim) <= own}.values())[:3]

    def _within(self, bounds: Sequence[Fact]) -> Plan:
        points = Points(self.claim, self.points.symmetric, [*self.points.supposed, *(each.claim for each in bounds)])
        return replace(self._plan(Attempt(self.claim), *bounds), points=points)

    def _in_range(self) -> Iterator[Plan]:
        """An equation with a root, an absolute value or a limit may need an inequality between its numbers."""
        if any(part.op == "lim" or part.name in _BY_CASES for part in self.claim.walk()):
            yield from (plan for fact in self.bounds() if (plan := self._within([fact])).points.truth(self.claim))

    def beyond_evaluation(self) -> Iterator[Plan]:
        """The value of an integral or a series with no unknown function in it, which only the prover can confirm."""
        wholes = [[each for each in side.walk() if _is_unbounded(each)] for side in self.claim.args]
        free = list(free_symbols(self.claim))
        if sum(map(len, wholes)) == 1 and all(not (each.args or each.shape or each.sort == "set") for each in free):
            left, right = Attempt(self.claim).sides
            plan = self._within(self.bounds())
            if (right <= left if wholes[0] else left <= right) and any(plan.points.defined(self.claim)):
                yield replace(plan, supposes_convergence=False)

    def _ordered(self) -> Iterator[Plan]:
        tried = list(attempts(self.claim, self.facts, self._most // 3))
        helpful = [each for each in tried if each.unlikeness < tried[0].unlikeness]
        for attempt in [tried[0], *sorted(helpful, key=lambda each: each.unlikeness + len(each.rules) / 4)[:2]]:
            for plan in inequalities.plans(self.claim, attempt, self.facts, self.points):
                if all(map(self.is_sound, plan.facts)):
                    yield replace(plan, conditions=[*self.points.supposed, *plan.conditions])


def _is_constraint(equation: Node) -> bool:
    """Such as `x + y = 1`, which gives no one symbol its value."""
    return len(symbols(equation)) > 1 and all(side.op != "symbol" for side in equation.args)


def _is_unbounded(node: Node) -> bool:
    return node.op == "integral" or (node.op == "sum" and any(end.name == "infinity" for end in node.args[1].walk()))
