"""From a term of the logic to an expression that a reader would write for it. Nothing is proved through this."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from verifier.logic import forms
from verifier.logic.forms import MINUS_ONE, ONE, ZERO
from verifier.logic.terms import Term, abstract, make, number, variable
from verifier.logic.types import BOOL, Type
from verifier.syntax.tree import Expr

_INFIX = {"and": "and", "or": "or", "implies": "implies", "range": "..", "pow": "^"}
_RELATIONS = {"le": "<=", "lt": "<", "eq": "=", "member": "in"}
_USUAL_NAMES = {"Int": "i", "Set": "A", "Fun": "f", "Pair": "z"}
_OVER_SETS = frozenset({"sum", "prod", "max", "sup", "image", "weighted"})


def read_back(term: Term) -> Expr:
    op, args = term.op, term.args
    if op in _SPECIAL and (special := _SPECIAL[op](term)):
        return special
    if op in _INFIX:
        return _infix(_INFIX[op], *map(read_back, args))
    if op in _RELATIONS:
        return Expr("chain", _RELATIONS[op], tuple(map(read_back, args)))
    if op in _OVER_SETS:
        return _bound("operator", op, "in", *args)
    if op in ("integrable", "law"):
        return _bound("operator", op, "~", *args)
    return _call(op, *args) if args else _name(op)


def _name(text: str) -> Expr:
    return Expr("name", text.partition("#")[0])


def _infix(word: str, *args: Expr) -> Expr:
    return Expr("infix", word, args)


def _call(name: str, *args: Term) -> Expr:
    return Expr("call", "", (_name(name), *map(read_back, args)))


def _type(type_: Type) -> Expr:
    args = tuple(map(_type, type_.args))
    if type_.kind in ("Fun", "Pair"):
        return _infix("->", *args) if type_.kind == "Fun" else Expr("tuple", "", args)
    return Expr("call", "", (_name(type_.kind), *args)) if args else _name(type_.name or type_.kind)


def _number(value: Fraction) -> Expr:
    if value < 0:
        return Expr("prefix", "-", (_number(-value),)) if value.denominator == 1 else _ratio(value)
    return Expr("number", str(Decimal(value.numerator))) if value.denominator == 1 else _ratio(value)


def _ratio(value: Fraction) -> Expr:
    return _infix("/", _number(Fraction(value.numerator)), _number(Fraction(value.denominator)))


def _unused(name: str, type_: Type, *avoiding: Term) -> Term:
    taken = {other.partition("#")[0] for term in avoiding for other in term.variables}
    while name in taken:
        name += "'"
    return variable(name, type_)


def _open(function: Term, *avoiding: Term) -> tuple[Term, Term]:
    """A variable whose shown name is not taken, and the function's value there."""
    domain = function.type.args[0]
    usual = domain.name[:1].lower() or _USUAL_NAMES.get(domain.kind, "x")
    point = _unused(function.hint or usual, domain, function, *avoiding)
    return point, forms.apply(function, point)


def _binder(relation: str, point: Term, domain: Term) -> Expr:
    return Expr("binder", relation, (read_back(point), read_back(domain)))


def _bound(kind: str, word: str, relation: str, domain: Term, function: Term) -> Expr:
    point, body = _open(function)
    return Expr(kind, word, (_binder(relation, point, domain), read_back(body)))


def _negated(term: Term) -> Term | None:
    """x, if the term reads as -x."""
    if term.op == "num":
        return number(-term.data) if term.data < 0 else None
    return term.args[1] if term.op == "mul" and term.args[0] is MINUS_ONE else None


def _add(term: Term) -> Expr:
    a, b = term.args
    taken = _negated(b)
    return _infix("-" if taken else "+", read_back(a), read_back(taken or b))


def _mul(term: Term) -> Expr:
    a, b = term.args
    if a is MINUS_ONE:
        if b.op == "floor" and (inner := _negated(b.args[0])):
            return _call("ceil", inner)
        if b.op in ("max", "sup"):
            point, body = _open(b.args[1])
            if inner := _negated(body):
                word = "min" if b.op == "max" else "inf"
                return Expr("operator", word, (_binder("in", point, b.args[0]), read_back(inner)))
        return Expr("prefix", "-", (read_back(b),))
    if b.op == "inv":
        return _infix("/", read_back(a), read_back(b.args[0]))
    if b.op == "num" and b.data.numerator == 1 and b is not ONE:
        return _infix("/", read_back(a), _number(1 / b.data))
    return _infix("*", read_back(a), read_back(b))


def _ite(term: Term) -> Expr:
    test, a, b = term.args
    if a is ONE and b is ZERO:
        return _call("ind", test)
    if test.op == "le":
        if test.args == (ZERO, a) and b is forms.negative(a):
            return _call("abs", a)
        if test.args in ((a, b), (b, a)):
            return _call("min" if test.args[0] is a else "max", *test.args)
    return Expr("if", "", tuple(map(read_back, term.args)))


