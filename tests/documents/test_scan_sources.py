"""Reading LaTeX, Markdown and notebooks: macros, included files, directives and limits."""

import json
import time
from pathlib import Path

import pytest

from verifier.documents.model import Boundary, Document, Prose
from verifier.documents.sources.reading import read_file, read_text
from verifier.documents.sources.roots import documents_of


def sides(document: Document) -> list[str]:
    return [link.right.text.replace(" ", "") for link in document.links]


def saved(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


@pytest.mark.parametrize(
    ("preamble", "written", "meant"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\sq{x} + \sq yz", "x^2+y^2z"),
        (r"\newcommand*\nm[2][2]{\|#2\|_#1}", r"\nm{x} + \nm[1]{y}", r"\|x\|_2+\|y\|_1"),
        (r"\def\pair(#1,#2){#2-#1}", r"\pair(a,b)", "b-a"),
        (r"\newcommand\f{1}\renewcommand\f{2}\providecommand\f{3}", r"\f", "2"),
        (r"\newcommand\f{1}{\renewcommand\f{2}}", r"\f", "1"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname{tr}A"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x} \abs[\big]{y}", r"\left|x\right|\left|y\right|"),
        (r"\NewDocumentCommand\pw{O{2} m}{#2^#1}", r"\pw{x} \pw[3]{y}", "x^2y^3"),
        (r"\let\oldsqrt\sqrt \def\sqrt#1{\oldsqrt{#1}}", r"\sqrt x", r"\sqrt{x}"),
        (r"\newif\iflong \longtrue \iflong\def\f{1}\else\def\f{2}\fi", r"\f", "1"),
        (r"\def\mode{10} \ifnum\mode=1 \def\f{1}\else\def\f{2}\fi", r"\f", "2"),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
            r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\each ABC\each",
            r"\cA + \cC",
            r"\mathcal{A}+\mathcal{C}",
        ),
    ],
)
def test_macros_are_expanded(preamble: str, written: str, meant: str) -> None:
    document = read_text(rf"{preamble} \[ y = {written} \]", "a.tex")
    assert (sides(document), document.problems) == ([meant], ())
    assert [link.right.written for link in document.links] == [written]


def test_a_macro_may_open_a_display() -> None:
    text = (
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}\newenvironment{eq}{\[}{\]} \be a=1 \ee \begin{eq}a=2\end{eq}"
    )
    assert sides(read_text(text, "a.tex")) == ["1", "2"]


def test_an_edit_is_shown_in_the_authors_notation() -> None:
    (link,) = read_text(r"\newcommand\half[1]{\frac{#1}{2}} \[ y = \half{a + b} \]", "a.tex").links
    side = link.right
    assert side.edited(side.text.index("+"), side.text.index("+") + 1, "-") == r"\half{a - b}"
    assert side.edited(side.text.index("2"), side.text.index("2") + 1, "4") == r"\frac{a + b}{4}"


def test_latex_that_is_not_typeset_is_passed_over() -> None:
    text = r"""100\% $$a=1$$ % $$a=0$$
        \begin{verbatim} $$a=0$$ \end{verbatim} \verb|$$a=0$$| \url{a%b} $$a=2$$ $x$$y$
        \iffalse \ifx ab $$a=0$$ \fi $$a=0$$ \else $$a=3$$ \fi \end{document} $$a=0$$"""
    assert sides(read_text(text, "a.tex")) == ["1", "2", "3"]


