"""Reads what can be read of a file that has syntax errors, one declaration at a time.

When in doubt, text counts as part of the broken declaration before it, and a name as one that it declares.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from verifier.syntax.errors import BadInput, Source
from verifier.syntax.parser import Node, parse

# The rule of grammar.lark that each word starts, or is meant to start.
_STARTS = {
    **dict.fromkeys(("theorem", "lemma", "corollary", "example", "axiom", "erratum"), "item"),
    **{"define": "definition", "setting": "setting", "import": "import_", "paper": "paper"},
}
_MEANT = _STARTS | {"def": "definition", "definition": "definition", "thm": "item", "proposition": "item"}
_HEADER = "of|within|given|assume|shows|source|note|instance"
_OPENING = f"{_HEADER}|random"  # with a word that is also free as a name
_NAME = (
    rf"(?!(?:{_HEADER}|have|calc|case|suppose|use|proof|qed|by|and|or|in|not|iff|implies|theorem|lemma)(?![\w'’′]))"
    r"[^\W\d][\w'’′]*+"
)
_SCAN = (
    r"(?m)#.*|//.*|^[ \t]*+%.*|/\*(?:(?!/\*|\*/)[\s\S])*+\*/"  # the comments of other languages hide keywords too
    r'|(?P<string>"[^"]*+"|[“”„][^“”„"]*+[“”"])|(?P<quote>["“”„])|(?P<word>[\w\'’′.]+)'
)
_AFTER_KEYWORD = (
    rf"""[^\w"“„#+*/<>=^]++(?P<name>{_NAME})(?P<shape>\s*+(?:["“„(\[=]|(?:{_OPENING})\b))?"""
    r"""|[ \t:]*+(?:[\w"“„]|\n|\Z)"""
)
_LIKE_A_DEFINITION = rf"(?:[Ll]et +({_NAME})|(?:{_NAME}:? +)?({_NAME})(?:[\[(]PARAMETER[^=\n]*+| *+:?)=)"
_LIKE_AN_ITEM = rf'(?:{_NAME} +)?({_NAME})\s++(?:["“„]|(?:{_OPENING})\b)'
_NO_CONTINUATION = r"(?im)^(let|name|student|id|date|question|exercise|problem|part|answer)\b"


class Unread(NamedTuple):
    """Text that does not parse."""

    error: BadInput
    kind: str | None  # the rule of grammar.lark that it sets out to follow
    name: str | None
    others: list[tuple[str, str]]  # the kind and name of whatever else it may declare

    @property
    def may_import(self) -> bool:
        return "import_" in (self.kind, *(kind for kind, _ in self.others))


class _Head(NamedTuple):
    """A word that may start a declaration."""

    start: int
    kind: str | None
    name: str | None
    is_sure: bool


def parse_leniently(source: Source) -> list[Node | Unread]:
    """The declarations of a file in order, with an Unread for each stretch that does not parse."""
    try:
        return [*parse(source)]
    except BadInput:
        pieces = [[_Head(0, None, None, True)]]
    for head in _heads(source.text):
        if head.is_sure:
            pieces.append([])
        pieces[-1].append(head)
    ends = [*(heads[0].start for heads in pieces[1:]), len(source.text)]
    return [part for heads, end in zip(pieces, ends, strict=True) for part in _read(source, heads, end)]


@lru_cache(maxsize=1024)
def _kind_meant_by(word: str) -> str | None:
    """For a word that is nearly a keyword."""
    close = [] if word.lower().startswith("there") else get_close_matches(word.lower(), _MEANT, 1, 0.75)
    return _MEANT[close[0]] if close else None


def _heads(text: str) -> Iterator[_Head]:
    scan, after_keyword = re.compile(_SCAN), re.compile(_AFTER_KEYWORD)
    position, previous, margin, in_open_string = 0, "qed", 0, False
    while found := scan.search(text, position):
        gap, (start, position) = text[position : found.start()], found.span()
        if found["quote"] or (
            "\n" in (found["string"] or "") and re.match(r"\s.[^\s,]", text[position - 2 : position + 1])
        ):
            # No quote follows, or the next one opens another string: this one was left open.
            position, in_open_string = text.find("\n", start) % (len(text) + 1), True
        if not (word := found["word"]):
            continue
        _, newline, indent = gap.rpartition("\n")
        starts_line = bool(newline or start == len(gap)) and not indent.strip()
        kind = _STARTS.get(word.lower()) or (_kind_meant_by(word) if starts_line else None)
        after = after_keyword.match(text, position) if kind and (starts_line or previous != "by") else None
        is_keyword = word in _STARTS and word not in ("define", "paper")  # those two are free as names
        if after and (is_keyword or after["name"] or (starts_line and not indent)):
            is_clear = not in_open_string and bool(after["shape"])
            is_exact = is_keyword or (word in _STARTS and not indent) or kind == "import_"
            is_sure = starts_line and (is_clear or (len(indent) <= margin and (is_exact or bool(after["shape"]))))
            is_sure |= previous == "qed" and not gap.strip() and is_clear
            yield _Head(start, kind, after["name"] and re.sub("[’′]", "'", after["name"]), is_sure)
            if is_sure:
                margin, in_open_string = len(indent) if starts_line else margin, False
        previous = word.lower().rstrip(".")


def _read(source: Source, heads: list[_Head], end: int) -> list[Node | Unread]:
    """The text from the first of the heads to `end`."""
    try:
        return [*parse(source, heads[0].start, end)]
    except BadInput as caught:
        error = caught.with_traceback(None)
    text, fault = source.text, source.offset(error.span) if error.span else end
    good = _whole_declarations(source, heads[0].start, fault)
    if good and _has_ended(good[-1], text, fault, end):
        heads = [_Head(fault, None, None, True), *(head for head in heads if head.start >= fault)]
    else:  # several declarations may share a line
        last = max((index for index, head in enumerate(heads) if head.name and head.start < fault), default=0)
        good = _whole_declarations(source, heads[0].start, heads[last].start)
        heads = heads[last:] if good else heads
    first, piece = heads[0], text[heads[0].start : end]
    others = [(head.kind, head.name or "") for head in heads[1:] if head.kind]
    # A stray quote can hide a declaration from the scan, and a declaration may lack its keyword.
    hidden = re.findall(rf"(?i)\n({'|'.join(_STARTS)}) +({_NAME})", piece)
    others += [(_STARTS.get(word.lower(), "item"), name) for word, name in hidden]
    margin = "\n" if first.kind else r"(?m)^[ \t]*+"
    # Within an item, `so abs(x) = x` is a step, and only a parameter with a type shows a definition.
    defining = margin + _LIKE_A_DEFINITION.replace("PARAMETER", r"[\w, ]++:" if first.kind == "item" else "")
    others += [("definition", "".join(names)) for names in re.findall(defining, piece)]
    named = re.findall(margin + _LIKE_AN_ITEM, piece)
    others += [(kind, name) for name in named for kind in ("item", "setting")]
    return [*good, Unread(error, first.kind, first.name, others)]


def _whole_declarations(source: Source, start: int, end: int) -> list[Node]:
    try:
        return parse(source, start, end)
    except BadInput:
        return []


def _has_ended(last: Node, text: str, fault: int, end: int) -> bool:
    """Whether the text at the fault cannot be more of the declaration. A statement must never be cut short."""
    rest = text[fault:end]
    if re.search(r"(?i)\bqed\b", rest) and not re.search(r"(?i)\bshows\b", rest):
        return False
    if last.data == "item" and last.children[-1]:
        return not re.match(r"\W*by\b", rest)
    return text[fault - 1] == "\n" and (last.data == "import_" or bool(re.match(_NO_CONTINUATION, rest)))
