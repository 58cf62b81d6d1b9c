"""A case as readers see it: the author's names, and the two sides of the relation that fails."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

from verifier.logic.forms import ZERO, apply, conjunction, equal, fresh, subset, universe
from verifier.logic.space import CHANCE, OUTCOME, certain_event
from verifier.logic.terms import Term, abstract, free_variables, make, number, substitute, variable
from verifier.logic.types import Type, is_number, set_of
from verifier.printing import printer
from verifier.printing.readback import Reader, read_back
from verifier.printing.wording import Wording, primed, shown_name, tupled
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.evaluation.curves import Curve
from verifier.small_cases.evaluation.evaluator import World
from verifier.small_cases.evaluation.notation import show, show_sides, show_type
from verifier.small_cases.evaluation.numbers import Unknown, fraction, is_rational
from verifier.small_cases.evaluation.quantifiers import check_all
from verifier.small_cases.evaluation.surroundings import Value
from verifier.small_cases.evaluation.symbolic import Expr
from verifier.small_cases.evaluation.values import Described, Discrete, Table, coordinates
from verifier.small_cases.search.case import Case
from verifier.small_cases.search.definitions import blank
from verifier.small_cases.search.reasons import reason_against
from verifier.small_cases.search.relevance import Relevant, relevant
from verifier.small_cases.search.requirements import is_opened, opened_variables

STEPS = 3_000_000
_RELATIONS = {("le", True): "<=", ("lt", True): "<", ("eq", True): "=", ("le", False): ">", ("lt", False): ">="}
_MIRRORED: dict[str, str] = {"<=": ">=", "<": ">", ">=": "<=", ">": "<"}


@dataclass(frozen=True)
class Witness:
    values: dict[str, str]  # author's name -> value as text in the language's notation
    sides: tuple[str, str] | None  # the values of the two sides of the failing relation, if it is one
    relation: str | None = None  # what was claimed of the sides, in their order
    relevant: tuple[Relevant, ...] | None = field(default=None, compare=False, repr=False)  # of a counterexample
    reason: str | None = field(default=None, compare=False)  # why a limit, a series or an integral is not as claimed


def describe(
    case: Case,
    shown: Sequence[Term | Type],
    wording: Wording,
    false_claim: Term | None = None,
    hypotheses: Sequence[Term] = (),
    indices: Collection[Type] = (),
) -> Witness:
    """The values of `shown`, and of the bound variables at which the claim fails, under the author's names.

    Functions from the types in `indices` to the numbers are shown as vectors and matrices.
    """
    story = _Story(case, [entry for entry in shown if not is_opened(entry)], wording)
    sides, relation, reason, atom = None, None, None, false_claim
    with story.world.budget.at_most(STEPS // 2), suppress(Unknown):
        if false_claim is not None:
            atom, claimed = story.failing_part(false_claim)
            with suppress(Unknown):
                reason = reason_against(story.world, atom) if claimed else None
            if atom.op in ("le", "lt", "eq"):
                sides, relation = story.sides(atom, claimed), _RELATIONS.get((atom.op, claimed), "!=")
                if relation in _MIRRORED and wording.points_down(atom):
                    sides, relation = (sides[1], sides[0]), _MIRRORED[relation]
    names = story.names()
    texts = {name: _text(story.world, entry, case) for entry, name in names.items()}
    if not (false_claim and atom):
        return Witness(texts, sides, relation)
    whole, failing = tupled([false_claim, *story.points]), tupled([atom, *story.differing])
    needed = relevant(story.world, case.definitions, names, whole, failing, hypotheses, indices)
    return Witness(texts, sides, relation, needed, reason)


class _Story:
    """A case, with a value for each bound variable on the way to the part of a claim that fails."""

    def __init__(self, case: Case, shown: Sequence[Term | Type], wording: Wording) -> None:
        self._case, self._values, self._shown = case, dict(case.values), list(shown)
        self._wording = wording
        self._reader = Reader(wording, [entry for entry in shown if isinstance(entry, Term)])
        self.points: list[Term] = []  # the bound variables, and the parts of their tuple patterns
        self.differing: list[Term] = []  # one at which two sets or functions differ
        self.world = World(case.carriers, self._values, Budget(STEPS), thorough=True)

    def failing_part(self, formula: Term) -> tuple[Term, bool]:
        """The innermost part to blame, and the truth value claimed for it."""
        claimed = True
        chosen = [self._chosen(var) for var in opened_variables(formula)]
        while True:
            op, args = formula.op, formula.args
            if op == "not":
                formula, claimed = args[0], not claimed
            elif op == "forall" and claimed:
                formula = self._bind(args[1], args[0], chosen.pop(0) if chosen else self._exception_to(formula))[1]
            elif claimed and (event := certain_event(formula)) and self._wording.is_implied(formula):
                formula = self._bind(abstract(OUTCOME, event), CHANCE, self._outcome_against(event))[1]
            elif op == "implies" and claimed:
                formula = args[1]
            elif op in (("and", "ite") if claimed else ("or", "ite")):
                first = self.world.value(args[0])
                formula = args[2 - self.world.decide(first) if op == "ite" else int(first is not (not claimed))]
            else:
                return formula, claimed

    def _chosen(self, opened: Term) -> Value:
        """The search's value for a leading quantifier. It has none if nothing depends on it."""
        return self._values[opened] if opened in self._values else self.world.default(opened.type)

    def _bind(self, function: Term, domain: Term | None, value: Value) -> tuple[Term, Term]:
        """A variable for the function's argument, which has this value from now on, and the body about it."""
        point, body = self._reader.opened(function, domain, *(each for each in self._shown if isinstance(each, Term)))
        parts = free_variables([point])
        self._values.update(zip(parts, coordinates(value, len(parts)), strict=True))
        self._shown += parts
        self.points += [part for each in parts for part in self._parts(each)]
        return point, body

    def _exception_to(self, quantified: Term) -> Value:
        domain, body = map(self.world.value, quantified.args)
        truth, value = check_all(self.world, domain, lambda x: body.at(self.world, x))
        if truth is not False:
            raise Unknown
        return value

    def _outcome_against(self, event: Term) -> Value:
        """An outcome with a positive chance at which something that is claimed almost surely fails."""
        chance, test = self.world.value(CHANCE), self.world.value(abstract(OUTCOME, event))
        for point, weight in chance.atoms if isinstance(chance, Discrete) else ():
            if weight != 0 and test.at(self.world, point) is False:
                return point
        raise Unknown

    def sides(self, relation: Term, claimed: bool) -> tuple[str, str]:
        """For sets or functions that were claimed equal, a point at which they differ joins the values."""
        world, (left, right) = self.world, relation.args
        if claimed and left.type.kind == "Fun":
            point = fresh(left.type.args[0], relation)
            alike = abstract(point, equal(apply(left, point), apply(right, point)))
            with suppress(Unknown):
                differing = self._exception_to(make("forall", universe(point.type), alike))
                at = self._bind(left if left.op == "lam" else right, None, differing)[0]
                self.differing.append(at)
                return self.sides(equal(apply(left, at), apply(right, at)), claimed)
        fallback = self._member_of_one(left, right) if claimed and left.type.kind == "Set" else None
        a, b = world.value(left), world.value(right)
        with suppress(Unknown):
            if type(a) is not Expr and type(b) is not Expr:
                numbers = is_number(left.type)
                return show_sides(a, b) if numbers else (show(world, a, left.type), show(world, b, right.type))
        if fallback is None:
            raise Unknown
        return fallback

    def _member_of_one(self, left: Term, right: Term) -> tuple[str, str] | None:
        for inner, outer in ((left, right), (right, left)):
            with suppress(Unknown):
                included = subset(inner, outer)
                function = inner.args[1] if inner.op == "filter" else included.args[1]
                point = self._bind(function, inner, self._exception_to(included))[0]
                self.differing.append(point)
                name = printer.show(self._reader.read(point))
                words = f"a set with {name}", f"a set without {name}"
                return words if inner is left else (words[1], words[0])
        return None

    def _parts(self, variable: Term) -> dict[Term, str]:
        *leading, last = self._reader.names(variable)
        parts = {}
        for name in leading:
            parts[make("fst", variable)], variable = name, make("snd", variable)
        return parts | {variable: last}

    def names(self) -> dict[Term | Type, str]:
        names: dict[Term | Type, str] = {}
        for entry in self._shown:
            parts = [(entry, shown_name(entry.name))] if isinstance(entry, Type) else self._parts(entry).items()
            for part, name in parts:
                names[part] = primed(name, names.values())
        return names


