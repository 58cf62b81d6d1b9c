"""pygls's own client, on `verifier lsp` in another process, behind calls that block."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

from verifier.runtime.library_files import LIBRARY

PATIENCE = 300  # seconds; only a test that would hang waits this long
MAIN = "main.proof"


class Editor:
    """Files are named within `folder`, and need not be saved there."""

    def __init__(self, folder: Path, *arguments: str, marks: bool = True) -> None:
        self.folder, self.texts, self.versions = folder, {}, {}
        self.published, self.marked, self.shown = {}, {}, []
        self._loop, self._client = asyncio.new_event_loop(), LanguageClient("tests", "1")
        self._news = asyncio.Event()
        self._listen(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, lambda news: self.published.update({news.uri: news}))
        self._listen("verifier/marks", lambda news: self.marked.update({news.uri: news}))
        self._listen("verifier/goalsChanged", lambda _: None)
        self._listen(lsp.WINDOW_SHOW_MESSAGE, self.shown.append)
        env = {**os.environ, "PYTHONPATH": str(LIBRARY.parent)}  # so that the server has the tests' own library
        self._run(self._client.start_io(sys.executable, "-m", "verifier", "lsp", *arguments, cwd=folder, env=env))
        self.server = psutil.Process(self._client._server.pid)
        self.ask(
            lsp.INITIALIZE, lsp.InitializeParams(lsp.ClientCapabilities(), initialization_options={"marks": marks})
        )
        self._client.initialized(lsp.InitializedParams())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._client._server.returncode is None:
            self.leave()
        self._run(self._client.stop())
        self._loop.close()
        assert not self.shown  # pygls shows an exception in a handler as a message

    def leave(self) -> int:
        self.ask(lsp.SHUTDOWN, None)
        self._client.exit(None)
        return self.exit_status()

    def exit_status(self) -> int:
        return self._run(self._client._server.wait())

    def _listen(self, method, take):
        @self._client.feature(method)
        def handle(params):
            take(params)
            self._news.set()

    def _run(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE))

    def ask(self, method, params):
        async def asking():
            return await self._client.protocol.send_request_async(method, params)

        return self._run(asking())

    def until(self, condition):
        """The condition's first true value. It is tried after each notification."""
        while True:
            self._news.clear()
            if value := condition():
                return value
            self._run(self._news.wait())

    def uri(self, name: str = MAIN) -> str:
        return name if name.startswith("untitled:") else (self.folder / name).as_uri()

    def type(self, text: str, name: str = MAIN) -> None:
        """Opens the file with this text, or changes it, and does not wait."""
        uri, version = self.uri(name), self.versions.get(name, 0) + 1
        if name in self.texts:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            self._client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            document = lsp.TextDocumentItem(uri, "proof", version, text)
            self._client.text_document_did_open(lsp.DidOpenTextDocumentParams(document))
        self.texts[name], self.versions[name] = text, version

    def write(self, text: str, name: str = MAIN) -> list[lsp.Diagnostic]:
        """The diagnostics, once every item of the new text has its verdict."""
        self.type(text, name)
        self.until(lambda: self.marks(name) is not None and self.marked[self.uri(name)].complete)
        return self.diagnostics(name)

    def close(self, name: str = MAIN) -> None:
        del self.texts[name]
        self._client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(self.uri(name))))

    def diagnostics(self, name: str = MAIN) -> list[lsp.Diagnostic]:
        return list(self.published[self.uri(name)].diagnostics)

    def marks(self, name: str = MAIN) -> dict[int, str] | None:
        """By line, from 0. None until the present text has any."""
        news = self.marked.get(self.uri(name))
        return {each.line: each.mark for each in news.marks} if news and news.version == self.versions[name] else None

    def position(self, phrase: str, name: str = MAIN) -> lsp.Position:
        """Where the `¦` stands in the first occurrence of the phrase."""
        text = self.texts[name]
        return TextDocument("", text).client_position_at_offset(text.index(phrase.replace("¦", "")) + phrase.index("¦"))

    def under(self, extent: lsp.Range, name: str = MAIN) -> str:
        line = self.texts[name].split("\n")[extent.start.line].encode("utf-16-le")
        return line[2 * extent.start.character : 2 * extent.end.character].decode("utf-16-le")

    def at(self, method: str, phrase: str, name: str = MAIN, **more):
        kind = lsp.METHOD_TO_TYPES[method][2]
        return self.ask(method, kind(lsp.TextDocumentIdentifier(self.uri(name)), self.position(phrase, name), **more))

    def goal(self, phrase: str, name: str = MAIN):
        position = self.position(phrase, name)
        place = {"line": position.line, "character": position.character}
        return self.ask("verifier/goal", {"textDocument": {"uri": self.uri(name)}, "position": place})

    def fixes(self, phrase: str) -> dict[str, list[lsp.TextEdit]]:
        here, document = self.position(phrase), lsp.TextDocumentIdentifier(self.uri())
        params = lsp.CodeActionParams(document, lsp.Range(here, here), lsp.CodeActionContext([]))
        return {each.title: each.edit.changes[self.uri()] for each in self.ask(lsp.TEXT_DOCUMENT_CODE_ACTION, params)}

    def applied(self, edits: list[lsp.TextEdit]) -> str:
        document = TextDocument("", self.texts[MAIN])
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            document.apply_change(lsp.TextDocumentContentChangePartial(edit.range, edit.new_text))
        return document.source

    def memory(self) -> int:
        """Bytes held by the server and all that it has started, with shared pages counted once."""
        return self._total(lambda process: process.memory_full_info().pss)

    def processor_time(self) -> float:
        """Of the same processes, and of those that have ended."""
        return self._total(lambda process: sum(process.cpu_times()[:4]))

    def _total(self, measure):
        total = 0
        for process in (self.server, *self.server.children(recursive=True)):
            with suppress(psutil.Error):
                total += measure(process)
        return total
