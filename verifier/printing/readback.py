"""From a term of the logic to an expression that its author would write for it. Nothing is proved through this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from verifier.logic import forms
from verifier.logic.forms import MINUS_ONE, ONE, ZERO
from verifier.logic.space import CHANCE, OUTCOME, OUTCOMES, informant, is_random
from verifier.logic.terms import Term, abstract, free_variables, make, number, variable
from verifier.logic.types import BOOL, Type
from verifier.printing.arrays import has_indices, is_entry, multiplied
from verifier.printing.wording import APART, FAMILY, Wording, primed, shown_name, tupled
from verifier.syntax.tree import Expr

# A term with shared parts can be exponentially long when written out. What lies past these limits is shown as …
MOST_PARTS = 500
MOST_LEVELS = 60

_INFIX = {"and": "and", "or": "or", "implies": "implies", "range": "..", "pow": "^"}
_RELATIONS = {"le": "<=", "lt": "<", "eq": "=", "member": "in"}
_USUAL_NAMES = {"Int": "ijk", "Set": "ABC", "Fun": "uvw", "Pair": "zw"}
_BINDING = frozenset({"sum", "prod", "max", "sup", "image", "weighted", "integrable", "law", "density"})
# The definitions of the foundation that have a notation, with its word.
_OVER_A_SET = {"summable": "summable", "integral_on": "integral", "integrable_on": "integrable"}
_OVER_A_SET |= {"almost_everywhere": "almost_everywhere"}
_BY_ANOTHER_WORD = {
    "foundation.continuous_at": "continuous",
    "foundation.differentiable_at": "differentiable",
    "foundation.is_gradient": "has_gradient",
    "foundation.gradient": "grad",
    "foundation.p_norm": "norm",
    "foundation.identity_matrix": "identity",
}
_CONVEXITY = {
    "foundation.convex_set": "convex",
    "foundation.convex_function": "convex",
    "foundation.affine_function": "affine",
}
_OF_MATRICES = {"foundation.matrix_vector": "*", "foundation.matrix_product": "*", "foundation.matrix_power": "^"}
_ALONG_A_WAY = frozenset({"tends", "tends_to_infinity", "converges", "lim", "bigO", "eventually"})


def read_back(term: Term, wording: Wording) -> Expr:
    return Reader(wording, free_variables([term])).read(term)


class Reader:
    """Writes terms about the given variables. No two of those, and no binder and a name under it, are shown alike."""

    def __init__(self, wording: Wording, variables: Sequence[Term]) -> None:
        self._wording, self._free = wording, frozenset(variables)
        self._names: dict[str, list[str]] = {}  # by variable; several for a tuple pattern
        self._parts, self._levels = MOST_PARTS, MOST_LEVELS
        self._unsaid: list[Term] = []  # the indices of the vectors that are being written whole
        taken: set[str] = set()
        # A variable that the checker made up gives way to the author's.
        for each in sorted(variables, key=lambda each: "#." in each.data):
            self._names[each.data] = [primed(name, taken) for name in wording.names(each)]
            taken.update(self._names[each.data])

    def read(self, term: Term) -> Expr:
        if self._parts <= 0 or (self._levels <= 0 and term.args):
            return _name("…")
        self._parts, self._levels = self._parts - 1, self._levels - 1
        index = next((each for each in self._unsaid if each.data in term.variables), None)
        folded = self._wording.abbreviation(abstract(index, term) if index else term)
        expr = self._call(folded[0], *folded[1]) if folded else self._written_out(term)
        self._levels += 1
        return expr

    def _written_out(self, term: Term) -> Expr:
        op, args = term.op, term.args
        if op in _SPECIAL and (special := _SPECIAL[op](self, term)):
            return special
        if op == "defined" and term.data in (APART, FAMILY):
            return self._apart("independent", *args[1:]) if term.data == APART else self._family(*args[1:])
        if op == "defined":
            return self._defined(term.data, *args[1:])
        if op in _INFIX:
            return _infix(_INFIX[op], *map(self.read, args))
        if op in ("le", "lt") and self._wording.points_down(term):
            return self._chain(_RELATIONS[op].replace("<", ">"), *reversed(args))
        if op in _RELATIONS:
            return self._chain(_RELATIONS[op], *args)
        if op in _BINDING:
            return self._operator(op, args[0], *self.opened(args[1], args[0]))
        return self._call(op, *args)

    def _defined(self, full_name: str, *args: Term) -> Expr:
        name = full_name.removeprefix("foundation.")
        if name != full_name and name in _OVER_A_SET:
            return self._operator(_OVER_A_SET[name], args[0], *self.opened(args[1], args[0]))
        if full_name in _OF_MATRICES:
            return _infix(_OF_MATRICES[full_name], *map(self.read, args))
        if full_name == "foundation.product_law":
            places = make("range", forms.ONE, args[0])
            return self._operator("product", places, *self.opened(args[1], places))
        if full_name == "foundation.refines" and (first := informant(args[1])) and (second := informant(args[2])):
            return self._apart("determines", args[0], first, second)
        if full_name == "foundation.conditional_mean" and args[0] is CHANCE and (known := informant(args[3])):
            return self._given_value(args[2], known, args[4])
        if name != full_name and name in _ALONG_A_WAY:
            return self._limit(name, *args)
        if full_name in _CONVEXITY and args[0].op == "lam":  # the usual way to mix two points goes unsaid
            is_everywhere = len(args) == 3 and args[2].op == "universe"
            return self._call(_CONVEXITY[full_name], *args[1 : len(args) - is_everywhere])
        return self._call(_BY_ANOTHER_WORD.get(full_name, name), *args)

    def _limit(self, word: str, domain: Term, way: Term, function: Term, *others: Term) -> Expr:
        point, body = self.opened(function, domain, way, *others)
        parts = [self.read(forms.apply(each, point) if word == "bigO" else each) for each in others]
        if word == "tends_to_infinity":
            word, body, parts = "tends", _negated(body) or body, [_infinity(upwards=not _negated(body))]
        (binder,) = self.binders(point, domain)
        whole = Expr("tuple", "", (self.read(body), *parts)) if parts else self.read(body)
        return Expr("operator", word, (Expr("approach", "", (binder, self._target(way, point))), whole))

    def _target(self, way: Term, point: Term) -> Expr:
        gauge, to_a_point = forms.apply(make("fst", way), point), make("snd", way)
        if to_a_point is forms.FALSE and gauge in (point, forms.negative(point)):
            return _infinity(upwards=gauge is point)
        if to_a_point is forms.TRUE and gauge.op == "ite" and gauge.args[1].op == "add":
            target = _negated(shift := gauge.args[1].args[1]) or forms.negative(shift)
            if point.data not in target.variables and gauge is forms.absolute(forms.minus(point, target)):
                return self.read(target)
        return self.read(way)

    def _interval(self, domain: Term) -> Expr | None:
        if self._wording.abbreviation(domain) or not (ends := forms.interval_ends(domain)):
            return None
        low, high = ends
        brackets = ("[" if low and low.op == "le" else "(") + ("]" if high and high.op == "le" else ")")
        start = self.read(low.args[0]) if low else _infinity(upwards=False)
        return Expr("interval", brackets, (start, self.read(high.args[1]) if high else _infinity(upwards=True)))

    def _uniform(self, term: Term) -> Expr | None:
        interval = self._interval(term.args[0])
        return interval and Expr("call", "", (_name("uniform"), interval))

    def _call(self, name: str, *args: Term) -> Expr:
        return Expr("call", "", (_name(name), *map(self.read, args))) if args else _name(name)

    def _chain(self, relation: str, *args: Term) -> Expr:
        zeros = [each for each in args if each.op == "lam" and each.args[0] is ZERO and has_indices(each)]
        return Expr("chain", relation, tuple(self.read(ZERO if [each] == zeros else each) for each in args))

    def opened(self, function: Term, domain: Term | None = None, *avoiding: Term) -> tuple[Term, Term]:
        """A variable, or a tuple of them, whose names capture nothing; and the function's value there."""
        if function.type.args[0] is OUTCOMES and not any(map(is_random, (function, *avoiding))):
            self._names[OUTCOME.data] = [shown_name(OUTCOME.data)]
            return OUTCOME, forms.apply(function, OUTCOME)
        around = (function, *filter(None, [domain]), *avoiding)
        taken = {name for term in around for each in term.variables for name in self._names.get(each, ())}
        type_ = function.type.args[0]

        def is_free(name: str) -> bool:
            return name not in taken and not self._wording.is_abbreviation(name)

        letters = [(each.term, each.word.split()) for each in self._wording.letters(function)]
        if not letters and domain and domain.op == "joint" and domain.type.args[0] is type_:
            first, later = self.opened(domain.args[1], domain.args[0], function, *avoiding)
            both = tupled([first, self._point_of(later, first, function, *avoiding)])
            return both, forms.apply(function, both)
        if not letters or tupled([each for each, _ in letters]).type is not type_:
            usual = (
                "s" * (type_ is OUTCOMES) or shown_name(type_.name)[:1].lower() or _USUAL_NAMES.get(type_.kind, "xyz")
            )
            options = [*(each.word.split() for each in self._wording.habits(domain, type_)), *map(list, usual)]
            names = next((names for names in options if all(map(is_free, names))), options[0])
            letters = [(_shown_as(names, type_), names)]
        points = []
        for point, written in letters:
            names = []
            for name in written:
                while not is_free(name):
                    name += "'"
                taken.add(name)
                names.append(name)
            # The author's own variable is kept if it can be, as the phrases under the binder are about it.
            if names != written or point in self._free or any(point.data in term.variables for term in around):
                point = _shown_as(names, point.type)
            self._names[point.data] = names
            points.append(point)
        return tupled(points), forms.apply(function, tupled(points))

    def _point_of(self, domain: Term, *avoiding: Term) -> Term:
        each = forms.fresh(domain.type.args[0])
        return self.opened(abstract(each, each), domain, *avoiding)[0]

    def names(self, point: Term) -> list[str]:
        """One name for a variable, or one for each part if the author wrote a tuple."""
        return self._names[point.data]

    def _variable(self, term: Term) -> Expr:
        names = [_name(name) for name in self._names.get(term.data, [term.data])]
        return names[0] if len(names) == 1 else Expr("tuple", "", tuple(names))

    def _projection(self, term: Term) -> Expr | None:
        """The name that a tuple pattern gives to this part."""
        whole, skipped = term.args[0], 0
        while whole.op == "snd":
            whole, skipped = whole.args[0], skipped + 1
        names = self._names.get(whole.data, [])[skipped:] if whole.op == "var" else []
        if len(names) < 2:
            return None
        parts = tuple(map(_name, names[:1] if term.op == "fst" else names[1:]))
        return parts[0] if len(parts) == 1 else Expr("tuple", "", parts)

    def binders(self, point: Term, domain: Term) -> tuple[Expr, ...]:
        """`x in S`, `x in S | P`, `x ~ D` or `x ~ D, y ~ K(x)`. The outcome of random values needs none."""
        if point is OUTCOME and domain is CHANCE:
            return ()
        if domain.op == "joint" and point.op == "pair":
            later = forms.apply(domain.args[1], point.args[0])
            return *self.binders(point.args[0], domain.args[0]), *self.binders(point.args[1], later)
        if domain.op == "filter" and not self._wording.abbreviation(domain) and not self._notation_for(domain):
            whole = Expr("binder", "in", (self.read(point), self.read(domain.args[0])))
            return (Expr("filtered", "", (whole, self.read(forms.apply(domain.args[1], point)))),)
        return (Expr("binder", "~" if domain.type.kind == "Dist" else "in", (self.read(point), self.read(domain))),)

    def _operator(self, word: str, domain: Term, point: Term, body: Term) -> Expr:
        kind = "quantifier" if word in ("forall", "exists", "fun") else "operator"
        if word in ("integral", "integrable", "density", "almost_everywhere") and (interval := self._interval(domain)):
            return Expr(kind, word, (Expr("binder", "in", (self.read(point), interval)), self.read(body)))
        return Expr(kind, word, (*self.binders(point, domain), self.read(body)))

    def _add(self, term: Term) -> Expr:
        a, b = term.args
        taken = _negated(b)
        return _infix("-" if taken else "+", self.read(a), self.read(taken or b))

    def _mul(self, term: Term) -> Expr:
        a, b = term.args
        if a is MINUS_ONE:
            if b.op == "floor" and (inner := _negated(b.args[0])):
                return self._call("ceil", inner)
            if b.op in ("max", "sup"):
                point, body = self.opened(b.args[1], b.args[0])
                if inner := _negated(body):
                    return self._operator("min" if b.op == "max" else "inf", b.args[0], point, inner)
            return Expr("prefix", "-", (self.read(b),))
        if b.op == "inv":
            return _infix("/", self.read(a), self.read(b.args[0]))
        if b.op == "num" and b.data.numerator == 1 and b is not ONE:
            return _infix("/", self.read(a), _number(1 / b.data))
        return _infix("*", self.read(a), self.read(b))

    def _ite(self, term: Term) -> Expr:
        test, a, b = term.args
        if a is ONE and b is ZERO:
            return self._call("ind", test)
        if test.op == "le":
            if test.args == (ZERO, a) and b is forms.negative(a):
                return self._call("abs", a)
            if test.args in ((a, b), (b, a)):
                return self._call("min" if test.args[0] is a else "max", *test.args)
        return Expr("if", "", tuple(map(self.read, term.args)))

    def _not(self, term: Term) -> Expr:
        (inner,) = term.args
        if inner.op in ("eq", "member"):
            return self._chain("!=" if inner.op == "eq" else "notin", *inner.args)
        if inner.op == "forall":
            point, body = self.opened(inner.args[1], inner.args[0])
            if body.op == "not":
                return self._operator("exists", inner.args[0], point, body.args[0])
        return Expr("prefix", "not", (self.read(inner),))

    def _forall(self, term: Term) -> Expr:
        point, body = self.opened(term.args[1], term.args[0])
        if other := _container(point, body):
            return self._chain("subset", term.args[0], other)
        return self._operator("forall", term.args[0], point, body)

    def _notation_for(self, term: Term) -> Callable[[], Expr] | None:
        """What writes a filtered set that has a notation of its own."""
        domain, point = term.args[0], forms.fresh(term.args[1].type.args[0], term)
        test = forms.apply(term.args[1], point)
        if domain.op == "universe" and domain.data.kind == "Int" and test.op == "le" and test.args == (ZERO, point):
            return lambda: _name("Nat")
        if other := _container(point, test.args[0] if test.op == "not" else test):
            return lambda: _infix("\\" if test.op == "not" else "inter", self.read(domain), self.read(other))
        if domain.op == "subsets" and test.op == "eq":
            size = test.args[1]
            if test.args[0] is forms.card(point) and point.data not in size.variables:
                return lambda: self._call("subsets", domain.args[0], size)
        if optimised := forms.optimised(term):
            word = "argmin" if optimised[1] else "argmax"
            chosen = self.opened(term.args[1], domain)[0]
            return lambda: self._operator(word, domain, chosen, forms.apply(optimised[0], chosen))
        return None

    def _filter(self, term: Term) -> Expr:
        if notation := self._notation_for(term):
            return notation()
        point, test = self.opened(term.args[1], term.args[0])
        return Expr("builder", "", (Expr("binder", "in", (self.read(point), self.read(term.args[0]))), self.read(test)))

    def _union(self, term: Term) -> Expr:
        a, b = map(self.read, term.args)
        if a.kind == b.kind == "set" and a.args and term.args[1].op == "single":
            return Expr("set", "", a.args + b.args)
        return _infix("union", a, b)

    def _sum(self, term: Term) -> Expr | None:
        function = term.args[1]
        if vectors := self._multiplied(term):
            whole = self._call("inner" if len(vectors) == 2 else "norm", *vectors)
            return whole if len(vectors) == 2 else _infix("^", whole, _number(Fraction(2)))
        return self._call("card", term.args[0]) if function.op == "lam" and function.args[0] is ONE else None

    def _root(self, term: Term) -> Expr | None:
        vectors = self._multiplied(term.args[0])
        return self._call("norm", *vectors) if len(vectors) == 1 else None

    def _multiplied(self, total: Term) -> tuple[Term, ...]:
        """Unless the author writes such a sum by its entries."""
        vectors = multiplied(total)
        return () if not vectors or self._wording.letters(total.args[1]) else vectors

    def _mean(self, term: Term) -> Expr:
        dist = term.args[0]
        point, body = self.opened(term.args[1], dist)
        if body.op == "ite" and body.args[1:] == (ONE, ZERO):
            return self._operator("Pr", dist, point, body.args[0])

        def uncentred(part: Term) -> Term | None:
            mean = _negated(part.args[1]) if part.op == "add" else None
            if mean and mean.op == "mean" and mean.args[0] is dist and point.variables.isdisjoint(mean.variables):
                return part.args[0] if forms.apply(mean.args[1], point) is part.args[0] else None
            return None

        if body.op == "pow" and body.args[1] is number(2) and (value := uncentred(body.args[0])):
            return self._operator("Var", dist, point, value)
        if body.op == "mul" and (first := uncentred(body.args[0])) and (second := uncentred(body.args[1])):
            return self._of_both("Cov", dist, point, first, second)
        return self._operator("E", dist, point, body)

    def _of_both(self, word: str, dist: Term, point: Term, *parts: Term) -> Expr:
        return Expr("operator", word, (*self.binders(point, dist), Expr("tuple", "", tuple(map(self.read, parts)))))

    def _apart(self, word: str, dist: Term, first: Term, second: Term) -> Expr:
        point, value = self.opened(first, dist, second)
        return self._of_both(word, dist, point, value, forms.apply(second, point))

    def _given_value(self, function: Term, known: Term, outcome: Term) -> Expr:
        """`E[X | Y]`, `Pr[A | Y]` or `Var[X | Y]`, applied to the outcome if that has a name."""
        self._names.setdefault(OUTCOME.data, [shown_name(OUTCOME.data)])
        word, body = "E", forms.apply(function, OUTCOME)
        if body.op == "ite" and body.args[1:] == (ONE, ZERO):
            word, body = "Pr", body.args[0]
        elif body.op == "pow" and body.args[1] is number(2) and body.args[0].op == "add":
            value, centre = body.args[0].args[0], _negated(body.args[0].args[1])
            if centre and centre.data == "foundation.conditional_mean" and informant(centre.args[4]) is known:
                word, body = ("Var", value) if centre.args[3] is abstract(OUTCOME, value) else (word, body)
        whole = Expr("operator", word, (_infix("|", self.read(body), self.read(forms.apply(known, OUTCOME))),))
        return whole if outcome is OUTCOME else Expr("call", "", (whole, self.read(outcome)))

    def _equation(self, term: Term) -> Expr | None:
        left, right = term.args
        if left.op == "law" and left.args[0] is CHANCE and not is_random(term):
            return self._chain("~", self.opened(left.args[1], CHANCE)[1], right)
        return _infix("iff", *map(self.read, term.args)) if left.type is BOOL else None

    def _lambda(self, term: Term) -> Expr:
        index = forms.fresh(term.data, term, *self._unsaid, name="unsaid")
        if has_indices(term) and is_entry(entry := forms.apply(term, index), index) and not self._wording.letters(term):
            self._unsaid.append(index)
            whole = self._written_out(entry)
            self._unsaid.pop()
            return whole
        return self._operator("fun", forms.universe(term.data), *self.opened(term))

    def _entries(self, term: Term) -> tuple[Expr, ...]:
        """The parts of a tuple, or the term alone."""
        if term.op == "pair":
            return self.read(term.args[0]), *self._entries(term.args[1])
        expr = self.read(term)
        return expr.args if expr.kind == "tuple" else (expr,)

    def _application(self, term: Term) -> Expr:
        if term.args[1] in self._unsaid or (term.args[1] is OUTCOME and term.args[0].op == "var"):
            return self.read(term.args[0])
        return Expr("call", "", (self.read(term.args[0]), *self._entries(term.args[1])))

    def _sequence(self, term: Term) -> Expr:
        point, body = self.opened(term.args[1], None, term.args[0])
        indices = _infix("..", self.read(ONE), self.read(term.args[0]))
        return Expr("operator", "seq", (Expr("binder", "in", (self.read(point), indices)), self.read(body)))

    def _family(self, dist: Term, indices: Term, family: Term) -> Expr:
        index, member = self.opened(family, indices)
        point, body = self.opened(member, dist, index, indices)
        binders = (*self.binders(point, dist), *self.binders(index, indices))
        return Expr("operator", "independent", (*binders, self.read(body)))

    def _joint(self, term: Term) -> Expr:
        first, later = self.opened(term.args[1], term.args[0])
        both = tupled([first, self._point_of(later, first)])
        return self._operator("law", term, both, both)

    def _pi(self, _: Term) -> Expr:
        return _name("π" if ["pi"] in self._names.values() else "pi")


