"""`rule` lines, which say when a result is used without being cited."""

from collections.abc import Iterator

from verifier.elaboration.scope import Scope, Value
from verifier.elaboration.templates import declared
from verifier.elaboration.type_expressions import read_type
from verifier.logic.items import Given, Usage
from verifier.logic.terms import Term
from verifier.syntax.errors import did_you_mean
from verifier.syntax.parser import Node
from verifier.syntax.tree import Expr

_WITH_TRIGGERS = ("late", "wide", "deep", "repeat", "quiet", "pointwise", "algebra")
_WITHOUT_TRIGGERS: tuple[str, ...] = ("late", "backward", "rewrite", "structural", "compute", "composed", "symmetry")
_WITHOUT_TRIGGERS += ("linear", "algebra", "equivalent")  # of vectors and matrices


def usage(scope: Scope, givens: list[Given], node: Node) -> Usage:
    """Raises BadInput for a word that does not apply, and for triggers that leave a given without a value."""
    keyword, words, _, declarations, _, written, test = node.children
    allowed = _WITH_TRIGGERS if written else _WITHOUT_TRIGGERS
    for word in words:
        if word not in allowed:
            advice = did_you_mean(word, allowed) or f"; write `rule` alone, or with any of: {', '.join(allowed)}"
            raise scope.error(word, f"a rule {'with' if written else 'without'} `at` cannot be {word}{advice}")
    inner = scope.inner()  # its conditions are dropped: a pattern need not be defined
    for name, type_ in declared(inner, declarations or ()):
        sort = read_type(inner, type_)
        inner.declare(name, name, Value(inner.variable(name, sort.type), sort))
    triggers = tuple(inner.open_value(each).term for each in written or ())
    guard = inner.statement(test) if test else None
    mentioned = frozenset().union(*(each.variables for each in (*triggers, *filter(None, [guard]))))
    missing = [each.name for each in givens if isinstance(each.variable, Term) and each.variable.data not in mentioned]
    if triggers and missing:
        raise scope.error(keyword, f"the terms after `at` must mention every given, and they lack {', '.join(missing)}")
    return Usage(tuple(map(str, words)), triggers, guard)


def names_in_rules(nodes: list[Node]) -> Iterator[str]:
    """The names in the statements of the items that have a `rule` line."""
    rules = [node for node in nodes if node.data == "item" and any(line.data == "rule" for line in node.children[4])]
    pending: list[object] = [part for node in rules for part in node.children[4:6]]
    for part in pending:
        if isinstance(part, Expr) and part.kind == "name":
            yield part.text
        elif isinstance(part, tuple | list):
            pending += part
