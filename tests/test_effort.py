"""Work that is not done: on a step known to be false, and on laws that a proof does not need."""

from pathlib import Path

import pytest

from report.model import Verdict
from verifier import trials
from verifier.examine import examine
from verifier.fingerprint import Fingerprint
from verifier.models.cases import SmallCases
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.proofs.outcome import Obligation
from verifier.proofs.steps import GIVEN_UP
from verifier.results import check_selection
from verifier.syntax import foundation
from verifier.syntax.errors import BadInput
from verifier.syntax.loader import Loader
from verifier.targets import select_text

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
    found = examine(item, loader.foundation(), Fingerprint(item, loader.foundation()), small_cases=True, strict=False)
    assert found.counterexample and found.outline[-1].witness == found.counterexample
    assert all(asked.count(each) == 1 for each in asked)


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


def library(folder: Path, text: str) -> Loader:
    (folder / "foundation").mkdir(exist_ok=True)
    (folder / "foundation" / "1.proof").write_text(text)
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
        ("axiom a shows true example b shows false", "only axioms and lemmas"),
        ("import other axiom a shows true", "only axioms and lemmas"),
    ],
)
def test_a_malformed_foundation_is_refused(tmp_path: Path, text: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        list(library(tmp_path, text).foundation())
