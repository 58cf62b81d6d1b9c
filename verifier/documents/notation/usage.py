"""What the look of a document's formulas says about its letters: which are indices, and which are functions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from verifier.documents.notation.atoms import (
    BIG_OPERATORS,
    END,
    RELATIONS,
    SEPARATORS,
    Atom,
    Row,
    atoms_in,
    has_sign,
    letters_in,
    rows_in,
    spelling,
    split,
)

Head = tuple[str, bool]  # a letter, and whether it has a subscript: `p` may be a density where `p_1` is a number
_ARITHMETIC = ("+", "-", "cdot", "times", "/")


def head_of(atom: Atom) -> Head:
    return atom.base, bool(atom.sub)


def script_items(script: Row) -> list[Row]:
    """The parts of a subscript: `ij` has two, and `t+1` one."""
    pieces, _ = split(script, ",")
    if len(pieces) > 1 or not all(atom.is_name or atom.kind == "number" or _is_blank(atom) for atom in script):
        return pieces if script else []
    if len(script) > 2 and all(atom.kind == "letter" for atom in script) and script[0].text not in "ijk":
        return [script]  # a word, as in `x_{max}`
    return [(atom,) for atom in script]


def _is_blank(atom: Atom) -> bool:
    return atom.is_sign("dot", "cdot")


def bound_letters(operator: Atom) -> list[str]:
    """The letters that the subscript of a sum, a limit or the like binds."""
    pieces, signs = split(operator.sub, RELATIONS | {"to"})
    named = pieces[1:-1] if len(pieces) > 2 and set(signs) <= {"<", "<="} else pieces[:1]
    return [atom.base for piece in named for atom in piece if atom.kind == "letter"]


def is_argument_list(row: Row) -> bool:
    """Whether brackets around this row would be pointless in a product."""
    lone = len(row) == 1 and row[0].kind in ("letter", "number") and not (row[0].sup and row[0].sup[0].kind == "number")
    return lone or has_sign(row, SEPARATORS | RELATIONS)


def holds_arguments(bracket: Atom) -> bool:
    """Not so in `n (x^*)^2`, where the brackets keep two superscripts apart."""
    inside = bracket.rows[0]
    return is_argument_list(inside) and not bracket.spaced and not (bracket.sup and len(inside) == 1 and inside[0].sup)


@dataclass
class Heads:
    """The names that stand before an argument list, and those that stand alone in arithmetic."""

    applied: set[Head] = field(default_factory=set)
    alone: set[Head] = field(default_factory=set)

    def note(self, formula: Row) -> None:
        for row in rows_in(formula, scripts=False):
            for before, atom, after in zip((END, *row), row, (*row[1:], END), strict=False):
                if not atom.is_name:
                    for part in atom.rows if atom.kind in ("frac", "sqrt", "binom") else ():
                        self.alone.update(head_of(each) for each in part if len(part) == 1 and each.is_name)
                elif after.is_bracket("()", "[]"):
                    if holds_arguments(after):
                        self.applied.add(head_of(atom))
                elif before.text not in ("nabla", "partial") and (atom.sup or _is_operand(before, after)):
                    self.alone.add(head_of(atom))


def _is_operand(*neighbours: Atom) -> bool:
    return any(atom.kind not in ("sign", "end", "text") or atom.is_sign(*_ARITHMETIC) for atom in neighbours)


class Usage:
    def __init__(self, formulas: Iterable[Row], prose: str = "") -> None:
        rows = list(formulas)
        self.knows_beta = bool(re.search(r"\b[Bb]eta[ -](function|distribution|binomial)", prose))
        self.knows_matrices = bool(re.search("matri[xc]|multivariate|random vector|eigen|Hessian", prose))
        self.pi_varies = False  # as a policy, a prior or a weight
        self.sets = {"Omega"}  # the names that follow `\in` or stand beside `\subset`
        self.iterates: set[str] = set()  # letters whose superscript counts steps, as in `x^{k+1} = ...`
        self._after_e: set[str] = set()  # the kinds of atom that follow an italic E
        self.heads = Heads()
        self.index_letters = set("ijk")
        self.limits: set[str] = set()  # the letters in the upper limits of sums and products
        self.integrated: list[str] = []  # the letters after a `d`
        self.primes_transpose = False
        self.named_constants: set[str] = set()  # of `e` and `pi`, those that look like the constants
        for formula in rows:
            self.heads.note(formula)
            normed = (row[0] for atom in atoms_in(formula) if atom.text == r"\|\|" for row in atom.rows if row)
            for atom in (*normed, *(formula if len(formula) == 1 else ())):
                if atom.kind == "letter" and atom.text != "e" and spelling(atom.sup) in ("k + 1", "t + 1"):
                    self.iterates.add(atom.text)
            for row in rows_in(formula):
                self._note_row(row)
        self._indexed: set[tuple[str, int, int]] = set()  # a letter, how many parts its subscript has, and which
        for formula in rows:
            self._note_indices(formula)

    @property
    def e_is_mean(self) -> bool:
        return "bracket" in self._after_e and self._after_e.isdisjoint(("sign", "end"))

    def items(self, atom: Atom) -> list[Row]:
        """The parts of a name's subscript. Beside `a_{ij}`, `a_{12}` has two."""
        digits = atom.sub[0] if len(atom.sub) == 1 and atom.sub[0].kind == "number" else END
        if len(digits.text) == 2 and {(atom.text, 2, 0), (atom.text, 2, 1)} & self._indexed:
            places = enumerate(digits.text, digits.start)
            return [(digits._replace(text=digit, start=start, end=start + 1),) for start, digit in places]
        return script_items(atom.sub)

    def is_index(self, atom: Atom, items: list[Row], place: int) -> bool:
        """Whether a part of a subscript varies, rather than being part of a name."""
        item = items[place]
        if self._varies(item):
            return True
        simple = item and all(each.kind == "number" or _is_italic(each) for each in item)
        return bool(simple) and len(item) <= 2 and (atom.text, len(items), place) in self._indexed

    def _varies(self, item: Row) -> bool:
        if has_sign(item, ("+", "-")):
            return len(item) > 1 and not item[-1].is_sign("+", "-") and not item[0].is_sign("+", "-")
        return len(item) == 1 and _is_italic(item[0]) and item[0].base in self.index_letters

    def _note_row(self, row: Row) -> None:
        for atom in row:
            if atom.kind == "word" and atom.text in ("sum", "prod", "lim"):
                self.index_letters.update(bound_letters(atom))
                self.limits |= letters_in(atom.sup)
            elif atom.kind == "letter" and has_sign(atom.sub, ("+", "-")) and atom.sub[0].kind == "letter":
                self.index_letters.add(atom.sub[0].base)
            elif atom.base == "e" and atom.sup and not atom.sub and atom.sup[0].text not in ("T", "top", "*", "2"):
                self.named_constants.add("e")
        self._after_e.update(
            after.kind for atom, after in pairwise((*row, END)) if atom.base == "E" and not (atom.font or atom.sub)
        )
        for first, second in pairwise(row):
            if first.is_sign("in", "notin", "subset", "minus"):
                self.sets.add(spelling((second,)))
            if second.is_sign("subset", "minus"):
                self.sets.add(spelling((first,)))
            if first.text == "d" and second.kind == "letter":
                self.integrated.append(second.base)
            if first.primes == 1 and (first.kind == "bracket" or first.text.isupper()) and second.text == first.text:
                self.primes_transpose = True
            if second.base == "pi" and first.kind == "number":
                self.named_constants |= {"pi", *(atom.base for atom in row if atom.base == "e" and atom.is_plain)}
            is_applied = second.kind == "bracket" and is_argument_list(second.rows[0])
            is_weight = first.is_sign("-") and second.base == "pi" and row[0].text == "1"
            if is_weight or (
                first.text == "pi" and (is_applied or first.sub or first.accents or second.is_sign(*RELATIONS))
            ):
                self.pi_varies = True

    def _note_indices(self, formula: Row) -> None:
        elided = any(atom.is_sign("...") for atom in atoms_in(formula))
        first: set[str] = set()  # as in `x_1, \ldots, x_n`
        for atom in atoms_in(formula):
            if atom.is_name and atom.sub and atom.text not in BIG_OPERATORS:
                items = script_items(atom.sub)
                for place, item in enumerate(items):
                    if self._varies(item) or (atom.text in first and len(item) == 1 and _is_italic(item[0])):
                        self._indexed.add((atom.text, len(items), place))
                if elided and atom.sub[-1].text == "1":
                    first.add(atom.text)


def _is_italic(atom: Atom) -> bool:
    return atom.kind == "letter" and len(atom.text) == 1 and not atom.font and not atom.accents
