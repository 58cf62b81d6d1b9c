"""Marks that the checker's printer puts into a formula, and that the renderers read."""

import re

ALMOST_SURELY = "almost every outcome"  # among the ranges of a line that has a random value outside brackets
BREAK = r"\allowbreak "  # in a typeset formula: a line may end here
_UNSEEN = re.compile(r"\\href\{\w+\}|\\(text|mathrm|limits|left|right|allowbreak)\b|(?<=\\[a-zA-Z])[a-zA-Z]+|[\\{}^_ ]")


def seen_length(latex: str) -> int:
    """About how many characters a reader sees of a formula."""
    return len(_UNSEEN.sub("", latex))


def linked_name(name: str, latex: str) -> str:
    """Marks a name in a formula. In MathML it becomes an element whose `href` is the name in hexadecimal."""
    return rf"\href{{{name.encode().hex()}}}{{{latex}}}"
