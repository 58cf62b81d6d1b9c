"""A file as a tree that keeps every token and position, for commands that rewrite its text."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Tree

from report.model import InputError, UnusableInput
from verifier.checking.targets import Selection, select, select_text
from verifier.logic.items import Item
from verifier.syntax.parser import parser_with

Node = Tree[Token]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Original:
    """The one item that a target names, in its file."""

    def __init__(self, target: str) -> None:
        self.selection = select([target])
        if self.selection.errors:
            raise UnusableInput(*self.selection.errors)
        if len(self.selection.items) != 1:
            names = ", ".join(item.name for item in self.selection.items[:6])
            message = f"this names {len(self.selection.items)} items ({names}); name one, as NAME or FILE:NAME"
            raise UnusableInput(InputError(target, None, message))
        self.item: Item = self.selection.items[0]
        self.text = self.selection.modules[self.item.span.file].text
        self.declarations = branches(_parser().parse(self.text))
        self.node = next(each for each in self.declarations if each.data == "item" and name_of(each) == self.item.name)

    def reloaded(self, text: str) -> Selection:
        """The item of the same name, if its file had this text."""
        file = self.item.span.file
        return select_text(text, file, Path(file).parent, self.selection.loader, only=self.item.name)


@cache
def _parser() -> Lark:
    return parser_with(propagate_positions=True, keep_all_tokens=True, maybe_placeholders=False)


def branches(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree) and (not kinds or child.data in kinds)]


def descendants(node: Node, *kinds: str) -> list[Node]:
    return sorted(node.find_pred(lambda each: each.data in kinds), key=extent)


def tokens(node: Node) -> list[Token]:
    return list(node.scan_values(lambda child: isinstance(child, Token)))


def name_of(declaration: Node) -> str:
    return str(declaration.children[1]).replace("’", "'").replace("′", "'")


def extent(part: Node | Token) -> tuple[int, int]:
    first, last = (part, part) if isinstance(part, Token) else (tokens(part)[0], tokens(part)[-1])
    return first.start_pos or 0, last.end_pos or 0


def edited(text: str, edits: Iterable[Edit]) -> str:
    """An edit inside an earlier one is dropped."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if edit.start >= done:
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
    return "".join(pieces) + text[done:]
