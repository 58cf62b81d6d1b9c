"""Routine induction, for claims that a textbook calls clear: closed forms, telescopes, powers and recurrences."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations

from verifier.automation.algebra import is_card, mentions, shifted, surface, whole_gap
from verifier.automation.context import Context, Level
from verifier.automation.doors import computed
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, implies, universe
from verifier.logic.terms import Term, abstract, free_variables, make, number, substitute, subterms
from verifier.logic.types import INT

MOST_UNROLLED = 5000  # instances of recurrences


def follows_a_recurrence(goal: Term, context: Context) -> bool:
    """Whether a cited fact relates neighbouring values of a function, and the goal relates distant ones."""
    places = _places(goal, context.focus)
    spans = (whole_gap(one, other) for one, other in combinations(places, 2) if one.type is other.type is INT)
    return any(each.variables and each.type is INT for each in places) and not any(spans)


def _places(goal: Term, facts: Iterable[Term]) -> list[Term]:
    """Where the goal calls the functions that the facts speak of at two neighbouring arguments."""
    recurring = {function for fact in facts if fact.op == "forall" for function in _recurring(fact)}
    calls = (part for part in subterms(goal) if part.op == "app" and part.args[0] in recurring)
    return [_first(call.args[1]) for call in calls if not _first(call.args[1]).loose]


def _first(argument: Term) -> Term:
    return argument.args[0] if argument.op == "pair" else argument


def by_induction(goal: Term, context: Context) -> Iterator[Theorem | None]:
    ranges = [part.args[0] for part in surface(goal) if part.op in ("sum", "prod") and not is_card(part)]
    counters = [each.args[1] for each in ranges if each.op == "range"]
    counters += [part.args[-1] for part in surface(goal) if part.op in ("pow", "factorial", "recursion")]
    counters += _places(goal, context.facts)
    cited = [each for each in dict.fromkeys(_places(goal, context.focus)) if each.variables and each.type is INT]
    for earlier, later in permutations(cited, 2) if len(cited) == 2 else ():
        if later.op == "var" and not mentions(earlier, later) and context.prove(make("le", earlier, later)):
            yield _induct(goal, later, earlier, context)
    var = next((each for each in free_variables(counters) if each.type is INT), None)
    if var is None:
        return
    empty_at = [shifted(each.args[0], -1) for each in ranges if each.op == "range" and each.args[0].variables]
    floors = [shifted(f.args[0], f.op == "lt") for f in context.facts if f.op in ("le", "lt") and f.args[1] is var]
    stated = sorted((each for each in floors if each.op == "num" and each.type is INT), key=lambda each: -each.data)
    starts = [each for each in (*empty_at, *stated[:1], ONE, ZERO) if not mentions(each, var)]
    starts.sort(key=lambda each: each is ZERO)
    if start := next((each for each in starts if context.prove(make("le", each, var))), None):
        if _places(goal, [fact for fact in context.facts if _looks_back_twice(fact)]):
            both = _induct(make("and", goal, substitute(goal, {var: shifted(var, 1)})), var, start, context)
            yield both and rules.separate(both)[0]
        yield _induct(goal, var, start, context)


def by_unrolling(goal: Term, context: Context) -> Iterator[Theorem | None]:
    """Follows a recurrence from 0 up to the numerals at which the goal calls its function."""
    recurrences = [formula for formula in context.facts if formula.op == "forall" and _recurring(formula)]
    functions = {function for formula in recurrences for function in _recurring(formula)}
    calls = [part.args[1] for part in surface(goal) if part.op == "app" and part.args[0] in functions]
    last = max((int(each.data) for each in calls if each.op == "num"), default=0)
    if 0 < last * len(recurrences) <= MOST_UNROLLED:
        context.spend(last // 20)
        counted = [each for each in recurrences if each.args[1].type.args[0] is INT]
        facts = [rules.specialise(each, number(k)) for k in range(last + 1) for each in counted]
        tests = {part: None for fact in facts for part in surface(fact.claim) if part.op == "defined"}
        facts += filter(None, (computed(each, context.laws.book) for each in tests if not each.variables))
        answer = context.ask([*context.facts.values(), *facts], goal, scale=1 + last // 50)
        yield answer if isinstance(answer, Theorem) else None


def _looks_back_twice(fact: Term) -> bool:
    return fact.op == "forall" and bool(_recurring(fact, 3))


@cache
def _recurring(fact: Term, times: int = 2) -> list[Term]:
    """The functions that a fact speaks of at that many arguments of different forms, such as n and n + 1."""
    calls = [part for part in subterms(fact) if part.op == "app" and not part.args[0].loose]
    places = {(call.args[0], _without_indices(_first(call.args[1]))) for call in calls if _first(call.args[1]).loose}
    called = [function for function, _ in places]
    return [call.args[0] for call in calls if called.count(call.args[0]) >= times]


def _without_indices(term: Term) -> object:
    """Its shape, which does not depend on how many binders it stands under."""
    return term.op if term.op == "bound" else (term.op, term.data, *map(_without_indices, term.args))


def _induct(goal: Term, var: Term, start: Term, context: Context) -> Theorem | None:
    """The claim is made only up to `var`, so that facts about the whole range serve at each step."""
    point, anywhere = context.at_member(universe(INT), INT, inside=False)

    def claim(value: Term) -> Term:
        return implies(make("le", value, var), substitute(goal, {var: value}))

    base = context.prove(claim(start), Level.BINDERS)
    supposed = make("and", make("le", start, point), claim(point))
    following = claim(make("add", point, ONE))
    inner = anywhere.supposing(supposed, following.args[0])
    given = [inner.facts[each] for each in (claim(point), following.args[0])] if base else []
    reached = base and inner.follows(given, claim(point).args[1])
    step = reached and inner.knowing([reached], in_focus=True).prove(following.args[1], Level.BINDERS)
    steps = step and context.everywhere(
        point, universe(INT), rules.discharge(supposed, rules.discharge(following.args[0], step))
    )
    if not base or not steps:
        return None
    whole = context.apply("integer_induction", abstract(point, claim(point)), start, var, using=[base, steps])
    return whole and context.follows([whole], goal)
