"""Work that is not done: on a step known to be false, and on laws that a proof does not need."""

from collections import Counter
from pathlib import Path

import pytest

from report.model import Verdict
from verifier import api
from verifier.checking import trials
from verifier.checking.examine import examine
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import select, select_text
from verifier.elaboration import foundation
from verifier.elaboration import loader as loading
from verifier.elaboration.loader import Loader
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import negation
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.proofs.outcome import Obligation
from verifier.proofs.steps import GIVEN_UP
from verifier.small_cases.cases import SmallCases, Trial
from verifier.syntax.errors import BadInput

FALSE = """
theorem t given S: Finite, D: Dist(S), f, g: S -> Real
  shows E[x ~ D](exp(f(x)) * abs(g(x))) <= E[x ~ D](exp(f(x))) * sqrt(E[x ~ D](g(x)^2))
"""


def test_the_prover_stops_early_on_a_false_step() -> None:
    loader = Loader()
    (item,) = loader.load_text(FALSE).items
    work = [0]

    class Watched(trials.Trials):
        def hopeless(self, duty: Obligation, spent: int) -> bool:
            work.append(spent if duty.claim is item.shows.term and spent != GIVEN_UP else 0)
            return super().hopeless(duty, spent)

    assert not check_item(item, loader.foundation(), referee=Watched(item, SmallCases(item))).certified
    assert trials.SHORT < max(work) < 2 * trials.LONG


def test_a_trial_is_made_once(monkeypatch: pytest.MonkeyPatch) -> None:
    loader, asked, test = Loader(), [], SmallCases.test
    (item,) = loader.load_text("theorem t given x: Real shows x <= x^2").items
    monkeypatch.setattr(SmallCases, "test", lambda *args, **how: asked.append((args, how)) or test(*args, **how))
    found = examine(item, loader.foundation(), Identity(item, loader.foundation()), small_cases=True, strict=False)
    assert found.counterexample and found.outline[-1].witness == found.counterexample
    assert all(asked.count(each) == 1 for each in asked)


def test_a_fruitless_search_is_made_once_for_all_items_that_state_the_same(monkeypatch: pytest.MonkeyPatch) -> None:
    def tried(proof: str) -> Trial:
        (item,) = Loader().load_text(f"lemma same given x: Real shows x^2 + 17 > x {proof}").items
        return SmallCases(item).test(item.shows.term, (), thorough=True)

    first = tried("")
    monkeypatch.delattr("verifier.small_cases.search.counterexamples.CounterexampleSearch.run")
    assert tried("proof todo qed") == first and first.held > 20


