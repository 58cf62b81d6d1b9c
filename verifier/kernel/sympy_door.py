"""The door to sympy: identities of rational functions, and derivatives of smooth expressions.

sympy forgets domains as it builds, so each theorem carries conditions that are read from our own terms.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Refused, Theorem, _derived
from verifier.logic import types
from verifier.logic.forms import ZERO, apply, conjunction, equal, fresh, implies, minus, negation, negative
from verifier.logic.terms import Term, make, number, substitute, subterms
from verifier.logic.types import REAL, fits, is_number


def _is_rational(term: Term) -> bool:
    return term.op in ("num", "add", "mul", "inv") or literal_power(term) is not None


def _require_numbers(*terms: Term) -> None:
    if any(term.loose or not is_number(term.type) for term in terms):
        raise Refused("sympy takes only numbers that stand alone")


def identity(left: Term, right: Term) -> Theorem:
    """|- (each denominator is not 0) implies left = right, if they are the same rational function of their atoms."""
    _require_numbers(left, right)
    parts = list(subterms(left, right))
    atoms = [part for part in parts if is_number(part.type) and not part.loose and not _is_rational(part)]
    field, *unknowns = sympy.field([sympy.Symbol(f"x{index}") for index in range(len(atoms) + 1)], sympy.QQ)
    values: dict[Term, Any] = dict(zip(atoms, unknowns[1:], strict=True))
    denominators: list[Term] = []

    def value(term: Term) -> Any:
        if term not in values:
            args = [value(arg) for arg in term.args]
            if term.op == "num":
                values[term] = field(sympy.QQ(term.data.numerator, term.data.denominator))
            elif term.op == "inv":
                if not args[0]:
                    raise Refused("a denominator is always 0")
                denominators.append(term.args[0])
                values[term] = 1 / args[0]
            elif term.op == "pow":
                values[term] = args[0] ** power if (power := literal_power(term)) else field.one
            else:
                values[term] = args[0] + args[1] if term.op == "add" else args[0] * args[1]
        return values[term]

    if value(left) - value(right):
        raise Refused("not an identity")
    conditions = conjunction(negation(equal(each, ZERO)) for each in denominators)
    return _derived(implies(conditions, equal(left, right)), [], engine="sympy")


def derivative(function: Term, point: Term, branches: Sequence[bool] = ()) -> Theorem:
    """|- (each part is smooth at the point) implies differentiable(f, x) and deriv(f, x) = the formula for it.

    `branches` picks a branch of each `if` in turn, on condition that its comparison holds, or fails, strictly there.
    """
    _require_numbers(point)
    if function.loose or not fits(function.type, types.function(REAL, REAL)):
        raise Refused("not a real function that stands alone")
    var = fresh(REAL, function, point)
    reading = _Smooth(var, branches)
    slope = reading.term(sympy.diff(reading.expression(apply(function, var)), reading.symbol(var)))
    reading.expression(slope, only_conditions=True)  # the answer must have a meaning there too
    conditions, slope = (substitute(each, {var: point}) for each in (conjunction(reading.conditions), slope))
    claim = make("and", make("differentiable", function, point), equal(make("deriv", function, point), slope))
    return _derived(implies(conditions, claim), [], engine="sympy")


class _Exp(sympy.Function):  # type: ignore[misc]
    """sympy's own would turn exp(x) * exp(x) into exp(2 * x), a term that the function does not have."""

    def fdiff(self, _argument: int = 1) -> Any:
        return self


