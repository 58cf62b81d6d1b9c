"""Why a claim of analysis is false in a case, where that is not a matter of two sides."""

from __future__ import annotations

from functools import partial

from verifier.logic.forms import MINUS_ONE
from verifier.logic.terms import Term
from verifier.small_cases.analysis import forms
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show_number, show_sides
from verifier.small_cases.evaluation.values import Continuous, telling_means

_FIXED = {
    "foundation.summable": "the absolute values of the terms add up to infinity",
    "foundation.integrable_on": "the absolute value has an infinite integral",
    "foundation.bigO": "no multiple of the second function stays above the first",
    "foundation.almost_everywhere": "it fails on a whole interval",
    "foundation.eventually": "it fails again and again, however far one goes",
}
_OF_A_LIMIT = ("foundation.tends", "foundation.converges", "foundation.tends_to_infinity")


def reason_against(world: World, atom: Term) -> str | None:
    """For a formula that evaluates to false. Raises Unknown."""
    if atom.op == "or" and atom.args[0].op == "finite":  # the condition of a sum
        return reason_against(world, atom.args[1])
    if atom.op == "integrable":
        return "the absolute value has an infinite mean"
    if atom.op == "eq" and atom.args[0].type.kind == "Dist":
        return _how_laws_differ(world, atom)
    if atom.op != "defined":
        return None
    return _where_it_tends(world, atom) if atom.data in _OF_A_LIMIT else _FIXED.get(atom.data)


def _where_it_tends(world: World, atom: Term) -> str | None:
    function = atom.args[3]
    if atom.data.endswith("infinity") and function.op == "lam" and MINUS_ONE in function.args[0].args:
        return None  # the author may have written -infinity, and then this is not the author's function
    domain, way, body = map(world.value, atom.args[1:4])
    found = forms.limit_points(world, domain, way, partial(body.at, world))
    words = {1: "infinity", -1: "-infinity"}
    points = list(dict.fromkeys(words.get(end[0]) or show_number(end[1]) for end in found if end))
    if len(points) > 1:
        return f"there is no limit: along one path it is {points[0]}, and along another {points[1]}"
    return f"the limit is {points[0]}" if points and all(found) else None


def _how_laws_differ(world: World, atom: Term) -> str | None:
    first, second = map(world.value, atom.args)
    is_numeric = not atom.args[0].type.args[0].args and Continuous in (type(first), type(second))
    if not (is_numeric and (found := telling_means(world, first, second))):
        return None
    left, right = show_sides(*found[1:])
    return f"{found[0]} is {left} on the left and {right} on the right"
