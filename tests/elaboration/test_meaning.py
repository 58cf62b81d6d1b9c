"""What expressions mean, and what they need in order to be defined."""

from pathlib import Path
from typing import TypeVar

import pytest

from verifier.elaboration.loader import Loader
from verifier.logic.items import Calc, Have, Induction, Item, Obtain, Use
from verifier.logic.types import INT
from verifier.printing.printer import show_term

T = TypeVar("T")
NO_LIBRARY = Path(__file__).parent / "no library"
HEADER = """
define entropy[T: Finite](p: T -> Real) = -sum[t in T | p(t) > 0](p(t) * log(p(t)))
define rest[T: Type](U: Set(T)) = T \\ U
define half = 1 / 2
theorem t
  given S: Type, F: Finite, D: Dist(S), K: S -> Dist(Real), X: S -> Real, w: F -> Real, A, B: Set(S), P, Q: Bool
  given x, y: Real, k: Int, n: Nat, g: Nat -> Real, h: Int -> Real, L: Seq(Real), N: Set(Nat)
  let recip(u: Real) = 1 / u
  let square(m: Nat) = m^2
  let logarithm = fun u in Real: log(u)
  let ratio = x / y
"""


def item(text: str) -> Item:
    return Loader(NO_LIBRARY).load_text(text).items[-1]


def step_of(found: Item, index: int, kind: type[T]) -> T:
    step = found.proof and found.proof.steps[index]
    assert isinstance(step, kind)
    return step


def meanings(*statements: str) -> list[Have]:
    found = item(HEADER + " ".join(f"have {statement}" for statement in statements) + " shows true").header
    return [entry for entry in found if isinstance(entry, Have)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("-x^2 = 2^-k * y", "-(x^2) = (2^(-k)) * y"),
        ("x^n^n = x - y - 1", "x^(n^n) = (x - y) - 1"),
        ("x / y * x = 0", "(x / y) * x = 0"),
        ("P implies Q implies P", "P implies (Q implies P)"),
        ("not P and Q or P", "((not P) and Q) or P"),
        ("not x = y", "x != y"),
        ("P and forall s in S: Q or s in A", "P and (forall s in S: (Q or s in A))"),
        ("y = if P then 1 else x + 1", "y = (if P then 1 else (x + 1))"),
        ("0 <= x < y <= 1", "0 <= x and x < y and y <= 1"),
        ("x >= y and x > 0", "y <= x and 0 < x"),
        ("k in 1..n + 1", "1 <= k and k <= n + 1"),
        ("A union B inter A \\ B = {}", "(A union (B inter A)) \\ B = {}"),
        ("0.1 + 1e-3 = x", "101 / 1000 = x"),
        ("∀ ε ∈ ℝ: ε ≥ 0 ∧ ¬(ε ≠ x·y − 2×ln(x)**2)", "forall e in Real: e >= 0 and not e != x * y - 2 * log(x)^2"),
        ("forall a, b in A: a = b", "forall a in A: forall b in A: a = b"),
        ("forall x, y in {x}: x = y", "forall a in {x}, b in {x}: a = b"),
        ("exists u > 0: u = x", "exists u in {v in Real | v > 0}: u = x"),
        ("x in [0, 1) and y in (0, 1)", "(true and 0 <= x < 1) and (true and 0 < y < 1)"),
        ("sum[i in 1..n | i != 2](i) = 0", "sum[i in {j in 1..n | j != 2}](i) = 0"),
        ("sum[i in 1..n, j in 1..i](j) = 0", "sum[i in 1..n](sum[j in 1..i](j)) = 0"),
        ("min[f in F](w(f)) = 0", "-max[f in F](-w(f)) = 0"),
        ("log2(x) = half", "log(x) / log(2) = 0.5"),
        ("Pr[s ~ D](s in A) = 0", "E[s ~ D](ind(s in A)) = 0"),
        ("Var[s ~ D](X(s)) = 0", "E[s ~ D]((X(s) - E[s ~ D](X(s)))^2) = 0"),
        ("Pr[s ~ D](s in A | s in B) = 0", "Pr[s ~ D](s in A and s in B) / Pr[s ~ D](s in B) = 0"),
        ("E[s ~ D](X(s) | s in B) = 0", "E[s ~ D](X(s) * ind(s in B)) / Pr[s ~ D](s in B) = 0"),
        ("(1, 2, x) = (1, (2, y))", "(1, (2, x)) = (1, 2, y)"),
        ("forall (a, b) in (S, Int): b = k", "forall z in S × Int: snd(z) = k"),
        ("sum[x in 1..3](ratio * x) = 0", "sum[i in 1..3](x / y * i) = 0"),
        ("h(2^n) = 2^n", "h(floor(2^n)) = 2^n"),
        ("square(n) = 0", "n^2 = 0"),
        ("rest(A) = B and rest(N) = N", "S \\ A = B and Nat \\ N = N"),
        ("entropy(w) = 0", "-sum[f in F | w(f) > 0](w(f) * log(w(f))) = 0"),
    ],
)
def test_two_ways_to_write_one_term(written: str, meant: str) -> None:
    first, second = meanings(written, meant)
    assert first.formula.term is second.formula.term


