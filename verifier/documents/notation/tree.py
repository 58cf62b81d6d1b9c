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
| `matrix` | its `tuple`s of entries, a row each | |
| `sum`, `prod`, `integral`, `min`, `max`, `sup`, `inf` | variable, domain, body | |
| `mean` | variable, a symbol of sort `law`, body | |
| `lim` | variable, target, body | |
| `deriv`, `grad` | variable, point, body | |
| `E`, `Var`, `Pr`, `Cov` | one, one, one, two; over the space of the `random` symbols | |
| `range`, `interval` | the two ends of a set of integers, or of reals | |
| `set`, `tuple` | the members | |
| `everything` | | none; the domain of a variable whose range is not written |
| `relation` | left, right | `=`, `!=`, `<`, `<=`, `>`, `>=` or `in` |
| `and`, `or`, `not`, `if` | statements; for `if` the test and the two values | |

A bound variable is a `symbol` without args, and is bound in the body alone. A vector is a column, its `transpose` is a
row, and a row times a column is a number.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

Span = tuple[int, int]
Sort = Literal["real", "nat", "int", "event", "set", "law"]
Shape = tuple[str, ...]

BINDERS = frozenset({"sum", "prod", "integral", "min", "max", "sup", "inf", "mean", "lim", "deriv", "grad"})
FUNCTIONS = frozenset(
    {"exp", "log", "log2", "sqrt", "abs", "sin", "cos", "tan", "arccos", "arctan", "erf", "Gamma", "floor", "ceil"}
    | {"min", "max", "binomial", "factorial", "ind", "card"}
    | {"transpose", "inverse", "trace", "det", "inner", "norm"}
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
        return replace(self, args=args)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first."""
        yield self
        for arg in self.args:
            yield from arg.walk()


class Unread(Exception):
    """Notation that was not understood; the message names the part."""


def number(value: int | str) -> Node:
    return Node("number", name=str(value))


def call(name: str, *args: Node) -> Node:
    return Node("call", args, name)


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
