"""Evaluates a reading at a pseudo-random point, in interval arithmetic. It steers the search, and never proves.

Random values live on three outcomes. An integral or a series is a weighted sum of a few of its values, which keeps
linearity and little else.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import reduce

from flint import arb, arb_mat, ctx, fmpq

from verifier.documents.judging.arithmetic import OPERATIONS, NoValue, Value, entries, total, transposed
from verifier.documents.judging.draws import Draws, chance_of
from verifier.documents.notation.tree import Node

PRECISION = 192  # bits
MOST_WORK = 60_000  # evaluations of a part, for one reading of a link
ESTIMATED = frozenset({"integral", "deriv", "grad", "lim", "mean", "sup", "inf"})  # their values have no error bound
_STEP, _SLACK = arb(2) ** -40, arb(0, 2.0**-32)  # of a difference quotient or a limit, and the error allowed it
_CHANCES = (fmpq(1, 4), fmpq(1, 8), fmpq(5, 8))
_MOST_TERMS, _FAR = 60, 64
_OUTCOME = "#outcome"


class Effort:
    """What the points of one link share: a limit on their work, and what each part of a formula depends on."""

    def __init__(self) -> None:
        self.left = MOST_WORK
        self._mentions: dict[int, tuple[Node, frozenset[str]]] = {}

    def mentions(self, node: Node) -> frozenset[str]:
        """The names of its symbols, with `_OUTCOME` if one is random."""
        if id(node) not in self._mentions:
            is_random = node.random or (node.op in ("E", "Pr") and len(node.args) > 1)
            own = frozenset((node.name, _OUTCOME) if is_random else (node.name,))
            self._mentions[id(node)] = node, own.union(*map(self.mentions, node.args))
        return self._mentions[id(node)][1]


@dataclass(eq=False)
class Point(Draws):
    """Values for all symbols, and so for formulas."""

    effort: Effort = field(default_factory=Effort)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.nesting = 0  # of the derivatives being taken
        self.is_stuck = False  # it has met what no point can evaluate
        self._root = _Scope(self, None, "", None, 0)

    def changed(self, **fixed: Value) -> Point:
        return replace(self, fixed={**self.fixed, **fixed})

    def value(self, node: Node) -> Value:
        """Raises NoValue."""
        try:
            with ctx.workprec(PRECISION):
                return self._root.value(node)
        except (ValueError, TypeError, ZeroDivisionError, AttributeError, IndexError, OverflowError) as error:
            self.is_stuck |= not isinstance(error, ZeroDivisionError)
            raise NoValue from error  # flint's way to refuse shapes that do not fit, or a singular matrix

    def holds(self, claim: Node) -> bool | None:
        try:
            return bool(self.value(claim))
        except NoValue:
            return None


class _Scope:
    """The bound variables and the outcome. It remembers values, so an edited formula costs only its changed path."""

    def __init__(self, point: Point, outer: _Scope | None, name: str, value: Value, outcome: int) -> None:
        """It adds one bound variable, or `_OUTCOME`, to the outer scope."""
        self.point, self.outer, self.name, self.own, self.outcome = point, outer, name, value, outcome
        self._known: dict[int, tuple[Node, Value]] = {}
        self._inner: dict[object, _Scope] = {}

    def value(self, node: Node) -> Value:
        if known := self._known.get(id(node)):
            return known[1]
        effort = self.point.effort
        if self.outer and self.name not in effort.mentions(node):
            return self.outer.value(node)
        effort.left -= 1
        if effort.left < 0:
            self.point.is_stuck = True
            raise NoValue
        if operation := OPERATIONS.get(node.name if node.op in ("call", "relation") else node.op):
            value = operation(*map(self.value, node.args))
        elif method := getattr(self, f"_{node.op}", None):
            value = method(node)
        else:
            raise NoValue
        if type(value) is arb_mat and value.nrows() == value.ncols() == 1:
            value = value[0, 0]
        if type(value) is arb and not value.is_finite():
            raise NoValue
        self._known[id(node)] = node, value
        return value

    def _at(self, binder: Node, value: Value) -> Value:
        name = binder.args[0].name
        key = name, *(each.mid().man_exp() for each in entries(value))
        if key not in self._inner:
            self._inner[key] = _Scope(self.point, self, name, value, self.outcome)
        return self._inner[key].value(binder.args[2])

    def _number(self, node: Node) -> Value:
        return arb(node.name)

    def _constant(self, node: Node) -> Value:
        return arb.pi() if node.name == "pi" else arb(2) ** 80

    def _symbol(self, node: Node) -> Value:
        scope: _Scope | None = None if node.args else self
        while scope:
            if scope.name == node.name:
                return scope.own
            scope = scope.outer
        return self.point.draw(node, list(map(self.value, node.args)), self.outcome)

    def _identity(self, node: Node) -> Value:
        size = self.point.size(node.shape[0] if node.shape else "")
        return arb_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])

    def _ones(self, node: Node) -> Value:
        rows, columns = (*map(self.point.size, node.shape), 1, 1)[:2]
        return arb_mat(rows, columns, [int(node.op == "ones")] * (rows * columns))

    _zero = _ones

    def _call(self, node: Node) -> Value:
        values = list(map(self.value, node.args))
        if node.name == "card":
            return arb(len(self._members(Node("sum", (Node("symbol"), *node.args)))))
        if node.name not in ("min", "max"):
            raise NoValue
        return reduce(arb.max if node.name == "max" else arb.min, values)

    def _if(self, node: Node) -> Value:
        return self.value(node.args[1 if self.value(node.args[0]) else 2])

    def _relation(self, node: Node) -> Value:
        member, domain = self.value(node.args[0]), node.args[1]
        if domain.op not in ("range", "interval"):
            raise NoValue
        return bool(self.value(domain.args[0]) <= member <= self.value(domain.args[1]))

    def _members(self, binder: Node) -> list[Value]:
        variable, domain = binder.args[:2]
        if domain.op == "set":
            return list(map(self.value, domain.args))
        if domain.op == "range":
            first, last = (int(self.value(end).unique_fmpz()) for end in domain.args)
            first, last = max(first, -3) if _is_infinite(domain.args[0]) else first, last
            last = max(first, 0) + 3 if _is_infinite(domain.args[1]) else last
            if last - first > _MOST_TERMS:
                raise NoValue
            return [arb(each) for each in range(first, last + 1)]
        label = Node("symbol", domain.args, f"in {domain.name}", variable.sort, variable.shape)
        args = list(map(self.value, domain.args))
        if variable.sort != "real":
            return [arb(k + chance_of(domain.name) % 2) for k in (1, 2, 3)]
        return [self.point.draw(label, [arb(k), *args], 0) for k in range(2)]

    def _sum(self, node: Node) -> Value:
        return total([self._at(node, each) for each in self._members(node)])

    def _prod(self, node: Node) -> Value:
        return reduce(operator.mul, [self._at(node, each) for each in self._members(node)], arb(1))

    def _max(self, node: Node) -> Value:
        values = [self._at(node, each) for each in self._members(node)]
        return reduce(arb.max if node.op in ("max", "sup") else arb.min, values)

    _min = _sup = _inf = _max

    def _forall(self, node: Node) -> Value:
        """Over an interval or the whole space, at the ends and far out too."""
        domain, members = node.args[1], self._members(node)
        if domain.op == "interval":
            low, high = (self.value(end).max(arb(-_FAR)).min(arb(_FAR)) for end in domain.args)
            inset = _STEP if domain.name == "open" else 0
            members = [low + inset, (low + high) / 2, high - inset]
        elif domain.op == "everything":
            members += [members[0] * scale for scale in (0, -1, _FAR, -_FAR)]
        return all(self._at(node, each) for each in members)

    def _mean(self, node: Node) -> Value:
        values = [self._at(node, each) for each in self._members(node)]
        return total(values) / len(values)

    def _integral(self, node: Node) -> Value:
        """Exact for a polynomial of degree 5 on a bounded interval, and symmetric on the whole line."""
        domain = node.args[1]
        if domain.op != "interval":
            return self._sum(node) * arb(fmpq(3, 7))
        low, high = map(self.value, domain.args)
        from_far, to_far = map(_is_infinite, domain.args)
        if from_far or to_far:
            starts = [arb(0)] * 2 if from_far and to_far else [high if from_far else low] * 2
            steps = (-3, 3) if from_far and to_far else (-3, -7) if from_far else (3, 7)
            return total([self._at(node, a + arb(k) / 8) for a, k in zip(starts, steps, strict=True)]) * 3 / 7
        middle, half, root = (low + high) / 2, (high - low) / 2, (arb(3) / 5).sqrt()
        return total([self._at(node, middle + half * root * k) * w for k, w in ((-1, 5), (0, 8), (1, 5))]) * half / 9

    def _lim(self, node: Node) -> Value:
        target = self.value(node.args[1])
        return self._at(node, target if _is_infinite(node.args[1]) else target + _STEP) + _SLACK

    def _deriv(self, node: Node) -> Value:
        at = self.value(node.args[1])

        def slope(step: Value) -> Value:
            """Only the outermost is given room for its error, which a further quotient would magnify."""
            self.point.nesting += 1
            try:
                rise = self._at(node, at + step * _STEP) - self._at(node, at - step * _STEP)
            finally:
                self.point.nesting -= 1
            slope = rise / (2 * _STEP)
            return slope if self.point.nesting else _each(slope, lambda each: each + _SLACK * (1 + abs(each)))

        if type(at) is arb:
            return slope(arb(1))
        shape, count = (at.nrows(), at.ncols()), at.nrows() * at.ncols()
        return arb_mat(*shape, [slope(arb_mat(*shape, [int(k == j) for j in range(count)])) for k in range(count)])

    _grad = _deriv

    def _outcomes(self, node: Node) -> list[Value]:
        if 0 not in self._inner:
            self._inner |= {k: _Scope(self.point, self, _OUTCOME, None, k) for k in range(len(_CHANCES))}
        return [self._inner[outcome].value(node) for outcome in range(len(_CHANCES))]

    def _E(self, node: Node) -> Value:
        values = [arb(int(each)) if type(each) is bool else each for each in self._outcomes(node.args[0])]
        if len(node.args) == 1:
            return _average(values)
        given = self._outcomes(node.args[1])  # an event, or a value that tells the first outcome from the others
        weights = [int(each if type(each) is bool else (k > 0) == (self.outcome > 0)) for k, each in enumerate(given)]
        return _average(map(operator.mul, values, weights)) * (1 / _average(map(arb, weights)))

    _Pr = _E

    def _Cov(self, node: Node) -> Value:
        first, second = self._outcomes(node.args[0]), self._outcomes(node.args[-1])
        one, other = _average(first), _average(second)
        return _average((a - one) * transposed(b - other) for a, b in zip(first, second, strict=True))

    _Var = _Cov


def _is_infinite(node: Node) -> bool:
    return node.name == "infinity" or (node.op == "neg" and node.args[0].name == "infinity")


def _average(values: Iterable[Value]) -> Value:
    return total([value * arb(chance) for value, chance in zip(values, _CHANCES, strict=True)])


def _each(value: Value, change: Callable[[arb], arb]) -> Value:
    return change(value) if type(value) is arb else arb_mat([list(map(change, row)) for row in value.tolist()])
