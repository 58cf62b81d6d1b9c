"""A file's table of contents, made by the parser once and then kept in the cache.

With it, a run parses only the declarations of the library that it needs.
"""

import re
from collections.abc import Sequence
from hashlib import sha256

from msgspec import Struct

from verifier.runtime import cache
from verifier.syntax.errors import Source
from verifier.syntax.parser import Node, parse

_FOR_READERS = re.compile(r'#.*|(\b(note|source)\s*)?["“”„][^"“”]*["“”]')


class Declaration(Struct, frozen=True, array_like=True):
    kind: str  # item, setting or definition
    name: str
    start: int  # offsets into the text
    end: int
    stated: int  # where it ends without its proof
    is_rule: bool


class Contents(Struct, frozen=True):
    imports: tuple[str, ...]
    declarations: tuple[Declaration, ...]
    statements: str  # a digest of the text without its proofs, notes, comments and layout


def contents(source: Source) -> Contents:
    """Raises BadInput if the file does not parse."""
    key = cache.key_of("contents", sha256(source.text.encode()).hexdigest())
    known = cache.load(key, Contents)
    if known is None:
        cache.store(key, known := _read(source))
    return known


def contents_of_all(sources: Sequence[Source], digest: str) -> list[Contents]:
    """One entry holds them all, for as long as no file changes. `digest` must cover their texts."""
    key = cache.key_of("all contents", digest)
    known = cache.load(key, list[Contents])
    if known is None:
        cache.store(key, known := list(map(contents, sources)))
    return known


def _read(source: Source) -> Contents:
    nodes = parse(source)
    declared = [node for node in nodes if node.data != "import_"]
    cuts = [*(node.children[0].start_pos for node in declared), len(source.text)]
    return Contents(
        tuple(str(node.children[0]) for node in nodes if node.data == "import_"),
        tuple(
            Declaration(
                node.data,
                str(node.children[1]),
                start,
                end,
                _end_of_statement(node) or end,
                node.data == "item" and any(line.data == "rule" for line in node.children[4]),
            )
            for node, start, end in zip(declared, cuts, cuts[1:], strict=False)
        ),
        _statements(source.text, declared, cuts),
    )


def _end_of_statement(node: Node) -> int | None:
    """None unless a proof, or a reason, follows it."""
    is_proved = node.data == "item" and (node.children[6].references or node.children[7])
    return node.children[5].end_pos if is_proved else None


def _statements(text: str, declared: list[Node], cuts: list[int]) -> str:
    stated = [
        text[start : node.children[5].end_pos if node.data == "item" else end]
        for node, start, end in zip(declared, cuts, cuts[1:], strict=False)
    ]
    return sha256(repr(_FOR_READERS.sub(" ", "\n".join([text[: cuts[0]], *stated])).split()).encode()).hexdigest()
