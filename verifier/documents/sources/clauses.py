"""Splits a row of a formula at its words, arrows, commas and wide spaces."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.documents.sources.atoms import TEXTS, Atom, Kind, rows_of
from verifier.documents.sources.tokens import REFERENCES, Stream, Token, spelled

_BLANKS = (Kind.SPACE, Kind.GAP, Kind.TAB)
_SIGNS = (Kind.OPERATOR, Kind.RELATION)
_MAY_BE_ARITHMETIC = (r"\wedge", r"\land", r"\vee", r"\lor")  # the least and the greatest of two numbers
_LEADS = {
    "implies": r"so|hence|thus|therefore|then|implies|i\.e\.|that is|which gives",
    "iff": "iff|if and only if|(or )?equivalently",
    "and": r"and|as well as|but|while|\\wedge|\\land",
    "or": r"or|vs|versus|\\vee|\\lor",
    "where": "where|with",
    "for": r"for|if|when|whenever|given|provided|unless|on|subject to|s\.\s*t\.|such that|\\forall|\\exists|∀",
    "by": r"by|since|because|as|using|from|via|a\.s\.|almost|otherwise|\\because",
}


@dataclass
class Clause:
    lead: str = ""  # a key of _LEADS; `colon`, `comma` or `if` for a sign; nothing for the first of a row
    words: list[Token] = field(default_factory=list)  # that lead it
    atoms: list[Atom] = field(default_factory=list)


def solid(atoms: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.kind not in _BLANKS]


def relations(atoms: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.kind is Kind.RELATION]


def tokens_of(atoms: Sequence[Atom]) -> list[Token]:
    """Without alignment marks, and without spaces and punctuation at the ends."""
    atoms = list(atoms)
    while atoms and (atoms[-1].kind in (*_BLANKS, Kind.COMMA) or spelled(atoms[-1].tokens) == "."):
        atoms.pop()
    first = next((index for index, atom in enumerate(atoms) if atom.kind not in _BLANKS), 0)
    return [
        token.saying(" ") if atom.kind in (Kind.TAB, Kind.GAP) else token
        for atom in atoms[first:]
        for token in atom.tokens
    ]


def words_of(tokens: Sequence[Token]) -> str:
    return " ".join(re.sub(r"[{}~]", " ", "".join(t.text for t in tokens if t.text not in TEXTS)).split())


def formulas_in(words: Sequence[Token]) -> Iterator[list[Atom]]:
    """The mathematics between dollar signs."""
    stream = Stream(words)
    while token := stream.take():
        if token.text in ("$", r"\("):
            yield rows_of(stream.until("$" if token.text == "$" else r"\)"))[0].atoms


def clauses_of(atoms: list[Atom]) -> list[Clause]:
    clauses = [Clause()]
    for index, atom in enumerate(atoms):
        clause = clauses[-1]
        if atom.kind in (Kind.MATH, Kind.SPACE, *_SIGNS):
            clause.atoms.append(atom)
        elif atom.kind is Kind.ARROW:
            clauses.append(Clause(atom.meaning))
        elif atom.kind is Kind.COLON:
            clauses.append(Clause("colon"))
        elif lead := _lead(atom, clause.atoms, atoms[index + 1 : index + 200]):
            if atom.kind is Kind.TEXT:
                clauses.append(Clause(lead, atom.tokens))
            elif remark := _remark(atoms[index + 1 :]):
                clauses += remark
                break
            else:
                clauses.append(Clause(lead, atoms=[atom] * (atom.kind is Kind.TAB)))
        else:
            clause.atoms.append(atom)
    return clauses


def _remark(rest: list[Atom]) -> list[Clause]:
    """The clauses of a bracket that ends the row, such as `(x > 0)` or `(\\text{Jensen})`."""
    tokens = [token for token in tokens_of(rest) if not re.fullmatch(r"\\(left|right|[bB]igg?[lr]?)", token.text)]
    groups = [atom for atom in solid(rest) if len(atom.tokens) > 1]
    if len(groups) != 1 or not tokens or tokens[0].text not in "([" or tokens[-1].text not in ")]":
        return []
    inside = [atom for row in rows_of(tokens[1:-1]) for atom in row.atoms]
    if any(token.text in "([" for token in tokens[1:2]):
        return [Clause("by", tokens)]
    clauses = clauses_of(inside)
    clauses[0].lead = "for" if relations(clauses[0].atoms) else "by"
    return clauses


def _lead(atom: Atom, before: list[Atom], after: list[Atom]) -> str:
    """How the clause that starts at this atom is led in, or nothing if the atom is part of the mathematics."""
    behind, ahead = solid(before[-20:]), solid(after)
    is_complete = bool(behind) and behind[-1].kind not in _SIGNS
    if atom.tokens[0].text in _MAY_BE_ARITHMETIC and not (relations(before) and relations(after)):
        return ""
    if atom.kind is Kind.TEXT:
        words = words_of(atom.tokens)
        bare = words.lstrip("([,.; ").lower()
        is_applied = bool(ahead) and (ahead[0].kind in _SIGNS or ahead[0].tokens[0].text in ("_", "^"))
        for lead, pattern in _LEADS.items():
            if re.match(rf"({pattern})(?![a-z-])", bare) and not (is_applied and behind and not is_complete):
                return lead
        if not bare or words[0] in "([" or any(token.text in REFERENCES for token in atom.tokens):
            return "by" if bare else "comma"
        is_applied |= bool(ahead) and ahead[0].tokens[0].text in ("(", "[", r"\left")
        is_apart = not behind or " " in words or (is_complete and atom.tokens[2:3] != [] and atom.tokens[2].text == " ")
        return "by" if is_apart and not is_applied and (is_complete or not behind) else ""
    if not is_complete or not ahead:
        return ""
    if atom.kind is Kind.COMMA:
        is_spaced = any(each.kind in (Kind.GAP, Kind.TAB) for each in after[: after.index(ahead[0])])
        is_list = not relations(before) or not (is_spaced or relations(after) or _remark(after))
        is_list |= not is_spaced and _is_item(ahead)
        return "" if is_list else "comma"
    if ahead[0].kind is Kind.RELATION:  # a second column, whose left side stands in a row above
        tabs = [each for each in [atom, *after[: after.index(ahead[0])]] if each.kind is Kind.TAB]
        return "comma" if len(tabs) > 1 and relations(before) else ""
    if ahead[0].kind is Kind.OPERATOR and not (spelled(ahead[0].tokens) == "-" and relations(after)):
        return ""
    is_remark = ahead[0].kind is Kind.TEXT or _remark(after)
    return "comma" if relations(before) and (is_remark or relations(after)) else ""


def _is_item(ahead: list[Atom]) -> bool:
    """Whether what follows a comma goes on with a list such as `1, \\ldots, n`."""
    for count, atom in enumerate(ahead):
        if atom.kind in (Kind.COMMA, Kind.TEXT, Kind.COLON, Kind.ARROW):
            return count > 0
        if atom.kind is Kind.RELATION:
            return False
    return False
