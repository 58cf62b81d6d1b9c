"""Keeps a symbol under a sum, a mean or a derivative when it depends on the variable without showing it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import BINDERS, INFINITY, Node, free_symbols, free_variables, substitute

_NOISE = ("epsilon", "varepsilon")
_ENDLESS = (INFINITY, Node("neg", (INFINITY,)))


class Dependence:
    def __init__(self, symbols: Symbols, trees: Sequence[Node]) -> None:
        self._symbols = symbols
        self._sources: defaultdict[Key, set[Key]] = defaultdict(set)  # what each symbol's definitions are made of
        self._defined: defaultdict[Key, set[str]] = defaultdict(set)  # and the variables that they leave free
        self._derived: defaultdict[Key, set[str]] = defaultdict(set)  # from `dy/dx`
        for tree in trees:
            if tree.op == "relation" and tree.name == "=" and tree.args[0].op == "symbol":
                self._note_definition(*tree.args)
            for node in tree.walk():
                variable, _, body = node.args if node.op in ("deriv", "grad") else (node, node, Node(""))
                if body.op == "symbol" and variable.name not in free_variables(body):
                    self._derived[key_of(body)].add(variable.name)

    def _note_definition(self, left: Node, right: Node) -> None:
        parts = list(free_symbols(right))
        if any(self._symbols.look(each).letter in _NOISE for each in right.args if right.op == "add"):
            return  # `y = X \beta + \varepsilon` is a model of data, which stay as they are when the parameters vary
        shown = free_variables(left) | self._symbols.look(left).mentions
        if any(key_of(each) == key_of(left) for each in parts) or (right.op == "symbol" and not right.args):
            return  # a recursion, or the solution of an equation
        self._defined[key_of(left)] |= free_variables(right) - shown
        self._sources[key_of(left)] |= {key_of(each) for each in parts if each.args or each.name not in shown}

    def _depends(self, symbol: Node, name: str) -> bool:
        key = key_of(symbol)
        if name in self._symbols.look(symbol).mentions or name in self._derived.get(key, ()):
            return True
        if (name, 0) in self._reach((name, 0), key):  # the variable is itself defined from the symbol
            return False
        return any(name in self._defined.get(each, ()) for each in self._reach(key))

    def _reach(self, key: Key, through: Key | None = None) -> set[Key]:
        seen, waiting = {key}, [key]
        while waiting:
            fresh = self._sources.get(waiting.pop(), set()) - seen
            seen |= fresh
            waiting += fresh
        return seen if through is None or through in seen else set()

    def shown(self, tree: Node) -> Node:
        """The formula with each such symbol applied to the variables that it hides."""
        hidden: defaultdict[Key, dict[str, Node]] = defaultdict(dict)
        binders = [node for node in tree.walk() if node.op in BINDERS]
        if not binders:
            return tree
        variables = {node.args[0].name for node in binders}
        for node in binders:
            variable, _, body = node.args
            inside = [each for each in free_symbols(body) if variable.name not in free_variables(each)]
            inside = [
                each for each in inside if each.args or each.name not in variables or each.name in self._all_derived()
            ]
            found = [each for each in inside if self._depends(each, variable.name)]
            if not found and node.op in ("deriv", "grad", "mean") and variable.name not in free_variables(body):
                found = [each for each in inside if node.op != "mean" and each.sort == "real"]
            for symbol in found:
                hidden[key_of(symbol)][variable.name] = variable
        return _evaluated(self._applied(tree, hidden, frozenset()))

    def _all_derived(self) -> Collection[str]:
        return {name for name, count in self._derived if not count}

    def _applied(self, node: Node, hidden: dict[Key, dict[str, Node]], bound: frozenset[str]) -> Node:
        if node.op in BINDERS:
            variable, domain, body = node.args
            inside = self._applied(body, hidden, bound | {variable.name})
            return node.with_args(
                variable, domain if domain == variable else self._applied(domain, hidden, bound), inside
            )
        node = node.with_args(*(self._applied(arg, hidden, bound) for arg in node.args))
        if node.op != "symbol" or key_of(node) not in hidden or (not node.args and node.name in bound):
            return node
        extra = tuple(replace(variable, span=node.span) for _, variable in sorted(hidden[key_of(node)].items()))
        identity = key_of(node), tuple(each.name for each in extra)
        lifted = self._symbols.symbol(
            identity, node.name, (*node.args, *extra), self._symbols.look(node), node.tex, node.span
        )
        return replace(node, name=lifted.name, args=lifted.args)


def _evaluated(node: Node) -> Node:
    """Puts in the ends of `[F]_a^b`; an infinite one stays a limit."""
    node = node.with_args(*map(_evaluated, node.args))
    if (node.op, node.name) != ("lim", "at"):
        return node
    variable, point, body = node.args
    return replace(node, name="") if point in _ENDLESS else substitute(body, {variable.name: point})
