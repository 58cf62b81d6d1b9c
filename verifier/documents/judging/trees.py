"""Building, matching and taking apart readings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from verifier.documents.notation.tree import BINDERS, Node, Unread, call, free_symbols, free_variables, number, rank

ZERO, ONE, EVERYTHING = number(0), number(1), Node("everything")
Binder = tuple[Node, Node]  # a variable and its domain


def relation(left: Node, name: str, right: Node) -> Node:
    return Node("relation", (left, right), name)


def symbols(*nodes: Node, sets: bool = False) -> set[tuple[str, int]]:
    """The free symbols, each by its name and number of arguments."""
    found = (each for node in nodes for each in free_symbols(node))
    return {(each.name, len(each.args)) for each in found if sets or each.sort not in ("set", "law")}


def for_all(binders: Sequence[Binder], claim: Node, *, surely: bool = False) -> Node:
    """Closed under those of the binders whose variables it needs. `surely` asks of a draw only probability 1."""
    for variable, domain in reversed(binders):
        if variable.name not in free_variables(claim):
            continue
        if domain.sort == "law" and surely:
            claim = relation(Node("mean", (variable, domain, call("ind", claim))), "=", ONE)
        else:
            claim = Node("forall", (variable, EVERYTHING if domain.sort == "law" else domain, claim))
    return claim


def inside(node: Node, binders: tuple[Binder, ...]) -> tuple[Binder, ...]:
    """The binders around a binder's body. The variable of a derivative or a limit may be anywhere."""
    return (*binders, (node.args[0], EVERYTHING if node.op in ("deriv", "grad", "lim") else node.args[1]))


def parts(node: Node, binders: tuple[Binder, ...] = ()) -> Iterator[tuple[Node, tuple[Binder, ...]]]:
    """Each part with the binders around it, the innermost first."""
    if node.op in BINDERS:
        yield from parts(node.args[1], binders)
        yield from parts(node.args[2], inside(node, binders))
    else:
        for arg in node.args:
            yield from parts(arg, binders)
    yield node, binders


def is_number(node: Node) -> bool:
    """As opposed to a vector or a matrix."""
    try:
        return rank(node) == "number"
    except Unread:
        return False


def size(node: Node) -> int:
    return 1 + sum(map(size, node.args))


def landmarks(node: Node, found: set[int]) -> int:
    """A digest of the node. Those of its sums, means, calls and applications are added to `found`."""
    digest = hash((node.op, node.name, *[landmarks(arg, found) for arg in node.args]))
    if node.args and node.op not in ("add", "mul", "neg", "div", "pow", "range", "interval"):
        found.add(digest)
    return digest


def head(node: Node) -> tuple[str, str, int]:
    return node.op, node.name, len(node.args)


def matches(pattern: Node, node: Node, blanks: Collection[str], values: dict[str, Node]) -> bool:
    """Whether the two are alike up to the names of bound variables, with `values` for the blanks, which it adds."""
    if pattern.op == "symbol" and not pattern.args and pattern.name in blanks:
        return values.setdefault(pattern.name, node) == node
    if head(pattern) != head(node):
        return False
    if pattern.op not in BINDERS:
        return all(matches(a, b, blanks, values) for a, b in zip(pattern.args, node.args, strict=True))
    own, theirs = pattern.args[0].name, node.args[0]
    if not matches(pattern.args[1], node.args[1], blanks, values):
        return False
    inner = {**values, own: theirs}
    if not matches(pattern.args[2], node.args[2], {*blanks, own}, inner):
        return False
    found = {name: value for name, value in inner.items() if name != own and name not in values}
    values |= found
    return not any(theirs.name in free_variables(value) for value in found.values())


def unplaced(node: Node) -> Node:
    """Without spans, for a tree that is put into another side."""
    return Node(node.op, tuple(map(unplaced, node.args)), node.name, node.sort, node.shape, node.random, tex=node.tex)


def tidied(node: Node) -> Node:
    """Without double negations, and factors or exponents that are 1."""
    node = node.with_args(*map(tidied, node.args))
    if node.op == "neg" and node.args[0].op == "neg":
        return node.args[0].args[0]
    if node.op in ("mul", "pow", "div") and ONE in node.args[node.op != "mul" :]:
        rest = [each for each in node.args if each != ONE] or [ONE]
        return rest[0] if len(rest) == 1 else node.with_args(*rest)
    return node
