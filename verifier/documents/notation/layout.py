"""Groups tokens into atoms: brackets, fractions, fonts, accents, tables and scripts."""

import re
from functools import lru_cache

from verifier.documents.notation.assembly import assembled
from verifier.documents.notation.atoms import END, Atom, Row, has_sign, split
from verifier.documents.notation.tokens import LETTERS, Token, tokens
from verifier.documents.notation.tree import Unread

LONGEST, DEEPEST = 10_000, 30


def _commands(**meanings: str) -> dict[str, str]:
    return {"\\" + name: meaning for meaning, names in meanings.items() for name in names.split()}


_CLOSERS = {"(": ")]", "[": "])", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_ENDS = frozenset({")", "]", "}", r"\}", r"\rangle", r"\rfloor", r"\rceil", r"\end", ""})
_FONTS = _commands(
    rm="mathrm mathsf mathtt mathit mathnormal",
    op="operatorname mathop",
    bf="mathbf boldsymbol bm pmb vec",
    cal="mathcal mathscr",
    bb="mathbb mathds mathbbm Bbb",
    frak="mathfrak",
)
_SWITCHES = _commands(rm="rm sf tt it", bf="bf", cal="cal")
_TEXTS = _commands(rm="text textrm textnormal textit textsf texttt textsc textup mbox hbox", bf="textbf")
_ACCENTS = _commands(
    hat="hat widehat", bar="bar overline", tilde="tilde widetilde", dot="dot", ddot="ddot", check="check",
    breve="breve", under="underline", ring="mathring",
)  # fmt: skip
_WRAPPERS = _commands(
    hidden="label tag hphantom vphantom phantom color hspace vspace textcolor",
    shown="boxed ensuremath smash mathclap mathrlap mathllap mathord mathbin mathrel cancel lefteqn",
    braced="underbrace overbrace",
)
_OPERATORS = """log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det dim ker deg gcd arg
Pr min max sup inf lim limsup liminf sum prod int iint iiint nabla angle"""
_WORDS = frozenset("\\" + name for name in _OPERATORS.split())
_TYPED_WORDS = re.compile(
    "(Var|Cov|Corr|var|cov|log|exp|det|max|min|Pr|KL|tr|Tr|ln|sin|cos|diag|sign) *(\\\\left)?[([]"
)
_NUMBER = r"[0-9]{1,3}(\{,\}[0-9]{3})+|[0-9]*\.?[0-9]+"
_PROSE = frozenset({"if", "for", "and", "or", "where", "with", "when", "otherwise", "else", "as", "by", "since"})


@lru_cache(maxsize=4096)
def layout(tex: str) -> Row:
    """Raises Unread if the brackets do not match."""
    if len(tex) > LONGEST:
        raise Unread(f"the formula is longer than {LONGEST:,} characters")
    reader = _Reader(tex)
    row = reader.row()
    if (stray := reader.take()).text:
        raise Unread(f"`{tex[stray.start : stray.end]}` closes no bracket")
    return row[:-1] if has_sign(row[-1:], (".", ",", ";")) else row


class _Reader:
    def __init__(self, tex: str) -> None:
        self._tex, self._tokens, self._at, self._depth = tex, tokens(tex), 0, 0

    def peek(self) -> Token:
        return self._tokens[self._at] if self._at < len(self._tokens) else Token("", len(self._tex), len(self._tex))

    def take(self) -> Token:
        token = self.peek()
        self._at += bool(token.text)
        return token

    def row(self, in_table: bool = False) -> Row:
        items: list[Atom] = []
        while (token := self.peek()).text not in _ENDS:
            if token.text in ("&", "\\\\") and not in_table:
                self.take()
            elif token.text in _SWITCHES:
                self.take()
                items += self._in_font(self._nested(), _SWITCHES[token.text])
            elif token.text in (r"\choose", r"\over"):
                self.take()
                parts = assembled(items), self._nested()
                kind = "binom" if token.text == r"\choose" else "frac"
                return (Atom(kind, "", items[0].start if items else token.start, self._end(), parts),)
            elif token.text.isdigit() or (token.text == "." and not token.side):
                items.append(self._run(_NUMBER, "number") or self._atom()[0])
            elif token.text.isalpha() and (word := _TYPED_WORDS.match(self._tex, token.start)):
                items.append(self._run(word[1], "word") or END)
            else:
                items += self._atom()
        return assembled(items)

    def _nested(self, in_table: bool = False) -> Row:
        self._descend()
        row = self.row(in_table)
        self._depth -= 1
        return row

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise Unread(f"the formula is nested more than {DEEPEST} deep")

    def _end(self) -> int:
        return self._tokens[self._at - 1].end

    def _run(self, pattern: str, kind: str) -> Atom | None:
        first = self.peek()
        if not (found := re.compile(pattern).match(self._tex, first.start)):
            return None
        self._at += len(found[0])
        return Atom(kind, found[0].replace("{,}", ""), first.start, found.end(), spaced=first.spaced)

    def _argument(self, in_table: bool = False) -> Row:
        if self.peek().text in _ENDS:
            raise Unread("a command or a script lacks its argument")
        if self.peek().text == "{":
            return self._inside(self.take(), "}", in_table)[0]
        self._descend()
        row = self._atom()
        self._depth -= 1
        return row

    def _inside(self, opener: Token, closers: str, in_table: bool = False) -> tuple[Row, str]:
        row, closer = self._nested(in_table), self.take().text
        if not closer or closer not in (closers if closers in (")]", "])") else (closers,)):
            raise Unread(f"the bracket that opens `{self._tex[opener.start : opener.start + 30]}` is not closed")
        return row, closer

    def _verbatim(self) -> str:
        """The text of the next argument."""
        first, depth = self.take(), 1
        if first.text == "*":
            first = self.take()
        if first.text != "{":
            return self._tex[first.start : first.end]
        while depth and (token := self.take()).text:
            depth += (token.text == "{") - (token.text == "}")
        return self._tex[first.end : self._end() - 1]

    def _atom(self) -> Row:
        token = self.take()
        row = self._atoms_of(token)
        if len(row) == 1:
            return (row[0]._replace(start=token.start, end=self._end(), spaced=token.spaced),)
        return row

    def _atoms_of(self, token: Token) -> Row:
        text, name = token.text, token.text.lstrip("\\")
        if text in LETTERS or (len(text) == 1 and text.isascii() and text.isalpha()):
            return (Atom("letter", name),)
        if text.isascii() and text.isdigit():
            return (Atom("number", text),)
        if text in ("^", "_"):
            return (Atom("script", text, rows=(self._argument(),)),)
        if text == "{":
            return _group(self._inside(token, "}")[0])
        if text == r"\{" and self.peek().text == r"\begin":  # cases, with a brace on the left only
            table = self._table(self.take())
            if self.take().text != ".":
                raise Unread("a table in braces was not understood")
            return (table._replace(text="cases"),)
        if text in _CLOSERS:
            row, closer = self._inside(token, _CLOSERS[text])
            return (Atom("bracket", text + closer, rows=(row,)),)
        if text in ("|", r"\|") or (text == "." and token.side):
            return (Atom("bar", text, font=token.side),)
        if text in _WORDS:
            return (Atom("word", name, font="op"),)
        return self._command(token) if text.startswith("\\") else (Atom("sign", text),)

    def _command(self, token: Token) -> Row:
        text = token.text
        if text in (r"\frac", r"\binom"):
            return (Atom(text[1:], "", rows=(self._argument(), self._argument())),)
        if text == r"\sqrt":
            degree = self._inside(self.take(), "]")[0] if self.peek().text == "[" else ()
            return (Atom("sqrt", "", rows=(self._argument(), degree)),)
        if text in _FONTS:
            self._at += self.peek().text == "*"
            return self._in_font(self._argument(), _FONTS[text])
        if text in _TEXTS:
            words = self._verbatim().strip()
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", words) or words in _PROSE:
                return (Atom("text", words),) if words else ()
            return (Atom("word" if len(words) > 1 else "letter", words, font=_TEXTS[text]),)
        if text in _ACCENTS:
            inside = _group(self._argument()) or (END,)
            return (inside[0]._replace(accents=(*inside[0].accents, _ACCENTS[text])),)
        if text in _WRAPPERS:
            return self._unwrapped(_WRAPPERS[text])
        if text in (r"\overset", r"\stackrel", r"\underset"):
            note = self._argument() if text == r"\underset" else self._verbatim() and ()
            return tuple(atom._replace(sub=note) if note and atom.is_name else atom for atom in self._argument())
        if text == r"\substack":
            lines = self._argument(in_table=True)
            return tuple(atom._replace(text=",") if atom.is_sign("\\\\") else atom for atom in lines)
        return (self._table(token),) if text == r"\begin" else (Atom("sign", text),)

    def _unwrapped(self, manner: str) -> Row:
        if manner == "hidden":
            self._verbatim()
            return ()
        inside = _group(self._argument())
        if manner == "braced" and self.peek().text in ("_", "^"):
            self.take()
            self._verbatim()
        return inside

    def _table(self, token: Token) -> Atom:
        name = self._verbatim().rstrip("*")
        if name == "array":
            self._verbatim()
        inside, _ = self._inside(token, r"\end", in_table=True)
        self._verbatim()
        lines = [split(line, "&")[0] for line in split(inside, ("\\\\",))[0] if line]
        return Atom("table", name, rows=tuple(tuple(Atom("cell", "", rows=(cell,)) for cell in line) for line in lines))

    def _in_font(self, row: Row, font: str) -> Row:
        spelled = all(atom.is_name and atom.is_plain and atom.text not in ("partial", "Delta") for atom in row)
        if font == "bf" and spelled and re.fullmatch("[A-Z]?[a-z]{2,}|Pr", "".join(atom.text[0] for atom in row)):
            font = "rm" if len(row) > 2 or row[1].text == "r" else font  # `\mathbf{Var}`, but not `\mathbf{Ax}`
        if font in ("rm", "op", "cal") and len(row) > 1 and spelled:
            word = "".join(atom.text for atom in row)
            if not re.fullmatch("d[a-z]", word) or word == "df":
                return (Atom("word", word, row[0].start, row[-1].end, font=font),)
        keeps = font in ("rm", "op")  # as in `\operatorname{\mathbb{E}}`
        changed = tuple(
            atom._replace(font=font) if (atom.is_name or atom.kind == "number") and not (keeps and atom.font) else atom
            for atom in row
        )
        return changed if keeps and len(row) == 2 and row[0].text == "d" else _group(changed)


def _group(row: Row) -> Row:
    if len(row) <= 1:
        return row
    return (Atom("bracket", "{}", row[0].start, row[-1].end, (row,)),)
