"""The meaning of a formula, as an immutable tree that remembers where each part was written.

| op | args | name |
| --- | --- | --- |
| `number` | | its decimal digits |
| `constant` | | `pi` or `infinity` |
| `symbol` | its indices, then its arguments | an identifier; with another number of args it is another symbol |
| `add`, `mul` | two or more, in the written order; `a - b` is `add(a, neg(b))` | |
| `neg`, `div`, `pow` | one, two, two | |
| `call` | the arguments | one of `FUNCTIONS` |
| `identity`, `zero`, `ones` | | none; the `shape` is that of a matrix or a vector |
| `sum`, `prod`, `integral`, `min`, `max`, `sup`, `inf` | variable, domain, body | |
| `mean` | variable, a symbol of sort `law`, body | |
| `lim` | variable, target, body | |
| `deriv`, `grad` | variable, point, body | |
| `forall`, `integrable`, `summable`, `converges`, `differentiable` | as `sum`, `lim` and `deriv` | |
| `E`, `Var`, `Pr`, `Cov` | one, one, one, two; for `E` and `Pr` a condition may follow | |
| `range`, `interval` | the two ends of a set of integers, or of reals | `open` for an interval without its ends |
| `set` | the members | |
| `everything` | | none for all reals, `vectors` or `matrices`. A range that is not written is a symbol of sort `set` |
| `relation` | left, right | `=`, `!=`, `<`, `<=`, `>`, `>=` or `in` |
| `and`, `or`, `not`, `if` | statements; for `if` the test and the two values | |

A bound variable is a `symbol` without args, and is bound in the body alone. A vector is a column, its `transpose` is a
row, and a row times a column is a number.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

Span = tuple[int, int]
Sort = Literal["real", "nat", "int", "event", "set", "law"]
Shape = tuple[str, ...]
Rank = Literal["number", "column", "row", "matrix"]

MOST_PARTS, DEEPEST = 3_000, 80
BINDERS = frozenset({"sum", "prod", "integral", "min", "max", "sup", "inf", "mean", "lim", "deriv", "grad"})
BINDERS |= {"forall", "integrable", "summable", "converges", "differentiable"}  # for conditions
FUNCTIONS = frozenset(
    {"exp", "log", "log2", "sqrt", "abs", "sin", "cos", "tan", "arccos", "arctan", "erf", "Gamma", "floor", "ceil"}
    | {"min", "max", "binomial", "factorial", "ind", "card"}
    | {"transpose", "inverse", "trace", "det", "inner", "norm"}
    | {"invertible", "finite", "integrable"}
)


@dataclass(frozen=True, slots=True)
class Node:
    """Two nodes are equal if they mean the same, wherever and however they were written."""

    op: str
    args: tuple[Node, ...] = ()
    name: str = ""
    sort: Sort = "real"  # of a symbol's value
    shape: Shape = ()  # of a symbol's value: one size for a vector and two for a matrix, each a name or "" if not known
    random: bool = False
    span: Span = field(default=(0, 0), compare=False)  # in the TeX of its own side, without the brackets around it
    tex: str = field(default="", compare=False)  # a symbol as the author writes it, without its args

    def with_args(self, *args: Node) -> Node:
        return Node(self.op, args, self.name, self.sort, self.shape, self.random, self.span, self.tex)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        yield self
        for arg in self.args:
            yield from arg.walk()


class Unread(Exception):
    """Notation that was not understood; the message names the part."""


def limited(node: Node, most: int = MOST_PARTS) -> Node:
    """The node, unless it has too many parts or is nested deeper than the proof language allows."""
    waiting = [(node, 0)]
    for _ in range(most):
        if not waiting:
            return node
        part, depth = waiting.pop()
        if depth > DEEPEST:
            break
        waiting += [(arg, depth + max(1, len(part.args) - 1 - place)) for place, arg in enumerate(part.args)]
    raise Unread("the formula is too large, or is nested too deep")


def number(value: int | str) -> Node:
    return Node("number", name=str(value))


def call(name: str, *args: Node, span: Span = (0, 0)) -> Node:
    return Node("call", args, name, span=span)


def joined(op: str, parts: Sequence[Node], span: Span = (0, 0)) -> Node:
    """A sum, product or conjunction, or its only part."""
    return parts[0] if len(parts) == 1 else Node(op, tuple(parts), span=span)


INFINITY = Node("constant", name="infinity")


# The rank of a product of two factors, neither of which is a number.
PRODUCTS: dict[tuple[Rank, Rank], Rank] = {
    ("matrix", "matrix"): "matrix",
    ("matrix", "column"): "column",
    ("row", "matrix"): "row",
    ("row", "column"): "number",
    ("column", "row"): "matrix",
}
TRANSPOSED: dict[Rank, Rank] = {"number": "number", "column": "row", "row": "column", "matrix": "matrix"}
_BY_SIZES: tuple[Rank, ...] = ("number", "column", "matrix")


def times(left: Rank, right: Rank) -> Rank | None:
    return right if left == "number" else left if right == "number" else PRODUCTS.get((left, right))


def rank(node: Node) -> Rank:
    """Whether a value is a number, a column, a row or a matrix. Raises Unread for a product that has no meaning."""
    match node.op:
        case "symbol" | "identity" | "zero" | "ones":
            return _BY_SIZES[len(node.shape)]
        case "add" | "neg" | "div" | "pow" | "E":
            return rank(node.args[0])
        case "if" | "sum" | "prod" | "integral" | "mean" | "lim":
            return rank(node.args[2])
        case "deriv" | "grad":
            variable, body = rank(node.args[0]), rank(node.args[2])
            return body if variable == "number" else variable if body == "number" else "matrix"
        case "Var" | "Cov":
            return "number" if rank(node.args[0]) == "number" else "matrix"
        case "call" if node.name in ("transpose", "inverse"):
            return TRANSPOSED[rank(node.args[0])]
        case "mul":
            product: Rank | None = "number"
            for factor in node.args:
                product = product and times(product, rank(factor))
            if product is None:
                raise Unread("the shapes in a product do not fit")
            return product
    return "number"


def free_symbols(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Each occurrence of a symbol that no binder within the node binds."""
    if node.op in BINDERS:
        variable, domain, body = node.args
        yield from free_symbols(domain, bound)
        yield from free_symbols(body, bound | {variable.name})
        return
    if node.op == "symbol" and (node.args or node.name not in bound):
        yield node
    for arg in node.args:
        yield from free_symbols(arg, bound)


def free_variables(node: Node) -> set[str]:
    """The names of the free symbols that have no args."""
    return {symbol.name for symbol in free_symbols(node) if not symbol.args}


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Put values for free variables, renaming a bound variable that would capture one of theirs."""
    if node.op == "symbol" and not node.args:
        return values.get(node.name, node)
    if node.op not in BINDERS:
        return node.with_args(*(substitute(arg, values) for arg in node.args))
    variable, domain, body = node.args
    used = free_variables(body)
    inside = {name: value for name, value in values.items() if name != variable.name and name in used}
    taken = set[str]().union(*map(free_variables, inside.values()))
    if variable.name in taken:
        name = variable.name
        while name in taken | used:
            name += "'"
        inside[variable.name] = replace(variable, name=name)
        variable = inside[variable.name]
    return node.with_args(variable, substitute(domain, values), substitute(body, inside))
