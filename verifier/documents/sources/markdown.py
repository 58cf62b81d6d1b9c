"""Reads Markdown and Quarto. markdown-it finds the code, headings and quotations; formulas are found in the rest."""

from __future__ import annotations

import re
from copy import copy
from itertools import accumulate

from markdown_it import MarkdownIt

from verifier.documents.model import Boundary
from verifier.documents.sources import limits
from verifier.documents.sources.blocks import Blocks
from verifier.documents.sources.definitions import DEFINERS
from verifier.documents.sources.files import Source
from verifier.documents.sources.layout import DISPLAYS, STATEMENTS
from verifier.documents.sources.tokens import DIRECTIVE, Token, tokenised

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\S)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ENVIRONMENTS = "|".join(map(re.escape, DISPLAYS))
_MARK = re.compile(
    rf"""(?P<comment><!--)
    | (?P<code>`+)
    | (?P<display>\$\$|\\\\?\[|\\begin\{{(?:{_ENVIRONMENTS})\}})
    | (?P<inline>\$|\\\\?\()
    | (?P<definition>(?:{"|".join(map(re.escape, DEFINERS))})(?![a-zA-Z]))
    | \\[$`\\]
    | ^[ \t]*(?P<division>:{{3,}}.*)
    | ^[ \t>]*(?:\*\*|__|\*|_)(?P<heading>(?i:{"|".join(set(STATEMENTS.values()))})\b[^*_\n]{{0,100}})[*_]+
    | \{{\{{<\s*include\s+(?P<include>[^\s>]+)\s*>\}}\}}
    | <(?P<raw>pre|code|script|style)\b""",
    re.VERBOSE | re.MULTILINE,
)
_INLINE_END = re.compile(r"(?:\\[^\n]|[^$\\\n]|\n(?![ \t]*\n)){1,2000}+\$")
_LONGEST_CODE_SPAN = 2000


def read_markdown(source: Source, blocks: Blocks) -> None:
    _Reader(source, blocks).read()


