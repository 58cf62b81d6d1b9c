"""The reading of a whole formula that may have random values outside brackets.

Such a formula is meant almost surely. The quantifiers that it opens with stay outside, and so do those that only `and`,
or an `implies` after something fixed, keeps from the front. This is decided on the text, since the terms of
`exists x: P` and `not forall x: not P` are the same.
"""

from collections.abc import Sequence
from functools import partial

from verifier.elaboration import binders
from verifier.elaboration.scope import Scope
from verifier.logic import forms
from verifier.logic.space import is_random, surely
from verifier.logic.terms import Term, make
from verifier.syntax.tree import Expr


def claim(scope: Scope, expr: Expr, under: Sequence[binders.Range] = ()) -> Term:
    """Neither the term nor a condition that it adds to the scope is random.

    `under` holds the ranges of a `forall` if the formula is its body, or ends the `and` that is.
    """
    if not scope.has_space:
        return scope.statement(expr)
    if expr.kind == "quantifier" and expr.text != "fun":
        return _quantified(scope, expr)
    inner, is_connected = scope.inner(), expr.kind == "infix" and expr.text in ("and", "implies")
    term = _connected(inner, expr, under) if is_connected else inner.statement(expr)
    scope.charge(inner.conditions, surely)
    return _links_apart(scope, term, expr) if expr.kind == "chain" else almost_surely(scope, term, expr)


def almost_surely(scope: Scope, term: Term, expr: Expr) -> Term:
    """As `surely`, with a note for readers where that changes the formula."""
    if is_random(term):
        scope.note("surely", "", surely(term), expr)
    return surely(term)


def _connected(scope: Scope, expr: Expr, under: Sequence[binders.Range]) -> Term:
    """In `forall k: integrable[X(k)] and P`, P may rely on the first part at every k, or else the whole is false."""
    left, right = expr.args
    under = under if expr.text == "and" else ()
    first, guarded = claim(scope, left) if expr.text == "and" else scope.statement(left), scope.inner()
    second = guarded.statement(right) if is_random(first) else claim(guarded, right, under)
    guard = make("and", first, binders.for_all(under, first)) if under and first.op == "integrable" else first
    scope.charge(guarded.conditions, partial(forms.implies, guard))
    return make(expr.text, first, second)


def _links_apart(scope: Scope, chain: Term, expr: Expr) -> Term:
    """`0 < a <= X` says that 0 < a, and that a <= X almost surely."""
    links = [chain]
    while links[-1].op == "and":
        links += links.pop().args
    fixed = [link for link in links if not is_random(link)]
    if not (fixed and is_random(chain)):
        return almost_surely(scope, chain, expr)
    return forms.conjunction([*fixed, almost_surely(scope, forms.conjunction(filter(is_random, links)), expr)])


def _quantified(scope: Scope, expr: Expr) -> Term:
    """A quantifier over a random set cannot stay outside, and nor can those after it."""
    inner, written = scope.inner(), expr.args[-1]
    ranges = binders.bind(inner, expr.args[:-1])
    count = next((index for index, each in enumerate(ranges) if is_random(each.domain)), len(ranges))
    outside, inside = ranges[:count], ranges[count:]
    nest = partial(binders.nest, forms.forall if expr.text == "forall" else forms.exists)
    if inside:
        body = almost_surely(scope, nest(inside, inner.statement(written)), expr)
    else:
        body = claim(inner, written, outside if expr.text == "forall" else ())
    term = nest(outside, body)

    def around(known: int, test: Term) -> Term:
        return binders.for_all(outside[:known], surely(binders.for_all(ranges[count:known], test)))

    for index, each in enumerate(ranges):
        scope.charge(each.conditions, partial(around, index))
    scope.charge(inner.conditions, partial(around, len(ranges)))
    scope.note("form", "", term, expr)
    return term
