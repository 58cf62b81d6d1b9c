"""How a displayed formula is taken apart into links."""

import random

import pytest

from verifier.documents.model import Link
from verifier.documents.sources.reading import read_text


def links(body: str, environment: str = "align") -> list[Link]:
    document = read_text(f"\\begin{{{environment}}}{body}\\end{{{environment}}}", "a.tex")
    assert not document.problems
    return list(document.links)


def told(found: list[Link]) -> str:
    return "; ".join(" ".join(f"{link.left.text} {link.relation} {link.right.text}".split()) for link in found)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &= b \\ &\le c \leqslant d.", "a = b; b <= c; c <= d"),
        (r"a &=& b \\ &\geq& c \,,", "a = b; b >= c"),
        (r"a ={}& b \\[2pt] \neq{}& c", "a = b; b != c"),
        (r"a &= b \\ &\quad + c \\ &= d", "a = b + c; b + c = d"),
        (r"a &= b + \\ &\quad + c", "a = b + c"),
        (r"a &= b \cdot \\ & c = d", r"a = b \cdot c; b \cdot c = d"),
        (r"a &= b \\ & - c = d", "a = b - c; b - c = d"),
        (r"a &= b \\ -c &= d", "a = b; -c = d"),
        (r"&a = b \\ &-c = d", "a = b; -c = d"),
        (r"&a + b \\ &\quad = c", "a + b = c"),
        (r"a &= b, \\ &= c", "a = b; b = c"),
        (r"a &= b & c &= d \\ &= e", "a = b; b = e; c = d"),
        (r"a = b, \quad c = d \quad \text{and} \quad e = f", "a = b; c = d; e = f"),
        (r"a = b \qquad c = d", "a = b; c = d"),
        (r"a = b \implies c &= d \\ &= e", "a = b; c = d; d = e"),
        (r"a = b \wedge c = d \vee e", r"a = b; c = d \vee e"),
        (r"a &= \left( b \right. \\ &\quad \left. + c \right) \\ &= d", None),
        (r"a &= (b + \\ & c) \\ &= d", "a = (b + c); (b + c) = d"),
        (r"a &= (b + c \\ &= d \\ &= e", "a = (b + c; (b + c = d; d = e"),
        (r"P(X = 1) \le \sum_{i=1}^n \{x < y\}", r"P(X = 1) <= \sum_{i=1}^n \{x < y\}"),
        (r"a = \begin{cases} 1 & x > 0 \\ 0 & x = 0 \end{cases} = b", None),
        (r"a = <x, y> + b = c", "a = <x, y> + b; <x, y> + b = c"),
        (r"a \approx b = c \sim D", "b = c"),
        (r"X \overset{d}{=} Y =_d Z \not= W", "Z != W"),
        (r"a &= b \\ &\vdots \\ &= c", r"a = b; \vdots = c"),
        (r"\text{MSE} &= \text{Var}(X) + \text{bias}^2", r"\text{MSE} = \text{Var}(X) + \text{bias}^2"),
        (r"a &= b \\ \intertext{so that $x = 1$} &= \textcolor{red}{c} \nonumber", "a = b; b = c"),
        (r"a = b^{\mkern-1.5muT}", "a = b^{T}"),
        (r"a = b \text{ } c. \quad \blacksquare", r"a = b \text{ } c"),
        (r"\boxed{a = b}", "a = b"),
        (r"\begin{aligned}[t] a &= b \\ [x] &= c \end{aligned}", "a = b; [x] = c"),
        (r"\begin{array}{rcl} a &=& b \\ &<& c \end{array}", "a = b; b < c"),
        (r"H_0: a = b \\ H_1: a > b", "a = b; a > b"),
        (r"a &= b && \text{(Jensen)} \\ &= c \quad \text{by symmetry}", "a = b; b = c"),
        (r"a = b \quad [\text{Fubini}]", "a = b"),
        (r"a = b, \quad (1) \\ c = d \qquad (2.1a)", "a = b; c = d"),
        (r"a = 2 \quad (b + c)", "a = 2 (b + c)"),
        (r"a = 1{,}000 + f(x, y)", "a = 1{,}000 + f(x, y)"),
    ],
)
def test_the_links_of_a_display(body: str, expected: str | None) -> None:
    found = links(body)
    if expected is None:  # a bracket holds what would otherwise split it
        assert [link.relation for link in found] == ["=", "="]
        assert found[0].left.text == "a" and found[0].right == found[1].left
    else:
        assert told(found) == expected


