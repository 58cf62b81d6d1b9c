"""The Language Server Protocol's side of `verifier lsp`. docs/editor.md describes the messages that it adds."""

import asyncio
import sys
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from verifier.editor import cursor, navigation
from verifier.editor.documents import Document, Documents
from verifier.editor.feedback import Mark
from verifier.editor.fixes import fixes_for
from verifier.editor.messages import Goals, News, Scanned, Verdicts
from verifier.editor.papers import format_of
from verifier.editor.scanning import ScannedFile
from verifier.editor.visibility import Surroundings
from verifier.options import Options

MARKS, GOAL, GOALS_CHANGED = "verifier/marks", "verifier/goal", "verifier/goalsChanged"
_SIGNS = {Mark.PROVED: "✓", Mark.FOLLOWS: "follows", Mark.ASSUMED: "assumed", Mark.OPEN: "?", Mark.FALSE: "✗"}


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        super().__init__("verifier", version("proof-verifier"), lsp.TextDocumentSyncKind.Full)
        self.documents = Documents(options, self._tell)
        self.draws_marks = self.is_shut_down = False
        self.checking: asyncio.Task[None] | None = None

    def find(self, params: Any) -> tuple[Document, int] | None:
        """The open proof and the offset that a request is about."""
        document = self.documents.by_uri.get(params.text_document.uri)
        return (document, document.file.offset(params.position)) if document and not document.format else None

    def _tell(self, document: Document, news: News) -> None:
        uri, feedback = document.file.uri, document.feedback or document.scanned
        if isinstance(news, Goals) and self.draws_marks:
            self.protocol.notify(GOALS_CHANGED, {"uri": uri})
        elif isinstance(news, Verdicts | Scanned) and feedback:
            found = lsp.PublishDiagnosticsParams(uri, feedback.diagnostics(), document.version)
            self.text_document_publish_diagnostics(found)
            if self.draws_marks:
                marks = [{"line": line, "mark": mark.value} for line, mark in feedback.marks().items()]
                about = {"uri": uri, "version": document.version, "complete": document.is_complete}
                self.protocol.notify(MARKS, {**about, "marks": marks})
            workspace = self.client_capabilities.workspace
            if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
                self.workspace_inlay_hint_refresh(None)


def run(options: Options) -> int:
    """Serves on standard input and output until the editor leaves, and returns the exit status."""
    server = Server(options)
    for method, handler, settings in _HANDLERS:
        server.feature(method, settings)(handler)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes what it is given
        server.start_io(stdout=output)
    return 0 if server.is_shut_down else 1


def _initialize(ls: Server, params: lsp.InitializeParams) -> None:
    settings = params.initialization_options
    ls.draws_marks = isinstance(settings, dict) and bool(settings.get("marks"))
    ls.checking = asyncio.ensure_future(ls.documents.run())


def _initialized(ls: Server, _: lsp.InitializedParams) -> None:
    """Scans the library while the editor waits for its first verdict, and not at its first completion."""
    around = Surroundings(ScannedFile("", ls.workspace.position_codec), None, {})
    ls.thread_pool.submit(navigation.completions_at, around, 0, is_unasked=False)


def _shutdown(ls: Server, _: None) -> None:
    ls.is_shut_down = True


def _edited(ls: Server, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    opened = ls.workspace.get_text_document(uri)
    file = ScannedFile(opened.source, ls.workspace.position_codec, uri)
    ls.documents.edited(file, params.text_document.version, format_of(uri, opened.language_id or ""))


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    _edited(ls, params)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.documents.closed(params.text_document.uri)
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    """On a name, what it stands for. On the keyword of a step, the goal. On a link of a paper, its verdict."""
    if (paper := ls.documents.by_uri.get(params.text_document.uri)) and paper.scanned:
        account = paper.scanned.account_at(params.position)
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, account)) if account else None
    if not (found := ls.find(params)):
        return None
    document, offset = found
    clause = document.file.clause_at(offset)
    if clause and offset <= clause.tokens[0].end and (here := document.goals.at(document.file, offset)):
        text = navigation.fenced("\n\n".join(map(cursor.as_text, here.goals)))
        text += "" if here.is_current else "\n\nThis is from before the latest edit."
    elif name := navigation.meaning_at(ls.documents.surroundings(document), offset):
        text = navigation.statement_of(name)
    else:
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text))


