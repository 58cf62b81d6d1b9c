"""LaTeX as MathML that wraps to the width of the page, with links on its names."""

import re
from collections.abc import Mapping
from functools import cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert, convert_to_element
from markupsafe import escape

from report.marks import BREAK, seen_length

_SHORTEST_PIECE = 6  # characters; a shorter piece stays with the next
_MARK = re.compile(r'<mrow href="(\w+)">')
_HARMLESS = re.findall(
    r"\w+",
    "accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize minsize movablelimits"
    " notation rspace scriptlevel stretchy width",
)
_MENDS = {  # where the library's choice is spaced or shaped unlike TeX's
    "<math [^>]*>": '<math displaystyle="true">',
    "<m[io]>:</m[io]><mo>&#x0003D;</mo>": "<mo>≔</mo>",
    "<m[io]>:</m[io]>": '<mo lspace=".15em" rspace=".15em">:</mo>',
    "<m[io]>(~|&#x0007E;|&#x0223C;)</m[io]>": '<mo lspace=".15em" rspace=".15em">∼</mo>',
    "<mo>&#x02223;</mo>": '<mo lspace=".28em" rspace=".28em">∣</mo>',
    "<mo>&#x02205;</mo>": "<mi>∅</mi>",
    "<mi>(&#x003(9.|A.);)</mi>": r'<mi mathvariant="normal">\1</mi>',
    r"<mtext>([^<]*)</mtext>": r'<mi mathvariant="normal">\1</mi>',  # an operator loses its spacing next to text
    "<m[io]>&#x02032;</m[io]>": '<mi class="prime">′</mi>',
    '<mn mathvariant="bold">1</mn>': "<mn>𝟏</mn>",
    r">\\lbrace<": ">{<",
    r">\\rbrace<": ">}<",
    r"<mrow>(<(m[in])\b[^<>]*>[^<>]*</\2>)</mrow>": r"\1",  # a row around one token does nothing
}


def mathml(latex: str, links: Mapping[str, str]) -> str:
    """A name that `linked_name` marked leads to its anchor in `links`, if it has one."""

    def link(mark: re.Match[str]) -> str:
        anchor = links.get(bytes.fromhex(mark[1]).decode())
        return f'<mrow href="#{escape(anchor)}">' if anchor else "<mrow>"

    return _MARK.sub(link, "<wbr>".join(map(_converted, _pieces(latex))))


def _pieces(latex: str) -> list[str]:
    """Browsers do not break a formula across lines, so it is cut at each break that is outside all groups."""
    pieces, depth = [""], 0
    for part in latex.split(BREAK):
        if depth or seen_length(pieces[-1]) < _SHORTEST_PIECE:
            pieces[-1] += part
        else:
            pieces.append("{}" + part)
        depth += part.count("{") + part.count(r"\left") - part.count("}") - part.count(r"\right")
    return pieces


@cache
def _converted(latex: str) -> str:
    return _mended(convert(latex))


@cache
def authors_mathml(latex: str, *, display: bool) -> str | None:
    """MathML for anyone's TeX, with no link, style or markup of theirs. None if it cannot be typeset."""
    if re.search(r"\\(def|(re)?new|Declare)", latex):  # the library would expand such a macro, to any size
        return None
    try:
        converted = _mended(_serialised(convert_to_element(latex)))
    except Exception:  # the library raises many kinds, with no common base
        return None
    return converted if display else converted.replace(' displaystyle="true"', "", 1)


def _serialised(element: Element) -> str:
    """The library leaves its own character references in the text, and escapes nothing else."""
    text = re.sub(r"&amp;(#x[0-9A-Fa-f]{1,6};)", r"&\1", str(escape(element.text or "")))
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _HARMLESS)
    return f"<{element.tag}{attributes}>{text}{''.join(map(_serialised, element))}</{element.tag}>"


def _mended(converted: str) -> str:
    for pattern, mended in _MENDS.items():
        converted = re.sub(pattern, mended, converted)
    return converted
