"""The printer's LaTeX notation."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from report.marks import BREAK
from verifier.printing.printer import Layout, Printer, entries
from verifier.syntax.errors import BadInput, Source
from verifier.syntax.notation import SIGNS, Notation
from verifier.syntax.parser import parse
from verifier.syntax.tree import ATOM, NEGATIVE, OPEN, POWER, PRODUCT, RELATION, SUM, Expr

Notations = tuple[tuple[str, Notation], ...]  # by the name of the definition

_BREAKING = {
    **{word: word for word in "=<>+"},
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "subset": r"\subseteq",
    "and": r"\;\land\;",
    "or": r"\;\lor\;",
    "implies": r"\;\Rightarrow\;",
    "iff": r"\;\Leftrightarrow\;",
    "then": r"\;\mathrm{then}\;",
    "else": r"\;\mathrm{else}\;",
}
_SYMBOLS = {
    **{word: BREAK + symbol for word, symbol in _BREAKING.items()},
    **{word: rf"\{word} " for word in ("in", "notin", "forall", "exists", "sum", "prod", "max", "min", "sup", "inf")},
    **{f"arg{word}": rf"\mathrm{{arg}}\{word} " for word in ("min", "max")},  # MathML has no \arg
    "union": r"\cup",
    "inter": r"\cap",
    "\\": r"\setminus",
    "not": r"\neg ",
    "->": r"\to",
    "*": r"\cdot",
    "~": r"\sim",
    "|": r"\mid",
    "if": r"\mathrm{if}\;",
    ":": rf":\;{BREAK}",
    "E": r"\mathbb{E}",
    "integral": r"\int",
    "lim": r"\lim ",
    "to": r"\to",
    "-": "-",
}
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta eps zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
            "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
        ),
        strict=True,
    )
)
_WORDS = {
    **{spelling: rf"{{\{name}}}" for letter, name in _GREEK.items() for spelling in (letter, name)},
    **dict.fromkeys(("ε", "eps"), r"{\varepsilon}"),
    **dict.fromkeys(("ϵ", "epsilon"), r"{\epsilon}"),
}
_TYPES = {
    **dict.fromkeys(("Real", "ℝ"), r"\mathbb{R}"),
    **dict.fromkeys(("Int", "ℤ"), r"\mathbb{Z}"),
    **dict.fromkeys(("Nat", "ℕ"), r"\mathbb{N}"),
    **dict.fromkeys(("infinity", "∞"), r"\infty "),
}
_BRACKETS = {"{": r"\lbrace ", "}": r"\rbrace ", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_BRACKETS |= {"‖": r"\Vert ", "⟨": r"\langle ", "⟩": r"\rangle "}
_FENCES = {"abs": "||", "card": "||", "floor": "⌊⌋", "ceil": "⌈⌉", "norm": "‖‖"}
_SIGNS = _BRACKETS | {"−": "-", "'": r"{}^{\prime}", "*": r"\ast ", "⊤": r"\top ", "−1": "-1"}
_SIGNS |= {
    sign: rf"\{command} "
    for sign, command in zip(
        "≤≥≡≈∼∣⊥⊕⊗∘·×→∇∂",
        re.findall(r"\w+", "le ge equiv approx sim mid perp oplus otimes circ cdot times to nabla partial"),
        strict=True,
    )
}
_FENCING, _RAISING = frozenset("()[]⟨⟩⌊⌋⌈⌉‖|,;"), ("_", "^")
_TALL = re.compile(r"\\(frac|binom|sum|prod|int|left)(?![a-z])")


@cache
def latex_of(text: str, letters: frozenset[str] = frozenset(), notations: Notations = ()) -> str | None:
    """Of what the printer wrote: an expression, or several between commas. None for other text, such as `≈0.3`.

    `letters` is `greek_in` of the other texts that a reader sees with it.
    """
    exprs = read_expressions(text)
    return r",\; ".join(map(_Latex(letters | greek_in([text]), notations).show, exprs)) if exprs else None


def greek_in(texts: Iterable[str]) -> frozenset[str]:
    """The Greek letters written as such. Beside α, the name alpha stays a word, since it is another name."""
    return frozenset(letter for text in texts if not text.isascii() for letter in text if letter in _WORDS)


def read_expressions(text: str) -> tuple[Expr, ...]:
    """Empty if the text is anything else."""
    try:
        item, *others = parse(Source("", f"axiom a shows f({text}\n)"))
    except BadInput:
        return ()
    call: Expr = item.children[5]
    return call.args[1:] if not others and call.kind == "call" and call.args[0].kind == "name" else ()


class _Latex(Printer):
    def __init__(self, letters: frozenset[str] = frozenset(), notations: Notations = ()) -> None:
        self._notations = dict(notations)
        taken = {_WORDS[letter] for letter in letters}
        self._words = {word: latex for word, latex in _WORDS.items() if latex not in taken or not word.isascii()}

    def symbol(self, word: str) -> str:
        return _SYMBOLS.get(word) or _word(word, self._words)

    def enclosed(self, text: str, brackets: str = "()") -> str:
        opening, closing = (_BRACKETS.get(bracket, bracket) for bracket in brackets)
        return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else f"{{{opening}{text}{closing}}}"

    def layout(self, expr: Expr) -> Layout:
        args, show = expr.args, self.show
        match expr.kind, expr.text:
            case "name", name:
                return _TYPES.get(name) or _name(name, self._words), ATOM
            case "number", digits if "e" in digits:
                mantissa, exponent = digits.split("e")
                return rf"{mantissa} \cdot 10^{{{int(exponent)}}}", PRODUCT
            case "set", _ if not args:
                return r"\emptyset ", ATOM
            case "prefix", "-":
                return f"{{-{show(args[0], NEGATIVE + 1)}}}", NEGATIVE
            case "infix", "/":
                return rf"\frac{{{show(args[0])}}}{{{show(args[1])}}}", POWER
            case "infix", "^":
                return f"{{{show(args[0], ATOM)}}}^{{{show(args[1])}}}", POWER
            case "infix", "..":
                return self.enclosed(rf"{show(args[0])}, \dots, {show(args[1])}", "{}"), ATOM
            case "quantifier", "fun":
                binders = self.listed(args[:-1])
                head = self.enclosed(binders) if len(args) > 2 or len(args[0].args) > 2 else binders
                return self.enclosed(rf"{head} \mapsto {show(args[-1], OPEN)}"), ATOM
            case "operator", "integral" if args[0].kind == "binder" and args[0].args[-1].kind != "call":
                return self._integral(args[0].args[0], args[0].args[-1], args[-1]), SUM
            case "operator", "tends" | "bigO" if args[-1].kind == "tuple":
                return self._asymptotic(expr.text, self.listed(args[:-1]), *args[-1].args[:2]), OPEN
            case "operator", word if len(args) == 1 or word in ("Cov", "independent", "determines"):
                draws = f"_{{{self.listed(args[:-1])}}}" if len(args) > 1 else ""
                return self.symbol(word).strip() + draws + self.enclosed(self.listed(entries(expr)), "[]"), ATOM
            case "operator", word:
                return self._operator(word, self.listed(args[:-1]), args[-1])
            case "call", _ if (notation := self._notations.get(args[0].text)) and _arity(notation) == len(args) - 1:
                return self._in_notation(notation, args[0], args[1:])
            case "call", _ if args[0].kind == "name" and (special := self._function(args[0].text, args[1:])):
                return special
        return super().layout(expr)

    def _in_notation(self, notation: Notation, name: Expr, args: tuple[Expr, ...]) -> Layout:
        """An argument gets brackets unless the notation fences it in."""
        text, own = "", next(each for each in notation if isinstance(each, str) and each not in _RAISING)
        for before, piece, after in zip(("", *notation), notation, (*notation[1:], ""), strict=False):
            if isinstance(piece, int):
                fenced = before in _RAISING or (before in _FENCING and after in _FENCING)
                shown = self.show(args[piece], OPEN if fenced else ATOM)
            else:
                shown = _SIGNS.get(piece) or (piece if piece in SIGNS else _word(piece, self._words))
                shown = self.standing_for(name, shown) if piece == own else shown
            gap = r"\;" if all(isinstance(each, int) or each.isalnum() for each in (before, piece)) else ""
            text = (
                f"{{{text}}}{piece}"
                if piece in _RAISING
                else text + (f"{{{shown}}}" if before in _RAISING else gap + shown)
            )
        if notation[-2:][0] in _RAISING:
            return text, POWER
        return text, RELATION if isinstance(notation[-1], int) else ATOM

    def standing_for(self, name: Expr, latex: str) -> str:
        return latex

    def _integral(self, variable: Expr, domain: Expr, body: Expr) -> str:
        """An interval stays below the sign: one with its ends the wrong way round is empty, and not reversed."""
        return rf"\int_{{{self.show(domain)}}} {self.show(body, PRODUCT)} \, d{self.show(variable)}"

    def _asymptotic(self, word: str, approach: str, first: Expr, second: Expr) -> str:
        right = rf"\to {self.show(second, SUM)}" if word == "tends" else "= O" + self.enclosed(self.show(second))
        return rf"{self.show(first, SUM)} {right} \;{self.enclosed(approach)}"

    def _operator(self, word: str, binders: str, body: Expr) -> Layout:
        parts = body.args if body.kind == "tuple" else (body,)
        if word in ("norm", "inner") and (vector := self._function(word, parts)):
            return f"{{{vector[0]}}}_{{{binders}}}", ATOM
        limits = r"\limits" if word in ("sum", "prod", "max", "min", "sup", "inf", "argmin", "argmax", "lim") else ""
        head = f"{self.symbol(word).strip()}{limits}_{{{binders}}}"
        if limits or word == "integral":
            nested = body.kind == "operator" and body.text == word  # needs no brackets
            return rf"{head}\,{self.show(body, SUM if nested else PRODUCT)}", SUM
        return head + self.enclosed(self.show(body), "[]"), ATOM

    def _function(self, name: str, args: tuple[Expr, ...]) -> Layout | None:
        match name, args:
            case _, [only] if name in _FENCES:
                return self.enclosed(self.show(only), _FENCES[name]), ATOM
            case "inner", [_, _]:
                return self.enclosed(self.listed(args), "⟨⟩"), ATOM
            case "sqrt", [only]:
                return rf"\sqrt{{{self.show(only)}}}", POWER
            case "ind", [only]:
                return r"\mathbf{1}" + self.enclosed(self.show(only), "[]"), ATOM
            case "factorial", [only]:
                return f"{self.show(only, ATOM)}!", POWER
            case "binomial", [n, k]:
                return rf"\binom{{{self.show(n)}}}{{{self.show(k)}}}", ATOM
        return None


def _arity(notation: Notation) -> int:
    return len({piece for piece in notation if isinstance(piece, int)})


def _name(name: str, words: Mapping[str, str]) -> str:
    stem = name.rstrip("'")
    primes = r"\prime" * (len(name) - len(stem))
    base, _, index = stem.partition("_")
    is_symbol = len(base) == 1 or base in _WORDS or (base and len(index) == 1)  # `q_min`, but not `hit_rate`
    text = f"{_word(base, words)}_{{{_word(index, words)}}}" if is_symbol and index else _word(stem, words)
    return f"{{{text}}}^{{{primes}}}" if primes else text


def _word(word: str, words: Mapping[str, str]) -> str:
    """A name has only letters, digits, dots, primes and underscores, so nothing else needs escaping."""
    if word in words:
        return words[word]
    if word.isascii() and (word.isdigit() or (len(word) == 1 and word.isalpha())):
        return word
    return r"\text{" + word.replace("_", "-") + "}"
