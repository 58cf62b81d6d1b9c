"""The `notation "KL({p} ‖ {q})"` of a definition. It says only how a report typesets a use."""

import re
from collections.abc import Sequence

from lark import Token

from verifier.syntax.precedence import Malformed

Notation = tuple[str | int, ...]  # words, signs, and the positions of arguments

SIGNS = "()[]⟨⟩⌊⌋⌈⌉‖|,;:_^'!*+-−=<>≤≥≡≈∼∣⊥⊕⊗∘·×→∇∂⊤"
_PIECE = re.compile(r"\{\s*([^{}\s]*)\s*\}|([^\W_]+|(?<=\^)−1)|(\S)")


def read_notation(written: Token, parameters: Sequence[str]) -> Notation:
    """Raises Malformed."""
    pieces: list[str | int] = []
    for found in _PIECE.finditer(written[1:-1]):
        name, word, sign = found.groups()
        if name is not None and name not in parameters:
            raise Malformed(written, f"this notation has {{{name}}}, which is no parameter of the definition")
        if sign and sign not in SIGNS:
            raise Malformed(
                written, f"a notation cannot have {sign}; it may have words, parameters in braces, and {SIGNS}"
            )
        pieces.append(word or sign or parameters.index(name))
    for missing in (name for place, name in enumerate(parameters) if place not in pieces):
        raise Malformed(written, f"this notation leaves out {{{missing}}}, so different values would look alike")
    if not any(isinstance(each, str) and each not in "_^" for each in pieces):
        raise Malformed(written, "a notation needs a word or a sign of its own")
    for before, piece, after in zip(["_", *pieces], pieces, [*pieces[1:], "_"], strict=False):
        if piece in ("_", "^") and (before in ("_", "^") or after in ("_", "^")):
            raise Malformed(written, f"in a notation, {piece} stands between two other parts")
    return tuple(pieces)
