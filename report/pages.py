"""A document as HTML, Markdown or LaTeX. Each format escapes everything that a template prints, unless it is Markup."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup, escape

from report import graph, latex_text, plot
from report.document import BREAK, Document
from report.layout import Layout, Math
from report.text import count, printable

_JOINTS = {"∈": r"\in", "≤": r"\le", "≥": r"\ge", "⊆": r"\subseteq", "⇔": r"\Leftrightarrow", "⇒": r"\Rightarrow"}
_MATHML_MENDS = {  # where the library's choice is spaced or shaped unlike TeX's
    "<math [^>]*>": '<math displaystyle="true">',
    "<m[io]>:</m[io]><mo>&#x0003D;</mo>": "<mo>≔</mo>",
    "<m[io]>:</m[io]>": '<mo lspace=".15em" rspace=".15em">:</mo>',
    "<m[io]>(~|&#x0007E;|&#x0223C;)</m[io]>": '<mo lspace=".15em" rspace=".15em">∼</mo>',
    "<mo>&#x02223;</mo>": '<mo lspace=".28em" rspace=".28em">∣</mo>',
    "<mo>&#x02205;</mo>": "<mi>∅</mi>",
    "<mi>(&#x003(9.|A.);)</mi>": r'<mi mathvariant="normal">\1</mi>',
}
_TEX_DELIMITERS = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def to_html(document: Document) -> str:
    return _render("page.html", document, escape, _mathml)


def to_notebook(document: Document) -> str:
    """A fragment with no script, whose styles reach nothing outside it."""
    return _render("notebook.html", document, escape, _mathml)


def to_markdown(document: Document) -> str:
    return _render("report.md", document, _markdown_text, lambda latex: f"${latex.replace(BREAK, '').strip()}$")


def to_latex(document: Document) -> str:
    return _render("report.tex", document, latex_text.escaped, _latex_math, **_TEX_DELIMITERS)


def _render(
    template: str, document: Document, as_text: Callable[[str], str], as_math: Callable[[str], str], **syntax: Any
) -> str:
    def finalize(value: object) -> str:
        return value if isinstance(value, Markup) else Markup(as_text(printable(str(value))))

    def math(formula: Math | str, right: str | None = None) -> str:
        """With `right`, the equation between the two. What is no formula stays text."""
        if isinstance(formula, str):
            formula = Math((formula, right), "=") if right else Math((formula,))
        parts = [part and document.latex_of(part) for part in formula.parts]
        if None in parts:
            return f" {formula.joint} ".join(formula.parts)
        joint = f" {_JOINTS.get(formula.joint, formula.joint)} "
        return Markup(as_math(joint.join(part or "{}" for part in parts)))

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
    environment.globals.update(layout=Layout(document), math=math, count=count, graphs=graph, plots=plot)
    return environment.get_template(template).render()


@cache
def _mathml(latex: str) -> str:
    """Browsers do not break a formula across lines, so it is set in pieces."""
    pieces = [""]
    for part in latex.split(BREAK):
        last = pieces[-1]
        inside = last.count("{") > last.count("}") or last.count(r"\left") > last.count(r"\right")
        pieces[-1:] = [last + part] if inside or not last else [last, "{}" + part]
    mathml = "<wbr>".join(map(convert, pieces))
    for pattern, mended in _MATHML_MENDS.items():
        mathml = re.sub(pattern, mended, mathml)
    return mathml


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$#~!@]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def _latex_math(latex: str) -> str:
    """Characters outside ASCII occur only inside `\\text`."""
    return r"$\displaystyle " + re.sub(r"[^\x00-\x7f]", lambda match: latex_text.escaped(match[0]), latex) + "$"
