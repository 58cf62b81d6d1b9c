"""The scan of a LaTeX or Markdown text as diagnostics, as a mark for each line, and as what a hover shows."""

from lsprotocol import types as lsp

from report.model import InputError
from report.scans.model import Scan, ScannedLink
from report.scans.wording import findings, headline, workings
from report.text import where
from verifier.editor.feedback import SOURCE, Mark
from verifier.editor.text import Text

_FORMATS = {  # by a language's name, or a file's ending
    **dict.fromkeys(("latex", "tex", "ltx"), ".tex"),
    **dict.fromkeys(("markdown", "md", "quarto", "qmd", "rmd"), ".md"),
}
_MARKS = {"proved": Mark.PROVED, "unread": Mark.OPEN, "open": Mark.OPEN, "suspect": Mark.FALSE}  # the last one wins


def format_of(uri: str, language: str) -> str:
    """`.tex` or `.md` for a text to scan, and nothing for a proof. An untitled text or a cell goes by its language."""
    return _FORMATS.get(uri.rpartition(".")[2].lower()) or _FORMATS.get(language, "")


class PaperFeedback:
    """What a scan says of one file, which it knows by the name `name`."""

    def __init__(self, scan: Scan, name: str, file: Text) -> None:
        self._errors, self._name, self._file = scan.errors, name, file
        self._links = [link for link in scan.links if link.position.file == name]

    def diagnostics(self) -> list[lsp.Diagnostic]:
        """Only a suspect gets one: most links that are open or unread are right."""
        suspects = [link for link in self._links if link.verdict == "suspect"]
        return [*map(self._of_error, self._errors), *map(self._of_suspect, suspects)]

    def marks(self) -> dict[int, Mark]:
        return {
            link.position.line - 1: mark
            for verdict, mark in _MARKS.items()
            for link in self._links
            if link.verdict == verdict
        }

    def account_at(self, position: lsp.Position) -> str:
        """Of the link whose sign is the last before the position on its line, or else the first there."""
        on_line = [link for link in self._links if link.position.line - 1 == position.line]
        before = [link for link in on_line if self._sign(link).start.character <= position.character]
        for link in before[-1:] or on_line[:1]:
            return "\n".join(
                [": ".join(filter(None, (link.verdict, headline(link)))), *findings(link), *workings(link)]
            )
        return ""

    def _of_suspect(self, link: ScannedLink) -> lsp.Diagnostic:
        message = "\n".join([headline(link), *findings(link), *workings(link)])
        return lsp.Diagnostic(self._sign(link), message, lsp.DiagnosticSeverity.Warning, "suspect", source=SOURCE)

    def _of_error(self, error: InputError) -> lsp.Diagnostic:
        place = error.place if error.file == self._name else None
        line, column = (place.line, place.column) if place else (1, 1)
        elsewhere = "" if error.file == self._name else f"{where(error.place) if error.place else error.file}: "
        extent = self._range(line, column, len(self._file.source))
        return lsp.Diagnostic(
            extent, elsewhere + error.message, lsp.DiagnosticSeverity.Error, "bad input", source=SOURCE
        )

    def _sign(self, link: ScannedLink) -> lsp.Range:
        return self._range(link.position.line, link.position.column, len(link.sign.written))

    def _range(self, line: int, column: int, length: int) -> lsp.Range:
        """A scan counts lines as an editor does, and characters as they stand."""
        first, last = self._file.line_around(self._file.offset(lsp.Position(line - 1, 0)))
        start = min(first + column - 1 + self._file.source.startswith("\ufeff", first), last)
        return self._file.range(start, min(start + length, last))
