"""Definitions that authors give in words, such as the sample mean. One that is used is shown as a condition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from verifier.documents.judging.trees import ONE, parts, relation, symbols, unplaced
from verifier.documents.notation.reading import Notation
from verifier.documents.notation.tree import Node, Sort, rank, substitute
from verifier.documents.sources.reading import read_text

_BAR = re.compile(r"\\(?:bar|overline) ?(?:\{(\\?[A-Za-z]+)\}|([A-Za-z]))(?!_)")
_VARIANCE = re.compile(r"s(?:_\{?([a-z])\}?)?\^\{?2|s\^2_([a-z])")
_COVARIANCE = re.compile(r"s_\{([a-z]) ?([a-z])\}")
_SQUARED_LENGTH = re.compile(r"(?<![A-Za-z\\])([a-z])\^(?:\\mathrm\{T\}|\\top|T) ?(?:\\, ?)?([a-z])(?![A-Za-z_])")
_SAMPLE = re.compile(r"\\sum(?:\\limits)?_\{([a-z]) ?= ?1\}\^\{?([nNm])\b")
_DENSITY = re.compile(r"(N|MN|NG|W|Gam|Bet|Beta|Dir|Exp|Bin|Poiss|p|q|f_[A-Z])(_|$)")
_SIZES = ["n", "p", "k", "d", "m", "v", "q", "N"]
# By name and the number of sizes of each argument. The arguments are x, a and b, and n is the dimension.
_FORMULAS: dict[tuple[object, ...], str] = {
    ("N", 0, 0, 0): r"\frac{1}{\sqrt{2 \pi b}} \cdot \exp(-\frac{(x - a)^2}{2 b})",
    ("N", 1, 1, 2): r"\frac{1}{\sqrt{(2 \pi)^n \cdot \det(b)}} \cdot \exp(-\frac{1}{2} (x - a)^T b^{-1} \cdot (x - a))",
    ("Gam", 0, 0, 0): r"\frac{b^a}{\Gamma(a)} \cdot x^{a - 1} \cdot \exp(-b x)",
    ("Bet", 0, 0, 0): r"\frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} \cdot x^{a - 1} \cdot (1 - x)^{b - 1}",
    ("Bin", 0, 0, 0): r"\binom{a}{x} \cdot b^x \cdot (1 - b)^{a - x}",
    ("Poiss", 0, 0): r"\frac{a^x \cdot \exp(-a)}{x!}",
    ("Exp", 0, 0): r"a \cdot \exp(-a x)",
}
_BY_RANK = {"number": 0, "column": 1, "row": 1, "matrix": 2}
_OTHER_NAMES = {"Normal": "N", "Gamma": "Gam", "Beta": "Bet", "Binomial": "Bin", "Pois": "Poiss", "Poisson": "Poiss"}


def of_samples(tex: str, words: str) -> Iterator[str]:
    """In TeX, for the symbols of one formula. `words` is the text around it, formulas included."""
    found = _SAMPLE.search(tex) or _SAMPLE.search(words)
    i, n = found.groups() if found else ("i", "n")
    total = rf"\sum_{{{i}=1}}^{{{n}}}"

    def centred(x: str) -> str:
        return rf"({x}_{i} - \bar{{{x}}})"

    sampled = {match[1] or match[2]: match[0] for match in _BAR.finditer(tex)}
    if re.search(r"sample (co)?variance", words):
        for match in _VARIANCE.finditer(tex):
            for x in [match[1] or match[2]] if match[1] or match[2] else list(sampled):
                sampled.setdefault(x, rf"\bar{{{x}}}")
                written = match[0] + "}" * (match[0].count("{") - match[0].count("}"))
                yield rf"{written} = \frac{{1}}{{{n} - 1}} {total} {centred(x)}^2"
        for match in _COVARIANCE.finditer(tex):
            sampled = {x: rf"\bar{{{x}}}" for x in match.groups()} | sampled
            yield rf"{match[0]} = \frac{{1}}{{{n} - 1}} {total} {centred(match[1])} \cdot {centred(match[2])}"
    for x, written in sampled.items():
        if f"{x}_{i}" in words:
            yield rf"{written} = \frac{{1}}{{{n}}} {total} {x}_{i}"
    for match in _SQUARED_LENGTH.finditer(tex):
        if all(f"{x}_{i}" in words for x in match.groups()):
            yield rf"{match[0]} = {total} {match[1]}_{i} \cdot {match[2]}_{i}"


def of_totals(claim: Node) -> Iterator[Node]:
    """A density has the integral 1 over a range that is unwritten or unbounded."""
    for part, _ in parts(claim):
        if part.op in ("integral", "sum") and (body := part.args[2]).op == "symbol" and _DENSITY.match(body.name):
            variable, domain, _body = part.args
            is_whole = domain.op in ("symbol", "everything") or (part.op == "integral" and not symbols(domain))
            is_first = bool(body.args) and body.args[0] == variable and variable not in body.args[1:]
            if is_whole and is_first and (len(body.args) == 1 or not re.match(r"[pqf](?!.*given)", body.name)):
                yield relation(part, "=", ONE)


def of_densities(claim: Node) -> Iterator[Node]:
    """The formula of each named density, such as `N(x; mu, variance)`, at any arguments."""
    for part in claim.walk():
        name = part.name.partition("_")[0]
        key = (_OTHER_NAMES.get(name, name), *(_BY_RANK[rank(arg)] for arg in part.args)) if part.op == "symbol" else ()
        if key in _FORMULAS:
            size = next((each for each in _dimensions(claim)), None) if key[1] else ONE
            parameters = [
                Node(
                    "symbol", name=f"t{place}", sort=_sort_of(key, place, arg), shape=(size.name,) * _BY_RANK[rank(arg)]
                )
                for place, arg in enumerate(part.args, 1)
                if size
            ]
            if size:
                values = dict(zip("xab", parameters, strict=False)) | {"n": size}
                yield relation(part.with_args(*parameters), "=", substitute(_formula(key), values))


def _sort_of(key: tuple[object, ...], place: int, arg: Node) -> Sort:
    return "nat" if key[0] in ("Bin", "Poiss") and place < len(key) - 1 and arg.sort != "real" else "real"


@cache
def _formula(key: tuple[object, ...]) -> Node:
    roles = "<!-- verifier: x, a: vector --> <!-- verifier: b: matrix -->" if key[1] else ""
    document = read_text(f"{roles}\n\n$$ y = {_FORMULAS[key]} $$", "density.md")
    return unplaced(Notation(document).readings(next(document.links))[0].args[1])


def _dimensions(claim: Node) -> list[Node]:
    """The letters in the claim that may be the size of a matrix, first any that the document says is one."""
    named = {name for part in claim.walk() for name in part.shape}
    found = {part.name: part for part in claim.walk() if part.op == "symbol" and not part.args and not part.shape}
    return sorted((found[name] for name in _SIZES if name in found), key=lambda each: each.name not in named)


def with_sizes(claim: Node) -> Iterator[Node]:
    """Readings in which a letter such as `n` counts the rows of the matrices whose size the document does not give."""
    counted = [part.args[0] for part in claim.walk() if part.op == "call" and part.name in ("det", "trace")]
    unsized = {each.name for part in counted for each in part.walk() if each.shape and not any(each.shape)}
    named = {name for part in claim.walk() for name in part.shape}

    def sized(node: Node, name: str) -> Node:
        node = node.with_args(*(sized(arg, name) for arg in node.args))
        return replace(node, shape=(name,) * len(node.shape)) if node.shape and node.name in unsized else node

    scales = any(each.op == "identity" or (each.op == "mul" and rank(each.args[0]) == "number") for each in counted)
    identities = [name for part in claim.walk() if part.op == "identity" for name in part.shape if name]
    for name in [*identities, *(each.name for each in _dimensions(claim))][:2] if unsized and scales else ():
        if named <= {"", name}:
            yield sized(claim, name)


def symmetric_matrices(claim: Node, spreads: str) -> set[str]:
    """Those that by custom are covariances, or that stand among `spreads`, the later parameters of normal laws."""
    matrices = (part for part in claim.walk() if part.op == "symbol" and len(part.shape) == 2)
    return {
        each.name
        for each in matrices
        if re.fullmatch(r"(Sigma|Lambda)(_hat)?(_[a-z0-9])?", each.name)
        or (each.tex and re.search(rf"(?<![A-Za-z]){re.escape(each.tex)}(?![_A-Za-z]|\^\W*(mathrm|T|top))", spreads))
    }


def spreads_in(tex: str) -> str:
    """What follows the mean in each `N(mean, ...)`."""
    return " ".join(match[1] for match in re.finditer(r"\\mathcal\{M?N\}[^,$=]*,([^$=]{0,40}?)(?:\)|\\right)", tex))
