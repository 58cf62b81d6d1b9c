"""Reads means, variances, probabilities and indicators."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation.atoms import (
    RELATIONS,
    Atom,
    Cursor,
    Row,
    atoms_in,
    has_sign,
    letters_in,
    spelling,
    split,
    starts_factor,
)
from verifier.documents.notation.symbols import Look
from verifier.documents.notation.tree import Node, Span, Unread, call, number

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

_WORDS = {"Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov", "Pr": "Pr", "Prob": "Pr"}
_LETTERS = {"E": "E", "P": "Pr", "V": "Var"}
_BRACKETS = ("()", "[]", r"\{\}")


def operator(parser: Parser, cursor: Cursor, atom: Atom) -> Node | None:
    """What starts with the atom just taken, if that is `E`, `Pr` or the like. Otherwise nothing more is taken."""
    bracket = cursor.peek()
    inside = bracket.rows[0] if bracket.is_bracket(*_BRACKETS) else ()
    if atom.text in ("1", "I", "chi", "Ind") and (atom.font or atom.text != "1" or atom.sub or bracket.text != "()"):
        if has_sign(inside, RELATIONS) and not atom.sub and not has_sign(inside, (";", "given")):
            return call("ind", parser.statement(cursor.take().rows[0]), span=cursor.since(atom))
        if any(each.is_sign(*RELATIONS) for each in atoms_in(atom.sub)):
            return call("ind", parser.statement(atom.sub), span=cursor.since(atom))
    op = _WORDS.get(atom.text) if atom.kind == "word" else _LETTERS.get(atom.text)
    if op is None or atom.accents or atom.primes or not _is_operator(parser, atom, op, bracket):
        return None
    if not inside:
        if op == "Pr" or op == "Cov" or not starts_factor(bracket):
            return None
        body = parser.product(cursor) if atom.sub else _operand(parser, cursor)
        return parser.raised(_under(parser, op, (body,), atom.sub, cursor.since(atom)), atom.sup, cursor.since(atom))
    span = atom.start, bracket.end
    try:
        parts = _parts(parser, op, inside)
    except Unread:
        if op == "E" and not has_sign(inside, ("given", ",")):
            raise
        return None
    cursor.take()
    node = _under(parser, op, parts, atom.sub or bracket.sub, span)
    return parser.scripted(parser.raised(node, atom.sup, span), bracket._replace(sub=()), atom.start)


def _is_operator(parser: Parser, atom: Atom, op: str, bracket: Atom) -> bool:
    if atom.kind == "word" or atom.font in ("bb", "op"):
        return True
    if atom.font == "bf":  # or else a matrix
        return (
            op != "Var"
            and bracket.is_bracket(*_BRACKETS)
            and (bracket.text == "[]" or op == "Pr" or bool(atom.sub))
            and (op == "E" or has_sign(bracket.rows[0], RELATIONS))
        )
    if op == "E":
        return (atom.font == "rm" and bracket.kind == "bracket") or (not atom.font and parser.usage.e_is_mean)
    if op == "Var" or not bracket.is_bracket(*_BRACKETS) or atom.font == "cal":
        return False
    inside = bracket.rows[0]
    has_events = all(each.kind == "sign" or each.text in "ABCDEF" for each in inside)
    return has_sign(inside, RELATIONS | {"and", "or"}) or (has_events and not has_sign(inside, ","))


def _operand(parser: Parser, cursor: Cursor) -> Node:
    """What `\\E` takes where it has no brackets: the factors up to the next operator of its kind."""
    first = cursor.peek()
    factors = [parser.factor(cursor)]
    while starts_factor(following := cursor.peek()) and not (
        following.text == "E" or (following.font in ("bb", "op") and following.text in _LETTERS | _WORDS)
    ):
        factors.append(parser.factor(cursor))
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors), span=cursor.since(first))


def _parts(parser: Parser, op: str, inside: Row) -> tuple[Node, ...]:
    (body, *given), _ = split(inside, ("given",))
    if len(given) > 1:
        raise Unread
    if op == "Pr":
        return parser.statement(body), *map(parser.statement, given)
    values = split(body, ",")[0]
    if len(values) != 1 + (op == "Cov"):
        raise Unread
    return *map(parser.expression, values), *(_condition(parser, each) for each in given)


def _condition(parser: Parser, row: Row) -> Node:
    """An event, a value, or a list of values as one unknown random value."""
    if has_sign(row, RELATIONS):
        return parser.statement(row)
    if not has_sign(row, ","):
        return parser.expression(row)
    look, span = Look(mentions=letters_in(row)), (row[0].start, row[-1].end)
    known = parser.symbols.symbol(
        ("given", spelling(row)), f"given {spelling(row)}", (), look, parser.written(row), span
    )
    return replace(known, random=True)


def _under(parser: Parser, op: str, parts: tuple[Node, ...], law: Row, span: Span) -> Node:
    if not law and op in ("Var", "Cov") and len(parts) > 1 + (op == "Cov"):
        *values, given = parts  # the language conditions only means
        centred = [
            Node("add", (each, Node("neg", (Node("E", (each, given), span=span),))), span=span) for each in values
        ]
        body = Node("mul", tuple(centred)) if op == "Cov" else Node("pow", (centred[0], number(2)))
        return Node("E", (body, given), span=span)
    if not law:
        return Node(op, parts, span=span)
    if op == "Pr" and len(parts) == 1 and all(each.sort != "event" for each in parts[0].walk()):
        return mean(parser, call("ind", parts[0], span=span), law, span)
    if op == "E" and len(parts) == 1:
        return mean(parser, parts[0], law, span)
    raise parser.unread(law, "is a distribution under which only a mean or a probability is read")


def mean(parser: Parser, body: Node, law: Row, span: Span) -> Node:
    """The mean under the distribution that a subscript names. `mean_under` leaves its variables to be found."""
    drawn = _drawn(law)
    variables = [node for node in (parser.expression(piece) for piece in drawn) if node.op == "symbol"]
    is_time = has_sign(law, ("+", "-")) or (len(law) == 1 and law[0].base in ("t", "k", "n", "F_cal"))
    if len(law) == 1 and variables and (is_time or variables[0] not in body.walk()):
        variables = []
    names = frozenset(atom.base for piece in drawn for atom in piece) if variables else frozenset()
    look = Look(mentions=letters_in(law) - names - {atom.base for atom in law[:1] if len(law) > 1})
    if not variables or len(variables) < len(drawn) or any(variable.args for variable in variables):
        name = parser.symbols.symbol(
            ("law", spelling(law)), "law " + spelling(law), (), look, parser.written(law), span
        )
        return Node("mean_under", (replace(name, sort="law"), body), "past" if is_time else "", span=span)
    for place, variable in reversed(list(enumerate(variables))):
        identity, wish = ("law", spelling(law), place), f"law of {variable.name}"
        name = parser.symbols.symbol(identity, wish, tuple(variables[:place]), look, parser.written(law), span)
        body = Node("mean", (variable, replace(name, sort="law"), body), span=span)
    return body


def _drawn(law: Row) -> list[Row]:
    """The variables in `x \\sim D`, `p(x|y)`, `N(x; m, v)`, `x|y` or `x`."""
    if len(law) == 2 and law[1].is_bracket("()"):
        inside = law[1].rows[0]
        is_density = law[0].kind == "letter" and law[0].text.islower()
        if not is_density and not has_sign(inside, (";", "given")):
            return []
        law = inside
    first = split(law, ("sim", "given", ";"))[0][0]
    if len(first) == 1 and first[0].is_bracket("()"):
        first = first[0].rows[0]
    pieces = split(first, ",")[0]
    return pieces if all(len(piece) == 1 and piece[0].kind == "letter" for piece in pieces) else []
