"""Puts the rows of a formula together as chains of links, with their reasons and side conditions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from verifier.documents.model import Chain, Link, Tex
from verifier.documents.sources.atoms import Atom, Kind, Row, rows_of
from verifier.documents.sources.clauses import Clause, clauses_of, formulas_in, relations, solid, tokens_of, words_of
from verifier.documents.sources.tokens import Stream, Token, as_tex, references, spelled

_SIMPLE_SIDE = 8  # tokens of a side of an inequality that is taken for a side condition
_DOTS = re.compile(r"\\[lcv]?dots[a-z]?|\.\.\.|…")


@dataclass
class _Statement:
    """A chain while it is being put together."""

    atoms: list[Atom] = field(default_factory=list)
    connective: str = ""
    conditions: list[Tex] = field(default_factory=list)
    demanded: bool = False


def chains_of(rows: Sequence[Row], *, is_one_formula: bool = False) -> tuple[Chain, ...]:
    """`is_one_formula` says that rows break a long formula, as in `multline`."""
    builder = _Builder(is_one_formula)
    for row in rows:
        builder.add(row)
    labels = [label for row in rows for label in row.labels]
    label = labels[0] if len(labels) == 1 else ""
    return tuple(_chain(each, label) for each in builder.statements if relations(each.atoms))


class _Builder:
    def __init__(self, is_one_formula: bool) -> None:
        self.statements: list[_Statement] = []
        self._is_one_formula = is_one_formula
        self._open: _Statement | None = None  # what the next row may go on with
        self._lead = ""  # of the latest clause, if nothing has followed its words yet
        self._is_condition = False  # of the latest clause that held mathematics
        self._ahead: list[Tex] = []  # conditions that came before their chain

    def add(self, row: Row) -> None:
        first, started = len(self.statements), self._open
        known = len(started.atoms) if started else 0
        clauses = clauses_of(row.atoms)
        if clauses[1:] and clauses[1].lead == "colon" and not relations(clauses[0].atoms):
            clauses = clauses[1:]  # the name of what follows, as in `H_0: a = b`
        for clause in clauses:
            self._add_clause(clause)
        touched = self.statements[first:]
        if started and len(started.atoms) > known:
            touched.insert(0, started)
        aligned = [each for each in touched if _is_aligned(each.atoms[known if each is started else 0 :])]
        self._open = aligned[0] if aligned else self._open
        signs = relations(row.atoms) or (relations(self._open.atoms)[-1:] if self._open else [])
        for sign in signs:
            sign.label = row.labels[0] if row.labels else sign.label
            sign.over += [token for tag in row.tags for token in tag]

    def _add_clause(self, clause: Clause) -> None:
        lead = clause.lead if clause.lead not in ("", "comma") else self._lead or clause.lead
        if lead == "and" and self._is_condition:
            lead = "for"
        if lead == "colon" and not self._is_condition:
            lead = "named"
        if lead == "by":
            self._give_reason(clause.words)
        for formula in formulas_in(clause.words):
            if relations(formula):
                self._add_condition(formula)
        if not tokens_of(clause.atoms):
            self._lead = "" if lead in ("by", "comma") or "$" in spelled(clause.words) else lead
            return
        self._lead, atoms = "", clause.atoms
        if lead == "by" and not relations(atoms):
            self._give_reason(tokens_of(atoms))
        elif lead == "by" and (not self.statements or _is_aligned(atoms)):
            self._start(atoms, "")
        elif lead in ("for", "by") or (lead in ("comma", "where") and self.statements and _is_side_condition(atoms)):
            self._add_condition(atoms)
        elif lead == "where":
            self._add_condition(atoms)
            self._start(atoms, "")
        elif lead == "" and self._open and _DOTS.fullmatch(spelled(tokens_of(atoms))):
            self._start(atoms, "")  # the steps that are left out may have any relation
        elif lead == "" and self._open and self._goes_on(self._open, atoms):
            self._extend(self._open, atoms)
        else:
            self._start(atoms, lead)

    def _start(self, atoms: list[Atom], lead: str) -> None:
        connective = lead if lead in ("implies", "iff") else ""
        demanded = lead in ("named", "or", "if")
        if lead == "or" and self.statements:
            self.statements[-1].demanded = True
        self._open = _Statement(list(atoms), connective, self._ahead, demanded)
        self.statements.append(self._open)
        self._ahead, self._is_condition = [], False

    def _extend(self, statement: _Statement, atoms: list[Atom]) -> None:
        last, first = solid(statement.atoms)[-1], solid(atoms)[0]
        is_repeated = last.kind in (Kind.OPERATOR, Kind.RELATION) and spelled(last.tokens) == spelled(first.tokens)
        if is_repeated or (first.kind is Kind.RELATION and last.kind is Kind.COMMA):
            statement.atoms.remove(last)
        statement.atoms += [Atom(Kind.SPACE, [first.tokens[0].saying(" ")]), *atoms]
        self._is_condition = False

    def _goes_on(self, statement: _Statement, atoms: list[Atom]) -> bool:
        """Whether a row that starts with these atoms belongs to the statement."""
        last, first = solid(statement.atoms)[-1], solid(atoms)[0]
        if first.kind is Kind.RELATION or last.kind in (Kind.OPERATOR, Kind.RELATION):
            return True
        if last.kind is Kind.COMMA or spelled(last.tokens) == ".":
            return False
        if not relations(atoms):
            return True
        if first.kind is not Kind.OPERATOR:
            return False
        if spelled(first.tokens) != "-" or self._is_one_formula or not relations(statement.atoms):
            return True
        is_indented = any(atom.kind is Kind.TAB for atom in atoms[: atoms.index(first)])
        return is_indented and _is_aligned(statement.atoms)

    def _give_reason(self, words: list[Token]) -> None:
        for sign in relations(self.statements[-1].atoms)[-1:] if self.statements else ():
            sign.over += [*(token.saying(" ") for token in words[:1]), *words]

    def _add_condition(self, atoms: list[Atom]) -> None:
        is_trailing = self.statements and relations(self.statements[-1].atoms)
        (self.statements[-1].conditions if is_trailing else self._ahead).append(as_tex(tokens_of(atoms)))
        self._is_condition = True


def _is_aligned(atoms: list[Atom]) -> bool:
    """Whether an `&` stands next to a relation."""
    kinds = [atom.kind for atom in atoms if atom.kind not in (Kind.SPACE, Kind.GAP)]
    return any({one, other} == {Kind.TAB, Kind.RELATION} for one, other in pairwise(kinds))


def _sides(atoms: list[Atom]) -> list[list[Token]]:
    cuts = [-1, *(index for index, atom in enumerate(atoms) if atom.kind is Kind.RELATION), len(atoms)]
    return [tokens_of(atoms[start + 1 : end]) for start, end in pairwise(cuts)]


def _is_side_condition(atoms: list[Atom]) -> bool:
    """Whether what follows a comma or a wide space is a range such as `x > 0` or `i = 1, ..., n`, and no new claim."""
    meanings = {sign.meaning for sign in relations(atoms)}
    if meanings & {r"\in", "∈", r"\notin", r"\to"}:
        return True
    if meanings == {"="}:
        return any(atom.kind is Kind.COMMA for atom in solid(atoms)[:-1])
    is_simple = all(len([token for token in side if token.text != " "]) <= _SIMPLE_SIDE for side in _sides(atoms))
    return bool(meanings) and meanings <= {"<", "<=", ">", ">=", "!="} and is_simple and not _is_aligned(atoms)


def _chain(statement: _Statement, label: str) -> Chain:
    signs, links = relations(statement.atoms), []
    label = next((sign.label for sign in reversed(signs) if sign.label), label)
    for sign, (left, right) in zip(signs, pairwise(map(as_tex, _sides(statement.atoms))), strict=True):
        reason = words_of(sign.over)
        mark = re.sub(r"\\(math\w+|rm|small|tiny|scriptsize|scriptstyle)|[\s.]", "", reason).lower()
        is_over = sign.tokens[0].text in (r"\overset", r"\stackrel")
        relation = "=" if sign.meaning in (":=", "=:") else sign.meaning
        if is_over and mark in ("d", "p", r"\cald", "law", "dist"):  # equal in distribution, and the like
            relation = spelled(sign.tokens)
        defines = sign.meaning in (":=", "=:") or (is_over and mark in ("def", r"\delta", r"\triangle"))
        beside = [*formulas_in(sign.over), rows_of(Stream(sign.tokens[1:]).argument())[0].atoms]
        stated = [as_tex(tokens_of(each)) for each in beside if relations(each) and all(_sides(each))]
        links.append(
            Link(
                *((right, relation, left) if sign.meaning == "=:" else (left, relation, right)),
                place=sign.tokens[0].place,
                sign=as_tex(sign.tokens).written,
                defines=defines and relation == "=",
                demanded=statement.demanded or (is_over and mark in ("!", "?", "set")),
                cites=references(sign.over),
                reason=reason,
                conditions=tuple(dict.fromkeys([*statement.conditions, *stated])),
                label=sign.label or label,
            )
        )
    return Chain(tuple(links), statement.connective)
