"""Expressions that are types."""

from itertools import chain

from verifier.elaboration import sorts, unknown_names
from verifier.elaboration.scope import Broken, Scope
from verifier.elaboration.sorts import BOOL, INT, NAT, REAL, Sort
from verifier.printing.printer import show
from verifier.syntax.tree import Expr

BASIC = {"Bool": BOOL, "Nat": NAT, "Int": INT, "Real": REAL, "ℕ": NAT, "ℤ": INT, "ℝ": REAL}
ARRAYS = {"Vec": ("I",), "Mat": ("I", "J")}  # with the types of indices that each takes


def is_type(scope: Scope, expr: Expr) -> bool:
    if expr.kind == "name":
        return isinstance(scope.names.get(expr.text) or BASIC.get(expr.text), Sort)
    if expr.kind == "call":
        word = expr.args[0].text if expr.args[0].kind == "name" else ""
        return word in ("Set", "Seq", "Dist") or (word in ARRAYS and word not in scope.names)
    if expr.kind == "infix" and expr.text == "->":
        return True
    return _is_product(expr) and all(is_type(scope, part) for part in expr.args)


def _is_product(expr: Expr) -> bool:
    return expr.kind == "tuple" or (expr.kind == "infix" and expr.text == "*")


def read_type(scope: Scope, expr: Expr) -> Sort:
    if expr.kind == "name":
        meaning = scope.names.get(expr.text) or BASIC.get(expr.text)
        if isinstance(meaning, Sort):
            return meaning
        if isinstance(meaning, Broken):
            raise meaning.used(scope.source, expr.text, expr)
        if expr.text in ("Type", "Finite"):
            raise scope.error(expr, f"{expr.text} can only be the whole type of a given, as in given S: {expr.text}")
        if meaning is None and expr.text in ARRAYS:
            raise scope.error(expr, _array_usage(expr.text))
        if meaning is None:
            declared = (name for name, each in scope.names.items() if isinstance(each, Sort))
            advice = unknown_names.for_type(scope.source, expr.text, chain(BASIC, ("Type", "Finite"), declared))
            raise scope.error(expr, f"unknown type {expr.text}{advice}")
    elif _is_product(expr):
        return sorts.product([read_type(scope, part) for part in _factors(expr)])
    elif is_type(scope, expr):
        if expr.kind == "infix":
            return sorts.compound("Fun", *(read_type(scope, part) for part in expr.args))
        if expr.args[0].text in ARRAYS:
            return _array(scope, expr)
        return sorts.compound(expr.args[0].text, sorts.product([read_type(scope, part) for part in expr.args[1:]]))
    raise scope.error(
        expr, f"expected a type such as Real or Set(S), but {show(expr)} is not one; a set never stands for a type"
    )


def _array(scope: Scope, expr: Expr) -> Sort:
    head, *indices = expr.args
    sizes = [each for each in indices if not is_type(scope, each) and (each.kind != "name" or each.text in scope.names)]
    if sizes or len(indices) != len(ARRAYS[head.text]):
        raise scope.error(sizes[0] if sizes else expr, _array_usage(head.text))
    return sorts.compound("Fun", sorts.product([read_type(scope, each) for each in indices]), REAL)


def _array_usage(word: str) -> str:
    indices = ", ".join(ARRAYS[word])
    return (
        f"{word} takes types of indices: write {word}({indices}) after given {indices}: Finite, and card(I) for a size"
    )


def _factors(expr: Expr) -> list[Expr]:
    """A × B × C is (A, B, C), although a product groups to the left."""
    left = expr.args[0]
    if expr.kind == left.kind == "infix" and left.text == "*" and left.start_pos == left.args[0].start_pos:
        return [*_factors(left), expr.args[1]]
    return list(expr.args)
