"""From the TeX of a link to its readings in the proof language."""

import random
from contextlib import suppress
from functools import cache

import pytest

from verifier.documents.model import Link
from verifier.documents.notation.reading import MOST_READINGS, Notation
from verifier.documents.notation.statement import Statement, statement
from verifier.documents.notation.tree import Node, Unread, substitute
from verifier.documents.sources.reading import read_text
from verifier.elaboration.loader import Loader


def last_link(formula: str, prose: str = "") -> tuple[Notation, Link]:
    document = read_text(f"{prose}\n\n$$\n{formula}\n$$\n", "note.md")
    return Notation(document), list(document.links)[-1]


@cache
def loader() -> Loader:
    return Loader()


def readings(formula: str, prose: str = "") -> list[Statement]:
    """Each is checked to elaborate."""
    notation, link = last_link(formula, prose)
    found = [statement([tree]) for tree in notation.readings(link)]
    for each in found:
        loader().load_text("\n".join(["lemma reading", *each.header, f"shows {each.texts[0]}"]))
    return found


def left_sides(tex: str, prose: str = "") -> list[str]:
    return [each.texts[0].removesuffix(" = w") for each in readings(f"{tex} = w", prose)]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"2ab - \frac{c}{3}", "2 * a * b - c / 3"),
        (r"\tfrac12 \hat\theta^2 + \bar{x}_0 x^* y'", "1 / 2 * theta_hat^2 + x_bar_0 * x_star * y_prime"),
        (r"\Bigl[ a + b \Bigr] \left\{ a - b \right\}", "(a + b) * (a - b)"),
        (r"a \cdot -b", "a * (-b)"),
        (r"\sqrt[3]{x} + e^{-x} + \exp[2\pi]", "x^(1 / 3) + exp(-x) + exp(2 * pi)"),
        (r"\sin^2 x + \log_2 n", "sin(x)^2 + log(n) / log(2)"),
        (r"\ln a \ln b", "log(a) * log(b)"),
        (r"{n \choose k} k! \, \Gamma(s + 1)", "binomial(n, k) * factorial(k) * Gamma(s + 1)"),
        (r"|a||b| + ||a| - |b||", "abs(a) * abs(b) + abs(abs(a) - abs(b))"),
        (r"\lfloor x \rfloor + (x)_+ + \max\{a, b, c\}", "floor(x) + max(x, 0) + max(a, max(b, c))"),
        (r"\sum_{i,j=1}^n a_{ij} a_{12}", "sum[i in 1..n](sum[j in 1..n](a(i, j) * a(1, 2)))"),
        (r"\sum_{k \ge 0} q^k", "sum[k in Nat](q^k)"),
        (r"\sum_{\substack{j=1 \\ j \ne i}}^n a_j", "sum[j in 1..n]((if j != i then a(j) else 0))"),
        (r"1 + q + q^2 + \dots + q^n", "sum[i in 0..n](q^i)"),
        (r"a_1 a_2 \cdots a_m", "prod[i in 1..m](a(i))"),
        (r"\max_{1 \le i \le n} a_i", "max[i in 1..n](a(i))"),
        (r"\min_{x \in K} f(x)", "inf[x in K](f(x))"),
        (r"\int_0^1 \int_0^x x y \, dy \, dx", "integral[x in (0, 1)](integral[y in (0, x)](x * y))"),
        (r"\int_1^\infty \frac{\mathrm{d}t}{t^2}", "integral[t in (1, infinity)](1 / t^2)"),
        (r"\int_1^0 x \, dx", "-integral[x in (0, 1)](x)"),
        (r"\left. x^3 \right|_a^b", "b^3 - a^3"),
        (r"\left[ e^{-x} \right]_0^\infty", "lim[x in Real to infinity](exp(-x)) - exp(-0)"),
        (r"\lim_{n \to \infty} \frac1n", "lim[n in Nat to infinity](1 / n)"),
        (r"f'(2)", "deriv(fun u in Real: f(u), 2)"),
        (r"\frac{\partial}{\partial s^2} \frac{1}{s^2}", "deriv(fun s2 in Real: 1 / s2, s^2)"),
        (r"\frac{dL(\hat\theta)}{d\theta}", "deriv(fun theta in Real: L(theta), theta_hat)"),
        (r"\begin{cases} 1 & \text{if } x > 0 \\ 2, & \text{otherwise} \end{cases}", "(if x > 0 then 1 else 2)"),
        (r"\mathbf{1}\{x \le 1\}", "ind(x <= 1)"),
        (r"\mathbb{E} X^2 - \operatorname{Cov}(X, Y)", "E[X^2] - Cov[X, Y]"),
        (r"P(A \cup B^c) + \Pr(X > 1 \mid A)", "Pr[A or (not B)] + Pr[X > 1 | A]"),
        (r"\mathrm{Var}(Y | X)", "E[(Y - E[Y | X])^2 | X]"),
        (r"\mathbb{E}_{z \sim q}[z^2]", "E[z ~ law_of_z](z^2)"),
        (r"p(y|\theta) p(\theta)", "p_y_given_theta(y, theta) * p_theta(theta)"),
        (r"\|u - v\|_2^2 + \langle u, v \rangle + u \cdot v", "norm(u - v)^2 + inner(u, v) + inner(u, v)"),
        (r"u^\top M^{-1} u", "inner(u, inverse(M) * u)"),
        (r"\operatorname{tr}(u v^T + I_d)", "trace(outer(u, v) + identity(I))"),
        (r"\|(Z'Z)^{-1} Z'u\|", "norm(inverse(transpose(Z) * Z) * transpose(Z) * u)"),
        (r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix}", "a * d + b * (-c)"),
        (r"\begin{bmatrix} u & v \end{bmatrix} \begin{bmatrix} a \\ b \end{bmatrix}", "u * a + v * b"),
        (r"p(X = 0) - p(x)", "p_x(0) - p_x(x)"),
        (r"\int_{\mathbb{R}^n} f(x) dx", "E[x ~ base_law_x](volume_x(x) * f(x))"),
        (r"\operatorname{tr}(A) + r A r^T", "trace(A) + inner(r, A * r)"),
        (r"\mathbf{Var}[X] + \Pr(A \setminus B)", "Var[X] + Pr[A and (not B)]"),
        (r"\sum_{s \in S} A(S)(s) / |S|", "sum[s in S](value_of(A(S_), s) / card(S))"),
        (r"\left\{ \begin{array}{ll} 1, & x > 0 \\ 2, & \text{else} \end{array} \right.", "(if x > 0 then 1 else 2)"),
        (r"x[i + 1] - x[i] + x^2", "x_(i + 1) - x_(i) + x^2"),
        (r"\max_{|x| \le 1} x", "sup[x in range_of_x](x)"),
        ("α × β − 10{,}000", "alpha * beta - 10000"),
    ],
)
def test_the_likeliest_reading(tex: str, expected: str) -> None:
    assert left_sides(tex)[0] == expected


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("a/bc", ["a / (b * c)", "a / b * c"]),
        ("1/2 x", ["1 / 2 * x", "1 / (2 * x)"]),
        (r"\log 2 x", ["log(2 * x)", "log(2) * x"]),
        (r"\sum_{i=1}^n a_i + b", ["sum[i in 1..n](a(i)) + b", "sum[i in 1..n](a(i) + b)"]),
        (r"\sum_{i=1}^n a_i + b_i", ["sum[i in 1..n](a(i) + b(i))", "sum[i in 1..n](a(i)) + b(i)"]),
        (r"\sum_{i=1}^n (a_i + 1) + b", ["sum[i in 1..n](a(i) + 1) + b"]),
        (r"\prod_{i=1}^n a_i \cdot c", ["prod[i in 1..n](a(i)) * c", "prod[i in 1..n](a(i) * c)"]),
        ("c(y - z)", ["c * (y - z)", "c(y - z)"]),
        ("x(y - z) + xy", ["x * (y - z) + x * y"]),
        ("f(x + y)", ["f(x + y)"]),
        ("c(x + y) - c(x)", ["c(x + y) - c(x)"]),
    ],
)
def test_the_plausible_readings_come_in_order(tex: str, expected: list[str]) -> None:
    assert left_sides(tex) == expected