@pytest.mark.parametrize(
    ("statement", "needs"),
    [
        ("x / 2 = x^2 + x^n + 2^k + sqrt(2) + log(3) + square(3) + factorial(n)", []),
        ("x / 0 = log(0) + sqrt(-1)", ["0 ≠ 0", "0 < 0", "0 ≤ −1"]),
        ("x / x = 0 * (1 / x)", ["x ≠ 0"]),
        ("arccos(x) = sqrt(y)", ["−1 ≤ x ∧ x ≤ 1", "0 ≤ y"]),
        ("x^k = 1", ["x ≠ 0 ∨ 0 ≤ k"]),
        ("x^y = 1", ["0 < x ∨ x = 0 ∧ 0 < y"]),
        ("binomial(k, x) = 1", ["0 ≤ k", "x = floor(x)"]),
        ("P and ratio = 1", ["P ⇒ y ≠ 0"]),
        ("P or ratio = 1", ["¬P ⇒ y ≠ 0"]),
        ("P implies ratio = 1", ["P ⇒ y ≠ 0"]),
        ("ratio = 1 and P", ["y ≠ 0"]),
        ("P iff ratio = 1", ["y ≠ 0"]),
        ("0 < y < ind(P) * ratio", ["y ≠ 0"]),
        ("(if P then 1 / x else 1 / y) = 0", ["P ⇒ x ≠ 0", "¬P ⇒ y ≠ 0"]),
        ("exists s in A: recip(X(s)) = 1", ["∀s ∈ A: X(s) ≠ 0"]),
        ("{s in A | 1 / X(s) > 0} = B", ["∀s ∈ A: X(s) ≠ 0"]),
        ("fst((1, 1 / x)) = 1", ["x ≠ 0"]),
        ("square(n - 1) = g(k)", ["0 ≤ n − 1", "0 ≤ k"]),
        ("sum[s in A](1) = card(B)", ["finite(A)", "finite(B)"]),
        ("max[s in A, i in 1..k](i) = 1", ["finite(A)", "A ≠ {}", "∀s ∈ A: finite(1..k)", "∀s ∈ A: 1..k ≠ {}"]),
        ("subsets(A) = subsets(B, k)", ["finite(B)"]),
        ("L(k) = 0", ["1 ≤ k ∧ k ≤ len(L)"]),
        ("L = seq[i in 1..k](1 / i)", ["∀i ∈ 1..k: i ≠ 0"]),
        ("Pr[s ~ D](1 / X(s) > 0) = 1", ["Pr[s ~ D](X(s) ≠ 0) = 1"]),
        ("E[s ~ D](X(s)) = 1", ["integrable[s ~ D](X(s))"]),
        ("Var[s ~ D](X(s)) = 1", ["integrable[s ~ D](X(s))", "integrable[s ~ D](X(s)^2)"]),
        ("Pr[s ~ D](ratio > 0 | s in B) = 1", ["Pr[s ~ D](s ∈ B ⇒ y ≠ 0) = 1", "0 < Pr[s ~ D](s ∈ B)"]),
        ("Pr[s ~ D, b ~ bernoulli(X(s))](b = 1) = 1", ["Pr[s ~ D](0 ≤ X(s) ∧ X(s) ≤ 1) = 1"]),
        ("independent[s ~ D, i in N](i / X(s))", ["finite(N)", "∀i ∈ N: Pr[s ~ D](X(s) ≠ 0) = 1"]),
        ("D = uniform(A)", ["finite(A)", "A ≠ {}"]),
        ("D = weighted[s in A](X(s))", ["finite(A)", "∀s ∈ A: 0 ≤ X(s)", "∑[s ∈ A](X(s)) = 1"]),
        ("iid(D, k) = iid(D, n)", ["0 ≤ k"]),
        ("integral[d in simplex(A)](x) = 1", ["finite(A)", "A ≠ {}", "integrable[d ~ simplex(A)](x)"]),
        ("logarithm(2) = 1", ["∀u ∈ Real: 0 < u"]),
        ("recip = recip", ["∀u ∈ Real: u ≠ 0"]),
        ("entropy(X) = 0", ["finite(S)", "finite({t ∈ S | 0 < X(t)})", "∀t ∈ {t ∈ S | 0 < X(t)}: 0 < X(t)"]),
        *(
            (
                f"deriv({function}, x) = 1",
                [
                    "∃r ∈ Real: 0 < r ∧ (∀y ∈ Real: abs(y − x) < r ⇒ 0 < y)",
                    "differentiable(fun u ∈ Real: log(u), x)",
                ],
            )
            for function in ("logarithm", "log", "fun u in Real: log(u)")
        ),
    ],
)
def test_definedness(statement: str, needs: list[str]) -> None:
    have, *needed = meanings(statement, *needs)
    assert [condition.term for condition in have.formula.conditions] == [each.formula.term for each in needed]


