"""Reads what starts with a name: a symbol, a function applied to its arguments, or a constant."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation import calculus, probability, standard
from verifier.documents.notation.atoms import (
    RELATIONS,
    SEPARATORS,
    Atom,
    Cursor,
    Row,
    atoms_in,
    has_sign,
    is_mark,
    letters_in,
    spelling,
    split,
    starts_factor,
)
from verifier.documents.notation.symbols import Look
from verifier.documents.notation.tree import Node, Rank, Span, Unread, call, joined, number
from verifier.documents.notation.usage import head_of, holds_arguments, is_argument_list, script_items

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

_SAME = "exp log sqrt abs sin cos tan arccos arctan erf det trace floor ceil"
_BUILT_IN = {name: name for name in _SAME.split()}
_BUILT_IN |= {"ln": "log", "tr": "trace", "Tr": "trace", "Det": "det"}
_USUAL_FUNCTIONS = frozenset(["f", "g", "h", "F", "G", "phi", "varphi", "psi", "Phi", "Psi", "ell", "Gamma"])
_DENSITIES = frozenset(["p", "q", "P", "pi"])
_VALUES: dict[str, Rank] = {"vec": "column", "vech": "column", "diag": "matrix", "Diag": "matrix", "adj": "matrix"}
ARGUMENTS = ("()", "[]", r"\{\}")


def named(parser: Parser, cursor: Cursor) -> Node:
    atom = cursor.take()
    if _has_label_above(parser, atom, cursor.peek()):
        atom = atom._replace(sup=(Atom("bracket", "()", atom.sup[0].start, atom.sup[-1].end, (atom.sup,)),))
    if (node := probability.operator(parser, cursor, atom)) is not None:
        return node
    if atom.kind == "number":
        return _numeral(parser, atom)
    if atom.kind == "word" and (atom.text in _BUILT_IN or standard.is_elementary(atom.text)):
        return _elementary(parser, cursor, atom)
    is_differential = atom.base == "partial" or (atom.text == "d" and atom.font == "rm" and atom.is_plain)
    if is_differential and cursor.peek().is_name:
        following = cursor.take()
        atom = following._replace(start=atom.start, accents=(*following.accents, atom.text))
    if _is_applied(parser, atom, cursor.peek()):
        node = applied(parser, atom, cursor.take())
        more = cursor.peek()
        if node.op == "symbol" and more.is_bracket("()") and holds_arguments(more) and more.rows[0][0].kind == "letter":
            again = unknown_function(parser, "value of", cursor.take().rows[0], cursor.since(atom))  # as in `A(S)(x)`
            return parser.scripted(
                parser.symbols.unknown(again.name, (node, *again.args), again.span), more, atom.start
            )
        return node
    if atom.kind == "word" and atom.text.islower() and cursor.peek().kind == "letter":  # as in `\operatorname{rank} A`
        argument = parser.factor(cursor)
        return replace(symbol(parser, atom, (argument,)), span=cursor.since(atom))
    span = atom.start, atom.end
    if atom.base in ("e", "pi") and not (atom.sub or atom.primes) and _is_constant(parser, atom):
        if atom.base == "pi":
            return parser.raised(Node("constant", name="pi", span=span), atom.sup, span)
        return call("exp", parser.expression(atom.sup) if atom.sup else number(1), span=span)
    if spelling(atom.sup) == "T" and len(atom.text) == 1 and cursor.peek().kind == "letter":
        return call("transpose", symbol(parser, atom._replace(sup=())), span=span)  # even where T is also a number
    return with_power(parser, atom, symbol(parser, atom))


def _has_label_above(parser: Parser, atom: Atom, following: Atom) -> bool:
    """Whether the superscript is an index, as in `x^{k+1} = ...` and `V^\\pi(s)`."""
    if atom.kind != "letter" or not _exponent(parser, atom) or atom.sup[-1].text in ("T", "top"):
        return False
    if atom.text in parser.usage.iterates:
        return spelling(atom.sup) not in ("2", "3", "- 1")
    is_applied = following.is_bracket("()") and holds_arguments(following)
    return is_applied and atom.text != "e" and len(atom.sup) == 1 and atom.sup[0].kind == "letter"


def _is_constant(parser: Parser, atom: Atom) -> bool:
    if head_of(atom) in parser.declared or atom.base in parser.bound or (atom.sup and is_mark(atom.sup)):
        return False
    if atom.base == "pi":
        return "pi" in parser.usage.named_constants or not parser.usage.pi_varies
    if atom.sup:
        return not parser.is_transposition(atom.sup[0]) and (spelling(atom.sup) != "2" or _is_euler(parser))
    return _is_euler(parser)


def _is_euler(parser: Parser) -> bool:
    return "e" in parser.usage.named_constants or not parser.choices.likelier("e")


def _numeral(parser: Parser, atom: Atom) -> Node:
    span = atom.start, atom.end
    if atom.text in ("0", "1") and (atom.sub or atom.font == "bf"):
        sizes = tuple(item[0].base if len(item) == 1 and item[0].is_plain else "" for item in script_items(atom.sub))
        node = Node("zero" if atom.text == "0" else "ones", shape=sizes[:2], span=span)
        return parser.scripted(node, atom._replace(sub=()))
    digits = "0" + atom.text if atom.text[0] == "." else atom.text
    return parser.scripted(Node("number", name=digits, span=(atom.start, atom.start + len(atom.text))), atom)


def _is_applied(parser: Parser, atom: Atom, bracket: Atom) -> bool:
    """Whether `f(x + y)` applies a function. It is a product only if the document treats `f` as a value."""
    head = head_of(atom)
    if not bracket.is_bracket(*ARGUMENTS) or len(bracket.rows[0]) == 0:
        return False
    inside = bracket.rows[0]
    if atom.text in ("O", "o") and not atom.sub and bracket.text == "()":
        raise parser.unread((atom, bracket), "is asymptotic notation, which has no one value")
    if has_sign(inside, SEPARATORS | RELATIONS):
        return bracket.text != "[]" or atom.kind == "word" or bool(atom.font) or not has_sign(inside, "...")
    if head in parser.declared and (parser.declared[head] or not is_argument_list(inside)):
        return parser.declared[head] and head not in parser.in_link.alone
    if _exponent(parser, atom) and head not in parser.usage.heads.applied:
        return False
    if inside[0].kind == "table" or atom.base in parser.bound:
        return holds_arguments(bracket)
    is_position = bracket.text == "[]" and len(inside) == 3 and {*letters_in(inside)} <= parser.usage.index_letters
    if is_position and head in parser.usage.heads.applied:  # `x[i + 1]` beside `x[i]`
        return True
    usual = atom.text in _USUAL_FUNCTIONS or atom.font in ("rm", "op", "cal", "bb")
    for heads in (parser.in_link, parser.usage.heads):
        if head in heads.applied:
            return head not in heads.alone or holds_arguments(bracket)
        if head in heads.alone and (heads is parser.in_link or not usual):
            return False
    if usual or atom.primes:
        return True
    return parser.choices.likelier(head) == (not bracket.spaced and bracket.text == "()" and atom.text[0].isupper())


def _exponent(parser: Parser, atom: Atom) -> Row:
    """The superscript of a name, unless it is a mark or an index."""
    is_index = len(atom.sup) == 1 and atom.sup[0].is_bracket("()") and atom.sup[0].is_plain
    is_index = is_index and not has_sign(atom.sup[0].rows[0], ("/",)) and len(atom.sup[0].rows[0]) <= 3
    return () if is_index or (is_mark(atom.sup) and not any(map(parser.is_transposition, atom.sup))) else atom.sup


def with_power(parser: Parser, atom: Atom, node: Node, end: int | None = None) -> Node:
    span = atom.start, end or atom.end
    if atom.primes == 1 and parser.usage.primes_transpose:
        node = call("transpose", node, span=span)
    return parser.raised(node, _exponent(parser, atom), span)


def symbol(
    parser: Parser, atom: Atom, args: tuple[Node, ...] = (), pattern: str = "", look: Look | None = None
) -> Node:
    """The symbol that a name stands for, without its exponent. Its indices come before the given args."""
    items = parser.usage.items(atom)
    varying = [parser.usage.is_index(atom, items, place) for place in range(len(items))]
    indices = [parser.expression(item) for item, varies in zip(items, varying, strict=True) if varies]
    labels = [() if varies else item for item, varies in zip(items, varying, strict=True)]
    if len(atom.sub) == 1 and atom.sub[0].is_bracket("()") and not has_sign(atom.sub[0].rows[0], ","):
        indices, labels = [parser.expression(atom.sub)], [(Atom("word", "ordered"),)]
    mark = () if _exponent(parser, atom) else atom.sup
    if mark and mark[0].kind == "bracket":
        indices.append(parser.expression(mark[0].rows[0]))
        mark = (Atom("sign", "()"),)
    primes = 0 if atom.primes == 1 and parser.usage.primes_transpose else atom.primes
    parts = atom.base, *map(spelling, labels), "^" + spelling(mark), "'" * primes, pattern
    mentions = letters_in(tuple(each for label in labels for each in label))
    look = look or Look(prefers=_usual_rank(parser, atom) if not args else None)
    look = replace(
        look,
        letter=atom.text,
        font=atom.font,
        accents=atom.accents,
        indices=len(indices),
        mentions=mentions | look.mentions,
    )
    end = atom.end
    if (exponent := _exponent(parser, atom)) and (not atom.sub or atom.sub[0].start < exponent[0].start):
        end = max(parser.tex.rfind("^", atom.start, exponent[0].start + 1), atom.start + 1)
    tex = parser.tex[atom.start : end]
    if indices and (cut := tex.find("_")) > 0 and not any(labels) and tex[:cut].count("{") == tex[:cut].count("}"):
        tex = tex[:cut]
    return parser.symbols.symbol(parts, " ".join(parts), (*indices, *args), look, tex, (atom.start, end))


def _usual_rank(parser: Parser, atom: Atom) -> Rank | None:
    if atom.font == "bf":
        return "matrix" if atom.text[0].isupper() else "column"
    is_usual = atom.text in ("I", "Sigma", "Lambda") and len(atom.sub) <= 1 and atom.font != "bb"
    return "matrix" if is_usual and parser.usage.knows_matrices else None


def applied(parser: Parser, atom: Atom, bracket: Atom, prefers: Rank | None = None) -> Node:
    inside, span = bracket.rows[0], (atom.start, bracket.end)
    if spelling(atom.sup) == "- 1":
        atom = atom._replace(sup=(), accents=(*atom.accents, "inv"))
    if atom.text in ("min", "max") and not has_sign(inside, ("...", ":", "given")) and has_sign(inside, ","):
        node = call(atom.text, *map(parser.expression, split(inside, ",")[0]), span=span)
    elif atom.base == "Gamma" and not atom.sub and not atom.primes and not has_sign(inside, SEPARATORS):
        node = call("Gamma", parser.expression(inside), span=span)
    else:
        node = _unknown_applied(parser, atom, inside, span, prefers)
    return parser.scripted(with_power(parser, atom, node, bracket.end), bracket, atom.start)


def _unknown_applied(parser: Parser, atom: Atom, inside: Row, span: Span, prefers: Rank | None) -> Node:
    pieces, signs = split(inside, SEPARATORS | RELATIONS)
    if atom.primes and not signs and not parser.usage.primes_transpose:
        function = atom._replace(primes=0)
        at = parser.expression(inside)
        return calculus.primed(parser, lambda x: symbol(parser, function, (x,)), atom.primes, at, span)
    is_density = atom.text in _DENSITIES or ("given" in signs and atom.kind == "letter" and atom.text.islower())
    args, pattern, mentions = _arguments(parser, pieces, signs, labelled=is_density)
    if (known := standard.known(parser, atom, args, pattern, span)) is not None:
        return known
    of_laws = is_density or "given" in signs or atom.font in ("rm", "op", "cal", "bb") or atom.text == "Sigma"
    look = Look(mentions=mentions, of_laws=of_laws, prefers=prefers or _VALUES.get(atom.text))
    return replace(symbol(parser, atom, args, pattern, look), span=span)


def unknown_function(parser: Parser, name: str, inside: Row, span: Span, prefers: Rank | None = None) -> Node:
    args, pattern, mentions = _arguments(parser, *split(inside, SEPARATORS | RELATIONS), labelled=False)
    look = Look(mentions=mentions, prefers=prefers)
    return parser.symbols.symbol((name, pattern), f"{name} {pattern}", args, look, name, span)


def _arguments(
    parser: Parser, pieces: list[Row], signs: list[str], labelled: bool
) -> tuple[tuple[Node, ...], str, frozenset[str]]:
    """The arguments that can be read, a pattern of all the rest, and the letters in that.

    The letters of a density's arguments are part of the pattern, as `p(x)` and `p(y)` are different functions.
    """
    args: list[Node] = []
    pattern: list[str] = []
    mentions: frozenset[str] = frozenset()
    label = ""
    for before, piece, sign in zip(["", *signs], pieces, [*signs, ""], strict=True):
        if (
            labelled
            and sign == "="
            and before not in RELATIONS
            and len(piece) == 1
            and piece[0].kind == "letter"
            and piece[0].is_plain
        ):
            label = piece[0].text.lower()  # `p(X = 0)` is `p(x)` at 0
            continue
        try:
            if any(atom.is_sign("...") for atom in piece):
                raise Unread
            args.append(parser.expression(piece))
            is_label = labelled and before not in RELATIONS and len(piece) == 1 and piece[0].kind == "letter"
            pattern.append(piece[0].text + "_" * len(args[-1].args) if is_label else label)
        except Unread:
            pattern.append(f"{label}~{spelling(piece)}")
            # The members that dots stand for depend on all that their neighbours do.
            mentions |= letters_in(piece) | {"..." for atom in atoms_in(piece) if atom.is_sign("...")}
        pattern.append(sign)
        label = ""
    if "..." in mentions:
        mentions |= frozenset().union(*map(letters_in, pieces))
    return tuple(args), " ".join(pattern).strip(), mentions


def _elementary(parser: Parser, cursor: Cursor, atom: Atom) -> Node:
    name, bracket = _BUILT_IN.get(atom.text, atom.text), cursor.peek()
    outer = bracket._replace(sub=(), sup=(), primes=0, accents=())
    if bracket.is_bracket(*ARGUMENTS) and not (name == "log" and bracket.sup and _power_is_inside(parser, bracket)):
        argument, outer = parser.expression(bracket.rows[0]), cursor.take()
    else:
        argument = _bare_argument(parser, cursor)
    span = cursor.since(atom)
    node = (
        call(name, argument, span=span) if atom.text in _BUILT_IN else standard.elementary(parser, name, argument, span)
    )
    if atom.sub and name == "log":
        node = Node("div", (node, call("log", parser.expression(atom.sub), span=span)), span=span)
    elif atom.sub or atom.primes or has_sign(atom.sup, "-"):
        raise parser.unread((atom,))
    return parser.scripted(parser.raised(node, atom.sup, span), outer._replace(end=span[1]), atom.start)


def _power_is_inside(parser: Parser, bracket: Atom) -> bool:
    """`\\log (a + b)^n` is mostly the logarithm of a power, and `\\log(x)^2` the square of a logarithm."""
    return parser.choices.likelier("power of log") != (spelling(bracket.sup) == "2" and len(bracket.rows[0]) == 1)


def _bare_argument(parser: Parser, cursor: Cursor) -> Node:
    """What `\\log` takes of `\\log 2 \\pi x`."""
    first = cursor.peek()
    factors = [parser.factor(cursor)]
    while starts_factor(following := cursor.peek()) and following.font != "op":
        tight = following.kind == "letter" and not following.spaced and not following.font
        if (tight and first.kind in ("number", "letter")) != parser.choices.likelier("argument"):
            break
        factors.append(parser.factor(cursor))
    argument = joined("mul", factors, cursor.since(first))
    if cursor.peek().is_sign("/") and cursor.peek(1).font != "op" and not parser.choices.likelier("argument"):
        cursor.take()
        return Node("div", (argument, parser.factor(cursor)), span=cursor.since(first))
    return argument
