"""Reads sums, products, extrema and limits, with their ranges and their reach, and dots that stand for one."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation import applications, brackets
from verifier.documents.notation.atoms import (
    BIG_OPERATORS,
    RELATIONS,
    Atom,
    Cursor,
    Row,
    atoms_in,
    has_sign,
    is_mark,
    letters_in,
    spelling,
    split,
)
from verifier.documents.notation.symbols import Look
from verifier.documents.notation.tree import INFINITY, Node, Unread, free_variables, joined, number, substitute
from verifier.documents.notation.usage import bound_letters

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

_NEUTRAL = {"sum": number(0), "prod": number(1)}


def big_operator(parser: Parser, cursor: Cursor) -> Node:
    start, atom = cursor.at, cursor.take()
    if atom.text in ("limsup", "liminf"):
        raise parser.unread((atom,))
    letters = bound_letters(atom)
    parser.bound += letters
    try:
        ranges, condition = _ranges(parser, atom, cursor)
        body, after = _body(parser, cursor, atom, [variable.name for variable, _ in ranges], letters)
    finally:
        del parser.bound[len(parser.bound) - len(letters) :]
    span = cursor.since(atom)
    if atom.text in ("argmin", "argmax"):  # one of the optimisers, which is all that is known of it
        row = cursor.row[start : cursor.at]
        look = Look(mentions=letters_in(row) - set(letters))
        return parser.symbols.symbol(spelling(row), atom.text, (), look, parser.written(row), span)
    if condition is not None:
        body = Node("if", (condition, body, _NEUTRAL[atom.text]), span=body.span)
    for variable, domain in reversed(ranges):
        body = _bound(parser, atom.text, variable, domain, body, (span[0], after[0].span[0] if after else span[1]))
    return joined("mul", [body, *after], span)


def _bound(parser: Parser, op: str, variable: Node, domain: Node, body: Node, span: tuple[int, int]) -> Node:
    if op in ("min", "max") and domain.op not in ("range", "set"):
        op = "inf" if op == "min" else "sup"  # which they equal wherever they exist
    return Node(op, (variable, domain, body), span=span)


def _variable(parser: Parser, row: Row) -> Node:
    if len(row) == 1 and row[0].kind == "letter" and not (node := applications.symbol(parser, row[0])).args:
        return node
    raise parser.unread(row, "is not a variable that can be bound")


def unwritten_range(parser: Parser, variable: Node, written: Row = ()) -> Node:
    look = Look(mentions=letters_in(written) - {variable.name})
    identity, wish = ("range", variable.name, spelling(written)), f"range of {variable.name}"
    return replace(parser.symbols.symbol(identity, wish, (), look, wish, variable.span), sort="set")


def _ranges(parser: Parser, atom: Atom, cursor: Cursor) -> tuple[list[tuple[Node, Node]], Node | None]:
    """Each variable with its domain, and a condition on them."""
    if not atom.sub:
        letters = letters_in(_term_ahead(cursor, 0)) & parser.usage.index_letters - set(parser.bound)
        if len(letters) != 1 or atom.sup:
            raise parser.unread((atom,), "does not say what varies")
        atom = atom._replace(sub=(Atom("letter", min(letters), atom.start, atom.end),))
    sub, extra = _main_and_extra(atom.sub)
    sides, signs = split(sub, RELATIONS | {"to"})
    if atom.text == "lim":
        if (
            signs != ["to"]
            or extra
            or any(is_mark(each.sup) and each.kind == "number" for each in sides[1] if each.sup)
        ):
            raise parser.unread((atom,))
        return [(_variable(parser, sides[0]), parser.expression(sides[1]))], None
    normed = sides[0][0].rows[0] if len(sides[0]) == 1 and sides[0][0].is_bracket("||", r"\|\|") else ()
    if len(normed) == 1 and atom.text not in _NEUTRAL:  # as in `\max_{\|x\| \le 1}`
        return [(variable := _variable(parser, normed), unwritten_range(parser, variable, atom.sub))], None
    between = signs in (["<=", "<="], ["<", "<="], ["<=", "<"], ["<", "<"])
    variables = [_variable(parser, piece) for piece in split(sides[between], ",")[0]]
    if signs in (["<"], ["!="], ["<="]) and _are_both_bound(parser, *sides):
        variables.append(_variable(parser, sides[1]))
    counts = atom.text in _NEUTRAL or all(variable.name in parser.usage.index_letters for variable in variables)
    domain: Node | None = None
    if signs == ["="] and atom.sup:
        domain = Node("range", (parser.expression(sides[1]), parser.expression(atom.sup)))
    elif atom.sup and not signs:
        domain = Node("range", (number(1), parser.expression(atom.sup)))
    elif atom.sup:
        raise parser.unread((atom,))
    elif signs == ["in"]:
        domain = brackets.domain(parser, sides[1])
    elif between and counts:
        low, high = parser.expression(sides[0]), parser.expression(sides[2])
        low = Node("add", (low, number(1))) if signs[0] == "<" else low
        domain = Node("range", (low, Node("add", (high, Node("neg", (number(1),)))) if signs[1] == "<" else high))
    elif signs == [">="] and counts and sides[1] and sides[1][0].kind == "number":
        domain = Node("range", (parser.expression(sides[1]), INFINITY))
    elif signs:
        extra = atom.sub
    if extra and atom.text not in _NEUTRAL:
        return [(variable, unwritten_range(parser, variable, atom.sub)) for variable in variables], None
    condition = parser.statement(extra) if extra else None
    shared = domain or (unwritten_range(parser, variables[0]) if len(variables) > 1 and signs else None)
    return [(variable, shared or unwritten_range(parser, variable)) for variable in variables], condition


def _are_both_bound(parser: Parser, left: Row, right: Row) -> bool:
    """Whether `i < j` under a sum means all such pairs."""
    is_pair = (spelling(left), spelling(right)) in (("i", "j"), ("j", "k"), ("k", "l"), ("s", "t"))
    return is_pair and right[0].base not in parser.bound and parser.choices.likelier("pairs")


def _main_and_extra(sub: Row) -> tuple[Row, Row]:
    """Cuts `i = 1, i \\ne k` after its first relation."""
    related = False
    for place, atom in enumerate(sub):
        related = related or atom.is_sign(*RELATIONS)
        if atom.is_sign(":", "given") or (related and atom.is_sign(",", ";")):
            return sub[:place], sub[place + 1 :]
    return sub, ()


def _body(parser: Parser, cursor: Cursor, atom: Atom, names: list[str], letters: list[str]) -> tuple[Node, list[Node]]:
    """The body, and the factors that were read with it but stand outside."""
    first = cursor.peek()
    if first.is_sign("-", "+"):
        terms = [parser.term(cursor)]
    else:
        factors = parser.factors(cursor)
        varying = [place for place, factor in enumerate(factors) if free_variables(factor) & set(names)]
        count = varying[-1] + 1 if varying else len(factors)
        if count < len(factors) and _stands_outside(parser, atom, factors[count:], letters):
            return joined("mul", factors[:count], (first.start, factors[count].span[0])), factors[count:]
        terms = [joined("mul", factors, cursor.since(first))]
    is_closed = first.kind == "bracket" and cursor.since(first)[1] == first.end
    while cursor.peek().is_sign("+", "-") and _reaches(parser, _term_ahead(cursor, 1), letters, is_closed):
        terms.append(parser.term(cursor))
    return joined("add", terms, cursor.since(first)), []


def _stands_outside(parser: Parser, atom: Atom, factors: list[Node], letters: list[str]) -> bool:
    symbols = (each for factor in factors for each in factor.walk() if each.op == "symbol")
    if any(parser.symbols.look(each).mentions & set(letters) for each in symbols):
        return False
    return factors[0].op in ("sum", "prod") or (atom.text == "prod" and parser.choices.likelier("reach of product"))


def _term_ahead(cursor: Cursor, skipped: int) -> Row:
    row = cursor.rest[skipped:]
    ends = (place for place, atom in enumerate(row) if place and atom.is_sign("+", "-", *RELATIONS))
    return row[: next(ends, len(row))]


def _reaches(parser: Parser, term: Row, letters: list[str], is_closed: bool) -> bool:
    """Whether `\\sum_i a_i + b` takes in `b`. It does if `b` has an `i` that nothing else binds."""
    operators = [atom for atom in atoms_in(term) if atom.kind == "word" and atom.text in BIG_OPERATORS]
    own = {letter for letter in letters if parser.bound.count(letter) == 1}
    if (own - {letter for atom in operators for letter in bound_letters(atom)}) & letters_in(term):
        return parser.choices.likelier("reach by index")
    return not (operators or is_closed or has_sign(term, "...") or parser.choices.likelier("reach"))


def without_dots(parser: Parser, op: str, parts: list[Node]) -> list[Node]:
    """Turns `a_1 + a_2 + \\dots + a_n` into a sum."""
    for place, part in enumerate(parts):
        if part.op == "dots" or (part.op == "neg" and part.args[0].op == "dots" and op == "sum"):
            if len(parts) == 1:
                return parts
            if 0 < place < len(parts) - 1 and (found := _elided(parser, op, parts[:place], parts[place + 1])):
                return without_dots(parser, op, [*found, *parts[place + 2 :]])
            raise Unread("the pattern behind the dots was not found")
    return parts


def _elided(parser: Parser, op: str, before: list[Node], last: Node) -> list[Node] | None:
    used = {each.name for part in (*before, last) for each in part.walk()}
    letter = next((letter for letter in "ijklm" if letter not in used), "index")
    index = applications.symbol(parser, Atom("letter", letter))
    ends: list[tuple[Node, Node]] = []
    body = _generalised(before[-1], last, index, ends)
    if len(set(ends)) != 1 or ends[0][0].op != "number" or not ends[0][0].name.isdigit() or len(ends[0][0].name) > 9:
        return None
    low, kept = int(ends[0][0].name), before[:-1]
    while kept and low > 0 and kept[-1] == _tidied(substitute(body, {index.name: number(low - 1)})):
        low, kept = low - 1, kept[:-1]
    if body == index and kept and kept[-1].op == "number":  # as in 1 + 3 + ... + n
        return None
    span = before[len(kept)].span[0], last.span[1]
    return [*kept, Node(op, (index, Node("range", (number(low), ends[0][1])), body), span=span)]


def _tidied(node: Node) -> Node:
    """As an author writes the first terms of a series: without `x^0`, `x^1`, `1 x` or `x/1`."""
    args = tuple(map(_tidied, node.args))
    if node.op == "pow" and args[1] in _NEUTRAL.values():
        return args[0] if args[1] == number(1) else number(1)
    if node.op == "mul":
        return joined("mul", [arg for arg in args if arg != number(1)] or [number(1)])
    return args[0] if node.op == "div" and args[1] == number(1) else node.with_args(*args)


def _generalised(first: Node, last: Node, index: Node, ends: list[tuple[Node, Node]]) -> Node:
    """The first term with the index wherever the last differs from it. The differences are added to `ends`."""
    if first == last:
        return first
    if first.args and (first.op, first.name, len(first.args)) == (last.op, last.name, len(last.args)):
        return first.with_args(*(_generalised(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True)))
    ends.append((first, last))
    return index
