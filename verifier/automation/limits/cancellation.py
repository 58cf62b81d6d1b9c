"""The growth of a sum whose leading terms cancel: by a common denominator, a conjugate, or Taylor expansions."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.automation.algebra import (
    atoms_of,
    polynomial,
    product,
    quotient,
    surface,
    term_of,
    with_replaced,
)
from verifier.automation.context import Level
from verifier.automation.limits import estimates, growth, tails, values
from verifier.automation.limits.constants import plainest, without_squared_roots
from verifier.automation.limits.motion import BIG_O, EVENTUALLY, VALUE, Motion, main_premises, remembered
from verifier.automation.rules.patterns import Binding, matches, unknown
from verifier.kernel.polynomial import plus, times
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, divide, equal, minus, negation
from verifier.logic.terms import Term, make, substitute, variable
from verifier.logic.types import REAL

MOST_STEPS = 12  # of clearing a denominator or expanding a function, in one sum
Expansion = tuple[Term, Term]  # an atom's main part, and the remainder: the atom less that part
Expander = Callable[[Motion, Term], Expansion | None]


def refined(motion: Motion, term: Term) -> growth.Growth | None:
    """The first sharp answer, or else the last."""
    best = None
    for found in filter(None, _attempts(motion, term)):
        if found.is_sharp:
            return found
        best = found
    return best


def _attempts(motion: Motion, term: Term) -> Iterator[growth.Growth | None]:
    seen = {term}
    for expand in (_about_the_target, _first_order, _higher_order):
        numerator, denominator, remainders = _over_one_denominator(motion, term, expand)
        if numerator not in seen:
            seen.add(numerator)
            yield _divided(motion, term, growth.of_sum(motion, substitute(numerator, remainders)), denominator)
        if expand is _about_the_target:
            yield _by_conjugate(motion, term)


def _over_one_denominator(motion: Motion, term: Term, expand: Expander) -> tuple[Term, Term, dict[Term, Term]]:
    """The numerator, the denominator, and the remainder for which each new variable in the numerator stands."""
    top, bottom, kept = polynomial(term), list[Term](), dict[Term, Term]()
    for _ in range(MOST_STEPS):
        atoms = [atom for atom in atoms_of(top) if motion.moves(atom)]
        if reciprocal := next((atom for atom in atoms if atom.op == "inv"), None):
            rest = {m: c for m, c in top.items() if reciprocal not in m}
            top = plus(quotient(top, (reciprocal,)), times(rest, polynomial(reciprocal.args[0])))
            bottom.append(reciprocal.args[0])
            continue
        expansions = {atom: found for atom in atoms if (found := expand(motion, atom))}
        if not expansions:
            break
        for atom, (main, remainder) in expansions.items():
            name = variable(f"r#!e{remainder.rank:x}", REAL)
            kept[name] = remainder
            top = with_replaced(top, {atom: polynomial(main if remainder is ZERO else make("add", main, name))})
    return term_of(top), product(bottom), kept


def _divided(motion: Motion, term: Term, top: growth.Growth | None, denominator: Term) -> growth.Growth | None:
    if not top:
        return None
    whole = (
        top if denominator is ONE else growth.of_product(motion, top, growth.growth(motion, make("inv", denominator)))
    )
    parts = [part for each in (term, top.term, make("inv", denominator)) for part in surface(each)]
    divisors = dict.fromkeys(part.args[0] for part in parts if part.op == "inv" and motion.moves(part))
    nonzero = [tails.holds(motion, negation(equal(each, ZERO))) for each in divisors] if whole else []
    return growth.restated(motion, whole, term, *motion.rewritings, *nonzero)


def _by_conjugate(motion: Motion, term: Term) -> growth.Growth | None:
    """a * sqrt(u) + b is (a^2 * u - b^2) / (a * sqrt(u) - b)."""
    whole = polynomial(term)
    roots = [atom for atom in atoms_of(whole) if atom.op == "sqrt" and motion.moves(atom)]
    odd = {m: c for m, c in whole.items() if roots and m.count(roots[0]) % 2}
    if not odd or len(odd) == len(whole):
        return None
    conjugate = plus(plus({}, odd, 2), whole, -1)
    numerator = times(whole, conjugate)
    roots = [atom for atom in atoms_of(whole) if atom.op == "sqrt"]
    numerator = without_squared_roots(numerator)
    inside = [tails.holds(motion, make("le", ZERO, each.args[0])) for each in roots]
    top, bottom = (growth.growth(motion, term_of(each)) for each in (numerator, conjugate))
    if not top or not bottom or not top.factor:
        return None
    same = tails.at_a_point(motion, equal(make("mul", term, bottom.term), top.term), inside)
    return growth.exact(motion, term, top.theorem, bottom.theorem, same)


def _kept(motion: Motion, main: Term, remainder: growth.Growth | None) -> Expansion | None:
    if not remainder:
        return None
    motion.remainders.add(remainder.term)
    growth.seed(motion, remainder)
    return main, remainder.term


@remembered
def _about_the_target(motion: Motion, atom: Term) -> Expansion | None:
    """x is a + (x - a)."""
    if atom is not motion.point or not motion.offset or polynomial(motion.offset) == polynomial(atom):
        return None
    return _kept(motion, minus(atom, motion.offset), growth.growth(motion, motion.offset))


@remembered
def _first_order(motion: Motion, atom: Term) -> Expansion | None:
    """f(u) is f(c) and a remainder that grows like f'(c) * (u - c), if u tends to c."""
    argument = None if has_expansion(motion, atom) else values.only_argument(motion, atom)
    inner = argument and values.limit(motion, argument)
    if not argument or not inner:
        return _about_the_target(motion, atom)
    if atom.op == "log" and (inner.sign or inner.value is ZERO):
        return _of_large_logarithm(motion, atom)
    function = None if inner.sign else values.outer_function(atom, argument)
    smooth = motion.plain.prove(make("differentiable", function, inner.value)) if function else None
    change = growth.growth(motion, term_of(polynomial(minus(argument, inner.value)))) if smooth else None
    change = growth.restated(motion, change, minus(argument, inner.value)) if change else None
    if not function or not change:
        return None
    main = plainest(apply(function, inner.value), motion.plain)
    return _kept(motion, main, growth.exact(motion, minus(atom, main), inner.theorem, change.theorem, smooth))


