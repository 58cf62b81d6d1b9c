"""A formula as rows of atoms. An atom is a token or a bracketed group, so no relation in brackets is seen."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from verifier.documents.sources.layout import names
from verifier.documents.sources.tokens import BLANK, REFERENCES, Stream, Token, spelled


class Kind(Enum):
    MATH = auto()
    OPERATOR = auto()
    RELATION = auto()
    ARROW = auto()
    TEXT = auto()  # `\text{...}`, a reference or a quantifier
    COMMA = auto()
    COLON = auto()
    SPACE = auto()
    GAP = auto()  # `\quad`
    TAB = auto()  # `&`


@dataclass(eq=False)
class Atom:
    kind: Kind
    tokens: list[Token]
    meaning: str = ""  # of a relation or an arrow
    over: list[Token] = field(default_factory=list)  # what stands over or under a relation, or is its reason
    label: str = ""


@dataclass
class Row:
    atoms: list[Atom] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    tags: list[list[Token]] = field(default_factory=list)


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, each in spellings.items() for spelling in each.split()}


_UNCHECKED = names(
    r"\approx \sim \simeq \cong \equiv \propto \asymp \lesssim \gtrsim \ll \gg \in \notin \ni \subset \subseteq"
    r" \supset \supseteq \prec \preceq \succ \succeq \to \rightarrow \longrightarrow \xrightarrow \mapsto"
    r" \leftarrow \gets \nleq \ngeq ≈ ∼ ∈ ∝ →"
)
RELATIONS = _table(
    {
        "=": "=",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "!=": r"\ne \neq ≠",
        ":=": r"\coloneqq \coloneq \triangleq \defeq \doteq \eqdef ≔ ≜",
        "=:": r"\eqqcolon \eqcolon ≕",
    }
) | {name: name for name in _UNCHECKED}
_ARROWS = _table(
    {
        "implies": r"\Rightarrow \Longrightarrow \implies \therefore ⇒ ⟹",
        "iff": r"\Leftrightarrow \Longleftrightarrow \iff ⇔ ⟺",
        "if": r"\Leftarrow \Longleftarrow \impliedby",
    }
)
_KINDS = {
    spelling: kind
    for kind, each in {
        Kind.OPERATOR: r"+ - − / \cdot \times \pm \mp \circ \otimes \cup \cap",
        Kind.TEXT: r"\forall \exists \because \wedge \land \vee \lor ∀",
        Kind.COMMA: ", ;",
        Kind.COLON: r": \colon",
        Kind.SPACE: r"\, \; \: \! \> ~ \enspace \thinspace \space",
        Kind.GAP: r"\quad \qquad \hfill \eqno",
        Kind.TAB: "&",
    }.items()
    for spelling in each.split()
} | dict.fromkeys((*BLANK, "\\ "), Kind.SPACE)
TEXTS = names(r"\text \textrm \textnormal \textit \textup \textbf \textsf \mbox \hbox \emph")
_OPENING = names(r"( [ \{ \lbrace \lbrack \langle \lvert \lVert \lfloor \lceil")
_CLOSING = names(r") ] \} \rbrace \rbrack \rangle \rvert \rVert \rfloor \rceil")
_UNSEEN = names(
    r"\nonumber \notag \qedhere \qed \displaystyle \textstyle \allowbreak \displaybreak \small \footnotesize"
)
_UNSEEN_WITH_ARGUMENT = names(
    r"\phantom \hphantom \vphantom \color \vspace \intertext \shortintertext \footnote \noalign \mspace"
)
_KERNS = names(r"\kern \mkern \hskip \mskip")
_FRAMES = names(r"\ensuremath \lefteqn \shoveleft \shoveright \boxed \Aboxed \mathrel")
_ALIGNMENT = re.compile(
    r"\\(?:begin|end)\{(split|align(?:ed)?(?:at)?|gather(?:ed)?|multlined?|equation|eqnarray|array)\*?\}"
)
_NUMBER = re.compile(r"\(\s*(\d[\d.]*[a-z]?|[A-Z]\.?\d+|\*+|\\star|\\ast|\\dagger)\s*\)")
_NEW_ROW = ("\\\\", r"\cr", r"\newline")


def rows_of(tokens: Sequence[Token]) -> list[Row]:
    stream, rows, arrays = Stream(_seen(Stream(tokens))), [Row()], 0
    while token := stream.take():
        text, row = token.text, rows[-1]
        alignment = _ALIGNMENT.fullmatch(text)
        if alignment and alignment[1] == "array":  # it lays out the display only if nothing stands before it
            is_first = len(rows) == 1 and all(atom.kind is Kind.SPACE for atom in row.atoms)
            alignment = alignment if is_first or (arrays and text.startswith(r"\end")) else None
            arrays += is_first
        if alignment:
            if text.startswith(r"\begin"):
                _skip_position(stream)
                if alignment[1] in ("alignat", "alignedat", "array"):
                    stream.argument()
        elif text in _NEW_ROW:
            rows.append(Row())
        elif not _is_mark(token, stream, row):
            row.atoms.append(_atom(token, stream, row))
    for row in rows:
        _move_typed_number(row)
    return rows


def _move_typed_number(row: Row) -> None:
    """An equation's number that is typed out, as in `\\qquad (3)`, is a tag."""
    ending = [atom for atom in row.atoms[-12:] if atom.kind is not Kind.SPACE][-3:]
    kinds = [atom.kind for atom in ending]
    is_apart = len(kinds) == 3 and kinds[0] not in (Kind.OPERATOR, Kind.RELATION) and kinds[1] in (Kind.GAP, Kind.TAB)
    if is_apart and _NUMBER.fullmatch(spelled(ending[2].tokens)):
        row.tags.append(ending[2].tokens[1:-1])
        row.atoms.remove(ending[2])


