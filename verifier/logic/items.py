"""An item after parsing and typing: its statement and its proof, as terms.

Every `let` is unfolded in the terms. Every declaration has a variable of its own, which no other declaration in the
item shares; the items `within` one setting share that setting's header objects.
"""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from verifier.logic.forms import conjunction, implies
from verifier.logic.terms import Term
from verifier.logic.types import Type


class Span(Struct, frozen=True):
    """Lines and columns count from 1, and the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Condition(Struct, frozen=True, eq=False):
    """One thing that must hold for a formula to have a meaning. The term includes the guards and binders around it."""

    term: Term
    span: Span
    fault: str  # what is wrong if it fails, to follow "the statement" or "the step": "divides by t, which may be 0"
    needed: Term | None = None  # where the term asks for more than a meaning needs: only this can be held against it


class Phrase(Struct, frozen=True, eq=False):
    """How the author wrote a term. Only messages read it.

    kind        word                    term            parts           inner
    bound       the names, by spaces    the variable    its range
    form                                `sum[..](..)`   variables that it binds without a `bound` phrase before it
    relation    `<=`, `>`, ...          the inequality
    surely                              `Pr[P] = 1`, where the author wrote only P
    definition                          a `let`'s body  its parameters  the phrases of the body
    use         an abbreviation's name  its value       its arguments   its definition
    """

    kind: str
    word: str
    term: Term
    parts: tuple[Term, ...]
    span: Span
    inner: tuple[Phrase, ...] = ()


class Formula(Struct, frozen=True, eq=False):
    """An expression as written. Each condition may rely on those before it."""

    term: Term
    conditions: tuple[Condition, ...]
    span: Span
    text: str  # in mathematical notation, with the author's names
    phrases: tuple[Phrase, ...] = ()


class Reference(Struct, frozen=True, eq=False):
    """One name after `by`. It is a fact in scope (`fact`), an earlier item (`item`), or, with neither, this item or a
    later one."""

    name: str
    span: Span
    fact: Assume | Have | Calc | Obtain | Induction | None
    item: Item | None
    arguments: Mapping[str, Term | Type]  # named explicitly
    namesakes: Mapping[str, Term | Type]  # what the item's other `given` names mean here, where they mean anything
    conditions: tuple[Condition, ...]  # of the arguments


class Given(Struct, frozen=True, eq=False):
    name: str
    variable: Term | Type
    constraint: Term | None  # what the declared type says beyond the variable's own: `Nat`, `Finite`
    span: Span
    text: str  # the declared type
    note: str | None = None
    kind: str = "given"  # or `random`, for a function of the outcome, or `space`, for the two that such a line implies


class Assume(Struct, frozen=True, eq=False):
    """`assume` in a header, `suppose` in a proof."""

    name: str | None
    formula: Formula
    note: str | None
    parts: tuple[Formula, ...] = ()  # of `P and Q`, each with conditions that do not take the others for granted


class Let(Struct, frozen=True, eq=False):
    """Kept for readers only."""

    name: str
    span: Span
    text: str  # "Z(s) = ..."
    note: str | None
    definition: Phrase | None = None  # None for a type
    is_blank: bool = False  # its value is `todo`


class Have(Struct, frozen=True, eq=False):
    name: str | None
    formula: Formula
    by: tuple[Reference, ...]
    note: str | None
    proof: Proof | None


class Suffices(Have, frozen=True):
    """Its reasons show that the formula implies the goal, which the formula then replaces."""


class Calc(Struct, frozen=True, eq=False):
    """A link's conditions are those of its right side, and for the first link of its left side too."""

    name: str | None
    links: tuple[Have, ...]
    conclusion: Formula  # the relation between the two ends


class Binding(Struct, frozen=True, eq=False):
    """`x in S`. A tuple pattern has one variable, and its names stand for that variable's projections."""

    variable: Term
    domain: Formula  # a set whose members have the variable's type


class Fix(Struct, frozen=True, eq=False):
    bindings: tuple[Binding, ...]
    span: Span
    text: str


class Use(Struct, frozen=True, eq=False):
    values: tuple[Formula, ...]
    span: Span


