"""Splits a row of a formula at its words, arrows, commas and wide spaces."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.documents.sources.atoms import TEXTS, Atom, Kind, rows_of
from verifier.documents.sources.tokens import REFERENCES, Stream, Token, spelled

_NEARBY = 400  # atoms on either side of a comma or word that bear on what it is
_SIZE = re.compile(r"\\(left|right|[bB]igg?[lr]?)")
_BLANKS = (Kind.SPACE, Kind.GAP, Kind.TAB)
_ENDINGS = (".", r"\blacksquare", r"\square", r"\Box", "∎")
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
    while atoms and (atoms[-1].kind in (*_BLANKS, Kind.COMMA) or spelled(atoms[-1].tokens) in _ENDINGS):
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
    start, remark = _closing_remark(atoms)
    clauses = _split(atoms[:start])
    if remark and relations(remark):
        first, *rest = _split(remark)
        clauses += [Clause("for", atoms=first.atoms), *rest]
    elif remark:
        clauses.append(Clause("by", tokens_of(remark)))
    return clauses


def _closing_remark(atoms: list[Atom]) -> tuple[int, list[Atom]]:
    """The start and the inside of a bracket that stands apart at the end of the row, such as `(x > 0)`."""
    last = max((index for index, atom in enumerate(atoms) if atom.tokens[1:]), default=0)
    tokens = [token for token in tokens_of(atoms[last:]) if not _SIZE.fullmatch(token.text)]
    before = [atom for atom in atoms[:last] if atom.kind is not Kind.SPACE and not _SIZE.fullmatch(atom.tokens[0].text)]
    is_apart = bool(solid(before)) and before[-1].kind in (Kind.GAP, Kind.TAB, Kind.COMMA)
    if (
        is_apart
        and solid(before)[-1].kind not in _SIGNS
        and tokens
        and tokens[0].text + tokens[-1].text in ("()", "[]")
    ):
        inside = rows_of(tokens[1:-1])[0].atoms
        if relations(inside) or (solid(inside) and solid(inside)[0].kind is Kind.TEXT):
            return atoms.index(solid(before)[-1]) + 1, inside
    return len(atoms), []


def _split(atoms: list[Atom]) -> list[Clause]:
    clauses = [Clause()]
    for index, atom in enumerate(atoms):
        clause = clauses[-1]
        if atom.kind in (Kind.MATH, Kind.SPACE, *_SIGNS):
            clause.atoms.append(atom)
        elif atom.kind is Kind.ARROW:
            clauses.append(Clause(atom.meaning))
        elif atom.kind is Kind.COLON:
            clauses.append(Clause("colon"))
        else:
            before, after = clause.atoms[-_NEARBY:], atoms[index + 1 : index + _NEARBY]
            if atom.kind is Kind.TEXT and (lead := _lead_of_words(atom, before, after)):
                clauses.append(Clause(lead, atom.tokens))
            elif atom.kind is not Kind.TEXT and _separates(atom, before, after):
                clauses.append(Clause("comma", atoms=[atom] * (atom.kind is Kind.TAB)))
            else:
                clause.atoms.append(atom)
    return clauses


def _lead_of_words(atom: Atom, before: list[Atom], after: list[Atom]) -> str:
    """How the clause that these words start is led in, or nothing if they are a symbol, as `\\text{MSE}` is."""
    if atom.tokens[0].text in _MAY_BE_ARITHMETIC and not (relations(before) and relations(after)):
        return ""
    behind, ahead, words = solid(before), solid(after), words_of(atom.tokens)
    bare = words.lstrip("([,.; ").lower()
    is_awaited = bool(behind) and behind[-1].kind in _SIGNS
    is_operand = bool(ahead) and (ahead[0].kind in _SIGNS or ahead[0].tokens[0].text in ("_", "^"))
    for lead, pattern in _LEADS.items():
        if re.match(rf"({pattern})(?![a-z-])", bare) and not (is_awaited and is_operand):
            return lead
    if not bare:
        return "comma" if words and not is_awaited else ""
    if words[0] in "([" or any(token.text in REFERENCES for token in atom.tokens):
        return "" if is_awaited else "by"
    is_operand |= bool(ahead) and ahead[0].tokens[0].text in ("(", "[", r"\left")
    is_apart = not behind or " " in words or spelled(atom.tokens).startswith(atom.tokens[0].text + "{ ")
    return "by" if is_apart and not (is_operand or is_awaited) else ""


def _separates(atom: Atom, before: list[Atom], after: list[Atom]) -> bool:
    """Whether a comma, a wide space or an `&` stands between two clauses."""
    behind, ahead = solid(before), solid(after)
    if not (relations(behind) and ahead) or behind[-1].kind in _SIGNS:
        return False
    between = [each.kind for each in [atom, *after[: after.index(ahead[0])]]]
    if atom.kind is Kind.COMMA:
        return Kind.GAP in between or Kind.TAB in between or (bool(relations(ahead)) and not _is_item(ahead))
    if ahead[0].kind is Kind.RELATION:  # a second column, whose left side stands in a row above
        return between.count(Kind.TAB) > 1
    if ahead[0].kind is Kind.OPERATOR and spelled(ahead[0].tokens) != "-":
        return False
    return ahead[0].kind is Kind.TEXT or bool(relations(ahead))


def _is_item(ahead: list[Atom]) -> bool:
    """Whether what follows a comma goes on with a list such as `1, \\ldots, n`."""
    for count, atom in enumerate(ahead):
        if atom.kind in (Kind.COMMA, Kind.TEXT, Kind.COLON, Kind.ARROW):
            return count > 0
        if atom.kind is Kind.RELATION:
            return False
    return False
