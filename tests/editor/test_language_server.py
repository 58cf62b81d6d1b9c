"""`verifier lsp`, through a real client."""

import re
from collections.abc import Iterator
from pathlib import Path

import psutil
import pytest
from lsp_client import PATIENCE, Editor
from lsprotocol import types as lsp

from report.model import Verdict
from verifier import api
from verifier.runtime.library_files import LIBRARY

HOVER, DEFINITION, COMPLETION = lsp.TEXT_DOCUMENT_HOVER, lsp.TEXT_DOCUMENT_DEFINITION, lsp.TEXT_DOCUMENT_COMPLETION
GOOD = "lemma good given x: Real shows x^2 >= 0\n"
FLAWED = """theorem flawed
  given x: Real
  assume big: x > 1
  shows x^2 > x
proof
  have x > 0  by big
  have x > 2
  have x^3 > 1
qed
"""
PROOFS = """theorem total "Gauss"
  given n: Nat
  shows 2 * sum[i in 1..n](i) = n * (n + 1)
proof
  induction n
  base
    have sum[i in 1..0](i) = 0
  step
    have split: sum[i in 1..n + 1](i) = sum[i in 1..n](i) + (n + 1)

qed

theorem between
  given a: Real
  assume positive: a > 0
  shows forall x in Real: x > a implies x > 0
proof
  fix x in Real
  suppose above: x > a
  have inner: x > a / 2
  proof
    have hidden: a > a / 2
  qed
  have x > 0  by above, positive
qed
"""
TAIL = """theorem tail
  given S: Type, D: Dist(S), X: S -> Real, t: Real
  assume t > 0
  assume forall s in S: X(s) >= 0
  assume integrable[s ~ D](X(s))
  shows Pr[s ~ D](X(s) >= t) <= E[s ~ D](X(s)) / t"""
MOMENTS = """theorem moments
  given S: Type, D: Dist(S), Y: S -> Real, a, b, t: Real
  assume bounded: Pr[s ~ D](a <= Y(s) <= b) = 1
  assume E[s ~ D](Y(s)) = 0
  shows E[s ~ D](exp(t * Y(s))) <= exp(t^2 * (b - a)^2 / 8)"""
SLOW = "lemma slow given x: Real shows x^2 >= 0 proof\n{}qed\n".format(
    "".join(f"have exp({k} * x) * cos(x)^2 + x^4 >= log(1 + x^2) * cos({k} * x) - {k}\n" for k in range(2, 500))
)


@pytest.fixture(scope="module")
def _shared(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Editor]:
    with Editor(tmp_path_factory.mktemp("proofs")) as editor:
        yield editor


@pytest.fixture
def editor(_shared: Editor, tmp_path: Path) -> Iterator[Editor]:
    _shared.folder = tmp_path
    yield _shared
    for name in list(_shared.texts):
        _shared.close(name)


def goals(editor: Editor, phrase: str) -> list[str]:
    answer = editor.until(lambda: (answer := editor.goal(phrase)) and answer.current and answer)
    return [goal.claim for goal in answer.goals]


def facts(editor: Editor, phrase: str) -> dict[str | None, str]:
    return {fact.name: fact.text for fact in editor.goal(phrase).goals[0].facts}


def labels(editor: Editor, phrase: str) -> list[str]:
    return [item.label for item in editor.at(COMPLETION, phrase)]


def test_unsaved_text_gets_the_counterexample_and_loses_it_when_mended(editor: Editor) -> None:
    (editor.folder / "main.proof").write_text(GOOD)
    (found,) = editor.write(GOOD.replace(">=", ">"))
    assert (found.code, found.severity, editor.under(found.range)) == ("refuted", 1, "x^2 > 0")
    assert "with x = 0" in found.message
    assert editor.write(GOOD) == []


def test_each_checked_line_gets_a_mark_and_only_a_proved_item_gets_ticks(editor: Editor) -> None:
    (found,) = editor.write(FLAWED + GOOD)
    assert (found.code, editor.under(found.range)) == ("flawed", "x > 2")
    assert editor.marks() == {0: "false", 5: "follows", 6: "false", 7: "follows", 8: "follows", 9: "proved"}


