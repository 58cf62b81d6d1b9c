"""The supremum of a piecewise linear function over an infinite set of numbers."""

from verifier.logic.types import is_number
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.piecewise_linear import highest_values
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.evaluation.values import Described


def supremum_on_line(world: Surroundings, domain: Value, function: Value) -> Number:
    """Raises Unknown if the set is empty, or the function is unbounded or of another kind."""
    if not isinstance(domain, Described) or not is_number(domain.element):
        raise Unknown
    x = world.fresh_symbol(domain.element.kind)
    inside = world.explore(lambda: domain.passes(world, x), boolean=True)
    value = world.explore(lambda: function.at(world, x), boolean=False)
    if any(type(each) is Expr and each.symbols - x.symbols for each in (inside, value)):
        raise Unknown
    found = list(highest_values(inside, value, x, world.budget))
    if not found:
        raise Unknown
    return max(found)