def test_a_condition_points_at_the_divisor() -> None:
    (condition,) = item("theorem t given a, b: Real\nshows a / (a + b) = 1").shows.conditions
    assert (condition.span.line, condition.span.column, condition.span.end_column) == (2, 11, 18)
    assert condition.fault == "divides by a + b, which may be 0"


@pytest.mark.parametrize(
    ("declared", "constraint"),
    [
        ("Nat", "0 ≤ v"),
        ("Finite", "finite(v)"),
        ("(Real, Nat)", "0 ≤ snd(v)"),
        ("Set(Nat)", "∀x ∈ v: 0 ≤ x"),
        ("Seq(Nat)", "∀i ∈ 1..len(v): 0 ≤ v(i)"),
        ("Dist(Nat)", "Pr[x ~ v](0 ≤ x) = 1"),
        ("Bool -> Nat", "∀x ∈ Bool: 0 ≤ v(x)"),
        ("Nat -> Set(Real)", "∀x ∈ Int: ¬(0 ≤ x) ⇒ v(x) = {}"),
    ],
)
def test_what_a_declared_type_says(declared: str, constraint: str) -> None:
    found = item(f"theorem t given v: {declared} shows {constraint}")
    assert found.hypotheses == [found.shows.term]


def test_a_function_on_nat_is_zero_elsewhere() -> None:
    on_nat, on_int = meanings("g = fun m in Nat: m + x", "h = fun m in Int: if m >= 0 then m + x else 0")
    assert on_nat.formula.term.args[1] is on_int.formula.term.args[1]


def test_a_hidden_variable_is_another_variable() -> None:
    found = item("theorem t given x: Real let old = x shows true proof fix x in Real have old = x qed")
    left, right = step_of(found, 1, Have).formula.term.args
    assert left is not right


@pytest.mark.parametrize(
    ("links", "conclusion"),
    [
        ("a = b <= c < 1", "a < 1"),
        ('a >= b "why" = c', "a ≥ c"),
        ("{} subset {a} = {b}", "{} ⊆ {b}"),
        ("a < b iff b > a implies a != b", "a < b ⇒ a ≠ b"),
    ],
)
def test_a_calc_relates_its_ends(links: str, conclusion: str) -> None:
    calc = step_of(item(f"theorem t given a, b, c: Real shows true proof calc {links} qed"), 0, Calc)
    assert calc.conclusion.text == conclusion


