"""The meaning of an expression: its term, its sort, and the conditions under which it is defined."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from verifier.elaboration import (
    analysis,
    binders,
    entries,
    matrices,
    optima,
    probability,
    relations,
    sorts,
    templates,
    unknown_names,
    vectors,
)
from verifier.elaboration.functions import FUNCTIONS, REAL_FUNCTIONS
from verifier.elaboration.scope import Broken, Generic, Scope, Template, Value, tuple_of
from verifier.elaboration.sorts import BOOL, INT, NAT, NUMBERS, REAL, Sort
from verifier.elaboration.type_expressions import BASIC, is_type, read_type
from verifier.logic import forms
from verifier.logic.forms import ZERO
from verifier.logic.terms import Term, make, number
from verifier.printing.printer import show
from verifier.syntax import habits
from verifier.syntax.errors import BadInput, did_you_mean
from verifier.syntax.tree import OF_RANDOM_VALUES, Expr

_OVER_SETS = binders.OPERATORS | optima.OPERATORS | vectors.OPERATORS | analysis.OPERATORS
OPERATORS = _OVER_SETS | probability.OPERATORS
CONSTANTS = {
    "true": Value(forms.TRUE, BOOL),
    "false": Value(forms.FALSE, BOOL),
    **dict.fromkeys(("pi", "π"), Value(make("pi"), REAL)),
}
_SET_ALGEBRA: dict[str, Callable[[Term, Term], Term]] = {
    "union": partial(make, "union"),
    "inter": forms.intersection,
    "\\": forms.difference,
}


class Elaborator(Scope):
    def open_value(self, expr: Expr, hint: Sort | None = None) -> Value:
        if is_type(self, expr) and not (expr.kind == "tuple" and hint and hint.kind == "Pair"):
            return self._type_as_set(expr)
        match expr.kind:
            case "name":
                return self._name(expr)
            case "number":
                value = Fraction(expr.text)
                return Value(number(value), NAT if value.denominator == 1 else REAL)
            case "call":
                return self._call(expr)
            case "infix":
                return self._infix(expr, hint)
            case "chain":
                return (probability.has_law if "~" in expr.text else relations.chain)(self, expr)
            case "prefix" if expr.text == "not":
                return Value(forms.negation(self.statement(expr.args[0])), BOOL)
            case "prefix":
                x = self.value(expr.args[0])
                return entries.of_each(
                    self, x, expr.args[0], lambda _, term: Value(forms.negative(term), _signed(x.sort))
                )
            case "if":
                return self._if(expr, hint)
            case "tuple" if len(expr.args) == 2 and any(relations.infinite_sign(self, end) for end in expr.args):
                return relations.interval(self, expr._replace(text="()"))
            case "tuple":
                return self._tuple(expr, hint)
            case "set":
                return self._set(expr, hint)
            case "interval":
                return relations.interval(self, expr)
        form = self._binding(expr, hint)
        self.note("form", "", form.term, expr)
        return form

    def _binding(self, expr: Expr, hint: Sort | None) -> Value:
        if expr.kind == "builder":
            return binders.builder(self, expr)
        if expr.kind == "quantifier":
            return binders.fun(self, expr, hint) if expr.text == "fun" else binders.quantifier(self, expr)
        if len(expr.args) > 1 and expr.args[-2].kind == "approach" and expr.text not in analysis.LIMITS:
            raise self.error(expr.args[-2].args[1], f"`to` belongs in {', '.join(analysis.LIMITS)}, not in {expr.text}")
        if expr.text not in OPERATORS and analysis.binds(self.names.get(expr.text)):
            return analysis.by_definition(self, expr)
        if expr.text not in OPERATORS:
            known = did_you_mean(expr.text, OPERATORS) or "; the operators are " + ", ".join(OPERATORS)
            raise self.error(expr, f"unknown operator {expr.text}[...]{known}")
        return OPERATORS[expr.text](self, expr)

    def _type_as_set(self, expr: Expr) -> Value:
        if expr.kind == "infix" and expr.text == "->" and not is_type(self, expr.args[0]):
            raise self.error(expr, "an arrow joins two types, as in S -> Real; between statements write implies")
        sort = read_type(self, expr)
        return Value(sorts.members(sort), sorts.compound("Set", sort))

    def _name(self, expr: Expr) -> Value:
        meaning = self.names.get(expr.text) or CONSTANTS.get(expr.text)
        if isinstance(meaning, Value):
            return meaning
        if isinstance(meaning, Broken):
            raise meaning.used(self.source, expr.text, expr)
        if isinstance(meaning, Template):
            return templates.as_value(self, meaning, expr)
        if meaning is None and expr.text in REAL_FUNCTIONS:
            inner, point = self.inner(), Value(self.variable("x", REAL.type), REAL)
            inner.names["its argument"] = point
            body = REAL_FUNCTIONS[expr.text](inner, expr._replace(text="its argument"))
            return templates.function(self, [point], body, inner.conditions)
        if meaning or expr.text in FUNCTIONS:
            raise self.error(expr, f"{expr.text} needs its arguments in brackets")
        raise self._unknown(expr)

    def _unknown(self, expr: Expr) -> BadInput:
        name = expr.text
        if name in relations.INFINITY:
            uses = "as an end of an interval, after `to`, or as the limit in `tends`"
            return self.error(expr, f"{name} is not a number; it can stand {uses}")
        if name in OF_RANDOM_VALUES and self.has_space:
            advice = f"; it takes square brackets, as in {name}[{'X, Y' if name == 'Cov' else '...'}]"
        elif name in OPERATORS:
            advice = f"; the operator is written {name}[x {'in S' if name in _OVER_SETS else '~ D'}](...)"
        else:
            advice = unknown_names.for_value(self, expr, [*FUNCTIONS, *CONSTANTS, *BASIC])
        return self.error(expr, f"unknown name {name}{advice}")

    def _call(self, expr: Expr) -> Value:
        head, *arguments = expr.args
        meaning = self.names.get(head.text) if head.kind == "name" else None
        if isinstance(meaning, Generic):
            return templates.call_generic(self, meaning, expr)
        if isinstance(meaning, Template) and meaning.parameters:
            return templates.call_template(self, meaning, expr)
        if head.kind == "name" and meaning is None and head.text in FUNCTIONS:
            counts, builtin = FUNCTIONS[head.text]
            if len(arguments) not in counts:
                wanted = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
                raise self.error(expr, f"{head.text} takes {wanted} argument(s), not {len(arguments)}")
            return builtin(self, *arguments)
        callee = self.value(head)
        if callee.sort.kind == "Fun":
            domain, result = callee.sort.args
            value = Value(forms.apply(callee.term, templates.argument_of(self, domain, expr)), result)
            return templates.within_limits(self, value, expr) if callee.term.op == "lam" else value
        if callee.sort.kind == "Seq":
            index = templates.argument_of(self, INT, expr)
            in_range = forms.member(index, make("range", forms.ONE, make("len", callee.term)))
            self.require(in_range, expr, "reads {}, whose index may be out of range")
            return Value(make("at", callee.term, index), callee.sort.args[0])
        advice = "; a product needs *" if callee.sort in NUMBERS else ""
        if "\n" in self.source.text[head.end_pos : arguments[0].start_pos].partition("(")[0]:
            advice = "; if the bracket on the next line starts a new step, put `have` before it"
        raise self.error(expr, f"{show(head)} has type {callee.sort} and takes no arguments{advice}")

    def _infix(self, expr: Expr, hint: Sort | None) -> Value:
        op, (left, right) = expr.text, expr.args
        if op in forms.ARITHMETIC:
            a = self.value(left)
            if a.sort.kind == "Set" and op in ("+", "-"):
                raise self.error(expr, f"{op} is for numbers; for sets write A union B, and A \\ B for a difference")
            b = self.value(right)
            if sorts.is_vector(a.sort) or sorts.is_vector(b.sort):
                return matrices.arithmetic(self, expr, a, b)
            a, b = self.numeric(a, left), self.numeric(b, right)
            if op == "/":
                self.require(_nonzero(b.term), right, "divides by {}, which may be 0")
            sort = _widest(a.sort, b.sort, {"-": INT, "/": REAL}.get(op, NAT))
            return Value(forms.ARITHMETIC[op](a.term, b.term), sort)
        if op == "^":
            return self._power(expr)
        if op in ("and", "or", "implies"):
            first, guarded = self.statement(left), self.inner()
            second = guarded.statement(right)
            self.charge(guarded.conditions, partial(forms.implies, forms.negation(first) if op == "or" else first))
            return Value(make(op, first, second), BOOL)
        if op == "iff":
            return Value(forms.equal(self.statement(left), self.statement(right)), BOOL)
        if op == "..":
            low = self.value(left)
            term = make("range", self.convert(low, INT, left), self.expect(right, INT))
            return Value(term, sorts.compound("Set", NAT if low.sort == NAT else INT))
        if op == "|":
            raise self.error(expr, habits.BARS)
        a, b = relations.alike(self, expr.args, hint)
        if a.sort.kind != "Set":
            if op == "\\" and self.source.text[right.start_pos - 1] == "\\":
                raise self.error(right, habits.LATEX)
            raise self.mismatch(left, a.sort, "a set")
        common = self.common(a.sort, b.sort, expr)
        return Value(_SET_ALGEBRA[op](a.term, b.term), common if op == "union" else a.sort)

    def _power(self, expr: Expr) -> Value:
        base = self.value(expr.args[0])
        if base.sort.kind == "Set":
            raise self.error(expr, "a set has no powers; write the complement of A in U as U \\ A")
        if expr.args[1].kind == "set":
            raise self.error(expr.args[1], "an exponent goes in round brackets, as in 2^(n + 1)")
        if sorts.is_vector(base.sort):
            return matrices.power(self, expr, base)
        base, exponent = self.numeric(base, expr.args[0]), self.number(expr.args[1])
        x, y = base.term, exponent.term
        if exponent.sort == INT:
            allowed = make("or", _nonzero(x), make("le", ZERO, y))
            self.require(allowed, expr, "has the power {}, which may be 0 to a negative exponent")
        elif exponent.sort == REAL:
            allowed = make("or", make("lt", ZERO, x), make("and", forms.equal(x, ZERO), make("lt", ZERO, y)))
            self.require(allowed, expr, "has the real power {}, whose base may be negative, or 0 with an exponent <= 0")
        return Value(make("pow", x, y), base.sort if exponent.sort == NAT else REAL)

    def _if(self, expr: Expr, hint: Sort | None) -> Value:
        test, branches = self.statement(expr.args[0]), (self.inner(), self.inner())
        a, b = relations.alike_in(branches, expr.args[1:], hint)
        for branch, guard in zip(branches, (test, forms.negation(test)), strict=True):
            self.charge(branch.conditions, partial(forms.implies, guard))
        a, b = a.beside(b), b.beside(a)
        sort = self.common(a.sort, b.sort, expr)
        return Value(make("ite", test, a.term, b.term), sort)

    def _tuple(self, expr: Expr, hint: Sort | None) -> Value:
        values = []
        for part in expr.args[:-1]:
            first, hint = hint.args if hint and hint.kind == "Pair" else (None, None)
            values.append(self.value(part, first))
        return tuple_of([*values, self.value(expr.args[-1], hint)])

    def _set(self, expr: Expr, hint: Sort | None) -> Value:
        member = hint.args[0] if hint and hint.kind == "Set" else None
        if not expr.args:
            return Value(make("empty", of=(member or INT).type), sorts.compound("Set", member or INT))
        values = relations.alike(self, expr.args, member)
        sort = reduce(lambda a, b: self.common(a, b, expr), [value.sort for value in values])
        singles = [make("single", sorts.cast(value.term, sort)) for value in values]
        return Value(reduce(partial(make, "union"), singles), sorts.compound("Set", sort))


def _widest(*numbers: Sort) -> Sort:
    return max(numbers, key=NUMBERS.index)


def _signed(sort: Sort) -> Sort:
    return INT if sort in (NAT, INT) else REAL


def _nonzero(x: Term) -> Term:
    return forms.negation(forms.equal(x, ZERO))