@pytest.mark.parametrize("name", ["flawed_steps", "undefined", "proof_structure"])
def test_the_verdicts_are_those_of_the_command_line(editor: Editor, name: str) -> None:
    text = (Path(__file__).parents[1] / "cases/faulty" / f"{name}.proof").read_text(encoding="utf-8")
    lines = {each.range.start.line + 1 for each in editor.write(text)}
    everything = lsp.Range(lsp.Position(0, 0), lsp.Position(10_000, 0))
    hints = editor.ask(
        lsp.TEXT_DOCUMENT_INLAY_HINT, lsp.InlayHintParams(lsp.TextDocumentIdentifier(editor.uri()), everything)
    )
    items = api.check_text(text).items
    assert [(hint.position.line + 1, hint.label) for hint in hints] == [(i.place.line, i.verdict) for i in items]
    for item, end in zip(items, [*(item.place.line for item in items[1:]), 10_000], strict=True):
        is_reported = any(item.place.line <= line < end for line in lines)
        assert is_reported == (item.verdict not in (Verdict.PROVED, Verdict.ASSUMED))


def test_places_survive_the_ways_in_which_text_is_really_saved(editor: Editor) -> None:
    text = '\ufeff# one\u2028# two\r\nlemma l "😀 e\u0301" given x: Real shows x > 0\r\n'
    (found,) = editor.write(text)
    assert (found.range.start.line, editor.under(found.range)) == (1, "x > 0")


@pytest.mark.parametrize(
    "text", ["", "lemma", '"', "\ud800", "qed qed step", "x" * 1_000_001], ids=lambda t: repr(t[:9])
)
def test_bad_input_is_a_diagnostic(editor: Editor, text: str) -> None:
    assert {each.code for each in editor.write(text)} == {"bad input"}
    assert editor.at(HOVER, "¦") is None


def test_every_error_is_shown_at_once_and_the_other_items_are_checked(editor: Editor) -> None:
    broken = ["lemma a given x: Real shows x + > 0", "lemma b shows y > 0", "lemma c shows 1 = 1 by nothing"]
    found = editor.write("\n".join([*broken, GOOD + FLAWED]))
    assert [(each.range.start.line, each.code) for each in found] == [
        *((n, "bad input") for n in range(3)),
        (10, "flawed"),
    ]
    assert editor.marks()[3] == "proved"
    assert editor.marks().keys().isdisjoint(range(3))


def test_an_untitled_text_is_checked(editor: Editor) -> None:
    assert [each.code for each in editor.write(FLAWED, "untitled:Untitled-1")] == ["flawed"]


def test_a_failing_branch_is_reported_at_its_keyword(editor: Editor) -> None:
    found = editor.write("lemma l given n: Nat shows n > 0\nproof\n  induction n\n  base\n  step\nqed")
    assert [editor.under(each.range) for each in found] == ["n > 0", "base"]


def test_an_import_is_read_from_the_editor_and_then_from_the_disk(editor: Editor) -> None:
    def wait_for(*codes: str) -> None:
        editor.until(lambda: tuple(each.code for each in editor.diagnostics()) == codes)

    statement = "given x: Real assume x >= 0 shows exists y in Real: exp(y) = x + 7"
    helper, saved = f"lemma helper {statement} proof use log(x + 7) qed", editor.folder / "helpers.proof"
    saved.write_text(helper)
    assert editor.write(f"import helpers\ntheorem user {statement} by helper") == []
    editor.type(helper.replace("use", "have 1 = 2 use"), "helpers.proof")
    wait_for("conditional")
    assert "helper is flawed" in editor.diagnostics()[0].message
    editor.close("helpers.proof")
    wait_for()
    saved.write_text("lemma (")
    editor.until(lambda: any(editor.under(each.range) == "helpers" for each in editor.diagnostics()))
    assert "helpers.proof:1:7" in editor.diagnostics()[0].message


def test_a_text_cannot_rest_on_its_own_saved_version(editor: Editor) -> None:
    (editor.folder / "main.proof").write_text(GOOD)
    assert "cycle" in editor.write("import main\nlemma other given x: Real shows x^2 >= 0 by good")[0].message


def test_unsaved_edits_to_the_library_reach_no_other_file(editor: Editor) -> None:
    path, user = LIBRARY / "concentration/markov.proof", f"import concentration.markov\n{TAIL} by markov"
    assert editor.write(user) == []
    text = path.read_text(encoding="utf-8")
    assert editor.write(text, str(path)) == []
    assert editor.write(text.replace("\nproof\n", "\nproof have 1 = 2\n"), str(path))
    assert editor.write(user + "\n") == []


def test_a_file_of_the_foundation_is_checked_only_as_saved(editor: Editor) -> None:
    path = min((LIBRARY / "foundation").glob("*.proof"), key=lambda path: path.stat().st_size)
    text = path.read_text(encoding="utf-8")
    assert editor.write(text, str(path)) == []
    (found,) = editor.write(text + "axiom wrong shows 1 = 2", str(path))
    assert ("when it is saved" in found.message, editor.marks(str(path))) == (True, {})


