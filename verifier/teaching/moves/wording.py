"""Tells when two formulas say the same thing in nearly the same words."""

from collections import Counter
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import lru_cache

from verifier.automation.algebra import conjuncts, is_comparison
from verifier.kernel.polynomial import literal_power
from verifier.logic.forms import implies, minus, negation
from verifier.logic.terms import Term, make
from verifier.logic.types import BOOL, is_number
from verifier.teaching.moves.theory import written_out

Linear = dict[Hashable, Fraction]


def outline(formula: Term) -> Hashable:
    """Equal for formulas that differ only in order, or by terms moved across a relation. Brackets stay closed."""
    return _outline(written_out(formula))


def is_empty(formula: Term) -> bool:
    """Whether its two sides are the same but for a number, as in `x = x` and `n + 1 > n`."""
    formula = written_out(formula)
    if is_comparison(formula):
        return not any(_linear(minus(*formula.args)))
    return formula.op in ("eq", "implies") and _outline(formula.args[0]) == _outline(formula.args[1])


def parts(goal: Term) -> Iterator[Term]:
    """The goal, and each thing that a proof of it has to show."""
    yield goal
    if goal.op in ("and", "implies"):
        for part in goal.args[goal.op == "implies" :]:
            yield from parts(part)
    elif goal.op == "eq" and goal.args[0].type is BOOL:
        yield from (implies(*goal.args), implies(*goal.args[::-1]))


def pieces(premise: Term) -> Iterator[Term]:
    """Its conjuncts, with `not` taken inside `or` and `implies`."""
    for part in conjuncts(premise):
        denied = part.args[0] if part.op == "not" else part
        if part.op == "not" and denied.op in ("or", "implies"):
            yield from pieces(negation(denied.args[0]) if denied.op == "or" else denied.args[0])
            yield from pieces(negation(denied.args[1]))
        else:
            yield part


@lru_cache(maxsize=100_000)
def _outline(term: Term) -> Hashable:
    op, args = term.op, term.args
    if op == "not" and args[0].op in ("not", "le", "lt"):
        inner = args[0]
        return _outline(
            inner.args[0] if inner.op == "not" else make("lt" if inner.op == "le" else "le", *inner.args[::-1])
        )
    if is_comparison(term):
        orders = (args, args[::-1]) if op == "eq" else (args,)
        return op, frozenset(frozenset(_linear(minus(*each)).items()) for each in orders)
    if op in ("and", "or", "eq"):
        return op, frozenset(map(_outline, args))
    return (op, *map(_argument, args)) if args else term


def _argument(term: Term) -> Hashable:
    """Terms that cancel still count here, so that abs((a - b) + (b - c)) is not abs(a - c)."""
    return (frozenset(_linear(term).items()), _summands(term)) if is_number(term.type) else _outline(term)


def _summands(term: Term) -> int:
    return sum(map(_summands, term.args)) if term.op == "add" else int(term.op != "num")


def _linear(term: Term) -> Linear:
    """The coefficient of each product. That of the constant has an empty key."""
    total: Linear = {}
    if term.op == "add":
        for key, coefficient in (pair for arg in term.args for pair in _linear(arg).items()):
            total[key] = total.get(key, Fraction(0)) + coefficient
    else:
        scale, others = Fraction(1), []
        for factor in _factors(term):
            scale *= factor.data if factor.op == "num" else 1
            others += [factor] * (factor.op != "num")
        if len(others) == 1 and others[0].op == "add":
            total = {key: scale * coefficient for key, coefficient in _linear(others[0]).items()}
        else:
            keys = Counter(frozenset(_linear(each).items()) if each.op == "add" else _outline(each) for each in others)
            total = {frozenset(keys.items()): scale}
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def _factors(term: Term) -> list[Term]:
    if term.op == "mul":
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term] if (power := literal_power(term)) is None else [term.args[0]] * power
