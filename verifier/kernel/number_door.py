"""The door to interval arithmetic (Arb): rational bounds on a term without variables."""

from fractions import Fraction

from flint import arb, ctx, fmpq

from verifier.kernel.rules import Refused, Theorem, _derived
from verifier.logic.terms import Term, make, number

LARGEST_SCALE = 10_000  # bounds with a larger binary exponent are not written out
_FUNCTIONS = {"exp": arb.exp, "log": arb.log, "sqrt": arb.sqrt, "cos": arb.cos, "arccos": arb.acos}


def enclose(term: Term, bits: int) -> Theorem:
    """|- low <= term and term <= high"""
    with ctx.workprec(bits):
        ball = _ball(term, {})
        low, high = _exactly(ball.lower()), _exactly(ball.upper())
    return _derived(make("and", make("le", low, term), make("le", term, high)), [], engine="numbers")


def positive(term: Term, bits: int) -> Theorem:
    """|- 0 < term, even if it is too large or too small to write out"""
    with ctx.workprec(bits):
        if not _ball(term, {}) > 0:
            raise Refused("not known to be positive")
    return _derived(make("lt", number(0), term), [], engine="numbers")


def _exactly(point: arb) -> Term:
    mantissa, exponent = map(int, point.man_exp())
    if abs(exponent) > LARGEST_SCALE:
        raise Refused("too large or too small to write out")
    return number(mantissa * Fraction(2) ** exponent)


def _ball(term: Term, done: dict[Term, arb]) -> arb:
    if term not in done:
        done[term] = _operation(term, [_ball(arg, done) for arg in term.args])
        if not done[term].is_finite():
            raise Refused("possibly outside the domain")
    return done[term]


def _operation(term: Term, args: list[arb]) -> arb:
    if term.op == "num":
        return arb(fmpq(term.data.numerator, term.data.denominator))
    if term.op == "pi":
        return arb.pi()
    if term.op in ("add", "mul"):
        return args[0] + args[1] if term.op == "add" else args[0] * args[1]
    if term.op == "inv":
        return 1 / args[0]
    if term.op in _FUNCTIONS:
        return _FUNCTIONS[term.op](args[0])
    if term.op == "pow" and (args[0] > 0 or (args[0] < 0 and args[1].is_integer())):
        return args[0] ** args[1]
    if term.op in ("factorial", "binomial") and all(arg.is_integer() and arg >= 0 for arg in args):
        if term.op == "factorial":
            return (args[0] + 1).gamma()
        if args[1] <= args[0]:
            return (args[0] + 1).gamma() / (args[1] + 1).gamma() / (args[0] - args[1] + 1).gamma()
    raise Refused(f"no interval for {term.op} here")
