"""Text to syntax trees. Declarations and steps become Node, and expressions Expr."""

from functools import cache
from typing import Any, NamedTuple

from lark import Lark, TextSlice, Token, Transformer, UnexpectedInput
from lark.grammar import Rule
from lark.lexer import TerminalDef

from verifier.runtime import cache as stored
from verifier.syntax import limits
from verifier.syntax.errors import Source
from verifier.syntax.hints import syntax_error
from verifier.syntax.notation import read_notation
from verifier.syntax.precedence import Infix, Malformed, Piece, Prefix, binders, group, is_bar, node
from verifier.syntax.tree import LEVELS, OF_RANDOM_VALUES, RELATION, Expr, plain
from verifier.syntax.words import ContextualWords


class Node(NamedTuple):
    """A declaration or step: the name of its rule in grammar.lark, and its parts in order."""

    data: str
    children: list[Any]


class Reason(NamedTuple):
    references: list[Node]
    note: str | None


class Link(NamedTuple):
    relation: Infix
    right: Expr
    reason: Reason


def parse(source: Source, start: int = 0, end: int | None = None) -> list[Node]:
    """The declarations in a stretch of the text. Raises BadInput at the first syntax error."""
    end = len(source.text) if end is None else end
    try:
        reading: Any = _parser().parse_interactive(TextSlice(source.text, 0, end))
        counter = reading.lexer_thread.state.line_ctr  # Lark would count the lines before `start` again each time
        counter.char_pos, counter.line = start, source.between(start, start).line
        return reading.resume_parse().children  # type: ignore[no-any-return]
    except UnexpectedInput as error:
        raise syntax_error(source, error, end) from None
    except Malformed as error:
        raise source.error(error.place, error.message) from None


def names_in(source: Source) -> set[str]:
    """Every name that a file writes, and each part of a dotted one."""
    return {part for token in _parser().lex(source.text) if token.type == "NAME" for part in token.split(".")}


def string(token: Token | None) -> str | None:
    """A title or note. Its line breaks and indentation carry no meaning."""
    return None if token is None else " ".join(token[1:-1].split())


def parser_with(**options: Any) -> Lark:
    """The tables take longer to build than most proofs to check, so they are cached: as data, not Lark's pickle."""
    plain = {name: value for name, value in options.items() if isinstance(value, bool)}
    key = stored.key_of("parser", plain)
    saved = stored.load(key, dict[str, Any])
    if saved is None:
        built = Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer="basic", **plain)
        saved = dict(zip(("data", "memo"), built.memo_serialize([TerminalDef, Rule]), strict=True))
        stored.store(key, saved)
    for holder, name in ((saved, "memo"), (saved["data"]["parser"]["parser"], "states")):
        holder[name] = {int(number): entry for number, entry in holder[name].items()}  # JSON's keys are text
    saved["data"]["options"] |= {**options, "postlex": ContextualWords()}
    return Lark.load(saved)


@cache
def _parser() -> Lark:
    return parser_with(transformer=_Builder(), lexer_callbacks={"NAME": _straighten})


def _straighten(name: Token) -> Token:
    return name if name.isascii() else Token.new_borrow_pos("NAME", name.replace("’", "'").replace("′", "'"), name)


def _named(name: Token, parts: list[Any]) -> list[Any]:
    """A body that states its type may call the name being defined."""
    *head, body, note = parts
    return [*head, body._replace(text=str(name)) if body.kind == "typed" else body, note]


