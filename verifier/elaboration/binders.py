"""Variables that range over sets, and the forms that bind them."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from verifier.elaboration import sorts
from verifier.elaboration.entries import of_each
from verifier.elaboration.relations import domain_of, relate
from verifier.elaboration.scope import Scope, Value, components
from verifier.elaboration.sorts import BOOL, REAL, Sort
from verifier.elaboration.templates import as_one_variable, function, of_foundation
from verifier.elaboration.type_expressions import read_type
from verifier.logic import forms
from verifier.logic.items import Condition
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.logic.types import Type, is_number
from verifier.syntax.precedence import COMPARING
from verifier.syntax.tree import Expr


class Range(Struct, frozen=True):
    variable: Term
    sort: Sort  # of the variable
    domain: Term  # a set, or after `~` a distribution; it may mention the variables before it
    conditions: tuple[Condition, ...]  # of the domain
    written: Expr  # the domain


def name_pattern(scope: Scope, pattern: Expr, sort: Sort, type_: Type) -> Term:
    """A new variable, with the names of the pattern declared as its parts."""
    names = pattern.args or (pattern,)
    variable = scope.variable("_".join(name.text for name in names), type_)
    parts, rest = [], sort
    for _ in names[1:]:
        if rest.kind != "Pair":
            raise scope.error(pattern, f"this pattern needs a tuple of {len(names)}, but the values have type {sort}")
        parts.append(rest.args[0])
        rest = rest.args[1]
    for name, term, part in zip(names, components(variable, len(names)), [*parts, rest], strict=True):
        scope.declare(name.text, name, Value(term, part))
    return variable


def bind(scope: Scope, binders: Sequence[Expr], read: Callable[[Scope, Expr], Value] | None = None) -> list[Range]:
    """Declares the variables in the scope. The conditions of their domains are left to the caller."""
    ranges: list[Range] = []
    for each in binders:
        binder = each.args[0] if each.kind == "filtered" else each
        *patterns, written = binder.args
        reading = scope.inner()
        domain = (read or _set_of)(reading, binder)
        if binder.text in COMPARING and any(earlier.variable.data in domain.term.variables for earlier in ranges):
            for name in (pattern for pattern in patterns if pattern.text in scope.names):
                advice = "put a condition on it after a bar, or give the new variable another name"
                raise scope.error(name, f"this would bind a new real {name.text}, and hide the one in scope; {advice}")
        for pattern in patterns:
            variable = name_pattern(scope, pattern, domain.sort.args[0], domain.term.type.args[0])
            ranges.append(Range(variable, domain.sort.args[0], domain.term, reading.gathered(written), written))
        if each.kind == "filtered":
            if read:
                raise scope.error(each, "only a set can be filtered here; a condition goes after the body: (A | B)")
            ranges[-1] = _filtered(scope, ranges[-1], each)
        for pattern, new in zip(patterns, ranges[-len(patterns) :], strict=True):
            _note_range(scope, pattern, new.variable, new.domain)
    return ranges


def _note_range(scope: Scope, pattern: Expr, variable: Term, domain: Term) -> None:
    scope.note("bound", " ".join(name.text for name in pattern.args or (pattern,)), variable, pattern, domain)


def _set_of(scope: Scope, binder: Expr) -> Value:
    written = binder.args[-1]
    if binder.text == "~":
        raise scope.error(binder, "~ draws from a distribution, in E, Pr and Var; here write `in` and a set")
    if binder.text == "in":
        return domain_of(scope, written)
    if binder.text == "subset":
        whole = domain_of(scope, written)
        return Value(make("subsets", whole.term), sorts.compound("Set", whole.sort))
    point = scope.variable("x", REAL.type)
    test = relate(scope, binder.text, Value(point, REAL), scope.number(written), binder)
    scope.note("form", "", test, binder, point)
    return Value(make("filter", sorts.members(REAL), abstract(point, test)), sorts.compound("Set", REAL))


def _filtered(scope: Scope, whole: Range, filtered: Expr) -> Range:
    testing, outside = scope.inner(), scope.inner()
    domain = make("filter", whole.domain, abstract(whole.variable, testing.statement(filtered.args[1])))
    outside.charge(whole.conditions)
    outside.charge(testing.conditions, partial(for_all, [whole]))
    return Range(whole.variable, whole.sort, domain, outside.gathered(filtered), filtered._replace(kind="builder"))


def for_all(ranges: Sequence[Range], body: Term) -> Term:
    return nest(forms.forall, ranges, body)


def nest(form: Callable[[Term, Term, Term], Term], ranges: Sequence[Range], body: Term) -> Term:
    for each in reversed(ranges):
        body = form(each.variable, each.domain, body)
    return body


def require_finite(scope: Scope, domain: Term, written: Expr, action: str, *, inhabited: bool = False) -> None:
    scope.require(make("finite", domain), written, action + " {}, which may be infinite")
    if inhabited:
        require_inhabited(scope, domain, written, action)


def require_inhabited(scope: Scope, domain: Term, written: Expr, action: str) -> None:
    nothing = make("empty", of=domain.type.args[0])
    scope.require(forms.negation(forms.equal(domain, nothing)), written, action + " {}, which may be empty")


def charge_domains(scope: Scope, ranges: Sequence[Range]) -> None:
    for index, each in enumerate(ranges):
        scope.charge(each.conditions, partial(for_all, ranges[:index]))


def over_sets(
    scope: Scope, expr: Expr, finite_for: str = "", *, inhabited: bool = False, or_summable: bool = False
) -> tuple[list[Range], Value]:
    """The ranges and the body of a form, with all their conditions charged.

    With `finite_for` or `inhabited`, the form may be taken over one range at a time: see `_as_one_set`.
    """
    inner = scope.inner()
    written = bind(inner, expr.args[:-1])
    body = inner.value(expr.args[-1])
    charge_domains(scope, written)
    whole = Expr("tuple", "", expr.args[:-1], expr.args[0].start_pos, expr.args[-2].end_pos)
    ranges = _as_one_set(written, whole, inhabited=inhabited) if finite_for or inhabited else written
    for index, each in enumerate(ranges if finite_for else ()):
        level, around = scope.inner(), partial(for_all, ranges[:index])
        require_finite(level, each.domain, each.written, finite_for)
        if index + 1 < len(ranges):  # an infinite range is a fault only if infinitely many of its members count
            counted = make("finite", _leading_on(written[index:]))
            level.conditions = [replace(condition, needed=counted) for condition in level.conditions]
        if or_summable and scope.foundation("summable") and not is_plainly_finite(each.domain):
            level.conditions = [_or_summable(scope, it, ranges[index:], body, expr) for it in level.conditions]
        if inhabited:
            require_inhabited(level, each.domain, each.written, finite_for)
        scope.charge(level.conditions, around)
    scope.charge(inner.conditions, partial(for_all, written))
    return ranges, body


def is_plainly_finite(domain: Term) -> bool:
    if domain.op in ("filter", "image", "subsets"):
        return is_plainly_finite(domain.args[0])
    return (
        all(map(is_plainly_finite, domain.args)) if domain.op == "union" else domain.op in ("range", "single", "empty")
    )


def _or_summable(scope: Scope, finite: Condition, ranges: Sequence[Range], body: Value, use: Expr) -> Condition:
    """The terms' sizes are added over the inner ranges, so that the whole family is summable and not only in stages."""
    first, *inner = ranges

    def is_summable(scope: Scope, entry: Term) -> Value:
        terms = nest(_sum, inner, forms.absolute(entry)) if inner else entry
        return of_foundation(scope, "summable", [first.domain, abstract(first.variable, terms)], use)

    summable = of_each(scope, body, use.args[-1], is_summable).term
    needed = finite.needed and make("or", finite.needed, summable)
    fault = finite.fault + ", with terms that may not be summable"
    return replace(finite, term=make("or", finite.term, summable), needed=needed, fault=fault)


