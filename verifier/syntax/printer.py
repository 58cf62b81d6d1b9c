"""Expressions and terms in mathematical notation, with no more brackets than they need."""

from verifier.logic.terms import Term
from verifier.syntax.readback import read_back
from verifier.syntax.tree import (
    ATOM,
    BAR,
    LEVELS,
    NEGATIVE,
    OPEN,
    POWER,
    PREFIX_LEVELS,
    RANGE,
    RELATION,
    SYMBOLS,
    TO_THE_LEFT,
    TO_THE_RIGHT,
    Expr,
)

_PRINTED = {word: symbols.split()[0] for word, symbols in SYMBOLS.items()}


def show_term(term: Term) -> str:
    return show(read_back(term))


def show(expr: Expr, context: int = BAR) -> str:
    """`context` is the loosest level that may stand there without brackets."""
    if expr.kind in ("name", "number"):
        return expr.text
    text, level = _layout(expr)
    return text if level >= context else f"({text})"


def _symbol(word: str) -> str:
    return _PRINTED.get(word, word)


def _listed(exprs: tuple[Expr, ...]) -> str:
    return ", ".join([show(expr) for expr in exprs])


def _layout(expr: Expr) -> tuple[str, int]:
    word, args = expr.text, expr.args
    match expr.kind:
        case "call":
            return f"{show(args[0], ATOM)}({_listed(args[1:])})", ATOM
        case "infix":
            level = LEVELS[word]
            left = show(args[0], level if word in TO_THE_LEFT else level + 1)
            continues = word in TO_THE_RIGHT and args[1].text == word
            right = show(args[1], level if continues else level + 1)
            gap = "" if level in (POWER, RANGE) else " "
            return f"{left}{gap}{_symbol(word)}{gap}{right}", level
        case "chain":
            links = [
                f" {_symbol(each)} {show(arg, RELATION + 1)}" for each, arg in zip(word.split(), args[1:], strict=True)
            ]
            return show(args[0], RELATION + 1) + "".join(links), RELATION
        case "prefix":
            return _symbol(word) + show(args[0], NEGATIVE + 1), PREFIX_LEVELS[word]
        case "if":
            return f"if {show(args[0])} then {show(args[1])} else {show(args[2], OPEN)}", OPEN
        case "quantifier":
            return f"{'fun ' if word == 'fun' else _symbol(word)}{_listed(args[:-1])}: {show(args[-1], OPEN)}", OPEN
        case "operator":
            return f"{_symbol(word)}[{_listed(args[:-1])}]({show(args[-1])})", ATOM
        case "binder":
            return f"{_listed(args[:-1])} {_symbol(word)} {show(args[-1], RELATION + 1)}", ATOM
        case "filtered":
            return f"{show(args[0])} | {show(args[1], OPEN)}", ATOM
        case "builder":
            return f"{{{show(args[0])} | {show(args[1], OPEN)}}}", ATOM
    brackets = {"tuple": "()", "set": "{}"}.get(expr.kind, word)
    return brackets[0] + _listed(args) + brackets[1], ATOM