class _Builder(Transformer[Token, Any]):
    def __default__(self, data: Any, children: list[Any], meta: Any) -> Node:
        return Node(str(data), children)

    def _listed(self, children: list[Any]) -> list[Any]:
        return children

    exprs = run = decls = assignments = references = headers = steps = evidence = manner = _listed

    def label(self, children: list[Token]) -> Token:
        return children[0]

    def decl(self, children: list[Any]) -> tuple[list[Token], Expr]:
        return children[:-1], children[-1]

    def given(self, children: list[Any]) -> Node:
        """The declarations, and the note after each."""
        return Node("given", [children[::2], [string(note) for note in children[1::2]]])

    def random(self, children: list[Any]) -> Node:
        return self.given(children[1:])._replace(data="random")

    def assignment(self, children: list[Any]) -> tuple[Token, Expr]:
        return children[0], children[1]

    def reason(self, children: list[Any]) -> Reason:
        return Reason(children[0] or [], string(children[1]))

    def expr(self, children: list[list[Piece]]) -> Expr:
        return group(children[0])

    def typed(self, children: list[list[Piece]]) -> Expr:
        """`T = e` after the parameters of a definition."""
        (run,) = children
        for index, piece in enumerate(run):
            if isinstance(piece, Infix) and piece.text == "=":
                type_, body = group(run[:index]), group(run[index + 1 :])
                return node("typed", "", (type_, body), type_, body)
        raise Malformed(group(run), "after a name's type come = and its value; for any value, use given or fix")

    def infix(self, children: list[Any]) -> Infix:
        return Infix(plain(children[0].value), children[0].start_pos, children[0].end_pos)

    def prefix(self, children: list[Any]) -> Prefix:
        first, last = children[0], children[-1]
        if first == "if":
            return Prefix(node("if", "", (children[1], children[3]), first, last))
        if first.type == "QUANTIFIER":
            return Prefix(node("quantifier", plain(first.value), binders(children[1]), first, last))
        return Prefix(node("prefix", plain(first.value), (), first, last))

    def name(self, children: list[Any]) -> Expr:
        token = children[0]
        return Expr("set" if token.value == "∅" else "name", token.value.strip("∅"), (), token.start_pos, token.end_pos)

    def number(self, children: list[Any]) -> Expr:
        token = children[0]
        text = token.value.replace("−", "-").lower()
        if len(text) > limits.DIGITS or abs(int(text.partition("e")[2] or 0)) > limits.DIGITS:
            raise Malformed(token, f"this number is too large: the limit is {limits.DIGITS} digits")
        return Expr("number", text, (), token.start_pos, token.end_pos)

    def call(self, children: list[Any]) -> Expr:
        function, _, arguments, closing = children
        return node("call", "", (function, *arguments), function, closing)

    def operator(self, children: list[Any]) -> Expr:
        name, _, bound, _, target, _, opening, parts, closing = children
        body = self.brackets([opening, parts, closing]) if len(parts) > 1 else parts[0]
        *others, last = binders(bound)
        if target:
            last = node("approach", "", (last, target), last, target)
        return node("operator", plain(name.value), (*others, last, body), name, closing)

    def bracket(self, children: list[Any]) -> Expr:
        """`E[X]` is an operator without binders. What follows a bar runs to the end, commas included."""
        name, _, parts, closing = children
        if name in ("P", "ℙ", "Prob", "𝔼"):
            raise Malformed(name, "write Pr[A] for a probability and E[X] for a mean")
        if name not in OF_RANDOM_VALUES:
            advice = "a body in round brackets, as in sum[i in 1..n](...)"
            raise Malformed(closing, f"expected '(' and {advice}; for an entry or a value, write {name}(i)")
        body = parts[0] if len(parts) == 1 else node("tuple", "", parts, parts[0], parts[-1])
        if len(parts) > 1 and is_bar(parts[0]):
            subject, first = parts[0].args
            body = node("infix", "|", (subject, node("tuple", "", (first, *parts[1:]), first, body)), body, body)
        return node("operator", name.value, (body,), name, closing)

    def brackets(self, children: list[Any]) -> Expr:
        opening, members, closing = children
        if opening + closing != "()":
            if len(members) != 2:
                raise Malformed(opening, "square brackets make an interval such as [0, 1]; group with ( and )")
            return node("interval", opening + closing, members, opening, closing)
        if len(members) > 1:
            return node("tuple", "", members, opening, closing)
        inner: Expr = members[0]
        return inner._replace(start_pos=opening.start_pos, end_pos=closing.end_pos)

    def braces(self, children: list[Any]) -> Expr:
        opening, members, closing = children
        if members and is_bar(members[-1]):
            *others, filtered = binders(members)
            if others or len(filtered.args[0].args) > 2:
                raise Malformed(filtered, "a set is built from one variable or tuple: {(x, y) in (A, B) | P}")
            return node("builder", "", filtered.args, opening, closing)
        return node("set", "", members or (), opening, closing)

    def calc(self, children: list[Any]) -> Node:
        """Cuts the run at its connectives if it has any, and otherwise at its relations."""
        label, *parts = children
        pieces = [piece for part in parts for piece in (part if isinstance(part, list) else [part])]
        words = {piece.text for piece in pieces if isinstance(piece, Infix)}
        cuts = words & {"iff", "implies"} or {word for word in words if LEVELS[word] == RELATION}
        relations: list[Infix] = []
        runs: list[list[Piece]] = [[]]
        reasons: dict[int, Reason] = {}
        for piece in pieces:
            if isinstance(piece, Reason):
                reasons[len(relations)] = piece
            elif isinstance(piece, Infix) and piece.text in cuts:
                relations.append(piece)
                runs.append([])
            elif len(relations) in reasons:
                raise Malformed(piece, "after a reason, a calc goes on with a relation such as = or <=")
            else:
                runs[-1].append(piece)
        first = group(runs[0])
        if not relations or 0 in reasons:
            raise Malformed(first, "a calc needs a relation such as = or <= after its first term")
        links = [
            Link(relation, group(runs[index]), reasons.get(index, Reason([], None)))
            for index, relation in enumerate(relations, 1)
        ]
        return Node("calc", [label, first, links])

    def definition(self, children: list[Any]) -> Node:
        *head, condition, written, note = children
        parameters = [str(name) for names, _ in children[3] or () for name in names]
        notation = written and read_notation(written.children[1], parameters)
        return Node("definition", [*_named(children[1], [*head, note]), condition, notation])

    def let(self, children: list[Any]) -> Node:
        return Node("let", _named(children[0], children))

    def fix(self, children: list[Any]) -> Node:
        return Node("fix", [children[0], binders(children[1])])

    def obtain(self, children: list[Any]) -> Node:
        return Node("obtain", [children[0], binders(children[1]), *children[2:]])
