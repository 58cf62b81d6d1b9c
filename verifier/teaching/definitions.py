"""The `define`s of the files that were read, and the parameters of their `let`s. Checking keeps neither as written."""

from collections.abc import Iterator, Sequence
from typing import Any

from lark import Token

from report.document import Definition, Glossary
from verifier.checking.targets import Selection
from verifier.printing.printer import show
from verifier.syntax.errors import Source
from verifier.syntax.parser import Node, string
from verifier.syntax.recovery import parse_leniently
from verifier.syntax.tree import Expr

Declarations = Sequence[tuple[Sequence[Token], Expr]] | None


def glossary(selection: Selection) -> Glossary:
    """What a page needs in order to say what each name means."""
    foundation = [source.file for source in selection.loader.foundation_files.sources]
    defined: dict[str, list[Definition]] = {}
    parameters = {}
    for file, lines in selection.lines.items():
        source = Source(file, "\n".join(lines))
        parts = parse_leniently(source) if "define" in source.text or "let" in source.text else []
        nodes = [part for part in parts if isinstance(part, Node)]
        defined[file] = [_definition(source, node) for node in nodes if node.data == "definition"]
        for name, declared, *_ in _lets(nodes):
            span = source.span(name)
            parameters[file, span.line, span.column] = _typed(declared)
    imports = {file: [each.file for each in module.imports] for file, module in selection.modules.items()}
    visible = {file: [*imports.get(file, ()), *foundation] for file in defined}
    return Glossary(defined, visible, parameters)


def _definition(source: Source, node: Node) -> Definition:
    _, name, types, declared, body, note, _, notation = node.children
    head = f"{name}({', '.join(each for names, _ in declared for each in names)})" if declared else str(name)
    value = show(body.args[1] if body.kind == "typed" else body)
    parameters = (*_typed(types), *_typed(declared))
    return Definition(str(name), source.file, source.span(name).line, head, value, parameters, string(note), notation)


def _typed(declared: Declarations) -> tuple[tuple[str, str], ...]:
    return tuple((str(name), show(type_)) for names, type_ in declared or () for name in names)


def _lets(parts: list[Any]) -> Iterator[list[Any]]:
    for part in parts:
        if isinstance(part, Node) and part.data == "let":
            yield part.children
        elif isinstance(part, Node | list):
            yield from _lets(part.children if isinstance(part, Node) else part)
