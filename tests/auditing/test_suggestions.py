"""A suggestion closes its step, and the search for it changes nothing else."""

import json
from dataclasses import replace

import pytest

from report.data import to_json
from report.model import Suggestion
from verifier import api
from verifier.auditing import advice
from verifier.options import Options
from verifier.proofs import suggestions

SUGGESTING = Options(suggest=True, small_cases=False)
NEAR = """lemma NAME given S: Type, f: S -> Real, eps: Real assume eps > 0 and forall x in S: f(x) <= 1
  shows exists x in S: f(x) > sup[y in S](f(y)) - eps """


def suggested(text: str, options: Options = SUGGESTING) -> list[Suggestion]:
    return [each for step in api.check_text(text, options=options).items[-1].outline for each in step.suggestions]


@pytest.mark.parametrize(
    ("name", "cited"), [("near", "sup_approached"), ("sup_approached", "foundation.sup_approached")]
)
def test_following_a_suggestion_proves_the_item(name: str, cited: str) -> None:
    text = NEAR.replace("NAME", name)
    report = api.check_text(text, options=SUGGESTING)
    assert report[name].verdict == "unproved"
    last_step = json.loads(to_json(report))["items"][0]["steps"][-1]
    assert last_step["suggestions"] == [{"name": cited, "needs_import": None}]
    assert api.check_text(f"{text} by {cited}").ok


def test_a_result_whose_hypothesis_is_missing_is_not_named() -> None:
    assert suggested(NEAR.replace("eps > 0", "eps >= 0")) == []


def test_nothing_is_searched_unless_a_step_is_open(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delattr(advice, "_advice")
    assert suggested(NEAR + "by sup_approached") == suggested(NEAR + "proof todo qed") == []
    assert suggested(NEAR, replace(SUGGESTING, suggest=False)) == []


def test_a_search_that_fails_leaves_the_report_alone(monkeypatch: pytest.MonkeyPatch) -> None:
    text = NEAR.replace("NAME", "unadvised")
    plain = api.check_text(text, options=replace(SUGGESTING, suggest=False))
    monkeypatch.delattr(suggestions, "closing_results")
    assert api.check_text(text, options=SUGGESTING) == plain


def test_advice_is_cached(monkeypatch: pytest.MonkeyPatch) -> None:
    text = NEAR.replace("NAME", "near")
    first = suggested(text)
    monkeypatch.delattr(suggestions, "closing_results")
    assert first and suggested(text) == first
