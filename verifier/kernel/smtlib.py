"""Formulas as quantifier-free SMT-LIB text, such that `unsat` there means false here.

Numbers are Real and formulas are Bool. Every other value has the one sort U. An operator other than logic and
arithmetic is an uninterpreted function, and so is a lambda: its arguments are its largest subterms without bound
variables. Arithmetic is multiplied out, with each `if` turned into indicators that guard the monomials.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from hashlib import blake2b

from msgspec import Struct

from verifier.kernel.polynomial import Monomial, Polynomial, expand, is_indicator, plus, times
from verifier.kernel.rules import Refused
from verifier.logic.forms import indicator
from verifier.logic.terms import Term
from verifier.logic.types import BOOL, INT, is_number

# linear: products are uninterpreted and integers are exact. nonlinear: the reverse. algebraic: as nonlinear, and each
# application of an uninterpreted function is a plain unknown. Each forgets something, and none invents anything.
MODES = ("linear", "nonlinear", "algebraic")
_CONNECTIVES = {"and": "and", "or": "or", "implies": "=>", "not": "not", "ite": "ite", "eq": "="}
PREAMBLE = """(declare-sort U 0)
(declare-fun lmul (Real Real) Real)
(define-fun nmul ((a Real) (b Real)) Real (* a b))
(define-fun amul ((a Real) (b Real)) Real (* a b))"""
_TEXTS: dict[str, str] = {}  # what each name stands for
_INLINED = 4  # levels of connectives in one definition


class Node(Struct, frozen=True, eq=False, gc=False):
    name: str
    parts: tuple["Node", ...]  # to be defined before it
    lines: tuple[str, str, str]  # its definition in each mode
    gaps: tuple[str, ...]  # assertions that its comparisons of integers, and those of its parts, leave no room between
    wholes: tuple[str, ...]  # likewise, that each integer is one


def _node(name: str, parts: tuple[Node, ...], lines: tuple[str, str, str], gap: str = "", whole: str = "") -> Node:
    gaps, wholes = [gap] if gap else [], [whole] if whole else []
    for part in parts:
        gaps += part.gaps
        wholes += part.wholes
    return Node(name, parts, lines, tuple(dict.fromkeys(gaps)), tuple(dict.fromkeys(wholes)))


def _name(text: str) -> str:
    # Named by content, so that a query does not depend on those before it.
    name = "@" + blake2b(text.encode(), digest_size=12).hexdigest()
    if _TEXTS.setdefault(name, text) != text:
        raise Refused("two different terms have the same name")
    return name


def _sort(term: Term) -> str:
    return "Bool" if term.type is BOOL else "Real" if is_number(term.type) else "U"


def _defined(sort: str, text: str, parts: tuple[Node, ...], lemma: str = "") -> Node:
    name = _name(text + lemma)
    line = f"(define-fun {name} () {sort} {text})"
    return _node(name, parts, (line, line, line), gap=lemma)


@cache
def _symbol(key: str, sorts: str, result: str) -> Node:
    name = _name(f"{key} {sorts} {result}")
    line = f"(declare-fun {name} ({sorts}) {result})"
    return _node(name, (), (line, line, ""))


def _applied(symbol: Node, parts: tuple[Node, ...], sort: str, whole: bool) -> Node:
    text = f"({symbol.name} {' '.join(part.name for part in parts)})" if parts else symbol.name
    name = _name(f"{text} {whole}")
    line = f"(define-fun {name} () {sort} {text})"
    exact = f"{line}(declare-const {name}i Int)" if whole else line
    lemma = f"(assert (= {name} (to_real {name}i)))" if whole else ""
    return _node(name, (symbol, *parts), (exact, line, f"(declare-const {name} {sort})"), whole=lemma)


def _uninterpreted(term: Term) -> Node:
    holes: list[Term] = []
    skeleton = _skeleton(term, holes)
    symbol = _symbol(skeleton, " ".join(map(_sort, holes)), _sort(term))
    return _applied(symbol, tuple(map(node, holes)), _sort(term), term.type is INT)


def _skeleton(term: Term, holes: list[Term]) -> str:
    """Adds to `holes` the parts that it leaves out."""
    texts = [term.op, repr((term.data, term.type) if term.op == "var" else term.data)]
    for arg in term.args:
        texts.append(_skeleton(arg, holes) if arg.loose else "_")
        holes += [] if arg.loose else [arg]
    return f"({' '.join(texts)})"


@cache
def guarded_polynomial(term: Term) -> Polynomial:
    if term.op == "ite" and not is_indicator(term):
        test, then, otherwise = term.args[0], guarded_polynomial(term.args[1]), guarded_polynomial(term.args[2])
        if len(then) + len(otherwise) <= 12:
            return plus(otherwise, times({(indicator(test),): 1}, plus(then, otherwise, -1)))
    expanded = expand(term, guarded_polynomial)
    return {(term,): 1} if expanded is None else expanded


@cache
def _numeral(value: Fraction | int) -> str:
    top, bottom = Decimal(abs(value.numerator)), Decimal(value.denominator)  # str() refuses a very long integer
    text = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return f"(- {text})" if value < 0 else text


@cache
def _atom(term: Term) -> Node:
    if term.op == "ite":
        return _connected(term)
    return _uninterpreted(term) if expand(term, guarded_polynomial) is None else node(term)


def _place(factor: Node) -> tuple[str, str]:
    """By function first, so that products of equal values are equal where multiplication is uninterpreted."""
    return (factor.parts or (factor,))[0].name, factor.name


@cache
def _monomial(monomial: Monomial) -> Node:
    guards = [node(atom.args[0]) for atom in monomial if is_indicator(atom)]
    factors = sorted([_atom(atom) for atom in monomial if not is_indicator(atom)], key=_place)
    if len(factors) == 1 and not guards:
        return factors[0]
    text = factors[0].name if factors else "1.0"
    for factor in factors[1:]:
        text = f"(@mul {text} {factor.name})"
    for guard in guards:
        text = f"(ite {guard.name} {text} 0.0)"
    is_whole = not guards and len(factors) > 1 and all(atom.type is INT for atom in monomial)
    product = _defined("Real", text + " " * is_whole, (*guards, *factors))  # a name of its own, if it is whole
    if not is_whole:
        return product
    exact = f"{product.lines[0]}(declare-const {product.name}i Int)"
    whole = f"(assert (= {product.name} (to_real {product.name}i)))"
    return _node(product.name, product.parts, (exact, *product.lines[1:]), whole=whole)


def _sum(polynomial: Polynomial) -> tuple[str, tuple[Node, ...]]:
    ordered = sorted([(_monomial(m), c) for m, c in polynomial.items()], key=lambda pair: pair[0].name)
    summands = " ".join([part.name if c == 1 else f"(* {_numeral(c)} {part.name})" for part, c in ordered])
    return f"(+ 0.0 {summands or '0.0'})", tuple([part for part, _ in ordered])


def _comparison(term: Term) -> Node:
    left, right = term.args
    gap, parts = _sum(plus(guarded_polynomial(left), guarded_polynomial(right), -1))
    lemma = ""
    if left.type is INT and right.type is INT:
        whole = _defined("Real", gap, parts)
        gap, parts = whole.name, (whole,)
        lemma = f"(assert (or (<= {gap} (- 1.0)) (= {gap} 0.0) (>= {gap} 1.0)))"
    relation = {"le": "<=", "lt": "<", "eq": "="}[term.op]
    return _defined("Bool", f"({relation} {gap} 0.0)", parts, lemma)


def _connected(term: Term) -> Node:
    parts: list[Node] = []
    return _defined(_sort(term), _written(term, parts, _INLINED), tuple(parts))


def _written(term: Term, parts: list[Node], levels: int) -> str:
    """Adds to `parts` the nodes that the text names."""
    texts = [_CONNECTIVES[term.op]]
    for arg in term.args:
        if levels and arg.op in ("and", "or", "implies", "not"):
            texts.append(_written(arg, parts, levels - 1))
        else:
            parts.append(node(arg))
            texts.append(parts[-1].name)
    return f"({' '.join(texts)})"


@cache
def node(term: Term) -> Node:
    if is_number(term.type):
        polynomial = guarded_polynomial(term)
        if polynomial == {(term,): 1}:
            return _atom(term)
        return _monomial(*polynomial) if list(polynomial.values()) == [1] else _defined("Real", *_sum(polynomial))
    if term.op in ("true", "false"):
        return _defined("Bool", term.op, ())
    if term.op in ("le", "lt", "eq") and is_number(term.args[0].type):
        return _comparison(term)
    if term.op == "eq" and _sort(term.args[0]) == "U":
        same = _connected(term)
        unknown = "true" if term.args[0] is term.args[1] else ""
        line = f"(define-fun {same.name} () Bool true)" if unknown else f"(declare-const {same.name} Bool)"
        return _node(same.name, same.parts, (same.lines[0], same.lines[1], line))
    return _connected(term) if term.op in _CONNECTIVES else _uninterpreted(term)


def in_mode(text: str, mode: str) -> str:
    """Each mode has names of its own, so one solver can hold the definitions of all."""
    return text.replace("@", mode[0])


def definitions(nodes: Iterable[Node], mode: str, defined: set[str]) -> list[str]:
    """Lines after which the name of each node stands for it. They assert nothing. `defined` gains the new names."""
    lines = []
    for each in nodes:
        if each.name not in defined:
            defined.add(each.name)
            lines += definitions(each.parts, mode, defined)
            lines.append(each.lines[MODES.index(mode)])
    return lines


def lemmas(nodes: Sequence[Node], mode: str) -> Iterable[str]:
    """What the mode says about the integers in the nodes."""
    wholes = [line for each in nodes for line in each.wholes] if mode == "linear" else []
    return dict.fromkeys([*wholes, *[line for each in nodes for line in each.gaps]])
