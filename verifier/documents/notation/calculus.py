"""Reads integrals, derivatives, gradients and evaluation bars."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.documents.notation import applications, brackets, operators
from verifier.documents.notation.atoms import INTEGRALS, Atom, Cursor, Row, has_sign, spelling, split, starts_factor
from verifier.documents.notation.symbols import Look
from verifier.documents.notation.tree import (
    BINDERS,
    Node,
    Rank,
    Span,
    Unread,
    call,
    free_variables,
    joined,
    number,
    substitute,
)

if TYPE_CHECKING:
    from verifier.documents.notation.parser import Parser

_USUAL_VARIABLES = ["u", "s", "t", "x", "y", "z", "w", "v"]


def _is_differential(atom: Atom, following: Atom) -> bool:
    is_d = atom.kind == "letter" and atom.base == "d" and not atom.sub and not atom.sup
    return is_d and (following.kind == "letter" or (atom.font == "rm" and following.is_bracket("()")))


def integral(parser: Parser, cursor: Cursor) -> Node:
    sign = cursor.take()
    cursor.row = cursor.row[: cursor.at] + tuple(each for atom in cursor.rest for each in _out_of_fraction(atom))
    count, end = INTEGRALS[sign.text], _end_of_integrand(parser, cursor, sign)
    integrand = cursor.row[cursor.at : end]
    integrand = integrand[:-1] if has_sign(integrand[-1:], ("cdot",)) else integrand
    cursor.at = end
    differentials = [_differential(parser, cursor) for _ in range(count)]
    letters = [row[0].base for row in differentials]
    parser.bound += letters
    try:
        if integrand:
            body = parser.expression(integrand)
        else:
            body = parser.product(cursor) if starts_factor(cursor.peek()) and cursor.peek().text != "d" else number(1)
    finally:
        del parser.bound[-count:]
    for place, row in enumerate(differentials):
        variable, body = _integration_variable(parser, row, body)
        if count == 1:
            body = _integral_over(parser, sign, variable, body)
        else:  # the slice of a region depends on the outer variables
            region = (*sign.sub, *(each[0] for each in differentials[place + 1 :] if sign.sub))
            body = Node("integral", (variable, operators.unwritten_range(parser, variable, region), body))
    return replace(body, span=cursor.since(sign))


def _out_of_fraction(atom: Atom) -> Row:
    """Moves the differential of `\\frac{dx}{x}` behind the fraction."""
    above = atom.rows[0] if atom.kind == "frac" and not is_derivative(atom) else ()
    if len(above) < 2 or not _is_differential(*above[-2:]):
        return (atom,)
    rest = above[:-2] or (Atom("number", "1", above[0].start, above[0].start),)
    return atom._replace(rows=(rest, atom.rows[1])), above[-2], above[-1]._replace(end=atom.end)


def _end_of_integrand(parser: Parser, cursor: Cursor, sign: Atom) -> int:
    inner = 0
    for place in range(len(cursor.rest)):
        atom = cursor.peek(place)
        inner += INTEGRALS.get(atom.text, 0) if atom.kind == "word" else 0
        if _is_differential(atom, cursor.peek(place + 1)):
            if not inner:
                return cursor.at + place
            inner -= 1
    raise parser.unread((sign, *cursor.rest[:2]), "has no differential")


def _differential(parser: Parser, cursor: Cursor) -> Row:
    if not _is_differential(cursor.peek(), cursor.peek(1)):
        raise parser.unread(cursor.row[-3:], "lacks a differential")
    cursor.take()
    name = cursor.take()
    if name.is_name and cursor.peek().is_bracket("()") and len(cursor.peek().rows[0]) == 1:
        raise parser.unread((name, cursor.peek()), "is a measure, against which integrals are not read")
    return (name,)


def _integration_variable(parser: Parser, row: Row, body: Node) -> tuple[Node, Node]:
    written = parser.expression(row)
    if row[0].kind != "bracket" or written.op in ("symbol", "pow"):
        return _abstracted(parser, written, body)
    free = free_variables(written)
    if not (names := [name for name in _USUAL_VARIABLES if name in free]):
        raise parser.unread(row, "does not say what varies")
    variable = next(each for each in written.walk() if each.name == names[0] and not each.args)
    return variable, Node(
        "mul", (body, Node("deriv", (variable, variable, written), span=written.span)), span=body.span
    )


def _integral_over(parser: Parser, sign: Atom, variable: Node, body: Node) -> Node:
    if sign.sub and sign.sup:
        low, high = (parser.expression(split(end, "=")[0][-1]) for end in (sign.sub, sign.sup))
        if low.op == high.op == "number" and float(low.name) > float(high.name):
            return Node("neg", (Node("integral", (variable, Node("interval", (high, low), "open"), body)),))
        domain = Node("interval", (low, high), "open")  # the integrand need not be defined at the ends
    elif sign.sub:
        domain = brackets.domain(parser, split(sign.sub, ("in",))[0][-1])
    elif sign.sup:
        raise parser.unread((sign,))
    else:
        domain = operators.unwritten_range(parser, variable)
    return Node("integral", (variable, domain, body), span=(sign.start, body.span[1]))


def _abstracted(parser: Parser, written: Node, body: Node) -> tuple[Node, Node]:
    """A variable for what is written after `d`, such as `\\sigma^2` or `x_i`, and the body in terms of it."""
    if written.op == "symbol" and not written.args:
        return written, body
    is_square = written.op == "pow" and written.args[1] == number(2) and written.args[0].op == "symbol"
    if written.op != "symbol" and not is_square:
        raise Unread("only a symbol or its square can be the variable of a derivative or an integral")
    root = written.args[0] if is_square else written
    look = parser.symbols.look(root)
    variable = parser.symbols.symbol(
        written, root.name + ("2" if is_square else " var"), (), look, root.tex, written.span
    )

    indices = free_variables(written)

    def changed(node: Node) -> Node:
        if node == written:
            return replace(variable, span=node.span)
        if is_square and node == root:
            return call("sqrt", variable, span=node.span)
        if not is_square and (node.op, node.name, len(node.args)) == ("symbol", root.name, len(root.args)):
            pairs = [pair for pair in zip(node.args, root.args, strict=True) if pair[0] != pair[1]]
            if not any(a.op == b.op == "number" for a, b in pairs):
                return Node("if", (joined("and", [Node("relation", pair, "=") for pair in pairs]), variable, node))
        if node.op in BINDERS and (index := node.args[0]).name in indices and node.op not in ("deriv", "grad"):
            other = replace(index, name=index.name + "'")  # as in `d/da_j` of a sum over j
            node = node.with_args(other, node.args[1], substitute(node.args[2], {index.name: other}))
        return node.with_args(*map(changed, node.args))

    return variable, changed(body)


def is_derivative(fraction: Atom) -> bool:
    above, below = fraction.rows
    if not above or len(below) < 2 or above[0].text != below[0].text or above[0].sub or below[0].sub:
        return False
    return above[0].base in ("d", "partial") and below[1].kind in ("letter", "bracket") and not below[0].sup


def derivative(parser: Parser, cursor: Cursor) -> Node:
    fraction = cursor.take()
    (mark, *above), below = fraction.rows
    variables = _variables_below(parser, fraction, below, spelling(mark.sup) or "1")
    if above:
        body = parser.expression(tuple(above))
    elif cursor.peek().is_bracket("()", "[]", r"\{\}") and parser.choices.likelier("reach of derivative"):
        body = parser.factor(cursor)
    else:
        first = cursor.peek()
        body = joined("mul", parser.run(cursor), cursor.since(first))
    span = cursor.since(fraction)
    return parser.scripted(_differentiated(parser, "deriv", variables, body, span), fraction)


def _variables_below(parser: Parser, fraction: Atom, below: Row, order: str) -> list[Node]:
    pieces = split(
        tuple(atom._replace(kind="sign") if atom.base == below[0].base else atom for atom in below), (below[0].text,)
    )
    variables: list[Node] = []
    for piece in pieces[0][1:]:
        power = spelling(piece[-1].sup) if piece and order != "1" else ""
        if power in ("2", "3", "4"):
            variables += [parser.expression((*piece[:-1], piece[-1]._replace(sup=())))] * int(power)
        else:
            variables.append(parser.expression(piece))
    if str(len(variables)) != order:
        raise parser.unread((fraction,), "is a derivative whose order was not understood")
    return variables


def _differentiated(parser: Parser, op: str, variables: list[Node], body: Node, span: Span) -> Node:
    points = {}
    for written in variables:  # `dL(\hat\theta)/d\theta` is the derivative at the estimate
        if (
            body.op == "symbol"
            and written not in body.walk()
            and written.name not in parser.symbols.look(body).mentions
        ):
            estimates = [arg for arg in body.args if _is_variant(parser, arg, written)]
            estimates = estimates or [arg for arg in body.args if len(body.args) == 1 and len(set(variables)) == 1]
            if len(estimates) == 1 and (
                op == "grad" or estimates[0].op == "number" or _is_variant(parser, estimates[0], written)
            ):
                points[written] = estimates[0]
                body = body.with_args(*(written if arg == estimates[0] else arg for arg in body.args))
    for place, written in reversed(list(enumerate(variables))):
        variable, inner = _abstracted(parser, written, body)
        point = written if written in variables[:place] else points.get(written, written)
        body = Node(op, (variable, point, inner), span=span)
    return body


def _is_variant(parser: Parser, arg: Node, variable: Node) -> bool:
    """Whether the argument is the variable with a hat or a star."""
    if arg.op == variable.op == "symbol":
        plain = arg.name.replace("_hat", "").replace("_star", "")
        return arg.args == variable.args and plain == variable.name
    return arg.op == variable.op == "pow" and _is_variant(parser, arg.args[0], variable.args[0])


def primed(parser: Parser, function: Callable[[Node], Node], order: int, at: Node, span: Span) -> Node:
    variable = parser.symbols.symbol("the variable of a prime", "u", (), Look(), "u", span)
    body = replace(function(variable), span=span)
    for count in range(order, 0, -1):
        body = Node("deriv", (variable, at if count == 1 else variable, body), span=span)
    return body


def gradient(parser: Parser, cursor: Cursor) -> Node:
    nabla = cursor.take()
    order = spelling(nabla.sup) or "1"
    if order not in ("1", "2"):
        raise parser.unread((nabla,))
    if nabla.sub:
        variables = [parser.expression(nabla.sub)] * int(order)
        operand = parser.factor(cursor)
        is_row = operand.op == "call" and operand.name == "transpose"
        node = _differentiated(parser, "grad", variables, operand.args[0] if is_row else operand, cursor.since(nabla))
        return operand.with_args(node) if is_row else node
    function = cursor.take()
    if not function.is_name or function.font == "op":
        raise parser.unread((nabla, *cursor.row[cursor.at - 1 : cursor.at]), "does not say what varies")
    prefers: Rank = "column" if order == "1" else "matrix"
    accent = "grad" if order == "1" else "hessian"
    function = function._replace(start=nabla.start, accents=(*function.accents, accent))
    if cursor.peek().is_bracket("()"):
        return applications.applied(parser, function, cursor.take(), prefers)
    return applications.with_power(parser, function, applications.symbol(parser, function, look=Look(prefers=prefers)))


def evaluated(parser: Parser, body: Node, bar: Atom) -> Node:
    """`[F]_a^b` or `F|_{x=a}`. It is a `lim` named `at`, whose value is put in once dependence is known."""
    span = min(bar.start, body.span[0]), bar.end
    pieces, _ = split(bar.sub, "=")
    if len(pieces) == 2:
        variable, body = _abstracted(parser, parser.expression(pieces[0]), body)
    else:
        free = free_variables(body)
        names = [name for name in [*parser.usage.integrated, *_USUAL_VARIABLES] if name in free]
        if not names or not bar.sub:
            raise parser.unread((bar,), "does not say what varies")
        variable = next(each for each in body.walk() if each.op == "symbol" and each.name == names[0] and not each.args)
    low = Node("lim", (variable, parser.expression(pieces[-1]), body), "at", span=span)
    if not bar.sup:
        return low
    high = low.with_args(variable, parser.expression(split(bar.sup, "=")[0][-1]), body)
    return Node("add", (high, Node("neg", (low,), span=span)), span=span)
