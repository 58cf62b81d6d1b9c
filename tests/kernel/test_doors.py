"""What may pass through the doors to z3, sympy and Arb."""

from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import mpmath
import pytest

from verifier.elaboration.loader import Loader
from verifier.kernel import smtlib, z3_library
from verifier.kernel.number_door import enclose
from verifier.kernel.rules import Refused, Theorem, assume
from verifier.kernel.smtlib import MODES
from verifier.kernel.sympy_door import derivative, identity
from verifier.kernel.z3_door import Solver
from verifier.logic.forms import FALSE, ONE, ZERO, apply, conjunction, disjunction, equal, negation
from verifier.logic.items import Have
from verifier.logic.terms import Term, abstract, make, number, variable
from verifier.logic.types import BOOL, INT, REAL, IllFormed, function, type_variable

HEADER = """lemma t given S, T: Type, x, y, z: Real, m, n: Int, P, Q: Bool, a, b: S, A, B: Set(Real), K: Set(Int)
  given f, g: Real -> Real, h: Int -> Int, w: Int -> Real, D: Dist(Real), L: Seq(Int)"""
x, c, f = variable("x", REAL), variable("c", REAL), variable("f", function(REAL, REAL))
LOOSE = abstract(x, make("exp", x)).args[0]


def terms(*statements: str) -> list[Term]:
    text = f"{HEADER} {' '.join(f'have {each}' for each in statements)} shows true"
    header = Loader(Path(__file__).parent / "no library").load_text(text).items[0].header
    return [entry.formula.term for entry in header if isinstance(entry, Have)]


def passes(goal: Term, *facts: Term) -> bool:
    ways = [*((mode, False) for mode in MODES), ("linear", True)]
    answers = (Solver().solve(list(map(assume, facts)), goal, mode, 50_000, (), how) for mode, how in ways)
    return any(isinstance(each, Theorem) for each in answers)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("m < n implies m + 1 <= n", "x < n implies x + 1 <= n"),
        ("2 * m != 1", "2 * (m / 2) != 1"),
        ("m * n <= 0 or m * n >= 1", "m * x <= 0 or m * x >= 1"),
        ("h(n) <= 0 or h(n) >= 1", "w(n) <= 0 or w(n) >= 1"),
        ("sum[k in K](k) != 0.5", "sum[k in K](k / 2) != 0.5"),
        ("2 * floor(2^n) != 1", "2 * 2^n != 1"),
        ("x = y implies 1 / x = 1 / y", "x * (1 / x) = 1"),
        ("x^0 = 1", "0^x = 0"),
        ("x^2 >= 0", "x^(2 * n) > 0"),
        ("x^17 = x^17", "x^17 = x^16"),
        ("ind(P)^3 * ind(P) = ind(P)", "ind(P) * ind(Q) = ind(P)"),
        ("(if P then 2 else 0)^2 = 4 * ind(P)", "(if P then 2 else 0)^2 = 2 * ind(P)"),
        ("a = b implies {a} = {b}", "a = b"),
        ("finite(S) implies finite(S)", "finite(S) implies finite(T)"),
        ("finite(Int) implies finite(Int)", "finite(Bool) implies finite(Int)"),
        ("x = y implies (fun t in Real: t + x) = (fun t in Real: t + y)", "(fun t in Real: t + x) = f"),
        ("f = g implies sum[t in A](f(t)^2) = sum[t in A](g(t)^2)", "f(x) = g(x) implies deriv(f, x) = deriv(g, x)"),
        ("A = B implies card(A) = card(B)", "sum[t in A](t) = sum[t in B](t)"),
        ("sum[s in A, t in A](s) = sum[t in A, s in A](t)", "sum[s in A, t in B](s) = sum[s in A, t in B](t)"),
        (
            "(forall k in K: k > x) iff forall j in K: x < j",
            "(forall k in Int: k != 0.5) iff forall t in Real: t != 0.5",
        ),
        (
            "(fun k in Int: k != 0.5) = (fun k in Int: P) implies (fun j in Int: j != 0.5) = (fun j in Int: P)",
            "(fun k in Int: k != 0.5) = (fun k in Int: P) implies (fun t in Real: t != 0.5) = (fun t in Real: P)",
        ),
        (
            "(if P then (x + y + z)^4 else 0)^2 >= 0",
            "(if P then (x + y + z)^4 else 2)^2 = (if P then (x + y + z)^4 else 2)",
        ),
        ("x in K implies x = floor(x)", "floor(x) in K implies x in K"),
        ("K = A implies uniform(K) = uniform(A)", "E[t ~ D](t) = E[t ~ D](floor(t))"),
        ("x + 10^5000 > x + 1 / 10^5000", "x + 1 / 10^5000 <= x"),
    ],
)
def test_z3_tells_the_true_from_the_false(true: str, false: str) -> None:
    assert [passes(term) for term in terms(true, false)] == [True, False]


