"""The supremum of a piecewise linear function over an infinite set of numbers."""

from verifier.logic.types import is_number
from verifier.models.context import Context, Value
from verifier.models.lines import highest_values
from verifier.models.numbers import Number, Unknown
from verifier.models.symbolic import Expr
from verifier.models.values import Described


def supremum_on_line(world: Context, domain: Value, function: Value) -> Number:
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
