"""The readings of a link, in the light of its whole document."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from typing import NamedTuple

from verifier.documents.model import CHECKED_RELATIONS, Boundary, Display, Document, Link, Prose
from verifier.documents.notation import applications
from verifier.documents.notation.atoms import Row, has_sign
from verifier.documents.notation.chance import Chance
from verifier.documents.notation.counting import Counting
from verifier.documents.notation.declarations import Declaration, in_formula, in_prose
from verifier.documents.notation.dependence import Dependence, Sources, sources_of
from verifier.documents.notation.layout import layout
from verifier.documents.notation.parser import Choices, Parser
from verifier.documents.notation.shapes import Shapes
from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import Node, Rank, Shape, Unread, limited
from verifier.documents.notation.usage import Heads, Usage, head_of

MOST_READINGS = 4
_RANKS: dict[str, Rank] = {"number": "number", "integer": "number", "vector": "column", "matrix": "matrix"}
_DECLARING = ("\\in ", "\\in\\", "\\sim", "\\to", "\\rightarrow", "∈")


@dataclass
class _Section:
    links: list[Link] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)  # the inline ones that are not equations
    declarations: list[Declaration] = field(default_factory=list)


class _Meanings(NamedTuple):
    """What may change from one section to the next."""

    shapes: Shapes
    counting: Counting
    dependence: Dependence
    complex: set[Key]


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
        directed = list(dict.fromkeys(each for link in links for each in _directed(link)))
        self._functions = {head_of(each.atom): True for each in said if each.role == "function"}
        self._section_of = {link.place: at for at, section in enumerate(sections) for link in section.links}
        self.symmetric = {name for name, _ in self._keys(said, "symmetric")}

        found = [list(self._evidence(section)) for section in sections]
        everything = [tree for trees in found for tree in trees]
        lasting = sources_of(self._symbols, everything, only_lasting=True)
        self._meanings: list[_Meanings] = []
        for section, trees in zip(sections, found, strict=True):
            self._meanings.append(self._learn(section.declarations, directed, trees, lasting))
        random, parameters = self._keys(said + directed, "random"), self._keys(said, "parameter")
        constants = (self._keys(said, "constant") - random) | self._keys(directed, "number", "integer")
        self._chance = Chance(self._symbols, everything, random, constants, parameters, self._is_matrix)

    def readings(self, link: Link) -> list[Node]:
        """One relation for each plausible reading, the likeliest first. Raises Unread if there is none."""
        relation = link.relation if link.relation in CHECKED_RELATIONS else "="
        found: dict[Node, None] = {}
        failure: Unread | None = None
        for choices in islice(_alternatives(), 2 * MOST_READINGS):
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

    def _learn(
        self, said: list[Declaration], directed: list[Declaration], trees: list[Node], lasting: Sources
    ) -> _Meanings:
        sizes: dict[Key, Shape] = {}
        for key, each in self._keyed(said, "vector", "matrix", "number"):
            if key not in sizes or (len(sizes[key]) == len(each.shape) and all(each.shape)):
                sizes[key] = each.shape
        earlier = self._meanings[-1].shapes if self._meanings else None
        return _Meanings(
            Shapes(self._symbols, trees, sizes, earlier, self._usage.knows_matrices),
            Counting(self._symbols, trees, self._keys(said + directed, "integer")),
            Dependence(self._symbols, trees, lasting, self._keys(said + directed, "function", "dependent")),
            self._keys(said, "complex"),
        )

    def _parser(self, tex: str, rows: Sequence[Row], choices: Choices, link: Link | None = None) -> Parser:
        in_link = Heads()
        for row in rows:
            in_link.note(row)
        directed = {head_of(each.atom): each.role == "function" for each in _directed(link)} if link else {}
        return Parser(tex, self._usage, self._symbols, in_link, self._functions | directed, choices)

    def _sides(self, link: Link, choices: Choices) -> tuple[Node, Node]:
        left, right = layout(link.left.text), layout(link.right.text)
        parser = self._parser(link.left.text, (left, right), choices, link)
        return limited(parser.expression(left)), limited(replace(parser, tex=link.right.text).expression(right))

    def _finished(self, tree: Node, link: Link) -> Node:
        meanings = self._meanings[self._section_of.get(link.place, -1)]
        for node in limited(tree).walk():
            if node.op == "dots":
                raise Unread("the pattern behind the dots was not found")
            if node.op == "symbol" and key_of(node) in meanings.complex:
                raise Unread(f"`{node.tex}` is complex, and the proof language has only real numbers")
        pinned = {key: _RANKS[each.role] for key, each in self._keyed(list(_directed(link)), *_RANKS)}
        tree = self._chance.marked(meanings.shapes.resolved(tree, pinned))
        return limited(meanings.dependence.shown(meanings.counting.marked(tree)))

    def _check_strange(self, tree: Node) -> None:
        """What is not understood can be an unknown value only if both sides have it."""
        left, right = ([node for node in side.walk() if self._symbols.look(node).is_strange] for side in tree.args)
        for node in (*left, *right):
            if node not in left or node not in right:
                raise Unread(f"`{' '.join(node.tex.split())[:60]}` was not understood")

    def _evidence(self, section: _Section) -> Iterator[Node]:
        """The likeliest parse of each formula that has one."""
        for link in section.links:
            with suppress(Unread):
                sides = self._sides(link, Choices())
                yield from [Node("relation", sides, link.relation)] if link.relation in CHECKED_RELATIONS else sides
        for tex in dict.fromkeys(section.formulas):
            with suppress(Unread):
                row = layout(tex)
                parser = self._parser(tex, [row], Choices())
                yield limited(parser.statement(row) if has_sign(row, ("in",)) else parser.expression(row))

    def _keyed(self, declarations: Sequence[Declaration], *roles: str) -> Iterator[tuple[Key, Declaration]]:
        for each in declarations:
            if each.role in roles:
                with suppress(Unread):
                    yield key_of(applications.symbol(self._parser(each.tex, [], Choices()), each.atom)), each

    def _keys(self, declarations: Sequence[Declaration], *roles: str) -> set[Key]:
        return {key for key, _ in self._keyed(declarations, *roles)}

    def _is_matrix(self, symbol: Node) -> bool:
        return any(each.shapes.rank_of(symbol) == "matrix" for each in self._meanings)


def _alternatives() -> Iterator[Choices]:
    """The likeliest choices; then, once they have been used, those that differ in one doubt, and in two."""
    likeliest = Choices()
    yield likeliest
    for count in (1, 2):
        yield from (Choices(frozenset(other)) for other in combinations(likeliest.met, count))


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
            if any(sign in tex for sign in _DECLARING):
                section.declarations += in_formula(tex, _row(tex))
    return sections
