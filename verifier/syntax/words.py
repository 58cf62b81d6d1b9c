"""Words that are keywords only where no name can stand, so that they stay free as names."""

from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

from verifier.syntax.precedence import BINDING
from verifier.syntax.tree import plain

# No name can follow a token of these types.
_ENDS = frozenset({"NAME", "NUMBER", "STRING", "RPAR", "RSQB", "RBRACE", "PROOF", "QED", "BASE", "STEP", "TODO"})
_ENDS |= {"RULE", "MANNER"}


def _typed(words: str, type_: str | None = None) -> dict[str, str]:
    return {word: type_ or word.upper() for word in words.split()}


_STEPS = _typed("let have calc fix suppose assume use obtain suffices todo case strong induction base step qed")
_IN_ANY_CASE = _STEPS | _typed("import setting define within given random shows proof by")
_IN_ANY_CASE |= _typed("theorem lemma corollary example axiom erratum", "KIND")
_CONTEXTUAL = _typed("notation to rule at pitfall paper claim remark unchecked provided edge copy")
_CONTEXTUAL |= _typed("points require allow forbid steps", "STIPULATION")
_LEADS = frozenset({"therefore", "so", "hence", "thus", "then", "∴"})
_REASONS = frozenset({"since", "because", "using"})


class ContextualWords(PostLex):
    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return _Reading(stream).tokens()


class _Reading:
    """Changes only text that would otherwise be a syntax error."""

    def __init__(self, stream: Iterator[Token]) -> None:
        self._stream = stream
        self._ahead: list[Token] = []
        self._last = Token("QED", "")  # a text starts as if an item had just ended
        self._proofs = self._quantifiers = self._ifs = 0  # that await their `qed`, colon and `then`
        self._step = ""  # the type of the latest keyword of a step

    def tokens(self) -> Iterator[Token]:
        while token := (self._ahead.pop(0) if self._ahead else next(self._stream, None)):
            previous = self._last.type
            if previous in ("RULE", "MANNER") and token.type == "NAME" and token.value not in ("rule", "random"):
                token.type = token.upper() if token.value in ("for", "at") else "MANNER"
            elif (previous == "STIPULATION" and token.isalpha()) or (previous, token.type) == ("EQUAL", "TODO"):
                token.type = "NAME"  # as in `require induction` and `let c = todo`
            elif previous in _ENDS or (previous, token.type) == ("STRONG", "INDUCTION"):
                token = self._keyword(token)
                if self._proofs and not self._as_step(token):
                    continue
            self._count(token)
            self._last = token
            yield token

    def _count(self, token: Token) -> None:
        match token.type:
            case "PROOF" | "QED":
                self._proofs += 1 if token.type == "PROOF" else -1
            case "IF" | "THEN":
                self._ifs += 1 if token.type == "IF" else -1
            case "QUANTIFIER":
                self._quantifiers += 1
            case "COLON" if self._quantifiers:
                self._quantifiers -= 1
        if token.type.lower() in _STEPS:
            self._step = token.type

    def _peek(self, skipping: int = 0) -> Token:
        while len(self._ahead) <= skipping and (token := next(self._stream, None)):
            self._ahead.append(token)
        return self._ahead[skipping] if skipping < len(self._ahead) else Token("$END", "")

    def _skip(self, *words: str) -> bool:
        """Drops the next token if it is one of these."""
        return self._peek().lower() in words and bool(self._ahead.pop(0))

    def _keyword(self, token: Token) -> Token:
        if token.type == "NAME":
            word = token.lower()
            if word in _IN_ANY_CASE:
                return token.update(_IN_ANY_CASE[word], word)
            if word in ("such", "so") and (self._quantifiers or self._step == "OBTAIN") and self._skip("that"):
                token.type = "COLON" if self._quantifiers else "WHERE"
            else:
                token.type = _CONTEXTUAL.get(token.value, "NAME")
        return token

    def _as_step(self, token: Token) -> bool:
        """Gives an everyday word of a proof the type of its keyword. False if the token adds nothing."""
        word, previous = token.lower(), self._last.type
        if word in _LEADS and not (word == "then" and self._ifs):
            self._skip(",")
            token.type = "HAVE"
            following = self._peek()
            return not (following.type != "NAME" and following in _STEPS) and following != "contradiction"
        if word == "contradiction" and previous != "PROOF":  # at the start, it may only announce the method
            token.type = "HAVE"
            self._ahead.insert(0, token.update("NAME", "false"))
        elif word in _REASONS and token.line == self._last.end_line:
            token.type = "BY"
        elif word == "assume":
            token.type = "SUPPOSE"
        elif word == "let" and (self._peek(1) == "," or plain(self._peek(1)) in BINDING):
            token.type = "FIX"
        elif word == "induction" and self._peek() == "on" and self._peek(1).type == "NAME":
            self._skip("on")
        elif (
            word == "base"
            and self._peek().lower() == "case"
            and (self._peek(1) == ":" or self._peek(1).line != token.line)
        ):
            self._skip("case")
        elif word in ("inductive", "induction") and self._peek().type == "STEP":
            return False
        elif word == "by" and previous == "PROOF":
            return self._peek() not in ("induction", "strong")
        elif word == ":" and not self._quantifiers:
            return previous not in ("PROOF", "BASE", "STEP") and self._step not in ("CASE", "INDUCTION")
        return True
