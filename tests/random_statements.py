"""Seeded random statements, each with its meaning at one point, worked out in plain Python.

Every form is written twice: in the proof language, and as a Python expression that raises where it has no meaning.
That second reading shares nothing with the checker.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from verifier.elaboration.loader import Loader
from verifier.logic.items import Formula, Have, Item

HEADER = """
  given x, y: Real, i, k: Int, n: Nat, P: Bool, A: Set(Int), D: Dist(Int), L: Seq(Real), f: Real -> Real, g: Nat -> Real
  let recip(i: Real) = x / i
  let before(k: Nat) = k - 1
  let total(x: Set(Int)) = sum[k in x](k * i)
  let ratio = y / (k + 1)
"""
POINT = {
    "x": "0.5",
    "y": "0",
    "i": "-1",
    "k": "2",
    "n": "3",
    "P": "true",
    "A": "{-1, 0, 2}",
    "D": "weighted[j in 0..2](j / 3)",
    "L": "seq[j in 1..2](j / 4)",
    "f": "fun t in Real: 2 * t - 1",
    "g": "fun m in Nat: 1 / (m + 1)",
}
INSTANCE = "instance " + ", ".join(f"{name} = {value}" for name, value in POINT.items())

# $I is an integer, $R a real, $B a statement, $S a set of integers, $T one of pairs, and $D a distribution.
# On the right, {0}, {1} and {2} are those parts in order. A form with no parts is a leaf.
FORMS = """
I  i                               ; i
I  k                               ; k
I  n                               ; n
I  0                               ; 0
I  1                               ; 1
I  2                               ; 2
I  $I + $I                         ; {0} + {1}
I  $I - $I                         ; {0} - {1}
I  $I * $I                         ; {0} * {1}
I  -$I                             ; -{0}
I  $I^2                            ; {0} ** 2
I  $I^abs($I)                      ; power({0}, abs({1}))
I  floor($R)                       ; math.floor({0})
I  ceil($R)                        ; math.ceil({0})
I  ind($B)                         ; int({0})
I  card($S)                        ; len({0})
I  min($I, $I)                     ; min({0}, {1})
I  max($I, $I)                     ; max({0}, {1})
I  factorial($I)                   ; math.factorial(small({0}))
I  binomial($I, $I)                ; binomial({0}, {1})
I  sum[i in $S]($I)                ; sum(each(lambda i: {1}, {0}))
I  prod[k in $S]($I)               ; math.prod(each(lambda k: {1}, {0}))
I  max[k in $S]($I)                ; max(each(lambda k: {1}, {0}))
I  if $B then $I else $I           ; {1} if {0} else {2}
I  before($I)                      ; natural({0}) - 1
I  total($S)                       ; -sum({0})
I  (fun n in Nat: n + i)($I)       ; natural({0}) + i
I  fst(($I, $R))                   ; ({0}, {1})[0]
R  x                               ; x
R  y                               ; y
R  1.5                             ; Fraction(3, 2)
R  ratio                           ; 0
R  $I                              ; {0}
R  $R + $R                         ; {0} + {1}
R  $R - $I                         ; {0} - {1}
R  $R * $R                         ; {0} * {1}
R  $R / $R                         ; Fraction({0}) / {1}
R  $R^$I                           ; power({0}, {1})
R  abs($R)                         ; abs({0})
R  sqrt($R)^2                      ; natural({0})
R  f($R)                           ; 2 * {0} - 1
R  g($I)                           ; Fraction(1, natural({0}) + 1)
R  recip($R)                       ; Fraction(1, 2) / {0}
R  if $B then $R else $I           ; {1} if {0} else {2}
R  sum[x in $S]($R)                ; sum(each(lambda x: {1}, {0}))
R  sum[i in $S, k in $S]($R)       ; sum(each(lambda i: sum(each(lambda k: {2}, {1})), {0}))
R  sum[k in $S | $B]($R)           ; sum(each(lambda k: {2} if {1} else 0, {0}))
R  min[i in $S]($R)                ; min(each(lambda i: {1}, {0}))
R  L($I)                           ; entry([Fraction(1, 4), Fraction(1, 2)], {0})
R  seq[k in 1..$I]($R)($I)         ; entry(each(lambda k: {1}, range(1, small({0}) + 1)), {2})
R  E[i ~ $D]($R)                   ; mean(lambda i: {1}, {0})
R  E[i ~ $D, k ~ $D]($R)           ; mean(lambda i: mean(lambda k: {2}, {1}), {0})
R  E[k ~ $D]($R | $B)              ; mean(lambda k: {1} if {2} else 0, {0}) / mean(lambda k: {2}, {0})
R  Pr[k ~ $D]($B)                  ; mean(lambda k: {1}, {0})
R  Var[i ~ $D]($R)                 ; mean(lambda i: {1} ** 2, {0}) - mean(lambda i: {1}, {0}) ** 2
R  sum[i, k in $S, i < k]($R)      ; sum(each(lambda t: (lambda i, k: {1})(*t), pairs({0}, lt)))
R  sum[i in $S, i != 0]($R)        ; sum(each(lambda i: {1}, {0} - {{0}}))
R  sum[i in $S | $B, k in 0..i]($R); sum(each(lambda i: sum(each(lambda k: {2}, span(0, i))) if {1} else 0, {0}))
R  min[i, k in $S | i < k]($R)     ; min(each(lambda t: (lambda i, k: {1})(*t), pairs({0}, lt)))
R  max[k in $S, i in 1..k]($R)     ; max(each(lambda t: (lambda k, i: {1})(*t), below({0})))
R  sup[i, k in $S, i > k]($I)      ; max(each(lambda t: (lambda i, k: {1})(*t), pairs({0}, gt)))
R  inf[k in $S]($I)                ; min(each(lambda k: {1}, {0}))
R  norm[i in $S]($R)^2             ; sum(each(lambda i: {1} ** 2, {0}))
R  inner[k in $S]($R, $I)          ; sum(each(lambda k: {1} * {2}, {0}))
R  sum[(k, i) in $T]($R)           ; sum(each(lambda t: (lambda k, i: {1})(*t), {0}))
R  sum[A subset 0..1]($R)          ; sum(each(lambda A: {0}, [set(), {{0}}, {{1}}, {{0, 1}}]))
R  E[(i, k) ~ uniform($T)]($R)     ; Fraction(sum(each(lambda t: (lambda i, k: {1})(*t), {0}))) / len({0})
R  (fun k in Int, i in Int: k - 2 * i)($I, $I) ; {0} - 2 * {1}
T  image[i in A, k in 0..1]((i, k)); {{(a, b) for a in A for b in (0, 1)}}
T  image[i, k in $S, i <= k]((k, i)) ; {{(b, a) for a, b in pairs({0}, le)}}
T  {(i, k) in $T | $B}             ; set(filter(lambda t: (lambda i, k: {1})(*t), {0}))
B  forall i, k in $S, i < k: $B    ; all(each(lambda t: (lambda i, k: {1})(*t), pairs({0}, lt)))
B  exists k in $S, k > 0, k < 2: $B; any(each(lambda k: {1}, {0} & {{1}}))
B  exists i in $S | $B: $B         ; any(each(lambda i: {1} and {2}, {0}))
B  forall (k, i) in $T: $B         ; all(each(lambda t: (lambda k, i: {1})(*t), {0}))
B  exists n in Int, n > i: 2 * n = 1 ; False
B  exists x > i: x < k             ; i < k
B  forall x >= k, x <= i: x > 1    ; k > i or k > 1
S  argmin[i in $S]($I)             ; best(each(lambda i: ({1}, i), {0}), min)
S  argmax[k in $S, k >= 0]($I)     ; best(each(lambda k: ({1}, k), {0} - set(range(-999, 0))), max)
B  P                               ; True
B  i < k                           ; i < k
B  x = y                           ; x == y
B  $R < $R                         ; {0} < {1}
B  $R <= $R                        ; {0} <= {1}
B  $R >= $I                        ; {0} >= {1}
B  $I = $I                         ; {0} == {1}
B  $R != $I                        ; {0} != {1}
B  $I < $R <= $I                   ; ({0} < {1}) & ({1} <= {2})
B  $R in $S                        ; {0} in {1}
B  $R in Nat                       ; {0} == abs(math.floor({0}))
B  $S subset $S                    ; {0} <= {1}
B  $S = $S                         ; {0} == {1}
B  not $B                          ; not {0}
B  $B and $B                       ; {0} and {1}
B  $B or $B                        ; {0} or {1}
B  $B implies $B                   ; not {0} or {1}
B  $B iff $B                       ; {0} == {1}
B  forall i in $S: $B              ; all(each(lambda i: {1}, {0}))
B  exists k in $S: $B              ; any(each(lambda k: {1}, {0}))
S  A                               ; A
S  0..k                            ; span(0, k)
S  i..1                            ; span(i, 1)
S  $I..$I                          ; span({0}, {1})
S  {$I, $I}                        ; {{ {0}, {1} }}
S  $S union $S                     ; {0} | {1}
S  $S inter $S                     ; {0} & {1}
S  $S \\ $S                        ; {0} - {1}
S  {i in $S | $B}                  ; set(filter(lambda i: {1}, {0}))
S  image[k in $S]($I)              ; set(each(lambda k: {1}, {0}))
D  D                               ; weighted([(j, Fraction(j, 3)) for j in range(3)])
D  uniform($S)                     ; weighted([(j, Fraction(1, len({0}))) for j in {0}])
D  bernoulli($R)                   ; weighted([(1, {0}), (0, 1 - {0})])
D  weighted[k in $S]($R)           ; weighted(each(lambda k: (k, {1}), {0}))
D  law[i ~ $D]($I)                 ; each(lambda pair: ((lambda i: {1})(pair[0]), pair[1]), {0})
"""
_ROWS = [(line[0], *(half.strip() for half in line[1:].split(";"))) for line in FORMS.strip().splitlines()]


def _need(holds: bool, value: Any) -> Any:
    if not holds:
        raise ValueError("no meaning")
    return value


def _small(value: int) -> int:
    if abs(value) > 9:
        raise OverflowError
    return value


def _each(function: Callable[[Any], Any], members: Iterable[Any]) -> list[Any]:
    return [function(member) for member in members]


def _weighted(pairs: list[tuple[int, Fraction]]) -> list[tuple[int, Fraction]]:
    weights = [weight for _, weight in pairs]
    return _need(sum(weights) == 1 and min(weights) >= 0, [pair for pair in pairs if pair[1]])


_NAMES = {
    **{"x": Fraction(1, 2), "y": 0, "i": -1, "k": 2, "n": 3, "A": {-1, 0, 2}},
    **{"lt": operator.lt, "le": operator.le, "gt": operator.gt},
    "pairs": lambda members, keep: [(a, b) for a in members for b in members if keep(a, b)],
    "below": lambda members: [(a, b) for a in members for b in range(1, _small(a) + 1)],
    "best": lambda scored, pick: {x for score, x in scored if score == pick(scored)[0]},
    **{"math": math, "Fraction": Fraction, "each": _each, "small": _small, "weighted": _weighted},
    "natural": lambda value: _need(value >= 0, value),
    "power": lambda base, exponent: Fraction(base) ** _small(exponent) if exponent < 0 else base ** _small(exponent),
    "binomial": lambda top, bottom: math.comb(_small(top), bottom if bottom >= 0 else 10),
    "span": lambda low, high: set(range(_small(low), _small(high) + 1)),
    "entry": lambda entries, index: _need(1 <= index <= len(entries), entries)[index - 1],
    "mean": lambda function, pairs: sum(Fraction(weight) * function(value) for value, weight in pairs),
}


class Sample(NamedTuple):
    text: str
    value: Any  # at POINT; None if it has no meaning there


def _written(kind: str, depth: int, random: Random) -> tuple[str, str]:
    rows = [row for row in _ROWS if row[0] == kind]
    _, text, python = random.choice([row for row in rows if "$" not in row[1]] if depth == 0 else rows)
    parts = [_written(hole, depth - 1, random) for hole in re.findall(r"\$(\w)", text)]
    texts = (f"({part})" for part, _ in parts)
    return re.sub(r"\$\w", lambda _: next(texts), text), python.format(*(f"({part})" for _, part in parts))


def samples(kind: str, depth: int, count: int, seed: int) -> list[Sample]:
    random, found = Random(seed), dict[str, Sample]()
    while len(found) < count:
        text, python = _written(kind, depth, random)
        try:
            found[text] = Sample(text, eval(python, dict(_NAMES)))
        except OverflowError:
            continue
        except (ValueError, ZeroDivisionError):
            found[text] = Sample(text, None)
    return list(found.values())


def instance_values(texts: Iterable[str]) -> Item:
    """An item whose instance sets `q0`, `q1`, ... to the numbers, which may mention the values before them."""
    values = {f"q{index}": text for index, text in enumerate(texts)}
    lets = [line.replace("let", "define", 1) for line in HEADER.splitlines() if "let before" in line]
    given = HEADER.partition("let")[0] + f", {', '.join(values)}: Real"
    assigned = "".join(f", {name} = {text}" for name, text in values.items())
    text = f"{' '.join(lets)} lemma sample {given} {INSTANCE}{assigned} shows true"
    return Loader(Path(__file__).parent / "no library").load_text(text).items[0]


def formulas(statements: Iterable[str]) -> tuple[Item, list[Formula]]:
    """An item whose instance is POINT, and the statements as formulas about its givens."""
    text = f"lemma sample {HEADER} {' '.join(f'have {each}' for each in statements)} {INSTANCE} shows true"
    item = Loader(Path(__file__).parent / "no library").load_text(text).items[0]
    return item, [entry.formula for entry in item.header if isinstance(entry, Have)]