def test_the_readings_are_bounded() -> None:
    assert len(left_sides(r"a(x + y) + b(x + y) + c(x + y) + x/yz + \log 2 z")) == MOST_READINGS


@pytest.mark.parametrize(
    ("prose", "formula", "line"),
    [
        (r"Take an $n \times p$ design matrix $W$.", "Wv = u", "given W: Mat(I, J)"),
        (r"Let $A, B \in \mathbb{R}^{d \times d}$.", "AB = BA", "given B: Mat(I, I)"),
        ("Let $A$ be a matrix.", "CD = DC", "given C: Mat(I, I)"),
        ("Let $A$ be a matrix.", "f(A) g(A) = g(A) f(A)", "given g: Mat(I, J) -> Mat(K, K)"),
        ("", r"(A \otimes B) (B \otimes A) = C", "given C: Mat(K, K)"),
        (r"Let $A$ be an $m \times m$ matrix.", "|cA| = c^m |A|", "assume m = card(I)"),
        (r"Recall $\|a - b\| \le 1$.", "f(a) = f(c)", "given c: Vec(I)"),
        ("", r"\mathbb{E}[XY] = X \mathbb{E}[Y]", "random X: Real"),
        ("", r"\mathbb{E}[aX] = a \mathbb{E}[X]", "given a: Real"),
        ("", r"\mathbb{E}[g^2] = g^2", "random g: Real"),
        ("", r"\mathbb{E}[W(t)] = W(t)", "random W: Real -> Real"),
        (r"Let $v = 2X$.", r"\mathbb{E}[vX] = v \mathbb{E}[X]", "random v: Real"),
        (r"Let $u \sim D$.", r"\mathbb{E}[uX] = u \mathbb{E}[X]", "random u: Real"),
        (r"Let $t \in [0, 1]$ and $x_{t+1} = x_t$.", r"t^2 = t", "given t: Real"),
        ("Let $S$ and $T$ be linear operators.", "ST = TS", "given S: Mat(I, I)"),
        ("Here $G$ is the Gram matrix of the data.", "HK = KH", "given H: Mat(I, I)"),
        ("Let $m$ be a stopping time.", r"\mathbb{E}[mX] = m \mathbb{E}[X]", "random m: Real"),
        ("<!-- verifier: a, b: matrix -->", "ab = ba", "given a: Mat(I, I)"),
        ("<!-- verifier: c: function -->", "c(a + b) = 1", "given c: Real -> Real"),
    ],
)
def test_what_the_document_says_of_a_symbol(prose: str, formula: str, line: str) -> None:
    assert [line in each.header for each in readings(formula, prose)] == [True]


