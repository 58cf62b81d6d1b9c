"""Works out what the proof language cannot write: matrices by entries or blocks, and `y^T y` beside `y_i`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from verifier.documents.notation.symbols import Symbols
from verifier.documents.notation.tree import Node, Span, call, joined, limited, number, rank

Grid = list[list[Node]]
_LARGEST = 3


class Tables:
    """Multiplies out matrices that are written entry by entry. One that remains is an unknown function of them."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols

    def worked_out(self, node: Node) -> Node:
        return self._closed(self._value(node), node.span)

    def _closed(self, value: Node | Grid, span: Span) -> Node:
        if isinstance(value, Node):
            return limited(value)
        entries = tuple(limited(entry) for line in value for entry in line)
        ranks = set(map(rank, entries))
        if len(entries) == 1:
            return entries[0]
        if len(value) == 1 and ranks <= {"number", "row"}:
            return call("transpose", self._closed(_transposed(value), span), span=span)
        unknown = self._symbols.unknown(f"matrix_{len(value)}x{len(value[0])}", entries, span)
        return replace(unknown, shape=("",) if len(value[0]) == 1 and ranks <= {"number", "column"} else ("", ""))

    def _value(self, node: Node) -> Node | Grid:
        values = list(map(self._value, node.args))
        grids = [value for value in values if not isinstance(value, Node)]
        if node.op == "mul" and grids:
            return self._product(node, values)
        if grids and (worked := _of_grids(node, values, grids)) is not None:
            return worked
        args = [self._closed(value, arg.span) for value, arg in zip(values, node.args, strict=True)]
        if node.op != "table":
            return node.with_args(*args)
        width = int(node.name)
        grid = [args[start : start + width] for start in range(0, len(args), width)]
        return grid if max(width, len(grid)) <= _LARGEST else self._closed(grid, node.span)

    def _product(self, node: Node, values: list[Node | Grid]) -> Node | Grid:
        numbers: list[Node] = []
        chain: list[Node | Grid] = []
        for value in values:
            while chain and (product := _multiplied(chain[-1], value, node.span)) is not None:
                chain.pop()
                value = product[0][0] if len(product) == len(product[0]) == 1 else product
            if isinstance(value, Node) and rank(value) == "number":
                numbers.append(value)
            else:
                chain.append(value)
        if len(chain) == 1 and not isinstance(grid := chain[0], Node):
            return [[joined("mul", [*numbers, entry], node.span) for entry in line] for line in grid]
        return joined("mul", [*numbers, *(self._closed(value, node.span) for value in chain)], node.span)


def _multiplied(left: Node | Grid, right: Node | Grid, span: Span) -> Grid | None:
    """A value that is not a table counts as one block."""
    if (isinstance(left, Node) and isinstance(right, Node)) or (isinstance(right, Node) and rank(right) == "number"):
        return None
    lines, others = ([[each]] if isinstance(each, Node) else each for each in (left, right))
    if len(lines[0]) != len(others):
        return None
    return [[_dot(line, column, span) for column in zip(*others, strict=True)] for line in lines]


def _of_grids(node: Node, values: list[Node | Grid], grids: list[Grid]) -> Node | Grid | None:
    first, span = grids[0], node.span
    is_square = len(first) == len(first[0]) and all(rank(entry) == "number" for line in first for entry in line)
    if node.op in ("add", "neg") and [(len(grid), len(grid[0])) for grid in grids] == [
        (len(first), len(first[0]))
    ] * len(values):
        return [[node.with_args(*terms) for terms in zip(*lines, strict=True)] for lines in zip(*grids, strict=True)]
    if node.op == "div" and isinstance(below := values[1], Node):
        return [[node.with_args(entry, below) for entry in line] for line in first]
    name = node.name if node.op == "call" else ""
    if name == "transpose":
        return _transposed(first)
    if name == "det" and is_square:
        return _determinant(first, span)
    if name == "trace" and is_square:
        return joined("add", [line[place] for place, line in enumerate(first)], span)
    if name == "inverse" and is_square:
        places, whole = range(len(first)), _determinant(first, span)
        return [[Node("div", (_cofactor(first, j, i, span), whole), span=span) for j in places] for i in places]
    return None


def _transposed(grid: Grid) -> Grid:
    return [
        [entry if rank(entry) == "number" else call("transpose", entry, span=entry.span) for entry in column]
        for column in zip(*grid, strict=True)
    ]


def _dot(line: Sequence[Node], column: Sequence[Node], span: Span) -> Node:
    return limited(joined("add", [Node("mul", pair, span=span) for pair in zip(line, column, strict=True)], span))


def _determinant(grid: Grid, span: Span) -> Node:
    if len(grid) == 1:
        return grid[0][0]
    return _dot(grid[0], [_cofactor(grid, 0, place, span) for place in range(len(grid))], span)


def _cofactor(grid: Grid, row: int, column: int, span: Span) -> Node:
    if len(grid) == 1:
        return number(1)
    minor = _determinant([line[:column] + line[column + 1 :] for line in grid[:row] + grid[row + 1 :]], span)
    return Node("neg", (minor,), span=span) if (row + column) % 2 else minor


def entries_of(trees: Sequence[Node]) -> dict[str, tuple[Node, Node]]:
    """For each name with an index that a sum runs over from 1: an entry such as `y_i`, and the range."""
    found: dict[str, tuple[Node, Node]] = {}
    for node in (node for tree in trees for node in tree.walk()):
        if node.op in ("sum", "prod") and node.args[1].op == "range" and node.args[1].args[0] == number(1):
            variable, domain, body = node.args
            found |= {
                each.name: (each, domain) for each in body.walk() if each.op == "symbol" and each.args == (variable,)
            }
    return found


def by_entries(tree: Node, entries: Mapping[str, tuple[Node, Node]]) -> Node:
    """The formula with each `x^T y` as a sum of products of entries, if that leaves no vector in its arithmetic."""
    changed = _summed(tree, entries)
    return tree if _has_vectors(changed) else changed


def _summed(node: Node, entries: Mapping[str, tuple[Node, Node]]) -> Node:
    args = [_summed(arg, entries) for arg in node.args]
    place = 0
    while node.op == "mul" and place + 1 < len(args):
        row, column = args[place : place + 2]
        pair = (*row.args, column) if (row.op, row.name) == ("call", "transpose") else ()
        if pair and all(
            each.op == "symbol" and len(each.shape) == 1 and not each.args and each.name in entries for each in pair
        ):
            (first, domain), (second, other) = (entries[each.name] for each in pair)
            if domain == other:
                span = row.span[0], column.span[1]
                factors = tuple(replace(each, args=first.args, span=span) for each in (first, second))
                body = Node("pow", (factors[0], number(2))) if first == second else Node("mul", factors)
                args[place : place + 2] = [_at(Node("sum", (first.args[0], domain, body)), span)]
        place += 1
    return joined("mul", args, node.span) if node.op == "mul" else node.with_args(*args)


def _at(node: Node, span: Span) -> Node:
    return replace(node, args=tuple(_at(arg, span) for arg in node.args), span=span)


def _has_vectors(node: Node) -> bool:
    return bool(node.shape) or (node.op != "symbol" and any(map(_has_vectors, node.args)))
