"""Suprema and infima, and the sets of optimisers."""

from functools import partial

from verifier.elaboration import sorts
from verifier.elaboration.binders import for_all, over_sets, over_tuples, require_inhabited
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import REAL
from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make
from verifier.syntax.tree import Expr


def _bound(word: str, scope: Scope, point: Term, domain: Term, body: Term, written: tuple[Expr, Expr]) -> Term:
    """An infimum is minus the supremum of the negatives."""
    noun, side = ("supremum", "above") if word == "sup" else ("infimum", "below")
    values = abstract(point, body if word == "sup" else forms.negative(body))
    require_inhabited(scope, domain, written[0], f"takes the {noun} over")
    scope.require(forms.bounded(domain, values), written[1], f"takes the {noun} of {{}}, which may be unbounded {side}")
    least = make("sup", domain, values)
    return least if word == "sup" else forms.negative(least)


def bound_over(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr, inhabited=True)
    term = scope.numeric(body, expr.args[-1]).term
    while ranges:
        last, level = ranges.pop(), scope.inner()
        term = _bound(expr.text, level, last.variable, last.domain, term, (last.written, expr.args[-1]))
        scope.charge(level.conditions, partial(for_all, ranges))
    return Value(term, REAL)


def bound_of_set(word: str, scope: Scope, written: Expr) -> Value:
    numbers = scope.of_kind("Set", written)
    if numbers.sort.args[0] not in sorts.NUMBERS:
        raise scope.mismatch(written, numbers.sort, "a set of numbers")
    point = scope.variable("x", numbers.term.type.args[0])
    return Value(_bound(word, scope, point, numbers.term, point, (written, written)), REAL)


def optimisers(scope: Scope, expr: Expr) -> Value:
    """A set, possibly empty: picking one optimiser would need a choice operator."""
    ranges, body = over_sets(scope, expr)
    domain, values = over_tuples(scope, ranges, scope.numeric(body, expr.args[-1]).term)
    term = forms.optimisers(domain, values, least=expr.text == "argmin")
    return Value(term, sorts.compound("Set", sorts.product([each.sort for each in ranges])))


OPERATORS = {**dict.fromkeys(("sup", "inf"), bound_over), **dict.fromkeys(("argmin", "argmax"), optimisers)}
