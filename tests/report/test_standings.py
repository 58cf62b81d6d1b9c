"""A claim's standing comes from the verdicts of its items, whatever the `paper` would like."""

import pytest

from report.sources import Standing, papers, pitfalls
from verifier.api import check, check_text
from verifier.runtime.library_files import LIBRARY

ITEMS = """
theorem good "A square" given x: Real shows x^2 >= 0
theorem mended given q: Real assume q > 0 shows q / q = 1
erratum at_zero of mended given q: Real assume q >= 0 shows q / q = 1
erratum wrong of good given x: Real shows x^2 >= x
theorem open given x: Real shows x^2 >= 0 proof todo qed
axiom taken given x: Real shows x^2 >= 0
erratum tempting pitfall given x: Real shows x^2 > 0
"""


def paper_of(claims: str):
    report = check_text(f'paper ada "Ada, Notes" {claims} {ITEMS}')
    assert not report.errors
    (paper,) = papers(report)
    return paper


@pytest.mark.parametrize(
    ("claim", "standing", "errors"),
    [
        ("by good", Standing.HOLDS, []),
        ('by mended provided "q > 0" by at_zero', Standing.PROVISO, []),
        ('by mended provided "q > 0"', Standing.PROVISO, []),
        ('by good step "line 2" by wrong', Standing.WRONG_STEP, ["wrong"]),
        ('by good edge "q = 0" by at_zero copy "a lost digit" by wrong', Standing.HOLDS, []),
        ("by good, wrong", Standing.FALSE, ["wrong"]),
        ('by wrong provided "anything"', Standing.FALSE, ["wrong"]),
        ('unchecked "a picture"', Standing.NOT_CHECKED, []),
        ("by good, open", Standing.UNSETTLED, []),
        ("by taken", Standing.UNSETTLED, []),
        ('by open step "line 2" by wrong', Standing.UNSETTLED, ["wrong"]),
        ('by good step "line 2" by mended', Standing.UNSETTLED, []),
        ('by mended provided "q > 0" by open', Standing.UNSETTLED, []),
    ],
)
def test_verdicts_decide_the_standing(claim: str, standing: Standing, errors: list[str]) -> None:
    (found,) = paper_of(f'claim "Theorem 1" {claim}').claims
    assert (found.standing, [item.name for item in found.errors]) == (standing, errors)


def test_a_paper_keeps_its_order_and_counts_each_proviso_and_error_once() -> None:
    paper = paper_of("""
      claim "B" by mended provided "q > 0" by at_zero
      remark "C" by wrong step "the same slip" by at_zero
      claim "A" by good provided "q > 0"
    """)
    assert [(claim.label, claim.title) for claim in paper.results] == [("B", None), ("A", "A square")]
    assert {text: len(claims) for text, claims in paper.provisos.items()} == {"q > 0": 2}
    assert [[item.name for item in claim.repairs] for claim in paper.errors] == [["good", "mended"]]


def test_a_paper_has_the_imported_items_that_it_names_checked() -> None:
    report = check_text('import concentration.markov paper ada "Ada" claim "Lemma 1" by markov')
    assert [claim.standing for claim in papers(report)[0].claims] == [Standing.HOLDS]


def test_a_pitfall_is_under_nobodys_name() -> None:
    report = check_text('setting s source "Ada, Notes: 1" given x: Real erratum e pitfall within s shows x > 0')
    assert [(item.name, item.source, item.ok) for item in pitfalls(report)] == [("e", None, True)]
    assert papers(report) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('paper p "P" claim "1" by goood', "no result is named goood"),
        ('paper p "P" claim "1" by good step "line 2"', "name the erratum"),
        ('paper p "P" claim "1" by tempting', "is a pitfall"),
        ("theorem t pitfall shows 1 = 1", "a pitfall is an erratum"),
    ],
)
def test_bad_input(text: str, message: str) -> None:
    (error,) = check_text(f"{ITEMS} {text}").errors
    assert message in error.message


def test_the_new_words_stay_free_as_names() -> None:
    text = """theorem paper given claim, remark, edge, copy, provided, pitfall: Real
      assume unchecked: claim = remark shows claim + edge * copy = remark + copy * edge by unchecked"""
    assert check_text(text).ok


def test_a_library_file_named_by_a_relative_path_implies_no_paper(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(LIBRARY)
    report = check("concentration/markov.proof")
    assert report["markov"].source
    assert papers(report) == []
