"""The value of a definition that stays folded: from its body, or for some of the foundation's by another way."""

from collections.abc import Callable
from functools import partial
from math import gcd, lcm

from flint import fmpq, fmpz

from verifier.logic.terms import Term
from verifier.logic.types import REAL
from verifier.small_cases.analysis import forms, laws
from verifier.small_cases.evaluation import conditioning, probability
from verifier.small_cases.evaluation.calculus import is_differentiable
from verifier.small_cases.evaluation.curves import Sloped
from verifier.small_cases.evaluation.matrices import OF_MATRICES
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, call, compare, negate, subtract
from verifier.small_cases.evaluation.values import Described, FiniteSet, Rule, Table

_MOST_ENTRIES = 64
ON_INTEGERS: dict[str, Callable[..., Value | None]] = {
    "foundation.mod": lambda a, b: a % abs(b) if b else None,
    "foundation.divides": lambda a, b: b % a == 0 if a else b == 0,
    "foundation.even": lambda n: n % 2 == 0,
    "foundation.odd": lambda n: n % 2 == 1,
    "foundation.gcd": gcd,
    "foundation.lcm": lcm,
    "foundation.prime": lambda n: n > 1 and bool(fmpz(n).is_prime()) if n.bit_length() <= 256 else None,
}


def _is_multiple(of: Number, n: Number) -> Truth:
    return compare("eq", n, call("floor", n * call("inv", of)) * of)


# Without the quantifier of their bodies, for the variable of a limit or a series.
_WHILE_MOVING: dict[str, Callable[..., Truth]] = {
    "foundation.even": partial(_is_multiple, 2),
    "foundation.odd": lambda n: negate(_is_multiple(2, n)),
    "foundation.divides": _is_multiple,
}


def _with_bodies(form: Callable[..., Value]) -> Callable[..., Value]:
    def run(world: Surroundings, *arguments: Value) -> Value:
        return form(world, *(partial(x.at, world) if isinstance(x, Rule | Table) else x for x in arguments))

    return run


# These are evaluated by their textbook meaning and never from their bodies, so a wrong body shows as a false lemma.
_OF_ANALYSIS: dict[str, Callable[..., Value]] = {
    "eventually": forms.eventually,
    "approachable": forms.is_approachable,
    "tends": forms.tends,
    "tends_to_infinity": forms.tends_to_infinity,
    "converges": forms.converges,
    "lim": forms.limit,
    "bigO": forms.is_big_o,
    "continuous_at": forms.is_continuous,
    "summable": forms.is_summable,
    "almost_everywhere": forms.almost_everywhere,
    "integrable_on": forms.is_integrable,
    "integral_on": forms.integral,
}
OF_ANALYSIS = {f"foundation.{name}": _with_bodies(form) for name, form in _OF_ANALYSIS.items()}
BY_MEANING: dict[str, Callable[..., Value]] = {
    **OF_ANALYSIS,
    **OF_MATRICES,
    "foundation.differentiable_at": is_differentiable,
    "foundation.normal": laws.normal,
    "foundation.exponential": laws.exponential,
    "foundation.laplace": laws.laplace,
    "foundation.poisson": laws.poisson,
    "foundation.geometric": laws.geometric,
    "foundation.Gamma": lambda _, x: call("gamma", x),
    "foundation.erf": lambda _, x: call("erf", x),
    "foundation.independent_values": lambda w, dist, *variables: probability.independent(w, dist, variables),
    "foundation.independent_family": probability.independent_family,
    "foundation.refines": conditioning.refines,
    "foundation.chooses_means": conditioning.chooses_means,
    "foundation.conditional_mean": conditioning.conditional_mean,
}


def value_of(world: Surroundings, term: Term, function: Value, *arguments: Value) -> Value:
    if meaning := BY_MEANING.get(term.data):
        return meaning(world, *arguments)
    if term.data == "foundation.gradient" and isinstance(f := arguments[0], Sloped):
        world.require(f.is_smooth(world, arguments[1]))
        return f.slope(world, arguments[1])
    if term.data == "foundation.convex_function" and _is_known_convex(world, term, *arguments[:2]):
        mix, _, region = arguments
        if isinstance(region, Described) and region.test is None:
            return True
        arguments = mix, Table(term.args[2].type.args[0], (), (), 0), region  # what is left is that the set is convex
    if all(type(each) in (int, fmpq) for each in arguments):
        if term.data == "foundation.rational":
            return True
        quick = ON_INTEGERS.get(term.data) if all(fmpq(each).q == 1 for each in arguments) else None
        if quick and (value := quick(*(int(fmpq(each).p) for each in arguments))) is not None:
            return value
    elif world.moving and term.data in _WHILE_MOVING:
        return _WHILE_MOVING[term.data](*arguments)
    for argument in arguments:
        function = function.at(world, argument)
    return _listed(world, function) if term.type.kind == "Fun" and term.type.args[1] is REAL else function


def _is_known_convex(world: Surroundings, term: Term, mix: Value, f: Value) -> bool:
    """Whether it is a convex textbook function, and points are mixed in the usual way."""
    if not (isinstance(f, Sloped) and f.is_convex):
        return False
    space = term.args[2].type.args[0]
    t, x, y = (world.fresh_symbol("Real", ("mix", place)) for place in range(3))
    if space is REAL:
        return mix.at(world, t).at(world, x).at(world, y) is t * x + subtract(1, t) * y
    indices = world.members(world.universe(space.args[0]))
    xs, ys = ([world.fresh_symbol("Real", (side, place)) for place in range(len(indices))] for side in "xy")
    mixed = (
        mix.at(world, t).at(world, Table(space.args[0], indices, xs, 0)).at(world, Table(space.args[0], indices, ys, 0))
    )
    return all(mixed.at(world, i) is t * x + subtract(1, t) * y for i, x, y in zip(indices, xs, ys, strict=True))


def _listed(world: Surroundings, entries: Value) -> Value:
    """A small vector or matrix is worked out once, or each factor of a product would multiply the work."""
    indices = world.universe(entries.domain)
    if isinstance(entries, Table) or not isinstance(indices, FiniteSet) or len(indices.members) > _MOST_ENTRIES:
        return entries
    results = [entries.at(world, index) for index in indices.members]
    return Table(entries.domain, indices.members, results, results[-1])
