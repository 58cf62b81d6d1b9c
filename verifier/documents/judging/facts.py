"""The relations on offer to a link, as readings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.documents.judging import conventions
from verifier.documents.judging.equations import Fact
from verifier.documents.judging.inequalities import is_bound
from verifier.documents.judging.judgement import Use
from verifier.documents.judging.sources import Source, sources_of
from verifier.documents.judging.trees import head, relation, symbols
from verifier.documents.model import CHECKED_RELATIONS, Block, Display, Document, Link, Prose
from verifier.documents.notation.reading import Notation
from verifier.documents.notation.tree import Node, Unread

_NEARBY = 12  # blocks on either side of a link, whose words may define its symbols


class Facts:
    def __init__(self, document: Document) -> None:
        self.notation, self.sources = Notation(document), sources_of(document)
        self._read: dict[int, list[Node]] = {}
        self._stated: dict[Source, list[Fact]] = {}
        self._standard: dict[str, list[Fact]] = {}
        self._texts = list(map(_text_of, document.blocks))
        self._spreads = conventions.spreads_in(" $ ".join(self._texts))

    def readings(self, link: Link) -> list[Node]:
        """Of a link of the document; none if it cannot be read."""
        if id(link) not in self._read:
            self._read[id(link)] = []
            with suppress(Unread):
                self._read[id(link)] = self.notation.readings(link) if link.relation in CHECKED_RELATIONS else []
        return self._read[id(link)]

    def claims(self, tex: str, near: Link) -> list[Node]:
        try:
            claim = self.notation.claim(tex, near)
        except Unread:
            return []
        return list(claim.args) if claim.op == "and" else [claim]

    def supposed(self, link: Link) -> list[Node]:
        """What the author's comments assume."""
        texts = (each.argument.text for each in link.directives if each.kind == "assume")
        return [claim for tex in texts for claim in self.claims(tex, link)]

    def offered(self, link: Link, claim: Node) -> list[Fact]:
        own, index = self.sources.of_link[id(link)]
        facts = [Fact(each) for each in self.supposed(link) if each.op == "relation"]
        ranges = [each for tex in link.conditions for each in self.claims(tex.text, link)]
        facts += [Fact(each) for each in ranges if is_bound(each)]
        for source in self.sources.offered_to(own, link):
            if source.number < own.number:
                is_cited = not source.labels.isdisjoint(link.cites)
                facts += (replace(each, is_cited=True) if is_cited else each for each in self.stated_in(source))
            elif len(source.chain.links) == 1:  # a definition after "where"
                defined = (each for each in self.stated_in(source) if each.claim.args[0].op in ("symbol", "pow"))
                facts += (replace(each, links=()) for each in defined)
        # A link that states a standard definition must not be proved by it.
        standard = [*self._standard_for(link, own), *map(Fact, conventions.of_totals(claim))]
        standard += self._densities_in(claim, facts)
        return facts + [each for each in standard if index > 0 or head(each.claim.args[0]) != head(claim.args[0])]

    def symmetric(self, claim: Node) -> frozenset[str]:
        """The matrices that the document calls symmetric, or uses as covariances."""
        return frozenset(self.notation.symmetric | conventions.symmetric_matrices(claim, self._spreads))

    def _densities_in(self, claim: Node, facts: Sequence[Fact]) -> Iterator[Fact]:
        """Those that the link names, or that an equation about its symbols does."""
        own = symbols(claim)
        defined = (each.claim for each in facts[:40] if each.claim.args[0].op == "symbol")
        related = [each for each in defined if head(each.args[0])[1:] in own]
        with suppress(Unread):
            formulas = dict.fromkeys(conventions.of_densities(Node("and", (claim, *related))))
            yield from (Fact(each, is_general=True) for each in formulas)

    def stated_in(self, source: Source) -> list[Fact]:
        """The relation between the ends of the chain first, then those between its other sides."""
        if source not in self._stated:
            last = len(source.chain.links) - 1
            stretches = [(0, last), *((0, k) for k in range(last)), *((k, last) for k in range(1, last + 1))]
            stretches += [(k, k) for k in range(last)]
            self._stated[source] = [each for ends in dict.fromkeys(stretches) for each in self._between(source, *ends)]
        return self._stated[source]

    def _between(self, source: Source, first: int, last: int) -> Iterator[Fact]:
        links = source.chain.links[first : last + 1]
        signs = {link.relation for link in links}
        overall = next((sign for sign, allowed in _OVERALL if signs <= allowed), None)
        lefts, rights = self.readings(links[0]), self.readings(links[-1])
        if signs == {r"\in"} and first == last:
            written = rf"{links[0].left.text} \in {links[0].right.text}"
            ranges = filter(is_bound, self.claims(written, links[0]))
            yield from (Fact(each, Use(links[0].place, "", " ".join(written.split()), "")) for each in ranges)
        if not (overall and lefts and rights):
            return
        written = (
            f"{links[0].left.written} {links[0].sign if first == last else _TEX[overall]} {links[-1].right.written}"
        )
        use = Use(links[-1].place, min(source.labels, default=""), " ".join(written.split()), "")
        is_general = source.statement is not None or bool(links[-1].conditions)
        for right in dict.fromkeys(each.args[1] for each in rights[:2]):
            claim = relation(lefts[0].args[0], overall, right)
            yield Fact(claim, use, links if source.displayed else (), is_general=is_general)

    def _standard_for(self, link: Link, own: Source) -> Iterator[Fact]:
        words = " ".join(self._texts[max(own.block - 4 * _NEARBY, 0) : own.block + _NEARBY])
        for tex in conventions.of_samples(f"{link.left.text} {link.right.text}", words):
            if tex not in self._standard:
                self._standard[tex] = list(map(Fact, self.claims(tex, link)))
            yield from self._standard[tex]


def _text_of(block: Block) -> str:
    return block.text if isinstance(block, Prose) else block.tex.text if isinstance(block, Display) else ""


_OVERALL = (
    ("=", {"="}),
    ("<=", {"=", "<="}),
    ("<", {"=", "<=", "<"}),
    (">=", {"=", ">="}),
    (">", {"=", ">=", ">"}),
)
_TEX = {"=": "=", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}
