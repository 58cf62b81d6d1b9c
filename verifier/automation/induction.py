"""Induction on the upper end of a range, for claims that a textbook calls clear: closed forms and telescopes."""

from collections.abc import Iterator

from verifier.automation.algebra import is_card, is_comparison, mentions, shifted, surface
from verifier.automation.context import Context, Level
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, implies, universe
from verifier.logic.terms import Term, abstract, make, substitute, subterms
from verifier.logic.types import INT


def by_induction(goal: Term, context: Context) -> Iterator[Theorem | None]:
    ranges = [part.args[0] for part in surface(goal) if part.op in ("sum", "prod") and not is_card(part)]
    ends = [part for each in ranges if each.op == "range" for part in subterms(each.args[1]) if part.op == "var"]
    for var in [each for each in dict.fromkeys(ends) if each.type is INT and is_comparison(goal)][:1]:
        empty_at = [shifted(each.args[0], -1) for each in ranges if each.op == "range" and each.args[0].variables]
        empty_at = [each for each in empty_at if not mentions(each, var)]
        start = next((each for each in (*empty_at, ONE, ZERO) if context.prove(make("le", each, var))), None)
        if start:
            yield _induct(goal, var, start, context)


def _induct(goal: Term, var: Term, start: Term, context: Context) -> Theorem | None:
    """The claim is made only up to `var`, so that facts about the whole range serve at each step."""
    point, anywhere = context.at_member(universe(INT), INT, inside=False)

    def claim(value: Term) -> Term:
        return implies(make("le", value, var), substitute(goal, {var: value}))

    base = context.prove(claim(start), Level.BINDERS)
    supposed = make("and", make("le", start, point), claim(point))
    following = claim(make("add", point, ONE))
    inner = anywhere.supposing(supposed, following.args[0])
    reached = base and inner.prove(claim(point).args[1])
    step = reached and inner.knowing([reached], in_focus=True).prove(following.args[1], Level.BINDERS)
    steps = step and context.everywhere(
        point, universe(INT), rules.discharge(supposed, rules.discharge(following.args[0], step))
    )
    if not base or not steps:
        return None
    whole = context.apply("integer_induction", abstract(point, claim(point)), start, var, using=[base, steps])
    return whole and context.follows([whole], goal)