def _skip_position(stream: Stream) -> None:
    """Takes `[t]` or `[2pt]`, but no bracket that starts the mathematics."""
    ahead = "".join(token.text for token in stream.waiting[:-12:-1])
    if re.match(r"\s*\[\s*([tbc]|-?[\d.]+\s*(pt|e[mx]|[mc]m|in|\\[a-z]+))\s*\]", ahead):
        stream.optional()


def _seen(stream: Stream) -> list[Token]:
    """The tokens without those that change only the looks."""
    tokens: list[Token] = []
    while token := stream.take():
        text = token.text
        if text in _UNSEEN_WITH_ARGUMENT:
            stream.skip("*")
            stream.argument()
        elif text == r"\hspace":
            stream.skip("*")
            stream.argument()
            tokens.append(token.saying(r"\quad"))
        elif text in _KERNS:
            _skip_length(stream)
        elif text == r"\textcolor":
            stream.argument()
            stream.push(stream.argument())
        elif text in _FRAMES:
            stream.push(stream.argument())
        elif text == r"\MoveEqLeft":
            stream.optional()
        elif text == "{" and stream.peek() == "}" and tokens[-1:] and _is_beside_sign(tokens[-1], stream):
            stream.skip("}")
        elif text not in _UNSEEN and text[0] != "%":
            tokens.append(token)
            if text in _NEW_ROW:
                stream.skip("*")
                _skip_position(stream)
    return tokens


def _skip_length(stream: Stream) -> None:
    """Takes a length such as `-1.5mu`."""
    while re.fullmatch(r"[-+.\d]", stream.peek()):
        stream.single()
    for _ in range(2 * stream.peek().isalpha()):
        stream.single()


def hides_a_relation(rows: Sequence[Row]) -> bool:
    """Whether a relation stands inside a bracket that is never closed."""
    groups = ([token.text for token in atom.tokens] for row in rows for atom in row.atoms if atom.kind is Kind.MATH)
    return any(
        sum((text in _OPENING or text == "{") - (text in _CLOSING or text == "}") for text in texts) > 0
        for texts in groups
        if r"\left" not in texts and not RELATIONS.keys().isdisjoint(texts)
    )


def _is_beside_sign(before: Token, stream: Stream) -> bool:
    """Whether an empty group only spaces a sign, as in `={}&`."""
    after = stream.waiting[-2].text if len(stream.waiting) > 1 else ""
    return before.text in ("&", *BLANK, *RELATIONS) and after not in ("^", "_")


def _is_mark(token: Token, stream: Stream, row: Row) -> bool:
    """Moves a label or a tag to the row."""
    if token.text == r"\label":
        row.labels.append(spelled(stream.argument()))
    elif token.text == r"\tag":
        stream.skip("*")
        row.tags.append(stream.argument())
    return token.text in (r"\label", r"\tag")