class Obtain(Struct, frozen=True, eq=False):
    name: str | None
    bindings: tuple[Binding, ...]
    existence: Formula  # `exists bindings: property`, with the conditions of the domains and of the property
    by: tuple[Reference, ...]
    note: str | None


class Case(Struct, frozen=True, eq=False):
    formula: Formula
    steps: tuple[Step, ...]


class Induction(Struct, frozen=True, eq=False):
    """In `base` and `step` the variable keeps its name. A reference to `ih` has this object as its fact."""

    variable: Term
    start: Formula | None
    span: Span
    base: list[Step]
    step: list[Step]
    strong: bool  # `ih` is the claim at every number from the start to the variable
    names_base: bool = True  # the word `base` is written


class Todo(Struct, frozen=True, eq=False):
    """A hole where steps are missing. A missing reason is a Reference named HOLE."""

    span: Span
    note: str | None


HOLE = "todo"

Step = Let | Have | Calc | Fix | Assume | Use | Obtain | Todo
Header = Given | Assume | Let | Have


class Proof(Struct, frozen=True, eq=False):
    steps: tuple[Step, ...]
    branches: tuple[Case, ...] | Induction | None
    qed: Span
    by: tuple[Reference, ...]
    note: str | None


class Instance(Struct, frozen=True, eq=False):
    """The author's worked case. Its terms have no free variables, and no type variable occurs in them."""

    carriers: Mapping[Type, Term]  # a finite set for each type variable
    values: Mapping[Term, Term]
    conditions: tuple[Condition, ...]
    span: Span
    text: str


class Usage(Struct, frozen=True, eq=False):
    """One `rule` line. It steers the search, and has no bearing on what the item says."""

    words: tuple[str, ...]
    triggers: tuple[Term, ...]  # after `at`
    guard: Term | None  # after `where`


class Stipulation(Struct, frozen=True, eq=False):
    """A line of an exercise sheet, such as `points 4`. It is for marking, and has no bearing on any verdict."""

    word: str
    values: tuple[str, ...]
    span: Span


class Item(Struct, frozen=True, eq=False):
    name: str
    kind: str
    title: str | None
    span: Span  # of the name
    in_foundation: bool  # read from the shipped foundation folder
    repair: str | None  # erratum ... of REPAIR
    header: tuple[Header, ...]  # with each `within` written out
    shows: Formula
    proof: Proof | None
    source: str | None
    notes: tuple[str, ...]
    instances: tuple[Instance, ...]
    usages: tuple[Usage, ...] = ()  # if it has any, it is used without being cited
    rules: tuple[Item, ...] = ()  # such items that are in scope, apart from the foundation's
    is_pitfall: bool = False  # an erratum that no source claims
    stipulations: tuple[Stipulation, ...] = ()  # those of the setting named `sheet`, then its own

    @property
    def id(self) -> str:
        """As in its result."""
        return f"{self.span.file}:{self.name}"

    @property
    def hypotheses(self) -> list[Term]:
        return [term for entry in self.header if (term := hypothesis_of(entry))]

    @property
    def statement(self) -> Term:
        """What a citation may use. Its free variables are the `given`s, and it holds for all their values."""
        return implies(conjunction(self.hypotheses), self.shows.term)


class Qualifier(Struct, frozen=True, eq=False):
    kind: str  # provided, step, edge or copy
    text: str
    evidence: tuple[Item, ...]


class Claim(Struct, frozen=True, eq=False):
    label: str
    title: str | None
    is_remark: bool
    statements: tuple[Item, ...]
    unchecked: str | None  # why it has no statements
    qualifiers: tuple[Qualifier, ...]


class Paper(Struct, frozen=True, eq=False):
    """What one source claims, in its own order. It is for the report, and no proof depends on it."""

    name: str
    source: str
    claims: tuple[Claim, ...]
    repairs: tuple[Item, ...] = ()  # what the errata among its items name with `of`

    @property
    def items(self) -> list[Item]:
        """All that must be checked to say how its claims stand."""
        named = [
            item
            for claim in self.claims
            for group in (claim.statements, *(each.evidence for each in claim.qualifiers))
            for item in group
        ]
        return [*named, *self.repairs]


def hypothesis_of(entry: Header) -> Term | None:
    if isinstance(entry, Given):
        return entry.constraint
    return entry.formula.term if isinstance(entry, Assume) else None