def test_each_link_carries_the_conditions_of_its_new_side() -> None:
    calc = step_of(item("theorem t given a, b, c: Real shows true proof calc 1 / a = 1 / b <= 1 / c qed"), 0, Calc)
    needs = [[show_term(each.term) for each in link.formula.conditions] for link in calc.links]
    assert needs == [["a ≠ 0", "b ≠ 0"], ["c ≠ 0"]]


def test_a_witness_takes_its_type_from_the_goal() -> None:
    use = step_of(
        item(
            "theorem t given n: Nat shows exists A in Set(Bool), k in Int, x in Real: true proof use {}, 2^n, 2^n qed"
        ),
        0,
        Use,
    )
    assert [str(value.term.type) for value in use.values] == ["Set(Bool)", "Int", "Real"]


def test_references() -> None:
    items = (
        Loader(NO_LIBRARY)
        .load_text("""
        lemma earlier given S: Type, f: S -> Real, m: Nat, x: Real shows true
        theorem t given S: Finite, k: Int, x: Bool let f(s: S) = 1 assume named: k > 0 shows true
        proof
          obtain m in Nat where m = k by named, earlier(m = k), t, later
          induction k from 1 step have true by ih
        qed
        lemma later shows true""")
        .items
    )
    proof = items[1].proof
    assert proof and isinstance(proof.branches, Induction)
    named, earlier, itself, later = step_of(items[1], 0, Obtain).by
    assert named.fact is items[1].header[-1] and earlier.item is items[0]
    assert (set(earlier.arguments), set(earlier.namesakes)) == ({"m"}, {"S", "f"})
    assert [show_term(each.term) for each in earlier.conditions] == ["0 ≤ k"]
    assert (itself.fact, itself.item, later.fact, later.item) == (None,) * 4
    (have,) = proof.branches.step
    assert isinstance(have, Have) and have.by[0].fact is proof.branches


def test_an_instance_puts_carriers_for_types() -> None:
    (instance,) = item("""
        theorem t given S: Type, D: Dist(S), f: S -> S, A: Set(S)
        instance S = 1..3, D = uniform(S), f = fun s in S: 4 - s, A = {} shows true""").instances
    assert [show_term(carrier) for carrier in instance.carriers.values()] == ["1..3"]
    dist, function, nothing = instance.values.values()
    assert (show_term(dist), nothing.type.args[0]) == ("uniform(1..3)", INT)
    assert show_term(function) == "fun i ∈ Int: if 1 ≤ i ∧ i ≤ 3 then 4 − i else 0"
    (stays_inside,) = meanings("forall i in 1..3: (if i in 1..3 then 4 - i else 0) in 1..3")
    assert stays_inside.formula.term in [each.term for each in instance.conditions]


def test_a_setting_included_twice_is_there_once() -> None:
    found = item("""
        setting a given x: Real assume x > 0
        setting b within a let y = x
        theorem t within a within b shows y = x""")
    assert len(found.header) == 3 and found.shows.term.args[0] is found.shows.term.args[1]


def test_variables_do_not_depend_on_the_rest_of_the_file() -> None:
    text = "theorem t given S: Type, x: S shows x = x"
    assert item(text).shows.term is item(f"lemma other given y: Real shows y = y {text}").shows.term


def test_new_words_stay_free_as_names() -> None:
    assert item("theorem t given define, log2, E, pi: Real shows define = log2 + E + pi").shows.term.op == "eq"


def test_a_setting_whose_remarks_no_item_proves_gets_an_item_of_its_own() -> None:
    text = """
        setting first given x: Real have x >= x
        setting second within first have x > 1
        setting used given y: Real have y = y
        theorem t within used shows true
        setting plain given z: Real assume z > 0
    """
    items = Loader(NO_LIBRARY).load_text(text).items
    assert [each.name for each in items] == ["setting.second", "t"]
    assert [entry.formula.text for entry in items[0].header if isinstance(entry, Have)] == ["x ≥ x", "x > 1"]
