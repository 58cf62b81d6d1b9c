"""Decides which symbols are random. A symbol under a mean is, unless the document treats it as a constant."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from verifier.documents.notation.symbols import Key, Look, Symbols, key_of
from verifier.documents.notation.tree import BINDERS, Node, Unread, free_symbols, free_variables

MEANS = frozenset({"E", "Var", "Cov", "Pr", "mean_under"})
_USUALLY_RANDOM = frozenset(["S", "U", "V", "W", "X", "Y", "Z", "xi", "epsilon", "varepsilon"])


class Chance:
    def __init__(
        self,
        symbols: Symbols,
        trees: Sequence[Node],
        declared: Collection[Key],
        constants: Collection[Key],
        parameters: Collection[Key],
        is_matrix: Callable[[Node], bool],
    ) -> None:
        self._symbols, self._constants = symbols, constants
        self._random = set(declared) - set(constants)
        self._letters: set[str] = set()
        means = [(tree, found) for tree in trees if (found := list(_means(tree, frozenset())))]
        self._matters = bool(means)
        self._drawn = {node.args[0].name for tree in trees for node in tree.walk() if node.op == "mean"}
        if not means:
            return
        outside = {key_of(symbol) for tree, _ in means for symbol in self._values(tree)} | set(parameters)
        bodies = [(body, bound) for _, found in means for node, bound in found for body in _bodies(node)]
        candidates = [(list(self._values(body, bound)), body) for body, bound in bodies]
        for symbol in (symbol for values, _ in candidates for symbol in values):
            look = symbols.look(symbol)
            if (
                look.letter in _USUALLY_RANDOM and (look.is_capital or look.indices) and not is_matrix(symbol)
            ) or "hat" in look.accents:
                self._add(symbol)
        for node, bound in (each for _, found in means for each in found if _is_given_value(each[0])):
            for symbol in self._values(node.args[-1], bound):
                self._add(symbol)
        for values, _ in candidates:
            # Where capitals are random, small letters are their values.
            has_capital = any(self.is_random(each) and symbols.look(each).is_capital for each in values)
            for symbol in values:
                if key_of(symbol) not in outside and (symbols.look(symbol).is_capital or not has_capital):
                    self._add(symbol)
        self._spread(trees)
        for values, body in sorted(candidates, key=lambda each: len(each[0])):
            if not any(map(self.is_random, values)):  # something must be
                functions = [each for each in free_symbols(body) if len(each.args) > symbols.look(each).indices]
                processes = [each for each in functions if symbols.look(each).letter[:1].isupper()]
                for symbol in (processes if all(map(self._is_time, values)) else None) or values or functions:
                    if key_of(symbol) not in parameters:
                        self._add(symbol)
        self._spread(trees)

    def _is_time(self, symbol: Node) -> bool:
        return self._symbols.look(symbol).letter in ("s", "t", "i", "j", "k", "n", "A", "B")

    def _add(self, symbol: Node) -> None:
        if key_of(symbol) not in self._constants:
            self._random.add(key_of(symbol))

    def is_random(self, symbol: Node) -> bool:
        return key_of(symbol) in self._random or symbol.sort == "event" or symbol.random

    def _values(self, node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
        """The symbols outside all means that could be random: not functions, indices or ranges."""
        if node.op in BINDERS:
            yield from self._values(node.args[2], bound | {node.args[0].name})
        elif node.op == "symbol":
            look = self._symbols.look(node)
            if len(node.args) == look.indices and (node.args or node.name not in bound):
                yield node
            for arg in node.args[look.indices :]:
                yield from self._values(arg, bound)
        elif node.op not in MEANS:
            for arg in node.args:
                yield from self._values(arg, bound)

    def _spread(self, trees: Sequence[Node]) -> None:
        """What an equation defines from random values is random, and so is the average of some."""
        equations = [tree.args for tree in trees if tree.name == "=" and tree.args[0].op == "symbol"]
        defined = [(left, list(self._values(self._absorbed(right)))) for left, right in equations]
        defined = [(left, values) for left, values in defined if len(left.args) == self._symbols.look(left).indices]
        count = -1
        while count != len(self._random):
            count = len(self._random)
            for left, values in defined:
                if any(map(self.is_random, values)):
                    self._add(left)
        everyone = {key_of(node): node for tree in trees for node in tree.walk() if node.op == "symbol"}
        looks = [(node, self._symbols.look(node)) for node in everyone.values()]
        self._letters = {look.letter for node, look in looks if self.is_random(node)} - {""}
        for node, look in looks:
            is_value = len(node.args) == look.indices and node.sort == "real"
            if is_value and look.letter in self._letters and (look.indices or "bar" in look.accents):
                self._add(node)

    def marked(self, tree: Node) -> Node:
        """The formula with its random symbols marked, and each mean under a named law given its variables."""
        if not self._matters and all(node.op not in MEANS for node in tree.walk()):
            return tree
        return self._marked(self._absorbed(tree), frozenset())

    def _marked(self, node: Node, bound: frozenset[str]) -> Node:
        if node.op == "mean_under":
            return self._marked(self._mean_over_variables(node, bound), bound)
        if node.op in BINDERS:
            variable, domain, body = node.args
            body = self._marked(body, bound | {variable.name})
            for inner in (each for each in body.walk() if node.op == "mean" and each.op in MEANS):
                if variable.name in free_variables(inner) and not any(each.random for each in inner.walk()):
                    raise Unread(f"a mean inside the one over `{variable.tex}` does not say what it averages")
            return node.with_args(variable, self._marked(domain, bound), body)
        marked = node.with_args(*(self._marked(arg, bound) for arg in node.args))
        if _is_given_value(node) and not any(each.random for each in self._values(marked.args[1])):
            raise Unread("a mean is conditioned on something that is not random")
        if node.op != "symbol" or (not node.args and node.name in bound):
            return marked
        look = self._symbols.look(node)
        hides_random = (look.is_strange or "..." in look.mentions) and look.mentions & self._letters
        return replace(marked, random=True) if self.is_random(node) or (hides_random and not look.of_laws) else marked

    def _mean_over_variables(self, node: Node, bound: frozenset[str]) -> Node:
        law, body = node.args
        free = list(free_symbols(body, bound))
        random = [each for each in free if each.name in self._drawn] or list(filter(self.is_random, free))
        if node.name or any(each.args for each in random) or any(each.op in MEANS for each in body.walk()):
            # Averaging over some of what is random is conditioning on the rest.
            rest = self._symbols.symbol(
                ("given", law.name), f"given {law.name}", (), self._symbols.look(law), law.tex, law.span
            )
            self._add(rest)
            return Node("E", (body, rest), span=node.span)
        variables = sorted(set(random), key=lambda each: each.name)
        for place, variable in reversed(list(enumerate(variables))):
            identity = law.name, tuple(each.name for each in variables[: place + 1])
            look = self._symbols.look(law)
            named = self._symbols.symbol(
                identity, f"law of {variable.name}", tuple(variables[:place]), look, law.tex, law.span
            )
            body = Node("mean", (variable, replace(named, sort="law"), body), span=node.span)
        return body

    def _absorbed(self, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        """Makes `H(X)` a constant, as it depends on the law of X and not on its value."""
        if node.op in MEANS or not node.args or not self._matters:
            return node
        bound |= {node.args[0].name} if node.op in BINDERS else set()
        node = node.with_args(*(self._absorbed(arg, bound) for arg in node.args))
        look = self._symbols.look(node) if node.op == "symbol" else Look()
        if not look.of_laws:
            return node
        laws = tuple(arg if any(map(self._is_variable, free_symbols(arg, bound))) else None for arg in node.args)
        if not any(laws):
            return node
        inside = dict.fromkeys(each for arg in laws if arg for each in free_symbols(arg))
        names = [each.name for each in inside if self._is_variable(each)]
        args = [arg for arg, law in zip(node.args, laws, strict=True) if law is None]
        args += [each for each in inside if not each.args and (each.name in bound or not self.is_random(each))]
        wish = " ".join([node.name, *(name for name in names if name not in node.name.split("_"))])
        tex = f"{node.tex}({', '.join(each.tex for each in inside if self._is_variable(each))})"
        absorbed = self._symbols.symbol((node.name, laws), wish, tuple(args), replace(look, indices=-1), tex, node.span)
        return replace(absorbed, shape=node.shape)

    def _is_variable(self, symbol: Node) -> bool:
        """A small letter, as in `p(x)`, stands for a value."""
        look = self._symbols.look(symbol)
        return self.is_random(symbol) and (look.is_capital or "hat" in look.accents)


def _means(node: Node, bound: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    """Each mean over the unnamed space, with the variables that are bound around it."""
    if node.op in MEANS:
        yield node, bound
    for arg in node.args:
        yield from _means(arg, bound | {node.args[0].name} if node.op in BINDERS else bound)


def _is_given_value(node: Node) -> bool:
    return node.op == "E" and len(node.args) == 2 and node.args[1].op not in ("relation", "and", "or", "not")


def _bodies(mean: Node) -> tuple[Node, ...]:
    return mean.args[1:] if mean.op == "mean_under" else mean.args