class _Reader:
    def __init__(self, source: Source, blocks: Blocks) -> None:
        self._source, self._text, self._blocks = source, source.text, blocks
        self._divisions: list[str] = []  # the kind of each open `:::`, which may be nothing
        self._statement = ""  # the kind of the statement that a bold word has opened

    def read(self) -> None:
        text, position = self._text, 0
        if (front := _FRONT_MATTER.match(text)) and re.match(r"[\w-]+:|#", front[1]):
            position = front.end()
            if title := re.search(r"^title:[ \t\"']*(.*)", front[1], re.MULTILINE):
                self._blocks.words(title[1].rstrip("\"' ") + ". ", self._token(0, 0))
            for mark in _MARK.finditer(text, 0, position):
                if mark.lastgroup == "definition":
                    self._definition(mark.start())
        starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        hidden = "\n" * text.count("\n", 0, position)
        parsed = MarkdownIt("commonmark").disable(["inline", "lheading", "html_block"]).parse(hidden + text[position:])
        for index, block in enumerate(parsed):
            if block.map and block.type in ("fence", "code_block", "heading_open"):
                start, end = (min(starts[line], len(text)) for line in block.map)
                position = self._prose(position, start)
                if position > start:  # it only looked like one, inside a formula or a comment
                    continue
                if block.type == "heading_open":
                    self._heading(start, parsed[index + 1].content)
                elif block.info.strip() in ("math", "{math}"):
                    first, last = starts[block.map[0] + 1], text.rfind(block.markup, start, end)
                    self._display(self._token(start, first), min(first, last), last)
                position = end
        self._prose(position, len(text))
        self._close_statement(len(text))

    def _token(self, start: int, end: int) -> Token:
        return Token(self._text[start:end], self._source, start, end)

    def _prose(self, position: int, stop: int) -> int:
        """Reads up to `stop`, or further if a formula or comment runs past it. Returns where it ended."""
        while position < stop:
            mark = _MARK.search(self._text, position, stop)
            self._words(position, mark.start() if mark else stop)
            position = self._marked(mark) if mark else stop
        return position

    def _words(self, start: int, end: int) -> None:
        words = re.sub(r"\]\([^()\s]*\)|</?\w[^<>]*>|\{#[^{}]*\}|[*\[\]]", "", self._text[start:end])
        words = re.sub(r"\\eqref\{|@(?=(?:eq|thm|lem|def|cor|prp)-)([\w-]*\w)", _reference, words)
        blank = len(self._text[start:end]) - len(self._text[start:end].lstrip())
        self._blocks.words(words, self._token(start + blank, end))

    def _marked(self, mark: re.Match[str]) -> int:
        """Reads what the mark opens, and returns where that ends."""
        text, kind, end = self._text, mark.lastgroup, mark.end()
        if kind in ("comment", "raw"):
            closing = "-->" if kind == "comment" else f"</{mark['raw']}>"
            last = found if (found := text.find(closing, end)) >= 0 else len(text)
            if kind == "comment" and DIRECTIVE.match(text, end):
                self._blocks.directive(self._token(mark.start(), last))
            return last + len(closing)
        if kind == "code":
            span = text[end : end + _LONGEST_CODE_SPAN].split("\n\n")[0]
            closed = re.search(f"(?<!`){mark[0]}(?!`)", span)
            return end + closed.end() if closed else end
        if kind == "display":
            return self._opened_display(mark)
        if kind == "inline":
            return self._inline(mark)
        if kind == "definition":
            return self._definition(mark.start())
        if kind == "division":
            self._division(mark)
        elif kind == "heading":
            self._open_statement(mark.start("heading"), mark["heading"])
        elif kind == "include" and (
            source := self._blocks.folder.included(mark["include"], "", self._source, mark.start())
        ):
            read_markdown(source, self._blocks)
        return end

    def _opened_display(self, mark: re.Match[str]) -> int:
        text, opening = self._text, self._token(*mark.span())
        closing = mark[0].replace("[", "]").replace(r"\begin", r"\end")
        last = text.find(closing, mark.end(), mark.end() + 2 * limits.FORMULA_SIZE)
        inside = text[mark.end() : max(last, 0)]
        # Words after an empty line, or a dollar sign outside braces, show that the closing found is another's opening.
        if last < 0 or re.search(r"\n[ \t]*\n[ \t]*(?:#|[A-Za-z]+,? [a-z]{2,} [a-z]|[A-Z][a-z]{2,}\b)", inside):
            if "[" not in mark[0]:
                self._blocks.display(opening, [], problem=f"the formula is not closed by {closing}")
            elif last < 0:
                self._blocks.count("displayed formulas", opening)
            return mark.end()
        if "[" in mark[0] and not re.search(r"[=<>\\]", inside):  # brackets that are only escaped
            return mark.end()
        end = last + len(closing)
        label = re.compile(r"[ \t]*(?:\{#([^\s{}]+)[^{}]*\}|\(([\w:-]+)\)(?=[ \t]*\n))").match(text, end)
        columns = re.compile(r"\{\d+\}").match(text, mark.end()) if "alignat" in mark[0] else None
        self._display(opening, (columns or mark).end(), last, (label[1] or label[2]) if label else "")
        return label.end() if label else end

    def _display(self, opening: Token, start: int, end: int, label: str = "") -> None:
        source, text = self._source, self._text
        if text[text.rfind("\n", 0, opening.start) + 1 : opening.end].lstrip().startswith(">"):
            source = copy(source)  # in a quotation, whose marks are no relations
            unquoted = re.sub(r"(?<=\n)[ \t]*>(?: ?>)*", lambda marks: " " * len(marks[0]), text[start:end])
            source.text = text[:start] + unquoted + text[end:]
        self._blocks.display(opening, self._blocks.expander.expanded(tokenised(source, start, end)), label=label)

    def _inline(self, mark: re.Match[str]) -> int:
        text, start = self._text, mark.end()
        if mark[0] == "$":
            closed = _INLINE_END.match(text, start)
            last = closed.end() - 1 if closed else -1
            # Pandoc's rule keeps prices apart from formulas. Jupyter allows spaces at both ends.
            if text[last + 1 : last + 2].isdigit() or (text[last - 1].isspace() and text[start : start + 1].isdigit()):
                last = -1
        else:
            last = text.find(mark[0].replace("(", ")"), start, start + 2000)
        if last < 0:
            return start
        self._blocks.inline(self._blocks.expander.expanded(tokenised(self._source, start, last)))
        return last + len(mark[0])

    def _definition(self, start: int) -> int:
        """A macro that is defined outside any formula, as Pandoc allows. It ends with a line that closes its braces."""
        depth, end = 0, min(start + 2000, len(self._text))
        for mark in re.compile(r"\\.|[{}\n]").finditer(self._text, start, end):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if mark[0] == "\n" and depth <= 0:
                end = mark.start()
                break
        self._blocks.expander.expanded(tokenised(self._source, start, end))
        return end

    def _heading(self, start: int, title: str) -> None:
        title = re.sub(r"\{[#.][^{}]*\}", "", title).strip()
        if any(self._divisions):  # the title of a Quarto statement
            self._blocks.words(title + ". ", self._token(start, start))
        elif not self._open_statement(start, title):
            self._close_statement(start)
            self._blocks.boundary(Boundary(self._source.place(start), "section", title=title))

    def _open_statement(self, start: int, heading: str) -> bool:
        words = re.match(r"([a-zA-Z]*)(.*)", heading)
        if not words or words[1].lower() not in STATEMENTS.values():
            return False
        self._close_statement(start)
        self._statement = words[1].lower()
        self._blocks.boundary(Boundary(self._source.place(start), self._statement, title=words[2].strip(" .:()")))
        return True

    def _close_statement(self, start: int) -> None:
        if self._statement:
            self._blocks.boundary(Boundary(self._source.place(start), self._statement, opens=False))
        self._statement = ""

    def _division(self, mark: re.Match[str]) -> None:
        place, attributes = self._source.place(mark.start("division")), mark["division"].strip(": \t")
        if attributes:
            names = re.findall(r"(?:^|[#.])([a-z]+)", attributes)
            kind = next((STATEMENTS[name] for name in names if name in STATEMENTS), "")
            self._divisions.append(kind)
            if kind:
                label, title = re.search(r"#([\w-]+)", attributes), re.search(r'name="([^"]*)"', attributes)
                self._blocks.boundary(Boundary(place, kind, True, title[1] if title else "", label[1] if label else ""))
        elif self._divisions and (kind := self._divisions.pop()):
            self._blocks.boundary(Boundary(place, kind, opens=False))


def _reference(found: re.Match[str]) -> str:
    return rf"\ref{{{found[1]}}}" if found[1] else r"\ref{"
