"""Taking logarithms, which turns products, quotients and powers of positive terms into sums."""

from verifier.automation.algebra import atoms_of, gap, is_comparison, is_nonlinear, surface, term_of
from verifier.automation.context import Context, Level
from verifier.automation.linearity import VALUE
from verifier.automation.rules.backward import solution
from verifier.kernel import rules
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ZERO, equal
from verifier.logic.terms import Term, make


def _logarithm(term: Term, context: Context) -> Theorem | None:
    """0 < term and log(term) = its expansion."""
    expansion = solution(equal(make("log", term), VALUE), context)
    positive = expansion and context.prove(make("lt", ZERO, term))
    return expansion and positive and rules.conjoin(positive, expansion)


def _value(theorem: Theorem) -> Term:
    return theorem.claim.args[1].args[1]


def _is_exponential(term: Term) -> bool:
    if term.op in ("mul", "inv", "sqrt") or literal_power(term) is not None:
        return any(map(_is_exponential, term.args))
    return term.op in ("exp", "pow")


def _taken(comparison: Term, context: Context) -> tuple[Term, Theorem] | None:
    """The comparison of the expanded logarithms, and the theorem that it says the same."""
    left = _logarithm(comparison.args[0], context)
    right = left and _logarithm(comparison.args[1], context)
    if not left or not right:
        return None
    monotone = context.laws.saying(equal(make("le", *comparison.args), make("le", left.claim.args[1].args[0], VALUE)))
    taken = make(comparison.op, _value(left), _value(right))
    same = context.follows([left, right, *monotone], equal(comparison, taken))
    return (taken, same) if same else None


def _logs_in(formula: Term) -> list[Term]:
    return [part for part in surface(formula) if part.op == "log"]


def _two_products(comparison: Term) -> Term | None:
    """The comparison with one product on each side, if it has just two."""
    difference = gap(*comparison.args)
    smaller, larger = ({m: sign * c for m, c in difference.items() if sign * c > 0} for sign in (-1, 1))
    if len(smaller) != 1 or len(larger) != 1 or not any(map(_is_exponential, atoms_of(difference))):
        return None
    return make(comparison.op, term_of(smaller), term_of(larger))


def by_logarithms(goal: Term, context: Context) -> Theorem | None:
    """Takes logarithms of the goal, if it is a product of powers, and of the latest facts."""
    if not is_comparison(goal):
        return None
    if ZERO in goal.args and (sides := _two_products(goal)):
        theorem = by_logarithms(sides, context)
        return theorem and context.follows([theorem], goal)
    cited = list(filter(is_comparison, context.focus))
    in_exponents = any(
        part.op == "pow" and part.args[1].variables & goal.variables for f in cited for part in surface(f)
    )
    is_product = not any(side.op == "add" or side is ZERO for side in goal.args) and not _logs_in(goal)
    exponential = any(map(_is_exponential, goal.args)) or (
        is_product and is_nonlinear(goal) and any(map(_logs_in, cited))
    )
    taken = _taken(goal, context) if exponential else None
    target = taken[0] if taken else goal
    logs = _logs_in(target)
    if not taken and not logs and not in_exponents:
        return None
    about_logs = context.foremost(
        (each for each in reversed(list(context.facts)) if taken and is_comparison(each) and _logs_in(each)), 3
    )
    logs += [part for each in about_logs for part in _logs_in(each)]
    facts = [
        fact for part in dict.fromkeys(logs) if (fact := _logarithm(part.args[0], context)) and _value(fact) is not part
    ]
    for formula in dict.fromkeys([*context.focus, *list(context.facts)[-1:]]):
        if is_comparison(formula) and ZERO not in formula.args and (pair := _taken(formula, context)):
            facts += filter(None, [context.follows([context.facts[formula], pair[1]], pair[0])])
    facts += [context.facts[each] for each in about_logs]
    if not facts and not taken:
        return None
    plain = context.changed(focus=tuple(each for each in context.focus if not is_comparison(each)), references=())
    theorem = plain.knowing([part for fact in facts for part in _without_positivity(fact)], in_focus=True).prove(
        target, Level.GROUND
    )
    return context.follows([theorem, taken[1]], goal) if theorem and taken else theorem


def _without_positivity(fact: Theorem) -> tuple[Theorem, ...]:
    return rules.separate(fact)[1:] if fact.claim.op == "and" else (fact,)
