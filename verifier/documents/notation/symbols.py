"""Gives each symbol of a document one identifier, and remembers how it was written."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from verifier.documents.notation.tree import Node, Rank, Span

Key = tuple[str, int]  # an identifier and its number of args

# Names that a reading needs with their built-in meaning, and words of the language.
_WORDS = """E Pr Var Cov Gamma pi infinity exp log log2 sqrt abs sin cos tan arccos arctan erf floor ceil min max
binomial factorial ind card transpose inverse trace det inner outer norm identity sum prod integral sup inf lim deriv
grad Vec Mat Real Int Nat Bool Set Seq Dist Type Finite true false in if then else or and not iff implies fun forall
exists let by use fix have calc case base step qed proof given assume shows note source to at subset union inter within
setting instance import theorem lemma corollary example axiom erratum obtain suppose todo induction where from of random
rule integrable summable converges differentiable invertible finite entry index"""
_TAKEN = frozenset(_WORDS.split())
_SIGNS = {"*": "star", "+": "plus", "-": "minus", "'": "prime", "=": "eq", "<=": "le", ">=": "ge", "<": "lt", ">": "gt"}
_LONGEST_NAME = 32


def key_of(symbol: Node) -> Key:
    return symbol.name, len(symbol.args)


@dataclass(frozen=True)
class Look:
    """How a symbol is written."""

    letter: str = ""  # without scripts, font and accents
    font: str = ""
    accents: tuple[str, ...] = ()
    indices: int = 0  # how many of its args are indices; the others make it a function
    mentions: frozenset[str] = frozenset()  # the letters that have become part of its name
    of_laws: bool = False  # like `H(X)`, it may be a function of the distribution of its argument
    prefers: Rank | None = None  # what the notation itself suggests
    is_strange: bool = False  # the notation was not understood

    @property
    def is_capital(self) -> bool:
        return self.letter[:1].isupper() and (len(self.letter) == 1 or self.letter[1:].islower()) and not self.of_laws


class Symbols:
    def __init__(self) -> None:
        self._names: dict[tuple[Hashable, int], str] = {}
        self._looks: dict[Key, Look] = {}

    def look(self, symbol: Node) -> Look:
        return self._looks.get(key_of(symbol), _NO_LOOK)

    def symbol(self, identity: Hashable, wish: str, args: tuple[Node, ...], look: Look, tex: str, span: Span) -> Node:
        """The symbol with this identity. The first time, it gets a free name that is close to the wish."""
        if (identity, len(args)) not in self._names:
            name = stem = _identifier(wish)
            serial = 1
            while (name, len(args)) in self._looks:
                serial += 1
                name = f"{stem}_v{serial}"
            self._names[identity, len(args)] = name
            self._looks[name, len(args)] = look
        return Node("symbol", args, self._names[identity, len(args)], span=span, tex=tex)

    def unknown(self, name: str, args: tuple[Node, ...], span: Span, prefers: Rank | None = None) -> Node:
        """An operation that the proof language lacks, as an unknown function."""
        return self.symbol(("operation", name), name, args, Look(prefers=prefers), name, span)


_NO_LOOK = Look()


def _identifier(wish: str) -> str:
    words = (_SIGNS.get(word, word) for word in re.findall(r"[A-Za-z0-9]+|[<>]=?|[*+'=-]", wish))
    name = "_".join(words)[:_LONGEST_NAME].rstrip("_") or "value"
    return name + "_" if name in _TAKEN else name if name[0].isalpha() else "v" + name
