"""Every hypothesis of every axiom is needed, and its loss would be noticed.

Small cases notice most losses. The rest need a function or an induction that the search does not try.
"""

from collections.abc import Iterator

import pytest
from msgspec.structs import replace
from mutate import is_refuted

from verifier.elaboration.loader import Loader
from verifier.logic.forms import conjunction
from verifier.logic.items import Assume, Item, Reference
from verifier.proofs import steps
from verifier.proofs.check import check_item
from verifier.small_cases.cases import BRIEF, SmallCases
from verifier.small_cases.search.requirements import conjuncts

LOADER = Loader()
FOUNDATION = LOADER.foundation()
AXIOMS = {item.name: item for item in FOUNDATION if item.kind == "axiom"}

# An axiom with the place of one of its hypotheses, where each part of an `and` counts as one.
# Without these, the kernel cannot show that the axiom is defined.
NEEDED_FOR_A_MEANING = [
    ("density_mean", 0),
    ("density_mean", 1),
]
# Without these, it proves that every set is finite, or that every function is integrable.
ALL_INTEGRABLE = "given U: Type, G: Dist(U), h: U -> Real shows integrable[u ~ G](h(u))"
NEEDED_FOR_TRUTH = {
    ("finite_induction", 0): """given U: Type, C: Set(U) shows finite(C)
        by AXIOM(P = fun B in Set(U): finite(B), A = C)""",
    ("joint_integrable", 1): f"""{ALL_INTEGRABLE} proof
        have integrable[u ~ G, v ~ G](h(u)) by AXIOM(D = G, K = fun u in U: G, f = fun (u, v) in (U, U): h(u))
        have integrable[u ~ G](E[v ~ G](h(u))) by joint_mean(D = G, K = fun u in U: G, f = fun (u, v) in (U, U): h(u))
        qed""",
}
# No small case evaluates these, though they do the laws that follow from them.
OUT_OF_REACH = {"simplex_meaning", "conditional_means_exist"}


def weakenings(axiom: Item) -> Iterator[Item]:
    for entry in (each for each in axiom.header if isinstance(each, Assume)):
        parts = list(conjuncts(entry.formula.term))
        for dropped in parts:
            rest = replace(entry.formula, term=conjunction(part for part in parts if part is not dropped))
            header = tuple(replace(entry, formula=rest) if each is entry else each for each in axiom.header)
            yield replace(axiom, header=header, instances=())


WEAKENED = {(name, place): each for name, axiom in AXIOMS.items() for place, each in enumerate(weakenings(axiom))}


@pytest.mark.parametrize("name", AXIOMS)
def test_a_search_finds_nothing_against_it(name: str) -> None:
    axiom = AXIOMS[name]
    trial = SmallCases(axiom).test(axiom.shows.term, axiom.hypotheses, thorough=True, steps=BRIEF)
    assert trial.counterexample is None
    assert trial.held or name in OUT_OF_REACH


@pytest.mark.parametrize(("name", "place"), sorted(WEAKENED.keys() - {*NEEDED_FOR_A_MEANING, *NEEDED_FOR_TRUTH}))
def test_small_cases_notice_the_loss(name: str, place: int) -> None:
    assert is_refuted(WEAKENED[name, place])


@pytest.mark.parametrize(("name", "place"), NEEDED_FOR_A_MEANING)
def test_the_kernel_notices_the_loss(name: str, place: int, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(steps, "BUDGET", 60)
    assert [check_item(each, FOUNDATION).certified for each in (AXIOMS[name], WEAKENED[name, place])] == [True, False]


@pytest.mark.parametrize(("name", "place"), NEEDED_FOR_TRUTH)
def test_an_absurdity_follows_without_the_hypothesis(name: str, place: int, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(steps, "BUDGET", 200)
    absurd = LOADER.load_text("lemma absurd " + NEEDED_FOR_TRUTH[name, place].replace("AXIOM", name)).items[0]
    assert not check_item(absurd, FOUNDATION).certified
    weakened = WEAKENED[name, place]
    assert check_item(citing(absurd, AXIOMS[name], weakened), FOUNDATION).certified


def citing(node: object, old: Item, new: Item) -> object:
    """A copy of an item or of a part of its proof, with `new` wherever it cited `old`."""
    if isinstance(node, tuple):
        return tuple(citing(part, old, new) for part in node)
    if isinstance(node, Reference):
        return replace(node, item=new) if node.item is old else node
    inside = {field: getattr(node, field) for field in ("proof", "steps", "by") if hasattr(node, field)}
    return replace(node, **{field: citing(part, old, new) for field, part in inside.items()}) if inside else node
