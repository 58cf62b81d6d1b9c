"""A definition's own notation in typeset reports."""

import pytest

from report.mathml import mathml
from verifier import api
from verifier.elaboration.loader import Loader
from verifier.syntax.errors import BadInput


def document(tmp_path, text):
    (file := tmp_path / "notes.proof").write_text(text, encoding="utf-8")
    return api.document(file, workings=False)


def defining(notation):
    return f'define gap(p, q: Real) = p - q notation "{notation}" "A note." lemma t shows gap(1, 1) = 0'


@pytest.mark.parametrize(
    ("notation", "latex"),
    [
        ("KL({p} ‖ {q})", r"\text{KL}(x\Vert y \allowbreak + 1)"),
        ("{p} ⊕ {q}", r"x\oplus {(y \allowbreak + 1)}"),
        ("Δ_{q}({p})", r"{{\Delta}}_{y \allowbreak + 1}(x)"),
        ("{p} less {q}", r"x\;\text{less}\;{(y \allowbreak + 1)}"),
    ],
)
def test_a_use_is_typeset_in_the_notation(tmp_path, notation, latex):
    found = document(tmp_path, defining(notation))
    assert found.report.ok and found.latex_of("gap(x, y + 1)") == latex
    assert found.typeset("gap(x, y + 1)").free == ("gap", "x", "y") and "<math" in mathml(latex, {})


def test_an_infix_notation_is_bracketed_inside_arithmetic(tmp_path):
    latex = document(tmp_path, "lemma t shows 2 * mod(7, 2) = 2").latex_of("2 * mod(7, 2)")
    assert latex == r"2 \cdot {(7\;\text{mod}\;2)}"


def test_a_name_with_a_second_meaning_is_shown_as_it_is_written(tmp_path):
    found = document(tmp_path, defining("{p} ⊕ {q}") + " lemma u given gap: (Real, Real) -> Real shows true")
    assert "gap" in found.latex_of("gap(x, y)")


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        (r"\input{p}{q}", r"cannot have \\"),
        ("$ {p} {q}", r"cannot have \$"),
        ("G({p}, {r})", "no parameter"),
        ("G({p})", "leaves out {q}"),
        ("{p} {q}", "a word or a sign of its own"),
        ("G({p}, {q})^", "stands between"),
    ],
)
def test_a_bad_notation_is_refused(notation, cause):
    with pytest.raises(BadInput, match=cause):
        Loader().load_text(defining(notation))


def test_the_word_stays_free_as_a_name():
    assert api.check_text("define notation(x: Real) = x lemma t given notation: Real shows notation = notation").ok
