"""A document as HTML, Markdown or LaTeX. Each format escapes everything that a template prints, unless it is Markup."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from report import latex_text, plot, wording
from report.document import Document
from report.index import index
from report.layout import Layout
from report.lines import Math, Phrase
from report.marks import BREAK
from report.mathml import mathml
from report.text import count, printable

_JOINTS = {"∈": r"\in", "≤": r"\le", "≥": r"\ge", "⊆": r"\subseteq", "⇔": r"\Leftrightarrow", "⇒": r"\Rightarrow"}
_TEX_DELIMITERS = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def to_html(document: Document) -> str:
    """One page that loads nothing else."""
    return _render("page.html", document, escape, lambda text: _linked(document, text), mathml)


def to_notebook(document: Document) -> str:
    """A fragment with no script, whose styles reach nothing outside it."""
    return _render("notebook.html", document, escape, lambda text: _unlinked(document, text), mathml)


def to_markdown(document: Document) -> str:
    return _render("report.md", document, _markdown_text, document.latex_of, _markdown_math)


def to_latex(document: Document) -> str:
    """A whole document for pdflatex."""
    return _render(
        "report.tex",
        document,
        latex_text.escaped,
        lambda text: _unlinked(document, text),
        _latex_math,
        **_TEX_DELIMITERS,
    )


def _render(
    template: str,
    document: Document,
    as_text: Callable[[str], str],
    as_latex: Callable[[str], str | None],
    as_math: Callable[[str, Mapping[str, str]], str],
    **syntax: Any,
) -> str:
    def finalize(value: object) -> str:
        return value if isinstance(value, Markup) else Markup(as_text(printable(str(value))))

    def math(formula: Math | str) -> str:
        """What is no formula stays text."""
        formula = Math((formula,)) if isinstance(formula, str) else formula
        parts = [part and as_latex(part) for part in formula.parts]
        if None in parts:
            return f" {formula.joint} ".join(formula.parts)
        joint = f" {BREAK * ('=' in formula.joint)}{_JOINTS.get(formula.joint, formula.joint)} "
        return Markup(as_math(joint.join(part or "{}" for part in parts), formula.links))

    def phrase(parts: Phrase) -> str:
        return Markup("".join(finalize(math(part) if isinstance(part, Math) else part) for part in parts))

    environment = Environment(
        loader=PackageLoader("report"),
        autoescape=True,  # so that macros return Markup; `finalize` does the escaping
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **syntax,
    )
    environment.globals.update(
        layout=Layout(document), math=math, phrase=phrase, count=count, index=index, plots=plot, wording=wording
    )
    return environment.get_template(template).render()


def _linked(document: Document, text: str) -> str | None:
    return formula.linked if (formula := document.typeset(text)) else None


def _unlinked(document: Document, text: str) -> str | None:
    return formula.latex if (formula := document.typeset(text)) else None


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$#~!@]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def _markdown_math(latex: str, _links: Mapping[str, str]) -> str:
    return f"${latex.replace(BREAK, '').strip()}$"


def _latex_math(latex: str, _links: Mapping[str, str]) -> str:
    """Characters outside ASCII occur only inside `\\text`."""
    return r"$\displaystyle " + re.sub(r"[^\x00-\x7f]", lambda match: latex_text.escaped(match[0]), latex) + "$"
