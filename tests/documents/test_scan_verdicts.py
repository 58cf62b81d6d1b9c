"""The verdicts of the scan: what is proved and from what, what is suspect, and what must stay open."""

import pytest

from verifier.documents.judging.judge import Judge
from verifier.documents.judging.judgement import Judgement
from verifier.documents.judging.proving import proves
from verifier.documents.sources.reading import read_text


def judged(text: str) -> list[Judgement]:
    document = read_text(text, "page.md")
    return list(map(Judge(document).of, document.links))


def verdicts(text: str) -> list[str]:
    return [each.verdict for each in judged(text)]


def chain(*sides: str) -> str:
    return "$$\n" + sides[0] + "".join(f"\n&= {side} \\\\" for side in sides[1:]) + "\n$$\n"


@pytest.mark.parametrize(
    ("link", "conditions"),
    [
        (r"(u + v)^2 - (u - v)^2 = 4 u v", ()),
        (r"\frac{u}{v w} + \frac{1}{w} = \frac{u + v}{v w}", ("v != 0", "w != 0")),
        (r"\sqrt{9 \kappa^2} = 3 \kappa", ("kappa > 0",)),
        (r"\log(u v^3) = \log u + 3 \log v", ("u > 0", "v > 0")),
        (r"\sum_{j=1}^m (w_j + 2) = 2 m + \sum_{j=1}^m w_j", ()),
        (r"\frac{u^2}{\eta} \le \frac{u^2 + v^2}{\eta}", ("eta > 0",)),
    ],
)
def test_a_link_is_proved_under_the_conditions_that_it_needs(link: str, conditions: tuple[str, ...]) -> None:
    (found,) = judged(f"$$ {link} $$")
    assert (found.verdict, found.conditions) == ("proved", conditions)
    assert proves(found.proof)


def test_definitions_are_used_at_other_arguments_and_listed() -> None:
    text = r"Put $c = 2 d$ and $z = 7 d$. $$ g(t) = t^2 + c \label{g} $$ Then $$ g(d + 1) - 1 = d^2 + 4 d $$"
    definition, found = judged(text)
    assert (definition.verdict, found.verdict) == ("open", "proved")
    assert {each.written for each in found.uses} == {"c = 2 d", "g(t) = t^2 + c"}


def test_a_definition_may_follow_the_display() -> None:
    assert verdicts(r"$$ 3 (u + v)^2 = 3 w^2 $$ where $$ w = u + v $$") == ["proved", "open"]


def test_a_constraint_is_a_hypothesis() -> None:
    (found,) = judged("<!-- verifier: assume u + v = 1 -->\n\n$$ u^2 - v^2 = u - v $$")
    assert (found.verdict, found.conditions) == ("proved", ("u + v = 1",))


def test_a_row_follows_from_the_row_above() -> None:
    _, second, third = judged("$$\n3 u + v &= 5 v - 1 \\\\\n3 u + 1 &= 4 v \\\\\n3 u &= 4 v + 1\n$$")
    assert [each.written for each in second.uses] == ["3 u + v = 5 v - 1"]
    assert (second.verdict, third.verdict) == ("proved", "suspect")


def test_an_inequality_follows_from_a_general_one_at_other_vectors() -> None:
    lemma = r"**Lemma.** For vectors $u, v \in \mathbb{R}^d$, $$ \|\nabla h(u)\| \le K \label{bound} $$"
    step = r"## Use" "\n" r"For $w \in \mathbb{R}^d$, $$ c + \|\nabla h(w)\|^2 \overset{\eqref{bound}}{\le} c + K^2 $$"
    found = judged(f"{lemma}\n\n{step}")[-1]
    assert found.verdict == "proved" and [each.label for each in found.uses] == ["bound"]


def test_the_sample_mean_is_a_condition_and_its_definition_is_not_proved() -> None:
    (found,) = judged(r"With the mean $\bar{w}$, $$ \sum_{i=1}^n (w_i - \bar{w}) = 0 $$")
    assert found.verdict == "proved" and "w_bar = 1 / n * sum[i in 1..n](w(i))" in found.conditions
    assert verdicts(r"The mean is $$ \bar{w} = \frac{1}{n} \sum_{i=1}^n w_i $$") == ["open"]


def test_the_statement_being_proved_is_not_used_but_its_hypothesis_is() -> None:
    text = (
        "**Theorem:** Let $q = 3 r$. Then $$ q s = r + 5 $$\n\n"
        "**Proof:** First $$ 2 q = 6 r $$ and so $$ 2 q s = 2 r + 10 $$ and $$ q s = r + 6 - 1 + 0 $$"
    )
    found = judged(text)
    assert [each.verdict for each in found[:3]] == ["open", "proved", "open"]
    assert all(use.written != "q s = r + 5" for each in found for use in each.uses)


def test_what_remains_to_be_shown_is_not_used() -> None:
    assert verdicts("It remains to show that $$ u v = 3 w $$ Now $$ 2 u v = 6 w $$") == ["open", "open"]


def test_a_value_at_one_marked_point_is_not_general() -> None:
    assert verdicts(r"Here $g(x^*) = 3 x^*$. $$ g(y) + 1 = 3 y + 1 $$") == ["open"]


def test_equations_of_another_case_do_not_overrule_the_one_cited() -> None:
    cases = r"First $g(s) = 2 h(s)$ and $h(1) = 3$. Now instead $$ g(1) = 7 \label{now} $$"
    assert verdicts(cases + r" so $$ 2 g(1) \overset{\eqref{now}}{=} 12 $$")[-1] != "proved"


