"""Reads what stands in brackets: groups, norms, inner products, lists, tables and sets."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation import applications, calculus, probability
from verifier.documents.notation.atoms import RELATIONS, Atom, Row, atoms_in, has_sign, letters_in, spelling, split
from verifier.documents.notation.symbols import Look
from verifier.documents.notation.tree import INFINITY, Node, Span, Unread, call, number

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

_ROUNDINGS = {r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_NUMBER_SETS = {
    "R_bb": Node("everything"),
    "N_bb": Node("range", (number(0), INFINITY)),
    "Z_bb": Node("range", (Node("neg", (INFINITY,)), INFINITY)),
}


def ungrouped(row: Row) -> Row:
    return row[0].rows[0] if len(row) == 1 and row[0].is_bracket("{}") and row[0].is_plain else row


def bracketed(parser: Parser, atom: Atom) -> Node:
    span = atom.start, atom.end
    if atom.kind == "table":
        return parser.scripted(_table(parser, atom), atom)
    inside = atom.rows[0]
    if atom.text == r"\langle\rangle":
        return parser.scripted(_angled(parser, atom), atom._replace(sub=()))
    if atom.text == r"\|\|":
        return parser.scripted(_norm(parser, atom), atom._replace(sub=()))
    if atom.text == ".|" or (atom.text in ("[]", "()") and atom.sub and _is_evaluation(atom)):
        return calculus.evaluated(parser, parser.expression(inside), atom)
    if atom.text == "||":
        is_set = len(inside) == 1 and (inside[0].font == "cal" or inside[0].is_bracket(r"\{\}"))
        is_set = is_set or spelling(inside) in parser.usage.sets or has_sign(inside, ("minus",))
        capitals = any(each.text[:1].isupper() and each.text not in "XYZ" for each in inside if each.kind == "letter")
        name = "capital_bars" if capitals and parser.usage.knows_matrices else "bars"
        node = call("card", domain(parser, inside)) if is_set else call(name, parser.expression(inside))
        return parser.scripted(replace(node, span=span), atom)
    if atom.text in _ROUNDINGS:
        return parser.scripted(call(_ROUNDINGS[atom.text], parser.expression(inside), span=span), atom)
    if atom.text == "[]" and has_sign(inside, RELATIONS) and not has_sign(inside, ","):
        return parser.scripted(call("ind", parser.statement(inside), span=span), atom)
    if atom.text in ("[]", "()") and has_sign(inside, ","):
        listed = applications.unknown_function(parser, "list", inside, span, "column")
        return parser.scripted(call("list", listed, span=span) if atom.text == "[]" else listed, atom)
    return parser.scripted(parser.expression(inside), atom)


def _is_evaluation(atom: Atom) -> bool:
    if has_sign(atom.sub, "="):
        return True
    is_power = spelling(atom.sup) in ("2", "T", "top", "- 1") and not any(each.kind == "number" for each in atom.sub)
    return atom.text == "[]" and bool(atom.sup) and not is_power


def _angled(parser: Parser, atom: Atom) -> Node:
    span = atom.start, atom.end
    parts = tuple(map(parser.expression, split(atom.rows[0], ",")[0]))
    if len(parts) == 1:
        return probability.mean(parser, parts[0], atom.sub, span) if atom.sub else Node("E", parts, span=span)
    if len(parts) > 2:
        raise parser.unread((atom,))
    return (
        _subscripted(parser, "inner", parts, atom)
        if spelling(atom.sub) not in ("", "F", "2")
        else call("inner", *parts, span=span)
    )


def _norm(parser: Parser, atom: Atom) -> Node:
    inside, kind, span = parser.expression(atom.rows[0]), spelling(atom.sub), (atom.start, atom.end)
    if kind in ("", "2"):
        return call("norm", inside, span=span)
    if kind in ("infinity", "p", "q") or kind.isdigit():
        return call("norm", inside, parser.expression(atom.sub), span=span)
    if kind == "F":
        return call("frobenius", inside, span=span)
    if len(atom.sub) == 1 and atom.sub[0].kind == "letter" and kind[0].isupper() and atom.sub[0].font in ("", "bf"):
        return call("weighted_norm", inside, parser.expression(atom.sub), span=span)
    return _subscripted(parser, "norm", (inside,), atom)


def _subscripted(parser: Parser, name: str, args: tuple[Node, ...], atom: Atom) -> Node:
    wish, look = f"{name} {spelling(atom.sub)}", Look(mentions=letters_in(atom.sub), prefers="number")
    return parser.symbols.symbol(wish, wish, args, look, name, (atom.start, atom.end))


def _table(parser: Parser, atom: Atom) -> Node:
    span = atom.start, atom.end
    lines = [[cell.rows[0] for cell in line] for line in atom.rows]
    if atom.text in ("cases", "dcases"):
        return _cases(parser, lines, span)
    if not lines or len(set(map(len, lines))) > 1:
        raise parser.unread((atom,))
    if any(each.is_sign("...") for each in atoms_in((atom,))):
        return parser.strange((atom._replace(sub=(), sup=(), primes=0),), "column" if len(lines[0]) == 1 else "matrix")
    entries = tuple(parser.expression(cell) for line in lines for cell in line)
    node = Node("table", entries, str(len(lines[0])), span=span)
    return call("bars", node, span=span) if atom.text == "vmatrix" else node


def _cases(parser: Parser, lines: list[list[Row]], span: Span) -> Node:
    branches = [(parser.expression(_trimmed(line[0])), _test(parser, sum(line[1:], ()))) for line in lines]
    if not branches or any(test is None for _, test in branches[:-1]):
        raise Unread("a case has no condition")
    node = parser.symbols.unknown("otherwise", tuple(value for value, _ in branches), span)
    for value, test in reversed(branches):
        node = value if test is None else Node("if", (test, value, node), span=span)
    return node


def _test(parser: Parser, row: Row) -> Node | None:
    words = [atom.text.strip(" ,.").lower() for atom in row if atom.kind == "text"]
    if words[:1] in (["otherwise"], ["else"], ["elsewhere"], ["o.w"]):
        return None
    leading = bool(row) and row[0].kind == "text" and words[0] in ("if", "for", "when")
    return parser.statement(_trimmed(row[leading:]))


def _trimmed(row: Row) -> Row:
    return _trimmed(row[:-1]) if row and row[-1].is_sign(",", ".", ";") else row


def domain(parser: Parser, row: Row) -> Node:
    """A set: one that is written out, or else an unknown one."""
    if not row:
        raise parser.unread(row)
    atom, span = row[0], (row[0].start, row[-1].end)
    is_whole_set = not atom.sub and (not atom.sup or (atom.text == "R" and not has_sign(atom.sup, "+")))
    if len(row) == 1 and atom.base in _NUMBER_SETS and is_whole_set:
        kind = "" if not atom.sup else "matrices" if has_sign(atom.sup, ("times",)) else "vectors"
        return replace(_NUMBER_SETS[atom.base], name=kind)
    if len(row) == 1 and atom.kind == "bracket" and atom.is_plain and not has_sign(atom.rows[0], (":", "given")):
        members = split(atom.rows[0], ",")[0]
        elided = [len(member) == 1 and member[0].is_sign("...") for member in members]
        if atom.text == "[]" and len(members) == 1:
            return Node("range", (number(1), parser.expression(members[0])), span=span)
        if atom.text == "[]" and len(members) == 2:
            return Node("interval", tuple(map(parser.expression, members)), span=span)
        if atom.text == r"\{\}" and not any(elided):
            return Node("set", tuple(map(parser.expression, members)), span=span)
        if atom.text == r"\{\}" and _counts_up(members, elided):
            last = INFINITY if elided[-1] else parser.expression(members[-1])
            return Node("range", (parser.expression(members[0]), last), span=span)
    if len(row) == 1 and atom.is_name and not atom.sup:
        return replace(applications.symbol(parser, atom), sort="set")
    look = Look(mentions=letters_in(row) - {atom.base})
    return replace(
        parser.symbols.symbol(("set", spelling(row)), spelling(row), (), look, parser.written(row), span), sort="set"
    )


def _counts_up(members: list[Row], elided: list[bool]) -> bool:
    shown = [spelling(member) for member in members[: elided.index(True)]]
    if len(shown) == 1:
        return not any(atom.sub for atom in members[0])
    return bool(shown) and all(map(str.isdigit, shown)) and int(shown[1][:9]) == int(shown[0][:9]) + 1