def _sum(variable: Term, domain: Term, body: Term) -> Term:
    return make("sum", domain, abstract(variable, body))


def _as_one_set(ranges: Sequence[Range], whole: Expr, *, inhabited: bool) -> list[Range]:
    """Ranges with the same tuples, without the members of an outer range that leave nothing for the inner ones.

    Those would make `min[i, j in 1..n | i < j]` take the minimum of nothing at i = n, and
    `sum[i, j in Nat | i + j = 3]` add infinitely many zeros. Elsewhere a range stays as it is, which is easier to use.
    """
    narrowed = []
    for index, each in enumerate(ranges):
        dependent = [later for later in ranges[index + 1 :] if each.variable.data in later.domain.variables]
        may_empty = any(not _surely_inhabited(later.domain, each) for later in dependent)
        harmful = may_empty and (inhabited or is_endless(each.domain))
        narrowed.append(replace(each, domain=_leading_on(ranges[index:]), written=whole) if harmful else each)
    return narrowed


def _leading_on(ranges: Sequence[Range]) -> Term:
    """The members of the first range for which the others have members too."""
    first, *between, last = ranges
    domain, point = last.domain, last.variable
    if domain.op == "range":
        some = make("le", *domain.args)
    elif domain.op == "filter":
        some = forms.exists(point, domain.args[0], forms.apply(domain.args[1], point))
    else:
        some = forms.negation(forms.equal(domain, make("empty", of=point.type)))
    return make("filter", first.domain, abstract(first.variable, nest(forms.exists, between, some)))


