"""Expressions and terms in mathematical notation, with no more brackets than they need."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from report.marks import ALMOST_SURELY
from verifier.logic.items import Span
from verifier.logic.terms import Term, free_variables
from verifier.printing.readback import Reader, read_back
from verifier.printing.wording import Wording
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

Layout = tuple[str, int]  # a text, and how tightly it holds together

_PRINTED = {word: symbols.split()[0] for word, symbols in SYMBOLS.items()}
_LISTING = ("inner", "tends", "bigO", "Cov", "determines")  # operators with several bodies


class Printer:
    """Writes the language's own notation. Another one overrides the spellings, and the layouts in which it differs."""

    def show(self, expr: Expr, context: int = BAR) -> str:
        """`context` is the loosest level that may stand there without brackets."""
        text, level = self.layout(expr)
        return text if level >= context else self.enclosed(text)

    def symbol(self, word: str) -> str:
        return _PRINTED.get(word, word)

    def enclosed(self, text: str, brackets: str = "()") -> str:
        return brackets[0] + text + brackets[1]

    def listed(self, exprs: Sequence[Expr]) -> str:
        return ", ".join([self.show(expr) for expr in exprs])

    def layout(self, expr: Expr) -> Layout:
        word, args, show, symbol = expr.text, expr.args, self.show, self.symbol
        match expr.kind:
            case "name" | "number":
                return word, ATOM
            case "call":
                return show(args[0], ATOM) + self.enclosed(self.listed(args[1:])), ATOM
            case "infix":
                level = LEVELS[word]
                left = show(args[0], level if word in TO_THE_LEFT else level + 1)
                continues = word in TO_THE_RIGHT and args[1].text == word
                right = show(args[1], level if continues else level + 1)
                gap = "" if level in (POWER, RANGE) else " "
                return f"{left}{gap}{symbol(word)}{gap}{right}", level
            case "chain":
                links = zip(word.split(), args[1:], strict=True)
                rest = "".join([f" {symbol(each)} {show(arg, RELATION + 1)}" for each, arg in links])
                return show(args[0], RELATION + 1) + rest, RELATION
            case "prefix":
                return symbol(word) + show(args[0], NEGATIVE + 1), PREFIX_LEVELS[word]
            case "if":
                test, then, otherwise = show(args[0]), show(args[1]), show(args[2], OPEN)
                return f"{symbol('if')} {test} {symbol('then')} {then} {symbol('else')} {otherwise}", OPEN
            case "quantifier":
                gap = " " if word == "fun" else ""
                return f"{symbol(word)}{gap}{self.listed(args[:-1])}{symbol(':')} {show(args[-1], OPEN)}", OPEN
            case "operator":
                body = self.listed(entries(expr))
                if len(args) == 1:
                    return symbol(word) + self.enclosed(
                        body, "()" if word in ("independent", "determines") else "[]"
                    ), ATOM
                return f"{symbol(word)}[{self.listed(args[:-1])}]({body})", ATOM
            case "binder":
                return f"{self.listed(args[:-1])} {symbol(word)} {show(args[-1], RELATION + 1)}", ATOM
            case "approach":
                return f"{show(args[0])} {symbol('to')} {show(args[1])}", ATOM
            case "filtered" | "builder":
                text = f"{show(args[0])} {symbol('|')} {show(args[1], OPEN)}"
                return self.enclosed(text, "{}") if expr.kind == "builder" else text, ATOM
        return self.enclosed(self.listed(args), {"tuple": "()", "set": "{}"}.get(expr.kind, word)), ATOM


def entries(operator: Expr) -> tuple[Expr, ...]:
    """What an operator lists as its body: `Cov[x ~ D](a, b)` has two parts, and `law[x ~ D]((a, b))` one."""
    word, body = operator.text, operator.args[-1]
    of_values = word == "independent" and all(binder.text == "~" for binder in operator.args[:-1])
    return body.args if body.kind == "tuple" and (of_values or word in _LISTING) else (body,)


_PRINTER = Printer()
show = _PRINTER.show


_WORDING = ContextVar("wording", default=Wording())  # noqa: B039  (a wording never changes)


@contextmanager
def in_words_of(wording: Wording) -> Iterator[None]:
    """Within the block, `show_term` writes as that author does. It costs nothing until a term is shown."""
    token = _WORDING.set(wording)
    try:
        yield
    finally:
        _WORDING.reset(token)


def show_term(term: Term, line: Span | None = None) -> str:
    """The term as its author would write it on that line: with the author's letters, and each `let` folded back."""
    wording = _WORDING.get().at(line)
    return wording.text(term) or show(read_back(term, wording))


def show_ranges(line: Span) -> tuple[str, ...]:
    """Each variable that the line binds, with the range that the checker read for it."""
    wording = _WORDING.get().at(line)
    shown = []
    for each in wording.ranges():
        reader = Reader(wording, free_variables([each.term, *each.parts]))
        shown.append(_PRINTER.listed(reader.binders(each.term, *each.parts)))
    return (*dict.fromkeys(shown), *[ALMOST_SURELY] * wording.is_almost_sure())
