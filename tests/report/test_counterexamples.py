"""What a reader is shown of a counterexample."""

from fractions import Fraction

from verifier.api import check_text


def witness_of(statement: str):
    return check_text(f"erratum e {statement}")["e"].witness


def test_only_the_divisor_is_shown_of_a_division_by_zero() -> None:
    witness = witness_of("given S: Type, D: Dist(S), A: Set(S), q: Real assume Pr[s ~ D](s in A) > 0 shows 1 / q^2 > 0")
    assert [(value.name, value.text, value.decisive) for value in witness.shown] == [("q", "0", True)]
    assert list(witness.values) == ["S", "D", "A", "q"]


def test_numbers_lead_and_functions_and_distributions_are_tables() -> None:
    witness = witness_of("""given S: Type, D: Dist(S), X: S -> Real, t, idle: Real
      assume t > 0 and idle > 1 and forall s in S: 0 <= X(s) <= 1
      shows E[s ~ D](X(s)^2) <= E[s ~ D](X(s))^2 + t""")
    t, D, X = witness.shown
    assert (t.name, t.table, D.name, D.is_distribution, X.name, X.is_distribution) == ("t", (), "D", True, "X", False)
    weight, value = ({point: Fraction(text) for point, text in each.table} for each in (D, X))
    mean, square = (sum(weight[s] * value[s] ** power for s in weight) for power in (1, 2))
    assert square > mean**2 + Fraction(t.text)


def test_a_value_that_a_hypothesis_ties_to_the_claim_is_shown_after_it() -> None:
    witness = witness_of("given z, y, x, idle: Real assume z > 0 and y > z and x > y and idle > 0 shows x > 1")
    assert [value.name for value in witness.shown] == ["x", "z", "y"]


def test_a_set_is_shown_where_the_claim_counts_it() -> None:
    witness = witness_of("given S: Finite, A: Set(S) shows card(A) = card(S)")
    assert {value.name for value in witness.shown} == {"S", "A"}
