"""The built-in functions that take their arguments in round brackets, each with what it needs to be defined."""

from collections.abc import Callable
from functools import partial, reduce

from verifier.elaboration import convexity, matrices, optima, probability, sorts, templates, vectors
from verifier.elaboration.binders import require_finite
from verifier.elaboration.recursion import recursion
from verifier.elaboration.relations import domain_of
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import BOOL, INT, NAT, REAL
from verifier.logic import forms
from verifier.logic.forms import MINUS_ONE, ONE, ZERO
from verifier.logic.terms import Term, abstract, make, number
from verifier.syntax.tree import Expr


def _between(low: Term, x: Term, high: Term) -> Term:
    return make("and", make("le", low, x), make("le", x, high))


_DOMAINS: dict[str, tuple[Callable[[Term], Term], str]] = {
    "log": (lambda x: make("lt", ZERO, x), "takes the logarithm of {}, which may be 0 or negative"),
    "sqrt": (lambda x: make("le", ZERO, x), "takes the square root of {}, which may be negative"),
    "arccos": (lambda x: _between(MINUS_ONE, x, ONE), "takes the arccos of {}, which may lie outside [-1, 1]"),
}


def _real(op: str, scope: Scope, argument: Expr) -> Value:
    x = scope.number(argument).term
    if op in _DOMAINS:
        allowed, fault = _DOMAINS[op]
        scope.require(allowed(x), argument, fault)
    return Value(make(op, x), REAL)


def _log2(scope: Scope, argument: Expr) -> Value:
    return Value(forms.divide(_real("log", scope, argument).term, make("log", number(2))), REAL)


def _abs(scope: Scope, argument: Expr) -> Value:
    x = scope.number(argument)
    return Value(forms.absolute(x.term), REAL if x.sort == REAL else NAT)


def _factorial(scope: Scope, n: Expr) -> Value:
    return Value(make("factorial", _whole(scope, n, "factorial", natural=True)), NAT)


def _extreme(form: Callable[[Term, Term], Term], scope: Scope, *arguments: Expr) -> Value:
    values = [scope.number(argument) for argument in arguments]
    sort = max((value.sort for value in values), key=sorts.NUMBERS.index)
    return Value(reduce(form, (value.term for value in values)), sort)


def _whole(scope: Scope, argument: Expr, op: str, *, natural: bool) -> Term:
    x = scope.number(argument)
    term = sorts.cast(x.term, INT)
    if term is not x.term and x.sort == REAL:
        scope.require(forms.equal(x.term, term), argument, f"applies {op} to {{}}, which may not be an integer")
    if natural and x.sort != NAT:
        scope.require(make("le", ZERO, x.term), argument, f"applies {op} to {{}}, which may be negative")
    return term


def _binomial(scope: Scope, n: Expr, k: Expr) -> Value:
    top = _whole(scope, n, "binomial", natural=True)
    return Value(make("binomial", top, _whole(scope, k, "binomial", natural=False)), NAT)


def _calculus(op: str, scope: Scope, written: Expr, at: Expr, *slope: Expr) -> Value:
    function = scope.open_value(written)
    if op in convexity.DIFFERENTIAL and function.sort.kind == "Fun" and function.sort.args[0].kind == "Fun":
        return convexity.on_vectors(op, scope, function, written, at, *slope)
    f = scope.convert(function, sorts.compound("Fun", REAL, REAL), written)
    x = scope.number(at).term

    def near(test: Term) -> Term:
        radius, y = scope.variable("r", REAL.type), scope.variable("y", REAL.type)
        close, reals = make("lt", forms.absolute(forms.minus(y, x)), radius), sorts.members(REAL)
        holds = forms.forall(y, reals, forms.implies(close, forms.apply(test, y)))
        return forms.exists(radius, reals, make("and", make("lt", ZERO, radius), holds))

    scope.charge(function.pointwise, near)
    if op == "continuous":
        return templates.of_foundation(scope, "continuous_at", [f, x], written)
    if op in ("differentiable", "has_gradient"):
        values = (forms.equal(make("deriv", f, x), scope.number(each).term) for each in slope)
        return Value(forms.conjunction([make("differentiable", f, x), *values]), BOOL)
    scope.require(make("differentiable", f, x), written, "differentiates {}, which may not be differentiable there")
    return Value(make("deriv", f, x), REAL)


def _finite_set(scope: Scope, argument: Expr, action: str, *, inhabited: bool = False) -> Value:
    domain = scope.of_kind("Set", argument)
    require_finite(scope, domain.term, argument, action, inhabited=inhabited)
    return domain


def _subsets(scope: Scope, argument: Expr, size: Expr | None = None) -> Value:
    domain = _finite_set(scope, argument, "counts in subsets of") if size else scope.of_kind("Set", argument)
    term = make("subsets", domain.term)
    if size:
        part = scope.variable("A", domain.term.type)
        term = make("filter", term, abstract(part, forms.equal(forms.card(part), scope.number(size).term)))
    return Value(term, sorts.compound("Set", domain.sort))


