"""Reads a LaTeX file, with the files and local styles that it includes."""

from __future__ import annotations

import re

from verifier.documents.model import Boundary
from verifier.documents.sources.blocks import Blocks
from verifier.documents.sources.files import Source
from verifier.documents.sources.layout import DISPLAYS, INCLUDES, PACKAGES, SECTIONS, STATEMENTS, names
from verifier.documents.sources.tokens import PARAGRAPH, REFERENCES, Token, spelled, tokenised

_CLOSINGS = {"$": "$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*)\}", re.DOTALL)
_INSTALLED = names("glyphtounicode glyphtounicode.tex xy xypic epsf epsf.tex amssym amssym.def psfig")
_PICTURES = ("tikzpicture", "picture", "thebibliography")
_WITHOUT_WORDS = names(r"\cite \citep \citet \includegraphics \vspace \hspace \color \bibliography \index")


def read_latex(source: Source, blocks: Blocks) -> None:
    _Reader(blocks).read(source)


class _Reader:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._stream = blocks, blocks.expander
        self._kinds = dict(STATEMENTS)
        self._styles: set[str] = set()
        self._in_preamble = False

    def read(self, source: Source) -> None:
        with self._stream.apart(tokenised(source)):
            self._read_to_the_end()

    def _read_to_the_end(self) -> None:
        while (token := self._stream.next()) and token.text not in (r"\end{document}", r"\endinput"):
            text = token.text
            if text[0] == "%":
                self._blocks.directive(token)
            elif text in INCLUDES or text in PACKAGES:
                self._include(token)
            elif text in (r"\newtheorem", r"\declaretheorem"):
                self._new_statement(text)
            elif text in (r"\documentclass", r"\begin{document}"):
                self._in_preamble = text == r"\documentclass"
            elif self._in_preamble or token.source.name.endswith(".sty"):
                continue
            elif text in _CLOSINGS:
                self._formula(token, _CLOSINGS[text])
            elif text[0] != "\\":
                self._blocks.words("" if text in "{}" else text.replace("~", " "), token)
            elif environment := _ENVIRONMENT.fullmatch(text):
                self._environment(token, environment[2], opens=environment[1] == "begin")
            else:
                self._command(token)

    def _command(self, token: Token) -> None:
        stream, text = self._stream, token.text
        if text in SECTIONS:
            stream.skip("*")
            stream.optional()
            self._blocks.boundary(Boundary(token.place, "section", title=self._title(stream.argument())))
        elif text == r"\label":
            self._blocks.label(self._plain_argument())
        elif text in REFERENCES:
            stream.skip("*")
            self._blocks.words(
                ", ".join(rf"\ref{{{each.strip()}}}" for each in self._plain_argument().split(",")), token
            )
        elif text == r"\ensuremath":
            self._blocks.inline(stream.expanded(stream.argument()))
        elif text == r"\hyperref":
            stream.optional()
        elif text in _WITHOUT_WORDS:
            stream.skip("*")
            stream.optional()
            stream.argument()
        else:
            self._blocks.words(" " if text in ("\\\\", "\\ ", r"\item", r"\par") else "", token)

    def _plain_argument(self) -> str:
        return spelled(self._stream.expanded(self._stream.argument()))

    def _title(self, tokens: list[Token]) -> str:
        text = spelled(self._stream.expanded(tokens))
        parts = re.sub(r"\\label\{[^{}]*\}|\\hyperref\[[^][]*\]", "", text).split("$")
        parts[::2] = [re.sub(r"(\\ref\{[^{}]*\})|\\[a-zA-Z]+|[{}]", r"\1", part) for part in parts[::2]]
        return " ".join("$".join(parts).replace("~", " ").split())

    def _environment(self, token: Token, name: str, *, opens: bool) -> None:
        stream = self._stream
        if opens and name in DISPLAYS:
            if name.startswith(("alignat", "IEEE")):  # its columns
                stream.argument()
            self._formula(token, rf"\end{{{name}}}")
        elif opens and name in _PICTURES:
            while (inner := stream.take()) and not (inner.text == r"\end" and spelled(stream.argument()) == name):
                pass
        else:
            stream.group(opens=opens)
            if kind := self._kinds.get(name.rstrip("*")):
                title = self._title(stream.optional() or []) if opens else ""
                self._blocks.boundary(Boundary(token.place, kind, opens, title))

    def _new_statement(self, command: str) -> None:
        stream = self._stream
        stream.skip("*")
        stream.optional()
        name = spelled(stream.argument()).rstrip("*")
        stream.optional()
        heading = self._title(stream.argument()).lower() if command == r"\newtheorem" else name
        self._kinds[name] = next((STATEMENTS[word] for word in heading.split() if word in STATEMENTS), heading or name)

    def _formula(self, opening: Token, closing: str) -> None:
        stream = self._stream
        is_doubled = closing == "$" and bool(stream.waiting) and stream.waiting[-1].text == "$" and stream.skip("$")
        tokens: list[Token] = []
        in_text = depth = 0  # a dollar sign inside `\text{...}` ends nothing
        while (token := stream.next()) and (token.text != closing or (in_text and closing == "$")):
            if token.text == r"\end{document}" or (token.text == PARAGRAPH and self._is_left_open(closing)):
                stream.push([token])
                token = None
                break
            depth += (token.text == "{") - (token.text == "}")
            if token.text == "{" and not in_text and tokens and re.match(r"\\(text|[mh]box|tag)", tokens[-1].text):
                in_text = depth
            in_text = in_text if depth >= in_text else 0
            tokens.append(token)
        if is_doubled:
            stream.skip("$")
        if is_doubled or closing not in ("$", r"\)", r"\end{math}"):
            missing = "" if token else f"the formula is not closed by {'$$' if is_doubled else closing}"
            self._blocks.display(opening, tokens, problem=missing)
        elif token:
            self._blocks.inline(tokens)

    def _is_left_open(self, closing: str) -> bool:
        """TeX allows no empty line in a formula, but authors pass over its complaint if the closing follows."""
        ahead = "".join(token.text for token in self._stream.waiting[:-1000:-1])
        following = re.search(r"\\(?:begin|end)\{(?:align|equation|eqnarray|gather|multline)\*?\}|\\[][]", ahead)
        return not following or following[0] != closing

    def _include(self, command: Token) -> None:
        stream, folder = self._stream, self._blocks.folder
        stream.optional()
        if stream.peek() == "{":
            named = self._plain_argument()
        else:  # TeX's own form, `\input name`
            named = ""
            while (token := stream.take()) and not (named and token.text.isspace()):
                named += token.text.strip()
        if command.text in INCLUDES:
            # A style or a preamble may read a file of TeX's own installation.
            is_setup = command.source.name.endswith(".sty") or (self._in_preamble and named in _INSTALLED)
            files = {named.strip('"'): is_setup}
        else:
            files = {f"{name}.sty": "/" not in name for name in map(str.strip, named.split(","))}
            files = {name: is_optional for name, is_optional in files.items() if name not in self._styles}
            self._styles.update(files)
        for name, is_optional in files.items():
            if source := folder.included(name, ".tex", command.source, command.start, optional=is_optional):
                self.read(source)
