"""Intervals, and what an integrand does inside one and at its ends."""

from collections.abc import Sequence

from msgspec import Struct

from verifier.automation.algebra import fingerprint, mentions, surface
from verifier.logic import forms
from verifier.logic.forms import FALSE, TRUE, ZERO, conjunction, universe
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.logic.types import INT, REAL

LINE = universe(REAL)


class Span(Struct, frozen=True):
    """The ends of an interval. An unbounded one is None."""

    low: Term | None
    high: Term | None

    def as_set(self, var: Term, left_out: Sequence[Term | None]) -> Term:
        pairs = [(self.low, (self.low, var)), (self.high, (var, self.high))]
        tests = [make("lt" if end in left_out else "le", a, b) for end, (a, b) in pairs if a and b]
        return make("filter", LINE, abstract(var, conjunction(tests))) if tests else LINE


def span_of(domain: Term) -> Span | None:
    ends = (None, None) if domain is LINE else forms.interval_ends(domain)
    return ends and Span(ends[0] and ends[0].args[0], ends[1] and ends[1].args[1])


def decided(term: Term, test: Term, truth: Term) -> Term:
    """The term with the test settled, and the branches gone that it rules out."""
    if term is test or test not in surface(term):
        return truth if term is test else term
    args = [decided(arg, test, truth) for arg in term.args]
    if term.op == "ite" and args[0] in (TRUE, FALSE):
        return args[1 if args[0] is TRUE else 2]
    if term.op == "not" and args[0] in (TRUE, FALSE):
        return FALSE if args[0] is TRUE else TRUE
    if term.op in ("and", "or"):
        neutral, final = (TRUE, FALSE) if term.op == "and" else (FALSE, TRUE)
        if final in args or neutral in args:
            return final if final in args else args[args[0] is neutral]
    return ZERO if term.op == "mul" and ZERO in args else make(term.op, *args, of=term.data)


def is_singular(body: Term, var: Term, end: Term) -> bool:
    """Whether a denominator, or the argument of a root, logarithm or real power, is plainly 0 at this end."""
    arguments = [part.args[0] for part in surface(body) if _is_rough_at_zero(part)]
    return any(mentions(each, var) and not fingerprint(substitute(each, {var: end})) for each in arguments)


def _is_rough_at_zero(term: Term) -> bool:
    if term.op == "pow":
        return term.args[1].type is not INT or (term.args[1].op == "num" and term.args[1].data < 0)
    return term.op in ("inv", "log", "sqrt")