def _projection(op: str, scope: Scope, argument: Expr) -> Value:
    pair = scope.of_kind("Pair", argument)
    return Value(make(op, pair.term), pair.sort.args[op == "snd"])


def _uniform(scope: Scope, argument: Expr) -> Value:
    domain = domain_of(scope, argument)
    low, high = forms.interval_ends(domain.term) or (None, None)
    if not (low and high):
        require_finite(scope, domain.term, argument, "draws uniformly from", inhabited=True)
        return Value(make("uniform", domain.term), sorts.compound("Dist", domain.sort.args[0]))
    start, point, end = *low.args, high.args[1]
    scope.require(make("lt", start, end), argument, "draws uniformly from {}, which may have no length")
    closed = make("filter", sorts.members(REAL), abstract(point, _between(start, point, end)))  # the ends have no mass
    return Value(make("uniform", closed), sorts.compound("Dist", REAL))


def _bernoulli(scope: Scope, argument: Expr) -> Value:
    p = scope.number(argument).term
    scope.require(_between(ZERO, p, ONE), argument, "uses {} as a probability, and it may lie outside [0, 1]")
    return Value(make("bernoulli", p), sorts.compound("Dist", NAT))


def _iid(scope: Scope, argument: Expr, count: Expr) -> Value:
    dist = scope.of_kind("Dist", argument)
    samples = sorts.compound("Seq", dist.sort.args[0])
    return Value(make("iid", dist.term, scope.expect(count, NAT)), sorts.compound("Dist", samples))


def _simplex(scope: Scope, argument: Expr) -> Value:
    domain = _finite_set(scope, argument, "takes the simplex over", inhabited=True)
    index = sorts.widened(domain.sort.args[0])
    return Value(
        make("simplex", domain.term, of=index.type), sorts.compound("Dist", sorts.compound("Fun", index, REAL))
    )


REAL_FUNCTIONS: dict[str, Callable[[Scope, Expr], Value]] = {
    **{op: partial(_real, op) for op in ("exp", "log", "sqrt", "cos", "arccos")},
    "ln": partial(_real, "log"),
    "log2": _log2,
    "abs": _abs,
    "floor": lambda scope, x: Value(make("floor", scope.number(x).term), INT),
    "ceil": lambda scope, x: Value(forms.ceiling(scope.number(x).term), INT),
}

_ONE, _TWO = range(1, 2), range(2, 3)

# Each with the numbers of arguments that it takes.
FUNCTIONS: dict[str, tuple[range, Callable[..., Value]]] = {
    **{name: (_ONE, function) for name, function in REAL_FUNCTIONS.items()},
    "ind": (_ONE, lambda scope, test: Value(forms.indicator(scope.statement(test)), NAT)),
    "min": (range(2, 9), partial(_extreme, forms.minimum)),
    "max": (range(2, 9), partial(_extreme, forms.maximum)),
    **{word: (_ONE, partial(optima.bound_of_set, word)) for word in ("sup", "inf")},
    "norm": (range(1, 3), convexity.norm),
    "inner": (_TWO, vectors.of_functions),
    "identity": (_ONE, matrices.identity),
    "recursion": (range(3, 4), recursion),
    "binomial": (_TWO, _binomial),
    "factorial": (_ONE, _factorial),
    "deriv": (_TWO, partial(_calculus, "deriv")),
    "has_gradient": (range(3, 4), partial(_calculus, "has_gradient")),
    "grad": (_TWO, partial(_calculus, "grad")),
    **{word: (range(1, 4), partial(convexity.convex, word)) for word in ("convex", "concave", "affine")},
    "differentiable": (_TWO, partial(_calculus, "differentiable")),
    "continuous": (_TWO, partial(_calculus, "continuous")),
    "subsets": (range(1, 3), _subsets),
    "card": (_ONE, lambda scope, domain: Value(forms.card(_finite_set(scope, domain, "counts").term), NAT)),
    "finite": (_ONE, lambda scope, domain: Value(make("finite", scope.of_kind("Set", domain).term), BOOL)),
    "fst": (_ONE, partial(_projection, "fst")),
    "snd": (_ONE, partial(_projection, "snd")),
    "len": (_ONE, lambda scope, entries: Value(make("len", scope.of_kind("Seq", entries).term), NAT)),
    "uniform": (_ONE, _uniform),
    "bernoulli": (_ONE, _bernoulli),
    "independent": (range(2, 13), partial(probability.of_values, "independent")),
    "determines": (_TWO, partial(probability.of_values, "determines")),
    "iid": (_TWO, _iid),
    "simplex": (_ONE, _simplex),
}
