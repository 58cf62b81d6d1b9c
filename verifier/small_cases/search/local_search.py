"""Meeting conditions on numbers by moving one number at a time. It is much quicker than z3, and less sure."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.piecewise_linear import cells
from verifier.small_cases.evaluation.random_numbers import RandomNumbers
from verifier.small_cases.evaluation.symbolic import Expr, Truth, every, nodes, substitute


def walk(
    conditions: Sequence[Truth], start: Callable[[Any], Number], rng: RandomNumbers, budget: Budget
) -> dict[Hashable, Number] | None:
    """Values for the symbols at which no condition is false, near to where they start."""
    clauses = list(_clauses(conditions))
    if any(clause is False for clause in clauses):
        return None
    symbols = [[n for n in nodes(clause) if n.op == "symbol" and n.symbols <= clause.symbols] for clause in clauses]
    values = {node.args[0]: start(node.args[0]) for group in symbols for node in group}
    broken = [substitute(clause, values, budget) is False for clause in clauses]
    for _ in range(6 + 2 * sum(broken)):
        if not any(broken):
            break
        target = rng.pick([index for index, is_broken in enumerate(broken) if is_broken])
        move = None
        for node in rng.random.sample(symbols[target], min(len(symbols[target]), 4)):
            name = node.args[0]
            others = {other: value for other, value in values.items() if other != name}
            touched = [i for i, clause in enumerate(clauses) if name in clause.symbols]
            alone = {i: substitute(clauses[i], others, budget) for i in touched if i == target or not broken[i]}
            value = _solution(every(alone.values()), node, rng, budget)
            if value is not None:
                move = name, value, touched
                break
            if move is None and (value := _solution(alone[target], node, rng, budget)) is not None:
                move = name, value, touched
        if move is None:
            return None
        values[move[0]] = move[1]
        for index in move[2]:
            broken[index] = substitute(clauses[index], values, budget) is False
    return None if any(broken) else values


def _clauses(conditions: Sequence[Truth]) -> Iterator[Truth]:
    for condition in conditions:
        if type(condition) is Expr and condition.op == "and":
            yield from _clauses(condition.args)
        elif condition is False or (type(condition) is Expr and condition.symbols):
            yield condition


def _solution(formula: Truth, variable: Expr, rng: RandomNumbers, budget: Budget) -> Number | None:
    found = [(cell, truth) for cell, truth in cells(formula, variable, budget) if truth is not False]
    certain = [cell for cell, truth in found if truth is True]
    if certain:
        return rng.pick(certain).simplest()
    for _ in range(6 if found else 0):
        guess = rng.integer() if variable.args[1] == "Int" else rng.real()
        if substitute(formula, {variable.args[0]: guess}, budget) is True:
            return guess
    return None
