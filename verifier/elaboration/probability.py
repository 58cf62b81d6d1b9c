"""The forms that bind a random draw. Their bodies need only be defined almost surely."""

from collections.abc import Sequence
from functools import partial

from verifier.elaboration import analysis, sorts, templates
from verifier.elaboration.binders import (
    Range,
    bind,
    for_all,
    is_endless,
    is_plainly_finite,
    over_sets,
    over_tuples,
    require_finite,
)
from verifier.elaboration.entries import of_each
from verifier.elaboration.scope import Scope, Value, tuple_of
from verifier.elaboration.sorts import BOOL, REAL
from verifier.elaboration.templates import as_one_variable, of_foundation
from verifier.logic import forms
from verifier.logic.space import CHANCE, OUTCOME, OUTCOMES, VERSIONS, information, is_random, surely
from verifier.logic.terms import Term, abstract, make, number, substitute
from verifier.printing.printer import show
from verifier.syntax.precedence import is_bar, node
from verifier.syntax.tree import Expr

_NO_MEAN = "takes the mean of {}, which may not be integrable"
_PRODUCT_FAULT = "takes the covariance of {}, whose product may not be integrable"


class Draw:
    """The joint law of some `~` binders. Terms about the draw mention the binders' own variables."""

    def __init__(self, scope: Scope, ranges: Sequence[Range]) -> None:
        self.names = {each.variable.data for each in ranges}
        self.dist = ranges[-1].domain
        for each in reversed(ranges[:-1]):
            self.dist = make("joint", each.domain, abstract(each.variable, self.dist))
        self._point, self._parts = as_one_variable(scope, [each.variable for each in ranges])

    def function(self, body: Term) -> Term:
        return abstract(self._point, substitute(body, self._parts))

    def make(self, op: str, body: Term) -> Term:
        return make(op, self.dist, self.function(body))

    def probability(self, event: Term) -> Term:
        return forms.probability(self._point, self.dist, substitute(event, self._parts))

    def almost_surely(self, event: Term) -> Term:
        if self._point is OUTCOME:
            return surely(event)
        return forms.almost_surely(self._point, self.dist, substitute(event, self._parts))


def _distribution(scope: Scope, binder: Expr) -> Value:
    if binder.text != "~":
        raise scope.error(binder, "expected a draw from a distribution, as in x ~ D or x ~ uniform(S)")
    return scope.of_kind("Dist", binder.args[-1])


def _draw(scope: Scope, binders: Sequence[Expr], form: Expr) -> tuple[Draw, Scope]:
    """Without binders, the draw is that of the outcome on which all random values depend."""
    inner = scope.inner()
    if not binders:
        if not scope.has_space:
            advice = "declare them first, as in `random X: Real`, or name the draw, as in E[x ~ D](...)"
            raise scope.error(form, f"{show(form)} speaks of random values; {advice}")
        return Draw(scope, [Range(OUTCOME, sorts.sort_of(OUTCOMES), CHANCE, (), form)]), inner
    ranges = bind(inner, binders, _distribution)
    scope.charge(ranges[0].conditions)
    for index, each in enumerate(ranges[1:], 1):
        scope.charge(each.conditions, Draw(scope, ranges[:index]).almost_surely)
    return Draw(scope, ranges), inner


def _integrable(scope: Scope, draw: Draw, body: Term, written: Expr) -> Term:
    """The mean, which must exist."""
    scope.require(draw.make("integrable", body), written, _NO_MEAN)
    return draw.make("mean", body)


def mean(scope: Scope, expr: Expr) -> Value:
    """E and Pr, each with or without a condition after a bar."""
    draw, inner = _draw(scope, expr.args[:-1], expr)
    written, given = expr.args[-1].args if is_bar(expr.args[-1]) else (expr.args[-1], None)
    known = _condition(inner, given, expr) if given else None
    event = known.term if known and known.sort == BOOL else None
    guarded = inner.inner()
    body = Value(guarded.statement(written), BOOL) if expr.text == "Pr" else guarded.value(written)
    inner.charge(guarded.conditions, lambda test: forms.implies(event, test) if event else test)
    scope.charge(inner.conditions, draw.almost_surely)
    if known and not event:
        if expr.text == "Pr":
            return _given_value(scope, forms.indicator(body.term), known, written)
        return of_each(scope, body, written, lambda entry, x: _given_value(entry, x, known, written))

    def conditioned(term: Term) -> Value:
        return Value(forms.divide(term, draw.probability(event)) if event else term, REAL)

    def of_entry(scope: Scope, x: Term) -> Value:
        return conditioned(_integrable(scope, draw, make("mul", x, forms.indicator(event)) if event else x, written))

    if expr.text == "Pr":
        value = conditioned(draw.probability(make("and", body.term, event) if event else body.term))
    else:
        value = of_each(scope, body, written, of_entry)
    if given and event:
        possible = make("lt", forms.ZERO, draw.probability(event))
        scope.require(possible, given, "conditions on {}, which may have probability 0")
    return value


