"""The space on which `random` values live.

`random X: T` declares a function on OUTCOMES, and in a formula X stands for its value at OUTCOME. Each item that has
random values takes OUTCOMES and CHANCE as givens. OUTCOME is never one: a bracket such as E[...] binds it, or else
the formula is read almost surely.
"""

from collections.abc import Collection

from verifier.logic import forms
from verifier.logic.terms import Term, abstract, variable
from verifier.logic.types import BOOL, REAL, dist_of, function, type_variable

# Instances and witnesses call the first two by these names.
OUTCOMES = type_variable("Outcomes#space")
CHANCE = variable("Pr#space", dist_of(OUTCOMES))
OUTCOME = variable("outcome#space", OUTCOMES)

# An item that conditions on a value has one more given: the conditional mean of each variable on each information.
_NUMBER, _INFORMATION = function(OUTCOMES, REAL), function(OUTCOMES, function(OUTCOMES, BOOL))
VERSIONS = variable("versions#space", function(_NUMBER, function(_INFORMATION, _NUMBER)))
VERSIONS_NAME = "the versions"  # which no text can write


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


def information(value: Term) -> Term:
    """What a function of the outcome tells: the relation between two outcomes at which it has the same value."""
    first = forms.fresh(value.type.args[0], value)
    second = forms.fresh(first.type, value, first)
    return abstract(first, abstract(second, forms.equal(forms.apply(value, first), forms.apply(value, second))))


def informant(relation: Term) -> Term | None:
    """The function from which `information` makes this relation, if there is one."""
    point = forms.fresh(relation.type.args[0], relation)
    same = forms.apply(forms.apply(relation, point), point)
    value = abstract(point, same.args[0]) if same.op == "eq" else None
    return value if value and information(value) is relation else None
