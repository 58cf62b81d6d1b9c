"""What to tell someone whose text does not parse."""

import re
import unicodedata

from lark import UnexpectedInput, UnexpectedToken

from verifier.syntax.errors import BadInput, Source, did_you_mean

LATEX = "LaTeX is not read here: write a / b, x <= y, sum[i in 1..n](...), or paste the symbols themselves"
BARS = "write abs(x) for |x| and card(S) for |S|; a bar belongs in {x in S | P} and Pr[x ~ D](A | B)"
_KEYWORDS = (
    "import setting define theorem lemma corollary example axiom erratum within given assume source note instance "
    "shows proof qed let have calc fix suppose use obtain suffices todo where case induction from base step by "
    "then else implies iff and or subset union inter"
)
_CHARACTERS = {
    "$": LATEX,
    "!": "write factorial(n) for n!, not P for a negation and != for 'differs from'",
    "&": "write and",
    ";": "steps need no separator",
    "%": "a comment starts with #",
    ".": "write a number as 0.5, a range as 1..n, and no full stop after a formula",
    "√": "write sqrt(x)",
    "∞": "there is no infinity; quantify over Nat or Real",
    "⊂": "write subset or ⊆, which allow equality",
    **dict.fromkeys('"“”„', "this string is never closed"),
}
_CLOSERS = {"RPAR": ")", "RSQB": "]", "RBRACE": "}", "THEN": "then", "ELSE": "else", "WHERE": "where"}


def syntax_error(source: Source, error: UnexpectedInput, end: int) -> BadInput:
    start = error.pos_in_stream or 0
    if not isinstance(error, UnexpectedToken):
        character = source.text[start]
        shown = character if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
        hint = f": {_CHARACTERS[character]}" if character in _CHARACTERS else ""
        return source.error(source.between(start, start + 1), f"unexpected character {shown}{hint}")
    token = error.token
    ending = "the file" if end == len(source.text) else "this declaration"
    found = f"{ending} ends too soon" if token.type == "$END" else f"unexpected {token[:40]!r}"
    return source.error(token, f"{found}: {_advice(source, error)}")


def _advice(source: Source, error: UnexpectedToken) -> str:
    text, token, accepted = source.text, error.token, error.accepts
    start = token.start_pos or 0
    line = "".join(source.around(start)).partition("#")[0]
    if token == "\\" or re.search(
        r"\\(frac|sum|prod|[lg]eq?|in|cdot|math\w+|left|sqrt|forall|exists|begin)(?![a-z])|_\{", line
    ):
        return LATEX
    if token in ("|", "∣") or ("NUMBER" in accepted and line.count("|") > 1):
        return BARS
    if text[start - 1 : start + 1] == "=>":
        return "write implies for =>, iff for <=>, and >= for 'at least'"
    if "NUMBER" in accepted:
        return "expected an expression" + _reserved(token)
    if "NAME" in accepted:
        return "expected a name" + _reserved(token)
    if token.type in ("NAME", "NUMBER"):
        if start and (text[start - 1].isdigit() or text[start - 1] == ")"):
            return "a product needs *, as in 2 * x"
        if len(token) > 2 and (suggestion := did_you_mean(token, _KEYWORDS.split())):
            return "expected an operator or a keyword" + suggestion
        if "INFIX" in accepted:
            return "expected an operator or a keyword; a product needs *, and a function needs brackets, as in f(x)"
    for wanted in (_CLOSERS, {"SHOWS": "shows", "QED": "qed", "COLON": ":"}):
        if words := [word for name, word in wanted.items() if name in accepted]:
            return f"expected {words[0]!r}"
    if "KIND" in accepted:
        return "expected the start of an item, such as theorem, lemma, setting or import"
    names = {"EQUAL": "'='", "LPAR": "'('", "STRING": "a string in double quotes"}
    return "expected " + " or ".join(sorted(names.get(name, name.lower()) for name in accepted))


def _reserved(word: str) -> str:
    return f" ({word} is a reserved word)" if word.isalpha() else ""