def _condition(scope: Scope, given: Expr, form: Expr) -> Value:
    """What follows the bar: a statement, or a random value."""
    value = scope.value(given)
    if value.sort != BOOL and (len(form.args) > 1 or not is_random(value.term)):
        fault = "this form names its draw" if len(form.args) > 1 else f"{show(given)} is not random"
        advice = f"condition on a statement, such as {show(given)} = ..., or on a `random` value, as in E[X | Y]"
        raise scope.error(given, f"{show(given)} has type {value.sort}, and {fault}: {advice}")
    return value


def _given_value(scope: Scope, body: Term, known: Value, written: Expr) -> Value:
    """The conditional mean of a number at the outcome."""
    function = abstract(OUTCOME, body)
    scope.require(make("integrable", CHANCE, function), written, _NO_MEAN)
    parts = CHANCE, VERSIONS, function, information(abstract(OUTCOME, known.term)), OUTCOME
    return of_foundation(scope, "conditional_mean", parts, written)


def _random(scope: Scope, expr: Expr) -> tuple[Draw, Value]:
    draw, inner = _draw(scope, expr.args[:-1], expr)
    if is_bar(expr.args[-1]):
        raise scope.error(expr.args[-1], f"only E, Pr and Var take a condition after a bar, and {expr.text} does not")
    body = inner.value(expr.args[-1])
    scope.charge(inner.conditions, draw.almost_surely)
    return draw, body


def _several(scope: Scope, expr: Expr) -> tuple[Draw, list[Value]]:
    """For a body that lists its parts."""
    draw, inner = _draw(scope, expr.args[:-1], expr)
    values = [inner.value(part) for part in expr.args[-1].args]
    scope.charge(inner.conditions, draw.almost_surely)
    return draw, values


def variance(scope: Scope, expr: Expr) -> Value:
    written, given = expr.args[-1].args if is_bar(expr.args[-1]) else (expr.args[-1], None)
    draw, body = _random(scope, expr._replace(args=(*expr.args[:-1], written)))
    inner = _draw(scope, expr.args[:-1], expr)[1] if given else scope.inner()
    known = _condition(inner, given, expr) if given else None
    if given and known and known.sort == BOOL:
        raise scope.error(given, f"Var takes a random value after a bar, and {show(given)} is a statement")
    scope.charge(inner.conditions, draw.almost_surely)

    def averaged(scope: Scope, x: Term) -> Term:
        return _given_value(scope, x, known, written).term if known else _integrable(scope, draw, x, written)

    centre, two = averaged(scope, scope.numeric(body, written).term), number(2)
    fault = "takes the variance of {}, whose square may not be integrable"
    scope.require(draw.make("integrable", make("pow", body.term, two)), written, fault)
    # The centred square is then integrable too, so its condition is dropped.
    return Value(averaged(scope.inner(), make("pow", forms.minus(body.term, centre), two)), REAL)


def covariance(scope: Scope, expr: Expr) -> Value:
    written = expr.args[-1]
    if written.kind != "tuple" or len(written.args) != 2:
        raise scope.error(written, "a covariance is of two numbers: write Cov[a, b], or Cov[x ~ D](a, b)")
    draw, values = _several(scope, expr)
    if all(sorts.is_vector(value.sort) for value in values):
        return _covariance_matrix(scope, draw, values, written)
    terms = [scope.numeric(value, part).term for value, part in zip(values, written.args, strict=True)]
    centred = [forms.minus(x, _integrable(scope, draw, x, part)) for x, part in zip(terms, written.args, strict=True)]
    scope.require(draw.make("integrable", make("mul", *terms)), written, _PRODUCT_FAULT)
    return Value(draw.make("mean", make("mul", *centred)), REAL)


