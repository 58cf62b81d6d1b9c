"""A scan through the command, the page, the Python API and the editor, and what it keeps."""

import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from lsp_client import Editor
from lsprotocol import types as lsp

from report.model import UnusableInput, Verdict
from report.scans.page import to_html
from verifier import api
from verifier.documents.judging import proving
from verifier.options import Options

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "docs" / "examples" / "shrinkage.tex").read_text(encoding="utf-8")
MENDED = EXAMPLE.replace("(1 + c)", "(1 - c)")
SQUARES = "$$\n(a + b)^2 = a^2 + 2ab + b^2\n$$\nand\n$$\n(a - b)^2 = a^2 - 2ab - b^2\n$$\n"
THREE = "$$ (a + b) c = ac + bc $$ and $$ (z + 1) z = z^2 + z $$ and $$ (u - v) w = uw - vw $$"


def verdicts(text: str, **settings) -> list[str]:
    return [link.verdict for link in api.scan_text(text, options=Options(**settings)).links]


def test_the_report_leads_with_the_suspect_as_the_manual_shows(run_verifier, tmp_path: Path) -> None:
    (tmp_path / "shrinkage.tex").write_text(EXAMPLE, encoding="utf-8")
    run = run_verifier("scan", "shrinkage.tex")
    assert run.returncode == 1
    assert run.stdout.startswith("shrinkage.tex:22:6  suspect")
    manual = (ROOT / "docs" / "scanning.md").read_text(encoding="utf-8")
    assert all(line in manual for line in [*run.stdout.splitlines()[:4], run.stdout.splitlines()[-1]])


def test_json_and_exit_statuses(run_verifier, tmp_path: Path) -> None:
    (tmp_path / "a.md").write_text(SQUARES, encoding="utf-8")
    (tmp_path / "b.tex").write_text(MENDED, encoding="utf-8")
    run = run_verifier("scan", "a.md", "--json", "--no-cache")
    found = json.loads(run.stdout)
    right, wrong = found["links"]
    assert (run.returncode, found["format"], found["ok"], found["errors"]) == (1, 1, False, [])
    assert (right["verdict"], right["reading"]) == ("proved", "(a + b)^2 = a^2 + 2 * a * b + b^2")
    assert (wrong["file"], wrong["line"], wrong["column"], wrong["verdict"]) == ("a.md", 6, 11, "suspect")
    assert wrong["witness"].keys() == {"a", "b"} and wrong["repaired"] == {"right": "a^2 - 2ab + b^2"}
    assert run_verifier("scan", "b.tex").returncode == 0
    run = run_verifier("scan", "b.tex", "missing.md", "--json")
    assert (run.returncode, json.loads(run.stdout)["errors"][0]["file"]) == (2, "missing.md")


def test_the_manuals_python_runs() -> None:
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scanning.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(script, {})


def test_an_authors_text_cannot_steer_the_terminal_or_replace_an_input(run_verifier, tmp_path: Path) -> None:
    text = "$$ a \x1bc = \\text{[red]b} $$"
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    shown = run_verifier("scan", "a.md", "--details").stdout
    assert "[red]b" in shown and "\x1b" not in shown
    assert run_verifier("scan", "a.md", "--html", "a.md").returncode == 2
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == text


def test_the_page_marks_each_link_and_holds_none_of_the_authors_markup() -> None:
    hostile = r"""# <img src=x onerror=f()> &lt;script&gt;
$\text{<script>f()</script>}$ $\href{javascript:f()}{x}$ $\style{a" onclick="f()}{x}$ $\color{" onclick="f()}{x}$
$$ \text{</math><iframe src=x>} = \mathrm{<b>} \hspace{"><script>} $$"""
    tags: list[tuple[str, dict]] = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(to_html(api.scan_text(SQUARES + hostile)))
    assert [each["class"] for tag, each in tags if tag == "details"][:2] == ["link proved", "link suspect"]
    assert {tag for tag, _ in tags}.isdisjoint({"script", "img", "iframe", "b"})
    assert not any(name.startswith("on") or name in ("src", "style") for _, each in tags for name in each)
    assert all(each["href"].startswith("#") for _, each in tags if "href" in each)


def test_the_page_expands_no_macro_of_its_own() -> None:
    assert r"<code>\def\a{x}\a</code>" in to_html(api.scan_text(r"# $\def\a{x}\a$"))


def test_only_what_changed_is_proved_again(monkeypatch: pytest.MonkeyPatch) -> None:
    asked, proves = [], proving.proves
    monkeypatch.setattr(proving, "proves", lambda text: asked.append(text) or proves(text))
    counts = []
    for text, cache in ((THREE, True), (THREE, True), ("Now\n" + THREE.replace("z", "y"), True), (THREE, False)):
        asked.clear()
        assert verdicts(text, isolate=False, cache=cache) == ["proved"] * 3
        counts.append(len(asked))
    assert counts == [3, 0, 1, 3]


