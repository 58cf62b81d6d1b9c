"""Any text as ASCII that pdflatex sets in the T1 encoding, with amssymb and no further fonts."""

import re
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

# The library also knows commands from other packages and encodings, which would stop the compiler.
_SETTABLE = re.compile(
    r"\\ensuremath\{(-|\\(var)?("
    r"[lgn]eq?|in|notin|subseteq|cup|cap|forall|exists|[rR]ightarrow|Leftrightarrow|approx|sim|times|cdot|sum|prod"
    r"|wedge|vee|nothing|infty|mathbb\{[A-Z]\}|[dD]elta|[gG]amma|[tT]heta|[lL]ambda|[xXpP]i|[sS]igma|[pP][hs]i|[oO]mega"
    r"|alpha|beta|epsilon|zeta|eta|iota|kappa|mu|nu|rho|tau|upsilon|chi))\}"
    r"|\\[`'^\"~=.uvHcrk]\{?[a-zA-Z]\}?|\\([lLi]|oe|OE|text(e[nm]dash|ellipsis|quote(dbl)?(left|right)))"
)
_OWN = {"[": "[", "]": "]", "⇒": r"\ensuremath{\Rightarrow}", "⇔": r"\ensuremath{\Leftrightarrow}"}


def escaped(text: str) -> str:
    return "".join(map(_spelled, text))


@cache
def _spelled(character: str) -> str:
    """In braces, so that it cannot run into its neighbours or be read as an optional argument."""
    command: str = _OWN.get(character) or unicode_to_latex(
        character, replacement_latex_protection="none", unknown_char_warning=False
    )
    if command == character and character.isascii() and character not in _OWN:
        return character
    settable = command.isascii() and (ord(character) < 0x100 or _SETTABLE.fullmatch(command))
    return f"{{{command}}}" if settable else f"{{[U+{ord(character):04X}]}}"