def _covariance_matrix(scope: Scope, draw: Draw, vectors: Sequence[Value], written: Expr) -> Value:
    def centred(part: Expr, scope: Scope, x: Term) -> Value:
        return Value(forms.minus(x, _integrable(scope, draw, x, part)), REAL)

    def has_mean(scope: Scope, entry: Term) -> Value:
        scope.require(draw.make("integrable", entry), written, _PRODUCT_FAULT)
        return Value(entry, REAL)

    parts = [of_each(scope, x, part, partial(centred, part)) for x, part in zip(vectors, written.args, strict=True)]
    of_each(scope, templates.of_values(scope, "outer", vectors, written), written, has_mean)
    products = templates.of_values(scope, "outer", parts, written)
    return of_each(scope, products, written, lambda _, entry: Value(draw.make("mean", entry), REAL))


def integrable(scope: Scope, expr: Expr) -> Value:
    if len(expr.args) > 1 and expr.args[0].text != "~":
        return analysis.on_the_line("integrable_on", scope, expr)
    draw, body = _random(scope, expr)
    return of_each(scope, body, expr.args[-1], lambda _, entry: Value(draw.make("integrable", entry), BOOL))


def law(scope: Scope, expr: Expr) -> Value:
    draw, body = _random(scope, expr)
    return Value(draw.make("law", body.exact), sorts.compound("Dist", body.sort))


def has_law(scope: Scope, expr: Expr) -> Value:
    """`e ~ D`."""
    if not scope.has_space or expr.text != "~":
        advice = "; between a random value and its law, it stands alone, as in X ~ D"
        raise scope.error(expr, f"~ belongs in the square brackets of E, Pr or Var, as in E[x ~ D](...){advice}")
    written, stated = expr.args
    found, dist = law(scope, expr._replace(kind="operator", text="law", args=(written,))), scope.value(stated)
    if is_random(dist.term):
        advice = "" if dist.sort.kind == "Dist" else f"; for equal laws write {show(written)} ~ law[{show(stated)}]"
        raise scope.error(stated, f"after ~ comes a fixed distribution, and {show(stated)} is random{advice}")
    if dist.sort.kind != "Dist":
        raise scope.mismatch(stated, dist.sort, "a distribution")
    scope.common(found.sort, dist.sort, expr)
    return Value(forms.equal(found.term, dist.term), BOOL)


def independent(scope: Scope, expr: Expr) -> Value:
    *draws, binder, written = expr.args
    if binder.text == "~" and written.kind == "tuple":
        return _mutually_independent(scope, expr)
    usage = "write independent[x ~ D, i in I](...), with one index set I that does not depend on the draw"
    if scope.has_space and (not draws or draws[0].text != "~"):
        usage = "write independent[i in I](...), with one index set I that is not random"
    if binder.text == "~" or (draws[0].text != "~" if draws else not scope.has_space):
        raise scope.error(expr, usage)
    draw, inner = _draw(scope, draws, expr)
    index, *others = bind(inner, [binder])
    if others or any(draw.names & term.variables for term in (index.domain, *(each.term for each in index.conditions))):
        raise scope.error(binder, usage)
    scope.charge(index.conditions)
    # The operator speaks of finite families. After a named draw, the index set is taken for finite unless it is a type.
    by_parts = is_endless(index.domain) or not (draws or is_plainly_finite(index.domain))
    if not by_parts:
        require_finite(scope, index.domain, index.written, "speaks of independence over")
    body = inner.value(written)
    scope.charge(inner.conditions, lambda test: for_all([index], draw.almost_surely(test)))
    parts = draw.dist, index.domain, abstract(index.variable, draw.function(body.term))
    if by_parts:
        return of_foundation(scope, "independent_family", parts, expr)
    return Value(make("independent", *parts), BOOL)


def of_values(word: str, scope: Scope, *arguments: Expr) -> Value:
    """`independent(X, Y, ...)` or `determines(Y, X)`."""
    listed = node("tuple", "", arguments, arguments[0], arguments[-1])
    form = listed._replace(kind="operator", text=word, args=(listed,))
    return (determines if word == "determines" else _mutually_independent)(scope, form)