def _definition(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    found = ls.find(params)
    return found and navigation.definitions_at(ls.documents.surroundings(found[0]), found[1])


def _completion(ls: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
    found = ls.find(params)
    is_unasked = bool(params.context and params.context.trigger_character)
    return found and navigation.completions_at(ls.documents.surroundings(found[0]), found[1], is_unasked=is_unasked)


def _code_actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line, params.range.end.line + 1)
    document = ls.documents.by_uri.get(uri)
    if not (document and document.feedback):
        return []
    return [
        lsp.CodeAction(
            title, lsp.CodeActionKind.QuickFix, params.context.diagnostics, edit=lsp.WorkspaceEdit({uri: edits})
        )
        for title, edits in fixes_for(document.feedback, ls.documents.surroundings(document), lines)
    ]


def _inlay_hints(ls: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    """Each item's verdict, and for an editor that draws no marks of its own, the mark of each line."""
    document = ls.documents.by_uri.get(params.text_document.uri)
    if not (document and (feedback := document.feedback or document.scanned)):
        return []
    file, verdicts = document.file, dict[int, list[str]]()
    for item in document.feedback.items if document.feedback else ():
        line = file.line_of(file.extent(item.place)[0])
        verdicts.setdefault(line, []).append("fault" if item.fault else item.verdict.value)
    labels = {} if ls.draws_marks else {line: _SIGNS[mark] for line, mark in feedback.marks().items()}
    labels |= {line: ", ".join(words) for line, words in verdicts.items()}
    return [
        lsp.InlayHint(file.position(file.end_of_line(line)), label, padding_left=True)
        for line, label in sorted(labels.items())
        if params.range.start.line <= line <= params.range.end.line
    ]


def _goal(ls: Server, params: Any) -> dict[str, Any] | None:
    document = ls.documents.by_uri.get(params.textDocument.uri)
    position = lsp.Position(params.position.line, params.position.character)
    here = document and not document.format and document.goals.at(document.file, document.file.offset(position))
    if not (document and here):
        return None
    items = document.feedback.items if document.feedback else []
    verdict = next((item.verdict.value for item in items if item.name == here.item and not item.fault), None)
    goals = [
        {"branch": goal.branch, "claim": goal.claim, "variables": goal.variables, "facts": [*map(asdict, goal.facts)]}
        for goal in here.goals
    ]
    return {"item": here.item, "verdict": verdict, "current": here.is_current, "goals": goals}


_HANDLERS: list[tuple[str, Any, Any]] = [
    (lsp.INITIALIZE, _initialize, None),
    (lsp.INITIALIZED, _initialized, None),
    (lsp.SHUTDOWN, _shutdown, None),
    (lsp.TEXT_DOCUMENT_DID_OPEN, _opened, None),
    (lsp.TEXT_DOCUMENT_DID_CHANGE, _edited, None),
    (lsp.TEXT_DOCUMENT_DID_CLOSE, _closed, None),
    (lsp.TEXT_DOCUMENT_HOVER, _hover, None),
    (lsp.TEXT_DOCUMENT_DEFINITION, _definition, None),
    (lsp.TEXT_DOCUMENT_COMPLETION, _completion, lsp.CompletionOptions([" "])),
    (lsp.TEXT_DOCUMENT_CODE_ACTION, _code_actions, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])),
    (lsp.TEXT_DOCUMENT_INLAY_HINT, _inlay_hints, None),
    (GOAL, _goal, None),
]
