"""Finds the law that an engine needs by the shape of what it should say, so that no engine knows a law's name."""

from collections.abc import Iterator, Sequence
from typing import cast

from verifier.automation.algebra import size
from verifier.automation.rules.book import Book, Way
from verifier.automation.rules.patterns import Binding, matches
from verifier.kernel.rules import Theorem
from verifier.logic.terms import Term


def instances_for(book: Book, role: str, wanted: Term, given: Sequence[Term] = ()) -> list[Theorem]:
    """Instances of the rules that conclude what is wanted, and that have each of the given formulas as a hypothesis."""
    key = role, wanted, *given
    if key not in book.memo:
        book.memo[key] = [
            instance
            for way in sorted(book.concluding(wanted, role), key=lambda each: -size(each.patterns[0]))
            for known in matches(way.patterns[0], wanted, Binding())
            for partial in _using(given, way.rule.premises, known)
            for binding in _completed(way, wanted, partial, bool(given))
            if (instance := way.rule.instance(binding))
        ]
    return cast(list[Theorem], book.memo[key])


def _completed(way: Way, wanted: Term, known: Binding, has_grown: bool) -> list[Binding]:
    """In f(g(x)), f can be read from what is wanted only after a hypothesis has given g."""
    return matches(way.patterns[0], wanted, known) if has_grown and not way.rule.is_bound_by(known) else [known]


def _using(given: Sequence[Term], premises: Sequence[Term], known: Binding) -> Iterator[Binding]:
    if not given:
        yield known
        return
    for premise in premises:
        for more in matches(premise, given[0], known) if premise.op == given[0].op else ():
            yield from _using(given[1:], premises, more)
