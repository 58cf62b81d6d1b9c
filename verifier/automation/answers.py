"""Asks z3, unless one of its earlier answers settles the question."""

from collections import defaultdict
from collections.abc import Sequence

from verifier.automation.solver_accidents import inside_solver, is_avoided
from verifier.kernel.rules import Theorem
from verifier.kernel.z3_door import Gap, Solver
from verifier.logic.terms import Term

EFFORT = {"linear": 300_000, "nonlinear": 30_000, "algebraic": 60_000}  # z3's resource units


class Answers:
    """One for each search, so that no answer depends on what else was checked."""

    def __init__(self) -> None:
        self._solver = Solver()
        self._proofs: dict[Term, list[Theorem]] = defaultdict(list)
        self._failures: dict[object, list[tuple[frozenset[Term], Gap | None]]] = defaultdict(list)

    def close(self) -> None:
        self._solver.close()

    def ask(
        self, facts: Sequence[Theorem], goal: Term, mode: str, scale: int, watched: Sequence[Term]
    ) -> Theorem | Gap | None:
        if is_avoided(goal):
            return None
        given = {fact.claim: fact for fact in facts}
        for proof in self._proofs[goal]:
            if all(fact.claim in given and fact.hypotheses <= given[fact.claim].hypotheses for fact in proof.premises):
                return proof
        claims, failures = frozenset(given), self._failures[goal, mode, scale, tuple(watched)]
        for known, failure in failures:
            if claims == known or (failure is not None and claims <= known):
                return failure
        with inside_solver(goal):
            answer = self._solver.solve(facts, goal, mode, EFFORT[mode] * scale, watched)
        if isinstance(answer, Theorem):
            self._proofs[goal].append(answer)
        else:
            failures.append((claims, answer))
        return answer
