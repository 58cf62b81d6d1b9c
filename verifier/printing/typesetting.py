"""Formulas for a page: they can break inside long brackets, and their free names can become links."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from report.document import Typeset
from report.marks import BREAK, linked_name, seen_length
from verifier.printing.latex import _BRACKETS, _TALL, Notations, _Latex, greek_in, read_expressions
from verifier.printing.printer import Layout
from verifier.syntax.tree import Expr

_LONGEST_UNBROKEN = 16  # characters between two brackets


@cache
def typeset(text: str, letters: frozenset[str] = frozenset(), notations: Notations = ()) -> Typeset | None:
    """Of an expression, or several between commas. None for other text, such as `≈0.3`."""
    exprs = read_expressions(text)
    if not exprs:
        return None
    free = dict.fromkeys(name for expr in exprs for name in _free(expr, frozenset()))
    binders = exprs[0].args[:-1] if exprs[0].kind == "quantifier" else ()
    latex, linked = (
        rf",\; {BREAK}".join(map(_Breakable(marked, letters | greek_in([text]), notations).show, exprs))
        for marked in ((), free)
    )
    bound = tuple(name for binder in binders for name in _bound(binder))
    return Typeset(latex, linked, tuple(dict.fromkeys(name.text for name in free)), bound)


class _Breakable(_Latex):
    def __init__(self, marked: Collection[Expr], letters: frozenset[str], notations: Notations) -> None:
        super().__init__(letters, notations)
        self._marked = marked

    def symbol(self, word: str) -> str:
        return BREAK * (word in ("-", "*", "|", "->", "union", "inter")) + super().symbol(word)

    def listed(self, exprs: Sequence[Expr]) -> str:
        return f", {BREAK}".join(map(self.show, exprs))

    def enclosed(self, text: str, brackets: str = "()") -> str:
        """Neither TeX nor a browser breaks a line between brackets that stretch, so long ones get a fixed size."""
        if brackets not in ("()", "[]", "{}") or seen_length(text) <= _LONGEST_UNBROKEN:
            return super().enclosed(text, brackets)
        opening, closing = (_BRACKETS.get(bracket, bracket) for bracket in brackets)
        text = BREAK * (brackets == "[]") + text  # after the subscript of a mean, which may fill a line by itself
        return rf"\Bigl{opening}{text}\Bigr{closing}" if _TALL.search(text) else f"{opening}{text}{closing}"

    def layout(self, expr: Expr) -> Layout:
        latex, level = super().layout(expr)
        return self.standing_for(expr, latex) if expr.kind == "name" else latex, level

    def standing_for(self, name: Expr, latex: str) -> str:
        return linked_name(name.text, latex) if name in self._marked else latex


def _free(expr: Expr, bound: frozenset[str]) -> Iterator[Expr]:
    """Each occurrence of a name that no binder around it declares."""
    if expr.kind == "name" and expr.text not in bound:
        yield expr
    elif expr.kind == "binder":
        yield from _free(expr.args[-1], bound)
    else:
        for part in expr.args:
            yield from _free(part, bound)
            bound = bound.union(_bound(part))


def _bound(binder: Expr) -> list[str]:
    """Empty for anything but a binder."""
    if binder.kind in ("filtered", "approach"):
        return _bound(binder.args[0])
    patterns = binder.args[:-1] if binder.kind == "binder" else ()
    return [name.text for pattern in patterns for name in _free(pattern, frozenset())]
