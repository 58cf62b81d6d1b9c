"""Decides which symbols are whole numbers: indices, the limits of sums, and the arguments of factorials."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import INFINITY, Node, number

_USUAL_INDICES = frozenset("ijklmnrst")


def counted(node: Node) -> Iterator[Node]:
    """The symbols that are added or multiplied to make a value that has to be whole."""
    if node.op == "symbol":
        yield node
    elif node.op in ("add", "neg", "mul"):
        for arg in node.args:
            yield from counted(arg)


class Counting:
    """For one section, as the `t` of `x_t` may be a fraction in the next."""

    def __init__(self, symbols: Symbols, trees: Sequence[Node], declared: Collection[Key]) -> None:
        self._whole = set(declared)
        fractions: set[Key] = set()
        for node in (node for tree in trees for node in tree.walk()):
            wholes: tuple[Node, ...] = ()
            if node.op == "range" or (node.op == "call" and node.name in ("factorial", "binomial")):
                wholes = node.args
            elif node.op == "symbol":
                indices = node.args[: max(0, symbols.look(node).indices)]
                wholes = tuple(
                    index for index in indices if index.op != "symbol" or index.name.lower() in _USUAL_INDICES
                )
            elif _counts(node):
                wholes = node.args[:1]
            elif _is_continuous(node):
                fractions.add(key_of(node.args[0]))
            self._whole.update(key_of(symbol) for whole in wholes for symbol in counted(whole))
        self._whole -= fractions

    def marked(self, node: Node) -> Node:
        if not self._whole:
            return node
        node = node.with_args(*map(self.marked, node.args))
        is_whole = node.op == "symbol" and node.sort == "real" and not node.shape and key_of(node) in self._whole
        return replace(node, sort="nat") if is_whole else node


def _counts(node: Node) -> bool:
    """Whether the node binds a whole number."""
    if node.op == "lim":
        return node.args[1] == INFINITY and node.args[0].name in ("n", "m", "k", "N")
    return node.op in ("sum", "prod") and node.args[1].op == "range"


def _is_continuous(node: Node) -> bool:
    """Whether the node shows that its first arg takes values between the integers."""
    if node.op == "relation":
        is_member = node.name == "in" and node.args[1].op in ("interval", "everything")
        return is_member or (node.name in ("<", "<=") and node.args[1] == number(1))
    return node.op in ("integral", "deriv", "grad")
