"""Learns from particular numbers: an identity at a few of them, and an equation at the answer that is claimed."""

from collections.abc import Iterator
from fractions import Fraction

from verifier.automation.algebra import atoms_of, gap, is_comparison, mentions, polynomial, replaced, surface
from verifier.automation.context import Context, Level
from verifier.automation.equations import put_in
from verifier.automation.quantifiers import concluded
from verifier.kernel import rules
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, equal, fresh, universe
from verifier.logic.terms import Term, number
from verifier.logic.types import REAL

_SMALL = (0, 1, -1, 2, -2, 3, 4)


def identities(context: Context) -> dict[Term, list[Term]]:
    """The facts which say that two expressions in a number are always equal, each with some telling values."""
    found = {}
    for fact in (each for each in context.facts if each.op == "forall" and each.args[1].type.args[0] is REAL):
        body = apply(fact.args[1], point := fresh(REAL, fact))
        for equation in (each for each in concluded(body) if each.op == "eq"):
            moving = [atom for atom in atoms_of(gap(*equation.args)) if mentions(atom, point)]
            is_definition = any(side in moving and side.op != "var" for side in equation.args)
            if not is_definition and any(atom is point or atom.op == "inv" for atom in moving):
                lines = (polynomial(part) for part in surface(equation) if part.op == "add")
                roots = [-Fraction(each[()]) / each[point,] for each in lines if each.keys() == {(), (point,)}]
                found[fact] = [number(each) for each in dict.fromkeys([*roots, *map(Fraction, _SMALL)])]
    return found


def by_particular_values(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """As coefficients are compared: a few values fix a polynomial."""
    chosen = identities(context)
    cases = (
        context.detach(rules.modus_ponens(rules.specialise(fact, value), context.facts[fact]))
        for fact, values in chosen.items()
        for value in values
    )
    yield context.without(chosen).knowing(filter(None, cases), in_focus=True).prove(goal, Level.BINDERS)


def at_the_answer(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """For `x = c`: puts each power and logarithm in x beside its value at c, so that their order laws apply."""
    if goal.op != "eq" or not is_comparison(goal) or goal.args[0].op != "var" or goal.args[1].variables:
        return
    var, answer = goal.args
    stated = (part for fact in context.facts if is_comparison(fact) for part in surface(fact))
    curved = [part for part in dict.fromkeys(stated) if _is_curved(part) and mentions(part, var)]
    stand_in = fresh(var.type, goal, *context.facts, name="answer")  # a numeral would be multiplied out at once
    supposed = equal(stand_in, answer)
    values = [put_in(replaced(each, {var: stand_in}), rules.assume(supposed), context) for each in curved]
    inner = context.supposing(supposed).knowing(filter(None, values), in_focus=True)
    theorem = inner.prove(goal, Level.BINDERS) if curved else None
    general = theorem and context.everywhere(stand_in, universe(var.type), rules.discharge(supposed, theorem))
    yield general and context.follows([general, rules.specialise(general.claim, answer)], goal)


def _is_curved(term: Term) -> bool:
    return term.op in ("exp", "log", "pow") and literal_power(term) is None
