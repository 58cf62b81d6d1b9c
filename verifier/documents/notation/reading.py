"""The readings of a link, in the light of its whole document."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

from verifier.documents.model import CHECKED_RELATIONS, Boundary, Display, Document, Link, Place, Prose
from verifier.documents.notation import applications
from verifier.documents.notation.atoms import Row, has_sign
from verifier.documents.notation.chance import Chance
from verifier.documents.notation.counting import Counting
from verifier.documents.notation.declarations import Declaration, in_formula, in_prose
from verifier.documents.notation.dependence import Dependence, lasting_definitions
from verifier.documents.notation.layout import layout
from verifier.documents.notation.parser import Choices, Parser
from verifier.documents.notation.shapes import Shapes
from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import Node, Rank, Shape, Unread, limited
from verifier.documents.notation.usage import Head, Heads, Usage, head_of

MOST_READINGS = 4
_RANKS: dict[str, Rank] = {"number": "number", "integer": "number", "vector": "column", "matrix": "matrix"}


@dataclass
class _Section:
    links: list[Link] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)  # those that are not links
    declarations: list[Declaration] = field(default_factory=list)


class Notation:
    """What the symbols of one document mean. They have the same names in the readings of all its links."""

    def __init__(self, document: Document) -> None:
        sections = _sections(document)
        links = [link for section in sections for link in section.links]
        texts = [side.text for link in links for side in (link.left, link.right)]
        texts += [formula for section in sections for formula in section.formulas]
        prose = " ".join(block.text for block in document.blocks if isinstance(block, Prose))
        self._usage = Usage(filter(None, map(_row, dict.fromkeys(texts))), prose)
        self._symbols = Symbols()
        said = [each for section in sections for each in section.declarations]
        self._functions = {head_of(each.atom): True for each in said if each.role == "function"}
        self._section_of: dict[Place, int] = {link.place: at for at, each in enumerate(sections) for link in each.links}
        self._shapes: list[Shapes] = []
        found = [list(self._evidence(section)) for section in sections]
        for section, trees in zip(sections, found, strict=True):
            sizes: dict[Key, Shape] = {}
            for key, each in self._keyed(section.declarations, "vector", "matrix", "number"):
                if key not in sizes or (len(sizes[key]) == len(each.shape) and all(each.shape)):
                    sizes[key] = each.shape
            self._shapes.append(Shapes(self._symbols, trees, sizes, self._shapes[-1] if self._shapes else None))
        directed = list(dict.fromkeys(each for link in links for each in _directed(link)))
        everything = [tree for trees in found for tree in trees]
        self.symmetric = {name for name, _ in self._keys(said, "symmetric")}
        random, parameters = self._keys(said + directed, "random"), self._keys(said, "parameter")
        constants = (self._keys(said, "constant") - random) | self._keys(directed, "number", "integer")
        self._chance = Chance(self._symbols, everything, random, constants, parameters, self._is_matrix)
        self._countings = [
            Counting(self._symbols, trees, self._keys(section.declarations + directed, "integer"))
            for section, trees in zip(sections, found, strict=True)
        ]
        lasting = lasting_definitions(everything)
        self._dependences = [Dependence(self._symbols, trees, lasting) for trees in found]

    def readings(self, link: Link) -> list[Node]:
        """One relation for each plausible reading, the likeliest first. Raises Unread if there is none."""
        relation = link.relation if link.relation in CHECKED_RELATIONS else "="
        first = Choices()
        found: dict[Node, None] = {}
        failure: Unread | None = None
        for choices in islice(_alternatives(first), 2 * MOST_READINGS):
            try:
                tree = Node("relation", self._sides(link, choices), relation)
                self._check_strange(tree)
                found[self._finished(tree, link)] = None
            except Unread as unread:
                failure = failure or unread
            if len(found) == MOST_READINGS:
                break
        if failure and not found:
            raise failure
        return list(found)

    def claim(self, tex: str, near: Link) -> Node:
        """The likeliest reading of a statement such as `0 < p < 1` or `x \\in [0, 1]`. Raises Unread."""
        row = layout(tex)
        return self._finished(self._parser(tex, [row], Choices(), near).statement(row), near)

    def _parser(self, tex: str, rows: Sequence[Row], choices: Choices, link: Link | None = None) -> Parser:
        in_link = Heads()
        for row in rows:
            in_link.note(row)
        declared: Mapping[Head, bool] = self._functions
        if link and link.directives:
            declared = self._functions | {head_of(each.atom): each.role == "function" for each in _directed(link)}
        return Parser(tex, self._usage, self._symbols, in_link, declared, choices)

    def _sides(self, link: Link, choices: Choices) -> tuple[Node, Node]:
        rows = layout(link.left.text), layout(link.right.text)
        parser = self._parser(link.left.text, rows, choices, link)
        return limited(parser.expression(rows[0])), limited(replace(parser, tex=link.right.text).expression(rows[1]))

    def _finished(self, tree: Node, link: Link) -> Node:
        if any(node.op == "dots" for node in limited(tree).walk()):
            raise Unread("the pattern behind the dots was not found")
        pinned = {key: _RANKS[each.role] for key, each in self._keyed(list(_directed(link)), *_RANKS)}
        at = self._section_of.get(link.place, -1)
        tree = self._chance.marked(self._shapes[at].resolved(tree, pinned))
        return limited(self._dependences[at].shown(self._countings[at].marked(tree)))

    def _check_strange(self, tree: Node) -> None:
        """What is not understood can be an unknown value only if both sides have it."""
        left, right = (
            {node.name: node for node in side.walk() if node.op == "symbol" and self._symbols.look(node).is_strange}
            for side in tree.args
        )
        for name in sorted(left.keys() ^ right.keys()):
            raise Unread(f"`{' '.join((left | right)[name].tex.split())[:60]}` was not understood")

    def _evidence(self, section: _Section) -> Iterator[Node]:
        """The likeliest parse of each formula that has one."""
        for link in section.links:
            with suppress(Unread):
                sides = self._sides(link, Choices())
                yield from [Node("relation", sides, link.relation)] if link.relation in CHECKED_RELATIONS else sides
        for tex in dict.fromkeys(section.formulas):
            with suppress(Unread):
                if (row := _row(tex)) and len(tex) < 200:
                    parser = self._parser(tex, [row], Choices())
                    yield parser.statement(row) if has_sign(row, ("in",)) else parser.expression(row)

    def _keyed(self, declarations: Sequence[Declaration], *roles: str) -> Iterator[tuple[Key, Declaration]]:
        for each in declarations:
            if each.role in roles:
                with suppress(Unread):
                    yield key_of(applications.symbol(self._parser(each.tex, [], Choices()), each.atom)), each

    def _keys(self, declarations: Sequence[Declaration], *roles: str) -> set[Key]:
        return {key for key, _ in self._keyed(declarations, *roles)}

    def _is_matrix(self, symbol: Node) -> bool:
        return any(shapes.rank_of(symbol) == "matrix" for shapes in self._shapes)


def _alternatives(first: Choices) -> Iterator[Choices]:
    """The likeliest choices; then, once they have been used, those that differ in one doubt, and in two."""
    yield first
    doubts: list[Hashable] = first.met
    for count in (1, 2):
        yield from (Choices(frozenset(other)) for other in combinations(doubts, count))


def _row(tex: str) -> Row:
    try:
        return layout(tex)
    except Unread:
        return ()


def _directed(link: Link) -> Iterator[Declaration]:
    for directive in link.directives:
        if directive.kind == "declare" and (row := _row(directive.subject.text)):
            yield Declaration(directive.subject.text, row[0], directive.argument.text)


def _sections(document: Document) -> list[_Section]:
    sections = [_Section()]
    for block in document.blocks:
        section = sections[-1]
        if isinstance(block, Boundary):
            sections += [_Section()] if block.kind == "section" and section.links else []
            continue
        section.links += [link for chain in block.chains for link in chain.links]
        formulas = [each.text for each in (block.rows if isinstance(block, Display) else block.formulas)]
        if isinstance(block, Prose):
            section.formulas += [tex for tex in formulas if "=" not in tex]
            section.declarations += in_prose(block.text)
        for tex in formulas:
            if any(sign in tex for sign in ("\\in ", "\\in\\", "\\sim", "\\to", "\\rightarrow", "∈")):
                section.declarations += in_formula(tex, _row(tex))
    return sections
