"""The dependency graph, laid out from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fast_sugiyama import from_edges

from report.layout import Layout, Result

NODE_HEIGHT, _ROW, _GAP, _LETTER = 22, 30, 34, 6.7
_ROOM_FOR_LAWS = 30  # a graph shows the foundation only if it then has no more nodes than this
_WIDTH = 960  # where the row of unconnected results wraps

Point = tuple[float, float]


@dataclass(frozen=True)
class Node:
    result: Result
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Edge:
    start: Result
    end: Result
    path: str
    repairs: bool  # from a result to the erratum that it repairs


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float


def graph(layout: Layout, section: Sequence[Result]) -> Graph:
    """The section's results, with those that they use directly."""
    direct = {r.anchor: r for result in section for r in (result, *layout.uses(result), layout.repair(result)) if r}
    crowded, own = len(direct) > _ROOM_FOR_LAWS, {result.anchor for result in section}
    shown = [r for r in direct.values() if r.anchor in own or not (crowded and r.item.in_foundation)]
    # The layout numbers the bends of long edges from 0 upwards, so results are numbered from -1 downwards.
    results = {-1 - index: result for index, result in enumerate(shown)}
    links = _links(layout, section, {result.anchor: number for number, result in results.items()})

    nodes: dict[int, Node] = {}
    edges: list[Edge] = []
    top = 0.0
    components = from_edges(list(links), vertex_spacing=1, dummy_vertices=True) if links else []
    for positions, _, depth, segments in sorted(components, key=lambda component: -len(component[0])):
        cells = {int(number): (round(depth - layer), row) for number, (row, layer) in positions}
        boxes = _boxes(cells, results, top)
        nodes |= {n: Node(results[n], *corner, _width(results[n])) for n, (corner, _) in boxes.items() if n in results}
        pairs = [(int(a), int(b)) for a, b in segments or ()]
        onward = dict(pairs)
        for route in ([a, b] for a, b in pairs if a in results):
            while route[-1] not in results:
                route.append(onward[route[-1]])
            path = _path([boxes[number] for number in route], nodes[route[0]].width)
            edges.append(Edge(results[route[0]], results[route[-1]], path, links[route[0], route[-1]]))
        top = max(y for (_, y), _ in boxes.values()) + 1.4 * _ROW

    left = 0.0
    for number, result in results.items():
        if number not in nodes:
            if left and left + _width(result) > _WIDTH:
                left, top = 0, top + _ROW
            nodes[number] = Node(result, left, top, _width(result))
            left += _width(result) + 10
    right, bottom = max(n.x + n.width for n in nodes.values()), max(n.y for n in nodes.values()) + NODE_HEIGHT
    return Graph(list(nodes.values()), edges, right, bottom)


def _links(layout: Layout, section: Sequence[Result], numbers: dict[str, int]) -> dict[tuple[int, int], bool]:
    """Without the arrows that a longer path implies. The value says whether the arrow is a repair."""
    own, links = {result.anchor for result in section}, {}
    for result in section:
        used = [each for each in layout.uses(result) if each.anchor in numbers]
        implied = {further.anchor for each in used if each.anchor in own for further in layout.uses(each)}
        repair = layout.repair(result)
        if repair and result.item.name not in repair.item.rests_on and repair.item.kind != "erratum":
            links[numbers[repair.anchor], numbers[result.anchor]] = True
            implied |= {repair.anchor, *(each.anchor for each in layout.uses(repair) if repair.anchor in own)}
        links |= {(numbers[each.anchor], numbers[result.anchor]): False for each in used if each.anchor not in implied}
    return links


def _width(result: Result) -> float:
    return round(len(result.item.name) * _LETTER + 14)


def _boxes(
    cells: dict[int, tuple[int, float]], results: dict[int, Result], top: float
) -> dict[int, tuple[Point, float]]:
    """The top left corner of each node or bend, and the width of its column."""
    widths = dict.fromkeys(sorted(column for column, _ in cells.values()), 0.0)
    for number in cells.keys() & results.keys():
        widths[cells[number][0]] = max(widths[cells[number][0]], _width(results[number]))
    lefts = {column: sum(width + _GAP for other, width in widths.items() if other < column) for column in widths}
    first = min(row for _, row in cells.values())
    return {n: ((lefts[column], top + (row - first) * _ROW), widths[column]) for n, (column, row) in cells.items()}


def _path(boxes: Sequence[tuple[Point, float]], first_width: float) -> str:
    (x, y), _ = boxes[0]
    path = f"M{x + first_width:g} {y + NODE_HEIGHT / 2:g}"
    for ((x, y), width), ((next_x, next_y), _) in pairwise(boxes):
        middle, y, next_y = (x + width + next_x) / 2, y + NODE_HEIGHT / 2, next_y + NODE_HEIGHT / 2
        path += f"H{x + width:g}C{middle:g} {y:g} {middle:g} {next_y:g} {next_x:g} {next_y:g}"
    return path
