"""One budget among several methods, tried with methods that only do a stated amount of work."""

from itertools import count

import pytest

from verifier import api
from verifier.automation.context import Context, Exhausted, Search
from verifier.automation.laws import Laws
from verifier.automation.scheduler import WIDEST, Method, best_first, broadening
from verifier.elaboration.loader import Loader
from verifier.kernel import rules
from verifier.logic.forms import TRUE
from verifier.logic.types import IllFormed

PROOF = rules.truth()


def context_with(budget, prover=None):
    return Context(Search(Laws(Loader().foundation(), frozenset()), prover, budget=budget))


def method(context, log, name, *, allowance=10, work=0, proves=False):
    def run():
        log.append(name)
        for _ in range(work):
            context.spend(1)
        yield PROOF if proves else None

    return Method(allowance, run)


def test_the_cheapest_method_runs_first_and_a_proof_ends_the_search():
    context, log = context_with(1000), []
    methods = [
        method(context, log, "dear", allowance=50, proves=True),
        method(context, log, "fails"),
        method(context, log, "cheap", proves=True),
    ]
    assert best_first(methods, context) is PROOF
    assert log == ["fails", "cheap"]


def test_a_dead_end_cannot_starve_a_later_method():
    context, log = context_with(1000), []
    methods = [method(context, log, "endless", work=10**6), method(context, log, "late", work=30, proves=True)]
    assert best_first(methods, context) is PROOF
    assert log == ["endless", "late", "endless", "late"]
    assert context.search.budget > 900


def test_the_last_method_may_use_all_that_is_left():
    context, log = context_with(1000), []
    assert best_first([method(context, log, "long", allowance=300, work=650, proves=True)], context) is PROOF


def test_a_method_that_has_finished_is_not_tried_again():
    context, log = context_with(1000), []
    assert best_first([method(context, log, "short", work=5), method(context, log, "long", work=100)], context) is None
    assert log == ["short", "long", "long", "long"]
    assert context.search.stopped == 0


def test_the_budget_is_not_overspent():
    context, log = context_with(500), []
    with pytest.raises(Exhausted):
        best_first([method(context, log, name, work=10**6) for name in "abc"], context)
        context.spend(500)
    assert len(log) < 15 and context.search.spent - 500 <= 500 + len(log)


def test_an_ill_typed_guess_costs_only_its_own_method():
    def guess():
        raise IllFormed("a guess")

    context = context_with(100)
    assert best_first([Method(1, guess), method(context, [], "sound", proves=True)], context) is PROOF


@pytest.mark.parametrize(("place", "found"), [(0, True), (4, True), (4 * WIDEST - 1, True), (4 * WIDEST, False)])
def test_a_candidate_that_was_passed_over_gets_its_turn(place, found):
    context = context_with(100, lambda goal, context, level: PROOF if place in context.foremost(count()) else None)
    assert (broadening(TRUE, context) is PROOF) == found
    assert context.search.breadth == 1


def test_a_search_that_passed_over_nothing_is_made_once():
    tries = []
    assert broadening(TRUE, context_with(100, lambda _, context, level: tries.append(context.foremost([1])))) is None
    assert tries == [[1]]


@pytest.mark.parametrize("size", [3, 6, 9])
def test_there_is_no_cliff_in_the_number_of_terms(size):
    smaller, larger = (" + ".join(f"exp(f({k}) + {shift})" for k in range(size)) for shift in (0, 1))
    assert api.check_text(f"lemma t given f: Int -> Real shows {smaller} <= {larger}").ok
