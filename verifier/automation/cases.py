"""Splits a goal about integers into finitely many: by the value of a bounded one, or by a remainder."""

from collections.abc import Iterator, Sequence

from verifier.automation.algebra import gap, is_arithmetic, is_comparison, mentions, polynomial, surface
from verifier.automation.context import Context, Level
from verifier.automation.equations import backwards
from verifier.automation.problem import Problem
from verifier.automation.remainders import modulus_of, residues
from verifier.automation.rewriting import transported
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import disjunction, equal, negation
from verifier.logic.terms import Term, free_variables, make, number
from verifier.logic.types import INT

MOST_CASES = 400
MOST_UNKNOWNS = 4  # with more integers than this, the cases are too many
FEW_CASES = 32  # so few that each is first tried for a contradiction
NARROW = 8  # a wider range is worth narrowing
_LADDER = [0, *(2**power for power in (*range(9), 12, 16))]


def by_cases(goal: Term, context: Context, room: int = MOST_CASES) -> Iterator[Theorem | None]:
    """`room` is how many cases there may be, over this split and those inside it."""
    formulas = [goal, *(each for each in context.facts if each.variables and each.op != "forall")]
    hard = [var for var in free_variables(formulas) if var.type is INT and any(_hides(f, var) for f in formulas)]
    factors = (atom for each in formulas if is_comparison(each) for m in gap(*each.args) if len(m) > 1 for atom in m)
    hard += dict.fromkeys(atom for atom in factors if atom.op == "floor" and not modulus_of(atom)[0] > 1)
    if not 0 < len(hard) <= MOST_UNKNOWNS:
        return
    if goal.op in ("le", "lt", "not") and (denial := negation(goal)) not in context.facts and goal.variables:
        for theorem in filter(None, by_cases(goal, context.supposing(denial), room)):  # the denial may be a bound
            yield context.follows([rules.discharge(denial, theorem)], goal)
        return
    problem = Problem(context, [goal, *(equal(var, var) for var in hard)])
    problem.widen(everything=True)
    options = [(var, values) for var in hard if (values := _values(var, problem)) is not None]
    rounded = [modulus_of(each) for each in problem.young(2, "floor")]
    options += [
        (var, residues(var, modulus)) for modulus, vars_ in rounded if modulus <= room for var in vars_ if var in hard
    ]
    var, values = min(options, key=lambda option: len(option[1]), default=(goal, None))
    if values is not None and len(values) <= room:
        yield _split(goal, var, values, context, room // max(len(values), 1))


def _hides(formula: Term, var: Term) -> bool:
    """Whether the variable stands where linear arithmetic cannot see it."""
    for part in surface(formula):
        is_opaque = part.args and not is_arithmetic(part) and not is_comparison(part)
        if (is_opaque and mentions(part, var)) or any(len(m) > 1 and var in m for m in polynomial(part)):
            return True
    return False


def _values(var: Term, problem: Problem) -> list[Term] | None:
    stated = [
        side for each in problem.young(1, "le", "lt") if var in each.args for side in each.args if side.op == "num"
    ]
    limits = sorted({*_LADDER, *(-each for each in _LADDER), *(int(each.data) for each in stated)})
    low, high = _bounds(var, limits, problem)
    while low and high and _width(low, high) > NARROW:  # each round tries evenly spaced limits
        ends, width = (int(low.claim.args[0].data), int(high.claim.args[1].data)), _width(low, high)
        inner = _bounds(var, [*range(*ends, width // NARROW), ends[1]], problem)
        low, high = inner[0] or low, inner[1] or high
        if 2 * _width(low, high) > width:
            break
    if not low or not high or _width(low, high) >= MOST_CASES:
        return None
    problem.context.memo["bounds", var] = [low, high]
    return [number(low.claim.args[0].data + each) for each in range(_width(low, high) + 1)]


def _width(low: Theorem, high: Theorem) -> int:
    return int(high.claim.args[1].data - low.claim.args[0].data)


def _bounds(var: Term, limits: Sequence[int], problem: Problem) -> tuple[Theorem | None, Theorem | None]:
    """The tightest of the limits that follow, below and above. They are given in rising order."""
    below = [make("le", number(each), var) for each in reversed(limits)]
    above = [make("le", var, number(each)) for each in limits]
    found = problem.implied([*above, *below], nonlinear=True)
    low, high = (next((found[claim] for claim in claims if claim in found), None) for claims in (below, above))
    return low, high


def _split(goal: Term, var: Term, values: Sequence[Term], context: Context, room: int) -> Theorem | None:
    tests = [equal(var, value) for value in values]
    known = context.knowing(context.memo.get(("bounds", var), ()))
    problem = Problem(known, [disjunction(tests)])
    problem.saturate()
    excluded = problem.implied(list(map(negation, tests))) if len(tests) <= FEW_CASES else {}
    facts = [problem.solve(disjunction(tests), ["linear"]), *excluded.values()]
    for test in [each for each in tests if negation(each) not in excluded]:
        if not facts[-1]:
            return None
        supposed = context.supposing(test)
        same, inner = transported(goal, [supposed.facts[test]], supposed, 1)
        target, inner = same.claim.args[1], inner if var.op == "var" else inner.supposing(test)
        theorem = inner.prove(target)
        if not theorem and room > 1 and (not test.args[1].variables or len(free_variables([target])) > 1):
            theorem = next(filter(None, by_cases(target, inner, room)), None)
        theorem = backwards(same, theorem or (inner.prove(target, Level.BINDERS) if len(tests) <= 8 else None), context)
        facts.append(theorem and rules.discharge(test, theorem))
    return context.follows(list(filter(None, facts)), goal) if all(facts) else None
