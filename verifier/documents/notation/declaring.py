"""The types of the symbols in a statement. Sizes are unified, so each is as general as the formulas allow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from verifier.documents.notation.counting import counted
from verifier.documents.notation.symbols import Key, key_of
from verifier.documents.notation.tree import Node, Rank, Unread, rank

SUM, PRODUCT, SIGNED, ATOM = 2, 3, 4, 5  # how tightly a text holds together; statements have 0 and 1
NUMBER: Rank = "number"


class Text(NamedTuple):
    """A value as it is written. A row is written as the column with its entries."""

    text: str
    tightness: int = ATOM
    rank: Rank = NUMBER
    sizes: tuple[int, ...] = ()
    is_whole: bool = False
    type: str = ""  # of what is no number, vector or matrix

    transposes: str = ""  # the text of the matrix whose transpose this is

    def within(self, tightness: int) -> str:
        return self.text if self.tightness >= tightness else f"({self.text})"

    def like(self, text: str, tightness: int = ATOM) -> Text:
        return self._replace(text=text, tightness=tightness, transposes="")


@dataclass
class _Given:
    identifier: str
    node: Node
    parameters: list[Text]
    value: Text
    random: bool = False
    member: Text | None = None  # of a set or a distribution


class Declarations:
    def __init__(self, trees: Sequence[Node]) -> None:
        nodes = [node for tree in trees for node in tree.walk()]
        ends = (end for node in nodes if node.op == "range" for end in node.args)
        self._whole = {key_of(symbol) for end in ends for symbol in counted(end)}
        self._has_means = any(node.op in ("E", "Var", "Cov", "Pr") or node.name == "integrable" for node in nodes)
        self._plain = {node.name for node in nodes if node.op == "symbol" and not node.args}
        self._taken = {node.name for node in nodes if node.op == "symbol"} | {"entry", "index"}
        self._givens: dict[object, _Given] = {}
        self._parents: list[int] = []  # a forest of sizes; those with one root are equal
        self._named: dict[str, int] = {}
        self._types: dict[int, str] = {}

    def size(self, name: str = "") -> int:
        if name not in self._named:
            self._parents.append(len(self._parents))
        return self._named.setdefault(name, len(self._parents) - 1) if name else len(self._parents) - 1

    def _root(self, size: int) -> int:
        while self._parents[size] != size:
            size = self._parents[size]
        return size

    def unify(self, first: int, second: int) -> None:
        low, high = sorted((self._root(first), self._root(second)))
        self._parents[high] = low

    def match(self, first: Text, second: Text) -> None:
        if first.rank != second.rank or bool(first.type) != bool(second.type):
            raise Unread("its numbers, vectors and matrices do not fit together")
        for pair in zip(first.sizes, second.sizes, strict=True):
            self.unify(*pair)

    def size_type(self, size: int) -> str:
        """A stand-in, which `filled` replaces once all sizes are unified."""
        return f"\0{size}\0"

    def type_of(self, value: Text) -> str:
        if value.sizes:
            return f"{'Vec' if len(value.sizes) == 1 else 'Mat'}({', '.join(map(self.size_type, value.sizes))})"
        return value.type or ("Int" if value.is_whole else "Real")

    def variable(self, node: Node) -> Text:
        return Text(node.name, ATOM, rank(node), tuple(map(self.size, node.shape)), node.sort in ("nat", "int"))

    def symbol(self, node: Node, args: list[Text]) -> Text:
        if node.sort in ("set", "law"):
            raise Unread(f"the set `{node.tex}` is used as a number")
        given = self._given(node, args)
        return given.value.like(self._applied(given, args))

    def collection(self, node: Node, args: list[Text], member: Text | None) -> tuple[str, bool]:
        """A set or a distribution, and whether its members are whole."""
        given = self._given(node, args, member.rank if member and member.sizes else NUMBER)
        given.member = given.member or member
        if member and given.member:
            self.match(given.member, member)
        return self._applied(given, args), bool(given.member and given.member.is_whole)

    def operator(self, name: str, args: list[Text], value: Text) -> Text:
        """An unknown function of functions, for an operation that the language lacks."""
        given = self._given(
            Node("symbol", name=name, tex=name), args, tuple(re.sub("\0.*?\0", "", arg.type) for arg in args), value
        )
        self.match(given.value, value)
        for first, second in zip(given.parameters, args, strict=True):
            for pair in zip(*(re.findall("\0(\\d+)\0", each.type) for each in (first, second)), strict=True):
                self.unify(*map(int, pair))
        return value.like(self._applied(given, args))

    def _applied(self, given: _Given, args: list[Text]) -> str:
        return f"{given.identifier}({', '.join(arg.text for arg in args)})" if args else given.identifier

    def _given(self, node: Node, args: list[Text], variant: object = NUMBER, value: Text | None = None) -> _Given:
        sort = "real" if node.sort in ("nat", "int") else node.sort
        signature = node.name, sort, len(node.shape), variant, *((arg.rank, bool(arg.type)) for arg in args)
        if signature not in self._givens:
            used = {each.identifier for each in self._givens.values()}
            is_free = node.name not in used and not (args and node.name in self._plain)
            value = value or self.variable(node)._replace(type="Bool" if node.sort == "event" else "")
            value = value._replace(is_whole=value.is_whole or (key_of(node) in self._whole and not value.sizes))
            self._givens[signature] = _Given(
                node.name if is_free else self._fresh(node.name + "_"), node, list(args), value
            )
        given = self._givens[signature]
        given.random = given.random or node.random
        for place, (parameter, arg) in enumerate(zip(given.parameters, args, strict=True)):
            self.match(parameter, arg)
            given.parameters[place] = parameter._replace(is_whole=parameter.is_whole and arg.is_whole)
        return given

    def _fresh(self, stem: str) -> str:
        name = next(name for serial in count(1) if (name := stem + str(serial) * (serial > 1)) not in self._taken)
        self._taken.add(name)
        return name

    def filled(self, text: str) -> str:
        return re.sub("\0(\\d+)\0", lambda found: self._type_name(int(found[1])), text)

    def _type_name(self, size: int) -> str:
        if (root := self._root(size)) not in self._types:
            self._types[root] = self._fresh("IJKL"[min(len(self._types), 3)])
        return self._types[root]

    def _sizes(self) -> dict[str, str]:
        """The symbol that counts each type, unless two different ones claim to."""
        roots = [self._root(size) for size in self._named.values()]
        return {self._type_name(size): name for name, size in self._named.items() if roots.count(self._root(size)) == 1}

    def header(self) -> Iterator[str]:
        lines = [self.filled(self._line(given)) for given in self._givens.values()]
        for size in range(len(self._parents)):
            self._type_name(size)
        yield from (f"given {name}: Finite" for name in self._types.values())
        yield from lines
        if self._has_means and not any(line.startswith("random") for line in lines):
            yield f"random {self._fresh('outcome')}: Real"
        numbers = {
            given.identifier
            for given in self._givens.values()
            if not given.parameters and not given.value.sizes and given.node.sort in ("real", "nat", "int")
        }
        yield from (f"assume {name} = card({type_})" for type_, name in self._sizes().items() if name in numbers)

    def _line(self, given: _Given) -> str:
        type_ = self.type_of(given.value)
        if given.node.sort in ("set", "law"):
            members = self.type_of(given.member) if given.member else "Real"
            type_ = f"{'Set' if given.node.sort == 'set' else 'Dist'}({members})"
        elif type_ == "Int" and given.node.sort != "int":
            type_ = "Nat"
        if given.parameters:
            listed = ", ".join(map(self.type_of, given.parameters))
            type_ = f"{listed if len(given.parameters) == 1 else f'({listed})'} -> {type_}"
        return f"{'random' if given.random and self._has_means else 'given'} {given.identifier}: {type_}"

    def tables(self) -> tuple[dict[str, str], dict[Key, tuple[str, ...]], dict[Key, str], dict[str, str]]:
        givens = list(self._givens.values())[::-1]
        return (
            {given.identifier: given.node.tex or given.node.name for given in givens},
            {key_of(given.node): tuple(map(self._type_name, given.value.sizes)) for given in givens},
            {key_of(given.node): given.identifier for given in givens},
            self._sizes(),
        )