def test_markdown_that_is_code_is_passed_over() -> None:
    text = """It costs $5, or $10. `$$a=0$$` <!-- $$a=0$$ -->

```python
$$a=0$$
```

    $$a=0$$

$$
a
=
1
+ x
$$ {#eq-one}

> $$
> a = 2
> $$

- In a list:

  ```math
  a = 3
  ```

\\begin{align} a &= 4 \\end{align} and \\[ a = 5 \\] by @eq-one.
"""
    document = read_text(text, "a.qmd")
    assert sides(document) == ["1+x", "2", "3", "4", "5"]
    assert next(document.links).label == "eq-one"
    assert document.blocks[-1].cites == ("eq-one",)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.tex", r"\newtheorem{t}{Lemma}\section{S}\begin{t}[T]\label{lem-a} $x$ \end{t}\begin{proof}\end{proof}"),
        ("a.qmd", '# S\n::: {#lem-a name="T"}\n$x$\n:::\n::: {.proof}\n:::\n'),
    ],
)
def test_statements_and_proofs_have_boundaries(file: str, text: str) -> None:
    blocks = read_text(text, file).blocks
    told = [(each.kind, each.opens, each.title, each.label) for each in blocks if isinstance(each, Boundary)]
    assert told[:3] == [("section", True, "S", ""), ("lemma", True, "T", "lem-a"), ("lemma", False, "", "")]
    assert [kind for kind, *_ in told[3:]] == ["proof", "proof"]
    assert [each.text for each in blocks if isinstance(each, Prose)] == ["$x$"]


@pytest.mark.parametrize(("file", "broken"), [("a.tex", r"\[ a = {b"), ("a.md", "$$ a = b"), ("a.tex", "$ a")])
def test_a_formula_that_is_not_closed_costs_only_itself(file: str, broken: str) -> None:
    assert sides(read_text(f"{broken}\n\nThen we have\n$$ a = 1 $$", file)) == ["1"]


def test_a_place_in_a_notebook_is_one_in_its_json_and_in_a_cell() -> None:
    cells = [
        {"cell_type": "code", "source": ["$$a=0$$"], "outputs": [{"text": "$$a=0$$"}]},
        {"cell_type": "markdown", "source": "$\\newcommand\\one{1}$"},
        {"cell_type": "markdown", "source": ["Take é 𝔼:\n", "$$\\alpha \\le \\one$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (link,) = read_text(text, "a.ipynb").links
    assert (link.right.text, link.place.cell) == ("1", (3, 2))
    assert text.split("\n")[link.place.line - 1][link.place.column - 1 :].startswith(r"\\le")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path: Path, encoding: str) -> None:
    text, path = "Café\n\\[\n a = 1 % one\n\\]\n", tmp_path / "a.tex"
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert read_file(path) == read_text(text, str(path))


def test_included_files_and_local_styles_are_read(tmp_path: Path) -> None:
    main = r"\documentclass{article}\usepackage{amsmath,own}\begin{document}\input{parts/a}\input b \end{document}"
    files = {"main.tex": main, "own.sty": r"\def\one{1}", "parts/a.tex": "\n$$a=\\one$$", "b.tex": r"$$a=2\one$$"}
    document = read_file(saved(tmp_path, files))
    assert (sides(document), document.problems) == (["1", "21"], ())
    assert [Path(link.place.file) for link in document.links] == [tmp_path / "parts/a.tex", tmp_path / "b.tex"]
    assert documents_of([tmp_path / "b.tex"]) == ([document], {str(tmp_path / "b.tex")})
    assert documents_of([tmp_path / "parts/a.tex", tmp_path / "main.tex"])[0] == [document]


@pytest.mark.parametrize("name", ["../secret", "link", "door/secret", "ABSOLUTE"])
def test_nothing_outside_the_folder_is_read(tmp_path: Path, name: str) -> None:
    secret = saved(tmp_path, {"secret.tex": "$$a=0$$"})
    main = saved(tmp_path, {"paper/main.tex": rf"\input{{{name.replace('ABSOLUTE', secret.as_posix())}}} $$a=1$$"})
    (main.parent / "link.tex").symlink_to(secret)
    (main.parent / "door").symlink_to(tmp_path)
    document = read_file(main)
    assert sides(document) == ["1"]
    assert "outside the document's folder" in document.problems[0].message


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tex": r"\input{b}", "b.tex": r"\input{a}"}, "includes itself"),
        ({"a.qmd": "{{< include a.qmd >}}"}, "includes itself"),
        ({"a.tex": r"\input{b}"}, "no such file"),
        ({"a.tex": r"\iffalse $$a=b$$"}, r"has no \fi"),
        ({"a.tex": r"\section{" * 30}, "never closed"),
        ({f"{n}.tex": rf"\input{{{n + 1}}}" * 3 for n in range(15)}, "includes too much"),
        ({"a.tex": r"\def\a{\a} $$x=\a$$"}, "without end"),
        ({"a.tex": r"\def\a#1{\a{#1#1}} \a x"}, "without end"),
        ({"a.md": r"$\def\a{\csname\a}\a$"}, "without end"),
        (
            {"a.tex": r"\def\a{xx\b\b\b\b}\def\b{\c\c\c\c}\def\c{" + "1" * 1000 + "}" + r"\iftrue\a\fi" * 100},
            "too much",
        ),
        ({"a.tex": " " * 4_000_001}, "too large"),
        ({"a.tex": "\1\2\3\4\0"}, "not a text file"),
        ({"a.ipynb": "{}"}, "not a notebook"),
        ({"a.ipynb": "[" * 100_000}, "not a notebook"),
        ({"a.docx": ""}, "format of this file is not known"),
        ({"a.tex": "% verifier: ignroe"}, "not understood"),
        ({"a.tex": "% verifier: assume x"}, "needs a relation"),
        ({"a.md": "<!-- verifier: A: matirx -->"}, "matirx is not a kind"),
        ({"a.md": "<!-- verifier: read a/bc -->"}, "what is meant"),
    ],
)
def test_bad_input_is_refused_quickly(tmp_path: Path, files: dict[str, str], message: str) -> None:
    start = time.process_time()
    assert message in read_file(saved(tmp_path, files)).problems[-1].message
    assert time.process_time() - start < 10


