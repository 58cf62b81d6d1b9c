"""Settles which symbols of a section are vectors and matrices, and rewrites a formula to match."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.documents.notation.explicit import Tables, by_entries, entries_of
from verifier.documents.notation.ranks import MINUS_ONE, Belief, C, M, N, R, Ranked, Ranking, Slot, is_linear
from verifier.documents.notation.statement import statement
from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import Node, Rank, Shape, Unread, call, joined, number, times

_ROUNDS = 4
_DECLARED, _USED, _ELSEWHERE = 4.0, 3.0, 1.3
_OF_NUMBERS = {("call", "bars"): "abs", ("mul", "cdot"): ""}
_SIZES = {N: 0, C: 1, R: 1, M: 2}


class Shapes:
    """What one section shows, over what earlier ones did."""

    def __init__(
        self,
        symbols: Symbols,
        trees: Sequence[Node],
        declared: Mapping[Key, Shape],
        earlier: "Shapes | None",
        speaks_of_matrices: bool,
    ) -> None:
        self._symbols, self._speaks_of_matrices = symbols, speaks_of_matrices
        self._sizes: dict[Key, Shape] = {**(earlier._sizes if earlier else {}), **declared}
        self._beliefs: dict[Key, Belief] = {}
        self._earlier_slots: dict[Slot, Rank] = earlier._slots if earlier else {}
        self._slots: dict[Slot, Rank] = dict(self._earlier_slots)
        self._ranking = Ranking(symbols, self._beliefs, self._slots)
        given = {key: Belief(belief.rank, _ELSEWHERE) for key, belief in earlier._beliefs.items()} if earlier else {}
        stated = {key: Belief((N, C, M)[len(shape)], _DECLARED) for key, shape in declared.items()}
        self._beliefs.update(given | stated)
        self._learn(trees, given, stated)
        self._entries = {name: each for name, each in entries_of(trees).items() if self.rank_of(each[0]) == N}
        self._measure(trees)

    def rank_of(self, symbol: Node) -> Rank:
        belief = self._beliefs.get(key_of(symbol))
        return belief.rank if belief else N

    def _learn(self, trees: Sequence[Node], given: dict[Key, Belief], stated: dict[Key, Belief]) -> None:
        """Lets each formula vote on its symbols, until the votes change nothing."""
        found = [{key_of(node): node for node in tree.walk() if node.op == "symbol"} for tree in trees]
        marked = [any(is_linear(node, self._symbols) for node in tree.walk()) for tree in trees]
        everyone = {key: node for each in found for key, node in each.items()}
        ballots: dict[int, tuple[object, list[Ranked]]] = {}
        for _ in range(_ROUNDS):
            for place, tree in enumerate(trees):
                state = (
                    [self._beliefs.get(key) for key in found[place]],
                    [self._slots.get((*key, 0)) for key in found[place]],
                )
                if (marked[place] or any(state[0]) or any(state[1])) and ballots.get(place, (None,))[0] != state:
                    ballots[place] = state, []
                    with suppress(Unread):
                        ballots[place] = state, self._ranking.solve(tree, {})[1]
            used = self._elected([symbols for _, symbols in ballots.values()])
            families = {
                self._symbols.look(everyone[key]).letter
                for key, belief in (used | stated).items()
                if belief.rank == M and key in everyone
            }
            kin = {
                key: Belief(M, _ELSEWHERE)
                for key, node in everyone.items()
                if (look := self._symbols.look(node)).is_capital and look.letter in families and not node.args
            }
            beliefs = given | kin | used | stated
            if beliefs == self._beliefs:
                break
            self._beliefs.clear()
            self._beliefs.update(beliefs)

    def _elected(self, ballots: list[list[Ranked]]) -> dict[Key, Belief]:
        self._slots.clear()
        self._slots.update(self._earlier_slots)
        votes: defaultdict[Key, Counter[Rank]] = defaultdict(Counter)
        for symbols in ballots:
            for key, rank in {key_of(each.node): each.rank for each in symbols}.items():
                if rank != N or key in self._beliefs:  # a number counts only where it had to be one
                    votes[key][rank] += 1
            for each in symbols:
                key, look = key_of(each.node), self._symbols.look(each.node)
                if look.letter and not look.of_laws:
                    self._slots |= {(*key, place): C for place, arg in enumerate(each.args) if arg.rank == C}
        winners = {key: max(tally, key=lambda rank: (tally[rank], rank != N)) for key, tally in votes.items()}
        return {key: Belief(rank, _USED if rank != N else 0.0) for key, rank in winners.items()}

    def resolved(self, tree: Node, pinned: Mapping[Key, Rank]) -> Node:
        """The formula with a shape on each symbol, and with `|A|`, `A^{-1}` and the like read to match."""
        plain = not pinned and not any(
            is_linear(node, self._symbols)
            or (node.op == "symbol" and (self.rank_of(node) != N or (*key_of(node), 0) in self._slots))
            for node in tree.walk()
        )
        has_matrices = self._speaks_of_matrices or any(belief.rank == M for belief in self._beliefs.values())
        if plain and not has_matrices:
            return _of_numbers(tree)
        tree = self._rewritten(self._ranking.solve(tree, pinned)[0])
        if any(node.op == "table" for node in tree.walk()):
            tree = Tables(self._symbols).worked_out(tree)
        return by_entries(tree, self._entries) if self._entries else tree

    def _measure(self, trees: Sequence[Node]) -> None:
        """Passes named sizes on to the symbols that must share them."""
        names = {node.name for tree in trees for node in tree.walk() if node.op == "call"}
        if not self._sizes or not names & {"bars", "capital_bars", "det", "trace"}:
            return
        for tree in (
            tree for tree in trees if any(node.op == "symbol" and self.rank_of(node) != N for node in tree.walk())
        ):
            with suppress(Unread):
                written = statement([self.resolved(tree, {})])
                for key, types in written.shapes.items():
                    known = self._sizes.get(key, ("",) * len(types))
                    if types and len(known) == len(types):
                        self._sizes[key] = tuple(
                            old or written.sizes.get(new, "") for old, new in zip(known, types, strict=True)
                        )

    def _rewritten(self, ranked: Ranked) -> Node:
        node, rank = ranked.node.with_args(*map(self._rewritten, ranked.args)), ranked.rank
        first = ranked.args[0].rank if ranked.args else N
        match node.op:
            case "symbol":
                return _oriented(self._symbol(node, rank), rank)
            case "number" | "zero" | "ones" if rank != N:
                sizes = node.shape if len(node.shape) == _SIZES[rank] else ("",) * _SIZES[rank]
                return _oriented(replace(node, op="ones" if node.op == "ones" else "zero", name="", shape=sizes), rank)
            case "zero" | "ones":
                return replace(number(int(node.op == "ones")), span=node.span)
            case "mul":
                believed = [arg for arg in ranked.args if self._is_known_linear(arg.node)]
                if len(believed) > 1 and any(arg.rank == N for arg in believed):
                    raise Unread(f"`{believed[0].node.tex}` and `{believed[1].node.tex}` cannot be multiplied")
                return _product(node, [arg.rank for arg in ranked.args])
            case "add" if rank == M:
                unit = Node("identity", shape=("", ""), span=node.span)
                terms = zip(node.args, ranked.args, strict=True)
                return node.with_args(
                    *(term if each.rank == M else Node("mul", (term, unit), span=term.span) for term, each in terms)
                )
            case "pow" if (
                node.args[0].name == "sqrt"
                and ranked.node.args[0].name == "weighted_norm"
                and node.args[1] == number(2)
            ):
                return node.args[0].args[0]
            case "pow" if first != N:
                if (node.args[1].op, node.args[1].name) == ("symbol", "T"):
                    return call("transpose", node.args[0], span=node.span)
                if node.args[1] == MINUS_ONE:
                    return call("inverse", node.args[0], span=node.span)
                is_whole = node.args[1].op == "number" and node.args[1].name.isdigit()
                return node if is_whole else self._unknown("matrix_power", node, M)
            case "call" if node.name == "list":
                return _oriented(node.args[0], rank)
            case "call" if node.name == "weighted_norm":
                if ranked.args[1].rank != M:
                    return self._unknown("norm_in", node, N)
                vector, weight = node.args
                return call(
                    "sqrt", Node("mul", (call("transpose", vector), weight, vector), span=node.span), span=node.span
                )
            case "call":
                return self._call(node, first)
        return node

    def _is_known_linear(self, node: Node) -> bool:
        belief = self._beliefs.get(key_of(node)) if node.op == "symbol" else None
        return belief is not None and belief.rank != N and belief.weight >= _USED

    def _call(self, node: Node, first: Rank) -> Node:
        if node.name in ("bars", "capital_bars"):
            return replace(node, name="abs" if first == N else "det" if first == M else "norm")
        if node.name == "frobenius":
            return replace(node, name="norm")
        if node.name == "norm" and first == M:  # mostly the operator norm
            return self._unknown("matrix_norm", node, N)
        if node.name == node.args[0].name == "transpose" and node.args[0].span == node.args[0].args[0].span:
            return node.args[0].args[0]  # of a symbol that stands for a row
        if first != N:
            return node
        if node.name in ("transpose", "det", "trace"):
            return node.args[0]
        # Of numbers, these are mostly taken in a space of functions or of random values.
        return self._unknown(f"{node.name}_of", node, N) if node.name in ("inner", "norm") else node

    def _unknown(self, name: str, node: Node, rank: Rank) -> Node:
        return replace(self._symbols.unknown(name, node.args, node.span), shape=("",) * _SIZES[rank])

    def _symbol(self, node: Node, rank: Rank) -> Node:
        if rank == N:
            return node
        look = self._symbols.look(node)
        if rank == M and look.letter in ("I", "Id") and not look.accents and len(node.args) <= 1 and not look.of_laws:
            size = (
                node.args[0].name if node.args else node.name.removeprefix(look.letter).removeprefix("_bf").lstrip("_")
            )
            size = size if look.mentions == {size} or (node.args and node.args[0].op == "symbol") else ""
            return Node("identity", shape=(size, size), span=node.span)
        sizes = self._sizes.get(key_of(node), ())
        return replace(node, shape=sizes if len(sizes) == _SIZES[rank] else ("",) * _SIZES[rank])


def _product(node: Node, ranks: list[Rank]) -> Node:
    """Reads a dot between two columns as their inner product."""
    factors: list[Node] = []
    so_far: Rank | None = N
    for factor, rank in zip(node.args, ranks, strict=True):
        if so_far == rank == C:
            factors, so_far = [call("transpose", joined("mul", factors, node.span), span=node.span)], R
        factors.append(factor)
        so_far = so_far and times(so_far, rank)
    return Node("mul", tuple(factors), span=node.span)


def _oriented(node: Node, rank: Rank) -> Node:
    return call("transpose", node, span=node.span) if rank == R else node


def _of_numbers(node: Node) -> Node:
    if not node.args:
        return node
    node = node.with_args(*map(_of_numbers, node.args))
    return replace(node, name=_OF_NUMBERS[node.op, node.name]) if (node.op, node.name) in _OF_NUMBERS else node
