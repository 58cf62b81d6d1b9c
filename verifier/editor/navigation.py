"""Hover, go to definition and completion."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from lsprotocol import types as lsp

from verifier.editor.fixes import import_edit
from verifier.editor.scanning import HEADERS, STEPS, TOP_LEVEL, Name, ScannedFile, Token
from verifier.editor.visibility import Surroundings
from verifier.elaboration.expressions import CONSTANTS, OPERATORS
from verifier.elaboration.functions import FUNCTIONS, REAL_FUNCTIONS
from verifier.elaboration.scope import RESERVED

_KINDS = {
    "result": lsp.CompletionItemKind.Reference,
    "fact": lsp.CompletionItemKind.Field,
    "setting": lsp.CompletionItemKind.Struct,
    "definition": lsp.CompletionItemKind.Function,
    "variable": lsp.CompletionItemKind.Variable,
}
_ASIDES = ("source", "note", "instance", "rule")  # they would push the conclusion out of a hover
_LONGEST_NAME = 200  # characters
_CONNECTING = ("by", "where", "forall", "exists", "implies", "iff", "subset", "union", "inter")


def fenced(text: str) -> str:
    """Markdown that shows the text as it is."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}proof\n{text}\n{fence}"


def statement_of(name: Name) -> str:
    """Markdown for what a name is, as its author wrote it. A result comes with the settings that it names."""
    settings = [each for each in name.file.names if each.kind == "setting" and each.token.text in name.block.settings]
    return fenced("\n\n".join(map(_written, [name, *(settings if name.kind == "result" else ())])))


def _written(name: Name) -> str:
    (start, end), source = name.written, name.file.source
    text = " " * (start - name.file.line_around(start)[0])
    for before, clause in pairwise(name.block.clauses):
        if clause.keyword in _ASIDES and start < clause.start < end:
            text, start = text + source[start : before.end], clause.end
    return dedent(text + source[start:end])


def meaning_at(around: Surroundings, offset: int) -> Name | None:
    token = around.file.token_at(offset)
    if token is None or token.kind != "word":
        return None
    meanings = around.qualified(token.text) if "." in token.text else around.visible(token.start)
    kinds = [*_expected(around.file, token.start), *_KINDS]
    found = [meanings[kind, token.text] for kind in kinds if (kind, token.text) in meanings]
    further_down = [name for name in around.file.names if name.token.text == token.text]
    declared_here = [name for name in found if name.file is around.file and name.token == token]
    return next(iter([*declared_here, *found, *further_down]), None)


def definitions_at(around: Surroundings, offset: int) -> list[lsp.Location]:
    token = around.file.token_at(offset)
    if token and token in around.file.imports:
        return [lsp.Location(file.uri, file.range(0, 0)) for file in around.imported(token.text)]
    name = meaning_at(around, offset)
    return [lsp.Location(name.file.uri, name.file.range(name.token.start, name.token.end))] if name else []


def _expected(file: ScannedFile, offset: int) -> tuple[str, ...]:
    """The kinds of name that can start at the offset, the one that hides the others first."""
    clause = file.clause_at(offset)
    before = [token.text for token in clause.tokens if token.end <= offset] if clause else []
    if before in (["import"], ["within"]):
        return ("module",) if before == ["import"] else ("setting",)
    if "by" in before:
        reasons = before[len(before) - before[::-1].index("by") :]
        is_listing = re.fullmatch(r"([\w'.]+(\(.*\))?,)*", "".join(reasons))
        if is_listing and reasons.count("(") == reasons.count(")"):
            return "fact", "result"
    return "variable", "definition"


def completions_at(around: Surroundings, offset: int, *, is_unasked: bool) -> list[lsp.CompletionItem]:
    """Unasked, after a space, there are some only where a reason, a setting or a module must follow."""
    file = around.file
    token = file.token_at(offset)
    if token and token.start < offset and (token.kind == "comment" or (token.kind == "string" and offset < token.end)):
        return []
    line_start, _ = file.line_around(offset)
    begun = re.search(
        r"[^\W\d]([\w']|(?<!\.)\.(?!\.))*$", file.source[max(line_start, offset - _LONGEST_NAME) : offset]
    )
    start = offset - len(begun[0]) if begun else offset
    kinds = _expected(file, start)
    items = [] if is_unasked and "variable" in kinds else list(_completions(around, start, kinds))
    for rank, item in enumerate(items):
        item.sort_text, item.text_edit = f"{rank:05}", lsp.TextEdit(file.range(start, offset), item.label)
    return items


def _completions(around: Surroundings, start: int, kinds: tuple[str, ...]) -> Iterator[lsp.CompletionItem]:
    """The nearest first."""
    if "module" in kinds:
        yield from (lsp.CompletionItem(module, kind=lsp.CompletionItemKind.Module) for module in around.modules())
        return
    block, visible = around.file.block_at(start), around.visible(start)
    clause = around.file.clause_at(start)
    for name in reversed(visible.values()):
        is_being_stated = name.block is block if name.kind == "result" else clause and name.written[0] == clause.start
        if name.kind in kinds and not (is_being_stated and name.kind in ("result", "fact")):
            yield _completion(name)
    for module, name in around.importable():
        if name.kind in kinds and (name.kind, name.token.text) not in visible and name.block.head.keyword != "erratum":
            item = _completion(name)
            item.detail, item.additional_text_edits = f"import {module}", [import_edit(around.file, module)]
            yield item
    if "variable" in kinds:
        built_in = dict.fromkeys([*FUNCTIONS, *REAL_FUNCTIONS, *OPERATORS, *CONSTANTS, *sorted(RESERVED)])
        yield from (lsp.CompletionItem(word, kind=lsp.CompletionItemKind.Function) for word in built_in)
        keywords = (*STEPS, *HEADERS, *TOP_LEVEL, *_CONNECTING)
        yield from (lsp.CompletionItem(word, kind=lsp.CompletionItemKind.Keyword) for word in keywords)


def _completion(name: Name) -> lsp.CompletionItem:
    title: Token | None = next((token for token in name.block.head.tokens if token.kind == "string"), None)
    return lsp.CompletionItem(
        name.token.text,
        kind=_KINDS[name.kind],
        detail=title.text[1:-1] if title and name.kind == "result" else None,
        documentation=lsp.MarkupContent(lsp.MarkupKind.Markdown, statement_of(name)),
    )
