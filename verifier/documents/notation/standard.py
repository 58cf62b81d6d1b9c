"""Functions that every reader knows and the proof language lacks, by their defining formulas."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation.atoms import Atom
from verifier.documents.notation.layout import layout
from verifier.documents.notation.tree import Node, Span, substitute
from verifier.documents.notation.usage import Heads, Usage

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

# The arguments are x and a.
_ELEMENTARY = {
    "lg": r"\frac{\log x}{\log 2}",
    "cosh": r"\frac{\exp(x) + \exp(-x)}{2}",
    "sinh": r"\frac{\exp(x) - \exp(-x)}{2}",
    "tanh": r"\frac{\exp(x) - \exp(-x)}{\exp(x) + \exp(-x)}",
    "cot": r"\frac{\cos x}{\sin x}",
    "sec": r"\frac{1}{\cos x}",
    "csc": r"\frac{1}{\sin x}",
}
_BETA = r"\frac{\Gamma(x) \Gamma(a)}{\Gamma(x + a)}"
_NO_USAGE = Usage([])


def is_elementary(name: str) -> bool:
    return name in _ELEMENTARY


def elementary(parser: Parser, name: str, argument: Node, span: Span) -> Node:
    return _filled(parser, _ELEMENTARY[name], (argument,), span)


def known(parser: Parser, atom: Atom, args: tuple[Node, ...], pattern: str, span: Span) -> Node | None:
    """The Beta function, in a document that speaks of it."""
    if atom.sub or atom.accents or atom.primes or "~" in pattern:
        return None
    if atom.text in ("B", "Beta") and pattern == "," and atom.font in ("", "rm", "op") and parser.usage.knows_beta:
        return _filled(parser, _BETA, args, span)
    return None


def _filled(parser: Parser, formula: str, args: tuple[Node, ...], span: Span) -> Node:
    inner = replace(parser, tex=formula, usage=_NO_USAGE, in_link=Heads(), declared={}, symbols=type(parser.symbols)())
    tree = replace(inner, choices=type(parser.choices)(), bound=[]).expression(layout(formula))
    return substitute(_placed(tree, span), dict(zip("xa", args, strict=False)))


def _placed(node: Node, span: Span) -> Node:
    """The parts of the formula stand nowhere in the author's text, so they all get the span of the call."""
    return replace(node, args=tuple(_placed(arg, span) for arg in node.args), span=span)
