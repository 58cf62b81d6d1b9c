"""Values as text in the language's notation, so that a witness can be pasted into an `instance`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from verifier.logic.types import BOOL, Type, is_number
from verifier.printing.wording import shown_name
from verifier.small_cases.evaluation.combinations import Combination
from verifier.small_cases.evaluation.curves import Curve, Formula
from verifier.small_cases.evaluation.numbers import Ball, Number, Unknown, bits, enclosure, is_rational
from verifier.small_cases.evaluation.probability import merged
from verifier.small_cases.evaluation.surroundings import Surroundings, Value
from verifier.small_cases.evaluation.universes import conform
from verifier.small_cases.evaluation.values import Continuous, Described, Discrete, FiniteSet, Path, Rule, Table

MAX_BITS = 240  # a larger rational is shown rounded
_LETTERS = "xyzuvw"


def show_type(type_: Type, naturals: Sequence[Path] = ()) -> str:
    if () in naturals:
        return "Nat"
    if type_.kind == "Pair":
        sides = (show_type(type_.args[side], [p[1:] for p in naturals if p[0] == side]) for side in (0, 1))
        return f"({', '.join(sides)})"
    parts = [show_type(arg) for arg in type_.args]
    if type_.kind == "Fun":
        return f"({parts[0]} -> {parts[1]})"
    return f"{type_.kind}({parts[0]})" if parts else shown_name(type_.name or type_.kind)


def show_number(x: Number) -> str:
    """Exact where that is readable, and otherwise the first digits, marked as such."""
    if isinstance(x, Combination):
        return show_sum(x.summands())
    if not is_rational(x) or bits(x) > MAX_BITS:
        return _approximately(x, 6)
    places = next((n for n in range(MAX_BITS) if 10**n % x.denominator == 0), 0) if x.denominator % 10 == 0 else 0
    if places < 2:
        return str(x)
    whole, rest = divmod(abs(int(x.numerator)) * 10**places // int(x.denominator), 10**places)
    return f"{'-' if x < 0 else ''}{whole}.{rest:0{places}}"


def _approximately(x: Number, digits: int) -> str:
    if not is_rational(x) and not isinstance(x, Ball):
        raise Unknown
    bounds = enclosure(x)
    sure = digits if is_rational(x) else max(bounds.rel_accuracy_bits() * 3 // 10, 1)  # a series may be known roughly
    return "≈" + bounds.mid().str(min(digits, sure), radius=False)


def show_sides(a: Number, b: Number) -> tuple[str, str]:
    """Irrational numbers are shown with enough digits to tell the two apart."""
    digits = next((n for n in range(6, 400, 3) if _approximately(a, n) != _approximately(b, n)), 6)
    left, right = (
        show_number(x) if is_rational(x) and bits(x) <= MAX_BITS else _approximately(x, digits) for x in (a, b)
    )
    return left, right


def show(world: Surroundings, value: Value, type_: Type, depth: int = 0) -> str:
    """Raises Unknown for a value that has no finite description."""
    if type_.kind == "Var":
        whole = world.universe(type_)
        return show(world, value, whole.element, depth) if isinstance(whole, Described) else _show_member(value)
    if type_ is BOOL or is_number(type_):
        return _show_member(value)
    if type_.kind == "Pair":
        return f"({show(world, value[0], type_.args[0], depth)}, {show(world, value[1], type_.args[1], depth)})"
    name, inner = _LETTERS[depth % len(_LETTERS)], type_.args[-1]
    if type_.kind == "Seq":
        entries = [(str(i), show(world, entry, inner, depth + 1)) for i, entry in enumerate(value, 1)]
        filler = entries[-1][1] if entries else show(world, world.default(inner), inner, depth + 1)
        return f"seq[{name} in 1..{len(value)}]({_by_cases(name, entries, filler)})"
    if type_.kind == "Set":
        return _show_set(world, value, inner, depth)
    if type_.kind == "Dist":
        return _show_distribution(world, value, inner, depth)
    return _show_function(world, value, type_, depth)


def _show_member(value: Value) -> str:
    """A member of a carrier may be of any type, which is not recorded."""
    if type(value) is bool:
        return str(value).lower()
    if isinstance(value, tuple):
        return f"({', '.join(map(_show_member, value))})"
    return f"{{{', '.join(map(_show_member, value.members))}}}" if isinstance(value, FiniteSet) else show_number(value)


def _show_set(world: Surroundings, value: Value, element: Type, depth: int) -> str:
    name = _LETTERS[depth % len(_LETTERS)]
    if isinstance(value, Described):
        whole = show_type(value.element)
        if value.start is not None:
            return f"{{{name} in {whole} | {name} >= {show_number(value.start)}}}"
        if value.excluded is not None and value.excluded.members:
            return f"{whole} \\ {_show_set(world, value.excluded, element, depth)}"
        if value.excluded is not None or value.test is None:
            return whole
    members = world.members(value)
    members = sorted(members) if all(map(is_rational, members)) else members
    run = len(members) > 4 and all(type(x) is int for x in members) and all(a + 1 == b for a, b in pairwise(members))
    return (
        f"{members[0]}..{members[-1]}" if run else f"{{{', '.join(show(world, x, element, depth) for x in members)}}}"
    )


def _show_distribution(world: Surroundings, value: Value, element: Type, depth: int) -> str:
    if isinstance(value, Continuous) and value.name:
        return value.name.notation.format(*map(show_number, value.name.parameters))
    if not isinstance(value, Discrete):
        raise Unknown
    weights: dict[str, Number] = {}
    points = {}
    for point, weight in merged(value.atoms).atoms:
        text = show(world, point, element, depth + 1)
        points[text], weights[text] = point, weight + weights.get(text, 0)
    support = _show_set(world, FiniteSet(points.values()), element, depth + 1)
    cases = [(text, show_number(weight)) for text, weight in weights.items()]
    if all(weight == cases[0][1] for _, weight in cases):
        return f"uniform({support})"
    name = _LETTERS[depth % len(_LETTERS)]
    return f"weighted[{name} in {support}]({_by_cases(name, cases, _commonest(cases))})"


def _show_function(world: Surroundings, value: Value, type_: Type, depth: int) -> str:
    name, (domain, result) = _LETTERS[depth % len(_LETTERS)], type_.args
    if isinstance(value, Curve):
        return _show_curve(value, "Nat" if value.natural else show_type(domain))
    if isinstance(value, Formula):
        return value.text
    table = conform(world, value, type_) if isinstance(value, Rule) else value
    if not isinstance(table, Table):
        raise Unknown
    cases = [
        (show(world, key, domain, depth + 1), show(world, table.at(world, key), result, depth + 1))
        for key in table.keys
    ]
    whole = world.universe(domain)
    complete = isinstance(whole, FiniteSet) and len(whole.members) == len(cases)
    otherwise = _commonest(cases) if complete else show(world, table.otherwise, result, depth + 1)
    return f"fun {name} in {show_type(domain, table.naturals)}: {_by_cases(name, cases, otherwise)}"


def _show_curve(curve: Curve, domain: str) -> str:
    body = show_sum(curve.terms)
    if not curve.of_analysis:
        return f"fun x in {domain}: {body}"
    if body == curve.terms[0][1] and body.startswith("(") and body.endswith(")"):
        body = body[1:-1]
    text = f"fun x in {domain}: {body}"
    return re.sub(r"\bx\b", "n", text) if domain == "Nat" else text


def show_sum(terms: Sequence[tuple[Number, str]]) -> str:
    text = ""
    for coefficient, factor in terms:
        if not is_rational(coefficient):
            text += " + " + " * ".join([f"({show_number(coefficient)})", *filter(None, [factor])])
        elif coefficient != 0:
            size = [] if abs(coefficient) == 1 and factor else [show_number(abs(coefficient))]
            text += (" - " if coefficient < 0 else " + ") + " * ".join([*size, *filter(None, [factor])])
    return (text[3:] if text.startswith(" + ") else "-" + text[3:]) if text else "0"


def _commonest(cases: Sequence[tuple[str, str]]) -> str:
    results = [result for _, result in cases]
    return max(reversed(dict.fromkeys(results)), key=results.count)


def _by_cases(name: str, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
    keys: dict[str, list[str]] = {}
    for key, result in cases:
        if result != otherwise:
            keys.setdefault(result, []).append(_enclosed(key))
    text = ""
    for result, group in keys.items():
        test = f"{name} = {group[0]}" if len(group) == 1 else f"{name} in {{{', '.join(group)}}}"
        if (result, otherwise) == ("true", "false"):
            return test
        if (result, otherwise) == ("false", "true"):
            return test.replace(" = ", " != ", 1) if len(group) == 1 else test.replace(" in ", " not in ", 1)
        text += f"if {test} then {_enclosed(result)} else "
    return text + otherwise


def _enclosed(text: str) -> str:
    return f"({text})" if text.startswith("fun ") else text
