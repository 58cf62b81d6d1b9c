"""Reads the commands that define macros."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from verifier.documents.sources.files import Source
from verifier.documents.sources.tokens import Stream, Token, spelled, tokenised


@dataclass(frozen=True)
class Parameter:
    default: Sequence[Token] | None = None  # of an optional one
    closing: str = ""  # the token that ends it, as in `\def\pair(#1,#2)`


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    opening: Sequence[str] = ()  # the tokens before the first parameter
    is_delimiter: bool = False  # it may have a star or a size, which change only its looks


Defined = Iterator[tuple[str, Macro]]


def _tokens(text: str) -> list[Token]:
    return tokenised(Source("", text))


def _name(stream: Stream) -> str:
    stream.skip("*")
    return spelled(stream.argument())


def _parameters(stream: Stream) -> list[Parameter]:
    count = spelled(stream.optional() or ())
    parameters = [Parameter()] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    if (default := stream.optional()) is not None:
        parameters[:1] = [Parameter(default)]
    return parameters


def _command(stream: Stream) -> Defined:
    name, parameters = _name(stream), _parameters(stream)
    yield name, Macro(stream.argument(), parameters)


def _environment(stream: Stream) -> Defined:
    name, parameters = _name(stream), _parameters(stream)
    yield rf"\begin{{{name}}}", Macro(stream.argument(), parameters)
    yield rf"\end{{{name}}}", Macro(stream.argument())


def _document_command(stream: Stream) -> Defined:
    """Only for arguments of the kinds `m` and `O`. Any other macro stays as it is written."""
    name, kinds, body = _name(stream), Stream(stream.argument()), stream.argument()
    parameters = []
    while kind := kinds.single():
        if kind.text not in ("m", "O"):
            return
        parameters.append(Parameter(kinds.argument() if kind.text == "O" else None))
    yield name, Macro(body, parameters)


def _def(stream: Stream) -> Defined:
    name, opening, parameters = _name(stream), list[str](), list[Parameter]()
    for token in stream.until("{"):
        if token.text.startswith("#"):
            parameters.append(Parameter())
        elif token.text != " " and parameters:
            parameters[-1] = Parameter(closing=parameters[-1].closing or token.text)
        elif token.text != " ":
            opening.append(token.text)
    yield name, Macro(stream.until("}"), parameters, opening)


def _operator(stream: Stream) -> Defined:
    name = _name(stream)
    yield name, Macro([*_tokens(r"\operatorname{"), *stream.argument(), *_tokens("}")])


def _delimiter(stream: Stream, *, has_body: bool = False) -> Defined:
    name = _name(stream)
    parameters = _parameters(stream) if has_body else [Parameter()]
    left, right = stream.argument(), stream.argument()
    inside = stream.argument() if has_body else _tokens("#1")
    body = [*_tokens(r"\left"), *left, *inside, *_tokens(r"\right"), *right]
    yield name, Macro(body, parameters, is_delimiter=True)


DEFINERS: dict[str, Callable[[Stream], Defined]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _command),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _environment),
    **dict.fromkeys((r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"), _document_command),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiter,
    r"\DeclarePairedDelimiterX": lambda stream: _delimiter(stream, has_body=True),
}