@pytest.mark.parametrize(
    ("prose", "tex", "expected"),
    [
        ("Put $r = a_i - 1$.", r"\sum_{i=1}^n r", "sum[i in 1..n](r(i))"),
        ("Put $y = x^2$ and $z = 3y$.", r"\int_0^1 z x \, dx", "integral[x in (0, 1)](z(x) * x)"),
        ("Let $u$ depend on $t$.", r"\frac{d}{dt}(t u)", "deriv(fun t in Real: t * u(t), t)"),
        ("", r"\lim_{n \to \infty} \bar{x}", "lim[n in Nat to infinity](x_bar(n))"),
        ("", r"\frac{dy}{dx}", "deriv(fun x in Real: y(x), x)"),
        ("", r"\frac{d}{d\theta} g_\theta(1)", "deriv(fun theta in Real: g_theta(1, theta), theta)"),
        ("", r"\prod_{i=1}^n M_{Z_i}(t_i)", "prod[i in 1..n](M_Z_i(t(i), i))"),
        ("", r"\int f \, d\mu", "integral[mu in range_of_mu](f(mu))"),
        ("", r"\mathbb{E}_{S \sim D}[\hat h]", "E[S ~ law_of_S](h_hat(S))"),
        (
            "",
            r"\frac{\partial}{\partial b_j} \sum_{k=1}^n b_k",
            "deriv(fun b_var in Real: sum[k in 1..n]((if k = j then b_var else b(k))), b(j))",
        ),
    ],
)
def test_a_symbol_that_hides_the_variable_depends_on_it(prose: str, tex: str, expected: str) -> None:
    assert left_sides(tex, prose)[0] == expected


def test_means_under_different_laws_stay_apart() -> None:
    left, right = readings(r"\mathbb{E}_P[X] = \mathbb{E}_Q[X]")[0].texts[0].split(" = ")
    assert left != right


def test_densities_of_different_variables_stay_apart() -> None:
    assert left_sides(r"\int_0^1 p(x) dx - \int_0^1 p(y) dy") == [
        "integral[x in (0, 1)](p_x(x)) - integral[y in (0, 1)](p_y(y))"
    ]


