"""Taking logarithms, which turns products, quotients and powers of positive terms into sums."""

from itertools import count
from math import log

from verifier.automation.algebra import atoms_of, gap, is_comparison, surface, term_of
from verifier.automation.context import Context, Level
from verifier.kernel import rules
from verifier.kernel.polynomial import literal_power
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, equal, negative
from verifier.logic.terms import Term, make, number

LARGEST_FACTOR = 100
HALF = make("inv", number(2))


def _logarithm(term: Term, context: Context) -> Theorem | None:
    """0 < term and log(term) = its expansion."""
    return context.remembered(("log", term), lambda: _by_form(term, context) or _as_it_stands(term, context))


def _value(theorem: Theorem) -> Term:
    return theorem.claim.args[1].args[1]


def _concluded(term: Term, value: Term, facts: list[Theorem | None], context: Context) -> Theorem | None:
    claim = make("and", make("lt", ZERO, term), equal(make("log", term), value))
    return context.follows([fact for fact in facts if fact], claim)


def _as_it_stands(term: Term, context: Context) -> Theorem | None:
    positive = context.prove(make("lt", ZERO, term))
    facts = [positive, context.laws.instance("log_sign", term)]
    return positive and _concluded(term, ZERO if term is ONE else make("log", term), facts, context)


def _by_form(term: Term, context: Context) -> Theorem | None:
    op, args = _as_product(term) if term.op == "num" else (term.op, term.args)
    law = context.laws.instance
    if op == "exp":
        return _concluded(term, args[0], [law("exp_positive", *args), law("log_exp", *args)], context)
    parts = [
        _logarithm(arg, context) for arg in (args if op == "mul" else args[:1] if op in ("inv", "pow", "sqrt") else ())
    ]
    known = [part for part in parts if part]
    if not parts or len(known) < len(parts):
        return None
    first = _value(known[0])
    if op == "mul":
        value, facts = make("add", first, _value(known[1])), [law("log_product", *args)]
    elif op == "inv":
        value, facts = negative(first), [law("log_reciprocal", *args), law("reciprocal_sign", *args)]
    elif op == "sqrt":
        value, facts = make("mul", HALF, first), [law("log_sqrt", *args), law("sqrt_positive", *args)]
    else:
        scaled = law("multiply_equation", args[1], make("log", args[0]), first)
        value, facts = make("mul", args[1], first), [law("log_power", *args), scaled]
    return _concluded(term, value, [*known, *facts], context)


def _as_product(numeral: Term) -> tuple[str, tuple[Term, ...]]:
    top, bottom = numeral.data.numerator, numeral.data.denominator
    if bottom > 1:
        return ("inv", (number(bottom),)) if top == 1 else ("mul", (number(top), number(numeral.data / top)))
    factor = next((each for each in range(2, min(top, LARGEST_FACTOR)) if top % each == 0), None)
    if not factor:
        return "num", ()
    power = next(factor**times for times in count(1) if top % factor ** (times + 1))
    half = factor ** (round(log(power, factor)) // 2)
    part = power if power < top else half  # halving keeps the recursion shallow
    return "mul", (number(part), number(top // part))


def _is_exponential(term: Term) -> bool:
    if term.op in ("mul", "inv", "sqrt") or literal_power(term) is not None:
        return any(map(_is_exponential, term.args))
    return term.op in ("exp", "pow")


def _taken(comparison: Term, context: Context) -> tuple[Term, Theorem] | None:
    """The comparison of the expanded logarithms, and the theorem that it says the same."""
    left = _logarithm(comparison.args[0], context)
    right = left and _logarithm(comparison.args[1], context)
    monotone = context.laws.instance("log_monotone", *comparison.args)
    if not left or not right or not monotone:
        return None
    taken = make(comparison.op, _value(left), _value(right))
    same = context.follows([left, right, monotone], equal(comparison, taken))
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
    if not is_comparison(goal) or "sqrt_positive" not in context.laws:
        return None
    if ZERO in goal.args and (sides := _two_products(goal)):
        theorem = by_logarithms(sides, context)
        return theorem and context.follows([theorem], goal)
    exponential = any(map(_is_exponential, goal.args))
    taken = _taken(goal, context) if exponential else None
    target = taken[0] if taken else goal
    logs = _logs_in(target)
    if not taken and not logs:
        return None
    about_logs = [each for each in context.facts if taken and is_comparison(each) and _logs_in(each)][-3:]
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
