"""The library's definitions for Montañez et al., evaluated exactly on cases that were computed independently."""

import pytest

from verifier.elaboration.loader import Loader
from verifier.small_cases.evaluation.budget import Budget
from verifier.small_cases.search.instances import STEPS, read_instance

LOADER = Loader()

# On three points, resource 1 gives (3/4, 1/4, 0), resource 2 gives (1/4, 1/4, 1/2) and resource 3 gives (0, 0, 1).
VECTORS = """if f = 1 then weighted[w in 1..2](if w = 1 then 3 / 4 else 1 / 4)
    else if f = 2 then weighted[w in 1..3](if w = 3 then 1 / 2 else 1 / 4) else uniform({3})"""
D = "D = weighted[f in 1..2]((3 - f) / 3)"
UNBIASED = "D = weighted[f in 1..2](if f = 1 then 1 / 6 else 5 / 6)"


def one_query(vectors: str) -> str:
    """An algorithm on three points that makes one query, drawn from `vectors`, an expression in the resource f."""
    return f"Omega = 1..3, R = 1..3, History = 1..1, nu = fun f in R: uniform({{(seq[i in 1..1]({vectors}), 1)}})"


THREE_POINTS = one_query(VECTORS)


def holds(header: str, instance: str, claim: str) -> bool | None:
    text = f"import futility lemma case_study {header} instance {instance} shows {claim}"
    (item,) = LOADER.load_text(text).items
    case = read_instance(item, item.instances[0])
    assert case is not None
    return case.world(Budget(STEPS), thorough=True).truth(item.shows.term, STEPS)


def assert_values(header: str, instance: str, values: dict[str, str]) -> None:
    for expression, value in values.items():
        assert holds(header, instance, f"{expression} = {value}") is True, expression
        assert holds(header, instance, f"{expression} = {value} + 1 / 1000") is False, expression


@pytest.mark.parametrize(("w", "weighted", "plain"), [(1, "7/12", "1/2"), (2, "1/4", "1/4"), (3, "1/6", "1/4")])
def test_mean_vectors(w: int, weighted: str, plain: str) -> None:
    assert_values(
        "within target_divergence given B: Set(R), w: Omega",
        f"{THREE_POINTS}, {D}, t = {{1}}, B = 1..2, w = {w}",
        {"Pmean(D, w)": weighted, "Pmean(uniform(B), w)": plain, "square": "31/72"},
    )


@pytest.mark.parametrize(
    ("target", "first", "second", "bias", "set_bias"),
    [
        ("{1}", "3/4", "1/4", "1/4", "1/6"),
        ("{2}", "1/4", "1/4", "-1/12", "-1/12"),
        ("{3}", "0", "1/2", "-1/6", "-1/12"),
        ("{1, 2}", "1", "1/2", "1/6", "1/12"),
        ("{1, 3}", "3/4", "3/4", "1/12", "1/12"),
        ("{2, 3}", "1/4", "3/4", "-1/4", "-1/6"),
    ],
)
def test_success_and_bias(target: str, first: str, second: str, bias: str, set_bias: str) -> None:
    assert_values(
        "within resource_set given D: Dist(R), t: Set(Omega), f, g: R",
        f"{THREE_POINTS}, B = 1..2, {D}, t = {target}, f = 1, g = 2",
        {"q(t, f)": first, "mass(t, f)": first, "q(t, g)": second, "Bias(D, t)": bias, "SetBias(t)": set_bias},
    )


@pytest.mark.parametrize(
    ("target", "q_min", "chance", "chance_bound", "share", "share_bound"),
    [
        ("{1}", "1/2", "2/3", "7/6", "1/2", "1"),
        ("{2}", "1/2", "0", "1/2", "0", "1/2"),
        ("{3}", "1/2", "1/3", "1/3", "1/2", "1/2"),
        ("{1, 2}", "1/2", "1", "5/3", "1", "3/2"),
        ("{1, 3}", "1/2", "1", "3/2", "1", "3/2"),
        ("{2, 3}", "1/2", "1/3", "5/6", "1/2", "1"),
        ("{1}", "1/4", "1", "7/3", "1", "2"),
        ("{1}", "3/4", "2/3", "7/9", "1/2", "2/3"),
        ("{1}", "1", "0", "7/12", "0", "1/2"),
    ],
)
def test_theorems_1_and_3(
    target: str, q_min: str, chance: str, chance_bound: str, share: str, share_bound: str
) -> None:
    assert_values(
        "within favorable_resources given D: Dist(R)",
        f"{THREE_POINTS}, B = 1..2, {D}, t = {target}, q_min = {q_min}",
        {
            "Pr[f ~ D](q(t, f) >= q_min)": chance,
            "(p(t) + Bias(D, t)) / q_min": chance_bound,
            "card(favorable) / card(B)": share,
            "(p(t) + SetBias(t)) / q_min": share_bound,
        },
    )


@pytest.mark.parametrize(
    ("target", "cosine", "bound"),
    [
        ("{1}", "7 / sqrt(62)", "14 / sqrt(62)"),
        ("{2}", "3 / sqrt(62)", "6 / sqrt(62)"),
        ("{3}", "2 / sqrt(62)", "4 / sqrt(62)"),
        ("{1, 2}", "5 / sqrt(31)", "20 / sqrt(62)"),
        ("{1, 3}", "9 / (2 * sqrt(31))", "18 / sqrt(62)"),
        ("{2, 3}", "5 / (2 * sqrt(31))", "10 / sqrt(62)"),
    ],
)
def test_divergence(target: str, cosine: str, bound: str) -> None:
    header, instance = "within target_divergence", f"{THREE_POINTS}, {D}, t = {target}"
    assert_values(header, instance, {"cosine": cosine, "sqrt(card(t)) * cosine / (1/2)": bound})
    assert holds(header, instance, f"-1e-9 < cos(theta) - {cosine} < 1e-9")


