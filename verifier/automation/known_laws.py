"""Uses facts of the form `law[s ~ D](X(s)) = L` to ask of L what a goal asks of a function of X."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from verifier.automation.algebra import operators, surface
from verifier.automation.context import Context, Level
from verifier.automation.problem import Problem
from verifier.automation.rules.patterns import unknown
from verifier.kernel.rules import Theorem
from verifier.logic.forms import apply, equal
from verifier.logic.terms import Term, subterms
from verifier.logic.types import REAL


def known_laws(dist: Term, functions: Sequence[Term], context: Context) -> list[Theorem]:
    """The known laws of variables under `dist`. The functions suggest instances of quantified facts."""
    bearing = {formula: fact for formula, fact in context.facts.items() if "law" in operators(formula)}
    found = [fact for formula, fact in bearing.items() if _states_law(formula, dist)]
    if any(formula.op in ("forall", "implies") and dist in subterms(formula) for formula in bearing):
        found += context.remembered(("laws", dist, *functions), lambda: _instances(dist, functions, context))
    return found


def _states_law(formula: Term, dist: Term) -> bool:
    is_equation = formula.op == "eq" and formula.args[0].op == "law" and formula.args[1] is not formula.args[0]
    return is_equation and formula.args[0].args[0] is dist


def _instances(dist: Term, functions: Sequence[Term], context: Context) -> list[Theorem]:
    problem = Problem(context, [equal(each, each) for each in functions])
    problem.saturate()
    stated = [part for part in problem.atoms() if _states_law(part, dist) and part not in context.facts]
    return list(problem.implied(stated).values()) if stated else []


def _laws_in(term: Term, context: Context) -> Iterator[tuple[Theorem, ...]]:
    """The known laws of the variables in the body of a mean, a law or an `integrable`: alone, and then in pairs."""
    dist, function = term.args
    if laws := known_laws(dist, [function], context):
        point = context.new_point(dist.type.args[0])
        parts = set(subterms(apply(function, point)))
        used = [fact for fact in laws if apply(fact.claim.args[0].args[1], point) in parts]
        yield from ((fact,) for fact in used)
        yield from combinations(used, 2)


def by_known_laws(goal: Term, context: Context, level: Level = Level.GROUND) -> Theorem | None:
    """For a goal `integrable[s ~ D](e)` or `law[s ~ D](e) = M`."""
    for facts in _laws_in(goal.args[0] if goal.op == "eq" else goal, context):
        with context.limited():
            if theorem := context.consequence(goal, *facts, level=level):
                return theorem if theorem.claim is goal else context.follows([theorem], goal)
    return None


def add_known_laws(problem: Problem, atoms: Sequence[Term]) -> bool:
    """Adds that each mean among the atoms equals one under the laws of its variables. False if nothing is new."""
    context, before = problem.context, len(problem.facts)
    for mean in [atom for atom in atoms if atom.op == "mean"]:
        wanted = equal(mean, unknown("value", REAL))
        if moved := next(filter(None, (context.consequence(wanted, *each) for each in _laws_in(mean, context))), None):
            problem.bridged_to.update(surface(moved.claim))
            problem.add(moved, 1)
    return len(problem.facts) > before
