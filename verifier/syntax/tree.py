"""Expressions as written, and how tightly each operator binds."""

from __future__ import annotations

from typing import NamedTuple


class Expr(NamedTuple):
    """
    kind        text                  args
    name        the name
    number      the literal
    call                              function, arguments...
    tuple, set                        members...
    interval    its two brackets      low, high
    infix       the operator          left, right
    chain       relations, by spaces  operands...
    prefix      `-` or `not`          operand
    if                                test, then, else
    quantifier  forall, exists, fun   binders..., body
    operator    sum, E, ...           binders..., body; E[X] has no binders
    builder                           binder, test
    binder      in, ~, >, ...         patterns..., domain
    filtered                          binder, test: `i in S | P`, or `i in S, i > 0`
    approach                          binder, target: `n in Nat to infinity`
    typed       the name defined      type, body: a definition that states its result's type
    """

    kind: str
    text: str = ""
    args: tuple[Expr, ...] = ()
    start_pos: int = 0
    end_pos: int = 0
    depth: int = 0


BAR, OPEN, IMPLIES, OR, AND, NOT, RELATION, ARROW, RANGE, SUM, PRODUCT, NEGATIVE, POWER, ATOM = range(14)

LEVELS = {
    "|": BAR,
    **dict.fromkeys(("implies", "iff"), IMPLIES),
    "or": OR,
    "and": AND,
    **dict.fromkeys(("=", "!=", "<", "<=", ">", ">=", "in", "notin", "subset", "~"), RELATION),
    "->": ARROW,
    "..": RANGE,
    **dict.fromkeys(("+", "-", "union", "\\"), SUM),
    **dict.fromkeys(("*", "/", "inter"), PRODUCT),
    "^": POWER,
}
PREFIX_LEVELS = {"not": NOT, "-": NEGATIVE}
TO_THE_RIGHT = frozenset({"implies", "or", "and", "->", "^"})
TO_THE_LEFT = frozenset({"+", "-", "union", "\\", "*", "/", "inter"})
OF_RANDOM_VALUES = frozenset({"E", "Pr", "Var", "Cov", "integrable", "law"})  # these may have no binders

# Other ways to write an operator. The first is the one that is printed.
SYMBOLS = {
    "<=": "≤ ⩽",
    ">=": "≥ ⩾",
    "!=": "≠",
    "=": "= ==",
    "in": "∈",
    "notin": "∉",
    "subset": "⊆",
    "union": "∪",
    "inter": "∩",
    "\\": "\\ ∖",
    "forall": "∀",
    "exists": "∃",
    "not": "¬",
    "and": "∧",
    "or": "∨",
    "implies": "⇒ ⟹",
    "iff": "⇔ ⟺ ↔",
    "->": "→ −>",
    "-": "− –",
    "*": "· ⋅ × ∗",
    "^": "^ **",
    "~": "~ ∼",
    "|": "| ∣",
    "sum": "∑ Σ",
    "prod": "∏ Π",
    "integral": "integral ∫",
}
_MEANINGS = {symbol: word for word, symbols in SYMBOLS.items() for symbol in symbols.split()}


def plain(operator: str) -> str:
    """The operator as it is known in LEVELS."""
    return _MEANINGS.get(operator) or "".join(operator.split())