def _surely_inhabited(domain: Term, outer: Range) -> bool:
    """As `1..i` and `i..n` are for i in `1..n`."""
    if domain.op != "range" or outer.domain.op != "range":
        return False
    return domain.args in ((outer.domain.args[0], outer.variable), (outer.variable, outer.domain.args[1]))


def is_endless(domain: Term) -> bool:
    """Whether it is all of a type with infinitely many members, such as Int or Nat."""
    if domain is sorts.members(sorts.NAT):
        return True
    return domain.op == "universe" and (is_number(domain.data) or domain.data.kind == "Seq")


def over_tuples(scope: Scope, ranges: Sequence[Range], body: Term) -> tuple[Term, Term]:
    """One set for all the ranges, and the body as a function on it."""
    point, values = as_one_variable(scope, [each.variable for each in ranges])
    domain = ranges[0].domain
    if values:
        inside = forms.conjunction(forms.member(each.variable, each.domain) for each in ranges)
        domain = make("filter", forms.universe(point.type), abstract(point, substitute(inside, values)))
    return domain, abstract(point, substitute(body, values))


def quantifier(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr)
    if body.sort != BOOL:
        raise scope.mismatch(expr.args[-1], body.sort, "a statement")
    return Value(nest(forms.forall if expr.text == "forall" else forms.exists, ranges, body.term), BOOL)


def fun(scope: Scope, expr: Expr, hint: Sort | None) -> Value:
    inner, parameters = scope.inner(), []
    for binder in expr.args[:-1]:
        if binder.text != "in":
            raise scope.error(binder, "a function is given on a whole type, as in fun x in Real: ...")
        sort = read_type(inner, binder.args[-1])
        for pattern in binder.args[:-1]:
            parameters.append(Value(name_pattern(inner, pattern, sort, sort.type), sort))
            _note_range(scope, pattern, parameters[-1].term, sorts.members(sort))
    body = inner.value(expr.args[-1], hint.args[1] if hint and hint.kind == "Fun" else None)
    return function(scope, parameters, body, inner.conditions)


def builder(scope: Scope, expr: Expr) -> Value:
    (only,) = bind(scope.inner(), [expr._replace(kind="filtered")])
    scope.charge(only.conditions)
    return Value(only.domain, sorts.compound("Set", only.sort))


_AGGREGATES = {"sum": "sums over", "prod": "multiplies over", "max": "maximises over", "min": "minimises over"}


def aggregate(scope: Scope, expr: Expr) -> Value:
    is_extreme, is_sum = expr.text in ("max", "min"), expr.text == "sum"
    ranges, body = over_sets(scope, expr, _AGGREGATES[expr.text], inhabited=is_extreme, or_summable=is_sum)

    def form(variable: Term, domain: Term, term: Term) -> Term:
        if expr.text == "min":
            return forms.negative(make("max", domain, abstract(variable, forms.negative(term))))
        return make(expr.text, domain, abstract(variable, term))

    body = body if is_sum else scope.numeric(body, expr.args[-1])
    return of_each(scope, body, expr.args[-1], lambda _, entry: Value(nest(form, ranges, entry), body.sort))


def image(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr)
    return Value(make("image", *over_tuples(scope, ranges, body.exact)), sorts.compound("Set", body.sort))


def sequence(scope: Scope, expr: Expr) -> Value:
    ranges, body = over_sets(scope, expr)
    indices = ranges[0].domain
    if len(ranges) > 1 or indices.op != "range" or indices.args[0] is not forms.ONE:
        raise scope.error(expr.args[0], "a sequence is written seq[i in 1..m](...)")
    term = make("seq", indices.args[1], abstract(ranges[0].variable, body.exact))
    return Value(term, sorts.compound("Seq", body.sort))


OPERATORS = {**dict.fromkeys(_AGGREGATES, aggregate), "image": image, "seq": sequence}
