"""The exact, three-valued evaluator. A term is compiled once to a closure, which then runs in any number of worlds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, partial

from verifier.logic.forms import apply, fresh
from verifier.logic.space import VERSIONS
from verifier.logic.terms import Term, abstract, number
from verifier.logic.types import BOOL, Type, is_number
from verifier.small_cases.analysis import forms
from verifier.small_cases.evaluation import listing, quantifiers, universes
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.conditioning import BY_AVERAGING
from verifier.small_cases.evaluation.curves import is_formula
from verifier.small_cases.evaluation.numbers import Unknown, rational, tame
from verifier.small_cases.evaluation.operators import OPERATORS
from verifier.small_cases.evaluation.samples import ignores_order, sorted_samples
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, choose, every, negate, some, unspecified
from verifier.small_cases.evaluation.universes import Carriers
from verifier.small_cases.evaluation.values import Rule

Bound = tuple[Value, ...]  # the values of the bound variables, innermost first
Code = Callable[["World", Bound], Value]
_LOOPS = frozenset(
    {"forall", "filter", "image", "sum", "prod", "max", "sup", "seq", "mean", "weighted", "law", "joint", "iid"}
    | {"recursion", "integrable", "density"}
)


class World(Surroundings):
    """A set for each type variable and a value for each variable."""

    def __init__(self, carriers: Carriers, values: Mapping[Term, Value], budget: Budget, *, thorough: bool) -> None:
        super().__init__(budget, thorough=thorough)
        self.carriers, self.values = carriers, values
        self.memo: dict[Hashable, Value] = {}

    def value(self, term: Term) -> Value:
        """Raises Unknown, or OutOfSteps."""
        return _compile(term)(self, ())

    def truth(self, formula: Term, steps: int) -> bool | None:
        """None if it is not decided within the steps."""
        with self.budget.at_most(steps):
            truth = self.value(formula)
            return truth if type(truth) is bool else None
        return None

    def universe(self, type_: Type) -> Value:
        if type_ not in self.memo:
            self.memo[type_] = universes.universe(self, type_, self.carriers)
        return self.memo[type_]

    def is_infinite(self, type_: Type) -> bool:
        return universes.count(type_, self.carriers) is None

    @property
    def has_formulas(self) -> bool:
        return any(map(is_formula, self.values.values()))

    def default(self, type_: Type) -> Value:
        return universes.default(self, type_, self.carriers)

    def members(self, domain: Value) -> Sequence[Value]:
        return listing.members(self, domain)

    def forall(self, domain: Value, body: Callable[[Value], Truth]) -> Truth:
        return quantifiers.check_all(self, domain, body)[0]


@cache
def _cost(term: Term) -> int:
    """The operators that one evaluation meets. A function pays at each call, and a closed term when it is first met."""
    return 1 if term.op == "lam" else 1 + sum(_cost(arg) if arg.loose else 1 for arg in term.args)


@cache
def _bound_indices(term: Term) -> tuple[int, ...]:
    if term.op == "bound" or not term.loose:
        return (term.data,) if term.loose else ()
    inner = {index - (term.op == "lam") for arg in term.args for index in _bound_indices(arg)}
    return tuple(sorted(inner - {-1}))


@cache
def _compile(term: Term) -> Code:
    if term is VERSIONS:
        return lambda _world, _bound: BY_AVERAGING
    if term.op == "var":
        return partial(_value_of_variable, term)
    if term.op == "bound":
        index = term.data
        return lambda _, bound: bound[index]
    if term.op == "num":
        constant = rational(term.data)
        return lambda _world, _bound: constant
    if (
        term.op == "pow"
        and term.args[1] is number(2)
        and term.args[0].op == "sqrt"
        and _is_square_sum(term.args[0].args[0])
    ):
        return _compile(term.args[0].args[0])  # a squared norm stays rational, and has a slope at 0
    args = [_compile(arg) for arg in term.args]
    code = NOT_STRICT[term.op](term, *args) if term.op in NOT_STRICT else _strict(term, args)
    if term.op == "mean" and ignores_order(term):
        code = _over_sorted_samples(_compile(term.args[0].args[0]), _compile(term.args[0].args[1]), args[1])
    if term.op == "forall" and (bounded := _bounded_function(term)):
        code = _or_unbounded(code, *map(_compile, bounded))
    if term.type is BOOL and term.op not in ("and", "or", "implies", "not", "true", "false"):
        code = _as_truth(code)
    elif is_number(term.type) and term.op not in ("add", "mul", "ite"):
        code = _as_number(code)
    return _remembered(term, code) if not term.loose or term.op in _LOOPS else code


def _value_of_variable(var: Term, world: World, _: Bound) -> Value:
    try:
        return world.values[var]
    except KeyError:  # a table remembers the arguments that it was asked at, which may be functions from another case
        raise Unknown from None


def _is_square_sum(term: Term) -> bool:
    if term.op == "sum" and term.args[1].op == "lam":
        return _is_square_sum(term.args[1].args[0])
    return term.op == "pow" and term.args[1] is number(2)


def _strict(term: Term, args: Sequence[Code]) -> Code:
    operator = OPERATORS[term.op]
    if len(args) == 1:
        (only,) = args
        return lambda world, bound: operator(world, term, only(world, bound))
    if len(args) == 2:
        left, right = args
        return lambda world, bound: operator(world, term, left(world, bound), right(world, bound))
    return lambda world, bound: operator(world, term, *[arg(world, bound) for arg in args])


def _over_sorted_samples(dist: Code, draws: Code, body: Code) -> Code:
    def run(world: World, bound: Bound) -> Value:
        samples = sorted_samples(world, dist(world, bound), draws(world, bound))
        return samples.mean(world, partial(body(world, bound).at, world))

    return run


def _bounded_function(term: Term) -> tuple[Term, Term] | None:
    """A and f, if it denies `exists b: forall x in A: f(x) <= b` for numbers x."""
    body = term.args[1].args[0] if term.args[1].op == "lam" and not term.loose else term
    inner = body.args[0] if body.op == "not" else body
    if inner is body or inner.op != "forall" or inner.args[0].loose or not is_number(term.args[0].type.args[0]):
        return None
    bound = fresh(term.args[0].type.args[0], term, name="b")
    domain, test = apply(term.args[1], bound).args[0].args
    x = fresh(domain.type.args[0], term)
    relation = apply(test, x)
    if relation.op in ("le", "lt") and relation.args[1] is bound and bound.data not in relation.args[0].variables:
        return domain, abstract(x, relation.args[0])
    return None


def _or_unbounded(code: Code, domain: Code, function: Code) -> Code:
    def run(world: World, bound: Bound) -> Truth:
        if forms.is_unbounded(world, domain(world, ()), partial(function(world, ()).at, world)):
            return True
        return code(world, bound)

    return run


def _as_truth(code: Code) -> Code:
    """Each atom keeps its own unknowns and branches, so that the connectives around it can still decide."""

    def run(world: World, bound: Bound) -> Truth:
        if world.provisos:
            return world.explore(lambda: code(world, bound), boolean=True)
        try:
            return code(world, bound)
        except Unknown:
            return unspecified(True)

    return run


def _as_number(code: Code) -> Code:
    def run(world: World, bound: Bound) -> Value:
        try:
            return code(world, bound)
        except Unknown:
            return unspecified()

    return run


def _remembered(term: Term, code: Code) -> Code:
    indices, cost = _bound_indices(term), 2 if term.loose else _cost(term)

    def run(world: World, bound: Bound) -> Value:
        key = (term, *[bound[index] for index in indices]) if indices else term
        try:
            value = world.memo.get(key)
        except TypeError:
            return code(world, bound)
        if value is None:
            world.budget.spend(cost)
            consulted = world.consulted
            value = code(world, bound)
            if world.consulted == consulted:
                world.memo[key] = value
        return value

    return run


def _function(term: Term, body: Code) -> Code:
    domain, cost = term.data, _cost(term.args[0]) + 1

    def run(_: World, bound: Bound) -> Rule:
        def at(world: World, x: Value) -> Value:
            world.budget.spend(cost)
            return body(world, (x, *bound))

        return Rule(domain, at)  # type: ignore[arg-type]  # a compiled function only ever runs in a World

    return run


def _conjunction(_: Term, left: Code, right: Code) -> Code:
    def run(world: World, bound: Bound) -> Truth:
        first = left(world, bound)
        if first is False:
            return False
        return right(world, bound) if first is True else every((first, right(world, bound)))

    return run


def _disjunction(term: Term, left: Code, right: Code) -> Code:
    is_implication = term.op == "implies"

    def run(world: World, bound: Bound) -> Truth:
        first = negate(left(world, bound)) if is_implication else left(world, bound)
        if first is True:
            return True
        return right(world, bound) if first is False else some((first, right(world, bound)))

    return run


def _conditional(term: Term, test: Code, then: Code, otherwise: Code) -> Code:
    scalar = term.type is BOOL or is_number(term.type)

    def run(world: World, bound: Bound) -> Value:
        truth = test(world, bound)
        if scalar and type(truth) is not bool:
            return choose(truth, then(world, bound), otherwise(world, bound))
        return then(world, bound) if world.decide(truth) else otherwise(world, bound)

    return run


NOT_STRICT: dict[str, Callable[..., Code]] = {
    "lam": _function,
    "and": _conjunction,
    "or": _disjunction,
    "implies": _disjunction,
    "ite": _conditional,
    "app": lambda _, function, x: lambda world, bound: function(world, bound).at(world, x(world, bound)),
    "add": lambda _, a, b: lambda world, bound: a(world, bound) + b(world, bound),
    "mul": lambda _, a, b: lambda world, bound: tame(a(world, bound) * b(world, bound)),
}
