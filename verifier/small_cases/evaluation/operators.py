"""What each operator of the signature does to the values of its arguments. Each may raise Unknown."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import factorial
from typing import Any

from flint import fmpq

from verifier.logic.terms import Term
from verifier.logic.types import INT, REAL, is_number, join
from verifier.small_cases.analysis import forms, laws
from verifier.small_cases.analysis.recurrences import in_closed_form
from verifier.small_cases.evaluation import probability
from verifier.small_cases.evaluation.calculus import slope_at
from verifier.small_cases.evaluation.definitions import value_of
from verifier.small_cases.evaluation.functions import FUNCTIONS, pi
from verifier.small_cases.evaluation.listing import is_finite
from verifier.small_cases.evaluation.numbers import Number, Unknown, integer, tame
from verifier.small_cases.evaluation.simplex import uniform_on_simplex
from verifier.small_cases.evaluation.suprema import supremum_on_line
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import (
    Expr,
    Truth,
    call,
    choose,
    compare,
    every,
    negate,
    some,
    unspecified,
)
from verifier.small_cases.evaluation.universes import power_set
from verifier.small_cases.evaluation.values import (
    Described,
    FiniteSet,
    Opaque,
    Prefix,
    Rule,
    Table,
    equal,
    finite_set,
    possible_members,
    select,
)

MAX_RANGE = 100_000  # a longer range is described and not listed


def _range(world: Surroundings, _: Term, low: Number, high: Number) -> Value:
    if type(low) is not int or type(high) is not int or high - low > MAX_RANGE:
        return Described(INT, lambda _, x: every((compare("le", low, x), compare("le", x, high))))
    world.budget.spend(max(high - low, 0))
    return FiniteSet(range(low, high + 1))


def _union(world: Surroundings, term: Term, a: Value, b: Value) -> Value:
    if isinstance(a, FiniteSet) and isinstance(b, FiniteSet):
        world.budget.spend(len(a.members) + len(b.members))
        return finite_set(world, a.members + b.members)
    elements = [part.element if isinstance(part, Described) else term.type.args[0] for part in (a, b)]
    element = join(*elements) or term.type.args[0]
    return Described(element, lambda w, x: some((a.contains(w, x), b.contains(w, x))))


def _filter(world: Surroundings, term: Term, domain: Value, test: Value) -> Value:
    if isinstance(domain, Described) and domain.among is not None:
        return possible_members(domain.element, ((x, every((known, test.at(world, x)))) for x, known in domain.among))
    if not isinstance(domain, FiniteSet):
        return Described(
            domain.element, lambda w, x: (base := domain.passes(w, x)) is not False and every((base, test.at(w, x)))
        )
    return possible_members(term.type.args[0], ((x, test.at(world, x)) for x in domain.members))


def _image(world: Surroundings, term: Term, domain: Value, function: Value) -> Value:
    def reached(w: Surroundings, y: Value) -> Truth:
        return negate(w.forall(domain, lambda x: negate(equal(w, y, function.at(w, x)))))

    try:
        return finite_set(world, [function.at(world, x) for x in world.members(domain)])
    except Unknown:
        return Described(term.type.args[0], reached)


def _subsets(world: Surroundings, term: Term, domain: Value) -> Value:
    if is_finite(world, domain):
        return power_set(world, world.members(domain))
    return Described(term.type.args[0], lambda w, part: w.forall(part, lambda x: domain.contains(w, x)))


def _terms(world: Surroundings, domain: Value, function: Value, neutral: Number) -> list[Number]:
    if isinstance(domain, Described) and domain.among is not None:
        return [choose(truth, function.at(world, x), neutral) for x, truth in domain.among]
    return [function.at(world, x) for x in world.members(domain)]


def _sum(world: Surroundings, _: Term, domain: Value, function: Value) -> Number:
    try:
        terms = _terms(world, domain, function, 0)
    except Unknown:
        return forms.total(world, domain, partial(function.at, world))
    total = 0
    for value in terms:
        total = tame(value + total)
    return total


def _product(world: Surroundings, term: Term, domain: Value, function: Value) -> Number:
    try:
        factors = _terms(world, domain, function, 1)
    except Unknown:
        if not world.moving or term.args[0].op != "range":
            raise
        return forms.product(world, domain, partial(function.at, world))
    total = 1
    for value in factors:
        total = tame(value * total)
    return total


def _maximum(world: Surroundings, _: Term, domain: Value, function: Value) -> Number:
    values = [function.at(world, x) for x in world.members(domain)]
    if not values:
        raise Unknown
    best = values[0]
    for value in values[1:]:
        best = choose(compare("le", value, best), best, value)
    return best


def _supremum(world: Surroundings, term: Term, domain: Value, function: Value) -> Number:
    with suppress(Unknown):
        if is_finite(world, domain):
            return _maximum(world, term, domain, function)
        return supremum_on_line(world, domain, function)
    return forms.supremum(world, domain, partial(function.at, world))


def _recursion(world: Surroundings, term: Term, rule: Value, otherwise: Value, n: Number) -> Value:
    # The values so far are kept for the next call, unless they may hold on one branch only.
    is_shared = not (world.provisos or term.args[0].loose or term.args[1].loose)
    values: list[Value] = world.sequences.setdefault(term.args[:2], []) if is_shared else []
    # A vector is listed at each step, or reading one entry would compute every earlier step again for each entry.
    is_vector = term.type.kind == "Fun" and isinstance(world.universe(term.type.args[0]), FiniteSet)

    def value_at(k: int) -> Value:
        def earlier(w: Surroundings, index: Number) -> Value:
            if type(index) is int:
                return values[index] if 0 <= index < k else otherwise
            w.budget.spend(max(k, 0))
            return Table(INT, range(max(k, 0)), values[: max(k, 0)], otherwise).at(w, index)

        value = rule.at(world, k).at(world, Rule(INT, earlier))
        if not is_vector:
            return value
        points = world.members(world.universe(term.type.args[0]))
        results = [value.at(world, x) for x in points]
        return Table(term.type.args[0], points, results, results[-1])

    def up_to(last: int) -> Value:
        for k in range(len(values), last + 1):
            values.append(value_at(k))
        return values[last] if last >= 0 else value_at(last)

    if type(n) is Expr and world.moving and is_number(term.type):
        return in_closed_form(world, rule, n, up_to)
    return up_to(integer(n))


def _sequence(world: Surroundings, _: Term, length: Number, function: Value) -> Value:
    if type(length) is Expr and length.symbols and not length.vague:
        return Prefix(length, function)
    world.budget.spend(max(integer(length), 0))
    return tuple(function.at(world, i) for i in range(1, integer(length) + 1))


def _length(_world: Surroundings, _: Term, sequence: Value) -> Number:
    if isinstance(sequence, Prefix):
        return choose(compare("le", 0, sequence.length), sequence.length, 0)
    return sequence.length if isinstance(sequence, Opaque) else len(sequence)


def _entry(world: Surroundings, _: Term, sequence: Value, index: Number) -> Value:
    if type(index) is int and 1 <= index <= len(sequence):
        return sequence[index - 1]
    if type(index) is not Expr or not sequence:
        raise Unknown
    world.require(every((compare("le", 1, index), compare("le", index, len(sequence)))))
    entry = sequence[0]
    for position, other in enumerate(sequence[1:], 2):
        entry = select(world, compare("eq", index, position), other, entry)
    return entry


def _derivative(world: Surroundings, _: Term, function: Value, point: Number) -> Number:
    exists, slope = slope_at(world, function, point)
    return choose(exists, slope, unspecified())


def _weighted(world: Surroundings, _: Term, domain: Value, weight: Value) -> Value:
    try:
        points = world.members(domain)
    except Unknown:
        return laws.weighted(world, domain, weight)
    return probability.weighted(world, points, [weight.at(world, x) for x in points])


def _uniform(world: Surroundings, _: Term, domain: Value) -> Value:
    try:
        points = world.members(domain)
    except Unknown:
        if not isinstance(domain, Described) or domain.element is not REAL or domain.among is not None:
            raise
        return laws.uniform(world, *forms.ends_of(world, domain))
    return probability.uniform(points)


def _volume(world: Surroundings, _: Term, domain: Value) -> Number:
    size = len(world.members(domain))
    if not size:
        raise Unknown
    return fmpq(1, factorial(size - 1))


def _numeric(name: str) -> Callable[..., Number]:
    return lambda _world, _term, *args: call(name, *args)


# Each takes the case, the term and the values of its arguments. The evaluator has the operators that are not strict.
OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _numeric(name) for name in FUNCTIONS},
    "true": lambda w, _: True,
    "false": lambda w, _: False,
    "not": lambda w, _, a: negate(a),
    "eq": lambda w, _, a, b: equal(w, a, b),
    "le": lambda w, _, a, b: compare("le", a, b),
    "lt": lambda w, _, a, b: compare("lt", a, b),
    "forall": lambda w, _, domain, body: w.forall(domain, lambda x: body.at(w, x)),
    "default": lambda w, term: w.default(term.data),
    "pair": lambda w, _, a, b: (a, b),
    "fst": lambda w, _, z: z[0],
    "snd": lambda w, _, z: z[1],
    "pi": lambda w, _: pi(),
    "deriv": _derivative,
    "differentiable": lambda w, _, function, point: slope_at(w, function, point)[0],
    "member": lambda w, _, x, domain: domain.contains(w, x),
    "universe": lambda w, term: w.universe(term.data),
    "empty": lambda w, _: FiniteSet(()),
    "single": lambda w, _, x: FiniteSet((x,)),
    "union": _union,
    "range": _range,
    "filter": _filter,
    "image": _image,
    "subsets": _subsets,
    "finite": lambda w, term, domain: term.args[0].op == "range" or is_finite(w, domain),
    "sum": _sum,
    "prod": _product,
    "max": _maximum,
    "sup": _supremum,
    "recursion": _recursion,
    "seq": _sequence,
    "len": _length,
    "at": _entry,
    "mean": lambda w, _, dist, body: dist.mean(w, lambda x: body.at(w, x)),
    "integrable": lambda w, _, dist, body: probability.integrable(w, dist, partial(body.at, w)),
    "independent": lambda w, _, dist, index, family: probability.independent(
        w, dist, [family.at(w, i) for i in w.members(index)]
    ),
    "uniform": _uniform,
    "weighted": _weighted,
    "density": lambda w, _, domain, function: laws.density(w, domain, function),
    "bernoulli": lambda w, _, chance: probability.bernoulli(w, chance),
    "law": lambda w, _, dist, function: probability.law(w, dist, function),
    "joint": lambda w, _, dist, kernel: probability.joint(w, dist, kernel),
    "defined": value_of,
    "iid": lambda w, _, dist, draws: probability.iid(w, dist, draws),
    "simplex": lambda w, term, domain: uniform_on_simplex(term.data, w.members(domain)),
    "volume": _volume,
}
