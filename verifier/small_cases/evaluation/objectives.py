"""The functions and sets of an optimisation course, on the line or on vectors, each with its notation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

from flint import fmpq
from msgspec import Struct
from msgspec.structs import replace

from verifier.logic.types import INT, REAL, Type
from verifier.small_cases.evaluation.curves import Formula, Sloped, absolute
from verifier.small_cases.evaluation.notation import show_sum, show_type
from verifier.small_cases.evaluation.numbers import Number
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.symbolic import Truth, call, choose, compare, every, negate, some
from verifier.small_cases.evaluation.values import Described, Path, Rule, Table, component

_HALF = fmpq(1, 2)
_ENTRY_COST = 8


class Map(Struct, frozen=True):
    """A function of one number, which is {0} in its notation. On a vector it acts entry by entry."""

    text: str
    at: Callable[[Number], Number]
    factor: Number = 1  # which the notation leaves out


def _clipping(low: int, high: int) -> Map:
    def at(x: Number) -> Number:
        return choose(compare("lt", x, low), low, choose(compare("lt", high, x), high, x))

    return Map(f"max({low}, min({high}, {{0}}))", at)


def _huber(x: Number) -> Number:
    return choose(compare("lt", 1, x), x + -_HALF, choose(compare("lt", x, -1), x * -1 + -_HALF, x * x * _HALF))


class Profile(Struct, frozen=True):
    """A convex function of one number."""

    value: Map
    slope: Map  # at a kink, a subgradient
    has_kink: bool = False  # at 0


_SAME, _NOUGHT, _CLIPPED = Map("{0}", lambda x: x), Map("0", lambda _: 0), _clipping(-1, 1)
_SIGN = Map("(if {0} >= 0 then 1 else -1)", lambda x: choose(compare("le", 0, x), 1, -1))
_SQUARE = Profile(Map("{0}^2", lambda x: x * x * _HALF, _HALF), _SAME)
_ABSOLUTE = Profile(Map("abs({0})", absolute), _SIGN, has_kink=True)
_LINEAR = Profile(_SAME, Map("", lambda _: 1))
_HUBER = Profile(Map("(if abs({0}) <= 1 then {0}^2 / 2 else abs({0}) - 1/2)", _huber), _CLIPPED)
_HINGE = Profile(
    Map("max(0, {0})", lambda x: choose(compare("lt", 0, x), x, 0)),
    Map("ind({0} > 0)", lambda x: choose(compare("lt", 0, x), 1, 0)),
    has_kink=True,
)
_LOPSIDED = Profile(
    Map("({0}^2 + max(0, {0})^2)", lambda x: choose(compare("lt", 0, x), x * x, x * x * _HALF), _HALF),
    Map("({0} + max(0, {0}))", lambda x: choose(compare("lt", 0, x), x * 2, x)),
)
_QUARTIC = Profile(Map("{0}^4", lambda x: x * x * x * x * _HALF**2, _HALF**2), Map("{0}^3", lambda x: x * x * x))


class Objective(Struct, frozen=True):
    """The sum over the entries x of `scale * profile(x - centre) + noise * x`, plus a constant."""

    profile: Profile
    scale: Number = 1
    centre: int = 0
    level: int = 0  # the constant
    stretch: int = 1  # a further factor for each entry but the first
    noise: int = 0  # its sign alternates with the round or the sample; it is left out where there is none

    @property
    def without_noise(self) -> Objective:
        return replace(self, noise=0)


# The likeliest to meet the usual hypotheses, and to be the worst case of the usual rates, come first.
OBJECTIVES = (
    Objective(_SQUARE),
    Objective(_ABSOLUTE),
    Objective(_SQUARE, stretch=4),
    Objective(_SQUARE, noise=1),
    Objective(_LINEAR, 0, noise=1),
    Objective(_LINEAR),
    Objective(_HUBER),
    Objective(_SQUARE, 2, centre=1, level=1),
    Objective(_LOPSIDED),
    Objective(_SQUARE, -1),
    Objective(_ABSOLUTE, noise=1),
    Objective(_SQUARE, fmpq(1, 4), level=-1),
    Objective(_HINGE, 2),
    Objective(_LINEAR, -1),
    Objective(_ABSOLUTE, _HALF, centre=1, level=-1),
    Objective(_QUARTIC),
    Objective(_LINEAR, 0),
)
# Projections on the REGIONS, and two scalings.
MAPS = (
    *(_SAME, _CLIPPED, _clipping(0, 1), _NOUGHT, _SIGN),
    *(Map("{0} / 2", lambda x: x * _HALF), Map("-{0}", lambda x: x * -1)),
)
# What each entry of a member must meet. The last is not convex.
REGIONS = (
    Map("", lambda _: True),
    Map("-1 <= {0} <= 1", lambda x: every((compare("le", -1, x), compare("le", x, 1)))),
    Map("0 <= {0} <= 1", lambda x: every((compare("le", 0, x), compare("le", x, 1)))),
    Map("{0} = 0", lambda x: compare("eq", x, 0)),
    Map("abs({0}) = 1", lambda x: some((compare("eq", x, 1), compare("eq", x, -1)))),
)


def is_vector(type_: Type) -> bool:
    return type_.kind == "Fun" and type_.args[0].kind == "Var" and type_.args[1] is REAL


class Layout(Struct, frozen=True):
    """Where a function takes its point, and its round or sample. A path starts with the number of the bracket."""

    domains: tuple[Type, ...]  # one for each pair of brackets
    space: Type  # Real, or a type of vectors
    result: Type  # Real, or the space
    point: Path
    round: Path | None


def _leaves(type_: Type, path: Path) -> Iterator[tuple[Path, Type]]:
    if type_.kind != "Pair":
        yield path, type_
    for side, part in enumerate(type_.args) if type_.kind == "Pair" else ():
        yield from _leaves(part, (*path, side))


@cache
def layout_of(type_: Type) -> Layout | None:
    """None unless it takes a real number or a vector, among other things, to a number or a like vector."""
    domains: list[Type] = []
    leaves: dict[Path, Type] = {}
    while type_.kind == "Fun" and not (is_vector(type_) and type_ in leaves.values()):
        leaves.update(_leaves(type_.args[0], (len(domains),)))
        domains.append(type_.args[0])
        type_ = type_.args[1]
    points = [path for path in leaves if is_vector(leaves[path])] or [path for path in leaves if leaves[path] is REAL]
    if not points or type_ not in (REAL, leaves[points[0]]):
        return None
    rounds = (path for path, leaf in leaves.items() if leaf is INT or leaf.kind == "Var")
    return Layout(tuple(domains), leaves[points[0]], type_, points[0], next(rounds, None))


class Maker(Struct, frozen=True):
    """Makes functions of one layout. Each is 0 where an argument that was declared Nat is negative."""

    layout: Layout
    naturals: Sequence[tuple[Type, Path]] = ()

    def suits(self, objective: Objective, dimension: int) -> bool:
        """Whether no part of it would be left out."""
        return (objective.stretch == 1 or dimension > 1) and not (objective.noise and self.layout.round is None)

    def objective(self, f: Objective) -> Value:
        def at(world: Surroundings, x: Value, sign: Number) -> Number:
            return f.level + sum(
                _weight(f, place) * f.profile.value.at(entry + -f.centre) + sign * f.noise * entry
                for place, entry in enumerate(self._entries(world, x))
            )

        def is_smooth(world: Surroundings, x: Value) -> Truth:
            entries = self._entries(world, x) if f.profile.has_kink else ()
            return every(negate(compare("eq", entry, f.centre)) for entry in entries)

        text = self._term(f, f.profile.value, self._entry)
        if self.layout.space is not REAL and text != "0":
            text = f"sum[i in {self._indices}]({text})"
        return self._function(show_sum([(1, text), (f.level, "")]), at, (self._slope(f), is_smooth, f.scale >= 0))

    def gradient(self, f: Objective) -> Value:
        return self._function(self._listed(self._term(f, f.profile.slope, "")), self._slope(f))

    def map(self, each: Map) -> Value:
        def at(world: Surroundings, x: Value, _: Number) -> Value:
            return self._point(world, [each.at(entry) for entry in self._entries(world, x)])

        return self._function("x" if each is _SAME else self._listed(each.text.format(self._entry)), at)

    def region(self, test: Map) -> tuple[Value, str]:
        """A set of points, and its notation."""
        space, text = self.layout.space, test.text.format(self._entry)
        if not text:
            return Described(space), self._type(space)
        text = text if space is REAL else f"forall i in {self._indices}: {text}"
        members = Described(space, lambda world, x: every(map(test.at, self._entries(world, x))))
        return members, f"{{x in {self._type(space)} | {text}}}"

    def _slope(self, f: Objective) -> Callable[[Surroundings, Value, Number], Value]:
        def at(world: Surroundings, x: Value, sign: Number) -> Value:
            entries = enumerate(self._entries(world, x))
            slopes = [_weight(f, place) * f.profile.slope.at(entry + -f.centre) for place, entry in entries]
            return self._point(world, [slope + sign * f.noise for slope in slopes])

        return at

    def _entries(self, world: Surroundings, x: Value) -> list[Number]:
        space = self.layout.space
        entries = [x] if space is REAL else [x.at(world, i) for i in world.members(world.universe(space.args[0]))]
        world.budget.spend(_ENTRY_COST * len(entries))
        return entries

    def _point(self, world: Surroundings, entries: Sequence[Number]) -> Value:
        if self.layout.space is REAL:
            return entries[0]
        indices = self.layout.space.args[0]
        return Table(indices, world.members(world.universe(indices)), entries, entries[-1])

    @property
    def _entry(self) -> str:
        return "x" if self.layout.space is REAL else "x(i)"

    @property
    def _indices(self) -> str:
        return show_type(self.layout.space.args[0])

    def _type(self, type_: Type, naturals: Sequence[Path] = ()) -> str:
        text, space = show_type(type_, naturals), self.layout.space
        return text if space is REAL else text.replace(show_type(space), f"Vec({self._indices})")

    def _listed(self, entry: str) -> str:
        return entry if self.layout.space is REAL else f"fun i in {self._indices}: {entry}"

    def _term(self, f: Objective, part: Map, noisy: str) -> str:
        text = part.text.format(f"({self._entry} - {f.centre})" if f.centre else self._entry)
        stretch = f"(if i = 1 then 1 else {f.stretch})" * (f.stretch != 1 and self.layout.space is not REAL)
        terms = [(f.scale * part.factor, stretch, text), (f.noise * (self.layout.round is not None), "(-1)^t", noisy)]
        return show_sum([(size, " * ".join(filter(None, factors))) for size, *factors in terms])

    def _function(self, body: str, at: Callable[..., Value], slope: Sequence[Value] = ()) -> Value:
        layout = self.layout
        naturals = [(k, *path) for k, each in enumerate(layout.domains) for of, path in self.naturals if of is each]
        names, spare = {layout.point: "x", layout.round: "t"}, (f"z{k}" for k in count(1))

        def pattern(type_: Type, path: Path) -> str:
            if type_.kind != "Pair":
                return names.get(path) or next(spare)
            return f"({', '.join(pattern(part, (*path, side)) for side, part in enumerate(type_.args))})"

        heads = [
            f"fun {pattern(each, (k,))} in {self._type(each, [path[1:] for path in naturals if path[0] == k])}: "
            for k, each in enumerate(layout.domains)
        ]

        def sign(given: tuple[Value, ...]) -> Number:
            turn = component(given, layout.round) if layout.round else None
            return 0 if turn is None else choose(compare("eq", turn, call("floor", turn * _HALF) * 2), 1, -1)

        def after(world: Surroundings | None, given: tuple[Value, ...]) -> Value:
            depth = len(given)
            outside = some(compare("lt", component(given, path), 0) for path in naturals if path[0] == depth - 1)
            if world and world.decide(outside):
                return _nought(layout.domains[depth:], world.default(layout.result))
            if depth == len(layout.domains):
                return at(world, component(given, layout.point), sign(given))
            domain, rest = layout.domains[depth], lambda w, x: after(w, (*given, x))
            text = "".join(heads[depth:]) + body
            if slope and layout.point == (depth,) == (len(layout.domains) - 1,):
                return Sloped(domain, rest, text, lambda w, x: slope[0](w, x, sign(given)), *slope[1:])
            return Rule(domain, rest) if depth else Formula(domain, rest, text)

        return after(None, ())


def _nought(domains: Sequence[Type], last: Value) -> Value:
    return Table(domains[0], (), (), _nought(domains[1:], last)) if domains else last


def _weight(f: Objective, place: int) -> Number:
    return f.scale * f.stretch if place else f.scale