def test_a_product_too_large_to_multiply_out_keeps_its_value() -> None:
    point, *claims = terms(
        "x = 1 and y = 1 and z = -1 and P",
        "((x + y + z + ind(P))^8)^2 * (x - z)^3 = 2^19",
        "((x + y + z + ind(P))^8)^2 * (x - z)^3 != 2^19",
        "((x * y)^16)^16 * ind(P) = 1",
        "((x * y)^16)^16 * ind(P) != 1",
    )
    assert [passes(claim, point) for claim in claims] == [True, False, True, False]


@pytest.mark.parametrize("mode", MODES)
def test_z3_keeps_every_fact_that_it_needs(mode: str) -> None:
    *spare, first, second, goal = terms(*(f"z != {k}" for k in range(11)), "x < y", "y < 0", "x < 0")
    theorem = Solver().solve([assume(each) for each in (*spare, first, second, second)], goal, mode, 50_000)
    assert isinstance(theorem, Theorem)
    assert theorem.hypotheses == {first, second, *(spare if mode == "algebraic" else [])}


@pytest.mark.parametrize("mode", MODES)
def test_z3_out_of_effort_proves_nothing(mode: str) -> None:
    (false,) = terms("x^3 + y^3 != z^3 + m * n or x * y * z <= 1")
    solver = Solver()
    assert not any(
        isinstance(solver.solve([], false, mode, effort), Theorem) for effort in (1, 10, 100, 300, 1000, 3000)
    )


@pytest.mark.parametrize("mode", MODES)
def test_no_fact_outlasts_its_query(mode: str) -> None:
    low, high, goal = terms("x < 0", "x > 0", "m < n")
    solver = Solver()
    assert isinstance(solver.solve([assume(low), assume(high)], goal, mode, 50_000), Theorem)
    assert solver.solve([assume(low)], goal, mode, 50_000, watched=[low, high, goal]) == {high, goal}
    assert solver.solve([], high, mode, 50_000) is not None
    assert not isinstance(solver.solve([assume(high)], goal, mode, 50_000), Theorem)


@pytest.mark.parametrize("seed", range(6))
def test_a_solver_that_keeps_facts_answers_as_a_new_one_does(seed: int) -> None:
    bounds = "x < y", "y < z", "z < x", "m < n", "n < m + 1"
    pool = terms("true", *bounds, "h(m) = x", "2 * x = 1", "P", "not P or x > 1")
    random, solver, facts, answers = Random(seed), Solver(), [pool[0]], set()
    for _ in range(60):
        goal, mode = random.choice([FALSE, *pool]), random.choice(["linear"] * 4 + ["nonlinear"])
        kept, new = (each.solve(list(map(assume, facts)), goal, mode, 50_000) for each in (solver, Solver()))
        assert type(kept) is type(new)
        if isinstance(kept, Theorem):
            assert kept.hypotheses <= set(facts) and passes(goal, *kept.hypotheses)
        answers.add(type(kept))
        stays = len(facts) if random.random() < 0.7 else random.randint(0, len(facts))
        facts = [*facts[:stays], *random.sample(pool, random.randint(0, 1))]
    assert len(answers) == 2


def test_only_the_new_facts_of_a_growing_problem_are_handed_over() -> None:
    facts, solver = list(map(assume, terms(*(f"x != {k}" for k in range(20))))), Solver()
    for count in range(1, 21):
        solver.solve(facts[:count], FALSE, "linear", 50_000)
    assert solver.asserted == 20