@pytest.mark.parametrize(
    ("directive", "formula", "without", "with_it"),
    [
        ("assume y = 1 - x", "x^2 - y^2 = x - y", False, True),
        ("P, Q: matrix", "(P + Q)^2 = P^2 + 2PQ + Q^2", True, False),
        ("read a + b/2 as (a + b)/2", "a + b/2 = 0.5 a + 0.5 b", False, True),
    ],
)
def test_a_directive_changes_what_is_proved(directive: str, formula: str, without: bool, with_it: bool) -> None:
    texts = f"$$ {formula} $$", f"<!-- verifier: {directive} -->\n$$ {formula} $$"
    assert [verdicts(text) == ["proved"] for text in texts] == [without, with_it]


def test_a_changed_equation_changes_the_verdicts_that_rest_on_it() -> None:
    text = "Let $$ u := a + 1 $$ Then $$ u^2 = a^2 + 2a + 1 $$"
    assert verdicts(text)[-1] == "proved"
    assert verdicts(text.replace("a + 1 $$ Then", "a + 2 $$ Then"))[-1] != "proved"


@pytest.mark.parametrize(("accident", "letter"), [("exit", "p"), ("exception", "q"), ("loop", "r")])
def test_an_accident_costs_only_its_link(monkeypatch: pytest.MonkeyPatch, accident: str, letter: str) -> None:
    def proves(text: str) -> bool:
        while "+ 1" in text:
            if accident == "exit":
                os._exit(1)
            if accident == "exception":
                raise ZeroDivisionError
        return True

    text = THREE.replace("z", letter)  # so that this link is not in the cache
    with monkeypatch.context() as patch:
        patch.setattr(proving, "proves", proves)
        assert verdicts(text, jobs=1, time_limit=2) == ["proved", "open", "proved"]
    assert verdicts(text, jobs=1) == ["proved"] * 3


def test_a_draft_checks_once_its_slip_is_mended(run_verifier, tmp_path: Path) -> None:
    (tmp_path / "a.tex").write_text(EXAMPLE, encoding="utf-8")
    assert run_verifier("draft", "a.tex").returncode == 0
    text = (tmp_path / "a.proof").read_text(encoding="utf-8")
    assert "line 22 is suspect" in text
    assert api.check_text(text).items[0].verdict is Verdict.FLAWED
    assert api.check_text(text.replace("(1 + c)", "(1 - c)")).items[0].verdict is Verdict.PROVED
    (tmp_path / "a.proof").write_text("mine", encoding="utf-8")
    assert run_verifier("draft", "a.tex").returncode == 2
    assert (tmp_path / "a.proof").read_text(encoding="utf-8") == "mine"


def test_a_draft_parses_whatever_could_not_be_read(tmp_path: Path) -> None:
    text = r"""\begin{lemma}[A "title"]\label{proof} \[ \frac{a = \] \end{lemma}
        \begin{proof} \[ a \le b \ge c \ne d = \vdots = e \] \end{proof}
        \begin{lemma}\label{lem:two} $x > 0$ \[ x^2 > 0 \] \end{lemma}"""
    (path := tmp_path / "a.tex").write_text(text, encoding="utf-8")
    report = api.check_text(api.draft(path))
    assert (report.errors, [item.name for item in report.items]) == ((), ["lemma_proof", "lemma_two"])
    assert "lemma_proof" not in api.draft(path, only="lem:two")
    with pytest.raises(UnusableInput, match="the labels are: proof, lem:two"):
        api.draft(path, only="three")


def test_the_editor_marks_a_chapter_with_its_documents_macros(tmp_path: Path) -> None:
    main = r"\documentclass{book}\newcommand\sq[1]{#1^2}\begin{document}\input{one}\end{document}"
    (tmp_path / "main.tex").write_text(main, encoding="utf-8")
    (tmp_path / "one.tex").write_text("", encoding="utf-8")
    text = "\\[ \\sq{(a+b)} = a^2 + 2ab + b^2 \\]\r\n𝔼 \\[ \\sq{(a-b)} = a^2 - 2ab - b^2 \\]\r\n% verifier: ignroe"
    with Editor(tmp_path) as editor:
        error, suspect = editor.write(text, "one.tex")
        assert (error.code, error.range.start.line) == ("bad input", 2)
        assert (suspect.code, suspect.range.start) == ("suspect", lsp.Position(1, 17))
        assert "a^2 - 2ab + b^2" in suspect.message
        assert editor.marks("one.tex") == {0: "proved", 1: "false"}
        assert "read as (a + b)^2" in editor.at(lsp.TEXT_DOCUMENT_HOVER, "2ab¦ + b", "one.tex").contents.value
        assert editor.write(text.replace("- b^2", "+ b^2").replace("ignroe", "ignore"), "one.tex") == []