def test_the_goal_and_facts_follow_the_cursor(editor: Editor) -> None:
    assert editor.write(PROOFS) == []
    assert goals(editor, "¦theorem between") == ["∀x ∈ Real: x > a ⇒ x > 0"]
    assert goals(editor, "¦  fix") == ["x > a ⇒ x > 0"]
    assert goals(editor, "suppose¦") == ["x > 0"]
    assert goals(editor, "have hidden¦") == ["x > a / 2"]
    assert list(facts(editor, "have hidden¦")) == ["positive", "above", "hidden"]
    assert list(facts(editor, "  qed¦")) == ["positive", "above", "inner"]
    assert "1..0" in goals(editor, "base¦")[0]
    assert "ih" not in facts(editor, "base¦")
    assert facts(editor, "step¦")["ih"] == "2 · ∑[i ∈ 1..n](i) = n · (n + 1)"
    assert "split" in facts(editor, "(n + 1)\n¦\nqed")
    assert editor.goal("qed\n¦\ntheorem") is None
    assert "⊢ x > 0" in editor.at(HOVER, "sup¦pose").contents.value


def test_an_induction_without_branches_shows_both_goals(editor: Editor) -> None:
    editor.write("lemma l given n: Nat shows 2^n > n\nproof\n  induction n\nqed")
    assert len(goals(editor, "induction¦")) == 2


def test_the_goal_stays_while_a_step_is_half_typed(editor: Editor) -> None:
    editor.write(PROOFS)
    goals(editor, "suppose¦")
    assert editor.write("\n\n" + PROOFS.replace("  have inner", "  have x + ¶\n  have inner"))
    answer = editor.goal("have x + ¦")
    assert (answer.current, answer.goals[0].claim) == (False, "x > 0")


def test_hover_and_definition_find_results_facts_and_variables(editor: Editor) -> None:
    editor.type(f"import concentration\n{PROOFS}{TAIL} by markov, total, concentration.markov, sum_last, broken(")
    shown = editor.at(HOVER, "by mar¦kov").contents.value
    assert re.findall(r"(?m)^ *(theorem|source|note|instance|shows|proof) ", shown) == ["theorem", "shows"]
    assert editor.at(HOVER, ", to¦tal").contents.value == f"```proof\n{PROOFS.partition(chr(10) + 'proof')[0]}\n```"
    for phrase, file in {"by ¦markov": "markov", "concentration.¦markov": "markov", "¦sum_last": "sums"}.items():
        (place,) = editor.at(DEFINITION, phrase)
        assert place.uri.endswith(f"/{file}.proof")
    for use, declaration in {"by above¦": "¦above:", "x > ¦a / 2": "given ¦a", "have ¦x > 0": "fix ¦x"}.items():
        assert [place.range.start for place in editor.at(DEFINITION, use)] == [editor.position(declaration)]
    assert len(editor.at(DEFINITION, "import ¦concentration")) > 1


def test_a_name_of_an_imported_setting_is_found(editor: Editor) -> None:
    (editor.folder / "basis.proof").write_text("setting a given rate: Real assume low: rate < 1 setting b within a")
    editor.type("import basis lemma l within b shows rate < 2 by low")
    assert "assume low: rate < 1" in editor.at(HOVER, "by lo¦w").contents.value
    assert "given rate: Real" in editor.at(HOVER, "¦rate").contents.value


def test_completion_offers_what_is_in_scope_in_text_that_does_not_parse(editor: Editor) -> None:
    editor.type("import conc\n" + PROOFS.replace("by above, positive", "by above, \n  have 1..a"))
    cited = labels(editor, "by above, ¦")
    assert cited[:4] == ["inner", "above", "positive", "total"]
    assert {"hidden", "split", "ih", "between", "have"}.isdisjoint(cited)
    assert {"x", "a", "sqrt", "have"} <= set(labels(editor, "have 1..a¦")) - set(cited)
    assert editor.under(editor.at(COMPLETION, "have 1..a¦")[0].text_edit.range) == "a"
    assert {"concentration", "concentration.markov"} <= set(labels(editor, "import conc¦"))
    assert labels(editor, '"Ga¦uss"') == []


def test_a_space_brings_up_completions_only_where_a_name_must_follow(editor: Editor) -> None:
    editor.type(FLAWED)
    space = lsp.CompletionContext(lsp.CompletionTriggerKind.TriggerCharacter, " ")
    assert editor.at(COMPLETION, "by ¦", context=space)[0].label == "big"
    assert not editor.at(COMPLETION, "have ¦", context=space)