def _of_large_logarithm(motion: Motion, atom: Term) -> Expansion | None:
    """log(u) is L + log(u / exp(L)), where L is the scale of u."""
    inner = growth.growth(motion, atom.args[0])
    if not inner or not inner.factor or not inner.is_sharp or atom.args[0] in motion.bases:
        return None
    factors, scale = [], polynomial(inner.scale)
    for monomial, power in scale.items():
        if len(monomial) == 1 and monomial[0].op == "log" and power.denominator == 1:
            base = monomial[0].args[0]
            factors += [base if power > 0 else make("inv", base)] * abs(int(power))
        else:
            factors.append(make("exp", term_of({monomial: power})))
    constant = plainest(make("log", inner.factor), motion.plain)
    small, main = make("log", divide(atom.args[0], product(factors))), make("add", term_of(scale), constant)
    logarithms = [atom, *(each for each in atoms_of(scale) if each.op == "log")]
    positive = [tails.positive(motion, each.args[0]) for each in logarithms]
    same = tails.at_a_point(motion, equal(minus(small, constant), minus(atom, main)), positive, Level.BINDERS)
    found = growth.growth(motion, minus(small, constant) if constant is not ZERO else small) if same else None
    return _kept(motion, main, growth.restated(motion, found, minus(atom, main), same))


def _higher_order(motion: Motion, atom: Term) -> Expansion | None:
    return _by_rule(motion, atom) or _rewritten(motion, atom) or _first_order(motion, atom)


@remembered
def _rewritten(motion: Motion, atom: Term) -> Expansion | None:
    for other, same in estimates.equal_forms(motion, atom) if atom.op in ("pow", "ite", "defined") else ():
        motion.rewritings.append(same)
        return other, ZERO
    return None


def has_expansion(motion: Motion, atom: Term) -> bool:
    """Whether a rule expands it that asks for no limit, as for `floor`."""
    return bool(_without_a_limit(motion, atom))


def _wanted(motion: Motion, atom: Term) -> Term:
    return motion.claim(BIG_O, minus(atom, VALUE), unknown("error", REAL))


@remembered
def _without_a_limit(motion: Motion, atom: Term) -> Theorem | None:
    wanted = _wanted(motion, atom)
    for way in motion.outer.laws.book.concluding(wanted, "structural") if motion.opaque(atom) else ():
        if all(premise.data == EVENTUALLY for premise in main_premises(way)):
            for instance in filter(None, map(way.rule.instance, matches(way.patterns[0], wanted, Binding()))):
                if found := motion.outer.detach(instance):
                    return found
    return None


@remembered
def _by_rule(motion: Motion, atom: Term) -> Expansion | None:
    """From a rule that concludes bigO(atom - main, error)."""
    theorem, argument = _without_a_limit(motion, atom), values.only_argument(motion, atom)
    if not theorem and argument and (inner := values.limit(motion, argument)) and not inner.sign:
        theorem = motion.derive(_wanted(motion, atom), inner.theorem)
    if not theorem:
        return None
    remainder = motion.body(theorem)
    return _kept(motion, minus(atom, remainder), growth.below(motion, remainder, theorem))