def test_what_is_not_understood_is_a_value_only_if_both_sides_have_it() -> None:
    part = r"\begin{pmatrix} 1 & \cdots \\ \vdots & k \end{pmatrix}"
    assert readings(f"A {part} = {part} A")[0].texts == ("A * part = part * A",)
    with pytest.raises(Unread, match="pmatrix"):
        readings(f"A = {part}")


@pytest.mark.parametrize(
    ("tex", "message"),
    [
        (r"a \pm b", r"`\\pm b` was not understood"),
        ("O(n)", "asymptotic notation"),
        (r"\int f(x)", "has no differential"),
        (r"1 + 3 + \dots + n", "pattern behind the dots"),
        (r"\infty - 1", "infinity is used as a number"),
        (r"\log \begin{pmatrix} 1 \\ 2 \end{pmatrix}", "do not fit together"),
        ("(" * 40 + "x" + ")" * 40, "nested more than"),
        ("x + " * 3000 + "x", "longer than"),
        ("x + " * 300 + "x", "too large"),
        ("x / " * 2000 + "x", "too large"),
        ("x" + " !" * 3000, "too large"),
        (r"\log " * 1500 + "x", "too large"),
        (r"\sum_i " * 1000 + "x", "too large"),
        (r"\tanh(" * 25 + "x" + ")" * 25, "too large"),
        ("[x + " * 25 + "x" + "]_0^1" * 25, "too large"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}" * 60, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unread_link_names_the_part(tex: str, message: str) -> None:
    with pytest.raises(Unread, match=message):
        left_sides(tex)


@pytest.mark.parametrize(
    ("prose", "formula", "message"),
    [
        ("Let $u$ and $v$ be vectors.", r"u \times v = v \times u", "cannot be multiplied"),
        (r"Let $z \in \mathbb{C}$.", "|z|^2 = z^2", "is complex"),
        ("", r"\mathbb{E}_{s \sim D}[s - \mathbb{E}[s]] = 0", "does not say what it averages"),
    ],
)
def test_no_reading_is_better_than_one_that_the_author_cannot_mean(prose: str, formula: str, message: str) -> None:
    with pytest.raises(Unread, match=message):
        readings(formula, prose)


def test_parts_that_are_tried_twice_do_not_take_exponential_time() -> None:
    assert left_sides(r"\Pr(" * 25 + "x" + ")" * 25)[0].startswith("Pr_")


def test_spans_point_into_their_own_side() -> None:
    notation, link = last_link(r"a = \frac{1}{2} (x_i + y)^3 - \hat{z}")
    written = {link.right.text[slice(*node.span)] for node in notation.readings(link)[0].args[1].walk()}
    assert {r"\frac{1}{2}", "(x_i + y)^3", "x_i + y", "x_i", "3", r"- \hat{z}", r"\hat{z}"} <= written


def test_a_claim_is_read_with_the_symbols_of_its_link() -> None:
    notation, link = last_link("q^2 = q")
    assert statement([notation.claim(r"0 < q \le 1", link)]).texts == ("0 < q and q <= 1",)


def test_substitution_does_not_capture() -> None:
    notation, link = last_link(r"\sum_{i=1}^3 i c = 1")
    total = notation.readings(link)[0].args[0]
    changed = substitute(total, {"c": Node("symbol", name="i")})
    assert statement([changed]).texts == ("sum[i' in 1..3](i' * i)",)


PIECES = r"""x y A n i e 1 0 2 + - / ^ _ ' ! | \| , { } ( ) [ ] = < \frac \sqrt \sum_{i=1}^n \prod_i \int \int_0^1 dx
\frac{d}{dx} \nabla \log \hat \mathbb{E} \Pr \max \lim_{n\to\infty} \dots \infty ^T ^{-1} _i \left. \right| \mathrm
\text{if} \langle \rangle \in \cdot f( \begin{cases} \end{cases} \begin{matrix} \end{matrix} & \\ \choose {}"""


def test_any_tex_is_read_or_unread() -> None:
    dice, read = random.Random(1), 0
    for _ in range(1500):
        tex = " ".join(dice.choices(PIECES.split(), k=dice.randint(1, 6)))
        document = read_text(f"A matrix ${tex}$.\n\n$$\ny = {tex}\n$$\n", "note.md")
        notation = Notation(document)
        for link in document.links:
            with suppress(Unread):
                read += len(statement(notation.readings(link)).texts)
    assert read > 50
