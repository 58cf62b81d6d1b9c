"""`let` and `define`: making a template, and unfolding it where it is used."""

from collections.abc import Sequence
from functools import cache, reduce

from lark import Token
from msgspec.structs import replace

from verifier.elaboration import sorts
from verifier.elaboration.recursion import typed_body
from verifier.elaboration.scope import Generic, Meaning, Scope, Template, Value, components, rewritten, tuple_of
from verifier.elaboration.sorts import Sort
from verifier.elaboration.type_expressions import is_type, read_type
from verifier.logic.items import HOLE, Condition, Phrase
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.printing.printer import show
from verifier.syntax import limits
from verifier.syntax.tree import Expr

Declarations = Sequence[tuple[list[Token], Expr]]


def declared(scope: Scope, declarations: Declarations) -> list[tuple[Token, Expr]]:
    """Each name with its type."""
    found = [(name, type_) for names, type_ in declarations for name in names]
    distinct(scope, [name for name, _ in found])
    return found


def distinct(scope: Scope, names: Sequence[Token]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise scope.error(name, f"{name} is declared twice")
        seen.add(name)


def abbreviation(scope: Scope, declarations: Declarations, body: Expr, where: Expr | None = None) -> Meaning:
    if not declarations and is_type(scope, body):
        sort = read_type(scope, body)
        _check_type_size(scope, sort, body)
        return sort
    return _template(scope.inner(), declarations, body, where)


def _template(inner: Scope, declarations: Declarations, body: Expr, where: Expr | None) -> Template:
    parameters = {}
    for name, type_ in declared(inner, declarations):
        sort = read_type(inner, type_)
        parameters[str(name)] = Value(inner.variable(name, sort.type), sort)
        inner.declare(name, name, parameters[name])
    for part in _conjuncts(where) if where else ():
        inner.require(inner.statement(part), part, "uses a definition that needs {}, which may fail")
    stated = tuple(inner.conditions)
    value = _blank(inner, body) or (
        typed_body(inner, parameters, body) if body.kind == "typed" else inner.open_value(body)
    )
    variables = tuple(each.term for each in parameters.values())
    definition = Phrase("definition", "", value.term, variables, inner.source.span(body), inner.take_phrases())
    body_value, conditions = within_limits(inner, value, body), inner.gathered(body)
    return Template(tuple(parameters.values()), body_value, conditions, definition, stated)


def _conjuncts(expr: Expr) -> list[Expr]:
    return [part for each in expr.args for part in _conjuncts(each)] if expr[:2] == ("infix", "and") else [expr]


def _blank(scope: Scope, body: Expr) -> Value | None:
    """For `= todo`: a value about which nothing is known, which is a real number unless its type is stated."""
    *type_, value = body.args if body.kind == "typed" else (body,)
    if value[:2] != ("name", HOLE):
        return None
    sort = sorts.widened(read_type(scope, type_[0])) if type_ else sorts.REAL
    return Value(make("default", of=sort.type), sort)


def within_limits(scope: Scope, value: Value, place: Expr) -> Value:
    """Unfolding can double a term at each step, so a short file could otherwise fill the memory."""
    _check_type_size(scope, value.sort, place)
    layer, seen = {value.term}, {value.term}
    for _ in range(limits.UNFOLDED_NESTING):
        layer = {arg for each in layer for arg in each.args}
        seen |= layer
        if not layer and len(seen) <= limits.UNFOLDED_SIZE:
            return value
    sizes = f"{limits.UNFOLDED_SIZE:,} parts and {limits.UNFOLDED_NESTING} levels"
    raise scope.error(place, f"this is too large once every let is written out: the limits are {sizes}")


def _check_type_size(scope: Scope, sort: Sort, place: Expr) -> None:
    parts = [sort]
    for part in parts:
        parts += part.args
        if len(parts) > limits.TYPE_SIZE:
            raise scope.error(place, f"this type is too large: the limit is {limits.TYPE_SIZE} parts")


def generic(
    scope: Scope, type_declarations: Declarations, declarations: Declarations, body: Expr, where: Expr | None
) -> Generic:
    """The body is read again for each choice of types, because what `Nat` adds to it depends on the choice."""
    scope = scope.inner()
    names = declared(scope, type_declarations)
    for _, kind in names:
        if not declares_type(kind):
            raise scope.error(kind, "the square brackets of a define hold type variables: S: Type or S: Finite")

    @cache
    def at(chosen: tuple[Sort, ...], _carriers: tuple[Term, ...]) -> Template:
        inner = scope.inner()
        for (name, kind), sort in zip(names, chosen, strict=True):
            inner.declare(name, name, sort)
            if kind.text == "Finite":
                inner.require(
                    make("finite", sorts.members(sort)), kind, f"needs {sort} to be finite, and it may not be"
                )
        return _template(inner, declarations, body, where)

    variables = tuple(scope.type_variable(name) for name, _ in names)
    parameters = tuple(parameter.sort for parameter in at(variables, ()).parameters)
    inferred = sorts.infer([(sort, sort) for sort in parameters])
    for (name, _), variable in zip(names, variables, strict=True):
        if variable not in inferred:
            raise scope.error(name, f"{name} must occur in the type of a parameter, so that each use determines it")
    return Generic(variables, parameters, lambda chosen: at(chosen, tuple(map(sorts.members, chosen))))


def folded(meaning: Meaning, name: str) -> Meaning:
    """The definition as a constant, which keeps its name in terms until a proof unfolds it."""
    if isinstance(meaning, Generic):
        return replace(meaning, at=lambda chosen: folded(meaning.at(chosen), name))
    if not isinstance(meaning, Template) or _is_folded(meaning.body.term, name):
        return meaning
    parameters = [each.term for each in meaning.parameters]
    function = reduce(lambda body, parameter: abstract(parameter, body), reversed(parameters), meaning.body.term)
    return replace(meaning, body=meaning.body._replace(term=make("defined", function, *parameters, of=name)))


def as_stated(meaning: Meaning) -> Meaning:
    """A definition of the foundation, whose uses need only meet its `where`. The tests prove that this is enough."""
    if isinstance(meaning, Generic):
        return replace(meaning, at=lambda chosen: as_stated(meaning.at(chosen)))
    return replace(meaning, conditions=meaning.stated) if isinstance(meaning, Template) else meaning


def of_foundation(scope: Scope, name: str, arguments: Sequence[Term], use: Expr) -> Value:
    """The foundation's definition at some terms, whose types decide its type variables."""
    return of_values(scope, name, [Value(argument, sorts.sort_of(argument.type)) for argument in arguments], use)


def of_values(scope: Scope, name: str, arguments: Sequence[Value], use: Expr) -> Value:
    """The foundation's definition at some values, which the caller knows to fit it."""
    meaning = scope.foundation(name)
    if isinstance(meaning, Generic):
        chosen = sorts.infer([(sort, each.sort) for sort, each in zip(meaning.parameters, arguments, strict=True)])
        meaning = meaning.at(tuple(chosen[each] for each in meaning.variables))
    if not isinstance(meaning, Template):
        raise scope.error(use, f"this needs {name}; import the foundation's file that defines it")
    values = {parameter.term: each.term for parameter, each in zip(meaning.parameters, arguments, strict=True)}
    for condition in meaning.conditions:
        term = substitute(condition.term, values)
        needs = str(term.data or term.op).removeprefix("foundation.")
        scope.require(term, use, _FAULTS.get(needs, "uses {}, which may not exist"))
    return Value(substitute(meaning.body.term, values), meaning.body.sort)


_FAULTS = {
    "converges": "takes {}, which may not converge",
    "approachable": "takes {}, whose target may not be approached within the set",
    "differentiable_at": "differentiates {}, which may not be differentiable there",
    "finite": "uses {}, whose indices may be infinitely many",
    "invertible": "takes {}, whose matrix may not be invertible",
    "integrable_on": "takes {}, whose body may not be integrable",
}


def _is_folded(body: Term, name: str) -> bool:
    return body.op == "defined" and body.data.rpartition(".")[2] == name.rpartition(".")[2]


def declares_type(expr: Expr) -> bool:
    return expr.kind == "name" and expr.text in ("Type", "Finite")


def call_generic(scope: Scope, definition: Generic, call: Expr) -> Value:
    arguments = call.args[1:]
    if len(arguments) != len(definition.parameters):
        raise scope.error(call, f"{show(call.args[0])} takes {len(definition.parameters)} argument(s)")
    values: list[Value] = []
    chosen: dict[Sort, Sort] = {}
    for argument, pattern in zip(arguments, definition.parameters, strict=True):
        values.append(scope.value(argument, sorts.instantiate(pattern, chosen)))
        chosen = sorts.infer([(sort, value.sort) for sort, value in zip(definition.parameters, values, strict=False)])
    template = definition.at(tuple(chosen.get(variable, variable) for variable in definition.variables))
    pairs = zip(values, template.parameters, arguments, strict=True)
    return unfold(scope, template, [scope.convert(value, to.sort, expr) for value, to, expr in pairs], call)


def call_template(scope: Scope, template: Template, call: Expr) -> Value:
    domain = sorts.product([parameter.sort for parameter in template.parameters])
    return unfold(scope, template, components(argument_of(scope, domain, call), len(template.parameters)), call)


def argument_of(scope: Scope, domain: Sort, call: Expr) -> Term:
    """The arguments of a call as one member of the domain."""
    *leading, last = call.args[1:]
    values = []
    for argument in leading:
        if domain.kind != "Pair":
            raise scope.error(call, f"too many arguments for {show(call.args[0])}")
        first, domain = domain.args
        values.append(Value(scope.expect(argument, first), first))
    value = scope.value(last, domain)
    if domain.kind == "Pair" and value.sort.kind != "Pair":
        raise scope.error(call, f"too few arguments for {show(call.args[0])}")
    return tuple_of([*values, Value(scope.convert(value, domain, last), domain)]).term


def unfold(scope: Scope, template: Template, arguments: Sequence[Term], use: Expr) -> Value:
    values = {parameter.term: argument for parameter, argument in zip(template.parameters, arguments, strict=True)}

    def fill(term: Term) -> Term:
        return substitute(term, values) if values else term

    def here(conditions: Sequence[Condition]) -> list[Condition]:
        """A reader should be shown a line of the file in hand."""
        return [each if each.span.file == scope.source.file else at_use(each) for each in conditions]

    def at_use(condition: Condition) -> Condition:
        fault = _FAULTS.get(str(condition.term.data).removeprefix("foundation."))
        told = fault.replace("{}", show(use)) if fault and condition in template.stated else condition.fault
        return replace(condition, span=scope.source.span(use), fault=told)

    scope.charge(here(template.conditions), fill)
    body = template.body
    value = Value(fill(body.term), body.sort, rewritten(here(body.pointwise), fill))
    if template.definition:
        scope.note("use", use.text or use.args[0].text, value.term, use, *arguments, of=template.definition)
    return within_limits(scope, value, use) if values else value


def as_value(scope: Scope, template: Template, use: Expr) -> Value:
    """A template that is not applied. With parameters, it is a function."""
    if not template.parameters:
        return unfold(scope, template, (), use)
    inner = scope.inner()
    body = inner.total(unfold(inner, template, [parameter.term for parameter in template.parameters], use))
    value = function(scope, template.parameters, body, inner.conditions)
    scope.note("use", use.text, value.term, use)
    return value


def function(scope: Scope, parameters: Sequence[Value], body: Value, conditions: Sequence[Condition]) -> Value:
    domain = sorts.product([parameter.sort for parameter in parameters])
    point, values = as_one_variable(scope, [parameter.term for parameter in parameters])
    term = sorts.function_of(point, domain, substitute(body.term, values), body.sort)
    pointwise = rewritten(conditions, lambda test: abstract(point, substitute(test, values)))
    return Value(term, sorts.compound("Fun", domain, body.sort), pointwise)


def as_one_variable(scope: Scope, variables: Sequence[Term]) -> tuple[Term, dict[Term, Term]]:
    """A variable for the tuple of them all, and each of them in terms of it."""
    if len(variables) == 1:
        return variables[0], {}
    name = "_".join(variable.data.partition("#")[0] for variable in variables)
    point = scope.variable(name, sorts.product([sorts.sort_of(variable.type) for variable in variables]).type)
    return point, dict(zip(variables, components(point, len(variables)), strict=True))
