"""What values need from the case that they live in: its types, its budget, and branching on an open question."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from verifier.logic.types import Type
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.numbers import Unknown
from verifier.small_cases.evaluation.symbolic import Expr, Truth, choose, every, symbol, unspecified

Value = Any
BRANCH_COST = 15


class _Branch(Exception):
    def __init__(self, question: Expr) -> None:
        self.question = question


class Surroundings(ABC):
    def __init__(self, budget: Budget, *, thorough: bool) -> None:
        self.budget = budget
        self.thorough = thorough  # whether a quantifier is worth many samples and a call to z3
        self.consulted = 0  # a result that moved this count holds on the present branch only
        self.moving = 0  # how many limits, series and integrals are being written out in symbols
        self.sequences: dict[object, list[Value]] = {}  # the first values of each recursion
        self._answers: dict[int, bool] = {}
        self.provisos: list[list[Truth]] = []  # one list for each `explore` that is under way

    @abstractmethod
    def universe(self, type_: Type) -> Value:
        """The set of all values of the type."""

    @abstractmethod
    def is_infinite(self, type_: Type) -> bool: ...

    @property
    @abstractmethod
    def has_formulas(self) -> bool:
        """Whether a value is one of the sequences or functions that are drawn for claims of analysis."""

    @abstractmethod
    def members(self, domain: Value) -> Sequence[Value]:
        """Raises Unknown unless the set is found to be finite."""

    @abstractmethod
    def forall(self, domain: Value, body: Callable[[Value], Truth]) -> Truth: ...

    @abstractmethod
    def default(self, type_: Type) -> Value: ...

    def decide(self, question: Truth) -> bool:
        """A definite answer. Within `explore`, a question about symbols is followed both ways."""
        if type(question) is bool:
            return question
        if question.vague or not self.provisos:
            raise Unknown
        self.consulted += 1
        if id(question) not in self._answers:
            raise _Branch(question)
        return self._answers[id(question)]

    def require(self, condition: Truth) -> None:
        """What is being computed is unspecified unless the condition holds."""
        if condition is True:
            return
        if condition is False or not self.provisos:
            raise Unknown
        self.consulted += 1
        self.provisos[-1].append(condition)

    def fresh_symbol(self, sort: str, position: object = 0) -> Expr:
        """A symbol for the next `explore`, unlike those of the explorations that are under way."""
        return symbol(("bound", len(self.provisos), position), sort)

    def explore(self, compute: Callable[[], Value], *, boolean: bool) -> Value:
        """The number or truth value that `compute` gives, as one expression that covers all of its branches."""
        self.budget.spend(BRANCH_COST)
        self.provisos.append([])
        try:
            value, met = compute(), every(self.provisos[-1])
            return value if met is True else choose(met, value, unspecified(boolean))
        except Unknown:
            return unspecified(boolean)
        except _Branch as branch:
            question = branch.question
        finally:
            self.provisos.pop()
        outcomes = []
        try:
            for answer in (True, False):
                self._answers[id(question)] = answer
                outcomes.append(self.explore(compute, boolean=boolean))
        finally:
            del self._answers[id(question)]
        return choose(question, *outcomes)
