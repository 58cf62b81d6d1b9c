"""Writes a document's theorems and their chains as `.proof` text for the author to finish."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from report.model import InputError, UnusableInput
from report.scans.model import ScannedLink
from report.scans.wording import headline
from report.text import printable
from verifier.checking.targets import select_text
from verifier.documents.model import CHECKED_RELATIONS, Chain, Display, Document, Link, Prose
from verifier.documents.notation.reading import Notation
from verifier.documents.notation.statement import statement
from verifier.documents.notation.tree import Node, Unread
from verifier.documents.scanning import input_errors, on_one_line, position_of, scan
from verifier.documents.statements import Result, results_of
from verifier.elaboration.loader import Loader
from verifier.options import Options

_OPENING = """# Drafted from {}. Compare each statement with the paper: its hypotheses are the conditions and equations
# that the scan used, and what only the prose says is missing. Then run `verifier check` on this file.
"""
Block = list[str]  # lines that stand or fall together


def draft(document: Document, only: str | None, options: Options) -> str:
    """`only` is the label of one result. Raises UnusableInput for bad input, and if there is nothing to write."""
    if document.problems:
        raise UnusableInput(*input_errors([document]))
    results = results_of(document)
    chosen = [each for each in results if only in (None, each.heading.label)]
    if not chosen:
        labels = ", ".join(each.heading.label for each in results if each.heading.label) or "none"
        missing = f"no result with a displayed formula has the label {only}; the labels are: {labels}"
        raise UnusableInput(
            InputError(document.file, None, missing if results else "no displayed formula has a relation")
        )
    drafter = _Drafter(document, scan([document], options).links)
    items = [drafter.item(result) for result in chosen]
    return "\n".join([_OPENING.format(printable(Path(document.file).name)), *items])


class _Drafter:
    def __init__(self, document: Document, scanned: Sequence[ScannedLink]) -> None:
        self._notation, self._loader = Notation(document), Loader()
        self._scanned = {link.position: link for link in scanned}
        chains = [chain for block in document.blocks if isinstance(block, Display | Prose) for chain in block.chains]
        self._links = {position_of(link.place): link for chain in chains for link in chain.links}
        self._names: set[str] = set()

    def item(self, result: Result) -> str:
        stated = [links for chains in result.stated if (links := _checked(chains))]
        steps = _checked(result.steps)
        goal = stated[-1] if stated else _checked(result.inline)[-1:] or _checked(result.steps[-1:])
        given = [link for links in stated[:-1] for link in links] + _checked(result.inline)
        given += [link for link in steps if link.defines]
        found = [each for link in [*goal, *steps] if (each := self._scanned.get(position_of(link.place)))]
        proved = [each for each in found if each.verdict == "proved" or each.repair]
        given += [self._links[use.position] for each in proved for use in each.uses if use.position in self._links]
        places = {link.place for link in goal} | {link.place for link in steps if not link.defines}
        given = [link for link in dict.fromkeys(given) if link.place not in places]

        header, texts = self._written([*goal, *steps, *given])
        assumptions = [texts[link] for link in given if link in texts]
        assumptions += [condition for each in proved for condition in each.conditions]
        assumed = [f"assume {each}" for each in dict.fromkeys(assumptions) if f"assume {each}" not in header]
        claim = " and ".join(texts[link] for link in goal if link in texts)
        shows = [f"  shows {claim}"] if claim else []
        shows += [self._left_out(link) for link in goal if link not in texts]
        body = [block for chain in result.steps for block in self._steps(chain, texts)]
        place = f"{Path(result.heading.place.file).name}, line {result.heading.place.line}"
        opening = [self._heading(result), f"  source {_quoted(place)}"]
        return self._parsing([opening, *([f"  {line}"] for line in [*header, *assumed])], shows, body)

    def _heading(self, result: Result) -> str:
        heading = result.heading
        kind = heading.kind if heading.kind in ("lemma", "corollary", "example") else "theorem"
        words = re.findall("[a-z0-9]+", re.sub(r"^\w+:|^[a-z]{3}-", "", heading.label.lower()))
        name = "_".join([kind, *(words or [str(len(self._names) + 1)])])
        while name in self._names:
            name += "_again"
        self._names.add(name)
        return f"{kind} {name} {_quoted(heading.title) if heading.title else ''}".rstrip()

    def _written(self, links: Sequence[Link]) -> tuple[Sequence[str], dict[Link, str]]:
        """The declarations, and the text of each link that fits with those before it."""
        trees: dict[Link, Node] = {}
        for link in links:
            with suppress(Unread):
                tree = self._reading(link)
                statement([*trees.values(), tree])
                trees[link] = tree
        written = statement(list(trees.values()))
        return written.header, dict(zip(trees, written.texts, strict=True))

    def _reading(self, link: Link) -> Node:
        """The one that the scan showed."""
        readings, scanned = self._notation.readings(link), self._scanned.get(position_of(link.place))
        for tree in readings[1:]:
            with suppress(Unread):
                if scanned and statement([tree]).texts[0] == scanned.reading:
                    return tree
        return readings[0]

    def _steps(self, chain: Chain, texts: Mapping[Link, str]) -> Iterator[Block]:
        """A `calc` for each run of links that points one way."""
        block: Block = []
        last, directions = "", set[str]()
        for link in _checked([chain]):
            if link.defines or link not in texts:
                yield from filter(None, (block, [] if link.defines else [self._left_out(link)]))
                block = []
                continue
            left, right = _sides(texts[link], link.relation)
            directions |= {link.relation[0]} - {"="}
            if not block or left != last or len(directions) > 1 or "!" in directions:
                yield from filter(None, [block])
                block, directions = (
                    [f"  {'have' if link.relation == '!=' else 'calc'} {left}"],
                    {link.relation[0]} - {"="},
                )
            block.append(f"       {link.relation:2} {right}{self._remark(link)}")
            last = right
        yield from filter(None, [block])

    def _remark(self, link: Link) -> str:
        scanned = self._scanned.get(position_of(link.place))
        if scanned is None or scanned.verdict == "proved":
            return ""
        why = f": {headline(scanned)}" if scanned.verdict == "suspect" else ""
        return printable(f"  # line {link.place.line} is {scanned.verdict}{why}")

    def _left_out(self, link: Link) -> str:
        written = on_one_line(f"{link.left.written} {link.sign} {link.right.written}")
        return printable(f"  # line {link.place.line} was not read: {written}")

    def _parsing(self, header: list[Block], shows: Block, body: list[Block]) -> str:
        """The item, with each block that the checker cannot read made a comment."""
        placeholder = "  shows false  # write the claim here"
        blocks = [*header, shows, ["proof"], *body, ["qed"]]
        while True:
            if all(line.lstrip().startswith("#") for line in shows):
                shows.append(placeholder)
            text = "".join(f"{line}\n" for block in blocks for line in block)
            errors = select_text(text, "draft", None, self._loader).errors
            if not errors:
                return text
            line = errors[0].place.line if errors[0].place else 0
            block = next(each for each, end in zip(blocks, accumulate(map(len, blocks)), strict=True) if line <= end)
            if block is header[0] or placeholder in block or not block[0].startswith(" ") or block[0].startswith("  #"):
                return "".join(f"# {line}\n" for line in [printable(errors[0].message), *text.splitlines()])
            block[:] = [printable(f"  # {errors[0].message}:"), *(f"  # {each[2:]}" for each in block)]


def _checked(chains: Sequence[Chain]) -> list[Link]:
    links = [link for chain in chains for link in chain.links]
    return [link for link in links if link.relation in CHECKED_RELATIONS and not link.demanded]


def _sides(text: str, relation: str) -> tuple[str, str]:
    """Any other relation of the text stands in brackets."""
    depths = list(accumulate((each in "([{") - (each in ")]}") for each in text))
    sign = next(each for each in re.finditer(f" {relation} ", text) if not depths[each.start()])
    return text[: sign.start()], text[sign.end() :]


def _quoted(text: str) -> str:
    return '"' + printable(re.sub(r'["\\$]', "", text)) + '"'
