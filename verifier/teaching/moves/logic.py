"""Quantifiers: a name for what a fact says exists, and instances at the terms that are written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from verifier.automation import quantifiers
from verifier.automation.algebra import (
    atoms_of,
    conjuncts,
    gap,
    is_arithmetic,
    is_comparison,
    mentions,
    polynomial,
    quotient,
    replaced,
    surface,
    term_of,
    whole_gap,
)
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial, plus, times
from verifier.logic.forms import apply, equal, forall, fresh, implies, member, negation, subset, universe
from verifier.logic.terms import Term, make, subterms, variable
from verifier.logic.types import BOOL, INT, fits, is_number, join
from verifier.teaching.moves.theory import Size, Theory, is_whole

MOST_VALUES, MOST_INSTANCES = 8, 160
_MOST_DIVISIONS = 40


class Quantifiers:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self._done: set[object] = set()

    def extend(self) -> None:
        """One round, over the terms that the theory has now."""
        theory = self._theory
        for same in theory.having("eq"):
            if pointwise := _pointwise(same):
                theory.add(equal(same, pointwise) if theory.size >= Size.ROUTINE else implies(same, pointwise))
        for formula in list(theory.formulas):
            self._name_witnesses(formula)
        index: dict[str, list[Term]] = defaultdict(list)
        for term in dict.fromkeys([*subterms(theory.claim), *theory.terms]):
            index[term.op].append(term)
        pending = list(theory.formulas)
        for formula in pending:
            for universal in [each for each, usable in quantifiers.universals(formula) if usable]:
                for value in list(dict.fromkeys(self._values(universal, index)))[:MOST_VALUES]:
                    if (universal, value) not in self._done and len(self._done) < MOST_INSTANCES:
                        self._done.add((universal, value))
                        instance = theory.standard(rules.specialise(universal, value).claim.args[1])
                        theory.add(implies(universal, instance))
                        pending.append(instance)

    def _name_witnesses(self, formula: Term) -> None:
        for universal, usable in quantifiers.universals(formula) if self._theory.size >= Size.ALGEBRA else ():
            if not usable and universal not in self._done and len(self._done) < MOST_INSTANCES:
                self._done.add(universal)
                witness = variable(f"w#{universal.rank:x}", universal.args[1].type.args[0])
                hardest = self._theory.standard(rules.hardest_case(universal, witness))
                self._theory.add(hardest)
                self._name_witnesses(make("not", hardest.args[0]))

    def _values(self, universal: Term, index: Mapping[str, Sequence[Term]]) -> Iterator[Term]:
        unknown, applications, arithmetic = quantifiers.triggers(universal)
        equations = [each for each in arithmetic if each.op == "eq" and is_comparison(each)]
        for equation in equations:
            yield from self._solutions(unknown, equation)
        yield from quantifiers.matching_values(unknown, applications, index)
        if not is_number(unknown.type):
            written = (each for op, terms in index.items() for each in terms if op != "lam" and not each.loose)
            yield from (each for each in written if fits(each.type, unknown.type))
        elif not applications and (not equations or any(each.loose for each in equations)):
            yield from quantifiers.matching_values(unknown, [each for each in arithmetic if each.op != "add"], index)
            yield from (each for each in index.get("var", ()) if fits(each.type, unknown.type))

    def _solutions(self, unknown: Term, equation: Term) -> Iterator[Term]:
        """For `e = d * k + r`: the k that a written form of e shows. To work that form out is a larger move."""
        theory = self._theory
        difference = {m: c for m, c in gap(*equation.args).items() if not any(atom.loose for atom in m)}
        slope = quotient(difference, (unknown,))
        rest = {monomial: -c for monomial, c in difference.items() if unknown not in monomial}
        if not slope or any(mentions(atom, unknown) for atom in (*atoms_of(slope), *atoms_of(rest))):
            return
        is_routine = theory.size >= Size.ROUTINE
        stated = theory.comparisons() if is_routine else [part for fact in theory.facts for part in surface(fact)]
        known = [each for each in stated if each.op == "eq" and is_comparison(each)]
        forms = [rest, *(plus(rest, gap(*each.args), sign) for each in known for sign in (1, -1))]
        if is_routine:
            forms += _substituted(rest, known)
        for form in forms:
            if (value := _divided(form, slope)) is not None:
                found = term_of(value)
                if unknown.type is not INT or is_whole(found):
                    yield found if fits(found.type, unknown.type) else make("floor", found)
        if is_routine and list(slope) == [()] and unknown.type is INT:
            yield make("floor", term_of(plus({}, rest, Fraction(1) / slope[()])))


def parities(theory: Theory) -> Iterator[Term]:
    """An integer is even or odd, however the sheet defines those words."""
    half, halved = variable("k#half", INT), {}
    for universal in [each for each in theory.having("forall") if each.args[0] is universe(INT)]:
        denial = apply(universal.args[1], half)
        if denial.op == "not" and denial.args[0].op == "eq" and is_comparison(denial.args[0]):
            difference = gap(*denial.args[0].args)
            if abs(slope := difference.get((half,), 0)) == 2 and is_whole(term_of(difference)):
                halved[universal] = term_of(plus({}, difference, Fraction(2) / slope))
    for one, other in combinations(halved, 2):
        if (whole_gap(halved[one], halved[other]) or 0) % 2:
            yield negation(make("and", one, other))


def _substituted(start: Polynomial, equations: Sequence[Term]) -> list[Polynomial]:
    """What it becomes as each equation in turn is used to remove an atom."""
    forms = [start]
    for form in forms:
        for equation in equations:
            difference = gap(*equation.args)
            for atom in [m[0] for m, c in difference.items() if len(m) == 1 and abs(c) == 1 and m[0] in atoms_of(form)]:
                value = term_of(plus({(atom,): 1}, difference, -difference[atom,]))
                following = polynomial(replaced(term_of(form), {atom: value}))
                if atom not in subterms(value) and following not in forms and len(forms) < _MOST_DIVISIONS:
                    forms.append(following)
    return forms


def _divided(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """The exact quotient, if there is one."""

    def order(monomial: tuple[Term, ...]) -> tuple[int, list[int]]:
        return len(monomial), sorted((atom.rank for atom in monomial), reverse=True)

    leading, result = max(divisor, key=order), dict[tuple[Term, ...], Fraction | int]()
    for _ in range(_MOST_DIVISIONS):
        if not dividend:
            return result
        first = max(dividend, key=order)
        part = quotient({first: Fraction(dividend[first]) / divisor[leading]}, leading)
        if not part:
            break
        result, dividend = plus(result, part), plus(dividend, times(part, divisor), -1)
    return None


def _at_a_point(same: Term) -> tuple[Term, Term, Term] | None:
    """For an equation between sets or functions: a new variable, and what each side comes to there."""
    type_ = join(*(side.type for side in same.args)) if same.op == "eq" else None
    if type_ is None or type_.kind not in ("Set", "Fun"):
        return None
    point = fresh(type_.args[0], same, name="point")
    left, right = (member(point, side) if type_.kind == "Set" else apply(side, point) for side in same.args)
    return point, left, right


def _pointwise(same: Term) -> Term | None:
    found = _at_a_point(same)
    return found and forall(found[0], universe(found[0].type), equal(*found[1:]))


def as_two_inclusions(same: Term, facts: Sequence[Term]) -> tuple[Term, list[Term]] | None:
    """An equation of sets or functions as a claim about one point, with the facts there, and no look into its sides."""
    found = _at_a_point(same)
    if not found:
        return None
    point, left, right = found
    if same.args[0].type is not same.args[1].type and same.args[0].type.kind == "Set":  # as of integers and of reals
        return make("and", subset(*same.args), subset(*same.args[::-1])), list(facts)
    names = {side: variable(f"side#{n}", side.type) for n, side in enumerate((left, right)) if side.args}
    names = {side: name for side, name in names.items() if side.type is BOOL or not is_arithmetic(side)}
    universals = [part for fact in facts for part in conjuncts(fact) if part.op == "forall"]
    usable = [each for each in universals if fits(point.type, each.args[1].type.args[0])]
    instances = [replaced(rules.specialise(each, point).claim.args[1], names) for each in usable]
    return replaced(equal(left, right), names), instances
