"""Asks z3, unless one of its earlier answers settles the question."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from verifier.automation.algebra import operators
from verifier.kernel.rules import Theorem
from verifier.kernel.z3_door import Gap, Solver
from verifier.logic.terms import Term
from verifier.runtime import backstop

EFFORT = {"linear": 300_000, "nonlinear": 30_000, "algebraic": 60_000}  # z3's resource units
SECONDS = {"linear": 8, "nonlinear": 4, "algebraic": 4}  # of processor time, for a query that ignores its effort


class Answers:
    """One for each search, so that no answer depends on what else was checked."""

    def __init__(self) -> None:
        self._linear, self._other = Solver(), Solver()  # apart, so that a growing problem keeps its facts in z3
        self.asked = 0  # how many questions have reached z3
        self.cut = 0  # and how many of those the clock has ended
        self._proofs: dict[Term, list[Theorem]] = defaultdict(list)
        self._failures: dict[object, list[tuple[frozenset[Term], Gap | None]]] = defaultdict(list)

    @property
    def asserted(self) -> int:
        return self._linear.asserted + self._other.asserted

    def close(self) -> None:
        self._linear.close()
        self._other.close()

    def ask(
        self, facts: Sequence[Theorem], goal: Term, mode: str, scale: int, watched: Sequence[Term]
    ) -> Theorem | Gap | None:
        given = {fact.claim: fact for fact in facts}
        for proof in self._proofs[goal]:
            if all(fact.claim in given and fact.hypotheses <= given[fact.claim].hypotheses for fact in proof.premises):
                return proof
        claims, failures = frozenset(given), self._failures[goal, mode, scale, tuple(watched)]
        for known, failure in failures:
            if claims == known or (failure is not None and claims <= known):
                return failure
        self.asked += 1
        solver = self._linear if mode == "linear" else self._other
        query = partial(solver.solve, facts, goal, mode, EFFORT[mode] * scale, watched)
        try:
            answer = backstop.current.run(query, solver.interrupt, SECONDS[mode], name=goal.rank)
            if answer is None and mode == "linear" and any("floor" in operators(each) for each in (goal, *claims)):
                answer = backstop.current.run(partial(query, True), solver.interrupt, SECONDS[mode], name=goal.rank)
        except backstop.CutShort:
            solver.close()
            answer, self.cut = None, self.cut + 1
        if isinstance(answer, Theorem):
            self._proofs[goal].append(answer)
        else:
            failures.append((claims, answer))
        return answer
