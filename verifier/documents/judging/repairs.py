"""The small edits of one side of a link. Each is made in the tree, to be evaluated, and then in the author's TeX."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from verifier.checking.slips import other_numbers
from verifier.documents.judging.trees import symbols, unplaced
from verifier.documents.notation.tree import BINDERS, Node, call, free_symbols, free_variables, number

Change = tuple[int, int, str, str]  # where in the TeX, the new text, and the edit in words
Spelling = Callable[[str], Iterator[Change]]
Rebuild = Callable[[Node], Node]
_OPENING = re.compile(r"([-+])(?:\s|[({\[]|\\(?:left|[bB]igg?l?|[,;! {]|q?quad))*$")
_SUMMANDS = ("add", "neg", "div", "call", "pow", "E", "symbol", *BINDERS)  # what holds whole terms


@dataclass(frozen=True)
class Edit:
    kind: str  # sign, number, negation, factor, exponent, letter, symbol (as a factor) or transpose
    side: Node  # after the edit
    spellings: Spelling  # ways to write it, to be confirmed by reading them


def edits(side: Node, other: Node, kinds: Sequence[str], other_tex: str) -> Iterator[Edit]:
    """Of the parts that the author wrote on this side, in the order of `kinds`."""
    places = list(_places(side, None, lambda node: node))
    makers = {
        "sign": partial(_signs, True),
        "negation": partial(_signs, False),
        "number": _numbers,
        "factor": _factors,
        "exponent": _exponents,
        "index": _indices,
        "letter": partial(_letters, other, other_tex),
        "symbol": partial(_symbol_factors, _factors_of(other), other_tex),
        "transpose": _transposes,
    }
    for kind in kinds:
        for node, parent, rebuilt in places[::-1] if kind == "index" else places:
            for new, spellings in makers[kind](node, parent):  # type: ignore[operator]
                yield Edit(kind, rebuilt(new), spellings)


def _places(node: Node, parent: Node | None, rebuilt: Rebuild) -> Iterator[tuple[Node, Node | None, Rebuild]]:
    """The innermost first, since an edit there is the smaller."""
    for place, arg in enumerate(node.args):
        if place > 0 or node.op not in BINDERS:

            def with_arg(new: Node, place: int = place) -> Node:
                return rebuilt(node.with_args(*node.args[:place], new, *node.args[place + 1 :]))

            yield from _places(arg, node, with_arg)
    if node.span[1] > node.span[0] and (parent is None or node.span != parent.span or node.op == "number"):
        yield node, parent, rebuilt


def _is_term(node: Node, parent: Node | None) -> bool:
    is_value = node.op not in ("range", "interval", "set", "relation") and node.sort not in ("set", "law", "event")
    return is_value and (parent is None or parent.op in _SUMMANDS or node.op == "add" or parent.op == "mul")


def _signs(is_written: bool, node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    """Changes a sign that is written, or else puts one in."""
    start, end = node.span

    def flipped(tex: str) -> Iterator[Change]:
        before = _OPENING.search(tex, 0, start)
        signs = [start] if node.op == "neg" and tex[start] == "-" else []
        for at in [*signs, *([before.start()] if before else [])]:
            is_leading = not re.search(r"[^\s({\[^_]\s*$", re.sub(r"\\left|\\[,;!]", "", tex[:at]))
            if tex[at] == "-" and is_leading:
                yield at, at + 1, "", "remove the minus sign"
            yield at, at + 1, (new := "-" if tex[at] == "+" else "+"), f"write {new} for {tex[at]}"
        yield start, start, "-", "insert a minus sign"
        yield start, end, f"-({tex[start:end]})", "change the sign"

    has_sign = node.op == "neg" or (parent is not None and parent.op == "add" and parent.args[0] is not node)
    if has_sign != is_written:
        return
    if node.op == "neg":
        yield node.args[0], flipped
    elif _is_term(node, parent) and (parent is None or parent.op not in ("neg", "mul")):
        yield Node("neg", (node,)), flipped


def _numbers(node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    if node.op == "number" and node.name.isdigit():
        is_index = parent is not None and parent.op in ("symbol", "range")
        is_square = parent is not None and parent.op == "pow" and _may_be_idempotent(parent.args[0])
        for other in other_numbers(int(node.name)):
            if is_index or (other > is_square and node.name != "0"):
                yield number(other), partial(_written, node, str(other))


def _may_be_idempotent(node: Node) -> bool:
    """A capital is often a projection or an indicator, which is its own square."""
    return node.op == "symbol" and node.name[:1].isupper()


def _indices(node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    """One index, wherever it stands in a term: the slip of a term that was copied from its neighbour."""
    arguments = [arg for part in node.walk() if part.op == "symbol" for arg in part.args if arg.name.isdigit()]
    for old in dict.fromkeys(arguments) if parent and parent.op == "add" else ():
        places = [each for each in arguments if each == old]
        for other in other_numbers(int(old.name))[:2] if len(places) > 1 else ():

            def changed(part: Node, new: Node = number(other), places: list[Node] = places) -> Node:  # noqa: B008
                return new if any(part is each for each in places) else part.with_args(*map(changed, part.args))

            yield changed(node), partial(_written_throughout, places, str(other))


def _written_throughout(places: Sequence[Node], new: str, tex: str) -> Iterator[Change]:
    spans = sorted({each.span for each in places})
    between = [tex[end:start] for (_, end), (start, _) in pairwise(spans)]
    yield spans[0][0], spans[-1][1], new.join(["", *between, ""]), f"write {new} for {places[0].name} in that term"


def _written(node: Node, new: str, tex: str) -> Iterator[Change]:
    old = tex[slice(*node.span)]
    for each in (new, f"{{{new}}}"):
        yield *node.span, each, f"write {new} for {old}"


def _times(node: Node, factor: str, tex: str) -> Iterator[Change]:
    (start, end), words = node.span, f"insert the factor {factor}"
    if node.op != "add":
        yield start, start, factor + (r" \cdot " if tex[start].isdigit() else " "), words
    yield start, end, rf"{factor} \left( {tex[start:end]} \right)", words
    yield start, end, rf"{{{factor} \cdot {tex[start:end]}}}", words


def _is_summand(node: Node, parent: Node | None) -> bool:
    return _is_term(node, parent) and node.op != "neg" and (parent is None or parent.op != "mul")


def _factors(node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    is_exponent = parent is not None and parent.op == "pow" and node.op == "number"
    if _is_summand(node, parent) and not is_exponent:
        yield Node("mul", (number(2), node)), partial(_times, node, "2")
        yield Node("div", (node, number(2))), partial(_times, node, r"\frac{1}{2}")


def _exponents(node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    def squared(tex: str) -> Iterator[Change]:
        old = tex[slice(*node.span)]
        for new in (f"{old}^2", rf"\left( {old} \right)^2"):
            yield *node.span, new, f"square {old}"

    is_base = parent is not None and parent.op in ("pow", "symbol")
    if node.op in ("symbol", "add", "call", "E") and _is_term(node, parent) and not is_base and not node.shape:
        yield Node("pow", (node, number(2))), squared


def _letters(other: Node, other_tex: str, node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    if node.op != "symbol" or node.sort in ("set", "law") or (parent and parent.op == "relation"):
        return
    for each in dict.fromkeys(part for part in other.walk() if part.op == "symbol" and part.span[1]):
        alike = (len(each.shape), each.sort == "real", each.args) == (len(node.shape), node.sort == "real", node.args)
        if alike and each.name != node.name and each.sort not in ("set", "law"):
            yield unplaced(each), partial(_written, node, other_tex[slice(*each.span)])
    if parent and parent.op == "symbol" and not node.shape and (node.sort != "real" or parent.shape):
        for sign, step in (("+", number(1)), ("-", Node("neg", (number(1),)))):
            yield Node("add", (node, step)), partial(_written, node, f"{node.tex}{sign}1")


def _factors_of(side: Node) -> list[Node]:
    """The numbers, other than numerals, by which the side multiplies or divides."""
    factors = (arg for part in side.walk() if part.op in ("mul", "div") for arg in part.args)
    scalars = (each for each in factors if each.span[1] and not any(part.shape for part in free_symbols(each)))
    found = (each for each in scalars if symbols(each) and free_variables(each) <= free_variables(side))
    return list(dict.fromkeys(found))[:12]


def _symbol_factors(
    factors: list[Node], other_tex: str, node: Node, parent: Node | None
) -> Iterator[tuple[Node, Spelling]]:
    if _is_summand(node, parent) and (parent is None or parent.op in ("add", "neg", "div", *BINDERS)):
        powers = [part.args[0] for part in node.walk() if part.op == "pow" and _may_be_idempotent(part.args[0])]
        for factor in (each for each in factors if each not in powers):
            tex = other_tex[slice(*factor.span)]
            bracketed = f"({tex})" if factor.op in ("add", "neg") else tex
            yield Node("mul", (factor, node)), partial(_times, node, bracketed)
            yield Node("div", (node, factor)), partial(_times, node, rf"\frac{{1}}{{{tex}}}")


def _transposes(node: Node, parent: Node | None) -> Iterator[tuple[Node, Spelling]]:
    def toggled(tex: str) -> Iterator[Change]:
        if node.op == "call":
            yield *node.span, tex[slice(*node.args[0].span)], "remove the transpose"
        else:
            yield *node.span, rf"{{{tex[slice(*node.span)]}}}^\top", f"transpose {node.tex}"

    if node.op == "call" and node.name == "transpose" and len(node.args[0].shape) == 2:
        yield node.args[0], toggled
    elif node.op == "symbol" and len(node.shape) == 2 and (parent is None or parent.name != "transpose"):
        yield call("transpose", node), toggled
