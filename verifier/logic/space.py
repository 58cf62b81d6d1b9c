"""The space on which `random` values live.

`random X: T` declares a function on OUTCOMES, and in a formula X stands for its value at OUTCOME. Each item that has
random values takes OUTCOMES and CHANCE as givens. OUTCOME is never one: a bracket such as E[...] binds it, or else
the formula is read almost surely.
"""

from collections.abc import Collection

from verifier.logic import forms
from verifier.logic.terms import Term, variable
from verifier.logic.types import dist_of, type_variable

# Instances and witnesses call the first two by these names.
OUTCOMES = type_variable("Outcomes#space")
CHANCE = variable("Pr#space", dist_of(OUTCOMES))
OUTCOME = variable("outcome#space", OUTCOMES)


def aliases(givens: Collection[str]) -> dict[str, str]:
    """A citation or an instance may call the space S and D, unless the item has other givens of those names."""
    known = {"S": "Outcomes", "D": "Pr"} if "Outcomes" in givens and "Pr" in givens else {}
    return {alias: name for alias, name in known.items() if alias not in givens}


def is_random(term: Term) -> bool:
    return OUTCOME.data in term.variables


def is_constant(function: Term) -> bool:
    """Whether a function of the outcome ignores it."""
    return (point := forms.fresh(OUTCOMES, function)).data not in forms.apply(function, point).variables


def surely(formula: Term) -> Term:
    """The formula almost surely, or as it stands if nothing in it is random."""
    return forms.almost_surely(OUTCOME, CHANCE, formula) if is_random(formula) else formula


def certain_event(formula: Term) -> Term | None:
    """The random formula from which `surely` makes this one, if there is one."""
    if formula.op != "eq" or formula.args[0].op != "mean" or formula.args[0].args[0] is not CHANCE:
        return None
    value = forms.apply(formula.args[0].args[1], OUTCOME)
    return value.args[0] if value.op == "ite" and surely(value.args[0]) is formula else None
