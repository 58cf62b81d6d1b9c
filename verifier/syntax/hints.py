"""What to tell someone whose text does not parse."""

import re
import unicodedata

from lark import Token, UnexpectedInput, UnexpectedToken

from verifier.syntax import habits
from verifier.syntax.errors import BadInput, Source, did_you_mean

_KEYWORDS = (
    "import setting define theorem lemma corollary example axiom erratum within given random assume source note "
    "instance shows proof qed let have calc fix suppose use obtain suffices todo where case induction from base step "
    "by then else implies iff and or subset union inter"
)
_STEPS = r"(?i)have|calc|fix|suppose|use|obtain|suffices|case|induction|therefore|so|hence|thus|contradiction|qed|let"
_CLOSERS = {"RPAR": ")", "RSQB": "]", "RBRACE": "}", "THEN": "then", "ELSE": "else", "WHERE": "where"}


def syntax_error(source: Source, error: UnexpectedInput, end: int) -> BadInput:
    """The error for text that was read up to the offset `end`."""
    start = error.pos_in_stream or 0
    if not isinstance(error, UnexpectedToken):
        character = source.text[start]
        shown = character if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
        hint = habits.of_character(*source.around(start))
        return source.error(source.between(start, start + 1), f"unexpected character {shown}{hint and ': '}{hint}")
    token, accepted = error.token, error.accepts
    # The keywords of the forms that are still open, outermost first.
    pending = [each for each in error.state.value_stack if isinstance(each, Token) and each != ","]
    if pending and pending[-1].type == "QUANTIFIER" and "COLON" in accepted and not _continues(source, token):
        return source.error(pending[-1], f"a colon must follow the range, as in `{pending[-1]} x in Real: x^2 >= 0`")
    ending = "the file" if end == len(source.text) else "this declaration"
    found = f"{ending} ends too soon" if token.type == "$END" else f"unexpected {token[:40]!r}"
    before, after = source.around(start if token.type != "$END" else token.end_pos or 0)
    opened = [each.type for each in pending]
    advice = (
        habits.of_notation(before, after)
        or ("PROOF" in opened and habits.of_proof(before, after))
        or _out_of_place(token, accepted, opened, before, after)
        or _expected(token, accepted, before, after)
    )
    return source.error(token, f"{found}: {advice}")


def _continues(source: Source, token: Token) -> bool:
    """Whether the token is meant as more of the formula before it."""
    before, after = source.around(token.start_pos or 0)
    return token.type in ("NAME", "NUMBER") and bool(before.strip()) and bool(habits.of_notation(before, after))


def _out_of_place(token: Token, accepted: set[str], opened: list[str], before: str, after: str) -> str:
    """Advice on a line that does not belong in this part of an item."""
    if "ELSE" in accepted and (token.type not in ("NAME", "NUMBER") or not before.strip()):
        return "`if` needs an `else`; for 'if P then Q' write P implies Q"
    if "PROOF" in opened and "QED" in accepted:
        return _in_proof(token, opened, after) if not before.strip() or token.type != "NAME" else ""
    if token.type == "$END":
        return ""
    if "SHOWS" in accepted:
        if token.lower() in ("suppose", "fix", "if"):
            return "before `shows`, write `given x: Real` for a variable and `assume P` for a hypothesis"
        if token.lower() in ("prove", "claim", "then", "goal", "proof", "therefore", "conclude") or (
            token.type in ("NAME", "NUMBER") and not before.strip() and not _misspelt(token)
        ):
            return "expected 'shows' and the statement to prove"
    elif "PROOF" in accepted and token.type in ("ASSUME", "GIVEN", "RANDOM"):
        return f"`{token}` goes before `shows`, and steps go between `proof` and `qed`"
    elif "PROOF" in accepted and re.fullmatch(_STEPS, token):
        return "steps go between `proof` and `qed`; is `proof` missing?"
    elif "KIND" in accepted and token.type == "LET":
        return "outside an item, write `define` for `let`"
    elif "KIND" in accepted and re.fullmatch(_STEPS, token):
        return "this is outside any proof; is there a `qed` too many above, or a `proof` too few?"
    if "KIND" in accepted and not before.strip() and token.type in ("NAME", "NUMBER") and not _misspelt(token):
        return habits.outside_items(after)
    return ""


def _in_proof(token: Token, opened: list[str], after: str) -> str:
    if token.type in ("BASE", "STEP"):
        return "an induction is `induction n`, then `base` and its steps, then `step` and its steps"
    if token.type in ("CASE", "INDUCTION", "STRONG"):
        return "to split again here, state the goal with `have`, and give that its own `proof ... qed`"
    if token.type == "PROOF":
        return "only a `have` can take a `proof ... qed` of its own"
    if token.type == "GIVEN":
        return "inside a proof, write `fix x in S` for `given`"
    if token.type == "RANDOM":
        return "`random` goes before `shows`; inside a proof, name a random value with `let`"
    if token.type == "BY":
        return "only `have`, `obtain`, `suffices`, `qed` and the links of a `calc` take `by`, each once"
    if token.type in ("EQUAL", "INFIX"):
        return "to go on from the line before, start the chain with `calc` in place of `have`"
    if token.type in ("NAME", "NUMBER", "NOT", "QUANTIFIER", "IF", "MINUS", "LPAR", "LBRACE"):
        if re.match(r"\w+,? +\w+ +\w", after) and not re.search("[=<>]", after):
            return "a sentence goes after # or in double quotes; a step starts with a word such as `have`"
        if not _misspelt(token) or re.match(r"\w+(\(| *[-+*/^=<>])", after):
            line = after.partition("#")[0].strip()
            return f"a step starts with a keyword; to claim this, write `have {line if len(line) < 40 else '...'}`"
    return ""


def _misspelt(token: Token) -> str:
    return did_you_mean(token, _KEYWORDS.split(), 0.75) if len(token) > 2 else ""


def _expected(token: Token, accepted: set[str], before: str, after: str) -> str:
    if token in ("|", "∣") or ("NUMBER" in accepted and (before + after).partition("#")[0].count("|") > 1):
        return habits.BARS
    if "NUMBER" in accepted:
        return "expected an expression" + _reserved(token)
    if "NAME" in accepted:
        return "expected a name" + _reserved(token)
    if token.type in ("NAME", "NUMBER"):
        if before[-1:].isdigit() or before.endswith(")"):
            return "a product needs *, as in 2 * x"
        if suggestion := _misspelt(token):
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


def _reserved(word: Token) -> str:
    return f" ({word} is a reserved word)" if word.isalpha() and word.type != "$END" else ""