def test_a_special_value_does_not_hide_a_slip() -> None:
    assert verdicts(r"Take $v = 0$ first. In general $$ (u + v)^2 = u^2 - 2 u v + v^2 $$") == ["suspect"]


@pytest.mark.parametrize(
    ("left", "right", "meant"),
    [
        ("(u - v)^2", "u^2 + 2 u v + v^2", "u^2 - 2 u v + v^2"),
        ("(u + v)^2", "u^2 + u v + v^2", "u^2 + 2 u v + v^2"),
        (r"u \cdot (u + u v)", "u^3 + u^2 v", "u^2 + u^2 v"),
        (r"m \log(u / v)", r"m \log u - \log v", r"m \log u - m \log v"),
        (r"\sum_{j=1}^m (w_{j+1} - w_j)", "w_m - w_1", "w_{m+1} - w_1"),
    ],
)
def test_a_slip_gets_a_counterexample_and_the_repair(left: str, right: str, meant: str) -> None:
    (found,) = judged(f"$$ {left} = {right} $$")
    assert found.verdict == "suspect" and found.repair and found.repair.written == meant
    assert found.witness and found.witness.left != found.witness.right
    assert verdicts(f"$$ {left} = {meant} $$") == ["proved"]


def test_a_slip_is_reported_once_and_proves_nothing_later() -> None:
    text = chain("w", "(u + 1)^2", "u^2 - 2 u + 1", "u (u + 2) + 1") + "So $$ 2 w = 2 u^2 - 4 u + 2 $$"
    assert verdicts(text) == ["open", "suspect", "open", "open"]


def test_a_line_with_two_slips_is_found_by_the_lines_around_it() -> None:
    first, second = judged(chain("(u + v)^3", "u^3 + u^2 v + u v^2 + v^3", "(u + v) (u^2 + 2 u v + v^2)"))
    assert (first.verdict, first.repair, second.verdict) == ("suspect", None, "open")


def test_an_inequality_that_points_the_wrong_way_is_suspect() -> None:
    (found,) = judged(r"$$ u^2 + v^2 \le 2 u v $$")
    assert found.verdict == "suspect" and found.repair and found.repair.side == "relation"


@pytest.mark.parametrize(
    "text",
    [
        r"By symmetry $$ g(-t) = g(t) $$",
        r"By independence $$ \mathbb{E}[U V] = \mathbb{E}[U] \, \mathbb{E}[V] $$",
        r"In the first case $$ w = 1 + u $$ and in the second $$ w = 1 - u $$",
        r"As $Q$ is a projection, $$ 3 Q - 2 Q^2 + 1 = 1 + Q $$",
        r"$$ \frac{2}{3} = 0.67 $$",
        r"$$ u + 2 v \overset{!}{=} u + 3 v $$",
    ],
)
def test_what_the_words_justify_stays_open(text: str) -> None:
    assert set(verdicts(text)) == {"open"}


def test_no_condition_is_one_that_nothing_meets() -> None:
    found = judged(r"$$ \int_{-\infty}^{\infty} g(t) \log(2 t) \, dt = \int_{-\infty}^{\infty} \log(2 t) g(t) \, dt $$")
    assert found[0].verdict == "open"


def test_a_stronger_reading_says_what_it_stands_for() -> None:
    left, right = r"\int_0^1 \Gamma(c) \, t^{c} t^{d} (1 - t)^{d} \, dt", r"\int_0^1 t^{c + d} (1 - t)^{d} \, dt"
    (found,) = judged(rf"$$ {left} = \Gamma(c) {right} $$")
    assert found.verdict == "proved" and found.reading.startswith("(forall t in (0, 1)")
    assert "at each point" in found.reason and "stands for Gamma(c)" in found.reason


def test_integrals_are_compared_at_each_point_only_where_the_link_is_linear_in_them() -> None:
    square = r"\left( \int_0^1 g(t) e^t \, dt \right)^2 = \int_0^1 g(t)^2 e^{2 t} \, dt"
    product = r"\int_0^1 g(t) e^t \, dt \cdot \int_0^1 g(t) \, dt = \int_0^1 g(t)^2 e^t \, dt"
    assert "proved" not in verdicts(f"$$ {square} $$ and $$ {product} $$")


def test_what_holds_only_of_square_matrices_is_open() -> None:
    text = r"Let $B$ be an $m \times k$ matrix. $$ B (B^T B)^{-1} B^T w = w $$"
    (found,) = judged(text)
    assert found.verdict == "open" and "held at every point" not in found.reason


def test_a_counterexample_keeps_to_the_stated_range() -> None:
    (found,) = judged(r"For $u < 0$, $$ (u + v)^2 = u^2 - 2 u v + v^2 $$")
    assert found.witness and found.witness.values["u"].lstrip("≈").startswith("-")


def test_the_prover_has_the_last_word() -> None:
    document = read_text("$$ (u + v)^2 = u^2 + 2 u v + v^2 $$ $$ 2 (u + v) = 2 u - 2 v $$", "page.md")
    assert {Judge(document, proves=lambda _: False).of(link).verdict for link in document.links} == {"open"}


@pytest.mark.parametrize(
    "text",
    [
        "lemma link given u: Real shows u / u = 1",
        "axiom link given u: Real shows u = u + 1",
        "lemma link given u: Real assume used1: u = u + 1 shows u = 5",
        "lemma link shows",
    ],
)
def test_only_a_certified_lemma_with_consistent_equations_counts(text: str) -> None:
    assert not proves(text)