@pytest.mark.parametrize("k", [1, 2])
def test_conservation(k: int) -> None:
    assert_values(
        "within resource_set given D: Dist(R)",
        f"{THREE_POINTS}, B = 1..2, {D}",
        {f"sum[t in subsets(Omega, {k})](Bias(D, t))": "0", f"sum[t in subsets(Omega, {k})](SetBias(t))": "0"},
    )


def test_bias_free_search() -> None:
    assert_values(
        "within favorable_resources given D: Dist(R)",
        f"{THREE_POINTS}, B = 1..3, {UNBIASED}, t = {{1}}, q_min = 1/2",
        {
            "Bias(D, t)": "0",
            "Pr[f ~ D](q(t, f) >= q_min)": "1/6",
            "Pr[f ~ D, (P, h) ~ nu(f), i ~ uniform(1..len(P)), x ~ P(i)](x in t)": "1/3",
            "SetBias(t)": "0",
            "card(favorable) / card(B)": "1/3",
            "p(t) / q_min": "2/3",
        },
    )


@pytest.mark.parametrize(
    ("k", "q_min", "share", "sharp", "loose"),
    [(1, "1/4", "1/3", "4/7", "4/3"), (2, "1/12", "2/3", "8/9", "8"), (2, "1/6", "1/3", "4/5", "4")],
)
def test_theorem_5(k: int, q_min: str, share: str, sharp: str, loose: str) -> None:
    assert_values(
        "within applicable_targets",
        f"{THREE_POINTS}, {D}, k = {k}, q_min = {q_min}",
        {"card(applicable) / card(tau)": share, "p_k / (p_k + q_min)": sharp, "p_k / q_min": loose},
    )


@pytest.mark.parametrize(
    ("rates", "cells"),
    [
        ("3/4 1/4", ["2/3 6/5 6", "1/2 1 3", "1/6 3/4 3/2"]),
        ("1 0", ["7/12 6/5 6", "1/2 1 3", "1/3 3/4 3/2"]),
        ("3/4 1/4 0", ["8/27 4/5 4", "1/6 2/3 2", "1/54 1/2 1"]),
        ("1 0 0", ["49/144 4/5 4", "1/4 2/3 2", "1/9 1/2 1"]),
        ("1 1 0", ["119/144 8/5 8", "3/4 4/3 4", "5/9 1 2"]),
        ("1 1/2 0", ["47/72 6/5 6", "1/2 1 3", "2/9 3/4 3/2"]),
    ],
)
def test_theorem_6(rates: str, cells: list[str]) -> None:
    """`rates` are the resources' chances of hitting {1}. A cell has the share, the sharp bound and the printed one."""
    rate = " + ".join(f"ind(f = {f}) * {each}" for f, each in enumerate(rates.split(), 1))
    algorithm = one_query(f"weighted[w in 1..2](if w = 1 then {rate} else 1 - ({rate}))")
    sides = "share", "(p(t) + SetBias(t)) / (p(t) + q_min)", "(p(t) + SetBias(t)) / q_min"
    for q_min, cell in zip(["1/12", "1/6", "1/3"], cells, strict=True):
        instance = f"{algorithm}, B = 1..{len(rates.split())}, t = {{1}}, q_min = {q_min}"
        assert_values("within biasing_distributions", instance, dict(zip(sides, cell.split(), strict=True)))


@pytest.mark.parametrize(
    ("resources", "target", "volume", "total"),
    [
        ("1..2", "{1}", "1", "1/6"),
        ("1..2", "{2}", "1", "-1/12"),
        ("1..2", "{3}", "1", "-1/12"),
        ("1..3", "{1}", "1/2", "0"),
        ("1..3", "{3}", "1/2", "1/12"),
    ],
)
def test_theorem_7_and_corollary_4(resources: str, target: str, volume: str, total: str) -> None:
    total_bias = "let total(s: Set(Omega)) = integral[d in simplex(B)](Bias(mix(d), s))"
    assert_values(
        f"within random_weights given t: Set(Omega) {total_bias}",
        f"{THREE_POINTS}, B = {resources}, t = {target}",
        {"volume[d in simplex(B)](true)": volume, "total(t)": total, "sum[s in subsets(Omega, 1)](total(s))": "0"},
    )


@pytest.mark.parametrize(("w", "rate"), [(1, "1/3"), (2, "2/3")])
def test_each_run_counts_once_whatever_its_length(w: int, rate: str) -> None:
    """A blind first query; a miss of point 1 is followed by two more of point 2. Pooled queries would give 1/4, 3/4."""
    run = "(seq[i in 1..2 * first - 1](if i = 1 then uniform(Omega) else uniform({2})), first)"
    algorithm = f"Omega = 1..2, R = 1..1, History = 1..2, nu = fun f in R: law[first ~ uniform(1..2)]({run})"
    values = {"Pbar(f, w)": rate, "q({w}, f)": rate}
    assert_values("within search_runs given f: R, w: Omega", f"{algorithm}, f = 1, w = {w}", values)
