"""A scan as one page that loads nothing else and runs no script."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from report.mathml import authors_mathml
from report.scans.model import Scan
from report.scans.terminal import totals
from report.scans.wording import evidence
from report.text import printable


def to_html(scan: Scan) -> str:
    environment = Environment(
        loader=PackageLoader("report"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    numbers = {link.position: number for number, link in enumerate(scan.links, 1)}
    return environment.get_template("scan.html").render(
        scan=scan, numbers=numbers, totals=totals(scan).plain, math=_math, prose=_prose, evidence=evidence
    )


def _math(tex: str, *, display: bool = True) -> Markup:
    """What cannot be typeset is shown as it is written."""
    typeset = authors_mathml(printable(tex), display=display)
    return Markup(typeset) if typeset else Markup("<code>{}</code>").format(printable(tex))


def _prose(text: str) -> Markup:
    parts = re.split(r"\$([^$]+)\$", printable(text))
    words = [re.sub(r"\\ref\{([^{}]*)\}", r"(\1)", part) for part in parts]
    return Markup("").join(_math(part, display=False) if n % 2 else escape(words[n]) for n, part in enumerate(parts))
