"""Finds what a document says about its symbols: "an $n \\times p$ matrix $X$", `x \\in \\R^n`, `X \\sim D`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from verifier.documents.notation.atoms import Atom, Row, has_sign, split
from verifier.documents.notation.layout import layout
from verifier.documents.notation.tree import Shape, Unread


class Declaration(NamedTuple):
    tex: str  # in which the atom stands
    atom: Atom
    # number, integer, complex, function, dependent, vector, matrix, symmetric, random, constant, or parameter of a law
    role: str
    shape: Shape = ()


_MATH = r"\$[^$]+\$"
_LIST = rf"{_MATH}(?:(?:,| and|, and) {_MATH}){{0,8}}"
_NOUN = r"matri(?:x|ces)|vectors?|(?<=random )variables?|constants?|functions?|integers?|scalars?|numbers?"
_NOUN += "|(?<=covariance )structure|(?<=linear )(?:operator|map)s?|projections|Hessian|Jacobian"
_LINKING = (
    r"of|with|for|in|on|to|from|and|or|that|which|whose|where|is|are|be|the|an?|following|by|as|if|let|then|given|when"
)
_ADJECTIVES = rf"(?:(?:(?!(?:{_LINKING})\b)[A-Za-z-]+|{_MATH}(?:-[a-z]+)?),? ){{0,5}}?"
_BEFORE = re.compile(rf"(?<![\w$-])(?P<about>{_ADJECTIVES})(?P<noun>{_NOUN}),? (?P<names>{_LIST})(?!-)")
_AFTER = re.compile(
    rf"(?<!of )(?P<names>{_LIST}) (?:be|is|are|denotes?) (?:(?:an?|the|two|any|some) )?"
    rf"(?P<about>{_ADJECTIVES})(?P<noun>{_NOUN})\b"
)
_SIZED = re.compile(rf"(?P<about>\$[^$]+\\times[^$]+\$ )(?P<noun>(?:[a-z]+ ){{1,2}})(?P<names>{_LIST})")
_PREDICATE = re.compile(
    rf"(?<!of )(?P<names>{_LIST}) (?:(?:be|is|are) (?:an? )?(?:[a-z]+ly )?(?P<word>[A-Za-z.]+)|(?P<verb>depend|follow))"
)
_BY_PREDICATE = {
    "random": r"independent|distributed|i\.?i\.?d|drawn|sampled|stopping|martingale|Gaussian|follow",
    "matrix": "orthogonal|diagonal|symmetric|idempotent|unitary",
    "dependent": "depend",
    "complex": "complex",
}
_SYMMETRIC = re.compile("symmetric|covariance|precision|correlation|definite")
_ROLES = {"mat": "matrix", "vec": "vector", "con": "constant", "fun": "function", "int": "integer", "sca": "number"}
_ROLES |= dict.fromkeys(("str", "ope", "map", "pro", "Hes", "Jac"), "matrix")


def in_prose(text: str) -> Iterator[Declaration]:
    # Numbered stand-ins keep the patterns from starting inside a formula.
    formulas = re.findall(_MATH, text)
    marks = (f"${place}\\times.$" if "\\times" in each else f"${place}$" for place, each in enumerate(formulas))
    marked = re.sub(_MATH, lambda _: next(marks), " ".join(text.split()))

    def maths(part: str) -> list[str]:
        return [formulas[int(place)][1:-1] for place in re.findall(r"\$(\d+)(?:\\times\.)?\$", part)]

    for pattern in (_SIZED, _BEFORE, _AFTER):
        for found in pattern.finditer(marked):
            about, noun = found["about"], found["noun"]
            with suppress(Unread):
                shape = _shape(layout(maths(about)[0])) if maths(about) else ()
                for tex in maths(found["names"]):
                    for atom in _named(layout(tex)):
                        yield from (
                            Declaration(tex, atom, *each) for each in _roles(about, noun, shape, pattern is _SIZED)
                        )

    for found in _PREDICATE.finditer(marked):
        for role in (role for role, words in _BY_PREDICATE.items() if re.match(words, found["word"] or found["verb"])):
            with suppress(Unread):
                named = ((tex, atom) for tex in maths(found["names"]) for atom in _named(layout(tex)))
                yield from (
                    Declaration(tex, atom, role, ("", ""))
                    for tex, atom in named
                    if role != "matrix" or atom.text.isupper()
                )


def _roles(about: str, noun: str, shape: Shape, is_sized: bool) -> Iterator[tuple[str, Shape]]:
    role = _ROLES.get(noun[:3], "")
    if role in ("matrix", "vector") or (is_sized and len(shape) == 2):
        yield from _linear(shape if len(shape) == 2 else (*shape, "")[:1] if role == "vector" else ("", ""))
    elif role and not is_sized:
        yield role, ()
    if _SYMMETRIC.search(about) and "cross" not in about and noun.startswith(("mat", "str")):
        yield "symmetric", ()
    if "random" in about.split():
        yield "random", ()
    elif re.search(r"\b(constant|fixed|deterministic|non-?random)\b", about):
        yield "constant", ()


def _linear(shape: Shape) -> Iterator[tuple[str, Shape]]:
    sizes = tuple("" if size.isdigit() else size for size in shape if size != "1")
    if shape[:1] != ("1",):  # a row would be misread as a column
        yield "vector" if len(sizes) == 1 else "matrix", sizes


def _shape(row: Row) -> Shape:
    pieces = split(row, ("times",))[0]
    return tuple(piece[0].base if len(piece) == 1 and piece[0].is_plain else "" for piece in pieces)[:2]


def _named(row: Row) -> list[Atom]:
    """The symbols that a formula such as `A, B`, `f(x)` or `P = V^{-1}` introduces."""
    pieces = split(split(row, ("=", "in", ":", "sim", ">", ">="))[0][0], ",")[0]
    heads = [piece for piece in pieces if len(piece) == 1 or (len(piece) == 2 and piece[1].is_bracket("()"))]
    return [piece[0] for piece in heads if piece[0].is_name and not _has_exponent(piece[0])]


def _has_exponent(atom: Atom) -> bool:
    return any(each.kind == "number" or each.text in ("T", "top") for each in atom.sup)


def in_formula(tex: str, row: Row) -> Iterator[Declaration]:
    for place, sign in enumerate(row[:-1]):
        target = row[place + 1]
        if sign.is_sign("sim"):
            yield from (Declaration(tex, atom, "random") for atom in _ending(row[:place]))
            for law in row[place + 2 : place + 3]:
                parameters = (atom for inside in law.rows for atom in inside if atom.kind == "letter")
                yield from (Declaration(tex, atom._replace(sup=()), "parameter") for atom in parameters)
        elif sign.is_sign(":") and place == 1 and has_sign(row, ("to",)) and row[0].is_name:
            yield Declaration(tex, row[0], "function")
        elif sign.is_sign("in") and target.font == "bb":
            roles: list[tuple[str, Shape]] = [("integer", ())] if target.text == "N" and not target.sup else []
            roles += [("complex", ())] if target.text == "C" else []
            if target.text == "R" and target.sup and not has_sign(target.sup[:1], ("+", ">")):
                roles = list(_linear(_shape(target.sup)))
            yield from (Declaration(tex, atom, *role) for atom in _ending(row[:place]) for role in roles)


def _ending(row: Row) -> Iterator[Atom]:
    """The list of symbols with which a row ends."""
    if has_sign(row, ("given",)):
        row = split(row, ("given",))[0][0]
    while row and row[-1].is_name and not _has_exponent(row[-1]):
        before = row[-2] if len(row) > 1 else None
        if before and not (before.kind == "text" or row[-1].spaced or before.is_sign(",", ":", r"\forall")):
            return
        yield row[-1]
        row = row[:-2] if before and before.is_sign(",") and not row[-1].spaced else ()
