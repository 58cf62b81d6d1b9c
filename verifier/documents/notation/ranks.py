"""Finds the cheapest way to make each symbol of a formula a number, a vector or a matrix so that the shapes fit.

A cost says how odd something would look: a capital that is a number between matrices, or the transpose of a number.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import TRANSPOSED, Node, Rank, Unread, number, times

N: Rank = "number"
C: Rank = "column"
R: Rank = "row"
M: Rank = "matrix"
RANKS = N, C, R, M
MINUS_ONE = Node("neg", (number(1),))

Option = tuple[Rank, tuple[Rank, ...], float]  # the rank of a value, those of its args, and the cost
Slot = tuple[str, int, int]  # a function, its number of args, and one of them

_ODD = 8.0
_CAPITAL_AS_NUMBER = 2.6
_LATE_NUMBER = {N: 0, C: 0.7, M: 0.7, R: 1.2}
_CALLS: dict[str, list[Option]] = {
    "transpose": [(TRANSPOSED[each], (each,), _ODD if each == N else 0) for each in RANKS],
    "bars": [(N, (N,), 0), (N, (M,), 0), (N, (C,), 3)],
    "capital_bars": [(N, (M,), 0), (N, (N,), 1.5), (N, (C,), 3)],
    "weighted_norm": [(N, (C, M), 0), (N, (C, N), 0.5), (N, (M, N), 1), (N, (N, N), 2)],
    "list": [(R, (C,), 0), (C, (C,), 0.5)],
    "det": [(N, (M,), 0), (N, (N,), _ODD)],
    "trace": [(N, (M,), 0), (N, (N,), 2)],
    "norm": [(N, (C,), 0), (N, (R,), 1), (N, (M,), 1), (N, (N,), _ODD)],
    "frobenius": [(N, (M,), 0), (N, (C,), 3)],
    "inner": [(N, (C, C), 0), (N, (M, M), 1), (N, (N, N), _ODD)],
}
_OPTIONS: dict[str, list[Option]] = {
    "div": [(N, (N, N), 0), (C, (C, N), 0.3), (R, (R, N), 0.3), (M, (M, N), 1.5)],
    "if": [(each, (N, each, each), 0) for each in RANKS],
    "Var": [(N, (N,), 0), (M, (C,), 1)],
    "Cov": [(N, (N, N), 0), (M, (C, C), 1)],
    "mean_under": [(each, (N, each), 0) for each in RANKS],
    "deriv": [*((each, (N, N, each), 0) for each in RANKS), (C, (C, C, N), 0), (M, (M, M, N), 0), (M, (C, C, C), 1)],
    "grad": [(N, (N, N, N), 2), (C, (C, C, N), 0), (M, (M, M, N), 0), (M, (C, C, C), 0)],
}
_LINEAR = frozenset(
    {"transpose", "det", "trace", "norm", "frobenius", "inner", "capital_bars", "weighted_norm", "list"}
)


class Belief(NamedTuple):
    rank: Rank
    weight: float  # what each occurrence with another rank costs


@dataclass(slots=True)
class Ranked:
    """A node with the cheapest ranks of its args for each rank of its own. `rank` is the one that was chosen."""

    node: Node
    args: list[Ranked]
    best: dict[Rank, tuple[float, tuple[Rank, ...]]]
    rank: Rank = N

    def choose(self, rank: Rank, chosen: list[Ranked]) -> None:
        self.rank = rank
        if self.node.op == "symbol" and self.node.sort == "real":
            chosen.append(self)
        for arg, each in zip(self.args, self.best[rank][1], strict=True):
            arg.choose(each, chosen)


def _cost(ranked: Ranked, rank: Rank) -> float:
    return ranked.best[rank][0] if rank in ranked.best else inf


def is_linear(node: Node, symbols: Symbols) -> bool:
    """Whether the notation of this one node speaks of vectors or matrices."""
    if node.op == "symbol":
        return symbols.look(node).prefers not in (None, N)
    if node.op == "everything":
        return bool(node.name)
    return node.op in ("table", "zero", "ones", "grad") or (node.op == "call" and node.name in _LINEAR)


@dataclass
class Ranking:
    symbols: Symbols
    beliefs: Mapping[Key, Belief]
    slots: Mapping[Slot, Rank]

    def solve(self, tree: Node, pinned: Mapping[Key, Rank]) -> tuple[Ranked, list[Ranked]]:
        """The ranked tree and its symbols. Each has one rank throughout. Raises Unread if there is no way."""
        pins = dict(pinned)
        _, root, chosen = self._cheapest(tree, pins)
        while root:
            ranks: dict[Key, Rank] = {}
            torn = (each.node for each in chosen if ranks.setdefault(key_of(each.node), each.rank) != each.rank)
            if (symbol := next(torn, None)) is None:
                return root, chosen
            trials = {each: self._cheapest(tree, pins | {key_of(symbol): each}) for each in (M, C, R, N)}
            pins[key_of(symbol)] = winner = min(trials, key=lambda each: trials[each][0])
            _, root, chosen = trials[winner]
        raise Unread("its numbers, vectors and matrices do not fit together")

    def _cheapest(self, tree: Node, pins: Mapping[Key, Rank]) -> tuple[float, Ranked | None, list[Ranked]]:
        root, chosen = self._ranked(tree, pins), list[Ranked]()
        if not root.best:
            return inf, None, chosen
        root.choose(min(root.best, key=lambda each: root.best[each][0]), chosen)
        return root.best[root.rank][0], root, chosen

    def _ranked(self, node: Node, pins: Mapping[Key, Rank]) -> Ranked:
        args = [self._ranked(arg, pins) for arg in node.args]
        best: dict[Rank, tuple[float, tuple[Rank, ...]]] = {}
        if all(arg.best for arg in args):
            for rank, ranks, cost in self._options(node, args, pins):
                for arg, each in zip(args, ranks, strict=True):
                    cost += _cost(arg, each)
                if cost < (best[rank][0] if rank in best else inf):
                    best[rank] = cost, ranks
        return Ranked(node, args, best)

    def _options(self, node: Node, args: list[Ranked], pins: Mapping[Key, Rank]) -> Iterable[Option]:
        numbers = (N,) * len(args)
        match node.op:
            case "symbol":
                ranks = tuple(self._argument(node, place, arg) for place, arg in enumerate(args))
                costs, pin = self._costs(node, ranks == (M,)), pins.get(key_of(node)) if node.sort == "real" else None
                return [(rank, ranks, costs.get(rank, _ODD)) for rank in ((pin,) if pin else costs)]
            case "number" if node.name == "0":
                return [(each, (), 0) for each in RANKS]
            case "zero" | "ones":
                return [(C, (), len(node.shape) == 2), (M, (), len(node.shape) != 2), (N, (), _ODD)]
            case "add" | "neg":
                mixed = tuple(M if M in arg.best and _cost(arg, M) <= _cost(arg, N) + 1 else N for arg in args)
                shifted: list[Option] = [(M, mixed, mixed.count(N))] if M in mixed else []  # as in `A + \lambda`
                return [*((each, (each,) * len(args), 0) for each in RANKS), *shifted]
            case "mul":
                return self._products(args, has_dot=node.name == "cdot")
            case "pow":
                options: list[Option] = [(N, numbers, 0), (M, (M, N), 0 if node.args[1] == MINUS_ONE else 1.5)]
                is_t = (node.args[1].op, node.args[1].name) == ("symbol", "T")
                return [(R, (C, N), 0), (C, (R, N), 0), (M, (M, N), 0), *options] if is_t else options
            case "relation" if node.name in ("=", "!="):
                return [(N, (each, each), 2 * (each == R)) for each in RANKS]
            case "relation" if node.name == "in" and node.args[1].op in ("symbol", "everything"):
                return [(N, (self._free(args[0]), N), 0)]
            case "E":
                return [(each, (each, *map(self._free, args[1:])), 0) for each in RANKS]
            case "sum" | "prod" | "integral" | "mean" | "lim" | "sup" | "inf":
                variable = self._free(args[0]) if node.args[1].op in ("symbol", "everything") else N
                variable = (
                    {"vectors": C, "matrices": M}.get(node.args[1].name, variable)
                    if node.args[1].op == "everything"
                    else variable
                )
                point = variable if node.op == "lim" else N
                bodies = (N,) if node.op in ("sup", "inf") else (N, M) if node.op == "prod" else RANKS
                return [(each, (variable, point, each), 0) for each in bodies]
            case "table":
                entries = tuple(map(self._free, args))
                is_column, is_row = (
                    node.name == "1" and {*entries} <= {N, C},
                    node.name == str(len(args)) and {*entries} <= {N, R},
                )
                return [
                    (N if len(args) == 1 and entries == (N,) else C if is_column else R if is_row else M, entries, 0)
                ]
            case "call" if node.name in _CALLS:
                return [(rank, (*ranks, *numbers[len(ranks) :]), cost) for rank, ranks, cost in _CALLS[node.name]]
        return _OPTIONS.get(node.op) or [(N, numbers, 0)]

    def _argument(self, symbol: Node, place: int, arg: Ranked) -> Rank:
        if place < self.symbols.look(symbol).indices and N in arg.best:
            return N
        return self._free(arg, self.slots.get((*key_of(symbol), place), M if symbol.name in ("kron", "vec") else None))

    def _free(self, arg: Ranked, usual: Rank | None = None) -> Rank:
        return min(arg.best, key=lambda each: arg.best[each][0] + (1.2 if usual and each != usual else 0))

    def _costs(self, symbol: Node, of_matrix: bool) -> dict[Rank, float]:
        if symbol.sort != "real":
            return {N: 0}
        look = self.symbols.look(symbol)
        is_letter = bool(look.letter) and not look.of_laws and look.font != "rm"
        costs: dict[Rank, float]
        costs = {N: 0, C: 2.5, M: 1} if look.is_capital else {N: 0, C: 1, M: 5} if is_letter else {N: 0, C: 2, M: 2.2}
        costs |= {M: 1} if of_matrix else {}
        costs[R] = costs[C] + 1.5
        belief = self.beliefs.get(key_of(symbol))
        if belief is None and look.prefers:
            belief = Belief(look.prefers, 1.5)
        if look.prefers not in (None, N) and (not look.letter or look.of_laws):
            del costs[N]  # a Kronecker product, or `vec(A)`
        return {
            rank: 0 if belief and rank == belief.rank else cost + (belief.weight if belief else 0)
            for rank, cost in costs.items()
        }

    def _products(self, args: list[Ranked], has_dot: bool) -> list[Option]:
        cores = [
            arg.node.args[0] if arg.node.op == "pow" and arg.node.args[1] == MINUS_ONE else arg.node for arg in args
        ]
        capitals = [core.op == "symbol" and self.symbols.look(core).is_capital for core in cores]
        capitals = [each or self._is_function_of_matrix(arg) for each, arg in zip(capitals, args, strict=True)]
        paths: dict[Rank, tuple[float, float, tuple[Rank, ...]]] = {N: (0, 0, ())}  # cost in all, its own, the ranks
        for arg, is_capital in zip(args, capitals, strict=True):
            longer: dict[Rank, tuple[float, float, tuple[Rank, ...]]] = {}
            for before, (total, own, ranks) in paths.items():
                for rank, (cost, _) in arg.best.items():
                    odd = 0.0
                    if rank == N:  # numbers are mostly written first
                        odd = _CAPITAL_AS_NUMBER if is_capital else _LATE_NUMBER[before]
                    after = times(before, rank)
                    if has_dot and before == rank == C:
                        after, odd = N, 0.5
                    if after and (after not in longer or total + cost + odd < longer[after][0]):
                        longer[after] = total + cost + odd, own + odd, (*ranks, rank)
            paths = longer
        # Among matrices, `AB` must not commute for want of evidence about A and B.
        neighbours = any(first and second for first, second in itertools.pairwise(capitals))
        numbers: Option = N, (N,) * len(args), _CAPITAL_AS_NUMBER if neighbours else 0
        return [numbers, *((rank, ranks, own) for rank, (_, own, ranks) in paths.items())]

    def _is_function_of_matrix(self, ranked: Ranked) -> bool:
        is_function = ranked.node.op == "symbol" and len(ranked.args) == 1 and self._free(ranked.args[0]) == M
        return is_function and self.symbols.look(ranked.node).letter not in ("p", "q", "P")
