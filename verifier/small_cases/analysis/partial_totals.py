"""A sum or integral up to an end that grows without bound, where it has no closed form."""

from collections.abc import Callable

from flint import fmpq

from verifier.small_cases.analysis.germs import LOG, LOG_LOG, Germ, compared, growing
from verifier.small_cases.analysis.nested import Variable, inverse, order, value
from verifier.small_cases.analysis.pieces import Piece
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.symbolic import Varying


def up_to(piece: Piece, end: Number, whole: Callable[[], Number]) -> Number:
    """Its leading term. `whole` gives the total up to infinity, which is asked for only if it is finite."""
    if not isinstance(end, Germ) or end.limit()[0] <= 0 or not _is_fixed(piece):
        raise Unknown
    t = growing(Variable(piece.variable.budget))
    term, log = t.lift(piece.at(t)), value("log", end)
    scale, _, small = term.factored()
    rough = end.lift(piece.at(end) * end)
    if compared(scale, {LOG: -1, LOG_LOG: fmpq(-5, 4)}) <= 0:
        return whole() + end.lift(rough * log).blurred()
    if not scale.keys() <= {LOG, LOG_LOG} or not t.lift(small).is_big_o(Germ(t.variable, [({LOG_LOG: -1}, 1)])):
        raise Unknown
    # By Karamata's theorem on powers times powers of the logarithm.
    rise, log_rise, log_log = scale.get(LOG, 0) + 1, scale.get(LOG_LOG, 0) + 1, value("log", log)
    if (order(rise, 0) or order(log_rise, 0)) < 0:
        raise Unknown
    if order(rise, 0):
        leading = rough * inverse(rise)
    else:
        leading = rough * log * (inverse(log_rise) if order(log_rise, 0) else log_log)
    return leading * (inverse(log_log).blurred() + 1)


def _is_fixed(piece: Piece) -> bool:
    """Whether it depends on no outer variable."""
    numbers = [x for term in piece.terms for x in (*term[:4], *(factor.power for factor in term.factors))]
    inner = (factor.inner for term in piece.terms for factor in term.factors)
    return not any(isinstance(x, Varying) for x in numbers) and all(map(_is_fixed, inner))