def _shown_as(names: Sequence[str], type_: Type) -> Term:
    return variable(f"{' '.join(names)}#shown", type_)


def _name(text: str) -> Expr:
    return Expr("name", shown_name(text))


def _infinity(*, upwards: bool) -> Expr:
    return _name("infinity") if upwards else Expr("prefix", "-", (_name("infinity"),))


def _infix(word: str, *args: Expr) -> Expr:
    return Expr("infix", word, args)


def _type(type_: Type) -> Expr:
    args = tuple(map(_type, type_.args))
    if type_.kind in ("Fun", "Pair"):
        return _infix("->", *args) if type_.kind == "Fun" else Expr("tuple", "", args)
    return Expr("call", "", (_name(type_.kind), *args)) if args else _name(type_.name or type_.kind)


def _number(value: Fraction) -> Expr:
    if value < 0:
        return Expr("prefix", "-", (_number(-value),)) if value.denominator == 1 else _ratio(value)
    return Expr("number", str(Decimal(value.numerator))) if value.denominator == 1 else _ratio(value)


def _ratio(value: Fraction) -> Expr:
    return _infix("/", _number(Fraction(value.numerator)), _number(Fraction(value.denominator)))


def _negated(term: Term) -> Term | None:
    """x, if the term reads as -x."""
    if term.op == "num":
        return number(-term.data) if term.data < 0 else None
    return term.args[1] if term.op == "mul" and term.args[0] is MINUS_ONE else None


