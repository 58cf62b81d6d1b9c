"""TeX as tokens, with one spelling for each sign and without what only affects the look."""

import unicodedata
from functools import cache
from typing import NamedTuple

from lark import Lark

_GREEK = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi
varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi
Psi Omega ell hbar imath jmath partial"""
LETTERS = frozenset("\\" + name for name in _GREEK.split())

_SPELLINGS = {
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
    ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
    "<": r"\lt",
    ">": r"\gt",
    "!=": r"\ne \neq ≠",
    "-": "− –",
    "*": r"\ast \star ∗",
    "cdot": r"\cdot \cdotp · ⋅",
    "times": r"\times ×",
    "/": r"\div \slash",
    "...": r"\ldots \cdots \dots \dotsc \dotsb \dotsm \vdots \ddots … ⋯",
    ":": r"\colon",
    "in": r"\in ∈",
    "notin": r"\notin ∉",
    "subset": r"\subset \subseteq ⊂ ⊆",
    "to": r"\to \rightarrow \longrightarrow →",
    "sim": r"\sim ∼",
    "infinity": r"\infty ∞",
    "top": r"\top \intercal ⊤",
    "given": r"\mid",
    "and": r"\wedge \land \cap ∧ ∩",
    "or": r"\vee \lor \cup ∨ ∪",
    "not": r"\neg \lnot ¬",
    "kron": r"\otimes ⊗",
    "circ": r"\circ",
    "odot": r"\odot",
    "minus": r"\setminus \backslash",
    "dot": r"\bullet",
    "dagger": r"\dagger",
    "'": r"\prime ′ ’",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert \lvert \rvert",
    r"\|": r"\Vert \lVert \rVert \parallel ‖",
    r"\langle": "⟨",
    r"\rangle": "⟩",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\int": "∫",
    r"\nabla": "∇",
    r"\partial": "∂",
    r"\sqrt": "√",
}
_SPELLING = {written: sign for sign, spellings in _SPELLINGS.items() for written in spellings.split()}
_SIZES = {"\\" + size + side: side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
_SIZES |= {r"\left": "l", r"\right": "r", r"\middle": "m", r"\mleft": "l", r"\mright": "r"}
_SIDES = {r"\lvert": "l", r"\lVert": "l", r"\rvert": "r", r"\rVert": "r"}
_SPACING = r"\, \; \: \> ~ \quad \qquad \enspace \thinspace"
_SPACES = {"\\ ", "\\\n", "\\\t", "\\\r", *_SPACING.split()}
_LOOKS = r"""\! \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \qedhere
\small \tiny \allowbreak \mathstrut \strut \relax \qed \blacksquare"""
_UNSEEN = frozenset(_LOOKS.split())


class Token(NamedTuple):
    text: str
    start: int
    end: int
    side: str = ""  # of a delimiter: `l`, `r` or `m`, if the author has said which it is
    spaced: bool = False  # whether a space such as `\,` stands before it


@cache
def _lexer() -> Lark:
    return Lark(r"""start: TOKEN*
                    TOKEN: /\\[a-zA-Z]+|\\.|\.\.\.|\S/s
                    %ignore /\s+/""", parser=None, lexer="basic")  # fmt: skip


def tokens(tex: str) -> list[Token]:
    found: list[Token] = []
    side, spaced, start = "", False, None
    for token in _lexer().lex(tex):
        written, position = str(token), token.start_pos or 0
        if written in _SPACES:
            spaced = True
        elif written in _SIZES:
            side, start = _SIZES[written], position
        elif written not in _UNSEEN:
            first = position if start is None else start
            found.append(Token(_spelled(written), first, position + len(written), _SIDES.get(written, side), spaced))
            side, spaced, start = "", False, None
    return found


def _spelled(written: str) -> str:
    if len(written) == 1 and (name := unicodedata.name(written, "")).startswith("GREEK"):
        letter = name.split()[-1].replace("LAMDA", "LAMBDA")
        return "\\" + (letter.title() if "CAPITAL" in name else letter.lower())
    return _SPELLING.get(written, written)
