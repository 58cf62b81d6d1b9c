"""A side condition that is not shown comes with header lines that give it, and the step is still judged."""

import pytest

from report.model import Failure
from verifier.checking.examine import examine
from verifier.checking.identity import Identity
from verifier.elaboration.loader import Loader

LOADER = Loader()
SUPREMUM = """lemma unbounded
  given Z, F: Type, f: F -> Z -> Real, z: Z, g: F
  {}
  shows f(g)(z) <= sup[h in F](f(h)(z))
"""
MEAN = """lemma no_mean
  given Z: Type, D: Dist(Z), f: Z -> Real
  {}
  shows true
proof
  let doubled(z: Z) = 2 * f(z)
  have E[z ~ D](doubled(z)) = {}
qed
"""
LOCAL = """lemma at_each_index
  given Z: Type, D: Dist(Z), f: (Nat, Z) -> Real, M: Real
  {}
  shows true
proof
  have forall k in Nat: true
  proof
    fix k in Nat
    have E[z ~ D](f(k, z)) = E[z ~ D](f(k, z))
  qed
qed
"""


def failures(text: str) -> list[Failure]:
    item, foundation = LOADER.load_text(text).items[0], LOADER.foundation()
    found = examine(item, foundation, Identity(item, foundation), small_cases=False, strict=False)
    return [step.failure for step in found.outline if step.failure]


@pytest.mark.parametrize("template", [SUPREMUM, MEAN.replace("= {}", "= E[z ~ D](f(z) + f(z))"), LOCAL])
def test_pasting_the_remedy_makes_the_item_check(template):
    first = failures(template.format(""))[0]
    assert first.undefined and first.remedy
    assert failures(template.format("\n  ".join(first.remedy))) == []


def test_the_step_is_judged_apart_from_its_condition():
    assert failures(MEAN.format("", "E[z ~ D](f(z) + f(z))"))[0].holds_otherwise
    assert not failures(MEAN.format("", "E[z ~ D](doubled(z)) + 1"))[0].holds_otherwise
