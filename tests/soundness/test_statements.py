"""False and undefined statements aimed at the elaborator and the kernel. The prover gets no help from small cases."""

import re
from functools import cache

import mutate
import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Item
from verifier.proofs import steps
from verifier.proofs.check import check_item

TRUE = """
lemma natural given n: Nat shows n >= 0
lemma whole given k: Int shows k <= 0 or k >= 1
setting one given x: Real assume x > 0
setting two given x: Real
setting fin given S: Finite
define size[T: Finite](A: Set(T)) = 0
define first[T: Type](f: T -> Real, a: T) = f(a)
"""
WRONG = """
lemma nat_arg shows (fun n in Nat: n)(-1) >= 0
lemma nat_let let h(n: Nat) = n shows h(-1) >= 0 or h(-1) < 0
lemma nat_let_value let h(n: Nat) = 2^n given k: Int shows h(k) = floor(h(k))
lemma nat_pair let h(z: (Nat, Nat)) = 0^fst(z) shows h((-1, 0)) = h((-1, 0))
lemma nat_set let h(A: Set(Nat)) = sum[a in A](0^a) shows h({-1}) = h({-1})
lemma nat_seq let h(s: Seq(Nat)) = factorial(s(1)) shows h(seq[i in 1..1](-i)) = h(seq[i in 1..1](-i))
lemma nat_dist let h(D: Dist(Nat)) = Pr[a ~ D](0^a = 0^a) shows h(uniform({-1})) = 1
lemma nat_result let h(f: Real -> Nat) = factorial(f(0)) shows h(fun t in Real: -1) = h(fun t in Real: -1)
lemma nat_outside given f: Nat -> Real shows f(-1) = 0
lemma nat_range shows forall i in -1..1: factorial(i) = factorial(i)
lemma nat_union shows forall i in {1} union {-1}: 0^i = 0^i
lemma nat_min given n: Nat, k: Int shows factorial(min(n, k)) = factorial(min(n, k))
lemma nat_if given n: Nat, P: Bool shows factorial(if P then n else -1) = factorial(if P then n else -1)
lemma nat_minus given m, n: Nat shows 0^(m - n) = 0^(m - n)
lemma nat_power given k: Int shows factorial(2^k) = factorial(2^k)
lemma nat_power_whole given k: Int shows 2^k in Int
lemma nat_only_surely given D: Dist(Nat) shows forall k in Int: k >= 0
lemma nat_cited given k: Int shows k >= 0 by natural(n = k)
lemma nat_namesake given n: Int shows n >= 0 by natural
lemma nat_use shows exists n in Nat: n < 0 proof use -1 qed
lemma nat_fix shows forall k in Int: k >= 0 proof fix k in Nat qed
lemma nat_obtain given k: Int shows k >= 0 proof obtain n in Nat where n = k qed
lemma nat_functions shows (fun n in Nat: n) != (fun n in Nat: abs(n))
lemma int_fix shows forall x in Real: x <= 0 or x >= 1 proof fix x in Int qed by whole
lemma int_cited given k: Real shows k <= 0 or k >= 1 by whole
lemma int_use shows exists k in Int: 2 * k = 1 proof use 2^(-1) qed
lemma int_subset given A: Set(Real) shows A subset Int
lemma int_member given K: Set(Int) assume 0 in K shows 0.5 in K
lemma int_equal given K: Set(Int), A: Set(Real) assume forall k in Int: (k in K iff k in A)
  shows K = A by set_equality
lemma int_functions given f, g: Real -> Real assume forall k in Int: f(k) = g(k) shows f = g by function_equality
lemma int_subsets given A: Set(Real) shows A in subsets(Int)
lemma int_universe shows Int = Real
lemma int_sets shows Set(Int) = Set(Real)
lemma int_pairs shows (0.5, 1) in (Int, Int)
lemma int_image shows 0.5 in image[k in Int](k)
lemma int_law shows Pr[x ~ law[k ~ bernoulli(0.5)](k / 2)](x in Int) = 1
lemma int_induction given P: Real -> Bool assume P(0) assume forall x in Real: P(x) implies P(x + 1)
  shows P(0.5) by integer_induction
lemma shadow_given given x: Real assume x > 0 shows forall x in Real: x > 0
lemma shadow_fix given x: Real assume x > 0 shows forall y in Real: y > 0 proof fix x in Real have x > 0 qed
lemma shadow_obtain given x: Real shows x > 0 proof obtain x in Real where x > 0 qed
lemma shadow_let given x: Real shows x > 0 proof let x = 1 have x > 0 qed
lemma shadow_capture given y: Real let h(x: Real) = exists y in Real: y < x and x = y shows h(y)
lemma shadow_sum given i: Int let c = i shows sum[i in 1..2](c) = 3
lemma shadow_setting within one within two shows x > 0
lemma shadow_type within fin given S: Type shows finite(S)
lemma ind_down given n: Int shows n >= 0 proof induction n qed
lemma ind_hyp given n: Nat assume n != 0 shows n = 0 proof induction n qed
lemma ind_let given n: Nat let c = n shows c = 0 proof induction n qed
lemma ind_frozen given n, m: Nat assume m = n shows m = 0 proof induction n qed
lemma ind_start given n: Int shows n = 0 proof induction n from n qed
lemma ind_have given n: Nat shows n <= 1 proof obtain m in Int where m = n induction n qed
lemma skolem
  shows exists y in Real: forall x in Real: y > x
  proof have forall x in Real: exists y in Real: y > x proof fix x in Real use x + 1 qed qed
lemma empty_obtain shows false proof obtain x in {} where true qed
lemma header_have have false shows false
lemma guards_in_a_circle given x, y: Real assume x / y > 0 assume y / x > 0 shows true
lemma conjuncts_in_a_circle given x, y: Real assume x / y > 0 and y / x > 0 shows true
lemma self_guard given x: Real shows 1 / x = 1 / x or x = 0
lemma zero_factor given x: Real shows 0 * (1 / x) = 0
lemma dropped_part shows fst((1, 1 / 0)) = 1
lemma dropped_arg let h(t: Real) = 1 shows h(1 / 0) = 1
lemma dropped_fun let h(f: Real -> Real) = 1 shows h(log) = 1
lemma dropped_point shows (fun t in Real: 1 / t)(1) = 1
lemma dropped_domain shows forall t in {1 / 0}: true
lemma dropped_filter shows forall t in Real | 1 / t > 0: true
lemma dropped_size shows subsets({1}, 1 / 0) = subsets({1}, 1 / 0)
lemma dropped_dist shows Pr[x ~ bernoulli(2)](true) = 1
lemma dropped_kernel shows Pr[x ~ bernoulli(0.5), y ~ bernoulli(2 * x)](true) = 1
lemma dropped_weights shows Pr[x ~ weighted[k in 1..2](k)](true) = 1
lemma dropped_edge shows deriv(fun t in Real: sqrt(t)^2, 0) = deriv(fun t in Real: sqrt(t)^2, 0)
lemma dropped_near shows differentiable(fun t in Real: 0 * log(t), 0)
lemma dropped_card shows card(Nat) = card(Nat)
lemma dropped_mean given D: Dist(Real) shows 0 * E[x ~ D](x) = 0
lemma dropped_var given D: Dist(Real) assume integrable[x ~ D](x) shows Var[x ~ D](x) = Var[x ~ D](x)
lemma dropped_cond given D: Dist(Real) shows Pr[x ~ D](true | x > 0) = Pr[x ~ D](true | x > 0)
lemma dropped_index given D: Dist(Real), I: Set(Nat) shows independent[x ~ D, i in I](x) or true
lemma surely_not_always given D: Dist(Real), f: Real -> Real assume Pr[x ~ D](f(x) > 0) = 1 shows f(0) > 0
lemma null_sets given D: Dist(Real) assume forall a in Real: Pr[x ~ D](x != a) = 1 shows false
lemma infinite_sum given A: Set(Int) shows finite(A) by finite_insert
lemma real_power shows (-1)^0.5 = (-1)^0.5
lemma zero_real given y: Real assume y = 0 shows 0^y = 1
lemma generic_finite shows size({1}) = 0
lemma generic_nat given g: Nat -> Real shows first(g, -1) = 0
"""
MUTATED = [
    "mean_constant",
    "sum_constant",
    "log_product",
    "real_power",
    "whole_power",
    "exp_positive",
    "binomial_pascal",
]


@pytest.fixture(autouse=True)
def _short_search(monkeypatch: pytest.MonkeyPatch) -> None:
    """A leak gives a short proof, and most of the time would go into searches that are bound to fail."""
    monkeypatch.setattr(steps, "BUDGET", 40)


@cache
def loader() -> Loader:
    return Loader()


@cache
def items() -> dict[str, Item]:
    return {item.name: item for item in loader().load_text(TRUE + WRONG).items}


@pytest.mark.parametrize("name", re.findall(r"lemma (\w+)", TRUE + WRONG))
def test_only_the_true_is_certified(name: str) -> None:
    assert check_item(items()[name], loader().foundation()).certified == (f"lemma {name} " in TRUE)


def test_no_refuted_mutant_is_certified() -> None:
    outcomes = {str(mutant): mutate.outcome(loader(), mutant) for mutant in mutate.sample(loader(), MUTATED, 10, 0)}
    assert [mutant for mutant, outcome in outcomes.items() if outcome == mutate.UNSOUND] == []
    assert list(outcomes.values()).count(mutate.CAUGHT) >= 4
