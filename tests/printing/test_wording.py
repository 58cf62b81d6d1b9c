"""Messages use the author's letters, abbreviations and directions, whatever else has been read."""

from itertools import combinations

import pytest

from verifier.api import check_text
from verifier.elaboration.loader import Loader
from verifier.printing.latex import greek_in, latex_of
from verifier.printing.printer import in_words_of, show_term
from verifier.printing.readback import MOST_PARTS
from verifier.printing.wording import Wording

HEADER = "lemma t given S: Finite, P: (S, S) -> Dist(S), u: S -> Real, s, a: S, x: Real, n: Nat "


def conditions(text):
    item = Loader().load_text(text).items[-1]
    with in_words_of(Wording.of(item)):
        return [show_term(each.term) for each in item.shows.conditions]


def failures(text):
    return [step.failure for step in check_text(HEADER + text)["t"].outline if step.failure]


@pytest.mark.parametrize("letter", ["y", "t", "w"])
def test_letters_do_not_depend_on_what_was_read_before(letter):
    earlier = HEADER.replace(" t ", " other ") + "shows E[s ~ P(s, a)](u(s)) = 0 "
    shown = conditions(earlier + HEADER + f"shows 1 / E[{letter} ~ P(s, a)](u({letter})) = 1")
    assert shown == [f"integrable[{letter} ~ P(s, a)](u({letter}))", f"E[{letter} ~ P(s, a)](u({letter})) ≠ 0"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("let v(t: S) = sum[y in S](u(y) * u(t)) shows 1 / v(s) > 0", "v(s) ≠ 0"),
        ("let v(t: S) = sum[y in S](u(y) * u(t)) shows forall y in S: 1 / v(y) > 0", "∀y ∈ S: v(y) ≠ 0"),
        ("let c = x + 1 shows log(c * c) > 0", "0 < c · c"),
        ("let c = x + 1 let d = c^2 let c = 3 shows log(d + (x + 1)) > 0", "0 < d + (x + 1)"),
        (
            "let v(t: S) = 1 / sum[y in S](u(y) * u(t)) shows forall y in S: v(y) > 0",
            "∀y ∈ S: ∑[y' ∈ S](u(y') · u(y)) ≠ 0",
        ),
        ("shows forall (i, j) in (Int, Int): i > j implies 1 / j > 0", "∀(i, j) ∈ (Int, Int): i > j ⇒ j ≠ 0"),
        ("shows Pr[b ~ P(s, a), c ~ P(b, a)](1 / u(c) > 0) = 1", "Pr[b ~ P(s, a), c ~ P(b, a)](u(c) ≠ 0) = 1"),
    ],
)
def test_a_condition_is_shown_in_the_authors_words(text, shown):
    assert conditions(HEADER + text)[-1] == shown


def test_the_goal_of_an_induction_step_keeps_its_letters_and_direction():
    found = failures(
        "let T(m: Nat) = sum[k in 1..m](k) shows T(n) + sum[j in 0..n](j) >= 4 * n * n proof induction n qed"
    )
    assert found[0].claim == "T(n + 1) + ∑[j ∈ 0..n + 1](j) ≥ 4 · (n + 1) · (n + 1)"


def test_each_step_shows_its_sides_in_its_own_order():
    found = failures("shows true proof have n >= n + 1 have n + 1 <= n have forall k in 1..2: 0 > k calc 1 >= 2 qed")
    assert [failure.witness.sides for failure in found] == [("0", "1"), ("1", "0"), ("0", "1"), ("1", "2")]


def test_a_hidden_variable_gets_the_prime():
    (found,) = failures("assume x = 5 shows forall x in Real: x * x >= 0 proof fix x in Real have x >= 1 qed")
    assert (found.witness.values["x'"], found.witness.values["x"]) == ("5", "0")


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        ("{k in Int | 2 * k > 3} = {k in Int | k > 2}", {"k": "2"}),
        ("forall unused in Real: 1 > 2", {"unused": "0"}),
        ("1..2 = 1..3", {"i": "3"}),
        ("(fun t in Bool: t) = (fun t in Bool: true)", {"t": "false"}),
        ("forall (p, q) in (Bool, Bool): p implies q", {"p": "true", "q": "false"}),
    ],
)
def test_a_witness_names_the_point_at_which_the_claim_fails(claim, values):
    assert check_text(f"lemma t shows {claim}")["t"].witness.values == values


def test_a_term_with_shared_parts_is_folded_or_cut_off():
    lets = " ".join(f"let c{k + 1} = c{k} * c{k} + 1" for k in range(60))
    text = f"lemma t given c0: Real {lets} shows 1 / c60 > 0"
    assert conditions(text) == ["c60 ≠ 0"]
    unfolded = show_term(Loader().load_text(text).items[0].shows.term)
    assert "…" in unfolded and len(unfolded) < 10 * MOST_PARTS


def test_no_two_names_are_typeset_alike():
    names = ["eps", "epsilon", "varepsilon", "ε", "ϵ", "alpha", "α", "pi", "π", "x_mu", "x_μ", "eps_1", "epsilon_1"]
    assert len({latex_of(name, greek_in(names)) for name in names}) == len(names)
    for a, b in combinations(names, 2):
        assert latex_of(f"{a} * {b}") != latex_of(f"{b} * {a}")