class _Smooth:
    """Translates both ways, and collects the strict conditions under which each part is smooth near `var`."""

    def __init__(self, var: Term, branches: Sequence[bool]) -> None:
        self.var, self.branches = var, list(branches)
        self.taken: dict[Term, bool] = {}
        self.symbols: dict[Term, Any] = {}
        self.conditions: dict[Term, None] = {}

    def symbol(self, term: Term) -> Any:
        return self.symbols.setdefault(term, sympy.Symbol(f"x{len(self.symbols)}"))

    def frozen(self, term: Term) -> Any:
        """The value of a term at the point, as a constant."""
        return self.symbol(make("add", term, ZERO))

    def expression(self, term: Term, only_conditions: bool = False) -> Any:
        op, args = term.op, term.args
        if op == "num":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        if term is self.var or self.var.data not in term.variables:
            return self.symbol(term)
        if op in ("app", "deriv") and self.var.data not in args[0].variables and args[0].type.args[0] is REAL:
            if only_conditions:
                return self.symbol(term)
            if op == "app":  # by the chain rule, an unknown function may be replaced by its tangent
                self.conditions[make("differentiable", *args)] = None
                change = self.expression(args[1]) - self.frozen(args[1])
                return self.frozen(term) + self.frozen(make("deriv", *args)) * change
        if op == "ite" and args[0].op in ("le", "lt") and (args[0] in self.taken or self.branches):
            holds = self.taken[args[0]] = self.taken[args[0]] if args[0] in self.taken else self.branches.pop(0)
            for side in args[0].args:  # which are then continuous, so the branch is the same near the point
                self.expression(side)
            self.conditions[make("lt", *args[0].args[:: 1 if holds else -1])] = None
            return self.expression(args[1 if holds else 2], only_conditions)
        if op not in ("add", "mul", "inv", "pow", "exp", "log", "sqrt", "cos"):
            raise Refused(f"{op} is not known to be smooth")
        inner = [self.expression(arg, only_conditions) for arg in args]
        whole_power = op == "pow" and args[1].op == "num" and args[1].data.denominator == 1
        if op == "inv" or (whole_power and args[1].data < 0):
            self.conditions[negation(equal(args[0], ZERO))] = None
        elif op in ("log", "sqrt", "pow") and not whole_power:
            self.conditions[make("lt", ZERO, args[0])] = None
        if op == "pow" and args[1].op == "num" and abs(args[1].data) > 1000:
            raise Refused("the power is too large")
        if op in ("inv", "exp"):
            return 1 / inner[0] if op == "inv" else _Exp(inner[0])
        return getattr(sympy, op.capitalize() if op in ("add", "mul", "pow") else op)(*inner)

    def term(self, expression: Any) -> Term:
        if expression.is_Rational:
            return number(Fraction(int(expression.p), int(expression.q)))
        if expression.is_Symbol:
            term = next(term for term, symbol in self.symbols.items() if symbol == expression)
            return term.args[0] if term.op == "add" and term.args[1] is ZERO else term
        if expression is sympy.E:
            return make("exp", number(1))
        args = [self.term(arg) for arg in expression.args]
        if expression.is_Add or expression.is_Mul:
            return reduce(lambda a, b: make("add" if expression.is_Add else "mul", a, b), args)
        if expression.is_Pow:
            return self._power(*args)
        if expression.func is sympy.sin:
            return make("cos", minus(args[0], make("mul", make("pi"), number(Fraction(1, 2)))))
        if expression.func in (_Exp, sympy.exp, sympy.log, sympy.cos):
            return make(expression.func.__name__.strip("_").lower(), *args)
        raise Refused("sympy left the whitelist")

    def _power(self, base: Term, exponent: Term) -> Term:
        """Bases without the variable get their conditions here, since nothing else looks inside them."""
        if exponent.op != "num" or exponent.data.denominator != 1:
            self.conditions[make("lt", ZERO, base)] = None
        if exponent.op != "num" or exponent.data.denominator > 2:
            return make("pow", base, exponent)
        if exponent.data < 0:
            self.conditions[negation(equal(base, ZERO))] = None
            return make("inv", self._power(base, negative(exponent)))
        if exponent.data.denominator == 2:
            base, exponent = make("sqrt", base), number(exponent.data.numerator)
        return base if exponent.data == 1 else make("pow", base, exponent)
