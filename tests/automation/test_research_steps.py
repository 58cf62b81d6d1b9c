"""The engines for the steps of research proofs, each on a step that needs it and on a false twin."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.proofs.check import check_item

STEPS = {
    "summing": """given a, d: Nat -> Real, c: Real, T: Nat
  assume T >= 1 and h: forall s in Nat: a(s) <= c * (d(s) - d(s + 1))
  shows sum[s in 0..T - 1](a(s)) / T <= c * (d(0) - d(T {})) / T""",
    "recurrence": """given I: Finite, x: Nat -> Vec(I), q: Real, T: Nat
  assume q >= 0 and h: forall s in Nat: norm(x(s + 1))^2 <= q * norm(x(s))^2
  shows norm(x(T))^2 <= q^(T {}) * norm(x(0))^2""",
    "decreasing": """given f: Nat -> Real, s, T: Nat
  assume s <= T and h: forall t in Nat: f(t + 1) <= f(t)
  shows f(T) <= f(s {})""",
    "update": """given I: Finite, x, g: Nat -> Vec(I), t: Nat
  assume t >= 1 and h: forall s in Nat: x(s + 1) = x(s) - g(s)
  shows norm(x(t + 1) - x(t)) = norm(g(t {}))""",
    "products": """given a, b: Nat -> Real, c: Real, n: Nat
  assume c > 0 and h: forall i in Nat: 0 <= a(i) <= b(i)
  shows prod[i in 1..n](a(i)^2) / c <= prod[i in 1..n](b(i {})^2) / c""",
    "any_function": """given X: Finite, p: X -> Real, F: Real -> Real
  assume (forall x in X: p(x) > 0) and h: forall a in X -> Real:
    (forall x in X: a(x) > 0) implies F(sum[x in X](a(x))) <= sum[x in X](F(a(x)))
  shows F(sum[x in X](p(x)^2) {}) <= sum[x in X](F(p(x)^2))""",
    "value_as_variable": """given u: Nat -> Real, t: Nat
  assume t >= 0 and h: forall s in Nat: 0 <= u(s) <= 1
  shows u(t) {} <= 2 * log(1 + u(t))""",
}


@pytest.mark.parametrize(("change", "holds"), [("", True), ("+ 1", False)])
@pytest.mark.parametrize("name", STEPS)
def test_step(name, change, holds, tmp_path):
    header = STEPS[name].format(change).replace(" and h:", "\n  assume h:")
    (file := tmp_path / "step.proof").write_text(f"lemma one\n  {header}\nproof\nqed by h\n")
    loader = Loader()
    (item,) = loader.read_path(file).items
    outcome = check_item(item, loader.foundation_files.items, budget=None if holds else 600)
    assert outcome.certified is holds
