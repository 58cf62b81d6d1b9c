"""The typeset report as text. test_browser.py tries the page itself."""

import re
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from report import pages
from report.document import Document
from report.layout import Layout
from report.lines import walk
from report.marks import BREAK, linked_name
from report.mathml import mathml
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.printing.latex import latex_of
from verifier.printing.typesetting import typeset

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
        assert "\\" not in mathml(typeset(item.shows.text).linked, {}), item.name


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


def test_the_appendix_compiles(document: Document, tmp_path: Path, program) -> None:
    (tmp_path / "a.tex").write_text(pages.to_latex(document), encoding="ascii")
    run = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"", check=False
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


def document_of(text: str, folder: Path, *, workings: bool = True) -> Document:
    (folder / "notes.proof").write_text(text, encoding="utf-8")
    made = api.document(folder / "notes.proof", workings=workings)
    assert not made.report.errors
    return made


def readings_of(text: str, folder: Path) -> dict[str, str]:
    (result,) = Layout(document_of(text, folder)).sections[0].results
    return {line.step.text: str(line.reading) for line in walk(result.statement + result.proof) if line.reading}


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("theorem t given a, b: Real instance a = 3, b = 1 shows (a - b)^2 > 0", {"(a − b)^2 > 0": "0 > 0  (false)"}),
        (
            "theorem t given a, b: Real instance a = 3, b = 1 assume b >= 0 shows a^2 / b >= 0",
            {"a^2 / b ≥ 0": "has no meaning: it divides by b, which is 0"},
        ),
        (
            """theorem t shows forall x in Real: (7 * x - 30)^2 >= 0
            proof fix x in Real have (7 * x - 30)^2 > 0 qed""",
            {"(7 · x − 30)^2 > 0": "0 > 0  (false; at x = 30/7)"},
        ),
        (
            """theorem t given S: Finite, f: S -> Real instance S = 1..2, f = fun s in S: s
            assume forall s in S: f(s) = 0 or f(s) >= 1 shows sum[s in S](f(s)) > 0""",
            {"∑[s ∈ S](f(s)) > 0": "0 > 0  (false)"},
        ),
    ],
)
def test_values_beside_a_false_item_are_those_of_its_counterexample(text: str, readings: dict, tmp_path: Path) -> None:
    assert readings_of(text, tmp_path) == readings


def test_an_induction_step_is_read_where_its_hypotheses_hold(tmp_path: Path) -> None:
    found = readings_of(
        """theorem t given n: Nat assume n <= 3 instance n = 3 shows 1 / (4 - n) > 0
        proof induction n base have 4 - n = 4 step have 1 / (3 - n) > 0 qed""",
        tmp_path,
    )
    assert found["4 − n = 4"] == "4 = 4  (at n = 0)"
    assert found["1 / (3 − n) > 0"] == "1/2 > 0  (slack 1/2; at n = 1)"


DEFINED = """
define inner_part(x: Real) = x + 41 "One step up."
define twice[S: Finite](f: S -> Real, s: S) = 2 * inner_part(f(s)) "Double it."
"""
USES_DEFINED = """import shared
theorem t given S: Finite "the outcomes", f: S -> Real, s: S, n: Nat
  let g(s: Real) = s + n
  assume n >= 5 shows twice(f, s) = twice(f, s) and (forall f in Real: f + n > f)
proof induction n from 5 qed
theorem wrong given x: Real
  shows x^2 >= 0
proof
  have x > 0
qed
"""


@pytest.mark.parametrize("render", [pages.to_html, pages.to_markdown, pages.to_latex])
def test_every_format_shows_definitions_notes_and_line_numbers(render, tmp_path: Path) -> None:
    (tmp_path / "shared.proof").write_text(DEFINED)
    text = render(document_of(USES_DEFINED, tmp_path, workings=False))
    assert all(part in text for part in ("Double it", "One step up", "the outcomes", "1 result to mend"))
    assert re.search(r" from (\$(\\displaystyle )?|<math[^>]*><mn>)5", text)
    assert re.search(r'\(line 9\)|class="number">9<', text)


def test_a_name_links_to_its_own_declaration(tmp_path: Path) -> None:
    (tmp_path / "shared.proof").write_text(DEFINED)
    layout = Layout(document_of(USES_DEFINED, tmp_path, workings=False))
    lines = {line.step.kind: line for line in layout.sections[0].results[0].statement}
    assert lines["shows"].phrase[0].links == {"twice": "definitions/twice", "f": "t/f", "s": "t/f", "n": "t/f"}
    assert lines["let"].phrase[0].links == {"n": "t/f"}  # its parameter hides the given
    assert typeset("f(1) ∧ (∀f ∈ S: f > 0)").linked.count(linked_name("f", "f")) == 1
    assert layout.definitions["definitions/twice"].phrase[0].links == {"inner_part": "definitions/inner_part"}


def test_anchors_are_names_and_each_is_used_once(tmp_path: Path) -> None:
    (tmp_path / "other.proof").write_text("lemma same given x: Real shows x^2 + 1 > 0")
    text = """import other
    lemma summary shows 1 < 2
    lemma same given x: Real shows x^2 + 1 > 0 proof have 1 < 3 have 2 < 3 have x^2 + 1 > 0 by other.same qed"""
    ids = re.findall(r' id="(.*?)"', pages.to_html(document_of(text, tmp_path)))
    assert len(ids) == len(set(ids))
    assert {"same", "same/x", "same/line-3", "notes.summary"} <= set(ids)


def test_the_page_grows_as_the_proof_does(tmp_path: Path) -> None:
    def size(steps: int) -> int:
        lines = "\n".join(f"have x + {n} > x" for n in range(1, steps + 1))
        return len(pages.to_html(document_of(f"theorem t given x: Real shows x = x proof {lines} qed", tmp_path)))

    small, middle, large = map(size, (20, 40, 60))
    assert large - middle < 1.05 * (middle - small)
