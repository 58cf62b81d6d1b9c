"""Relations between values, and the sets that follow `in`."""

from collections.abc import Sequence

from verifier.elaboration import sorts
from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.sorts import BOOL, NUMBERS, REAL, Sort
from verifier.elaboration.type_expressions import is_type
from verifier.logic import forms
from verifier.logic.terms import Term, abstract, make
from verifier.syntax.tree import Expr

INFINITY = ("infinity", "∞")
_ORDERS = {"<": "lt", "<=": "le", ">": "lt", ">=": "le"}


def relate(scope: Scope, relation: str, left: Value, right: Value, expr: Expr) -> Term:
    if relation in ("!=", "notin"):
        return forms.negation(relate(scope, "=" if relation == "!=" else "in", left, right, expr))
    left, right = (
        (left.as_zero_of(right.sort.args[0]), right) if relation == "in" else (left.beside(right), right.beside(left))
    )
    if relation == "in":
        common = scope.common(left.sort, right.sort.args[0], expr)
        return forms.member(sorts.cast(left.term, common), right.term)
    common = scope.common(left.sort, right.sort, expr)
    if relation == "=":
        return forms.equal(left.term, right.term)
    if relation in _ORDERS and common in NUMBERS:
        low, high = (left, right) if "<" in relation else (right, left)
        term = make(_ORDERS[relation], low.term, high.term)
        scope.note("relation", relation, term, expr)
        return term
    if relation == "subset" and common.kind == "Set":
        return forms.subset(left.term, right.term)
    if relation in ("iff", "implies") and common == BOOL:
        return (forms.equal if relation == "iff" else forms.implies)(left.term, right.term)
    raise scope.error(expr, f"{relation} does not relate values of type {common}")


def chain(scope: Scope, expr: Expr) -> Value:
    """No link guards another."""
    relations = expr.text.split()
    if "in" not in relations and "notin" not in relations:
        values = alike(scope, expr.args)
    elif len(relations) == 1 and lacks_type(expr.args[0]):
        domain = domain_of(scope, expr.args[1])
        values = [scope.value(expr.args[0], domain.sort.args[0]), domain]
    else:
        values = [scope.value(expr.args[0])]
        for relation, operand in zip(relations, expr.args[1:], strict=True):
            last = values[-1].sort
            is_member = relation in ("in", "notin")
            values.append(domain_of(scope, operand, last) if is_member else scope.value(operand, last))
    links = zip(relations, values, values[1:], strict=False)
    return Value(forms.conjunction(relate(scope, *link, expr) for link in links), BOOL)


def lacks_type(expr: Expr) -> bool:
    """Whether it is `{}` or is built around it."""
    if expr.kind == "set":
        return all(map(lacks_type, expr.args))
    return expr.kind == "tuple" and any(map(lacks_type, expr.args))


def alike(scope: Scope, exprs: Sequence[Expr], hint: Sort | None = None) -> list[Value]:
    return alike_in([scope] * len(exprs), exprs, hint)


def alike_in(scopes: Sequence[Scope], exprs: Sequence[Expr], hint: Sort | None = None) -> list[Value]:
    """The values of expressions that should share a type, which `{}` takes from the others."""
    values = {}
    for index in sorted(range(len(exprs)), key=lambda index: lacks_type(exprs[index])):
        values[index] = scopes[index].value(exprs[index], hint)
        hint = values[index].sort
    return [values[index] for index in range(len(exprs))]


def domain_of(scope: Scope, expr: Expr, member: Sort | None = None) -> Value:
    """A set after `in`. There, two numbers in round brackets are an open interval."""
    if expr.kind == "tuple" and len(expr.args) == 2 and not is_type(scope, expr):
        return interval(scope, expr._replace(text="()"))
    return scope.of_kind("Set", expr, sorts.compound("Set", member) if member else None)


def infinite_sign(scope: Scope, expr: Expr) -> int:
    """1 for `infinity`, -1 for `-infinity`, and 0 for anything else."""
    if expr[:2] == ("prefix", "-"):
        return -infinite_sign(scope, expr.args[0])
    return int(expr.kind == "name" and expr.text in INFINITY and expr.text not in scope.names)


def interval(scope: Scope, expr: Expr) -> Value:
    point, tests = scope.variable("x", REAL.type), []
    for end, bracket, side in zip(expr.args, expr.text, (-1, 1), strict=True):
        if not (sign := infinite_sign(scope, end)):
            compared = (point, scope.number(end).term)[::side]
            tests.append(make("lt" if bracket in "()" else "le", *compared))
        elif sign != side or bracket not in "()":
            raise scope.error(end, "an endless interval is written [a, infinity) or (-infinity, b]")
    reals = sorts.members(REAL)
    term = make("filter", reals, abstract(point, forms.conjunction(tests))) if tests else reals
    return Value(term, sorts.compound("Set", REAL))