def determines(scope: Scope, expr: Expr) -> Value:
    """The second value is almost surely a function of the first."""
    if expr.args[-1].kind != "tuple" or len(expr.args[-1].args) != 2:
        raise scope.error(expr.args[-1], "write determines(Y, X), or determines[x ~ D](a, b)")
    draw, values = _several(scope, expr)
    parts = (information(draw.function(each.term)) for each in values)
    return of_foundation(scope, "refines", (draw.dist, *parts), expr)


def _mutually_independent(scope: Scope, expr: Expr) -> Value:
    """Each value is independent of all the others together."""
    draw, values = _several(scope, expr)
    pairs = [(each, tuple_of([*values[:place], *values[place + 1 :]])) for place, each in enumerate(values)]
    pairs = pairs[:1] if len(values) == 2 else pairs
    parts = ((draw.dist, draw.function(one.exact), draw.function(rest.exact)) for one, rest in pairs)
    claims = (of_foundation(scope, "independent_values", each, expr).term for each in parts)
    return Value(forms.conjunction(claims), BOOL)


def weighted(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr, "puts weights on", or_summable=True)
    written = expr.args[-1]
    domain, weight = over_tuples(scope, ranges, scope.numeric(body, written).term)
    scope.require(for_all(ranges, make("le", forms.ZERO, body.term)), written, "has weights {}, which may be negative")
    total = forms.equal(make("sum", domain, weight), forms.ONE)
    scope.require(total, written, "has weights {}, which may not sum to 1")
    return Value(make("weighted", domain, weight), sorts.compound("Dist", sorts.product([r.sort for r in ranges])))


def product(scope: Scope, expr: Expr) -> Value:
    """`product[i in 1..n](D(i))`, the law of a sequence of independent draws."""
    (index, *others), body = over_sets(scope, expr)
    if others or index.domain.op != "range" or index.domain.args[0] is not forms.ONE:
        raise scope.error(expr.args[0], "independent draws are written product[i in 1..n](D(i))")
    if body.sort.kind != "Dist":
        advice = "a product of numbers is written prod[...]"
        raise scope.error(expr.args[-1], f"expected a distribution, but this has type {body.sort}; {advice}")
    count = index.domain.args[1]
    term = of_foundation(scope, "product_law", (count, abstract(index.variable, body.exact)), expr).term
    return Value(term, sorts.compound("Dist", sorts.compound("Seq", body.sort.args[0])))


def _simplex(scope: Scope, binder: Expr) -> Value:
    value = scope.value(binder.args[-1])
    if binder.text != "in" or len(binder.args) > 2 or value.term.op != "simplex":
        raise scope.error(binder, "expected a simplex, as in [d in simplex(S)], or for an integral a set of reals")
    return value


def _is_over_simplex(scope: Scope, binder: Expr) -> bool:
    domain = binder.args[-1]
    return (
        binder.kind == "binder" and domain.kind in ("name", "call") and scope.inner().value(domain).sort.kind == "Dist"
    )


def integral(scope: Scope, expr: Expr) -> Value:
    """`integral`, and `volume`, which is the integral of an indicator."""
    if len(expr.args) > 2:
        raise scope.error(expr.args[1], f"{expr.text} binds one variable; write one inside another")
    if expr.text == "integral" and not _is_over_simplex(scope, expr.args[0]):
        return analysis.on_the_line("integral_on", scope, expr)
    inner, written = scope.inner(), expr.args[-1]
    ranges = bind(inner, expr.args[:1], _simplex)
    draw = Draw(scope, ranges)
    body = inner.statement(written) if expr.text == "volume" else inner.number(written).term
    scope.charge(ranges[0].conditions)
    scope.charge(inner.conditions, draw.almost_surely)
    average = draw.probability(body) if expr.text == "volume" else _integrable(scope, draw, body, written)
    return Value(make("mul", make("volume", draw.dist.args[0]), average), REAL)


OPERATORS = {
    **dict.fromkeys(("E", "Pr"), mean),
    **dict.fromkeys(("integral", "volume"), integral),
    "Var": variance,
    "Cov": covariance,
    "integrable": integrable,
    "law": law,
    "independent": independent,
    "determines": determines,
    "weighted": weighted,
    "product": product,
}
