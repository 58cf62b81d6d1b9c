"""Reads a row of atoms as arithmetic or as a statement. Ranks are settled later, so `|A|` is still just `bars`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from verifier.documents.notation import applications, brackets, calculus, operators
from verifier.documents.notation.atoms import (
    BIG_OPERATORS,
    INTEGRALS,
    RELATIONS,
    Atom,
    Cursor,
    Row,
    has_sign,
    is_mark,
    letters_in,
    spelling,
    split,
    starts_factor,
)
from verifier.documents.notation.symbols import Look, Symbols
from verifier.documents.notation.tree import (
    INFINITY,
    MOST_PARTS,
    Node,
    Rank,
    Span,
    Unread,
    call,
    joined,
    limited,
    number,
)
from verifier.documents.notation.usage import Head, Heads, Usage, script_items

_DEEPEST = 30
_UNKNOWN_OPERATIONS = ("kron", "circ", "odot", "and", "or", "minus")


@dataclass
class Choices:
    """The doubts met in one link. Each is settled the likelier way, unless it is among the `other`."""

    other: frozenset[Hashable] = frozenset()
    met: list[Hashable] = field(default_factory=list)
    factors: int = 0  # how many were read, as a part may be tried in two ways

    def likelier(self, doubt: Hashable) -> bool:
        if doubt not in self.met:
            self.met.append(doubt)
        return doubt not in self.other


@dataclass
class Parser:
    tex: str
    usage: Usage
    symbols: Symbols
    in_link: Heads
    declared: Mapping[Head, bool]  # whether a name is a function, where the author has said
    choices: Choices
    bound: list[str] = field(default_factory=list)  # the letters that the operators around this place bind
    depth: int = 0

    def written(self, row: Row) -> str:
        return self.tex[row[0].start : row[-1].end] if row else ""

    def unread(self, row: Row, what: str = "was not understood") -> Unread:
        text = " ".join(self.written(row).split())
        return Unread(f"`{text if len(text) <= 60 else text[:57] + '...'}` {what}" if row else "a term is missing")

    def expression(self, row: Row) -> Node:
        cursor = Cursor(row)
        node = self.sum(cursor)
        if cursor.rest:
            raise self.unread(cursor.rest[:3])
        return node

    def sum(self, cursor: Cursor) -> Node:
        first = cursor.peek()
        terms = [self.term(cursor)]
        while cursor.peek().is_sign("+", "-"):
            terms.append(self.term(cursor))
        return joined("add", operators.without_dots(self, "sum", terms), cursor.since(first))

    def term(self, cursor: Cursor) -> Node:
        """A product, with the sign before it."""
        first = cursor.peek()
        while cursor.accept("+"):
            pass
        negative = cursor.accept("-")
        start = cursor.peek()
        node = self.product(cursor)
        while cursor.peek().is_sign(*_UNKNOWN_OPERATIONS):
            name = cursor.take().text
            operands = node, self.product(cursor)
            node = self.symbols.unknown(name, operands, cursor.since(start), "matrix" if name == "kron" else None)
            limited(node)
        return Node("neg", (node,), span=cursor.since(first)) if negative else node

    def product(self, cursor: Cursor) -> Node:
        first = cursor.peek()
        start, node = cursor.at, joined("mul", self.factors(cursor), cursor.since(first))
        is_dotted = node.op == "mul" and has_sign(cursor.row[start : cursor.at], ("cdot",))
        return replace(node, name="cdot") if is_dotted else node  # which may be an inner product

    def factors(self, cursor: Cursor) -> list[Node]:
        first = cursor.peek()
        factors = self.run(cursor)
        while cursor.peek().is_sign("cdot", "times", "*", "/"):
            above = cursor.since(first)
            if cursor.take().text != "/":
                cursor.accept("cdot", "times")  # a sign is often repeated after a line break
                factors += self.run(cursor)
                continue
            start = cursor.peek()
            run = self.run(cursor)
            count = len(run) if len(run) > 1 and self._all_below(factors, start, cursor.row[cursor.at - 1]) else 1
            end = cursor.since(first)[1] if count == len(run) else max(start.end, run[0].span[1])
            parts = joined("mul", factors, above), joined("mul", run[:count], (start.start, end))
            factors = [Node("div", parts, span=(first.start, end)), *run[count:]]
            limited(factors[0])
        return operators.without_dots(self, "prod", factors)

    def _all_below(self, above: list[Node], first: Atom, last: Atom) -> bool:
        """Whether `a/bc` divides by `c` too."""
        if first.kind == "bracket" or last.kind == "frac":
            return False
        numerals = first.kind == "number" and [factor.op for factor in above] == ["number"]
        return (not numerals and last.kind != "bracket" and not last.spaced) == self.choices.likelier("slash")

    def run(self, cursor: Cursor) -> list[Node]:
        """Factors that stand side by side."""
        first = cursor.peek()
        negative = cursor.accept("-")
        factors = [self.factor(cursor)]
        if negative:
            factors = [Node("neg", (factors[0],), span=cursor.since(first))]
        while starts_factor(cursor.peek()):
            factors.append(self.factor(cursor))
        if cursor.peek().is_sign("at"):
            return [calculus.evaluated(self, joined("mul", factors, cursor.since(first)), cursor.take())]
        return factors

    def factor(self, cursor: Cursor) -> Node:
        first = cursor.peek()
        if not starts_factor(first):
            raise self.unread(cursor.rest[:3] or cursor.row[-3:])
        self.choices.factors += 1
        if self.choices.factors > MOST_PARTS or self.depth > _DEEPEST:
            raise Unread("the formula is too large, or is nested too deep")
        self.depth += 1
        try:
            node = self._primary(cursor)
        finally:
            self.depth -= 1
        while cursor.accept("!"):
            if cursor.accept("!"):
                node = self.symbols.unknown("double_factorial", (node,), cursor.since(first))
            else:
                node = call("factorial", node, span=cursor.since(first))
        return limited(node) if node.args else node

    def _primary(self, cursor: Cursor) -> Node:
        atom = cursor.peek()
        if atom.kind == "word" and atom.text in INTEGRALS:
            return calculus.integral(self, cursor)
        if atom.kind == "word" and atom.text in BIG_OPERATORS and (atom.sub or atom.text in ("sum", "prod")):
            return operators.big_operator(self, cursor)
        if atom.text == "nabla":
            return calculus.gradient(self, cursor)
        if atom.kind == "frac" and calculus.is_derivative(atom):
            return calculus.derivative(self, cursor)
        if atom.is_name or atom.kind == "number":
            return applications.named(self, cursor)
        cursor.take()
        span = atom.start, atom.end
        if atom.kind == "sign":
            return Node("dots", span=span) if atom.text == "..." else replace(INFINITY, span=span)
        if atom.kind in ("bracket", "table"):
            return brackets.bracketed(self, atom)
        if atom.kind == "binom" and has_sign(below := brackets.ungrouped(atom.rows[1]), ","):
            node = applications.unknown_function(self, "multinomial", (*atom.rows[0], Atom("sign", ";"), *below), span)
        elif atom.kind == "sqrt":
            inside = self.expression(atom.rows[0])
            root = Node("div", (number(1), self.expression(atom.rows[1])), span=span) if atom.rows[1] else None
            node = Node("pow", (inside, root), span=span) if root else call("sqrt", inside, span=span)
        else:
            parts = tuple(map(self.expression, atom.rows))
            node = Node("div", parts, span=span) if atom.kind == "frac" else call("binomial", *parts, span=span)
        return self.scripted(node, atom)

    def scripted(self, node: Node, atom: Atom, start: int | None = None) -> Node:
        """A value that is not a symbol, with the scripts and accents of the atom that ends it."""
        span = atom.start if start is None else start, atom.end
        if atom.accents:
            return self.strange((atom,))
        if atom.sub:
            if has_sign(atom.sub, RELATIONS):
                return self.strange((atom,))
            if spelling(atom.sub) == "+":
                return self.raised(call("max", node, number(0), span=span), atom.sup, span)
            node = self.symbols.unknown("entry", (node, *map(self.expression, script_items(atom.sub))), span, "number")
        if atom.primes > 1 or (atom.primes and not self.usage.primes_transpose):
            raise self.unread((atom,), "has a prime, which may be a derivative or a transpose")
        return self.raised(call("transpose", node, span=span) if atom.primes else node, atom.sup, span)

    def raised(self, node: Node, sup: Row, span: Span) -> Node:
        if not sup:
            return node
        if self.is_transposition(sup[-1]) and (len(sup) == 1 or (len(sup) == 2 and sup[0].is_sign("-"))):
            node = call("transpose", node, span=span)
            return node if len(sup) == 1 else Node("pow", (node, Node("neg", (number(1),))), span=span)
        if is_mark(sup):
            return self.symbols.unknown("to_the_" + spelling(sup), (node,), span)
        return Node("pow", (node, self.expression(sup)), span=span)

    def is_transposition(self, atom: Atom) -> bool:
        """A plain `T` that is also a number is left to the ranks."""
        counts = not atom.font and (("T", False) in self.usage.heads.alone or "T" in self.usage.limits)
        return atom.is_sign("top") or (atom.kind == "letter" and atom.text == "T" and not counts)

    def strange(self, row: Row, prefers: Rank | None = None) -> Node:
        """A part that is not understood, as an unknown value that depends on every letter in it."""
        look = Look(mentions=letters_in(row), prefers=prefers, is_strange=True)
        span = row[0].start, row[-1].end
        return self.symbols.symbol(spelling(row), "part", (), look, self.written(row), span)

    def statement(self, row: Row) -> Node:
        span = (row[0].start, row[-1].end) if row else (0, 0)
        row = tuple(atom._replace(kind="sign") if atom.text in ("and", "or") else atom for atom in row)
        for op, sign in (("and", ","), ("or", "or"), ("and", "and")):
            pieces, found = split(row, (sign,))
            relations = [has_sign(piece, RELATIONS) for piece in pieces]
            if found and (all(relations) or not any(relations)):
                return Node(op, tuple(map(self.statement, pieces)), span=span)
        pieces, found = split(row, ("minus",))
        if len(found) == 1 and not has_sign(row, RELATIONS):
            return Node("and", (self.statement(pieces[0]), Node("not", (self.statement(pieces[1]),))), span=span)
        if row and row[0].is_sign("not") and not has_sign(row[1:2], ("not",)):
            return Node("not", (self.statement(row[1:]),), span=span)
        sides, signs = split(row, RELATIONS)
        if not signs:
            return self._event(row, span)
        links = [self._relation(*each, span) for each in zip(sides, signs, sides[1:], strict=False)]
        return joined("and", links, span)

    def _relation(self, left: Row, sign: str, right: Row, span: Span) -> Node:
        if sign not in ("in", "notin"):
            return Node("relation", (self.expression(left), self.expression(right)), sign, span=span)
        member = Node("relation", (self.expression(left), brackets.domain(self, right)), "in", span=span)
        return member if sign == "in" else Node("not", (member,), span=span)

    def _event(self, row: Row, span: Span) -> Node:
        if len(row) == 1 and spelling(row[0].sup) in ("c", "C", r"\complement"):
            return Node("not", (self._event((row[0]._replace(sup=()),), span),), span=span)
        if len(row) == 1 and row[0].accents[-1:] == ("bar",):
            return Node("not", (self._event((row[0]._replace(accents=row[0].accents[:-1]),), span),), span=span)
        if len(row) == 1 and row[0].is_bracket("()", "[]", r"\{\}", "{}") and row[0].is_plain:
            return self.statement(row[0].rows[0])
        if len(row) == 1 and row[0].kind == "letter" and row[0].text[0].isupper() and not row[0].sup:
            return replace(applications.symbol(self, row[0]), sort="event")
        raise self.unread(row, "is not a statement")