def test_a_first_run_reads_and_checks_only_the_laws_that_it_uses(
    empty_cache: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    read, parse = [], foundation.parse
    monkeypatch.setattr(foundation, "parse", lambda *piece: read.append(piece) or parse(*piece))
    selection = select_text("theorem t given x: Real shows exp(x) > 0", "t", None)
    assert not read
    report = check_selection(selection, Options(jobs=1))
    assert report["t"].verdict is Verdict.PROVED
    assert {law.name for law in report.supports} == set(report["t"].rests_on) >= {"exp_positive"}
    assert len(read) < 10


def test_a_later_run_reports_on_cached_laws_without_reading_them(
    empty_cache: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    text = "theorem t given x: Real assume x > 1 shows log(x) > 0"
    first = api.check_text(text)
    monkeypatch.delattr(foundation, "parse")
    second = api.check_text(text)
    assert len(first.supports) > 3 and all(law.cached for law in second.supports)
    assert second == first


def test_a_name_reads_only_the_files_that_it_needs() -> None:
    selection = select(["markov"])
    assert [item.name for item in selection.items] == ["markov"]
    assert [Path(file).name for file in selection.modules] == ["markov.proof"]
    assert len(select(["markov"], with_neighbours=True).modules) > 30


def test_an_import_reads_only_the_library_files_whose_names_are_written() -> None:
    loader = Loader()
    module = loader.load_text("import concentration lemma t shows true by markov")
    assert [Path(each.file).name for each in module.imports] == ["markov.proof"]
    assert "chebyshev.proof" in [Path(each.file).name for each in loader.imports_of(module)]
    with pytest.raises(BadInput, match="did you mean chebyshev"):
        loader.load_text("import concentration lemma t shows true by chebyshef")


def test_passing_over_a_library_file_hides_no_name_and_no_clash() -> None:
    loader, owners = Loader(), Counter[tuple[int, str]]()
    for module in loader.library():
        offer = loader._offers[module]
        names = [(kind, name) for kind, table in enumerate(offer.tables.values()) for name in table]
        assert {name for _, name in names} <= {each.name for each in loading.declared_in(Path(module.file))}
        owners.update(names if not module.items or not module.items[0].in_foundation else ())
    assert [name for name, count in owners.items() if count > 1] == []


def test_a_query_does_not_grow_with_the_length_of_a_proof(monkeypatch: pytest.MonkeyPatch) -> None:
    sizes, solve = [], Solver.solve
    monkeypatch.setattr(Solver, "solve", lambda *query: sizes.append(len(query[1])) or solve(*query))
    steps = " ".join(f"have {2 * k} * x <= x^2 + {k * k}" for k in range(1, 150))
    assert is_certified(f"lemma t given x: Real shows x^2 >= 0 proof {steps} qed")
    assert max(sizes[-50:]) < 20


def test_a_late_step_may_still_lean_on_an_early_one_that_it_does_not_cite() -> None:
    axiom = "axiom a given f: Int -> Real shows f(1) > 0"
    steps = " ".join(f"have x + {k} > x" for k in range(1, 100))
    proof = f"proof have f(1) > 0 by a {steps} have 2 * f(1) > 0 qed"
    assert is_certified(f"{axiom} lemma t given x: Real, f: Int -> Real shows true {proof}")


def is_certified(text: str) -> bool:
    loader = Loader()
    return check_item(loader.load_text(text).items[-1], loader.foundation()).certified


def test_examples_rule_out_a_false_subgoal_until_a_step_has_failed() -> None:
    (item,) = Loader().load_text("theorem t given x, y: Real assume x > 0 shows x > 1 or y > 0 or x >= 0").items
    (positive,), false, (supposed, true) = item.hypotheses, item.shows.term.args[0], item.shows.term.args[1].args
    made, duty = trials.Trials(item, SmallCases(item)), Obligation(item.shows.term, (positive,), (), False)
    assert made.refutes(duty, false, ()) or made.refutes(duty, negation(false), ())
    assert not made.refutes(duty, true, ())
    assert made.refutes(duty, negation(supposed), (supposed,))
    assert not made.refutes(duty, supposed, (supposed,))
    made.hopeless(duty, GIVEN_UP)
    assert not made.refutes(duty, negation(supposed), (supposed,))


def test_a_hasty_check_stops_at_the_first_step_that_fails() -> None:
    text = "lemma t given x: Real shows x^2 >= 0 proof have x > 0 have x + 1 > x qed"
    hasty, full = (api.check_text(text, options=Options(hasty=each))["t"] for each in (True, False))
    assert [step.verdict for step in full.steps] == [Verdict.REFUTED, Verdict.PROVED, Verdict.PROVED]
    assert [step.verdict for step in hasty.steps] == [Verdict.UNPROVED] * 3


def library(folder: Path, text: str) -> Loader:
    (folder / "foundation").mkdir(exist_ok=True)
    (folder / "foundation" / "basics.proof").write_text(text)
    return Loader(folder)


def test_a_law_keeps_its_place_and_words_in_comments_and_titles_cut_nothing(tmp_path: Path) -> None:
    text = '# lemma no\naxiom a "a lemma too" shows true\n\n  lemma b shows true by a'
    laws = library(tmp_path, text).foundation()
    assert [(law.name, law.span.line, law.span.column) for law in laws] == [("a", 2, 7), ("b", 4, 9)]
    assert library(tmp_path, text.replace("shows true\n", "shows false\n")).foundation().digest != laws.digest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lemma a shows false by b axiom b shows false", "no fact or result is named b"),
        ("lemma a shows false by foundation.a", "no fact or result is named foundation.a"),
        ("axiom a shows true axiom a shows false", "already gives the name a"),
        ("axiom a shows true setting b given x: Real", "only definitions, axioms and lemmas"),
        ("import other axiom a shows true", "imports only others"),
        ("import foundation.basics axiom a shows true", "go round in a circle"),
    ],
)
def test_a_malformed_foundation_is_refused(tmp_path: Path, text: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        list(library(tmp_path, text).foundation().with_proofs())


def test_a_law_may_use_only_what_its_file_imports(tmp_path: Path) -> None:
    library(tmp_path, "axiom a shows true")
    for name, text in (("middle", "import foundation.basics"), ("above", "import foundation.middle"), ("apart", "")):
        (tmp_path / "foundation" / f"{name}.proof").write_text(f"{text} axiom {name} shows true")
    laws = Loader(tmp_path).foundation()
    usable = {law.name: laws.usable_by(law) for law in laws}
    assert usable == {"a": set(), "middle": {"a"}, "above": {"a", "middle"}, "apart": set()}