def _not(term: Term) -> Expr:
    (inner,) = term.args
    if inner.op in ("eq", "member"):
        return Expr("chain", "!=" if inner.op == "eq" else "notin", tuple(map(read_back, inner.args)))
    if inner.op == "forall":
        point, body = _open(inner.args[1])
        if body.op == "not":
            return Expr("quantifier", "exists", (_binder("in", point, inner.args[0]), read_back(body.args[0])))
    return Expr("prefix", "not", (read_back(inner),))


def _container(point: Term, test: Term) -> Term | None:
    """B, if the test says that the point is in a fixed set B."""
    if test.op == "member" and test.args[0] is point and point.data not in test.args[1].variables:
        return test.args[1]
    return None


def _forall(term: Term) -> Expr:
    if other := _container(*_open(term.args[1])):
        return Expr("chain", "subset", (read_back(term.args[0]), read_back(other)))
    return _bound("quantifier", "forall", "in", *term.args)


def _filter(term: Term) -> Expr:
    domain = term.args[0]
    point, test = _open(term.args[1])
    if domain.op == "universe" and domain.data.kind == "Int" and test.op == "le" and test.args == (ZERO, point):
        return _name("Nat")
    if other := _container(point, test.args[0] if test.op == "not" else test):
        return _infix("\\" if test.op == "not" else "inter", read_back(domain), read_back(other))
    if domain.op == "subsets" and test.op == "eq":
        size = test.args[1]
        if test.args[0] is forms.card(point) and point.data not in size.variables:
            return _call("subsets", domain.args[0], size)
    if optimised := forms.optimised(term):
        return _bound("operator", "argmin" if optimised[1] else "argmax", "in", domain, optimised[0])
    return _bound("builder", "", "in", *term.args)


def _union(term: Term) -> Expr:
    a, b = map(read_back, term.args)
    if a.kind == "set" and a.args and term.args[1].op == "single":
        return Expr("set", "", a.args + b.args)
    return _infix("union", a, b)


def _mean(term: Term) -> Expr:
    point, body = _open(term.args[1])
    binder = _binder("~", point, term.args[0])
    if body.op == "ite" and body.args[1:] == (ONE, ZERO):
        return Expr("operator", "Pr", (binder, read_back(body.args[0])))
    if body.op == "pow" and body.args[1] is number(2) and body.args[0].op == "add":
        value, centre = body.args[0].args[0], _negated(body.args[0].args[1])
        if centre and not value.loose and centre is make("mean", term.args[0], abstract(point, value)):
            return Expr("operator", "Var", (binder, read_back(value)))
    return Expr("operator", "E", (binder, read_back(body)))


def _lambda(term: Term) -> Expr:
    return _bound("quantifier", "fun", "in", forms.universe(term.data), term)


def _parts(term: Term) -> list[Expr]:
    return [read_back(term.args[0]), *_parts(term.args[1])] if term.op == "pair" else [read_back(term)]


def _application(term: Term) -> Expr:
    return Expr("call", "", (read_back(term.args[0]), *_parts(term.args[1])))


def _sequence(term: Term) -> Expr:
    point, body = _open(term.args[1])
    indices = _infix("..", read_back(ONE), read_back(term.args[0]))
    return Expr("operator", "seq", (Expr("binder", "in", (read_back(point), indices)), read_back(body)))


def _independent(term: Term) -> Expr:
    dist, indices, family = term.args
    index, member = _open(family)
    point, body = _open(member, index, indices)
    return Expr("operator", "independent", (_binder("~", point, dist), _binder("in", index, indices), read_back(body)))


def _joint(term: Term) -> Expr:
    first, later = _open(term.args[1])
    second = _unused("y", later.type.args[0], later, first)
    pair = Expr("tuple", "", (read_back(first), read_back(second)))
    return Expr("operator", "law", (_binder("~", first, term.args[0]), _binder("~", second, later), pair))


_SPECIAL: dict[str, Callable[[Term], Expr | None]] = {
    "var": lambda term: _name(term.data),
    "bound": lambda term: _name(f"_{term.data}"),
    "num": lambda term: _number(term.data),
    "lam": _lambda,
    "app": _application,
    "at": _application,
    "pair": lambda term: Expr("tuple", "", tuple(_parts(term))),
    "add": _add,
    "mul": _mul,
    "inv": lambda term: _infix("/", read_back(ONE), read_back(term.args[0])),
    "ite": _ite,
    "not": _not,
    "eq": lambda term: _infix("iff", *map(read_back, term.args)) if term.args[0].type is BOOL else None,
    "forall": _forall,
    "universe": lambda term: _type(term.data),
    "default": lambda term: Expr("call", "", (_name("default"), _type(term.data))),
    "empty": lambda _: Expr("set"),
    "single": lambda term: Expr("set", "", (read_back(term.args[0]),)),
    "union": _union,
    "filter": _filter,
    "sum": lambda term: _call("card", term.args[0]) if _open(term.args[1])[1] is ONE else None,
    "seq": _sequence,
    "mean": _mean,
    "independent": _independent,
    "joint": _joint,
}