def _atom(token: Token, stream: Stream, row: Row) -> Atom:
    text = token.text
    if relation := _relation(token, stream, row):
        return relation
    if text in TEXTS or text in REFERENCES:
        return Atom(Kind.TEXT, [token, *_operand(stream, row)])
    if text in _KINDS:
        return Atom(_KINDS[text], [token])
    if text in ("^", "_"):
        return Atom(Kind.MATH, [token, *_operand(stream, row)])
    return Atom(Kind.MATH, _group(token, stream, row))


def _operand(stream: Stream, row: Row) -> list[Token]:
    token = stream.single()
    return [] if token is None else _group(token, stream, row) if token.text == "{" else [token]


def _relation(token: Token, stream: Stream, row: Row) -> Atom | None:
    text, tokens = token.text, [token]
    if text in (r"\overset", r"\stackrel", r"\underset"):
        over, base = _operand(stream, row), _operand(stream, row)
        tokens += over + base
        sign = spelled(base).strip("{} ")
        if sign in _ARROWS or sign in RELATIONS:
            kind = Kind.ARROW if sign in _ARROWS else Kind.RELATION
            return Atom(kind, tokens, _ARROWS.get(sign) or RELATIONS[sign], over)
        return Atom(_KINDS.get(sign, Kind.MATH), tokens)
    if text in _ARROWS:
        return Atom(Kind.ARROW, tokens, _ARROWS[text])
    following = stream.waiting[-1].text if stream.waiting else ""
    pair = {":=": ":=", r"\colon=": ":=", r"\vcentcolon=": ":=", "=:": "=:", "<=": "<=", ">=": ">=", "==": "="}
    if text + following in pair:
        return Atom(Kind.RELATION, [token, stream.waiting.pop()], pair[text + following])
    if text == r"\not" and stream.peek() in RELATIONS:
        tokens += _operand(stream, row)
        return Atom(Kind.RELATION, tokens, "!=" if tokens[-1].text == "=" else spelled(tokens))
    if text not in RELATIONS or (text == "<" and _opens_inner_product(stream, row)):
        return None
    if text == r"\xrightarrow":
        stream.optional()
        tokens += _operand(stream, row)
    if stream.peek() in ("_", "^"):  # as in `=_d`, which is another relation
        tokens += _operand(stream, row) + _operand(stream, row)
        return Atom(Kind.RELATION, tokens, spelled(tokens))
    return Atom(Kind.RELATION, tokens, RELATIONS[text])


def _opens_inner_product(stream: Stream, row: Row) -> bool:
    """Whether a `<` is the bracket of `<x, y>`."""
    ahead = "".join(token.text for token in stream.waiting[:-60:-1])
    closed = re.match(r"(?:(?!\\q?quad|\\\\|\\[lg]eq?\b)[^<>=&])*>\s*(.?)", ahead)
    if not closed or "," not in closed[0][: closed.start(1)]:
        return False
    before = next((atom.kind for atom in reversed(row.atoms) if atom.kind is not Kind.SPACE), Kind.TAB)
    return before is not Kind.MATH or closed[1] in ("", "+", "-", "=", "^", "_", ".", ",", "&")


def _group(first: Token, stream: Stream, row: Row) -> list[Token]:
    """The token with all that it brackets. A bracket that is never closed ends before the next row's relation."""
    tokens, token = list[Token](), first
    brackets = braces = environments = 0
    while True:
        text = token.text
        if not (_is_mark(token, stream, row) or (text in ("&", *_NEW_ROW) and not (braces or environments))):
            tokens.append(token)
        if text in (r"\left", r"\right"):
            tokens += _operand(stream, row)
        environments += text.startswith(r"\begin{") - text.startswith(r"\end{")
        braces += (text == "{") - (text == "}")
        if not (braces or environments):
            brackets += (text in _OPENING or text == r"\left") - (text in _CLOSING or text == r"\right")
            brackets += first.text == "<" and (text == "<") - (text == ">")
        if max(brackets, braces, environments) <= 0 or not stream.waiting or (not environments and _ends(stream)):
            return tokens
        token = stream.waiting.pop()


def _ends(stream: Stream) -> bool:
    """Whether the alignment ends next, or a row with an aligned relation starts."""
    text = stream.waiting[-1].text
    if text not in _NEW_ROW:
        return text.startswith(r"\end{")
    ahead = ""
    for token in stream.waiting[-2:-200:-1]:
        if token.text in _NEW_ROW:
            break
        if _KINDS.get(token.text) is not Kind.SPACE:
            ahead += "=" if token.text in (*RELATIONS, r"\overset", r"\stackrel") else token.text
    return "&=" in ahead or "=&" in ahead