def test_a_display_goes_on_from_the_one_just_before() -> None:
    assert told(list(read_text("$$a = b$$\n$$= c$$ and the rest is $$= d$$", "a.md").links)) == "a = b; b = c; = d"


def test_a_bracket_that_hides_the_only_relation_is_reported() -> None:
    problems = [each.problem for each in read_text("$$ f(a = b $$ and $$ f(a = b) $$", "a.md").displays]
    assert problems == ["a bracket is never closed", ""]


def test_a_row_of_multline_goes_on_with_the_formula() -> None:
    assert told(links(r"a = b \\ - c = d", "multline")) == "a = b - c; b - c = d"


@pytest.mark.parametrize(
    ("body", "conditions"),
    [
        (r"a = b \quad \text{for all } x > 0", ["x > 0"]),
        (r"a = b \quad \text{for all $x > 0$.}", ["x > 0"]),
        (r"a = b, \quad 0 \le x \le 1", [r"0 \le x \le 1"]),
        (r"a = b, \quad i = 1, \ldots, n.", [r"i = 1, \ldots, n"]),
        (r"a = b \qquad (x \ne 0)", [r"x \ne 0"]),
        (r"a = b \quad \forall x, y \in A", [r"x, y \in A"]),
        (r"\forall x > 0: \quad a = b", ["x > 0"]),
        (r"a = b \text{ if } x > 0 \text{ and } y = 1", ["x > 0", "y = 1"]),
        (r"a \overset{i \ne j}{=} b", [r"i \ne j"]),
    ],
)
def test_a_side_condition_is_no_link(body: str, conditions: list[str]) -> None:
    (link,) = links(body)
    assert told([link]) == "a = b"
    assert [condition.text for condition in link.conditions] == conditions


def test_reasons_and_labels_stay_with_their_rows() -> None:
    found = links(
        r"a &\overset{\eqref{one}}{=} b \label{first} \\ &= c \tag{by \ref{two}} \\"
        r" &= d && \text{by \cref{three,four}} \label{last}"
    )
    assert [link.cites for link in found] == [("one",), ("two",), ("three", "four")]
    assert (found[0].label, found[2].label) == ("first", "last")


def test_definitions_and_demands_are_told_from_claims() -> None:
    found = links(r"a := b \\ c =: d \\ e \stackrel{\text{def}}{=} f \\ g \overset{!}{=} 0 \\ h = k")
    assert told(found) == "a = b; d = c; e = f; g = 0; h = k"
    assert [link.defines for link in found] == [True, True, True, False, False]
    assert [link.demanded for link in found] == [False, False, False, True, False]


def test_a_link_is_placed_at_its_sign() -> None:
    found = links("\n  a &= b % c = d\n \\\\\t&\\overset{(i)}{\\le} c = e\n")
    assert [(link.place.line, link.place.column) for link in found] == [(2, 6), (3, 6), (3, 27)]


PIECES = r"""
a b 1 + - = < > \le & \\ { } ( ) [ ] \left( \right. , . : \quad \text{for} \text{ \overset \label \tag ^ _ $ $$
\begin{split} \end{split} \begin{align} \end{align} \begin{array} \end{array} \[ \] \Rightarrow \forall \vdots \def\m
\m #1 \newcommand \ifx \else \fi \expandafter \csname \endcsname \let \not \begin \input \section ` ``` <!-- --> :::
**Proof** %verifier: ignore assume read as \ifnum \newtheorem \verb \ \wedge \text{by} \text{or} \text{where}
"""


@pytest.mark.parametrize("file", ["a.tex", "a.md"])
def test_no_jumble_of_tex_raises(file: str) -> None:
    dice, found = random.Random(1), 0
    for _ in range(1500):
        pieces = dice.choices(PIECES.split()[: dice.choice((30, None))], k=dice.randint(1, 25))
        jumble = "".join(piece + dice.choice(("", " ", " ", "\n")) for piece in pieces)
        found += len(list(read_text(f"$$ {jumble} $$", file).links))
    assert found > 300
