"""What a formula looks like on the page: a row of atoms, each with its scripts. Nothing here has a meaning yet."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

RELATIONS = frozenset({"=", "!=", "<", "<=", ">", ">=", "in", "notin"})
SEPARATORS = frozenset({",", ";", ":", "given", "versus", "sim"})
BIG_OPERATORS = frozenset({"sum", "prod", "max", "min", "sup", "inf", "lim", "argmax", "argmin", "limsup", "liminf"})
_MARKS = frozenset({"*", "+", "-", "dagger", r"\ddagger", r"\sharp", r"\perp", "circ"})
_OPERANDS = frozenset({"letter", "word", "number", "bracket", "frac", "binom", "sqrt", "table"})
INTEGRALS = {"int": 1, "iint": 2, "iiint": 3}


class Atom(NamedTuple):
    """
    | kind | text | rows |
    | --- | --- | --- |
    | `letter`, `word`, `number`, `sign`, `text` | itself, without a backslash | |
    | `bracket` | the opening and the closing one, or `{}` for a group that does not show | the inside |
    | `frac`, `binom`, `sqrt` | | the two parts; for a root, the inside and the degree |
    | `table` | the environment | a row of `cell` atoms for each line |
    """

    kind: str
    text: str
    start: int = 0
    end: int = 0  # after its scripts
    rows: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()
    primes: int = 0
    font: str = ""  # rm, bf, cal, bb, frak, or op for the name of an operator
    accents: tuple[str, ...] = ()
    spaced: bool = False

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def is_bracket(self, *texts: str) -> bool:
        return self.kind == "bracket" and self.text in texts

    @property
    def is_name(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def is_plain(self) -> bool:
        return not (self.sub or self.sup or self.primes or self.accents)

    @property
    def base(self) -> str:
        """Its name without scripts. Authors mix upright and italic letters, but a bold one is another symbol."""
        font = self.font if self.font in ("bf", "cal", "bb", "frak") else ""
        return "_".join(filter(None, (self.text, font, *self.accents)))


Row = tuple[Atom, ...]
END = Atom("end", "")


def atoms_in(row: Row) -> Iterator[Atom]:
    for atom in row:
        yield atom
        for inner in (*atom.rows, atom.sub, atom.sup):
            if inner:
                yield from atoms_in(inner)


def rows_in(row: Row, scripts: bool = True) -> Iterator[Row]:
    yield row
    for atom in row:
        for inner in (*atom.rows, atom.sub, atom.sup) if scripts else (*atom.rows, atom.sup):
            if inner:
                yield from rows_in(inner, scripts)


def letters_in(row: Row) -> frozenset[str]:
    return frozenset(atom.base for atom in atoms_in(row) if atom.kind == "letter")


def split(row: Row, signs: Collection[str]) -> tuple[list[Row], list[str]]:
    """The pieces between the given signs, and the signs that were found."""
    cuts = [place for place, atom in enumerate(row) if atom.kind == "sign" and atom.text in signs]
    pieces = [row[low + 1 : high] for low, high in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
    return pieces, [row[place].text for place in cuts]


def has_sign(row: Row, signs: Collection[str]) -> bool:
    return any(atom.kind == "sign" and atom.text in signs for atom in row)


def starts_factor(atom: Atom) -> bool:
    return atom.kind in _OPERANDS or atom.is_sign("infinity", "...")


def is_mark(sup: Row) -> bool:
    """Whether a superscript is part of a name, as in `x^*`, and not an exponent."""
    return all(atom.is_sign(*_MARKS) for atom in sup) or (len(sup) == 1 and sup[0].kind == "word")


def spelling(row: Row) -> str:
    """A text that two rows share just if they look alike, whatever their spacing and the size of their brackets."""
    return " ".join(
        atom.base
        + "'" * atom.primes
        + "".join(f"{mark}{{{spelling(part)}}}" for mark, part in (("_", atom.sub), ("^", atom.sup)) if part)
        + "".join(f"{atom.kind[0].upper()}{{{spelling(part)}}}" for part in atom.rows)
        for atom in row
    )


class Cursor:
    """A place in a row."""

    def __init__(self, row: Row) -> None:
        self.row, self.at = row, 0

    def peek(self, ahead: int = 0) -> Atom:
        return self.row[self.at + ahead] if self.at + ahead < len(self.row) else END

    def take(self) -> Atom:
        atom = self.peek()
        self.at += 1
        return atom

    def accept(self, *signs: str) -> bool:
        found = self.peek().is_sign(*signs)
        self.at += found
        return found

    def since(self, first: Atom) -> tuple[int, int]:
        """The span from an atom to the last one taken."""
        return first.start, self.row[min(self.at, len(self.row)) - 1].end

    @property
    def rest(self) -> Row:
        return self.row[self.at :]
