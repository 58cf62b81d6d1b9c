"""What names mean at a place in a file, and the definedness conditions gathered there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import NamedTuple, Self
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from verifier.elaboration import sorts
from verifier.elaboration.sorts import BOOL, NUMBERS, Sort
from verifier.logic import forms
from verifier.logic.items import Condition, Formula, Phrase
from verifier.logic.space import is_random, surely
from verifier.logic.terms import Term, make, variable
from verifier.logic.types import Type, type_variable
from verifier.printing.printer import show
from verifier.syntax import limits
from verifier.syntax.errors import BadInput, Located, Source
from verifier.syntax.tree import Expr

RESERVED = frozenset(
    {"true", "false", "Bool", "Nat", "Int", "Real", "Type", "Finite", "Set", "Seq", "Dist", *"ℕℤℝ∅∑∏∴"}
)
SPACE = "#space"  # among the names once a `random` line has been read; no text can write it
_KINDS = {"Set": "a set", "Seq": "a sequence", "Dist": "a distribution", "Pair": "a tuple", "Fun": "a function"}


class Value(NamedTuple):
    """Wherever the conditions gathered for it hold, the term's value is a member of the sort.

    The term's type fits the sort's, except that a number or a function's result may be Real for an integer sort.
    """

    term: Term
    sort: Sort
    pointwise: tuple[Condition, ...] = ()  # of a `fun`, not yet charged: each term is a predicate on its domain

    @property
    def exact(self) -> Term:
        return sorts.cast(self.term, self.sort)

    def as_zero_of(self, sort: Sort) -> Value:
        """Where a vector or a matrix is wanted, the numeral 0 is the one whose entries are 0."""
        return Value(sorts.default(sort), sort) if self.term is forms.ZERO and sorts.is_vector(sort) else self

    def beside(self, other: Value) -> Value:
        return self.as_zero_of(other.sort)


class Template(Struct, frozen=True, eq=False):
    """A `let`. Its conditions are charged at each use."""

    parameters: tuple[Value, ...]
    body: Value
    conditions: tuple[Condition, ...]
    definition: Phrase | None = None
    stated: tuple[Condition, ...] = ()  # those of its conditions that come from its `where`


class Generic(Struct, frozen=True, eq=False):
    """A `define` with type variables: a template for each choice of them."""

    variables: tuple[Sort, ...]
    parameters: tuple[Sort, ...]
    at: Callable[[tuple[Sort, ...]], Template]


class Broken(Struct, frozen=True, eq=False):
    """Holds the name of a declaration that could not be read, so that no namesake takes its place."""

    error: BadInput
    why: str = "has an error"

    def used(self, source: Source, name: str, place: Located) -> BadInput:
        span = self.error.span
        where = f"line {span.line}" if span and span.file == source.file else self.error.file
        return source.error(place, f"this uses {name}, which {self.why} (see {where})")


Meaning = Value | Template | Generic | Sort | Broken


@dataclass
class Scope(ABC):
    source: Source
    names: dict[str, Meaning]
    serials: Iterator[str]
    conditions: list[Condition]
    foundation: Callable[[str], Meaning | None]  # its definitions, which no declaration hides from a notation
    phrases: list[Phrase] = field(default_factory=list)  # shared with inner scopes, until a formula takes them

    @abstractmethod
    def open_value(self, expr: Expr, hint: Sort | None = None) -> Value:
        """The meaning of an expression, leaving its `pointwise` conditions to the caller. `hint` types `{}`."""

    def inner(self) -> Self:
        """A scope for a body, whose names and conditions stay its own."""
        return type(self)(self.source, dict(self.names), self.serials, [], self.foundation, self.phrases)

    @property
    def has_space(self) -> bool:
        return SPACE in self.names

    def error(self, place: Located, message: str) -> BadInput:
        return self.source.error(place, message)

    def declare(self, name: str, place: Located, meaning: Meaning) -> None:
        if name in RESERVED or normalize("NFKC", name) in RESERVED or "." in name:
            raise self.error(place, f"{name} cannot be declared: it {'has a dot' if '.' in name else 'is reserved'}")
        self.names[str(name)] = meaning

    def variable(self, name: str, type_: Type) -> Term:
        return variable(f"{name}#{next(self.serials)}", type_)

    def type_variable(self, name: str) -> Sort:
        return sorts.sort_of(type_variable(f"{name}#{next(self.serials)}"))

    def require(self, term: Term, place: Expr, fault: str) -> None:
        """`{}` in the fault stands for the expression."""
        if not _plainly_true(term):
            self.conditions.append(Condition(term, self.source.span(place), fault.replace("{}", show(place))))

    def charge(self, conditions: Iterable[Condition], wrap: Callable[[Term], Term] = lambda term: term) -> None:
        self.conditions += [each for each in rewritten(conditions, wrap) if not _plainly_true(each.term)]

    def gathered(self, place: Located) -> tuple[Condition, ...]:
        first_of_each: dict[Term, Condition] = {}
        for condition in self.conditions:
            first_of_each.setdefault(condition.term, condition)
        if len(first_of_each) > limits.CONDITIONS:
            raise self.error(place, f"this has more than {limits.CONDITIONS} definedness conditions; split it up")
        return tuple(first_of_each.values())

    def note(self, kind: str, word: str, term: Term, place: Located, *parts: Term, of: Phrase | None = None) -> None:
        """Records how the author wrote a term, for messages."""
        self.phrases.append(Phrase(kind, word, term, parts, self.source.span(place), (of,) if of else ()))

    def take_phrases(self) -> tuple[Phrase, ...]:
        taken, self.phrases[:] = tuple(self.phrases), []
        return taken

    def formula(self, term: Term, expr: Expr) -> Formula:
        """The formula with all the conditions of this scope, each of which need only hold almost surely."""
        if is_random(term):
            raise self.error(expr, f"{show(expr)} is random, and only a fixed value can stand here")
        conditions = rewritten(self.gathered(expr), surely)
        return Formula(term, conditions, self.source.span(expr), show(expr), self.take_phrases())

    def total(self, value: Value) -> Value:
        """Asks that a `fun` be defined on all of its domain."""
        if not value.pointwise:
            return value
        self.charge(value.pointwise, lambda test: make("forall", sorts.members(value.sort.args[0]), test))
        return Value(value.term, value.sort)

    def value(self, expr: Expr, hint: Sort | None = None) -> Value:
        return self.total(self.open_value(expr, hint))

    def mismatch(self, expr: Expr, found: Sort, wanted: object) -> BadInput:
        return self.error(expr, f"expected {wanted}, but {show(expr)} has type {found}")

    def statement(self, expr: Expr) -> Term:
        value = self.value(expr)
        if value.sort != BOOL:
            raise self.mismatch(expr, value.sort, "a statement")
        return value.term

    def number(self, expr: Expr) -> Value:
        return self.numeric(self.value(expr), expr)

    def numeric(self, value: Value, expr: Expr) -> Value:
        if value.sort not in NUMBERS:
            raise self.mismatch(expr, value.sort, "a number")
        return value

    def of_kind(self, kind: str, expr: Expr, hint: Sort | None = None) -> Value:
        value = self.value(expr, hint)
        if value.sort.kind != kind:
            raise self.mismatch(expr, value.sort, _KINDS[kind])
        return value

    def common(self, a: Sort, b: Sort, expr: Expr) -> Sort:
        joined = sorts.join(a, b)
        if joined is None:
            raise self.error(expr, f"the types {a} and {b} do not match in {show(expr)}")
        return joined

    def expect(self, expr: Expr, sort: Sort) -> Term:
        return self.convert(self.value(expr, sort), sort, expr)

    def convert(self, value: Value, sort: Sort, expr: Expr) -> Term:
        """The value as a member of the sort. An Int serves as a Nat on condition that it is not negative."""
        term, found, _ = value.as_zero_of(sort)
        if found.kind == sort.kind == "Fun" and found.args[0] != sort.args[0]:
            domain, result = sort.args[0], found.args[1]
            if sorts.within(domain, found.args[0]):
                point = self.variable("x", domain.type)
                term = sorts.function_of(point, domain, forms.apply(term, point), result)
                found = sorts.compound("Fun", domain, result)
        if sorts.within(found, sort):
            return sorts.cast(term, sort)
        if not sorts.within(found, sorts.widened(sort)):
            raise self.mismatch(expr, value.sort, f"a value of type {sort}")
        term = sorts.cast(term, sort)
        fault = (
            "uses {} as a Nat, and it may be negative"
            if sort == sorts.NAT
            else f"uses {{}} as a {sort}, which it may not be"
        )
        self.require(sorts.constraint(sort, term, defaults=False) or forms.TRUE, expr, fault)
        return term


def rewritten(conditions: Iterable[Condition], change: Callable[[Term], Term]) -> tuple[Condition, ...]:
    return tuple(
        replace(each, term=change(each.term), needed=each.needed and change(each.needed)) for each in conditions
    )


def tuple_of(values: Sequence[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    term = reduce(lambda rest, first: make("pair", first, rest), [value.exact for value in reversed(values)])
    return Value(term, sorts.product([value.sort for value in values]))


def components(term: Term, count: int) -> list[Term]:
    """The parts of a tuple, which nests to the right."""
    return [term] if count == 1 else [make("fst", term), *components(make("snd", term), count - 1)]


@cache
def _plainly_true(term: Term) -> bool:
    """Whether comparing numerals is enough to see it."""
    op, args = term.op, term.args
    if op in ("and", "or"):
        return (all if op == "and" else any)(map(_plainly_true, args))
    if op in ("implies", "forall", "lam"):
        return _plainly_true(args[-1])
    if op == "not" and args[0].op == "eq":
        a, b = args[0].args
        return a.op == b.op == "num" and a is not b
    if op == "eq" and args[0] is args[1]:
        return True
    if op in ("eq", "le", "lt") and args[0].op == args[1].op == "num":
        return op != "lt" if args[0] is args[1] else op != "eq" and bool(args[0].data < args[1].data)
    return op == "true"