def test_a_name_that_was_defined_above_kept_facts_is_defined_again() -> None:
    true, goal = terms("true", "x < y or y <= x")
    solver = Solver()
    solver.solve([assume(true)], FALSE, "linear", 50_000)
    assert all(isinstance(solver.solve(facts, goal, "linear", 50_000), Theorem) for facts in ([assume(true)], []))


def test_a_query_that_is_cut_short_leaves_nothing_behind(monkeypatch: pytest.MonkeyPatch) -> None:
    low, high = terms("x < 0", "x > 0")
    solver, honest = Solver(), z3_library.evaluate

    def interrupted(context: object, text: str) -> str:
        answer = honest(context, text.replace("(check-sat)", "(push)"))
        if "check-sat" in text:
            raise KeyboardInterrupt
        return answer

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(z3_library, "evaluate", interrupted)
        solver.solve([assume(low), assume(high)], FALSE, "linear", 50_000)
    assert not isinstance(solver.solve([], FALSE, "linear", 50_000), Theorem)


def test_each_query_keeps_to_its_effort() -> None:
    """Seven pigeons do not fit in six holes, which takes z3 some work."""
    sits = [[variable(f"sits {pigeon} {hole}", BOOL) for hole in range(6)] for pigeon in range(7)]
    apart = [negation(conjunction(two)) for hole in zip(*sits, strict=True) for two in combinations(hole, 2)]
    facts, solver = list(map(assume, [*map(disjunction, sits), *apart])), Solver()
    assert solver.solve([], FALSE, "linear", 3000) is not None
    assert solver.solve(facts, FALSE, "linear", 3000) is None
    assert isinstance(solver.solve(facts, FALSE, "linear", 3_000_000), Theorem)


def test_a_name_is_never_read_as_smtlib() -> None:
    assert not passes(FALSE, variable("p) (assert false) (", BOOL), variable("false", BOOL))


@pytest.mark.parametrize("name", ["Int", "Real", "Bool", "Set(Int)", "A, B", ""])
def test_a_type_variable_cannot_pass_for_another_type(name: str) -> None:
    with pytest.raises(IllFormed):
        type_variable(name)


def test_a_clash_of_hashes_is_noticed(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(smtlib, "blake2b", lambda *_, **__: SimpleNamespace(hexdigest=lambda: "0"))
    monkeypatch.setattr(smtlib, "_TEXTS", {})
    with pytest.raises(Refused):
        passes(equal(variable("clash 1", REAL), variable("clash 2", REAL)))


def test_an_identity_keeps_the_denominators_that_cancel() -> None:
    claim, *conditions = terms("x / x + 0 * (1 / (1 / y)) = 1", "x != 0", "y != 0", "1 / y != 0")
    assert identity(*claim.args).claim.args == (conjunction(conditions), claim)


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(x)^2 = x",
        "exp(log(x)) = x",
        "x^0.5 * x^0.5 = x",
        "x^n * x^(-n) = 1",
        "f(x / x) = f(1)",
        "1 / (x - x) = 1 / (x - x)",
        "x + 10^(-30) = x",
        "P = P",
    ],
)
def test_is_not_an_identity_of_rational_functions(claim: str) -> None:
    with pytest.raises(Refused):
        identity(*terms(claim)[0].args)


@pytest.mark.parametrize(
    "body", ["abs(t)", "floor(t)", "if t = 0 then 1 else t", "w(floor(t))", "deriv(f, t)", "E[u ~ D](u * t)", "0^t"]
)
def test_is_not_known_to_be_smooth(body: str) -> None:
    with pytest.raises(Refused):
        derivative(*terms(f"differentiable(fun t in Real: {body}, x)")[0].args)


@pytest.mark.parametrize("body", ["t / t", "sqrt(t)^2", "exp(log(t))", "(t^2)^0.5", "t^(-1) * t", "0 * f(t)", "y^t"])
def test_a_derivative_keeps_the_conditions_that_sympy_forgets(body: str) -> None:
    claim, point = terms(f"differentiable(fun t in Real: {body}, x)", "x = 0 and y = 0 and not differentiable(f, 0)")
    assert passes(negation(derivative(*claim.args).claim.args[0]), point)


