"""The laws that a search may use. Only those of logic itself are known by name; the rest are found by their shape."""

from collections.abc import Mapping, Sequence
from functools import cache

from verifier.automation.givens import cited, infer_types, parameters
from verifier.automation.rules.book import Book
from verifier.automation.rules.lookup import instances_for
from verifier.kernel.rules import Theorem, instantiate, modus_ponens, truth
from verifier.logic.forms import TRUE
from verifier.logic.foundation import Foundation
from verifier.logic.items import Given, Item
from verifier.logic.terms import Term
from verifier.logic.types import IllFormed

# Each with the names of its givens, other than types.
LOGIC = {
    "equals_for_equals": ("P", "a", "b"),
    "multiply_equation": ("c", "x", "y"),
    "multiply_inequality": ("c", "x", "y"),
    "not_empty": ("A", "a"),
    "integer_induction": ("P", "start", "n"),
    "strong_induction": ("P", "start", "n"),
    "certain_if_always": ("D", "P"),
    "certain_if_null": ("D", "P"),
    "certain_consequence": ("D", "P", "Q"),
}


class Laws:
    def __init__(self, foundation: Foundation, usable: frozenset[str], rules: Sequence[Item] = ()) -> None:
        """`rules` are those in scope from outside the foundation. Raises LookupError if a law of logic is missing."""
        if foundation and (missing := LOGIC.keys() - foundation.positions.keys()):
            raise LookupError(f"the foundation lacks {', '.join(sorted(missing))}")
        self._foundation, self._usable, self._rules = foundation, usable, rules
        self.book = Book(foundation, usable, rules)

    def __contains__(self, name: str) -> bool:
        return name in self._usable

    def without(self, name: str) -> "Laws":
        return Laws(self._foundation, self._usable - {name}, self._rules)

    def instance(self, name: str, *args: Term) -> Theorem | None:
        """`hypotheses implies conclusion` for a law of LOGIC. None if it is not yet proved, or the types do not fit."""
        return _instance(self._foundation.named(name), args) if name in self else None

    def saying(self, wanted: Term, *given: Term, role: str = "structural") -> list[Theorem]:
        """The same for each rule that concludes what is wanted, from the given formulas among others."""
        return instances_for(self.book, role, wanted, given)


@cache
def _instance(item: Item, args: tuple[Term, ...]) -> Theorem | None:
    by_name: Mapping[str, object] = {each.name: each.variable for each in item.header if isinstance(each, Given)}
    if [by_name.get(name) for name in LOGIC[item.name]] != list(parameters(item)):
        raise LookupError(f"the givens of {item.name} must be {', '.join(LOGIC[item.name])}")
    values = dict(zip(parameters(item), args, strict=True))
    try:
        return instantiate(cited(item), values, infer_types([(var.type, value.type) for var, value in values.items()]))
    except IllFormed:
        return None


def without_empty_premise(theorem: Theorem) -> Theorem:
    claim = theorem.claim
    return modus_ponens(theorem, truth()) if claim.op == "implies" and claim.args[0] is TRUE else theorem
