"""The door to z3. Only `unsat` makes a theorem."""

import re
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from verifier.kernel import z3_library
from verifier.kernel.rules import Query, Theorem, _derived
from verifier.kernel.smtlib import MODES, PREAMBLE, definitions, in_mode, lemmas, node
from verifier.logic.terms import Term

_GROEBNER = ":smt.arith.nl.grobner"  # a method that ignores the limit on work. The option holds for the whole process
_OPTIONS = "(set-option :produce-unsat-cores true)"
_CHECKS = {
    "linear": "(check-sat)",
    "nonlinear": f"(set-option {_GROEBNER} false)(check-sat)(set-option {_GROEBNER} true)",
    "algebraic": "(check-sat-using qfnra-nlsat)",
}
_BY_ELIMINATION = "(check-sat-using (then simplify propagate-values solve-eqs simplify smt))"


class Gap(frozenset[Term]):
    """The goal does not follow in this mode. That refutes nothing, but it can guide a search.

    Its members are the watched formulas that are false in z3's assignment.
    """


class Solver:
    """A z3 context, which costs more to make than most queries take. The same run of queries gets the same answers.

    Facts lie above one `push`, and the denied goal above a second. The next query pops the goal. It keeps the facts
    only if both queries are linear, and its own facts begin with just those.
    """

    def __init__(self) -> None:
        self.asserted = 0  # how many facts it has handed to z3, as a measure of work
        self._context: Any = None
        self._closing = threading.Lock()

    def _open(self) -> None:
        self._context = z3_library.new_context(None)
        self._free = weakref.finalize(self, z3_library.delete_context, self._context)
        self._defined = {mode: set[str]() for mode in MODES}
        self._defined_since: set[str] | None = None  # with the names of later queries on the same facts
        self._held: list[Term] = []  # the facts of the last query, if it was linear
        self._run(f"{PREAMBLE}{_OPTIONS}(push 2)")

    def close(self) -> None:
        """Frees the context, which holds 16 MiB. A later query opens another."""
        with self._closing:
            if self._context is not None:
                self._context = None
                self._free()

    def interrupt(self) -> None:
        """Makes the running query give up. Call it from another thread, and close the solver afterwards."""
        with self._closing:
            if self._context is not None:
                z3_library.interrupt(self._context)

    def _run(self, text: str) -> str:
        """An error in the text ends the process, so no answer is read from a query that z3 took only in part."""
        return z3_library.evaluate(self._context, text).strip()

    def solve(
        self,
        facts: Sequence[Theorem],
        goal: Term,
        mode: str,
        effort: int,
        watched: Sequence[Term] = (),
        eliminating: bool = False,
    ) -> Theorem | Gap | None:
        """The goal, from those facts that z3 needed. None when z3 gives up.

        `eliminating` has it solve the equations first, which is slower but settles systems of congruences.
        """
        answer = None
        if self._context is None:
            self._open()
        try:
            answer = self._answer(facts, goal, mode, effort, watched, eliminating)
        finally:
            if answer is None:  # nothing is asked of a context that was stopped halfway
                self.close()
        return answer

    def _answer(
        self, facts: Sequence[Theorem], goal: Term, mode: str, effort: int, watched: Sequence[Term], eliminating: bool
    ) -> Theorem | Gap | None:
        claims = [fact.claim for fact in facts]
        declared, kept, may_keep = (*claims, goal, *watched), len(self._held), mode == "linear" and not eliminating
        if not (kept and may_keep) or self._held != claims[:kept]:
            kept, self._defined_since = 0, None
        elif self._defined_since is None:  # what is defined above the facts is popped with them
            self._defined_since = set(self._defined[mode])
        self._held = claims if may_keep else []
        defined = self._defined[mode] if self._defined_since is None else self._defined_since
        added, asked = list(map(node, claims[kept:])), list(map(node, (goal, *watched)))
        self.asserted += len(added)
        has_core = mode != "algebraic" and not eliminating  # a tactic is not trusted to say which facts it needed
        assertion = "(assert (! {0} :named f{1}))" if has_core else "(assert {0})"
        query = [
            "(pop)" if kept else "(pop 2)",
            *definitions([*added, *asked], mode, defined),
            "" if kept else "(push)" if may_keep else "(push 2)",
            *lemmas(added, mode),
            *[assertion.format(each.name, index) for index, each in enumerate(added, kept)],
            "(push)" if may_keep else "",
            *lemmas(asked, mode),
            f"(assert (not {asked[0].name}))",
            f"(set-option :reproducible-resource-limit {effort})",  # z3 forgets it after each text
            _BY_ELIMINATION if eliminating else _CHECKS[mode],
        ]
        answer = self._run(in_mode("".join(query), mode))
        if answer == "unsat":
            if has_core:
                facts = [facts[int(index)] for index in re.findall(r"f(\d+)", self._run("(get-unsat-core)"))]
            needed = tuple([fact.claim for fact in facts])
            return _derived(goal, facts, engine="z3", query=Query(needed, goal, declared, mode))
        if answer != "sat":
            return None
        names = [in_mode(node(each).name, mode) for each in watched]
        values = self._run(f"(get-value ({' '.join(names)}))") if watched else ""
        return Gap([each for each, name in zip(watched, names, strict=True) if f"({name} false)" in values])
