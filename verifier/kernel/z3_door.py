"""The door to z3. Only `unsat` makes a theorem."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from z3 import z3core

from verifier.kernel.rules import Query, Theorem, _derived
from verifier.kernel.smtlib import declarations, node
from verifier.logic.terms import Term

BACKSTOP_MS = 4000  # `effort` is the limit that repeats exactly; this one only ends a query that ignores it


@dataclass(frozen=True)
class Gap:
    """The goal does not follow in this mode. That refutes nothing, but it can guide a search."""


def solve(facts: Sequence[Theorem], goal: Term, mode: str, effort: int) -> Theorem | Gap | None:
    """The goal, from those facts that z3 needed. None when z3 gives up."""
    with_core = mode != "algebraic"
    declared = (*(fact.claim for fact in facts), goal)
    query = [
        f"(set-option :produce-unsat-cores {str(with_core).lower()})",
        declarations(declared, mode),
        *(f"(assert (! {node(fact.claim).name} :named f{index}))" for index, fact in enumerate(facts)),
        f"(assert (not {node(goal).name}))",
        f"(set-option :rlimit {effort})(set-option :timeout {BACKSTOP_MS})",
        "(check-sat-using smt)" if with_core else "(check-sat-using qfnra-nlsat)",
    ]
    config = z3core.Z3_mk_config()
    context = z3core.Z3_mk_context(config)
    z3core.Z3_del_config(config)
    try:
        # An error in the text raises here, so no answer is read from a query that z3 took only in part.
        answer = z3core.Z3_eval_smtlib2_string(context, "\n".join(query)).strip()
        if answer == "unsat":
            if with_core:
                core = z3core.Z3_eval_smtlib2_string(context, "(get-unsat-core)")
                facts = [facts[int(index)] for index in re.findall(r"f(\d+)", core)]
            asked = Query(tuple(fact.claim for fact in facts), goal, declared, mode)
            return _derived(goal, facts, engine="z3", query=asked)
        return Gap() if answer == "sat" else None
    finally:
        z3core.Z3_del_context(context)