def _text(world: World, entry: Term | Type, case: Case) -> str:
    if entry in case.written:
        return case.written[entry]
    with world.budget.at_most(STEPS // 8), suppress(Unknown):
        if isinstance(entry, Term):
            return show(world, world.value(entry), entry.type)
        members = world.carriers[entry]
        return show_type(members.element) if isinstance(members, Described) else show(world, members, set_of(entry))
    with world.budget.at_most(STEPS // 8), suppress(Unknown):
        if isinstance(entry, Term) and entry in case.definitions:
            return _by_definition(world, case.definitions[entry])
    return "…"


def _by_definition(world: World, definition: Term) -> str:
    """Its formula, with the values of other variables put in."""
    values = {var: _literal(world, world.value(var), var.type) for var in free_variables([definition])}
    return printer.show(read_back(substitute(definition, values), Wording()))


def _literal(world: World, value: Value, type_: Type) -> Term:
    """A term that prints as the value."""
    if is_number(type_) and is_rational(value):
        return number(fraction(value))
    if isinstance(value, Table) and is_rational(value.otherwise) and type_.args[1].kind != "Var":
        results = [*value.results, *([value.below] if value.naturals else [])]
        if all(is_rational(each) and each == value.otherwise for each in results):
            return abstract(fresh(type_.args[0]), number(fraction(value.otherwise)))
    text = variable(f"({show(world, value, type_)})", type_)
    naturals = (
        value.naturals if isinstance(value, Table) else [()] if isinstance(value, Curve) and value.natural else []
    )
    if not naturals:
        return text
    point = fresh(type_.args[0])  # the text is a function on Nat, and the definition may apply it anywhere
    parts = (reduce(lambda pair, side: make(("fst", "snd")[side], pair), path, point) for path in naturals)
    inside = conjunction(make("le", ZERO, part) for part in parts)
    return abstract(point, make("ite", inside, apply(text, point), blank(type_.args[1])))
