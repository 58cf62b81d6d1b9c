"""Terms: immutable, well typed and shared, so that equal terms are the same object.

There is one binder, `lam`, and its variable is nameless. Construction applies the definitional equalities in `_reduce`
(beta, projections, membership of a set former, arithmetic on numerals) and eta, and no other simplification.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any
from zlib import crc32

from msgspec import Struct

from verifier.logic.signature import SIGNATURE, TYPED
from verifier.logic.types import INT, REAL, IllFormed, Type, fits, function, substitute_type

NUMERAL_BITS = 20_000  # arithmetic on numerals is left undone past this size


class Term(Struct, frozen=True, eq=False, gc=False):
    op: str  # a key of SIGNATURE, or var, bound, lam, num
    args: tuple[Term, ...]
    data: Any  # var: its name. bound: its index. num: a Fraction. lam and TYPED operators: a Type or a name
    type: Type
    loose: int  # how many enclosing binders it needs; 0 for a term that stands alone
    variables: frozenset[str]  # the names of its free variables
    rank: int  # a hash of its structure, the same in every run: it orders terms repeatably

    def __repr__(self) -> str:
        if self.op in ("var", "num"):
            return str(self.data)
        return f"${self.data}" if self.op == "bound" else f"{self.op}({', '.join(map(repr, self.args))})"


_TERMS: dict[tuple[object, ...], Term] = {}
_NO_NAMES: frozenset[str] = frozenset()


def _new(op: str, args: tuple[Term, ...], data: Any, type_: Type) -> Term:
    loose, names = data + 1 if op == "bound" else 0, frozenset([data]) if op == "var" else _NO_NAMES
    ranks: list[object] = [_label(op, f"{data.numerator:x}/{data.denominator:x}" if op == "num" else data, type_)]
    for arg in args:
        loose = max(loose, arg.loose - (op == "lam"))
        names = names if arg.variables <= names else arg.variables if names <= arg.variables else names | arg.variables
        ranks.append(arg.rank)
    return Term(op, args, data, type_, loose, names, hash(tuple(ranks)) % 2**61)


def _shared(op: str, args: tuple[Term, ...], data: object, type_: Type) -> Term:
    key = op, args, data, type_
    return _TERMS.get(key) or _TERMS.setdefault(key, _new(op, args, data, type_))


@cache
def _label(op: str, data: object, type_: Type) -> tuple[int, int]:
    return crc32(f"{op} {data}".encode()), crc32(repr(type_).encode())


def variable(name: str, type_: Type) -> Term:
    """Text from a `#` onwards tells variables apart and is not shown to readers."""
    return _shared("var", (), name, type_)


@cache
def number(value: int | Fraction) -> Term:
    exact = Fraction(value)
    return _shared("num", (), exact, INT if exact.denominator == 1 else REAL)


def make(op: str, *args: Term, of: Type | str | None = None) -> Term:
    """The operator applied to `args`, and to the type `of` if it is one of TYPED. Raises IllFormed."""
    term = _TERMS.get((op, args, of))
    if term is None:
        type_ = _type_of(op, of, *[arg.type for arg in args])
        if op == "pow" and args[0].type is args[1].type is INT and args[1].op == "num" and args[1].data >= 0:
            type_ = INT
        term = _TERMS[op, args, of] = _reduce(op, args) or _new(op, args, of, type_)
    return term


def restored(op: str, args: tuple[Term, ...], data: Any, type_: Type) -> Term:
    """The term that had these fields in another process."""
    return _shared(op, args, data, type_) if op in ("var", "bound", "num", "lam") else make(op, *args, of=data)


@cache
def _type_of(op: str, of: Type | str | None, *args: Type) -> Type:
    if op not in SIGNATURE or (op in TYPED) != (of is not None):
        raise IllFormed(f"no operator {op}")
    return SIGNATURE[op](*([of] if of else []), *args)


def _reduce(op: str, args: tuple[Term, ...]) -> Term | None:
    if op == "app" and args[0].op == "lam":
        return _rebind(args[0].args[0], lambda index, depth, type_: _beta(args[1], index, depth, type_))
    if op in ("fst", "snd") and args[0].op == "pair":
        return args[0].args[op == "snd"]
    if op == "member":
        return _membership(*args)
    if op in ("add", "mul", "inv", "pow") and all(arg.op == "num" for arg in args):
        return _calculate(op, args[0].data, args[-1].data)
    return None


def _calculate(op: str, a: Fraction, b: Fraction) -> Term | None:
    size_a, size_b = (x.numerator.bit_length() + x.denominator.bit_length() for x in (a, b))
    if op == "pow":
        exact = b.denominator == 1 and (a != 0 or b >= 0) and (size_a - 1) * abs(b) <= NUMERAL_BITS
        return number(a ** int(b)) if exact else None
    if size_a + size_b > 2 * NUMERAL_BITS or (op == "inv" and a == 0):
        return None
    return number(a + b if op == "add" else a * b if op == "mul" else 1 / a)


def _membership(x: Term, domain: Term) -> Term | None:
    op, parts, element = domain.op, domain.args, domain.type.args[0]
    if not fits(x.type, element):
        whole = make("floor", x) if element is INT else None
        return whole and make("and", make("eq", x, whole), make("member", whole, domain))
    if op in ("universe", "empty") or (op == "subsets" and parts[0].op == "universe"):
        return make("false" if op == "empty" else "true")
    if op == "single":
        return make("eq", x, parts[0])
    if op == "union":
        return make("or", make("member", x, parts[0]), make("member", x, parts[1]))
    if op == "range":
        return make("and", make("le", parts[0], x), make("le", x, parts[1]))
    if op == "filter":
        return make("and", make("member", x, parts[0]), make("app", parts[1], x))
    if op == "image":
        point = _shared("bound", (), 0, parts[0].type.args[0])
        missed = make("not", make("eq", _shift(x, 1), make("app", _shift(parts[1], 1), point)))
        return make("not", make("forall", parts[0], _lambda(point.type, missed)))
    if op == "subsets":
        point = _shared("bound", (), 0, x.type.args[0])
        return make("forall", x, _lambda(point.type, make("member", point, _shift(parts[0], 1))))
    return None


def _lambda(domain: Type, body: Term) -> Term:
    if body.op == "app" and body.args[1] is _shared("bound", (), 0, domain):
        head = body.args[0]
        if head.type.args[0] is domain and not _mentions_bound(head, 0):
            return _shift(head, -1)
    return _shared("lam", (body,), domain, function(domain, body.type))


@cache
def _mentions_bound(term: Term, index: int) -> bool:
    if term.loose <= index:
        return False
    if term.op == "bound":
        return bool(term.data == index)
    return any(_mentions_bound(arg, index + (term.op == "lam")) for arg in term.args)


def _transform(
    term: Term,
    visit: Callable[[Term, int], Term | None],
    types: Mapping[Type, Type],
    depth: int,
    done: dict[tuple[Term, int], Term],
) -> Term:
    """Rebuild a term. `visit` sees each subterm with its binder depth, and returns its replacement or None to go in."""
    result = visit(term, depth) or done.get((term, depth))
    if result is None:
        of: Any = substitute_type(term.data, types) if types and isinstance(term.data, Type) else term.data
        args, inner = [], depth + (term.op == "lam")
        for arg in term.args:
            args.append(_transform(arg, visit, types, inner, done))
        result = _lambda(of, args[0]) if term.op == "lam" else make(term.op, *args, of=of)
        done[term, depth] = result
    return result


def _rebind(term: Term, replace: Callable[[int, int, Type], Term]) -> Term:
    def visit(node: Term, depth: int) -> Term | None:
        if node.loose <= depth:
            return node
        return replace(node.data, depth, node.type) if node.op == "bound" else None

    return _transform(term, visit, {}, 0, {})


@cache
def _shift(term: Term, by: int) -> Term:
    return _rebind(term, lambda index, _, type_: _shared("bound", (), index + by, type_)) if term.loose else term


def _beta(argument: Term, index: int, depth: int, type_: Type) -> Term:
    return _shift(argument, depth) if index == depth else _shared("bound", (), index - 1, type_)


@cache
def abstract(var: Term, body: Term) -> Term:
    """The function that takes `var` to `body`."""
    if var.op != "var" or body.loose:
        raise IllFormed("only a variable of a whole term can be bound")

    def visit(node: Term, depth: int) -> Term | None:
        if node is var:
            return _shared("bound", (), depth, var.type)
        return node if node.op == "var" or var.data not in node.variables else None

    return _lambda(var.type, _transform(body, visit, {}, 0, {}))


def substitute(term: Term, values: Mapping[Term, Term], types: Mapping[Type, Type] | None = None) -> Term:
    """Replace variables and type variables, all at once. The keys of `values` have their types as in `term`."""
    types = types or {}
    for var, value in values.items():
        if var.op != "var" or value.loose or not fits(value.type, substitute_type(var.type, types)):
            raise IllFormed(f"{value} cannot stand for {var}")
    names = {var.data for var in values}

    def visit(node: Term, _depth: int) -> Term | None:
        if node.op == "num" or (not types and names.isdisjoint(node.variables)):
            return node
        if node.op in ("var", "bound"):
            return values.get(node) or _shared(node.op, (), node.data, substitute_type(node.type, types))
        return None

    return _transform(term, visit, types, 0, {})


def unfolded(term: Term, name: str) -> Term:
    """The term with the definition of that name written out, under binders too."""

    def visit(node: Term, _depth: int) -> Term | None:
        if node.op == "defined" and node.data == name:
            return reduce(partial(make, "app"), [_transform(arg, visit, {}, 0, done) for arg in node.args])
        return None if node.args else node

    done: dict[tuple[Term, int], Term] = {}
    return _transform(term, visit, {}, 0, done)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, in reading order, including those with loose bound variables."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def free_variables(terms: Iterable[Term]) -> list[Term]:
    return [term for term in subterms(*terms) if term.op == "var"]
