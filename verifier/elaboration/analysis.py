"""The notation of limits, series and integrals. What each form means is a definition in the foundation."""

from collections.abc import Callable, Sequence
from functools import partial

from verifier.elaboration import sorts, templates
from verifier.elaboration.binders import Range, bind, for_all, over_sets, over_tuples
from verifier.elaboration.relations import infinite_sign
from verifier.elaboration.scope import Generic, Meaning, Scope, Template, Value
from verifier.elaboration.sorts import BOOL, NUMBERS, REAL
from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make
from verifier.syntax.tree import Expr


def _one_variable(scope: Scope, expr: Expr, binders: Sequence[Expr], usage: str) -> tuple[Range, Scope]:
    inner = scope.inner()
    ranges = bind(inner, binders)
    if len(ranges) > 1:
        raise scope.error(expr, f"{expr.text} binds one variable: write {usage}")
    scope.charge(ranges[0].conditions)
    return ranges[0], inner


def _parts(scope: Scope, expr: Expr, count: int, usage: str) -> Sequence[Expr]:
    body = expr.args[-1]
    parts = body.args if body.kind == "tuple" else (body,)
    if len(parts) != count:
        raise scope.error(body, f"write {usage}")
    return parts


def _way(scope: Scope, moving: Range, target: Expr) -> Term:
    """How the variable moves: a gauge, and whether that goes to 0 or else to infinity."""
    point, sign = moving.variable, infinite_sign(scope, target)
    value = None if sign else scope.value(target)
    if value and value.sort.kind == "Pair":
        gauge = sorts.compound("Fun", sorts.sort_of(point.type), REAL)
        return scope.convert(value, sorts.compound("Pair", gauge, BOOL), target)
    if moving.sort not in NUMBERS:
        raise scope.mismatch(moving.written, sorts.compound("Set", moving.sort), "a set of numbers")
    if value:
        distance = forms.absolute(forms.minus(point, scope.numeric(value, target).term))
        return make("pair", abstract(point, distance), forms.TRUE)
    return make("pair", abstract(point, point if sign > 0 else forms.negative(point)), forms.FALSE)


_LIMITS = {"tends": "e, l", "converges": "e", "lim": "e", "bigO": "f, g", "eventually": "P"}


def limit(scope: Scope, expr: Expr) -> Value:
    """The bodies need only be defined eventually."""
    word, approach = expr.text, expr.args[-2]
    usage = f"{word}[n in Nat to infinity]({_LIMITS[word]})"
    if approach.kind != "approach":
        raise scope.error(approach, f"say where the variable goes, as in {usage} or [x in Real to 0]")
    moving, inner = _one_variable(scope, expr, (*expr.args[:-2], approach.args[0]), usage)
    parts = _parts(scope, expr, _LIMITS[word].count(",") + 1, usage)
    along = moving.domain, _way(scope, moving, approach.args[1])
    bodies = [
        inner.statement(part) if word == "eventually" else inner.number(part).term
        for part in (parts[:1] if word == "tends" else parts)
    ]

    def called(name: str, *bodies: Term, extra: Sequence[Term] = ()) -> Value:
        functions = [abstract(moving.variable, body) for body in bodies]
        return templates.of_foundation(scope, name, [*along, *functions, *extra], expr)

    scope.charge(inner.conditions, lambda test: called("eventually", test).term)
    if word != "tends":
        return called(word, *bodies)
    if sign := infinite_sign(scope, parts[1]):
        return called("tends_to_infinity", bodies[0] if sign > 0 else forms.negative(bodies[0]))
    outside = scope.inner()
    outside.names.pop(moving.variable.data.partition("#")[0], None)  # the limit cannot be read at the bound variable
    value = outside.number(parts[1]).term
    scope.charge(outside.conditions)
    return called(word, *bodies, extra=[value])


def summable(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr)
    terms = scope.numeric(body, expr.args[-1]).term
    return templates.of_foundation(scope, "summable", over_tuples(scope, ranges, terms), expr)


def _on_the_line(scope: Scope, expr: Expr) -> tuple[Range, Term]:
    """A variable that ranges over real numbers, and a body that is defined almost everywhere."""
    over, inner = _one_variable(scope, expr, expr.args[:-1], "one inside another")
    if over.sort != REAL:
        raise scope.mismatch(over.written, sorts.compound("Set", over.sort), "a set of reals, such as [0, 1] or Real")
    written = expr.args[-1]
    body = inner.statement(written) if expr.text == "almost_everywhere" else inner.number(written).term
    scope.charge(inner.conditions, lambda test: _over("almost_everywhere", scope, over, expr, test).term)
    return over, body


def _over(name: str, scope: Scope, over: Range, use: Expr, body: Term) -> Value:
    return templates.of_foundation(scope, name, [over.domain, abstract(over.variable, body)], use)


def on_the_line(name: str, scope: Scope, expr: Expr) -> Value:
    over, body = _on_the_line(scope, expr)
    return _over(name, scope, over, expr, body)


def density(scope: Scope, expr: Expr) -> Value:
    over, body = _on_the_line(scope, expr)
    written = expr.args[-1]
    nonnegative = _over("almost_everywhere", scope, over, expr, make("le", forms.ZERO, body)).term
    scope.require(nonnegative, written, "has the density {}, which may be negative")
    total = forms.equal(_over("integral_on", scope, over, expr, body).term, forms.ONE)
    scope.require(total, written, "has the density {}, whose integral may not be 1")
    return Value(make("density", over.domain, abstract(over.variable, body)), sorts.compound("Dist", REAL))


def binds(meaning: Meaning | None) -> bool:
    """Whether it is a definition whose parameters are a set and then a function."""
    parameters = meaning.parameters if isinstance(meaning, Generic | Template) else ()
    kinds = [(each.sort if isinstance(each, Value) else each).kind for each in parameters]
    return kinds == ["Set", "Fun"]


def by_definition(scope: Scope, expr: Expr) -> Value:
    """`name[x in A](e)` is `name(A, f)`, where f is e on A and a fixed value elsewhere."""
    over, inner = _one_variable(scope, expr, expr.args[:-1], f"{expr.text}[x in A](e)")
    body = inner.value(expr.args[-1])
    scope.charge(inner.conditions, partial(for_all, [over]))
    inside = forms.member(over.variable, over.domain)
    value = body.exact if inside is forms.TRUE else make("ite", inside, body.exact, sorts.default(body.sort))
    index = sorts.widened(over.sort)
    arguments = {
        "its set": Value(over.domain, sorts.compound("Set", index)),
        "its function": Value(abstract(over.variable, value), sorts.compound("Fun", index, body.sort)),
    }
    calling = scope.inner()
    calling.names |= arguments
    names = [expr._replace(kind="name", text=name, args=()) for name in (expr.text, *arguments)]
    result = calling.value(expr._replace(kind="call", text="", args=tuple(names)))
    scope.charge(calling.conditions)
    return result


LIMITS: dict[str, Callable[[Scope, Expr], Value]] = dict.fromkeys(_LIMITS, limit)
OPERATORS: dict[str, Callable[[Scope, Expr], Value]] = {
    **LIMITS,
    "summable": summable,
    "density": density,
    "almost_everywhere": partial(on_the_line, "almost_everywhere"),
}
