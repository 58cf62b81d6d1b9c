"""Keeps a symbol under a sum, a mean or a derivative when it depends on the variable without showing it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from verifier.documents.notation.symbols import Key, Symbols, key_of
from verifier.documents.notation.tree import BINDERS, INFINITY, Node, free_symbols, free_variables, limited, substitute

Sources = Mapping[Key, set[Key]]

_NOISE = ("epsilon", "varepsilon")
_ENDLESS = (INFINITY, Node("neg", (INFINITY,)))


def sources_of(symbols: Symbols, trees: Iterable[Node], *, only_lasting: bool = False) -> Sources:
    """What each symbol's definitions are made of. A lasting one holds in every section, as its symbol has no other."""
    equations = {
        tree.args for tree in trees if (tree.op, tree.name) == ("relation", "=") and tree.args[0].op == "symbol"
    }
    counts = Counter(key_of(left) for left, _ in equations)
    sources: defaultdict[Key, set[Key]] = defaultdict(set)
    for left, right in equations:
        key, parts = key_of(left), {key_of(each) for each in free_symbols(right)}
        # `y = X \beta + \varepsilon` is a model of data, which stay as they are when the parameters vary.
        is_model = right.op == "add" and any(symbols.look(each).letter in _NOISE for each in right.args)
        is_solution = right.op == "symbol" and not right.args
        if not (is_model or is_solution or key in parts or (only_lasting and counts[key] > 1)):
            sources[key] |= parts - {(name, 0) for name in free_variables(left)}
    return sources


class Dependence:
    def __init__(self, symbols: Symbols, trees: Sequence[Node], lasting: Sources, functions: Collection[Key]) -> None:
        self._symbols, self._functions = symbols, functions
        self._sources = sources_of(symbols, trees), lasting
        self._inherited: defaultdict[Key, set[str]] = defaultdict(set)  # from `dy/dx`
        derivatives = [node for tree in trees for node in tree.walk() if node.op in ("deriv", "grad")]
        for variable, _, body in (node.args for node in derivatives):
            if body.op == "symbol" and variable.name not in free_variables(body):
                self._inherited[key_of(body)].add(variable.name)
        self._parameters = {key_of(node.args[1]) for node in derivatives}  # each varies while the others stay

    def _depends(self, symbol: Node, variable: Node) -> bool:
        key, name = key_of(symbol), variable.name
        if name in self._symbols.look(symbol).mentions:
            return True
        if name in free_variables(symbol) or name in self._inherited.get(key, ()):
            return name not in free_variables(symbol)
        # If the variable is itself defined from the symbol, the equations are a change of variables.
        return key != (name, 0) and (name, 0) in self._reach(key) and key not in self._reach((name, 0))

    def _reach(self, key: Key) -> set[Key]:
        seen, waiting = {key}, [key]
        while waiting:
            last = waiting.pop()
            found = () if last in self._parameters else (each.get(last, ()) for each in self._sources)
            fresh = set[Key]().union(*found) - seen
            seen |= fresh
            waiting += fresh
        return seen

    def shown(self, tree: Node) -> Node:
        """The formula with each such symbol applied to the variables that it hides."""
        binders = [node for node in tree.walk() if node.op in BINDERS]
        if not binders:
            return tree
        hidden: defaultdict[Key, dict[str, Node]] = defaultdict(dict)
        for node in binders:
            for symbol in self._hiding(node, tree):
                hidden[key_of(symbol)][node.args[0].name] = node.args[0]
        return _evaluated(self._applied(tree, hidden, frozenset()))

    def _hiding(self, binder: Node, tree: Node) -> list[Node]:
        variable, _, body = binder.args
        inside = [each for each in free_symbols(body) if key_of(each) != key_of(variable)]
        found = [each for each in inside if self._depends(each, variable)]
        if binder.op in ("deriv", "grad", "integral"):
            found += filter(self._is_bare_function, inside)
        if binder.op == "lim" and variable.sort == "nat":  # an average depends on the size of the sample
            found += [
                each for each in inside if {"hat", "bar"} & set(self._symbols.look(each).accents) and not each.args
            ]
        if binder.op == "mean":  # an estimate depends on the sample
            found += [
                each
                for each in inside
                if "hat" in self._symbols.look(each).accents and variable.name not in free_variables(each)
            ]
        if found or variable.name in free_variables(body):
            return found
        if binder.op in ("mean", "integral"):  # as in `\\int f d\\mu`: what is never seen outside may vary
            outside = set(map(key_of, _outside(tree, variable)))
            likely = [each for each in inside if self._may_be_function(each) or each == body]
            return [each for each in likely if each.sort == "real" and key_of(each) not in outside]
        return [each for each in inside if each.sort == "real"] if binder.op in ("deriv", "grad") else []

    def _is_bare_function(self, symbol: Node) -> bool:
        look = self._symbols.look(symbol)
        is_usual = look.letter in ("f", "g") or "dot" in look.accents or (look.letter == "y" and "'" in symbol.tex)
        return (
            len(symbol.args) == look.indices
            and symbol.sort == "real"
            and (is_usual or key_of(symbol) in self._functions)
        )

    def _may_be_function(self, symbol: Node) -> bool:
        letter = self._symbols.look(symbol).letter
        return not symbol.shape and (
            letter[:1].isupper() or letter in ("f", "g", "h", "u", "phi", "varphi", "psi", "ell")
        )

    def _applied(self, node: Node, hidden: dict[Key, dict[str, Node]], bound: frozenset[str]) -> Node:
        if node.op in BINDERS:
            variable, domain, body = node.args
            domain = domain if domain == variable else self._applied(domain, hidden, bound)
            return node.with_args(variable, domain, self._applied(body, hidden, bound | {variable.name}))
        node = node.with_args(*(self._applied(arg, hidden, bound) for arg in node.args))
        if node.op != "symbol" or key_of(node) not in hidden or (not node.args and node.name in bound):
            return node
        extra = tuple(replace(variable, span=node.span) for _, variable in sorted(hidden[key_of(node)].items()))
        identity, look = (key_of(node), tuple(each.name for each in extra)), self._symbols.look(node)
        applied = self._symbols.symbol(identity, node.name, (*node.args, *extra), look, node.tex, node.span)
        return replace(node, name=applied.name, args=applied.args)


def _outside(node: Node, variable: Node) -> Iterator[Node]:
    """The symbols that are not in the scope of any binder of the variable."""
    if node.op == "symbol":
        yield node
    for arg in node.args[1:2] if node.op in BINDERS and node.args[0].name == variable.name else node.args:
        yield from _outside(arg, variable)


def _evaluated(node: Node) -> Node:
    """Puts in the ends of `[F]_a^b`; an infinite one stays a limit."""
    node = node.with_args(*map(_evaluated, node.args))
    if (node.op, node.name) != ("lim", "at"):
        return node
    variable, point, body = node.args
    return replace(node, name="") if point in _ENDLESS else limited(substitute(body, {variable.name: point}))
