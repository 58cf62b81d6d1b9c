"""The value of a recursion at an index that is left open, where each value is a multiple of the last plus a term."""

from __future__ import annotations

from collections.abc import Callable

from verifier.logic.types import INT
from verifier.small_cases.analysis import forms
from verifier.small_cases.evaluation.numbers import Number, Unknown
from verifier.small_cases.evaluation.piecewise_linear import Cell, cells
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Expr, Truth, call, choose, compare, every, substitute, subtract
from verifier.small_cases.evaluation.values import Described, Rule

SETTLED = 2  # after this index, the rule must have no more special cases


def in_closed_form(world: Surroundings, rule: Value, n: Expr, value_at: Callable[[int], Number]) -> Number:
    """Raises Unknown for a recursion of another kind."""
    k, last = world.fresh_symbol("Int", "index"), world.fresh_symbol("Real", "last")

    def settled(test: Truth) -> bool:
        found = {id(truth): truth for _, truth in cells(test, k, world.budget, Cell(SETTLED, None))}
        if len(found) != 1 or type(truth := found.popitem()[1]) is not bool:
            raise Unknown
        return truth

    def earlier(_: Surroundings, index: Number) -> Number:
        if not settled(compare("eq", index, k + -1)):
            raise Unknown
        return last

    def linear(x: Number) -> tuple[Number, Number]:
        """The factor of the last value, and the rest."""
        if type(x) is not Expr or last.symbols.isdisjoint(x.symbols):
            return 0, x
        if x is last:
            return 1, 0
        if x.op == "ite":
            return linear(x.args[2 - settled(x.args[0])])
        if x.op in ("add", "mul"):
            (a, b), (c, d) = map(linear, x.args)
            if x.op == "add" or a == 0 or c == 0:
                return (a + c, b + d) if x.op == "add" else (a * d + b * c, b * d)
        raise Unknown

    ratio, term = linear(world.explore(lambda: rule.at(world, k).at(world, Rule(INT, earlier)), boolean=False))
    if type(ratio) is Expr and k.symbols <= ratio.symbols:
        raise Unknown

    def share(j: Number) -> Number:
        return substitute(term, {k.args[0]: j}, world.budget) * call("pow", ratio, subtract(n, j))

    steps = Described(INT, lambda _, j: every((compare("lt", SETTLED, j), compare("le", j, n))))
    result = value_at(SETTLED) * call("pow", ratio, n + -SETTLED) + forms.total(world, steps, share)
    for index in range(SETTLED, -1, -1):
        result = choose(compare("le", n, index), value_at(index), result)
    return choose(compare("lt", n, 0), call("inv", 0), result)