@pytest.mark.parametrize(
    ("door", "arguments"),
    [
        (identity, (LOOSE, LOOSE)),
        (derivative, (f, LOOSE)),
        (derivative, (abstract(c, abstract(x, make("add", x, c))).args[0], x)),
        (derivative, (variable("h", function(INT, REAL)), ONE)),
        (enclose, (LOOSE, 24)),
    ],
)
def test_a_door_refuses_what_is_not_a_whole_number_term(door: Any, arguments: tuple[Any, ...]) -> None:
    with pytest.raises(Refused):
        door(*arguments)


@pytest.mark.parametrize(
    "text",
    ["1 / 0", "log(0)", "log(-1)^0", "0 * sqrt(-1)", "arccos(2)", "(-8)^(1 / 3)", "0^(-1)", "factorial(-1)", "exp(x)"],
)
def test_no_interval_outside_the_domain(text: str) -> None:
    with pytest.raises(Refused):
        enclose(terms(f"{text} = 0")[0].args[0], 64)


def test_an_interval_is_not_rounded_shut() -> None:
    """mpmath.iv finds exp(t) <= 1 + t here."""
    tiny = Fraction(1, 2**40)
    low, high = (enclose(make("exp", number(tiny)), bits).claim for bits in (200, 24))
    assert low.args[0].args[0].data > 1 + tiny < high.args[1].args[1].data


_NUMERICAL: dict[str, Any] = {
    **{name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "cos")},
    "arccos": mpmath.acos,
    "pi": lambda: +mpmath.pi,
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "inv": lambda a: 1 / a,
    "pow": lambda a, b: a**b,
    "app": lambda function, a: function(a),
    "deriv": mpmath.diff,
    "differentiable": lambda *_: True,
    "true": lambda: True,
    "not": lambda a: not a,
    "le": lambda a, b: a <= b,
    "lt": lambda a, b: a + 1e-30 < b,
    "eq": lambda a, b: abs(a - b) <= 1e-20 * (1 + abs(a)),
}


def numerically(term: Term, values: dict[Term, Any]) -> Any:
    if term.op == "num":
        return mpmath.mpf(term.data.numerator) / term.data.denominator
    if term.op == "var":
        return values[term]
    if term.op == "lam":
        return lambda point: numerically(apply(term, x), {**values, x: point})
    if term.op == "and":
        return all(numerically(arg, values) for arg in term.args)
    value = _NUMERICAL[term.op](*(numerically(arg, values) for arg in term.args))
    if isinstance(value, mpmath.mpc):
        raise ArithmeticError
    if isinstance(value, mpmath.mpf) and not abs(value) < 1e9:
        raise OverflowError
    return value


def random_number(random: Random, depth: int, leaves: list[Term], operators: list[str]) -> Term:
    if depth == 0 or random.random() < 0.15:
        return random.choice([*leaves, *leaves, number(Fraction(random.randint(-4, 4), random.randint(1, 3)))])
    op = random.choice(["add", "mul", "pow"] * 2 + ["inv", "exp", "log", "sqrt", "cos", *operators])
    args = [random_number(random, depth - 1, leaves, operators) for _ in range(1 + (op in ("add", "mul", "pow")))]
    if op == "pow" and random.random() < 0.6:
        args[1] = number(Fraction(random.randint(-4, 4), random.randint(1, 3)))
    return apply(f, *args) if op == "app" else make(op, *args)


def test_random_derivatives_agree_with_difference_quotients(count: int = 150) -> None:
    random, compared = Random(0), 0
    for _ in range(count):
        body = random_number(random, 3, [x, x, c], ["app"])
        values = {x: mpmath.mpf(random.randint(-4, 4)) / 2, c: mpmath.mpf(random.randint(-2, 2)), f: mpmath.sin}
        with suppress(Refused, ArithmeticError), mpmath.workdps(50):  # a constant part may have no value
            conditions, claim = derivative(abstract(x, body), x).claim.args
            if numerically(conditions, values):
                assert numerically(claim, values), (body, values)
                compared += 1
    assert compared > count / 3


def test_random_intervals_contain_the_value(count: int = 300) -> None:
    random, compared = Random(0), 0
    for _ in range(count):
        term = random_number(random, 3, [make("pi"), ZERO, number(2)], ["arccos"])
        with suppress(Refused, OverflowError), mpmath.workdps(100):
            assert numerically(enclose(term, random.choice([2, 8, 24, 64])).claim, {}), term
            compared += 1
    assert compared > count / 3
