"""The derived forms: what each notation of the language means in the operators of the signature."""

from collections.abc import Callable, Iterable
from functools import partial, reduce

from verifier.logic.terms import Term, abstract, make, number, variable
from verifier.logic.types import REAL, Type, is_number

TRUE, FALSE = make("true"), make("false")
ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)
_LONGEST_CHAIN = 32


def fresh(type_: Type, *avoiding: Term, name: str = "x") -> Term:
    """A variable that occurs in none of the terms."""
    serial = 0
    while any(f"{name}#.{serial}" in term.variables for term in avoiding):
        serial += 1
    return variable(f"{name}#.{serial}", type_)


def function_on(domain: Term, body: Callable[[Term], Term], *mentioned: Term) -> Term:
    """A function on the members of a set or distribution. `mentioned` holds every term that `body` uses."""
    point = fresh(domain.type.args[0], *mentioned)
    return abstract(point, body(point))


def apply(function: Term, argument: Term) -> Term:
    return make("app", function, argument)


def negation(formula: Term) -> Term:
    return make("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    return make("implies", premise, conclusion)


def conjunction(formulas: Iterable[Term]) -> Term:
    return _joined("and", list(formulas)) or TRUE


def disjunction(formulas: Iterable[Term]) -> Term:
    return _joined("or", list(formulas)) or FALSE


def _joined(op: str, parts: list[Term]) -> Term | None:
    """Nested to the right, as in the language. A long list is halved first, so that the term stays shallow."""
    if len(parts) > _LONGEST_CHAIN:
        middle = len(parts) // 2
        parts = [half for each in (parts[:middle], parts[middle:]) if (half := _joined(op, each))]
    return reduce(lambda rest, first: make(op, first, rest), reversed(parts)) if parts else None


def equal(a: Term, b: Term) -> Term:
    return make("eq", a, b)


def member(x: Term, domain: Term) -> Term:
    return make("member", x, domain)


def universe(type_: Type) -> Term:
    return make("universe", of=type_)


def forall(var: Term, domain: Term, body: Term) -> Term:
    return make("forall", domain, abstract(var, body))


def exists(var: Term, domain: Term, body: Term) -> Term:
    return negation(forall(var, domain, negation(body)))


def subset(a: Term, b: Term) -> Term:
    return make("forall", a, function_on(a, lambda x: member(x, b), b))


def intersection(a: Term, b: Term) -> Term:
    return make("filter", a, function_on(a, lambda x: member(x, b), b))


def difference(a: Term, b: Term) -> Term:
    return make("filter", a, function_on(a, lambda x: negation(member(x, b)), b))


def card(domain: Term) -> Term:
    return make("sum", domain, function_on(domain, lambda _: ONE))


def negative(x: Term) -> Term:
    return make("mul", MINUS_ONE, x)


def minus(a: Term, b: Term) -> Term:
    return make("add", a, negative(b))


def divide(a: Term, b: Term) -> Term:
    return make("mul", a, make("inv", b))


ARITHMETIC: dict[str, Callable[[Term, Term], Term]] = {
    "+": partial(make, "add"),
    "-": minus,
    "*": partial(make, "mul"),
    "/": divide,
}


def indicator(formula: Term) -> Term:
    return make("ite", formula, ONE, ZERO)


def absolute(x: Term) -> Term:
    return make("ite", make("le", ZERO, x), x, negative(x))


def operand_of_abs(term: Term) -> Term | None:
    return term.args[1] if term.op == "ite" and is_number(term.type) and term is absolute(term.args[1]) else None


def minimum(a: Term, b: Term) -> Term:
    return make("ite", make("le", a, b), a, b)


def maximum(a: Term, b: Term) -> Term:
    return make("ite", make("le", a, b), b, a)


def ceiling(x: Term) -> Term:
    return negative(make("floor", negative(x)))


def upper_bound(domain: Term, function: Term, bound: Term) -> Term:
    return make("forall", domain, function_on(domain, lambda x: make("le", apply(function, x), bound), function, bound))


def bounded(domain: Term, function: Term) -> Term:
    """Some real number is at least every value of the function on the set."""
    bound = fresh(REAL, domain, function, name="b")
    return exists(bound, universe(REAL), upper_bound(domain, function, bound))


def optimisers(domain: Term, function: Term, *, least: bool) -> Term:
    """The members of the set at which the function is least, or greatest."""
    best = fresh(domain.type.args[0], domain, function)
    other = fresh(best.type, domain, function, best, name="y")
    low, high = (best, other) if least else (other, best)
    unbeaten = forall(other, domain, make("le", apply(function, low), apply(function, high)))
    return make("filter", domain, abstract(best, unbeaten))


def optimised(term: Term) -> tuple[Term, bool] | None:
    """The function and the `least` from which `optimisers` makes this set, if there are any."""
    best = fresh(term.type.args[0], term)
    test = apply(term.args[1], best) if term.op == "filter" else TRUE
    among_the_same = test.op == "forall" and test.args[0] is term.args[0] and test.args[1].type.args[0] is best.type
    if among_the_same and (relation := apply(test.args[1], fresh(best.type, test, name="y"))).op == "le":
        for side, least in zip(relation.args, (True, False), strict=True):
            if optimisers(term.args[0], function := abstract(best, side), least=least) is term:
                return function, least
    return None


def interval_ends(domain: Term) -> tuple[Term | None, Term | None] | None:
    """For a set of reals written as an interval, the comparisons that bound it below and above, at a fresh point."""
    if domain.op != "filter" or domain.args[0] is not universe(REAL):
        return None
    point = fresh(REAL, domain)
    test = apply(domain.args[1], point)
    parts = test.args if test.op == "and" else (test,)
    below, above = (
        [
            part
            for part in parts
            if part.op in ("le", "lt") and part.args[side] is point and point.data not in part.args[not side].variables
        ]
        for side in (1, 0)
    )
    is_interval = len(below) + len(above) == len(parts) and len(below) < 2 and len(above) < 2
    return (next(iter(below), None), next(iter(above), None)) if is_interval else None


def probability(var: Term, dist: Term, event: Term) -> Term:
    return make("mean", dist, abstract(var, indicator(event)))


def almost_surely(var: Term, dist: Term, event: Term) -> Term:
    return equal(probability(var, dist, event), ONE)