def _container(point: Term, test: Term) -> Term | None:
    """B, if the test says that the point is in a fixed set B."""
    if test.op == "member" and test.args[0] is point and point.variables.isdisjoint(test.args[1].variables):
        return test.args[1]
    return None


_SPECIAL: dict[str, Callable[[Reader, Term], Expr | None]] = {
    "var": Reader._variable,
    "bound": lambda _, term: _name(f"_{term.data}"),
    "num": lambda _, term: _number(term.data),
    "pi": Reader._pi,
    "lam": Reader._lambda,
    "app": Reader._application,
    "at": Reader._application,
    "pair": lambda reader, term: Expr("tuple", "", reader._entries(term)),
    "fst": Reader._projection,
    "snd": Reader._projection,
    "add": Reader._add,
    "mul": Reader._mul,
    "inv": lambda reader, term: _infix("/", reader.read(ONE), reader.read(term.args[0])),
    "ite": Reader._ite,
    "not": Reader._not,
    "eq": Reader._equation,
    "forall": Reader._forall,
    "universe": lambda _, term: _type(term.data),
    "default": lambda _, term: Expr("call", "", (_name("default"), _type(term.data))),
    "empty": lambda _, term: Expr("set"),
    "single": lambda reader, term: Expr("set", "", (reader.read(term.args[0]),)),
    "union": Reader._union,
    "filter": Reader._filter,
    "sum": Reader._sum,
    "sqrt": Reader._root,
    "seq": Reader._sequence,
    "mean": Reader._mean,
    "independent": lambda reader, term: reader._family(*term.args),
    "joint": Reader._joint,
    "uniform": Reader._uniform,
}
