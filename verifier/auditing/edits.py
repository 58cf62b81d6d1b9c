"""The small edits of a formula's text: a sign, a constant, an index or a relation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifier.checking.slips import STRICTNESS, other_numbers, other_relations

_TOKEN = re.compile(r'#.*|"[^"]*"|->|\.\.|[<>!=]=|[^\W\d][\w\']*|\d+(?:\.\d+)?(?:e-?\d+)?|\S')
_RELATIONS = {"≤": "<=", "≥": ">=", "==": "=", **{each: each for each in ("<", "<=", ">", ">=", "=")}}
_SIGNS = ("+", "-", "−")
_BEFORE_A_TERM = ("(", ",", "^", "*", "/", *_RELATIONS)


class Edit(NamedTuple):
    rank: int  # lower is smaller
    start: int
    end: int
    replacement: str

    def applied(self, text: str, start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`, with this edit if it lies there."""
        if not start <= self.start < (len(text) if end is None else end):
            return text[start:end]
        return text[start : self.start] + self.replacement + text[self.end : end]


def edits_of(text: str, start: int, end: int) -> list[Edit]:
    """Within `text[start:end]`, the smallest first. Among equals a later one is likelier, as it is newer."""
    tokens = [each for each in _TOKEN.finditer(text, start, end) if each[0][0] not in '#"']
    words = ["", *(each[0] for each in tokens), "", ""]
    indices = [place for place in range(len(tokens)) if _is_index(*words[place : place + 3])]
    found = [edit for place, token in enumerate(tokens) for edit in _of_token(token, *words[place : place + 3 : 2])]
    for place in indices:
        token = tokens[place]
        found += [Edit(3, *token.span(), f"{token[0]} {sign} 1") for sign in "+-" if words[place + 2] not in _SIGNS]
        found += [Edit(6, *token.span(), name) for name in sorted({words[each + 1] for each in indices} - {token[0]})]
        if words[place + 2] in _SIGNS and words[place + 3] == "1":
            found.append(Edit(3, token.start(), tokens[place + 2].end(), token[0]))
    return sorted(found, key=lambda edit: (edit.rank, -edit.start, len(edit.replacement)))


def _is_index(before: str, word: str, after: str) -> bool:
    return word.isidentifier() and (before == ".." or before in ("(", ",")) and after in (")", "]", ",", *_SIGNS)


def _of_token(token: re.Match[str], before: str, after: str) -> Iterator[Edit]:
    word, span = token[0], token.span()
    if word in _RELATIONS:
        for other in other_relations(_RELATIONS[word]):
            yield Edit(0 if other == STRICTNESS.get(word) else 9, *span, other)
    elif word in _SIGNS:
        yield Edit(1, *span, "" if before in ("", *_BEFORE_A_TERM) else "-" if word == "+" else "+")
    elif word.isascii() and word.isdigit():
        for distance, number in enumerate(other_numbers(int(word))):
            yield Edit(2 if distance < 2 else 4, *span, str(number))
    if (word[0].isalnum() or word == "(") and word not in ("forall", "exists", "not", "if"):
        if before in _RELATIONS:
            yield Edit(1, *span, f"-{word}")
        if before in (*_SIGNS, *_RELATIONS) and not word[0].isdigit():
            yield from (Edit(5, *span, f"{factor} * {word}") for factor in ("2", "1 / 2"))