def test_completing_a_library_result_imports_it(editor: Editor) -> None:
    editor.type(f"{TAIL} by mark")
    (item,) = [item for item in editor.at(COMPLETION, "by mark¦") if item.label == "markov"]
    assert editor.write(editor.applied([item.text_edit, *item.additional_text_edits])) == []


@pytest.mark.parametrize(
    ("text", "where", "title"),
    [
        (f"# Notes\n\n# On tails\n{TAIL} by markov", "by ¦markov", "Add import concentration.markov"),
        (f"{TAIL} by concentration.markov", "by ¦conc", "Add import concentration"),
        (f'{MOMENTS}  "A note."', "¦shows", "Cite hoeffding_lemma, with import concentration"),
        (
            f"import concentration\n{MOMENTS}\nproof\n  calc E[s ~ D](exp(t * Y(s)))\n"
            "    <= exp(t^2\n       * (b - a)^2 / 8)  by bounded\n    = exp(t^2 * (b - a)^2 / 8)\nqed",
            "¦<= exp(t^2\n",
            "Cite hoeffding_lemma",
        ),
        ("lemma l\r\n  given q: Real\r\n  shows q / q = 1\r\n", "¦shows", "Assume q ≠ 0"),
        ("lemma l given x: Real shows x^2 >= 0 proof\nhave log(x) < x\nqed", "¦log", "Assume 0 < x"),
    ],
    ids=["import", "qualified", "citation", "link", "statement", "step"],
)
def test_a_quick_fix_mends_the_proof(editor: Editor, text: str, where: str, title: str) -> None:
    assert editor.write(text)
    if title.startswith("Cite"):
        editor.until(lambda: title in editor.fixes(where))
    assert editor.write(editor.applied(editor.fixes(where)[title])) == []


def test_a_hypothesis_of_a_cited_result_is_offered(editor: Editor) -> None:
    editor.write("import concentration\n" + TAIL.replace("  assume forall s in S: X(s) >= 0\n", "") + " by markov")
    (edits,) = [edits for title, edits in editor.fixes("¦shows").items() if title.startswith("Assume")]
    assert editor.write(editor.applied(edits)) == []


def test_no_hypothesis_is_offered_about_a_variable_of_the_proof(editor: Editor) -> None:
    assert editor.write(
        "lemma l given a: Real shows forall x in Real: x = x proof fix x in Real have a / x = a / x qed"
    )
    assert editor.fixes("¦have") == {}


def test_a_slow_item_delays_no_other_and_an_edit_cancels_it(tmp_path: Path) -> None:
    with Editor(tmp_path, "--jobs", "2", "--time-limit", "10000") as editor:
        editor.type(GOOD + SLOW)
        editor.until(lambda: editor.marks() == {0: "proved"})
        assert not editor.marked[editor.uri()].complete
        before = editor.server.children(recursive=True)
        assert [each.code for each in editor.write(FLAWED)] == ["flawed"]
        assert not all(process.is_running() for process in before)


def test_an_editor_without_the_extension_gets_the_marks_as_hints(tmp_path: Path) -> None:
    with Editor(tmp_path, marks=False) as editor:
        editor.type(FLAWED)
        editor.until(lambda: editor.published and editor.diagnostics())
        lines = lsp.Range(lsp.Position(0, 0), lsp.Position(6, 0))
        hints = editor.ask(
            lsp.TEXT_DOCUMENT_INLAY_HINT, lsp.InlayHintParams(lsp.TextDocumentIdentifier(editor.uri()), lines)
        )
        assert ([hint.label for hint in hints], editor.marked) == (["flawed", "follows", "✗"], {})


@pytest.mark.parametrize("is_killed", [False, True])
def test_no_process_outlives_the_server(tmp_path: Path, is_killed: bool) -> None:
    with Editor(tmp_path, "--jobs", "2") as editor:
        editor.type(GOOD + SLOW)
        editor.until(editor.marks)
        started = editor.server.children(recursive=True)
        if is_killed:
            editor.server.kill()
            editor.exit_status()
        else:
            assert editor.leave() == 0
    for _ in range(PATIENCE):
        _, alive = psutil.wait_procs(started, timeout=0.3)
        if not (alive := [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]):
            break
    assert started and not alive


def test_the_server_outlives_the_process_that_checks(editor: Editor) -> None:
    editor.write(GOOD)
    (resident,) = editor.server.children()
    resident.kill()
    assert [each.code for each in editor.write(FLAWED)] == ["flawed"]
