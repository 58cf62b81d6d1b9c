"""Facts about terms without variables, from interval arithmetic."""

from verifier.automation.algebra import surface
from verifier.automation.context import Context
from verifier.kernel.rules import Refused, Theorem
from verifier.logic.forms import equal, minus
from verifier.logic.terms import Term, number
from verifier.logic.types import INT

TRANSCENDENTAL = ("exp", "log", "sqrt", "cos", "arccos", "pi", "pow", "factorial", "binomial")
ROUGH, FINE = 24, 4000  # bits. Long numerals slow non-linear arithmetic, so most facts are rough


def _enclosure(term: Term, bits: int) -> Theorem | None:
    from verifier.kernel.number_door import enclose  # flint is slow to load

    try:
        return enclose(term, bits)
    except Refused:
        return None


def value_of(term: Term, context: Context) -> Theorem | None:
    """Bounds on the term; its exact value, if it is an integer."""
    enclosure = _enclosure(term, FINE if term.type is INT else ROUGH)
    if not enclosure or term.type is not INT:
        return enclosure
    low = enclosure.claim.args[0].args[0]
    return context.follows([enclosure], equal(term, number(round(low.data))))


def by_intervals(comparison: Term, context: Context) -> Theorem | None:
    if not any(part.op in TRANSCENDENTAL for part in surface(comparison)):
        return None
    enclosure = _enclosure(minus(comparison.args[1], comparison.args[0]), FINE)
    return enclosure and context.follows([enclosure], comparison)
