"""The typeset report. The tests that need pdflatex or Chromium are skipped without them."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from latex2mathml.converter import convert
from markdown_it import MarkdownIt

from report import pages
from report.document import BREAK, Document
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.printing.latex import latex_of

NASTY = r"</title><script>alert(1)</script> \input{nothing} $x$ 100% a_b & #1 [l](page) <b>|*c* ~^ 界 é ≤ Ж ∧"
SOURCE = f"""
lemma growth given x: Real assume x > 1 shows x^2 > x
theorem bound "{NASTY}" source "{NASTY}: Theorem 1" note "{NASTY}"
  given q_min, ε', 界: Real
  assume 1 < q_min <= 3
  instance q_min = 2, ε' = 0, 界 = 0
  shows 1 / q_min <= q_min
proof
  have big: q_min^2 > 1 "{NASTY}"
  proof
    calc q_min^2 > q_min by growth > 1
  qed
qed
erratum printed of bound given q: Real assume q >= 0 shows 1 / q >= 0
theorem open given x: Real assume h: x > 2 shows x > 1 proof todo qed
"""


@pytest.fixture(scope="module")
def document(tmp_path_factory: pytest.TempPathFactory) -> Document:
    path = tmp_path_factory.mktemp("pages") / "notes.proof"
    path.write_text(SOURCE, encoding="utf-8")
    return api.document(path)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(a + b) / c", r"\frac{a + b}{c}"),
        ("(a / b)^2", r"{\left(\frac{a}{b}\right)}^{2}"),
        ("a − (b − c)", "a - {(b - c)}"),
        ("(−x)^(n + 1)", "{{({-x})}}^{n + 1}"),
        ("∑[i ∈ A](i + 1) · eps", r"\left(\sum\limits_{i \in A}\,{(i + 1)}\right) \cdot {\varepsilon}"),
        ("q_min' ≤ binomial(n, k)", r"{q_{\text{min}}}^{\prime} \le \binom{n}{k}"),
    ],
)
def test_latex_keeps_the_grouping(text: str, latex: str) -> None:
    assert " ".join(latex_of(text).replace(BREAK, "").split()) == latex


def test_every_statement_of_the_library_is_typeset() -> None:
    for item in (item for module in Loader().library() for item in module.items):
        assert "\\" not in convert(latex_of(item.shows.text).replace(BREAK, "")), item.name


def test_the_workings_hold_facts_conditions_and_a_sweep(document: Document) -> None:
    item = document.report["bound"]
    workings = document.workings[item.id]
    by_kind = {step.kind: worked for step, worked in zip(item.outline, workings.steps, strict=True)}
    assert by_kind["shows"].conditions == ("q_min ≠ 0",)
    assert by_kind["qed"].facts == ("big: q_min^2 > 1",)
    assert workings.sweep.parameter == "q_min"
    assert all(1 < q <= 3 and (left, right) == pytest.approx((1 / q, q)) for q, left, right in workings.sweep.rows)


def test_the_page_stands_alone_and_keeps_text_as_text(document: Document) -> None:
    page = pages.to_html(document)
    assert page.count("<script") == 1
    assert "&lt;script&gt;alert(1)" in page
    assert " src=" not in page
    assert set(re.findall(r'href="(.*?)"', page)) <= {f"#{name}" for name in re.findall(r' id="(.*?)"', page)}
    assert "<mfrac>" in page
    assert "h: x &gt; 2" in page


def test_markdown_keeps_text_as_text(document: Document) -> None:
    rendered = MarkdownIt("commonmark").enable("table").render(pages.to_markdown(document))
    as_text = NASTY.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert f"<p>{as_text}</p>" in rendered
    assert f"<td>{as_text}</td>" in rendered
    assert not re.search("<(script|a |b>|em>)", rendered)


def test_results_display_in_a_notebook() -> None:
    report = api.check_text(SOURCE)
    for shown in (report._repr_html_(), report["bound"]._repr_html_(), report["printed"]._repr_html_()):
        assert "<mfrac>" in shown
        assert "<script" not in shown


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_appendix_compiles(document: Document, tmp_path: Path) -> None:
    (tmp_path / "a.tex").write_text(pages.to_latex(document), encoding="ascii")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"", check=False
    )
    assert run.returncode == 0, run.stdout[-600:]


def test_a_file_is_written_whole_or_not_at_all(tmp_path: Path, run_verifier) -> None:
    (tmp_path / "bad.proof").write_text("theorem")
    (tmp_path / "good.proof").write_text("theorem t shows 1 < 2")
    (tmp_path / "old.md").write_text("old")
    assert run_verifier("report", "bad.proof", "--markdown", "old.md").returncode == 2
    assert run_verifier("report", "good.proof", "--markdown", "good.proof").returncode == 2
    assert (tmp_path / "old.md").read_text() == "old"
    assert run_verifier("report", "good.proof", "--markdown", "old.md").returncode == 0
    assert "$1 < 2$" in (tmp_path / "old.md").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"bad.proof", "good.proof", "old.md"}


@pytest.fixture
def page(document: Document, tmp_path: Path) -> Iterator:
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    (tmp_path / "page.html").write_text(pages.to_html(document), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        opened = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 360, "height": 700})
        opened.goto((tmp_path / "page.html").as_uri())
        yield opened


def test_the_page_in_a_browser(page) -> None:
    page.keyboard.press("/")
    page.keyboard.type("unproved open")
    assert page.locator(".result:visible h3").all_inner_texts() == ["Theorem open unproved"]
    page.fill("#search", "")
    page.locator(".node.undefined").first.press("Enter")
    assert "printed" in page.locator(".result:target h3").inner_text()
    assert not page.locator(".steps .line").first.is_visible()
    page.select_option("#depth", label="Checker's work")
    assert page.locator(".steps .checker dl").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.evaluate("getComputedStyle(document.body).color")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).color") != light