def test_an_argument_or_a_style_that_has_no_end_swallows_nothing(tmp_path: Path) -> None:
    main = r"\usepackage{odd} \newcommand\sq[1]{(#1)^2} \[ y = \sq{a \] \subfile{part} \[ y = 2 \]"
    part = r"\documentclass{subfiles} $$y=0$$ \begin{document} $$y=1$$ \end{document}"
    document = read_file(saved(tmp_path, {"a.tex": main, "odd.sty": r"\iffalse", "part.tex": part}))
    assert (sides(document), document.problems) == (["()^2{a", "1", "2"], ())


def test_a_runaway_macro_costs_only_its_formula() -> None:
    assert sides(read_text(r"\def\a{x\a} $$y=1$$ $$y=\a$$ $$y=2$$", "a.tex")) == ["1", "2"]


def test_ignore_silences_a_line_or_a_display() -> None:
    text = r"""\begin{align}
        a &= 1 \\ % verifier: ignore
          &= 2 \\
          % verifier: ignore (a typo that we quote)
          &= 3 \\
          &= 4
        \end{align}
        % verifier: ignore
        \[ a = 5 \] \[ a = 6 \]
        \[ a = 7 \] % verifier: ignore
        \[ a = 8 \]"""
    assert sides(read_text(text, "a.tex")) == ["2", "4", "6", "8"]


def test_a_directive_lasts_as_long_as_what_it_stands_in() -> None:
    text = r"""% verifier: A, B: matrix
        \section{One} % verifier: assume x > 0
        \begin{lemma} % verifier: assume y > 0
        \end{lemma} \begin{proof} \[ a = 1 \] \end{proof} \[ a = 2 \]
        \section{Two} \[ a = 3 % verifier: assume z > 0
        \] \[ a = 4 \]"""
    told = [
        [each.subject.text or each.argument.text[0] for each in k.directives] for k in read_text(text, "a.tex").links
    ]
    assert ["".join(each) for each in told] == ["ABxy", "ABx", "ABz", "AB"]


def test_read_replaces_what_is_written() -> None:
    (link,) = read_text("<!-- verifier: read a/bc as a/(bc) -->\n$$ y = 1 + a / b c + \\beta/bc $$", "a.md").links
    assert link.right.text.replace(" ", "") == r"1+a/(bc)+\beta/bc"
    assert link.right.written == r"1 + a / b c + \beta/bc"
