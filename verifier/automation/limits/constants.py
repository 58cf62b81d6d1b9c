"""Guesses a plainer form of a fixed number, such as 1 for exp(x * 0). The caller proves that it is equal."""

from contextlib import suppress
from fractions import Fraction

from verifier.automation.algebra import atoms_of, fingerprint, is_arithmetic, polynomial, quotient, term_of
from verifier.automation.context import Context
from verifier.automation.doors import computed, differentiated
from verifier.automation.limits.motion import VALUE
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.kernel.rules import Refused
from verifier.logic.forms import ONE, ZERO, equal
from verifier.logic.terms import Term, make, number, subterms, unfolded
from verifier.logic.types import is_number

_LARGEST_DENOMINATOR, _BITS = 12, 64  # of a guess at a closed term, and of the interval that must hold it


def plainest(term: Term, context: Context) -> Term:
    if not term.args or not is_number(term.type):
        return term
    term = make(term.op, *(plainest(arg, context) for arg in term.args), of=term.data)
    if is_arithmetic(term):
        return term_of(without_squared_roots(polynomial(term))) if fingerprint(term) else ZERO
    if term.op == "deriv":
        return _slope(term, context)
    if {term.op, term.args[0].op} == {"exp", "log"}:
        return term.args[0].args[0]
    if term.op == "pow" and (term.args[0] in (ZERO, ONE) or term.args[1] is ZERO):
        return ONE if term.args[1] is ZERO else term.args[0]
    if term.op == "ite" and term.args[1] is term.args[2]:
        return term.args[1]
    return term if term.variables else _rational(term, context) or term


def without_squared_roots(whole: Polynomial) -> Polynomial:
    for root in (atom for atom in atoms_of(whole) if atom.op == "sqrt"):
        while squares := quotient(whole, (root, root)):
            rest = {monomial: c for monomial, c in whole.items() if monomial.count(root) < 2}
            whole = plus(rest, times(squares, polynomial(root.args[0])))
    return whole


def _slope(slope: Term, context: Context) -> Term:
    stated = [
        part for each in context.laws.saying(equal(slope, VALUE), role="backward") for part in subterms(each.claim)
    ]
    stated += context.facts
    with suppress(Refused):
        stated += subterms(differentiated(slope.args[0], slope.args[1]).claim)
    values = (each.args[1] for each in stated if each.op == "eq" and each.args[0] is slope)
    return next((plainest(value, context) for value in values if slope not in subterms(value)), slope)


def _rational(term: Term, context: Context) -> Term | None:
    from verifier.kernel.number_door import enclose  # flint is slow to load

    if exact := computed(term, context.laws.book):
        return exact.claim.args[1]
    while folded := next((part for part in subterms(term) if part.op == "defined"), None):
        term = unfolded(term, folded.data)
    with suppress(Refused):
        below, above = enclose(term, _BITS).claim.args
        low, high = below.args[0].data, above.args[1].data
        guess = Fraction(low).limit_denominator(_LARGEST_DENOMINATOR)
        return number(guess) if low <= guess <= high else None
    return None
