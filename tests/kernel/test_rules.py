"""Attempts to get a false theorem out of each inference rule, and a certificate for something that was not proved."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from verifier.elaboration.loader import Loader
from verifier.kernel import rules
from verifier.kernel.certify import certify
from verifier.kernel.rules import Refused, Theorem, assume
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import FALSE, ONE, TRUE, ZERO, apply, equal, forall, implies, member, universe
from verifier.logic.items import Assume, Item
from verifier.logic.terms import Term, abstract, make, number, variable
from verifier.logic.types import BOOL, INT, REAL, IllFormed, function, set_of, type_variable

T = type_variable("T")
x, y, n = variable("x", REAL), variable("y", REAL), variable("n", INT)
p, q = variable("p", BOOL), variable("q", BOOL)
A, K = variable("A", set_of(REAL)), variable("K", set_of(INT))
REALS, INTEGERS, HALF = universe(REAL), universe(INT), make("inv", number(2))
LOOSE = abstract(x, make("lt", ZERO, x)).args[0]
FORGED: Any = SimpleNamespace(claim=FALSE, hypotheses=frozenset(), uses=frozenset(), engines=frozenset())


def positive(term: Term) -> Term:
    return make("lt", ZERO, term)


def by_z3(goal: Term, *facts: Theorem) -> Theorem:
    theorem = Solver().solve(facts, goal, "linear", 100_000)
    assert isinstance(theorem, Theorem)
    return theorem


def item(text: str) -> Item:
    return Loader(Path(__file__).parent / "no library").load_text(text).items[-1]


NO_GAP = make("or", make("le", n, ZERO), make("le", ONE, n))  # true of integers only
ALL_POSITIVE = forall(x, A, positive(x))
ATTEMPTS: dict[str, Callable[[], object]] = {
    "build a theorem": lambda: Theorem(frozenset(), FALSE, frozenset(), frozenset(), object()),
    "assume a number": lambda: assume(x),
    "assume a loose formula": lambda: assume(LOOSE),
    "discharge a loose formula": lambda: rules.discharge(LOOSE, assume(p)),
    "discharge a forgery": lambda: rules.discharge(TRUE, FORGED),
    "modus ponens with another premise": lambda: rules.modus_ponens(assume(implies(p, q)), assume(q)),
    "modus ponens on a disjunction": lambda: rules.modus_ponens(assume(make("or", p, q)), assume(p)),
    "modus ponens with a forgery": lambda: rules.modus_ponens(by_z3(implies(FALSE, p)), FORGED),
    "conjoin a forgery": lambda: rules.conjoin(assume(p), FORGED),
    "separate a disjunction": lambda: rules.separate(assume(make("or", p, q))),
    "generalise over a hypothesis": lambda: rules.generalise(x, REALS, assume(positive(x))),
    "generalise past the hypothesis's set": lambda: rules.generalise(x, REALS, assume(member(x, A))),
    "generalise over a set that mentions it": lambda: rules.generalise(x, make("single", x), assume(equal(x, x))),
    "generalise a numeral": lambda: rules.generalise(ONE, INTEGERS, by_z3(positive(ONE))),
    "generalise from integers to reals": lambda: rules.generalise(n, REALS, by_z3(NO_GAP)),
    "specialise an implication": lambda: rules.specialise(implies(p, q), p),
    "specialise integers to a half": lambda: rules.specialise(forall(n, INTEGERS, NO_GAP), HALF),
    "specialise to a loose term": lambda: rules.specialise(ALL_POSITIVE, LOOSE.args[1]),
    "choose a witness that the claim mentions": lambda: rules.choose(
        ALL_POSITIVE, y, assume(rules.hardest_case(ALL_POSITIVE, y))
    ),
    "choose a witness that a hypothesis mentions": lambda: rules.choose(
        ALL_POSITIVE, y, by_z3(ALL_POSITIVE, assume(rules.hardest_case(ALL_POSITIVE, y)), assume(positive(y)))
    ),
    "choose a witness that the formula mentions": lambda: rules.choose(forall(x, A, equal(x, y)), y, assume(p)),
    "choose an integer witness for reals": lambda: rules.choose(ALL_POSITIVE, n, assume(p)),
    "choose a numeral": lambda: rules.choose(ALL_POSITIVE, HALF, assume(p)),
    "instantiate under a hypothesis": lambda: rules.instantiate(assume(positive(x)), {x: ZERO}, {}),
    "instantiate a type under a hypothesis": lambda: rules.instantiate(
        assume(make("finite", universe(T))), {}, {T: REAL}
    ),
    "instantiate an integer with a half": lambda: rules.instantiate(by_z3(NO_GAP), {n: HALF}, {}),
    "instantiate a set of integers with reals": lambda: rules.instantiate(by_z3(equal(K, K)), {K: A}, {}),
    "instantiate a numeral": lambda: rules.instantiate(by_z3(positive(ONE)), {ONE: ZERO}, {}),
    "instantiate with a loose term": lambda: rules.instantiate(by_z3(equal(x, x)), {x: LOOSE.args[1]}, {}),
    "give z3 a forgery": lambda: Solver().solve([FORGED], FALSE, "linear", 10_000),
    "give z3 a loose goal": lambda: Solver().solve([], implies(LOOSE, LOOSE), "linear", 10_000),
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_is_refused(attempt: str) -> None:
    with pytest.raises((Refused, IllFormed)):
        ATTEMPTS[attempt]()


def test_a_theorem_cannot_be_edited() -> None:
    with pytest.raises(FrozenInstanceError):
        assume(p).claim = FALSE
    with pytest.raises((ValueError, TypeError), match="seal"):
        replace(assume(FALSE), hypotheses=frozenset())


def test_each_rule_passes_on_hypotheses_and_cited_items() -> None:
    cited = item("axiom a shows false")
    premise = by_z3(make("and", q, FALSE), rules.conjoin(rules.cite(cited), assume(p)))
    results = [
        rules.discharge(q, premise),
        rules.modus_ponens(by_z3(implies(premise.claim, q)), premise),
        rules.modus_ponens(rules.discharge(TRUE, premise), by_z3(TRUE)),
        rules.conjoin(by_z3(TRUE), premise),
        *rules.separate(premise),
        rules.generalise(x, A, premise),
        rules.choose(ALL_POSITIVE, y, premise),
    ]
    assert [(each.hypotheses, each.uses) for each in results] == [({p}, {cited})] * len(results)
    assert rules.instantiate(rules.cite(cited), {}, {}).uses == {cited}


def test_a_citation_keeps_what_the_declared_types_say() -> None:
    cited = item("lemma a given S: Finite, m: Nat assume m != 1 shows m >= 0")
    finite, natural, assumed = cited.hypotheses
    assert (finite.op, natural) == ("finite", cited.shows.term)
    assert rules.cite(cited).claim is implies(make("and", finite, make("and", natural, assumed)), natural)


def test_generalise_and_specialise_keep_the_set() -> None:
    everywhere = rules.generalise(x, A, assume(member(x, A)))
    assert (everywhere.hypotheses, everywhere.claim) == (set(), forall(x, A, member(x, A)))
    assert rules.specialise(ALL_POSITIVE, n).claim is implies(ALL_POSITIVE, implies(member(n, A), positive(n)))


def test_a_namesake_of_another_type_is_another_variable() -> None:
    twin = variable("n", REAL)
    both = by_z3(make("and", NO_GAP, equal(twin, twin)))
    assert rules.instantiate(both, {twin: HALF}, {}).claim.args[0] is NO_GAP
    assert rules.generalise(twin, REALS, both).claim.variables == {"n"}
    assert not isinstance(Solver().solve([], equal(n, twin), "linear", 10_000), Theorem)


def test_instantiate_does_not_capture() -> None:
    f = variable("f", function(REAL, BOOL))
    claim = forall(y, REALS, equal(apply(f, x), apply(f, y)))
    result = rules.instantiate(by_z3(implies(claim, claim)), {x: y}, {}).claim.args[0]
    assert result is forall(x, REALS, equal(apply(f, y), apply(f, x)))


def test_certify_wants_the_statement_itself_from_its_own_hypotheses() -> None:
    lemma = item("lemma a given t: Real assume t > 1 shows t > 0")
    (hypothesis,), claim = lemma.hypotheses, lemma.shows.term
    assert certify(lemma, {}, by_z3(claim, assume(hypothesis))) == frozenset()
    forged: Any = SimpleNamespace(claim=claim, hypotheses=frozenset(), uses=frozenset())
    circular = by_z3(claim, rules.conjoin(rules.cite(lemma), assume(hypothesis)))
    for wrong in (None, forged, assume(claim), assume(hypothesis), by_z3(TRUE), circular):
        assert certify(lemma, {}, wrong) is None


def test_certify_wants_each_condition_from_other_hypotheses_that_have_a_meaning() -> None:
    axiom = item(
        "axiom a given s, t: Real assume t > 0 and 1 / s > 0 assume s > 0 and 1 / t > 0 assume s > 1 shows true"
    )
    first, second, last = axiom.hypotheses
    on_s, on_t = (each for entry in axiom.header if isinstance(entry, Assume) for each in entry.formula.conditions)
    from_first = {on_t: by_z3(on_t.term, assume(first))}
    assert certify(axiom, {**from_first, on_s: by_z3(on_s.term, assume(last))}, None) == frozenset()
    assert certify(axiom, {**from_first, on_s: by_z3(on_s.term, assume(second))}, None) is None


def test_certify_wants_a_true_statement_to_be_defined() -> None:
    lemma = item("lemma a given t: Real shows 1 / t = 1 / t")
    assert certify(lemma, {}, by_z3(lemma.shows.term)) is None


def test_certify_reports_what_definedness_rests_on() -> None:
    lemma, cited = item("lemma a given t: Real shows 1 / t = 1 / t"), item("axiom b shows false")
    defined = {each: by_z3(each.term, rules.cite(cited)) for each in lemma.shows.conditions}
    assert certify(lemma, defined, by_z3(lemma.shows.term)) == {cited}
