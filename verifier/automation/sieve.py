"""Guesses which of many claims follow from some facts. The kernel then proves the survivors in one query."""

import re
from collections.abc import Sequence

from z3 import z3core

from verifier.automation.context import EFFORT, Context, suits
from verifier.kernel.rules import Theorem
from verifier.kernel.smtlib import declarations, node
from verifier.kernel.z3_door import BACKSTOP_MS
from verifier.logic.terms import Term

MOST_UNDECIDED = 3


def survivors(facts: Sequence[Theorem], claims: Sequence[Term], mode: str, context: Context) -> list[Term]:
    """Each assignment that z3 finds rules out many claims at once."""
    context.spend(1 + len(facts) // 20)
    facts = [fact for fact in facts if suits(fact.claim, mode)]
    claims = [claim for claim in claims if suits(claim, mode)]
    setup = [
        declarations([*(fact.claim for fact in facts), *claims], mode),
        *(f"(assert {node(fact.claim).name})" for fact in facts),
        f"(set-option :rlimit {EFFORT[mode]})(set-option :timeout {BACKSTOP_MS})",
    ]
    solver = z3core.Z3_mk_context(None)
    try:
        z3core.Z3_eval_smtlib2_string(solver, "\n".join(setup))
        groups, kept, undecided = [list(claims)] if claims else [], [], 0
        while groups and undecided < MOST_UNDECIDED:
            group = groups.pop()
            names = " ".join(node(claim).name for claim in group)
            answer = z3core.Z3_eval_smtlib2_string(solver, f"(push)(assert (not (and true {names})))(check-sat)")
            values = z3core.Z3_eval_smtlib2_string(solver, f"(get-value ({names}))") if answer == "sat\n" else ""
            z3core.Z3_eval_smtlib2_string(solver, "(pop)")
            context.spend({"sat\n": 1, "unsat\n": 1}.get(answer, 15))
            false = set(re.findall(r"\((\w+) false\)", values))
            if answer == "unsat\n":
                kept += group
            elif false:
                groups += filter(None, [[claim for claim in group if node(claim).name not in false]])
            else:
                undecided += 1
                groups += [group[len(group) // 2 :], group[: len(group) // 2]] if len(group) > 1 else []
        return kept
    finally:
        z3core.Z3_del_context(solver)
